//! Counts the ops of a run against its two limits, [`Options::fuel`] and [`Options::max_effort`].
//!
//! An op on many elements at once counts in full against the first. Against the second it counts for much less, since
//! it takes much less time.

use crate::fault::Fallible;
use crate::{Options, Resource};

/// This many ops that run at once take about as long as one that runs alone.
const OPS_AT_ONCE: u64 = 16;

#[derive(Clone, Copy, Default)]
pub(crate) struct Fuel {
    /// The ops that may still run one at a time. The inner loop counts this down.
    pub left: i64,
    /// The further ops that may run at once with others.
    spare: u64,
    first_spare: u64,
    /// The sum of both at the start.
    total: u64,
    /// By how much the effort so far is less than the number of ops.
    saved: u64,
}

/// The effort of `ops` that run at once, of which some cost `effort` more.
fn effort_at_once(ops: u64, effort: u64) -> u64 {
    (ops / OPS_AT_ONCE).saturating_add(effort).min(ops)
}

impl Fuel {
    pub fn new(options: &Options) -> Self {
        let total = options.fuel.min(i64::MAX as u64);
        let left = total.min(options.max_effort);
        Self { left: left as i64, spare: total - left, first_spare: total - left, total, saved: 0 }
    }

    /// For work that is not the program's own.
    pub fn unlimited() -> Self {
        Self { left: i64::MAX, ..Self::default() }
    }

    pub fn ops_executed(&self) -> u64 {
        self.total.saturating_sub(self.left.max(0) as u64 + self.spare)
    }

    pub fn effort(&self) -> u64 {
        self.ops_executed().saturating_sub(self.saved)
    }

    #[inline]
    pub fn spend(&mut self, ops: u64) -> Fallible {
        self.left = self.left.saturating_sub_unsigned(ops);
        self.check()
    }

    #[inline]
    pub fn check(&self) -> Fallible {
        if self.left < 0 { Err(Resource::Fuel.into()) } else { Ok(()) }
    }

    pub fn affords_at_once(&self, ops: u64, effort: u64) -> bool {
        let mut after = *self;
        after.spend_at_once(ops, effort);
        after.left >= 0
    }

    #[inline]
    pub fn spend_at_once(&mut self, ops: u64, effort: u64) {
        let saved = ops - effort_at_once(ops, effort);
        let spare = saved.min(self.spare);
        (self.spare, self.saved) = (self.spare - spare, self.saved.saturating_add(saved));
        self.left = self.left.saturating_sub_unsigned(ops - spare);
    }

    /// Counts in full against the limit on effort `ops` that were just spent at once.
    pub fn spend_effort(&mut self, ops: u64) {
        let saved = (ops - effort_at_once(ops, 0)).min(self.saved);
        let spare = saved.min(self.left.max(0) as u64).min(self.first_spare - self.spare);
        (self.left, self.spare, self.saved) = (self.left - spare as i64, self.spare + spare, self.saved - saved);
    }

    /// Charges what a thread used, which began with the fuel `start` and ended with `end`.
    pub fn join(&mut self, start: Self, end: Self) -> Fallible {
        let (ops, saved) = (end.ops_executed() - start.ops_executed(), end.saved.saturating_sub(start.saved));
        let spare = start.spare.saturating_sub(end.spare).min(self.spare);
        (self.spare, self.saved) = (self.spare - spare, self.saved.saturating_add(saved));
        self.spend(ops - spare)
    }
}
