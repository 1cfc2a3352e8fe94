//! Runs MLIR GPU kernels as WGSL through wgpu.
//!
//! `wgsl` translates a kernel, `launch` lays its inputs out in memory, and `worker` runs it in a child process, because
//! a driver may hang or crash. `probe` tests the float operations on which a result depends.
//!
//! A GPU reports neither races nor out-of-bounds accesses, so a result is meaningful only if the reference interpreter
//! found no undefined behaviour in the same launch.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod error;
mod gpu;
mod launch;
mod probe;
mod wgsl;
mod worker;

pub use error::{CannotTell, Unavailable};
pub use gpu::{Config, Gpu, adapters};
pub use launch::{Buffer, Input, Launch};
pub use wgsl::to_wgsl;
pub use worker::{Adapter, serve_if_worker};
