//! Reading and writing the registers of IR values, for the ops that run from the IR.

use std::sync::Arc;

use loopcheck_ir::{OpId, ValueId};
use smallvec::SmallVec;

use crate::Scalar;
use crate::code::RegClass;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::{Memory, View};
use crate::shape::{Dims, Elements, require_shape};

/// The contents of a register of any class.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Object {
    Scalar(Scalar),
    View(Box<View>),
    Array(Arc<Elements>),
}

pub(crate) type Objects = SmallVec<[Object; 2]>;

impl<M: Memory> Machine<'_, M> {
    fn reg(&self, value: ValueId) -> usize {
        self.code.registers[value.index()] as usize
    }

    pub fn scalar(&self, value: ValueId) -> Scalar {
        self.frame.scalars[self.reg(value)]
    }

    /// The values of integers that must not be poison, such as subscripts. `role` names their use in the report.
    pub fn defined_ints(&self, values: &[ValueId], role: &'static str) -> Fallible<Dims> {
        values.iter().map(|&value| self.scalar(value).defined_int(role)).collect()
    }

    pub fn view(&self, value: ValueId) -> View {
        self.frame.views[self.reg(value)]
    }

    /// A tensor or vector. A scalar counts as one of rank 0.
    pub fn array(&self, value: ValueId) -> Arc<Elements> {
        match RegClass::of(self.module.type_of(value)) {
            RegClass::Array => self.frame.arrays[self.reg(value)].clone().expect("a definition comes before its uses"),
            _ => Arc::new(Elements { shape: Default::default(), data: vec![self.scalar(value)] }),
        }
    }

    pub fn get(&self, value: ValueId) -> Object {
        match RegClass::of(self.module.type_of(value)) {
            RegClass::Scalar => Object::Scalar(self.scalar(value)),
            RegClass::View => Object::View(Box::new(self.view(value))),
            RegClass::Array => Object::Array(self.array(value)),
        }
    }

    /// As [`Self::get`], but empties the register of an array that no op reads after `user`, so that it can be updated
    /// in place.
    fn take(&mut self, value: ValueId, user: OpId) -> Object {
        let object = self.get(value);
        if matches!(object, Object::Array(_)) && self.code.is_last_use(value, user) {
            let reg = self.reg(value);
            self.frame.arrays[reg] = None;
        }
        object
    }

    pub fn take_all(&mut self, values: &[ValueId], user: OpId) -> Objects {
        values.iter().map(|&value| self.take(value, user)).collect()
    }

    /// The elements of `value`, for `user` to update. They are copied only if something else still needs them.
    pub fn elements_to_update(&mut self, value: ValueId, user: OpId) -> Fallible<Elements> {
        let Object::Array(array) = self.take(value, user) else { return Ok((*self.array(value)).clone()) };
        if Arc::strong_count(&array) > 1 {
            self.charge(array.data.len() / 8)?;
        }
        Ok(Arc::unwrap_or_clone(array))
    }

    pub fn set_scalar(&mut self, value: ValueId, scalar: Scalar) {
        let reg = self.reg(value);
        self.frame.scalars[reg] = scalar;
    }

    /// Sets a memref value. It is UB if the sizes contradict the static sizes of the value's type.
    pub fn set_view(&mut self, value: ValueId, view: View) -> Fallible {
        self.module.type_of(value).shape().map_or(Ok(()), |shape| require_shape(&view.sizes(), shape))?;
        let reg = self.reg(value);
        self.frame.views[reg] = view;
        Ok(())
    }

    /// Sets a tensor or vector value, with the same check as [`Self::set_view`]. A scalar value is set to the array's
    /// only element.
    pub fn set_array(&mut self, value: ValueId, array: impl Into<Arc<Elements>>) -> Fallible {
        let (array, ty) = (array.into(), self.module.type_of(value));
        ty.shape().map_or(Ok(()), |shape| require_shape(&array.shape, shape))?;
        let scalar = array.data.first().filter(|_| RegClass::of(ty) == RegClass::Scalar);
        self.set(value, scalar.copied().map_or(Object::Array(array), Object::Scalar));
        Ok(())
    }

    /// Sets a value without checks. `object` must come from a value of the same type.
    pub fn set(&mut self, value: ValueId, object: Object) {
        let reg = self.reg(value);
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
