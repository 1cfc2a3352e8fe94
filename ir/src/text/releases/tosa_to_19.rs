//! Makes a copy of an op in which the `tosa` ops have the form of MLIR 19. The copy is only printed.
//!
//! An op that 19 cannot express, such as one with a zero point that is not constant, stays as it is.

use super::tosa_from_19::{constant_ints, erase_unused_constants};
use crate::dialect::tosa::{Tosa, constant_elements, quantization_info};
use crate::ops::{self, Op};
use crate::{Attr, Builder, DYNAMIC, FloatKind, Mapping, Module, OpId, OpKind, Point, Type, ValueId};

/// The copy of `op` in a module of its own. `None` if there is nothing to convert.
pub(in crate::text) fn converted_copy(module: &Module, op: OpId) -> Option<(Module, OpId)> {
    let tosa_ops = |module: &Module, op| module.find_all(op, |op| matches!(module.kind(op), OpKind::Tosa(_)));
    if !ops::of(module.kind(op))?.isolated || tosa_ops(module, op).is_empty() {
        return None;
    }
    let mut copy = if op == module.root() { module.clone() } else { Module::new() };
    let top = Point::End(copy.top());
    let op = if op == module.root() { op } else { copy.import_op(module, op, top, &mut Mapping::default()) };
    // Users come first, so that they still find their constants in the usual form.
    for inner in tosa_ops(&copy, op).into_iter().rev() {
        let is_valid = ops::of(copy.kind(inner)).is_some_and(|spec| spec.check(Op::new(&copy, inner)).is_ok());
        if is_valid && copy.parent_block(inner).is_some() {
            convert(&mut copy, inner);
        }
    }
    Some((copy, op))
}

/// How an op's form in MLIR 19 differs.
#[derive(Default)]
struct Changes {
    /// The number of leading operands that stay.
    kept: usize,
    /// The type and the elements of each constant operand that follows those.
    constants: Vec<(Type, Vec<u64>)>,
    /// The operand that follows the constants.
    last: Option<ValueId>,
    added: Vec<(&'static str, Attr)>,
    removed: &'static [&'static str],
}

fn convert(module: &mut Module, op: OpId) {
    let Some(changes) = changes(Op::new(module, op)) else { return };
    let old = module.operands(op).to_vec();
    let mut operands = old[..changes.kept].to_vec();
    for (ty, bits) in changes.constants {
        let constant = Builder::before(module, op).tosa_const(ty, bits);
        module.defining_op(constant).into_iter().for_each(|constant| convert(module, constant));
        operands.push(constant);
    }
    operands.extend(changes.last);
    module.set_operands(op, &operands);
    changes.removed.iter().for_each(|name| module.remove_attr(op, name));
    changes.added.into_iter().for_each(|(name, value)| module.set_attr(op, name, value));
    erase_unused_constants(module, &old);
}

fn i32_tensor(shape: &[i64], values: &[i64]) -> Option<(Type, Vec<u64>)> {
    let bits = values.iter().map(|&value| i32::try_from(value).ok().map(|_| value as u64));
    Some((Type::tensor(shape, Type::I32), bits.collect::<Option<_>>()?))
}

fn changes(op: Op) -> Option<Changes> {
    use Tosa::*;
    let OpKind::Tosa(member) = op.kind() else { return None };
    let ints = |position: usize| constant_ints(op.module, op.operands[position]);
    let int = |position: usize| ints(position)?.first().copied();
    let is_zero =
        |position: usize| constant_elements(op.module, op.operands[position]).is_some_and(|it| it.bits == [0]);
    let with = |kept, added, removed| Changes { kept, added, removed, ..Changes::default() };
    let lists = |names: &[&'static str]| {
        let list = |(&name, position)| Some((name, Attr::i64_array(&ints(position)?)));
        Some(with(1, names.iter().zip(1..).map(list).collect::<Option<_>>()?, &[]))
    };
    // The two zero points are the operands from `first` on. An op on floats has no such attribute.
    let quantization = |kind, [lhs, rhs]: [&str; 2], first: usize| match op.operand(0).element() {
        Type::Float(_) => (is_zero(first) && is_zero(first + 1)).then(Vec::new),
        _ => Some(vec![("quantization_info", quantization_info(kind, &[(lhs, int(first)?), (rhs, int(first + 1)?)]))]),
    };
    let double_round = || match op.attr("rounding_mode")?.as_keyword()? {
        "INEXACT_ROUND" => None,
        mode => Some(("double_round", Attr::bool(mode == "DOUBLE_ROUND"))),
    };
    Some(match member {
        Const => with(0, vec![("value", op.attr("values")?.clone())], &["values"]),
        Clamp => {
            let bound = |name| {
                Some(match *op.attr(name)? {
                    Attr::Float(bits, kind) => [Attr::i64(0), Attr::Float(bits, kind)],
                    Attr::Int(value, ty) => {
                        let mask = if let Type::UnsignedInt(width @ 1..63) = ty { (1 << width) - 1 } else { -1 };
                        [Attr::i64(value & mask), Attr::float(0.0, FloatKind::F32)]
                    }
                    _ => return None,
                })
            };
            let ([min_int, min_fp], [max_int, max_fp]) = (bound("min_val")?, bound("max_val")?);
            let bounds = vec![("min_int", min_int), ("min_fp", min_fp), ("max_int", max_int), ("max_fp", max_fp)];
            with(1, bounds, &["min_val", "max_val"])
        }
        ApplyScale => with(3, vec![double_round()?], &["rounding_mode"]),
        Mul => with(2, vec![("shift", Attr::int(int(2)?, Type::I8))], &[]),
        Negate if is_zero(1) && is_zero(2) => with(1, Vec::new(), &[]),
        Negate | AvgPool2d => with(1, quantization("unary", ["input_zp", "output_zp"], 1)?, &[]),
        MatMul => with(2, quantization("matmul", ["a_zp", "b_zp"], 2)?, &[]),
        Conv2d | Conv3d | DepthwiseConv2d | TransposeConv2d => {
            let mut added = quantization("conv", ["input_zp", "weight_zp"], 3)?;
            if member == TransposeConv2d {
                let sizes = op.result(0).shape().unwrap_or(&[DYNAMIC; 4]).iter().map(|&size| size.max(-1));
                added.push(("out_shape", Attr::IntArray(64, sizes.collect())));
            }
            with(3, added, &["acc_type"])
        }
        Pad => {
            let padding = ints(1)?;
            let mut constants = vec![i32_tensor(&[padding.len() as i64 / 2, 2], &padding)?];
            let last = Some(op.operands[2]).filter(|_| op.operand(2).rank() == Some(0));
            if last.is_none() && !is_zero(2) {
                constants
                    .push((op.operand(2).with_shape(&[]), constant_elements(op.module, op.operands[2])?.bits.clone()));
            }
            Changes { kept: 1, constants, last, ..Changes::default() }
        }
        Rescale => {
            // In MLIR 19 only the type says that a tensor is unsigned.
            let is_typed = |name, ty: Type| (op.int(name) != 0) == matches!(ty.element(), Type::UnsignedInt(_));
            (is_typed("input_unsigned", op.operand(0)) && is_typed("output_unsigned", op.result(0))).then_some(())?;
            let added = vec![
                ("multiplier", Attr::IntArray(32, ints(1)?.into())),
                ("shift", Attr::IntArray(8, ints(2)?.into())),
                ("input_zp", Attr::int(int(3)?, Type::I32)),
                ("output_zp", Attr::int(int(4)?, Type::I32)),
                double_round()?,
            ];
            with(1, added, &["rounding_mode", "input_unsigned", "output_unsigned"])
        }
        Reshape => lists(&["new_shape"])?,
        Slice => lists(&["start", "size"])?,
        Tile => lists(&["multiples"])?,
        Resize => {
            let mut changes = lists(&["scale", "offset", "border"])?;
            changes.added.push(("mode", Attr::string(op.attr("mode")?.as_keyword()?)));
            changes
        }
        Transpose => {
            let perms = op.ints("perms");
            Changes { constants: vec![i32_tensor(&[perms.len() as i64], perms)?], ..with(1, Vec::new(), &["perms"]) }
        }
        _ => return None,
    })
}
