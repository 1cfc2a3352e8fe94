//! The stages of a search, and the recipes that each of them tries.

use std::collections::VecDeque;

use loopcheck_interp::{Argument, Input, Options, Style, Value};
use loopcheck_ir::Type;

use super::{Defined, Search};
use crate::inputs::boundaries::{self, Boundary};
use crate::inputs::deciding::{self, DecidingCell};
use crate::inputs::mixture::Floats;
use crate::inputs::parameters::is_array;
use crate::inputs::random::Random;
use crate::inputs::recipe::{EXTREMES, Filling, Recipe, STYLES};
use crate::jobs::Jobs;

/// The number of patterns for a function whose control flow may depend on its arguments.
const PATTERN_TRIALS: u64 = 32;

/// One deciding cell needs several contrasts, so its stage gets this many inputs even past its budget.
const LEAST_DECIDING_TRIALS: u64 = 6;

/// A stage that may be skipped is, once both sides have taken this much effort in all.
const TOTAL_EFFORT: u64 = 2_000_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Stage {
    /// Each style of cells once.
    Styles,
    /// Integers and sizes that make loops empty, reversed, or not divisible by a tile.
    Patterns,
    /// Variations of the inputs that got furthest, while a block of the source is unreached.
    SourceCoverage,
    /// Two inputs that hold special values of all kinds.
    DenseValues,
    Boundaries,
    /// Special values, a few kinds at a time.
    Values,
    /// Cells that only the source reads, as deciding cells.
    UnreadCells,
    /// Other cells as deciding cells, since the reads of tensors and vectors are not followed.
    SampledCells,
    TargetCoverage,
    Done,
}

impl Stage {
    pub(super) fn next(self) -> Self {
        use Stage::*;
        let order =
            [Patterns, SourceCoverage, DenseValues, Boundaries, Values, UnreadCells, SampledCells, TargetCoverage];
        order.into_iter().find(|&stage| stage > self).unwrap_or(Done)
    }

    /// The most inputs, and the effort of both sides after which the stage tries no further one.
    fn budget(self) -> (u64, u64) {
        match self {
            Self::Styles => (u64::MAX, 1_000_000_000),
            Self::Patterns => (u64::MAX, 100_000_000),
            Self::SourceCoverage => (600, 40_000_000),
            Self::DenseValues => (2, 1_000_000_000),
            Self::Boundaries => (400, 20_000_000),
            Self::Values => (400, 8_000_000),
            Self::UnreadCells => (128, 100_000_000),
            Self::SampledCells => (96, 2_000_000),
            Self::TargetCoverage => (100, 5_000_000),
            Self::Done => (0, 0),
        }
    }
}

impl Search<'_> {
    fn can_vary(&self) -> bool {
        !self.parameters.free.is_empty() || self.has_events
    }

    pub(super) fn begin(&mut self, stage: Stage) {
        self.planned = match stage {
            _ if self.spent > TOTAL_EFFORT => VecDeque::new(),
            Stage::Patterns => self.patterns(),
            Stage::SourceCoverage => self.whole_tiles().into_iter().collect(),
            Stage::UnreadCells => self.deciding(self.unread_cells()),
            Stage::SampledCells => self.deciding(self.sampled_cells()),
            _ => VecDeque::new(),
        };
        if stage == Stage::Boundaries && !self.parameters.extents.is_empty() {
            self.boundaries = boundaries::all(&self.constants.extents, &self.parameters.extents).into();
        }
        (self.stage, self.stage_start) = (stage, (self.tried, self.spent));
    }

    fn patterns(&self) -> VecDeque<Recipe> {
        let parameters = &self.parameters;
        let has_cells = parameters.free.iter().any(|&at| parameters.types[at].int_width().is_none());
        let uniform = |style: Style| Recipe { filling: Filling::Styled(style), ..Recipe::numbered(parameters, 0) };
        let last = match () {
            _ if parameters.may_steer() => PATTERN_TRIALS,
            _ if self.has_events => PATTERN_TRIALS / 2,
            _ => 0,
        };
        let numbered = (self.tried..last).map(|seed| Recipe::numbered(parameters, seed));
        EXTREMES.into_iter().filter(|_| has_cells).map(uniform).chain(numbered).collect()
    }

    /// Tiled loops without a remainder are defined only if their steps divide the sizes.
    fn whole_tiles(&self) -> Option<Recipe> {
        let size = self.constants.multiple_of_steps.filter(|_| !self.parameters.extents.is_empty())?;
        let mut recipe = Recipe::numbered(&self.parameters, 0);
        self.parameters.extents.iter().for_each(|&extent| recipe.set(extent, size));
        Some(recipe)
    }

    /// The input of the first defined recipe, with the options to run it under.
    fn first_defined(&self) -> Option<(Input, Options)> {
        let recipe = &self.defined.first()?.recipe;
        let sizes = self.parameters.sizes(&recipe.sizes, recipe.seed);
        let (input, globals) = self.parameters.input(recipe, &sizes, &self.constants);
        Some((input, Options { seed: recipe.seed, globals, ..self.options.clone() }))
    }

    /// Each array argument that is ours to choose, with its number of cells in the first defined recipe.
    fn arrays(&self) -> Vec<(usize, usize)> {
        let Some(Defined { recipe, .. }) = self.defined.first() else { return Vec::new() };
        let sizes = self.parameters.sizes(&recipe.sizes, recipe.seed);
        let arrays = self.parameters.free.iter().filter(|&&at| is_array(self.parameters.types[at]));
        arrays.map(|&at| (at, sizes.of(at).iter().product())).filter(|&(_, count)| count > 1).collect()
    }

    fn unread_cells(&self) -> Vec<(usize, usize)> {
        let is_affordable = self.defined.first().is_some_and(|it| it.ops < Stage::UnreadCells.budget().1 / 4);
        let has_buffers = self.parameters.free.iter().any(|&at| self.parameters.types[at].as_memref().is_some());
        let Some(target) = self.target.as_ref().filter(|_| is_affordable && has_buffers) else { return Vec::new() };
        let Some((input, options)) = self.first_defined() else { return Vec::new() };
        let jobs = if self.cost.is_high() { &self.jobs } else { &Jobs::default() };
        let reads = jobs.map(vec![&self.source, target], |_, it| it.program.cells_read(it.function, &input, &options));
        let (ours, theirs) = (&reads[0], &reads[1]);
        let mut unread = Vec::new();
        for (position, argument) in input.iter().enumerate().filter(|(at, _)| self.parameters.free.contains(at)) {
            // With gaps in its layout, the cells of an allocation are not those of the argument.
            let Argument::Value(Value::Array(array)) = argument else { continue };
            let Some(read) = ours.get(&position).filter(|read| read.len() == array.len()) else { continue };
            let is_unread =
                |&cell: &usize| read[cell] && theirs.get(&position).and_then(|it| it.get(cell)) != Some(&true);
            unread.extend((0..read.len()).filter(is_unread).map(|cell| (position, cell)));
        }
        deciding::sample(&unread).take(12).collect()
    }

    fn sampled_cells(&self) -> Vec<(usize, usize)> {
        let sampled = |(position, count): (usize, usize)| {
            let cells: Vec<usize> = (0..count).collect();
            Vec::from_iter(deciding::sample(&cells).enumerate().map(|(turn, cell)| (turn, (position, cell))))
        };
        let mut cells: Vec<_> = self.arrays().into_iter().flat_map(sampled).collect();
        cells.sort_by_key(|&(turn, _)| turn);
        cells.into_iter().map(|(_, cell)| cell).collect()
    }

    /// Gives the first of `cells` every contrast soon, and the later ones the first contrasts.
    fn deciding(&self, cells: Vec<(usize, usize)>) -> VecDeque<Recipe> {
        let Some(Defined { recipe, .. }) = self.defined.first() else { return VecDeque::new() };
        let mut all = Vec::new();
        for (turn, &(argument, cell)) in cells.iter().enumerate() {
            let contrasts = deciding::contrasts(&self.constants.indices).enumerate();
            all.extend(
                contrasts
                    .map(|(rank, contrast)| ((turn + 1) * (rank / 2 + 1), DecidingCell { argument, cell, contrast })),
            );
        }
        all.sort_by_key(|&(priority, _)| priority);
        all.into_iter().map(|(_, cell)| Recipe { filling: Filling::Deciding(cell), ..recipe.clone() }).collect()
    }

    fn boundary(&mut self, seed: u64) -> Option<(Recipe, Boundary)> {
        loop {
            let boundary = self.boundaries.pop_front()?;
            if self.too_large.get(&boundary.extents()).is_none_or(|&volume| boundary.volume() < volume) {
                // The styles take turns, but not that of 0 to 3, in which a misplaced cell often goes unseen.
                let filling = Filling::Styled(STYLES[seed as usize / 4 % 3]);
                let defined = Recipe { filling, ..self.defined.first()?.recipe.clone() };
                return Some((boundary.applied_to(&defined, &self.parameters.extents, seed), boundary));
            }
        }
    }

    fn mixed(&self, seed: u64) -> Recipe {
        let (mut random, types) = (Random::new(!seed), &self.parameters.types);
        let is_dense = self.stage == Stage::DenseValues;
        // Of two recipes the cheaper is taken, unless it hardly runs anything.
        let least_ops = self.defined.first().map_or(0, |first| first.ops / 8);
        let base = match &self.defined[..] {
            [] => &self.parents[0],
            [first, ..] if is_dense || random.one_in(2) => &first.recipe,
            all => {
                let candidates = [(); 2].map(|()| &all[random.below(all.len())]);
                &candidates.into_iter().min_by_key(|it| (it.ops < least_ops, it.ops)).expect("two candidates").recipe
            }
        };
        let is_mixed = |&at: &usize| types[at].int_width().is_some_and(|width| width <= 64) && self.overruns[at] < 3;
        let share = random.pick(&[1, 1, 2, 4]);
        let candidates = self.parameters.free.iter().copied().filter(is_mixed);
        let integers: Vec<_> = candidates.filter(|_| !is_dense && random.one_in(share)).collect();
        let may_be_large =
            |at: &&usize| types[**at].scalar() == Type::Index && (is_array(types[**at]) || integers.contains(at));
        let indices: Vec<usize> = self.parameters.free.iter().filter(may_be_large).copied().collect();
        let large_index = (!is_dense && !indices.is_empty() && random.one_in(2)).then(|| random.pick(&indices));
        let is_non_finite = if is_dense { self.tried > self.stage_start.0 } else { random.one_in(3) };
        let floats = if is_non_finite { Floats::NonFinite } else { Floats::Finite };
        Recipe { filling: Filling::Mixed { floats, is_dense, integers, large_index }, seed, ..base.clone() }
    }

    /// The next recipe of this stage, with the boundary that it tries.
    pub(super) fn next_recipe(&mut self) -> Option<(Recipe, Option<Boundary>)> {
        let ((most_trials, effort), (tried, spent)) = (self.stage.budget(), self.stage_start);
        let lacks_target = self.target_coverage.as_ref().is_some_and(|it| !it.is_complete());
        // A loop of the target that has not run yet is the likeliest place of a fault, so it is worth more.
        let effort = if self.stage == Stage::Boundaries && lacks_target { 4 * effort } else { effort };
        // However costly a function is, it gets one input of ordinary values and one of special values.
        let is_spent = match self.stage {
            Stage::Styles | Stage::DenseValues => self.spent - spent > effort,
            Stage::Patterns => self.spent > effort,
            _ if self.spent > TOTAL_EFFORT => true,
            Stage::UnreadCells | Stage::SampledCells if self.tried - tried < LEAST_DECIDING_TRIALS => false,
            _ => self.spent - spent > effort,
        };
        if self.tried - tried >= most_trials || is_spent {
            return None;
        }
        let seed = PATTERN_TRIALS + self.tried;
        let varied = || Recipe::varied(&self.parents, &self.parameters.extents, &self.constants.indices, seed);
        let recipe = match self.stage {
            Stage::SourceCoverage => {
                let is_needed = self.can_vary() && !(self.is_any_defined && self.source_coverage.is_complete());
                is_needed.then(|| self.planned.pop_front().unwrap_or_else(varied))
            }
            Stage::TargetCoverage => (self.can_vary() && lacks_target).then(varied),
            Stage::DenseValues | Stage::Values => (!self.parameters.free.is_empty()).then(|| self.mixed(seed)),
            Stage::Boundaries => return self.boundary(seed).map(|(recipe, boundary)| (recipe, Some(boundary))),
            _ => self.planned.pop_front(),
        };
        recipe.map(|recipe| (recipe, None))
    }
}
