//! Building ops at an insertion point. Each dialect adds the methods for its own ops.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::{Attr, BlockId, Location, Module, NamedAttr, OpId, OpKind, Point, RegionId, Type, ValueId};

/// The parts of an op that is about to be created.
#[derive(Clone, Debug)]
pub struct OpState {
    pub kind: OpKind,
    pub operands: SmallVec<[ValueId; 6]>,
    pub results: SmallVec<[Type; 1]>,
    pub attrs: SmallVec<[NamedAttr; 1]>,
    pub regions: SmallVec<[RegionId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
}

impl OpState {
    #[inline]
    pub fn new(kind: impl Into<OpKind>) -> Self {
        Self {
            kind: kind.into(),
            operands: SmallVec::new(),
            results: SmallVec::new(),
            attrs: SmallVec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// Appends operands.
    #[inline]
    pub fn operands(mut self, operands: &[ValueId]) -> Self {
        self.operands.extend_from_slice(operands);
        self
    }

    /// Appends groups of operands, and sets `operandSegmentSizes`.
    pub fn segments(mut self, segments: &[&[ValueId]]) -> Self {
        segments.iter().for_each(|segment| self.operands.extend_from_slice(segment));
        self.attr("operandSegmentSizes", segment_sizes(segments))
    }

    #[inline]
    pub fn result(mut self, ty: Type) -> Self {
        self.results.push(ty);
        self
    }

    #[inline]
    pub fn results(mut self, types: &[Type]) -> Self {
        self.results.extend_from_slice(types);
        self
    }

    #[inline]
    pub fn attr(mut self, name: &'static str, value: Attr) -> Self {
        self.attrs.push(NamedAttr { name, value });
        self
    }

    #[inline]
    pub fn region(mut self, region: RegionId) -> Self {
        self.regions.push(region);
        self
    }

    pub fn successor(mut self, block: BlockId) -> Self {
        self.successors.push(block);
        self
    }
}

pub(crate) fn segment_sizes(segments: &[&[ValueId]]) -> Attr {
    Attr::IntArray(32, segments.iter().map(|segment| segment.len() as i64).collect())
}

/// A module with an insertion point. It dereferences to the module.
///
/// Builders of region ops leave their blocks empty: the caller fills them and adds the terminator.
pub struct Builder<'m> {
    module: &'m mut Module,
    pub point: Point,
    /// The location that each new op gets.
    pub location: Location,
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m mut Module, point: Point) -> Self {
        Self { module, point, location: Location::UNKNOWN }
    }

    /// Builds just before `op`, with its location.
    pub fn before(module: &'m mut Module, op: OpId) -> Self {
        Self { location: module.location(op), point: Point::Before(op), module }
    }

    /// A builder at another point, with the same location.
    pub fn at(&mut self, point: Point) -> Builder<'_> {
        Builder { module: self.module, point, location: self.location }
    }

    pub fn at_end(&mut self, block: BlockId) -> Builder<'_> {
        self.at(Point::End(block))
    }

    #[inline]
    pub fn build(&mut self, state: OpState) -> OpId {
        let op = self.module.create_op(state, self.location);
        self.module.insert(op, self.point);
        op
    }

    /// Builds an op and returns its first result.
    #[inline]
    pub fn value(&mut self, state: OpState) -> ValueId {
        let op = self.build(state);
        self.result(op)
    }

    /// Builds an op that has only operands, such as a yield or a return.
    pub fn simple(&mut self, kind: OpKind, operands: &[ValueId]) -> OpId {
        self.build(OpState::new(kind).operands(operands))
    }

    /// A new region that holds one empty block.
    pub fn region_with(&mut self, arguments: &[Type]) -> RegionId {
        let region = self.new_region();
        self.add_block(region, arguments);
        region
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}
