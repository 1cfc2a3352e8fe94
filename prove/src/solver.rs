//! Puts a query to an SMT solver, and trusts only an answer of exactly the expected form.

use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::smt::Query;

/// The answers to queries of this many bytes in all are kept, since the cases of a campaign ask the same again and again.
const KEPT_BYTES: usize = 16 << 20;

/// Has a model, so a program that says `unsat` to everything fails it.
const PROBE: &str = "(set-logic ALL)\n(declare-const x (_ BitVec 8))\n(assert (= (bvmul x x) #x31))\n(check-sat)\n";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SolverFailure {
    /// It answered `unknown`, or went over a limit.
    GaveUp,
    /// It did not start, or it ended by a signal or with an error.
    Died,
    /// What it printed is no answer to the query.
    Rubbish,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Answer {
    Unsatisfiable,
    /// The bits of each of [`Query::variables`].
    Model(Vec<u64>),
}

type Run = dyn Fn(&str) -> Result<String, SolverFailure> + Send + Sync;

#[derive(Default)]
struct Kept {
    answers: FxHashMap<String, Result<Answer, SolverFailure>>,
    bytes: usize,
}

pub struct Solver {
    name: String,
    run: Box<Run>,
    probed: OnceLock<Result<(), SolverFailure>>,
    kept: Mutex<Kept>,
}

fn bits(literal: &str) -> Option<u64> {
    let (radix, digits) =
        literal.strip_prefix("#x").map(|it| (16, it)).or(literal.strip_prefix("#b").map(|it| (2, it)))?;
    u64::from_str_radix(digits, radix).ok()
}

/// Reads `sat ((x0 #x1f) (x3 #b1))`.
fn model(output: &str, names: &[&str]) -> Option<Vec<u64>> {
    let mut words =
        output.split(|letter: char| letter.is_whitespace() || "()".contains(letter)).filter(|it| !it.is_empty());
    (words.next()? == "sat").then_some(())?;
    let values = names.iter().map(|&name| words.next().filter(|&word| word == name).and(words.next()).and_then(bits));
    values.collect::<Option<_>>().filter(|_| words.next().is_none())
}

impl Solver {
    /// `run` gives a script in SMT-LIB to a new solver, and returns all that the solver printed.
    pub fn new(name: String, run: impl Fn(&str) -> Result<String, SolverFailure> + Send + Sync + 'static) -> Self {
        Self { name, run: Box::new(run), probed: OnceLock::new(), kept: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn is_satisfiable(&self, script: &str) -> Result<bool, SolverFailure> {
        match (self.run)(script)?.trim() {
            "sat" => Ok(true),
            "unsat" => Ok(false),
            "unknown" | "timeout" => Err(SolverFailure::GaveUp),
            _ => Err(SolverFailure::Rubbish),
        }
    }

    fn solve(&self, query: &Query) -> Result<Answer, SolverFailure> {
        (*self.probed.get_or_init(|| self.is_satisfiable(PROBE)?.then_some(()).ok_or(SolverFailure::Rubbish)))?;
        // Asking for a model that does not exist is an error, and no error may stand beside an `unsat`.
        if !self.is_satisfiable(&query.script)? {
            return Ok(Answer::Unsatisfiable);
        } else if query.variables.is_empty() {
            return Ok(Answer::Model(Vec::new()));
        }
        let names: Vec<_> = query.variables.iter().map(|(name, _)| name.as_str()).collect();
        let script = format!("(set-option :produce-models true)\n{}(get-value ({}))\n", query.script, names.join(" "));
        model(&(self.run)(&script)?, &names).map(Answer::Model).ok_or(SolverFailure::Rubbish)
    }

    pub(crate) fn ask(&self, query: &Query) -> Result<Answer, SolverFailure> {
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let key = format!("{}{}", query.script, query.variables.len());
        if let Some(answer) = kept().answers.get(&key) {
            return answer.clone();
        }
        let (answer, mut kept) = (self.solve(query), kept());
        if kept.bytes > KEPT_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += key.len();
        kept.answers.insert(key, answer.clone());
        answer
    }
}
