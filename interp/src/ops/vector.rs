//! Runs the `vector` ops that rearrange lanes, and those that create and apply masks. A *lane* is one element of a
//! vector.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::{OpId, OpKind, ValueId};

use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::int::select;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Dims, Elements, Window, element_count};

impl<M: Memory> Machine<'_, M> {
    pub(super) fn broadcast(&mut self, op: OpId) -> Fallible {
        let source = self.array(self.module.operands(op)[0]);
        self.lanewise(op, |_, index| {
            let trailing = index[index.len() - source.shape.len()..].iter().zip(&source.shape);
            source.get(&trailing.map(|(&at, &size)| at.min(size - 1)).collect::<Dims>())
        })
    }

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
        let source = self.array(operands[0]);
        let mut part = self.filled(self.result_shape(op), Scalar::POISON)?;
        if let Some(lanes) = self.lanes_at(op, &operands[1..], &source.shape)? {
            part.data.iter_mut().zip(&source.data[lanes]).for_each(|(to, from)| *to = *from);
        }
        self.set_array(self.module.result(op), part)
    }

    pub(super) fn vector_insert(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (part, mut whole) = (self.array(operands[0]), self.elements_to_update(operands[1], op)?);
        match self.lanes_at(op, &operands[2..], &whole.shape)? {
            Some(lanes) => whole.data[lanes].iter_mut().zip(&part.data).for_each(|(to, from)| *to = *from),
            None => whole.data.fill(Scalar::POISON),
        }
        self.set_array(self.module.result(op), whole)
    }

    pub(super) fn extract_strided_slice(&mut self, op: OpId) -> Fallible {
        let (source, shape) = (self.array(self.module.operands(op)[0]), self.result_shape(op));
        let mut offsets = self.ints(op, "offsets");
        offsets.resize(shape.len(), 0);
        let data = self.extract_window(&source, &Window::contiguous(&offsets, shape))?;
        self.set_array(self.module.result(op), Elements { shape: shape.into(), data })
    }

    pub(super) fn insert_strided_slice(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (part, mut whole) = (self.array(operands[0]), self.elements_to_update(operands[1], op)?);
        let mut sizes = Dims::from_elem(1, whole.shape.len() - part.shape.len());
        sizes.extend_from_slice(&part.shape);
        self.insert_window(&part, &mut whole, &Window::contiguous(&self.ints(op, "offsets"), &sizes))?;
        self.set_array(self.module.result(op), whole)
    }

    /// `vector.to_elements`.
    pub(super) fn split_into_elements(&mut self, op: OpId) -> Fallible {
        let source = self.array(self.module.operands(op)[0]);
        self.module.results(op).iter().zip(&source.data).for_each(|(&result, &lane)| self.set_scalar(result, lane));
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
        source.data.iter().for_each(|&lane| self.note_bits_regrouped(lane, from));
        let mut next_bit = 0;
        self.lanewise(op, |_, _| {
            let (mut bits, mut flags) = (0, 0);
            for bit in 0..to.width() {
                let lane = source.data[next_bit / from_width];
                bits |= (lane.bits >> (next_bit % from_width) & 1) << bit;
                flags |= lane.flags();
                next_bit += 1;
            }
            Ok(to.with_bits(bits).with_flags(flags))
        })
    }

    pub(super) fn vector_transpose(&mut self, op: OpId) -> Fallible {
        let (source, permutation) = (self.array(self.module.operands(op)[0]), self.ints(op, "permutation"));
        let mut from = source.shape.clone();
        self.lanewise(op, |_, index| {
            permutation.iter().zip(index).for_each(|(&dimension, &at)| from[dimension as usize] = at);
            source.get(&from)
        })
    }

    pub(super) fn shuffle(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (first, second, shape) = (self.array(operands[0]), self.array(operands[1]), self.result_shape(op));
        let (both, row) = ([&*first.data, &*second.data].concat(), element_count(&shape[1..])?);
        let mut data = self.buffer_for(shape)?;
        for choice in self.ints(op, "mask") {
            match usize::try_from(choice) {
                Ok(choice) => data.extend(&both[choice * row..][..row]),
                Err(_) => data.resize(data.len() + row, Scalar::POISON),
            }
        }
        self.set_array(self.module.result(op), Elements { shape: shape.into(), data })
    }

    pub(super) fn interleave(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (even, odd) = (self.array(operands[0]), self.array(operands[1]));
        let data = even.data.iter().zip(&odd.data).flat_map(|(&even, &odd)| [even, odd]).collect();
        self.set_array(self.module.result(op), Elements { shape: self.result_shape(op).into(), data })
    }

    pub(super) fn deinterleave(&mut self, op: OpId) -> Fallible {
        let source = self.array(self.module.operands(op)[0]);
        self.module.results(op).iter().enumerate().try_for_each(|(parity, &result)| {
            let data = source.data.iter().skip(parity).step_by(2).copied().collect();
            self.set_array(result, Elements { shape: self.result_shape(op).into(), data })
        })
    }

    pub(super) fn create_mask(&mut self, op: OpId) -> Fallible {
        let bounds: Vec<Scalar> = match self.module.kind(op) {
            OpKind::VectorConstantMask => self.ints(op, "mask_dim_sizes").into_iter().map(Scalar::index).collect(),
            _ => self.module.operands(op).iter().map(|&bound| self.scalar(bound)).collect(),
        };
        let flags = bounds.iter().fold(0, |flags, bound| flags | bound.flags());
        self.lanewise(op, |_, index| {
            // A mask of rank 0 has one bound but no index, so it is treated as having index 0.
            let inside =
                bounds.iter().enumerate().all(|(at, bound)| index.get(at).copied().unwrap_or(0) < bound.signed());
            Ok(Scalar::bool(inside).with_flags(flags))
        })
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
        let yielded = self.take_all(module.operands(terminator), terminator);
        self.set_all(module.results(op), yielded);
        let Some(&pass_through) = operands.get(1) else { return Ok(()) };
        let (active, inactive) = (self.array(module.result(op)), self.array(pass_through));
        self.lanewise(op, |_, index| Ok(select(mask.get(index)?, active.get(index)?, inactive.get(index)?)))
    }
}
