//! Runs `linalg.pack` and `linalg.unpack`, on tensors or on buffers.
//!
//! Both relate the element at `i` of a plain dimension to the outer subscript `i / tile` and the inner one `i % tile`.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::linalg::Packing;
use loopcheck_ir::{OpId, Release, ValueId};

use crate::Ub;
use crate::access::lane_shape;
use crate::arrays::Shaped;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::{Dims, Elements, require_shape};

/// The layout of one run of an op.
struct Layout {
    packing: Packing,
    plain: Dims,
    packed: Dims,
    /// For each plain dimension, the size of its tiles. That is 1 if it has none.
    tiles: Dims,
}

impl Layout {
    /// The smallest packed shape that holds all plain elements.
    fn needed(&self) -> Dims {
        let count = |&at: &usize| self.plain[at].unsigned_abs().div_ceil(self.tiles[at].unsigned_abs()) as i64;
        self.packing.outer.iter().map(count).chain(self.packing.inner.iter().map(|&at| self.tiles[at])).collect()
    }

    /// It is UB unless the packed shape is the one needed. It may be larger in the outer dimensions that stand for a
    /// plain one that passes `may_be_larger`.
    fn require_fit(&self, may_be_larger: impl Fn(usize) -> bool) -> Fallible {
        let mut expected = self.needed();
        for (position, &dimension) in self.packing.outer.iter().enumerate() {
            if may_be_larger(dimension) {
                expected[position] = expected[position].max(self.packed[position]);
            }
        }
        require_shape(&self.packed, &expected)
    }

    fn has_padding(&self) -> bool {
        let covered = |(&at, &count): (&usize, &i64)| count.checked_mul(self.tiles[at]) == Some(self.plain[at]);
        !self.packing.outer.iter().zip(&self.packed).all(covered)
    }

    /// Returns `None` for an element of the padding.
    fn plain_index(&self, packed: &[i64]) -> Option<Dims> {
        let mut index = Dims::from_elem(0, self.plain.len());
        for (&at, &tile) in self.packing.outer.iter().zip(packed) {
            index[at] = tile * self.tiles[at];
        }
        for (&at, &offset) in self.packing.inner.iter().zip(&packed[self.plain.len()..]) {
            index[at] += offset;
        }
        index.iter().zip(&self.plain).all(|(at, size)| at < size).then_some(index)
    }

    fn packed_index(&self, plain: &[i64]) -> Dims {
        let outer = self.packing.outer.iter().map(|&at| plain[at] / self.tiles[at]);
        outer.chain(self.packing.inner.iter().map(|&at| plain[at] % self.tiles[at])).collect()
    }
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn pack(&mut self, op: OpId) -> Fallible {
        let (source, destination) = self.source_and_destination(op)?;
        let layout = self.layout(op, source.shape(), destination.shape(), self.module.segment(op, 3))?;
        layout.require_fit(|_| self.allows_whole_tiles_of_padding())?;
        let padding = self.module.segment(op, 2).first().map(|&value| self.scalar(value));
        let unpadded = || Ub::Precondition("a tile is incomplete, and there is no `padding_value`").into();
        if padding.is_none() && layout.has_padding() && !layout.packed.contains(&0) {
            return Err(unpadded());
        }
        let packed =
            self.tabulate(&layout.packed, self.source_num(op), |machine, index| match layout.plain_index(index) {
                Some(index) => machine.read(&source, &index, 0),
                None => padding.ok_or_else(unpadded),
            })?;
        self.replace_contents(op, &destination, packed)
    }

    pub(super) fn unpack(&mut self, op: OpId) -> Fallible {
        let (source, destination) = self.source_and_destination(op)?;
        let layout = self.layout(op, destination.shape(), source.shape(), &self.module.operands(op)[2..])?;
        layout.require_fit(|at| layout.packing.tile_of(at).is_some() || self.allows_whole_tiles_of_padding())?;
        let plain = self.tabulate(&layout.plain, self.source_num(op), |machine, index| {
            machine.read(&source, &layout.packed_index(index), 0)
        })?;
        self.replace_contents(op, &destination, plain)
    }

    fn allows_whole_tiles_of_padding(&self) -> bool {
        self.module.release == Some(Release::V19)
    }

    fn source_num(&self, op: OpId) -> ScalarType {
        ScalarType::stored(self.module.type_of(self.module.operands(op)[0]))
    }

    fn source_and_destination(&mut self, op: OpId) -> Fallible<(Shaped, Shaped)> {
        let operands = self.module.operands(op);
        if !lane_shape(self.module.type_of(operands[0])).is_empty() {
            return Err(unsupported(format!("{} of vectors", self.module.kind(op).name())));
        }
        let (source, destination) = (self.shaped(operands[0]), self.shaped(operands[1]));
        if let (Shaped::Buffer(source), Shaped::Buffer(destination)) = (&source, &destination)
            && source.buffer == destination.buffer
            && self.overlap(source, destination)?
        {
            return Err(Ub::OverlappingCopy(self.buffer_name(source.buffer)).into());
        }
        Ok((source, destination))
    }

    fn layout(&self, op: OpId, plain: Dims, packed: Dims, tile_values: &[ValueId]) -> Fallible<Layout> {
        let packing = Packing::of(self.module, op, plain.len());
        let sizes = self.mixed(&Mixed::list(self.module, op, "static_inner_tiles", tile_values), "a tile size")?;
        if sizes.iter().any(|&size| size < 1) {
            return Err(Ub::Precondition("a tile size is below 1").into());
        }
        let tiles = (0..plain.len()).map(|at| packing.tile_of(at).map_or(1, |tile| sizes[tile])).collect();
        Ok(Layout { packing, plain, packed, tiles })
    }

    /// Makes `contents` the result of `op`, or stores them if its destination is a buffer.
    pub(super) fn replace_contents(&mut self, op: OpId, destination: &Shaped, contents: Elements) -> Fallible {
        match destination {
            Shaped::Buffer(view) => self.store_all(view, &contents.data),
            Shaped::Tensor(_) => self.set_array(self.module.result(op), contents),
        }
    }
}
