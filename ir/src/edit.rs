//! Creating, moving, copying and erasing ops, blocks and regions.
//!
//! Every edit keeps the use lists and parent links consistent. None checks that the result verifies.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ids::UseId;
use crate::module::{BlockData, OpData, RegionData, Span, UseData, ValueData};
use crate::{
    Attr, BlockId, Location, Module, NamedAttr, OpId, OpKind, OpState, Point, RegionId, Type, ValueDef, ValueId,
};

/// Maps the values and blocks of an original to those of its copy. Anything that is not in the map is left as it is.
#[derive(Clone, Default, Debug)]
pub struct Mapping {
    values: FxHashMap<ValueId, ValueId>,
    blocks: FxHashMap<BlockId, BlockId>,
}

impl Mapping {
    pub fn insert(&mut self, from: ValueId, to: ValueId) {
        self.values.insert(from, to);
    }

    pub fn insert_all(&mut self, from: &[ValueId], to: &[ValueId]) {
        self.values.extend(from.iter().copied().zip(to.iter().copied()));
    }

    pub fn get(&self, value: ValueId) -> ValueId {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn get_all(&self, values: &[ValueId]) -> SmallVec<[ValueId; 4]> {
        values.iter().map(|&value| self.get(value)).collect()
    }
}

fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
    let start = pool.len();
    pool.extend(items);
    Span::of(start..pool.len())
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl Module {
    /// An empty `builtin.module`.
    pub fn new() -> Self {
        // Room for a typical fuzz case, so that building one does not reallocate.
        let mut module = Self {
            ops: Vec::with_capacity(96),
            blocks: Vec::with_capacity(16),
            regions: Vec::with_capacity(16),
            values: Vec::with_capacity(96),
            uses: Vec::with_capacity(192),
            operand_pool: Vec::with_capacity(192),
            value_pool: Vec::with_capacity(96),
            attr_pool: Vec::with_capacity(96),
            region_pool: Vec::with_capacity(16),
            successor_pool: Vec::new(),
            value_names: Vec::new(),
            name_pool: String::new(),
            release: None,
            has_32_bit_index: false,
            warnings: Vec::new(),
            resources: None,
        };
        let region = module.new_region();
        module.add_block(region, &[]);
        module.create_op(OpState::new(OpKind::Module).region(region), Location::UNKNOWN);
        module
    }

    /// An empty region that belongs to no op yet.
    pub fn new_region(&mut self) -> RegionId {
        self.regions.push(RegionData::default());
        RegionId::new(self.regions.len() - 1)
    }

    /// An empty block that belongs to no region yet.
    pub fn new_block(&mut self, arguments: &[Type]) -> BlockId {
        let block = BlockId::new(self.blocks.len());
        let arguments = self.new_values(arguments, |index| ValueDef::Argument(block, index));
        self.blocks.push(BlockData { arguments, ..BlockData::default() });
        block
    }

    /// Makes `block` the last of `region`, taking it out of the region it was in.
    pub fn append_block(&mut self, region: RegionId, block: BlockId) {
        if let Some(old) = self.blocks[block.index()].parent.replace(region) {
            self.regions[old.index()].blocks.retain(|other| *other != block);
        }
        self.regions[region.index()].blocks.push(block);
    }

    pub fn add_block(&mut self, region: RegionId, arguments: &[Type]) -> BlockId {
        let block = self.new_block(arguments);
        self.append_block(region, block);
        block
    }

    /// Erases a block and its ops.
    pub fn erase_block(&mut self, block: BlockId) {
        while let Some(op) = self.last_op(block) {
            self.erase(op);
        }
        if let Some(region) = self.blocks[block.index()].parent.take() {
            self.regions[region.index()].blocks.retain(|other| *other != block);
        }
    }

    pub fn add_argument(&mut self, block: BlockId, ty: Type) -> ValueId {
        let old = self.blocks[block.index()].arguments;
        let start = self.move_values_to_end(old);
        let added = self.new_values(&[ty], |_| ValueDef::Argument(block, old.len));
        self.blocks[block.index()].arguments = Span { start, len: old.len + 1 };
        self.value_pool[added.start as usize]
    }

    /// Drops a block argument that has no uses.
    pub fn erase_argument(&mut self, block: BlockId, index: usize) {
        let span = &mut self.blocks[block.index()].arguments;
        self.value_pool[span.range()][index..].rotate_left(1);
        span.len -= 1;
        for (position, value) in self.value_pool[span.range()].iter().enumerate() {
            self.values[value.index()].def = ValueDef::Argument(block, position as u32);
        }
    }

    /// Copies a span of values to the end of the pool, so that it can grow, and returns its new start.
    fn move_values_to_end(&mut self, span: Span) -> u32 {
        if span.range().end != self.value_pool.len() {
            self.value_pool.extend_from_within(span.range());
        }
        self.value_pool.len() as u32 - span.len
    }

    fn new_values(&mut self, types: &[Type], def: impl Fn(u32) -> ValueDef) -> Span {
        let first = self.values.len();
        self.values.extend(types.iter().zip(0..).map(|(&ty, index)| ValueData {
            ty,
            def: def(index),
            first_use: None,
        }));
        append(&mut self.value_pool, (first..self.values.len()).map(ValueId::new))
    }

    /// Creates an op that is not yet in any block.
    pub fn create_op(&mut self, mut state: OpState, location: Location) -> OpId {
        let op = OpId::new(self.ops.len());
        for region in &state.regions {
            self.regions[region.index()].parent = Some(op);
        }
        let data = OpData {
            kind: state.kind,
            location,
            operands: self.new_operands(op, &state.operands),
            results: self.new_values(&state.results, |index| ValueDef::Result(op, index)),
            attrs: append(&mut self.attr_pool, state.attrs.drain(..)),
            regions: append(&mut self.region_pool, state.regions.iter().copied()),
            successors: append(&mut self.successor_pool, state.successors.iter().copied()),
            parent: None,
            previous: None,
            next: None,
        };
        self.ops.push(data);
        op
    }

    fn new_operands(&mut self, owner: OpId, operands: &[ValueId]) -> Span {
        let span = append(&mut self.operand_pool, operands.iter().copied());
        for slot in span.range() {
            self.uses.push(UseData { owner, previous: None, next: None });
            self.link_use(slot);
        }
        span
    }

    fn link_use(&mut self, slot: usize) {
        let id = UseId::new(slot);
        let next = self.values[self.operand_pool[slot].index()].first_use.replace(id);
        (self.uses[slot].previous, self.uses[slot].next) = (None, next);
        if let Some(next) = next {
            self.uses[next.index()].previous = Some(id);
        }
    }

    fn unlink_use(&mut self, slot: usize) {
        let UseData { previous, next, .. } = self.uses[slot];
        match previous {
            Some(previous) => self.uses[previous.index()].next = next,
            None => self.values[self.operand_pool[slot].index()].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next.index()].previous = previous;
        }
    }

    fn retarget_use(&mut self, slot: usize, value: ValueId) {
        self.unlink_use(slot);
        self.operand_pool[slot] = value;
        self.link_use(slot);
    }

    pub fn set_operand(&mut self, op: OpId, index: usize, value: ValueId) {
        let slot = self.ops[op.index()].operands.range().nth(index).expect("the op has that operand");
        self.retarget_use(slot, value);
    }

    /// Replaces all operands. The caller must update `operandSegmentSizes`.
    pub fn set_operands(&mut self, op: OpId, operands: &[ValueId]) {
        self.ops[op.index()].operands.range().for_each(|slot| self.unlink_use(slot));
        self.ops[op.index()].operands = self.new_operands(op, operands);
    }

    /// Replaces all operands, and sets `operandSegmentSizes` to match.
    pub fn set_segments(&mut self, op: OpId, segments: &[&[ValueId]]) {
        self.set_operands(op, &segments.concat());
        self.set_attr(op, "operandSegmentSizes", crate::builder::segment_sizes(segments));
    }

    pub fn replace_all_uses(&mut self, old: ValueId, new: ValueId) {
        self.replace_uses_if(old, new, |_, _| true);
    }

    /// Replaces the uses of `old` whose user passes `test`.
    pub fn replace_uses_if(&mut self, old: ValueId, new: ValueId, mut test: impl FnMut(&Self, OpId) -> bool) {
        let mut cursor = self.values[old.index()].first_use.filter(|_| old != new);
        while let Some(slot) = cursor {
            let UseData { owner, next, .. } = self.uses[slot.index()];
            if test(self, owner) {
                self.retarget_use(slot.index(), new);
            }
            cursor = next;
        }
    }

    /// Replaces the uses of each result by the corresponding one of `values`, and erases the op.
    pub fn replace_op(&mut self, op: OpId, values: &[ValueId]) {
        assert_eq!(self.results(op).len(), values.len(), "one value per result");
        for (index, &value) in values.iter().enumerate() {
            self.replace_all_uses(self.results(op)[index], value);
        }
        self.erase(op);
    }

    pub fn set_attr(&mut self, op: OpId, name: &'static str, value: Attr) {
        let span = self.ops[op.index()].attrs;
        if let Some(attr) = self.attr_pool[span.range()].iter_mut().find(|attr| attr.name == name) {
            attr.value = value;
            return;
        }
        if span.range().end != self.attr_pool.len() {
            self.attr_pool.extend_from_within(span.range());
        }
        let start = self.attr_pool.len() as u32 - span.len;
        self.attr_pool.push(NamedAttr { name, value });
        self.ops[op.index()].attrs = Span { start, len: span.len + 1 };
    }

    pub fn remove_attr(&mut self, op: OpId, name: &str) {
        if let Some(position) = self.attrs(op).iter().position(|attr| attr.name == name) {
            let span = &mut self.ops[op.index()].attrs;
            self.attr_pool[span.range()][position..].rotate_left(1);
            span.len -= 1;
        }
    }

    pub fn set_kind(&mut self, op: OpId, kind: OpKind) {
        self.ops[op.index()].kind = kind;
    }

    pub fn set_location(&mut self, op: OpId, location: Location) {
        self.ops[op.index()].location = location;
    }

    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        self.values[value.index()].ty = ty;
    }

    pub fn set_value_name(&mut self, value: ValueId, name: &str) {
        let span = Span::of(self.name_pool.len()..self.name_pool.len() + name.len());
        self.name_pool.push_str(name);
        if self.value_names.last().is_none_or(|(last, _)| *last < value) {
            return self.value_names.push((value, span));
        }
        match self.value_names.binary_search_by_key(&value, |(named, _)| *named) {
            Ok(position) => self.value_names[position].1 = span,
            Err(position) => self.value_names.insert(position, (value, span)),
        }
    }

    /// Moves `op` to `point`, removing it from its current block if it has one.
    pub fn insert(&mut self, op: OpId, point: Point) {
        if point == Point::Before(op) {
            return;
        }
        self.detach(op);
        let (block, previous, next) = match point {
            Point::End(block) => (block, self.last_op(block), None),
            Point::Before(next) => {
                (self.parent_block(next).expect("an attached op"), self.previous_op(next), Some(next))
            }
        };
        self.ops[op.index()].parent = Some(block);
        self.join(block, previous, Some(op));
        self.join(block, Some(op), next);
    }

    /// Takes `op` out of its block. It keeps its operands and can be inserted again.
    pub fn detach(&mut self, op: OpId) {
        let data = &mut self.ops[op.index()];
        if let (Some(block), previous, next) = (data.parent.take(), data.previous.take(), data.next.take()) {
            self.join(block, previous, next);
        }
    }

    fn join(&mut self, block: BlockId, earlier: Option<OpId>, later: Option<OpId>) {
        match earlier {
            Some(op) => self.ops[op.index()].next = later,
            None => self.blocks[block.index()].first = later,
        }
        match later {
            Some(op) => self.ops[op.index()].previous = earlier,
            None => self.blocks[block.index()].last = earlier,
        }
    }

    /// Erases `op` and everything inside it. Its results must be unused by the time the module is verified.
    pub fn erase(&mut self, op: OpId) {
        self.detach(op);
        if self.regions(op).is_empty() {
            return self.set_operands(op, &[]);
        }
        for inner in self.find_all(op, |_| true) {
            self.set_operands(inner, &[]);
        }
    }

    /// Moves every op of `block` but the last to `point`.
    pub fn move_body(&mut self, block: BlockId, point: Point) {
        while let Some(op) = self.first_op(block).filter(|&op| self.next_op(op).is_some()) {
            self.insert(op, point);
        }
    }

    /// Copies `op` and its regions to `point`, and adds each copied value and block to `mapping`.
    pub fn clone_op(&mut self, op: OpId, point: Point, mapping: &mut Mapping) -> OpId {
        self.copy_op(None, op, point, mapping)
    }

    /// Like [`Self::clone_op`], from another module. `mapping` must cover every value defined outside `op`.
    pub fn import_op(&mut self, from: &Module, op: OpId, point: Point, mapping: &mut Mapping) -> OpId {
        self.copy_op(Some(from), op, point, mapping)
    }

    fn copy_op(&mut self, from: Option<&Module>, op: OpId, point: Point, mapping: &mut Mapping) -> OpId {
        let mut copier = Copier { from, mapping, unresolved: Vec::new() };
        let copy = copier.op(self, op);
        copier.resolve(self);
        self.insert(copy, point);
        copy
    }
}

/// Copies an op tree. Operands are filled in last, because a block may use a value that a later block defines.
struct Copier<'a> {
    /// `None` when copying within one module.
    from: Option<&'a Module>,
    mapping: &'a mut Mapping,
    unresolved: Vec<(OpId, OpId)>,
}

impl Copier<'_> {
    fn op(&mut self, into: &mut Module, op: OpId) -> OpId {
        let from = self.from.unwrap_or(into);
        let location = from.location(op);
        let mut state = OpState::new(from.kind(op));
        state.results.extend(from.types_of(from.results(op)));
        state.attrs.extend(from.attrs(op).iter().cloned());
        state
            .successors
            .extend(from.successors(op).iter().map(|block| *self.mapping.blocks.get(block).unwrap_or(block)));
        state.regions.extend_from_slice(from.regions(op));
        for region in &mut state.regions {
            *region = self.region(into, *region);
        }
        let copy = into.create_op(state, location);
        self.mapping.insert_all(self.from.unwrap_or(into).results(op), into.results(copy));
        self.unresolved.push((op, copy));
        copy
    }

    fn region(&mut self, into: &mut Module, region: RegionId) -> RegionId {
        let blocks = SmallVec::<[BlockId; 2]>::from_slice(self.from.unwrap_or(into).blocks(region));
        let copy = into.new_region();
        for &block in &blocks {
            let from = self.from.unwrap_or(into);
            let types = from.types_of(from.arguments(block));
            let new_block = into.add_block(copy, &types);
            self.mapping.blocks.insert(block, new_block);
            self.mapping.insert_all(self.from.unwrap_or(into).arguments(block), into.arguments(new_block));
        }
        for block in blocks {
            let end = Point::End(self.mapping.blocks[&block]);
            let mut cursor = self.from.unwrap_or(into).first_op(block);
            while let Some(op) = cursor {
                let new_op = self.op(into, op);
                into.insert(new_op, end);
                cursor = self.from.unwrap_or(into).next_op(op);
            }
        }
        copy
    }

    fn resolve(self, into: &mut Module) {
        for (op, copy) in self.unresolved {
            let operands = self.mapping.get_all(self.from.unwrap_or(into).operands(op));
            into.set_operands(copy, &operands);
        }
    }
}
