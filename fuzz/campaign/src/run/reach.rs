//! Measures, on a sample of the cases, how far they reach into a pass: which kinds of op it changes, and whether the
//! loops that it makes repeat.

use loopcheck_interp::{Input, Options, Program, Reach};
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Module, OpKind};

use crate::cases::Case;
use crate::results::Counts;

/// All cases up to this number are in the sample, so that a short campaign has one too.
const FIRST_CASES: u64 = 128;

/// Of the later cases, one in this many is. Measuring a case takes about as long as judging it.
const PERIOD: u64 = 64;

pub(super) fn is_sampled(number: u64) -> bool {
    number < FIRST_CASES || number.is_multiple_of(PERIOD)
}

/// How many loops a program has, and how many of them have a second iteration on some input.
fn loops(module: &Module, function: &str, inputs: &[Input], limits: &Options) -> Option<(usize, usize)> {
    use OpKind::*;
    let is_loop = |&op: &_| matches!(module.kind(op), AffineFor | AffineParallel | ScfFor | ScfParallel | ScfForall);
    let bodies: Vec<_> = program_ops(module).into_iter().filter(is_loop).map(|op| module.body(op)).collect();
    let (program, function) = (Program::new(module), module.function(function).filter(|_| !bodies.is_empty())?);
    let runs: Vec<_> = inputs.iter().map(|input| program.run_covering(function, input, limits)).collect();
    let repeats = |body: &&loopcheck_ir::BlockId| {
        runs.iter().any(|run| run.reached.get(body.index()) == Some(&Reach::Repeatedly))
    };
    Some((bodies.len(), bodies.iter().filter(repeats).count()))
}

/// Counts a changed case whose target agrees with it and has at least as many loops. Its loops repeat if no fewer of
/// them do than in the source, and one more if the pass has added any, as tiling and unrolling do.
pub(super) fn count_loops(counts: &mut Counts, case: &Case, target: &Module, limits: &Options) {
    let (name, inputs) = (case.entry().name(&case.module), &case.program.inputs);
    if let Some((before, repeating_before @ 1..)) = loops(&case.module, name, inputs, limits)
        && let Some((after, repeating)) = loops(target, name, inputs, limits).filter(|&(after, _)| after >= before)
    {
        counts.changed_loops += 1;
        counts.repeated_loops += u64::from(repeating >= repeating_before + usize::from(after > before));
    }
}
