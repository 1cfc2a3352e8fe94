//! Draws the cells that loads and stores touch, and with them the dependences of a nest.
//!
//! By default each iteration stores to a different element, and loads read buffers that the nest does not write. Each
//! exception is a feature with its own probability, so a profile controls how often a nest can legally be reordered.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{AffineOp, Type, ValueId};

use super::subscripts::Variables;
use super::{Container, Effect, Generator, Index, Indices, Roots, Storage, strides_of};
use crate::range::{Shape, Size, per_input};

/// A buffer that is made for an access has at most this many cells.
const MAX_CELLS: i64 = 1 << 17;

/// The interpreter runs memrefs up to this rank.
const MAX_RANK: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub memref: ValueId,
    pub subscripts: Indices,
}

/// A store, with the variables of the loops around it.
struct Store {
    access: Access,
    variables: Variables,
}

#[derive(Default)]
pub(super) struct Dependences {
    /// The stores whose subscripts are still in scope.
    stores: Vec<Store>,
    /// The stores of the loop or the region that ended last.
    produced: Vec<Store>,
    /// The buffers that the current nest reads and writes.
    read: Roots,
    written: Roots,
    /// The buffers that were made before a nest, and so are in no region's pool.
    hoisted: Vec<ValueId>,
}

impl Dependences {
    pub fn stores(&self) -> usize {
        self.stores.len()
    }

    pub fn note(&mut self, roots: Roots, effect: Effect) {
        *if effect == Effect::Read { &mut self.read } else { &mut self.written } |= roots;
    }
}

/// What an access needs.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    element: Type,
    /// The number of elements that it touches along each of the last dimensions.
    extents: &'a [i64],
    effect: Effect,
}

impl Wanted<'_> {
    fn extent(&self, dimension: usize, rank: usize) -> Size {
        Size::fixed((dimension + self.extents.len()).checked_sub(rank).map_or(1, |at| self.extents[at]))
    }
}

impl Generator<'_, '_> {
    /// Called when a region ends, in which the stores from number `first` on were made.
    pub(super) fn end_stores(&mut self, first: usize, has_ended_loop: bool) {
        let dependences = &mut self.dependences;
        if dependences.stores.len() > first {
            dependences.produced.clear();
            dependences.produced.extend(dependences.stores.drain(first..));
        }
        if has_ended_loop && self.loops.is_empty() {
            (dependences.read, dependences.written) = (0, 0);
        }
        if self.scope.nest.is_none() {
            self.pool.append(&mut dependences.hoisted);
        }
    }

    /// Makes the stores so far the ones that later loads consume, as after a barrier.
    pub fn publish_stores(&mut self) {
        let copy = |store: &Store| Store { access: store.access.clone(), variables: store.variables.clone() };
        self.dependences.produced = self.dependences.stores.iter().map(copy).collect();
    }

    /// Forgets what the code before a new nest accessed.
    pub fn start_nest(&mut self) {
        (self.dependences.read, self.dependences.written) = (0, 0);
    }

    fn suits(&self, memref: ValueId, wanted: Wanted) -> bool {
        let ty = self.type_of(memref);
        ty.as_memref().is_some_and(|memref| memref.element == wanted.element)
            && ty.rank() >= Some(wanted.extents.len())
            && (wanted.extents.is_empty() || strides_of(ty).0.last() == Some(&1))
    }

    /// The access, moved into bounds, unless it cannot be or would race.
    fn admitted(&mut self, memref: ValueId, mut subscripts: Indices, wanted: Wanted) -> Option<Access> {
        self.suits(memref, wanted).then_some(())?;
        let (shape, rank) = (self.shape(memref), subscripts.len());
        for (dimension, subscript) in subscripts.iter_mut().enumerate() {
            *subscript = self.fitted(std::mem::take(subscript), shape[dimension], wanted.extent(dimension, rank))?;
        }
        self.claim(memref, &subscripts, wanted.extents, wanted.effect)?;
        Some(Access { memref, subscripts })
    }

    /// An access to a visible buffer that is not in `taken`, with these subscripts as far as its shape allows.
    fn in_existing_buffer(&mut self, subscripts: &Indices, wanted: Wanted, taken: Roots) -> Option<Access> {
        let is_free = |this: &Self, memref| this.suits(memref, wanted) && this.roots(memref) & taken == 0;
        // A view that nothing uses yet would be wasted, so it is taken whatever its shape.
        let is_new_view = |this: &Self, memref| this.defining_op(memref).is_some() && !this.is_used(memref);
        let view = self.visible().find(|&memref| self.suits(memref, wanted) && is_new_view(self, memref));
        let has_rank = |this: &Self, memref| this.type_of(memref).rank() == Some(subscripts.len());
        let is_any_rank = wanted.effect == Effect::Read || self.loops.is_empty();
        let memref =
            view.or_else(|| self.existing(|this, it| is_free(this, it) && (is_any_rank || has_rank(this, it))))?;
        let shape = self.shape(memref);
        let mut own = Indices::new();
        for (dimension, &size) in shape.iter().enumerate() {
            let extent = wanted.extent(dimension, shape.len());
            let given = (dimension + subscripts.len()).checked_sub(shape.len()).filter(|_| !self.loops.is_empty());
            own.push(match given.map(|at| self.fitted(subscripts[at].clone(), size, extent)) {
                Some(None) if view.is_none() => return None,
                fitted => fitted.flatten().or_else(|| self.position(size, extent))?,
            });
        }
        self.admitted(memref, own, wanted)
    }

    /// An access to a buffer that is made to fit it, with a margin for the accesses that are to depend on it.
    fn in_new_buffer(&mut self, mut subscripts: Indices, wanted: Wanted) -> Option<Access> {
        let has_distances = self.odds.any_distance > 0 || self.odds.forward_distance > 0;
        let is_shifted =
            wanted.effect == Effect::Write && has_distances && !self.loops.is_empty() && subscripts.len() < 4;
        let (is_dynamic, rank) = (self.wants(|odds| odds.dynamic_shape), subscripts.len());
        let mut shape = Shape::new();
        for (dimension, subscript) in subscripts.iter_mut().enumerate() {
            let range = self.index_range(subscript);
            let low = self.running_inputs().map(|input| range[input].low).min().unwrap_or(range[0].low);
            let margin = if is_shifted { self.pick(&[1, 2, 2][..if rank < 3 { 3 } else { 1 }]) } else { 0 };
            let shift = if (margin..8).contains(&low) { 0 } else { margin - low };
            subscript.constant += shift;
            let after = wanted.extent(dimension, rank).largest() + margin.max(self.pick(&[0, 0, 1, 2]));
            let sizes = Size::dynamic(per_input(|input| match self.scope.runs[input] {
                true => range[input].high + shift + after,
                false => after + subscript.as_constant().unwrap_or(0),
            }));
            shape.push(if is_dynamic && self.chance(70) { sizes } else { Size::fixed(sizes.largest()) });
        }
        (Size::product(&shape).largest() <= MAX_CELLS && rank <= MAX_RANK).then_some(())?;
        let is_local = self.is_on_host() && !self.is_parallel() && self.scope.nest.is_some();
        let storage = match is_local && !is_dynamic {
            true if wanted.effect == Effect::Write && self.wants(|odds| odds.temporary) => Storage::Heap,
            true if self.wants(|odds| odds.global) => Storage::Global,
            _ => Storage::Argument,
        };
        let memref = match storage {
            Storage::Argument if !wanted.extents.is_empty() => {
                self.buffer_argument(Container::MemRef.with(&shape, wanted.element), &shape)
            }
            Storage::Argument => self.new_buffer(&shape, wanted.element, storage),
            _ => {
                let buffer = self.hoisted([].into_iter(), |this| this.new_buffer(&shape, wanted.element, storage));
                self.dependences.hoisted.push(buffer);
                buffer
            }
        };
        self.claim(memref, &subscripts, wanted.extents, wanted.effect)?;
        Some(Access { memref, subscripts })
    }

    /// Adds constant subscripts, so that there is one for each extent, and at least one outside of loops.
    fn completed(&mut self, mut subscripts: Indices, wanted: Wanted) -> Indices {
        let rank = if self.loops.is_empty() { self.draw_rank().min(2) } else { 0 };
        while subscripts.len() < rank.max(wanted.extents.len()) {
            subscripts.push(Index::constant(self.between(0, 2)));
        }
        subscripts
    }

    /// An access next to a store of the previous nest, with this nest's variables in the place of that one's.
    fn near_produced(&mut self, wanted: Wanted) -> Option<Access> {
        let position = self.choices.below(self.dependences.produced.len());
        let Store { access, variables } = self.dependences.produced.get(position)?;
        let (Access { memref, mut subscripts }, old) = (access.clone(), variables.clone());
        let is_sequentially_written = self.roots(memref) & self.dependences.written != 0 && !self.is_parallel();
        (self.visible().any(|value| value == memref) && !is_sequentially_written).then_some(())?;
        let (new, shape) = (self.shuffled_variables(), self.shape(memref));
        for (dimension, subscript) in subscripts.iter_mut().enumerate() {
            let depth = subscript.terms.first().and_then(|term| old.iter().position(|&it| it == term.0));
            let is_shared =
                depth.is_some_and(|depth| self.loops.get(depth).is_some_and(|it| it.variable == old[depth]));
            let is_innermost = depth.is_some_and(|depth| depth + 1 == self.loops.len());
            let (size, extent) = (shape[dimension], wanted.extent(dimension, shape.len()));
            *subscript = match depth.and_then(|depth| new.get(depth)) {
                _ if is_shared && !is_innermost && subscript.values().count() == 1 => continue,
                // After a barrier, or in a later loop over threads, it is the cell of another thread that matters.
                Some(&variable) if self.scope.kernel.is_some() && self.chance(75) => {
                    let moved = Index::default().with(variable, self.pick(&[1, 1, -1, 3])).plus(self.pick(&[1, 2, 5]));
                    moved.scaled(AffineOp::Mod, Mixed::Static((size.smallest() - extent.largest() + 1).max(1)))
                }
                Some(&variable) if self.wants(|odds| odds.neighbour) => {
                    self.subscript(variable).plus(subscript.constant + self.pick(&[1, -1]))
                }
                Some(&variable) => self.subscript(variable).plus(subscript.constant),
                None => self.position(size, extent)?,
            };
        }
        self.admitted(memref, subscripts, wanted)
    }

    /// An access to the same cell as a store of this nest, or to one at a distance from it.
    fn near_store(&mut self, wanted: Wanted, same_percent: u8) -> Option<Access> {
        let position = self.choices.below(self.dependences.stores.len());
        let Access { memref, mut subscripts } = self.dependences.stores.get(position)?.access.clone();
        (self.add_distance(&mut subscripts) || self.chance(same_percent)).then_some(())?;
        self.admitted(memref, subscripts, wanted)
    }

    /// Draws the cells that a store or an atomic update writes.
    pub fn destination(&mut self, element: Type, extents: &[i64], effect: Effect) -> Option<Access> {
        (!self.scope.has_only_scalars).then_some(())?;
        let wanted = Wanted { element, extents, effect };
        if let Some(again) =
            (!self.dependences.stores.is_empty() && self.chance(35)).then(|| self.near_store(wanted, 100)).flatten()
        {
            return Some(again);
        }
        let mut variables = self.shuffled_variables();
        if !variables.is_empty() && (self.wants(|odds| odds.shared_element) || matches!(effect, Effect::Atomic(_))) {
            variables.remove(self.below(variables.len()));
        }
        let mut subscripts: Indices = variables.into_iter().map(|variable| self.subscript(variable)).collect();
        if subscripts.len() < 3 && self.wants(|odds| odds.fixed_subscript) {
            subscripts.insert(self.below(subscripts.len() + 1), Index::constant(self.between(0, 1)));
        }
        if !extents.is_empty() && self.chance(50) {
            subscripts.extend(extents.iter().map(|_| Index::constant(0)));
        }
        let (subscripts, taken) =
            (self.completed(subscripts, wanted), self.dependences.read | self.dependences.written);
        let taken = if self.loops.is_empty() || self.is_parallel() && self.chance(50) { 0 } else { taken };
        let access = (self.wants(|odds| odds.same_destination).then(|| self.near_produced(wanted)).flatten())
            .or_else(|| self.chance(50).then(|| self.in_existing_buffer(&subscripts, wanted, taken))?)
            .or_else(|| {
                (!self.is_parallel() || effect != Effect::Write).then(|| self.in_new_buffer(subscripts, wanted))?
            })
            .or_else(|| self.own_cells(element, extents))?;
        self.dependences.stores.push(Store { access: access.clone(), variables: self.variables() });
        Some(access)
    }

    /// Cells of a new buffer that only this iteration writes.
    pub fn own_cells(&mut self, element: Type, extents: &[i64]) -> Option<Access> {
        let lanes = extents.iter().map(|_| Index::constant(0));
        let subscripts = self.shuffled_variables().into_iter().map(Index::of).chain(lanes).collect();
        self.in_new_buffer(subscripts, Wanted { element, extents, effect: Effect::Write })
    }

    /// Draws the cells that a load reads.
    pub fn source_cells(&mut self, element: Type, extents: &[i64]) -> Option<Access> {
        (!self.scope.has_only_scalars).then_some(())?;
        let wanted = Wanted { element, extents, effect: Effect::Read };
        let near = self.near_store(wanted, if self.loops.is_empty() { 50 } else { 20 });
        if let Some(near) = near.or_else(|| self.wants(|odds| odds.consumer).then(|| self.near_produced(wanted))?) {
            return Some(near);
        }
        let variables = self.shuffled_variables();
        let rank = variables.len().min(if self.chance(25) { 1 } else { 2 });
        let first = self.below(variables.len() - rank + 1);
        let subscript = |&variable| match self.wants(|odds| odds.neighbour) {
            true => self.subscript(variable).plus(self.pick(&[1, -1])),
            false => self.subscript(variable),
        };
        let subscripts = variables[first..first + rank].iter().map(subscript).collect();
        let subscripts = self.completed(subscripts, wanted);
        let taken = if self.loops.is_empty() { 0 } else { self.dependences.written };
        (0..self.pick(&[2, 2, 2, 2, 0]))
            .find_map(|_| self.in_existing_buffer(&subscripts, wanted, taken))
            .or_else(|| self.in_new_buffer(subscripts, wanted))
    }
}
