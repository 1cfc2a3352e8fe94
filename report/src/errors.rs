//! Errors, which end a command with exit code 2.

use std::ops::RangeInclusive;

use loopcheck_api::campaign::{
    CampaignError, CannotMerge, CasesError, ReduceError, ReplayError, Setting, SkipReason, Skipped, Unreadable,
};
use loopcheck_api::driver::files::ReadError;
use loopcheck_api::driver::flags::shell_line;
use loopcheck_api::generate::Profile;
use loopcheck_api::ir::Diagnostic;
use loopcheck_api::ir::pipeline::Expected;
use loopcheck_api::oracle::{
    ArgumentError, CheckError, Class, InputError, MissingBackend, NpyError, Number, SyntaxError,
};
use loopcheck_api::transforms::{OptionKind, PipelineError};
use loopcheck_api::{Error, Text, Usage};

use crate::Describe;
use crate::terminal::{paint, printable, render, say, show_diagnostic};
use crate::words::{counted, joined};

/// What the command line says of a value that it cannot read.
pub const BAD_DURATION: &str = "expected a time such as 90s, 5m or 2h";
pub const BAD_SHARD: &str = "expected K/N, with K from 0 to N - 1";
pub const BAD_BACKEND: &str = "expected `interp`, `parallel` or `gpu`";

/// What the library says of a transform that does not do the same each time.
pub const UNREPEATABLE: &str = "the transform failed once, and not when it ran again";

/// The diagnostic of an error that has a place in a text.
pub(crate) fn as_diagnostic(error: &Error) -> Option<(Diagnostic, &Text)> {
    let Error::Invalid { text, diagnostic, tool } = error else { return None };
    let notes = tool.iter().map(|failure| format!("the tool cannot read it either: {}", failure.describe()));
    Some((notes.fold(Diagnostic::clone(diagnostic), Diagnostic::note), text))
}

pub fn show_error(error: &Error) {
    match as_diagnostic(error) {
        Some((diagnostic, text)) => show_diagnostic(&diagnostic, text),
        None => say(&format!("{}: {}", paint(Class::Finding, "error"), printable(&error.describe()))),
    }
}

/// An error with a place in a text takes several lines, since it quotes the text.
impl Describe for Error {
    fn describe(&self) -> String {
        match self {
            Self::Usage(usage) => usage.describe(),
            Self::Read { path, error, can_raise_limit } => {
                let names_flag = *can_raise_limit && matches!(error, ReadError::TooLarge(_));
                let flag = if names_flag { " (--max-file-size)" } else { "" };
                format!("cannot read {}: {}{flag}", path.display(), error.describe())
            }
            Self::Bytecode { path, tool: Some(failure), .. } => format!(
                "cannot read {}: this is MLIR bytecode, and the tool cannot read it: {}",
                path.display(),
                failure.describe()
            ),
            Self::Bytecode { path, diagnostic, tool: None } => {
                format!("cannot read {}: {}; {}", path.display(), diagnostic.message, diagnostic.notes.join("; "))
            }
            Self::Invalid { .. } => as_diagnostic(self).map(|(it, text)| render(&it, text, false)).unwrap_or_default(),
            Self::NoMlirFiles(path) => format!("there is no .mlir file under {}", path.display()),
            Self::ChunkCounts { source, target, target_name } => format!(
                "it has {} and {target_name} has {target}, so they cannot be compared chunk by chunk",
                counted(*source, "chunk")
            ),
            Self::EmptyCorpus(path, first) => {
                let example = first.as_ref().map(|skipped| format!(", such as {}", skipped.describe()));
                format!("cannot read {}: it has no function that runs{}", path.display(), example.unwrap_or_default())
            }
            Self::Write(path, error) => format!("cannot write {}: {error}", path.display()),
            Self::Io(error) => error.to_string(),
            Self::InFile(name, error) => format!("{name}: {}", error.describe()),
            Self::Bug => "loopcheck has a bug; please report it".into(),
            Self::Tool(error) => error.describe(),
            Self::Backend(missing) => missing.describe(),
            Self::Pipeline(error) => error.describe(),
            Self::Input(error) => error.describe(),
            Self::Check(error) => error.describe(),
            Self::Cases(error) => error.describe(),
            Self::Campaign(error) => error.describe(),
            Self::Reduce(error) => error.describe(),
            Self::Replay(path, error) => format!("cannot replay {}: {}", path.display(), error.describe()),
            Self::Unwritable(it) => format!("a reproducer can neither make nor print a value of type {}", it.0),
        }
    }
}

impl Describe for Usage {
    fn describe(&self) -> String {
        match self {
            Self::ToolWithoutFlags => "give the tool its flags, or take them from the files with --run-lines".into(),
            Self::UnclosedQuoteInLowering => "--lower has a quote that is not closed".into(),
            Self::AgainstNeedsOneFile => "--against compares one file with one other".into(),
            Self::JunitOverMlir(path) => format!(
                "cannot write {}: --junit takes the name of the report, and this is that of an MLIR file",
                path.display()
            ),
            Self::NoArguments(function) => format!("@{function} takes arguments; give one or more with --arg"),
            Self::NoPredicate => "say what fails: --passes PIPELINE, --test SCRIPT or -- TOOL FLAGS".into(),
            Self::TwoFolders => "--resume and --out name different folders".into(),
            Self::ResumeWithoutFolder => "--resume needs the campaign's folder".into(),
            Self::ShardWithoutSeed => "--shard needs --seed, so that all shards have the same one".into(),
            Self::ResumeWithoutTool(command) => {
                format!("to resume, name the tool again: -- {}", shell_line(command.iter().map(String::as_str)))
            }
            Self::NoProfiles => "the transform names no profile".into(),
            Self::NoSuchKernel(text) => {
                format!(
                    "no kernel of the self-test matches `{text}`; names are such as `arith.divsi.i32` and `kernels-7`"
                )
            }
        }
    }
}

impl Describe for ReadError {
    fn describe(&self) -> String {
        match self {
            Self::Io(error) => error.to_string(),
            Self::TooLarge(limit) => format!("it is larger than the limit of {limit} bytes"),
        }
    }
}

impl Describe for MissingBackend {
    fn describe(&self) -> String {
        format!("the {} backend is not available: {}", self.backend.name(), self.reason.describe())
    }
}

fn expected_value(kind: &OptionKind) -> String {
    let range = |allowed: &RangeInclusive<i64>| match (allowed.start(), allowed.end()) {
        (low, &i64::MAX) => format!("of at least {low}"),
        (low, high) => format!("from {low} to {high}"),
    };
    match kind {
        OptionKind::Flag => "`true` or `false`".into(),
        OptionKind::Int { allowed, .. } => format!("an integer {}", range(allowed)),
        OptionKind::List { allowed, .. } => format!("comma-separated integers {}", range(allowed)),
        OptionKind::Permutation { .. } => "a permutation of 0 to n - 1, such as 1,2,0".into(),
    }
}

impl Describe for PipelineError {
    fn describe(&self) -> String {
        match self {
            Self::UnknownPass(name) => format!("unknown pass `{name}`; `loopcheck passes` lists them"),
            Self::UnknownOption { pass, option } => {
                let known = joined(pass.all_options().map(|option| format!("`{}`", option.name)), ", ");
                let known = if known.is_empty() { "none" } else { &known };
                format!("pass `{}` has no option `{option}`; it takes {known}", pass.name)
            }
            Self::BadValue { pass, option, value } => {
                let expected = expected_value(&option.kind);
                format!("bad value `{value}` for option `{}` of pass `{}`: expected {expected}", option.name, pass.name)
            }
            Self::Syntax(error) => {
                let expected = match error.expected {
                    Expected::PassName => "the name of a pass".into(),
                    Expected::OptionOrClosingBrace => "an option or `}`".into(),
                    Expected::Character(token) => format!("`{token}`"),
                };
                format!("bad pipeline: expected {expected} at column {}", error.column)
            }
        }
    }
}

impl Describe for SyntaxError {
    fn describe(&self) -> String {
        match self {
            Self::NoAssignment => "expected POSITION=VALUE or %NAME=VALUE".into(),
            Self::Npy(path, error) => {
                let why = match error {
                    NpyError::Io(error) => error.to_string(),
                    NpyError::Header(error) => error.to_string(),
                    NpyError::UnknownElementType => {
                        "its elements are not booleans, integers, float16, float32, float64, complex64 or complex128"
                            .into()
                    }
                    NpyError::WrongLength => "its length does not fit its shape".into(),
                };
                format!("cannot read {path}: {why}")
            }
        }
    }
}

impl Describe for InputError {
    fn describe(&self) -> String {
        match self {
            Self::UnsupportedType(ty) => format!("no input can be made for an argument of type {ty}"),
            Self::EmptyRange(ty) => format!("the range holds no value of type {ty}"),
            Self::OverMemoryLimit => "the arguments are over the limit on memory (--max-memory)".into(),
            Self::NoSuchArgument(argument) => format!("there is no argument {argument} in any function to run"),
            Self::BadArgument { function, argument, error } => {
                let why = match error {
                    ArgumentError::NoNumber(text) => format!("`{text}` is no number"),
                    ArgumentError::NotOfType(Number::Int(value), ty) => format!("{value} is no {ty}"),
                    ArgumentError::NotOfType(Number::Float(value), ty) => format!("{value:?} is no {ty}"),
                    ArgumentError::WrongShape(shape, ty) => format!("the shape {shape:?} is not that of {ty}"),
                    ArgumentError::Unreadable(path, why) => format!("cannot read {path}: {why}"),
                    ArgumentError::NotComplex(ty) => format!("{ty} holds no complex numbers"),
                    ArgumentError::NoShape(ty) => format!("{ty} takes a shape such as 4x5, or a .npy file"),
                    ArgumentError::NoEarlierBuffer(name) => format!("{name} is no earlier memref of the same type"),
                };
                format!("argument {argument} of @{function}: {why}")
            }
        }
    }
}

impl Describe for CheckError {
    fn describe(&self) -> String {
        match self {
            Self::NoEntry(name) => format!("there is no function @{name} with a body"),
            Self::Tool(error) => error.describe(),
        }
    }
}

impl Describe for CasesError {
    fn describe(&self) -> String {
        match self {
            Self::Tool(error) => error.describe(),
            Self::NothingToSurvey(tool) => {
                format!("`{tool} --help` lists none of upstream's loop passes, so name the passes to test after it")
            }
            Self::UnknownProfile(name) => {
                format!("there is no profile `{name}`; there are {}", joined(Profile::all().map(|it| it.name), ", "))
            }
            Self::ProfileWithoutPasses => {
                "--profile needs the passes to be named, by --passes or as flags of the tool".into()
            }
        }
    }
}

impl Describe for Skipped {
    fn describe(&self) -> String {
        let why = match &self.reason {
            SkipReason::Invalid(diagnostic) => &diagnostic.message,
            SkipReason::InNestedModule => "it stands in a nested module",
            SkipReason::NoInput => "no input was found on which it is defined and quick",
            SkipReason::NotSelfContained => "it needs more than functions with bodies and globals",
        };
        let function = self.function.as_ref().map(|name| format!("@{name}: ")).unwrap_or_default();
        format!("{}: {function}{why}", self.file.display())
    }
}

impl Describe for CampaignError {
    fn describe(&self) -> String {
        match self {
            Self::Tool(error) => error.describe(),
            Self::FolderInUse(path) => format!(
                "{} holds an earlier campaign; go on with it by --resume, remove it, or name another folder",
                path.display()
            ),
            Self::FolderLocked(path) => format!("another campaign is writing to {}", path.display()),
            Self::OtherSetting(path, setting) => {
                let setting = match setting {
                    Setting::Version => "another version of loopcheck",
                    Setting::Seed => "another seed",
                    Setting::Passes => "other passes",
                    Setting::ToolVersion => "another version of the tool",
                    Setting::Corpus => "another --corpus",
                    Setting::Profiles => "another --profile",
                    Setting::Reduces => "another choice of --no-reduce",
                    Setting::StrictFloat => "another choice of --strict-float",
                    Setting::Proves => "another choice of --prove",
                    Setting::Shard => "another --shard",
                };
                format!("cannot resume {}: it was started with {setting}", path.display())
            }
            Self::ResumesMerge(path) => {
                format!("cannot resume {}: it was started with `loopcheck merge`", path.display())
            }
            Self::CannotMerge(path, why) => {
                let why = match why {
                    CannotMerge::NoCampaign => "it holds no campaign".into(),
                    CannotMerge::OtherShardCount { seed, here, elsewhere } => {
                        format!("it splits seed {seed} into {here}, and another folder into {elsewhere}")
                    }
                    CannotMerge::RepeatedShard { seed, shard } => {
                        format!("another folder has shard {shard} of seed {seed} too")
                    }
                };
                format!("cannot merge {}: {why}", path.display())
            }
            Self::Read(path, why) => {
                let why = match why {
                    Unreadable::File(error) => error.describe(),
                    Unreadable::Json(error) => error.to_string(),
                    Unreadable::Damaged => "it is damaged".into(),
                    Unreadable::TooNew => "a later release of loopcheck wrote it".into(),
                    Unreadable::NoFinding => {
                        "it lacks the RUN line of a finding, or a VERDICT line with a known verdict".into()
                    }
                };
                format!("cannot read {}: {why}", path.display())
            }
            Self::Write(path, error) => format!("cannot write {}: {error}", path.display()),
            Self::Thread(error) => format!("cannot start a job: {error}"),
        }
    }
}

impl Describe for ReduceError {
    fn describe(&self) -> String {
        match self {
            Self::NoFailure(outcome) => {
                let detail = Some(outcome.describe()).filter(|it| !it.is_empty()).map(|it| format!(": {it}"));
                format!(
                    "there is nothing to reduce: the verdict is `{}`{}",
                    outcome.verdict(),
                    detail.unwrap_or_default()
                )
            }
            Self::NeedsCaller(outcome) => {
                format!("{}, but no single call shows that; add a @main that does", outcome.describe())
            }
            Self::Described => "a miscompile in ops of another dialect can only be reduced with --test, \
                by a script that runs `loopcheck check`"
                .into(),
            Self::ScriptRefuses => {
                "the script must exit with 0 for a file that fails, but it does not for this one as loopcheck prints it"
                    .into()
            }
            Self::ScriptAcceptsAnything => {
                "the script exits with 0 even for an empty module, so it tells nothing".into()
            }
            Self::Check(error) => error.describe(),
        }
    }
}

impl Describe for ReplayError {
    fn describe(&self) -> String {
        match self {
            Self::NoFinding => "it holds no finding".into(),
            Self::BadRunLine => "its RUN line is not of the form `TOOL %s FLAGS`".into(),
            Self::UntrustedTool(tool) => format!(
                "its RUN line starts `{tool}`, which does not look like an mlir-opt; if you trust it, name it after `--`"
            ),
            Self::UnsafeFlag(flag) => format!(
                "its RUN line has `{flag}`, which may load or write a file; if you trust it, give the tool and its flags after `--`"
            ),
            Self::BuiltIn => "it is a finding of built-in passes, which no build of a tool can change".into(),
            Self::Invalid(diagnostic) => diagnostic.message.clone(),
            Self::Pipeline(error) => error.describe(),
            Self::Check(error) => error.describe(),
        }
    }
}
