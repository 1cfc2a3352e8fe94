//! The inputs with small sizes that a proof starts from. Each dynamic size and each pinned argument varies by itself.

use loopcheck_interp::{Stop, Style};

use super::attempt::Attempt;
use super::{Search, Stage, Trial};
use crate::inputs::parameters::Extent;
use crate::inputs::random::Random;
use crate::inputs::recipe::{Filling, Recipe};

/// All combinations are taken if there are at most this many, and otherwise a seeded sample.
const MOST_POINTS: usize = 256;

/// For one, two and three extents, the number of values of each. More extents go from 0 to 3.
const VALUES: [usize; 3] = [18, 10, 6];

/// An odd seed leaves gaps in dynamic layouts. This one gives unranked arguments the rank that 0 does.
const SEED_WITH_GAPS: u64 = 5;

/// The values of some extents, and a seed.
pub(crate) struct Point(Vec<(Extent, i64)>, u64);

impl Search<'_> {
    /// The smallest points come first. `pinned` has the positions of integer arguments.
    pub fn grid(&self, pinned: &[usize], has_layouts: bool) -> Vec<Point> {
        let is_dimension = |extent: &Extent| matches!(extent, Extent::Dimension(_));
        let dimensions = self.parameters.extents.iter().copied().filter(is_dimension);
        let extents = Vec::from_iter(pinned.iter().map(|&position| Extent::Argument(position)).chain(dimensions));
        let count = VALUES.get(extents.len().saturating_sub(1)).copied().unwrap_or(4);
        let mut points: Vec<Vec<usize>> =
            match count.checked_pow(extents.len() as u32).filter(|&all| all <= MOST_POINTS) {
                Some(all) => {
                    let digits =
                        |number: usize| (0..extents.len() as u32).map(move |at| number / count.pow(at) % count);
                    (0..all).map(|number| digits(number).collect()).collect()
                }
                None => {
                    let mut random = Random::new(0);
                    (0..MOST_POINTS).map(|_| extents.iter().map(|_| random.below(count)).collect()).collect()
                }
            };
        points.sort_by_key(|point| point.iter().max().copied());
        let seeds = &[0, SEED_WITH_GAPS][..1 + usize::from(has_layouts)];
        let values =
            |point: &[usize]| extents.iter().zip(point).map(|(&extent, &value)| (extent, value as i64)).collect();
        points.iter().flat_map(|point| seeds.iter().map(|&seed| Point(values(point), seed))).collect()
    }

    /// Runs the source at `point`. If it has UB, it runs again on small numbers, which can serve as subscripts.
    pub fn trial_at(&self, Point(values, seed): &Point, fuel: u64) -> Trial {
        let run = |style, integer: Option<i64>| {
            let mut recipe =
                Recipe { filling: Filling::Styled(style), seed: *seed, ..Recipe::numbered(&self.parameters, 0) };
            integer.into_iter().for_each(|integer| recipe.integers.fill(integer));
            values.iter().for_each(|&(extent, value)| recipe.set(extent, value));
            let attempt = Attempt { sizes: self.parameters.sizes(&recipe.sizes, *seed), recipe, fuel };
            let ((input, globals), execution) = self.run_source(&attempt);
            Trial { input, globals, seed: *seed, stage: Stage::Patterns, has_special_values: false, execution }
        };
        let first = run(Style::Fractions, None);
        if matches!(first.execution.stop, Some(Stop::Ub(_))) { run(Style::Tiny, Some(1)) } else { first }
    }
}
