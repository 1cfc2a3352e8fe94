//! The search for a simpler program, as rounds of candidates.
//!
//! A round tries single edits of the best program so far, the boldest first. If several work, the next round tries
//! them piled one on another, which saves most rounds: a round costs an external tool a process. An edit that failed
//! is tried again only when no other is left. The search ends when no single edit works.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use loopcheck_interp::{Argument, Execution, Options, Value};
use loopcheck_ir::{Attr, Effects, Module};
use loopcheck_oracle::{Subject, Symptom};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::cost::Cost;
use super::edits::{Edit, Stage};
use super::trial::Wanted;
use crate::specimen::{Specimen, size_of};

/// A round's candidates have about this many ops in all. Past it, a tool's start-up no longer counts.
const OPS_PER_ROUND: u64 = 1500;

/// A round with this many candidates takes none from a later stage, whose work they may undo.
const ENOUGH_OF_A_STAGE: usize = 6;

pub(super) struct Candidate {
    pub specimen: Specimen,
    cost: Cost,
    edit: Edit,
    fingerprint: u64,
}

/// What a candidate must keep of the original's run.
struct Demands {
    limits: Options,
    /// Poison in a result could not be printed by a reproducer.
    allows_poison: bool,
    /// Threads that store one value to one cell are no race here, but a reader would take them for one.
    allows_warnings: bool,
}

pub(super) struct Search {
    pub best: Specimen,
    pub wanted: Wanted,
    /// The programs that were best before, each with its symptom; the original first.
    pub history: Vec<(Specimen, Symptom)>,
    pub rounds: usize,
    /// Edits of later stages are not made.
    last_stage: Stage,
    width: usize,
    cost: Cost,
    demands: Option<Demands>,
    /// Edits that worked alone on an earlier best.
    promising: VecDeque<Edit>,
    is_piled: bool,
    failed_edits: FxHashSet<u64>,
    failed_programs: FxHashSet<u64>,
    has_moved_on: bool,
}

fn has_poison(execution: &Execution) -> bool {
    let results = execution.results.iter().any(|result| match result {
        Value::Scalar(scalar) => scalar.is_poison(),
        Value::Array(array) => array.iter().any(|cell| cell.is_poison()),
    });
    let arrays = execution.buffers.iter().flatten().chain(execution.globals.iter().map(|global| &global.contents));
    results || arrays.flatten().any(|cell| cell.is_poison() || cell.is_order_dependent())
}

/// Counts what a GPU mapping leaves to its caller: mapped loops with no iteration, and accesses that all threads of a
/// block or a warp would repeat. A candidate with more would fail through no fault of the pass.
fn unmapped(module: &Module) -> usize {
    let level = |op| match module.attr(op, "mapping").and_then(Attr::as_array) {
        Some([Attr::Enum(level, _), ..]) => *level,
        _ => "",
    };
    let is_within = |op, wanted: &str| module.ancestors(op).any(|outer| level(outer) == wanted);
    let trips = |op| module.attr(op, "staticUpperBound").and_then(Attr::as_int_array).unwrap_or_default();
    let is_repeated = |op| {
        !matches!(module.kind(op).effects(), Effects::None | Effects::Nested | Effects::Terminator)
            && is_within(op, "gpu.block")
            && !(is_within(op, "gpu.thread") || is_within(op, "gpu.lane") && is_within(op, "gpu.warp"))
    };
    module.find_all(module.root(), |op| !level(op).is_empty() && trips(op).contains(&0) || is_repeated(op)).len()
}

fn fingerprint(specimen: &Specimen) -> u64 {
    let bits = |argument: &Argument| match argument {
        Argument::Value(Value::Scalar(scalar)) => vec![scalar.bits()],
        Argument::Value(Value::Array(array)) => array.iter().map(|cell| cell.bits()).collect(),
        _ => Vec::new(),
    };
    let input: Vec<_> = specimen.input.iter().map(bits).collect();
    FxBuildHasher.hash_one((specimen.text(), input, specimen.subject.as_ref().map(Subject::run_line)))
}

impl Search {
    /// A round has at most `width` candidates.
    pub fn new(specimen: Specimen, wanted: Wanted, limits: &Options, width: usize, last_stage: Stage) -> Self {
        let demands = specimen.run(limits).filter(|run| run.stop.is_none()).map(|run| Demands {
            // An edit may well make a loop endless.
            limits: Options { fuel: run.ops_executed.saturating_mul(4).saturating_add(20_000), ..limits.clone() },
            allows_poison: has_poison(&run),
            allows_warnings: !run.warnings.is_empty(),
        });
        Self {
            cost: Cost::of(&specimen),
            best: specimen,
            wanted,
            history: Vec::new(),
            rounds: 0,
            last_stage,
            width,
            demands,
            promising: VecDeque::new(),
            is_piled: false,
            failed_edits: FxHashSet::default(),
            failed_programs: FxHashSet::default(),
            has_moved_on: false,
        }
    }

    /// The edit's result, if that is simpler than `cost`, defined, and new.
    fn candidate(&mut self, edit: Edit, base: Option<&Candidate>) -> Option<Candidate> {
        let (base, limit) = base.map_or((&self.best, self.cost), |it| (&it.specimen, it.cost));
        let is_defined = |specimen: &Specimen, demands: &Demands| {
            let run = specimen.run(&demands.limits);
            let is_clean = |run: &Execution| demands.allows_warnings || run.warnings.is_empty();
            run.is_some_and(|run| run.stop.is_none() && is_clean(&run) && (demands.allows_poison || !has_poison(&run)))
        };
        let specimen = edit.apply(base).filter(|it| unmapped(&it.module) <= unmapped(&base.module))?;
        let cost = Some(Cost::of(&specimen)).filter(|&cost| cost < limit)?;
        let fingerprint = Some(fingerprint(&specimen)).filter(|it| !self.failed_programs.contains(it))?;
        if self.demands.as_ref().is_some_and(|demands| !is_defined(&specimen, demands)) {
            self.failed_programs.insert(fingerprint);
            return None;
        }
        Some(Candidate { specimen, cost, edit, fingerprint })
    }

    /// The next round. There is none when the search is over.
    pub fn candidates(&mut self) -> Vec<Candidate> {
        let width = (OPS_PER_ROUND / size_of(&self.best.module).max(1)).clamp(1, self.width as u64) as usize;
        let mut round: Vec<Candidate> = Vec::new();
        while round.len() < width
            && let Some(edit) = self.promising.pop_front()
        {
            let piled = self.candidate(edit, round.last());
            round.extend(piled);
        }
        self.is_piled = !round.is_empty();
        if round.is_empty() {
            round = self.single_edits(width);
        }
        if round.is_empty() && std::mem::take(&mut self.has_moved_on) {
            self.failed_edits.clear();
            round = self.single_edits(width);
        }
        round
    }

    fn single_edits(&mut self, width: usize) -> Vec<Candidate> {
        if self.best.module.op_capacity() as u64 > 200 + 4 * size_of(&self.best.module) {
            let before = self.best.module.op_capacity();
            self.best.compact();
            if self.best.module.op_capacity() < before {
                self.failed_edits.clear();
            }
        }
        let mut round: Vec<Candidate> = Vec::new();
        for stage in Stage::ALL {
            if stage > self.last_stage || round.len() >= ENOUGH_OF_A_STAGE.min(width) {
                break;
            }
            for edit in stage.edits(&self.best) {
                if round.len() < width && self.failed_edits.insert(edit.key) {
                    let is_new = |new: &Candidate| round.iter().all(|old| old.fingerprint != new.fingerprint);
                    let candidate = self.candidate(edit, None).filter(is_new);
                    round.extend(candidate);
                }
            }
        }
        round
    }

    /// Takes how the first candidates of a round failed, or `None` where one did not.
    pub fn learn(&mut self, mut round: Vec<Candidate>, symptoms: Vec<Option<Symptom>>) {
        self.rounds += 1;
        let mut untried = round.split_off(symptoms.len());
        let mut failing = Vec::new();
        for (candidate, symptom) in round.into_iter().zip(symptoms) {
            match symptom {
                Some(symptom) => failing.push((candidate, symptom)),
                None => {
                    self.failed_programs.insert(candidate.fingerprint);
                    untried.extend(self.is_piled.then_some(candidate));
                }
            }
        }
        failing.sort_by_key(|(candidate, _)| candidate.cost);
        let mut failing = failing.into_iter();
        let simplest = failing.next();
        if self.is_piled {
            // The first edit above the best pile spoils it. Those above that one get another chance.
            untried.retain(|it| simplest.as_ref().is_none_or(|(best, _)| it.cost < best.cost));
            untried.sort_by_key(|it| it.cost);
            untried.pop();
            untried.into_iter().for_each(|it| self.promising.push_front(it.edit));
        } else {
            untried.iter().for_each(|it| _ = self.failed_edits.remove(&it.edit.key));
            self.promising = failing.map(|(candidate, _)| candidate.edit).collect();
        }
        let Some((candidate, symptom)) = simplest else { return };
        self.failed_edits.remove(&candidate.edit.key);
        let earlier = std::mem::replace(&mut self.best, candidate.specimen);
        self.history.push((earlier, std::mem::replace(&mut self.wanted.symptom, symptom)));
        (self.cost, self.has_moved_on) = (candidate.cost, true);
    }
}
