//! Shorthand for reading and building one op, which the parser, the printer and the verifier share.
//!
//! The accessors do not assume that the op verifies, unless their comment says so.

use crate::{AffineMap, Attr, BlockId, Module, NamedAttr, OpId, OpKind, OpState, RegionId, Type, ValueId};

pub(crate) const SEGMENTS: &str = "operandSegmentSizes";
/// The attribute that holds the properties (`<{...}>`) of an unknown op, or the unknown ones of a known op, so that
/// they are printed back as properties.
pub(crate) const PROPERTIES: &str = "<properties>";
/// The attribute that holds the unparsed text of an op in a transform script.
pub(crate) const VERBATIM: &str = "<text>";

/// The result of a verifier check. The message is the rest of a sentence that starts with the op's name.
pub(crate) type Checked = Result<(), String>;
impl Module {
    /// The properties (`<{...}>`) of a known op that loopcheck's description of it lacks.
    pub fn unknown_properties(&self, op: OpId) -> &[NamedAttr] {
        match self.attr(op, PROPERTIES) {
            Some(Attr::Dict(properties)) => properties,
            _ => &[],
        }
    }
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

    pub(crate) fn set_segments(&mut self, sizes: &[usize]) {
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

    pub fn operand(self, index: usize) -> Type {
        self.module.type_of(self.operands[index])
    }

    pub fn result(self, index: usize) -> Type {
        self.module.type_of(self.results[index])
    }

    pub fn segment(self, index: usize) -> &'m [ValueId] {
        self.module.segment(self.id, index)
    }

    pub fn int(self, name: &str) -> i64 {
        self.attr(name).and_then(Attr::as_int).unwrap_or(0)
    }

    pub fn ints(self, name: &str) -> &'m [i64] {
        self.attr(name).and_then(Attr::as_int_array).unwrap_or(&[])
    }

    pub fn array(self, name: &str) -> &'m [Attr] {
        self.attr(name).and_then(Attr::as_array).unwrap_or(&[])
    }

    /// The map in the attribute `name`. The op's signature must require that map, and must have been checked.
    pub fn map(self, name: &str) -> &'m AffineMap {
        self.attr(name).and_then(Attr::as_map).expect("the signature was checked")
    }

    pub fn entry(self, region: usize) -> Option<BlockId> {
        self.module.entry_block(self.id, region)
    }

    /// The arguments of a region's entry block; none if it has no block.
    pub fn arguments(self, region: usize) -> &'m [ValueId] {
        self.entry(region).map_or(&[], |block| self.module.arguments(block))
    }

    pub fn terminator(self, region: usize) -> Option<Self> {
        self.module.last_op(self.entry(region)?).map(|last| Self::new(self.module, last))
    }

    pub fn types(self, values: &'m [ValueId]) -> impl Iterator<Item = Type> + Clone + 'm {
        values.iter().map(move |&value| self.module.type_of(value))
    }

    /// Checks that `values`, which the message calls `what`, have the `expected` types.
    #[inline]
    pub fn expect_types(
        self,
        what: &str,
        values: &'m [ValueId],
        expected: impl Iterator<Item = Type> + Clone,
    ) -> Checked {
        let list =
            |types: &mut dyn Iterator<Item = Type>| types.map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ");
        if self.types(values).eq(expected.clone()) {
            return Ok(());
        }
        let (actual, expected) = (list(&mut self.types(values)), list(&mut expected.clone()));
        Err(format!("has {what} of types ({actual}), where ({expected}) are expected"))
    }

    /// Checks that a terminator's operands are what its parent returns.
    pub fn yields_results(self) -> Checked {
        let results = self.parent().map_or(&[][..], |parent| parent.results);
        self.expect_types("operands", self.operands, self.types(results))
    }
}
