//! Rules for the `llvm` dialect. Pointers, structs and arrays stay inside one rule, which offers only the numbers.

mod arithmetic;
mod control;
mod memory;
mod values;

use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::{Attr, OpKind, Type, ValueId};

pub(super) use self::arithmetic::{elementwise, lanewise, reduce};
pub(super) use self::control::{call, global};
pub(super) use self::memory::{access, atomic, effect};
pub(super) use self::values::value;
use super::shared::state;
use crate::builder::{Class, Container, Generator};

/// A scalar or a vector of one dimension, as the dialect takes them. `class` must leave out `index`.
fn number(g: &mut Generator, class: Class) -> ValueId {
    if g.draw_container() == Container::Vector { lanes(g, class) } else { g.source(Container::Scalar, class, 0..=0) }
}

fn lanes(g: &mut Generator, class: Class) -> ValueId {
    g.source(Container::Vector, class, 1..=1)
}

fn lane_count(g: &Generator, vector: ValueId) -> i64 {
    g.type_of(vector).scalar_count()
}

fn member(g: &mut Generator, aggregate: ValueId, position: &[i64]) -> Option<ValueId> {
    let (ty, _) = g.type_of(aggregate).member_at(position)?;
    Some(g.value(state(LlvmValue::ExtractValue, &[aggregate], ty).attr("position", Attr::i64_array(position))))
}

/// Builds an op whose result is a struct of two, and offers both members.
fn offer_pair(g: &mut Generator, kind: OpKind, operands: &[ValueId], members: [Type; 2]) -> Option<()> {
    let pair = g.value(state(kind, operands, Type::structure(&members)));
    [0, 1].into_iter().try_for_each(|position| member(g, pair, &[position]).and_then(|it| g.offer(it)))
}
