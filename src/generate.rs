//! `loopcheck generate`.

use loopcheck_api::oracle::Class;
use loopcheck_api::{Error, Options};
use loopcheck_report::terminal::emit;

use crate::exit::Exit;
use crate::interrupt;
use crate::options::{self, ProgramOptions, SubjectOptions};

/// Print, as one module, the programs that `fuzz` would try
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  loopcheck generate --seed 7 --main | loopcheck run -\n  \
                        loopcheck generate --cases 5 -- mlir-opt --scf-for-loop-peeling")]
pub struct Generate {
    /// The seed that the programs are drawn from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many programs to print
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..=200_000))]
    cases: u64,
    /// Add a @main that feeds the programs and prints everything observed
    #[arg(long)]
    main: bool,
    #[command(flatten)]
    programs: ProgramOptions,
    #[command(flatten)]
    subject: SubjectOptions,
}

impl Generate {
    pub fn execute(self) -> Result<Exit, Error> {
        let context = options::context(Options { tool_limits: self.subject.tool_limits(), ..Options::default() })?;
        interrupt::exit_on_signal(&context)?;
        let cases = context.cases(self.seed, self.subject.start(&context)?, self.programs.read(&context)?)?;
        emit(&cases.text(self.cases, self.main)?)?;
        Ok(Class::Clean.into())
    }
}
