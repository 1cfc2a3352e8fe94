//! The search for a simpler program, in rounds of candidates.
//!
//! A round tries single edits of the best program so far, those that remove most first. If several of them keep the
//! failure, the next round applies them one on top of another. That saves most rounds, and each round costs an external
//! tool a process. An edit that lost the failure is tried again only when no other is left. The search ends when no
//! single edit keeps the failure.
//!
//! No step may make the failure harder to see. At the end, a few edits that make the program larger are tried, and if
//! one of them makes the failure easier to see, the search goes on from there.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use loopcheck_interp::{Argument, Execution, Options, Value};
use loopcheck_ir::program::count_ops;
use loopcheck_ir::{Module, PrintOptions, print};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::TestCase;
use crate::cost::Cost;
use crate::edits::{Edit, Stage, exposing_edits, keep_only};
use crate::slice::Observed;

/// The candidates of a round have about this many ops in all. With more, a tool's start-up would no longer matter.
const OPS_PER_ROUND: u64 = 1500;

/// A round that has this many candidates takes none from a later stage, since the earlier edits may remove what the
/// later ones simplify.
const ENOUGH_OF_A_STAGE: usize = 6;

/// Where each kept edit costs a process, this many edits in a row are also tried together. That saved a quarter of the
/// time on five crashes of MLIR 22.
const EDITS_TOGETHER: usize = 4;

/// How the caller judges a round, which decides what is best put into one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judging {
    /// Each candidate costs the same, and the first one that fails ends the round.
    OneByOne,
    /// A round costs far more than a candidate. So one that combines edits also tries single edits of its last
    /// candidate, which mostly keeps the failure.
    AllAtOnce,
    /// Candidates are cheap until one fails, which ends the round. So the simplest go first, and some combine edits.
    UntilOneFails,
}

/// The caller's record of how a program fails.
pub trait Failure {
    /// How hard it is to see the failure in the program's output. Zero is the best.
    fn obscurity(&self) -> u8;
}

impl Failure for () {
    fn obscurity(&self) -> u8 {
        0
    }
}

pub struct Candidate {
    pub case: TestCase,
    /// Whether the candidate is no simpler, and is of use only if its failure is less obscure.
    pub must_expose: bool,
    cost: Cost,
    edit: Edit,
    fingerprint: u64,
}

/// What the run of a candidate must be like. It may have a flaw only if the original program had that flaw.
struct Requirements {
    limits: Options,
    /// A reproducer cannot print a result that is poison.
    allows_poison: bool,
    /// The interpreter only warns when threads store the same value to one cell, but a reader would see a race.
    allows_warnings: bool,
}

pub struct Search<F> {
    pub best: TestCase,
    pub failure: F,
    /// The programs that were the best before, from the original on.
    pub history: Vec<(TestCase, F)>,
    pub rounds: usize,
    pub judging: Judging,
    /// Edits of later stages are not made.
    last_stage: Stage,
    max_candidates: usize,
    cost: Cost,
    requirements: Option<Requirements>,
    /// The edits that kept the failure when each was applied alone to an earlier best.
    promising: VecDeque<Edit>,
    /// How many of the first candidates of the current round were each made from the one before it.
    cumulative: usize,
    failed_edits: FxHashSet<u64>,
    failed_programs: FxHashSet<u64>,
    /// Whether the best program has changed since `failed_edits` was last cleared.
    has_improved: bool,
}

fn has_poison(execution: &Execution) -> bool {
    let results = execution.results.iter().any(|result| match result {
        Value::Scalar(scalar) => scalar.is_poison(),
        Value::Array(array) => array.iter().any(|cell| cell.is_poison()),
    });
    let arrays = execution.buffers.iter().flatten().chain(execution.globals.iter().map(|global| &global.contents));
    results || arrays.flatten().any(|cell| cell.is_poison() || cell.is_order_dependent())
}

fn is_mostly_erased(module: &Module) -> bool {
    module.op_capacity() as u64 > 200 + 4 * count_ops(module)
}

fn fingerprint(case: &TestCase) -> u64 {
    let bits = |argument: &Argument| match argument {
        Argument::Value(Value::Scalar(scalar)) => vec![scalar.bits()],
        Argument::Value(Value::Array(array)) => array.iter().map(|cell| cell.bits()).collect(),
        _ => Vec::new(),
    };
    let input: Vec<_> = case.input.iter().map(bits).collect();
    FxBuildHasher.hash_one((print(&case.module, &PrintOptions::default()), input, &case.passes))
}

impl Search<()> {
    /// Runs one round, in which `still_fails` judges candidates until one does. Returns whether there was a round.
    pub fn step<E>(&mut self, mut still_fails: impl FnMut(&TestCase) -> Result<bool, E>) -> Result<bool, E> {
        let (round, mut failures) = (self.candidates(), Vec::new());
        if round.is_empty() {
            return Ok(false);
        }
        for candidate in &round {
            failures.push(still_fails(&candidate.case)?.then_some(()));
            if failures.contains(&Some(())) {
                break;
            }
        }
        self.learn(round, failures);
        Ok(true)
    }
}

impl<F: Failure> Search<F> {
    /// A round has at most `max_candidates` candidates.
    pub fn new(case: TestCase, failure: F, limits: &Options, max_candidates: usize, last_stage: Stage) -> Self {
        let requirements = case.run(limits).filter(|run| run.stop.is_none()).map(|run| Requirements {
            // An edit may well make a loop endless.
            limits: Options { fuel: run.ops_executed.saturating_mul(4).saturating_add(20_000), ..limits.clone() },
            allows_poison: has_poison(&run),
            allows_warnings: !run.warnings.is_empty(),
        });
        Self {
            cost: Cost::of(&case),
            best: case,
            failure,
            history: Vec::new(),
            rounds: 0,
            judging: Judging::OneByOne,
            last_stage,
            max_candidates,
            requirements,
            promising: VecDeque::new(),
            cumulative: 0,
            failed_edits: FxHashSet::default(),
            failed_programs: FxHashSet::default(),
            has_improved: false,
        }
    }

    /// Makes the first candidate the slice of the output that shows the failure. Most of a program has no part in one
    /// output, and other edits would take many rounds to find that out.
    pub fn try_slice_first(&mut self, observed: Observed) {
        self.promising.push_front(keep_only(observed));
    }

    /// The result of applying `edit` to `base`, or else to the best program, if that is simpler, defined and new.
    fn candidate(&mut self, edit: Edit, base: Option<&Candidate>) -> Option<Candidate> {
        let (base, limit) = base.map_or((&self.best, self.cost), |it| (&it.case, it.cost));
        let is_defined = |case: &TestCase, requirements: &Requirements| {
            let run = case.run(&requirements.limits);
            let is_clean = |run: &Execution| requirements.allows_warnings || run.warnings.is_empty();
            run.is_some_and(|run| {
                run.stop.is_none() && is_clean(&run) && (requirements.allows_poison || !has_poison(&run))
            })
        };
        let (case, must_expose) = (edit.apply(base)?, edit.exposes);
        let cost = Some(Cost::of(&case)).filter(|&cost| must_expose || cost < limit)?;
        let fingerprint = Some(fingerprint(&case)).filter(|it| !self.failed_programs.contains(it))?;
        if self.requirements.as_ref().is_some_and(|requirements| !is_defined(&case, requirements)) {
            self.failed_programs.insert(fingerprint);
            return None;
        }
        Some(Candidate { case, must_expose, cost, edit, fingerprint })
    }

    /// The candidates of the next round. There are none when the search is over.
    pub fn candidates(&mut self) -> Vec<Candidate> {
        let size = self.round_size(&self.best);
        let mut round: Vec<Candidate> = Vec::new();
        while round.len() < size
            && let Some(edit) = self.promising.pop_front()
        {
            let combined = self.candidate(edit, round.last());
            round.extend(combined);
        }
        self.cumulative = round.len();
        if let Some(last) = round.last() {
            // A program that has shrunk a lot is compacted first, since each candidate is a copy of it.
            if self.judging == Judging::AllAtOnce && self.promising.is_empty() && !is_mostly_erased(&last.case.module) {
                self.failed_edits.remove(&last.edit.key);
                let ahead = self.single_edits(Some(last));
                round.extend(ahead);
            }
            return round;
        }
        self.compact();
        round = self.single_edits(None);
        if round.is_empty() && std::mem::take(&mut self.has_improved) {
            self.failed_edits.clear();
            round = self.single_edits(None);
        }
        if round.is_empty() && self.failure.obscurity() > 0 && self.last_stage == Stage::Inputs {
            self.extend_round(&mut round, exposing_edits(&self.best), None);
        } else if self.judging == Judging::UntilOneFails {
            let combined: Vec<_> = round.chunks(EDITS_TOGETHER).flat_map(|edits| self.combinations(edits)).collect();
            round.extend(combined);
            let mut seen = FxHashSet::default();
            round.retain(|it| seen.insert(it.fingerprint));
            round.sort_by_key(|it| it.cost);
        }
        round
    }

    /// The first of `candidates` with the edit of the second, then with that of the third too, and so on.
    fn combinations(&mut self, candidates: &[Candidate]) -> Vec<Candidate> {
        let mut combined = Vec::new();
        for other in &candidates[1..] {
            let next = self.candidate(other.edit.clone(), combined.last().or(candidates.first()));
            combined.extend(next);
        }
        combined
    }

    fn round_size(&self, case: &TestCase) -> usize {
        (OPS_PER_ROUND / count_ops(&case.module).max(1)).clamp(1, self.max_candidates as u64) as usize
    }

    fn compact(&mut self) {
        let before = self.best.module.op_capacity();
        if is_mostly_erased(&self.best.module) {
            self.best.compact();
            if self.best.module.op_capacity() < before {
                self.failed_edits.clear();
            }
        }
    }

    /// Candidates that are each one edit away from `base`, or else from the best program.
    fn single_edits(&mut self, base: Option<&Candidate>) -> Vec<Candidate> {
        let size = self.round_size(base.map_or(&self.best, |it| &it.case));
        let mut round: Vec<Candidate> = Vec::new();
        for stage in Stage::ALL {
            if stage > self.last_stage || round.len() >= ENOUGH_OF_A_STAGE.min(size) {
                break;
            }
            self.extend_round(&mut round, stage.edits(base.map_or(&self.best, |it| &it.case)), base);
        }
        round
    }

    /// Adds the candidates of those `edits` that have not been tried, for as long as the round has room.
    fn extend_round(&mut self, round: &mut Vec<Candidate>, edits: Vec<Edit>, base: Option<&Candidate>) {
        let size = self.round_size(base.map_or(&self.best, |it| &it.case));
        for edit in edits {
            if round.len() < size && self.failed_edits.insert(edit.key) {
                let is_new = |new: &Candidate| round.iter().all(|old| old.fingerprint != new.fingerprint);
                let candidate = self.candidate(edit, base).filter(is_new);
                round.extend(candidate);
            }
        }
    }

    /// Takes the results for a prefix of `round`: how each candidate failed, or `None` where one did not.
    pub fn learn(&mut self, mut round: Vec<Candidate>, mut failures: Vec<Option<F>>) {
        self.rounds += 1;
        if self.cumulative == 0 {
            return self.learn_from(round, failures, false);
        }
        let (ahead, failures_ahead) =
            (round.split_off(self.cumulative), failures.split_off(self.cumulative.min(failures.len())));
        let has_kept_failure = matches!(failures.get(self.cumulative - 1), Some(Some(_)));
        self.learn_from(round, failures, true);
        if has_kept_failure && !ahead.is_empty() {
            self.learn_from(ahead, failures_ahead, false);
        } else {
            ahead.iter().for_each(|it| _ = self.failed_edits.remove(&it.edit.key));
        }
    }

    fn learn_from(&mut self, mut round: Vec<Candidate>, failures: Vec<Option<F>>, is_cumulative: bool) {
        let mut untried = round.split_off(failures.len());
        let (mut failing, obscurity) = (Vec::new(), self.failure.obscurity());
        for (candidate, failure) in round.into_iter().zip(failures) {
            match failure.filter(|it| it.obscurity() + u8::from(candidate.must_expose) <= obscurity) {
                Some(failure) => failing.push((candidate, failure)),
                None => {
                    self.failed_programs.insert(candidate.fingerprint);
                    untried.extend(is_cumulative.then_some(candidate));
                }
            }
        }
        failing
            .sort_by_key(|(candidate, failure)| (candidate.must_expose.then(|| failure.obscurity()), candidate.cost));
        let mut failing = failing.into_iter();
        let simplest = failing.next();
        if is_cumulative {
            // The edit that came next after the best candidate lost the failure. Those after it are tried again.
            untried.retain(|it| simplest.as_ref().is_none_or(|(best, _)| it.cost < best.cost));
            untried.sort_by_key(|it| it.cost);
            untried.pop();
            untried.into_iter().for_each(|it| self.promising.push_front(it.edit));
        } else {
            untried.iter().for_each(|it| _ = self.failed_edits.remove(&it.edit.key));
            self.promising = failing.map(|(candidate, _)| candidate.edit).collect();
        }
        let Some((candidate, failure)) = simplest else { return };
        self.failed_edits.remove(&candidate.edit.key);
        if candidate.must_expose {
            // What was rejected so far was asked for another failure.
            self.promising.clear();
            self.failed_edits.clear();
            self.failed_programs.clear();
        }
        let earlier = std::mem::replace(&mut self.best, candidate.case);
        self.history.push((earlier, std::mem::replace(&mut self.failure, failure)));
        (self.cost, self.has_improved) = (candidate.cost, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rounds that it takes to reduce a program to its three ops `math.ctlz`, and the result.
    fn reduced(judging: Judging, stops_at_failure: bool) -> (usize, String) {
        let chain = |at: usize| {
            let op = if at % 5 == 2 { "math.ctlz" } else { "math.ctpop" };
            format!("%a{at} = arith.muli %x, %k : i32\n%b{at} = {op} %a{at} : i32\nvector.print %b{at} : i32\n")
        };
        let chains: String = (0..15).map(chain).collect();
        let program = format!("func.func @f(%x: i32) {{\n%k = arith.constant 77 : i32\n{chains}return\n}}");
        let case = TestCase::of(&loopcheck_ir::parse(&program).unwrap());
        let mut search = Search { judging, ..Search::new(case, (), &Options::default(), 32, Stage::Inputs) };
        let text = |case: &TestCase| print(&case.module, &PrintOptions::default());
        while let Some(round) = Some(search.candidates()).filter(|round| !round.is_empty()) {
            let fails = |it: &Candidate| (text(&it.case).matches("math.ctlz").count() == 3).then_some(());
            let mut failures: Vec<_> = round.iter().map(fails).collect();
            if let Some(first) = failures.iter().position(Option::is_some).filter(|_| stops_at_failure) {
                failures.truncate(first + 1);
            }
            search.learn(round, failures);
        }
        (search.rounds, text(&search.best))
    }

    #[test]
    fn rounds_that_suit_the_caller_are_fewer_and_remove_all_that_is_not_needed() {
        for (judging, stops_at_failure) in [(Judging::AllAtOnce, false), (Judging::UntilOneFails, true)] {
            let (plain, suited) = (reduced(Judging::OneByOne, stops_at_failure), reduced(judging, stops_at_failure));
            let is_gone = |op: &str| !suited.1.contains(op);
            assert!(["math.ctpop", "arith.muli", "vector.print"].into_iter().all(is_gone), "{}", suited.1);
            assert!(suited.0 < plain.0, "{plain:?} {suited:?}");
        }
    }
}
