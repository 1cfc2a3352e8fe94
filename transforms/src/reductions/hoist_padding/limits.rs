//! Finds an upper bound on the trip count of an inner loop that holds in every iteration of the loops around it.
//!
//! Values defined in the nest are replaced by their own bounds, one at a time, until none is left. This works through
//! induction variables, minima, maxima and linear arithmetic, and fails on anything else.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::scf::ScfFor;
use loopcheck_ir::{AffineOp, Builder, Module, OpId, OpKind, ValueId};
use smallvec::smallvec;

use crate::bounds::Bounds;
use crate::expr::{self, Atom, Expr, Exprs};
use crate::range::{Ranges, linear_arithmetic};

/// The most substitutions for one bound. Each `affine.min` or `affine.max` multiplies the alternatives to try.
const STEP_LIMIT: u32 = 256;

/// An upper bound on a loop's trip count, in terms of values from outside the nest.
#[derive(Debug)]
pub enum MaxTripCount {
    Static(i64),
    /// The trip count of a loop from the minimum of `lower` to the maximum of `upper`.
    Between {
        lower: Vec<Expr>,
        upper: Vec<Expr>,
        step: Expr,
    },
}

struct Search<'m> {
    module: &'m Module,
    root: OpId,
    steps_left: u32,
}

impl MaxTripCount {
    /// Bounds the trip count of `target`, which is `root` or is nested in it.
    pub fn of(module: &Module, root: OpId, target: ScfFor) -> Option<Self> {
        let [lower, upper, step] = [0, 1, 2].map(|operand| Expr::of(module, module.operands(target.0)[operand]));
        let search = || Search { module, root, steps_left: STEP_LIMIT };
        let spans = upper.minus(&lower).ok().and_then(|span| search().limits(&span, 1));
        if let Some((span, step)) = spans.as_deref().and_then(largest_constant).zip(step.as_const()) {
            return Some(Self::Static(expr::divide(AffineOp::CeilDiv, span.max(0), step.max(1))));
        }
        let is_fixed =
            !step.any_value(&mut |value| module.defined_inside(value, root)) && Ranges::new(module).is_safe(&step);
        let step = if is_fixed { step } else { 1.into() };
        Some(Self::Between { lower: search().computable(&lower, -1)?, upper: search().computable(&upper, 1)?, step })
    }

    pub fn emit(&self, builder: &mut Builder) -> Mixed {
        let (lower, upper, step) = match self {
            Self::Static(trips) => return Mixed::Static(*trips),
            Self::Between { lower, upper, step } => (lower, upper, step),
        };
        let lower = expr::min_or_max(builder, OpKind::AffineMin, lower);
        let upper = expr::min_or_max(builder, OpKind::AffineMax, upper);
        // The step is clamped to 1, because a loop that is never reached may have any step.
        let step = match step.as_const() {
            Some(step) => builder.const_index(step.max(1)),
            None => expr::min_or_max(builder, OpKind::AffineMax, &[step.clone(), 1.into()]),
        };
        let (runs, zero) = (builder.cmpi(IntPredicate::Slt, lower, upper), builder.const_index(0));
        let span = builder.binary(IntBinary::SubI, upper, lower);
        let trips = builder.binary(IntBinary::CeilDivUI, span, step);
        Mixed::Dynamic(builder.select(runs, trips, zero))
    }
}

fn largest_constant(limits: &[Expr]) -> Option<i64> {
    limits.iter().try_fold(i64::MIN, |largest, limit| Some(largest.max(limit.as_const()?)))
}

impl Search<'_> {
    /// Like [`Self::limits`], but the results must not overflow, since they are computed even if the loops do not run.
    fn computable(&mut self, expr: &Expr, sign: i64) -> Option<Vec<Expr>> {
        let (mut limits, mut ranges) = (self.limits(expr, sign)?, Ranges::new(self.module));
        for limit in &mut limits {
            if !ranges.is_safe(limit) && limit.constant.signum() == -sign {
                limit.constant = 0;
            }
        }
        limits.iter().all(|limit| ranges.is_safe(limit)).then(|| limits.into_vec())
    }

    /// Returns expressions that use no value of the nest and whose maximum is at least `expr`. If `sign` is -1, their
    /// minimum is at most `expr` instead.
    fn limits(&mut self, expr: &Expr, sign: i64) -> Option<Exprs> {
        let module = self.module;
        // Op results are replaced before induction variables, and inner induction variables before outer ones. That
        // lets terms cancel before they are replaced by looser bounds.
        let priority = |atom: &Atom| match *atom {
            Atom::Value(value) if module.defining_op(value).is_none() => module
                .defining_block(value)
                .and_then(|block| module.block_owner(block))
                .map_or(0, |op| module.ancestors(op).count()),
            _ => usize::MAX,
        };
        let inside = expr
            .terms()
            .iter()
            .filter(|(atom, _)| atom.any_value(&mut |value| module.defined_inside(value, self.root)));
        let Some((atom, coefficient)) = inside.max_by_key(|(atom, _)| priority(atom)) else {
            return Some(smallvec![expr.clone()]);
        };
        self.steps_left = self.steps_left.checked_sub(1)?;
        let rest = expr.minus(&Expr::default().with_new_term(atom.clone(), *coefficient)).ok()?;
        let (atom_bounds, one_suffices) = self.atom_bounds(atom, sign * coefficient.signum())?;
        let each =
            atom_bounds.iter().map(|bound| self.limits(&rest.clone().add_scaled(bound, *coefficient).ok()?, sign));
        if one_suffices {
            each.flatten()
                .min_by_key(|limits| largest_constant(limits).map_or(i64::MAX, |limit| limit.saturating_mul(sign)))
        } else {
            Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        }
    }

    /// Returns upper bounds of an atom, or lower bounds if `sign` is -1. The flag is true if each is a bound by itself,
    /// and false if only their maximum (or minimum) is.
    fn atom_bounds(&mut self, atom: &Atom, sign: i64) -> Option<(Exprs, bool)> {
        match atom {
            Atom::Value(value) => self.value_bounds(*value, sign),
            Atom::Binary(op, sides) => match (op, sides[1].as_const().filter(|&divisor| divisor > 0)?) {
                (AffineOp::Mod, divisor) => Some((smallvec![if sign > 0 { divisor - 1 } else { 0 }.into()], true)),
                (AffineOp::FloorDiv | AffineOp::CeilDiv, divisor) => {
                    let quotients =
                        self.limits(&sides[0], sign)?.into_iter().map(|limit| limit.divide(*op, divisor).ok());
                    Some((quotients.collect::<Option<_>>()?, false))
                }
                _ => None,
            },
        }
    }

    fn value_bounds(&self, value: ValueId, sign: i64) -> Option<(Exprs, bool)> {
        let module = self.module;
        let Some(op) = module.defining_op(value) else {
            let bounds = Bounds::of_iv(module, value)?;
            return Some((
                smallvec![if sign > 0 { bounds.upper[0].clone().plus(-1).ok()? } else { bounds.lower[0].clone() }],
                true,
            ));
        };
        let operands = || module.operands(op).iter().map(|&operand| Expr::of(module, operand)).collect();
        let results = || Expr::results(module, Applied::of(module, op, "map", 0)).ok();
        match module.kind(op) {
            OpKind::AffineMin => Some((results()?, sign > 0)),
            OpKind::AffineMax => Some((results()?, sign < 0)),
            OpKind::IntBinary(IntBinary::MinSI) => Some((operands(), sign > 0)),
            OpKind::IntBinary(IntBinary::MaxSI) => Some((operands(), sign < 0)),
            _ => linear_arithmetic(module, op)
                .filter(|sum| Ranges::new(module).is_safe(sum))
                .map(|sum| (smallvec![sum], true)),
        }
    }
}
