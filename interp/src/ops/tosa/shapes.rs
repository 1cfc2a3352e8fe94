//! Runs the ops that make a `!tosa.shape`. Such a value is held as an array of indices.

use loopcheck_ir::dialect::tosa::{Tosa, shape_length};

use super::operands::TosaOp;
use crate::fault::Fallible;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::Elements;
use crate::{Scalar, Ub};

/// One entry of the result, or `None` outside the op's domain. A unary op ignores `rhs`.
fn entry(member: Tosa, lhs: i64, rhs: i64) -> Option<i64> {
    let can_divide = lhs >= 0 && rhs > 0;
    match member {
        Tosa::AddShape => lhs.checked_add(rhs),
        Tosa::SubShape => lhs.checked_sub(rhs),
        Tosa::MulShape => lhs.checked_mul(rhs),
        Tosa::MaxShape => Some(lhs.max(rhs)),
        Tosa::MinShape => Some(lhs.min(rhs)),
        Tosa::DivFloorShape => can_divide.then(|| lhs / rhs),
        Tosa::DivCeilShape => can_divide.then(|| lhs / rhs + i64::from(lhs % rhs != 0)),
        Tosa::ModShape => can_divide.then(|| lhs % rhs),
        Tosa::Exp2Shape => 2i64.checked_pow(lhs.try_into().ok()?),
        Tosa::Log2FloorShape => lhs.checked_ilog2().map(i64::from),
        Tosa::Log2CeilShape => (lhs > 0).then(|| (lhs as u64).next_power_of_two().ilog2().into()),
        _ => unreachable!("{} does not work entry by entry", member.name()),
    }
}

impl<M: Memory> TosaOp<'_, '_, M> {
    pub fn shape_op(&mut self, member: Tosa) -> Fallible<Elements> {
        match member {
            // Upstream also writes the empty shape with one entry.
            Tosa::ConstShape if shape_length(self.result_type()) == Some(0) => {
                self.machine.array_to_set(&[0], ScalarType::INDEX)
            }
            Tosa::ConstShape => self.constant(),
            Tosa::ConcatShape if self.operands().is_empty() => self.machine.array_to_set(&[0], ScalarType::INDEX),
            Tosa::ConcatShape => self.concat(),
            Tosa::Dim => {
                let input = self.tensor(0);
                self.machine.filled(&[1], ScalarType::INDEX, Scalar::index(input.shape[self.axis(&input)?]))
            }
            Tosa::SliceShape => {
                let (start, size) = (self.single(1)?.defined_int("an offset")?, self.single(2)?.defined_int("a size")?);
                self.sliced(&self.tensor(0), &[start], &[size])
            }
            _ => self.map_ints([&self.tensor(0), &self.tensor(self.operands().len() - 1)], 64, |[lhs, rhs]| {
                Ok(entry(member, lhs, rhs).ok_or(Ub::Precondition("an entry of a shape is out of range"))?)
            }),
        }
    }
}
