//! Runs a launch on a [`Device`](crate::Device).
//!
//! Every buffer that the kernel can reach is copied to the device and back. The device has no notion of poison, so all
//! cells of those buffers count as defined afterwards.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpId, OpKind, ValueId};

use super::WorkItem;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Mode, Packing};
use crate::registers::Object;
use crate::{DeviceBuffer, DeviceInput, DeviceLaunch, Scalar, Stop};

fn kernel_inputs(module: &Module, kernel: OpId) -> Vec<ValueId> {
    if let Some(function) = Func::of(module, kernel) {
        return module.arguments(module.body(kernel))[..function.signature(module).inputs.len()].to_vec();
    }
    let mut inputs = Vec::new();
    for op in module.find_all(kernel, |op| op != kernel) {
        for &operand in module.operands(op) {
            if !module.defined_inside(operand, kernel) && !inputs.contains(&operand) {
                inputs.push(operand);
            }
        }
    }
    inputs
}

impl<M: Memory> Machine<'_, M> {
    /// The result of each `memref.get_global` in `kernel` and its callees, with the global.
    fn globals_taken_in(&self, kernel: OpId) -> Vec<(ValueId, OpId)> {
        let (module, symbols) = (self.module, &self.code.symbols);
        let (mut bodies, mut next, mut taken) = (vec![kernel], 0, Vec::new());
        while let Some(&body) = bodies.get(next) {
            module.walk(body, &mut |op| match module.kind(op) {
                OpKind::MemRefGetGlobal => {
                    taken.extend(symbols.resolve_attr(op, "name").map(|it| (module.result(op), it)))
                }
                OpKind::Call => bodies.extend(symbols.resolve_attr(op, "callee").filter(|it| !bodies.contains(it))),
                _ => {}
            });
            next += 1;
        }
        taken
    }

    pub(super) fn offload(&mut self, first: &WorkItem) -> Fallible {
        let module = self.module;
        let [grid, block] = [first.grid_size, first.block_size].map(|size| size.map(|along| along as u64));
        let (inputs, buffers, prints, function_results) = Default::default();
        let mut launch =
            DeviceLaunch { module, kernel: first.kernel, grid, block, inputs, buffers, prints, function_results };
        let mut handles = Vec::new();
        let mut objects: Vec<_> =
            kernel_inputs(module, first.kernel).into_iter().map(|it| (it, self.get(it))).collect();
        for (value, global) in self.globals_taken_in(first.kernel) {
            objects.push((value, Object::View(Box::new(self.global(global)?))));
        }
        for (value, object) in objects {
            let input = match object {
                Object::Scalar(scalar) => DeviceInput::Scalar(scalar.bits),
                Object::Array(lanes) if module.type_of(value).as_vector().is_some() => {
                    DeviceInput::Vector(lanes.data.iter().map(Scalar::bits).collect())
                }
                Object::View(view) if view.packing() == Packing::PLAIN => {
                    let buffer = handles.iter().position(|&handle| handle == view.buffer).unwrap_or(handles.len());
                    if buffer == handles.len() {
                        let element = self.memory.allocation(view.buffer)?.element;
                        let cells = self.memory.snapshot(view.buffer).into_iter().map(Scalar::bits).collect();
                        handles.push(view.buffer);
                        launch.buffers.push(DeviceBuffer { element, cells });
                    }
                    DeviceInput::MemRef {
                        buffer,
                        offset: view.offset,
                        sizes: view.sizes().to_vec(),
                        strides: view.strides().to_vec(),
                    }
                }
                _ => {
                    return Err(unsupported(format!(
                        "a kernel input of type {} cannot be passed",
                        module.type_of(value)
                    )));
                }
            };
            launch.inputs.push((value, input));
        }
        self.device.as_mut().expect("only called with a device").launch(&mut launch).map_err(|_| Stop::Device)?;
        for (handle, buffer) in handles.into_iter().zip(launch.buffers) {
            let cells = self.memory.allocation(handle)?.cells;
            for (cell, bits) in (0..cells).zip(buffer.cells) {
                self.memory.store(handle, cell, Scalar::from_bits(bits), Mode::Untracked)?;
            }
        }
        for (call, result) in launch.function_results {
            if self.progress.arithmetic.device_functions.insert(call, result).is_some_and(|other| other != result) {
                return Err(unsupported(format!("{} with two results for one operand on the device", call.0.name())));
            }
        }
        self.print_from_device(launch.prints)
    }

    fn print_from_device(&mut self, prints: Vec<(OpId, Vec<u64>)>) -> Fallible {
        let (module, outer) = (self.module, self.begin_unordered());
        for (op, bits) in prints {
            let scalars = bits.into_iter().map(Scalar::from_bits).collect();
            if module.kind(op) == OpKind::GpuPrintf {
                self.print_formatted(op, scalars)?;
            } else {
                let shape = module.operands(op).first().and_then(|&operand| module.type_of(operand).shape());
                self.print_lanes(op, shape.unwrap_or(&[]), scalars)?;
            }
        }
        self.unordered = outer;
        Ok(())
    }
}
