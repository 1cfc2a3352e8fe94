//! Runs an op that is known to be pure, and whose meaning is not known.
//!
//! Its results are a hash of its attributes and of the values of its operands, so the same call gives the same results
//! on both sides. The run records that hash. If two runs made other calls, their results may differ for no reason.

use loopcheck_ir::{Attr, DYNAMIC, OpId, Type};

use super::event::{PERIOD, hash, pseudo_random};
use crate::Scalar;
use crate::code::RegClass;
use crate::dense::DenseArray;
use crate::fault::{Fallible, unsupported};
use crate::lower::is_supported;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::{Dims, Elements};

fn has_values(ty: Type) -> bool {
    let is_plain = RegClass::of(ty) == RegClass::Scalar && ty.parts().is_none() && !matches!(ty, Type::Pointer(_));
    is_plain || is_supported(ty) && ty.element() != ty
}

/// An `index` stays small, since it may be a size. Other integers take any value, so that two calls seldom give one.
fn made_up(key: u64, ty: Type) -> Scalar {
    match ScalarType::of(ty) {
        Some(integer) if ty != Type::Index && ty.float_kind().is_none() => integer.with_bits(key),
        _ => pseudo_random(key, ty),
    }
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn pure_op(&mut self, op: OpId) -> Fallible {
        let (module, operands) = (self.module, self.module.operands(op));
        let name = module.attr(op, "name").and_then(Attr::as_str).unwrap_or_default();
        let mut types = operands.iter().chain(module.results(op)).map(|&value| module.type_of(value));
        if let Some(ty) = types.find(|&ty| !has_values(ty) || ty.as_memref().is_some()) {
            return Err(unsupported(format!("the type {ty} in {name}")));
        }
        // Its results are made up, so a symbolic run would not hold for all data.
        if self.is_tracing() {
            return Err(unsupported(format!("the unknown meaning of {name}")));
        }
        let mut key = hash((module.attr(op, "key").and_then(Attr::as_int), self.options.seed));
        for &operand in operands {
            let (source, element) = (self.shaped(operand), module.type_of(operand).scalar());
            let cells = self.read_all(&source)?.to_vec();
            self.charge(cells.len())?;
            let canonical = |cell: &Scalar| {
                let is_nan = element.float_kind().is_some_and(|kind| kind.to_f64(cell.bits).is_nan());
                (cell.is_poison(), (!cell.is_poison() && !is_nan).then_some(cell.bits))
            };
            key = cells.iter().fold(hash((key, &source.shape()[..])), |key, cell| hash((key, canonical(cell))));
        }
        if self.progress.pure_calls.insert(key) {
            self.reserve(2)?;
        }
        for (position, &result) in module.results(op).iter().enumerate() {
            let ty = module.type_of(result);
            let shape: Dims = match ty.shape() {
                Some(shape) if !shape.contains(&DYNAMIC) => shape.into(),
                _ if ty.element() == ty => Dims::new(),
                // A destination stands last among the operands.
                _ => match operands.iter().rfind(|&&operand| module.type_of(operand) == ty) {
                    Some(&destination) => self.shaped(destination).shape(),
                    None => return Err(unsupported(format!("a result of {name} whose sizes no operand gives"))),
                },
            };
            let count = self.charge_array(&shape)?;
            self.note_one_at_a_time(count);
            let cell = |cell: usize| made_up(hash((key, position, cell % PERIOD)), ty.scalar());
            self.set_array(result, Elements { shape, data: DenseArray::from_fn(ScalarType::stored(ty), count, cell) })?;
        }
        Ok(())
    }
}
