//! Runs `tosa.reduce_*`. Elements are combined in order along the axis, starting from the identity of the reduction.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast};
use loopcheck_ir::dialect::tosa::TosaReduce;
use loopcheck_ir::{Attr, FloatKind, OpId, Type};

use crate::Ub;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Dims, element_count};

impl<M: Memory> Machine<'_, M> {
    pub(super) fn tosa_reduce(&mut self, op: OpId, reduction: TosaReduce) -> Fallible {
        let (module, result) = (self.module, self.module.result(op));
        let (source, element) = (self.array(module.operands(op)[0]), module.type_of(module.operands(op)[0]).element());
        let num = ScalarType::within(element)?;
        let ignores_nan = module.attr(op, "nan_mode").and_then(Attr::as_keyword) == Some("IGNORE");
        let keyword = match (reduction, element) {
            (TosaReduce::Sum, _) => "add",
            (TosaReduce::Product, _) => "mul",
            (TosaReduce::All, _) => "and",
            (TosaReduce::Any, _) => "or",
            (TosaReduce::Min, Type::Float(_)) if ignores_nan => "minnumf",
            (TosaReduce::Max, Type::Float(_)) if ignores_nan => "maxnumf",
            (TosaReduce::Min, Type::Float(_)) => "minimumf",
            (TosaReduce::Max, Type::Float(_)) => "maximumf",
            (TosaReduce::Min, Type::UnsignedInt(_)) => "minui",
            (TosaReduce::Max, Type::UnsignedInt(_)) => "maxui",
            (TosaReduce::Min, _) => "minsi",
            (TosaReduce::Max, _) => "maxsi",
        };
        let kind = AtomicKind::of_keyword(keyword, element).filter(|_| module.type_of(result).element() == element);
        let kind = kind.ok_or_else(|| unsupported(format!("{} of {element}", reduction.name())))?;
        // As the TOSA specification has it, a bf16 sum accumulates in f32.
        let wide = if (kind, num) == (AtomicKind::AddF, ScalarType::Float(FloatKind::BF16)) {
            ScalarType::Float(FloatKind::F32)
        } else {
            num
        };
        let convert = |machine: &mut Self, cast, from, to, value| match wide == num {
            true => Ok(value),
            false => machine.combine(ScalarOp::Cast(Conversion::new(cast, from, to)), value, value),
        };

        let axis = self.int_attr(op, "axis").unwrap_or(0);
        let declared = module.type_of(module.operands(op)[0]).shape().and_then(|shape| shape.get(axis as usize));
        // Upstream folds a reduction over one element to its input. That keeps a -0.0, which adding it to +0.0 would
        // not.
        if source.shape.is_empty() || declared == Some(&1) {
            let mut source = (*source).clone();
            source.data.update(|sum| self.note_zero_sign_of_sum(kind, num, sum));
            return self.set_array(result, source);
        }
        let mut shape = source.shape.clone();
        let length = std::mem::replace(shape.get_mut(axis as usize).ok_or(Ub::BadDimension(axis))?, 1);
        self.charge(element_count(&source.shape)?)?;
        let mut reduced = self.tabulate(&shape, num, |machine, index| {
            let (mut at, mut total) = (Dims::from_slice(index), wide.identity(kind));
            for step in 0..length {
                at[axis as usize] = step;
                let next = convert(machine, Cast::ExtF, num, wide, source.get(&at)?)?;
                total = machine.combine(ScalarOp::combiner(kind, wide)?, total, next)?;
            }
            convert(machine, Cast::TruncF, wide, num, total)
        })?;
        reduced.data.update(|sum| self.note_zero_sign_of_sum(kind, num, sum));
        self.set_array(result, reduced)
    }
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn tosa(&mut self, op: OpId, _: loopcheck_ir::dialect::tosa::Tosa) -> Fallible {
        Err(crate::fault::unsupported(self.module.kind(op).name()))
    }
    pub(super) fn tosa_control(&mut self, op: OpId) -> Fallible {
        Err(crate::fault::unsupported(self.module.kind(op).name()))
    }
}
