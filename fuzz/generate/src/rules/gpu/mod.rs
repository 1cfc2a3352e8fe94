//! Rules for the `gpu` dialect, and for loops that are mapped to a GPU.
//!
//! A block and a thread each count as one parallel loop, over its linear id. So a data race can only be between two
//! phases of a block, which is where a barrier must be.

mod foralls;
mod host;
mod kernels;
mod mappings;
mod warps;

pub(super) use self::foralls::mapped_foralls;
pub(super) use self::host::{device_buffer, register};
pub(super) use self::kernels::{in_kernel, launch, launch_func};
pub(super) use self::warps::{matrix_product, warp_region};
