//! Rules for the ops that compute a `!tosa.shape`. No function returns one, so it becomes the multiples of a tile.

use loopcheck_ir::dialect::tosa::{Tosa, shape_type};
use loopcheck_ir::{Type, ValueId};

use super::layout::tiled;
use super::operands::*;
use crate::builder::Generator;
use crate::range::fixed_shape;

/// Operands on which an op that works entry by entry gives `result`, which is positive.
fn entries_for(g: &mut Generator, member: Tosa, result: i64) -> [i64; 2] {
    let (other, power) = (g.between(1, 4), 1 << result);
    match member {
        Tosa::AddShape => [result - other, other],
        Tosa::SubShape => [result + other, other],
        Tosa::MulShape => g.pick(&[[result, 1], [-1, -result]]),
        Tosa::MaxShape => [result - other, result],
        Tosa::MinShape => [result, result + other],
        Tosa::DivFloorShape => [result * other + g.between(0, other - 1), other],
        Tosa::DivCeilShape => [result * other - g.between(0, other - 1), other],
        Tosa::ModShape => [result + (result + other) * g.between(0, 2), result + other],
        Tosa::Exp2Shape => [result.ilog2().into(), 0],
        Tosa::Log2FloorShape => [power + g.between(0, power - 1), 0],
        _ => [power - g.between(0, power / 2 - 1), 0],
    }
}

pub(super) fn computed_multiples(g: &mut Generator, member: Tosa) -> Option<ValueId> {
    g.is_recent().then_some(())?;
    let (input, shape) = source(g, ANY, 1..=if member == Tosa::Dim { 1 } else { 2 });
    let entries: Vec<_> = shape.iter().map(|_| g.pick(&[1, 2, 4])).collect();
    let mut counts = fixed_shape(&entries);
    let state = match member {
        Tosa::Dim => {
            let (tensor, sizes) = source(g, ANY, 1..=4);
            let axis = g.below(sizes.len());
            counts[0] = Some(sizes[axis]).filter(|size| size.largest() <= 20)?;
            op(member, &[tensor]).attr("axis", axis_attr(axis))
        }
        Tosa::ConcatShape => op(member, &Vec::from_iter(entries.iter().map(|&entry| g.tosa_const_shape(&[entry])))),
        Tosa::SliceShape => {
            let start = g.below(3);
            let whole = g.tosa_const_shape(&[&[3, 5][..start], &entries, &[7]].concat());
            op(member, &[whole, list(g, &[start as i64], Type::I32), list(g, &[entries.len() as i64], Type::I32)])
        }
        _ => {
            let pairs: Vec<_> = entries.iter().map(|&entry| entries_for(g, member, entry)).collect();
            let is_unary = matches!(member, Tosa::Exp2Shape | Tosa::Log2CeilShape | Tosa::Log2FloorShape);
            let side = |side: usize| g.tosa_const_shape(&Vec::from_iter(pairs.iter().map(|pair| pair[side])));
            op(member, &Vec::from_iter((0..if is_unary { 1 } else { 2 }).map(side)))
        }
    };
    let multiples = g.value(state.result(shape_type(entries.len())));
    Some(tiled(g, input, multiples, &counts))
}
