//! What one input is made from.

use loopcheck_interp::Style;
use loopcheck_ir::Type;

use super::deciding::DecidingCell;
use super::mixture::Floats;
use super::parameters::{Extent, Parameters};
use super::random::Random;

/// Per trial, what the integer arguments get in turn, and the size of the first dynamic dimension.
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

/// What later trials draw from. An `iN` argument may also get the ends of its range.
const POOL: &[i64] = &[0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 9, 10, 16, 17, -1, -2, -7];

pub(super) const STYLES: [Style; 4] = [Style::Fractions, Style::Signed, Style::Dominant, Style::Tiny];
pub(super) const EXTREMES: [Style; 3] = [Style::Lowest, Style::Highest, Style::NotANumber];

/// A variation gives a dynamic dimension at most this size.
const LARGEST_VARIED_SIZE: i64 = 1024;

/// How cells and scalars get their values.
#[derive(Clone, PartialEq)]
pub(super) enum Filling {
    Styled(Style),
    Mixed {
        floats: Floats,
        is_dense: bool,
        /// The integer arguments that get a mixed value too, and not that of [`Recipe::integers`].
        integers: Vec<usize>,
        /// The one `index` argument that may be 2^31 or more. A product of two such could overflow in any program.
        large_index: Option<usize>,
    },
    Deciding(DecidingCell),
}

#[derive(Clone, PartialEq)]
pub(super) struct Recipe {
    /// By argument; only those of integer type use theirs.
    pub integers: Vec<i64>,
    /// The sizes that the dynamic dimensions start with, in the order of the arguments.
    pub sizes: Vec<usize>,
    pub filling: Filling,
    pub seed: u64,
}

/// `count` different sizes near `first`, which rise or fall in turn so that each dimension is sometimes the smaller.
fn distinct_sizes(first: usize, count: usize, random: &mut Random) -> Vec<usize> {
    let below = random.below(count.min(first.saturating_sub(1).max(1)));
    let mut others: Vec<usize> = (first - below..).filter(|&size| size != first).take(count - 1).collect();
    for at in 1..others.len() {
        others.swap(at, random.below(at + 1));
    }
    [first].into_iter().chain(others).collect()
}

impl Recipe {
    /// The recipe for trial number `seed`, which depends on nothing but the signature.
    pub fn numbered(parameters: &Parameters, seed: u64) -> Self {
        let (types, mut random) = (&parameters.types, Random::new(seed));
        let (integers, first) = match PATTERNS.get(seed as usize) {
            Some(&(pattern, first)) => {
                let mut values = pattern.iter().copied().cycle();
                (types.iter().map(|ty| ty.int_width().and_then(|_| values.next()).unwrap_or(0)).collect(), first)
            }
            None => {
                let first = 1 + random.below(12);
                let value = |&ty: &Type| {
                    let width = ty.int_width().filter(|width| ty != Type::Index && (1..=64).contains(width));
                    match width.map(|width| (i64::MIN >> (64 - width), random.below(8))) {
                        Some((smallest, 0)) => smallest,
                        Some((smallest, 1)) => !smallest,
                        _ => random.pick(POOL),
                    }
                };
                (types.iter().map(value).collect(), first)
            }
        };
        let count = parameters.dynamic_dimensions.max(1);
        let sizes = match seed % 3 {
            2 => vec![first; count],
            // A pattern puts its size, such as 0 or 1, on the first dimension. Later trials put such a size anywhere.
            _ if seed as usize >= PATTERNS.len() => {
                let mut sizes = distinct_sizes(first, count, &mut random);
                sizes[random.below(count)] = random.pick(&[0, 1, 1, first]);
                sizes
            }
            _ => distinct_sizes(first, count, &mut random),
        };
        Self { integers, sizes, filling: Filling::Styled(STYLES[seed as usize % STYLES.len()]), seed }
    }

    pub fn set(&mut self, extent: Extent, value: i64) {
        match extent {
            Extent::Argument(position) => self.integers[position] = value,
            Extent::Dimension(number) => self.sizes[number] = value.max(0) as usize,
        }
    }

    fn get(&self, extent: Extent) -> i64 {
        match extent {
            Extent::Argument(position) => self.integers[position],
            Extent::Dimension(number) => self.sizes[number] as i64,
        }
    }

    /// One of `parents`, with a few of its choices moved next to `constants` of the programs or to each other.
    pub fn varied(parents: &[Self], extents: &[Extent], constants: &[i64], seed: u64) -> Self {
        let mut random = Random::new(seed);
        // The latest parent got furthest.
        let parent = if random.one_in(2) { parents.len() - 1 } else { random.below(parents.len()) };
        let mut recipe = Self { seed, ..parents[parent].clone() };
        for _ in 0..=random.below(3) {
            let near = match random.below(4) {
                0 => random.pick(POOL),
                1 if !extents.is_empty() => recipe.get(random.pick(extents)),
                _ => random.pick(if constants.is_empty() { POOL } else { constants }),
            };
            let value = near.saturating_mul(random.pick(&[1, 1, 1, 2])).saturating_add(random.pick(&[0, 0, 1, -1]));
            let size = value.clamp(0, LARGEST_VARIED_SIZE);
            match extents.get(random.below(extents.len() + 1 + extents.len() / 3)) {
                Some(&extent @ Extent::Argument(_)) => recipe.set(extent, value),
                Some(_) if random.one_in(3) => recipe.sizes.fill(size as usize),
                Some(&extent) => recipe.set(extent, size),
                None => {
                    let styles = [Style::Around(near), Style::Around(near), Style::Tiny, Style::Signed];
                    recipe.filling = Filling::Styled(random.pick(&styles));
                }
            }
        }
        recipe
    }
}
