//! What is being tested: built-in passes, or an external tool with its flags.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use loopcheck_ir::{Module, PrintOptions, verify};
use loopcheck_transforms::Pipeline;

use crate::{Symptom, Tool, Verdict};

#[derive(Clone, Debug)]
pub enum Subject {
    BuiltIn(Pipeline),
    Tool(Tool),
}

impl Subject {
    /// How to print a module for the subject to read.
    pub fn print_options(&self) -> PrintOptions {
        match self {
            Self::BuiltIn(_) => PrintOptions::default(),
            Self::Tool(tool) => tool.print_options(),
        }
    }

    /// The shell command that applies the subject to the file `%s`.
    pub fn run_line(&self) -> String {
        match self {
            Self::BuiltIn(pipeline) => format!("loopcheck opt %s --passes '{pipeline}'"),
            Self::Tool(tool) => tool.run_line(),
        }
    }
}

thread_local! {
    /// Set while this thread runs a transform, whose panic is a verdict and not to be printed.
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT_AT: Cell<String> = const { Cell::new(String::new()) };
}

/// Applies `transform` to a copy of `source`, and verifies the result. A panic is a `crash`.
pub fn transform_in_process(source: &Module, transform: impl FnOnce(&mut Module)) -> Result<Module, Symptom> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(place) if IS_CATCHING.get() => CAUGHT_AT.set(format!("{}:{}", place.file(), place.line())),
            _ => earlier(info),
        }));
    });
    let mut target = source.clone();
    IS_CATCHING.set(true);
    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        transform(&mut target);
        verify(&target)
    }));
    IS_CATCHING.set(false);
    match ended {
        Ok(Ok(())) => Ok(target),
        Ok(Err(diagnostic)) => Err(Symptom::from_message(Verdict::InvalidIr, &diagnostic.message)),
        Err(payload) => {
            let message =
                payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            let cause = format!("panic at {}", CAUGHT_AT.take());
            Err(Symptom::new(Verdict::Crash, &cause, format!("{cause}: {}", message.unwrap_or("no message"))))
        }
    }
}
