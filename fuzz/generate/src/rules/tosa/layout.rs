//! Rules for the `tosa` ops that move elements, and for `tosa.resize`.

use loopcheck_interp::Scalar;
use loopcheck_ir::dialect::tosa::Tosa;
use loopcheck_ir::{Attr, Type, ValueId};

use super::operands::*;
use crate::builder::Generator;
use crate::range::{Interval, Shape, Size, fixed_shape};
use crate::rules::shared::{factorise, order, sizes_at};

pub(super) fn concat(g: &mut Generator) -> Option<ValueId> {
    let (first, mut shape) = source(g, ANY, 1..=4);
    let (axis, element, mut inputs) = (g.below(shape.len()), element_of(g, first), vec![first]);
    let mut total = shape[axis];
    for _ in 0..g.pick(&[1, 1, 2, 0]) {
        shape[axis] = if g.chance(40) { shape[axis] } else { g.draw_size(1) };
        total = total.zip(shape[axis], |total, size| total + size);
        let input = operand(g, &shape, element);
        inputs.insert(g.below(inputs.len() + 1), input);
    }
    shape[axis] = total;
    Some(build_moved(g, op(Tosa::Concat, &inputs).attr("axis", axis_attr(axis)), &shape, &inputs))
}

pub(super) fn pad(g: &mut Generator) -> Option<ValueId> {
    let (input, mut shape) = source(g, ANY, 1..=4);
    let (element, mut padding) = (element_of(g, input), Vec::new());
    // An image is mostly padded as a convolution would pad it.
    let only_spatial = shape.len() == 4 && g.chance(75);
    for (axis, size) in shape.iter_mut().enumerate() {
        let amounts = [(); 2].map(|()| if only_spatial && axis % 3 == 0 { 0 } else { g.pick(&[0, 0, 1, 1, 2]) });
        size.values = size.values.map(|size| size + amounts[0] + amounts[1]);
        padding.extend(amounts);
    }
    let fill = match g.below(4) {
        0 | 1 => Scalar::default(),
        _ => g.draw_scalar(element),
    };
    let is_any = g.is_recent() && g.chance(15);
    let fill = if is_any { operand(g, &[Size::ONE], element) } else { constant(g, &[Size::ONE], element, &[fill]) };
    let padding = g.tosa_const_shape(&padding);
    Some(build_moved(g, op(Tosa::Pad, &[input, padding, fill]), &shape, &[input, fill]))
}

/// One size of the new shape may be left to follow from the others. It takes up all that is dynamic.
pub(super) fn reshape(g: &mut Generator) -> Option<ValueId> {
    let (input, old) = source(g, ANY, ANY_RANK);
    let (dynamic, fixed): (Shape, Shape) = (
        old.iter().copied().filter(|it| it.is_dynamic).collect(),
        old.iter().copied().filter(|it| !it.is_dynamic).collect(),
    );
    let rank = g.draw_rank().max(usize::from(!dynamic.is_empty() || Size::product(&fixed) != Size::ONE));
    let mut entries = factorise(g, Size::product(&fixed).largest(), rank);
    let mut shape = fixed_shape(&entries);
    if rank > 0 && (!dynamic.is_empty() || g.chance(15)) {
        let unknown = g.below(rank);
        (entries[unknown], shape[unknown]) = (-1, shape[unknown].zip(Size::product(&dynamic), |lhs, rhs| lhs * rhs));
    }
    let entries = g.tosa_const_shape(&entries);
    Some(build_moved(g, op(Tosa::Reshape, &[input, entries]), &shape, &[input]))
}

pub(super) fn reverse(g: &mut Generator) -> Option<ValueId> {
    let (input, shape) = source(g, ANY, 1..=4);
    let axis = axis_attr(g.below(shape.len()));
    Some(build_moved(g, op(Tosa::Reverse, &[input]).attr("axis", axis), &shape, &[input]))
}

pub(super) fn slice(g: &mut Generator) -> Option<ValueId> {
    let (input, mut shape) = source(g, ANY, 1..=4);
    let (mut starts, mut sizes) = (Vec::new(), Vec::new());
    for size in &mut shape {
        let start = if g.chance(50) { g.between(0, size.smallest() - 1) } else { 0 };
        let rest = size.zip(Size::fixed(start), |size, start| size - start);
        *size = if g.chance(50) { Size::fixed(g.between(1, rest.smallest())) } else { rest };
        starts.push(start);
        sizes.push(size.as_static().unwrap_or(-1));
    }
    let operands = [input, g.tosa_const_shape(&starts), g.tosa_const_shape(&sizes)];
    Some(build_moved(g, op(Tosa::Slice, &operands), &shape, &[input]))
}

/// `multiples` is a shape whose entries are `counts`.
pub(super) fn tiled(g: &mut Generator, input: ValueId, multiples: ValueId, counts: &[Size]) -> ValueId {
    let shape: Shape =
        g.shape(input).iter().zip(counts).map(|(size, &count)| size.zip(count, |lhs, rhs| lhs * rhs)).collect();
    build_moved(g, op(Tosa::Tile, &[input, multiples]), &shape, &[input])
}

pub(super) fn tile(g: &mut Generator) -> Option<ValueId> {
    let (input, shape) = source(g, ANY, 1..=3);
    let counts: Vec<_> = shape.iter().map(|_| g.pick(&[1, 1, 2, 3])).collect();
    let multiples = g.tosa_const_shape(&counts);
    Some(tiled(g, input, multiples, &fixed_shape(&counts)))
}

/// The permutation of the nearest transpose from which `value` was computed through first operands.
fn earlier_permutation(g: &Generator, value: ValueId) -> Option<Vec<i64>> {
    let mut producers = std::iter::successors(Some(value), |&value| g.origin(value)).take(4);
    producers.find_map(|value| g.attr(g.defining_op(value)?, "perms")?.to_ints())
}

pub(super) fn transpose(g: &mut Generator) -> Option<ValueId> {
    let (input, shape) = source(g, ANY, 2..=4);
    let mut perms = order(g, shape.len(), 92);
    if let Some(earlier) = earlier_permutation(g, input).filter(|it| it.len() == shape.len() && g.chance(65)) {
        perms.sort_by_key(|&dimension| earlier[dimension]);
    }
    let attr = Attr::IntArray(32, perms.iter().map(|&dimension| dimension as i64).collect());
    Some(build_moved(g, op(Tosa::Transpose, &[input]).attr("perms", attr), &sizes_at(&shape, &perms), &[input]))
}

pub(super) fn gather(g: &mut Generator) -> Option<ValueId> {
    let (values, mut shape) = source(g, NUMBERS, 3..=3);
    let last = std::mem::replace(&mut shape[1], g.draw_size(1)).smallest() - 1;
    let indices = fresh_within(g, &shape[..2], Type::I32, Interval::new(0, last));
    Some(build_moved(g, op(Tosa::Gather, &[values, indices]), &shape, &[values]))
}

pub(super) fn scatter(g: &mut Generator) -> Option<ValueId> {
    let (values, shape) = source(g, NUMBERS, 3..=3);
    let (batches, choices) = (shape[0].as_static()?, shape[1].smallest().min(8) as usize);
    let count = 1 + g.below(choices);
    let distinct = |_| g.choices.permutation(choices).into_iter().take(count).map(|it| Scalar::index(it as i64));
    let cells: Vec<_> = (0..batches).flat_map(distinct).collect();
    let part = [shape[0], Size::fixed(count as i64), shape[2]];
    let (indices, updates) = (constant(g, &part[..2], Type::I32, &cells), operand(g, &part, element_of(g, values)));
    Some(build_moved(g, op(Tosa::Scatter, &[values, indices, updates]), &shape, &[values, updates]))
}

pub(super) fn resize(g: &mut Generator) -> Option<ValueId> {
    let (input, mut shape) = source(g, |ty| ty == Type::I8 || FLOATS(ty), 4..=4);
    let (mut scale, mut offsets, mut borders) = (Vec::new(), Vec::new(), Vec::new());
    for size in &mut shape[1..3] {
        let (parts, step) = (g.pick(&[1, 2, 2, 3, 4]), g.pick(&[1, 1, 2, 3]));
        let end = (size.as_static()? - 1) * parts + if g.chance(50) { g.between(0, parts - 1) } else { 0 };
        let offset = if g.chance(50) { g.between(-parts, end.min(parts)) } else { 0 };
        let steps = (end - offset) / step;
        scale.extend([parts, step]);
        offsets.push(offset);
        borders.push(offset + steps * step - (size.largest() - 1) * parts);
        *size = Size::fixed(steps + 1);
    }
    let (mode, element) = (g.pick(&["NEAREST_NEIGHBOR", "BILINEAR"]), element_of(g, input));
    let shapes = [scale, offsets, borders].map(|entries| g.tosa_const_shape(&entries));
    let state = op(Tosa::Resize, &[input]).operands(&shapes).attr("mode", Attr::Enum("tosa.resize_mode", mode));
    Some(build(g, state, &shape, if (mode, element) == ("BILINEAR", Type::I8) { Type::I32 } else { element }))
}
