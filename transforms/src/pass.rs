//! What a pass works with.

use loopcheck_ir::Module;

use crate::{Outcome, Step};

pub struct Context<'a> {
    pub module: &'a mut Module,
    pub step: &'a Step,
    pub outcome: &'a mut Outcome,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a mut Module, step: &'a Step, outcome: &'a mut Outcome) -> Self {
        Self { module, step, outcome }
    }
}
