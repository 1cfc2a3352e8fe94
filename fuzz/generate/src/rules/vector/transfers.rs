//! Rules for `vector.transfer_read` and `vector.transfer_write`.

use loopcheck_ir::{AffineExpr, AffineMap, Attr, OpId, OpKind, OpState, Type, ValueId};

use super::lanes::source;
use super::masks::{mask, under_mask};
use crate::builder::{Access, Class, Container, Effect, Generator};
use crate::range::{Shape, Size};
use crate::rules::shared::{offer_all, order};

/// Where a transfer lies in its tensor or buffer.
struct Transfer {
    base: ValueId,
    indices: Vec<ValueId>,
    /// For each dimension of the vector: the dimension of the base, or none for a broadcast; its size; and `in_bounds`.
    lanes: Vec<(Option<usize>, i64, bool)>,
}

impl Transfer {
    /// Draws a place for a vector whose dimensions have these sizes. It may reach past the end of the base.
    fn draw(g: &mut Generator, base: ValueId, sizes: &[i64]) -> Option<Self> {
        let shape = g.shape(base);
        let dimensions = match g.wants(|odds| odds.transposed) {
            true => g.choices.permutation(shape.len()),
            false => order(g, shape.len(), 0),
        };
        let dimensions = &dimensions[shape.len().checked_sub(sizes.len())?..];
        let (mut indices, mut in_bounds) = (Vec::new(), vec![false; sizes.len()]);
        for (dimension, &size) in shape.iter().enumerate() {
            let lane = dimensions.iter().position(|&it| it == dimension);
            let inside = lane
                .filter(|_| g.chance(75))
                .and_then(|lane| Some((lane, g.position(size, Size::fixed(sizes[lane]))?)));
            let index = match inside {
                Some((lane, index)) => {
                    in_bounds[lane] = g.chance(70);
                    index
                }
                None => g.position(size, Size::ONE)?,
            };
            indices.push(g.hoisted(index.values(), |g| g.index_value(&index)));
        }
        let lanes = (0..sizes.len()).map(|lane| (Some(dimensions[lane]), sizes[lane], in_bounds[lane])).collect();
        Some(Self { base, indices, lanes })
    }

    /// A row of cells that was drawn as any other access is.
    fn of_row(g: &mut Generator, Access { memref, subscripts }: Access, lanes: i64) -> Self {
        let indices = g.index_values(&subscripts).to_vec();
        Self { base: memref, lanes: vec![(Some(indices.len() - 1), lanes, g.chance(75))], indices }
    }

    fn vector_type(&self, g: &Generator) -> Type {
        Type::vector(&self.lanes.iter().map(|lane| lane.1).collect::<Vec<_>>(), g.type_of(self.base).element())
    }

    /// Builds the read, or the write of `written`.
    fn build(&self, g: &mut Generator, written: Option<ValueId>) -> OpId {
        let mut spanned: Vec<(usize, i64)> = self.lanes.iter().filter_map(|lane| Some((lane.0?, lane.1))).collect();
        spanned.sort_unstable();
        let sizes: Vec<i64> = spanned.iter().map(|it| it.1).collect();
        let is_masked = !sizes.is_empty() && g.wants(|odds| odds.masked);
        let own_mask = (is_masked && g.chance(50)).then(|| mask(g, &sizes));
        let (ty, base) = (g.type_of(self.base), [self.base]);
        let state = match written {
            Some(vector) => OpState::new(OpKind::VectorTransferWrite)
                .segments(&[&[vector], &base, &self.indices, own_mask.as_slice()])
                .results(ty.as_tensor().map(|_| ty).as_slice()),
            None => {
                let padding = g.hoisted([].into_iter(), |g| {
                    if g.chance(70) { g.draw_constant(ty.element()) } else { g.argument(ty.element(), &[]) }
                });
                OpState::new(OpKind::VectorTransferRead)
                    .segments(&[&base, &self.indices, &[padding], own_mask.as_slice()])
                    .result(self.vector_type(g))
            }
        };
        let results =
            self.lanes.iter().map(|lane| lane.0.map_or(AffineExpr::Const(0), |it| AffineExpr::Dim(it as u32)));
        let state = state.attr("permutation_map", Attr::Map(AffineMap::new(self.indices.len() as u32, 0, results)));
        let state = state.attr("in_bounds", Attr::array(self.lanes.iter().map(|lane| Attr::bool(lane.2))));
        let op = if is_masked && own_mask.is_none() { under_mask(g, state, &sizes) } else { g.build(state) };
        if let Some(&result) = g.results(op).first().filter(|_| written.is_some()) {
            let shape = g.shape(self.base);
            g.set_shape(result, &shape);
        }
        op
    }
}

fn uses_tensors(g: &mut Generator) -> bool {
    g.has_tensors()
        && (g.unused(|g, value| g.type_of(value).as_tensor().is_some()).is_some()
            || g.wants(|odds| odds.tensor_operand.saturating_mul(2)))
}

/// Sizes for a vector that is transferred to or from an array of this shape. They often match its last ones.
fn lanes_for(g: &mut Generator, shape: &[Size]) -> Vec<i64> {
    let rank = if g.wants(|odds| odds.rank_zero) { 0 } else { shape.len().min(1 + g.below(shape.len().min(3))) };
    let lanes = |size: &Size| {
        size.as_static().filter(|size| (1..=6).contains(size) && g.chance(50)).unwrap_or_else(|| g.draw_lanes())
    };
    shape[shape.len() - rank..].iter().map(lanes).collect()
}

/// Reads some lanes of a tensor or a buffer, and writes what `change` makes of them to the same place. Returns the new
/// tensor.
pub(crate) fn update_through_transfers(
    g: &mut Generator,
    base: ValueId,
    change: impl FnOnce(&mut Generator, ValueId) -> ValueId,
) -> Option<ValueId> {
    Class::Storable.holds(g.type_of(base).element()).then_some(())?;
    let sizes = lanes_for(g, &g.shape(base));
    let transfer = Transfer::draw(g, base, &sizes)?;
    let read = transfer.build(g, None);
    let new = change(g, g.result(read));
    let write = transfer.build(g, Some(new));
    g.results(write).first().copied()
}

pub(crate) fn transfer_read(g: &mut Generator, _: OpKind) -> Option<()> {
    let is_tensor = uses_tensors(g);
    let mut transfer = if !is_tensor && !g.loops.is_empty() && g.chance(50) {
        let (element, lanes) = (g.draw_element(Class::Storable), g.draw_lanes());
        let access = g.source_cells(element, &[lanes])?;
        Transfer::of_row(g, access, lanes)
    } else {
        let base = g.source(if is_tensor { Container::Tensor } else { Container::MemRef }, Class::Storable, 0..=4);
        (is_tensor || g.claim_whole(base, Effect::Read).is_some()).then_some(())?;
        let sizes = lanes_for(g, &g.shape(base));
        Transfer::draw(g, base, &sizes)?
    };
    if (1..3).contains(&transfer.lanes.len()) && g.chance(12) {
        let (position, size) = (g.below(transfer.lanes.len() + 1), g.draw_lanes());
        transfer.lanes.insert(position, (None, size, true));
    }
    let read = transfer.build(g, None);
    offer_all(g, read)
}

/// A tensor or a buffer that a vector of these sizes can be written to.
fn base_for(g: &mut Generator, container: Container, element: Type, sizes: &[i64]) -> ValueId {
    let fits = |g: &Generator, value| {
        let ty = g.type_of(value);
        Container::of(ty) == container && ty.element() == element && ty.rank() >= Some(sizes.len())
    };
    g.chained(fits).unwrap_or_else(|| {
        let leading = g.chance(30).then(|| g.draw_size(1));
        let own = sizes.iter().map(|&size| {
            let largest = size + g.pick(&[0, 0, 1, 2, 4]);
            g.size_up_to(largest, 1)
        });
        let shape: Shape = leading.into_iter().chain(own).collect();
        g.fresh(container.with(&shape, element), &shape)
    })
}

fn changed_lanes(g: &mut Generator, old: ValueId) -> ValueId {
    let other = g.operand_like(old);
    g.combine(old, other)
}

pub(crate) fn transfer_write(g: &mut Generator, _: OpKind) -> Option<()> {
    let is_tensor = uses_tensors(g);
    if !is_tensor && !g.is_parallel() && g.chance(if g.loops.is_empty() { 15 } else { 60 }) {
        let buffer = g.source(Container::MemRef, Class::Storable, 1..=3);
        g.claim_whole(buffer, Effect::Write)?;
        update_through_transfers(g, buffer, changed_lanes);
        return Some(());
    }
    let (vector, element, sizes) = source(g, Class::Storable, 0..=3);
    let transfer = match sizes[..] {
        [lanes] if !is_tensor && !g.loops.is_empty() => {
            let access = g.destination(element, &[lanes], Effect::Write)?;
            Transfer::of_row(g, access, lanes)
        }
        _ => {
            let base = base_for(g, if is_tensor { Container::Tensor } else { Container::MemRef }, element, &sizes);
            (is_tensor || g.claim_whole(base, Effect::Write).is_some()).then_some(())?;
            Transfer::draw(g, base, &sizes)?
        }
    };
    let write = transfer.build(g, Some(vector));
    offer_all(g, write)
}
