//! Affine expressions, maps and sets, kept as they were written.
//!
//! Nothing here simplifies or evaluates them. The interpreter and the transforms each have their own code for that, so
//! that one mistake cannot affect both sides of a comparison.

use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// As in MLIR, `a - b` is held as `a + b * -1`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum AffineExpr {
    Const(i64),
    Dim(u32),
    Symbol(u32),
    Binary(AffineOp, Arc<[AffineExpr; 2]>),
}

impl AffineExpr {
    pub fn binary(op: AffineOp, lhs: Self, rhs: impl Into<Self>) -> Self {
        Self::Binary(op, Arc::new([lhs, rhs.into()]))
    }

    pub fn floor_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(AffineOp::FloorDiv, self, divisor)
    }

    pub fn modulo(self, divisor: impl Into<Self>) -> Self {
        Self::binary(AffineOp::Mod, self, divisor)
    }

    pub fn as_const(&self) -> Option<i64> {
        match self {
            Self::Const(value) => Some(*value),
            _ => None,
        }
    }

    /// Replaces each dimension and symbol by the expression that `leaf` returns for it.
    pub fn substitute(&self, leaf: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Const(_) => self.clone(),
            Self::Dim(_) | Self::Symbol(_) => leaf(self),
            Self::Binary(op, sides) => Self::binary(*op, sides[0].substitute(leaf), sides[1].substitute(leaf)),
        }
    }

    /// Whether `test` holds for this expression or any part of it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || matches!(self, Self::Binary(_, sides) if sides[0].any(test) || sides[1].any(test))
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::Const(value)
    }
}

impl<T: Into<AffineExpr>> Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        match (self, rhs.into()) {
            (only, Self::Const(0)) | (Self::Const(0), only) => only,
            (lhs, rhs) => Self::binary(AffineOp::Add, lhs, rhs),
        }
    }
}

impl<T: Into<AffineExpr>> Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        match rhs.into() {
            Self::Const(1) => self,
            rhs => Self::binary(AffineOp::Mul, self, rhs),
        }
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self.as_const().and_then(i64::checked_neg).map_or_else(|| self * -1, Self::Const)
    }
}

impl<T: Into<AffineExpr>> Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        self.add(rhs.into().neg())
    }
}

/// An op applies a map to its operands: the dimensions first, then the symbols.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    pub dims: u32,
    pub symbols: u32,
    pub results: Arc<[AffineExpr]>,
}

impl AffineMap {
    pub fn new(dims: u32, symbols: u32, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        let results: SmallVec<[AffineExpr; 4]> = results.into_iter().collect();
        Self { dims, symbols, results: results.as_slice().into() }
    }

    pub fn constant(value: i64) -> Self {
        Self { dims: 0, symbols: 0, results: Arc::new([AffineExpr::Const(value)]) }
    }

    pub fn identity(rank: u32) -> Self {
        Self { dims: rank, symbols: 0, results: (0..rank).map(AffineExpr::Dim).collect() }
    }

    pub fn inputs(&self) -> usize {
        (self.dims + self.symbols) as usize
    }

    /// The value of a map whose only result is a literal.
    pub fn as_const(&self) -> Option<i64> {
        match &*self.results {
            [only] => only.as_const(),
            _ => None,
        }
    }

    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dims).map(AffineExpr::Dim))
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    /// One result per constraint.
    pub constraints: AffineMap,
    /// One flag for each constraint: true means `== 0`, and false means `>= 0`.
    pub equalities: Arc<[bool]>,
}
