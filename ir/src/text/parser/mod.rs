//! The state of the parser, and how it reads a file and an op.

mod file;
mod operands;
mod regions;
mod values;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{AffineMap, Attr, BlockId, Diagnostic, Module, OpId, Release, Type, ValueId};

pub(crate) type Parsed<T = ()> = Result<T, Box<Diagnostic>>;
pub(crate) type Uses<'t> = SmallVec<[Use<'t>; 4]>;
/// Arguments of an entry block that the op's own syntax names.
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

/// What an alias stands for, with the size and depth of that once all aliases in it are expanded.
#[derive(Clone)]
pub(super) struct Alias {
    pub value: Attr,
    pub size: usize,
    pub depth: u32,
}

/// The blocks of the region being read, each with where it was first mentioned if it is not defined yet.
type Labels<'t> = FxHashMap<&'t str, (BlockId, Option<usize>)>;

#[derive(Default)]
pub(crate) struct Parser<'t> {
    pub(super) text: &'t str,
    pub cursor: Cursor,
    pub module: Module,
    /// The type that the latest attribute was written with, which an opaque attribute does not hold.
    pub attr_type: Option<Type>,
    pub(super) aliases: FxHashMap<&'t str, Alias>,
    pub(super) alias_types: FxHashMap<&'t str, Type>,
    pub(super) attr_names: FxHashMap<&'t str, &'static str>,
    pub(super) maps: FxHashMap<&'t str, AffineMap>,
    pub(super) shaped_types: FxHashMap<&'t str, Type>,
    pub(super) nesting: u32,
    pub(super) deepest: u32,
    pub(super) expansion: usize,
    /// Ops in generic form that hold reduction kinds by number.
    pub(super) numbered: Vec<OpId>,
    /// A release whose spelling was seen.
    pub(super) evidence: Option<Release>,
    region_depth: u32,
    /// The first of a name's values, which have consecutive ids, and their count.
    values: FxHashMap<&'t str, (ValueId, u32)>,
    /// The keys of `values`, in the order of their definition.
    in_scope: Vec<&'t str>,
    /// Stand-ins for values that were used before their definition.
    forward: FxHashMap<(&'t str, u32), (ValueId, usize)>,
    labels: Labels<'t>,
}

impl<'t> Parser<'t> {
    pub(super) fn new(text: &'t str, release: Option<Release>) -> Self {
        let mut parser = Self { text, cursor: Cursor { line: 1, ..Cursor::default() }, ..Self::default() };
        parser.module.release = release;
        parser.advance(0);
        parser
    }

    /// An attribute that is written out in this crate.
    pub fn constant(text: &'t str) -> Attr {
        Self::new(text, None).attr().expect("a well-formed attribute")
    }
}
