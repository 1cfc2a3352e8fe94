//! Decides whether an adapter can run a binary. wgpu does not look at such a binary, and a driver need not refuse it.

use rspirv::dr::{Module, Operand};
use rspirv::spirv::Capability;

use super::interface::Interface;
use crate::launch::check_limit;
use crate::{Adapter, CannotTell, Unfit};

/// The number of lanes in the reference's subgroups.
const LANES: u32 = 32;

/// wgpu does not say whether a device has 8-bit integers, or which version of Vulkan. Lavapipe is known to suffice.
fn is_lavapipe(adapter: &Adapter) -> bool {
    adapter.name.starts_with("llvmpipe")
}

fn has(adapter: &Adapter, capability: Capability) -> bool {
    match capability {
        Capability::Shader | Capability::Matrix => true,
        Capability::Int64 => adapter.has_i64,
        Capability::Float64 => adapter.has_f64,
        Capability::Int64Atomics => adapter.has_i64_atomics,
        Capability::Int16 => adapter.has_i16,
        Capability::Float16 => adapter.has_f16,
        Capability::StorageBuffer16BitAccess => adapter.has_i16 || adapter.has_f16,
        Capability::Int8 | Capability::StorageBuffer8BitAccess => is_lavapipe(adapter),
        Capability::GroupNonUniform
        | Capability::GroupNonUniformVote
        | Capability::GroupNonUniformArithmetic
        | Capability::GroupNonUniformBallot
        | Capability::GroupNonUniformShuffle
        | Capability::GroupNonUniformShuffleRelative
        | Capability::GroupNonUniformQuad => adapter.subgroup_sizes.is_some(),
        _ => false,
    }
}

pub(super) fn check(module: &Module, interface: &Interface, adapter: &Adapter) -> Result<(), CannotTell> {
    if !adapter.takes_spirv {
        return Err(CannotTell::MissingFeature("an input for SPIR-V, which only Vulkan has"));
    }
    for operand in module.capabilities.iter().flat_map(|it| &it.operands) {
        match operand {
            Operand::Capability(capability) if !has(adapter, *capability) => {
                return Err(Unfit::Uses(format!("the capability {capability:?}")).into());
            }
            _ => {}
        }
    }
    if interface.uses_i64_atomics && !adapter.has_i64_atomics {
        return Err(CannotTell::MissingFeature("64-bit atomics"));
    }
    // Subgroup ops came with Vulkan 1.1, and so did SPIR-V 1.3.
    let latest = match adapter.subgroup_sizes {
        _ if is_lavapipe(adapter) => (1, 6),
        Some(_) => (1, 3),
        None => (1, 0),
    };
    if let Some((major, minor)) = module.header.as_ref().map(|it| it.version()).filter(|&version| version > latest) {
        return Err(Unfit::Version(major, minor).into());
    }
    match adapter.subgroup_sizes {
        _ if !interface.uses_subgroups => {}
        Some([LANES, LANES]) => {}
        Some(sizes) => return Err(Unfit::SubgroupSize(sizes).into()),
        None => return Err(CannotTell::MissingFeature("subgroup ops")),
    }
    check_limit(interface.workgroup_bytes, adapter.limits.workgroup_bytes.into(), "bytes of workgroup memory")
}
