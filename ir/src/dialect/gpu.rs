//! Typed views and builders for launches and ids in the `gpu` dialect.

pub use super::families::GpuId;
use crate::{Attr, Builder, Module, OpId, OpKind, OpState, Type, ValueId};

named_enum! {
    /// The `dimension` of an id.
    Dimension {
        X "x",
        Y "y",
        Z "z",
    }
}

named_enum! {
    /// The `mode` of a `gpu.shuffle`.
    ShuffleMode {
        Xor "xor",
        Up "up",
        Down "down",
        Idx "idx",
    }
}

/// The number of consecutive linear thread ids in a subgroup, as upstream's lowerings assume.
pub const SUBGROUP_SIZE: usize = 32;

impl GpuId {
    /// Whether the op has a `dimension`.
    pub fn has_dimension(self) -> bool {
        matches!(self, Self::ThreadId | Self::BlockId | Self::BlockDim | Self::GridDim | Self::GlobalId)
    }
}

op_view! {
    /// `gpu.launch` or `gpu.launch_func`.
    Launch: OpKind::GpuLaunch | OpKind::GpuLaunchFunc
}

impl Launch {
    /// The body of a `gpu.launch` starts with the block ids, thread ids, grid size and block size.
    pub const CONFIG_ARGUMENTS: usize = 12;

    pub fn grid_size(self, module: &Module) -> [ValueId; 3] {
        [1, 2, 3].map(|segment| module.segment(self.0, segment)[0])
    }

    pub fn block_size(self, module: &Module) -> [ValueId; 3] {
        [4, 5, 6].map(|segment| module.segment(self.0, segment)[0])
    }

    /// The arguments of a `gpu.launch_func`.
    pub fn kernel_operands(self, module: &Module) -> &[ValueId] {
        module.segment(self.0, 11)
    }
}

/// The workgroup and the private buffers of a `gpu.launch` or `gpu.func`. They are its last block arguments.
pub fn attributions(module: &Module, op: OpId) -> (&[ValueId], &[ValueId]) {
    let leading = match module.attr(op, "function_type").and_then(Attr::as_signature) {
        Some(signature) => signature.inputs.len(),
        None if module.segment(op, 7).is_empty() => Launch::CONFIG_ARGUMENTS,
        None => Launch::CONFIG_ARGUMENTS + 6,
    };
    let workgroup = module.attr(op, "workgroup_attributions").and_then(Attr::as_int).unwrap_or(0);
    module.arguments(module.body(op))[leading..].split_at(workgroup as usize)
}

impl Builder<'_> {
    pub fn gpu_launch(&mut self, grid: [ValueId; 3], block: [ValueId; 3]) -> Launch {
        let body = self.region_with(&[Type::Index; Launch::CONFIG_ARGUMENTS]);
        let ([gx, gy, gz], [bx, by, bz]) = (grid, block);
        let segments: [&[ValueId]; 11] = [&[], &[gx], &[gy], &[gz], &[bx], &[by], &[bz], &[], &[], &[], &[]];
        let state = OpState::new(OpKind::GpuLaunch).segments(&segments).region(body);
        Launch(self.build(state.attr("workgroup_attributions", Attr::i64(0))))
    }

    /// Builds an id op. `id` must be one that [has a dimension](GpuId::has_dimension).
    pub fn gpu_id(&mut self, id: GpuId, dimension: Dimension) -> ValueId {
        self.value(OpState::new(id).attr("dimension", Attr::Enum("gpu.dim", dimension.name())).result(Type::Index))
    }
}
