//! Runs a masked load or store whose mask depends on data, as one branch for each symbolic lane of the mask.
//!
//! The op runs once with all those lanes off, and once for each with only that lane on. What differs is that lane's part.

use loopcheck_ir::{OpId, OpKind};
use triomphe::Arc;

use crate::Scalar;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::registers::Object;
use crate::shape::{Elements, has_distinct_positions};

/// The work grows with the square of the lanes.
const MOST_LANES: usize = 256;

impl<M: Memory> Machine<'_, M> {
    /// Returns whether the op has such a mask, and has now run.
    pub(super) fn access_by_lane(&mut self, op: OpId) -> Fallible<bool> {
        let (module, operands) = (self.module, self.module.operands(op));
        let own = match module.kind(op) {
            OpKind::VectorTransferRead | OpKind::VectorTransferWrite => module.segment(op, 3).first().copied(),
            _ => Some(operands[operands.len() - 2]),
        };
        let mask = match (own, &self.mask) {
            (Some(own), None) if operands.iter().filter(|&&operand| operand == own).count() == 1 => self.array(own),
            (None, Some(outer)) => outer.clone(),
            _ => return Ok(false),
        };
        let lanes: Vec<_> = mask.data.iter().enumerate().filter(|(_, lane)| lane.is_symbolic()).collect();
        // Where two lanes share a cell, their order counts.
        let overlaps = |&value: &_| match self.get(value) {
            Object::View(view) => !has_distinct_positions(view.dims().iter().map(|it| (it.size, it.stride))),
            _ => false,
        };
        if !(1..=MOST_LANES).contains(&lanes.len()) || operands.iter().any(overlaps) {
            return Ok(false);
        }
        let mut off = Elements::clone(&mask);
        off.data.update(|lane| if lane.is_symbolic() { Scalar::bool(false) } else { lane });
        let run = |machine: &mut Self, mask: Arc<Elements>| {
            match own {
                Some(own) => machine.set(own, Object::Array(mask)),
                None => machine.mask = Some(mask),
            }
            machine.execute(op)
        };
        let mut effects = Vec::new();
        for (position, lane) in lanes {
            self.tracer().undefined_if_poison(lane)?;
            let mut on = off.clone();
            on.data.set(position, Scalar::bool(true));
            effects.push((lane, self.try_arm(op, (lane, true), |machine| run(machine, on.into()))?));
        }
        run(self, off.into())?;
        own.into_iter().for_each(|own| self.set(own, Object::Array(mask.clone())));
        let without = module.results(op).first().map(|&result| self.array(result));
        let mut merged = without.as_deref().cloned();
        for (lane, effect) in effects {
            self.merge_stores(lane, [Some(&effect), None])?;
            if let (Some(merged), Some(without), [Object::Array(with)]) = (&mut merged, &without, &effect.results[..]) {
                self.charge(with.data.len())?;
                for (at, value) in with.data.iter().enumerate().filter(|&(at, value)| value != without.data.get(at)) {
                    merged.data.set(at, self.merge(lane, value, merged.data.get(at))?);
                }
            }
        }
        merged.map_or(Ok(()), |merged| self.set_array(module.result(op), merged)).map(|()| true)
    }
}
