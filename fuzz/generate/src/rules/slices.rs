//! Rules for subviews, and for the slices and the padding of tensors.

use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{Attr, DYNAMIC, OpKind, OpState, Type, ValueId};

use super::counters::index_of;
use super::views::offer_view;
use crate::builder::{Class, Container, Generator, Index, Loop, strided, strides_of};
use crate::range::{INPUTS, Interval, Shape, Size, dimensions, per_input};

/// A part of an array.
pub(super) struct Window {
    pub slice: Slice,
    /// The shape of the part, without the dimensions that a rank-reducing slice drops.
    pub shape: Shape,
    kept: Vec<usize>,
}

fn part_of(g: &mut Generator, size: Size) -> Size {
    match g.below(4) {
        0 => size,
        _ if size.smallest() == 0 => size,
        _ if g.wants(|odds| odds.dynamic_position / 2) => {
            Size::dynamic(size.values.map(|size| g.between(1, size.min(6))))
        }
        1 => Size::ONE,
        _ => Size::fixed(g.between(1, size.smallest().min(6))),
    }
}

/// A window of the sizes `parts` into an array of the shape `whole`, at any place.
fn place(g: &mut Generator, whole: &[Size], parts: &[Size], kept: Vec<usize>) -> Option<Window> {
    let mut slice = Slice { offsets: Vec::new(), sizes: Vec::new(), strides: Vec::new() };
    for (&size, &part) in whole.iter().zip(parts) {
        let extent = |stride: i64| part.zip(part, |part, _| ((part - 1) * stride + 1).max(1));
        let has_room = size.zip(extent(2), |size, extent| size - extent).smallest() >= 0;
        let stride = if has_room && g.wants(|odds| odds.strided.saturating_mul(4)) { 2 } else { 1 };
        let offset = if part == size { Index::constant(0) } else { g.position(size, extent(stride))? };
        // The verifier wants a literal offset to be inside the dimension, even for an empty slice.
        (size.as_static() != Some(0)).then_some(())?;
        slice.offsets.push(g.mixed_index(&offset));
        slice.sizes.push(g.mixed_size(part));
        slice.strides.push(if stride > 1 { g.mixed_index(&Index::constant(stride)) } else { Mixed::Static(1) });
    }
    Some(Window { slice, shape: kept.iter().map(|&at| parts[at]).collect(), kept })
}

pub(super) fn draw_window(g: &mut Generator, whole: &[Size], may_reduce_rank: bool) -> Option<Window> {
    let parts: Shape = whole.iter().map(|&size| part_of(g, size)).collect();
    let kept = (0..parts.len()).filter(|&at| parts[at] != Size::ONE || !may_reduce_rank || g.chance(55)).collect();
    place(g, whole, &parts, kept)
}

pub(super) fn extract(g: &mut Generator, tensor: ValueId, window: &Window) -> ValueId {
    let ty = g.type_of(tensor).with_shape(&dimensions(&window.shape));
    g.moved(window.slice.state(OpKind::TensorExtractSlice, &[tensor]).result(ty), &window.shape, &[tensor])
}

pub(super) fn insert(g: &mut Generator, part: ValueId, whole: ValueId, slice: &Slice) -> ValueId {
    let (ty, shape) = (g.type_of(whole), g.shape(whole));
    g.moved(slice.state(OpKind::TensorInsertSlice, &[part, whole]).result(ty), &shape, &[part, whole])
}

pub(super) fn extract_slice(g: &mut Generator, _: OpKind) -> Option<()> {
    g.has_tensors().then_some(())?;
    let tensor = g.source(Container::Tensor, Class::Any, 1..=4);
    let window = draw_window(g, &g.shape(tensor), true)?;
    let part = extract(g, tensor, &window);
    g.offer(part)
}

pub(super) fn insert_slice(g: &mut Generator, _: OpKind) -> Option<()> {
    g.has_tensors().then_some(())?;
    let part = g.source(Container::Tensor, Class::Any, 0..=3);
    let (mut parts, mut kept): (Shape, Vec<usize>) = (g.shape(part), Vec::new());
    let added = (parts.is_empty() || g.chance(30)).then(|| g.below(parts.len() + 1));
    added.into_iter().for_each(|at| parts.insert(at, Size::ONE));
    kept.extend((0..parts.len()).filter(|&at| Some(at) != added));
    // A slice of the tensor that the part came from makes a pair of inverse ops.
    let holds_part = |g: &Generator, whole| {
        let (shape, ty) = (g.shape(whole), g.type_of(whole));
        let has_room = |(size, part): (&Size, &Size)| size.zip(*part, |size, part| size - part).smallest() >= 0;
        let fits = ty.as_tensor().is_some() && ty.element() == g.type_of(part).element() && shape.len() == parts.len();
        fits && whole != part && shape.iter().zip(&parts).all(has_room)
    };
    let whole = g.existing(holds_part).filter(|_| g.chance(60)).unwrap_or_else(|| {
        let shape: Shape =
            parts.iter().map(|part| part.zip(Size::fixed(g.pick(&[0, 1, 2, 4])), |part, more| part + more)).collect();
        g.fresh(Container::Tensor.with(&shape, g.type_of(part).element()), &shape)
    });
    let window = place(g, &g.shape(whole), &parts, kept)?;
    let result = insert(g, part, whole, &window.slice);
    g.offer(result)
}

/// The dimensions that a subview with these strides can keep in the place of `kept`. Of several unit dimensions with
/// one stride, MLIR's verifier takes the first ones as dropped, and rejects a type whose strides then differ.
fn kept_by_verifier(sizes: &[Mixed], strides: &[i64], kept: &[usize]) -> Vec<usize> {
    let mut left: Vec<usize> = (0..sizes.len()).collect();
    for dropped in (0..sizes.len()).filter(|at| !kept.contains(at)) {
        let first = left.iter().position(|&at| sizes[at] == Mixed::Static(1) && strides[at] == strides[dropped]);
        left.remove(first.expect("a dropped dimension has the size 1"));
    }
    let is_accepted = left.iter().zip(kept).all(|(&lhs, &rhs)| strides[lhs] == strides[rhs]);
    if is_accepted { kept.to_vec() } else { left }
}

pub(super) fn subview(g: &mut Generator, kind: OpKind) -> Option<()> {
    let source = g.source(Container::MemRef, Class::Storable, 1..=4);
    let Window { slice, shape, kept } = draw_window(g, &g.shape(source), true)?;
    let (ty, (strides, offset)) = (g.type_of(source), strides_of(g.type_of(source)));
    let times = |stride: i64, entry: Mixed| match entry {
        Mixed::Static(0) => 0,
        Mixed::Static(number) if stride != DYNAMIC => stride * number,
        _ => DYNAMIC,
    };
    let plus = |sum: i64, term: i64| if sum == DYNAMIC || term == DYNAMIC { DYNAMIC } else { sum + term };
    let offset = strides.iter().zip(&slice.offsets).map(|(&stride, &entry)| times(stride, entry)).fold(offset, plus);
    let strides: Vec<i64> = strides.iter().zip(&slice.strides).map(|(&stride, &entry)| times(stride, entry)).collect();
    let size_at = |at: &usize| kept.binary_search(at).map_or(Size::ONE, |place| shape[place]);
    let kept = kept_by_verifier(&slice.sizes, &strides, &kept);
    let shape: Shape = kept.iter().map(size_at).collect();
    let result = strided(ty, &shape, kept.iter().map(|&at| strides[at]).collect(), offset);
    offer_view(g, slice.state(kind, &[source]).result(result), source, &shape)
}

/// Builds a `tensor.pad` with a result of this shape.
fn padded(g: &mut Generator, tensor: ValueId, [low, high]: [&[Mixed]; 2], shape: &[Size]) -> ValueId {
    let (element, indices) = (g.type_of(tensor).element(), vec![Type::Index; shape.len()]);
    let outer =
        g.hoisted([].into_iter(), |g| if g.chance(75) { g.draw_constant(element) } else { g.argument(element, &[]) });
    let body = g.payload(&indices, OpKind::TensorYield, |g, indices| match g.wants(|odds| odds.linalg_index / 2) {
        true => {
            let index = g.pick(indices);
            vec![g.convert(index, element)]
        }
        false => vec![outer],
    });
    let [low, high] = [low, high].map(Mixed::split);
    let mut pad = OpState::new(OpKind::TensorPad).segments(&[&[tensor], &low.1, &high.1]);
    pad = pad.attr("static_low", low.0).attr("static_high", high.0).region(body);
    if g.chance(25) {
        pad = pad.attr("nofold", Attr::Unit);
    }
    let result = g.value(pad.result(Container::Tensor.with(shape, element)));
    g.set_shape(result, shape);
    result
}

/// Pads a tensor by a few elements. Returns the result, and the slice of it that holds the old elements.
pub(super) fn pad_any(g: &mut Generator, tensor: ValueId) -> (ValueId, Window) {
    let old = g.shape(tensor);
    let mut amounts = |choices: &[i64]| -> Vec<Size> {
        let amount = |_| match g.pick(choices) {
            most if g.wants(|odds| odds.dynamic_position / 3) => Size::dynamic(per_input(|_| g.between(0, most + 1))),
            amount => Size::fixed(amount),
        };
        (0..old.len()).map(amount).collect()
    };
    let sides = [amounts(&[0, 0, 0, 1, 2]), amounts(&[0, 1, 1, 2])];
    let sum = |lhs: Size, rhs| lhs.zip(rhs, |lhs, rhs| lhs + rhs);
    let shape: Shape = (0..old.len()).map(|at| sum(sum(old[at], sides[0][at]), sides[1][at])).collect();
    let [low, high, sizes] =
        [&sides[0][..], &sides[1], &old].map(|list| list.iter().map(|&it| g.mixed_size(it)).collect::<Vec<_>>());
    let result = padded(g, tensor, [&low, &high], &shape);
    let slice = Slice { offsets: low, sizes, strides: vec![Mixed::Static(1); old.len()] };
    (result, Window { slice, kept: (0..old.len()).collect(), shape: old })
}

/// One dimension of the tile of the enclosing loop at `level`: its offset, its size, which is smaller in the last
/// iteration, and the most that the size and the dimension can be.
fn tile_dimension(g: &mut Generator, level: usize) -> Option<(ValueId, Mixed, i64, Size)> {
    let Loop { variable, bounds: Some([_, upper, step]), converted: None, .. } = g.loops[level] else { return None };
    let (step, range) = (g.constant_int(step)?, g.range(upper));
    (g.is_within(variable, Interval::new(0, 64)) && g.is_small_index(upper) && g.has(OpKind::AffineMin))
        .then_some(())?;
    let ends =
        per_input(
            |input| if g.scope.runs[input] { range[input].high.max(g.range(variable)[input].high + 1) } else { 1 },
        );
    let whole = if ends == [ends[0]; INPUTS] { Size::fixed(ends[0]) } else { Size::dynamic(ends) };
    let rest = index_of(g, upper).with(variable, -1);
    let size = if step == 1 {
        Mixed::Static(1)
    } else {
        Mixed::Dynamic(g.applied(OpKind::AffineMin, &[Index::constant(step), rest]))
    };
    Some((variable, size, step, whole))
}

/// The tile of a new tensor that the enclosing loops step over, padded to a static shape, as tiling and padding give it.
pub(super) fn padded_tile(g: &mut Generator, element: Type, rank: usize) -> Option<ValueId> {
    let mut slice = Slice { offsets: Vec::new(), sizes: Vec::new(), strides: vec![Mixed::Static(1); rank] };
    let (mut whole, mut part, mut shape, mut low, mut high) =
        (Shape::new(), Vec::new(), Shape::new(), Vec::new(), Vec::new());
    let levels = g.choices.permutation(g.loops.len());
    for dimension in 0..rank {
        let tiled = levels.get(dimension).filter(|_| g.chance(80)).and_then(|&level| tile_dimension(g, level));
        let (offset, size, most, all) = match tiled {
            Some((offset, size, most, all)) => (Mixed::Dynamic(offset), size, most, all),
            None => {
                let (most, all) = (g.between(1, 3), Size::fixed(4));
                let offset = g.argument_within(Type::Index, &[], [Interval::new(0, 4 - most); INPUTS], 4);
                (if g.chance(50) { Mixed::Dynamic(offset) } else { Mixed::Static(0) }, Mixed::Static(most), most, all)
            }
        };
        let (before, after) = (g.pick(&[0, 0, 0, 1]), g.pick(&[0, 0, 1]));
        high.push(match size {
            Mixed::Dynamic(size) => {
                Mixed::Dynamic(g.applied(OpKind::AffineApply, &[Index::constant(most + after).with(size, -1)]))
            }
            Mixed::Static(_) => Mixed::Static(after),
        });
        low.push(Mixed::Static(before));
        part.push(if let Mixed::Static(size) = size { size } else { DYNAMIC });
        slice.offsets.push(offset);
        slice.sizes.push(size);
        whole.push(all);
        shape.push(Size::fixed(before + most + after));
    }
    let source = g.argument(Container::Tensor.with(&whole, element), &whole);
    let tile = g.value(slice.state(OpKind::TensorExtractSlice, &[source]).result(Type::tensor(&part, element)));
    Some(padded(g, tile, [&low, &high], &shape))
}

pub(super) fn pad(g: &mut Generator, _: OpKind) -> Option<()> {
    g.has_tensors().then_some(())?;
    let result = if !g.loops.is_empty() && g.chance(75) {
        let transposition = g.steps.iter().map(|step| step.list("transpose").len()).find(|&rank| rank > 0);
        let (element, rank) = (g.draw_element(Class::Storable), transposition.unwrap_or_else(|| g.draw_rank().max(1)));
        padded_tile(g, element, rank)?
    } else {
        let tensor = g.source(Container::Tensor, Class::Storable, 1..=3);
        pad_any(g, tensor).0
    };
    g.offer(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subview_keeps_the_dimensions_that_the_verifier_accepts() {
        assert_eq!(kept_by_verifier(&[Mixed::Static(1); 4], &[4, 2, 4, 2], &[0, 1, 2]), [0, 2, 3]);
        let sizes = [1, 3, 1].map(Mixed::Static);
        assert_eq!(kept_by_verifier(&sizes, &[2, 1, 2], &[0, 1]), [1, 2]);
        assert_eq!(kept_by_verifier(&sizes, &[DYNAMIC; 3], &[0, 1]), [0, 1]);
    }
}
