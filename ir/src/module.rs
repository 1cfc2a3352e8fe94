//! The arenas that hold a module, and read access to them. The methods that change them are in `edit.rs`.
//!
//! The ops of a block and the uses of a value are linked lists, so the cost of an edit does not depend on the size of
//! the function. Nothing is freed until the module is dropped, and an id stays valid in a clone of the module.

use std::iter::successors;
use std::ops::Range;

use smallvec::SmallVec;

use crate::ids::UseId;
use crate::{Attr, BlockId, NamedAttr, OpId, OpKind, RegionId, Type, ValueId};

/// The position of an op's name in the text that it was parsed from. Lines and columns count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

impl Location {
    /// For ops that were built rather than parsed.
    pub const UNKNOWN: Self = Self { line: 0, column: 0 };
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ValueDef {
    Result(OpId, u32),
    Argument(BlockId, u32),
}

/// A place to insert ops. Ops inserted at one point stay in the order of their insertion.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    Before(OpId),
    End(BlockId),
}

/// A range of consecutive entries in one of the module's pools.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn of(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OpData {
    pub kind: OpKind,
    pub location: Location,
    pub operands: Span,
    pub results: Span,
    pub attrs: Span,
    pub regions: Span,
    pub successors: Span,
    pub parent: Option<BlockId>,
    pub previous: Option<OpId>,
    pub next: Option<OpId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockData {
    pub arguments: Span,
    pub parent: Option<RegionId>,
    pub first: Option<OpId>,
    pub last: Option<OpId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RegionData {
    pub parent: Option<OpId>,
    pub blocks: SmallVec<[BlockId; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueData {
    pub ty: Type,
    pub def: ValueDef,
    pub first_use: Option<UseId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct UseData {
    pub owner: OpId,
    pub previous: Option<UseId>,
    pub next: Option<UseId>,
}

/// A `builtin.module` and everything in it.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) ops: Vec<OpData>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) regions: Vec<RegionData>,
    pub(crate) values: Vec<ValueData>,
    /// One entry for each entry of `operand_pool`, at the same index.
    pub(crate) uses: Vec<UseData>,
    pub(crate) operand_pool: Vec<ValueId>,
    pub(crate) value_pool: Vec<ValueId>,
    pub(crate) attr_pool: Vec<NamedAttr>,
    pub(crate) region_pool: Vec<RegionId>,
    pub(crate) successor_pool: Vec<BlockId>,
    /// The names that the source text gave to values, for reports. Sorted by value.
    pub(crate) value_names: Vec<(ValueId, Span)>,
    pub(crate) name_pool: String,
    /// The MLIR release that printed the source text, if the caller named it or the parser could detect it.
    pub release: Option<crate::Release>,
    /// Whether the passes that made it take an `index` to have 32 bits. Their output need not show that.
    pub has_32_bit_index: bool,
    /// Warnings about ambiguous text that the parser had to interpret. Callers should show them to the user.
    pub warnings: Vec<crate::Diagnostic>,
    /// The text of a trailing `{-# ... #-}` section, which holds `dense_resource` blobs.
    pub resources: Option<std::sync::Arc<str>>,
}

impl Module {
    /// The outermost `builtin.module` op.
    #[inline]
    pub fn root(&self) -> OpId {
        OpId::new(0)
    }

    /// The block that holds the top-level ops.
    #[inline]
    pub fn top(&self) -> BlockId {
        self.body(self.root())
    }

    /// One more than the largest index of an op, erased ones included.
    #[inline]
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    #[inline]
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub fn kind(&self, op: OpId) -> OpKind {
        self.ops[op.index()].kind
    }

    #[inline]
    pub fn location(&self, op: OpId) -> Location {
        self.ops[op.index()].location
    }

    #[inline]
    pub fn operands(&self, op: OpId) -> &[ValueId] {
        &self.operand_pool[self.ops[op.index()].operands.range()]
    }

    /// Group `index` of the operands, by `operandSegmentSizes`; empty if there is no such group.
    pub fn segment(&self, op: OpId, index: usize) -> &[ValueId] {
        let sizes = self.attr(op, "operandSegmentSizes").and_then(Attr::as_int_array).unwrap_or(&[]);
        let group = || {
            let start = sizes.get(..index)?.iter().try_fold(0usize, |sum, &size| sum.checked_add(size as usize))?;
            self.operands(op).get(start..)?.get(..*sizes.get(index)? as usize)
        };
        group().unwrap_or(&[])
    }

    #[inline]
    pub fn results(&self, op: OpId) -> &[ValueId] {
        &self.value_pool[self.ops[op.index()].results.range()]
    }

    /// The first result.
    #[inline]
    pub fn result(&self, op: OpId) -> ValueId {
        self.results(op)[0]
    }

    #[inline]
    pub fn attrs(&self, op: OpId) -> &[NamedAttr] {
        &self.attr_pool[self.ops[op.index()].attrs.range()]
    }

    #[inline]
    pub fn attr(&self, op: OpId, name: &str) -> Option<&Attr> {
        self.attrs(op).iter().find(|attr| attr.name == name).map(|attr| &attr.value)
    }

    /// The `sym_name` of a function, global or module.
    pub fn symbol_name(&self, op: OpId) -> Option<&str> {
        self.attr_or_property(op, "sym_name")?.as_str()
    }

    #[inline]
    pub fn regions(&self, op: OpId) -> &[RegionId] {
        &self.region_pool[self.ops[op.index()].regions.range()]
    }

    #[inline]
    pub fn successors(&self, op: OpId) -> &[BlockId] {
        &self.successor_pool[self.ops[op.index()].successors.range()]
    }

    /// The entry block of the op's region `index`, if that region exists and is not empty.
    #[inline]
    pub fn entry_block(&self, op: OpId, index: usize) -> Option<BlockId> {
        self.blocks(*self.regions(op).get(index)?).first().copied()
    }

    /// The entry block of the first region, which must exist.
    #[inline]
    pub fn body(&self, op: OpId) -> BlockId {
        self.blocks(self.regions(op)[0])[0]
    }

    #[inline]
    pub fn blocks(&self, region: RegionId) -> &[BlockId] {
        &self.regions[region.index()].blocks
    }

    #[inline]
    pub fn arguments(&self, block: BlockId) -> &[ValueId] {
        &self.value_pool[self.blocks[block.index()].arguments.range()]
    }

    #[inline]
    pub fn ops(&self, block: BlockId) -> impl Iterator<Item = OpId> + '_ {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    #[inline]
    pub fn first_op(&self, block: BlockId) -> Option<OpId> {
        self.blocks[block.index()].first
    }

    /// The terminator, in a verified block that needs one.
    #[inline]
    pub fn last_op(&self, block: BlockId) -> Option<OpId> {
        self.blocks[block.index()].last
    }

    #[inline]
    pub fn next_op(&self, op: OpId) -> Option<OpId> {
        self.ops[op.index()].next
    }

    #[inline]
    pub fn previous_op(&self, op: OpId) -> Option<OpId> {
        self.ops[op.index()].previous
    }

    /// `None` for the root and for an op that is detached or erased.
    #[inline]
    pub fn parent_block(&self, op: OpId) -> Option<BlockId> {
        self.ops[op.index()].parent
    }

    #[inline]
    pub fn block_region(&self, block: BlockId) -> Option<RegionId> {
        self.blocks[block.index()].parent
    }

    #[inline]
    pub fn region_owner(&self, region: RegionId) -> Option<OpId> {
        self.regions[region.index()].parent
    }

    #[inline]
    pub fn block_owner(&self, block: BlockId) -> Option<OpId> {
        self.region_owner(self.block_region(block)?)
    }

    #[inline]
    pub fn parent_op(&self, op: OpId) -> Option<OpId> {
        self.block_owner(self.parent_block(op)?)
    }

    /// The ops around `op`, innermost first.
    #[inline]
    pub fn ancestors(&self, op: OpId) -> impl Iterator<Item = OpId> + '_ {
        successors(self.parent_op(op), |&op| self.parent_op(op))
    }

    /// Whether `inner` is `outer` or is nested in it at any depth.
    pub fn contains(&self, outer: OpId, inner: OpId) -> bool {
        outer == inner || self.ancestors(inner).any(|ancestor| ancestor == outer)
    }

    /// Whether `value` is defined in one of the op's regions, at any depth.
    pub fn defined_inside(&self, value: ValueId, op: OpId) -> bool {
        self.defining_block(value).and_then(|block| self.block_owner(block)).is_some_and(|at| self.contains(op, at))
    }

    /// The point just after `op`, which must be in a block.
    pub fn after(&self, op: OpId) -> Point {
        self.next_op(op).map_or_else(|| Point::End(self.parent_block(op).expect("an attached op")), Point::Before)
    }

    pub fn start_of(&self, block: BlockId) -> Point {
        self.first_op(block).map_or(Point::End(block), Point::Before)
    }

    /// Visits `op` and everything inside it, outer ops first.
    pub fn walk(&self, op: OpId, visit: &mut impl FnMut(OpId)) {
        visit(op);
        for &region in self.regions(op) {
            for &block in self.blocks(region) {
                self.ops(block).for_each(|inner| self.walk(inner, visit));
            }
        }
    }

    /// The ops in and including `op` that pass `test`, outer ops first.
    pub fn find_all(&self, op: OpId, mut test: impl FnMut(OpId) -> bool) -> Vec<OpId> {
        let mut found = Vec::new();
        self.walk(op, &mut |inner| found.extend(test(inner).then_some(inner)));
        found
    }

    #[inline]
    pub fn type_of(&self, value: ValueId) -> Type {
        self.values[value.index()].ty
    }

    pub fn types_of(&self, values: &[ValueId]) -> SmallVec<[Type; 4]> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    #[inline]
    pub fn def(&self, value: ValueId) -> ValueDef {
        self.values[value.index()].def
    }

    /// `None` for a block argument.
    #[inline]
    pub fn defining_op(&self, value: ValueId) -> Option<OpId> {
        match self.def(value) {
            ValueDef::Result(op, _) => Some(op),
            ValueDef::Argument(..) => None,
        }
    }

    #[inline]
    pub fn defining_block(&self, value: ValueId) -> Option<BlockId> {
        match self.def(value) {
            ValueDef::Result(op, _) => self.parent_block(op),
            ValueDef::Argument(block, _) => Some(block),
        }
    }

    /// Each op that uses `value`, with the operand's position, in no particular order.
    pub fn uses(&self, value: ValueId) -> impl Iterator<Item = (OpId, usize)> + '_ {
        successors(self.values[value.index()].first_use, |slot| self.uses[slot.index()].next).map(|slot| {
            let owner = self.uses[slot.index()].owner;
            (owner, slot.index() - self.ops[owner.index()].operands.start as usize)
        })
    }

    #[inline]
    pub fn is_used(&self, value: ValueId) -> bool {
        self.values[value.index()].first_use.is_some()
    }

    /// What the source text called `value`, without the `%`.
    pub fn value_name(&self, value: ValueId) -> Option<&str> {
        let position = self.value_names.binary_search_by_key(&value, |(named, _)| *named).ok()?;
        Some(&self.name_pool[self.value_names[position].1.range()])
    }
}
