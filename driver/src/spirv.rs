//! Serialises a `spirv.module` with the `mlir-translate` that stands beside a tool.

use std::path::Path;
use std::process::Command;

use loopcheck_ir::{Mapping, Module, OpId, Point, PrintOptions, print_op};

use crate::process::End;
use crate::{Children, Tool, ToolError, ToolFailure, ToolLimits, stderr};

const VARIABLE: &str = "LOOPCHECK_MLIR_TRANSLATE";

const TARGET_ENV: &str = "spirv.target_env";

/// With this flag, the `spirv.module` is the top-level op that `mlir-translate` needs it to be.
const AS_TOP_LEVEL: &str = "--no-implicit-module";

#[derive(Clone, Debug)]
pub enum SerializeError {
    /// The variable names no program, and none stands beside a tool.
    NoTranslator,
    /// Passes have to run first, and there is no tool, nor an `mlir-opt` beside the translator.
    NoTool,
    Start(ToolError),
    Failed {
        /// The pipeline or the flag that failed.
        step: &'static str,
        failure: ToolFailure,
    },
}

/// A `spirv.module` by itself, and the pipeline that it still needs.
#[derive(Clone, PartialEq, Eq)]
pub struct SpirvText {
    text: String,
    pipeline: Option<&'static str>,
}

pub struct Serializer {
    translator: String,
    /// The tool that runs the passes. Its limits hold for the translator too.
    tool: Tool,
    has_passes: bool,
}

/// The program called `name` in the folder of `program`, after links have been followed.
fn beside(program: &str, name: &str) -> Option<String> {
    let folder = which::which(program).ok()?.canonicalize().ok()?.parent()?.to_owned();
    Some(which::which(folder.join(name)).ok()?.to_string_lossy().into())
}

impl Serializer {
    /// `tool` is the one that made the modules, if one did.
    pub fn find(tool: Option<&Tool>) -> Result<Self, SerializeError> {
        let named = std::env::var_os(VARIABLE).filter(|it| !it.is_empty()).map(|it| it.to_string_lossy().into_owned());
        let translator = named.or_else(|| beside(tool?.program(), "mlir-translate"));
        let translator = translator.ok_or(SerializeError::NoTranslator)?;
        if let Some(tool) = tool {
            return Ok(Self { translator, tool: tool.without_frames(), has_passes: true });
        }
        let opt = beside(&translator, "mlir-opt");
        let tool = Tool::start(opt.as_ref().unwrap_or(&translator), &[], ToolLimits::default(), Children::default());
        Ok(Self { translator, tool: tool.map_err(SerializeError::Start)?.without_frames(), has_passes: opt.is_some() })
    }

    pub fn text(&self, module: &Module, spirv_module: OpId) -> SpirvText {
        let mut alone = Module::new();
        let copy = alone.import_op(module, spirv_module, Point::End(alone.top()), &mut Mapping::default());
        // The passes look for the target environment in the enclosing ops too.
        let mut holders = std::iter::once(spirv_module).chain(module.ancestors(spirv_module));
        if let Some(environment) = holders.find_map(|op| module.attr(op, TARGET_ENV)) {
            alone.set_attr(copy, TARGET_ENV, environment.clone());
        }
        let has_entry_point = !alone.find_all(copy, |op| alone.kind(op).name() == "spirv.EntryPoint").is_empty();
        let pipeline = match (has_entry_point, alone.attr_or_property(copy, "vce_triple")) {
            (false, _) => Some("--pass-pipeline=spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"),
            (true, None) => Some("--pass-pipeline=spirv.module(spirv-update-vce)"),
            (true, Some(_)) => None,
        };
        SpirvText {
            text: print_op(&alone, copy, &PrintOptions { generic: true, ..self.tool.print_options() }),
            pipeline,
        }
    }

    fn run(&self, command: &mut Command, step: &'static str, input: &str) -> Result<String, SerializeError> {
        let finished = self.tool.run(command.args([AS_TOP_LEVEL, step]), input, self.tool.limits.time, 1);
        let finished = finished.map_err(SerializeError::Start)?;
        let failure = match stderr::abnormal_end(&finished) {
            None if finished.end == End::Exit(0) => return Ok(finished.stdout),
            None => ToolFailure::Rejected(stderr::first_error(&finished.stderr)),
            Some(failure) => failure,
        };
        Err(SerializeError::Failed { step, failure })
    }

    pub fn serialize(&self, SpirvText { text, pipeline }: &SpirvText) -> Result<Vec<u8>, SerializeError> {
        let lowered = match pipeline {
            Some(_) if !self.has_passes => return Err(SerializeError::NoTool),
            Some(pipeline) => {
                &self.run(Command::new(self.tool.program()).arg("--mlir-print-op-generic"), pipeline, text)?
            }
            None => text,
        };
        // What a tool prints is read as text, so the binary goes through a file.
        let folder = tempfile::tempdir().map_err(|error| {
            SerializeError::Start(ToolError::Start { tool: self.translator.clone(), reason: error.to_string() })
        })?;
        let (path, step) = (folder.path().join("kernel.spv"), "--serialize-spirv");
        self.run(Command::new(&self.translator).args([Path::new("-o"), &path]), step, lowered)?;
        std::fs::read(&path).map_err(|_| SerializeError::Failed { step, failure: ToolFailure::NoOutput })
    }
}
