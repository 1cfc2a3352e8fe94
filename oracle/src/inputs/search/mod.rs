//! Chooses the inputs for one function, stage by stage, from how it ran on earlier ones.
//!
//! Each stage has a budget of [effort](Execution::effort), so a cheap function gets hundreds of inputs and a costly one a few.

mod ahead;
mod attempt;
mod grid;
mod stages;

use std::collections::VecDeque;
use std::sync::Arc;

use loopcheck_interp::{Execution, GlobalValues, Input, Options, Stop, Ub};
use loopcheck_ir::dialect::func::Func;
use rustc_hash::FxHashMap;

use self::ahead::Cost;
pub(crate) use self::ahead::RunsAhead;
use self::attempt::{Attempt, Generated};
pub(crate) use self::stages::Stage;
use super::boundaries::Boundary;
use super::constants::{Constants, Mentioned};
use super::coverage::Coverage;
use super::parameters::{Extent, Parameters};
use super::recipe::{Filling, Recipe, STYLES};
use super::sizes::Sizes;
use super::{InputError, InputOptions};
use crate::globals::shared_globals;
use crate::jobs::Jobs;
use crate::side::{Entry, Side};

/// The effort of starting a run, and that of making, passing and comparing one cell.
const RUN_EFFORT: u64 = 1000;
const CELL_EFFORT: u64 = 10;

/// After the first defined input, another may take eight times as many ops, plus these.
const SPARE_FUEL: u64 = 2_000_000;

/// As `SPARE_FUEL`, for an input whose integers are likely to be huge.
const SPARE_FUEL_OF_VALUES: u64 = 50_000;

/// A [brief](InputOptions::is_brief) search that has a defined input ends after this much effort.
const BRIEF_EFFORT: u64 = 60_000_000;

/// One input, with the source's run on it.
pub(crate) struct Trial {
    pub input: Arc<Input>,
    pub globals: Option<Arc<GlobalValues>>,
    /// For [`Options::seed`].
    pub seed: u64,
    pub stage: Stage,
    /// Whether its floats are not exact, and its integers may be far from any that a caller would pass. The stage does not
    /// tell, since the last one varies the inputs of all others.
    pub has_special_values: bool,
    pub execution: Execution,
}

/// A recipe on which the source ran to its end.
#[derive(Clone)]
struct Defined {
    recipe: Recipe,
    ops: u64,
}

#[derive(Clone)]
pub(crate) struct Search<'a> {
    source: Entry<'a>,
    target: Option<Entry<'a>>,
    parameters: Arc<Parameters>,
    constants: Arc<Constants>,
    options: Options,
    /// The cores for the runs that go into planning a stage.
    pub jobs: Jobs,
    pub source_coverage: Coverage<'a>,
    pub target_coverage: Option<Coverage<'a>>,
    stage: Stage,
    /// The recipes that this stage has still to try.
    planned: VecDeque<Recipe>,
    boundaries: VecDeque<Boundary>,
    /// The recipes that entered a block which no earlier one had.
    parents: Vec<Recipe>,
    latest: Option<Recipe>,
    /// The defined recipes of the first stages, whose integers and sizes the later ones use again.
    defined: Vec<Defined>,
    /// For some sets of extents, a volume at which the source ran out of fuel or memory.
    too_large: FxHashMap<Vec<Extent>, i64>,
    /// By argument, how often the source ran out of fuel or memory when it had a special value.
    overruns: Vec<u32>,
    is_brief: bool,
    has_events: bool,
    is_any_defined: bool,
    met_unsupported: bool,
    tried: u64,
    spent: u64,
    cost: Cost,
    /// `tried` and `spent` when the stage began.
    stage_start: (u64, u64),
}

impl<'a> Search<'a> {
    /// Without a target, no input sets a global.
    pub fn new(
        (source, function): (&'a Side, Func),
        target: Option<(&'a Side, Func)>,
        inputs: &InputOptions,
        options: &Options,
    ) -> Result<Self, InputError> {
        let symbols = source.reachable_symbols(function.0);
        let other = target.map(|(side, function)| (side, side.reachable_symbols(function.0)));
        // `@main` runs first, so its globals hold what they declare.
        let globals = other.as_ref().filter(|_| function.name(source.module) != "main");
        let globals = globals.map(|(side, theirs)| shared_globals((source, &symbols), (side, theirs)));
        let is_used = |position: usize| {
            let uses = |(side, function): (&Side, Func)| {
                function
                    .body(side.module)
                    .is_some_and(|body| side.module.is_used(side.module.arguments(body)[position]))
            };
            uses((source, function)) || target.is_some_and(uses)
        };
        let parameters = Parameters::new(source.module, function, is_used, globals.unwrap_or_default(), inputs)?;
        if parameters.sizes(&[1], 1).cells() > options.max_elements / 8 {
            return Err(InputError::OverMemoryLimit);
        }
        // The loops and the constants of an adapter are not the target's.
        let other = other.map(|(side, symbols)| (side, symbols[usize::from(side.adapter.is_some())..].to_vec()));
        let in_target = other.as_ref().map(|(side, symbols)| Mentioned::of(side.module, symbols));
        let styles = if parameters.free.is_empty() { 1 } else { STYLES.len() as u64 };
        Ok(Self {
            source: Entry::new(source, function),
            target: target.map(|(side, function)| Entry::new(side, function)),
            constants: Constants::of(&Mentioned::of(source.module, &symbols), &in_target.unwrap_or_default()).into(),
            jobs: Jobs::default(),
            options: options.clone(),
            source_coverage: Coverage::new(source.module, &symbols),
            target_coverage: other.map(|(side, symbols)| Coverage::with_repeats(side.module, &symbols)),
            stage: Stage::Styles,
            planned: (0..styles).map(|seed| Recipe::numbered(&parameters, seed)).collect(),
            boundaries: VecDeque::new(),
            parents: Vec::new(),
            latest: None,
            defined: Vec::new(),
            too_large: FxHashMap::default(),
            overruns: vec![0; parameters.types.len()],
            parameters: Arc::new(parameters),
            is_brief: inputs.is_brief,
            has_events: false,
            is_any_defined: false,
            met_unsupported: false,
            tried: 0,
            spent: 0,
            cost: Cost::default(),
            stage_start: (0, 0),
        })
    }

    /// Learns from the target's run on the latest trial. `other_effort` went into comparing the two.
    pub fn note_target(&mut self, execution: &Execution, other_effort: u64) {
        self.spent += execution.effort + other_effort + RUN_EFFORT;
        (self.cost.target_effort, self.cost.comparison_effort) = (execution.effort + RUN_EFFORT, other_effort);
        self.cost.most_target_ops = self.cost.most_target_ops.max(Some(execution.ops_executed));
        if self.target_coverage.as_mut().is_some_and(|coverage| coverage.add(execution)) {
            self.parents.extend(self.latest.take());
        }
    }

    /// The next input, with the source's run on it. `ahead` may have made that run already.
    pub fn next_trial(&mut self, ahead: Option<&mut RunsAhead<'_, 'a>>) -> Option<Trial> {
        let (mut attempt, boundary) = self.next_attempt()?;
        let trial = self.attempt(&mut attempt, ahead);
        self.latest = None;
        let recipe = if trial.execution.stop.is_none() { attempt.defined_recipe() } else { attempt.recipe };
        self.learn(recipe, boundary, &trial.execution);
        Some(trial)
    }

    fn next_attempt(&mut self) -> Option<(Attempt, Option<Boundary>)> {
        // Ten times as much goes into finding any input on which the source is defined.
        let is_spent = self.is_brief && self.spent > BRIEF_EFFORT * if self.is_any_defined { 1 } else { 10 };
        while self.stage != Stage::Done && !is_spent {
            let Some((recipe, boundary)) = self.next_recipe() else {
                // The function cannot be cleared, and no pattern got past what is unsupported to show a fault.
                let is_hopeless = self.stage >= Stage::Patterns && self.met_unsupported && !self.is_any_defined;
                self.begin(if is_hopeless { Stage::Done } else { self.stage.next() });
                continue;
            };
            let (sizes, mut fuel) = (self.parameters.sizes(&recipe.sizes, recipe.seed), self.options.fuel);
            if let (Stage::Values, Some(most)) = (self.stage, self.defined.iter().map(|it| it.ops).max()) {
                fuel = fuel.min(2 * most + SPARE_FUEL_OF_VALUES);
            }
            return Some((Attempt { recipe, sizes, fuel }, boundary));
        }
        None
    }

    fn run_source(&self, attempt: &Attempt) -> (Generated, Execution) {
        let input = attempt.input(&self.parameters, &self.constants);
        let execution = attempt.run(&self.source, &input, &self.options, attempt.fuel);
        (input, execution)
    }

    /// Runs the source, and repeats the run with other sizes for as long as those may make it defined.
    fn attempt(&mut self, attempt: &mut Attempt, mut ahead: Option<&mut RunsAhead<'_, 'a>>) -> Trial {
        let seed = attempt.recipe.seed;
        // Shapes that do not match are mended in two ways: all alike, or one argument at a time.
        let adjust = |sizes: &mut Sizes, ub: &Ub| match ub {
            Ub::ShapeMismatch(found, expected) if seed % 2 == 1 && sizes.fit(found, expected) => true,
            // A failed assertion is worth comparing in itself.
            Ub::AssertionFailed(_) => false,
            _ => sizes.adjust(ub),
        };
        let mut attempts_left = 8 + 8 * self.parameters.types.len();
        loop {
            let ((input, globals), execution) = match &mut ahead {
                Some(ahead) => ahead.run_source(self, attempt),
                None => self.run_source(attempt),
            };
            let cells = attempt.sizes.cells() as u64;
            let (cost, effort) = (execution.ops_executed + cells, execution.effort + cells * CELL_EFFORT + RUN_EFFORT);
            self.spent += effort;
            attempts_left -= 1;
            match &execution.stop {
                Some(Stop::Ub(report)) if attempts_left > 0 && adjust(&mut attempt.sizes, &report.ub) => continue,
                // Later trials only vary the first, and a huge bound among them must not take long.
                None if !self.is_any_defined => self.options.fuel = self.options.fuel.min(cost * 8 + SPARE_FUEL),
                Some(Stop::OutOf(..)) if self.stage <= Stage::Patterns && !self.is_any_defined => {
                    self.options.fuel = self.options.fuel.min(SPARE_FUEL);
                }
                _ => {}
            }
            if execution.stop.is_none() {
                (self.cost.source_ops, self.cost.source_effort) = (execution.ops_executed, effort);
            }
            let has_special_values = !matches!(attempt.recipe.filling, Filling::Styled(_));
            return Trial { input, globals, seed, stage: self.stage, has_special_values, execution };
        }
    }

    fn learn(&mut self, recipe: Recipe, boundary: Option<Boundary>, execution: &Execution) {
        self.tried += 1;
        self.has_events |= execution.output.iter().any(|printed| printed.is_event);
        match (&execution.stop, boundary, &recipe.filling) {
            (Some(Stop::OutOf(..)), Some(boundary), _) => {
                _ = self.too_large.insert(boundary.extents(), boundary.volume())
            }
            (Some(Stop::OutOf(..)), _, Filling::Mixed { integers, .. }) => {
                integers.iter().for_each(|&at| self.overruns[at] += if integers.len() == 1 { 3 } else { 1 });
            }
            (None, _, Filling::Mixed { integers, large_index, .. }) => {
                // An argument that was huge and did no harm steers no loop.
                let cleared = integers.iter().filter(|&&at| *large_index == Some(at));
                cleared.for_each(|&at| self.overruns[at] = self.overruns[at].saturating_sub(1));
            }
            _ => {}
        }
        let is_defined = execution.stop.is_none();
        let is_new = self.source_coverage.add(execution) || is_defined && !self.is_any_defined;
        if is_defined && (self.stage <= Stage::Patterns || is_new) {
            // The first is the model for boundaries and deciding cells, so it must be one that runs the loops.
            let defined = Defined { recipe: recipe.clone(), ops: execution.ops_executed };
            let is_better = is_new && self.defined.first().is_some_and(|first| first.ops < defined.ops);
            self.defined.insert(if is_better { 0 } else { self.defined.len() }, defined);
        }
        self.is_any_defined |= is_defined;
        match is_new || self.parents.is_empty() {
            true => self.parents.push(recipe),
            false => self.latest = Some(recipe),
        }
        self.met_unsupported |= matches!(execution.stop, Some(Stop::Unsupported(..)));
    }
}

impl Iterator for Search<'_> {
    type Item = Trial;

    fn next(&mut self) -> Option<Trial> {
        self.next_trial(None)
    }
}
