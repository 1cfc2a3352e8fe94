//! Rules for elementwise ops, constants, and the few `llvm` and `spirv` ops that run.

use loopcheck_ir::dialect::spirv::SpirvBinary::*;
use loopcheck_ir::{Attr, OpKind, OpState, Type};

use super::shared::{hidden_condition, offer_all, offer_results, state};
use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval};

pub(super) fn elementwise(g: &mut Generator, kind: OpKind) -> Option<()> {
    // A cast may have no type to go to from the first source that is drawn.
    let op = (0..3).find_map(|_| g.elementwise_source(kind).and_then(|source| g.elementwise(kind, source)))?;
    offer_all(g, op)
}

pub(super) fn constant(g: &mut Generator, kind: OpKind) -> Option<()> {
    let ty = match kind {
        OpKind::Constant => {
            let (container, rank, element) = (g.draw_container(), g.draw_rank(), g.draw_element(Class::Any));
            let shape = g.draw_shape(container, rank);
            let value = g.fresh(container.with(&shape, element), &shape);
            return g.offer(value);
        }
        OpKind::IndexConstant | OpKind::IndexSizeof => Type::Index,
        OpKind::IndexBoolConstant => Type::I1,
        _ => Type::I32,
    };
    if kind == OpKind::IndexSizeof {
        return offer_results(g, state(kind, &[], ty));
    }
    let number = g.draw_scalar(ty).signed();
    let value = g.value(state(kind, &[], ty).attr("value", Attr::Int(number, ty)));
    g.set_range(value, [Interval::exact(number); INPUTS]);
    g.offer(value)
}

/// A poison or undefined value that a `select` does not choose.
pub(super) fn undefined(g: &mut Generator, kind: OpKind) -> Option<()> {
    let container = if kind == OpKind::UbPoison && g.draw_container() == Container::Vector {
        Container::Vector
    } else {
        Container::Scalar
    };
    let value = g.source(container, Class::Sized, 0..=3);
    let (ty, is_first) = (g.type_of(value), g.chance(50));
    let (undefined, condition) = (g.value(state(kind, &[], ty)), hidden_condition(g, is_first));
    let operands = if is_first { [condition, value, undefined] } else { [condition, undefined, value] };
    g.offer_moved(state(OpKind::Select, &operands, ty), &[], &[value])
}

pub(super) fn unrealized_cast(g: &mut Generator, kind: OpKind) -> Option<()> {
    let value = g.source(Container::Scalar, Class::Any, 0..=0);
    g.offer_moved(state(kind, &[value], g.type_of(value)), &[], &[value])
}

pub(super) fn spirv_binary(g: &mut Generator, kind: OpKind) -> Option<()> {
    let is_float = matches!(kind, OpKind::SpirvBinary(FAdd | FMul | GlFMin | GlFMax | ClFMin | ClFMax));
    let ty = if is_float { Type::F32 } else { Type::I32 };
    let operands = [g.source(Container::Scalar, Class::Exactly(ty), 0..=0), g.scalar(ty)];
    offer_results(g, state(kind, &operands, ty))
}

pub(super) fn composite_extract(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (element, lanes) = (g.pick(&[Type::I32, Type::F32]), g.between(2, 4));
    let (vector, lane) = (g.scalar(Type::vector(&[lanes], element)), g.between(0, lanes - 1));
    let extract = state(kind, &[vector], element).attr("indices", Attr::array([Attr::int(lane, Type::I32)]));
    g.offer_moved(extract, &[], &[vector])
}

/// Passes a value through a cell on the stack.
pub(super) fn llvm_cell(g: &mut Generator, _: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let value = g.source(Container::Scalar, Class::Sized, 0..=0);
    let (ty, count) = (g.type_of(value), g.number(1, Type::I64));
    let cell = g.value(state(OpKind::LlvmAlloca, &[count], Type::POINTER).attr("elem_type", Attr::Type(ty)));
    g.build(OpState::new(OpKind::LlvmStore).operands(&[value, cell]));
    g.offer_moved(state(OpKind::LlvmLoad, &[cell], ty), &[], &[value])
}

/// Prints an integer. Native code prints only six digits of a float.
pub(super) fn print(g: &mut Generator, kind: OpKind) -> Option<()> {
    (g.is_on_host() && !g.is_parallel()).then_some(())?;
    let element = g.draw_element(Class::Integer);
    let value = g.term(if Class::Storable.holds(element) { element } else { Type::I32 });
    g.simple(kind, &[value]);
    Some(())
}
