//! The rule for `linalg.pack` and `linalg.unpack`.

use loopcheck_ir::dialect::linalg::Packing;
use loopcheck_ir::{Attr, OpKind, OpState, ValueId};

use super::space::empty;
use crate::builder::{Class, Container, Generator};
use crate::range::{INPUTS, Shape, Size};
use crate::rules::shared::{order, position_array};

/// A packed tensor has at most this many elements, over all runs of its region.
const MAX_ELEMENTS: i64 = 4000;

/// A packing with the size of each of its tiles.
struct Tiling {
    packing: Packing,
    tiles: Shape,
}

impl Tiling {
    fn tile(&self, dimension: usize) -> Size {
        self.packing.tile_of(dimension).map_or(Size::ONE, |tile| self.tiles[tile])
    }

    fn packed(&self, plain: &[Size]) -> Shape {
        let count = |&at: &usize| plain[at].zip(self.tile(at), |size, tile| (size + tile - 1) / tile);
        self.packing.outer.iter().map(count).chain(self.tiles.iter().copied()).collect()
    }

    fn divides(&self, plain: &[Size]) -> bool {
        (0..plain.len()).all(|at| plain[at].zip(self.tile(at), |size, tile| size % tile).largest() == 0)
    }
}

fn draw_packing(g: &mut Generator, rank: usize, tiles: usize) -> Packing {
    let mut inner = g.choices.permutation(rank)[..tiles].to_vec();
    if g.chance(60) {
        inner.sort_unstable();
    }
    Packing { outer: order(g, rank, 40), inner }
}

/// With `is_whole`, one tile holds all of the dimension.
fn draw_tile(g: &mut Generator, size: Size, is_whole: bool) -> Size {
    let divides = |tile: &i64| size.values.iter().all(|size| size % tile == 0);
    let divisors = Vec::from_iter((1..=size.largest().clamp(1, 16)).filter(divides));
    let tile = match is_whole {
        true => size.largest().max(1) + g.pick(&[0, 0, 1, 3]),
        false if g.chance(50) => g.pick(&divisors),
        false => g.pick(&[2, 2, 3, 4, 8]),
    };
    g.size_up_to(tile, 1)
}

/// The tiling of the op of this kind that made `value`, with that op's source. Using both again gives an inverse pair.
/// Now and then two of its dimensions change places, so that the pair only looks like one.
fn earlier_tiling(g: &mut Generator, value: ValueId, kind: OpKind) -> Option<(Tiling, Shape)> {
    let op = g.defining_op(value).filter(|&op| g.kind(op) == kind).filter(|_| g.chance(80))?;
    let (source, own) = (g.shape(g.operands(op)[0]), g.shape(value));
    let (plain, packed) = if kind == OpKind::LinalgPack { (&source, &own) } else { (&own, &source) };
    let mut packing = Packing::of(g, op, plain.len());
    if g.wants(|odds| odds.near_miss) {
        let list = if g.chance(50) { &mut packing.outer } else { &mut packing.inner };
        list.reverse();
    }
    Some((Tiling { packing, tiles: packed[plain.len()..].into() }, source))
}

/// Returns the source, its tiling and the shape of the result.
fn draw_pack(g: &mut Generator) -> (ValueId, Tiling, Shape) {
    let source = g.source(Container::Tensor, Class::Storable, 1..=4);
    let plain = g.shape(source);
    let tiling = earlier_tiling(g, source, OpKind::LinalgUnpack).map(|(tiling, _)| tiling).unwrap_or_else(|| {
        let (tiles, is_whole) = (g.pick(&[1, 1, 2, 2, 2, 3, 1, 0]).min(plain.len()), g.chance(25));
        let packing = draw_packing(g, plain.len(), tiles);
        Tiling { tiles: packing.inner.iter().map(|&at| draw_tile(g, plain[at], is_whole)).collect(), packing }
    });
    let packed = tiling.packed(&plain);
    (source, tiling, packed)
}

/// As [`draw_pack`]. The last dimensions of any tensor can be read as tiles.
fn draw_unpack(g: &mut Generator) -> Option<(ValueId, Tiling, Shape)> {
    let source = g.source(Container::Tensor, Class::Storable, 2..=7);
    let packed = g.shape(source);
    let tiling = match earlier_tiling(g, source, OpKind::LinalgPack) {
        Some((tiling, plain)) if tiling.packed(&plain) == packed => return Some((source, tiling, plain)),
        Some((tiling, _)) => tiling,
        None => {
            let rank = packed.len() - g.between(1, packed.len() as i64 / 2) as usize;
            Tiling { packing: draw_packing(g, rank, packed.len() - rank), tiles: packed[rank..].into() }
        }
    };
    tiling.tiles.iter().all(|tile| tile.smallest() > 0).then_some(())?;
    let mut plain = Shape::from_elem(Size::ONE, tiling.packing.outer.len());
    for (&at, count) in tiling.packing.outer.iter().zip(packed) {
        let tile = tiling.tile(at);
        let padding = if g.chance(40) { g.between(0, tile.smallest() - 1) } else { 0 };
        plain[at] = count.zip(tile, |count, tile| (count * tile - padding).max(0));
    }
    Some((source, tiling, plain))
}

/// The operand for a dynamic tile size. If it is the same on all inputs, it may be a constant for a pass to fold.
fn tile_value(g: &mut Generator, tile: Size) -> ValueId {
    if tile.values == [tile.largest(); INPUTS] && g.chance(50) { g.index(tile.largest()) } else { g.size_value(tile) }
}

pub(crate) fn pack(g: &mut Generator, kind: OpKind) -> Option<()> {
    (g.has_tensors() && g.is_on_host()).then_some(())?;
    let (source, tiling, shape) = if kind == OpKind::LinalgPack { draw_pack(g) } else { draw_unpack(g)? };
    (Size::product(&shape).largest() * g.scope.repeats <= MAX_ELEMENTS).then_some(())?;
    let element = g.type_of(source).element();
    let ty = Container::Tensor.with(&shape, element);
    let destination = if g.chance(75) { empty(g, &shape, element) } else { g.operand(ty, &shape) };
    let tiles = Vec::from_iter(tiling.tiles.iter().filter(|tile| tile.is_dynamic).map(|&tile| tile_value(g, tile)));
    let mut sources = vec![source];
    let mut state = match kind {
        OpKind::LinalgPack => {
            if !tiling.divides(&g.shape(source)) || g.chance(25) {
                sources.push(if g.chance(40) { g.number(0, element) } else { g.scalar(element) });
            }
            OpState::new(kind).segments(&[&[source], &[destination], &sources[1..], &tiles])
        }
        _ => OpState::new(kind).operands(&[source, destination]).operands(&tiles),
    };
    if !tiling.packing.outer.is_sorted() || g.chance(20) {
        state = state.attr("outer_dims_perm", position_array(&tiling.packing.outer));
    }
    state = state.attr("inner_dims_pos", position_array(&tiling.packing.inner));
    state = state.attr("static_inner_tiles", Attr::i64_array(&crate::range::dimensions(&tiling.tiles)));
    g.offer_moved(state.result(ty), &shape, &sources)
}
