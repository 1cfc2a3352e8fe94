//! Emits the loops or DMAs that copy a box between a memref and its fast buffer.
//!
//! The box may extend beyond the memref, so each copy is clipped to the memref's bounds.

use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::{Attr, Builder, DYNAMIC, OpKind, OpState, Point, Type, ValueId};
use smallvec::smallvec;

use super::CopyOptions;
use super::footprint::Extent;
use crate::bounds::Bounds;
use crate::expr::{Atom, Expr, Exprs, ValueMap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
}

pub struct Copier {
    slow: ValueId,
    fast: ValueId,
    extents: Vec<Extent>,
    /// The memref's size in each dimension.
    sizes: Vec<Expr>,
    options: CopyOptions,
}

/// One cell, by its subscripts in the memref and in the fast buffer.
#[derive(Default)]
struct Cell {
    slow: Exprs,
    fast: Exprs,
}

impl Copier {
    pub fn new(
        builder: &mut Builder,
        slow: ValueId,
        fast: ValueId,
        extents: Vec<Extent>,
        options: CopyOptions,
    ) -> Self {
        let shape = builder.type_of(slow).shape().unwrap_or(&[]);
        let size = |(dimension, &size): (i64, &i64)| match size {
            DYNAMIC => {
                let dimension = builder.const_index(dimension);
                builder.value(OpState::new(OpKind::MemRefDim).operands(&[slow, dimension]).result(Type::Index)).into()
            }
            size => Expr::from(size),
        };
        Self { slow, fast, extents, sizes: (0..).zip(shape).map(size).collect(), options }
    }

    pub fn copy(&self, builder: &mut Builder, direction: Direction) {
        if self.options.generate_dma {
            let tag = builder.alloc(OpKind::MemRefAlloc, Type::memref(&[1], Type::I32), &[]);
            self.transfer(&mut builder.at(builder.point), direction, tag);
            builder.simple(OpKind::MemRefDealloc, &[tag]);
            return;
        }
        let (builder, mut cell) = (&mut builder.at(builder.point), Cell::default());
        (0..self.extents.len()).for_each(|dimension| self.enter_loop(builder, dimension, 1, &mut cell));
        let [(from, read), (to, written)] = self.source_and_destination(builder, direction, &cell);
        let value = builder.affine_load(from, read.applied());
        builder.affine_store(value, to, written.applied());
    }

    /// Returns the source and the destination of the copy, each with its subscripts.
    fn source_and_destination(&self, builder: &Builder, direction: Direction, cell: &Cell) -> [(ValueId, ValueMap); 2] {
        let [slow, fast] =
            [(self.slow, ValueMap::new(builder, &cell.slow)), (self.fast, ValueMap::new(builder, &cell.fast))];
        if direction == Direction::In { [slow, fast] } else { [fast, slow] }
    }

    fn limits(&self, dimension: usize) -> Exprs {
        let extent = &self.extents[dimension];
        std::iter::once(extent.end.clone())
            .chain(extent.may_end_outside.then(|| self.sizes[dimension].clone()))
            .collect()
    }

    /// Builds a loop over one dimension of the box, and moves the builder into it.
    fn enter_loop(&self, builder: &mut Builder, dimension: usize, step: i64, cell: &mut Cell) {
        let extent = &self.extents[dimension];
        let mut lower: Exprs = smallvec![extent.start.clone()];
        lower.extend(extent.may_start_outside.then(Expr::default));
        let built = Bounds::new(lower, self.limits(dimension), step).build(builder, &[]);
        let body = builder.body(built.0);
        builder.point = Point::Before(builder.at_end(body).simple(OpKind::AffineYield, &[]));
        cell.slow.push(built.iv(builder).into());
        cell.fast.push(extent.offset.clone().with_new_term(Atom::Value(built.iv(builder)), 1));
    }

    fn is_clipped(&self, dimension: usize) -> bool {
        self.extents[dimension].may_start_outside || self.extents[dimension].may_end_outside
    }

    /// Emits the copy as DMAs. One DMA covers the contiguous innermost dimensions, and one further dimension if a
    /// strided DMA can express it. Loops cover the remaining dimensions.
    fn transfer(&self, builder: &mut Builder, direction: Direction, tag: ValueId) {
        let rank = self.extents.len();
        let length = |dimension: usize| self.extents[dimension].length;
        let is_whole = |dimension: usize| {
            !self.is_clipped(dimension) && self.sizes[dimension].as_const() == Some(length(dimension))
        };
        let partial = (0..rank).rfind(|&dimension| !is_whole(dimension)).unwrap_or(0);
        // The stride of a DMA applies to the lower-numbered memory space, so the two spaces must differ.
        let strided =
            partial > 0 && self.options.fast_space != 0 && !self.is_clipped(partial) && length(partial - 1) > 1;
        let outer = partial - usize::from(strided);
        let cells_from = |first: usize| (first..rank).map(length).product::<i64>();
        let mut cell = Cell::default();
        for (dimension, extent) in self.extents.iter().enumerate() {
            if dimension < outer && (extent.length > 1 || self.is_clipped(dimension)) {
                self.enter_loop(builder, dimension, 1, &mut cell);
            } else if dimension == outer && extent.may_start_outside {
                // This loop runs once, from the first cell inside the memref, or not at all.
                self.enter_loop(builder, dimension, extent.length, &mut cell);
            } else {
                cell.slow.push(extent.start.clone());
                cell.fast.push(Expr::default());
            }
        }
        let elements = if self.is_clipped(outer) {
            let [start, limit] =
                Bounds::new(smallvec![cell.slow[outer].clone()], self.limits(outer), 1).materialize(builder);
            let rows = builder.binary(IntBinary::SubI, limit, start);
            let row = builder.const_index(cells_from(outer + 1));
            builder.binary(IntBinary::MulI, rows, row)
        } else {
            builder.const_index(cells_from(outer))
        };
        let slow_row = self.sizes[partial].as_const().unwrap_or(0).saturating_mul(cells_from(partial + 1));
        let stride = [slow_row, cells_from(partial)].into_iter().filter(|_| strided);
        let stride: Vec<ValueId> = stride.map(|count| builder.const_index(count)).collect();
        let [source, destination] = self.source_and_destination(builder, direction, &cell);
        let tag = (tag, ValueMap::new(builder, &[Expr::default()]));
        let with_end = |state: OpState, (name, (memref, subscripts)): (&'static str, &(ValueId, ValueMap))| {
            state.operands(&[*memref]).operands(&subscripts.operands).attr(name, Attr::Map(subscripts.map.clone()))
        };
        let ends = [("src_map", &source), ("dst_map", &destination), ("tag_map", &tag)];
        builder.build(
            ends.into_iter()
                .fold(OpState::new(OpKind::AffineDmaStart), with_end)
                .operands(&[elements])
                .operands(&stride),
        );
        builder.build(with_end(OpState::new(OpKind::AffineDmaWait), ends[2]).operands(&[elements]));
    }
}
