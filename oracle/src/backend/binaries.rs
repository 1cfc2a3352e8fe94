//! The binaries of the kernels that upstream has lowered to SPIR-V. Each is serialised once, whatever its inputs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use loopcheck_driver::{SerializeError, Serializer, SpirvText, Tool};
use loopcheck_gpu_check::{Binary, CannotTell, Unfit};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Module, OpId};

use super::SpirvError;

/// The inputs of one function are tried one after another, so this need only cover the kernels of one for each job.
const KEPT: usize = 256;

pub(super) type Serialized = Result<Arc<Binary>, SpirvError>;

/// The module, and the name of the kernel in it.
type Key = (SpirvText, String);

pub(super) struct Binaries {
    tool: Option<Tool>,
    serializer: OnceLock<Result<Serializer, SerializeError>>,
    /// The latest comes first.
    recent: Mutex<VecDeque<(Key, Arc<OnceLock<Serialized>>)>>,
}

fn not_run(reason: Unfit) -> SpirvError {
    SpirvError::NotRun(CannotTell::Binary(reason))
}

/// Whether the kernel gives its arguments bindings of its own choice.
fn chooses_bindings(module: &Module, kernel: OpId) -> bool {
    let arguments = module.attr(kernel, "arg_attrs").and_then(Attr::as_array).unwrap_or_default();
    arguments
        .iter()
        .any(|it| matches!(it, Attr::Dict(all) if all.iter().any(|it| it.name == "spirv.interface_var_abi")))
}

impl Binaries {
    /// `tool` is the one that lowers the kernels, if one does.
    pub fn new(tool: Option<Tool>) -> Self {
        Self { tool, serializer: OnceLock::new(), recent: Mutex::default() }
    }

    /// The binary of the `gpu.func` `kernel`, whose lowered form is in `spirv_module`.
    pub fn get(&self, module: &Module, kernel: Func, spirv_module: OpId) -> Serialized {
        let serializer = self.serializer.get_or_init(|| Serializer::find(self.tool.as_ref()));
        let serializer = serializer.as_ref().map_err(|error| SpirvError::NotSerialized(error.clone()))?;
        if chooses_bindings(module, kernel.0) {
            return Err(not_run(Unfit::Bindings));
        }
        let key = (serializer.text(module, spirv_module), kernel.name(module).to_owned());
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent.iter().position(|(known, _)| *known == key).and_then(|at| recent.remove(at));
        let entry = known.map(|(_, entry)| entry).unwrap_or_default();
        recent.push_front((key.clone(), entry.clone()));
        recent.truncate(KEPT);
        drop(recent);
        let serialize = || {
            let bytes = serializer.serialize(&key.0).map_err(SpirvError::NotSerialized)?;
            Binary::new(&bytes, &key.1, kernel.signature(module).inputs.len()).map(Arc::new).map_err(not_run)
        };
        entry.get_or_init(serialize).clone()
    }
}
