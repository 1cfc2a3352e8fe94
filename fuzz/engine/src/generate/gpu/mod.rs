//! Generates parallel loops and kernels for the GPU passes.
//!
//! Each block works on its own row of every buffer. Its work is a sequence of steps, mostly mapped loops, and the
//! iterations of a step write distinct elements. So a data race can only be between two steps, which is where a mapping
//! pass must put its barriers.

mod foralls;
mod kernels;
mod mappings;
mod parallel;
#[cfg(test)]
mod tests;
mod writer;

use super::{Family, Profile};

const TO_FORALL: &str = "scf-parallel-to-mapped-forall";
const TO_BLOCKS: &str = "gpu-map-forall-to-blocks";
const TO_THREADS: &str = "gpu-map-nested-forall-to-threads";
const OUTLINE: &str = "gpu-kernel-outlining";
const LOWER_ALL_REDUCE: &str = "gpu-lower-all-reduce";

pub(super) static FAMILY: Family = Family {
    profiles: &[
        Profile::new("gpu-foralls", &[TO_BLOCKS], foralls::blocks_of_threads)
            .driving("transform.gpu.map_nested_forall_to_threads"),
        Profile::new("gpu-blocks", &[TO_BLOCKS], foralls::blocks).driving("transform.gpu.map_forall_to_blocks"),
        Profile::new("gpu-threads", &[TO_THREADS], foralls::threads),
        Profile::new("gpu-kernels", &["gpu-", OUTLINE, LOWER_ALL_REDUCE], kernels::program),
        Profile::new(
            "gpu-parallel",
            &[TO_FORALL, "gpu-map-parallel-loops", "parallel-loops-to-gpu"],
            parallel::program,
        ),
    ],
    passes: &[TO_BLOCKS, TO_THREADS, OUTLINE, LOWER_ALL_REDUCE],
    routes: &[
        &[TO_BLOCKS, TO_THREADS],
        &[TO_BLOCKS, TO_THREADS, OUTLINE, LOWER_ALL_REDUCE],
        &[TO_FORALL, TO_BLOCKS, TO_THREADS],
        &[TO_FORALL, TO_BLOCKS, TO_THREADS, LOWER_ALL_REDUCE],
    ],
};
