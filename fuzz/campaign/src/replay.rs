//! Runs a stored finding again.
//!
//! A finding may come from anyone, so its `RUN` line goes to no shell, and it may neither start an arbitrary program nor
//! make a tool load or write a file.

use loopcheck_driver::flags::is_opt;
use loopcheck_driver::{Children, Tool, ToolError, ToolLimits};
use loopcheck_ir::{Diagnostic, parse};
use loopcheck_oracle::{CheckError, Class, Oracle, Outcome, SourceFile, Subject, Verdict};
use loopcheck_transforms::{Pipeline, PipelineError};

use crate::results::Header;

#[derive(Debug)]
pub enum ReplayError {
    /// The line is not of the form `TOOL %s FLAGS`.
    BadRunLine,
    /// The line starts this program, which is not called like an mlir-opt.
    UntrustedTool(String),
    /// The line has this flag, which may load or write a file.
    UnsafeFlag(String),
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

    /// What has become of the finding with this text, and its outcome today.
    pub fn replay(&mut self, text: &str) -> Result<(ReplayStatus, Outcome), ReplayError> {
        let header = Header::parse(text);
        let subject = self.subject(header.run)?;
        let module = parse(text).map_err(|diagnostic| ReplayError::Invalid(diagnostic.into()))?;
        self.oracle.strict_float = header.verdict() == Some(Verdict::Reassociated);
        let checked =
            self.oracle.check(SourceFile { module: &module, text }, &subject, None).map_err(ReplayError::Check)?;
        let outcomes = checked.into_iter().map(|it| it.judgement.outcome);
        let outcome = outcomes.max_by_key(|it| self.oracle.class(it.verdict())).expect("a check gives a result");
        let status = match self.oracle.class(outcome.verdict()) {
            Class::Finding if Some(outcome.verdict()) == header.verdict() => ReplayStatus::StillFails,
            Class::Finding => ReplayStatus::FailsOtherwise,
            Class::Clean => ReplayStatus::Fixed,
            Class::Inconclusive => ReplayStatus::Inconclusive,
        };
        Ok((status, outcome))
    }
}
