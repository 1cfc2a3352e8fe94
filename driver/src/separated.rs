//! Puts several programs through a tool that prints the error of a chunk in the place of its output.

use crate::batch::{SEPARATOR, SPLIT};
use crate::lit::SPLIT_MARKER;
use crate::process::End;
use crate::spelling::INLINE_ERRORS;
use crate::tool::{Errors, Reply, Request, Tool};
use crate::{ToolError, ToolFailure, python, stderr};

/// What a module starts with in generic form, and no error does.
const MODULE: &str = "\"builtin.module\"(";

impl Tool {
    /// The replies to the first of `texts` and to as many more as one process gets through.
    pub(crate) fn ask_separated(&self, request: Request, texts: &[&str]) -> Result<Vec<(Reply, Errors)>, ToolError> {
        let mut command = self.command(request);
        command.arg(SPLIT).args(INLINE_ERRORS);
        let finished = self.run(&mut command, texts.join(SEPARATOR), self.limits.time, texts.len() as u32)?;
        let mut outputs: Vec<&str> = finished.stdout.split(SPLIT_MARKER).take(texts.len()).map(str::trim).collect();
        let rejected = || ToolFailure::Rejected(stderr::first_error(&finished.stderr));
        let last = (finished.end != End::Exit(0)).then(|| stderr::abnormal_end(&finished).unwrap_or_else(rejected));
        if last.is_some() && outputs.pop().is_some() && outputs.is_empty() && request == Request::Transform {
            // The flags may be at fault, which a run by itself shows.
            return Ok(vec![self.ask_with_errors(request, texts[0], 1)?]);
        }
        let reply = |output: &str| match output.starts_with(MODULE) {
            true => Reply::Output(output.into()),
            false => Reply::Failed(ToolFailure::Rejected(python::one_line(output).as_deref().map(stderr::shortened))),
        };
        Ok(outputs.into_iter().map(reply).chain(last.map(Reply::Failed)).map(|it| (it, Errors::new())).collect())
    }
}
