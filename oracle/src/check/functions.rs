//! Judges the functions of a source against those of a target, each on a core of its own where there is one.

use loopcheck_dialects::{Blocker, blockers};
use loopcheck_interp::Stop;
use loopcheck_ir::dialect::func::Func;
use rustc_hash::FxHashSet;

use super::{Checked, NamedCall, is_private};
use crate::compare::changed_interface;
use crate::{Call, InputError, Judgement, NamedArgument, Oracle, Outcome, Setup, Side, Undecided};

/// The changed functions that `main` does not call, directly or indirectly.
pub(super) fn not_called(source: &Side, target: &Side, main: Func) -> Vec<String> {
    let called = FxHashSet::from_iter(source.reachable_symbols(main.0));
    let is_changed = |&it: &Func| match target.counterpart(source, it) {
        Some(transformed) => !source.is_same(it.0, target, transformed.0),
        None => !is_private(source.module, it),
    };
    let others = source.module.defined_functions().into_iter().filter(|it| !called.contains(&it.0));
    others.filter(is_changed).map(|it| it.name(source.module).into()).collect()
}

/// A public global that the target lost or changed, where no function shows that. A module with a `@main` is a whole
/// program, and a pass that removes public functions was told that no other module needs them.
fn lost_global(source: &Side, target: &Side) -> Option<Checked> {
    let functions = source.module.defined_functions();
    let is_kept = |&it: &Func| {
        let is_still_public = target.counterpart(source, it).is_some_and(|kept| !is_private(target.module, kept));
        it.name(source.module) != "main" && (is_private(source.module, it) || is_still_public)
    };
    let difference = changed_interface(source, target).filter(|_| functions.iter().all(is_kept))?;
    Some(Checked::new(None, Judgement { changed: true, ..Judgement::of(Outcome::Differs(difference)) }))
}

/// A private function that was inlined or dropped is left out, since it is judged through its callers.
pub(super) fn remaining(source: &Side, target: &Side, mut functions: Vec<Func>) -> Vec<Func> {
    let remains = |&it: &Func| !is_private(source.module, it) || target.counterpart(source, it).is_some();
    if functions.iter().any(remains) {
        functions.retain(remains);
    }
    functions
}

impl Oracle {
    /// Gives `found` each result with its position, in any order and on any thread. No position is skipped.
    pub(super) fn check_sides<E: Send>(
        &self,
        source: &Side,
        target: &Side,
        functions: Vec<Func>,
        found: impl Fn(usize, Checked) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let count = functions.len();
        if count == 0 {
            return found(0, Checked::new(None, Judgement::of(Undecided::NoFunction)));
        }
        let are_findings = self.jobs.map(functions, |position, function| {
            let checked = self.check_function(source, target, function);
            let is_finding = self.is_finding(&checked.judgement.outcome);
            found(position, checked).map(|()| is_finding)
        });
        let has_finding = are_findings.into_iter().collect::<Result<Vec<_>, E>>()?.contains(&true);
        let is_whole_module = count > 1 || source.module.defined_functions().len() == 1;
        let lost = (is_whole_module && !has_finding).then(|| lost_global(source, target)).flatten();
        lost.map_or(Ok(()), |lost| found(count, lost))
    }

    fn blockers(&self, source: &Side, target: &Side, function: Func, outcome: &Outcome) -> Vec<Blocker> {
        let (Outcome::SourceStopped(Stop::Unsupported(..))
        | Outcome::TargetStopped(Stop::Unsupported(..))
        | Outcome::Undecided(Undecided::ChangedSignature | Undecided::NoInput(InputError::UnsupportedType(_)))) =
            outcome
        else {
            return Vec::new();
        };
        let events = crate::events::between(source, target, false);
        let is_event = |name: &str| events.as_ref().is_some_and(|it| it.names.contains(name));
        let of_side = |side: &Side, entry: Func| -> Vec<Blocker> {
            let functions = side.reachable_symbols(entry.0).into_iter().filter_map(|op| Func::of(side.module, op));
            functions.flat_map(|it| blockers(&self.dialects, side.module, it, is_event)).collect()
        };
        let mut all = of_side(source, function);
        all.extend(target.counterpart(source, function).into_iter().flat_map(|it| of_side(target, it)));
        all.sort_unstable();
        all.dedup_by(|later, earlier| later.name == earlier.name);
        all
    }

    pub(super) fn check_function(&self, source: &Side, target: &Side, function: Func) -> Checked {
        let judgement = self.judge_leniently(source, target, function);
        let input = judgement.input.as_ref().map(|input| NamedArgument::all(source.module, function, input));
        let named = |Call { function, input }: &Call| NamedCall {
            function: function.name(source.module).into(),
            input: NamedArgument::all(source.module, *function, input),
        };
        let calls =
            if let Setup::Calls(calls) = &judgement.setup { calls.iter().map(named).collect() } else { Vec::new() };
        let is_main = function.name(source.module) == "main";
        let not_called = if is_main { not_called(source, target, function) } else { Vec::new() };
        let parameters = function.signature(source.module).inputs.clone();
        Checked {
            input: input.unwrap_or_default(),
            parameters,
            calls,
            not_called,
            blockers: self.blockers(source, target, function, &judgement.outcome),
            ..Checked::new(Some(function), judgement)
        }
    }
}
