//! Runs the GPU driver in a child process, the worker, so that a hang or a crash of the driver can be survived.
//!
//! `client` runs in the parent, `server` and `device` run in the worker, and `protocol` defines their messages.

mod client;
#[cfg(feature = "wgpu")]
mod device;
mod protocol;
#[cfg(feature = "wgpu")]
mod server;

pub(crate) use client::Worker;
pub use protocol::Adapter;
pub(crate) use protocol::Job;

/// Call this first thing in `main`, so that kernels can run in a copy of this program. In that copy it does not
/// return.
pub fn serve_if_worker() {
    client::CAN_SERVE.store(true, std::sync::atomic::Ordering::Relaxed);
    #[cfg(feature = "wgpu")]
    if std::env::args_os().nth(1).is_some_and(|argument| argument == protocol::WORKER_FLAG) {
        std::process::exit(i32::from(server::serve().is_err()));
    }
}
