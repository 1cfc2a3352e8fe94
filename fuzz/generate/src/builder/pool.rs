//! The values that rules can use, and what is known about each.
//!
//! Rewrites match an op together with the producers of its operands, so a rule mostly takes the latest value that fits.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};
use smallvec::SmallVec;

use super::{Class, Container, Generator};
use crate::range::{INPUTS, Interval, Range, Shape, Size, fixed_shape, per_input};

impl Generator<'_, '_> {
    pub fn range(&self, value: ValueId) -> Range {
        self.ranges.get(&value).copied().unwrap_or_else(|| match self.constant_attr(value) {
            Some(&Attr::Int(value, _)) => [Interval::exact(value); INPUTS],
            Some(&Attr::Float(bits, _)) => [Interval::exact(bits as i64); INPUTS],
            _ => [Interval::of(self.type_of(value)); INPUTS],
        })
    }

    pub fn set_range(&mut self, value: ValueId, range: Range) {
        if range != [Interval::of(self.type_of(value)); INPUTS] {
            self.ranges.insert(value, range);
        }
    }

    pub fn with_range(&mut self, value: ValueId, range: Range) -> ValueId {
        self.set_range(value, range);
        value
    }

    /// The range of a value whose elements all come from `values`.
    pub fn joined_range(&self, values: &[ValueId]) -> Range {
        let join = |all: Range, one: Range| per_input(|input| all[input].union(one[input]));
        values.iter().map(|&value| self.range(value)).reduce(join).unwrap_or([Interval::exact(0); INPUTS])
    }

    /// The inputs on which the current region may run.
    pub fn running_inputs(&self) -> impl Iterator<Item = usize> + use<> {
        let runs = self.scope.runs;
        (0..INPUTS).filter(move |&input| runs[input])
    }

    /// Whether the value lies in `within` wherever the current region runs.
    pub fn is_within(&self, value: ValueId, within: Interval) -> bool {
        let range = self.range(value);
        self.running_inputs().all(|input| within.contains(range[input]))
    }

    pub fn shape(&self, value: ValueId) -> Shape {
        self.shapes.get(&value).cloned().unwrap_or_else(|| fixed_shape(self.type_of(value).shape().unwrap_or(&[])))
    }

    pub fn set_shape(&mut self, value: ValueId, shape: &[Size]) {
        if let Some(largest) = shape.iter().filter(|size| size.is_dynamic).map(|size| size.largest()).max() {
            self.largest_size = self.largest_size.max(largest);
            self.inputs_differ |= shape.iter().any(|size| size.smallest() < size.largest());
            self.shapes.insert(value, shape.into());
        }
    }

    /// Records that `value` may be any of `sources`, which have one shape.
    pub fn set_like(&mut self, value: ValueId, sources: &[ValueId]) {
        let (shape, range) = (self.shape(sources[0]), self.joined_range(sources));
        self.set_shape(value, &shape);
        self.set_range(value, range);
        self.share_roots(value, sources);
    }

    /// Lets later rules use the value. If none does, it is returned or stored.
    pub fn offer(&mut self, value: ValueId) -> Option<()> {
        self.pool.push(value);
        Some(())
    }

    /// Builds an op that only moves the elements of `sources` into a result of this shape.
    pub fn moved(&mut self, state: OpState, shape: &[Size], sources: &[ValueId]) -> ValueId {
        let (result, range) = (self.value(state), self.joined_range(sources));
        self.set_shape(result, shape);
        self.with_range(result, range)
    }

    /// Builds an op as [`Self::moved`] does, and offers its result.
    pub fn offer_moved(&mut self, state: OpState, shape: &[Size], sources: &[ValueId]) -> Option<()> {
        let result = self.moved(state, shape, sources);
        self.offer(result)
    }

    /// The values that can be used here, the latest first.
    pub fn visible(&self) -> impl Iterator<Item = ValueId> {
        self.pool.iter().rev().copied().chain(self.parameters.iter().rev().map(|parameter| parameter.value))
    }

    /// One of the visible values that pass `test`, more often a recent one.
    pub fn existing(&mut self, test: impl Fn(&Self, ValueId) -> bool) -> Option<ValueId> {
        let found: SmallVec<[ValueId; 8]> = self.visible().filter(|&value| test(self, value)).take(8).collect();
        let position = if found.len() > 1 { self.below(found.len()).min(self.below(found.len())) } else { 0 };
        found.get(position).copied()
    }

    /// The latest value of this region that passes `test` and has no user yet.
    pub fn unused(&self, test: impl Fn(&Self, ValueId) -> bool) -> Option<ValueId> {
        let own = self.pool[self.scope.first_value..].iter().rev();
        own.copied().find(|&value| !self.is_used(value) && test(self, value))
    }

    /// A value that passes `test`, unless the op is to start a new chain. Mostly it is the latest unused one.
    pub fn chained(&mut self, test: impl Fn(&Self, ValueId) -> bool) -> Option<ValueId> {
        match self.choices.weighted(&[13, 3, 4]) {
            0 => self.unused(&test).or_else(|| self.chance(35).then(|| self.existing(test))?),
            1 => self.existing(test),
            _ => None,
        }
    }

    /// A new constant or argument.
    pub fn fresh(&mut self, ty: Type, shape: &[Size]) -> ValueId {
        let can_be_constant = shape.iter().all(|size| !size.is_dynamic && size.largest() > 0);
        match ty {
            Type::MemRef(_) => self.buffer_argument(ty, shape),
            _ if can_be_constant && self.wants(|odds| odds.constant_operand) => self.draw_constant(ty),
            _ => self.argument(ty, shape),
        }
    }

    /// The main operand of an op: any value in this container, with such elements and one of these ranks.
    pub fn source(&mut self, container: Container, class: Class, ranks: std::ops::RangeInclusive<usize>) -> ValueId {
        let fits = |this: &Self, value| {
            let ty = this.type_of(value);
            Container::of(ty) == container && class.holds(ty.element()) && ranks.contains(&ty.rank().unwrap_or(0))
        };
        self.chained(fits).unwrap_or_else(|| {
            let rank = self.draw_rank().clamp(*ranks.start(), *ranks.end());
            let (shape, element) = (self.draw_shape(container, rank), self.draw_element(class));
            self.fresh(container.with(&shape, element), &shape)
        })
    }

    pub fn is_like(&self, value: ValueId, ty: Type, shape: &[Size]) -> bool {
        self.type_of(value) == ty && self.shapes.get(&value).is_none_or(|own| **own == *shape)
    }

    /// A further operand, of exactly this type and shape.
    pub fn operand(&mut self, ty: Type, shape: &[Size]) -> ValueId {
        let known = self.chance(50).then(|| self.existing(|this, value| this.is_like(value, ty, shape))).flatten();
        known.unwrap_or_else(|| match ty {
            Type::Vector(_) if self.chance(12) => {
                let scalar = self.scalar(ty.element());
                self.moved(OpState::new(OpKind::VectorBroadcast).operands(&[scalar]).result(ty), shape, &[scalar])
            }
            _ => self.fresh(ty, shape),
        })
    }

    pub fn operand_like(&mut self, value: ValueId) -> ValueId {
        let (ty, shape) = (self.type_of(value), self.shape(value));
        self.operand(ty, &shape)
    }

    /// An operand of a scalar or vector type.
    pub fn scalar(&mut self, ty: Type) -> ValueId {
        self.operand(ty, &fixed_shape(ty.shape().unwrap_or(&[])))
    }

    /// The operand of the op that made `value`. Going back to its type or shape gives a pair of inverse ops.
    pub fn origin(&self, value: ValueId) -> Option<ValueId> {
        self.operands(self.defining_op(value)?).first().copied()
    }

    /// An `index` value that holds the size.
    pub fn size_value(&mut self, size: Size) -> ValueId {
        if let Some(size) = size.as_static() {
            return self.index(size);
        }
        let holds = |this: &Self, value| this.shapes.get(&value).is_some_and(|shape| shape.contains(&size));
        let Some(shaped) = self.existing(holds) else { return self.symbol(Type::Index, size.values) };
        let dimension = self.shape(shaped).iter().position(|&own| own == size).expect("it was found by this size");
        self.dimension(shaped, dimension)
    }

    /// Builds a `tensor.dim` or `memref.dim`.
    pub fn dimension(&mut self, shaped: ValueId, dimension: usize) -> ValueId {
        let kind = if self.type_of(shaped).as_memref().is_some() { OpKind::MemRefDim } else { OpKind::TensorDim };
        let (range, position) = (self.shape(shaped)[dimension].range(), self.index(dimension as i64));
        let size = self.value(OpState::new(kind).operands(&[shaped, position]).result(Type::Index));
        self.with_range(size, range)
    }

    pub fn mixed_size(&mut self, size: Size) -> Mixed {
        size.as_static().map_or_else(|| Mixed::Dynamic(self.size_value(size)), Mixed::Static)
    }

    /// The operands that give the dynamic sizes of a new tensor or buffer.
    pub fn dynamic_sizes(&mut self, shape: &[Size]) -> Vec<ValueId> {
        shape.iter().filter(|size| size.is_dynamic).map(|&size| self.size_value(size)).collect()
    }
}
