//! Tests that `--prove` proves what is right, and nothing that is wrong. `LOOPCHECK_PROOF_SCALE=N` makes the tests on
//! generated programs N times as long.

#[path = "../common/mod.rs"]
pub mod common;

mod command;
mod files;
mod known_bugs;
mod mutation;
mod replay;

use std::time::Duration;

use loopcheck_api::driver::{Children, SolverProgram, ToolLimits};
use loopcheck_api::oracle::{Oracle, ProofOptions, Verdict};

fn scaled(count: u64) -> u64 {
    count * std::env::var("LOOPCHECK_PROOF_SCALE").map_or(1, |scale| scale.parse().expect("a number"))
}

/// An oracle that only proves, so that no test hides a false proof. Without `solver_time` it has no solver.
fn prover(solver_time: Option<Duration>) -> Oracle {
    let solver = solver_time.filter(|_| common::is_installed("z3"));
    let mut proof =
        ProofOptions::new(solver.and_then(|it| SolverProgram::find(it, ToolLimits::default(), Children::default())));
    proof.skips_testing = true;
    Oracle { proof: Some(proof), ..Oracle::default() }
}

fn is_proved(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Proved | Verdict::ProvedAsReals)
}

fn fields<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(": "))
}
