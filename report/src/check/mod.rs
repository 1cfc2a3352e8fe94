//! The output of `loopcheck check`.

mod json;
mod junit;
mod listing;
mod lowering;
mod remarks;
mod skips;

pub use junit::Junit;
pub use listing::Listing;
