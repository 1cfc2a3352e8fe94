//! Runs GPU launches and the ops that return ids.
//!
//! The blocks of a launch run like the iterations of a parallel loop, and `block` schedules the work items within each.
//! Clusters and nested launches are unsupported.

mod async_ops;
mod block;
mod collective;
mod fence;
mod matrix;
mod offload;
mod unfinished;
mod warp;
mod work_item;

use loopcheck_ir::dialect::gpu::{Dimension, GpuId, Launch, SUBGROUP_SIZE, attributions};
use loopcheck_ir::{DYNAMIC, OpId, OpKind, ValueId};

pub(crate) use self::async_ops::is_async;
pub(crate) use self::unfinished::AsyncOps;
pub(crate) use self::work_item::WorkItem;
use self::work_item::{Triple, id_at};
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Origin};
use crate::shape::element_count;

use crate::{Resource, Scalar, Ub};

impl<M: Memory> Machine<'_, M> {
    fn launch_size(&self, values: [ValueId; 3]) -> Fallible<Triple> {
        let size = self.defined_ints(&values, "a launch size")?;
        if let Some(&small) = size.iter().find(|&&size| size < 1) {
            return Err(Ub::BadLaunchSize(small).into());
        }
        element_count(&size).map_err(|_| Resource::Fuel)?;
        Ok([size[0], size[1], size[2]])
    }

    pub fn launch(&mut self, op: OpId) -> Fallible {
        let (module, launch) = (self.module, Launch(op));
        if self.work_item.is_some() || !module.segment(op, 7).is_empty() {
            return Err(unsupported("a launch inside a launch, or one with clusters"));
        }
        if !module.segment(op, 12).is_empty() {
            return Err(unsupported("a launch on a stream that an operand names"));
        }
        let (grid_size, block_size) =
            (self.launch_size(launch.grid_size(module))?, self.launch_size(launch.block_size(module))?);
        let outlined = module.kind(op) == OpKind::GpuLaunchFunc;
        let kernel = if outlined { self.enter_kernel(launch)? } else { op };
        self.require_known_sizes(kernel, grid_size, block_size)?;
        let first = WorkItem { kernel, grid_size, block_size, block: [0; 3], thread: [0; 3] };
        if self.device.is_some() {
            self.offload(&first)?;
        } else {
            let blocks = grid_size.iter().product::<i64>() as usize;
            self.progress.arithmetic.given_results = self.options.device_functions.clone();
            self.in_parallel(blocks, |machine, number| {
                machine.run_block(WorkItem { block: id_at(grid_size, number), ..first })
            })?;
            self.progress.arithmetic.given_results = None;
        }
        if outlined { self.pop_frame() } else { Ok(()) }
    }

    /// Pushes a frame for the kernel of a `gpu.launch_func`, and returns the kernel.
    fn enter_kernel(&mut self, launch: Launch) -> Fallible<OpId> {
        let module = self.module;
        let kernel =
            self.code.symbols.resolve_attr(launch.0, "kernel").filter(|&kernel| module.kind(kernel) == OpKind::GpuFunc);
        let found = kernel.and_then(|kernel| Some((kernel, self.code.function(kernel)?)));
        let (kernel, function) = found.ok_or_else(|| unsupported("launching anything but a gpu.func with a body"))?;
        let arguments: Vec<_> = launch.kernel_operands(module).iter().map(|&operand| self.get(operand)).collect();
        self.push_frame(function)?;
        self.set_all(module.arguments(module.body(kernel)), arguments);
        Ok(kernel)
    }

    /// Allocates the workgroup or private `buffers`. They are released when the current scope closes.
    fn allocate_attributions(&mut self, buffers: &[ValueId]) -> Fallible {
        buffers.iter().try_for_each(|&buffer| {
            let ty = self.module.type_of(buffer);
            let shape = ty.shape().filter(|shape| crate::lower::is_supported(ty) && !shape.contains(&DYNAMIC));
            let view = self.allocate(
                ty,
                shape.ok_or_else(|| unsupported(format!("an attribution of type {ty}")))?,
                Origin::Stack(buffer),
                None,
            )?;
            self.set_view(buffer, view)
        })
    }

    /// Prepares the current frame to run the kernel from its start as `item`.
    fn start_item(&mut self, item: &WorkItem) -> Fallible {
        let (module, body) = (self.module, self.module.body(item.kernel));
        if module.kind(item.kernel) == OpKind::GpuLaunch {
            let numbers = [item.block, item.thread, item.grid_size, item.block_size].into_iter().flatten();
            module
                .arguments(body)
                .iter()
                .zip(numbers)
                .for_each(|(&argument, number)| self.set_scalar(argument, Scalar::index(number)));
        }
        self.frame.pc = self.code.entries[body.index()] as usize;
        self.allocate_attributions(attributions(module, item.kernel).1)
    }

    pub fn gpu_id(&mut self, op: OpId, id: GpuId) -> Fallible {
        let item = self.work_item.ok_or_else(|| unsupported(format!("{} outside a launch", id.name())))?;
        let along =
            self.module.attr(op, "dimension").and_then(Dimension::from_attr).map_or(0, |dimension| dimension as usize);
        let lanes = SUBGROUP_SIZE as i64;
        // `extent` is the number that an `upper_bound` attribute limits.
        let (value, extent) = match id {
            GpuId::ThreadId => (item.thread[along], item.block_size[along]),
            GpuId::BlockId => (item.block[along], item.grid_size[along]),
            GpuId::BlockDim => (item.block_size[along], item.block_size[along]),
            GpuId::GridDim => (item.grid_size[along], item.grid_size[along]),
            GpuId::GlobalId => {
                let global = item.block[along].wrapping_mul(item.block_size[along]).wrapping_add(item.thread[along]);
                (global, global.saturating_add(1))
            }
            GpuId::LaneId => (item.linear_id() % lanes, lanes),
            GpuId::SubgroupId => (item.linear_id() / lanes, item.threads().div_ceil(SUBGROUP_SIZE) as i64),
            GpuId::NumSubgroups => [item.threads().div_ceil(SUBGROUP_SIZE) as i64; 2].into(),
            GpuId::SubgroupSize => (lanes, lanes),
        };
        require(
            self.int_attr(op, "upper_bound").is_none_or(|bound| extent <= bound),
            "the launch exceeds this upper_bound",
        )?;
        self.set_scalar(self.module.result(op), Scalar::index(value));
        Ok(())
    }
}
