//! Maps the iterations of an `scf.forall` with a block `mapping` to the blocks of a launch.
//!
//! A launch is created if there is none. The iterations of an `scf.forall` are independent by definition, so no
//! dependences are checked.

use loopcheck_ir::dialect::gpu::{Launch, attributions};
use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{Effects, Module, OpKind};

use super::kernel::{LaunchLevel, launch_around, require_launchable, require_size_independent, wrap_in_launch};
use super::mapping::{Level, Mapping, ProcessorGrid, level_of};
use crate::pass::Context;
use crate::{Analysis, Plan, Refusal};

#[derive(Debug)]
pub struct BlockMapping {
    mapping: Mapping,
    space: ProcessorGrid,
}

/// Checks mapping `forall` to a grid of size `grid`, or to the smallest grid that fits if `grid` is empty.
///
/// ```
/// # use loopcheck_ir::{OpKind, dialect::scf::ScfForall};
/// # use loopcheck_transforms::{Analysis, Plan, gpu::blocks};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8xf32>, %x: f32) {
///        scf.forall (%i) in (8) {
///          memref.store %x, %A[%i] : memref<8xf32>
///        } {mapping = [#gpu.block<y>]}
///        return
///      }",
/// )?;
/// let forall = ScfForall(module.find_all(module.root(), |op| module.kind(op) == OpKind::ScfForall)[0]);
/// assert!(blocks::check(&module, &Analysis::new(&module), forall, &[8, 1, 1]).is_err());
/// blocks::check(&module, &Analysis::new(&module), forall, &[1, 8, 1]).unwrap().apply(&mut module);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, forall: ScfForall, grid: &[i64]) -> Result<BlockMapping, Refusal> {
    let mapping = Mapping::read(module, forall)?;
    if mapping.level != Level::Block {
        return Err(Refusal::unsuitable(module, forall.0, "is not mapped to blocks"));
    }
    let smallest = Mapping::sizes_for(std::slice::from_ref(&mapping), 1);
    let space = ProcessorGrid {
        sizes: LaunchLevel::Grid.check_sizes(module, forall.0, if grid.is_empty() { &smallest } else { grid })?,
        warp_size: 1,
    };
    mapping.require_fit(module, space)?;
    match launch_around(module, forall.0) {
        Some(launch) => require_only_effect(module, launch, forall)?,
        None => require_launchable(module, analysis, forall.0)?,
    }
    Ok(BlockMapping { mapping, space })
}

/// Refuses unless `forall` is the only op with side effects in its launch. Every block will run the rest of the launch
/// too, and blocks cannot wait for each other.
fn require_only_effect(module: &Module, launch: Launch, forall: ScfForall) -> Result<(), Refusal> {
    let refuse = |op, reason| Err(Refusal::unsuitable(module, op, reason));
    let (body, (shared, private)) = (module.body(launch.0), attributions(module, launch.0));
    if !LaunchLevel::Grid.is_single(module, launch) || !LaunchLevel::Block.is_single(module, launch) {
        return refuse(launch.0, "has more than one thread already, and each runs the whole loop");
    } else if module.parent_block(forall.0) != Some(body) || module.blocks(module.regions(launch.0)[0]).len() > 1 {
        return refuse(forall.0, "is not at the top level of its launch");
    } else if !shared.is_empty() || !private.is_empty() || !module.segment(launch.0, 7).is_empty() {
        return refuse(launch.0, "has clusters, or buffers that its blocks would not share");
    }
    let has_effect = |op| !matches!(module.kind(op).effects(), Effects::None | Effects::Terminator | Effects::Nested);
    match module.ops(body).filter(|&op| op != forall.0).find_map(|op| module.find_all(op, has_effect).pop()) {
        Some(op) => refuse(op, "is outside the loop, so every block would repeat it"),
        None => require_size_independent(module, launch.0),
    }
}

impl Plan for BlockMapping {
    fn apply(self, module: &mut Module) {
        let forall = self.mapping.forall.0;
        let launch = launch_around(module, forall).unwrap_or_else(|| wrap_in_launch(module, forall));
        LaunchLevel::Grid.resize(module, launch, self.space.sizes);
        self.mapping.distribute(module, LaunchLevel::Grid.ids(module, launch), self.space, None);
    }
}

pub(crate) fn run(context: &mut Context) {
    let (module, grid) = (&*context.module, context.step.list("grid-dims"));
    let is_inner =
        |op| module.ancestors(op).any(|around| matches!(module.kind(around), OpKind::ScfForall | OpKind::GpuLaunch));
    let is_target =
        |op| module.kind(op) == OpKind::ScfForall && (level_of(module, op) == Some(Level::Block) || !is_inner(op));
    for forall in module.find_all(module.root(), is_target) {
        context.attempt(forall, |module, analysis| check(module, analysis, ScfForall(forall), &grid));
    }
}
