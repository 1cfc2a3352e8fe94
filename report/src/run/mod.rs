//! The output of `loopcheck run`.

mod json;
mod remarks;
mod save;
mod text;

pub use json::show_json;
pub use remarks::{error_text, warning_texts};
pub use save::{Saver, poison_warning};
pub use text::show;
