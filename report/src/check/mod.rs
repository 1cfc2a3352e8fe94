//! The output of `loopcheck check`.

mod baseline;
mod blockers;
mod gate;
mod github;
mod json;
mod junit;
mod listing;
mod lowering;
mod progress;
mod remarks;
mod skips;

pub use json::object as json_object;
pub use junit::Junit;
pub use listing::{Listing, warnings};
pub use progress::Progress;
