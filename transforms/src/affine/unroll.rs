//! Loop unrolling. It keeps the order of all ops, so it needs no dependence check.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Builder, Mapping, Module, Point};

pub use super::split::Factor;
use super::split::Split;
use crate::expr::Expr;
use crate::loops::{self, Values};
use crate::pass::Context;
use crate::{Plan, Refusal};

#[derive(Debug)]
pub struct Unrolling(pub(super) Split);

/// Checks unrolling `target`. The iterations that are left over go to a cleanup loop.
///
/// ```
/// # use loopcheck_transforms::{Plan, affine::unroll::{self, Factor}, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<10xf32>, %x: f32) {
///        affine.for %i = 0 to 10 {
///          affine.store %x, %A[%i] : memref<10xf32>
///        }
///        return
///      }",
/// )?;
/// let target = loops::innermost(&module, module.root())[0];
/// unroll::check(&module, target, Factor::Exactly(4)).unwrap().apply(&mut module);
/// let [main, cleanup] = loops::all(&module, module.root())[..] else { panic!("two loops") };
/// assert_eq!(main.step(&module), 4);
/// assert_eq!(cleanup.lower_bound(&module).map.as_const(), Some(8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, target: AffineFor, factor: Factor) -> Result<Unrolling, Refusal> {
    let is_empty = module.first_op(module.body(target.0)) == Some(loops::terminator(module, target));
    if is_empty && module.results(target.0).is_empty() {
        return Err(Refusal::NothingToDo);
    }
    Split::new(module, target, factor).map(Unrolling)
}

impl Plan for Unrolling {
    fn apply(self, module: &mut Module) {
        let (factor, step) = (self.0.factor, self.0.step);
        let main = self.0.apply(module);
        let (iv, end) = (main.iv(module), loops::terminator(module, main));
        let statements = loops::statements(module, module.body(main.0));
        let yielded = Values::from_slice(module.operands(end));
        let mut carried = yielded.clone();
        let mut mapping = Mapping::default();
        for copy in 1..factor {
            mapping.insert_all(main.iter_args(module), &carried);
            if module.is_used(iv) {
                mapping.insert(iv, Expr::offset(iv, copy * step).materialize(&mut Builder::before(module, end)));
            }
            for &statement in &statements {
                module.clone_op(statement, Point::Before(end), &mut mapping);
            }
            // All values are mapped at once, because the loop may yield one of its own iter_args.
            carried = mapping.get_all(&yielded);
        }
        module.set_operands(end, &carried);
        main.set_step(module, factor * step);
        loops::promote_if_single(module, main);
    }
}

pub(crate) fn run(context: &mut Context) {
    let factor = match context.step.int("unroll-factor") {
        Some(limit @ 0..) if context.step.flag("unroll-up-to-factor") => Factor::UpTo(limit),
        Some(factor @ 0..) => Factor::Exactly(factor),
        _ => Factor::Full,
    };
    let avoid_cleanup = context.step.flag("cleanup-unroll");
    context.on_loops(loops::innermost, |module, _, target| match check(module, target, factor)? {
        plan if avoid_cleanup && plan.0.has_remainder() => check(module, target, Factor::Full),
        plan => Ok(plan),
    });
}
