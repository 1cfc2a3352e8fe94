//! Proposes edits that replace values and ops by simpler ones.

use loopcheck_interp::{Options, Program, Scalar, Value};
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::{
    AffineMap, Attr, Builder, DYNAMIC, Effects, Mapping, Module, OpId, OpKind, Point, Type, ValueDef, ValueId,
};

use super::buffers::sizes;
use super::numbers::ascending_array;
use super::signature::add_argument;
use super::{Edits, is_live};
use crate::TestCase;

/// The number of preceding ops, in each enclosing block, whose results are considered as replacements.
const LOOKBACK: usize = 12;

pub(super) fn scalar_attr(scalar: Scalar, ty: Type) -> Attr {
    match ty {
        Type::Float(kind) => Attr::Float(scalar.bits(), kind),
        _ => Attr::int(scalar.signed(), ty),
    }
}

pub fn whole_number(value: i64, ty: Type) -> Option<Scalar> {
    match ty {
        Type::Float(kind) => Some(Scalar::float(value as f64, kind)),
        _ => ty.int_width().filter(|width| (1..=64).contains(width)).map(|width| Scalar::int(value, width)),
    }
}

/// Inserts a constant of type `ty` before `op`. Returns `None` for a type that has no constants, such as a memref.
pub(super) fn placeholder_constant(module: &mut Module, op: OpId, ty: Type, value: i64) -> Option<ValueId> {
    let scalar = whole_number(value, ty.element())?;
    let attr = match ty {
        Type::MemRef(_) => return None,
        Type::Tensor(_) | Type::Vector(_) => {
            ty.shape().filter(|shape| !shape.contains(&DYNAMIC)).map(|_| Attr::dense(ty, vec![scalar.bits()]))?
        }
        _ => scalar_attr(scalar, ty),
    };
    Some(Builder::before(module, op).constant(attr))
}

fn is_defined(module: &Module, value: ValueId) -> bool {
    match module.def(value) {
        ValueDef::Result(op, _) => is_live(module, op),
        ValueDef::Argument(block, position) => module.arguments(block).get(position as usize) == Some(&value),
    }
}

/// Values of type `ty` that `op` may use: arguments of the blocks around it, and results of ops not far before it.
pub fn in_reach(module: &Module, op: OpId, ty: Type) -> [Vec<ValueId>; 2] {
    let around = || std::iter::once(op).chain(module.ancestors(op));
    let arguments = around().filter_map(|op| module.parent_block(op)).flat_map(|block| module.arguments(block));
    let before = |op| std::iter::successors(module.previous_op(op), |&op| module.previous_op(op)).take(LOOKBACK);
    let results = around().flat_map(before).flat_map(|op| module.results(op));
    let is_compatible = |value: &ValueId| module.type_of(*value) == ty;
    [arguments.copied().filter(is_compatible).collect(), results.copied().filter(is_compatible).collect()]
}

/// Runs an op whose operands are all constants in the reference interpreter, and returns its result.
fn evaluate(module: &Module, op: OpId) -> Option<Scalar> {
    let (mut scratch, mut mapping) = (Module::new(), Mapping::default());
    let top = Point::End(scratch.top());
    let function = Builder::new(&mut scratch, top).func("f", &[], &module.types_of(module.results(op)));
    let end = Point::End(scratch.body(function.0));
    for &operand in module.operands(op) {
        module.constant_attr(operand)?;
        scratch.import_op(module, module.defining_op(operand)?, end, &mut mapping);
    }
    scratch.import_op(module, op, end, &mut mapping);
    Builder::new(&mut scratch, end).simple(OpKind::Return, &mapping.get_all(module.results(op)));
    match Program::new(&scratch).run(function, &[], &Options::default()).results[..] {
        [Value::Scalar(scalar)] if !scalar.is_poison() => Some(scalar),
        _ => None,
    }
}

/// A new argument of the entry function that can stand for `value`. Its input values are chosen to differ from those of
/// other arguments.
fn argument_like(case: &mut TestCase, value: ValueId) -> Option<ValueId> {
    let ty = case.module.type_of(value);
    let first = 7 + 10 * case.input.len() as i64;
    let contents = match sizes(case, value).as_deref().or(ty.shape()) {
        _ if ty.is_scalar() => Value::Scalar(whole_number(first, ty)?),
        shape => Value::Array(ascending_array(shape?, ty.element(), first)?),
    };
    add_argument(case, ty, contents)
}

pub(super) fn replace_with_argument(case: &mut TestCase, value: ValueId) -> Option<()> {
    let argument = argument_like(case, value)?;
    let module = &mut case.module;
    let users: Vec<_> = module.uses(value).map(|(user, _)| user).collect();
    for user in users {
        (module.kind(user) == OpKind::MemRefDealloc).then(|| module.erase(user));
    }
    module.replace_all_uses(value, argument);
    Some(())
}

pub(super) fn replace_results(module: &Module, op: OpId, edits: &mut Edits) {
    for &result in module.results(op).iter().filter(|&&result| module.is_used(result)) {
        let ty = module.type_of(result);
        let [arguments, earlier] = in_reach(module, op, ty);
        let mut others = Vec::new();
        if let Some(attr) = module.constant_attr(result) {
            others.extend(earlier.iter().filter(|&&other| module.constant_attr(other) == Some(attr)).take(1));
            others.extend(earlier.iter().filter(|&&other| module.constant_attr(other).is_some()).take(1));
            others.extend(arguments.iter().filter(|_| ty != Type::Index).take(1));
        } else {
            let is_compatible = |other: Type| other == ty || other.as_memref().and(ty.as_memref()).is_some();
            others.extend(module.operands(op).iter().filter(|&&it| is_compatible(module.type_of(it))).take(3));
            others.extend(arguments.iter().take(2).chain(earlier.iter().take(1)));
        }
        for other in others {
            edits.on(op, (result, other), move |case| {
                is_defined(&case.module, other).then(|| case.module.replace_all_uses(result, other))
            });
        }
        if module.constant_attr(result).is_some() {
            continue;
        }
        if module.kind(op).effects() == Effects::None && ty.is_scalar() && module.regions(op).is_empty() {
            edits.on(op, "evaluate", move |case| {
                let module = &mut case.module;
                let attr = scalar_attr(evaluate(module, op)?, ty);
                let constant = Builder::before(module, op).constant(attr);
                module.replace_all_uses(result, constant);
                Some(())
            });
        }
        for value in [0, 1].into_iter().take(if ty == Type::Index || ty == Type::I1 { 2 } else { 1 }) {
            edits.on(op, (result, "constant", value), move |case| {
                placeholder_constant(&mut case.module, op, ty, value).map(|it| case.module.replace_all_uses(result, it))
            });
        }
        if ty != Type::Index {
            edits.on(op, (result, "lift"), move |case| replace_with_argument(case, result));
        }
    }
}

/// Replaces single operands by simpler values. This helps where the other uses of a value must stay as they are.
pub(super) fn replace_operands(module: &Module, op: OpId, edits: &mut Edits) {
    for (position, &operand) in module.operands(op).iter().enumerate() {
        let ty = module.type_of(operand);
        let is_shared = module.uses(operand).nth(1).is_some();
        if !ty.is_scalar() || !is_shared && module.defining_op(operand).is_some() {
            continue;
        }
        let [arguments, earlier] = in_reach(module, op, ty);
        let magnitude = |value| module.constant_int(value).map(i64::unsigned_abs);
        let mut others: Vec<_> = earlier.into_iter().filter(|&it| magnitude(it).is_some()).collect();
        others.retain(|&other| magnitude(operand).is_none_or(|own| magnitude(other) < Some(own)));
        others.sort_by_key(|&other| magnitude(other));
        others.truncate(2);
        let is_computed = module.defining_op(operand).is_some() && module.constant_attr(operand).is_none();
        others.extend(arguments.into_iter().filter(|_| is_computed).take(1));
        for other in others {
            edits.on(op, (position, operand, other), move |case| {
                let module = &mut case.module;
                let applies = module.operands(op).get(position) == Some(&operand) && is_defined(module, other);
                applies.then(|| module.set_operand(op, position, other))
            });
        }
    }
}

/// Proposes a new argument for each buffer or tensor that an op has twice, which may remove an overlap.
pub(super) fn separate_operands(module: &Module, op: OpId, edits: &mut Edits) {
    for (position, &operand) in module.operands(op).iter().enumerate() {
        let is_array = matches!(module.type_of(operand), Type::MemRef(_) | Type::Tensor(_));
        if is_array && module.operands(op)[position + 1..].contains(&operand) {
            edits.on(op, (position, operand, "separate"), move |case| {
                (case.module.operands(op).get(position) == Some(&operand)).then_some(())?;
                argument_like(case, operand).map(|argument| case.module.set_operand(op, position, argument))
            });
        }
    }
}

fn make_affine(module: &mut Module, op: OpId) -> Option<()> {
    let operands = module.operands(op).to_vec();
    let is_store = module.kind(op) == OpKind::MemRefStore;
    let (&buffer, indices) = operands[usize::from(is_store)..].split_first()?;
    let map = AffineMap::identity(indices.len() as u32);
    let builder = &mut Builder::before(module, op);
    if is_store {
        builder.affine_store(operands[0], buffer, Applied::new(&map, indices));
        module.erase(op);
    } else {
        let loaded = builder.affine_load(buffer, Applied::new(&map, indices));
        module.replace_op(op, &[loaded]);
    }
    Some(())
}

/// Whether the attribute is a flag or a hint that can be removed without making the op invalid.
pub(crate) fn is_optional(name: &str, value: &Attr) -> bool {
    let is_flag = matches!(name, "overflowFlags" | "fastmath") && value.as_keyword() != Some("none");
    // Without one of these, passes refuse the op or treat it as another.
    let is_essential = matches!(name, "constant" | "restrict") || name.starts_with("gpu.") || name.starts_with("__");
    is_flag
        || *value == Attr::Unit && !is_essential
        || matches!(name, "isExact" | "unsignedCmp" | "alignment" | "nontemporal" | "arg_attrs" | "res_attrs")
}

pub(super) fn simplify_op(module: &Module, op: OpId, edits: &mut Edits) {
    let addition: Option<OpKind> = match module.kind(op) {
        OpKind::IntBinary(_) => Some(IntBinary::AddI.into()),
        OpKind::FloatBinary(_) => Some(FloatBinary::AddF.into()),
        _ => None,
    };
    if let Some(addition) = addition.filter(|&addition| addition != module.kind(op)) {
        edits.on(op, "add", move |case| {
            case.module.set_kind(op, addition);
            case.module.remove_attr(op, "isExact");
            Some(())
        });
    }
    let is_affine_loop = |op| matches!(module.kind(op), OpKind::AffineFor | OpKind::AffineParallel);
    if matches!(module.kind(op), OpKind::MemRefLoad | OpKind::MemRefStore) && module.ancestors(op).any(is_affine_loop) {
        edits.on(op, "affine", move |case| make_affine(&mut case.module, op));
    }
    if module.kind(op) == OpKind::MemRefAtomicRmw {
        edits.on(op, "store", move |case| {
            let module = &mut case.module;
            let operands = module.operands(op).to_vec();
            Builder::before(module, op).simple(OpKind::MemRefStore, &operands);
            module.replace_op(op, &operands[..1]);
            Some(())
        });
    }
    let is_transfer = matches!(module.kind(op), OpKind::VectorTransferRead | OpKind::VectorTransferWrite);
    if is_transfer && !module.segment(op, 3).is_empty() {
        edits.on(op, "mask", move |case| {
            let [first, second, third] = [0, 1, 2].map(|group| case.module.segment(op, group).to_vec());
            case.module.set_segments(op, &[&first, &second, &third, &[]]);
            Some(())
        });
    }
    for name in module.attrs(op).iter().filter(|attr| is_optional(attr.name, &attr.value)).map(|attr| attr.name) {
        edits.on(op, name, move |case| {
            case.module.remove_attr(op, name);
            Some(())
        });
    }
}
