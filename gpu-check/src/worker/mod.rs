//! Runs the GPU driver in a child process, the worker, so that a hang or a crash of the driver can be survived.
//!
//! `client` runs in the parent, `server` and `device` run in the worker, and `protocol` defines their messages.

mod client;
mod device;
mod protocol;
mod server;

pub(crate) use client::Worker;
pub use protocol::Adapter;
pub(crate) use protocol::Job;
pub use server::serve_if_worker;
