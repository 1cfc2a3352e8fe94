//! Every sentence and page that a user reads: text, JSON, JUnit and HTML.
//!
//! The other crates give typed results and errors, and take no decision by looking at a message. Two kinds of text are
//! written elsewhere, beside the check that they belong to: the diagnostics of the parser and the verifier, and short
//! names for a precondition or a feature of one op, which the sentences here quote.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod advice;
pub mod campaign;
pub mod check;
mod errors;
mod evidence;
mod explanation;
pub mod gpu;
mod outcome;
pub mod passes;
mod places;
mod proof;
pub mod reduce;
pub mod replay;
pub mod run;
pub mod selftest;
mod spirv;
mod stop;
pub mod terminal;
mod tool;
mod value;
mod words;

pub use campaign::English;
pub use errors::{BAD_BACKEND, BAD_DURATION, BAD_SHARD, UNREPEATABLE, show_error};

/// Puts a result or an error of another crate into words.
pub trait Describe {
    /// One line, which starts in lower case and has no full stop, so that it can be part of a sentence.
    fn describe(&self) -> String;
}
