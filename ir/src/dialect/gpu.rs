//! Typed views and builders for launches, ids and matrices in the `gpu` dialect.

pub use super::families::{GpuId, GpuMma};
use crate::{Attr, Builder, FloatKind, Module, OpId, OpKind, OpState, Type, ValueId};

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

named_enum! {
    /// The place that a matrix can take in `C += A * B`.
    MatrixRole {
        A "AOp",
        B "BOp",
        C "COp",
    }
}

/// The parts of a `!gpu.mma_matrix` type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MatrixType {
    pub shape: [i64; 2],
    pub element: Type,
    pub role: MatrixRole,
}

impl MatrixType {
    pub fn of(ty: Type) -> Option<Self> {
        let Type::Opaque(text) = ty else { return None };
        let (shaped, role) = text.strip_prefix("!gpu.mma_matrix<")?.strip_suffix('>')?.split_once(',')?;
        let mut parts = shaped.splitn(3, 'x').map(str::trim);
        let mut size = || parts.next()?.parse().ok().filter(|&size: &i64| size > 0);
        let shape = [size()?, size()?];
        let element = match parts.next()? {
            "si8" => Type::SignedInt(8),
            "ui8" => Type::UnsignedInt(8),
            "i32" => Type::I32,
            "f16" => Type::Float(FloatKind::F16),
            "f32" => Type::F32,
            "f64" => Type::F64,
            _ => return None,
        };
        Some(Self { shape, element, role: MatrixRole::from_name(role.trim().trim_matches('"'))? })
    }

    pub fn ty(self) -> Type {
        let Self { shape: [rows, columns], element, role } = self;
        Type::opaque(&format!("!gpu.mma_matrix<{rows}x{columns}x{element}, \"{}\">", role.name()))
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
