//! Runs a stored finding again.
//!
//! A finding may come from anyone, so its `RUN` line goes to no shell, and may neither start just any program nor make
//! a tool load or write a file.

use std::time::Duration;

use loopcheck_ir::parse;
use loopcheck_oracle::suite::{is_opt, reaching_out};
use loopcheck_oracle::{CheckError, Class, Oracle, SourceFile, Subject, Symptom, Tool, ToolError, Verdict};
use loopcheck_transforms::{Pipeline, PipelineError};

use crate::finding::Header;

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error("its RUN line is not of the form `TOOL %s FLAGS`")]
    BadRunLine,
    #[error("its RUN line starts `{0}`, which does not look like an mlir-opt; if you trust it, name it after `--`")]
    StrangeTool(String),
    #[error(
        "its RUN line has `{0}`, which may load or write a file; if you trust it, give the tool and its flags after `--`"
    )]
    StrangeFlag(String),
    #[error("{}", .0.message)]
    Invalid(Box<loopcheck_ir::Diagnostic>),
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error(transparent)]
    Check(#[from] CheckError),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fate {
    StillFails,
    FailsOtherwise,
    Fixed,
    Inconclusive,
}

impl Fate {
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
    timeout: Duration,
}

fn is_output_or_input(flag: &str) -> bool {
    !flag.starts_with('-') || flag.trim_start_matches('-').split('=').next() == Some("o")
}

impl Replayer {
    pub fn new(oracle: Oracle, named: Option<Tool>, timeout: Duration) -> Self {
        Self { oracle, named, started: Vec::new(), timeout }
    }

    fn subject(&mut self, line: &str) -> Result<Subject, ReplayError> {
        let words = shlex::split(line).ok_or(ReplayError::BadRunLine)?;
        let (program, flags) = match (&words.iter().map(String::as_str).collect::<Vec<_>>()[..], &self.named) {
            (_, Some(tool)) if !tool.flags().is_empty() => return Ok(Subject::Tool(tool.clone())),
            (["loopcheck", "opt", "%s", "--passes", passes], _) => {
                return Ok(Subject::BuiltIn(Pipeline::parse(passes)?));
            }
            ([_, "%s", ..], _) => (&words[0], words[2..].to_vec()),
            _ => return Err(ReplayError::BadRunLine),
        };
        if let Some(flag) = flags.iter().find(|flag| is_output_or_input(flag) || reaching_out(flag).is_some()) {
            return Err(ReplayError::StrangeFlag(flag.clone()));
        }
        if let Some(tool) = self.named.as_ref().or(self.started.iter().find(|tool| tool.program() == program)) {
            return Ok(Subject::Tool(tool.with_flags(flags)));
        }
        if !is_opt(program) {
            return Err(ReplayError::StrangeTool(program.clone()));
        }
        let tool = Tool::start(program, &flags, self.timeout)?;
        self.started.push(tool.clone());
        Ok(Subject::Tool(tool))
    }

    /// What has become of the finding with this text, and the verdict that it has now.
    pub fn replay(&mut self, text: &str) -> Result<(Fate, Symptom), ReplayError> {
        let header = Header::of(text);
        let subject = self.subject(header.get("RUN"))?;
        let module = parse(text).map_err(|diagnostic| ReplayError::Invalid(diagnostic.into()))?;
        self.oracle.strict_float = header.verdict() == Some(Verdict::Reassociated);
        let checked = self.oracle.check(SourceFile { module: &module, text }, &subject, None)?;
        let symptoms = checked.into_iter().map(|it| it.judgement.symptom);
        let symptom = symptoms.max_by_key(|it| self.oracle.class(it.verdict)).expect("a check gives a result");
        let fate = match self.oracle.class(symptom.verdict) {
            Class::Finding if Some(symptom.verdict) == header.verdict() => Fate::StillFails,
            Class::Finding => Fate::FailsOtherwise,
            Class::Clean => Fate::Fixed,
            Class::Inconclusive => Fate::Inconclusive,
        };
        Ok((fate, symptom))
    }
}
