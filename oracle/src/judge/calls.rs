//! Compares sequences of calls, since a private global is observed only by a later call that reads it.

use std::sync::Arc;

use loopcheck_interp::{Execution, GlobalValues, Input, Options};
use loopcheck_ir::dialect::func::Func;
use rustc_hash::FxHashSet;

use super::refinement::Pair;
use super::{Comparison, is_comparable};
use crate::globals::names_among;
use crate::inputs::{Random, Search, Stage};
use crate::outcome::{Call, Outcome, Setup};
use crate::side::{Entry, Side};
use crate::verdict::Class;

/// At most this many other functions take part in the sequences of one function, each with this many inputs.
const PARTNERS: usize = 8;
const INPUTS: usize = 16;

const SEQUENCES: usize = 200;
const LONGEST_SEQUENCE: usize = 6;

/// No further sequence is tried once the source has executed this many ops in them. They run with exact floats, which is
/// slow, so a call that needs more than this takes part in none.
const EFFORT: u64 = 20_000_000;

/// A function of both sides, with inputs on which they agree in a first call.
struct Callee<'a> {
    pair: Pair<'a>,
    inputs: Vec<(Input, u64)>,
}

/// The names of the private, mutable globals that `function` may use.
fn state_of<'m>(side: &Side<'m>, function: Func) -> FxHashSet<&'m str> {
    let is_state = |name: &&str| side.globals().get(*name).is_some_and(|it| it.is_mutable && !it.is_public);
    names_among(side.module, &side.reachable_symbols(function.0)).filter(is_state).collect()
}

fn keep_state(entry: &Entry, execution: &Execution, state: &mut Arc<GlobalValues>) {
    let is_mutable = |name: &str| entry.program.declared_global(name).is_some_and(|it| it.is_mutable);
    let written = execution.globals.iter().filter(|global| is_mutable(&global.name));
    Arc::make_mut(state).extend(written.map(|global| (global.name.clone(), global.clone())));
}

impl<'a> Comparison<'a> {
    /// The judged function, and the public ones that share state with it on either side.
    fn callees(&self, source: &'a Side, target: &'a Side) -> Vec<Callee<'a>> {
        let own = [self.pair.source.function, self.pair.target.function];
        let [ours, theirs] = [state_of(source, own[0]), state_of(target, own[1])];
        if ours.is_empty() && theirs.is_empty() {
            return Vec::new();
        }
        let is_partner = |&[before, after]: &[Func; 2]| {
            let shares = !ours.is_disjoint(&state_of(source, before)) || !theirs.is_disjoint(&state_of(target, after));
            before != own[0] && source.module.is_public(before.0) && target.module.is_public(after.0) && shares
        };
        // A `@main` is the whole program, so no other function is called before or after it.
        let others = source.module.defined_functions().into_iter().filter(|_| own[0].name(source.module) != "main");
        let others = others.filter_map(|it| Some([it, target.counterpart(source, it)?])).filter(is_partner);
        let others = others.filter(|&[before, after]| is_comparable(source, before, target, after)).take(PARTNERS);
        [own].into_iter().chain(others).map(|functions| self.callee(source, target, functions)).collect()
    }

    fn callee(&self, source: &'a Side, target: &'a Side, [before, after]: [Func; 2]) -> Callee<'a> {
        let pair = Pair { source: Entry::new(source, before), target: Entry::new(target, after), ..self.pair.clone() };
        let options = Options { fuel: self.options.fuel.min(EFFORT), ..self.options.clone() };
        let trials = Search::new((source, before), None, &self.oracle.inputs, &options).into_iter().flatten();
        let defined =
            trials.take_while(|it| it.stage <= Stage::SourceCoverage).filter(|it| it.execution.stop.is_none());
        let agreeing = defined.take(INPUTS).filter(|trial| {
            let options = pair.target_options(&trial.execution, &Options { seed: trial.seed, ..options.clone() });
            let after = pair.target.run(&trial.input, &options);
            let failure = pair.failed_refinement(&trial.input, &trial.execution, &after, &options);
            failure.is_none_or(|it| it.verdict().class() == Class::Clean)
        });
        let inputs = agreeing.map(|trial| (Arc::unwrap_or_clone(trial.input), trial.seed)).collect();
        Callee { pair, inputs }
    }

    /// Records the first sequence of calls that shows a finding.
    pub(super) fn try_sequences(&mut self, source: &'a Side, target: &'a Side) {
        let mut callees = self.callees(source, target);
        if callees.first().is_none_or(|own| own.inputs.is_empty()) {
            return;
        }
        callees.retain(|callee| !callee.inputs.is_empty());
        let has_choices = callees.len() > 1 || callees[0].inputs.len() > 1;
        let (mut random, mut spent) = (Random::new(0), 0);
        for number in 0..if has_choices { SEQUENCES } else { 1 } {
            // Short sequences come first, since they are easier to follow.
            let length = if has_choices { 2 + number * (LONGEST_SEQUENCE - 1) / SEQUENCES } else { LONGEST_SEQUENCE };
            let mut order: Vec<usize> = (0..length).map(|_| random.below(callees.len())).collect();
            order[random.below(length)] = 0;
            let calls: Vec<_> =
                order.iter().map(|&it| (&callees[it], random.below(callees[it].inputs.len()))).collect();
            if let Some((outcome, failing)) = self.failed_sequence(&calls, &mut spent) {
                // A fault that shows before the judged function is called belongs to another.
                if order[..=failing].contains(&0) {
                    let call = |&(callee, input): &(&Callee, usize)| Call {
                        function: callee.pair.source.function,
                        input: callee.inputs[input].0.clone(),
                    };
                    self.judgement.setup = Setup::Calls(calls[..=failing].iter().map(call).collect());
                    (self.judgement.outcome, self.judgement.input) = (outcome, None);
                    return;
                }
            }
            if spent > EFFORT {
                return;
            }
        }
    }

    /// The finding, and the position of the call that shows it.
    fn failed_sequence(&self, calls: &[(&Callee, usize)], spent: &mut u64) -> Option<(Outcome, usize)> {
        let (mut ours, mut theirs) = (Arc::default(), Arc::default());
        for (position, &(callee, input)) in calls.iter().enumerate() {
            let (mut pair, (input, seed)) = (callee.pair.clone(), &callee.inputs[input]);
            (pair.source.globals, pair.target.globals) = (Some(Arc::clone(&ours)), Some(Arc::clone(&theirs)));
            // Residues must be kept from call to call, or rounding in one would look like a fault in the next.
            let fuel = self.options.fuel.min(EFFORT);
            let options = Options { seed: *seed, exact_floats: true, fuel, ..self.options.clone() };
            let before = pair.source.run(input, &options);
            *spent += before.ops_executed;
            if before.stop.is_some() || before.unspecified.is_some() {
                return None;
            }
            let options = pair.target_options(&before, &options);
            let after = pair.target.run(input, &options);
            match pair.failed_refinement(input, &before, &after, &options) {
                Some(outcome) if outcome.verdict().class() == Class::Finding => return Some((outcome, position)),
                Some(outcome) if outcome.verdict().class() != Class::Clean => return None,
                _ if before.rounding.part_from(&after.rounding) || before.rounding_is_free => return None,
                // The last digits of the state may now differ, and the next call would not know why.
                _ if before.used_approximate_function && before.globals != after.globals => return None,
                _ => {}
            }
            keep_state(&pair.source, &before, &mut ours);
            keep_state(&pair.target, &after, &mut theirs);
        }
        None
    }
}
