//! The values that go into a run and come out of it.

use loopcheck_ir::FloatKind;

/// An integer, `index` or float. Its type is known from the IR, not held here.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Scalar {
    /// An integer sign-extended from its width, or the bit pattern of a float.
    pub(crate) bits: u64,
    /// The flags in the low byte, so that an op passes them on with one `|`. Above them, in a run with
    /// exact floats, the residue.
    pub(crate) tag: u64,
}

pub(crate) const POISON: u8 = 1;
pub(crate) const UNINITIALISED: u8 = 2;
pub(crate) const ORDER_DEPENDENT: u8 = 4;

impl Scalar {
    pub const POISON: Self = Self { bits: 0, tag: POISON as u64 };
    pub const UNINITIALISED: Self = Self { bits: 0, tag: UNINITIALISED as u64 };

    /// `bits` is encoded as in `Attr::Int` or `Attr::Float`.
    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Self {
        Self { bits, tag: 0 }
    }

    /// `value`, wrapped to `width` bits.
    #[inline(always)]
    pub fn int(value: i64, width: u32) -> Self {
        let unused = 64 - width;
        Self::index(value.wrapping_shl(unused).wrapping_shr(unused))
    }

    #[inline(always)]
    pub fn index(value: i64) -> Self {
        Self::from_bits(value as u64)
    }

    #[inline(always)]
    pub fn bool(value: bool) -> Self {
        Self::index(-i64::from(value))
    }

    #[inline(always)]
    pub fn float(value: f64, kind: FloatKind) -> Self {
        Self::from_bits(kind.round(value))
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// An integer read as signed, so that `true` is -1.
    #[inline(always)]
    pub fn signed(self) -> i64 {
        self.bits as i64
    }

    #[inline(always)]
    pub fn unsigned(self, width: u32) -> u64 {
        self.bits & u64::MAX.wrapping_shr(64 - width)
    }

    /// Poison, or computed from uninitialised memory: the bits mean nothing.
    #[inline(always)]
    pub fn is_poison(self) -> bool {
        self.flags() & (POISON | UNINITIALISED) != 0
    }

    /// The kind of poison that comes from memory that nothing wrote.
    pub fn is_uninitialised(self) -> bool {
        self.flags() & UNINITIALISED != 0
    }

    /// The bits are those of one legal order of a reduction or of atomics, and another order gives others.
    #[inline]
    pub fn is_order_dependent(self) -> bool {
        self.flags() & ORDER_DEPENDENT != 0
    }

    /// After a run with [`Options::exact_floats`](crate::Options::exact_floats): for a float, a fingerprint
    /// of the value that arithmetic without rounding gives, equal for any order of evaluation; for an
    /// integer, a fingerprint of the floats that it was computed from, or 0 if there are none.
    pub fn residue(self) -> u64 {
        self.tag >> 8
    }

    #[inline(always)]
    pub(crate) fn flags(self) -> u8 {
        self.tag as u8
    }

    #[inline(always)]
    pub(crate) fn with_flags(self, flags: u8) -> Self {
        Self { bits: self.bits, tag: self.tag | u64::from(flags) }
    }
}

/// The elements of a tensor, a vector or a memref. A memref of vectors has their dimensions last.
pub type Array = ndarray::ArrayD<Scalar>;

#[derive(Clone, PartialEq, Debug)]
pub enum Value {
    Scalar(Scalar),
    Array(Array),
}

/// What a function gets for one argument. The signature says whether an array is a tensor, a vector
/// or the contents of a fresh buffer, and gives that buffer's layout.
#[derive(Clone, PartialEq, Debug)]
pub enum Argument {
    Value(Value),
    /// The memref of the earlier argument at this position.
    SameBuffer(usize),
}

impl From<Scalar> for Argument {
    fn from(scalar: Scalar) -> Self {
        Self::Value(Value::Scalar(scalar))
    }
}

impl From<Array> for Argument {
    fn from(array: Array) -> Self {
        Self::Value(Value::Array(array))
    }
}
