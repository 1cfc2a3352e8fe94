//! Makes buffers, and knows which of them each memref value may point into.
//!
//! Every buffer is initialised as soon as it is made, and freed only at the end of its block.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::{AffineMap, Attr, DYNAMIC, Layout, MemRefType, OpKind, OpState, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constants::whole;
use super::{Container, Effect, Generator, Index};
use crate::range::{Size, dimensions};

/// A set of allocations, with one bit for each. The last bit stands for all that come after.
pub(crate) type Roots = u128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Argument,
    Heap,
    Stack,
    Global,
}

#[derive(Default)]
pub(super) struct Buffers {
    roots: FxHashMap<ValueId, Roots>,
    count: u32,
    constant: Roots,
    /// The buffers of bytes that are viewed as another type. The interpreter has no atomics or DMAs on those.
    bytes: Roots,
    pub heap: Roots,
    pub stack: Roots,
    /// The buffers that may outlive their block, and so are never freed.
    pub escaped: Roots,
    /// The buffers that were written since they were last read.
    pub unread: Roots,
}

/// The strides and the offset of a memref type, with [`DYNAMIC`] for those that it leaves open.
pub(crate) fn strides_of(ty: Type) -> (Vec<i64>, i64) {
    if let Some(Layout::Strided { strides, offset }) = ty.as_memref().map(|memref| &memref.layout) {
        return (strides.clone(), *offset);
    }
    let mut strides = vec![1; ty.rank().unwrap_or(0)];
    for (dimension, &size) in ty.shape().unwrap_or(&[]).iter().enumerate().skip(1).rev() {
        // MLIR also leaves the strides outside an empty dimension open.
        let is_open = size == DYNAMIC || size == 0 || strides[dimension] == DYNAMIC;
        strides[dimension - 1] = if is_open { DYNAMIC } else { strides[dimension] * size };
    }
    (strides, 0)
}

/// A memref type like `ty`, with this shape and layout.
pub(crate) fn strided(ty: Type, shape: &[Size], strides: Vec<i64>, offset: i64) -> Type {
    let old = ty.as_memref().expect("a memref type");
    MemRefType { layout: Layout::Strided { strides, offset }, ..old.clone() }.shaped(Some(&dimensions(shape)))
}

impl Generator<'_, '_> {
    /// The allocations that a memref may point into. One that the generator did not make may point anywhere.
    pub fn roots(&self, memref: ValueId) -> Roots {
        self.buffers.roots.get(&memref).copied().unwrap_or(Roots::MAX)
    }

    pub fn share_roots(&mut self, value: ValueId, sources: &[ValueId]) {
        if self.type_of(value).as_memref().is_some() {
            let roots = sources.iter().fold(0, |roots, &source| roots | self.roots(source));
            self.buffers.roots.insert(value, roots);
        }
    }

    /// Records that `memref` is a new allocation.
    pub fn add_root(&mut self, memref: ValueId, storage: Storage) {
        let root: Roots = 1 << self.buffers.count.min(Roots::BITS - 1);
        self.buffers.count += 1;
        self.buffers.roots.insert(memref, root);
        if matches!(storage, Storage::Heap | Storage::Stack) && self.buffers.count < Roots::BITS {
            *if storage == Storage::Heap { &mut self.buffers.heap } else { &mut self.buffers.stack } |= root;
            self.loops.iter_mut().filter_map(|it| it.claims.as_mut()).for_each(|claims| claims.make_private(root));
        }
    }

    pub fn make_constant(&mut self, memref: ValueId) {
        self.buffers.constant |= self.roots(memref);
    }

    pub fn view_as_bytes(&mut self, memref: ValueId) {
        self.buffers.bytes |= self.roots(memref);
    }

    pub fn is_of_bytes(&self, memref: ValueId) -> bool {
        self.roots(memref) & self.buffers.bytes != 0
    }

    /// Keeps the buffers that `memref` may point into from being freed.
    pub fn let_escape(&mut self, memref: ValueId) {
        self.buffers.escaped |= self.roots(memref);
    }

    /// Whether the value may be yielded from the current region, or returned.
    pub fn can_leave_region(&self, value: ValueId) -> bool {
        self.type_of(value).as_memref().is_none() || self.roots(value) & self.buffers.stack == 0
    }

    pub(super) fn is_writable(&self, roots: Roots) -> bool {
        roots & self.buffers.constant == 0
    }

    pub(super) fn note_access(&mut self, roots: Roots, effect: Effect) {
        self.buffers.unread =
            if effect == Effect::Read { self.buffers.unread & !roots } else { self.buffers.unread | roots };
        self.dependences.note(roots, effect);
    }

    pub fn buffer_argument(&mut self, ty: Type, shape: &[Size]) -> ValueId {
        let buffer = self.argument(ty, shape);
        self.add_root(buffer, Storage::Argument);
        buffer
    }

    /// A new global, as a memref.
    pub fn global(&mut self, shape: &[Size], element: Type, is_constant: bool) -> ValueId {
        let (ty, count) = (Container::MemRef.with(shape, element), Size::product(shape).largest());
        let cell = |cell: i64| whole(element, cell * 7 % 23 - 9).bits();
        let cells = if count > 64 || self.chance(25) { vec![cell(2)] } else { (0..count).map(cell).collect() };
        let mut state = OpState::new(OpKind::MemRefGlobal)
            .attr("type", Attr::Type(ty))
            .attr("initial_value", Attr::dense(Container::Tensor.with(shape, element), cells));
        if is_constant {
            state = state.attr("constant", Attr::Unit).attr("sym_visibility", Attr::string("private"));
        }
        let name = Attr::symbol(&self.add_symbol(state, "global").1);
        let buffer = self.value(OpState::new(OpKind::MemRefGetGlobal).attr("name", name).result(ty));
        self.add_root(buffer, Storage::Global);
        if is_constant {
            self.make_constant(buffer);
        }
        buffer
    }

    /// Allocates a buffer, and leaves it to the caller to write all of it.
    pub fn allocate(&mut self, ty: Type, shape: &[Size], storage: Storage) -> ValueId {
        let kind = if storage == Storage::Heap { OpKind::MemRefAlloc } else { OpKind::MemRefAlloca };
        let sizes = self.dynamic_sizes(shape);
        let mut state = OpState::new(kind).segments(&[&sizes, &[]]).result(ty);
        if self.wants(|odds| odds.flags) {
            state = state.attr("alignment", Attr::i64(self.pick(&[16, 64])));
        }
        let buffer = self.value(state);
        self.set_shape(buffer, shape);
        self.add_root(buffer, storage);
        buffer
    }

    /// Stores one value to every cell of a new buffer.
    pub fn initialise(&mut self, buffer: ValueId) {
        let (shape, element) = (self.shape(buffer), self.type_of(buffer).element());
        let value = if self.chance(50) { self.draw_constant(element) } else { self.argument(element, &[]) };
        match Size::product(&shape).as_static() {
            Some(1) => self.store_to(value, buffer, &vec![Index::constant(0); shape.len()]),
            Some(count @ ..=4) if shape.len() == 1 => {
                (0..count).for_each(|cell| self.store_to(value, buffer, &[Index::constant(cell)]));
            }
            _ => self.fill_by_loops(buffer, value, &shape, &mut SmallVec::new()),
        }
    }

    fn fill_by_loops(&mut self, buffer: ValueId, value: ValueId, shape: &[Size], outer: &mut SmallVec<[Index; 2]>) {
        let Some(&size) = shape.get(outer.len()) else { return self.store_to(value, buffer, outer) };
        let (op, terminator) = match size.as_static() {
            Some(size) if self.wants(|odds| odds.affine_access) && self.has(OpKind::AffineFor) => {
                let [lower, upper] = [0, size].map(AffineMap::constant);
                (self.affine_for(Applied::new(&lower, &[]), Applied::new(&upper, &[]), 1, &[]).0, OpKind::AffineYield)
            }
            _ => {
                let (lower, upper, step) = (self.index(0), self.dimension(buffer, outer.len()), self.index(1));
                (self.scf_for(lower, upper, step, &[]).0, OpKind::ScfYield)
            }
        };
        let body = self.body(op);
        outer.push(Index::of(self.arguments(body)[0]));
        self.inside(body, |this| {
            this.fill_by_loops(buffer, value, shape, outer);
            this.simple(terminator, &[]);
        });
    }

    /// A new buffer whose cells all hold values.
    pub fn new_buffer(&mut self, shape: &[Size], element: Type, storage: Storage) -> ValueId {
        let ty = Container::MemRef.with(shape, element);
        let is_static = shape.iter().all(|size| !size.is_dynamic && size.largest() > 0);
        match storage {
            Storage::Global if is_static => self.global(shape, element, false),
            Storage::Heap | Storage::Stack => {
                let buffer = self.allocate(ty, shape, storage);
                self.initialise(buffer);
                buffer
            }
            _ if is_static && self.scope.kernel.is_none() && self.wants(|odds| odds.strided) => {
                let (gap, offset) = (self.between(1, 2), self.pick(&[0, 3, DYNAMIC]));
                let mut strides = strides_of(ty).0;
                strides.iter_mut().rev().skip(self.below(2)).for_each(|stride| *stride *= gap);
                self.buffer_argument(strided(ty, shape, strides, offset), shape)
            }
            _ => self.buffer_argument(ty, shape),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strides_outside_an_empty_dimension_are_dynamic() {
        let ty = Container::MemRef.with(&[4, 0, 5].map(Size::fixed), Type::I8);
        assert_eq!(strides_of(ty), (vec![DYNAMIC, 5, 1], 0));
    }
}
