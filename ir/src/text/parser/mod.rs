//! The state of the parser. Its methods are in the submodules and in the other files of `text/`.
//!
//! The parser is recursive descent, makes one pass, and stops at the first error, unless it is to confine
//! errors to their functions.

mod file;
mod later;
mod operands;
mod recovery;
mod regions;
mod values;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{AffineMap, Attr, BlockId, Diagnostic, Module, OpId, ParseOptions, RegionId, Release, Type, ValueId};

pub(crate) type Parsed<T = ()> = Result<T, Box<Diagnostic>>;
pub(crate) type Uses<'t> = SmallVec<[Use<'t>; 4]>;
/// The arguments of an entry block, where the op's own syntax names them, as a loop does its induction variable.
pub(crate) type Arguments<'t> = SmallVec<[(Use<'t>, Type); 2]>;

/// A mention of a value: `%name` or `%name#index`.
#[derive(Clone, Copy)]
pub(crate) struct Use<'t> {
    pub name: &'t str,
    pub index: u32,
    pub position: usize,
}

impl Use<'_> {
    pub fn same_name(self, other: Use) -> bool {
        (self.name, self.index) == (other.name, other.index)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    pub position: usize,
    /// Where the previous token ended.
    pub end: usize,
    pub line: u32,
    pub line_start: usize,
}

/// The value of an alias, with its size and nesting depth after all aliases in it are expanded.
#[derive(Clone)]
pub(super) struct Alias {
    pub value: Attr,
    pub size: usize,
    pub depth: u32,
}

/// The block labels of the current region. A label that is not defined yet has the position of its first use.
type Labels<'t> = FxHashMap<&'t str, (BlockId, Option<usize>)>;

#[derive(Default)]
pub(crate) struct Parser<'t> {
    pub(super) text: &'t str,
    pub cursor: Cursor,
    pub module: Module,
    /// The type that the latest attribute was written with. An opaque attribute does not store its type.
    pub attr_type: Option<Type>,
    pub(super) aliases: FxHashMap<&'t str, Alias>,
    pub(super) alias_types: FxHashMap<&'t str, Type>,
    pub(super) attr_names: FxHashMap<&'t str, &'static str>,
    pub(super) maps: FxHashMap<&'t str, AffineMap>,
    pub(super) shaped_types: FxHashMap<&'t str, Type>,
    pub(super) nesting: u32,
    pub(super) max_nesting: u32,
    pub(super) deepest: u32,
    pub(super) expansion: usize,
    /// The ops in generic form whose reduction kinds are numbers. MLIR 19 and 22 number them differently.
    pub(super) numbered: Vec<OpId>,
    /// The release that the text must come from, if it has used a spelling that only one release prints.
    pub(super) detected_release: Option<Release>,
    /// The empty bodies that stand for those of functions with an error. It is `None` if any error ends the parse.
    pub(super) unreadable: Option<Vec<(RegionId, Diagnostic)>>,
    region_depth: u32,
    /// For each name in scope, its first value and the number of its values, which have consecutive ids.
    values: FxHashMap<&'t str, (ValueId, u32)>,
    /// The keys of `values`, in the order of their definition.
    in_scope: Vec<&'t str>,
    /// Placeholders for the values that were used before their definition, each with the position of that use.
    forward: FxHashMap<(&'t str, u32), (ValueId, usize)>,
    labels: Labels<'t>,
}

impl<'t> Parser<'t> {
    pub(super) fn new(text: &'t str, options: &ParseOptions) -> Self {
        let mut parser =
            Self { text, cursor: Cursor { line: options.first_line, ..Cursor::default() }, ..Self::default() };
        (parser.module.release, parser.max_nesting) = (options.release, options.max_nesting);
        parser.advance(0);
        parser
    }

    /// Parses an attribute from text in this crate's own tables. Panics if it is malformed.
    pub fn constant(text: &'t str) -> Attr {
        Self::new(text, &ParseOptions::default()).attr().expect("a well-formed attribute")
    }
}
