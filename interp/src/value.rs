//! The values that go into a run and come out of it.

use loopcheck_ir::FloatKind;

/// An integer, `index` or float. Its type is known from the IR, not held here.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Scalar {
    /// An integer sign-extended from its width, or the bit pattern of a float.
    pub(crate) bits: u64,
    /// The low byte holds the flags, such as poison, so that an op can propagate them with one `|`. In a run with exact
    /// floats, the higher bits hold the residue.
    pub(crate) tag: u64,
}

pub(crate) const POISON: u8 = 1;
pub(crate) const UNINITIALISED: u8 = 2;
pub(crate) const ORDER_DEPENDENT: u8 = 4;
const SYMBOLIC: u8 = 8;

/// The bit of a tag above the residue. See [`Scalar::has_unspecified_sign`].
pub(crate) const UNSPECIFIED_SIGN: u64 = 1 << 63;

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

    /// Whether the value is poison or was computed from uninitialised memory. Its bits are then meaningless.
    #[inline(always)]
    pub fn is_poison(self) -> bool {
        self.flags() & (POISON | UNINITIALISED) != 0
    }

    /// Whether the value is poison because it comes from memory that was never written.
    pub fn is_uninitialised(self) -> bool {
        self.flags() & UNINITIALISED != 0
    }

    /// Whether another legal order of a reduction or of atomic updates could give a different value.
    #[inline]
    pub fn is_order_dependent(self) -> bool {
        self.flags() & ORDER_DEPENDENT != 0
    }

    pub(crate) fn symbolic(id: u32) -> Self {
        Self { bits: 0, tag: (u64::from(id) + 1) << 8 | u64::from(SYMBOLIC) }
    }

    /// Whether the value depends on the data of a [symbolic run](crate::symbolic). Its bits are then meaningless.
    #[inline(always)]
    pub fn is_symbolic(self) -> bool {
        self.flags() & SYMBOLIC != 0
    }

    /// A fingerprint that is set by a run with [`Options::exact_floats`](crate::Options::exact_floats). For a float, it
    /// identifies the value that arithmetic without rounding gives, so it is the same for any order of evaluation. For
    /// an integer, it identifies the floats that the integer was computed from, and is 0 if there are none.
    pub fn residue(self) -> u64 {
        (self.tag & !UNSPECIFIED_SIGN) >> 8
    }

    /// Whether this is a NaN that arithmetic made, a zero that may have either sign, or the bits of one of those. The
    /// payload of such a NaN is unspecified too. Only a run with exact floats sets this.
    pub fn has_unspecified_sign(self) -> bool {
        self.tag & UNSPECIFIED_SIGN != 0
    }

    #[inline(always)]
    pub(crate) fn flags(self) -> u8 {
        self.tag as u8
    }

    pub(crate) fn without_flags(self) -> Self {
        Self { bits: self.bits, tag: self.tag >> 8 << 8 }
    }

    #[inline(always)]
    pub(crate) fn with_flags(self, flags: u8) -> Self {
        Self { bits: self.bits, tag: self.tag | u64::from(flags) }
    }
}

/// The elements of a tensor, a vector or a memref. A memref of vectors has their dimensions last.
/// Scalars that have [parts](loopcheck_ir::Type::parts) have those as one more dimension, so even one of them is an array.
pub type Array = ndarray::ArrayD<Scalar>;

/// The arguments of one call.
pub type Input = Vec<Argument>;

#[derive(Clone, PartialEq, Debug)]
pub enum Value {
    Scalar(Scalar),
    Array(Array),
}

/// One argument of the entry function. The function's signature decides whether an array becomes a tensor, a vector or
/// the contents of a new buffer, and gives that buffer's layout.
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
