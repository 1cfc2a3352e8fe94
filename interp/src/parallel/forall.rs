//! Runs `scf.forall`.
//!
//! Each iteration sees `shared_outs` as they were before the loop, and all inserts are applied after it. An element
//! that is inserted twice becomes poison. Extracting an element that another iteration inserts is a race, but only
//! extracts that are directly in the loop body are checked.

use std::sync::Arc;

use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{OpId, OpKind};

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
            let accesses = || {
                accesses.iter().enumerate().flat_map(|(number, all)| {
                    all.iter()
                        .filter(|shared_access| shared_access.output == output)
                        .map(move |shared_access| (number, shared_access))
                })
            };
            let mut result = Arc::unwrap_or_clone(initial);
            let mut writers: Vec<Option<(usize, OpId)>> = vec![None; result.data.len()];
            for (number, shared_access) in accesses() {
                let Some(source) = &shared_access.source else { continue };
                let mut next = source.data.iter();
                shared_access.window.for_each_position(&result.shape, |position| {
                    let value = *next.next().expect("a source that fills the window");
                    result.data[position] = if writers[position].replace((number, shared_access.op)).is_some() {
                        Scalar::POISON
                    } else {
                        value
                    };
                    Ok(())
                })?;
            }
            for (number, shared_access) in accesses().filter(|(_, shared_access)| shared_access.source.is_none()) {
                shared_access.window.for_each_position(&result.shape, |position| match writers[position] {
                    Some(writer) if writer.0 != number => {
                        let [earlier, later] =
                            [(writer, true), ((number, shared_access.op), false)].map(|((number, op), is_write)| {
                                self.set_point(forall.ivs(module), &space, number);
                                RaceEnd { site: self.site_at(op), is_write }
                            });
                        let (buffer, index) = (
                            self.buffer_name_of_value(forall.shared_outs(module)[output]),
                            index_at(&result.shape, position).to_vec(),
                        );
                        Err(Stop::Race(Box::new(Race { buffer, index, earlier, later })).into())
                    }
                    _ => Ok(()),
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
                self.charge(source.data.len())?;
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
