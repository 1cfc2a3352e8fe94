//! Checks which ops may move into a kernel, and creates and resizes `gpu.launch` ops.

use loopcheck_ir::dialect::gpu::{GpuId, Launch, attributions};
use loopcheck_ir::{Attr, Builder, MemRefType, Module, OpId, OpKind, Point, SymbolTable, Type, ValueId};

use crate::dialect::Dialect;
use crate::{Analysis, Refusal};

pub(super) const MAX_THREADS: i64 = 1024;

/// One of the two levels of a launch: the grid of blocks, or a block of threads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum LaunchLevel {
    Grid,
    Block,
}

impl LaunchLevel {
    pub fn ids(self, module: &Module, launch: Launch) -> [ValueId; 3] {
        [0, 1, 2].map(|axis| module.arguments(module.body(launch.0))[3 * self as usize + axis])
    }

    /// Whether this level has the constant size 1 x 1 x 1.
    pub fn is_single(self, module: &Module, launch: Launch) -> bool {
        let sizes = if self == Self::Grid { launch.grid_size(module) } else { launch.block_size(module) };
        sizes.iter().all(|&size| module.constant_int(size) == Some(1))
    }

    /// Checks that there are three sizes, and that they are within CUDA's limits.
    pub fn check_sizes(self, module: &Module, op: OpId, sizes: &[i64]) -> Result<[i64; 3], Refusal> {
        let (limits, total, wrong_length, too_large) = match self {
            Self::Grid => (
                [i32::MAX.into(), 65535, 65535],
                i32::MAX.into(),
                "needs three `grid-dims` or none",
                "needs a grid larger than the limits, (2^31 - 1) x 65535 x 65535 and 2^31 - 1 blocks",
            ),
            Self::Block => (
                [1024, 1024, 64],
                MAX_THREADS,
                "needs three `block-dims` or none",
                "needs a block larger than the limits, 1024 x 1024 x 64 and 1024 threads",
            ),
        };
        let sizes: [i64; 3] = sizes.try_into().map_err(|_| Refusal::unsuitable(module, op, wrong_length))?;
        let fits = sizes.iter().zip(limits).all(|(&size, limit)| size <= limit) && product(&sizes) <= total;
        if fits { Ok(sizes) } else { Err(Refusal::unsuitable(module, op, too_large)) }
    }

    /// Resizes a level whose size is 1 x 1 x 1. Existing uses of its ids and sizes become the constants 0 and 1, so
    /// that the body keeps its meaning.
    pub fn resize(self, module: &mut Module, launch: Launch, sizes: [i64; 3]) {
        let (body, first) = (module.body(launch.0), 3 * self as usize);
        let kinds =
            if self == Self::Grid { [GpuId::BlockId, GpuId::GridDim] } else { [GpuId::ThreadId, GpuId::BlockDim] };
        for (kind, first, seen) in [(kinds[0], first, 0), (kinds[1], first + 6, 1)] {
            let ops = module.find_all(launch.0, |op| module.kind(op) == kind.into());
            let arguments = module.arguments(body)[first..first + 3].iter().copied();
            let used: Vec<_> = arguments.filter(|&argument| module.is_used(argument)).collect();
            if !ops.is_empty() || !used.is_empty() {
                let constant = Builder::new(module, module.start_of(body)).const_index(seen);
                used.into_iter().for_each(|argument| module.replace_all_uses(argument, constant));
                ops.into_iter().for_each(|op| module.replace_op(op, &[constant]));
            }
        }
        let first_operand = module.segment(launch.0, 0).len() + first;
        for (axis, size) in sizes.into_iter().enumerate().filter(|&(_, size)| size != 1) {
            let size = Builder::before(module, launch.0).const_index(size);
            module.set_operand(launch.0, first_operand + axis, size);
        }
    }
}

pub(super) fn product(sizes: &[i64]) -> i64 {
    sizes.iter().fold(1, |product, &size| product.saturating_mul(size))
}

pub(super) fn launch_around(module: &Module, op: OpId) -> Option<Launch> {
    module.ancestors(op).find_map(|around| Launch::of(module, around))
}

/// Moves `op` into a new launch of one thread.
pub(super) fn wrap_in_launch(module: &mut Module, op: OpId) -> Launch {
    let mut builder = Builder::before(module, op);
    let one = builder.const_index(1);
    let launch = builder.gpu_launch([one; 3], [one; 3]);
    let body = builder.body(launch.0);
    builder.insert(op, Point::End(body));
    builder.at_end(body).simple(OpKind::GpuTerminator, &[]);
    launch
}

/// Returns the functions that the ops in `root` call, directly or indirectly.
pub(super) fn callees(module: &Module, root: OpId) -> Result<Vec<OpId>, Refusal> {
    let calls_in = |op| module.find_all(op, |inner| module.kind(inner) == OpKind::Call);
    let (mut calls, mut found, mut symbols) = (calls_in(root), Vec::new(), None);
    while let Some(call) = calls.pop() {
        let callee = symbols.get_or_insert_with(|| SymbolTable::new(module)).resolve_attr(call, "callee");
        let Some(callee) = callee.filter(|&callee| module.entry_block(callee, 0).is_some()) else {
            return Err(Refusal::unsuitable(module, call, "calls a function with no body, which a kernel cannot do"));
        };
        if !found.contains(&callee) {
            found.push(callee);
            calls.extend(calls_in(callee));
        }
    }
    Ok(found)
}

/// Refuses if an op in `root`, or in a function that it calls, would change its meaning in a launch of another size. If
/// `root` is a launch, it may read its ids and sizes, because [`LaunchLevel::resize`] preserves those values.
pub(super) fn require_size_independent(module: &Module, root: OpId) -> Result<(), Refusal> {
    use GpuId::*;
    let is_launch = module.kind(root) == OpKind::GpuLaunch;
    let is_preserved = |op| match module.kind(op) {
        OpKind::GpuId(ThreadId | BlockId | BlockDim | GridDim) => is_launch,
        OpKind::GpuBarrier | OpKind::GpuPrintf => true,
        _ => op == root || module.kind(op) == OpKind::GpuTerminator,
    };
    let in_gpu = |op| Dialect::of(module.kind(op)) == Dialect::Gpu;
    let mut size_dependent = module.find_all(root, |op| in_gpu(op) && !is_preserved(op));
    size_dependent.extend(callees(module, root)?.into_iter().flat_map(|callee| module.find_all(callee, in_gpu)));
    let reason = "launches a kernel or depends on the size of one";
    size_dependent.first().map_or(Ok(()), |&op| Err(Refusal::unsuitable(module, op, reason)))
}

/// Refuses unless `op` can become the body of a new launch.
pub(super) fn require_launchable(module: &Module, analysis: &Analysis, op: OpId) -> Result<(), Refusal> {
    if analysis.is_concurrent(module, op) {
        return Err(Refusal::unsuitable(module, op, "may already run in a kernel or a parallel loop"));
    }
    require_size_independent(module, op)
}

/// Returns the same memref type in the workgroup address space.
pub(super) fn in_workgroup(ty: Type) -> Type {
    let memref = ty.as_memref().expect("a memref");
    MemRefType { space: Some(Attr::Enum("gpu.address_space", "workgroup")), ..memref.clone() }.shaped(ty.shape())
}

/// Gives a `gpu.launch` or `gpu.func` one more workgroup buffer.
pub(super) fn add_workgroup_buffer(module: &mut Module, kernel: OpId, ty: Type) -> ValueId {
    let (body, (shared, private)) = (module.body(kernel), attributions(module, kernel));
    let (count, private) = (shared.len(), private.to_vec());
    let (first_private, buffer) = (module.arguments(body).len() - private.len(), module.add_argument(body, ty));
    // The private buffers must stay last.
    for old in private {
        let new = module.add_argument(body, module.type_of(old));
        module.replace_all_uses(old, new);
        module.erase_argument(body, first_private);
    }
    module.set_attr(kernel, "workgroup_attributions", Attr::i64(count as i64 + 1));
    if let Some(attrs) = module.attr(kernel, "workgroup_attrib_attrs").and_then(Attr::as_array) {
        let attrs = Attr::array(attrs.iter().cloned().chain([Attr::Dict([].into())]));
        module.set_attr(kernel, "workgroup_attrib_attrs", attrs);
    }
    buffer
}

/// Builds an empty `scf.if`, and returns the insertion point in its body.
pub(super) fn build_if(builder: &mut Builder, condition: ValueId) -> Point {
    let branch = builder.scf_if(condition, &[], false);
    let body = builder.body(branch);
    Point::Before(builder.at_end(body).simple(OpKind::ScfYield, &[]))
}
