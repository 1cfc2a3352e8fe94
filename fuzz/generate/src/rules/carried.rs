//! The values that loops carry, and the bodies of innermost loops.

use loopcheck_ir::{OpKind, Type, ValueId};

use super::counters::{convert_variables, scale_variable, use_bounds};
use super::{memref, updates};
use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Interval};

/// The `iter_args` of one loop.
#[derive(Default)]
pub(super) struct Carried {
    pub values: Vec<ValueId>,
    /// Whether the body may read them. Otherwise each is a plain reduction.
    pub is_recurrence: bool,
    /// A value that stays in a small range, so that it can serve as a position.
    bounded: Option<(ValueId, Interval)>,
}

impl Carried {
    /// Records what is known about `arguments`, which start as `inits`.
    pub fn new(g: &mut Generator, arguments: &[ValueId], inits: &[ValueId], may_recur: bool) -> Self {
        shape_results(g, arguments.into(), inits);
        let is_recurrence = !inits.is_empty() && may_recur && g.wants(|odds| odds.recurrence);
        Self { values: arguments.into(), is_recurrence, bounded: None }
    }

    /// Lets the body use the values. Only the innermost loop that carries them may promise to keep one in a range.
    pub fn offer(&mut self, g: &mut Generator, inits: &[ValueId], is_innermost: bool) {
        for (&value, &init) in self.values.iter().zip(inits).filter(|_| self.is_recurrence) {
            let within = Interval::new(0, g.pick(&[1, 3, 2, 7]));
            if is_innermost && g.type_of(value) == Type::Index && g.is_within(init, within) && self.bounded.is_none() {
                self.bounded = Some((g.with_range(value, [within; INPUTS]), within));
            }
            g.offer(value);
        }
    }
}

/// Gives the results or the arguments of a loop the shapes of its initial values.
pub(super) fn shape_results(g: &mut Generator, values: Vec<ValueId>, inits: &[ValueId]) {
    for (value, &init) in values.into_iter().zip(inits) {
        let shape = g.shape(init);
        g.set_shape(value, &shape);
    }
}

/// Draws the initial values of `iter_args`. One is seldom the identity of a reduction, because an identity would hide a
/// transform that adds it in twice.
pub(super) fn initial_values(g: &mut Generator, count: usize) -> Vec<ValueId> {
    let mut values: Vec<ValueId> = Vec::new();
    for _ in 0..count {
        let value = match values.last() {
            Some(&last) if g.chance(50) => {
                if g.chance(40) {
                    last
                } else {
                    g.operand_like(last)
                }
            }
            _ if g.wants(|odds| odds.carried_tensor) && g.has_tensors() => {
                g.source(Container::Tensor, Class::Storable, 1..=3)
            }
            _ if g.wants(|odds| odds.carried_vector) && g.has_vectors() => {
                g.source(Container::Vector, Class::Any, 1..=2)
            }
            _ if g.odds.mixed_types >= 20 && g.chance(30) => g.hoisted([].into_iter(), |g| g.index(0)),
            _ => {
                let element = g.draw_element(Class::Storable);
                if g.chance(25) { g.draw_constant(element) } else { g.scalar(element) }
            }
        };
        values.push(value);
    }
    values
}

fn next_value(g: &mut Generator, carried: &Carried, position: usize) -> ValueId {
    let current = carried.values[position];
    let (ty, shape) = (g.type_of(current), g.shape(current));
    let alike: Vec<ValueId> = carried.values.iter().copied().filter(|&it| g.is_like(it, ty, &shape)).collect();
    let next = match if carried.is_recurrence { g.choices.weighted(&[0, 6, 3, 1, 1]) } else { 0 } {
        2 if alike.len() > 1 => alike[(alike.iter().position(|&it| it == current).unwrap_or(0) + 1) % alike.len()],
        3 if ty.is_scalar()
            && let Some(variable) = g.any_variable() =>
        {
            g.convert(variable, ty)
        }
        4 if ty.is_scalar() => g.term(ty),
        4 => g.operand(ty, &shape),
        _ if !ty.is_scalar() => updates::updated(g, current),
        0 => {
            let (kind, term) = (g.reduction_kind(ty), if g.chance(70) { g.term(ty) } else { g.expression(ty) });
            let term = if g.chance(70) { g.reduction_operand(kind, term) } else { term };
            if g.chance(20) { g.reduce(kind, term, current) } else { g.reduce(kind, current, term) }
        }
        _ => {
            let (other, term) = (g.pick(&alike), g.expression(ty));
            g.combine(other, term)
        }
    };
    match carried.bounded {
        Some((value, within)) if value == current => g.bounded(next, within),
        _ => next,
    }
}

/// Draws the values that a loop yields.
pub(super) fn next_values(g: &mut Generator, carried: &Carried) -> Vec<ValueId> {
    (0..carried.values.len()).map(|position| next_value(g, carried, position)).collect()
}

/// Fills the body of an innermost loop, and returns the values to yield.
pub(super) fn innermost_body(g: &mut Generator, carried: &Carried) -> Vec<ValueId> {
    convert_variables(g);
    scale_variable(g);
    if g.wants(|odds| odds.bound_in_body) {
        use_bounds(g);
    }
    let before = g.op_capacity();
    let further = (0..2).filter(|_| g.wants(|odds| odds.longer_body)).count();
    (0..usize::from(carried.values.is_empty()) + further).for_each(|_| g.statement());
    if carried.values.is_empty() && g.op_capacity() == before {
        memref::store(g, OpKind::AffineStore);
    }
    next_values(g, carried)
}
