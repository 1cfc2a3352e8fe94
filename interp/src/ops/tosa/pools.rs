//! Runs `tosa.max_pool2d` and `tosa.avg_pool2d`.

use loopcheck_ir::dialect::arith::{AtomicKind, FloatBinary};

use super::operands::{TosaOp, limits};
use super::quantized::scaled_32;
use super::windows::Sliding;
use crate::Scalar;
use crate::fault::{Fallible, require};
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::{Elements, for_each_index};

/// Divides by multiplying with a reciprocal of 31 bits. The specification fixes how that is rounded.
fn divided(sum: i64, count: i64) -> Fallible<i64> {
    let bits = (count as u64).next_power_of_two().ilog2();
    let reciprocal = (((1i128 << 30) + 1) << bits) / i128::from(count);
    scaled_32(sum, reciprocal as i64, 30 + i64::from(bits), false)
}

impl<M: Memory> TosaOp<'_, '_, M> {
    /// Combines the elements of each window. The padding holds `identity`, and so does not count.
    fn pool(
        &mut self,
        input: &Elements,
        identity: Scalar,
        combine: impl Fn(&mut Self, &Elements, &Elements) -> Fallible<Elements>,
    ) -> Fallible<Elements> {
        let (kernel, pad) = (self.ints("kernel"), self.ints("pad"));
        require((0..4).all(|side| pad[side] < kernel[side / 2]), "the padding is not smaller than the kernel")?;
        let sliding = Sliding { kernel, pad, stride: self.ints("stride"), dilation: &[1; 2] };
        let (windows, shape) = self.windows(input, &sliding, identity)?;
        let mut totals = self.machine.filled(&shape, input.data.num(), identity)?;
        for_each_index(kernel, |tap| {
            let terms = self.at_tap(&windows, &shape, tap)?;
            combine(self, &totals, &terms).map(|next| totals = next)
        })?;
        Ok(totals)
    }

    pub fn max_pool(&mut self) -> Fallible<Elements> {
        let identity = self.num(0).identity(match self.num(0) {
            ScalarType::Int(_) => AtomicKind::MaxS,
            ScalarType::Float(_) if self.ignores_nan() => AtomicKind::MaxNumF,
            ScalarType::Float(_) => AtomicKind::MaximumF,
        });
        self.pool(&self.tensor(0), identity, |op, lhs, rhs| op.extremum(true, lhs, rhs))
    }

    pub fn average_pool(&mut self) -> Fallible<Elements> {
        let (num, output_zero) = (self.num(0), self.zero_point(2, self.num(0))?);
        let input = self.centred(0, self.zero_point(1, num)?)?;
        let sums = self.pool(&input, Scalar::default(), Self::add)?;
        let (kernel, pad, stride) = (self.ints("kernel"), self.ints("pad"), self.ints("stride"));
        let count = |index: &[i64]| {
            let inside = |axis: usize| {
                let start = index[axis + 1] * stride[axis] - pad[2 * axis];
                (start + kernel[axis]).min(input.shape[axis + 1]) - start.max(0)
            };
            inside(0) * inside(1)
        };
        match sums.data.num() {
            wide @ ScalarType::Float(kind) => {
                let counts =
                    self.machine.tabulate(&sums.shape, wide, |_, at| Ok(Scalar::float(count(at) as f64, kind)))?;
                let averages = self.arith(FloatBinary::DivF, &sums, &counts)?;
                self.convert(&averages, num)
            }
            ScalarType::Int(_) => {
                let counts =
                    self.machine.tabulate(&sums.shape, ScalarType::INDEX, |_, at| Ok(Scalar::index(count(at))))?;
                let (least, greatest) = limits(num.width());
                self.map_ints([&sums, &counts], num.width() as u8, |[sum, count]| {
                    Ok(divided(sum, count)?.saturating_add(output_zero).clamp(least, greatest))
                })
            }
        }
    }
}
