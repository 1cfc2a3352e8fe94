//! Bounds the value of an integer term, read as signed, wherever it is not poison.
//!
//! The bounds hold whatever value an op with UB is given, since that op may stand in a branch that was not taken.

use std::ops::RangeInclusive;

use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::{Cast, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::IntUnary;

use super::{Node, Operation, Term, Terms};
use crate::scalar::{ScalarOp, ScalarType};

/// At most this many parts of a term are looked at.
const VISITS: u32 = 48;

type Bounds = (i128, i128);

const FALSE: Bounds = (0, 0);
const TRUE: Bounds = (-1, -1);

fn whole(ty: Option<ScalarType>) -> Bounds {
    let width = if let Some(ScalarType::Int(width)) = ty { width } else { 64 };
    (-1 << (width - 1), (1 << (width - 1)) - 1)
}

fn is_within(inner: Bounds, outer: Bounds) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

fn product(a: Bounds, b: Bounds) -> Bounds {
    let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
    corners.into_iter().fold((i128::MAX, i128::MIN), |all, one| (all.0.min(one), all.1.max(one)))
}

/// Bounds on the result before it is wrapped to its type.
fn integer(op: IntBinary, width: u8, a: Bounds, b: Bounds) -> Option<Bounds> {
    use IntBinary::*;
    let shift = (b.0 == b.1 && (0..width.into()).contains(&b.0)).then_some(b.0 as u32);
    Some(match op {
        AddI => (a.0 + b.0, a.1 + b.1),
        SubI => (a.0 - b.1, a.1 - b.0),
        MulI => product(a, b),
        MinSI => (a.0.min(b.0), a.1.min(b.1)),
        MaxSI => (a.0.max(b.0), a.1.max(b.1)),
        AndI | MinUI => (0, [a, b].into_iter().filter(|it| it.0 >= 0).map(|it| it.1).min()?),
        OrI | XOrI | MaxUI if a.0 >= 0 && b.0 >= 0 => (0, (a.1.max(b.1) as u128 + 1).next_power_of_two() as i128 - 1),
        ShLI => (a.0 << shift?, a.1 << shift?),
        ShRUI if a.0 < 0 => (0, ((1 << width) - 1) >> shift?),
        ShRSI | ShRUI => (a.0 >> shift?, a.1 >> shift?),
        RemUI if b.0 > 0 => (0, b.1 - 1),
        RemSI if b.0 > 0 => (if a.0 < 0 { 1 - b.1 } else { 0 }, b.1 - 1),
        DivSI | DivUI | FloorDivSI if a.0 >= 0 && b.0 > 0 => (a.0 / b.1, a.1 / b.0),
        _ => return None,
    })
}

fn affine(op: AffineOp, a: Bounds, b: Bounds) -> Option<Bounds> {
    Some(match op {
        AffineOp::Add => (a.0 + b.0, a.1 + b.1),
        AffineOp::Mul => product(a, b),
        AffineOp::Mod if b.0 > 0 => (0, b.1 - 1),
        AffineOp::FloorDiv if b.0 > 0 && b.0 == b.1 => (a.0.div_euclid(b.0), a.1.div_euclid(b.0)),
        AffineOp::CeilDiv if b.0 > 0 && b.0 == b.1 => (-(-a.0).div_euclid(b.0), -(-a.1).div_euclid(b.0)),
        _ => return None,
    })
}

fn comparison(predicate: IntPredicate, a: Bounds, b: Bounds) -> Option<Bounds> {
    use IntPredicate::*;
    let (is_below, is_above) = (a.1 < b.0, a.0 > b.1);
    let (holds, fails) = match predicate {
        Eq => (false, is_below || is_above),
        Ne => (is_below || is_above, false),
        Ult | Ule | Ugt | Uge if a.0 < 0 || b.0 < 0 => return None,
        Slt | Ult => (is_below, a.0 >= b.1),
        Sle | Ule => (a.1 <= b.0, is_above),
        Sgt | Ugt => (is_above, a.1 <= b.0),
        Sge | Uge => (a.0 >= b.1, is_below),
    };
    (holds || fails).then_some(if holds { TRUE } else { FALSE })
}

fn cannot_trap(op: ScalarOp, a: Bounds, b: Bounds) -> bool {
    match op {
        ScalarOp::Int(IntBinary::IPowI, ..) => b.0 >= 0,
        ScalarOp::Int(..) => b.0 > 0 || b.1 < -1,
        ScalarOp::Affine(op @ (AffineOp::Add | AffineOp::Mul)) => {
            affine(op, a, b).is_some_and(|exact| is_within(exact, whole(None)))
        }
        _ => b.0 > 0,
    }
}

impl Terms {
    pub fn range(&self, term: Term) -> RangeInclusive<i64> {
        let (least, greatest) = self.bounds(term, &mut { VISITS });
        least as i64..=greatest as i64
    }

    /// Whether an `i1` is seen to be false for all data, and never poison.
    pub fn is_never(&self, condition: Term) -> bool {
        !self.may_be_poison(condition) && self.range(condition) == (0..=0)
    }

    fn bounds(&self, term: Term, visits: &mut u32) -> Bounds {
        let (ty, all) = (self.type_of(term), whole(self.type_of(term)));
        let found = match self.node(term) {
            Node::Constant(value) => Some((value.signed().into(), value.signed().into())),
            Node::Apply(operation, operands) if *visits > 0 && !matches!(ty, Some(ScalarType::Float(_))) => {
                *visits -= 1;
                self.bounds_of_result(operation, operands, visits)
            }
            _ => None,
        };
        found.filter(|&found| is_within(found, all)).unwrap_or(all)
    }

    fn bounds_of_result(&self, operation: Operation, [a, b, c]: [Term; 3], visits: &mut u32) -> Option<Bounds> {
        let mut of = |operand| self.bounds(operand, visits);
        match operation.op {
            op if operation.is_trap => (cannot_trap(op, of(a), of(b)) && !self.may_be_poison(b)).then_some(FALSE),
            ScalarOp::Int(op, width, _) => integer(op, width, of(a), of(b)),
            ScalarOp::Affine(op) => affine(op, of(a), of(b)),
            ScalarOp::CmpI(predicate) => comparison(predicate, of(a), of(b)),
            ScalarOp::IntUnary(IntUnary::Ctlz | IntUnary::Cttz | IntUnary::Ctpop, width) => Some((0, width.into())),
            ScalarOp::Select => Some((of(b), of(c))).map(|(b, c)| (b.0.min(c.0), b.1.max(c.1))),
            ScalarOp::Cast(cast) => match cast.op {
                Cast::ExtSI | Cast::IndexCast | Cast::TruncI => Some(of(a)),
                Cast::ExtUI | Cast::IndexCastUI => {
                    Some(of(a)).filter(|it| it.0 >= 0).or(Some((0, (1 << cast.from.width()) - 1)))
                }
                _ => None,
            },
            _ => None,
        }
    }
}
