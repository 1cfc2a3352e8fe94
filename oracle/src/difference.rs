//! The first thing in which two runs differ, and where it is.
//!
//! The two runs are called source and target. When another backend is compared with the reference, the reference
//! takes the part of the source.

use loopcheck_interp::Scalar;
use loopcheck_ir::Type;

/// A value with the type that gives its bits a meaning.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct TypedScalar {
    pub value: Scalar,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LineKind {
    Printed,
    /// The record of a run of an unregistered op or a declared function.
    Event,
}

/// Something that a caller of the function can observe.
#[derive(Clone, PartialEq, Debug)]
pub enum Output {
    Result(usize),
    Argument(usize),
    Global(String),
    /// The contents that a global declares.
    InitialGlobal(String),
    /// Lines are counted from 1. `text` is the source's line, or the target's if the source has none.
    Line {
        kind: LineKind,
        number: usize,
        text: String,
    },
}

#[derive(Clone, PartialEq, Debug)]
pub struct Place {
    pub output: Output,
    /// The subscripts of an element of an array, or the position of a value in a line that has several.
    pub index: Option<Vec<usize>>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Mismatch {
    Value {
        source: TypedScalar,
        target: TypedScalar,
    },
    /// The floats are nearly equal, after a function whose last digits are up to its implementation.
    LastDigits {
        source: TypedScalar,
        target: TypedScalar,
    },
    /// The target has poison where the source has a value.
    Poison {
        source: TypedScalar,
        target: TypedScalar,
    },
    Shape {
        source: Vec<usize>,
        target: Vec<usize>,
    },
    /// One side gives a scalar and the other an array.
    Rank,
    /// The lines differ. `None` stands for a line that the side does not print.
    Text {
        source: Option<String>,
        target: Option<String>,
    },
    /// The target has no symbol for a public global of the source.
    MissingGlobal,
    /// Only the target deallocates the buffer.
    Deallocated,
    /// The target's value depends on the order of parallel work.
    TargetOrder,
    /// The lines from here to `last` have a fixed order in the source only.
    LinesUnordered {
        last: usize,
    },
    /// The source's value depends on the order of parallel work, so there is nothing to compare the target with.
    SourceOrder,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Difference {
    pub place: Place,
    pub mismatch: Mismatch,
    /// Whether both sides have the same events and printed lines, in different orders.
    pub is_reordering: bool,
}

impl Mismatch {
    pub(crate) fn is_sign_of_zero(&self) -> bool {
        let Self::Value { source, target } = self else { return false };
        let is_zero = |it: &TypedScalar| it.ty.float_kind().is_some_and(|kind| kind.to_f64(it.value.bits()) == 0.0);
        is_zero(source) && is_zero(target)
    }
}

impl From<Output> for Place {
    fn from(output: Output) -> Self {
        Self { output, index: None }
    }
}

impl Difference {
    pub(crate) fn new(place: impl Into<Place>, mismatch: Mismatch) -> Box<Self> {
        Box::new(Self { place: place.into(), mismatch, is_reordering: false })
    }
}
