//! What a profile is asked for, and what it gives back.

use loopcheck_interp::Input;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpKind, Release};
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
    /// The ops that the passes rewrite. Most programs get a few of them often, each as likely as it is often listed.
    pub favoured: &'r [OpKind],
    /// The ops that the tool does not have. No program holds one.
    pub lacking: &'r [OpKind],
    /// The release whose forms the tool can read.
    pub release: Release,
    /// The numbers in the passes' options, such as tile sizes. Some trip counts and shapes are drawn around them.
    pub option_values: &'r [i64],
    /// The passes trust their caller, so the program must be one on which they are legal.
    pub legal_only: bool,
    /// The case is for a tool's `--transform-interpreter`. A program of mapped loops then comes with the script that
    /// maps them, since its sizes are drawn together with the loops.
    pub wants_script: bool,
}

impl<'r, 'b> Request<'r, 'b> {
    /// A request for any program, with no script.
    pub fn new(choices: &'r mut Choices<'b>, module: &'r mut Module, name: &'r str) -> Self {
        Self {
            choices,
            module,
            name,
            steps: &[],
            favoured: &[],
            lacking: &[],
            release: Release::default(),
            option_values: &[],
            legal_only: false,
            wants_script: false,
        }
    }
}

impl<'b> Request<'_, 'b> {
    /// The same request, for one of several attempts.
    pub(crate) fn again(&mut self) -> Request<'_, 'b> {
        Request { choices: self.choices, module: self.module, ..*self }
    }
}

/// A generated function, and what to run it on.
pub struct Generated {
    pub entry: Func,
    pub inputs: Vec<Input>,
    /// No dynamic dimension of a tensor or memref is larger than this on any input.
    pub largest_size: i64,
    /// Transform-dialect ops, without a terminator, that work on the entry function through the handle
    /// `%function : !transform.any_op` and do not consume it. They may fail silenceably.
    pub script: Option<String>,
}
