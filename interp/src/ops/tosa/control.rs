//! Runs `tosa.cond_if` and `tosa.while_loop`.

use loopcheck_ir::{OpId, OpKind, ValueId};
use triomphe::Arc;

use crate::fault::{Fallible, require};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::shape::Elements;

type Tensors = Vec<Arc<Elements>>;

fn is_true(condition: &Elements) -> Fallible<bool> {
    require(condition.data.len() == 1, "the condition does not have exactly one element")?;
    Ok(condition.data.get(0).defined_int("the condition")? != 0)
}

impl<M: Memory> Machine<'_, M> {
    fn tosa_tensors(&self, values: &[ValueId]) -> Tensors {
        values.iter().map(|&value| self.array(value)).collect()
    }

    /// The types on the two sides may differ in their static sizes, so each tensor is checked.
    fn set_tosa_tensors(&mut self, values: &[ValueId], tensors: &[Arc<Elements>]) -> Fallible {
        values.iter().zip(tensors).try_for_each(|(&value, tensor)| self.set_array(value, tensor.clone()))
    }

    fn run_tosa_region(&mut self, op: OpId, region: usize, arguments: &[Arc<Elements>]) -> Fallible<Tensors> {
        let block = self.module.entry_block(op, region).expect("a verified region has a block");
        self.set_tosa_tensors(self.module.arguments(block), arguments)?;
        let terminator = self.run_region(block)?;
        Ok(self.tosa_tensors(self.module.operands(terminator)))
    }

    pub(in crate::ops) fn tosa_control(&mut self, op: OpId) -> Fallible {
        let mut tensors = self.tosa_tensors(self.module.operands(op));
        if self.module.kind(op) == OpKind::TosaCondIf {
            tensors = self.run_tosa_region(op, usize::from(!is_true(&tensors[0])?), &tensors[1..])?;
        } else {
            while is_true(&self.run_tosa_region(op, 0, &tensors)?[0])? {
                self.charge(1)?;
                tensors = self.run_tosa_region(op, 1, &tensors)?;
            }
        }
        self.set_tosa_tensors(self.module.results(op), &tensors)
    }
}
