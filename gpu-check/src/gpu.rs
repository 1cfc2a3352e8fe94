//! Runs launches on one adapter, and decides whether each result is exact.
//!
//! A result is returned only if every thread reports that it finished, and the adapter passes the float probes that it needs.

use std::sync::Mutex;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::launch::check_limit;
use crate::probe;
use crate::wgsl::{Flag, FloatRequirement, Header, Shader, Target, translate};
use crate::worker::{Pool, Worker, lock};
use crate::{Adapter, CannotTell, Config, Launch, Records, Unavailable};

/// The cells that the records of a launch get at first. A launch that needs more runs again.
const FIRST_RECORD_CELLS: usize = 1 << 12;

const MAX_RECORD_CELLS: u64 = 1 << 24;

/// Lists every adapter, hardware first.
pub fn adapters(config: &Config) -> Result<Vec<Adapter>, Unavailable> {
    Worker::start(config.worker.as_deref()).map(|(_, adapters)| adapters)
}

/// An open adapter, which several threads may use at once.
pub struct Gpu {
    pub(crate) pool: Pool,
    /// Whether the adapter met each requirement that has been probed so far.
    probed: Mutex<FxHashMap<FloatRequirement, bool>>,
}

impl Gpu {
    pub fn open(config: Config) -> Result<Self, Unavailable> {
        Ok(Self { pool: Pool::open(config)?, probed: Mutex::default() })
    }

    pub fn adapter(&self) -> &Adapter {
        &self.pool.adapter
    }

    pub fn timeout(&self) -> Duration {
        self.pool.config.timeout
    }

    /// Runs every probe. Returns what each tests, and whether the adapter computes that as IEEE 754 does.
    pub fn probes(&self) -> Vec<(String, Result<bool, CannotTell>)> {
        FloatRequirement::all().map(|requirement| (requirement.title(), self.meets(requirement))).collect()
    }

    fn meets(&self, requirement: FloatRequirement) -> Result<bool, CannotTell> {
        if let Some(&is_met) = lock(&self.probed).get(&requirement) {
            return Ok(is_met);
        }
        let is_met = probe::is_met(requirement, |probe| {
            let shader =
                translate(probe.module, probe.kernel, Target::portable(probe.checked_block_size(self.adapter())?))?;
            self.run_shader(probe, &shader).map(drop)
        })?;
        lock(&self.probed).insert(requirement, is_met);
        Ok(is_met)
    }

    /// Runs the launch and updates its buffers. After an error, their contents are unspecified.
    pub fn run(&self, launch: &mut Launch) -> Result<Records, CannotTell> {
        let shader = self.shader(launch, true)?;
        if let Some(records) = self.run_shader(launch, &shader)? {
            return Ok(records);
        }
        let shader = self.shader(launch, false)?;
        self.run_shader(launch, &shader)?.ok_or_else(|| CannotTell::Driver("the kernel's flags are corrupt".into()))
    }

    fn shader(&self, launch: &Launch, may_use_subgroups: bool) -> Result<Shader, CannotTell> {
        let (adapter, large) = (self.adapter(), launch.large_inputs());
        let block = launch.checked_block_size(adapter)?;
        // A shader that uses subgroups has all its threads along one dimension.
        let may_use_subgroups = may_use_subgroups && block.iter().product::<u32>() <= adapter.limits.block[0];
        let subgroup_lanes = adapter.subgroup_sizes.filter(|_| may_use_subgroups).map(|[least, _]| least);
        let target = Target { block, large: &large, subgroup_lanes, meets: &|requirement| self.meets(requirement) };
        translate(launch.module, launch.kernel, target)
    }

    /// Returns `None`, and leaves the buffers as they were, if the adapter's subgroups do not suit the shader.
    fn run_shader(&self, launch: &mut Launch, shader: &Shader) -> Result<Option<Records>, CannotTell> {
        self.check_support(shader)?;
        let mut record_cells = if shader.record_sites.is_empty() { 0 } else { FIRST_RECORD_CELLS };
        loop {
            let layout = launch.layout(record_cells)?;
            let (job, memory) = launch.job(shader, &layout, self.adapter())?;
            let memory = self.pool.submit(job, memory)?;
            let counter = |counter: Header| u32::from_le_bytes(memory.as_chunks().0[counter as usize]);
            let has = |flag: Flag| counter(Header::Flags) & flag.mask() != 0;
            if u64::from(counter(Header::Finished)) != launch.threads() {
                return Err(CannotTell::Driver("not every thread of the kernel finished".into()));
            } else if has(Flag::OtherSubgroups) {
                return Ok(None);
            } else if has(Flag::HitLoopLimit) {
                return Err(CannotTell::LoopCap);
            } else if let Some(position) = (0..shader.unmet.len()).find(|&position| has(Flag::Needed(position))) {
                return Err(CannotTell::Inexact(shader.unmet[position].property.name()));
            }
            let needed = counter(Header::RecordCells) as usize;
            if !has(Flag::RecordsFull) && needed <= record_cells {
                let records = Records::read(&shader.record_sites, &layout.records(&memory)[..needed])?;
                launch.read_back(&layout, &memory);
                return Ok(Some(records));
            }
            record_cells = needed.max(2 * record_cells).max(FIRST_RECORD_CELLS);
            check_limit(record_cells as u64, MAX_RECORD_CELLS, "words of printed values and function results")?;
        }
    }

    fn check_support(&self, shader: &Shader) -> Result<(), CannotTell> {
        let Adapter { has_i64, has_f64, has_i64_atomics, ref limits, .. } = *self.adapter();
        let features = [
            (shader.uses_i64 && !has_i64, "64-bit integers"),
            (shader.uses_f64 && !has_f64, "64-bit floats"),
            (shader.uses_i64_atomics && !has_i64_atomics, "64-bit atomics"),
        ];
        match features.into_iter().find(|&(is_missing, _)| is_missing) {
            Some((_, feature)) => Err(CannotTell::MissingFeature(feature)),
            None => check_limit(shader.workgroup_bytes, limits.workgroup_bytes.into(), "bytes of workgroup memory"),
        }
    }
}

#[cfg(test)]
mod tests;
