//! The transform under test: built-in passes, an external tool with its flags, or a function of the user's.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use loopcheck_driver::{Tool, ToolError};
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_ir::{Module, PrintOptions, verify};
use loopcheck_transforms::Pipeline;

use crate::callback::Callback;
use crate::outcome::TransformFailure;

/// Changes a module in place, or declines it with a message. It must do the same each time for the same module.
pub type CustomTransform = dyn Fn(&mut Module) -> Result<(), String> + Send + Sync;

#[derive(Clone)]
pub enum Subject {
    BuiltIn(Pipeline),
    Tool(Tool),
    Custom(Arc<CustomTransform>),
    Callback(Arc<Callback>),
}

impl Subject {
    pub fn as_tool(&self) -> Option<&Tool> {
        if let Self::Tool(tool) = self { Some(tool) } else { None }
    }

    /// How to print a module for the subject to read.
    pub fn print_options(&self) -> PrintOptions {
        self.as_tool().map(Tool::print_options).unwrap_or_default()
    }

    /// The shell command that applies the subject to the file `%s`. A custom transform has none.
    pub fn run_line(&self) -> Option<String> {
        match self {
            Self::BuiltIn(pipeline) => Some(format!("loopcheck opt %s --passes '{pipeline}'")),
            Self::Tool(tool) => Some(tool.run_line()),
            Self::Custom(_) => None,
            Self::Callback(callback) => Some(format!("{} %s", callback.program())),
        }
    }

    pub fn passes(&self) -> Vec<PassSpec> {
        match self {
            Self::BuiltIn(pipeline) => pipeline.specs(),
            Self::Tool(tool) => tool.passes(),
            Self::Custom(_) => Vec::new(),
            Self::Callback(callback) => vec![PassSpec::named(&callback.name)],
        }
    }

    /// The subject with `passes` in the place of its own. `None` if a built-in pass does not take those options.
    pub fn with_passes(&self, passes: &[PassSpec]) -> Option<Self> {
        match self {
            Self::BuiltIn(_) => Pipeline::from_specs(passes).ok().map(Self::BuiltIn),
            Self::Tool(tool) => Some(Self::Tool(tool.with_passes(passes))),
            Self::Custom(_) => Some(self.clone()),
            Self::Callback(_) => (passes == self.passes()).then(|| self.clone()),
        }
    }

    /// Makes the target. A tool or a callback gets the result of `text`, which must be the text of `source`.
    pub fn apply<T: AsRef<str>>(
        &self,
        source: &Module,
        text: impl FnOnce() -> T,
    ) -> Result<Result<Module, TransformFailure>, ToolError> {
        Ok(match self {
            Self::BuiltIn(pipeline) => transform_in_process(source, |module| drop(pipeline.run(module))),
            Self::Tool(tool) => tool.transform(text().as_ref())?.map_err(TransformFailure::Tool),
            Self::Custom(transform) => try_transform(source, &**transform),
            Self::Callback(callback) => callback.apply(source, text().as_ref()),
        })
    }
}

/// Applies `transform` to a copy of `source`, and verifies the result. A panic is caught.
pub fn transform_in_process(source: &Module, transform: impl FnOnce(&mut Module)) -> Result<Module, TransformFailure> {
    try_transform(source, |module| {
        transform(module);
        Ok(())
    })
}

fn try_transform(
    source: &Module,
    transform: impl FnOnce(&mut Module) -> Result<(), String>,
) -> Result<Module, TransformFailure> {
    let mut target = source.clone();
    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        transform(&mut target).map_err(TransformFailure::Declined)?;
        verify(&target).map_err(|diagnostic| TransformFailure::InvalidIr(diagnostic.message))
    }));
    match ended {
        Ok(verified) => verified.map(|()| target),
        Err(payload) => {
            let literal = payload.downcast_ref::<&str>().map(|&message| message.into());
            Err(TransformFailure::Panicked(payload.downcast_ref::<String>().cloned().or(literal)))
        }
    }
}
