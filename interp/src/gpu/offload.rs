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
        let mut launch =
            DeviceLaunch { module, kernel: first.kernel, grid, block, inputs: Vec::new(), buffers: Vec::new() };
        let mut handles = Vec::new();
        let mut objects: Vec<_> =
            kernel_inputs(module, first.kernel).into_iter().map(|it| (it, self.get(it))).collect();
        for (value, global) in self.globals_taken_in(first.kernel) {
            objects.push((value, Object::View(Box::new(self.global(global)?))));
        }
        for (value, object) in objects {
            let input = match object {
                Object::Scalar(scalar) => DeviceInput::Scalar(scalar.bits),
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
        Ok(())
    }
}
