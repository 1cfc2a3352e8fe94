//! Builds the entry function that all GPU programs share, and the arithmetic, loads and stores in it.

use loopcheck_interp::Scalar;
use loopcheck_interp::{Cells, Input, Style};
use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, BlockId, Builder, Module, OpId, OpKind, OpState, Point, Type, ValueId};

use crate::{Choices, Generated};

const BUFFERS: usize = 3;

/// The part of a buffer that one block may access.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub memref: ValueId,
    /// The block's index in the first dimension, or `None` if the whole buffer belongs to the block.
    pub block: Option<ValueId>,
    pub length: i64,
}

pub(super) struct Writer<'a, 'b> {
    pub builder: Builder<'a>,
    pub choices: &'a mut Choices<'b>,
    pub element: Type,
    pub rows: Vec<Row>,
    /// The values of the element type that are in scope.
    pub scalars: Vec<ValueId>,
    /// The function's `index` argument. [`Self::finish`] takes its input values.
    pub extent: ValueId,
    /// A buffer of two elements for atomic updates. All updates have the kind `atomic_kind`, so their order does not
    /// matter.
    accumulators: ValueId,
    atomic_kind: AtomicKind,
    pub entry: Func,
    callees: usize,
}

impl<'a, 'b> Writer<'a, 'b> {
    /// Starts a function whose buffers have `blocks` rows of at least `length` elements.
    pub fn new(module: &'a mut Module, choices: &'a mut Choices<'b>, name: &str, blocks: i64, length: i64) -> Self {
        let element =
            choices.pick(&[Type::I32, Type::I32, Type::I32, Type::F32, Type::I64, Type::F64, Type::I8, Type::I16]);
        // Rows get unused elements at the end, so that an iteration that should not run changes the result. Rounding to
        // a multiple of 4 keeps the number of distinct types small.
        let length = (length / 4 + 1) * 4;
        let mut types = vec![Type::memref(&[blocks, length], element); BUFFERS];
        types.extend([Type::memref(&[2], element), element, Type::Index]);
        let mut builder = Builder::new(module, Point::End(module.top()));
        let entry = builder.func(name, &types, &[]);
        let body = builder.body(entry.0);
        builder.point = Point::Before(builder.at_end(body).simple(OpKind::Return, &[]));
        let (buffers, &[accumulators, scalar, extent]) = builder.arguments(body).split_at(BUFFERS) else {
            unreachable!("built so")
        };
        let rows = buffers.iter().map(|&memref| Row { memref, block: None, length }).collect();
        let atomic_kind = reduction_kind(choices, element);
        Self {
            builder,
            choices,
            element,
            rows,
            scalars: vec![scalar],
            extent,
            accumulators,
            atomic_kind,
            entry,
            callees: 0,
        }
    }

    /// Ends the program, with one input for each value in `extents`.
    pub fn finish(self, extents: &[i64], script: Option<String>) -> Generated {
        let (seed, types) = (self.choices.seed(), &self.entry.signature(&self.builder).inputs);
        let shape = |ty: &Type| ty.shape().map(|shape| shape.iter().map(|&size| size as usize).collect::<Vec<_>>());
        let shapes: Vec<_> = types.iter().filter_map(shape).collect();
        let count = shapes.iter().map(|shape| shape.iter().product::<usize>()).sum::<usize>() + 1;
        let input = |(seed, &extent)| {
            let mut cells = Cells::new(Style::Signed, count, seed);
            let mut input: Input = shapes.iter().map(|shape| cells.array(shape, self.element).into()).collect();
            input.extend([cells.scalar(self.element).into(), Scalar::index(extent).into()]);
            input
        };
        Generated { entry: self.entry, inputs: (seed..).zip(extents).map(input).collect(), largest_size: 8, script }
    }

    /// Makes later loads and stores use the rows of `block`.
    pub fn enter_block(&mut self, block: ValueId) {
        self.rows.truncate(BUFFERS);
        self.rows.iter_mut().for_each(|row| row.block = Some(block));
    }

    /// Runs `fill` with the insertion point at the end of `block`. Rows and scalars that it adds go out of scope
    /// afterwards.
    pub fn inside<T>(&mut self, block: BlockId, fill: impl FnOnce(&mut Self) -> T) -> T {
        let outside = (self.builder.point, self.rows.clone(), self.scalars.len());
        self.builder.point = Point::End(block);
        let result = fill(self);
        (self.builder.point, self.rows) = (outside.0, outside.1);
        self.scalars.truncate(outside.2);
        result
    }

    /// Fills region `region` of `op`, and ends it with an `scf.yield` of what `fill` returns.
    pub fn fill_region(&mut self, op: OpId, region: usize, fill: impl FnOnce(&mut Self) -> Vec<ValueId>) {
        self.inside(self.builder.entry_block(op, region).expect("built with a block"), |this| {
            let values = fill(this);
            this.builder.simple(OpKind::ScfYield, &values);
        });
    }

    pub fn binary_with_constant(&mut self, op: IntBinary, value: ValueId, constant: i64) -> ValueId {
        let constant = self.builder.const_int(constant, self.builder.type_of(value));
        self.builder.binary(op, value, constant)
    }

    pub fn is_below(&mut self, value: ValueId, limit: i64) -> ValueId {
        let limit = self.builder.const_index(limit);
        self.builder.cmpi(IntPredicate::Ult, value, limit)
    }

    /// The row-major linear index of `indices`, each of which comes with the size of its dimension.
    pub fn linearize(&mut self, indices: impl IntoIterator<Item = (ValueId, i64)>) -> ValueId {
        let mut indices = indices.into_iter();
        let first = indices.next().expect("a digit").0;
        indices.fold(first, |outer, (index, size)| {
            let scaled = self.binary_with_constant(IntBinary::MulI, outer, size);
            self.builder.binary(IntBinary::AddI, scaled, index)
        })
    }

    /// A position below `length` that usually differs from `own`, such as a neighbour, its mirror image or a constant.
    pub fn other_position(&mut self, own: ValueId, length: i64) -> ValueId {
        let moved = match self.choices.below(5) {
            0 => self.binary_with_constant(IntBinary::AddI, own, 1),
            1 => self.binary_with_constant(IntBinary::AddI, own, length - 1),
            2 => self.binary_with_constant(IntBinary::MulI, own, (length - 1).max(1)),
            3 => {
                let bit = self.choices.pick(&[1, 2, 16, 32]);
                self.binary_with_constant(IntBinary::XOrI, own, bit)
            }
            _ => return self.builder.const_index(self.choices.between(0, length.min(256) - 1)),
        };
        self.binary_with_constant(IntBinary::RemUI, moved, length)
    }

    pub fn load(&mut self, row: Row, position: ValueId) -> ValueId {
        self.builder.load(row.memref, &row.block.into_iter().chain([position]).collect::<Vec<_>>())
    }

    pub fn store(&mut self, value: ValueId, row: Row, position: ValueId) {
        self.builder.store(value, row.memref, &row.block.into_iter().chain([position]).collect::<Vec<_>>());
    }

    /// Loads a value from any row except the one with the index `written`.
    pub fn load_from_other_row(&mut self, written: usize, own: ValueId) -> ValueId {
        let number = (written + 1 + self.choices.below(self.rows.len() - 1)) % self.rows.len();
        let position = self.other_position(own, self.rows[number].length);
        self.load(self.rows[number], position)
    }

    pub fn index_as_element(&mut self, index: ValueId) -> ValueId {
        if self.element.float_kind().is_none() {
            return self.builder.cast(Cast::IndexCast, index, self.element);
        }
        let integer = self.builder.cast(Cast::IndexCast, index, Type::I32);
        self.builder.cast(Cast::SIToFP, integer, self.element)
    }

    /// A value that depends on both operands, and on their order.
    pub fn combine(&mut self, a: ValueId, b: ValueId) -> ValueId {
        let changed = self.random_op(a);
        match self.element {
            Type::Float(_) => {
                self.builder.binary(self.choices.pick(&[FloatBinary::AddF, FloatBinary::SubF]), changed, b)
            }
            _ => {
                self.builder.binary(self.choices.pick(&[IntBinary::AddI, IntBinary::SubI, IntBinary::XOrI]), changed, b)
            }
        }
    }

    /// Applies a random op to `value`. Floats are scaled only by small constants, so they stay finite and normal.
    pub fn random_op(&mut self, value: ValueId) -> ValueId {
        use {FloatBinary::*, IntBinary::*};
        let scalar = self.choices.pick(&self.scalars);
        let Type::Float(kind) = self.element else {
            let (op, constant) =
                self.choices.pick(&[(MulI, 3), (MulI, -5), (ShLI, 1), (ShRUI, 1), (FloorDivSI, 2), (RemSI, 101)]);
            return match self.choices.below(4) {
                0..3 => self.binary_with_constant(op, value, constant),
                _ => self.builder.binary(self.choices.pick(&[AddI, MulI, MaxSI, MinUI]), value, scalar),
            };
        };
        match self.choices.pick(&[(MulF, 3.0), (MulF, -1.25), (DivF, 3.0), (AddF, 0.1), (MaximumF, 0.0)]) {
            (MaximumF, _) if self.choices.chance(50) => {
                let is_less =
                    self.builder.cmpf(self.choices.pick(&[FloatPredicate::Olt, FloatPredicate::Uge]), value, scalar);
                self.builder.select(is_less, scalar, value)
            }
            (MaximumF, _) => self.builder.binary(MaximumF, value, scalar),
            (op, constant) => {
                let constant = self.builder.constant(Attr::float(constant, kind));
                self.builder.binary(op, value, constant)
            }
        }
    }

    /// Like [`Self::random_op`], but the op is in a new function. With `may_call`, that function may call a further
    /// one.
    pub fn random_op_in_callee(&mut self, value: ValueId, may_call: bool) -> ValueId {
        self.callees += 1;
        let name = format!("{}_callee_{}", self.entry.name(&self.builder), self.callees);
        let top = Point::End(self.builder.top());
        let callee = self.builder.at(top).func(&name, &[self.element; 2], &[self.element]);
        let body = self.builder.body(callee.0);
        let &[mut inner, scalar] = self.builder.arguments(body) else { unreachable!("built with two") };
        let outer_scalars = std::mem::replace(&mut self.scalars, vec![scalar]);
        self.inside(body, |this| {
            if may_call && this.choices.chance(40) {
                inner = this.random_op_in_callee(inner, false);
            }
            let result = this.random_op(inner);
            this.builder.simple(OpKind::Return, &[result]);
        });
        self.scalars = outer_scalars;
        let operands = [value, self.choices.pick(&self.scalars)];
        let call = self.builder.call(&name, &operands, &[self.element]);
        self.builder.result(call)
    }

    /// Makes `value` safe to reduce in any order. For a float sum it becomes a small whole number, taken from its bits,
    /// so that the sum is exact. Otherwise it stays as it is.
    pub fn reduction_operand(&mut self, value: ValueId, kind: AtomicKind) -> ValueId {
        let (AtomicKind::AddF, Type::Float(float)) = (kind, self.element) else { return value };
        let bits = self.builder.cast(Cast::Bitcast, value, Type::Int(float.width()));
        let leading = self.binary_with_constant(IntBinary::ShRUI, bits, i64::from(float.width()) - 16);
        let small = self.binary_with_constant(IntBinary::AndI, leading, 63);
        self.builder.cast(Cast::SIToFP, small, self.element)
    }

    /// A constant index into the accumulators. Call this outside the mapped loop, because a mapping pass combines the
    /// atomic updates of a block only if their index is loop-invariant.
    pub fn accumulator_index(&mut self) -> ValueId {
        self.builder.const_index(self.choices.between(0, 1))
    }

    pub fn atomic_update(&mut self, value: ValueId, cell: ValueId) {
        let operands = [self.reduction_operand(value, self.atomic_kind), self.accumulators, cell];
        let state = OpState::new(OpKind::MemRefAtomicRmw).attr("kind", self.atomic_kind.attr());
        self.builder.build(state.operands(&operands).result(self.element));
    }
}

/// A kind of reduction whose result does not depend on the order, if its operands come from
/// [`Writer::reduction_operand`].
pub(super) fn reduction_kind(choices: &mut Choices, element: Type) -> AtomicKind {
    use AtomicKind::*;
    match element {
        Type::Float(_) => choices.pick(&[AddF, AddF, MaximumF, MinimumF]),
        _ => choices.pick(&[AddI, AddI, AddI, MaxS, MinU, OrI, MulI]),
    }
}
