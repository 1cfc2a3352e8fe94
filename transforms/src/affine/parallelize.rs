//! Turns a loop whose iterations are independent into an `affine.parallel`, with its reductions.
//!
//! `affine.parallel` takes no initial values, so each one is combined with the loop's result afterwards. That reorders
//! sums and products of floats, as upstream's transform does.

use loopcheck_ir::dialect::affine::{AffineFor, GroupedBounds};
use loopcheck_ir::dialect::arith::{AtomicKind, Cast, IntPredicate};
use loopcheck_ir::{Attr, Builder, Module, Point, Type};

use crate::dependence::require_parallel;
use crate::expr::ValueMap;
use crate::loops::{self, Values};
use crate::pass::Context;
use crate::reduction::Reduction;
use crate::{Analysis, Plan, Refusal};

#[derive(Debug)]
pub struct Parallelization {
    target: AffineFor,
    reductions: Vec<Reduction>,
}

/// Checks running the iterations of `target` in parallel. Its `iter_args` must be reductions.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Refusal, affine::parallelize, loops};
/// let module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<9xf32>, %x: f32) {
///        affine.for %time = 0 to 8 {
///          affine.for %j = 0 to 9 {
///            affine.store %x, %A[%j] : memref<9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let (band, analysis) = (loops::all(&module, module.root()), Analysis::new(&module));
/// assert!(matches!(parallelize::check(&module, &analysis, band[0]), Err(Refusal::Dependence { .. })));
/// assert!(parallelize::check(&module, &analysis, band[1]).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, target: AffineFor) -> Result<Parallelization, Refusal> {
    use AtomicKind::*;
    let reductions = Reduction::all(module, target)?;
    for reduction in &reductions {
        let has_kind = matches!(reduction.kind, AddF | MulF | MaximumF | MinimumF | AddI | MulI | AndI | OrI);
        if !has_kind || !matches!(reduction.identity.ty(), Some(Type::Int(_) | Type::Float(_))) {
            return Err(Refusal::unsuitable(
                module,
                reduction.combiners[0],
                "is not a reduction that `affine.parallel` allows on this type",
            ));
        }
    }
    require_parallel(module, analysis, target, 1)?;
    Ok(Parallelization { target, reductions })
}

impl Plan for Parallelization {
    fn apply(self, module: &mut Module) {
        let target = self.target;
        let (body, end) = (module.body(target.0), loops::terminator(module, target));
        let inits = Values::from_slice(target.inits(module));
        let mut kinds: Vec<_> =
            self.reductions.iter().map(|reduction| reduction.kind).zip(module.types_of(&inits)).collect();
        for (position, reduction) in self.reductions.iter().enumerate() {
            yield_contribution(module, target, position, reduction);
        }
        // An `affine.parallel` sum starts from +0.0, so it never gives -0.0. The original sum does if its initial value
        // and all its terms are -0.0. An extra `andi` reduction detects that case.
        let mut yielded = Values::from_slice(module.operands(end));
        let mut flags = vec![None; inits.len()];
        for (position, reduction) in self.reductions.iter().enumerate() {
            let may_be_negative_zero =
                module.constant_attr(inits[position]).is_none_or(|init| *init == reduction.identity);
            if let (AtomicKind::AddF, &Attr::Float(bits, float), true) =
                (reduction.kind, &reduction.identity, may_be_negative_zero)
            {
                let (mut builder, integer) = (Builder::before(module, end), Type::Int(float.width()));
                let term = builder.cast(Cast::Bitcast, yielded[position], integer);
                let negative_zero = builder.const_int(bits as i64, integer);
                flags[position] = Some(yielded.len());
                yielded.push(builder.cmpi(IntPredicate::Eq, term, negative_zero));
                kinds.push((AtomicKind::AndI, Type::I1));
            }
        }
        module.set_operands(end, &yielded);

        let (step, written) =
            (target.step(module), [target.lower_bound(module), target.upper_bound(module)].map(ValueMap::copy_of));
        let [lower, upper] = written
            .each_ref()
            .map(|bound| GroupedBounds { applied: bound.applied(), group_sizes: vec![bound.map.results.len() as i64] });
        let mut builder = Builder::before(module, target.0);
        let parallel = builder.affine_parallel(&lower, &upper, &[step], &kinds);
        let finish = |(position, reduction): (usize, &Reduction)| {
            let results = Values::from_slice(builder.results(parallel.0));
            let combiner = builder.kind(reduction.combiners[0]);
            let combined = builder.binary(combiner, inits[position], results[position]);
            flags[position].map_or(combined, |flag| builder.select(results[flag], inits[position], combined))
        };
        let results: Values = self.reductions.iter().enumerate().map(finish).collect();
        module.replace_all_uses(target.iv(module), parallel.ivs(module)[0]);
        let inside = Point::End(module.body(parallel.0));
        module.move_body(body, inside);
        module.insert(end, inside);
        module.replace_op(target.0, &results);
    }
}

/// Makes each iteration yield its own contribution to a reduction, rather than the running result.
fn yield_contribution(module: &mut Module, target: AffineFor, position: usize, reduction: &Reduction) {
    reduction.drop_flags(module);
    let (accumulator, first) = (target.iter_args(module)[position], reduction.combiners[0]);
    if module.operands(first).contains(&accumulator) {
        let other = module.operands(first)[usize::from(module.operands(first)[0] == accumulator)];
        module.replace_op(first, &[other]);
    } else {
        let identity = Builder::before(module, target.0).constant(reduction.identity.clone());
        module.replace_all_uses(accumulator, identity);
    }
}

pub(crate) fn run(context: &mut Context) {
    let with_reductions = context.step.flag("parallel-reductions");
    context.on_loops(loops::all, |module, analysis, target| match module.results(target.0) {
        [_, ..] if !with_reductions => {
            Err(Refusal::unsuitable(module, target.0, "has iter_args, and `parallel-reductions` is off"))
        }
        _ => check(module, analysis, target),
    });
}
