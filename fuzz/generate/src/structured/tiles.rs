//! Generates loops with `tensor.pad` for the passes that hoist padding. A loop either pads the tiles of a tensor, the
//! last of which may be partial, or pads a tensor that it carries.

use loopcheck_ir::{DYNAMIC, Type};

use super::{kinds, scripts};
use crate::text::{Feed, Size, Text, Value, list, op, put, typed};

/// One dimension of a tile.
#[derive(Clone)]
struct Extent {
    offset: String,
    /// The size of the tile, or `None` if it is the constant `max_size`.
    size: Option<Value>,
    max_size: i64,
    low: i64,
    /// The high padding of a tile of `max_size`. A smaller tile gets more.
    high: i64,
}

impl Extent {
    fn new(text: &mut Text, offset: String, max_size: i64) -> Self {
        Self { offset, size: None, max_size, low: text.pick(&[0, 0, 0, 1]), high: text.pick(&[0, 0, 1]) }
    }

    fn padded(&self) -> i64 {
        self.low + self.max_size + self.high
    }
}

pub fn any(text: &mut Text) {
    let given = text.option("transpose");
    let rank = if given.is_empty() { text.pick(&[1, 2, 2, 2, 3]) } else { given.len() };
    let element = kinds::element(text);
    let is_carried = text.chance(35);
    if is_carried {
        carried(text, rank, element)
    } else {
        tiled_nest(text, rank, element)
    }
    let permutation = if !is_carried && text.chance(40) { kinds::order(text, rank, 100) } else { Vec::new() };
    text.script = scripts::hoist_pad(if is_carried { 1 } else { text.between(1, 3) }, &permutation);
}

/// Returns the text `[offsets] [sizes] [strides]` of a slice, and the slice's type.
fn slice(extents: &[Extent], offset: impl Fn(&Extent) -> String, element: Type) -> (String, Type) {
    let sizes = list(extents.iter().map(|it| it.size.map_or(it.max_size.to_string(), |size| size.to_string())));
    let shape: Vec<i64> = extents.iter().map(|it| it.size.map_or(it.max_size, |_| DYNAMIC)).collect();
    (
        format!("[{}] [{sizes}] [{}]", list(extents.iter().map(offset)), list(vec![1; extents.len()])),
        Type::tensor(&shape, element),
    )
}

fn tile_type(extents: &[Extent], element: Type) -> Type {
    Type::tensor(&extents.iter().map(Extent::padded).collect::<Vec<_>>(), element)
}

fn extract(text: &mut Text, source: Value, extents: &[Extent], offset: impl Fn(&Extent) -> String) -> Value {
    let (place, ty) = slice(extents, offset, source.ty.element());
    op!(text, ty, "tensor.extract_slice {source}{place} : {} to {ty}", source.ty)
}

fn padding(text: &mut Text, element: Type) -> Value {
    if text.chance(10) { text.scalar(element, Feed::Any) } else { text.constant(9, element) }
}

fn pad(text: &mut Text, source: Value, extents: &[Extent], padding: Value) -> Value {
    let high = |it: &Extent| match it.size {
        Some(size) => {
            op!(text, Type::Index, "affine.apply affine_map<(d0) -> ({} - d0)>({size})", it.max_size + it.high)
                .to_string()
        }
        None => it.high.to_string(),
    };
    let (high, low) = (list(extents.iter().map(high)), list(extents.iter().map(|it| it.low)));
    let (ty, indices) =
        (tile_type(extents, padding.ty), list(extents.iter().map(|_| format!("{}: index", text.fresh(Type::Index)))));
    let region = format!("{{\n^bb0({indices}):\ntensor.yield {padding} : {}\n}}", padding.ty);
    op!(text, ty, "tensor.pad {source} low[{low}] high[{high}] {region} : {} to {ty}", source.ty)
}

/// Computes `input - output` for each element. Subtraction makes the result depend on the order of the updates. With
/// `mirrored`, the input's first dimension is reversed.
fn update(text: &mut Text, input: Value, output: Value, mirrored: bool) -> Value {
    let (ty, element, shape) = (output.ty, output.ty.element(), output.ty.shape().unwrap_or(&[]));
    let dimensions = list((0..shape.len()).map(|level| format!("d{level}")));
    let mirror = if mirrored { format!("{} - ", shape[0] - 1) } else { String::new() };
    let maps =
        format!("affine_map<({dimensions}) -> ({mirror}{dimensions})>, affine_map<({dimensions}) -> ({dimensions})>");
    let ([new, old, next], iterators) =
        ([(); 3].map(|()| text.fresh(element)), list(vec!["\"parallel\""; shape.len()]));
    let subtract = if element.float_kind().is_some() { "arith.subf" } else { "arith.subi" };
    let region = format!(
        "{{\n^bb0({new}: {element}, {old}: {element}):\n{next} = {subtract} {new}, {old} : {element}\nlinalg.yield {next} : {element}\n}}"
    );
    let operands = format!("ins({}) outs({})", typed(&[input]), typed(&[output]));
    op!(
        text,
        ty,
        "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} {operands} {region} -> {ty}"
    )
}

/// Rarely inserts an op between a pad and its slice. The pad must then not be hoisted.
fn maybe_update(text: &mut Text, tile: Value) -> Value {
    if text.chance(5) { update(text, tile, tile, false) } else { tile }
}

/// Opens a loop that carries `init`, and returns its result, induction variable and `iter_arg`.
fn open_loop(text: &mut Text, [lower, upper]: [Value; 2], step: Value, init: Value) -> [Value; 3] {
    let (iv, carried) = (text.fresh(Type::Index), text.fresh(init.ty));
    let result = op!(
        text,
        init.ty,
        "scf.for {iv} = {lower} to {upper} step {step} iter_args({carried} = {init}) -> ({}) {{",
        init.ty
    );
    [result, iv, carried]
}

fn close_loop(text: &mut Text, yielded: Value) {
    put!(text, "scf.yield {}\n}}", typed(&[yielded]));
}

fn trips(text: &mut Text) -> Size {
    if text.chance(35) { Size([2, 3, text.pick(&[0, -1])]) } else { Size::fixed(text.between(1, 3)) }
}

/// The text of an offset. It may be out of bounds on inputs where the loop is empty, which exposes a transform that
/// hoists the slice out of the loop.
fn offset(text: &mut Text, offset: i64, trips: Size) -> String {
    match text.chance(40) {
        true => text.index(Size(trips.0.map(|trips| if trips > 0 { offset } else { 100 }))).to_string(),
        false => offset.to_string(),
    }
}

/// Writes a nest that pads tiles of a tensor. Each loop either steps over the tiles of one dimension or only repeats
/// the loops inside it.
fn tiled_nest(text: &mut Text, rank: usize, element: Type) {
    let repeats = trips(text);
    let mut levels: Vec<Option<usize>> = (0..rank).filter(|_| !text.chance(30)).map(Some).collect();
    let is_repeated = levels.is_empty() || text.chance(65);
    if is_repeated {
        levels.insert(text.choices().below(levels.len() + 1), None);
    }
    let (mut extents, mut sizes) = (Vec::new(), Vec::new());
    for dimension in 0..rank {
        let (max_size, start) = (text.between(2, 3), text.between(0, 1));
        let size = text.between(max_size + 1, if rank > 2 { 5 } else { 8 });
        let is_dynamic = levels.contains(&Some(dimension)) && text.chance(25);
        sizes.push(if is_dynamic { Size([size, size - 1, text.between(0, 1)]) } else { Size::fixed(size) });
        let offset = offset(text, start, if is_repeated { repeats } else { Size::fixed(1) });
        extents.push(Extent::new(text, offset, max_size));
    }
    let (source, padding, zero) =
        (text.array(Type::tensor, &sizes, element, Feed::Any), padding(text, element), text.constant(0, Type::Index));
    let shape: Vec<Size> = extents.iter().map(|it| Size::fixed(it.padded())).collect();
    let (mut carried, mut results, mut outer) =
        (text.array(Type::tensor, &shape, element, Feed::Any), Vec::new(), None);
    let mut enter = |text: &mut Text, bounds, step| {
        let [result, iv, inner] = open_loop(text, bounds, step, carried);
        results.push(result);
        carried = inner;
        iv
    };
    for level in levels {
        let Some(dimension) = level else {
            let [limit, one] = [repeats, Size::fixed(1)].map(|size| text.index(size));
            outer = Some(enter(text, [zero, limit], one));
            continue;
        };
        let (max_size, number) = (extents[dimension].max_size, text.constant(dimension as i64, Type::Index));
        let size = match sizes[dimension].as_static() {
            Some(size) => text.constant(size, Type::Index),
            None => op!(text, Type::Index, "tensor.dim {source}, {number} : {}", source.ty),
        };
        let bounds = match (text.choices().below(12), outer) {
            (7, _) => [text.constant(1, Type::Index), size],
            (8, Some(outer)) => [outer, size],
            (9, Some(outer)) => [op!(text, Type::Index, "affine.max affine_map<(d0) -> (2 - d0, 0)>({outer})"), size],
            (10, Some(outer)) => {
                [zero, op!(text, Type::Index, "affine.min affine_map<(d0, d1) -> (d0 * 2 + 3, d1)>({outer}, {size})")]
            }
            (11, _) => {
                let step = text.constant(2 * max_size, Type::Index);
                let block = enter(text, [zero, size], step);
                [
                    block,
                    op!(
                        text,
                        Type::Index,
                        "affine.min affine_map<(d0, d1) -> (d0 + {}, d1)>({block}, {size})",
                        2 * max_size
                    ),
                ]
            }
            _ => [zero, size],
        };
        let step = match (text.choices().below(12), outer) {
            (10, _) => text.index(Size([max_size, 1, 2])),
            (11, Some(outer)) => op!(text, Type::Index, "affine.min affine_map<(d0) -> (d0 + 1, {max_size})>({outer})"),
            _ => text.constant(max_size, Type::Index),
        };
        let iv = enter(text, bounds, step);
        let rest = op!(text, Type::Index, "affine.min affine_map<(d0, d1) -> (d1 - d0, {max_size})>({iv}, {size})");
        (extents[dimension].offset, extents[dimension].size, outer) = (iv.to_string(), Some(rest), outer.or(Some(iv)));
    }
    let partial = extract(text, source, &extents, |it| it.offset.clone());
    let tile = pad(text, partial, &extents, padding);
    let mut yielded = update(text, tile, carried, false);
    for result in results.into_iter().rev() {
        close_loop(text, std::mem::replace(&mut yielded, result));
    }
    text.results.push(yielded);
}

/// Writes one loop that pads its `iter_arg` or a slice of it, updates the padded tensor, and slices the padding off
/// again.
fn carried(text: &mut Text, rank: usize, element: Type) {
    let (trips, is_whole) = (trips(text), text.chance(15));
    let (mut extents, mut sizes) = (Vec::new(), Vec::new());
    for _ in 0..rank {
        let (max_size, start) = (text.between(1, 3), if is_whole { 0 } else { text.between(0, 1) });
        let offset = offset(text, start, trips);
        let size = (!is_whole && text.chance(50)).then(|| text.index(Size([max_size, max_size - 1, 1])));
        extents.push(Extent { size, ..Extent::new(text, offset, max_size) });
        sizes.push(Size::fixed(if is_whole { max_size } else { max_size + 1 }));
    }
    extents[0].high = 1;
    let (init, padding) = (text.array(Type::tensor, &sizes, element, Feed::Any), padding(text, element));
    let shape: Vec<Size> = extents.iter().map(|it| Size::fixed(it.padded())).collect();
    let [lower, upper, step] = [Size::fixed(0), trips, Size::fixed(1)].map(|bound| text.index(bound));
    let [result, _, whole] = open_loop(text, [lower, upper], step, init);
    let partial = if is_whole { whole } else { extract(text, whole, &extents, |it| it.offset.clone()) };
    let partial = maybe_update(text, partial);
    let mut tile = pad(text, partial, &extents, padding);
    for _ in 0..text.between(1, 2) {
        let other = text.array(Type::tensor, &shape, element, Feed::Any);
        tile = if text.chance(15) { update(text, tile, tile, true) } else { update(text, other, tile, false) };
    }
    // Sometimes the slice is offset from where the padding put the data, so that it does not undo the pad.
    let shift = i64::from(text.chance(6));
    let cut = extract(text, tile, &extents, |it| (it.low + shift.min(it.high)).to_string());
    let mut yielded = maybe_update(text, cut);
    if !is_whole {
        // Sometimes the slice is inserted at another offset, or the loop also reads the whole tensor. A transform must
        // notice both.
        let is_moved = text.chance(5);
        let (place, ty) = slice(&extents, |it| if is_moved { "1".into() } else { it.offset.clone() }, element);
        yielded = op!(text, whole.ty, "tensor.insert_slice {yielded} into {whole}{place} : {ty} into {}", whole.ty);
        if text.chance(4) {
            yielded = update(text, whole, yielded, false);
        }
    }
    close_loop(text, yielded);
    text.results.push(result);
}
