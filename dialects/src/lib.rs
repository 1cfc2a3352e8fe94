//! Descriptions of other people's dialects, and the modules that they turn a program into.
//!
//! A description says what an op or a type is in terms that the interpreter knows. It is data. The tool under test
//! always gets the program as it was written, and both sides are described only in order to run them.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod blockers;
mod describe;
mod description;
mod functions;
mod interface;
mod ops;
mod registry;
mod spirv;
mod types;

pub use blockers::{Blocker, Guess, blockers};
pub use describe::has_other_interface;
pub use description::{Invalid, Table};
pub use ops::is_from_description;
pub use registry::{Dialects, is_upstream};
pub use spirv::assumes_small_indices;
