use std::path::PathBuf;

use loopcheck_engine::Cases;
use loopcheck_oracle::Class;

use crate::fuzz::read_corpus;
use crate::options::SubjectOptions;
use crate::terminal::{Error, emit};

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
    /// Mutate the functions in these .mlir files, and generate none
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    #[command(flatten)]
    subject: SubjectOptions,
}

impl Generate {
    pub fn execute(self) -> Result<Class, Error> {
        let cases = Cases::new(self.seed, self.subject.start()?, self.corpus.as_deref().map(read_corpus).transpose()?)?;
        emit(&cases.text(self.cases, self.main)?).map(|()| Class::Clean)
    }
}
