//! Runs the GPU driver in a child process, the worker, so that a hang or a crash of the driver can be survived.
//!
//! `pool` and `client` run in the parent, the other modules run in the worker, and `protocol` defines their messages.

#[cfg(feature = "wgpu")]
mod adapters;
#[cfg(feature = "wgpu")]
mod buffers;
mod client;
#[cfg(feature = "wgpu")]
mod compile;
#[cfg(feature = "wgpu")]
mod device;
mod pool;
mod protocol;
#[cfg(feature = "wgpu")]
mod server;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

pub(crate) use client::Worker;
pub(crate) use pool::{Pool, lock};
pub use protocol::Adapter;
pub(crate) use protocol::{Dispatch, Job, Source, Storage};

/// Call this first thing in `main`, so that kernels can run in a copy of this program. In that copy it does not
/// return.
pub fn serve_if_worker() {
    client::CAN_SERVE.store(true, std::sync::atomic::Ordering::Relaxed);
    serve_if_asked(std::env::args_os().nth(1).as_deref());
}

/// For code that runs inside another program, such as Python: starts workers as `program` with `arguments`. That command
/// must give the argument that follows them to [`serve_if_asked`].
pub fn start_workers_as(program: PathBuf, arguments: Vec<OsString>) {
    client::COMMAND.get_or_init(|| (program, arguments));
}

/// Does not return if `first_argument` is the one that a worker gets.
pub fn serve_if_asked(first_argument: Option<&OsStr>) {
    if first_argument.is_some_and(|argument| argument == protocol::WORKER_FLAG) {
        #[cfg(feature = "wgpu")]
        std::process::exit(i32::from(server::serve().is_err()));
    }
}
