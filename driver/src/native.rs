//! Lowers a program with upstream's passes and runs it in the `mlir-runner` that stands beside a tool.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::flags::{ERASE_SCRIPT, shell_line};
use crate::process::End;
use crate::{Crash, Termination, Tool, ToolFailure, stderr};

/// The runner had the second name until MLIR 19.
const RUNNERS: [&str; 2] = ["mlir-runner", "mlir-cpu-runner"];

const LIBRARIES: [&str; 2] = ["libmlir_runner_utils.", "libmlir_c_runner_utils."];

/// A finding is small, so a native run that takes longer than this does not end.
const TIME: Duration = Duration::from_secs(5);

/// The passes that must be nested in a function. They come first.
const IN_FUNCTIONS: &str =
    "tosa-to-linalg-named tosa-to-linalg tosa-to-arith tosa-to-tensor lower-vector-mask lower-vector-multi-reduction";

/// The passes that canonicalize or expand arithmetic are left out, since they have many of the faults to be confirmed.
const IN_MODULE: &str = "tosa-to-scf convert-elementwise-to-linalg \
    one-shot-bufferize{bufferize-function-boundaries=1;allow-return-allocs-from-loops=1} convert-linalg-to-loops \
    convert-bufferization-to-memref scf-forall-to-for convert-vector-to-scf expand-realloc expand-strided-metadata \
    lower-affine convert-complex-to-standard convert-scf-to-cf convert-vector-to-llvm convert-math-to-llvm \
    convert-math-to-libm convert-arith-to-llvm convert-to-llvm reconcile-unrealized-casts";

/// How a program that was lowered and compiled has ended.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum NativeRun {
    Printed(String),
    Died(Termination),
    /// It went over a limit on time, memory or output.
    Endless,
}

#[derive(Debug)]
pub struct NativeTools {
    lowering: Vec<String>,
    runner: Vec<String>,
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}

fn library(folder: &Path, start: &str) -> Option<PathBuf> {
    let names = folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    Some(folder.join(names.filter(|name| name.starts_with(start) && !name.ends_with(".a")).min()?))
}

impl NativeTools {
    fn beside(tool: &Tool) -> Option<Self> {
        let program = which::which(tool.program()).ok()?.canonicalize().ok()?;
        let folder = program.parent()?;
        let runner = RUNNERS.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())?;
        let libraries = LIBRARIES.map(|start| library(&folder.parent()?.join("lib"), start).map(|it| text(&it)));
        let libraries = libraries.into_iter().collect::<Option<Vec<_>>>()?.join(",");
        let listed = |passes: &str| {
            let is_listed =
                |pass: &&str| pass.split('{').next().is_some_and(|it| tool.listed_passes().contains_key(it));
            passes.split_whitespace().filter(is_listed).map(|pass| pass.replace(';', " ")).collect::<Vec<_>>()
        };
        let in_functions = format!("func.func({})", listed(IN_FUNCTIONS).join(","));
        let passes = [listed(ERASE_SCRIPT), vec![in_functions], listed(IN_MODULE)].concat().join(",");
        Some(Self {
            lowering: vec![tool.program().into(), format!("--pass-pipeline=builtin.module({passes})")],
            runner: vec![text(&runner), "--entry-point-result=void".into(), format!("--shared-libs={libraries}")],
        })
    }

    /// A shell pipeline that runs the `@main` of the program on its standard input.
    pub fn command_line(&self) -> String {
        [&self.lowering, &self.runner].map(|words| shell_line(words.iter().map(String::as_str))).join(" | ")
    }
}

impl Tool {
    /// `None` unless the runner and its libraries are installed with the tool.
    pub fn native_tools(&self) -> Option<&NativeTools> {
        self.learned.native.get_or_init(|| NativeTools::beside(self)).as_ref()
    }

    /// Runs the `@main` of `program`. `None` if it cannot be lowered or compiled.
    pub fn run_natively(&self, program: &str) -> Option<NativeRun> {
        let NativeTools { lowering, runner } = self.native_tools()?;
        let run = |words: &[String], input: &str| self.run(Command::new(&words[0]).args(&words[1..]), input, TIME, 1);
        let lowered = run(lowering, program).ok().filter(|it| it.end == End::Exit(0))?;
        let finished = run(runner, &lowered.stdout).ok()?;
        match stderr::abnormal_end(&finished) {
            None => (finished.end == End::Exit(0)).then_some(NativeRun::Printed(finished.stdout)),
            Some(ToolFailure::OverLimit(_)) => Some(NativeRun::Endless),
            // A message comes from LLVM's code generation, and not from the program.
            Some(ToolFailure::Crashed(Crash { termination, message: None, .. })) => termination.map(NativeRun::Died),
            Some(_) => None,
        }
    }
}
