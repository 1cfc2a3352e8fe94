//! Normalisation, which makes a loop count from 0 in steps of 1, and promotion of a loop with one iteration.
//!
//! The new trip count is a difference of bounds. Where that could overflow for an empty loop, the loop is guarded.

use loopcheck_ir::dialect::affine::{AffineFor, AffineParallel, GroupedBounds};
use loopcheck_ir::{Builder, Module, OpId, OpKind, Point};
use smallvec::smallvec;

use crate::bounds::{Bounds, TripCount};
use crate::expr::{Atom, Expr, Exprs, ValueMap};
use crate::loops::{self, Values};
use crate::pass::Context;
use crate::range::Ranges;
use crate::reduction::parallel_init;
use crate::{Plan, Refusal};

#[derive(Debug)]
pub struct Promotion(AffineFor);

/// Checks replacing a loop that has exactly one iteration by its body.
///
/// ```
/// # use loopcheck_transforms::{Plan, affine::normalize, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8xf32>, %x: f32) {
///        affine.for %i = 3 to 5 step 4 {
///          affine.store %x, %A[%i] : memref<8xf32>
///        }
///        return
///      }",
/// )?;
/// let target = loops::all(&module, module.root())[0];
/// normalize::check_promotion(&module, target).unwrap().apply(&mut module);
/// assert!(loops::all(&module, module.root()).is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_promotion(module: &Module, target: AffineFor) -> Result<Promotion, Refusal> {
    match Bounds::of(module, target)?.trip_count() {
        Some(1) => Ok(Promotion(target)),
        Some(_) => Err(Refusal::unsuitable(module, target.0, "does not have exactly one iteration")),
        None => Err(Refusal::UnknownTripCount),
    }
}

impl Plan for Promotion {
    fn apply(self, module: &mut Module) {
        loops::promote_if_single(module, self.0);
    }
}

#[derive(Debug)]
pub struct Normalization {
    op: OpId,
    bounds: Vec<Bounds>,
    counts: Vec<TripCount>,
    needs_guard: bool,
}

/// Checks normalising `op`, an `affine.for` or `affine.parallel`.
///
/// ```
/// # use loopcheck_transforms::{Plan, affine::normalize, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<12xf32>, %x: f32) {
///        affine.for %i = 3 to 12 step 4 {
///          affine.store %x, %A[%i] : memref<12xf32>
///        }
///        return
///      }",
/// )?;
/// let target = loops::all(&module, module.root())[0];
/// normalize::check(&module, target.0).unwrap().apply(&mut module);
/// assert_eq!(target.upper_bound(&module).map.as_const(), Some(3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, op: OpId) -> Result<Normalization, Refusal> {
    let bounds = match (AffineFor::of(module, op), AffineParallel::of(module, op)) {
        (Some(target), _) => vec![Bounds::of(module, target)?],
        (_, Some(target)) => {
            super::lower::reductions(module, target)?;
            let dimensions = 0..target.ivs(module).len();
            dimensions.map(|dimension| Bounds::of_dimension(module, target, dimension)).collect::<Result<_, _>>()?
        }
        _ => return Err(Refusal::unsuitable(module, op, "is not an affine loop")),
    };
    if bounds.iter().all(|bounds| bounds.step == 1 && bounds.only_lower().and_then(Expr::as_const) == Some(0)) {
        return Err(Refusal::NothingToDo);
    }
    let counts = bounds.iter().map(|bounds| TripCount::new(module, op, bounds)).collect::<Result<Vec<_>, _>>()?;
    let mut ranges = Ranges::new(module);
    Ok(Normalization { op, needs_guard: !counts.iter().all(|count| count.is_safe(&mut ranges)), bounds, counts })
}

impl Plan for Normalization {
    fn apply(self, module: &mut Module) {
        let op = self.op;
        let mut builder = Builder::before(module, op);
        let reductions = AffineParallel::of(&builder, op).map(|target| target.reductions(&builder)).unwrap_or_default();
        let reductions: Vec<_> = reductions.into_iter().zip(builder.types_of(builder.results(op))).collect();
        if self.needs_guard {
            let starts = reductions.iter().filter_map(|&(kind, ty)| parallel_init(kind, ty));
            let mut skipped: Values = starts.map(|start| builder.constant(start)).collect();
            skipped.extend_from_slice(AffineFor::of(&builder, op).map_or(&[], |target| target.inits(&builder)));
            loops::guard(&mut builder, op, &self.bounds, &skipped);
        }
        let body = builder.body(op);
        let mut limits: Vec<Exprs> = Vec::new();
        for (dimension, (count, bounds)) in self.counts.into_iter().zip(&self.bounds).enumerate() {
            let (start, trips) = count.emit(&mut builder);
            let (iv, top) = (builder.arguments(body)[dimension], builder.start_of(body));
            loops::substitute(&mut builder, iv, &start.with_new_term(Atom::Value(iv), bounds.step), top);
            limits.push(trips);
        }
        if let Some(target) = AffineFor::of(&builder, op) {
            return Bounds { lower: smallvec![0.into()], upper: limits.remove(0), step: 1 }.assign_to(module, target);
        }
        let ones = vec![1; limits.len()];
        let lower = ValueMap::new(&builder, &vec![Expr::default(); limits.len()]);
        let upper = ValueMap::new(&builder, &limits.iter().flatten().cloned().collect::<Vec<_>>());
        let lower = GroupedBounds { applied: lower.applied(), group_sizes: ones.clone() };
        let upper = GroupedBounds {
            applied: upper.applied(),
            group_sizes: limits.iter().map(|group| group.len() as i64).collect(),
        };
        let new = builder.affine_parallel(&lower, &upper, &ones, &reductions).0;
        let new_body = module.body(new);
        for dimension in 0..ones.len() {
            module.replace_all_uses(module.arguments(body)[dimension], module.arguments(new_body)[dimension]);
        }
        while let Some(first) = module.first_op(body) {
            module.insert(first, Point::End(new_body));
        }
        module.replace_op(op, &Values::from_slice(module.results(new)));
    }
}

pub(crate) fn run(context: &mut Context) {
    let promote = context.step.flag("promote-single-iter");
    let module = &*context.module;
    for op in module.find_all(module.root(), |op| matches!(module.kind(op), OpKind::AffineFor | OpKind::AffineParallel))
    {
        let single = AffineFor::of(context.module, op).filter(|_| promote);
        match single.and_then(|target| check_promotion(context.module, target).ok()) {
            Some(promotion) => context.attempt(op, |_, _| Ok(promotion)),
            None => context.attempt(op, |module, _| check(module, op)),
        }
    }
}
