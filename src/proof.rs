//! The options of `--prove`.

use std::time::Duration;

use loopcheck_api::{ProofRequest, SolverChoice};

use crate::options::duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Proof")]
pub struct ProofFlags {
    /// After the tests, try to prove the target right for all data at stated sizes, or to find data that shows it wrong
    #[arg(long)]
    prove: bool,
    /// An SMT solver that reads SMT-LIB from standard input, or `none` [default: z3 or bitwuzla, if one is installed]
    #[arg(long, value_name = "PROGRAM", requires = "prove")]
    solver: Option<String>,
    /// How long the solver may take for one query [default: 10s, and 2s for fuzz]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "prove")]
    solver_timeout: Option<Duration>,
}

impl ProofFlags {
    pub fn request(&self) -> Option<ProofRequest> {
        let solver = match self.solver.as_deref() {
            None => SolverChoice::Installed,
            Some("none") => SolverChoice::None,
            Some(program) => SolverChoice::Program(program.into()),
        };
        self.prove.then_some(ProofRequest { solver, solver_time: self.solver_timeout })
    }
}
