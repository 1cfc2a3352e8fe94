//! The witness that runs parallel loops on real threads.

use loopcheck_interp::{Argument, Execution, Options, Program};
use loopcheck_ir::dialect::func::Func;

use super::Witness;

pub(super) struct Threads;

impl Witness for Threads {
    fn run(&self, program: &Program, entry: Func, input: &[Argument], options: &Options) -> Result<Execution, String> {
        Ok(program.run_parallel(entry, input, options))
    }
}
