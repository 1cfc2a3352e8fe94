//! What a profile is asked for, and what it gives back.

use loopcheck_interp::Input;
use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;
use loopcheck_transforms::Step;

use crate::Choices;

pub struct Request<'r, 'b> {
    pub choices: &'r mut Choices<'b>,
    /// Where the program goes.
    pub module: &'r mut Module,
    /// The name of the entry function. Every other symbol starts with it, so that programs can share a module.
    pub name: &'r str,
    /// The built-in passes that will run, so that the program can fit their options. Empty for a tool.
    pub steps: &'r [Step],
    /// The passes trust their caller, so the program must be one on which they are legal.
    pub legal_only: bool,
    /// The case is for a tool's `--transform-interpreter`, so a profile that [drives](crate::Profile::drives) an op
    /// must give a script.
    pub wants_script: bool,
}

impl<'r, 'b> Request<'r, 'b> {
    /// A request for any program, with no script.
    pub fn new(choices: &'r mut Choices<'b>, module: &'r mut Module, name: &'r str) -> Self {
        Self { choices, module, name, steps: &[], legal_only: false, wants_script: false }
    }
}

/// A generated function, and what to run it on.
pub struct Generated {
    pub entry: Func,
    pub inputs: Vec<Input>,
    /// Transform-dialect ops, without a terminator, that work on the entry function through the handle
    /// `%function : !transform.any_op` and do not consume it. They may fail silenceably.
    pub script: Option<String>,
}
