//! The ranks and element types of the operands and results of `tosa` ops, as a table.
//!
//! Each operand and result has one word. `shape` is a `!tosa.shape`, with its length if that is fixed. Any other word
//! is a tensor, with one character for its rank and one for its elements:
//! - The rank is a digit, `*` for any, `+` for at least 1, or `s` for a tensor of a single element.
//! - The elements are `b` for `i1`, `i` for integers, `.` for any, or `T` for the same type as at every other `T`.

use crate::dialect::tosa::{Tosa, shape_length};
use crate::ops::{Checked, Op};
use crate::{DYNAMIC, OpKind, Type};

/// The words for the operands and the results. The last word of each stands for all that follow.
fn words(kind: OpKind) -> (&'static str, &'static str) {
    use Tosa::*;
    let OpKind::Tosa(op) = kind else { return ("*.", "*.") };
    match op {
        Abs | Add | ArithmeticRightShift | BitwiseAnd | BitwiseNot | BitwiseOr | BitwiseXor | Ceil | Clamp | Clz
        | Cos | Erf | Exp | Floor | IntDiv | Log | LogicalLeftShift | LogicalRightShift | Maximum | Minimum | Pow
        | Reciprocal | Rsqrt | Sigmoid | Sin | Sub | Tanh => ("*T", "*T"),
        LogicalAnd | LogicalNot | LogicalOr | LogicalXor => ("*b", "*b"),
        Equal | Greater | GreaterEqual => ("*T", "*b"),
        Mul => ("*T *T si", "*."),
        Negate => ("*T s.", "*T"),
        Select => ("*b *T", "*T"),
        Cast | Const | Identity | ApplyScale => ("*.", "*."),
        Table => ("*. 1.", "*."),
        Rescale => ("*. 1i 1i s.", "*."),
        ArgMax => ("+.", "*."),
        Concat | Reverse | Transpose => ("*T", "*T"),
        Pad => ("*T shape sT", "*T"),
        Reshape | Slice | Tile => ("*T shape", "*T"),
        Gather => ("3T 2i", "3T"),
        Scatter => ("3T 2i 3T", "3T"),
        Resize => ("4. shape4 shape2", "4."),
        MatMul => ("3. 3. s.", "3."),
        FullyConnected => ("2. 2. 1.", "2."),
        Conv2d | DepthwiseConv2d | TransposeConv2d => ("4. 4. 1. s.", "4."),
        Conv3d => ("5. 5. 1. s.", "5."),
        AvgPool2d => ("4T s.", "4T"),
        MaxPool2d => ("4T", "4T"),
        Fft2d | Rfft2d => ("3T", "3T"),
        Dim => ("+.", "shape1"),
        SliceShape => ("shape si", "shape"),
        AddShape | ConcatShape | ConstShape | DivCeilShape | DivFloorShape | Exp2Shape | Log2CeilShape
        | Log2FloorShape | MaxShape | MinShape | ModShape | MulShape | SubShape => ("shape", "shape"),
    }
}

fn check_rank(ty: Type, rank: u8) -> Checked {
    let Some(shape) = ty.shape() else { return Ok(()) };
    match rank {
        b'*' => {}
        b'+' => ensure!(!shape.is_empty(), "needs a tensor of rank 1 or more, not {ty}"),
        b's' => ensure!(shape.iter().all(|&size| size == 1 || size == DYNAMIC), "needs one element, not {ty}"),
        digit => {
            ensure!(shape.len() == usize::from(digit - b'0'), "needs a tensor of rank {}, not {ty}", digit as char)
        }
    }
    Ok(())
}

pub(super) fn check(op: Op) -> Checked {
    let (operands, results) = words(op.kind());
    let repeating = |words: &'static str| words.split(' ').chain(words.rsplit(' ').take(1).cycle());
    let mut shared = None;
    for (ty, word) in op.types(op.operands).zip(repeating(operands)).chain(op.types(op.results).zip(repeating(results)))
    {
        if let Some(expected) = word.strip_prefix("shape") {
            let length = shape_length(ty).ok_or_else(|| format!("needs a !tosa.shape, not {ty}"))?;
            ensure!(expected.parse().unwrap_or(length) == length, "needs !tosa.shape<{expected}>, not {ty}");
            continue;
        }
        ensure!(ty.as_tensor().is_some(), "needs tensors");
        check_rank(ty, word.as_bytes()[0])?;
        match (word.as_bytes()[1], ty.element()) {
            (b'b', element) => ensure!(element == Type::I1, "needs a tensor of i1, not {ty}"),
            // Upstream compares quantized types by their storage. Ops on them do not run.
            (_, Type::Opaque(_)) => {}
            (b'i', element) => ensure!(element.int_width().is_some(), "needs a tensor of integers, not {ty}"),
            (b'T', _) => crate::ops::shapes::same_element(*shared.get_or_insert(ty), ty)?,
            _ => {}
        }
    }
    Ok(())
}
