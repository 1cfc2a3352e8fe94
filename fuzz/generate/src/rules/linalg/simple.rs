//! Rules for the structured ops whose maps follow from one attribute.

use loopcheck_ir::{AffineMap, Attr, OpKind, OpState};

use super::generic::{elements_of, payload_value};
use super::space::{Space, filled, finish};
use crate::builder::{Class, Container, Generator};
use crate::rules::shared::{position_array, projection, subset};

/// `tensor.empty`, filled so that it holds values.
pub(crate) fn filled_empty(g: &mut Generator, _: OpKind) -> Option<()> {
    (g.has_tensors() && g.is_on_host()).then_some(())?;
    let (value, rank) = (g.source(Container::Scalar, Class::Sized, 0..=0), g.draw_rank());
    let shape = g.draw_sizes(rank, 0);
    let tensor = filled(g, value, &shape)?;
    g.offer(tensor)
}

pub(crate) fn map(g: &mut Generator, kind: OpKind) -> Option<()> {
    let mut space = Space::start(g, Class::Storable)?;
    let (element, identity) = (space.element(g, Class::Storable), AffineMap::identity(space.rank(g) as u32));
    space.draw_loops(g, std::slice::from_ref(&identity));
    let count = g.pick(&[1, 2, 2, 0]);
    let mut operands = (0..count).map(|_| space.input(g, &identity, element)).collect::<Option<Vec<_>>>()?;
    operands.push(space.output(g, &identity, element, false)?);
    let body = g.payload(&elements_of(g, &operands), OpKind::LinalgYield, |g, arguments| {
        vec![payload_value(g, &arguments[..count], element, &[], false)]
    });
    finish(g, OpState::new(kind).operands(&operands).region(body), &operands[count..])
}

pub(crate) fn reduce(g: &mut Generator, kind: OpKind) -> Option<()> {
    let mut space = Space::start(g, Class::Storable)?;
    let (element, rank) = (space.element(g, Class::Storable), space.rank(g).max(1));
    let (mut reduced, mut kept) = subset(g, rank, 40);
    if reduced.is_empty() {
        reduced.push(kept.remove(g.below(rank)));
    }
    let (maps, count) = ([AffineMap::identity(rank as u32), projection(rank, &kept)], g.pick(&[1, 1, 1, 2]));
    space.draw_loops(g, &maps);
    let mut operands = (0..count).map(|_| space.input(g, &maps[0], element)).collect::<Option<Vec<_>>>()?;
    for _ in 0..count {
        operands.push(space.output(g, &maps[1], element, true)?);
    }
    let body = g.payload(&elements_of(g, &operands), OpKind::LinalgYield, |g, arguments| {
        let result = |at: usize| {
            let (combiner, value) =
                (g.reduction_kind(element), if g.chance(20) { g.mapped(arguments[at]) } else { arguments[at] });
            g.reduce(combiner, value, arguments[count + at])
        };
        (0..count).map(result).collect()
    });
    finish(
        g,
        OpState::new(kind).operands(&operands).attr("dimensions", position_array(&reduced)).region(body),
        &operands[count..],
    )
}

/// `linalg.transpose` or `linalg.broadcast`.
pub(crate) fn rearrange(g: &mut Generator, kind: OpKind) -> Option<()> {
    let mut space = Space::start(g, Class::Storable)?;
    let (element, rank) = (space.element(g, Class::Storable), space.rank(g));
    let (maps, name, list) = if kind == OpKind::LinalgTranspose {
        let order = g.choices.permutation(rank.max(1));
        ([AffineMap::identity(order.len() as u32), projection(order.len(), &order)], "permutation", order)
    } else {
        let loops = rank + g.pick(&[1, 1, 2]).min(5 - rank);
        let mut added = g.choices.permutation(loops)[rank..].to_vec();
        added.sort_unstable();
        let kept: Vec<usize> = (0..loops).filter(|at| !added.contains(at)).collect();
        ([projection(loops, &kept), AffineMap::identity(loops as u32)], "dimensions", added)
    };
    space.draw_loops(g, &maps);
    let operands = [space.input(g, &maps[0], element)?, space.output(g, &maps[1], element, false)?];
    let state = g.with_implied_payload(OpState::new(kind).operands(&operands).attr(name, position_array(&list)))?;
    finish(g, state, &operands[1..])
}

pub(crate) fn softmax(g: &mut Generator, kind: OpKind) -> Option<()> {
    let mut space = Space::start(g, Class::Float)?;
    let (element, rank) = (space.element(g, Class::Float), space.rank(g).max(1));
    let identity = AffineMap::identity(rank as u32);
    space.draw_loops(g, std::slice::from_ref(&identity));
    let operands = [space.input(g, &identity, element)?, space.output(g, &identity, element, false)?];
    let dimension = Attr::i64(g.below(rank) as i64);
    finish(g, OpState::new(kind).operands(&operands).attr("dimension", dimension), &operands[1..])
}
