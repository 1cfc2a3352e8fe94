//! Draws element types and shapes.

use loopcheck_ir::{FloatKind, Type};

use super::Generator;
use super::narrow_floats::is_ordinary;
use crate::range::{Shape, Size, dimensions, per_input};

/// A tensor whose size follows a pass's option has at most this many elements.
const MAX_ELEMENTS: i64 = 2000;

/// A set of element types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Any,
    /// Any type of whole bytes. A vector of narrower elements is packed, and so does not match a buffer of them.
    Storable,
    /// `index` too.
    Integer,
    /// An integer that is not `index`.
    Signless,
    Float,
    /// A storable type that is not `index`.
    Sized,
    Exactly(Type),
}

impl Class {
    pub fn holds(self, element: Type) -> bool {
        let is_storable = !matches!(element, Type::Int(width) if !matches!(width, 8 | 16 | 32 | 64));
        match self {
            Self::Exactly(ty) => element == ty,
            // Most ops are not defined on all values of such a type. See `narrow_floats.rs`.
            _ if element.float_kind().is_some_and(|kind| !is_ordinary(kind)) => false,
            _ if !matches!(element, Type::Int(..=64) | Type::Index | Type::Float(_)) => false,
            Self::Any => true,
            Self::Storable => is_storable,
            Self::Sized => is_storable && element != Type::Index,
            Self::Integer => matches!(element, Type::Int(_) | Type::Index),
            Self::Signless => matches!(element, Type::Int(_)),
            Self::Float => matches!(element, Type::Float(_)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Scalar,
    Vector,
    Tensor,
    MemRef,
}

impl Container {
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::Vector(_) => Self::Vector,
            Type::Tensor(_) => Self::Tensor,
            Type::MemRef(_) => Self::MemRef,
            _ => Self::Scalar,
        }
    }

    pub fn with(self, shape: &[Size], element: Type) -> Type {
        match self {
            Self::Scalar => element,
            Self::Vector => Type::vector(&dimensions(shape), element),
            Self::Tensor => Type::tensor(&dimensions(shape), element),
            Self::MemRef => Type::memref(&dimensions(shape), element),
        }
    }
}

impl Generator<'_, '_> {
    pub fn new_element(&mut self, class: Class) -> Type {
        let is_float = match class {
            Class::Exactly(ty) => return ty,
            Class::Integer | Class::Signless => false,
            _ => class == Class::Float || self.wants(|odds| odds.float),
        };
        let element = match is_float {
            true if self.odds.narrow_float > 0 && self.wants(|odds| odds.narrow_float) => {
                Type::Float(self.narrow_float(is_ordinary))
            }
            true if self.wants(|odds| odds.half) => Type::Float(self.pick(&[FloatKind::F16, FloatKind::BF16])),
            true if self.wants(|odds| odds.wide) => Type::F64,
            true => Type::F32,
            false if self.wants(|odds| odds.narrow) => Type::Int(self.pick(&[8, 8, 8, 8, 16, 16, 1, 1, 4])),
            false if self.wants(|odds| odds.index_element) => Type::Index,
            false if self.wants(|odds| odds.wide) => Type::I64,
            false => Type::I32,
        };
        match element {
            _ if class.holds(element) => element,
            Type::Index => Type::I64,
            _ => Type::I8,
        }
    }

    /// An element type of the class, usually that of the rest of the program.
    pub fn draw_element(&mut self, class: Class) -> Type {
        let is_usual = class.holds(self.element) && !self.wants(|odds| odds.mixed_types);
        if is_usual { self.element } else { self.new_element(class) }
    }

    /// A number around one of the pass's options, if some option is above `usual`, and the number is within `limit`.
    pub fn around_option(&mut self, usual: i64, limit: i64) -> Option<i64> {
        let large = self.option_values.iter().copied().filter(|value| (usual / 2 + 1..limit).contains(value));
        let value = large.clone().nth(self.choices.below(large.count()))?;
        let twice = 2 * value + 1;
        Some(self.pick(&[value + 1, value + 2, twice, twice, value, value - 1, value + value / 2]).min(limit))
    }

    /// A size that is about `largest` on each input, and exactly that on one.
    pub fn size_up_to(&mut self, largest: i64, least: i64) -> Size {
        if !self.wants(|odds| odds.dynamic_shape) {
            return Size::fixed(largest);
        }
        let least = if self.wants(|odds| odds.empty_dimension) { least } else { least.max(1) };
        Size::dynamic(per_input(|input| if input == 0 { largest } else { self.between(least.min(largest), largest) }))
    }

    /// The size of a dimension of a tensor or a memref, which is at least `least`.
    pub fn draw_size(&mut self, least: i64) -> Size {
        let largest = match self.wants(|odds| odds.unit_dimension) {
            true if self.wants(|odds| odds.empty_dimension) => 0,
            true => 1,
            false => self.pick(&[2, 3, 4, 4, 5, 6, 8]),
        };
        self.size_up_to(largest.max(least), least)
    }

    /// Sizes for `rank` dimensions. One of them may follow the pass's options.
    pub fn draw_sizes(&mut self, rank: usize, least: i64) -> Shape {
        let mut shape: Shape = (0..rank).map(|_| self.draw_size(least)).collect();
        let limit = (MAX_ELEMENTS / 4 / self.scope.repeats).max(12);
        while let Some(size) = (Size::product(&shape).largest() > limit).then(|| shape.iter_mut()) {
            let size = size.max_by_key(|size| size.largest()).expect("a large shape has a dimension");
            size.values = size.values.map(|value| (value + 1) / 2);
        }
        let room = MAX_ELEMENTS / self.scope.repeats / Size::product(&shape).largest().max(1);
        if let Some(long) = (rank > 0 && self.chance(60)).then(|| self.around_option(8, 2 * room)).flatten() {
            shape[self.choices.below(rank)] = self.size_up_to(long, least);
        }
        shape
    }

    pub fn draw_rank(&mut self) -> usize {
        if self.wants(|odds| odds.rank_zero) { 0 } else { self.pick(&[1, 1, 1, 2, 2, 2, 3]) }
    }

    pub fn draw_lanes(&mut self) -> i64 {
        if self.wants(|odds| odds.unit_dimension) { 1 } else { self.pick(&[2, 2, 3, 4, 4]) }
    }

    pub fn draw_shape(&mut self, container: Container, rank: usize) -> Shape {
        match container {
            Container::Scalar => Shape::new(),
            Container::Vector if rank == 1 && self.chance(20) => [Size::fixed(self.pick(&[8, 5, 6, 13]))][..].into(),
            Container::Vector => (0..rank).map(|_| Size::fixed(self.draw_lanes())).collect(),
            Container::Tensor | Container::MemRef => self.draw_sizes(rank, 0),
        }
    }

    /// The container for the operands of an op that takes scalars, vectors or tensors alike.
    pub fn draw_container(&mut self) -> Container {
        let has_only_scalars = self.scope.has_only_scalars;
        match has_only_scalars {
            false if self.wants(|odds| odds.vector_operand) && self.has_vectors() => Container::Vector,
            false if self.wants(|odds| odds.tensor_operand) && self.has_tensors() => Container::Tensor,
            _ => Container::Scalar,
        }
    }

    pub fn has_vectors(&self) -> bool {
        self.has(loopcheck_ir::OpKind::VectorTransferWrite)
    }

    pub fn has_tensors(&self) -> bool {
        self.has(loopcheck_ir::OpKind::TensorExtract) && self.scope.kernel.is_none()
    }
}
