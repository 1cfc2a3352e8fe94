//! Compiles and dispatches shaders through wgpu. This code runs only in the worker process.
//!
//! wgpu reports errors through callbacks, so the first error is stored and checked after each step.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, mpsc};

use pollster::block_on;
use wgpu::{BufferUsages, Features};

use super::protocol::{Adapter, CACHED_SHADERS, Job, Limits};

/// Lists the adapters, hardware first. The variable `WGPU_BACKEND` restricts the search to one API.
pub(super) fn find_adapters() -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor.with_env());
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

fn api_name(backend: wgpu::Backend) -> &'static str {
    match backend {
        wgpu::Backend::Vulkan => "Vulkan",
        wgpu::Backend::Metal => "Metal",
        wgpu::Backend::Dx12 => "DX12",
        other => other.to_str(),
    }
}

pub(super) fn describe(adapter: &wgpu::Adapter) -> Adapter {
    let (info, features, limits) = (adapter.get_info(), adapter.features(), adapter.limits());
    Adapter {
        name: info.name,
        api: api_name(info.backend).into(),
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        has_i64: features.contains(Features::SHADER_INT64),
        has_f64: features.contains(Features::SHADER_F64),
        has_i64_atomics: features.contains(Features::SHADER_INT64_ATOMIC_ALL_OPS),
        limits: Limits {
            threads: limits.max_compute_invocations_per_workgroup,
            block: [
                limits.max_compute_workgroup_size_x,
                limits.max_compute_workgroup_size_y,
                limits.max_compute_workgroup_size_z,
            ],
            grid: limits.max_compute_workgroups_per_dimension,
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            buffer_bytes: limits.max_buffer_size.min(limits.max_storage_buffer_binding_size),
        },
    }
}

fn one_line(message: impl ToString) -> String {
    message.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) struct Device {
    device: wgpu::Device,
    queue: wgpu::Queue,
    bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    /// The most recently compiled shaders, by their source text.
    kernels: VecDeque<(String, wgpu::ComputePipeline)>,
    /// The first error, or the loss of the device. It must be checked, because reading a buffer back still succeeds
    /// after a failure and gives stale data.
    failure: Arc<OnceLock<String>>,
}

impl Device {
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self, String> {
        let wanted = Features::SHADER_INT64 | Features::SHADER_F64 | Features::SHADER_INT64_ATOMIC_ALL_OPS;
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(one_line)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(one_line(error)))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost: {message}"))));

        let storage = wgpu::BufferBindingType::Storage { read_only: false };
        let entries = [(0, wgpu::BufferBindingType::Uniform), (1, storage), (2, storage)].map(|(binding, ty)| {
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        });
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&bindings)], ..Default::default() };
        let layout = device.create_pipeline_layout(&layout);
        Ok(Self { device, queue, bindings, layout, kernels: VecDeque::new(), failure })
    }

    fn check(&self) -> Result<(), String> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn compile(&mut self, wgsl: String) -> Result<wgpu::ComputePipeline, String> {
        if let Some((_, pipeline)) = self.kernels.iter().find(|(known, _)| *known == wgsl) {
            return Ok(pipeline.clone());
        }
        let source = wgpu::ShaderSource::Wgsl(wgsl.as_str().into());
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        self.check().map_err(|error| {
            let details = block_on(module.get_compilation_info()).messages;
            details.first().map_or(error, |detail| format!("the shader was rejected: {}", one_line(&detail.message)))
        })?;
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.layout),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        self.check()?;
        self.kernels.push_front((wgsl, pipeline.clone()));
        self.kernels.truncate(CACHED_SHADERS);
        Ok(pipeline)
    }

    fn buffer(&self, size: u64, usage: BufferUsages, contents: &[u8]) -> wgpu::Buffer {
        // An empty buffer cannot be bound, and the shader reads its parameters as 16-byte vectors.
        let (size, usage) = (size.max(1).next_multiple_of(16), usage | BufferUsages::COPY_DST);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        if !contents.is_empty() {
            self.queue.write_buffer(&buffer, 0, contents);
        }
        buffer
    }

    pub fn run(&mut self, job: Job, memory: &mut [u8]) -> Result<(), String> {
        let pipeline = self.compile(job.wgsl)?;
        let parameters: Vec<u8> = job.parameters.iter().flat_map(|parameter| parameter.to_le_bytes()).collect();
        let (narrow, wide) = memory.split_at(job.filled[0] as usize);
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let buffers = [
            self.buffer(parameters.len() as u64, BufferUsages::UNIFORM, &parameters),
            self.buffer(job.sizes[0], storage, narrow),
            self.buffer(job.sizes[1], storage, wide),
        ];
        let results = self.buffer(memory.len() as u64, BufferUsages::MAP_READ, &[]);
        let entries = [0, 1, 2]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.bindings,
            entries: &entries,
        });

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(job.grid[0], job.grid[1], job.grid[2]);
        drop(pass);
        encoder.copy_buffer_to_buffer(&buffers[1], 0, &results, 0, job.filled[0]);
        encoder.copy_buffer_to_buffer(&buffers[2], 0, &results, job.filled[0], job.filled[1]);
        self.queue.submit([encoder.finish()]);

        let (sender, mapped) = mpsc::channel();
        results.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        polled.map_err(one_line)?;
        mapped.recv().map_err(one_line)?.map_err(one_line)?;
        memory.copy_from_slice(&results.get_mapped_range(..).map_err(one_line)?[..memory.len()]);
        Ok(())
    }
}
