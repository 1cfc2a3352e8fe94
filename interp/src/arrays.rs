//! Makes tensors and vectors within the limits of a run, and accesses a value that may be a memref or a tensor.

use loopcheck_ir::{OpId, ValueId};
use triomphe::Arc;

use crate::code::RegClass;
use crate::dense::DenseArray;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::{Memory, View};
use crate::run::SLOW_EFFORT;
use crate::scalar::ScalarType;
use crate::shape::{Dims, Elements, element_count, for_each_index};
use crate::{Resource, Scalar};

/// A memref or a tensor, for the ops that take either.
pub(crate) enum Shaped {
    Buffer(Box<View>),
    Tensor(Arc<Elements>),
}

impl Shaped {
    pub fn shape(&self) -> Dims {
        match self {
            Self::Buffer(view) => view.sizes(),
            Self::Tensor(elements) => elements.shape.clone(),
        }
    }
}

impl<M: Memory> Machine<'_, M> {
    pub fn shaped(&self, value: ValueId) -> Shaped {
        match RegClass::of(self.module.type_of(value)) {
            RegClass::View => Shaped::Buffer(Box::new(self.view(value))),
            _ => Shaped::Tensor(self.array(value)),
        }
    }

    /// As [`Self::shaped`], for operand number `position` of `op`, which writes to it.
    pub fn shaped_to_update(&mut self, op: OpId, position: usize) -> Fallible<Shaped> {
        let value = self.module.operands(op)[position];
        Ok(match RegClass::of(self.module.type_of(value)) {
            RegClass::View => self.shaped(value),
            _ => Shaped::Tensor(self.array_to_update(op, position)?),
        })
    }

    pub fn read(&mut self, source: &Shaped, index: &[i64], lane: usize) -> Fallible<Scalar> {
        match source {
            Shaped::Buffer(view) => self.load(view, index, lane),
            Shaped::Tensor(elements) => elements.get(index),
        }
    }

    /// Every scalar, in row-major order.
    pub fn read_all(&mut self, source: &Shaped) -> Fallible<DenseArray> {
        match source {
            Shaped::Buffer(view) => self.load_all(view),
            Shaped::Tensor(elements) => Ok(elements.data.clone()),
        }
    }

    pub fn write(&mut self, destination: &mut Shaped, index: &[i64], lane: usize, value: Scalar) -> Fallible {
        match destination {
            Shaped::Buffer(view) => self.store(view, index, lane, value),
            Shaped::Tensor(elements) => Arc::make_mut(elements).set(index, value),
        }
    }

    /// Makes the updated tensors among `destinations` the results of `op`.
    pub fn set_updated(&mut self, op: OpId, destinations: impl IntoIterator<Item = Shaped>) -> Fallible {
        let tensors = destinations.into_iter().filter_map(|destination| match destination {
            Shaped::Tensor(elements) => Some(elements),
            Shaped::Buffer(_) => None,
        });
        self.module.results(op).iter().zip(tensors).try_for_each(|(&result, tensor)| self.set_array(result, tensor))
    }

    /// An element may take twice the bytes of a cell once it has a residue or is returned, and an op's operands are live
    /// together with its result.
    #[inline]
    pub fn max_array_elements(&self) -> usize {
        self.options.max_elements / 4
    }

    /// Charges fuel for a new tensor or vector, and checks the memory limit.
    #[inline]
    pub fn charge_elements(&mut self, count: usize) -> Fallible {
        if count > self.max_array_elements() {
            return Err(Resource::Memory.into());
        }
        self.charge_at_once(count)
    }

    /// As [`Self::charge_elements`], and returns their number.
    pub fn charge_array(&mut self, shape: &[i64]) -> Fallible<usize> {
        let count = element_count(shape)?;
        self.charge_elements(count).map(|()| count)
    }

    /// Adds the effort of elements that were charged at once, but that an op handles one at a time.
    pub fn note_one_at_a_time(&mut self, count: usize) {
        self.progress.fuel.spend_effort(count as u64);
        self.progress.extra_effort += count as u64 * SLOW_EFFORT;
    }

    /// A new array of zeros, for an op that sets its elements one at a time.
    pub fn array_to_set(&mut self, shape: &[i64], num: ScalarType) -> Fallible<Elements> {
        let count = self.charge_array(shape)?;
        self.note_one_at_a_time(count);
        Ok(Elements::new(shape, DenseArray::zeros(num, count)))
    }

    pub fn filled(&mut self, shape: &[i64], num: ScalarType, value: Scalar) -> Fallible<Elements> {
        Ok(Elements::new(shape, DenseArray::filled(num, self.charge_array(shape)?, value)))
    }

    /// A tensor or vector whose element at each index is what `element` gives.
    pub fn tabulate(
        &mut self,
        shape: &[i64],
        num: ScalarType,
        mut element: impl FnMut(&mut Self, &[i64]) -> Fallible<Scalar>,
    ) -> Fallible<Elements> {
        let (mut array, mut position) = (self.array_to_set(shape, num)?, 0);
        for_each_index(shape, |index| {
            array.data.set(position, element(self, index)?);
            position += 1;
            Ok(())
        })?;
        Ok(array)
    }
}
