//! Runs `scf.forall`.
//!
//! Each iteration sees `shared_outs` as they were before the loop, and all inserts are applied after it. An element
//! that is inserted twice becomes poison. Extracting an element that another iteration inserts is a race, but only
//! extracts that are directly in the loop body are checked.

use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{OpId, OpKind};
use triomphe::Arc;

use super::Space;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::registers::Object;
use crate::shape::{Dims, Elements, Window, index_at};
use crate::{Race, RaceEnd, Scalar, Stop};

/// An iteration's insert into, or extract from, one of the shared outputs.
struct SharedAccess {
    op: OpId,
    output: usize,
    window: Window,
    /// The inserted tensor, or `None` for an extract.
    source: Option<Arc<Elements>>,
}

impl<M: Memory> Machine<'_, M> {
    pub fn scf_forall(&mut self, op: OpId) -> Fallible {
        let (module, forall) = (self.module, ScfForall(op));
        let lower = self.mixed(&forall.lower_bounds(module), "a lower bound")?;
        let upper = self.mixed(&forall.upper_bounds(module), "an upper bound")?;
        let space = Space::new(lower, &upper, self.mixed(&forall.steps(module), "a step")?)?;
        if module.results(op).is_empty() {
            return self.run_reducing(module.body(op), &space, &mut []);
        }
        let initial: Vec<_> = forall.outputs(module).iter().map(|&output| self.array(output)).collect();
        let accesses = self.in_parallel(space.count, |machine, number| {
            machine.set_point(forall.ivs(module), &space, number);
            machine.set_all(forall.shared_outs(module), initial.iter().cloned().map(Object::Array));
            let terminator = machine.run_region(module.body(op))?;
            let ops = module.ops(module.body(op)).chain(module.ops(module.body(terminator)));
            ops.filter_map(|inner| machine.shared_access(forall, inner).transpose()).collect::<Fallible<Vec<_>>>()
        })?;
        for (output, initial) in initial.into_iter().enumerate() {
            let of_output = |(number, all): (usize, &'_ Vec<SharedAccess>)| (0..all.len()).map(move |at| (number, at));
            let ours =
                accesses.iter().enumerate().flat_map(of_output).map(|(number, at)| (number, &accesses[number][at]));
            let ours: Vec<_> = ours.filter(|(_, access)| access.output == output).collect();
            let mut result = Arc::unwrap_or_clone(initial);
            // For each element, 0 or one more than the position in `ours` of its last insert.
            let mut writers = vec![0u32; result.data.len()];
            for (writer, (_, access)) in (1..).zip(&ours) {
                let Some(source) = &access.source else { continue };
                let (first, walk) = access.window.walk(&result.shape)?;
                let walk = walk.reversed();
                result.data.copy(first, &source.data, 0, &walk);
                walk.for_each(first, 0, |position, _| {
                    if std::mem::replace(&mut writers[position], writer) != 0 {
                        result.data.set(position, Scalar::POISON);
                    }
                });
            }
            for &(number, access) in ours.iter().filter(|(_, access)| access.source.is_none()) {
                access.window.for_each_position(&result.shape, |position| {
                    let writer = writers[position].checked_sub(1).map(|at| ours[at as usize]);
                    let Some(writer) = writer.filter(|writer| writer.0 != number) else { return Ok(()) };
                    let [earlier, later] =
                        [(writer, true), ((number, access), false)].map(|((number, access), is_write)| {
                            self.set_point(forall.ivs(module), &space, number);
                            RaceEnd { site: self.site_at(access.op), is_write }
                        });
                    let buffer = self.buffer_name_of_value(forall.shared_outs(module)[output]);
                    let index = index_at(&result.shape, position).to_vec();
                    Err(Stop::Race(Box::new(Race { buffer, index, earlier, later })).into())
                })?;
            }
            self.set_array(module.results(op)[output], result)?;
        }
        Ok(())
    }

    /// The access that `op` made to a shared output in the iteration that has just run, if it made one.
    fn shared_access(&mut self, forall: ScfForall, op: OpId) -> Fallible<Option<SharedAccess>> {
        let (module, operands) = (self.module, self.module.operands(op));
        let output =
            |operand: usize| forall.shared_outs(module).iter().position(|shared| Some(shared) == operands.get(operand));
        Ok(match (module.kind(op), output(0)) {
            (OpKind::TensorParallelInsertSlice, _) => {
                let output = output(1).ok_or_else(|| unsupported("a parallel insert into anything but shared_outs"))?;
                let (window, source) = (self.window(op)?, self.array(operands[0]));
                window.require_filled_by(&source)?;
                self.charge_at_once(source.data.len())?;
                Some(SharedAccess { op, output, window, source: Some(source) })
            }
            (OpKind::TensorExtractSlice, Some(output)) => {
                Some(SharedAccess { op, output, window: self.window(op)?, source: None })
            }
            (OpKind::TensorExtract, Some(output)) => {
                let index = self.defined_ints(&operands[1..], "a subscript")?;
                Some(SharedAccess {
                    op,
                    output,
                    window: Window::contiguous(&index, &Dims::from_elem(1, index.len())),
                    source: None,
                })
            }
            _ if module.parent_op(op) != Some(forall.0) => {
                return Err(unsupported(format!("{} in scf.forall.in_parallel", module.kind(op).name())));
            }
            _ => None,
        })
    }
}
