//! Runs MLIR GPU kernels as WGSL through wgpu.
//!
//! `wgsl` translates a kernel, `launch` lays its inputs out in memory, and `worker` runs it in a child process, because
//! a driver may hang or crash. `probe` tests the float operations on which a result depends. `spirv` runs the binary
//! that upstream's lowering made of a kernel, in the place of the translation. `records` reads what threads printed
//! and what their math functions gave, and `accuracy` says which of those results WGSL allows.
//!
//! A GPU reports neither races nor out-of-bounds accesses, so a result is meaningful only if the reference interpreter
//! found no undefined behaviour in the same launch.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod accuracy;
mod config;
mod error;
mod gpu;
mod launch;
mod probe;
mod records;
mod spirv;
mod wgsl;
mod worker;

pub use accuracy::is_approximated;
pub use config::Config;
pub use error::{CannotTell, Unavailable, Unfit};
pub use gpu::{Gpu, adapters};
pub use launch::{Buffer, Input, Launch};
pub use records::Records;
pub use spirv::{Binary, Guarded};
pub use wgsl::to_wgsl;
pub use worker::{Adapter, serve_if_asked, serve_if_worker, start_workers_as};
