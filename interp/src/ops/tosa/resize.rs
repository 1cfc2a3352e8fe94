//! Runs `tosa.resize`.

use loopcheck_ir::dialect::arith::{AtomicKind, FloatBinary};

use super::accuracy::has_non_finite;
use super::operands::{TosaOp, size, sizes};
use crate::Scalar;
use crate::fault::{Fallible, require};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::Elements;

/// The sizes of an image are below this.
const SIZE_LIMIT: i64 = 16384;

/// How the rows or the columns of the result lie in the input. All distances are in parts of an input element.
struct Axis {
    input_size: i64,
    result_size: i64,
    /// The number of parts in an input element.
    parts: i64,
    step: i64,
    offset: i64,
}

impl Axis {
    fn new(input_size: i64, [parts, step]: [i64; 2], offset: i64, border: i64) -> Fallible<Self> {
        require((1..=2048).contains(&parts) && (1..16 * parts).contains(&step), "the scale is out of range")?;
        require((-parts..16 * parts).contains(&offset), "the offset is out of range")?;
        require((-16 * parts..parts).contains(&border), "the border is out of range")?;
        let span = size(i128::from((input_size - 1) * parts - offset + border) + 1)? - 1;
        require(span % step == 0, "the last sample does not lie on the border")?;
        let result_size = span / step + 1;
        require(input_size.max(result_size) < SIZE_LIMIT, "the image is too large")?;
        Ok(Self { input_size, result_size, parts, step, offset })
    }

    /// The input elements before and after a sample, and its distance from the first.
    fn neighbours(&self, sample: i64) -> ([i64; 2], i64) {
        let position = sample * self.step + self.offset;
        let before = position.div_euclid(self.parts);
        ([before, before + 1].map(|at| at.clamp(0, self.input_size - 1)), position.rem_euclid(self.parts))
    }

    fn nearest(&self, sample: i64) -> i64 {
        let (neighbours, distance) = self.neighbours(sample);
        neighbours[usize::from(2 * distance >= self.parts)]
    }

    /// Both neighbours with their weights. Those add up to 1 for floats, and to the number of parts for integers.
    fn weighted<M: Memory>(
        &self,
        machine: &mut Machine<M>,
        sample: i64,
        num: ScalarType,
    ) -> Fallible<[(i64, Scalar); 2]> {
        let ([before, after], distance) = self.neighbours(sample);
        let ScalarType::Float(kind) = num else {
            return Ok([
                (before, num.with_bits((self.parts - distance) as u64)),
                (after, num.with_bits(distance as u64)),
            ]);
        };
        let [one, distance, parts] = [1, distance, self.parts].map(|whole| Scalar::float(whole as f64, kind));
        let share = machine.combine(ScalarOp::Float(FloatBinary::DivF, kind), distance, parts)?;
        Ok([(before, machine.combine(ScalarOp::Float(FloatBinary::SubF, kind), one, share)?), (after, share)])
    }
}

impl<M: Memory> TosaOp<'_, '_, M> {
    pub fn resize(&mut self) -> Fallible<Elements> {
        let num = self.result_num();
        let input = self.convert(&self.tensor(0), num)?;
        let [batches, height, width, channels] = sizes(&input)?;
        let (scale, offset, border) = (self.shape_operand(1)?, self.shape_operand(2)?, self.shape_operand(3)?);
        let rows = Axis::new(height, [scale[0], scale[1]], offset[0], border[0])?;
        let columns = Axis::new(width, [scale[2], scale[3]], offset[1], border[1])?;
        let shape = [batches, rows.result_size, columns.result_size, channels];
        if self.keyword("mode") == "NEAREST_NEIGHBOR" {
            let nearest = |at: &[i64]| input.get(&[at[0], rows.nearest(at[1]), columns.nearest(at[2]), at[3]]);
            return self.machine.tabulate(&shape, num, |_, index| nearest(index));
        }
        // An implementation may skip a neighbour whose weight is 0, and may compute narrow floats in a wider type.
        let is_float = matches!(num, ScalarType::Float(_));
        if is_float && (num.width() < 32 || self.machine.options.exact_floats && has_non_finite(&input)) {
            self.note_error_bound();
        }
        let multiply = ScalarOp::multiplier(num);
        let add = ScalarOp::combiner(if is_float { AtomicKind::AddF } else { AtomicKind::AddI }, num)?;
        self.machine.tabulate(&shape, num, |machine, index| {
            machine.charge(4)?;
            let (mut total, columns) = (Scalar::default(), columns.weighted(machine, index[2], num)?);
            for (row, row_weight) in rows.weighted(machine, index[1], num)? {
                for (column, column_weight) in columns {
                    let term = machine.combine(multiply, input.get(&[index[0], row, column, index[3]])?, row_weight)?;
                    let term = machine.combine(multiply, term, column_weight)?;
                    total = machine.combine(add, total, term)?;
                }
            }
            Ok(total)
        })
    }
}
