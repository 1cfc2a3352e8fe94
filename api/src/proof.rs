//! The option to prove, which checks, campaigns and reductions share.

use std::time::Duration;

use loopcheck_driver::SolverProgram;
use loopcheck_oracle::ProofOptions;

use crate::{Context, Error};

/// What a solver gets for one query, unless the request says otherwise. A campaign has many cases to get through.
pub(crate) const SOLVER_TIME: Duration = Duration::from_secs(10);
pub(crate) const SOLVER_TIME_IN_CAMPAIGN: Duration = Duration::from_secs(2);

/// Asks for a bounded proof of each function that passes its tests.
#[derive(Clone, Debug, Default)]
pub struct ProofRequest {
    pub solver: SolverChoice,
    /// How long the solver may take for one query.
    pub solver_time: Option<Duration>,
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub enum SolverChoice {
    /// `z3` or `bitwuzla`, if the search path has one.
    #[default]
    Installed,
    None,
    /// A program that reads SMT-LIB from standard input.
    Program(String),
}

impl Context {
    pub(crate) fn proof_options(
        &self,
        request: Option<&ProofRequest>,
        default_time: Duration,
    ) -> Result<Option<ProofOptions>, Error> {
        let Some(request) = request else { return Ok(self.oracle.proof.clone()) };
        let (time, limits) = (request.solver_time.unwrap_or(default_time), self.options.tool_limits);
        let solver = match &request.solver {
            SolverChoice::Installed => SolverProgram::find(time, limits, self.children()),
            SolverChoice::None => None,
            SolverChoice::Program(program) => Some(SolverProgram::named(program, time, limits, self.children())?),
        };
        Ok(Some(ProofOptions::new(solver)))
    }

    /// Makes all that this context does prove, and not only the requests that say so. A reduction then starts from the
    /// counterexample of a proof.
    pub fn proving(mut self, request: &ProofRequest) -> Result<Self, Error> {
        self.oracle.proof = self.proof_options(Some(request), SOLVER_TIME)?;
        Ok(self)
    }
}
