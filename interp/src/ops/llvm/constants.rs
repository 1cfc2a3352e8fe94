//! The constants and globals of the `llvm` dialect.

use loopcheck_ir::{Attr, OpId, OpKind, Type};

use super::scalar_types;
use crate::Scalar;
use crate::dense::DenseArray;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;

/// Appends the numbers in an attribute. A splat has those of one scalar.
fn numbers_in(value: &Attr, numbers: &mut Vec<u64>) -> Option<()> {
    match value {
        &Attr::Int(bits, _) => numbers.push(bits as u64),
        &Attr::Float(bits, _) => numbers.push(bits),
        Attr::Dense(dense) => numbers.extend(&dense.bits),
        Attr::Array(items) => items.iter().try_for_each(|item| numbers_in(item, numbers))?,
        _ => match value.to_bytes() {
            Some(bytes) => numbers.extend(bytes.into_iter().map(u64::from)),
            None => numbers.extend(value.to_parts(value.type_with_parts()?)?),
        },
    }
    Some(())
}

impl<M: Memory> Machine<'_, M> {
    /// The scalars of a constant of type `ty`. The attribute may have another type with the same numbers, such as a
    /// tensor for nested arrays, or `index` for `i64`.
    fn constant_scalars(&mut self, value: &Attr, ty: Type) -> Fallible<Vec<Scalar>> {
        let (mut types, mut numbers) = (Vec::new(), Vec::new());
        self.charge_scalars(ty)?;
        scalar_types(ty, &mut types);
        let needed: usize = types.iter().map(|ty| ty.parts().map_or(1, |(_, count)| count)).sum();
        let is_splat = |numbers: &[u64]| needed.checked_rem(numbers.len()) == Some(0) && value.as_str().is_none();
        if numbers_in(value, &mut numbers).is_none() || numbers.len() != needed && !is_splat(&numbers) {
            return Err(unsupported(format!("this constant of type {ty}")));
        }
        let mut numbers = numbers.into_iter().cycle();
        let scalar = |ty: Type| {
            let num = ScalarType::stored(ty.part());
            let mut next = || self.code.constant(num.with_bits(numbers.next().unwrap_or(0)).bits, num);
            let Some((_, count)) = ty.parts() else { return Ok(next()) };
            let parts: Vec<Scalar> = (0..count).map(|_| next()).collect();
            Ok(self.join_all(&parts, ty)?[0])
        };
        types.into_iter().map(scalar).collect()
    }

    pub(in crate::ops) fn llvm_constant(&mut self, op: OpId) -> Fallible {
        let value = self.module.attr(op, "value").expect("a verified constant");
        let scalars = self.constant_scalars(value, self.module.type_of(self.module.result(op)))?;
        self.set_result(op, &scalars)
    }

    /// What an `llvm.mlir.global` holds at first, as the cells of a memref of type `memref`.
    pub fn llvm_initial_value(&mut self, op: OpId, memref: Type) -> Fallible<Option<DenseArray>> {
        let module = self.module;
        let ty = module.attr(op, "global_type").and_then(Attr::as_type).expect("a verified global");
        let scalars = match (module.attr(op, "value"), module.entry_block(op, 0)) {
            (Some(value), _) => self.constant_scalars(value, ty)?,
            (_, Some(block)) => self.in_declaration(op, |machine| {
                let returned = module.operands(machine.run_region(block)?).first();
                Ok(machine.scalars(*returned.ok_or_else(|| unsupported("a global whose region returns nothing"))?))
            })?,
            _ if !module.is_public(op) => return Ok(None),
            _ => return Err(unsupported(format!("the external global @{}", module.symbol_name(op).unwrap_or("")))),
        };
        let cells = if memref.element() == Type::I8 { self.bytes_of(&scalars, ty)? } else { scalars };
        Ok(Some(DenseArray::of(ScalarType::stored(memref), &cells)))
    }

    pub(super) fn address_of_global(&mut self, op: OpId) -> Fallible<Scalar> {
        let global = self.code.symbols.resolve_attr(op, "global_name");
        let global = global.filter(|&global| self.module.kind(global) == OpKind::LlvmGlobal);
        let view = self.global(global.ok_or_else(|| unsupported("the address of a function"))?)?;
        self.address_of(view.buffer)
    }
}
