//! Rules for the `llvm` ops that rearrange vectors, structs and arrays.

use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::{AggregateType, Attr, OpKind, OpState, Type, ValueId};

use super::super::shared::{offer_results, state};
use super::{control, lane_count, lanes, member, memory, number, offer_pair};
use crate::builder::{Class, Generator};
use crate::range::Interval;

/// Inserts a few values into a struct that holds an array, and extracts one member.
fn through_aggregate(g: &mut Generator) -> Option<()> {
    let values = [(); 2].map(|()| number(g, Class::Sized));
    let [first, second] = values.map(|value| g.type_of(value));
    let ty = Type::structure(&[first, AggregateType::Array(2, second).into()]);
    let positions: [(&[i64], ValueId); 3] =
        [(&[0], values[0]), (&[1, 0], values[1]), (&[1, 1], g.operand_like(values[1]))];
    let mut aggregate = g.value(state(LlvmValue::Zero, &[], ty));
    for _ in 0..g.between(1, 4) {
        let (position, value) = g.pick(&positions);
        let insert = state(LlvmValue::InsertValue, &[aggregate, value], ty);
        aggregate = g.value(insert.attr("position", Attr::i64_array(position)));
    }
    let (position, _) = g.pick(&positions);
    member(g, aggregate, position).and_then(|value| g.offer(value))
}

fn with_sizes(state: OpState, sizes: &[(&'static str, i64)]) -> OpState {
    sizes.iter().fold(state, |state, &(name, size)| state.attr(name, Attr::int(size, Type::I32)))
}

pub(in crate::rules) fn value(g: &mut Generator, kind: OpKind) -> Option<()> {
    use LlvmValue::*;
    let OpKind::LlvmValue(member) = kind else { return None };
    (g.is_on_host() && (g.is_recent() || member != StepVector)).then_some(())?;
    match member {
        Zero | ExtractValue | InsertValue => return through_aggregate(g),
        AddressOf => return control::global(g, kind),
        Gep => return memory::access(g, kind),
        _ => {}
    }
    let vector = lanes(g, if matches!(member, Bitcast) { Class::Signless } else { Class::Sized });
    let (ty, count) = (g.type_of(vector), lane_count(g, vector));
    let divisors: Vec<i64> = (1..=count).filter(|size| count % size == 0).collect();
    let (part, other) = (g.pick(&divisors), g.operand_like(vector));
    let position = |g: &mut Generator| {
        let any = g.scalar(Type::I32);
        g.operand_within(any, Interval::new(0, count - 1), 0)
    };
    let state = match member {
        Bitcast => {
            let bits = ty.packed_width()?;
            let width = g.pick(&[8, 16, 32, 64, 1]);
            let width = if bits % width == 0 { width } else { 1 };
            state(kind, &[vector], Type::vector(&[bits / width], Type::Int(width as u32)))
        }
        ExtractElement => state(kind, &[vector, position(g)], ty.element()),
        InsertElement => state(kind, &[vector, g.scalar(ty.element()), position(g)], ty),
        ShuffleVector => {
            let mask: Vec<i64> = (0..g.between(1, 6)).map(|_| g.between(0, 2 * count - 1)).collect();
            state(kind, &[vector, other], ty.with_shape(&[mask.len() as i64]))
                .attr("mask", Attr::IntArray(32, mask.into()))
        }
        StepVector => state(kind, &[], ty.with_element(Type::I32)),
        ActiveLaneMask => state(kind, &[position(g), g.scalar(Type::I32)], ty.with_element(Type::I1)),
        VectorInterleave2 => state(kind, &[vector, other], ty.with_shape(&[2 * count])),
        VectorDeinterleave2 => {
            let whole = g.scalar(ty.with_shape(&[2 * count]));
            return offer_pair(g, kind, &[whole], [ty; 2]);
        }
        VectorExtract | VectorInsert => {
            let (start, small) = (part * g.between(0, count / part - 1), ty.with_shape(&[part]));
            let state = if member == VectorInsert {
                state(kind, &[vector, g.scalar(small)], ty)
            } else {
                state(kind, &[vector], small)
            };
            state.attr("pos", Attr::i64(start))
        }
        MatrixTranspose => with_sizes(state(kind, &[vector], ty), &[("rows", part), ("columns", count / part)]),
        MatrixMultiply => {
            let sizes = [("lhs_rows", part), ("lhs_columns", count / part), ("rhs_columns", part)];
            with_sizes(state(kind, &[vector, other], ty.with_shape(&[part * part])), &sizes)
        }
        Zero | ExtractValue | InsertValue | AddressOf | Gep => return None,
    };
    offer_results(g, state)
}
