//! Proposes edits that replace a type by a commoner one throughout the program: `i32` or `f32` for another element
//! type, and scalars for vectors and tensors.

use loopcheck_interp::{Argument, Scalar, Value};
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Attr, FloatKind, Module, OpId, OpKind, Type};

use super::Edits;
use super::buffers::values;
use super::signature::update_function_type;
use super::values::{scalar_attr, whole_number};
use crate::TestCase;

const I32: Type = Type::Int(32);
const F32: Type = Type::Float(FloatKind::F32);

/// How unusual an element type is. Integers come first, since `@main` prints a float by its bits.
pub(crate) fn rarity(element: Type) -> u64 {
    match element {
        I32 | Type::I1 | Type::Index => 0,
        F32 => 1,
        _ => 2,
    }
}

/// The nearest value of the type `new`.
fn converted(scalar: Scalar, old: Type, new: Type) -> Scalar {
    let nearest = match (old, new) {
        _ if old == new || scalar.is_poison() => None,
        (Type::Float(old), Type::Float(new)) => Some(Scalar::float(old.to_f64(scalar.bits()), new)),
        (Type::Float(old), _) => whole_number(old.to_f64(scalar.bits()) as i64, new),
        _ => whole_number(scalar.signed(), new),
    };
    nearest.unwrap_or(scalar)
}

fn retyped_attr(attr: &Attr, retyped: &impl Fn(Type) -> Type) -> Option<Attr> {
    let number = |bits, ty: Type| converted(Scalar::from_bits(bits), ty.element(), retyped(ty).element());
    Some(match *attr {
        Attr::Type(ty) => Attr::Type(retyped(ty)),
        Attr::Int(value, ty) => scalar_attr(number(value as u64, ty), retyped(ty)),
        Attr::Float(bits, kind) => scalar_attr(number(bits, Type::Float(kind)), retyped(Type::Float(kind))),
        Attr::Dense(ref dense) if retyped(dense.ty).is_scalar() => {
            scalar_attr(number(*dense.bits.first()?, dense.ty), retyped(dense.ty))
        }
        Attr::Dense(ref dense) if retyped(dense.ty) != dense.ty => {
            Attr::dense(retyped(dense.ty), dense.bits.iter().map(|&bits| number(bits, dense.ty).bits()).collect())
        }
        _ => return None,
    })
}

/// Adapts an op to its new types. A cast to the same type goes. Float arithmetic on integers and a vector access to a
/// scalar change their kinds.
fn repair(module: &mut Module, op: OpId) {
    let moves_scalar = || {
        module.results(op).iter().chain(module.operands(op)).next().is_some_and(|&it| module.type_of(it).is_scalar())
    };
    match module.kind(op) {
        OpKind::VectorLoad if moves_scalar() => module.set_kind(op, OpKind::MemRefLoad),
        OpKind::VectorStore if moves_scalar() => module.set_kind(op, OpKind::MemRefStore),
        OpKind::AffineVectorLoad if moves_scalar() => module.set_kind(op, OpKind::AffineLoad),
        OpKind::AffineVectorStore if moves_scalar() => module.set_kind(op, OpKind::AffineStore),
        _ => {}
    }
    let (&[operand, ..], &[result]) = (module.operands(op), module.results(op)) else { return };
    let ty = module.type_of(result);
    match module.kind(op) {
        OpKind::Cast(_) | OpKind::VectorBroadcast if module.type_of(operand) == ty => module.replace_op(op, &[operand]),
        OpKind::FloatBinary(kind) if ty.element() == I32 => {
            let counterpart = match kind {
                FloatBinary::AddF => IntBinary::AddI,
                FloatBinary::SubF => IntBinary::SubI,
                FloatBinary::MulF => IntBinary::MulI,
                FloatBinary::MaximumF => IntBinary::MaxSI,
                FloatBinary::MinimumF => IntBinary::MinSI,
                _ => return,
            };
            module.set_kind(op, counterpart.into());
            module.remove_attr(op, "fastmath");
        }
        _ => {}
    }
}

fn retype(case: &mut TestCase, retyped: impl Fn(Type) -> Type) -> Option<()> {
    for (old, argument) in case.module.types_of(case.entry_arguments()).into_iter().zip(&mut case.input) {
        let (new, Argument::Value(value)) = (retyped(old), argument) else { continue };
        let convert = |scalar| converted(scalar, old.element(), new.element());
        *value = match &*value {
            Value::Scalar(scalar) => Value::Scalar(convert(*scalar)),
            Value::Array(array) if new.is_scalar() => Value::Scalar(convert(*array.first()?)),
            Value::Array(array) => Value::Array(array.mapv(convert)),
        };
    }
    let module = &mut case.module;
    let ops = program_ops(module);
    for &op in &ops {
        for value in Vec::from_iter(values(module, op)) {
            module.set_type(value, retyped(module.type_of(value)));
        }
        for name in ["value", "initial_value", "type"] {
            if let Some(attr) = module.attr(op, name).and_then(|attr| retyped_attr(attr, &retyped)) {
                module.set_attr(op, name, attr);
            }
        }
    }
    ops.into_iter().for_each(|op| repair(module, op));
    module.functions().into_iter().for_each(|function| update_function_type(module, function));
    Some(())
}

pub(super) fn simplify(module: &Module, ops: &[OpId], edits: &mut Edits) {
    let mut elements = Vec::new();
    for element in ops.iter().flat_map(|&op| values(module, op)).map(|value| module.type_of(value).element()) {
        let has_numbers = matches!(element, Type::Int(..=64) | Type::Float(_));
        elements.extend((has_numbers && !elements.contains(&element)).then_some(element));
    }
    for old in elements {
        let others = if old.float_kind().is_some() { &[I32, F32][..] } else { &[I32] };
        for &new in others.iter().filter(|&&new| rarity(new) < rarity(old)) {
            let retyped = move |ty: Type| if ty.element() == old { ty.with_element(new) } else { ty };
            edits.add(("element", old, new), move |case| retype(case, retyped));
        }
    }
    let has_scalars = |ty: Type| ty.as_memref().is_none() && ty.element().is_scalar();
    edits.add("scalars", move |case| retype(case, |ty| if has_scalars(ty) { ty.element() } else { ty }));
}
