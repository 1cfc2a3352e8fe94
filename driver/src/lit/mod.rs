//! Reads lit tests: their `// -----` chunks and their RUN lines.

mod chunks;
mod run_lines;

pub use chunks::Chunk;
pub use run_lines::{UnusableFlags, flag_sets};
