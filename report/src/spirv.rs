//! Why upstream's SPIR-V binary of a kernel gave no result.

use loopcheck_api::driver::{SerializeError, ToolError};
use loopcheck_api::gpu_check::Unfit;
use loopcheck_api::oracle::{SpirvError, message_pattern};

use crate::Describe;
use crate::words::joined;

impl Describe for Unfit {
    fn describe(&self) -> String {
        match self {
            Self::Unreadable(message) => format!("it cannot be read: {message}"),
            Self::NoEntryPoint => "it has no GLCompute entry point with the kernel's name and a LocalSize".into(),
            Self::Uses(what) => format!("it uses {what}, which loopcheck cannot provide on this adapter"),
            Self::Version(major, minor) => format!("the adapter is not known to take SPIR-V {major}.{minor}"),
            Self::SubgroupSize([least, most]) => {
                let lanes = if least == most { least.to_string() } else { format!("{least} to {most}") };
                format!("it uses subgroups, and the adapter's have {lanes} lanes where the reference's have 32")
            }
            Self::WorkgroupSize { binary, launch } => {
                format!("its workgroup size is {}, and the launch's is {}", joined(binary, "x"), joined(launch, "x"))
            }
            Self::Bindings => "it does not have argument N at binding N of descriptor set 0".into(),
            Self::Argument(ty) => format!("an argument of type {ty} cannot be laid out as the binary declares it"),
            Self::WideIndex => "a buffer holds an index that does not fit in the binary's 32 bits".into(),
        }
    }
}

impl Describe for SerializeError {
    fn describe(&self) -> String {
        match self {
            Self::NoTranslator => "no mlir-translate stands beside a tool; set LOOPCHECK_MLIR_TRANSLATE to one".into(),
            Self::NoTool => "spirv-lower-abi-attrs or spirv-update-vce has yet to run, and no mlir-opt stands beside \
                             LOOPCHECK_MLIR_TRANSLATE"
                .into(),
            Self::Start(ToolError::Start { tool, reason } | ToolError::Flags { tool, message: reason, .. }) => {
                format!("`{tool}` did not start: {reason}")
            }
            // A campaign counts its cases by this text, so it must not hold the names of one program.
            Self::Failed { step, failure } => format!("with {step}, {}", message_pattern(&failure.describe())),
        }
    }
}

impl Describe for SpirvError {
    fn describe(&self) -> String {
        let what = match self {
            Self::NotSerialized(error) => format!("was not run: {}", error.describe()),
            Self::NotRun(reason) => format!("gave no result: {}", reason.describe()),
            Self::OtherLaunch => "gave no result: another launch of the same run was not lowered".into(),
            Self::FreeFloats => "differs, but after an instruction on floats whose result Vulkan leaves open".into(),
            Self::DriverRewrite => {
                "differs, but only where the driver can rewrite it, so the driver is at fault".into()
            }
            Self::OwnKernel(None) => "differs, but so does loopcheck's own kernel on this adapter".into(),
            Self::OwnKernel(Some(error)) => {
                format!("differs, but loopcheck's own kernel gave no result: {}", error.describe())
            }
        };
        format!("upstream's SPIR-V binary {what}")
    }
}
