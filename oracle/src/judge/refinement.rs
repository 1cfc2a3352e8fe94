//! Decides whether the target's run on one input refines the source's, and tells rounding from a wrong result.

use std::sync::OnceLock;

use loopcheck_interp::{Execution, Input, Options, Resource, Stop, Ub, Unspecified, Value};
use loopcheck_ir::Effects;

use super::Oracle;
use super::sensitivity::is_within_last_digits;
use crate::Class;
use crate::compare::{Observed, Refinement, compare};
use crate::difference::Mismatch;
use crate::outcome::{FloatDoubt, Leak, Outcome, Undecided};
use crate::side::Entry;

/// A target may execute this many times the ops that the source did, and at least `LEAST_TARGET_FUEL`.
const TARGET_SLOWDOWN: u64 = 1000;
const LEAST_TARGET_FUEL: u64 = 20_000_000;

/// A target that maps loops to a GPU gets this many times as much, since most threads of a large block may do nothing.
const IDLE_THREADS: u64 = 16;

const ADAPTER_OPS_PER_CELL: u64 = 200;

/// From this many ops of the source on, a run with exact floats is worth a thread.
const COSTLY_EXACT_OPS: u64 = 200_000;

/// One function on both sides.
#[derive(Clone)]
pub(super) struct Pair<'a> {
    pub oracle: &'a Oracle,
    pub source: Entry<'a>,
    pub target: Entry<'a>,
    /// Whether the final contents of private globals are compared. Otherwise later calls must observe them.
    pub compares_private_globals: bool,
    /// Whether the target's function is an adapter, which may copy buffers that the source hardly touches.
    pub is_adapted: bool,
}

/// The runs of both sides with exact floats. They are slow, so each is made at most once, when it is needed.
struct ExactRuns<'a> {
    pair: &'a Pair<'a>,
    input: &'a Input,
    /// Those of the target's first run.
    options: &'a Options,
    before: OnceLock<Execution>,
    after: OnceLock<Execution>,
}

impl ExactRuns<'_> {
    fn run(&self, entry: &Entry, fuel: u64) -> Execution {
        entry.run(self.input, &Options { exact_floats: true, fuel, ..self.options.clone() })
    }

    fn before(&self) -> &Execution {
        self.before.get_or_init(|| self.run(&self.pair.source, self.pair.oracle.limits.fuel))
    }

    fn with_last_digits(&self, direction: u64) -> Execution {
        let (fuel, last_digits) = (self.pair.oracle.limits.fuel, Some(direction));
        self.pair.source.run(self.input, &Options { exact_floats: true, fuel, last_digits, ..self.options.clone() })
    }

    fn after(&self) -> &Execution {
        self.after.get_or_init(|| self.run(&self.pair.target, self.options.fuel.saturating_mul(2)))
    }
}

/// Whether any op may compute a float. If none does, rounding explains no difference.
fn has_floats(Entry { module, function, .. }: &Entry) -> bool {
    let is_float = |&value: &_| module.type_of(value).part().float_kind().is_some();
    let may_compute = |op| module.kind(op).effects() == Effects::Unknown || module.results(op).iter().any(is_float);
    !module.find_all(function.0, may_compute).is_empty()
}

fn outcome_of(refinement: Refinement) -> Option<Outcome> {
    match refinement {
        Refinement::Holds => None,
        Refinement::Reassociated(difference) => Some(Outcome::Reassociated(difference)),
        Refinement::Fails(difference) => Some(Outcome::Differs(difference)),
    }
}

pub(super) fn is_failed_assertion(stop: &Stop) -> bool {
    matches!(stop, Stop::Ub(report) if matches!(report.ub, Ub::AssertionFailed(_)))
}

impl Pair<'_> {
    /// The ops after which the target is taken to be endless.
    fn allowance(&self, before: &Execution) -> u64 {
        let launches = |it: &Entry| it.program.parallelism(it.function).launches;
        let factor = if launches(&self.target) && !launches(&self.source) { IDLE_THREADS } else { 1 };
        let own = before.ops_executed.saturating_mul(TARGET_SLOWDOWN).max(LEAST_TARGET_FUEL).saturating_mul(factor);
        own.saturating_add(self.fuel_of_adapter(before))
    }

    pub fn fuel_of_adapter(&self, before: &Execution) -> u64 {
        let results =
            before.results.iter().filter_map(|it| if let Value::Array(cells) = it { Some(cells) } else { None });
        let cells: usize = before.buffers.iter().flatten().chain(results).map(|cells| cells.len()).sum();
        if self.is_adapted { cells as u64 * ADAPTER_OPS_PER_CELL } else { 0 }
    }

    /// The options for the target's run, given the source's run and its options.
    pub fn target_options(&self, before: &Execution, options: &Options) -> Options {
        Options { fuel: self.allowance(before).min(self.oracle.limits.fuel), ..options.clone() }
    }

    /// `None` if the target's run `after` refines the source's run `before`. `options` are those of the target's run.
    pub fn failed_refinement(
        &self,
        input: &Input,
        before: &Execution,
        after: &Execution,
        options: &Options,
    ) -> Option<Outcome> {
        let exact = ExactRuns { pair: self, input, options, before: OnceLock::new(), after: OnceLock::new() };
        let outcome = match &before.stop {
            Some(assertion) => self.lost_assertion(assertion, after)?,
            None => self.first_failure(before, after, &exact).or_else(|| self.leak(before, after))?,
        };
        if outcome.verdict().class() != Class::Finding {
            return Some(outcome);
        }
        let is_cut_short = after.stop.is_some() && after.pure_calls.is_subset(&before.pure_calls);
        if before.pure_calls != after.pure_calls && !is_cut_short {
            return Some(Undecided::OtherPureCalls(Box::new(outcome)).into());
        }
        // Only a run with exact floats notices all that is unspecified, and where rounding steered it.
        if let Some(what) = before.unspecified.or_else(|| exact.before().unspecified) {
            return Some(Undecided::Unspecified(Box::new(outcome), what).into());
        }
        if before.used_addresses && self.depends_on_addresses(input, before, options) {
            return Some(Undecided::Unspecified(Box::new(outcome), Unspecified::Address).into());
        }
        let has_parted = has_floats(&self.source)
            && !matches!(outcome, Outcome::EndlessTarget { .. })
            && exact.before().rounding.part_from(&exact.after().rounding);
        Some(if has_parted { Undecided::RoundingSteered(Box::new(outcome)).into() } else { outcome })
    }

    fn depends_on_addresses(&self, input: &Input, before: &Execution, options: &Options) -> bool {
        let moved = self.source.run(input, &Options { moves_buffers: true, ..options.clone() });
        let [source, target] = [before, &moved].map(|execution| Observed { entry: &self.source, execution });
        moved.stop != before.stop
            || !matches!(compare(source, target, false, true, Default::default()), Refinement::Holds)
    }

    /// The source stopped at `assertion`, so the target must stop at one too.
    fn lost_assertion(&self, assertion: &Stop, after: &Execution) -> Option<Outcome> {
        let is_sequential = |it: &Entry| it.program.parallelism(it.function) == Default::default();
        match &after.stop {
            None => Some(Outcome::LostAssertion(assertion.clone())),
            // In parallel work, another thread may meet its UB before the one that fails the assertion.
            Some(stop @ Stop::Ub(_))
                if !is_failed_assertion(stop) && is_sequential(&self.source) && is_sequential(&self.target) =>
            {
                Some(Outcome::TargetStopped(stop.clone()))
            }
            Some(_) => None,
        }
    }

    /// A pass may move, merge or add allocations. So the target must both leak more buffers and free fewer.
    pub fn leak(&self, before: &Execution, after: &Execution) -> Option<Outcome> {
        if !self.oracle.limits.tracks_heap {
            return None;
        }
        let types = &self.source.function.signature(self.source.module).inputs;
        let is_kept = |&at: &usize| {
            types[at].as_memref().is_some() && before.buffers[at].is_none() && after.buffers[at].is_some()
        };
        let (source, target) = (before.heap.leaked(), after.heap.leaked());
        let more =
            (target > source && after.heap.freed < before.heap.freed).then_some(Leak::Allocations { source, target });
        (0..types.len()).find(is_kept).map(Leak::Argument).or(more).map(Outcome::Leaks)
    }

    fn first_failure(&self, before: &Execution, after: &Execution, exact: &ExactRuns) -> Option<Outcome> {
        let options = exact.options;
        match &after.stop {
            // With less than its allowance, the target has only met the user's limit.
            Some(Stop::OutOf(Resource::Fuel, _)) if options.fuel.min(options.max_effort) >= self.allowance(before) => {
                return Some(Outcome::EndlessTarget { fuel: options.fuel, source_ops: before.ops_executed });
            }
            Some(stop) => return Some(Outcome::TargetStopped(stop.clone())),
            None => {}
        }
        let first = match self.compare(before, after, false) {
            Refinement::Fails(it) if matches!(it.mismatch, Mismatch::Value { .. }) && has_floats(&self.source) => it,
            decided => return outcome_of(decided),
        };
        if before.ops_executed >= COSTLY_EXACT_OPS {
            self.oracle.jobs.map(vec![ExactRuns::before, ExactRuns::after], |_, run| _ = run(exact));
        }
        self.compare_exactly(exact).map_or_else(|doubt| Some(Undecided::Floats(first, doubt).into()), outcome_of)
    }

    fn compare(&self, before: &Execution, after: &Execution, is_exact: bool) -> Refinement {
        let source = Observed { entry: &self.source, execution: before };
        let target = Observed { entry: &self.target, execution: after };
        compare(source, target, is_exact, self.compares_private_globals, self.oracle.tolerance)
    }

    /// Compares runs with exact floats, to see whether the order of evaluation explains a difference.
    fn compare_exactly(&self, exact: &ExactRuns) -> Result<Refinement, FloatDoubt> {
        let (before, after) = (exact.before(), exact.after());
        if let Some(stop) = before.stop.as_ref().or(after.stop.as_ref()) {
            return Err(FloatDoubt::ExactRunStopped(stop.clone()));
        }
        let refinement = self.compare(before, after, true);
        let Refinement::Fails(difference) = &refinement else { return Ok(refinement) };
        match difference.mismatch {
            Mismatch::Value { .. } if before.rounding_is_free => Err(FloatDoubt::FastMath),
            Mismatch::LastDigits { .. } => Err(FloatDoubt::ApproximateFunction),
            _ if is_within_last_digits(difference, before, |direction| exact.with_last_digits(direction)) => {
                Err(FloatDoubt::ApproximateFunction)
            }
            _ => Ok(refinement),
        }
    }
}
