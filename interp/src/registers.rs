//! Reading and writing the registers of IR values, for the ops that run from the IR.

use loopcheck_ir::{OpId, ValueId};
use smallvec::SmallVec;
use triomphe::{Arc, UniqueArc};

use crate::Scalar;
use crate::code::{Reg, RegClass};
use crate::dense::DenseArray;
use crate::fault::Fallible;
use crate::machine::{Frame, Machine};
use crate::memory::{Memory, View};
use crate::scalar::ScalarType;
use crate::shape::{Dims, Elements, require_shape};

/// The contents of a register of any class.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Object {
    Scalar(Scalar),
    View(Box<View>),
    Array(Arc<Elements>),
}

pub(crate) type Objects = SmallVec<[Object; 2]>;

/// A copy of an array with at most this many elements costs no fuel beyond that of its op.
const FREE_COPY: usize = 1 << 10;

impl Frame<'_> {
    #[inline(always)]
    pub fn array(&self, reg: Reg) -> &Elements {
        self.arrays[reg as usize].as_ref().expect("a definition comes before its uses")
    }

    /// An array of `shape` for the op that defines `reg` to fill. It is the register's old one, unless that is shared.
    #[inline(always)]
    pub fn take_to_overwrite(&mut self, reg: Reg, shape: &[i64], num: ScalarType) -> UniqueArc<Elements> {
        match self.arrays[reg as usize].take().map(Arc::try_unique) {
            Some(Ok(old)) if old.shape.iter().eq(shape) => old,
            _ => empty_array(shape, num),
        }
    }
}

#[inline(never)]
fn empty_array(shape: &[i64], num: ScalarType) -> UniqueArc<Elements> {
    UniqueArc::new(Elements::new(shape, DenseArray::zeros(num, 0)))
}

impl<M: Memory> Machine<'_, M> {
    #[inline]
    pub fn reg(&self, value: ValueId) -> Reg {
        self.code.registers[value.index()]
    }

    pub fn scalar(&self, value: ValueId) -> Scalar {
        self.frame.scalars[self.reg(value) as usize]
    }

    /// The values of integers that must not be poison, such as subscripts. `role` names their use in the report.
    pub fn defined_ints(&self, values: &[ValueId], role: &'static str) -> Fallible<Dims> {
        values.iter().map(|&value| self.scalar(value).defined_int(role)).collect()
    }

    pub fn view(&self, value: ValueId) -> View {
        self.frame.views[self.reg(value) as usize]
    }

    /// A tensor or vector. A scalar counts as one of rank 0.
    pub fn array(&self, value: ValueId) -> Arc<Elements> {
        match RegClass::of(self.module.type_of(value)) {
            RegClass::Array => {
                self.frame.arrays[self.reg(value) as usize].clone().expect("a definition comes before its uses")
            }
            _ => {
                let num = ScalarType::stored(self.module.type_of(value));
                Arc::new(Elements::new(&[], DenseArray::filled(num, 1, self.scalar(value))))
            }
        }
    }

    pub fn get(&self, value: ValueId) -> Object {
        match RegClass::of(self.module.type_of(value)) {
            RegClass::Scalar => Object::Scalar(self.scalar(value)),
            RegClass::View => Object::View(Box::new(self.view(value))),
            RegClass::Array => Object::Array(self.array(value)),
        }
    }

    /// The array that is operand number `position` of `op`. If nothing reads it afterwards, it leaves its register, so
    /// that it can be updated in place.
    #[inline]
    pub fn take_array(&mut self, op: OpId, position: usize) -> Arc<Elements> {
        let value = self.module.operands(op)[position];
        let (reg, is_last) = (self.reg(value), self.code.last_uses[op.index()].unbounded_shr(position as u32) & 1 == 1);
        is_last.then(|| self.frame.arrays[reg as usize].take()).flatten().unwrap_or_else(|| self.array(value))
    }

    /// As [`Self::take_array`], and charges for the copy that an update makes of an array which is shared.
    #[inline]
    pub fn array_to_update(&mut self, op: OpId, position: usize) -> Fallible<Arc<Elements>> {
        let array = self.take_array(op, position);
        self.charge_update(&array).map(|()| array)
    }

    #[inline]
    pub fn charge_update(&mut self, array: &Arc<Elements>) -> Fallible {
        if array.is_unique() || array.data.len() <= FREE_COPY { Ok(()) } else { self.charge_copy(array.data.len()) }
    }

    pub fn charge_copy(&mut self, elements: usize) -> Fallible {
        self.progress.fuel.spend(elements as u64 / 8)
    }

    pub fn set_scalar(&mut self, value: ValueId, scalar: Scalar) {
        let reg = self.reg(value) as usize;
        self.frame.scalars[reg] = scalar;
    }

    /// Sets a memref value. It is UB if the sizes contradict the static sizes of the value's type.
    pub fn set_view(&mut self, value: ValueId, view: View) -> Fallible {
        self.module.type_of(value).shape().map_or(Ok(()), |shape| require_shape(&view.sizes(), shape))?;
        let reg = self.reg(value) as usize;
        self.frame.views[reg] = view;
        Ok(())
    }

    /// Sets a tensor or vector value, with the same check as [`Self::set_view`]. A scalar value is set to the array's
    /// only element.
    pub fn set_array(&mut self, value: ValueId, array: impl Into<Arc<Elements>>) -> Fallible {
        let (array, ty) = (array.into(), self.module.type_of(value));
        ty.shape().map_or(Ok(()), |shape| require_shape(&array.shape, shape))?;
        let scalar = array.data.try_get(0).filter(|_| RegClass::of(ty) == RegClass::Scalar);
        self.set(value, scalar.map_or(Object::Array(array), Object::Scalar));
        Ok(())
    }

    /// Sets a value without checks. `object` must come from a value of the same type.
    pub fn set(&mut self, value: ValueId, object: Object) {
        let reg = self.reg(value) as usize;
        match object {
            Object::Scalar(scalar) => self.frame.scalars[reg] = scalar,
            Object::View(view) => self.frame.views[reg] = *view,
            Object::Array(array) => self.frame.arrays[reg] = Some(array),
        }
    }

    pub fn set_all(&mut self, values: &[ValueId], objects: impl IntoIterator<Item = Object>) {
        values.iter().zip(objects).for_each(|(&value, object)| self.set(value, object));
    }
}
