//! Makes a program smaller for as long as it still shows a failure.
//!
//! `edits` proposes candidates, and `search` chooses among them by their `cost`. A candidate is offered only if it
//! verifies, has no new `flaws` and is defined on its input. Whether it still fails is the caller's to say, so nothing
//! here knows of passes or verdicts. Nothing depends on the clock or on chance either.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod case;
mod cost;
pub mod edits;
mod flaws;
mod search;
mod slice;

pub use case::TestCase;
pub use edits::Stage;
pub use search::{Candidate, Failure, Judging, Search};
pub use slice::{Observed, reaches_output, slice};
