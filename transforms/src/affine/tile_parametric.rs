//! Tiling with sizes that are known only at run time.
//!
//! The step of an `affine.for` must be a constant, so each tile loop counts tiles from 0, and its point loop computes
//! where that tile starts. The legality check must hold for every size.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{AffineOp, Builder, Module, OpKind, Type, ValueId};
use smallvec::smallvec;

use super::tile::{insert_point_loops, require_tileable};
use crate::bounds::{Bounds, TripCount};
use crate::expr::{self, Atom, Expr};
use crate::loops::{self, Band};
use crate::pass::Context;
use crate::range::Ranges;
use crate::reduction::Reduction;
use crate::{Analysis, Plan, Refusal};

/// Sizes are clamped to this at run time, so that the end of a tile cannot overflow.
const SIZE_LIMIT: i64 = 1 << 30;

#[derive(Debug)]
pub struct ParametricTiling {
    band: Band,
    bounds: Vec<Bounds>,
    /// For each loop, its size and its trip count.
    counts: Vec<(ValueId, TripCount)>,
    needs_guard: bool,
    reductions: Vec<Reduction>,
}

/// Checks tiling `band` with one size for each loop: an `index` from the function's top level.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::tile_parametric, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%size: index, %A: memref<9xf32>, %x: f32) {
///        affine.for %i = 0 to 9 {
///          affine.store %x, %A[%i] : memref<9xf32>
///        }
///        return
///      }",
/// )?;
/// let size = module.arguments(module.body(module.functions()[0].0))[0];
/// let band = loops::outermost(&module, module.root());
/// tile_parametric::check(&module, &Analysis::new(&module), &band, &[size]).unwrap().apply(&mut module);
/// assert_eq!(loops::band(&module, band[0]).len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(
    module: &Module,
    analysis: &Analysis,
    band: &[AffineFor],
    sizes: &[ValueId],
) -> Result<ParametricTiling, Refusal> {
    let band = loops::leading(module, band, sizes.len())?;
    loops::require_rectangular(module, band)?;
    let mut plan = ParametricTiling {
        band: band.into(),
        bounds: Vec::new(),
        counts: Vec::new(),
        needs_guard: false,
        reductions: Vec::new(),
    };
    let mut ranges = Ranges::new(module);
    for (&target, &size) in band.iter().zip(sizes) {
        if !expr::is_top_level(module, size) || module.type_of(size) != Type::Index {
            return Err(Refusal::unsuitable(
                module,
                target.0,
                "needs a size that is an index from the function's top level",
            ));
        }
        let bounds = Bounds::of(module, target)?;
        let span = bounds.step.checked_mul(SIZE_LIMIT).filter(|&span| span < 1 << 60);
        if !span.is_some_and(|span| ranges.can_add_to_iv(&bounds, span)) {
            return Err(Refusal::Overflow);
        }
        let count = TripCount::new(module, target.0, &bounds)?;
        plan.needs_guard |= !count.is_safe(&mut ranges);
        plan.counts.push((size, count));
        plan.bounds.push(bounds);
    }
    let blocked: Vec<_> = band.iter().map(|&target| (target, i64::MAX)).collect();
    plan.reductions = require_tileable(module, analysis, &blocked)?;
    Ok(plan)
}

impl Plan for ParametricTiling {
    fn apply(self, module: &mut Module) {
        let root = self.band[0];
        self.reductions.iter().for_each(|reduction| reduction.drop_flags(module));
        if self.needs_guard {
            loops::guard_loop(module, root, &self.bounds);
        }
        let mut builder = Builder::before(module, root.0);
        let (mut tiles, mut points) = (Vec::new(), Vec::new());
        for ((target, mut bounds), (size, count)) in self.band.iter().zip(self.bounds).zip(self.counts) {
            let (first, trips) = count.emit(&mut builder);
            let positive = expr::min_or_max(&mut builder, OpKind::AffineMax, &[size.into(), 1.into()]);
            let size =
                Expr::from(expr::min_or_max(&mut builder, OpKind::AffineMin, &[positive.into(), SIZE_LIMIT.into()]));
            let count = |trips| Expr::default().with_new_term(Atom::binary(AffineOp::CeilDiv, trips, size.clone()), 1);
            tiles.push(Bounds { lower: smallvec![0.into()], upper: trips.into_iter().map(count).collect(), step: 1 });
            let [start, end] = [0, 1].map(|ahead| {
                let skipped = Atom::binary(AffineOp::Mul, Expr::offset(target.iv(&builder), ahead), size.clone());
                first.clone().with_new_term(skipped, bounds.step)
            });
            bounds.lower = smallvec![start];
            bounds.upper.insert(0, end);
            points.push(bounds);
        }
        insert_point_loops(module, &self.band, points.iter());
        tiles.iter().zip(&self.band).for_each(|(tiles, &target)| tiles.assign_to(module, target));
    }
}

pub(crate) fn run(context: &mut Context) {
    context.on_loops(loops::outermost, |module, analysis, root| {
        let function = module.ancestors(root.0).find(|&op| module.kind(op) == OpKind::Func);
        let arguments = function.map_or(&[][..], |function| module.arguments(module.body(function)));
        let band = loops::band(module, root);
        let leading =
            arguments.iter().take(band.len()).take_while(|&&argument| module.type_of(argument) == Type::Index);
        match leading.count() {
            0 => Err(Refusal::unsuitable(
                module,
                root.0,
                "is in a function with no leading index argument to use as a size",
            )),
            count => check(module, analysis, &band, &arguments[..count]),
        }
    });
}
