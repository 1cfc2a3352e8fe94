//! How MLIR values are held in WGSL.
//!
//! Every scalar is an `i32` or an `i64`. An integer is sign-extended from its width. A float is held as its bits, so
//! that a driver cannot apply inexact float rewrites to it. A vector is one scalar for each element. Tensors have no
//! representation.

use loopcheck_ir::{Attr, FloatKind, Type};

use super::Translated;
use super::narrowing::Range;
use crate::CannotTell;

/// The WGSL integer type that holds a scalar. It prints as its width, which is the suffix of names in the library.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Word {
    I32,
    I64,
}

impl Word {
    pub const ALL: [Self; 2] = [Self::I32, Self::I64];

    pub fn bits(self) -> u32 {
        32 << self as u32
    }

    pub(super) fn literal(self, value: i64) -> String {
        // The minimum has no literal in WGSL. Negative literals get parentheses because `a--1` does not parse.
        match (self, value) {
            (Self::I32, _) if value as i32 == i32::MIN => "(-2147483647i - 1i)".into(),
            (Self::I32, _) if (value as i32) < 0 => format!("({}i)", value as i32),
            (Self::I32, _) => format!("{}i", value as i32),
            (Self::I64, i64::MIN) => "(-9223372036854775807li - 1li)".into(),
            (Self::I64, ..0) => format!("({value}li)"),
            (Self::I64, _) => format!("{value}li"),
        }
    }

    /// Returns the `i64` with these two `i32` as its halves.
    pub(super) fn joined(low: &str, high: &str) -> String {
        format!("(i64({high}) << 32u) | i64(u64(u32({low})))")
    }

    /// Splits a value of this word into `i32`s, the lowest first.
    pub(super) fn halves(self, value: &str) -> Vec<String> {
        if self == Self::I32 {
            vec![value.into()]
        } else {
            vec![format!("i32({value})"), format!("i32({value} >> 32u)")]
        }
    }

    /// The float type of this width.
    pub fn float(self) -> FloatKind {
        if self == Self::I32 { FloatKind::F32 } else { FloatKind::F64 }
    }
}

impl std::fmt::Display for Word {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.bits().fmt(f)
    }
}

/// An MLIR scalar type that can be held in a [`Word`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct ScalarType {
    pub width: u32,
    pub float: Option<FloatKind>,
}

impl ScalarType {
    pub(super) const I32: Self = Self { width: 32, float: None };
    pub(super) const INDEX: Self = Self { width: 64, float: None };

    pub fn of(ty: Type) -> Translated<Self> {
        match (ty, ty.int_width()) {
            (Type::Float(kind @ (FloatKind::F16 | FloatKind::BF16 | FloatKind::F32 | FloatKind::F64)), _) => {
                Ok(Self { width: kind.width(), float: Some(kind) })
            }
            (_, Some(width @ 1..=64)) => Ok(Self { width, float: None }),
            _ => Err(CannotTell::untranslatable(format!("the type {ty}"))),
        }
    }

    pub fn word(self) -> Word {
        if self.width <= 32 { Word::I32 } else { Word::I64 }
    }

    /// Returns the scalar that a 32-bit cell holds, encoded as in `Attr::Int` and `Attr::Float`.
    pub fn of_cell(self, cell: u32) -> u64 {
        if self.float.is_some() { cell.into() } else { cell as i32 as u64 }
    }

    pub(super) fn fills_word(self) -> bool {
        self.width == self.word().bits()
    }

    /// Zero-extends `value` to the unsigned WGSL integer of its word.
    pub(super) fn unsigned(self, value: &str) -> String {
        let word = self.word();
        if self.fills_word() {
            format!("u{word}({value})")
        } else {
            format!("u{word}({value} & {})", word.literal(i64::MAX >> (63 - self.width)))
        }
    }

    /// Zero-extends `value` to the signed `word`. This takes two conversions, because naga, the shader compiler of
    /// wgpu, would sign-extend a `u32` that is converted in one step.
    pub(super) fn zero_extended(self, value: &str, word: Word) -> String {
        format!("i{word}(u{word}({}))", self.unsigned(value))
    }

    /// Truncates `value` to this type's width, and sign-extends it to the word again.
    pub(super) fn truncated(self, value: String) -> String {
        match self.word().bits() - self.width {
            0 => value,
            spare => format!("(({value}) << {spare}u) >> {spare}u"),
        }
    }
}

/// A memory space. Each has one array per [`Word`], so a memref is only a set of integers and can be selected at run
/// time, which a WGSL pointer cannot.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Space {
    Global,
    Workgroup,
}

impl Space {
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Workgroup => "workgroup",
        }
    }

    /// Returns the WGSL array of this space and word. The 32-bit global one follows a header.
    pub fn cells(self, word: Word) -> String {
        format!("{}_{word}{}", self.name(), if (self, word) == (Self::Global, Word::I32) { ".cells" } else { "" })
    }

    pub fn of(memref: Type) -> Self {
        let is_shared = |space: &Attr| matches!(space, Attr::Int(3, _) | Attr::Enum("gpu.address_space", "workgroup"));
        let space = memref.as_memref().and_then(|memref| memref.space.as_ref());
        if space.is_some_and(is_shared) { Self::Workgroup } else { Self::Global }
    }
}

/// The offset, a size or a stride of a [`View`], as an `i32`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum LayoutValue {
    Static(i32),
    /// A WGSL expression.
    Dynamic(String),
}

impl std::fmt::Display for LayoutValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Static(value) => f.write_str(&Word::I32.literal((*value).into())),
            Self::Dynamic(text) => f.write_str(text),
        }
    }
}

/// A memref. Addresses are computed in `i32`: an in-bounds address fits, even if an intermediate result wraps.
#[derive(Clone, Debug)]
pub(super) struct View {
    pub space: Space,
    pub word: Word,
    /// Where the allocation starts in the array of its space.
    pub base: String,
    pub offset: LayoutValue,
    pub sizes: Vec<LayoutValue>,
    pub strides: Vec<LayoutValue>,
}

/// The WGSL expressions that stand for an MLIR value.
#[derive(Clone, Debug)]
pub(super) enum Value {
    Scalar(String, Word),
    /// A 64-bit integer that is held in an `i32`, because it is known to lie in this range.
    Narrowed(String, Range),
    /// The elements in row-major order, each of which is one of the two above.
    Vector(Vec<Value>),
    View(View),
}

impl Value {
    /// Returns the word of a scalar's MLIR type, which is 64 bits for a narrowed value.
    pub fn word(&self) -> Word {
        if let Self::Scalar(_, word) = self { *word } else { Word::I64 }
    }

    /// Returns a scalar as an expression of type [`Self::word`].
    pub fn text(&self) -> String {
        self.parts().swap_remove(0).0
    }

    /// Returns the elements of a vector, or else the value alone.
    pub fn elements(&self) -> &[Self] {
        if let Self::Vector(elements) = self { elements } else { std::slice::from_ref(self) }
    }

    /// Returns the number that a narrowed value is known to be.
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Narrowed(_, range) = self { (range.low == range.high).then_some(range.low) } else { None }
    }

    /// Returns the expressions that make up the value: one for a scalar, and several for a vector or a memref.
    pub fn parts(&self) -> Vec<(String, Word)> {
        match self {
            Self::Scalar(text, word) => vec![(text.clone(), *word)],
            // The fault that `widen` avoids also hits a constant, if it is negative.
            Self::Narrowed(text, _) if self.as_constant() >= Some(0) => vec![(format!("i64({text})"), Word::I64)],
            Self::Narrowed(text, _) => vec![(format!("widen({text})"), Word::I64)],
            Self::Vector(elements) => elements.iter().flat_map(Self::parts).collect(),
            Self::View(view) => {
                let parts = [&view.offset].into_iter().chain(&view.sizes).chain(&view.strides).map(ToString::to_string);
                [view.base.clone()].into_iter().chain(parts).map(|part| (part, Word::I32)).collect()
            }
        }
    }
}
