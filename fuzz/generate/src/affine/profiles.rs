//! The probabilities that steer the affine generator, and the profiles that tune them for each pass.

use loopcheck_transforms::Step;

use super::legal::{self, Legality};
use super::program;
use crate::{Choices, Family, Profile};

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident: $percent:literal,)*) => {
        /// The probability of each feature in percent. It applies at every place where the feature could appear.
        #[derive(Clone, Copy, Debug)]
        pub(super) struct Odds {
            $($(#[$doc])* pub $name: u8,)*
        }

        impl Odds {
            const GENERAL: Self = Self { $($name: $percent,)* };

            /// Swarm testing: turns each uncommon feature off or doubles its probability. A program with a few frequent
            /// features triggers bugs that an even mix of all features seldom does.
            pub fn swarm(self, choices: &mut Choices) -> Self {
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
    /// The lower bound is not zero.
    shifted_bound: 25,
    /// Constant bounds give one trip or none, or are reversed.
    short_loop: 4,
    step: 14,
    /// A nest has the same bounds as the previous one, or nearly the same.
    same_bounds: 50,
    /// A load reads a buffer that the previous nest wrote.
    consumer: 60,
    iter_args: 12,
    /// An `iter_arg` is not a plain reduction: it is swapped with another, read in the body, or set to an induction
    /// variable.
    recurrence: 40,
    condition: 10,
    /// An inner loop has statements or a second loop next to it.
    imperfect: 12,
    /// A subscript is strided, reversed or skewed, or holds a symbol.
    complex_subscript: 10,
    /// Subscripts take the induction variables in another order than the loops do.
    transposed: 18,
    /// A subscript of a load has an offset of 1 or -1.
    neighbour: 30,
    /// An innermost loop has one more statement. This is drawn twice for each loop.
    longer_body: 50,
    /// A subscript has `mod`, `floordiv` or `ceildiv`.
    divided_subscript: 5,
    /// An access has a dependence on a store of the same nest, with a distance of any sign in each dimension.
    any_distance: 12,
    /// Like `any_distance`, but the distance is not negative in any dimension.
    forward_distance: 12,
    /// The subscripts of a store leave out an induction variable, so that several iterations write one element.
    shared_element: 10,
    /// A nest writes a local buffer that the next one reads.
    temporary: 12,
    /// A value is stored to a buffer of one element inside the loop and loaded again.
    spill: 2,
    /// An access is a `memref` op instead of an affine one.
    memref_access: 2,
    /// An access goes through a cast or a view of its buffer.
    alias: 2,
    /// Subscripts are computed by `affine.apply`.
    applied: 4,
    /// A callee makes the access.
    call: 1,
    vector_access: 1,
    /// An access is a DMA transfer through fast memory. Native code cannot run that, so only one profile enables it.
    dma: 0,
    /// A buffer is a global, which may be accessed through two `memref.get_global` ops.
    global: 3,
    /// A subscript is multiplied or divided by a symbol.
    semi_affine: 1,
    /// A store has one more subscript, a constant.
    fixed_subscript: 4,
    /// A nest writes a buffer that the previous nest wrote.
    same_destination: 10,
    /// There is a single load or store between two nests.
    between_nests: 8,
    /// One loop encloses all the nests.
    enclosing_loop: 3,
    /// A nest starts with an `affine.parallel`.
    parallel_loop: 3,
    /// A condition is an `scf.if` on data.
    scf_condition: 15,
    /// An `scf.for` updates the element that was just stored.
    scf_loop: 1,
    print: 1,
    /// A constant is the smallest or largest of its type, or an infinity.
    extreme_constant: 20,
    dynamic_shape: 10,
    /// Constants are defined at the top of the function, not at their uses.
    hoisted_constants: 50,
}

impl Odds {
    /// Turns off the features that can make two iterations of a loop depend on each other, through memory or through
    /// printing.
    pub fn without_dependences(self) -> Self {
        Self {
            complex_subscript: 0,
            divided_subscript: 0,
            semi_affine: 0,
            any_distance: 0,
            forward_distance: 0,
            shared_element: 0,
            vector_access: 0,
            dma: 0,
            print: 0,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// Weights for one, two and three nests.
    pub nests: [u8; 3],
    /// Weights for depths one to four.
    pub depths: [u8; 4],
    /// Weights for `i32`, `i64`, `index`, `f32`, `f64` and `i8`.
    pub elements: [u8; 6],
    pub tile_sizes: usize,
    /// The check that each loop must pass if the pass under test does not check legality itself.
    pub legality: Option<Legality>,
    /// The transform-dialect op that the profile's scripts apply.
    pub script: Option<&'static str>,
    pub odds: Odds,
}

impl Shape {
    /// Makes the nests as deep as the options of the first pass need, and adds tile size arguments if any pass tiles
    /// parametrically.
    pub fn adapted_to(mut self, steps: &[Step]) -> Self {
        if let Some(first) = steps.first() {
            let mapped = ["gpu-block-dims", "gpu-thread-dims"].iter().filter_map(|name| first.int(name)).sum::<i64>();
            let depth = first.list("permutation-map").len().max(mapped as usize).clamp(1, self.depths.len());
            if depth > 2 {
                self.depths[..depth - 1].fill(0);
                self.depths[depth - 1] = 12;
            }
        }
        if steps.iter().any(|step| step.name().contains("parametric")) {
            self.tile_sizes = PARAMETRIC.tile_sizes;
        }
        self
    }
}

const UNROLL: &str = "transform.loop.unroll";
pub(super) const JAM: &str = "transform.loop.unroll_and_jam";

const ODDS: Odds = Odds::GENERAL;

const GENERAL: Shape = Shape {
    nests: [2, 5, 3],
    depths: [4, 11, 4, 1],
    elements: [8, 3, 2, 3, 2, 1],
    tile_sizes: 0,
    legality: None,
    script: None,
    odds: ODDS,
};

/// Perfect nests that can often, but not always, be reordered.
const BANDS: Shape = Shape {
    nests: [2, 6, 3],
    depths: [1, 14, 4, 1],
    legality: Some(legal::is_permutable),
    odds: Odds {
        iter_args: 4,
        imperfect: 6,
        triangular_bound: 5,
        any_distance: 16,
        memref_access: 1,
        alias: 1,
        enclosing_loop: 1,
        parallel_loop: 1,
        ..ODDS
    },
    ..GENERAL
};

const PARAMETRIC: Shape = Shape { tile_sizes: 5, ..BANDS };

const IMPERFECT: Shape = Shape { odds: Odds { imperfect: 30, ..BANDS.odds }, ..BANDS };

/// Nests whose stores leave out an induction variable, which makes that loop sequential.
const ACCUMULATING: Shape = Shape {
    nests: [0, 4, 6],
    depths: [0, 6, 10, 1],
    odds: Odds { shared_element: 100, longer_body: 10, any_distance: 4, forward_distance: 6, ..BANDS.odds },
    ..BANDS
};

const UNROLLING: Shape = Shape {
    script: Some(UNROLL),
    depths: [5, 12, 3, 0],
    odds: Odds { iter_args: 30, step: 22, short_loop: 8, symbolic_bound: 20, ..ODDS },
    ..GENERAL
};

/// Upstream's unroll-and-jam only transforms a loop that is the first op of its function, so constants and buffers must
/// not come before it.
const JAMMING: Shape = Shape {
    script: Some(JAM),
    legality: Some(legal::is_jammable),
    odds: Odds { hoisted_constants: 0, temporary: 0, global: 0, iter_args: 12, imperfect: 12, ..BANDS.odds },
    ..BANDS
};

/// Several statements in each innermost loop.
const LONG_BODIES: Shape =
    Shape { nests: [0, 5, 5], depths: [10, 8, 1, 0], odds: Odds { longer_body: 90, iter_args: 8, ..ODDS }, ..GENERAL };

const ODD_BOUNDS: Shape =
    Shape { odds: Odds { shifted_bound: 50, step: 30, short_loop: 15, parallel_loop: 12, ..ODDS }, ..GENERAL };

const TRANSFERS: Shape = Shape {
    depths: [10, 8, 1, 0],
    odds: Odds { dma: 50, longer_body: 25, forward_distance: 24, condition: 4, ..ODDS },
    ..GENERAL
};

const PARALLEL: Shape =
    Shape { odds: Odds { iter_args: 22, recurrence: 20, condition: 16, any_distance: 8, ..ODDS }, ..GENERAL };

/// Rectangular nests with independent iterations, mostly over the types that every GPU has.
const KERNELS: Shape = Shape {
    depths: [0, 14, 5, 1],
    elements: [12, 1, 4, 1, 1, 0],
    legality: Some(legal::is_parallel),
    odds: Odds {
        any_distance: 4,
        forward_distance: 3,
        shared_element: 4,
        min_max_bound: 2,
        iter_args: 2,
        ..BANDS.odds
    },
    ..BANDS
};

const NEIGHBOURS: Shape = Shape {
    nests: [0, 5, 5],
    depths: [7, 12, 2, 0],
    odds: Odds {
        same_bounds: 80,
        consumer: 85,
        transposed: 6,
        neighbour: 8,
        longer_body: 10,
        imperfect: 4,
        complex_subscript: 6,
        memref_access: 1,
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
        global: 8,
        fixed_subscript: 8,
        same_destination: 25,
        between_nests: 15,
        enclosing_loop: 10,
        ..ODDS
    },
    ..GENERAL
};

const MEMORY: Shape = Shape {
    odds: Odds {
        spill: 12,
        temporary: 20,
        shared_element: 22,
        memref_access: 5,
        complex_subscript: 16,
        alias: 4,
        condition: 16,
        scf_condition: 40,
        scf_loop: 6,
        ..ODDS
    },
    ..GENERAL
};

const NESTED_COUNTERS: Shape = Shape {
    legality: None,
    odds: Odds { iter_args: 25, symbolic_bound: 25, short_loop: 8, shifted_bound: 6, step: 3, ..BANDS.odds },
    ..BANDS
};

pub(crate) static FAMILY: Family = Family {
    name: "affine",
    profiles: &[
        Profile::new("affine", |request| program(request, &GENERAL)),
        Profile::new("affine-bands", |request| program(request, &BANDS)),
        Profile::new("affine-parametric", |request| program(request, &PARAMETRIC)),
        Profile::new("affine-imperfect", |request| program(request, &IMPERFECT)),
        Profile::new("affine-accumulating", |request| program(request, &ACCUMULATING)),
        Profile::new("affine-unrolling", |request| program(request, &UNROLLING)).driving(UNROLL),
        Profile::new("affine-jamming", |request| program(request, &JAMMING)).driving(JAM),
        Profile::new("affine-long-bodies", |request| program(request, &LONG_BODIES)),
        Profile::new("affine-odd-bounds", |request| program(request, &ODD_BOUNDS)),
        Profile::new("affine-transfers", |request| program(request, &TRANSFERS)),
        Profile::new("affine-parallel", |request| program(request, &PARALLEL)),
        Profile::new("affine-kernels", |request| program(request, &KERNELS)),
        Profile::new("affine-neighbours", |request| program(request, &NEIGHBOURS)),
        Profile::new("affine-counters", |request| program(request, &NESTED_COUNTERS)),
        Profile::new("affine-memory", |request| program(request, &MEMORY)),
    ],
};
