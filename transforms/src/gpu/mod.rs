//! The passes that map loops to GPU blocks and threads, and their names and options.

pub mod all_reduce;
pub mod blocks;
mod kernel;
mod mapping;
pub mod outline;
mod replication;
pub mod threads;
pub mod to_forall;

use crate::pass::Context;
use crate::{OptionInfo, OptionKind, PassInfo, Pipeline};

const fn dimensions(typical: &'static [i64]) -> OptionKind {
    OptionKind::List { allowed: 1..=i64::MAX, typical, lengths: 3..=3 }
}

const TILE_SIZES: OptionInfo = OptionInfo {
    name: "tile-sizes",
    kind: OptionKind::List { allowed: 1..=i64::MAX, typical: &[1, 2, 2, 3, 4, 5, 8], lengths: 1..=3 },
    default: "32,4,2",
    help: "Iterations per block, outermost loop first; 1 for further loops",
};

pub(crate) static PASSES: &[PassInfo] = &[
    PassInfo {
        name: "scf-parallel-to-mapped-forall",
        summary: "Tile each outermost scf.parallel nest into a forall over blocks and one over threads",
        checks_legality: false,
        options: &[TILE_SIZES],
        run: to_forall::run,
    },
    PassInfo {
        name: "gpu-map-forall-to-blocks",
        summary: "Run each block-mapped scf.forall as the grid of a gpu.launch",
        checks_legality: false,
        options: &[OptionInfo {
            name: "grid-dims",
            kind: dimensions(&[1, 2, 2, 3, 3, 4]),
            default: "",
            help: "The grid's x, y and z; by default the smallest that fits",
        }],
        run: blocks::run,
    },
    PassInfo {
        name: "gpu-map-nested-forall-to-threads",
        summary: "Spread each scf.forall in a launch over its threads, warps, warpgroups or lanes",
        checks_legality: true,
        options: &[
            OptionInfo {
                name: "block-dims",
                kind: dimensions(&[1, 1, 1, 2, 2, 2, 3, 4, 5, 8, 32]),
                default: "",
                help: "The block's x, y and z; by default the smallest that fits",
            },
            OptionInfo {
                name: "warp-size",
                kind: OptionKind::Int { allowed: 1..=1024, typical: &[2, 4, 4, 8, 32] },
                default: "32",
                help: "Threads in a warp; a warpgroup has four warps",
            },
            OptionInfo {
                name: "sync-after-distribute",
                kind: OptionKind::Flag,
                default: "true",
                help: "Put a barrier after each loop; if false, refuse where one is needed",
            },
        ],
        run: threads::run,
    },
    PassInfo {
        name: "gpu-kernel-outlining",
        summary: "Move the body of each gpu.launch into a gpu.func",
        checks_legality: false,
        options: &[],
        run: outline::run,
    },
    PassInfo {
        name: "gpu-lower-all-reduce",
        summary: "Lower gpu.all_reduce to shuffles, workgroup memory and barriers; this reorders floats",
        checks_legality: false,
        options: &[],
        run: all_reduce::run,
    },
    PassInfo {
        name: "gpu-pipeline",
        summary: "Parallelize affine nests and map them to GPU launches; this reorders float reductions",
        checks_legality: true,
        options: &[TILE_SIZES],
        run: run_pipeline,
    },
];

/// Runs `gpu-pipeline`, which is a fixed sequence of other passes.
fn run_pipeline(context: &mut Context) {
    let force = context.step.flag("force");
    let sizes = context.step.value("tile-sizes").expect("the option has a default");
    let text = format!(
        "affine-parallelize{{parallel-reductions force={force}}},lower-affine,\
         scf-parallel-to-mapped-forall{{tile-sizes={sizes}}},gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads"
    );
    let outcome = Pipeline::parse(&text).expect("built-in passes").run(context.module);
    context.outcome.changed |= outcome.changed;
    context.outcome.remarks.extend(outcome.remarks);
}
