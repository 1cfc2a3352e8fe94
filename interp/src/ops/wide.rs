//! Runs the elementwise ops that take or give scalars with parts. `scalar/wide.rs` defines what they compute.

use loopcheck_ir::dialect::arith::{Cast, IntBinary, IntPredicate};
use loopcheck_ir::{OpId, OpKind, Type, wide_parts};
use num_bigint::BigInt;

use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::int::{IntFlags, select};
use crate::scalar::wide::Wide;

impl<M: Memory> Machine<'_, M> {
    /// An integer of any width.
    pub fn widen(&mut self, value: Scalar, ty: Type) -> Wide {
        // A wide integer has no residue.
        self.note_bits_regrouped(value, crate::scalar::ScalarType::INDEX);
        let width = ty.int_width().unwrap_or(64);
        let words = if ty.parts().is_some() { self.split(value, ty) } else { [value].into_iter().collect() };
        let number = words.iter().rev().fold(BigInt::ZERO, |high, word| (high << 64u8) + word.bits);
        Wide::new(number, width, value.flags())
    }

    pub fn narrow(&mut self, value: &Wide) -> Fallible<Scalar> {
        let words: Vec<Scalar> = wide_parts(&value.signed, value.width).into_iter().map(Scalar::from_bits).collect();
        Ok(if value.width > 64 { self.join(&words)? } else { words[0] }.with_flags(value.flags))
    }

    /// Result number `result` of `op` on one scalar of each operand.
    pub(super) fn apply_wide(&mut self, op: OpId, result: usize, [a, b, c]: [Scalar; 3]) -> Fallible<Scalar> {
        let (module, kind) = (self.module, self.module.kind(op).counterpart());
        let [from, to] = [module.operands(op)[0], module.results(op)[result]].map(|it| module.type_of(it).element());
        let refusal = || unsupported(format!("{} from {from} to {to}", kind.name()));
        let (flags, width) = (IntFlags::of(module, op), to.int_width().unwrap_or(64));
        if kind == OpKind::Select {
            return Ok(select(a, b, c));
        } else if let (OpKind::Cast(cast @ (Cast::FPToSI | Cast::FPToUI)), Type::Float(float)) = (kind, from) {
            self.note_bits_regrouped(a, crate::scalar::ScalarType::Float(float));
            return self.narrow(&Wide::from_float(a, float, cast == Cast::FPToSI, width));
        }
        from.packed_width().filter(|_| from.float_kind().is_none()).ok_or_else(refusal)?;
        let (lhs, rhs) = (self.widen(a, from), self.widen(b, from));
        let value = match (kind, result) {
            (OpKind::IntBinary(binary), _) => Wide::binary(binary, flags, &lhs, &rhs)?,
            (OpKind::IntUnary(unary), _) => lhs.unary(unary),
            (OpKind::CmpI, _) => {
                let predicate = module.attr(op, "predicate").and_then(IntPredicate::from_attr).ok_or_else(refusal)?;
                return Ok(Wide::compare(predicate, &lhs, &rhs));
            }
            (OpKind::AddUIExtended, 0) => Wide::binary(IntBinary::AddI, flags, &lhs, &rhs)?,
            (OpKind::AddUIExtended, _) => Wide::high_half(IntBinary::AddI, false, &lhs, &rhs).resize(1, false, flags),
            (OpKind::MulSIExtended | OpKind::MulUIExtended, 0) => Wide::binary(IntBinary::MulI, flags, &lhs, &rhs)?,
            (OpKind::MulSIExtended | OpKind::MulUIExtended, _) => {
                Wide::high_half(IntBinary::MulI, kind == OpKind::MulSIExtended, &lhs, &rhs)
            }
            (OpKind::Cast(cast @ (Cast::SIToFP | Cast::UIToFP)), _) => {
                return Ok(lhs.to_float(cast == Cast::SIToFP, to.float_kind().ok_or_else(refusal)?));
            }
            (OpKind::Cast(Cast::ExtUI | Cast::IndexCastUI) | OpKind::IndexCastU, _) => lhs.resize(width, false, flags),
            (OpKind::Cast(_) | OpKind::IndexCastS | OpKind::TensorBitcast, _) if to.int_width().is_some() => {
                lhs.resize(width, true, flags)
            }
            _ => return Err(refusal()),
        };
        self.narrow(&value)
    }
}
