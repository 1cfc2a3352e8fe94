//! Makes a test of each program under `corpus/`, through the command line. `corpus/README.md` has the format.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Failed, Trial};

const LOOPCHECK: &str = env!("CARGO_BIN_EXE_loopcheck");
const UPSTREAM: &str = "mlir-opt-22";

/// These hold no programs, and `ir` tests them.
const OTHER_FOLDERS: [&str; 4] = ["syntax", "invalid", "upstream", "downstream"];

static HAS_UPSTREAM: LazyLock<bool> = LazyLock::new(|| Command::new(UPSTREAM).arg("--version").output().is_ok());
static HAS_GPU: LazyLock<bool> =
    LazyLock::new(|| loopcheck(&["run", "-", "--backend", "gpu"], "func.func @main() { return }").code != 2);

struct Output {
    code: i32,
    out: String,
    err: String,
}

fn execute(program: &str, arguments: &[&str], input: &str) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("the program starts");
    // A program that refuses its flags reads nothing, which its exit code shows.
    _ = child.stdin.take().expect("a pipe").write_all(input.as_bytes());
    let output = child.wait_with_output().expect("the program ends");
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Output { code: output.status.code().unwrap_or(-1), out, err }
}

fn loopcheck(arguments: &[&str], input: &str) -> Output {
    execute(LOOPCHECK, arguments, input)
}

fn ensure(holds: bool, expectation: &str, output: &Output) -> Result<(), Failed> {
    let Output { code, out, err } = output;
    if holds { Ok(()) } else { Err(format!("expected {expectation}, but got exit {code}\n{out}{err}").into()) }
}

fn skipped(what: &str) -> Result<(), Failed> {
    if std::env::var_os("LOOPCHECK_NO_SKIP").is_some() {
        return Err(format!("{what} is missing").into());
    }
    eprintln!("skipped the part that needs {what}");
    Ok(())
}

struct Program {
    text: String,
    /// The contents of `NAME.out`.
    recorded: Option<String>,
}

impl Program {
    /// The text after each `// key: `, with its line number.
    fn comments(&self, key: &str) -> Vec<(usize, &str)> {
        let marker = format!("// {key}: ");
        (1..).zip(self.text.lines()).filter_map(|(line, text)| Some((line, text.split_once(&marker)?.1))).collect()
    }

    /// The two sides of each `// key: LEFT => RIGHT`.
    fn pairs(&self, key: &str) -> Vec<(&str, &str)> {
        self.comments(key).into_iter().map(|(_, text)| text.split_once(" => ").expect("LEFT => RIGHT")).collect()
    }

    fn expected_output(&self) -> String {
        let inline = || self.comments("prints").into_iter().map(|(_, text)| format!("{text}\n")).collect();
        self.recorded.clone().unwrap_or_else(inline)
    }

    fn prints_as_expected(&self, output: &Output, how: &str) -> Result<(), Failed> {
        let expected = self.expected_output();
        let same = output.out.lines().map(str::trim_end).eq(expected.lines().map(str::trim_end));
        let difference = similar::TextDiff::from_lines(&expected, &output.out).unified_diff().to_string();
        ensure(output.code == 0 && same, &format!("other output {how}:\n{difference}"), output)
    }

    fn runs_everywhere(&self, text: &str, how: &str) -> Result<(), Failed> {
        self.prints_as_expected(&loopcheck(&["run", "-"], text), how)?;
        let has = |ops: &[&str]| ops.iter().any(|op| text.contains(op));
        let launches = has(&["gpu.launch"]);
        let loops = has(&["affine.parallel", "scf.parallel", "scf.forall", "omp.wsloop"]);
        for (backend, _) in [("parallel", loops || launches), ("gpu", launches)].into_iter().filter(|fit| fit.1) {
            if backend == "gpu" && !*HAS_GPU {
                return skipped("a GPU driver");
            }
            let output = loopcheck(&["run", "-", "--backend", backend], text);
            match self.pairs("NOT-ON").into_iter().find(|(excused, _)| *excused == backend) {
                Some((_, reason)) => ensure(output.code == 3 && output.err.contains(reason), reason, &output)?,
                None => self.prints_as_expected(&output, &format!("{how} on {backend}"))?,
            }
        }
        Ok(())
    }

    fn check_source(&self) -> Result<(), Failed> {
        let output = loopcheck(&["run", "-"], &self.text);
        for (_, text) in [self.comments("warning"), self.comments("also")].concat() {
            // The report quotes the source, comment and all.
            let said = output.err.lines().filter_map(|line| line.split("// ").next()).any(|line| line.contains(text));
            ensure(said, text, &output)?;
        }
        for (key, code) in [("error", 1), ("inconclusive", 3)] {
            if let Some(&(line, text)) = self.comments(key).first() {
                let report = output.err.split_once("error: ").map_or("", |(_, report)| report);
                let fits = report.lines().next().is_some_and(|title| title.contains(text))
                    && report.contains(&format!(":{line}:"));
                return ensure(output.code == code && fits, &format!("`{text}` at line {line}"), &output);
            }
        }
        if self.expected_output().is_empty() {
            return Err("the program expects nothing".into());
        }
        self.runs_everywhere(&self.text, "from the source")
    }

    /// Runs a pipeline and its result. Returns whether it changed the program, and what `opt` said.
    fn transform(&self, pipeline: &str) -> Result<(bool, Output), Failed> {
        let target = loopcheck(&["opt", "-", "--passes", pipeline], &self.text);
        ensure(target.code == 0, &format!("{pipeline} to succeed"), &target)?;
        let changed = target.out != loopcheck(&["opt", "-"], &self.text).out;
        if changed {
            self.runs_everywhere(&target.out, &format!("after {pipeline}"))?;
            if *HAS_UPSTREAM {
                let verified = execute(UPSTREAM, &[], &target.out);
                ensure(verified.code == 0, &format!("{UPSTREAM} to accept the result of {pipeline}"), &verified)?;
            } else {
                skipped(UPSTREAM)?;
            }
        }
        Ok((changed, target))
    }

    fn check(&self) -> Result<(), Failed> {
        self.check_source()?;
        for (_, pipeline) in self.comments("KEPT-BY") {
            self.transform(pipeline)?;
        }
        for (_, pipeline) in self.comments("CHANGED-BY") {
            let (changed, target) = self.transform(pipeline)?;
            ensure(changed, &format!("{pipeline} to change the program"), &target)?;
        }
        for (pipeline, reason) in self.pairs("REFUSED-BY") {
            let (changed, target) = self.transform(pipeline)?;
            let said = target.err.lines().filter_map(|line| line.split("// ").next()).any(|line| line.contains(reason));
            ensure(!changed && said, &format!("{pipeline} to refuse with `{reason}`"), &target)?;
        }
        for (pipeline, verdict) in self.pairs("CAUGHT") {
            let output = loopcheck(&["check", "-", "--json", "--passes", pipeline], &self.text);
            ensure(output.out.contains(&format!("\"verdict\":\"{verdict}\"")), verdict, &output)?;
        }
        Ok(())
    }
}

fn collect_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().expect("the corpus can be read") {
        let path = entry.expect("the corpus can be read").path();
        if path.is_dir() && !OTHER_FOLDERS.iter().any(|other| path.ends_with(other)) {
            collect_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            files.push(path);
        }
    }
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = Vec::new();
    collect_files(&root.join("corpus"), &mut files);
    files.sort();
    let mut trials = Vec::new();
    for file in files {
        let text = std::fs::read_to_string(&file).expect("a corpus file is text");
        let recorded = std::fs::read_to_string(file.with_extension("out")).ok();
        let mut line = 1;
        for chunk in text.split("// -----\n") {
            let name = format!("{}:{line}", file.strip_prefix(root).expect("inside the project").display());
            // Blank lines keep the line numbers of reports those of the file.
            let program = Program { text: "\n".repeat(line - 1) + chunk, recorded: recorded.clone() };
            trials.push(Trial::test(name, move || program.check()));
            line += chunk.lines().count() + 1;
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
