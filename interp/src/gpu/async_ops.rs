//! Finds the races of GPU ops that return a token.
//!
//! Such an op runs at once, but counts as unfinished until the host waits for its token, or for the token of an op that
//! depends on it. Until then its accesses race with those of the host and of every op that does not depend on it. Only
//! the slow path to memory looks for these races, so a module with async ops has no fast path.

use loopcheck_ir::{Module, OpId, OpKind, Type, ValueId};
use rustc_hash::FxHashMap;

use super::unfinished::Unfinished;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::{Handle, Memory, Mode, Place};
use crate::{Race, RaceEnd, Scalar, Stop};

const READ: u8 = 1;
const WRITE: u8 = 2;
const ATOMIC: u8 = 4;

/// Tokens are numbered from here, so that the small number in an argument of the entry function names no op.
const FIRST_TOKEN: u64 = 1 << 62;

/// The cells that an unfinished op counts as, towards the memory limit, before it has accessed anything.
const OVERHEAD: usize = 32;

fn is_token(module: &Module, value: ValueId) -> bool {
    matches!(module.type_of(value), Type::Opaque(name) if &*name == "!gpu.async.token")
}

pub(crate) fn is_async(module: &Module, op: OpId) -> bool {
    use OpKind::{GpuAlloc, GpuDealloc, GpuLaunch, GpuLaunchFunc, GpuMemcpy, GpuMemset, GpuWait};
    matches!(module.kind(op), GpuAlloc | GpuDealloc | GpuLaunch | GpuLaunchFunc | GpuMemcpy | GpuMemset | GpuWait)
        && module.results(op).last().is_some_and(|&result| is_token(module, result))
}

impl<M: Memory> Machine<'_, M> {
    fn tokens(&self, values: &[ValueId]) -> Vec<u64> {
        values.iter().filter(|&&value| is_token(self.module, value)).map(|&value| self.scalar(value).bits).collect()
    }

    /// Makes the host wait for the tokens among `values`.
    pub fn wait_for_tokens(&mut self, values: &[ValueId]) {
        if self.async_ops.is_idle() || self.async_ops.running.is_some() {
            return;
        }
        for token in self.async_ops.closure(self.tokens(values)) {
            let op = self.async_ops.unfinished.remove(&token).expect("an unfinished op");
            let cells: usize = op.accesses.values().map(|cells| cells.len() / 8).sum();
            self.live_cells = self.live_cells.saturating_sub(cells + OVERHEAD);
        }
    }

    /// Runs an op that may take tokens and return one. `work` is what it does apart from that.
    pub fn with_tokens(&mut self, op: OpId, work: impl FnOnce(&mut Self, OpId) -> Fallible) -> Fallible {
        let module = self.module;
        // Only the reference looks for races, and the ops inside a kernel belong to its launch.
        if !is_async(module, op) || self.memory.order().is_none() || self.async_ops.running.is_some() {
            self.wait_for_tokens(module.operands(op));
            return work(self, op);
        }
        self.charge(self.async_ops.unfinished.len())?;
        self.reserve(OVERHEAD)?;
        let (dependencies, site) = (self.tokens(module.operands(op)), self.site());
        let ops = &mut self.async_ops;
        let (token, earlier) = (FIRST_TOKEN + ops.started, ops.closure(dependencies.clone()));
        ops.started += 1;
        ops.running = Some((token, ops.unfinished.keys().copied().filter(|it| !earlier.contains(it)).collect()));
        ops.unfinished.insert(token, Unfinished { site, dependencies, accesses: FxHashMap::default() });
        work(self, op)?;
        self.async_ops.running = None;
        // The number means nothing to a caller. Marking it as poison keeps it out of comparisons.
        let result = *module.results(op).last().expect("an async op has a token");
        self.set_scalar(result, Scalar { bits: token, ..Scalar::POISON });
        Ok(())
    }

    fn async_race(&self, (buffer, cell): Place, earlier: &Unfinished, kinds: u8, is_write: bool) -> Fallible {
        Err(Stop::Race(Box::new(Race {
            buffer: self.buffer_name(buffer),
            index: self.cell_index(buffer, cell),
            earlier: RaceEnd { site: earlier.site.clone(), is_write: kinds != READ },
            later: RaceEnd { site: self.site(), is_write },
        }))
        .into())
    }

    /// The accesses of the running async op to `buffer`. Returns `None` while the host runs.
    fn async_accesses(&mut self, buffer: Handle) -> Fallible<Option<&mut Vec<u8>>> {
        let Some((token, _)) = self.async_ops.running else { return Ok(None) };
        let cells = self.memory.allocation(buffer)?.cells;
        if !self.async_ops.unfinished[&token].accesses.contains_key(&buffer) {
            self.reserve(cells / 8)?;
        }
        let op = self.async_ops.unfinished.get_mut(&token);
        Ok(op.map(|op| op.accesses.entry(buffer).or_insert_with(|| vec![0; cells])))
    }

    #[inline]
    pub fn record_async_access(&mut self, place @ (buffer, cell): Place, is_write: bool, mode: Mode) -> Fallible {
        if self.async_ops.is_idle() {
            return Ok(());
        }
        let (kind, conflicting) = match (mode, is_write) {
            (Mode::Untracked, _) => (ATOMIC, READ | WRITE),
            (Mode::Plain, true) => (WRITE, READ | WRITE | ATOMIC),
            (Mode::Plain, false) => (READ, WRITE | ATOMIC),
        };
        let conflict = |op| Some((op, Unfinished::kinds(op, place) & conflicting)).filter(|found| found.1 != 0);
        if let Some((earlier, kinds)) = self.async_ops.find_concurrent(conflict) {
            return self.async_race(place, earlier, kinds, kind != READ);
        }
        self.async_accesses(buffer)?.into_iter().for_each(|cells| cells[cell] |= kind);
        Ok(())
    }

    pub fn record_async_allocation(&mut self, buffer: Handle) -> Fallible {
        self.async_accesses(buffer)?.into_iter().for_each(|cells| cells.fill(WRITE));
        Ok(())
    }

    /// Releasing a buffer races with any access to it.
    pub fn record_async_release(&mut self, buffer: Handle) -> Fallible {
        let first_access = |op| Some((op, Unfinished::first_cell(op, buffer)?));
        if let Some((earlier, cell)) = self.async_ops.find_concurrent(first_access) {
            return self.async_race((buffer, cell), earlier, earlier.kinds((buffer, cell)), true);
        }
        let running = self.async_ops.running.as_ref().and_then(|(token, _)| self.async_ops.unfinished.get_mut(token));
        let cells = running.and_then(|op| op.accesses.remove(&buffer)).map_or(0, |cells| cells.len());
        self.live_cells = self.live_cells.saturating_sub(cells / 8);
        Ok(())
    }
}

impl Unfinished {
    fn kinds(&self, (buffer, cell): Place) -> u8 {
        self.accesses.get(&buffer).map_or(0, |cells| cells[cell])
    }

    fn first_cell(&self, buffer: Handle) -> Option<usize> {
        self.accesses.get(&buffer)?.iter().position(|&kinds| kinds != 0)
    }
}
