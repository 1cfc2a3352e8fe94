//! Finds the adapters, and says what each can do.

use pollster::block_on;
use wgpu::Features;

use super::protocol::{Adapter, Limits};

/// The features that [`describe`] reports. A device is opened with those of them that its adapter has.
pub(super) const WANTED_FEATURES: Features = Features::SHADER_INT64
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::SHADER_I16)
    .union(Features::SHADER_F16)
    .union(Features::PASSTHROUGH_SHADERS)
    .union(Features::SUBGROUP);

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
        has_i16: features.contains(Features::SHADER_I16),
        has_f16: features.contains(Features::SHADER_F16),
        takes_spirv: info.backend == wgpu::Backend::Vulkan && features.contains(Features::PASSTHROUGH_SHADERS),
        subgroup_sizes: features
            .contains(Features::SUBGROUP)
            .then_some([info.subgroup_min_size, info.subgroup_max_size]),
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
            buffers: limits.max_storage_buffers_per_shader_stage,
        },
    }
}
