//! The output of `loopcheck check`.

mod json;
mod junit;
mod listing;
mod remarks;

pub use junit::Junit;
pub use listing::Listing;
