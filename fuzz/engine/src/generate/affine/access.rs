//! Draws loads and stores, and with them the dependences of a nest.
//!
//! By default a store has a cell per iteration and a load reads a buffer that the nest leaves alone. Each
//! departure from that is a feature with odds of its own, so a profile sets how often a nest may be reordered.

use loopcheck_ir::AffineOp;
use smallvec::{SmallVec, smallvec};

use super::draw::Drawer;
use super::plan::{Access, Buffer, Index, Indices, Interval, Variable};

/// Past this number, a new buffer is made only for a rank that has none free.
const USUAL_BUFFERS: usize = 4;

impl Drawer<'_, '_> {
    /// The cell that a statement writes.
    pub fn destination(&mut self) -> Access {
        let depth = self.loops.len();
        let earlier = self.nest.stores.iter().rev().find(|(_, around)| *around == depth);
        if let Some((earlier, _)) = earlier.filter(|_| self.choices.chance(35)) {
            let (buffer, subscripts) = (earlier.buffer, earlier.subscripts.clone());
            let subscripts = self.at_a_distance(subscripts).unwrap_or_else(|same| same);
            return self.access(buffer, subscripts);
        }
        let mut variables = self.shuffled_loops();
        if self.choices.chance(self.odds.shared_cell) || depth > 3 && self.choices.chance(50) {
            variables.remove(self.choices.below(depth));
        }
        let subscripts: Indices = variables.into_iter().map(|variable| self.subscript(variable)).collect();
        let buffer = match self.nest.has_successor && self.choices.chance(self.odds.temporary) {
            true => self.new_buffer(subscripts.len(), true),
            false => self.free_buffer(subscripts.len(), self.written() | self.nest.read_only, false),
        };
        let access = self.access(buffer, subscripts);
        self.nest.stores.push((access.clone(), depth));
        access
    }

    /// A cell to read.
    pub fn origin(&mut self) -> Access {
        let depth = self.loops.len();
        if !self.nest.stores.is_empty() {
            let (store, around) = &self.nest.stores[self.choices.below(self.nest.stores.len())];
            if *around <= depth {
                let buffer = store.buffer;
                match self.at_a_distance(store.subscripts.clone()) {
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
        let rank = self.plan.buffers[buffer].reach.len();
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

    /// The subscripts moved by a few iterations, or as they were if the odds say so.
    fn at_a_distance(&mut self, mut subscripts: Indices) -> Result<Indices, Indices> {
        let offsets: &[i64] = if self.choices.chance(self.odds.any_distance) {
            &[-1, 1, -1, 1, 0, -2, 2, 3]
        } else if self.choices.chance(self.odds.forward_distance) {
            self.choices.pick(&[&[-1, -1, 0, 0, -2][..], &[1, 1, 0, 0, 2]])
        } else {
            return Err(subscripts);
        };
        if subscripts.len() > 1 && self.choices.chance(self.odds.odd_subscript) {
            subscripts.swap(0, 1);
        }
        subscripts.iter_mut().for_each(|subscript| subscript.constant += self.choices.pick(offsets));
        Ok(subscripts)
    }

    /// The enclosing induction variables, at times with two of them swapped.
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
        if !self.choices.chance(self.odds.odd_subscript) {
            return Index::of(variable);
        }
        match self.choices.below(6) {
            0 | 1 => Index::default().with(variable, self.choices.pick(&[2, 2, 3])),
            2 => Index::default().with(variable, -1),
            3 | 4 => Index::of(variable).with(self.any_loop(), self.choices.pick(&[1, -1, 2])),
            _ => self.symbol(Interval { low: 0, high: 3 }, 0).with(variable, 1),
        }
    }

    fn written(&self) -> u32 {
        self.nest.stores.iter().fold(0, |mask, (access, _)| mask | 1 << access.buffer)
    }

    /// A buffer of this rank that is not in the mask `taken`.
    fn free_buffer(&mut self, rank: usize, taken: u32, to_read: bool) -> usize {
        let buffers = &self.plan.buffers;
        let fits = |&position: &usize| buffers[position].reach.len() == rank && taken & 1 << position == 0;
        let free: SmallVec<[usize; 8]> = (0..buffers.len()).filter(fits).collect();
        let reuses = buffers.len() >= USUAL_BUFFERS || self.choices.chance(if to_read { 70 } else { 50 });
        if reuses && !free.is_empty() { self.choices.pick(&free) } else { self.new_buffer(rank, false) }
    }

    fn new_buffer(&mut self, rank: usize, is_local: bool) -> usize {
        let buffers = &mut self.plan.buffers;
        // The masks have 32 bits. There are only five ranks, so one that is missing still finds room.
        let of_rank = buffers.iter().position(|buffer| buffer.reach.len() == rank);
        if let Some(old) = of_rank.filter(|_| buffers.len() >= 24) {
            return old;
        }
        buffers.push(Buffer {
            reach: smallvec![None; rank],
            slack: self.choices.pick(&[0, 0, 1, 2]),
            is_local,
            is_dynamic: !is_local && self.choices.chance(self.odds.dynamic_shape),
            has_alias: false,
        });
        buffers.len() - 1
    }

    /// Makes the access, and grows the buffer to hold it.
    fn access(&mut self, buffer: usize, subscripts: Indices) -> Access {
        for (dimension, subscript) in subscripts.iter().enumerate() {
            let new = self.interval(subscript);
            let reach = &mut self.plan.buffers[buffer].reach[dimension];
            // Starting from 0 keeps `%A[%i]` as it is in a loop that starts later.
            let old = reach.unwrap_or(Interval { low: 0, high: 0 });
            *reach = Some(Interval { low: old.low.min(new.low), high: old.high.max(new.high) });
        }
        let through_alias = !subscripts.is_empty() && self.choices.chance(self.odds.alias);
        self.plan.buffers[buffer].has_alias |= through_alias;
        Access { buffer, subscripts, is_plain: self.choices.chance(self.odds.plain_access), through_alias }
    }
}
