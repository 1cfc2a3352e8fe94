//! Draws trip counts and `mapping` attributes for an `scf.forall`, such that the loop fits a given grid or block.

use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::{Attr, ValueId, intern};

use crate::Choices;
use crate::builder::{Claims, Generator, Loop};
use crate::range::{INPUTS, Interval};

/// One loop has at most this many iterations, however large its block.
pub(super) const MAX_ITERATIONS: i64 = 96;

pub(super) struct MappedLoop {
    pub trips: Vec<i64>,
    pub attr: Attr,
}

impl MappedLoop {
    fn new(level: &str, mut dimensions: Vec<(String, i64)>, mask: Option<u64>, choices: &mut Choices) -> Self {
        (1..dimensions.len()).for_each(|last| dimensions.swap(last, last - choices.below(last + 1)));
        let ids = dimensions.iter().map(|(id, _)| Attr::Enum(intern(&format!("gpu.{level}")), intern(id)));
        let attr = Attr::array(ids.chain(mask.map(|mask| Attr::Opaque(format!("#gpu.mask<{mask}>").into()))));
        Self { trips: dimensions.iter().map(|&(_, trips)| trips).collect(), attr }
    }

    pub fn iterations(&self) -> i64 {
        self.trips.iter().product()
    }

    /// A loop mapped to the x, y and z axes, whose sizes are `ids`. It has at most `limit` iterations in all.
    pub fn along_axes(choices: &mut Choices, level: &str, ids: [i64; 3], mut limit: i64) -> Self {
        let mut dimensions = Vec::new();
        for (axis, ids) in ["x", "y", "z"].into_iter().zip(ids) {
            if choices.chance(if ids > 1 { 15 } else { 70 }) && (axis != "z" || !dimensions.is_empty()) {
                continue;
            }
            let trips = up_to(choices, ids.min(limit));
            limit /= trips;
            dimensions.push((axis.to_owned(), trips));
        }
        Self::new(level, dimensions, None, choices)
    }

    /// A loop mapped to `linear_dim_*`, over at most `ids` ids. If it gets a `#gpu.mask`, the mask may enable more ids
    /// than the loop has iterations.
    pub fn linear(choices: &mut Choices, level: &str, ids: i64, max_rank: i64, may_mask: bool) -> Self {
        let mask = (may_mask && ids <= 62 && choices.chance(25))
            .then(|| (choices.seed().wrapping_mul(0x1_0001_0001) | 2) & ((1 << ids) - 1));
        let mask = mask.filter(|&mask| mask != 0);
        let mut limit = mask.map_or(ids.min(MAX_ITERATIONS), |mask| mask.count_ones().into());
        let rank = choices.between(1, max_rank);
        let mut dimension = |id| {
            let trips = if id + 1 == rank { up_to(choices, limit) } else { choices.between(1, limit.min(3)) };
            limit /= trips;
            (format!("linear_dim_{id}"), trips)
        };
        let dimensions = (0..rank).map(&mut dimension).collect();
        Self::new(level, dimensions, mask, choices)
    }
}

/// Enters a parallel loop whose variable is the row-major linear index of `ids`, each of which comes with its size.
pub(super) fn enter_linear(g: &mut Generator, ids: &[(ValueId, i64)], claims: Claims) -> ValueId {
    let mut linear = None;
    for &(id, size) in ids {
        g.set_range(id, [Interval::new(0, size - 1); INPUTS]);
        g.scope.repeats *= size;
        let outer = linear.map(|outer| g.compute_with(IntBinary::MulI, outer, size));
        linear = Some(outer.map_or(id, |outer| g.compute(IntBinary::AddI, outer, id)));
    }
    let linear = linear.expect("a loop has a dimension");
    g.loops.push(Loop::new(linear, 1, Some(claims)));
    linear
}

/// A trip count in `1..=limit`. It is usually `limit` or one less, because that is the boundary at which a mapped loop
/// starts to need a predicate.
fn up_to(choices: &mut Choices, limit: i64) -> i64 {
    match choices.below(4) {
        0 | 1 => limit,
        2 => (limit - 1).max(1),
        _ => choices.between(1, limit),
    }
}
