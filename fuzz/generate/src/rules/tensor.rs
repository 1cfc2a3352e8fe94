//! Rules for the `tensor` ops that make and take elements.

use loopcheck_interp::Scalar;
use loopcheck_ir::{Attr, OpKind, Type, ValueId};

use super::shared::{position_array, state};
use crate::builder::{Class, Container, Generator};
use crate::range::{Interval, Shape, Size, dimensions};

fn source(g: &mut Generator, class: Class, ranks: std::ops::RangeInclusive<usize>) -> Option<(ValueId, Type, Shape)> {
    let tensor = g.has_tensors().then(|| g.source(Container::Tensor, class, ranks))?;
    Some((tensor, g.type_of(tensor), g.shape(tensor)))
}

pub(super) fn extract_at(g: &mut Generator, tensor: ValueId, indices: &[ValueId]) -> ValueId {
    g.moved(state(OpKind::TensorExtract, &[tensor], g.type_of(tensor).element()).operands(indices), &[], &[tensor])
}

pub(super) fn insert_at(g: &mut Generator, value: ValueId, tensor: ValueId, indices: &[ValueId]) -> ValueId {
    let insert = state(OpKind::TensorInsert, &[value, tensor], g.type_of(tensor)).operands(indices);
    g.moved(insert, &g.shape(tensor), &[value, tensor])
}

pub(super) fn extract(g: &mut Generator, _: OpKind) -> Option<()> {
    let (tensor, _, shape) = source(g, Class::Any, 0..=4)?;
    let subscripts = g.positions(&shape)?;
    let indices = g.index_values(&subscripts);
    let element = extract_at(g, tensor, &indices);
    g.offer(element)
}

/// A scalar to put into an array: one that waits for a user, or any.
pub(super) fn element(g: &mut Generator, ty: Type) -> ValueId {
    g.unused(|g, value| g.type_of(value) == ty).unwrap_or_else(|| g.term(ty))
}

pub(super) fn insert(g: &mut Generator, _: OpKind) -> Option<()> {
    let (tensor, ty, shape) = source(g, Class::Any, 0..=4)?;
    let (subscripts, value) = (g.positions(&shape)?, element(g, ty.element()));
    let indices = g.index_values(&subscripts);
    let result = insert_at(g, value, tensor, &indices);
    g.offer(result)
}

pub(super) fn generate(g: &mut Generator, _: OpKind) -> Option<()> {
    g.has_tensors().then_some(())?;
    let (rank, element) = (g.draw_rank().max(1), g.draw_element(Class::Storable));
    let shape = g.draw_sizes(rank, 0);
    let sizes = g.dynamic_sizes(&shape);
    let body = g.payload(&vec![Type::Index; rank], OpKind::TensorYield, |g, indices| {
        let mut value = g.scalar(element);
        for (&index, size) in indices.iter().zip(&shape) {
            g.set_range(index, size.values.map(|size| Interval::new(0, (size - 1).max(0))));
            let term = g.convert(index, element);
            value = g.combine(value, term);
        }
        vec![value]
    });
    let result = g.value(state(OpKind::TensorGenerate, &sizes, Container::Tensor.with(&shape, element)).region(body));
    g.set_shape(result, &shape);
    g.offer(result)
}

pub(super) fn from_elements(g: &mut Generator, kind: OpKind) -> Option<()> {
    let container = if kind == OpKind::TensorFromElements { Container::Tensor } else { Container::Vector };
    (container == Container::Vector || g.has_tensors()).then_some(())?;
    let first = g.source(Container::Scalar, Class::Any, 0..=0);
    let (ty, rank) = (g.type_of(first), g.draw_rank().min(2));
    let shape: Shape = (0..rank).map(|_| Size::fixed(g.draw_lanes().min(if rank > 1 { 3 } else { 4 }))).collect();
    let mut elements = vec![first; Size::product(&shape).largest() as usize];
    // The results of one op may go back in their order, which undoes `vector.to_elements`.
    let siblings = g.defining_op(first).map_or(Vec::new(), |op| g.results(op).to_vec());
    let takes_siblings = siblings.len() > 1 && siblings.iter().all(|&it| g.type_of(it) == ty) && g.chance(70);
    for position in 0..elements.len() {
        elements[position] = match g.below(4) {
            _ if takes_siblings => siblings[position % siblings.len()],
            0 => first,
            _ if position == 0 => first,
            _ => g.scalar(ty),
        };
    }
    g.offer_moved(state(kind, &elements, container.with(&shape, ty)), &shape, &elements)
}

pub(super) fn splat(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.has_tensors().then_some(())?;
    let (value, rank) = (g.source(Container::Scalar, Class::Any, 0..=0), g.draw_rank());
    let shape = g.draw_sizes(rank, 0);
    let operands = [vec![value], g.dynamic_sizes(&shape)].concat();
    g.offer_moved(state(kind, &operands, Container::Tensor.with(&shape, g.type_of(value))), &shape, &[value])
}

pub(super) fn bitcast(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (tensor, ty, shape) = source(g, Class::Sized, 0..=4)?;
    let others = [Type::I32, Type::F32, Type::I64, Type::F64, Type::I16].into_iter();
    let other = others.filter(|&it| it.bit_width() == ty.element().bit_width()).find(|&it| it != ty.element());
    let result = g.value(state(kind, &[tensor], ty.with_element(other.unwrap_or(ty.element()))));
    g.set_shape(result, &shape);
    g.offer(result)
}

pub(super) fn concat(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (first, ty, mut shape) = source(g, Class::Any, 1..=3)?;
    let (axis, mut inputs) = (g.below(shape.len()), vec![first]);
    let mut total = shape[axis];
    for _ in 0..g.pick(&[1, 1, 2, 0]) {
        shape[axis] = if g.chance(40) { shape[axis] } else { g.draw_size(0) };
        total = total.zip(shape[axis], |total, size| total + size);
        let input = g.operand(ty.with_shape(&dimensions(&shape)), &shape);
        inputs.insert(g.below(inputs.len() + 1), input);
    }
    shape[axis] = total;
    let concatenation = state(kind, &inputs, ty.with_shape(&dimensions(&shape))).attr("dim", Attr::i64(axis as i64));
    g.offer_moved(concatenation, &shape, &inputs)
}

/// Both ops take distinct coordinates along one dimension.
pub(super) fn gather_or_scatter(g: &mut Generator, kind: OpKind) -> Option<()> {
    let (whole, ty, shape) = source(g, Class::Any, 1..=3)?;
    shape.iter().all(|size| !size.is_dynamic && size.largest() > 0).then_some(())?;
    let axis = g.below(shape.len());
    let coordinates = g.choices.permutation(shape[axis].largest().min(8) as usize);
    let count = 1 + g.below(coordinates.len().min(3));
    let cells: Vec<Scalar> = coordinates[..count].iter().map(|&it| Scalar::index(it as i64)).collect();
    let indices = g.constant_of(Type::tensor(&[count as i64, 1], Type::Index), &cells);
    let mut parts = shape.clone();
    parts[axis] = Size::ONE;
    if g.chance(40) {
        parts.remove(axis);
    }
    parts.insert(0, Size::fixed(count as i64));
    let part_type = ty.with_shape(&dimensions(&parts));
    if kind == OpKind::TensorGather {
        return g.offer_moved(
            state(kind, &[whole, indices], part_type).attr("gather_dims", position_array(&[axis])),
            &parts,
            &[whole],
        );
    }
    let part = g.operand(part_type, &parts);
    let scatter = state(kind, &[part, whole, indices], ty).attr("scatter_dims", position_array(&[axis]));
    g.offer_moved(scatter.attr("unique", Attr::Unit), &shape, &[part, whole])
}
