//! Runs `tosa.fft2d` and `tosa.rfft2d` as plain sums, in the type of their elements.

use loopcheck_ir::dialect::arith::FloatBinary::{AddF, DivF, MulF, SubF};
use loopcheck_ir::dialect::math::FloatUnary::{Cos, Sin};

use super::operands::{TosaOp, sizes};
use crate::Scalar;
use crate::fault::{Fallible, require};
use crate::memory::Memory;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Elements, for_each_index, require_shape};

impl<M: Memory> TosaOp<'_, '_, M> {
    /// The real and the imaginary parts. Real input gives only the columns that do not mirror others.
    pub fn fourier_transform(&mut self, is_real: bool) -> Fallible<[Elements; 2]> {
        let (reals, imaginaries) = (self.tensor(0), (!is_real).then(|| self.tensor(1)));
        let num @ ScalarType::Float(kind) = self.num(0) else { return Err(self.unsupported_types()) };
        let [batches, height, width] = sizes(&reals)?;
        imaginaries.iter().try_for_each(|it| require_shape(&it.shape, &reals.shape))?;
        require(height.count_ones() == 1 && width.count_ones() == 1, "a size is not a power of two")?;
        // A fast transform has other sines and cosines than these sums.
        self.note_error_bound();
        let shape = [batches, height, if is_real { width / 2 + 1 } else { width }];
        let turn = Scalar::float(std::f64::consts::TAU * if self.int("inverse") == 0 { 1.0 } else { -1.0 }, kind);
        let (binary, whole) = (|op| ScalarOp::Float(op, kind), |number: i64| Scalar::float(number as f64, kind));
        let mut imaginary_sums = self.machine.array_to_set(&shape, num)?;
        let real_sums = self.machine.tabulate(&shape, num, |machine, index| {
            let (mut real, mut imaginary) = (Scalar::default(), Scalar::default());
            for_each_index(&[height, width], |tap| {
                machine.charge(8)?;
                let down = machine.combine(binary(DivF), whole(tap[0] * index[1] % height), whole(height))?;
                let across = machine.combine(binary(DivF), whole(tap[1] * index[2] % width), whole(width))?;
                let turns = machine.combine(binary(AddF), down, across)?;
                let angle = machine.combine(binary(MulF), turn, turns)?;
                let cosine = machine.combine(ScalarOp::FloatUnary(Cos, kind), angle, angle)?;
                let sine = machine.combine(ScalarOp::FloatUnary(Sin, kind), angle, angle)?;
                let at = [index[0], tap[0], tap[1]];
                let (a, b) = (reals.get(&at)?, imaginaries.as_ref().map_or(Ok(Scalar::default()), |it| it.get(&at))?);
                for (sum, op, [first, second]) in [(&mut real, AddF, [a, b]), (&mut imaginary, SubF, [b, a])] {
                    let along = machine.combine(binary(MulF), first, cosine)?;
                    let aside = machine.combine(binary(MulF), second, sine)?;
                    let term = machine.combine(binary(op), along, aside)?;
                    *sum = machine.combine(binary(AddF), *sum, term)?;
                }
                Ok(())
            })?;
            imaginary_sums.set(index, imaginary).map(|()| real)
        })?;
        Ok([real_sums, imaginary_sums])
    }
}
