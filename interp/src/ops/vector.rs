//! Runs the `vector` ops that rearrange lanes, and those that create and apply masks. A *lane* is one element of a
//! vector.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::{OpId, OpKind, ValueId};
use triomphe::Arc;

use crate::Scalar;
use crate::dense::{DenseArray, Walk};
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Dims, Elements, element_count, row_major_strides};

impl<M: Memory> Machine<'_, M> {
    /// The lanes of a vector of shape `shape` that an extract or insert names; `None` if they are out of range.
    fn lanes_at(&self, op: OpId, dynamic: &[ValueId], shape: &[i64]) -> Fallible<Option<std::ops::Range<usize>>> {
        let position = match self.module.kind(op) {
            OpKind::SpirvCompositeExtract => self.ints(op, "indices").into_iter().map(Mixed::Static).collect(),
            OpKind::VectorExtract | OpKind::VectorInsert => Mixed::list(self.module, op, "static_position", dynamic),
            _ => dynamic.iter().copied().map(Mixed::Dynamic).collect(),
        };
        if dynamic.iter().any(|&at| self.scalar(at).is_poison()) || position.len() > shape.len() {
            return Ok(None);
        }
        let position = self.mixed(&position, "a position")?;
        let count = element_count(&shape[position.len()..])?;
        let first = position
            .iter()
            .zip(shape)
            .try_fold(0, |first, (&at, &size)| (0..size).contains(&at).then(|| first * size + at));
        Ok(first.map(|first| first as usize * count..(first as usize + 1) * count))
    }

    pub(super) fn vector_extract(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (source, result) = (self.array(operands[0]), self.module.result(op));
        let count = self.charge_array(self.result_shape(op))?;
        let lanes = self.lanes_at(op, &operands[1..], &source.shape)?.unwrap_or_default();
        let lane = |at: usize| if at < lanes.len() { source.data.get(lanes.start + at) } else { Scalar::POISON };
        if self.module.type_of(result).is_scalar() {
            self.set_scalar(result, lane(0));
            return Ok(());
        }
        self.set_array(
            result,
            Elements::new(self.result_shape(op), DenseArray::from_fn(source.data.num(), count, lane)),
        )
    }

    pub(super) fn vector_insert(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (part, mut array) = (self.array(operands[0]), self.array_to_update(op, 1)?);
        let whole = Arc::make_mut(&mut array);
        match self.lanes_at(op, &operands[2..], &whole.shape)? {
            Some(lanes) => lanes.zip(part.data.iter()).for_each(|(position, lane)| whole.data.set(position, lane)),
            None => whole.data.fill(Scalar::POISON),
        }
        self.set_array(self.module.result(op), array)
    }

    /// `vector.to_elements`.
    pub(super) fn split_into_elements(&mut self, op: OpId) -> Fallible {
        let source = self.array(self.module.operands(op)[0]);
        self.module
            .results(op)
            .iter()
            .zip(source.data.iter())
            .for_each(|(&result, lane)| self.set_scalar(result, lane));
        Ok(())
    }

    /// Runs `vector.bitcast`. The lanes are laid out consecutively, with the first in the lowest bits.
    pub(super) fn vector_bitcast(&mut self, op: OpId) -> Fallible {
        let (operand, result) = (self.module.operands(op)[0], self.module.result(op));
        let (from, to) =
            (ScalarType::within(self.module.type_of(operand))?, ScalarType::within(self.module.type_of(result))?);
        let (source, from_width) = (self.array(operand), from.width() as usize);
        if from.width() == to.width() {
            let cast = ScalarOp::Cast(Conversion::new(Cast::Bitcast, from, to));
            return self
                .lanewise(op, |machine, index| source.get(index).and_then(|lane| machine.combine(cast, lane, lane)));
        }
        source.data.iter().for_each(|lane| self.note_bits_regrouped(lane, from));
        let mut next_bit = 0;
        self.lanewise(op, |_, _| {
            let (mut bits, mut flags) = (0, 0);
            for bit in 0..to.width() {
                let lane = source.data.get(next_bit / from_width);
                bits |= (lane.bits >> (next_bit % from_width) & 1) << bit;
                flags |= lane.flags();
                next_bit += 1;
            }
            Ok(to.with_bits(bits).with_flags(flags))
        })
    }

    pub(super) fn shuffle(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (first, second, shape) = (self.array(operands[0]), self.array(operands[1]), self.result_shape(op));
        let (row, choices) = (element_count(&shape[1..])?, self.ints(op, "mask"));
        let mut result = self.array_to_set(shape, self.result_num(op))?;
        for (start, choice) in (0..).step_by(row.max(1)).zip(choices) {
            let lane = |at: usize| match usize::try_from(choice).map(|choice| choice * row + at) {
                Ok(at) => first.data.try_get(at).unwrap_or_else(|| second.data.get(at - first.data.len())),
                Err(_) => Scalar::POISON,
            };
            (0..row).for_each(|at| result.data.set(start + at, lane(at)));
        }
        self.set_array(self.module.result(op), result)
    }

    pub(super) fn interleave(&mut self, op: OpId) -> Fallible {
        let sides = [0, 1].map(|at| self.array(self.module.operands(op)[at]));
        let data =
            DenseArray::from_fn(self.result_num(op), 2 * sides[0].data.len(), |at| sides[at % 2].data.get(at / 2));
        self.set_array(self.module.result(op), Elements::new(self.result_shape(op), data))
    }

    pub(super) fn deinterleave(&mut self, op: OpId) -> Fallible {
        let source = self.array(self.module.operands(op)[0]);
        self.module.results(op).iter().enumerate().try_for_each(|(parity, &result)| {
            let data =
                DenseArray::from_fn(self.result_num(op), source.data.len() / 2, |at| source.data.get(2 * at + parity));
            self.set_array(result, Elements::new(self.result_shape(op), data))
        })
    }

    pub(super) fn create_mask(&mut self, op: OpId) -> Fallible {
        let (module, shape) = (self.module, self.result_shape(op));
        let (mut sizes, mut flags) = (Dims::new(), 0);
        match module.kind(op) {
            OpKind::VectorConstantMask => sizes.extend(self.ints(op, "mask_dim_sizes")),
            _ => module.operands(op).iter().map(|&bound| self.scalar(bound)).for_each(|bound| {
                sizes.push(bound.signed());
                flags |= bound.flags();
            }),
        }
        // A mask of rank 0 has one bound, as if it had one dimension of size 1.
        let (count, reg) = (self.charge_array(shape)?, self.reg(module.result(op)));
        let whole = if shape.is_empty() { &[1] } else { shape };
        sizes.iter_mut().zip(whole).for_each(|(size, &whole)| *size = whole.min(*size));
        let (mut mask, is_full) = (self.frame.take_to_overwrite(reg, shape, ScalarType::Int(1)), *sizes == *whole);
        mask.data.reset(count);
        mask.data.fill(Scalar::bool(is_full).with_flags(flags));
        if !is_full {
            let set = Scalar::bool(true).with_flags(flags);
            Walk::gather(&sizes, &row_major_strides(whole)).for_each(0, 0, |_, lane| mask.data.set(lane, set));
        }
        self.frame.arrays[reg as usize] = Some(mask.shareable());
        Ok(())
    }

    /// Runs `vector.mask`. The masked op takes the mask out of `Machine::mask`.
    pub(super) fn masked(&mut self, op: OpId) -> Fallible {
        let (module, operands) = (self.module, self.module.operands(op));
        let mask = self.array(operands[0]);
        self.mask = Some(mask.clone());
        let terminator = self.run_region(module.body(op))?;
        let masked = module.first_op(module.body(op)).filter(|&first| first != terminator);
        if let (Some(masked), Some(_)) = (masked, &self.mask) {
            return Err(unsupported(format!("vector.mask around {}", module.kind(masked).name())));
        }
        self.mask = None;
        for (&result, &yielded) in module.results(op).iter().zip(module.operands(terminator)) {
            self.set(result, self.get(yielded));
            // A tensor that stayed in the register could not be updated in place.
            if module.type_of(yielded).as_tensor().is_some() && module.defined_inside(yielded, op) {
                let reg = self.reg(yielded);
                self.frame.arrays[reg as usize] = None;
            }
        }
        let Some(&pass_through) = operands.get(1) else { return Ok(()) };
        let (active, inactive) = (self.array(module.result(op)), self.array(pass_through));
        self.lanewise(op, |machine, index| machine.choose(mask.get(index)?, active.get(index)?, inactive.get(index)?))
    }
}
