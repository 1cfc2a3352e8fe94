//! Runs a stored finding again.
//!
//! A finding may come from anyone, so its `RUN` line goes to no shell, and it may neither start an arbitrary program nor
//! make a tool load or write a file.

use std::borrow::Cow;

use loopcheck_driver::flags::is_opt;
use loopcheck_driver::{Children, Tool, ToolError, ToolFailure, ToolLimits};
use loopcheck_ir::{Diagnostic, parse, print};
use loopcheck_oracle::{CheckError, Class, Oracle, Outcome, SourceFile, Subject, TransformFailure, Verdict};
use loopcheck_transforms::{Pipeline, PipelineError};

use crate::results::Header;

#[derive(Debug)]
pub enum ReplayError {
    /// A folder holds no finding, where one is needed.
    NoFinding,
    /// The line is not of the form `TOOL %s FLAGS`.
    BadRunLine,
    /// The line starts this program, which is not called like an mlir-opt.
    UntrustedTool(String),
    /// The line has this flag, which may load or write a file.
    UnsafeFlag(String),
    /// The finding is of built-in passes, so it says nothing about the build that was named.
    BuiltIn,
    Invalid(Box<Diagnostic>),
    Pipeline(PipelineError),
    Check(CheckError),
}

impl From<ToolError> for ReplayError {
    fn from(error: ToolError) -> Self {
        Self::Check(error.into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ReplayStatus {
    StillFails,
    FailsOtherwise,
    Fixed,
    Inconclusive,
}

impl ReplayStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::StillFails => "still-fails",
            Self::FailsOtherwise => "fails-otherwise",
            Self::Fixed => "fixed",
            Self::Inconclusive => "inconclusive",
        }
    }

    pub fn class(self) -> Class {
        match self {
            Self::StillFails | Self::FailsOtherwise => Class::Finding,
            Self::Fixed => Class::Clean,
            Self::Inconclusive => Class::Inconclusive,
        }
    }
}

/// Why a build cannot show whether it has a fault.
#[derive(Clone, Debug)]
pub enum Obstacle {
    /// It does not start, or does not accept the flags.
    Tool(ToolError),
    LacksPass(String),
    /// It refuses the program even with no pass, also in the syntax of its own release.
    CannotRead(ToolFailure),
    /// It fails in this way even on an empty module with no pass.
    Broken(ToolFailure),
    /// The finding is of built-in passes.
    BuiltIn,
}

impl Obstacle {
    /// The obstacle behind an error of `tool`, which has the flags that it was run with.
    pub fn of(error: ToolError, tool: &Tool) -> Self {
        // A tool that lists no pass at all may still have this one.
        let is_missing = |name: &String| !tool.listed_passes().is_empty() && !tool.listed_passes().contains_key(name);
        let missing = || tool.passes().into_iter().map(|pass| pass.name).find(is_missing);
        matches!(error, ToolError::Flags { .. }).then(missing).flatten().map_or(Self::Tool(error), Self::LacksPass)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Tool(ToolError::Start { .. }) => "cannot-start",
            Self::Tool(ToolError::Flags { .. }) => "refuses-flags",
            Self::LacksPass(_) => "lacks-pass",
            Self::CannotRead(_) => "cannot-read",
            Self::Broken(_) => "broken",
            Self::BuiltIn => "built-in",
        }
    }
}

/// What has become of a finding.
#[derive(Clone, Debug)]
pub struct Replayed {
    pub status: ReplayStatus,
    /// `None` if the passes did not run.
    pub outcome: Option<Outcome>,
    pub obstacle: Option<Obstacle>,
}

impl From<Obstacle> for Replayed {
    fn from(obstacle: Obstacle) -> Self {
        Self { status: ReplayStatus::Inconclusive, outcome: None, obstacle: Some(obstacle) }
    }
}

/// The text of `file` if `tool` reads that, or else its module in the syntax of the tool's release. The failure is the
/// tool's refusal of both.
pub fn readable_text<'t>(tool: &Tool, file: SourceFile<'t>) -> Result<Result<Cow<'t, str>, ToolFailure>, ToolError> {
    let refusal = |text: &str| {
        Ok::<_, ToolError>(
            tool.generic_form(text.as_bytes())?.err().filter(|it| matches!(it, ToolFailure::Rejected(_))),
        )
    };
    if refusal(file.text)?.is_none() {
        return Ok(Ok(file.text.into()));
    }
    let printed = print(file.module, &tool.print_options());
    Ok(refusal(&printed)?.map_or(Ok(printed.into()), Err))
}

/// How `tool` fails on an empty module with no pass. Such a failure would look like any stored crash.
pub fn failure_without_input(tool: &Tool) -> Result<Option<ToolFailure>, ToolError> {
    Ok(tool.generic_form(b"module {}\n")?.err())
}

pub struct Replayer {
    oracle: Oracle,
    /// The user's tool. If it has flags, they replace each finding's.
    named: Option<Tool>,
    started: Vec<Tool>,
    limits: ToolLimits,
    children: Children,
}

fn is_output_or_input(flag: &str) -> bool {
    !flag.starts_with('-') || flag.trim_start_matches('-').split('=').next() == Some("o")
}

impl Replayer {
    pub fn new(oracle: Oracle, named: Option<Tool>, limits: ToolLimits, children: Children) -> Self {
        Self { oracle, named, started: Vec::new(), limits, children }
    }

    fn subject(&mut self, line: &str) -> Result<Subject, ReplayError> {
        let words = shlex::split(line).ok_or(ReplayError::BadRunLine)?;
        let (program, flags) = match (&words.iter().map(String::as_str).collect::<Vec<_>>()[..], &self.named) {
            (_, Some(tool)) if !tool.flags().is_empty() => return Ok(Subject::Tool(tool.clone())),
            (["loopcheck", "opt", "%s", "--passes", passes], _) => {
                return Ok(Subject::BuiltIn(Pipeline::parse(passes).map_err(ReplayError::Pipeline)?));
            }
            ([_, "%s", ..], _) => (&words[0], words[2..].to_vec()),
            _ => return Err(ReplayError::BadRunLine),
        };
        let tool = self.tool(program)?;
        match flags.iter().find(|flag| is_output_or_input(flag) || tool.is_unsafe(flag)) {
            Some(flag) => Err(ReplayError::UnsafeFlag(flag.clone())),
            None => Ok(Subject::Tool(tool.with_flags(flags))),
        }
    }

    /// The tool to run where a finding names `program`. It has no flags yet.
    fn tool(&mut self, program: &str) -> Result<Tool, ReplayError> {
        if let Some(tool) = self.named.as_ref().or(self.started.iter().find(|tool| tool.program() == program)) {
            return Ok(tool.clone());
        }
        if !is_opt(program) {
            return Err(ReplayError::UntrustedTool(program.into()));
        }
        let tool = Tool::start(program, &[], self.limits, self.children.clone())?;
        self.started.push(tool.clone());
        Ok(tool)
    }

    /// What has become of the finding with this text. A tool that cannot be used is an error.
    pub fn replay(&mut self, text: &str) -> Result<Replayed, ReplayError> {
        let subject = self.subject(Header::parse(text).run)?;
        self.replay_under(&subject, text)
    }

    /// As [`Self::replay`], where the tool is one build among others. Whatever is wrong with the build is then an
    /// [`Obstacle`], and only a fault of the finding is an error.
    pub fn replay_on_build(&mut self, text: &str) -> Result<Replayed, ReplayError> {
        let subject = match self.subject(Header::parse(text).run) {
            Err(ReplayError::Check(CheckError::Tool(error))) => return Ok(Obstacle::Tool(error).into()),
            subject => subject?,
        };
        let Subject::Tool(tool) = &subject else {
            return if self.named.is_some() { Err(ReplayError::BuiltIn) } else { self.replay_under(&subject, text) };
        };
        let replay = |replayed: Replayed| {
            let has_no_target = matches!(replayed.outcome, Some(Outcome::NoTarget(_)));
            let failure = if has_no_target { failure_without_input(tool)? } else { None };
            Ok(failure.map_or(replayed, |failure| Obstacle::Broken(failure).into()))
        };
        match self.replay_under(&subject, text).and_then(replay) {
            Err(ReplayError::Check(CheckError::Tool(error))) => Ok(Obstacle::of(error, tool).into()),
            replayed => replayed,
        }
    }

    fn replay_under(&mut self, subject: &Subject, text: &str) -> Result<Replayed, ReplayError> {
        let was = Header::parse(text).verdict();
        let module = parse(text).map_err(|diagnostic| ReplayError::Invalid(diagnostic.into()))?;
        self.oracle.strict_float = was == Some(Verdict::Reassociated);
        let file = SourceFile { module: &module, text };
        let (mut outcome, mut obstacle) = (self.worst_outcome(file, subject)?, None);
        // Another release may spell the program differently.
        if let Outcome::NoTarget(TransformFailure::Tool(ToolFailure::Rejected(_) | ToolFailure::FailsVerifier(_))) =
            outcome
            && let Subject::Tool(tool) = subject
        {
            match readable_text(tool, file)? {
                Ok(Cow::Borrowed(_)) => {}
                Ok(Cow::Owned(text)) => outcome = self.worst_outcome(SourceFile { text: &text, ..file }, subject)?,
                Err(failure) => {
                    outcome = Outcome::NoTarget(TransformFailure::Tool(failure.clone()));
                    obstacle = Some(Obstacle::CannotRead(failure));
                }
            }
        }
        let status = match self.oracle.class(outcome.verdict()) {
            Class::Finding if Some(outcome.verdict()) == was => ReplayStatus::StillFails,
            Class::Finding => ReplayStatus::FailsOtherwise,
            Class::Clean => ReplayStatus::Fixed,
            Class::Inconclusive => ReplayStatus::Inconclusive,
        };
        Ok(Replayed { status, outcome: Some(outcome), obstacle })
    }

    fn worst_outcome(&self, file: SourceFile, subject: &Subject) -> Result<Outcome, ReplayError> {
        let checked = self.oracle.check(file, subject, None).map_err(ReplayError::Check)?;
        let outcomes = checked.into_iter().map(|it| it.judgement.outcome);
        Ok(outcomes.max_by_key(|it| self.oracle.class(it.verdict())).expect("a check gives a result"))
    }
}
