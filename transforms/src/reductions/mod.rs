//! The lowerings of reductions, vectorisation, and the hoisting of padding. As in [`affine`](crate::affine), each
//! public module has a `check` function for one op, and a pass that tries it on every op that qualifies.

mod build;
pub mod contract;
pub mod hoist_padding;
pub mod openmp;
pub mod scalars;
pub mod structured;
pub mod tosa;
pub mod vectorize;

use crate::{OptionInfo, OptionKind, PassInfo};

pub(crate) static PASSES: &[PassInfo] = &[
    PassInfo {
        name: "convert-scf-to-openmp",
        summary: "Turn each scf.parallel into an OpenMP worksharing loop, with its reductions",
        checks_legality: false,
        options: &[],
        run: openmp::run,
    },
    PassInfo {
        name: "tosa-to-linalg",
        summary: "Lower each tosa.reduce_* to linalg.reduce",
        checks_legality: false,
        options: &[],
        run: tosa::run,
    },
    PassInfo {
        name: "linalg-vectorize",
        summary: "Compute each linalg op on whole vectors; this may reorder floats",
        checks_legality: true,
        options: &[OptionInfo {
            name: "vector-sizes",
            kind: OptionKind::List { allowed: 1..=i64::MAX, typical: &[2, 3, 4, 4, 5, 8], lengths: 1..=3 },
            default: "",
            help: "The vector size for each loop, at least its trip count; by default the trip count",
        }],
        run: vectorize::run,
    },
    PassInfo {
        name: "vector-reduction-to-contract",
        summary: "Turn each vector.multi_reduction that sums a product into vector.contract",
        checks_legality: false,
        options: &[],
        run: contract::run,
    },
    PassInfo {
        name: "vector-reduction-to-scalars",
        summary: "Turn each vector.reduction and vector.multi_reduction into chains of arith ops",
        checks_legality: false,
        options: &[],
        run: scalars::run,
    },
    PassInfo {
        name: "convert-vector-reduction-to-spirv",
        summary: "Turn each reduction of a vector whose type SPIR-V has into a chain of SPIR-V ops",
        checks_legality: false,
        options: &[],
        run: scalars::run_spirv,
    },
    PassInfo {
        name: "tensor-hoist-padding",
        summary: "Compute the tiles of each tensor.pad once, ahead of the scf.for loops around it",
        checks_legality: true,
        options: &[
            OptionInfo {
                name: "loops",
                kind: OptionKind::Int { allowed: 0..=i64::MAX, typical: &[1, 2, 2, 3] },
                default: "1",
                help: "The most loops to hoist over",
            },
            OptionInfo {
                name: "transpose",
                kind: OptionKind::Permutation { lengths: 1..=3 },
                default: "",
                help: "Store packed tiles transposed: entry i is the dimension that becomes dimension i",
            },
        ],
        run: hoist_padding::run,
    },
];
