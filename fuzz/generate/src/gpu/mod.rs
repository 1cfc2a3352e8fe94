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

const TO_BLOCKS: &str = "gpu-map-forall-to-blocks";
const TO_THREADS: &str = "gpu-map-nested-forall-to-threads";

pub(super) static FAMILY: Family = Family {
    name: "gpu",
    profiles: &[
        Profile::new("gpu-foralls", foralls::blocks_of_threads).driving("transform.gpu.map_nested_forall_to_threads"),
        Profile::new("gpu-blocks", foralls::blocks).driving("transform.gpu.map_forall_to_blocks"),
        Profile::new("gpu-threads", foralls::threads),
        Profile::new("gpu-kernels", kernels::program),
        Profile::new("gpu-parallel", parallel::program),
    ],
};
