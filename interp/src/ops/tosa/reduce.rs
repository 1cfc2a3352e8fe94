//! Runs `tosa.reduce_*` and `tosa.argmax`. Elements are taken in order along the axis.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::tosa::TosaReduce;
use loopcheck_ir::{FloatKind, Type};

use super::elementwise::require_no_overflow;
use super::operands::TosaOp;
use crate::Scalar;
use crate::fault::{Fallible, require, unsupported};
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Dims, Elements};

impl<M: Memory> TosaOp<'_, '_, M> {
    /// Starts from the identity of the reduction.
    pub fn reduce(&mut self, reduction: TosaReduce) -> Fallible<Elements> {
        let (source, element, num) = (self.tensor(0), self.operand_type(0).element(), self.num(0));
        let keyword = match (reduction, element) {
            (TosaReduce::Sum, _) => "add",
            (TosaReduce::Product, _) => "mul",
            (TosaReduce::All, _) => "and",
            (TosaReduce::Any, _) => "or",
            (TosaReduce::Min, Type::Float(_)) if self.ignores_nan() => "minnumf",
            (TosaReduce::Max, Type::Float(_)) if self.ignores_nan() => "maxnumf",
            (TosaReduce::Min, Type::Float(_)) => "minimumf",
            (TosaReduce::Max, Type::Float(_)) => "maximumf",
            (TosaReduce::Min, Type::UnsignedInt(_)) => "minui",
            (TosaReduce::Max, Type::UnsignedInt(_)) => "maxui",
            (TosaReduce::Min, _) => "minsi",
            (TosaReduce::Max, _) => "maxsi",
        };
        let kind = AtomicKind::of_keyword(keyword, element).filter(|_| self.result_type().element() == element);
        let kind = kind.ok_or_else(|| unsupported(format!("{} of {element}", reduction.name())))?;
        // As the TOSA specification has it, a bf16 sum accumulates in f32.
        let is_widened = (kind, num) == (AtomicKind::AddF, ScalarType::Float(FloatKind::BF16));
        let wide = if is_widened { ScalarType::Float(FloatKind::F32) } else { num };
        let [extend, truncate] = [(Cast::ExtF, num, wide), (Cast::TruncF, wide, num)]
            .map(|(cast, from, to)| is_widened.then(|| ScalarOp::Cast(Conversion::new(cast, from, to))));
        let may_overflow = kind == AtomicKind::AddI && !matches!(element, Type::UnsignedInt(_));

        // Upstream folds a reduction over one element to its input, which keeps a NaN under `nan_mode = IGNORE` too.
        let declared = self.operand_type(0).shape().and_then(|shape| shape.get(self.int("axis") as usize));
        if source.shape.is_empty() || declared == Some(&1) {
            return self.copy(&source);
        }
        let (axis, mut shape, combiner) = (self.axis(&source)?, source.shape.clone(), ScalarOp::combiner(kind, wide)?);
        let length = std::mem::replace(&mut shape[axis], 1);
        self.machine.charge(source.data.len())?;
        self.machine.tabulate(&shape, num, |machine, index| {
            let (mut at, mut total) = (Dims::from_slice(index), wide.identity(kind));
            for step in 0..length {
                at[axis] = step;
                let next = source.get(&at)?;
                let next = extend.map_or(Ok(next), |cast| machine.combine(cast, next, next))?;
                if may_overflow && (total.is_symbolic() || next.is_symbolic()) {
                    machine.tracer().undefined_on_overflow(IntBinary::AddI, num, [total, next])?;
                } else if may_overflow {
                    require_no_overflow(i64::checked_add, num, total, next)?;
                }
                total = machine.combine(combiner, total, next)?;
            }
            truncate.map_or(Ok(total), |cast| machine.combine(cast, total, total))
        })
    }

    /// The position of the first greatest element. A NaN is the greatest, or under `nan_mode = IGNORE` the least.
    pub fn argmax(&mut self) -> Fallible<Elements> {
        let (source, num, width) = (self.tensor(0), self.num(0), self.int_width(self.result_num())?);
        let (axis, mut shape, ignores_nan) = (self.axis(&source)?, source.shape.clone(), self.ignores_nan());
        let length = shape.remove(axis);
        let (greater, kind) = match num {
            ScalarType::Float(kind) => (ScalarOp::CmpF(FloatPredicate::Ogt, kind), Some(kind)),
            ScalarType::Int(_) => (ScalarOp::CmpI(IntPredicate::Sgt), None),
        };
        let is_nan = |value: Scalar| kind.is_some_and(|kind| kind.to_f64(value.bits).is_nan());
        self.machine.charge(source.data.len())?;
        self.machine.tabulate(&shape, ScalarType::Int(width), |machine, index| {
            let mut at = Dims::from_slice(index);
            at.insert(axis, 0);
            let (mut greatest, mut position) = (source.get(&at)?, 0);
            let mut flags = greatest.flags();
            for step in 1..length {
                at[axis] = step;
                let next = source.get(&at)?;
                let wins_by_nan = is_nan(next) != is_nan(greatest) && is_nan(next) != ignores_nan;
                if machine.combine(greater, next, greatest)?.bits != 0 || wins_by_nan {
                    (greatest, position) = (next, step);
                }
                flags |= next.flags();
            }
            let result = Scalar::int(position, width.into());
            require(result.signed() == position, "the position does not fit the result type")?;
            Ok(result.with_flags(flags))
        })
    }
}
