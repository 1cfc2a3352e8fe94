//! Finds what a module uses and does not define: ops of other dialects, and declared functions.

use std::sync::Arc;

use loopcheck_interp::event_name;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{FunctionType, Module, OpKind};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(crate) struct Externals {
    /// The ops without semantics, of dialects that are not upstream's.
    pub ops: FxHashSet<String>,
    /// By name, with its `@`.
    pub functions: FxHashMap<String, Arc<FunctionType>>,
    /// Whether any of these ops or functions takes a tensor.
    pub passes_tensors: bool,
    pub has_parallel_work: bool,
}

impl Externals {
    pub fn of(module: &Module) -> Self {
        let mut externals = Self::default();
        let mut passed = Vec::new();
        module.walk(module.root(), &mut |op| match module.kind(op) {
            OpKind::Other(name) if !loopcheck_dialects::is_upstream(&name) => {
                externals.ops.extend(event_name(module, op));
                passed.extend(module.types_of(module.operands(op)));
            }
            OpKind::Func | OpKind::LlvmFunc if Func(op).body(module).is_none() => {
                let (name, signature) = (Func(op).name(module), Func(op).signature(module));
                passed.extend(signature.inputs.iter().filter(|_| !name.contains("printMemref")));
                externals.functions.insert(format!("@{name}"), signature.clone());
            }
            OpKind::AffineParallel | OpKind::ScfParallel | OpKind::ScfForall | OpKind::OmpParallel => {
                externals.has_parallel_work = true;
            }
            OpKind::GpuLaunch | OpKind::GpuLaunchFunc => externals.has_parallel_work = true,
            _ => {}
        });
        Self { passes_tensors: passed.iter().any(|ty| ty.as_tensor().is_some()), ..externals }
    }
}
