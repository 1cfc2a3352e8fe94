//! The `loopcheck` command line. Each subcommand has a file, which turns its flags into a request to
//! the context, and hands the result to the report crate.

use std::ffi::OsString;
use std::thread;

use clap::{CommandFactory, Parser};
use loopcheck_api::Error;
use loopcheck_api::oracle::{Class, STACK_BYTES};
use loopcheck_report::{passes, show_error};

use crate::exit::{self, Exit};
use crate::{check, completions, fuzz, generate, gpu, merge, opt, reduce, replay, run};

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
    Check(Box<check::Check>),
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

/// Carries out the command in `arguments`, which start with the name of the program, and gives its exit code.
pub fn main(arguments: &[OsString]) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(error) => return exit::without_command(&error, arguments),
    };
    let ended = match thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(command)) {
        Ok(work) => work.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)),
        Err(error) => Err(error.into()),
    };
    ended.inspect_err(show_error).unwrap_or(Exit::Error).code(arguments)
}
