//! Runs `linalg.softmax` in the four steps of its definition, each rounded to the element type.

use loopcheck_ir::OpId;
use loopcheck_ir::dialect::arith::FloatBinary::{AddF, DivF, MaximumF, SubF};
use loopcheck_ir::dialect::math::FloatUnary;

use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarOp;
use crate::shape::{Elements, element_count, require_shape};

/// The number of scalar ops for each element.
const OPS_PER_ELEMENT: usize = 5;

impl<M: Memory> Machine<'_, M> {
    pub(super) fn softmax(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let element = self.module.type_of(operands[0]).element();
        let kind = element.float_kind().ok_or_else(|| unsupported(format!("linalg.softmax of {element}")))?;
        let (input, output) = (self.shaped(operands[0]), self.shaped(operands[1]));
        let shape = input.shape();
        require_shape(&output.shape(), &shape)?;
        let count = self.charge_array(&shape)?;
        self.charge(count * OPS_PER_ELEMENT)?;
        let mut data = self.read_all(&input)?;
        let dimension = self.int_attr(op, "dimension").unwrap_or(0) as usize;
        let (length, stride) = (shape[dimension] as usize, element_count(&shape[dimension + 1..])?);
        let binary = |op| ScalarOp::Float(op, kind);
        for first in (0..count).filter(|position| position / stride % length == 0) {
            let row = (0..length).map(|step| first + step * stride);
            // A NaN makes the whole row NaN, whether or not the maximum passes it on.
            let mut greatest = data.get(first);
            for at in row.clone().skip(1) {
                greatest = self.combine(binary(MaximumF), data.get(at), greatest)?;
            }
            let mut sum = Scalar::float(0.0, kind);
            for at in row.clone() {
                let difference = self.combine(binary(SubF), data.get(at), greatest)?;
                let power = self.combine(ScalarOp::FloatUnary(FloatUnary::Exp, kind), difference, difference)?;
                sum = self.combine(binary(AddF), power, sum)?;
                data.set(at, power);
            }
            for at in row {
                data.set(at, self.combine(binary(DivF), data.get(at), sum)?);
            }
        }
        self.replace_contents(op, &output, Elements::new(&shape, data))
    }
}
