//! How MLIR values are held in WGSL.
//!
//! Every scalar is an `i32` or an `i64`: an integer sign-extended from its width, a float as its bits. A driver
//! cannot apply float algebra to what it sees as integers.

use loopcheck_ir::{Attr, FloatKind, Type};

use super::Translated;
use super::small::Range;
use crate::CannotTell;

/// The WGSL integer that holds a scalar. It prints as its width, the suffix of the library's names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Word {
    Narrow,
    Wide,
}

impl Word {
    pub const ALL: [Self; 2] = [Self::Narrow, Self::Wide];

    pub fn bits(self) -> u32 {
        32 << self as u32
    }

    pub(super) fn literal(self, value: i64) -> String {
        // The smallest value has no literal, and `a--1` does not parse.
        match (self, value) {
            (Self::Narrow, _) if value as i32 == i32::MIN => "(-2147483647i - 1i)".into(),
            (Self::Narrow, _) if (value as i32) < 0 => format!("({}i)", value as i32),
            (Self::Narrow, _) => format!("{}i", value as i32),
            (Self::Wide, i64::MIN) => "(-9223372036854775807li - 1li)".into(),
            (Self::Wide, ..0) => format!("({value}li)"),
            (Self::Wide, _) => format!("{value}li"),
        }
    }
}

impl std::fmt::Display for Word {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.bits().fmt(f)
    }
}

/// A scalar type that can be held.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Num {
    pub width: u32,
    pub is_float: bool,
}

impl Num {
    pub(super) const I32: Self = Self { width: 32, is_float: false };
    pub(super) const INDEX: Self = Self { width: 64, is_float: false };

    pub fn of(ty: Type) -> Translated<Self> {
        match (ty, ty.int_width()) {
            (Type::Float(kind @ (FloatKind::F32 | FloatKind::F64)), _) => {
                Ok(Self { width: kind.width(), is_float: true })
            }
            (_, Some(width @ 1..=64)) => Ok(Self { width, is_float: false }),
            _ => Err(CannotTell::untranslatable(format!("the type {ty}"))),
        }
    }

    pub fn word(self) -> Word {
        if self.width <= 32 { Word::Narrow } else { Word::Wide }
    }

    pub(super) fn fills_word(self) -> bool {
        self.width == self.word().bits()
    }

    /// `value` as a WGSL unsigned integer, zero-extended.
    pub(super) fn unsigned(self, value: &str) -> String {
        let word = self.word();
        if self.fills_word() {
            format!("u{word}({value})")
        } else {
            format!("u{word}({value} & {})", word.literal(i64::MAX >> (63 - self.width)))
        }
    }

    /// `value` zero-extended to a signed `word`. naga would sign-extend a `u32` that is converted in one step.
    pub(super) fn zero_extended(self, value: &str, word: Word) -> String {
        format!("i{word}(u{word}({}))", self.unsigned(value))
    }

    /// `value`, a signed word, cut to this width.
    pub(super) fn wrapped(self, value: String) -> String {
        match self.word().bits() - self.width {
            0 => value,
            spare => format!("(({value}) << {spare}u) >> {spare}u"),
        }
    }
}

/// Each space has one array per [`Word`], so that a memref is plain numbers and may be chosen at run time.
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
            Self::Static(value) => f.write_str(&Word::Narrow.literal((*value).into())),
            Self::Dynamic(text) => f.write_str(text),
        }
    }
}

/// A memref. Its numbers are `i32` expressions: an address that is in bounds fits, whatever wrapped on the way.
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

#[derive(Clone, Debug)]
pub(super) enum Value {
    Scalar(String, Word),
    /// A 64-bit integer that is held in an `i32`.
    Small(String, Range),
    View(View),
}

impl Value {
    /// The word that the type of a scalar takes.
    pub fn word(&self) -> Word {
        if let Self::Scalar(_, word) = self { *word } else { Word::Wide }
    }

    /// A scalar, in [`Self::word`].
    pub fn text(&self) -> String {
        self.parts().swap_remove(0).0
    }

    /// The numbers that make up the value.
    pub fn parts(&self) -> Vec<(String, Word)> {
        match self {
            Self::Scalar(text, word) => vec![(text.clone(), *word)],
            Self::Small(text, range) if range.low == range.high => vec![(format!("i64({text})"), Word::Wide)],
            Self::Small(text, _) => vec![(format!("widen({text})"), Word::Wide)],
            Self::View(view) => {
                let parts = [&view.offset].into_iter().chain(&view.sizes).chain(&view.strides).map(ToString::to_string);
                [view.base.clone()].into_iter().chain(parts).map(|part| (part, Word::Narrow)).collect()
            }
        }
    }
}
