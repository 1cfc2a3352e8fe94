//! The output of `loopcheck check`.

mod json;
mod junit;
mod listing;
mod lowering;
mod progress;
mod remarks;
mod skips;

pub use junit::Junit;
pub use listing::Listing;
pub use progress::Progress;
