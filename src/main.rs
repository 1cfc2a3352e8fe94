//! The `loopcheck` binary. The command line itself is in `command.rs`, since the Python wheel holds it too.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    loopcheck_api::gpu::serve_if_worker();
    loopcheck::unstable::command::main(&Vec::from_iter(std::env::args_os())).into()
}
