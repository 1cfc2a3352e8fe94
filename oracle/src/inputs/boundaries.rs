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

/// Gives `value` to some extents.
pub(super) struct Boundary {
    pub value: i64,
    pub extents: Vec<Extent>,
}

/// The most promising first: two whole tiles and a remainder, on one extent at a time.
pub(super) fn all(constants: &[i64], extents: &[Extent]) -> Vec<Boundary> {
    let (constants, mut random) = (&constants[..constants.len().min(CONSTANTS)], Random::new(0));
    let single = |value: i64| {
        let rotated = extents.iter().cycle().skip(value as usize).take(extents.len().min(SINGLE_EXTENTS));
        rotated.map(move |&extent| Boundary { value, extents: vec![extent] })
    };
    let together = |value: i64| (extents.len() > 1).then(|| Boundary { value, extents: extents.to_vec() });
    let mut found = Vec::new();
    found.extend(constants.iter().flat_map(|&it| single(2 * it + 1)));
    for nudge in [0, 1, -1] {
        found.extend(constants.iter().flat_map(|&it| single(it + nudge).chain(together(it + nudge))));
    }
    for &constant in constants {
        found.extend(together(2 * constant + 1));
        for _ in 2..extents.len().min(SINGLE_EXTENTS) {
            let value = constant * random.pick(&[1, 2, 3]) + random.pick(&[0, 1, -1]);
            found.push(Boundary { value, extents: vec![random.pick(extents), random.pick(extents)] });
        }
        found.extend(single(2 * constant).chain(single(3 * constant - 1)));
    }
    found
}

impl Boundary {
    /// `defined` is a recipe on which the source is defined. Every other trial keeps its integers, since an argument
    /// may be a step or a subscript that only a few values suit.
    pub fn applied_to(&self, defined: &Recipe, all: &[Extent], seed: u64) -> Recipe {
        let mut recipe = Recipe { seed, ..defined.clone() };
        let shrinks = |extent: &&Extent| matches!(extent, Extent::Dimension(_)) || seed % 4 < 2;
        for (&extent, &small) in all.iter().filter(shrinks).zip(SMALL.iter().cycle()) {
            recipe.set(extent, small);
        }
        self.extents.iter().for_each(|&extent| recipe.set(extent, self.value));
        recipe
    }
}
