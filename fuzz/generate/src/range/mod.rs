//! What is known about values on each of a program's inputs.
//!
//! Each input is followed on its own. So a loop up to `%n` is known to fit a buffer of `%n` cells, and an access may be
//! out of bounds on an input where its loop is empty.

mod ops;

use loopcheck_ir::{AffineOp, DYNAMIC, Type};
use smallvec::SmallVec;

pub(crate) use self::ops::result_of;

/// The number of inputs that a program is defined on.
pub(crate) const INPUTS: usize = 3;

pub(crate) type PerInput<T> = [T; INPUTS];

pub(crate) fn per_input<T>(value: impl FnMut(usize) -> T) -> PerInput<T> {
    std::array::from_fn(value)
}

/// The least and the greatest value of an integer, read as signed. For a float, the bits are known if both are equal,
/// and otherwise nothing is. For a tensor or a vector, it holds for every element.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Interval {
    pub low: i64,
    pub high: i64,
}

pub(crate) type Range = PerInput<Interval>;

impl Interval {
    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub const fn exact(value: i64) -> Self {
        Self::new(value, value)
    }

    /// Every value of the elements of `ty`.
    pub fn of(ty: Type) -> Self {
        let low = i64::MIN >> (64 - ty.scalar().int_width().unwrap_or(64).min(64));
        Self::new(low, !low)
    }

    pub fn as_exact(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn holds(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The results of a function that is monotonic in each operand. `None` if one overflows.
    fn corners(self, other: Self, apply: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let side = |lhs| Some(Self::exact(apply(lhs, other.low)?).union(Self::exact(apply(lhs, other.high)?)));
        Some(side(self.low)?.union(side(self.high)?))
    }

    /// The result of an affine op. `None` if it may overflow, or divide by a number below 1.
    pub fn affine(self, op: AffineOp, other: Self) -> Option<Self> {
        match op {
            AffineOp::Add => Some(Self::new(self.low.checked_add(other.low)?, self.high.checked_add(other.high)?)),
            AffineOp::Mul => self.corners(other, i64::checked_mul),
            _ if other.low < 1 => None,
            AffineOp::FloorDiv => self.corners(other, i64::checked_div_euclid),
            AffineOp::CeilDiv => self.corners(other, |lhs, rhs| Some(lhs.div_euclid(rhs) + i64::from(lhs % rhs != 0))),
            AffineOp::Mod => Some(match self.as_exact().zip(other.as_exact()) {
                Some((lhs, rhs)) => Self::exact(lhs.rem_euclid(rhs)),
                None => Self::new(0, other.high - 1),
            }),
        }
    }
}

/// The size of one dimension.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Size {
    pub values: PerInput<i64>,
    /// Whether the type has `?` here. It must, if the values differ.
    pub is_dynamic: bool,
}

pub(crate) type Shape = SmallVec<[Size; 3]>;

impl Size {
    pub const ONE: Self = Self::fixed(1);

    pub const fn fixed(size: i64) -> Self {
        Self { values: [size; INPUTS], is_dynamic: false }
    }

    pub const fn dynamic(values: PerInput<i64>) -> Self {
        Self { values, is_dynamic: true }
    }

    pub fn as_static(self) -> Option<i64> {
        (!self.is_dynamic).then_some(self.values[0])
    }

    pub fn smallest(self) -> i64 {
        self.values.into_iter().fold(i64::MAX, i64::min)
    }

    pub fn largest(self) -> i64 {
        self.values.into_iter().fold(i64::MIN, i64::max)
    }

    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        let values = per_input(|input| combine(self.values[input], other.values[input]));
        Self { values, is_dynamic: self.is_dynamic || other.is_dynamic }
    }

    pub fn product(sizes: &[Self]) -> Self {
        sizes.iter().fold(Self::ONE, |product, &size| product.zip(size, i64::saturating_mul))
    }

    pub fn range(self) -> Range {
        self.values.map(Interval::exact)
    }
}

/// The shape as a type has it.
pub(crate) fn dimensions(shape: &[Size]) -> SmallVec<[i64; 4]> {
    shape.iter().map(|size| size.as_static().unwrap_or(DYNAMIC)).collect()
}

pub(crate) fn fixed_shape(dimensions: &[i64]) -> Shape {
    dimensions.iter().copied().map(Size::fixed).collect()
}
