//! Turns the source of a shader into a pipeline.

use rustc_hash::FxHashMap;

use super::protocol::Source;

/// Whether the first binding is a uniform buffer, and how many storage buffers follow.
type Shape = (bool, usize);

pub(super) struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroupLayout,
}

#[derive(Default)]
pub(super) struct Compiler {
    layouts: FxHashMap<Shape, (wgpu::BindGroupLayout, wgpu::PipelineLayout)>,
}

fn layouts(device: &wgpu::Device, (has_uniform, storage): Shape) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let kinds = has_uniform.then_some(wgpu::BufferBindingType::Uniform).into_iter();
    let kinds = kinds.chain(std::iter::repeat_n(wgpu::BufferBindingType::Storage { read_only: false }, storage));
    let entries = Vec::from_iter((0..).zip(kinds).map(|(binding, ty)| {
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    }));
    let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&bindings)], ..Default::default() };
    let layout = device.create_pipeline_layout(&layout);
    (bindings, layout)
}

/// Gives the binary to the driver as it is.
///
/// wgpu's safe input for SPIR-V goes through naga, which changes what MLIR's binaries mean. MLIR declares signless
/// integers as unsigned, and naga then takes `OpSDiv`, `SMax`, `SMin`, `OpShiftRightArithmetic`, `OpAtomicSMax` and
/// `OpConvertSToF` as unsigned too. It also makes unordered comparisons ordered, and refuses `SAbs`, the extended
/// additions and multiplications, and 8-bit integers.
#[allow(unsafe_code)]
fn pass_through(device: &wgpu::Device, words: &[u32], entry_point: &str) -> wgpu::ShaderModule {
    // Only Metal reads the workgroup size from here.
    let entry_points = [wgpu::PassthroughShaderEntryPoint { name: entry_point.into(), workgroup_size: (0, 0, 0) }];
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: entry_points[..].into(),
        spirv: Some(words.into()),
        ..Default::default()
    };
    // SAFETY: An invalid binary can crash the driver or corrupt the memory of this process. This is the worker, which
    // shares no memory with its parent, and which the parent replaces after any failure.
    unsafe { device.create_shader_module_passthrough(descriptor) }
}

impl Compiler {
    /// Fails with the first error in a WGSL shader. Other errors go to the device's callback.
    pub fn compile(&mut self, device: &wgpu::Device, source: &Source) -> Result<Kernel, String> {
        let (module, entry_point, shape) = match source {
            Source::Wgsl(text) => {
                let source = wgpu::ShaderSource::Wgsl(text.into());
                (device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }), None, (true, 2))
            }
            Source::Spirv { words, entry_point, bindings } => {
                (pass_through(device, words, entry_point), Some(entry_point.as_str()), (false, *bindings))
            }
        };
        let messages = pollster::block_on(module.get_compilation_info()).messages;
        if let Some(error) = messages.iter().find(|it| it.message_type == wgpu::CompilationMessageType::Error) {
            return Err(format!("the shader was rejected: {}", error.message));
        }
        let (bindings, layout) = self.layouts.entry(shape).or_insert_with(|| layouts(device, shape));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(layout),
            module: &module,
            entry_point,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Ok(Kernel { pipeline, bindings: bindings.clone() })
    }
}
