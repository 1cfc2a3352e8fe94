//! The odds that steer the affine generator, and which odds suit which pass.

use super::program;
use crate::generate::{Choices, Family, Profile};

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident: $percent:literal,)*) => {
        /// Percentages, each applied wherever the feature could appear.
        #[derive(Clone, Copy, Debug)]
        pub(super) struct Odds {
            $($(#[$doc])* pub $name: u8,)*
        }

        impl Odds {
            const GENERAL: Self = Self { $($name: $percent,)* };

            /// Drops each uncommon feature or doubles it. A case with few features, each of them frequent,
            /// reaches bugs that an even blend of everything hides.
            pub fn mixed(self, choices: &mut Choices) -> Self {
                let mut mix = |percent: u8| match percent {
                    50.. => percent,
                    _ if choices.chance(50) => percent * 2,
                    _ => 0,
                };
                Self { $($name: mix(self.$name),)* }
            }
        }
    };
}

features! {
    /// A bound is an `index` argument, which some inputs set so that the loop is empty or reversed.
    symbolic_bound: 14,
    min_max_bound: 6,
    /// A bound uses an outer induction variable.
    triangular_bound: 8,
    /// The lower bound is negative, or positive.
    shifted_bound: 25,
    /// Constant bounds give one trip or none, or are reversed.
    short_loop: 4,
    step: 14,
    /// A nest takes the bounds of the one before it, give or take a trip.
    same_bounds: 50,
    /// A load reads what the nest before wrote.
    consumer: 60,
    iter_args: 12,
    /// An `iter_arg` is anything but a plain reduction: rotated, read in the body, or fed an induction variable.
    recurrence: 40,
    condition: 10,
    /// Statements or a second loop stand beside an inner loop.
    imperfect: 12,
    /// A subscript is strided, reversed or skewed, or holds a symbol.
    odd_subscript: 10,
    /// Subscripts take the induction variables in another order than the loops do.
    transposed: 18,
    /// A load reads a neighbour of its iteration's cell.
    neighbour: 30,
    /// An innermost loop has one more statement; asked twice.
    longer_body: 50,
    /// A subscript has `mod`, `floordiv` or `ceildiv`.
    divided_subscript: 5,
    /// A load reads what the nest writes, at a distance in any direction.
    any_distance: 12,
    /// The same, at a distance that is negative in no dimension.
    forward_distance: 12,
    /// A store leaves out an induction variable, so that iterations meet in one cell.
    shared_cell: 10,
    /// A nest writes a local buffer that the next one reads.
    temporary: 12,
    /// A value passes through a one-cell buffer inside the loop.
    scratch_cell: 2,
    /// `memref.load` or `memref.store` stands among the affine accesses.
    plain_access: 2,
    /// An access goes through a `memref.cast` of its buffer.
    alias: 2,
    dynamic_shape: 10,
    /// Constants stand at the top of the function, not at their uses.
    hoisted_constants: 50,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// Weights for one, two and three nests.
    pub nests: [u8; 3],
    /// Weights for depths one to four.
    pub depths: [u8; 4],
    /// Weights for `i32`, `i64`, `index`, `f32` and `f64`.
    pub elements: [u8; 5],
    pub odds: Odds,
}

const ODDS: Odds = Odds::GENERAL;

const GENERAL: Shape = Shape { nests: [2, 5, 3], depths: [4, 11, 4, 1], elements: [8, 3, 2, 3, 2], odds: ODDS };

/// Perfect nests that can often, but not always, be reordered.
const BANDS: Shape = Shape {
    nests: [2, 6, 3],
    depths: [1, 14, 4, 1],
    odds: Odds { iter_args: 4, imperfect: 6, triangular_bound: 5, any_distance: 16, plain_access: 1, alias: 1, ..ODDS },
    ..GENERAL
};

const UNROLLING: Shape = Shape {
    depths: [5, 12, 3, 0],
    odds: Odds { iter_args: 30, step: 22, short_loop: 8, symbolic_bound: 20, ..ODDS },
    ..GENERAL
};

/// Upstream jams only a loop that is the first op of its function.
const JAMMING: Shape =
    Shape { odds: Odds { hoisted_constants: 0, temporary: 0, iter_args: 12, ..BANDS.odds }, ..BANDS };

const PARALLEL: Shape =
    Shape { odds: Odds { iter_args: 22, recurrence: 20, condition: 16, any_distance: 8, ..ODDS }, ..GENERAL };

/// Rectangular nests with independent iterations, mostly over the types that every GPU has.
const KERNELS: Shape = Shape {
    depths: [0, 14, 5, 1],
    elements: [12, 1, 4, 1, 1],
    odds: Odds { any_distance: 4, forward_distance: 3, shared_cell: 4, min_max_bound: 2, iter_args: 2, ..BANDS.odds },
    ..BANDS
};

const NEIGHBOURS: Shape = Shape {
    nests: [0, 5, 5],
    depths: [7, 12, 1, 0],
    odds: Odds {
        same_bounds: 80,
        consumer: 85,
        transposed: 6,
        neighbour: 8,
        longer_body: 10,
        imperfect: 4,
        odd_subscript: 6,
        plain_access: 1,
        alias: 1,
        dynamic_shape: 3,
        temporary: 30,
        iter_args: 2,
        condition: 2,
        symbolic_bound: 3,
        min_max_bound: 1,
        triangular_bound: 3,
        step: 5,
        divided_subscript: 2,
        any_distance: 6,
        forward_distance: 6,
        ..ODDS
    },
    ..GENERAL
};

const MEMORY: Shape = Shape {
    odds: Odds { scratch_cell: 12, temporary: 20, shared_cell: 22, plain_access: 5, odd_subscript: 16, ..ODDS },
    ..GENERAL
};

const NESTED_COUNTERS: Shape = Shape {
    odds: Odds { iter_args: 25, symbolic_bound: 25, short_loop: 8, shifted_bound: 6, step: 3, ..BANDS.odds },
    ..BANDS
};

pub(in crate::generate) static FAMILY: Family = Family {
    profiles: &[
        Profile::new("affine", &["affine"], |request| program(request, &GENERAL)),
        Profile::new(
            "affine-bands",
            &["affine-loop-tile", "affine-parametric-tile", "loop-permut", "strip-mine", "sink-sequential"],
            |request| program(request, &BANDS),
        ),
        Profile::new("affine-unrolling", &["loop-unroll"], |request| program(request, &UNROLLING)),
        Profile::new("affine-jamming", &["loop-unroll-jam"], |request| program(request, &JAMMING)),
        Profile::new("affine-parallel", &["affine-parallelize", "super-vectorize"], |request| {
            program(request, &PARALLEL)
        }),
        Profile::new("affine-kernels", &["affine-for-to-gpu", "gpu-pipeline"], |request| program(request, &KERNELS)),
        Profile::new("affine-neighbours", &["affine-loop-fusion", "test-loop-fusion"], |request| {
            program(request, &NEIGHBOURS)
        }),
        Profile::new("affine-counters", &["affine-loop-coalescing"], |request| program(request, &NESTED_COUNTERS)),
        Profile::new("affine-memory", &["affine-scalrep", "affine-data-copy", "affine-loop-invariant"], |request| {
            program(request, &MEMORY)
        }),
    ],
    passes: &["affine"],
    routes: &[],
};
