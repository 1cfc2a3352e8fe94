//! Loop interchange: permutes the loops of a band, either as given or so that the sequential loops move inward.
//!
//! A permutation is legal if it reverses no dependence, and every loop stays inside the loops that its bounds use.
//! Bounds are never rewritten, so the two loops of a triangular nest cannot be swapped.

use loopcheck_ir::Module;
use loopcheck_ir::dialect::affine::AffineFor;

use crate::bounds::Bounds;
use crate::dependence::{Nest, require_permutable};
use crate::expr::ValueMap;
use crate::loops::{self, Band, Uses};
use crate::pass::Context;
use crate::range::Ranges;
use crate::reduction::{self, Reduction};
use crate::{Analysis, Interval, Plan, Refusal, Site};

#[derive(Debug)]
pub struct Permutation {
    band: Band,
    positions: Vec<usize>,
    /// The loops that must be tested for an iteration first, because a bound that moves out of them could otherwise
    /// overflow.
    guard: Vec<Bounds>,
    reductions: Vec<Reduction>,
}

/// Checks moving loop `i` of `band` to `positions[i]`. Interchange is `[1, 0]`.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::permute, loops};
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
/// permute::check(&module, &Analysis::new(&module), &band, &[1, 0]).unwrap().apply(&mut module);
/// assert_eq!(band[0].upper_bound(&module).map.as_const(), Some(9));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(
    module: &Module,
    analysis: &Analysis,
    band: &[AffineFor],
    positions: &[usize],
) -> Result<Permutation, Refusal> {
    let band = loops::leading(module, band, positions.len())?;
    let mut plan = plan(module, band, positions)?;
    require_permutable(&Nest::deduplicated(module, analysis, band[0]), positions)?;
    if !analysis.is_forced() {
        plan.reductions = reduction::require_reorderable(module, band[0])?;
    }
    Ok(plan)
}

/// Checks moving outward the loops of `band` in which every dependence has distance 0. Their relative order is kept.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::permute, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<9xf32>, %x: f32) {
///        affine.for %time = 0 to 8 {
///          affine.for %j = 0 to 9 {
///            affine.store %x, %A[%j] : memref<9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let band = loops::all(&module, module.root());
/// permute::check_sink_sequential(&module, &Analysis::new(&module), &band).unwrap().apply(&mut module);
/// assert_eq!(band[1].upper_bound(&module).map.as_const(), Some(8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_sink_sequential(module: &Module, analysis: &Analysis, band: &[AffineFor]) -> Result<Permutation, Refusal> {
    let band = loops::leading(module, band, band.len())?;
    if band.len() == 1 || !module.results(band[0].0).is_empty() {
        return Err(Refusal::NothingToDo);
    }
    let mut sequential = vec![false; band.len()];
    Nest::deduplicated(module, analysis, band[0]).each_pair(|pair| {
        let mut distances = vec![Interval::ANY; band.len()];
        for (level, sequential) in sequential.iter_mut().enumerate() {
            distances[level] = Interval::POSITIVE;
            *sequential = *sequential || pair.may_have(&distances);
            distances[level] = Interval::ANY;
        }
        Ok(())
    })?;
    let moves_before = |a: usize, b: usize| (sequential[a], a) < (sequential[b], b);
    let position = |level| (0..band.len()).filter(|&other| moves_before(other, level)).count();
    // Only loops with distance 0 move outward, so every dependence keeps its direction.
    plan(module, band, &(0..band.len()).map(position).collect::<Vec<_>>())
}

fn plan(module: &Module, band: &[AffineFor], positions: &[usize]) -> Result<Permutation, Refusal> {
    if !(0..band.len()).all(|position| positions.contains(&position)) {
        return Err(Refusal::unsuitable(module, band[0].0, "was given positions that are not a permutation"));
    } else if positions.is_sorted() {
        return Err(Refusal::NothingToDo);
    }
    let bounds = band.iter().map(|&target| Bounds::of(module, target)).collect::<Result<Vec<_>, _>>()?;
    let mut ranges = Ranges::new(module);
    let mut guarded = 0;
    for (level, &target) in band.iter().enumerate() {
        for crossed in (0..level).filter(|&outer| positions[outer] > positions[level]) {
            if loops::bound_operands(module, target).contains(&band[crossed].iv(module)) {
                return Err(Refusal::VaryingBound(Site::new(module, target.0)));
            }
            let is_computed_anyway = |expr| bounds[0].exprs().any(|first| first == expr);
            let is_safe = bounds[level].exprs().all(|expr| is_computed_anyway(expr) || ranges.is_safe(expr));
            if !is_safe && !ranges.always_runs(&bounds[crossed]) {
                guarded = guarded.max(crossed + 1);
            }
        }
    }
    loops::require_rectangular(module, &band[..guarded]).map_err(|_| Refusal::Overflow)?;
    Ok(Permutation {
        band: band.into(),
        positions: positions.to_vec(),
        guard: bounds[..guarded].to_vec(),
        reductions: Vec::new(),
    })
}

impl Plan for Permutation {
    /// The loop ops stay in place with their `iter_args`. Only their bounds, steps and induction variables are
    /// exchanged.
    fn apply(self, module: &mut Module) {
        self.reductions.iter().for_each(|reduction| reduction.drop_flags(module));
        loops::guard_loop(module, self.band[0], &self.guard);
        let header = |target: &AffineFor| {
            (
                ValueMap::copy_of(target.lower_bound(module)),
                ValueMap::copy_of(target.upper_bound(module)),
                target.step(module),
            )
        };
        let headers: Vec<_> = self.band.iter().map(header).collect();
        for ((lower, upper, step), &position) in headers.iter().zip(&self.positions) {
            self.band[position].set_bounds(module, lower.applied(), upper.applied());
            self.band[position].set_step(module, *step);
        }
        let uses: Vec<_> = self.band.iter().map(|target| Uses::of(module, target.iv(module))).collect();
        for (uses, &position) in uses.into_iter().zip(&self.positions) {
            uses.assign(module, self.band[position].iv(module));
        }
    }
}

pub(crate) fn run(context: &mut Context) {
    let positions: Vec<_> =
        context.step.list("permutation-map").into_iter().map(|position| position as usize).collect();
    context.on_loops(loops::outermost, |module, analysis, root| {
        check(module, analysis, &loops::band(module, root), &positions)
    });
}

pub(crate) fn run_sink_sequential(context: &mut Context) {
    context.on_loops(loops::outermost, |module, analysis, root| {
        check_sink_sequential(module, analysis, &loops::band(module, root))
    });
}
