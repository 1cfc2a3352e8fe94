//! Trip counts and `mapping` attributes that fit a grid or a block.

use loopcheck_ir::{Attr, intern};

use crate::generate::Choices;

/// One loop has at most this many iterations, however large its block.
pub(super) const MOST_ITERATIONS: i64 = 96;

pub(super) struct Mapped {
    pub trips: Vec<i64>,
    pub attr: Attr,
}

impl Mapped {
    fn new(level: &str, mut dimensions: Vec<(String, i64)>, mask: Option<u64>, choices: &mut Choices) -> Self {
        (1..dimensions.len()).for_each(|last| dimensions.swap(last, last - choices.below(last + 1)));
        let ids = dimensions.iter().map(|(id, _)| Attr::Enum(intern(&format!("gpu.{level}")), intern(id)));
        let attr = Attr::array(ids.chain(mask.map(|mask| Attr::Opaque(format!("#gpu.mask<{mask}>").into()))));
        Self { trips: dimensions.iter().map(|&(_, trips)| trips).collect(), attr }
    }

    pub fn iterations(&self) -> i64 {
        self.trips.iter().product()
    }

    /// Along x, y and z, of which there are `ids`, with at most `most` iterations in all.
    pub fn along_axes(choices: &mut Choices, level: &str, ids: [i64; 3], mut most: i64) -> Self {
        let mut dimensions = Vec::new();
        for (axis, ids) in ["x", "y", "z"].into_iter().zip(ids) {
            if choices.chance(if ids > 1 { 15 } else { 70 }) && (axis != "z" || !dimensions.is_empty()) {
                continue;
            }
            let trips = up_to(choices, ids.min(most));
            most /= trips;
            dimensions.push((axis.to_owned(), trips));
        }
        Self::new(level, dimensions, None, choices)
    }

    /// Over `ids` linear ids. A mask may have more bits set than the loop has iterations.
    pub fn linear(choices: &mut Choices, level: &str, ids: i64, most_rank: i64, may_mask: bool) -> Self {
        let mask = (may_mask && ids <= 62 && choices.chance(25))
            .then(|| (choices.seed().wrapping_mul(0x1_0001_0001) | 2) & ((1 << ids) - 1));
        let mask = mask.filter(|&mask| mask != 0);
        let mut most = mask.map_or(ids.min(MOST_ITERATIONS), |mask| mask.count_ones().into());
        let rank = choices.between(1, most_rank);
        let mut dimension = |id| {
            let trips = if id + 1 == rank { up_to(choices, most) } else { choices.between(1, most.min(3)) };
            most /= trips;
            (format!("linear_dim_{id}"), trips)
        };
        let dimensions = (0..rank).map(&mut dimension).collect();
        Self::new(level, dimensions, mask, choices)
    }
}

/// Often `most` itself or just below, where a predicate comes and goes.
fn up_to(choices: &mut Choices, most: i64) -> i64 {
    match choices.below(4) {
        0 | 1 => most,
        2 => (most - 1).max(1),
        _ => choices.between(1, most),
    }
}
