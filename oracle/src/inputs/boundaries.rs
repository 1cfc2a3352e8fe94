//! Sizes and loop bounds next to the constants of the programs, where a tile, a vector or a counter runs out.

use super::parameters::Extent;
use super::random::Random;
use super::recipe::Recipe;

/// Only this many constants are tried.
const CONSTANTS: usize = 24;

/// With more extents than this, each constant is tried alone on only this many.
const SINGLE_EXTENTS: usize = 8;

/// What the other extents get. They are small to keep the run short, and a loop over any of them still repeats.
const SMALL: [i64; 4] = [3, 2, 4, 5];

/// Beside a value above this, the other extents are smaller still, and one tile and a remainder must do.
const LARGE: i64 = 4096;
const SMALLER: [i64; 4] = [1, 2, 1, 1];

/// Gives values to some extents.
#[derive(Clone)]
pub(super) struct Boundary(Vec<(Extent, i64)>);

/// The most promising first: two whole tiles and a remainder, on one extent at a time.
pub(super) fn all(constants: &[i64], extents: &[Extent]) -> Vec<Boundary> {
    let (constants, mut random) = (&constants[..constants.len().min(CONSTANTS)], Random::new(0));
    let single = |value: i64| {
        let rotated = extents.iter().cycle().skip(value as usize).take(extents.len().min(SINGLE_EXTENTS));
        rotated.map(move |&extent| Boundary(vec![(extent, value)]))
    };
    let together = |value: i64| (extents.len() > 1).then(|| Boundary(extents.iter().map(|&it| (it, value)).collect()));
    let mut found = Vec::new();
    found.extend(constants.iter().flat_map(|&it| single(if it > LARGE { it + 1 } else { 2 * it + 1 })));
    // Two loops may have been tiled by different sizes.
    let (first_constants, first_extents) = (constants.iter().take(3), extents.iter().take(4));
    for (at, &first) in first_extents.clone().enumerate() {
        for &second in first_extents.clone().skip(at + 1) {
            let values = first_constants.clone().flat_map(|a| first_constants.clone().map(move |b| (a + 1, b + 1)));
            let affordable = values.filter(|(a, b)| a * b <= 1 << 16);
            found.extend(affordable.map(|(a, b)| Boundary(vec![(first, a), (second, b)])));
        }
    }
    for nudge in [0, 1, -1] {
        found.extend(constants.iter().flat_map(|&it| single(it + nudge).chain(together(it + nudge))));
    }
    for &constant in constants {
        found.extend(together(2 * constant + 1));
        for _ in 2..extents.len().min(SINGLE_EXTENTS) {
            let value = constant * random.pick(&[1, 2, 3]) + random.pick(&[0, 1, -1]);
            found.push(Boundary(vec![(random.pick(extents), value), (random.pick(extents), value)]));
        }
        found.extend(single(2 * constant).chain(single(3 * constant - 1)));
    }
    found
}

impl Boundary {
    pub fn extents(&self) -> Vec<Extent> {
        self.0.iter().map(|&(extent, _)| extent).collect()
    }

    /// Of two boundaries with the same extents, that with the larger volume takes longer.
    pub fn volume(&self) -> i64 {
        self.0.iter().fold(1, |volume, &(_, value)| volume.saturating_mul(value))
    }

    /// `defined` is a recipe on which the source is defined. Half of the trials keep its integers, since an argument
    /// may be a step or a subscript that only a few values suit.
    pub fn applied_to(&self, defined: &Recipe, all: &[Extent], seed: u64) -> Recipe {
        let mut recipe = Recipe { seed, ..defined.clone() };
        let shrinks = |extent: &&Extent| matches!(extent, Extent::Dimension(_)) || seed % 4 < 2;
        let others = if self.0.iter().any(|&(_, value)| value > LARGE) { SMALLER } else { SMALL };
        for (&extent, &small) in all.iter().filter(shrinks).zip(others.iter().cycle()) {
            recipe.set(extent, small);
        }
        self.0.iter().for_each(|&(extent, value)| recipe.set(extent, value));
        recipe
    }
}
