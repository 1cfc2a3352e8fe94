//! Dispatches shaders through wgpu. This code runs only in the worker process.
//!
//! wgpu reports errors through callbacks, so the first error is stored and checked after each step.

use std::sync::{Arc, OnceLock, mpsc};

use pollster::block_on;
use rustc_hash::FxHashMap;

use super::adapters::WANTED_FEATURES;
use super::buffers::{Bound, Buffers};
use super::compile::{Compiler, Kernel};
use super::protocol::{Dispatch, Source};

fn one_line(message: impl ToString) -> String {
    message.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) struct Device {
    device: wgpu::Device,
    queue: wgpu::Queue,
    compiler: Compiler,
    /// The compiled shaders, at the positions that the parent gave them.
    kernels: FxHashMap<usize, Kernel>,
    buffers: Buffers,
    /// The first error, or the loss of the device. It must be checked, because reading a buffer back still succeeds
    /// after a failure and gives stale data.
    failure: Arc<OnceLock<String>>,
}

impl Device {
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self, String> {
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & WANTED_FEATURES,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(one_line)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(one_line(error)))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost: {message}"))));
        let (compiler, kernels, buffers) = Default::default();
        Ok(Self { device, queue, compiler, kernels, buffers, failure })
    }

    fn check(&self) -> Result<(), String> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn run(
        &mut self,
        position: usize,
        source: Option<Source>,
        dispatch: Dispatch,
        memory: &mut [u8],
    ) -> Result<(), String> {
        if let Some(source) = source {
            self.kernels.insert(position, self.compiler.compile(&self.device, &source).map_err(one_line)?);
            self.check()?;
        }
        let kernel = self.kernels.get(&position).ok_or("the shader was not sent")?;
        let Bound { group, storage, results } =
            self.buffers.bind((&self.device, &self.queue), &kernel.bindings, &dispatch, memory);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (buffer, used) in storage.iter().zip(&dispatch.buffers).filter(|(_, used)| used.bytes > used.filled) {
            encoder.clear_buffer(buffer, used.filled, Some(used.bytes - used.filled));
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(dispatch.grid[0], dispatch.grid[1], dispatch.grid[2]);
        drop(pass);
        let mut end = 0;
        for (buffer, used) in storage.iter().zip(&dispatch.buffers).filter(|(_, used)| used.filled > 0) {
            encoder.copy_buffer_to_buffer(buffer, 0, &results, end, used.filled);
            end += used.filled;
        }
        self.queue.submit([encoder.finish()]);

        let (sender, mapped) = mpsc::channel();
        results.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        polled.map_err(one_line)?;
        mapped.recv().map_err(one_line)?.map_err(one_line)?;
        memory.copy_from_slice(&results.get_mapped_range(..).map_err(one_line)?[..memory.len()]);
        results.unmap();
        Ok(())
    }
}
