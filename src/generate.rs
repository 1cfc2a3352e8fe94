use std::path::PathBuf;

use loopcheck_engine::{Cases, Corpus, Programs};
use loopcheck_oracle::Class;

use crate::options::SubjectOptions;
use crate::terminal::{Error, counted, emit, say, warn};

#[derive(clap::Args)]
pub struct ProgramOptions {
    /// Mutate the functions in these .mlir files, and generate none
    #[arg(long, value_name = "DIR", conflicts_with = "profile")]
    corpus: Option<PathBuf>,
    /// Generate only these kinds of program, or those with scripts for these transform ops
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    profile: Vec<String>,
}

impl ProgramOptions {
    pub fn read(self) -> Result<Programs, Error> {
        let Some(path) = self.corpus else {
            return Ok(if self.profile.is_empty() { Programs::Suited } else { Programs::Profiles(self.profile) });
        };
        let corpus = Corpus::read(&path)?;
        say(&format!("mutating {} from {}", counted(corpus.functions(), "function"), path.display()));
        if let Some((file, why)) = corpus.skipped.first() {
            warn(&format!(
                "{} cannot be used, such as {}: {why}",
                counted(corpus.skipped.len(), "part"),
                file.display()
            ));
        }
        Ok(Programs::Mutants(corpus))
    }
}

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
    pub fn execute(self) -> Result<Class, Error> {
        crate::interrupt::end_tools()?;
        let cases = Cases::new(self.seed, self.subject.start()?, self.programs.read()?)?;
        emit(&cases.text(self.cases, self.main)?).map(|()| Class::Clean)
    }
}
