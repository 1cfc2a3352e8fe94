//! Generates vector reductions, with and without masks, and loops of vector transfers.

use loopcheck_ir::Type;
use loopcheck_ir::dialect::arith::AtomicKind;

use super::{kinds, scripts};
use crate::text::{Feed, Size, Text, Value, list, op, put, shape};

pub fn any(text: &mut Text) {
    for _ in 0..text.between(1, 2) {
        let element = kinds::element(text);
        let kind = kinds::kind(text, element);
        match text.chance(50) {
            true => multi_reduction(text, element, kind, 25),
            false => reduction(text, element, kind, &[1, 2, 3, 4, 5, 8, 13], 25),
        }
    }
    text.script =
        scripts::patterns("vector.lower_multi_reduction", text.pick(&["", "lowering_strategy = innerreduction"]));
}

pub fn products(text: &mut Text) {
    for _ in 0..text.between(1, 2) {
        let element = kinds::element(text);
        let kind = if text.chance(15) { kinds::kind(text, element) } else { kinds::sum(element) };
        multi_reduction(text, element, kind, 90);
    }
    text.script = scripts::patterns("vector.reduction_to_contract", "");
}

pub fn short_reductions(text: &mut Text) {
    for _ in 0..text.between(1, 3) {
        let element = kinds::element(text);
        let kind = kinds::kind(text, element);
        reduction(text, element, kind, &[2, 2, 3, 4, 4, 1, 5, 8], 5);
    }
}

/// Writes `reduction` and makes it a result of the function. With a probability of `mask_percent` it is inside a
/// `vector.mask` of the shape `sizes`.
fn emit(text: &mut Text, reduction: &str, ty: Type, sizes: &[Size], mask_percent: u8) {
    let result = if text.chance(mask_percent) {
        let mut limit = |size: &Size| {
            let limits = Size([text.between(1, size.largest()), size.largest(), text.between(0, size.largest())]);
            text.index(limits)
        };
        let (limits, lanes) = (list(sizes.iter().map(&mut limit)), Type::vector(&shape(sizes), Type::I1));
        let mask = op!(text, lanes, "vector.create_mask {limits} : {lanes}");
        op!(text, ty, "vector.mask {mask} {{ {reduction} }} : {lanes} -> {ty}")
    } else {
        op!(text, ty, "{reduction}")
    };
    text.results.push(result);
}

fn keyword(kind: AtomicKind) -> &'static str {
    kind.keyword().expect("no kind here is `assign`")
}

fn reduction(text: &mut Text, element: Type, kind: AtomicKind, lengths: &[i64], mask_percent: u8) {
    let sizes = [Size::fixed(text.pick(lengths))];
    let source = text.array(Type::vector, &sizes, element, kinds::feed(kind));
    let start = if text.chance(60) { format!(", {}", text.scalar(element, kinds::feed(kind))) } else { String::new() };
    let reduction = format!("vector.reduction <{}>, {source}{start} : {} into {element}", keyword(kind), source.ty);
    emit(text, &reduction, element, &sizes, mask_percent);
}

fn multi_reduction(text: &mut Text, element: Type, kind: AtomicKind, product_percent: u8) {
    let (rank, feed) = (text.between(1, 3) as usize, kinds::feed(kind));
    let sizes: Vec<Size> = (0..rank).map(|_| Size::fixed(text.between(1, 4))).collect();
    let mut source = text.array(Type::vector, &sizes, element, feed);
    if text.chance(product_percent) {
        let other = text.array(Type::vector, &sizes, element, feed);
        source = kinds::combine(text, kinds::product(element), source, other);
        if text.chance(15) {
            text.results.push(source);
        }
    }
    // One bit for each dimension that is reduced.
    let reduced = if text.chance(3) { 0 } else { text.between(1, (1 << rank) - 1) };
    let (dimensions, kept): (Vec<usize>, Vec<usize>) = (0..rank).partition(|dimension| reduced >> dimension & 1 == 1);
    let kept: Vec<Size> = kept.into_iter().map(|dimension| sizes[dimension]).collect();
    let start =
        if kept.is_empty() { text.scalar(element, feed) } else { text.array(Type::vector, &kept, element, feed) };
    let (keyword, dimensions) = (keyword(kind), list(dimensions));
    let reduction =
        format!("vector.multi_reduction <{keyword}>, {source}, {start} [{dimensions}] : {} to {}", source.ty, start.ty);
    emit(text, &reduction, start.ty, &sizes, if reduced == 0 { 0 } else { 20 });
}

/// Writes a loop, possibly empty, that reads, updates and writes vectors in one buffer. The accesses may overlap, and
/// their offsets may be the induction variable.
pub fn transfers(text: &mut Text) {
    const CELLS: i64 = 12;
    let (element, lanes) = (kinds::element(text), text.between(2, 4));
    let (buffer, padding) =
        (text.array(Type::memref, &[Size::fixed(CELLS)], element, Feed::Any), text.constant(7, element));
    let trips = if text.chance(50) { Size([3, 1, 0]) } else { Size::fixed(text.between(1, 4)) };
    let [zero, one, limit] = [Size::fixed(0), Size::fixed(1), trips].map(|size| text.index(size));
    let mut draw_offset = |_| {
        let start = text.between(0, CELLS - lanes);
        // On inputs where the loop is empty, the offset may be out of bounds. That exposes a transform that hoists the
        // access out of the loop.
        let starts = if text.chance(40) {
            Size(trips.0.map(|trips| if trips == 0 { CELLS } else { start }))
        } else {
            Size::fixed(start)
        };
        text.index(starts)
    };
    let (mut offsets, iv): (Vec<Value>, _) = ((0..2).map(&mut draw_offset).collect(), text.fresh(Type::Index));
    offsets.extend([offsets[0], iv]);
    let (ty, memref) = (Type::vector(&[lanes], element), buffer.ty);
    put!(text, "scf.for {iv} = {zero} to {limit} step {one} {{");
    for _ in 0..text.between(1, 2) {
        let from = text.pick(&offsets);
        let to = if text.chance(25) { text.pick(&offsets) } else { from };
        let in_bounds = if text.chance(75) { "{in_bounds = [true]}" } else { "" };
        let old = op!(text, ty, "vector.transfer_read {buffer}[{from}], {padding} {in_bounds} : {memref}, {ty}");
        let term = text.array(Type::vector, &[Size::fixed(lanes)], element, Feed::Any);
        let new = kinds::combine(text, kinds::sum(element), old, term);
        put!(text, "vector.transfer_write {new}, {buffer}[{to}] {in_bounds} : {ty}, {memref}");
    }
    put!(text, "}}");
    text.script = scripts::HOIST_TRANSFERS.into();
}
