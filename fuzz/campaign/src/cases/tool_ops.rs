//! Which of the ops that cases may hold a tool does not have.

use std::sync::Arc;

use loopcheck_driver::{Tool, ToolError};
use loopcheck_ir::OpKind;

use crate::catalogue;

/// By default nothing is lacking, as for the built-in passes.
#[derive(Clone, Default)]
pub(crate) struct ToolOps {
    pub lacking: Arc<[OpKind]>,
    lacking_transform_ops: Arc<[&'static str]>,
}

impl ToolOps {
    /// Asks the tool. The transform ops are asked for only `with_scripts`, since they load many dialects.
    pub fn of(tool: &Tool, with_scripts: bool) -> Result<Self, ToolError> {
        let transform_ops = catalogue::transform_ops().filter(|_| with_scripts).map(|entry| entry.name);
        let name = |kind: OpKind| kind.name_in(tool.print_options().release);
        let names: Vec<_> = OpKind::all().into_iter().map(name).chain(transform_ops).collect();
        let (scripted, plain): (Vec<_>, Vec<_>) =
            tool.lacking_ops(&names)?.into_iter().partition(|name| name.starts_with("transform."));
        let lacking = OpKind::all().into_iter().filter(|&kind| plain.contains(&name(kind))).collect();
        Ok(Self { lacking, lacking_transform_ops: scripted.into() })
    }

    pub fn has_transform_op(&self, name: &str) -> bool {
        !self.lacking_transform_ops.contains(&name)
    }
}
