//! The options of the parser.

use crate::Release;

pub const DEFAULT_MAX_NESTING: u32 = 200;

#[derive(Clone, Copy, Debug)]
pub struct ParseOptions {
    /// The release that printed the text, if that is known. What had to be assumed is in `Module::warnings`.
    pub release: Option<Release>,
    /// The limit on the nesting of regions. It also applies, separately, to the combined nesting of attributes, types
    /// and parentheses. Each level uses stack, both in the parser and in any code that walks the module.
    pub max_nesting: u32,
    /// The number of the text's first line, which is not 1 for a chunk of a file.
    pub first_line: u32,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self { release: None, max_nesting: DEFAULT_MAX_NESTING, first_line: 1 }
    }
}
