//! The wheel's `loopcheck` command, which is also the worker of the GPU backend.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{panic, process};

use loopcheck::unstable::command;
use loopcheck_api::gpu_check;
use pyo3::prelude::*;

/// The exit code of a Rust program that panics.
const PANICKED: u8 = 101;

/// Ends the process as the binary would, and so never returns to Python.
#[pyfunction]
pub fn main(arguments: Vec<OsString>) {
    gpu_check::serve_if_asked(arguments.get(1).map(OsString::as_os_str));
    process::exit(panic::catch_unwind(|| command::main(&arguments)).unwrap_or(PANICKED).into())
}

#[pyfunction]
pub fn start_workers_as(program: PathBuf, arguments: Vec<OsString>) {
    gpu_check::start_workers_as(program, arguments);
}
