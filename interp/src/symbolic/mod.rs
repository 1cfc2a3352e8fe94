//! Runs a program on symbolic data, with concrete control.
//!
//! A *symbolic* scalar has a flag, and holds the id of a [`Term`] where a run with exact floats has its residue. Its bits
//! are zero and mean nothing. The ordinary ops move it around, and `tracer` builds a new term wherever a scalar op takes one.
//!
//! Three things keep those bits from being taken for a value. `gate` lets an op see symbolic data only if it is listed as
//! able to. The flag makes every use as a condition, bound or subscript fail. And code that computes with the bits passes
//! the flag on as it does poison, which gives a symbolic scalar without a term. In each case the run ends at an [`Obstacle`].

mod bits;
mod branches;
mod gate;
mod masks;
mod operation;
mod range;
mod subscripts;
mod terms;
mod tracer;

pub use self::operation::Operation;
pub use self::terms::{Node, Term, Terms};
pub(crate) use self::tracer::Tracer;
pub use self::tracer::{Obstacle, Trace};
pub use crate::scalar::cast::{Conversion, Rounding};
pub use crate::scalar::int::IntFlags;
pub use crate::scalar::{FastMath, ScalarOp, ScalarType};
