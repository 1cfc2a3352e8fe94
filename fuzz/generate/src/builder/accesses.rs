//! Draws the cells that loads and stores touch, and with them the dependences of a nest.
//!
//! By default each iteration stores to a different element, and loads read buffers that the nest does not write. Each
//! exception is a feature with its own probability, so a profile controls how often a nest can legally be reordered.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, Attr, Layout, OpKind, OpState, Type, ValueId};
use smallvec::SmallVec;

use super::{Effect, Generator, Index, Indices, Roots, Storage, strided, strides_of};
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

type Variables = SmallVec<[ValueId; 4]>;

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

    fn variables(&self) -> Variables {
        self.loops.iter().map(|it| it.variable).filter(|&variable| self.type_of(variable) == Type::Index).collect()
    }

    /// The enclosing induction variables, sometimes with two of them swapped.
    fn shuffled_variables(&mut self) -> Variables {
        let mut variables = self.variables();
        if let Some(last) = variables.len().checked_sub(1).filter(|&last| last > 0 && self.wants(|it| it.transposed)) {
            variables.swap(self.below(last), last);
        }
        variables
    }

    /// An `index` argument between `low` and `high`.
    fn small_symbol(&mut self, low: i64, high: i64) -> ValueId {
        let values = per_input(|input| if input == 0 { high } else { self.between(low, high) });
        self.symbol(Type::Index, values)
    }

    /// A subscript that follows `variable`.
    pub fn subscript(&mut self, variable: ValueId) -> Index {
        let index = Index::of(variable);
        let other = |this: &mut Self| this.any_variable().unwrap_or(variable);
        if self.wants(|odds| odds.divided_subscript) {
            let op = self.pick(&[AffineOp::Mod, AffineOp::FloorDiv, AffineOp::Mod, AffineOp::CeilDiv]);
            let index = if self.chance(30) { index.with(other(self), 1) } else { index };
            return index.scaled(op, Mixed::Static(self.between(2, 4)));
        }
        if self.wants(|odds| odds.semi_affine) {
            let op = self.pick(&[AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv]);
            return index.scaled(op, Mixed::Dynamic(self.small_symbol(1, 3)));
        }
        if !self.wants(|odds| odds.complex_subscript) {
            return index;
        }
        match self.below(6) {
            0 | 1 => Index::default().with(variable, self.pick(&[2, 2, 3])),
            2 => Index::default().with(variable, -1),
            3 | 4 => index.with(other(self), self.pick(&[1, -1, 2])),
            _ => index.with(self.small_symbol(0, 3), 1),
        }
    }

    /// Adds small offsets to the subscripts, which creates a loop-carried dependence. Returns whether it did.
    fn add_distance(&mut self, subscripts: &mut Indices) -> bool {
        let offsets: &[i64] = if self.wants(|odds| odds.any_distance) {
            &[-1, 1, -1, 1, 0, -2, 2, 3]
        } else if self.wants(|odds| odds.forward_distance) {
            self.pick(&[&[-1, -1, 0, 0, -2][..], &[1, 1, 0, 0, 2]])
        } else {
            return false;
        };
        if subscripts.len() > 1 && self.wants(|odds| odds.complex_subscript) {
            subscripts.swap(0, 1);
        }
        subscripts.iter_mut().for_each(|subscript| subscript.constant += self.choices.pick(offsets));
        true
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
            let margin = if is_shifted { self.pick(&[1, 2, 2]) } else { 0 };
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
                self.buffer_argument(super::Container::MemRef.with(&shape, wanted.element), &shape)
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
        (self.chance(75).then(|| self.in_existing_buffer(&subscripts, wanted, taken)).flatten())
            .or_else(|| self.in_new_buffer(subscripts, wanted))
    }

    /// The same cell through another memref value, which analyses that compare values take for another buffer.
    fn through_alias(&mut self, Access { memref, mut subscripts }: Access) -> Access {
        let (ty, mut shape) = (self.type_of(memref), self.shape(memref));
        let (mut strides, offset) = strides_of(ty);
        let global = self.defining_op(memref).filter(|&op| self.kind(op) == OpKind::MemRefGetGlobal);
        let state = match global.and_then(|op| self.attr(op, "name")).cloned() {
            Some(name) => OpState::new(OpKind::MemRefGetGlobal).attr("name", name).result(ty),
            None if shape.len() > 1 && self.chance(30) => {
                let order = (0..shape.len() as u32).rev().map(AffineExpr::Dim);
                let map = AffineMap::new(shape.len() as u32, 0, order);
                (shape.reverse(), strides.reverse(), subscripts.reverse());
                let state = OpState::new(OpKind::MemRefTranspose).attr("permutation", Attr::Map(map));
                state.operands(&[memref]).result(strided(ty, &shape, strides, offset))
            }
            None => {
                shape.iter_mut().for_each(|size| size.is_dynamic = true);
                let is_plain = ty.as_memref().is_some_and(|it| it.layout == Layout::Identity) && self.chance(70);
                let open = if is_plain {
                    ty.with_shape(&crate::range::dimensions(&shape))
                } else {
                    strided(ty, &shape, strides, loopcheck_ir::DYNAMIC)
                };
                OpState::new(OpKind::MemRefCast).operands(&[memref]).result(open)
            }
        };
        let alias = self.hoisted([memref].into_iter(), |this| this.value(state));
        Access { memref: alias, subscripts }
    }

    /// The map and the operands of an `affine` access. `None` if the subscripts cannot be made affine.
    pub fn affine_subscripts(&mut self, subscripts: &[Index]) -> Option<(AffineMap, super::index::Operands)> {
        self.are_affine(subscripts).then_some(())?;
        if !self.wants(|odds| odds.applied) {
            return Some(self.affine_map(subscripts));
        }
        let apply = |index: &Index| Index::of(self.applied(OpKind::AffineApply, std::slice::from_ref(index)));
        let applied: Indices = subscripts.iter().map(apply).collect();
        Some(self.affine_map(&applied))
    }

    pub fn prefers_affine_access(&mut self) -> bool {
        self.wants(|odds| odds.affine_access) && self.has(OpKind::AffineLoad)
    }

    fn maybe_aliased(&mut self, access: Access) -> Access {
        if self.wants(|odds| odds.alias) { self.through_alias(access) } else { access }
    }

    /// Loads the cell, by `affine.load` if that is wanted and possible.
    pub fn load_from(&mut self, access: Access, is_affine: bool) -> ValueId {
        let Access { memref, subscripts } = self.maybe_aliased(access);
        match is_affine.then(|| self.affine_subscripts(&subscripts)).flatten() {
            Some((map, operands)) => self.affine_load(memref, Applied::new(&map, &operands)),
            None => {
                let indices = self.index_values(&subscripts);
                self.load(memref, &indices)
            }
        }
    }

    pub fn load_any(&mut self, element: Type) -> Option<ValueId> {
        super::Class::Storable.holds(element).then_some(())?;
        let (access, is_affine) = (self.source_cells(element, &[])?, self.prefers_affine_access());
        Some(self.load_from(access, is_affine))
    }

    /// Stores to the cell, by `affine.store` if that is wanted and possible.
    pub fn store_at(&mut self, value: ValueId, access: Access, is_affine: bool) {
        let Access { memref, subscripts } = self.maybe_aliased(access);
        self.plain_store(value, memref, &subscripts, is_affine);
    }

    fn plain_store(&mut self, value: ValueId, memref: ValueId, subscripts: &[Index], is_affine: bool) {
        match is_affine.then(|| self.affine_subscripts(subscripts)).flatten() {
            Some((map, operands)) => self.affine_store(value, memref, Applied::new(&map, &operands)),
            None => {
                let indices = self.index_values(subscripts);
                self.store(value, memref, &indices)
            }
        };
    }

    /// Stores to a cell that needs no claim, because its buffer is new.
    pub fn store_to(&mut self, value: ValueId, memref: ValueId, subscripts: &[Index]) {
        let is_affine = self.prefers_affine_access();
        self.plain_store(value, memref, subscripts, is_affine);
    }
}
