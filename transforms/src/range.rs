//! Interval analysis of index expressions.
//!
//! It decides whether a transform may compute an expression that the original program did not. That is safe if no part
//! of the expression can overflow or divide by a number below 1. Conditions of enclosing branches are not used.
//!
//! A symbol may have any value. The analysis assumes only that a dynamic size is at most [`MAX_INDEX`], and that a loop
//! with symbolic bounds runs no iteration whose index exceeds that in magnitude.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{Cast, IntBinary};
use loopcheck_ir::{AffineOp, Module, OpId, OpKind, Type, ValueId};
use smallvec::SmallVec;

use crate::bounds::Bounds;
use crate::expr::{self, Atom, Expr};

const MAX_INDEX: i64 = 1 << 48;

/// The most SSA values that one [`Ranges`] analyses. Any further value is taken to be unbounded.
const VALUE_LIMIT: usize = 128;

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Interval {
    /// `i64::MIN` means that there is no lower bound.
    pub low: i64,
    /// `i64::MAX` means that there is no upper bound.
    pub high: i64,
}

impl Interval {
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);
    pub const ZERO: Self = Self::new(0, 0);
    pub const POSITIVE: Self = Self::new(1, i64::MAX);
    pub const NEGATIVE: Self = Self::new(i64::MIN, -1);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// Negates the interval. An unbounded end stays unbounded.
    pub(crate) fn negated(self) -> Self {
        let low = if self.high == i64::MAX { i64::MIN } else { self.high.saturating_neg() };
        Self::new(low, self.low.saturating_neg())
    }

    fn times(self, other: Self) -> Option<Self> {
        let [a, b] = [other.low, other.high].map(|factor| self.low.checked_mul(factor));
        let [c, d] = [other.low, other.high].map(|factor| self.high.checked_mul(factor));
        let corners = [a?, b?, c?, d?];
        Some(Self::new(corners.into_iter().min()?, corners.into_iter().max()?))
    }
}

impl std::fmt::Display for Interval {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.low, self.high) {
            (i64::MIN, i64::MAX) => write!(f, "any"),
            (i64::MIN, high) => write!(f, "<= {high}"),
            (low, i64::MAX) => write!(f, ">= {low}"),
            (low, high) if low == high => write!(f, "{low}"),
            (low, high) => write!(f, "{low} to {high}"),
        }
    }
}

/// Computes the intervals of expressions, and caches those of the SSA values in them.
pub struct Ranges<'m> {
    module: &'m Module,
    known: SmallVec<[(ValueId, Interval); 8]>,
}

impl<'m> Ranges<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, known: SmallVec::new() }
    }

    /// Returns the interval of `expr`, or `None` if computing it may be undefined for some order of its terms.
    pub fn of(&mut self, expr: &Expr) -> Option<Interval> {
        let mut sum = Interval::new(expr.constant, expr.constant);
        let (mut lowest, mut highest) = (expr.constant.min(0), expr.constant.max(0));
        for (atom, coefficient) in expr.terms() {
            let term = self.atom(atom)?.times(Interval::new(*coefficient, *coefficient))?;
            (lowest, highest) = (lowest.checked_add(term.low.min(0))?, highest.checked_add(term.high.max(0))?);
            sum = Interval::new(sum.low + term.low, sum.high + term.high);
        }
        Some(sum)
    }

    /// Whether `expr` can be computed anywhere without overflow or a division by a number below 1.
    pub fn is_safe(&mut self, expr: &Expr) -> bool {
        self.of(expr).is_some()
    }

    /// Whether `distance` can be added to every value of a loop's induction variable without overflow.
    pub fn can_add_to_iv(&mut self, bounds: &Bounds, distance: i64) -> bool {
        self.iv(bounds).high.checked_add(distance).is_some()
    }

    /// Whether a loop has at least one iteration for all values of the operands of its bounds.
    pub fn always_runs(&mut self, bounds: &Bounds) -> bool {
        let mut runs =
            |lower, upper: &Expr| upper.minus(lower).ok().and_then(|span| self.of(&span)).map(|span| span.low > 0);
        bounds.lower.iter().all(|lower| bounds.upper.iter().all(|upper| runs(lower, upper) == Some(true)))
    }

    fn atom(&mut self, atom: &Atom) -> Option<Interval> {
        let (op, lhs, rhs) = match atom {
            Atom::Value(value) => return Some(self.value(*value)),
            Atom::Binary(op, sides) => (*op, self.of(&sides[0])?, self.of(&sides[1])?),
        };
        let quotients = |dividend| [rhs.low, rhs.high].map(|divisor| expr::divide(op, dividend, divisor)).into_iter();
        match op {
            AffineOp::Mul => lhs.times(rhs),
            _ if rhs.low < 1 => None,
            AffineOp::Mod => Some(Interval::new(0, rhs.high - 1)),
            _ => Some(Interval::new(quotients(lhs.low).min()?, quotients(lhs.high).max()?)),
        }
    }

    fn value(&mut self, value: ValueId) -> Interval {
        if let Some((_, known)) = self.known.iter().find(|(other, _)| *other == value) {
            return *known;
        }
        let slot = self.known.len();
        if slot == VALUE_LIMIT {
            return Interval::ANY;
        }
        self.known.push((value, Interval::ANY));
        let found = match self.module.defining_op(value) {
            Some(op) => self.result(op),
            None => Bounds::of_iv(self.module, value).map(|bounds| self.iv(&bounds)),
        };
        self.known[slot].1 = found.unwrap_or(Interval::ANY);
        self.known[slot].1
    }

    fn result(&mut self, op: OpId) -> Option<Interval> {
        let module = self.module;
        let results = || Expr::results(module, Applied::of(module, op, "map", 0)).ok();
        match module.kind(op) {
            OpKind::AffineMin => Some(self.min_or_max(&results()?, i64::min)),
            OpKind::AffineMax => Some(self.min_or_max(&results()?, i64::max)),
            OpKind::MemRefDim | OpKind::TensorDim => Some(Interval::new(0, MAX_INDEX)),
            OpKind::Cast(Cast::IndexCast) => {
                let unused = 64u32.checked_sub(module.type_of(module.operands(op)[0]).int_width()?.max(1))?;
                Some(Interval::new(i64::MIN >> unused, i64::MAX >> unused))
            }
            _ => self.of(&linear_arithmetic(module, op)?),
        }
    }

    /// Returns the interval of the minimum or maximum of `exprs`. The original program computes them too, so one that
    /// may overflow is only taken to be unbounded.
    fn min_or_max(&mut self, exprs: &[Expr], pick: fn(i64, i64) -> i64) -> Interval {
        let each = exprs.iter().map(|expr| self.of(expr).unwrap_or(Interval::ANY));
        each.reduce(|a, b| Interval::new(pick(a.low, b.low), pick(a.high, b.high))).unwrap_or(Interval::ANY)
    }

    fn iv(&mut self, bounds: &Bounds) -> Interval {
        let (first, limit) = (self.min_or_max(&bounds.lower, i64::max), self.min_or_max(&bounds.upper, i64::min));
        let mut range = Interval::new(first.low, limit.high.saturating_sub(1).max(first.low));
        if first.high > -MAX_INDEX && limit.high > -MAX_INDEX {
            range.low = range.low.max(-MAX_INDEX);
        }
        if first.low < MAX_INDEX && limit.low < MAX_INDEX {
            range.high = range.high.min(MAX_INDEX);
        }
        range
    }
}

/// Returns the result of an `arith` or `index` op as an expression, if it is linear in the operands. The expression
/// equals the result only where the op does not wrap.
pub fn linear_arithmetic(module: &Module, op: OpId) -> Option<Expr> {
    let kind = match module.kind(op) {
        OpKind::IntBinary(kind) => kind,
        OpKind::IndexBinary(kind) => kind.as_arith(),
        _ => return None,
    };
    if module.type_of(module.result(op)) != Type::Index {
        return None;
    }
    let [lhs, rhs] = [0, 1].map(|operand| Expr::of(module, module.operands(op)[operand]));
    match (kind, lhs.as_const(), rhs.as_const()) {
        (IntBinary::AddI, ..) => lhs.add_scaled(&rhs, 1).ok(),
        (IntBinary::SubI, ..) => lhs.minus(&rhs).ok(),
        (IntBinary::MulI, _, Some(factor)) => lhs.times(factor).ok(),
        (IntBinary::MulI, Some(factor), _) => rhs.times(factor).ok(),
        _ => None,
    }
}
