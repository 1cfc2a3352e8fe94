//! Draws loads and stores, and with them the dependences of a nest.
//!
//! By default each iteration stores to a different element, and loads read buffers that the nest does not write. Each
//! exception is a feature with its own probability, so a profile controls how often a nest can legally be reordered.

use loopcheck_ir::{AffineOp, OpKind};
use smallvec::{SmallVec, smallvec};

use super::draw::Planner;
use super::plan::{Access, Alias, Buffer, Form, Index, Indices, Interval, Storage, Symbol, Variable};

/// Once there are this many buffers, a new one is made only if no existing one of the right rank is free.
const USUAL_BUFFERS: usize = 4;

impl Planner<'_, '_> {
    /// Draws the element that a store writes.
    pub fn destination(&mut self) -> Access {
        let depth = self.loops.len();
        let earlier = self.nest.stores.iter().rev().find(|(_, around)| *around == depth);
        if let Some((earlier, _)) = earlier.filter(|_| self.choices.chance(35)) {
            let (buffer, subscripts) = (earlier.buffer, earlier.subscripts.clone());
            let subscripts = self.shift_subscripts(subscripts).unwrap_or_else(|same| same);
            return self.access(buffer, subscripts);
        }
        let mut variables = self.shuffled_loops();
        if self.choices.chance(self.odds.shared_element)
            || depth > 3 && self.choices.chance(self.odds.shared_element.min(10) * 5)
        {
            variables.remove(self.choices.below(depth));
        }
        let mut subscripts: Indices = variables.into_iter().map(|variable| self.subscript(variable)).collect();
        if subscripts.len() < 3 && self.choices.chance(self.odds.fixed_subscript) {
            subscripts.insert(self.choices.below(subscripts.len() + 1), Index::constant(self.choices.between(0, 1)));
        }
        let (rank, taken) = (subscripts.len(), self.written() | self.nest.read_only);
        let fits = |&buffer: &usize| self.plan.buffers[buffer].accessed.len() == rank && taken & 1 << buffer == 0;
        let buffer = match self.produced.iter().copied().find(fits) {
            Some(produced) if self.choices.chance(self.odds.same_destination) => produced,
            _ if self.nest.has_successor && self.choices.chance(self.odds.temporary) => self.new_buffer(rank, true),
            _ => self.free_buffer(rank, taken, false),
        };
        let access = self.access(buffer, subscripts);
        self.nest.stores.push((access.clone(), depth));
        access
    }

    /// Draws the element that a load reads.
    pub fn source(&mut self) -> Access {
        let depth = self.loops.len();
        if !self.nest.stores.is_empty() {
            let (store, around) = &self.nest.stores[self.choices.below(self.nest.stores.len())];
            if *around <= depth {
                let buffer = store.buffer;
                match self.shift_subscripts(store.subscripts.clone()) {
                    Ok(moved) => return self.access(buffer, moved),
                    Err(same) if self.choices.chance(20) => return self.access(buffer, same),
                    Err(_) => {}
                }
            }
        }
        let written = self.written();
        let produced = (!self.produced.is_empty() && self.choices.chance(self.odds.consumer))
            .then(|| self.choices.pick(&self.produced));
        let buffer = match produced {
            Some(buffer) if written & 1 << buffer == 0 => buffer,
            _ => {
                let rank = if self.choices.chance(25) { 1 } else { depth.min(2) };
                self.free_buffer(rank, written, true)
            }
        };
        self.nest.read_only |= 1 << buffer;
        let variables = self.shuffled_loops();
        let rank = self.plan.buffers[buffer].accessed.len();
        let first = self.choices.below(depth.saturating_sub(rank) + 1);
        let subscript = |dimension| match variables.get(first + dimension) {
            Some(&variable) if self.choices.chance(self.odds.neighbour) => {
                self.subscript(variable).plus(self.choices.pick(&[1, -1]))
            }
            Some(&variable) => self.subscript(variable),
            None => Index::constant(self.choices.between(0, 2)),
        };
        let subscripts = (0..rank).map(subscript).collect();
        self.access(buffer, subscripts)
    }

    /// Draws an element, with constant subscripts, of a buffer that the previous nest wrote.
    pub fn produced_element(&mut self) -> Option<Access> {
        let buffer = (!self.produced.is_empty()).then(|| self.choices.pick(&self.produced))?;
        let within =
            |accessed: &Option<Interval>| accessed.map_or(0, |accessed| self.choices.between(0, accessed.high.min(3)));
        let subscripts = self.plan.buffers[buffer].accessed.iter().map(within).map(Index::constant).collect();
        Some(self.access(buffer, subscripts))
    }

    /// Adds small offsets to the subscripts, which creates a loop-carried dependence. If neither distance feature is
    /// drawn, returns them unchanged as `Err`.
    fn shift_subscripts(&mut self, mut subscripts: Indices) -> Result<Indices, Indices> {
        let offsets: &[i64] = if self.choices.chance(self.odds.any_distance) {
            &[-1, 1, -1, 1, 0, -2, 2, 3]
        } else if self.choices.chance(self.odds.forward_distance) {
            self.choices.pick(&[&[-1, -1, 0, 0, -2][..], &[1, 1, 0, 0, 2]])
        } else {
            return Err(subscripts);
        };
        if subscripts.len() > 1 && self.choices.chance(self.odds.complex_subscript) {
            subscripts.swap(0, 1);
        }
        subscripts.iter_mut().for_each(|subscript| subscript.constant += self.choices.pick(offsets));
        Ok(subscripts)
    }

    /// The enclosing induction variables, sometimes with two of them swapped.
    fn shuffled_loops(&mut self) -> SmallVec<[Variable; 4]> {
        let depth = self.loops.len();
        let mut variables: SmallVec<[Variable; 4]> = (0..depth as u8).map(Variable::Loop).collect();
        if depth > 1 && self.choices.chance(self.odds.transposed) {
            variables.swap(self.choices.below(depth - 1), depth - 1);
        }
        variables
    }

    pub fn subscript(&mut self, variable: Variable) -> Index {
        if self.choices.chance(self.odds.divided_subscript) {
            let op = self.choices.pick(&[AffineOp::Mod, AffineOp::FloorDiv, AffineOp::Mod, AffineOp::CeilDiv]);
            let index = if self.choices.chance(30) {
                Index::of(variable).with(self.any_loop(), 1)
            } else {
                Index::of(variable)
            };
            return Index { divided: Some((op, self.choices.between(2, 4))), ..index };
        }
        if self.choices.chance(self.odds.semi_affine) {
            let op = self.choices.pick(&[AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv]);
            return Index { by_symbol: Some((op, self.positive_symbol())), ..Index::of(variable) };
        }
        if !self.choices.chance(self.odds.complex_subscript) {
            return Index::of(variable);
        }
        match self.choices.below(6) {
            0 | 1 => Index::default().with(variable, self.choices.pick(&[2, 2, 3])),
            2 => Index::default().with(variable, -1),
            3 | 4 => Index::of(variable).with(self.any_loop(), self.choices.pick(&[1, -1, 2])),
            _ => self.symbol(Interval { low: 0, high: 3 }, 0).with(variable, 1),
        }
    }

    fn positive_symbol(&mut self) -> u8 {
        let symbols = &mut self.plan.symbols;
        symbols.iter().position(|symbol| symbol.range.low >= 1 && symbol.range.high <= 3).unwrap_or_else(|| {
            symbols.push(Symbol { range: Interval { low: 1, high: 3 }, longest: 3 });
            symbols.len() - 1
        }) as u8
    }

    fn written(&self) -> u32 {
        self.nest.stores.iter().fold(0, |mask, (access, _)| mask | 1 << access.buffer)
    }

    /// A buffer of this rank that is not in the mask `taken`.
    fn free_buffer(&mut self, rank: usize, taken: u32, to_read: bool) -> usize {
        let buffers = &self.plan.buffers;
        let fits = |&position: &usize| buffers[position].accessed.len() == rank && taken & 1 << position == 0;
        let free: SmallVec<[usize; 8]> = (0..buffers.len()).filter(fits).collect();
        let reuses = buffers.len() >= USUAL_BUFFERS || self.choices.chance(if to_read { 70 } else { 50 });
        if reuses && !free.is_empty() { self.choices.pick(&free) } else { self.new_buffer(rank, false) }
    }

    fn new_buffer(&mut self, rank: usize, is_local: bool) -> usize {
        let buffers = &mut self.plan.buffers;
        // Sets of buffers are 32-bit masks, so buffers are reused from 24 on. That leaves room for one more of each of
        // the five ranks.
        let of_rank = buffers.iter().position(|buffer| buffer.accessed.len() == rank);
        if let Some(old) = of_rank.filter(|_| buffers.len() >= 24) {
            return old;
        }
        let storage = match is_local {
            true => Storage::Local,
            false if self.choices.chance(self.odds.global) => Storage::Global,
            false => Storage::Argument,
        };
        buffers.push(Buffer {
            accessed: smallvec![None; rank],
            padding: self.choices.pick(&[0, 0, 1, 2]),
            storage,
            is_dynamic: storage == Storage::Argument && self.choices.chance(self.odds.dynamic_shape),
            alias: None,
        });
        buffers.len() - 1
    }

    fn form(&mut self, rank: usize) -> Form {
        const VECTOR_LOADS: [OpKind; 3] = [OpKind::AffineVectorLoad, OpKind::VectorLoad, OpKind::VectorTransferRead];
        let odds = &self.odds;
        let weights = [odds.applied, odds.memref_access, odds.call, odds.vector_access, odds.dma];
        if !self.choices.chance(weights.iter().sum::<u8>().min(100)) {
            return Form::Affine;
        }
        match self.choices.weighted(&weights) {
            0 => Form::Applied,
            1 if rank > 0 && self.choices.chance(25) => Form::Copied,
            1 => Form::MemRef,
            2 => Form::Call,
            _ if rank == 0 => Form::Affine,
            3 => Form::Vector { kind: self.choices.pick(&VECTOR_LOADS), lanes: self.choices.pick(&[2, 2, 3, 4]) },
            _ => Form::Dma { lanes: self.choices.pick(&[1, 1, 2, 3]), is_dynamic: self.choices.chance(8) },
        }
    }

    /// Whether an access goes through the buffer's alias, which is chosen now if there is none yet.
    fn uses_alias(&mut self, buffer: usize, form: Form) -> bool {
        let buffer = &mut self.plan.buffers[buffer];
        let odds =
            if buffer.storage == Storage::Global { self.odds.alias.max(self.odds.global * 2) } else { self.odds.alias };
        if buffer.accessed.is_empty()
            || matches!(form, Form::Vector { .. } | Form::Dma { .. } | Form::Copied)
            || !self.choices.chance(odds)
        {
            return false;
        }
        let kinds = [Alias::Cast, Alias::UnitDim, Alias::Offset, Alias::Expanded, Alias::Transposed, Alias::Collapsed];
        buffer.alias = buffer.alias.or(Some(match buffer.storage {
            Storage::Global => Alias::SecondGetGlobal,
            _ if buffer.is_dynamic => Alias::Cast,
            _ => self.choices.pick(&kinds[..if buffer.accessed.len() > 1 { 6 } else { 4 }]),
        }));
        true
    }

    /// Makes the access, and grows the buffer to hold it.
    pub fn access(&mut self, buffer: usize, subscripts: Indices) -> Access {
        let form = self.form(subscripts.len());
        for (dimension, subscript) in subscripts.iter().enumerate() {
            let mut new = self.interval(subscript);
            new.high += if dimension + 1 == subscripts.len() { form.lanes() - 1 } else { 0 };
            let accessed = &mut self.plan.buffers[buffer].accessed[dimension];
            // The range always includes 0. Otherwise lowering would add an offset to `%A[%i]` in a loop that starts
            // above 0.
            let old = accessed.unwrap_or(Interval { low: 0, high: 0 });
            *accessed = Some(Interval { low: old.low.min(new.low), high: old.high.max(new.high) });
        }
        Access { buffer, subscripts, form, through_alias: self.uses_alias(buffer, form) }
    }
}
