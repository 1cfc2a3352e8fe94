//! The syntax and the rules of each op: one row per op or family, shared by the parser, printer and verifier.
//!
//! A row has a signature ([`signature`]), and either a format ([`format`]) or a parser and a printer of its
//! own. A printer only sees ops that pass their row's checks, and returns `None` for what it cannot carry.

/// Fails a check with a message.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

mod affine;
mod arith;
mod control;
pub(crate) mod format;
mod gpu;
pub(crate) mod keywords;
mod linalg;
mod lowered;
mod memref;
mod payload;
mod scf;
mod shapes;
mod signature;
mod tensor;
mod vector;
mod vector_memory;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{AffineMap, Attr, BlockId, Module, NamedAttr, OpId, OpKind, OpState, RegionId, SymbolTable, Type, ValueId};
pub(crate) use affine::reduction_fits;
pub(crate) use arith::rare_float_width;
pub(crate) use shapes::element_count;
pub(crate) use signature::{Blocks, Spec};

pub(crate) use linalg::default_maps;

pub(crate) const SEGMENTS: &str = "operandSegmentSizes";
/// Holds the `<{...}>` of an op that has no row, which MLIR keeps apart from its other attributes.
pub(crate) const PROPERTIES: &str = "<properties>";
/// Holds the whole text of an op of a transform script.
pub(crate) const VERBATIM: &str = "<text>";

/// The error completes a sentence that starts with the op's name.
pub(crate) type Checked = Result<(), String>;
type Parse = for<'t> fn(&mut Parser<'t>, &mut OpState) -> Parsed;
type Print = fn(&mut Printer, Op) -> Option<()>;

#[derive(Clone)]
pub(crate) enum Syntax {
    Format(Vec<format::Step>),
    Custom(Parse, Print),
}

/// Ops, by their names with spaces between them, and what they share.
struct Row(String, Spec);

fn row(names: impl Into<String>, signature: &'static str, format: &'static str) -> Row {
    let mut spec = Spec::new(signature);
    spec.syntax = Syntax::Format(format::compile(&mut spec, &mut format.split_whitespace()));
    Row(names.into(), spec)
}

fn custom(names: impl Into<String>, signature: &'static str, parse: Parse, print: Print) -> Row {
    Row(names.into(), Spec { syntax: Syntax::Custom(parse, print), ..Spec::new(signature) })
}

/// The names of a family's members. Those with an earlier row of their own keep that row.
fn family<T: Copy + Into<OpKind>>(members: &[T]) -> String {
    members.iter().map(|&member| member.into().name()).collect::<Vec<_>>().join(" ")
}

impl Row {
    /// Rules beyond the signature, which may be relied on. Other ops may not have been checked yet.
    fn check(self, rules: fn(Op) -> Checked) -> Self {
        Self(self.0, Spec { rules: Some(rules), ..self.1 })
    }

    /// Rules about the symbols that the op refers to.
    fn symbols(self, rules: fn(Op, &SymbolTable) -> Checked) -> Self {
        Self(self.0, Spec { symbol_rules: Some(rules), ..self.1 })
    }

    /// Fills in what the text may leave out, in either form. The op has not been checked.
    fn infer(self, infer: fn(&mut Module, &mut OpState) -> Option<()>) -> Self {
        Self(self.0, Spec { infer: Some(infer), ..self.1 })
    }
}

static TABLE: LazyLock<FxHashMap<OpKind, Spec>> = LazyLock::new(|| {
    let dialects = [
        control::rows,
        arith::rows,
        affine::rows,
        scf::rows,
        memref::rows,
        tensor::rows,
        vector::rows,
        vector_memory::rows,
        linalg::rows,
        gpu::rows,
        lowered::rows,
    ];
    let mut specs = FxHashMap::default();
    for Row(names, spec) in dialects.into_iter().flat_map(|rows| rows()) {
        for kind in names.split_whitespace().map(OpKind::from_name) {
            specs.entry(kind).or_insert_with(|| Spec { kind, ..spec.clone() });
        }
    }
    specs
});

#[inline]
pub(crate) fn of(kind: OpKind) -> Option<&'static Spec> {
    TABLE.get(&kind)
}

/// Finds an op by its name, its name without a default dialect, or its name in MLIR 19.
pub(crate) fn named(name: &str) -> Option<&'static Spec> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Spec>> = LazyLock::new(|| {
        let full = TABLE.values().map(|spec| (spec.kind.name(), spec));
        let short = full
            .clone()
            .filter_map(|(name, spec)| Some((name.strip_prefix("func.").or(name.strip_prefix("builtin."))?, spec)));
        let old = [("bufferization.to_memref", "bufferization.to_buffer"), ("tosa.reduce_prod", "tosa.reduce_product")];
        let old = old.into_iter().filter_map(|(old, new)| Some((old, of(OpKind::from_name(new))?)));
        full.chain(short).chain(old).collect()
    });
    BY_NAME.get(name).copied()
}

impl OpState {
    pub(crate) fn get(&self, name: &str) -> Option<&Attr> {
        self.attrs.iter().find(|attr| attr.name == name).map(|attr| &attr.value)
    }

    pub(crate) fn set(&mut self, name: &'static str, value: Attr) {
        match self.attrs.iter_mut().find(|attr| attr.name == name) {
            Some(attr) => attr.value = value,
            None => self.attrs.push(NamedAttr { name, value }),
        }
    }

    fn set_segments(&mut self, sizes: &[usize]) {
        self.set(SEGMENTS, Attr::IntArray(32, sizes.iter().map(|&size| size as i64).collect()));
    }
}

/// An op with its module, as checks and printers see it.
#[derive(Clone, Copy)]
pub(crate) struct Op<'m> {
    pub module: &'m Module,
    pub id: OpId,
    pub operands: &'m [ValueId],
    pub results: &'m [ValueId],
}

impl<'m> Op<'m> {
    #[inline]
    pub fn new(module: &'m Module, id: OpId) -> Self {
        Self { module, id, operands: module.operands(id), results: module.results(id) }
    }

    pub fn kind(self) -> OpKind {
        self.module.kind(self.id)
    }

    pub fn parent(self) -> Option<Self> {
        self.module.parent_op(self.id).map(|parent| Self::new(self.module, parent))
    }

    pub fn attrs(self) -> &'m [NamedAttr] {
        self.module.attrs(self.id)
    }

    #[inline]
    pub fn attr(self, name: &str) -> Option<&'m Attr> {
        self.module.attr(self.id, name)
    }

    pub fn regions(self) -> &'m [RegionId] {
        self.module.regions(self.id)
    }

    fn operand(self, index: usize) -> Type {
        self.module.type_of(self.operands[index])
    }

    fn result(self, index: usize) -> Type {
        self.module.type_of(self.results[index])
    }

    fn segment(self, index: usize) -> &'m [ValueId] {
        self.module.segment(self.id, index)
    }

    fn int(self, name: &str) -> i64 {
        self.attr(name).and_then(Attr::as_int).unwrap_or(0)
    }

    fn ints(self, name: &str) -> &'m [i64] {
        self.attr(name).and_then(Attr::as_int_array).unwrap_or(&[])
    }

    fn array(self, name: &str) -> &'m [Attr] {
        self.attr(name).and_then(Attr::as_array).unwrap_or(&[])
    }

    /// An attribute that the signature requires to be a map.
    fn map(self, name: &str) -> &'m AffineMap {
        self.attr(name).and_then(Attr::as_map).expect("the signature was checked")
    }

    fn entry(self, region: usize) -> Option<BlockId> {
        self.module.entry_block(self.id, region)
    }

    /// The arguments of a region's entry block; none if it has no block.
    fn arguments(self, region: usize) -> &'m [ValueId] {
        self.entry(region).map_or(&[], |block| self.module.arguments(block))
    }

    fn terminator(self, region: usize) -> Option<Self> {
        self.module.last_op(self.entry(region)?).map(|last| Self::new(self.module, last))
    }

    fn types(self, values: &'m [ValueId]) -> impl Iterator<Item = Type> + Clone + 'm {
        values.iter().map(move |&value| self.module.type_of(value))
    }

    /// Checks that `values`, which the message calls `what`, have the `expected` types.
    #[inline]
    fn expect_types(self, what: &str, values: &'m [ValueId], expected: impl Iterator<Item = Type> + Clone) -> Checked {
        let list =
            |types: &mut dyn Iterator<Item = Type>| types.map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ");
        ensure!(
            self.types(values).eq(expected.clone()),
            "has {what} of types ({}), where ({}) are expected",
            list(&mut self.types(values)),
            list(&mut expected.clone())
        );
        Ok(())
    }

    /// Checks that a terminator's operands are what its parent returns.
    fn yields_results(self) -> Checked {
        let results = self.parent().map_or(&[][..], |parent| parent.results);
        self.expect_types("operands", self.operands, self.types(results))
    }
}

/// `count` times `index`.
fn indices(count: usize) -> impl Iterator<Item = Type> + Clone {
    std::iter::repeat_n(Type::Index, count)
}
