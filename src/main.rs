//! The `loopcheck` command line. Each subcommand has a file, which turns its flags into a request to
//! the context, and hands the result to the report crate.

mod check;
mod completions;
mod exit;
mod fuzz;
mod generate;
mod gpu;
mod interrupt;
mod merge;
mod opt;
mod options;
mod reduce;
mod replay;
mod run;

use std::process::ExitCode;
use std::thread;

use clap::{CommandFactory, Parser};
use loopcheck_api::Error;
use loopcheck_api::oracle::Class;
use loopcheck_report::{passes, show_error};

use crate::exit::Exit;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parsing, printing and lowering recurse over regions. Only the pages in use take memory.
const STACK_BYTES: usize = 256 << 20;

/// Tells whether an MLIR loop pass changed what a program means.
#[derive(Parser)]
#[command(
    name = "loopcheck",
    version,
    after_help = "Exit codes: 0 nothing is wrong, 1 a finding, 2 bad usage or input, 3 no judgement.\n\n\
        Examples:\n  loopcheck check test/ --run-lines -- build/bin/my-opt\n  loopcheck fuzz -- build/bin/my-opt --my-pass"
)]
enum Command {
    Run(run::Run),
    Opt(opt::Opt),
    Check(check::Check),
    Fuzz(fuzz::Fuzz),
    Generate(generate::Generate),
    Reduce(reduce::Reduce),
    Replay(replay::Replay),
    Merge(merge::Merge),
    /// List the built-in passes and their options
    #[command(after_help = "Example:\n  loopcheck passes | grep -A4 affine-loop-tile")]
    Passes,
    Gpu(gpu::Gpu),
    Completions(completions::Completions),
}

fn execute(command: Command) -> Result<Exit, Error> {
    match command {
        Command::Run(command) => command.execute(),
        Command::Opt(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Fuzz(command) => command.execute(),
        Command::Generate(command) => command.execute(),
        Command::Reduce(command) => command.execute(),
        Command::Replay(command) => command.execute(),
        Command::Merge(command) => command.execute(),
        Command::Passes => passes::show_list().map(|()| Class::Clean.into()),
        Command::Gpu(command) => command.execute(),
        Command::Completions(command) => command.execute(Command::command()),
    }
}

fn main() -> ExitCode {
    loopcheck_api::gpu::serve_if_worker();
    let command = Command::parse();
    let ended = match thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(command)) {
        Ok(work) => work.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)),
        Err(error) => Err(error.into()),
    };
    ended.inspect_err(show_error).unwrap_or(Exit::Error).into()
}
