//! Bounds on the trip count of an inner loop that hold in every iteration of the loops around it.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::scf::ScfFor;
use loopcheck_ir::{AffineOp, Builder, Module, OpId, OpKind, ValueId};
use smallvec::smallvec;

use crate::bounds::Bounds;
use crate::expr::{self, Atom, Expr, Exprs};
use crate::range::{Ranges, linear_arithmetic};

/// How many values are looked into for one loop. Each `affine.min` multiplies the ways to go on.
const STEP_LIMIT: u32 = 256;

/// The most iterations that a loop can have, in terms of values from outside the nest.
#[derive(Debug)]
pub enum MostTrips {
    Static(i64),
    /// From the smallest of `lower` to the largest of `upper`.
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

impl MostTrips {
    /// `target` is `root` or stands in it.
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
        let lower = expr::extreme(builder, OpKind::AffineMin, lower);
        let upper = expr::extreme(builder, OpKind::AffineMax, upper);
        // The step of a loop that is never reached may be anything.
        let step = match step.as_const() {
            Some(step) => builder.const_index(step.max(1)),
            None => expr::extreme(builder, OpKind::AffineMax, &[step.clone(), 1.into()]),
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
    /// [`Self::limits`] that cannot overflow, since they are computed even if the loops do not run.
    fn computable(&mut self, expr: &Expr, sign: i64) -> Option<Vec<Expr>> {
        let (mut limits, mut ranges) = (self.limits(expr, sign)?, Ranges::new(self.module));
        for limit in &mut limits {
            if !ranges.is_safe(limit) && limit.constant.signum() == -sign {
                limit.constant = 0;
            }
        }
        limits.iter().all(|limit| ranges.is_safe(limit)).then(|| limits.into_vec())
    }

    /// Expressions without values of the nest, the largest of which is at least `expr`. If `sign` is -1, the
    /// smallest is at most `expr`.
    fn limits(&mut self, expr: &Expr, sign: i64) -> Option<Exprs> {
        let module = self.module;
        // Results go before induction variables, and inner ones first, so that terms cancel while they still can.
        let lateness = |atom: &Atom| match *atom {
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
        let Some((atom, coefficient)) = inside.max_by_key(|(atom, _)| lateness(atom)) else {
            return Some(smallvec![expr.clone()]);
        };
        self.steps_left = self.steps_left.checked_sub(1)?;
        let rest = expr.minus(&Expr::default().with_new(atom.clone(), *coefficient)).ok()?;
        let (standins, one_suffices) = self.standins(atom, sign * coefficient.signum())?;
        let each =
            standins.iter().map(|standin| self.limits(&rest.clone().add_scaled(standin, *coefficient).ok()?, sign));
        if one_suffices {
            each.flatten()
                .min_by_key(|limits| largest_constant(limits).map_or(i64::MAX, |limit| limit.saturating_mul(sign)))
        } else {
            Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        }
    }

    /// What limits an atom on one side, and whether each of them does so alone.
    fn standins(&mut self, atom: &Atom, sign: i64) -> Option<(Exprs, bool)> {
        match atom {
            Atom::Value(value) => self.value_standins(*value, sign),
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

    fn value_standins(&self, value: ValueId, sign: i64) -> Option<(Exprs, bool)> {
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
