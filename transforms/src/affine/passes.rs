//! The names, options and entry points of the affine passes.

use super::{
    copy, lower, normalize, parallelize, permute, pipeline_transfer, skew, strip_mine, tile, tile_parametric, to_gpu,
    unroll, unroll_jam,
};
use crate::options::{SIZE, SIZES, flag};
use crate::{OptionInfo, OptionKind, PassInfo};

const DIMENSIONS: OptionKind = OptionKind::Int { allowed: 0..=3, typical: &[0, 1, 1, 1, 1, 2] };

pub(crate) static PASSES: &[PassInfo] = &[
    PassInfo {
        name: "affine-loop-tile",
        summary: "Tile each outermost band",
        checks_legality: true,
        options: &[
            OptionInfo {
                name: "tile-size",
                kind: SIZE,
                default: "",
                help: "Iterations per tile for every loop; overrides tile-sizes",
            },
            OptionInfo {
                name: "tile-sizes",
                kind: SIZES,
                default: "",
                help: "Iterations per tile, outermost first; missing ones are 4",
            },
            flag("separate", "Give full tiles their own loops, with constant trip counts"),
        ],
        run: tile::run,
    },
    PassInfo {
        name: "affine-loop-tile-parametric",
        summary: "Tile each outermost band by the function's leading index arguments",
        checks_legality: true,
        options: &[],
        run: tile_parametric::run,
    },
    PassInfo {
        name: "affine-loop-tile-imperfect",
        summary: "Tile each outermost loop and the chain of single loops under it, perfectly nested or not",
        checks_legality: true,
        options: &[OptionInfo {
            name: "tile-sizes",
            kind: SIZES,
            default: "4,4",
            help: "Iterations per tile, one for each loop to tile",
        }],
        run: strip_mine::run_imperfect,
    },
    PassInfo {
        name: "affine-loop-strip-mine",
        summary: "Strip-mine each outermost loop, and sink the strip to the innermost loops if that is legal",
        checks_legality: true,
        options: &[OptionInfo { name: "factor", kind: SIZE, default: "4", help: "Iterations per strip" }],
        run: strip_mine::run,
    },
    PassInfo {
        name: "affine-loop-unroll",
        summary: "Unroll each innermost loop",
        checks_legality: false,
        options: &[
            OptionInfo {
                name: "unroll-factor",
                kind: OptionKind::Int { allowed: -1..=i64::MAX, typical: &[2, 2, 3, 3, 4, 5, -1] },
                default: "4",
                help: "Copies of the body; -1 unrolls fully",
            },
            flag("unroll-up-to-factor", "Unroll a loop with fewer iterations than the factor fully"),
            flag("cleanup-unroll", "Unroll a loop fully rather than give it a cleanup loop"),
        ],
        run: unroll::run,
    },
    PassInfo {
        name: "affine-loop-unroll-jam",
        summary: "Unroll each outermost loop and jam the copies of its inner loops",
        checks_legality: true,
        options: &[OptionInfo {
            name: "unroll-jam-factor",
            kind: OptionKind::Int { allowed: 1..=i64::MAX, typical: &[2, 2, 3, 4] },
            default: "4",
            help: "Copies of the body",
        }],
        run: unroll_jam::run,
    },
    PassInfo {
        name: "affine-loop-permute",
        summary: "Permute the first loops of each outermost band",
        checks_legality: true,
        options: &[OptionInfo {
            name: "permutation-map",
            kind: OptionKind::Permutation { lengths: 2..=3 },
            default: "1,0",
            help: "Entry i is the new position of loop i",
        }],
        run: permute::run,
    },
    PassInfo {
        name: "affine-loop-sink-sequential",
        summary: "Move the parallel loops of each outermost band outward",
        checks_legality: false,
        options: &[],
        run: permute::run_sink_sequential,
    },
    PassInfo {
        name: "affine-loop-skew",
        summary: "Delay some ops of each innermost loop by whole iterations",
        checks_legality: true,
        options: &[OptionInfo {
            name: "shifts",
            kind: OptionKind::List { allowed: 0..=1024, typical: &[0, 0, 1, 2, 3], lengths: 2..=6 },
            default: "1,0",
            help: "The delay of each op of the body, in iterations; further ops get the last entry",
        }],
        run: skew::run,
    },
    PassInfo {
        name: "affine-loop-normalize",
        summary: "Make each loop count from 0 in steps of 1",
        checks_legality: false,
        options: &[flag("promote-single-iter", "Replace a loop with one iteration by its body")],
        run: normalize::run,
    },
    PassInfo {
        name: "affine-data-copy-generate",
        summary: "Make each outermost loop work on fast copies of the memref regions that it accesses",
        checks_legality: true,
        options: &[
            flag("generate-dma", "Copy by DMA rather than element by element"),
            OptionInfo {
                name: "fast-mem-space",
                kind: OptionKind::Int { allowed: 0..=i32::MAX as i64, typical: &[0, 1] },
                default: "1",
                help: "The memory space of the copies",
            },
            flag("skip-non-unit-stride-loops", "Place the copies inside loops with a step above 1, such as tile loops"),
        ],
        run: copy::run,
    },
    PassInfo {
        name: "affine-pipeline-data-transfer",
        summary: "Start each incoming DMA one iteration early, with double buffering",
        checks_legality: true,
        options: &[],
        run: pipeline_transfer::run,
    },
    PassInfo {
        name: "affine-parallelize",
        summary: "Turn each loop with independent iterations into affine.parallel",
        checks_legality: true,
        options: &[flag(
            "parallel-reductions",
            "Also convert loops whose iter_args are reductions; this reorders floats",
        )],
        run: parallelize::run,
    },
    PassInfo {
        name: "lower-affine",
        summary: "Lower affine ops to scf, memref, vector and arith",
        checks_legality: false,
        options: &[],
        run: lower::run,
    },
    PassInfo {
        name: "convert-affine-for-to-gpu",
        summary: "Turn each outermost band of parallel loops into a gpu.launch",
        checks_legality: true,
        options: &[
            OptionInfo { name: "gpu-block-dims", kind: DIMENSIONS, default: "1", help: "Loops mapped to blocks" },
            OptionInfo {
                name: "gpu-thread-dims",
                kind: DIMENSIONS,
                default: "1",
                help: "Further loops mapped to threads",
            },
        ],
        run: to_gpu::run,
    },
];
