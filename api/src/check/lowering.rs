//! Finds the passes of `--lower` that can hide a wrong rewrite.
//!
//! The lowering runs on the source too. If it makes the same wrong rewrite there as the passes under test did, the two
//! sides agree. Any pass may fold an op on its way, and the ones found here are there to do so.

use loopcheck_driver::Tool;
use loopcheck_oracle::Subject;

/// A pass with one of these among the words of its name folds or simplifies whatever it can.
const FOLDING_WORDS: &[&str] =
    &["canonicalize", "canonicalization", "fold", "folding", "sccp", "inline", "simplify", "optimizations"];

/// The names of the passes of `lowering` that fold, or that are under test themselves.
pub(super) fn folding_passes(lowering: &Tool, subject: &Subject) -> Vec<String> {
    let (tested, mut names) = (subject.passes(), Vec::new());
    for pass in lowering.passes() {
        let folds = pass.name.split('-').any(|word| FOLDING_WORDS.contains(&word));
        if (folds || tested.iter().any(|it| it.name == pass.name)) && !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    names
}
