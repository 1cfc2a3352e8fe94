//! What one input is made from, and how the next one to try is chosen.

use loopcheck_interp::Style;
use loopcheck_ir::Type;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

/// Per trial, what the integer arguments get in turn, and where dynamic sizes start.
const PATTERNS: &[(&[i64], usize)] = &[
    (&[7, 5, 6, 3], 7),
    (&[1, 11, 2, 13], 5),
    (&[8], 8),
    (&[2], 13),
    (&[0], 1),
    (&[1], 4),
    (&[0, 9, 1], 3),
    (&[5, 2, 3], 2),
    (&[-3, 4, 2], 6),
    (&[-2, -5], 0),
    (&[37, 3], 37),
    (&[0, 1, 2, 3, 4, 5], 16),
];

/// What later trials draw from. An `iN` argument may also get the ends of its range. An `index` does not: near
/// them any rewriting of a bound overflows, and no buffer is that large.
const POOL: &[i64] = &[0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 9, 10, 16, 17, -1, -2, -7];

pub(super) const STYLES: [Style; 4] = [Style::Fractions, Style::Signed, Style::Dominant, Style::Tiny];
pub(super) const EXTREMES: [Style; 3] = [Style::Lowest, Style::Highest, Style::NotANumber];

/// A constant of the function serves as a dynamic size only up to this.
const LARGEST_START: i64 = 1024;

#[derive(Clone)]
pub(super) struct Recipe {
    /// By argument; only those of integer type use theirs.
    pub integers: Vec<i64>,
    /// Where dynamic sizes start.
    pub start: usize,
    pub style: Style,
    pub seed: u64,
}

struct Random(ChaCha8Rng);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

impl Recipe {
    /// The recipe for trial number `seed`, which depends on nothing but the signature.
    pub fn numbered(types: &[Type], seed: u64) -> Self {
        let style = STYLES[seed as usize % STYLES.len()];
        if let Some(&(pattern, start)) = PATTERNS.get(seed as usize) {
            let mut values = pattern.iter().copied().cycle();
            let value = |ty: &Type| ty.int_width().and_then(|_| values.next()).unwrap_or(0);
            return Self { integers: types.iter().map(value).collect(), start, style, seed };
        }
        let mut random = Random(ChaCha8Rng::seed_from_u64(seed));
        let start = 1 + random.below(12);
        let value = |&ty: &Type| {
            let width = ty.int_width().filter(|width| ty != Type::Index && (1..=64).contains(width));
            match width.map(|width| (i64::MIN >> (64 - width), random.below(8))) {
                Some((smallest, 0)) => smallest,
                Some((smallest, 1)) => !smallest,
                _ => random.pick(POOL),
            }
        };
        Self { integers: types.iter().map(value).collect(), start, style, seed }
    }

    /// One of `parents`, with a few of its choices moved next to `constants` of the function or to each other.
    pub fn varied(parents: &[Self], types: &[Type], constants: &[i64], seed: u64) -> Self {
        let mut random = Random(ChaCha8Rng::seed_from_u64(seed));
        // The latest parent got furthest.
        let parent = if random.below(2) == 0 { parents.len() - 1 } else { random.below(parents.len()) };
        let mut recipe = Self { seed, ..parents[parent].clone() };
        let steering: Vec<usize> = (0..types.len()).filter(|&at| types[at].int_width().is_some()).collect();
        for _ in 0..=random.below(3) {
            let near = match random.below(4) {
                0 => random.pick(POOL),
                1 if !steering.is_empty() => recipe.integers[random.pick(&steering)],
                _ => random.pick(if constants.is_empty() { POOL } else { constants }),
            };
            let value = near.saturating_add(random.pick(&[0, 0, 1, -1]));
            match random.below(steering.len() * 2 + 2) {
                0 => recipe.start = value.clamp(0, LARGEST_START) as usize,
                1 => {
                    recipe.style = random.pick(&[Style::Around(near), Style::Around(near), Style::Tiny, Style::Signed])
                }
                _ => recipe.integers[random.pick(&steering)] = value,
            }
        }
        recipe
    }
}
