//! Maps the loops of a band to the blocks and threads of a `gpu.launch`, one iteration to each thread.
//!
//! The mapped loops must be rectangular and carry no dependence. Every size of a launch must be at least 1, so the
//! launch is guarded unless each loop is known to have an iteration.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::{AffineOp, Builder, Module, OpId, OpKind, Point, ValueId};

use crate::bounds::Bounds;
use crate::dependence::require_parallel;
use crate::dialect::Dialect;
use crate::loops::{self, Band};
use crate::pass::Context;
use crate::{Analysis, Plan, Refusal, expand};

#[derive(Debug)]
pub struct GpuMapping {
    band: Band,
    bounds: Vec<Bounds>,
    block_dims: usize,
}

/// Checks mapping the first `block_dims` loops of `band` to blocks and the next `thread_dims` to threads.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Analysis, Plan, affine::to_gpu, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8x9xf32>, %x: f32) {
///        affine.for %i = 0 to 8 {
///          affine.for %j = 0 to 9 {
///            affine.store %x, %A[%i, %j] : memref<8x9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let band = loops::all(&module, module.root());
/// to_gpu::check(&module, &Analysis::new(&module), &band, 1, 1).unwrap().apply(&mut module);
/// assert_eq!(module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuLaunch).len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(
    module: &Module,
    analysis: &Analysis,
    band: &[AffineFor],
    block_dims: usize,
    thread_dims: usize,
) -> Result<GpuMapping, Refusal> {
    let band = loops::leading(module, band, block_dims.saturating_add(thread_dims))?;
    let root = band[0];
    let unsuitable = |op, reason| Err(Refusal::unsuitable(module, op, reason));
    if block_dims > 3 || thread_dims > 3 {
        return unsuitable(root.0, "can have at most three loops mapped to blocks and three to threads");
    } else if !module.results(root.0).is_empty() {
        return unsuitable(root.0, "has iter_args, which a launch cannot carry");
    } else if analysis.is_concurrent(module, root.0) {
        return unsuitable(root.0, "may already run in a kernel or a parallel loop");
    }
    let needs_host = |op: OpId| match module.kind(op) {
        OpKind::Call => analysis.calls_loops(module, op),
        kind => Dialect::of(kind) == Dialect::Gpu,
    };
    if let Some(&op) = module.find_all(root.0, needs_host).first() {
        return unsuitable(op, "may launch a kernel or be a GPU op, so it cannot move into a new kernel");
    }
    loops::require_rectangular(module, band)?;
    let bounds = band.iter().map(|&target| Bounds::of(module, target)).collect::<Result<Vec<_>, _>>()?;
    if bounds.iter().any(|bounds| bounds.trip_count() == Some(0)) {
        return Err(Refusal::TooFewIterations { trips: 0, needed: 1 });
    }
    require_parallel(module, analysis, root, band.len())?;
    Ok(GpuMapping { band: band.into(), bounds, block_dims })
}

/// Emits the lower bound and the trip count of a loop that is not empty.
fn start_and_size(builder: &mut Builder, bounds: &Bounds) -> [ValueId; 2] {
    if let Some(trips) = bounds.trip_count() {
        return [bounds.lower[0].materialize(builder), builder.const_index(trips)];
    }
    let [start, limit] = bounds.materialize(builder);
    let span = builder.binary(IntBinary::SubI, limit, start);
    if bounds.step == 1 {
        return [start, span];
    }
    let step = builder.const_index(bounds.step);
    [start, expand::binary(builder, AffineOp::CeilDiv, span, step)]
}

impl Plan for GpuMapping {
    fn apply(self, module: &mut Module) {
        let root = self.band[0];
        loops::guard_loop(module, root, &self.bounds);
        let mut builder = Builder::before(module, root.0);
        // The launch's body takes the three block ids and then the three thread ids.
        let id_of = |level: usize| if level < self.block_dims { level } else { 3 + level - self.block_dims };
        let mut sizes = [builder.const_index(1); 6];
        let mut starts = Vec::new();
        for (level, bounds) in self.bounds.iter().enumerate() {
            let [start, size] = start_and_size(&mut builder, bounds);
            sizes[id_of(level)] = size;
            starts.push(start);
        }
        let launch = builder.gpu_launch([sizes[0], sizes[1], sizes[2]], [sizes[3], sizes[4], sizes[5]]);
        let body = builder.body(launch.0);
        builder.point = Point::End(body);
        for (level, (target, start)) in self.band.iter().zip(starts).enumerate() {
            let (mut index, iv) = (builder.arguments(body)[id_of(level)], target.iv(&builder));
            if self.bounds[level].step != 1 {
                let step = builder.const_index(self.bounds[level].step);
                index = builder.binary(IntBinary::MulI, index, step);
            }
            if builder.constant_int(start) != Some(0) {
                index = builder.binary(IntBinary::AddI, start, index);
            }
            builder.replace_all_uses(iv, index);
        }
        let innermost = builder.body(self.band[self.band.len() - 1].0);
        builder.move_body(innermost, Point::End(body));
        builder.simple(OpKind::GpuTerminator, &[]);
        module.erase(root.0);
    }
}

pub(crate) fn run(context: &mut Context) {
    let [blocks, threads] =
        ["gpu-block-dims", "gpu-thread-dims"].map(|name| context.step.int(name).unwrap_or(0) as usize);
    context.on_loops(loops::outermost, |module, analysis, root| {
        check(module, analysis, &loops::band(module, root), blocks, threads)
    });
}
