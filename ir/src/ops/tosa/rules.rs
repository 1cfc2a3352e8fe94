//! The rules of `tosa` ops about attributes and static sizes.
//!
//! A tensor may be unranked and a shape may be computed, so the interpreter checks all sizes again.

use crate::dialect::tosa::{Tosa, shape_length};
use crate::ops::shapes::{all_may_equal, check_transpose, compatible_shapes, is_permutation, same_container};
use crate::ops::{Checked, Op};
use crate::{Attr, DYNAMIC, OpKind, Type};

pub(super) fn check(op: Op) -> Checked {
    use Tosa::*;
    if op.kind() == OpKind::Tosa(ApplyScale) {
        return op.types(op.operands).try_for_each(|ty| same_container(ty, op.result(0)));
    }
    super::types::check(op)?;
    let OpKind::Tosa(member) = op.kind() else { return check_reduction(op) };
    match member {
        Abs | BitwiseNot | Cast | Ceil | Clz | Cos | Erf | Exp | Floor | Log | LogicalNot | Negate | Reciprocal
        | Rescale | Rsqrt | Sigmoid | Sin | Table | Tanh | Scatter | Fft2d => {
            compatible_shapes(op.operand(0), op.result(0))
        }
        Add | ArithmeticRightShift | BitwiseAnd | BitwiseOr | BitwiseXor | Equal | Greater | GreaterEqual | IntDiv
        | LogicalAnd | LogicalLeftShift | LogicalOr | LogicalRightShift | LogicalXor | Maximum | Minimum | Mul
        | Pow | Sub => check_broadcast(op, 2),
        Select => check_broadcast(op, 3),
        Clamp => check_clamp(op),
        Const | ConstShape => check_constant(op),
        ArgMax | Dim | Reverse => check_axis(op),
        Concat => {
            ensure!(!op.operands.is_empty(), "needs an input");
            check_axis(op)
        }
        Pad => check_shape_lengths(op, &op.operands[1..2], 2),
        Slice | Tile => check_shape_lengths(op, &op.operands[1..], 1),
        Transpose => {
            let perms = op.ints("perms");
            ensure!(is_permutation(perms), "needs a permutation of its dimensions");
            let are_ranked = op.operand(0).rank().and(op.result(0).rank()).is_some();
            if are_ranked { check_transpose(op.operand(0), perms, op.result(0)) } else { Ok(()) }
        }
        Conv2d | DepthwiseConv2d => check_lists(op, &[("pad", 4, 0), ("stride", 2, 1), ("dilation", 2, 1)]),
        Conv3d => check_lists(op, &[("pad", 6, 0), ("stride", 3, 1), ("dilation", 3, 1)]),
        TransposeConv2d => check_lists(op, &[("out_pad", 4, i64::MIN), ("stride", 2, 1)]),
        AvgPool2d | MaxPool2d => check_lists(op, &[("pad", 4, 0), ("stride", 2, 1), ("kernel", 2, 1)]),
        AddShape | DivCeilShape | DivFloorShape | Exp2Shape | Log2CeilShape | Log2FloorShape | MaxShape | MinShape
        | ModShape | MulShape | SubShape => {
            ensure!(op.types(op.operands).all(|ty| ty == op.result(0)), "needs shapes of one length");
            Ok(())
        }
        ApplyScale | ConcatShape | FullyConnected | Gather | Identity | MatMul | Reshape | Resize | Rfft2d
        | SliceShape => Ok(()),
    }
}

fn check_axis(op: Op) -> Checked {
    let (axis, rank) = (op.int("axis"), op.operand(0).rank());
    ensure!((0..rank.map_or(i64::MAX, |rank| rank.max(1) as i64)).contains(&axis), "has no axis {axis}");
    Ok(())
}

fn check_reduction(op: Op) -> Checked {
    let (input, result, axis) = (op.operand(0), op.result(0), op.int("axis"));
    let (Some(before), Some(after)) = (input.shape(), result.shape()) else { return Ok(()) };
    check_axis(op)?;
    let reduced: Vec<i64> =
        before.iter().zip(0..).map(|(&size, dimension)| if dimension == axis { 1 } else { size }).collect();
    ensure!(all_may_equal(&reduced, after), "cannot reduce {input} to {result}");
    Ok(())
}

/// Checks the first `count` operands against the result. MLIR 19 lets an operand have a lower rank.
fn check_broadcast(op: Op, count: usize) -> Checked {
    let result = op.result(0);
    for ty in op.types(&op.operands[..count]) {
        let (Some(own), Some(whole)) = (ty.shape(), result.shape()) else { continue };
        let fits = |(&own, &whole): (&i64, &i64)| [1, DYNAMIC, whole].contains(&own) || whole == DYNAMIC;
        let fits = own.len() <= whole.len() && own.iter().rev().zip(whole.iter().rev()).all(fits);
        ensure!(fits, "cannot broadcast {ty} to {result}");
    }
    Ok(())
}

fn check_clamp(op: Op) -> Checked {
    let element = op.operand(0).element();
    for name in ["min_val", "max_val"] {
        let fits = match op.attr(name) {
            _ if !element.is_scalar() => true,
            Some(Attr::Int(_, ty)) => ty.int_width() == element.int_width(),
            Some(&Attr::Float(_, kind)) => element == Type::Float(kind),
            _ => false,
        };
        ensure!(fits, "needs a number of type {element} as `{name}`");
    }
    compatible_shapes(op.operand(0), op.result(0))
}

fn check_constant(op: Op) -> Checked {
    let (Some(values), result) = (op.attr("values").and_then(Attr::as_dense), op.result(0)) else { return Ok(()) };
    let fits = match shape_length(result) {
        // Upstream also writes the empty shape with one entry.
        Some(length) => {
            values.ty.element() == Type::Index
                && matches!(values.ty.shape(), Some(&[own]) if own as usize == length || length == 0)
        }
        None if result.element().is_scalar() => values.ty.element() == result.element(),
        None => true,
    };
    ensure!(fits, "cannot make {result} from values of type {}", values.ty);
    compatible_shapes(values.ty, result)
}

/// Checks that each of `shapes` has `factor` entries for each dimension of the input.
fn check_shape_lengths(op: Op, shapes: &[crate::ValueId], factor: usize) -> Checked {
    let Some(length) = op.operand(0).rank().map(|rank| rank * factor) else { return Ok(()) };
    for ty in op.module.types_of(shapes) {
        ensure!(shape_length(ty) == Some(length), "needs !tosa.shape<{length}>, not {ty}");
    }
    Ok(())
}

/// Each item is the name of a list, its length, and the least that an entry may be.
fn check_lists(op: Op, lists: &[(&str, usize, i64)]) -> Checked {
    for &(name, length, least) in lists {
        ensure!(op.ints(name).len() == length, "needs {length} entries in `{name}`");
        ensure!(op.ints(name).iter().all(|&entry| entry >= least), "cannot have an entry below {least} in `{name}`");
    }
    Ok(())
}
