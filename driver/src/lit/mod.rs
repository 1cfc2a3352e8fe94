//! Reads lit tests: their `// -----` chunks and their RUN lines.

mod chunks;
mod directives;
mod features;
mod run_lines;
mod shell;
mod skip;
mod substitutions;

pub use chunks::{Chunk, SPLIT_MARKER};
pub use features::Features;
pub use run_lines::{RunLine, RunLines};
pub use skip::{Malformed, NotRun};
