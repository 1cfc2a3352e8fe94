//! Decides which ops and calls of a pair count as events, and how much of them a correct pass must keep.
//!
//! MLIR assumes that an unregistered op and a declared function may do anything, so no correct pass drops, adds or
//! reorders one. An op that is registered has a meaning that passes use and we do not know: it is `unsupported`.

use std::sync::Arc;

use loopcheck_interp::{EventOrder, Events, event_name};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{FunctionType, Module, OpKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Side;
use crate::side::signatures_match;

/// Upstream's, but for `test`, which takes any name beside those that it defines.
const DIALECTS: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf complex dlti \
    emitc func gpu index irdl linalg llvm math memref mesh ml_program mpi nvgpu nvvm omp pdl pdl_interp polynomial ptr \
    quant rocdl scf shape shard smt sparse_tensor spirv tensor tosa transform ub vector wasmssa x86 x86vector xegpu xevm";

/// What a module uses and does not define.
#[derive(Default)]
pub(crate) struct Outside {
    /// The ops without semantics, of dialects that are not upstream's.
    pub ops: FxHashSet<String>,
    functions: FxHashMap<String, Arc<FunctionType>>,
    passes_tensors: bool,
    has_parallel_work: bool,
}

impl Outside {
    pub fn of(module: &Module) -> Self {
        let mut outside = Self::default();
        let mut passed = Vec::new();
        module.walk(module.root(), &mut |op| match module.kind(op) {
            OpKind::Other(name) if !DIALECTS.split(' ').any(|dialect| name.split('.').next() == Some(dialect)) => {
                outside.ops.extend(event_name(module, op));
                passed.extend(module.types_of(module.operands(op)));
            }
            OpKind::Func if Func(op).body(module).is_none() => {
                let (name, signature) = (Func(op).name(module), Func(op).signature(module));
                passed.extend(signature.inputs.iter().filter(|_| !name.contains("printMemref")));
                outside.functions.insert(format!("@{name}"), signature.clone());
            }
            OpKind::AffineParallel | OpKind::ScfParallel | OpKind::ScfForall | OpKind::OmpParallel => {
                outside.has_parallel_work = true;
            }
            OpKind::GpuLaunch | OpKind::GpuLaunchFunc => outside.has_parallel_work = true,
            _ => {}
        });
        Self { passes_tensors: passed.iter().any(|ty| ty.as_tensor().is_some()), ..outside }
    }
}

pub(crate) fn between(source: &Side, target: &Side, in_any_order: bool) -> Option<Arc<Events>> {
    let (before, after) = (source.outside(), target.outside());
    // With no tool to ask, an op that the passes made or removed altogether must be one that they know.
    let mut names = source.unregistered.clone().unwrap_or_else(|| &before.ops & &after.ops);
    let is_alike = |ours: &FunctionType, theirs: &FunctionType| {
        signatures_match(&ours.inputs, &theirs.inputs) && signatures_match(&ours.results, &theirs.results)
    };
    let kept = before.functions.iter().filter(|(name, ours)| match after.functions.get(*name) {
        Some(theirs) => is_alike(ours, theirs),
        None => target.module.function(&name[1..]).is_none(),
    });
    names.extend(kept.map(|(name, _)| name.clone()));
    let order = match () {
        _ if in_any_order => EventOrder::Free,
        _ if before.has_parallel_work || after.has_parallel_work => EventOrder::Partial,
        // An event cannot write a tensor, so it must not write the buffer that a pass makes of one.
        _ => EventOrder::Kept { writes_buffers: !before.passes_tensors },
    };
    (!names.is_empty()).then(|| Arc::new(Events { names, order }))
}
