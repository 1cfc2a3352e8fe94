//! The output of `loopcheck gpu`, and why the GPU backend gave no result.

use loopcheck_api::gpu::Shader;
use loopcheck_api::gpu_check::{Adapter, CannotTell, Unavailable};
use loopcheck_api::ir::Diagnostic;
use loopcheck_api::{Error, Text};

use crate::Describe;
use crate::terminal::{emit, emit_line, show_diagnostic, warn};

impl Describe for Unavailable {
    fn describe(&self) -> String {
        match self {
            Self::NotBuilt => "this build lacks the `gpu` feature".into(),
            Self::NoAdapter => {
                "no GPU adapter was found; with no GPU, install a software Vulkan driver such as Mesa's lavapipe".into()
            }
            Self::NoSuchAdapter(wanted) => {
                format!("no GPU adapter matches `{wanted}`; `loopcheck gpu adapters` lists them")
            }
            Self::NoWorker => "kernels run in a child process, and no program for it was found: set \
                               LOOPCHECK_GPU_WORKER to a `loopcheck` binary"
                .into(),
            Self::WorkerFailed { program, reason } => {
                let reason = reason.as_deref().unwrap_or("it did not list its adapters");
                format!("the GPU process `{program}` did not start: {reason}")
            }
            Self::CannotOpen(error) => format!("the adapter could not be opened: {}", error.describe()),
            Self::BadTimeout(text) => {
                format!("LOOPCHECK_GPU_TIMEOUT must be a positive number of seconds, not `{text}`")
            }
        }
    }
}

impl Describe for CannotTell {
    fn describe(&self) -> String {
        match self {
            Self::Untranslatable { what, .. } => format!("{what} has no exact form in WGSL"),
            Self::MissingFeature(feature) => format!("the adapter lacks {feature}"),
            Self::Limit { what, limit } => format!("the launch exceeds the adapter's limit of {limit} {what}"),
            Self::LoopCap => "the driver cut the kernel's loops short".into(),
            Self::Inexact(operations) => format!("the adapter does not compute {operations} as IEEE 754 does"),
            Self::Timeout(limit) => format!("the kernel did not end within {limit:?}, and its process was killed"),
            Self::Died(how) => format!("the GPU process died: {how}"),
            Self::Driver(message) => format!("the driver failed: {message}"),
            Self::Unavailable(reason) => reason.describe(),
            Self::Binary(reason) => reason.describe(),
        }
    }
}

pub fn show_adapters(adapters: &[Adapter], chosen: Option<usize>) -> Result<(), Error> {
    for (number, adapter) in adapters.iter().enumerate() {
        let features = [("i64", adapter.has_i64), ("f64", adapter.has_f64), ("i64 atomics", adapter.has_i64_atomics)];
        let lacking: Vec<_> = features.into_iter().filter_map(|(name, has)| (!has).then_some(name)).collect();
        let lacking = if lacking.is_empty() { String::new() } else { format!(" (no {})", lacking.join(", ")) };
        emit_line(&format!("{} {number}: {adapter}{lacking}", if chosen == Some(number) { '*' } else { ' ' }))?;
    }
    if chosen.is_none() {
        warn("LOOPCHECK_GPU_ADAPTER matches none of these");
    }
    Ok(())
}

pub fn show_shaders(shaders: &[Shader], text: &Text) -> Result<(), Error> {
    if shaders.is_empty() {
        warn(&format!("{} has no gpu.launch or gpu.launch_func", text.name));
    }
    for Shader { launch, assumes_block_size, wgsl } in shaders {
        let remark = if *assumes_block_size { " Block sizes that are not constant are shown as 1." } else { "" };
        match wgsl {
            Some(Ok(wgsl)) => emit(&format!("// The launch on line {}.{remark}\n{wgsl}\n", launch.line))?,
            Some(Err(error)) => {
                let place = if let CannotTell::Untranslatable { location, .. } = error { location } else { launch };
                show_diagnostic(&Diagnostic::error(*place, error.describe()), text);
            }
            None => warn(&format!("the launch on line {} names no gpu.func", launch.line)),
        }
    }
    Ok(())
}
