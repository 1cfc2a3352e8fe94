//! The child process that holds the driver. `client` is the parent's side, `server` and `device` the child's.

mod client;
mod device;
mod protocol;
mod server;

pub(crate) use client::Worker;
pub use protocol::Adapter;
pub(crate) use protocol::Job;
pub use server::serve_if_worker;
