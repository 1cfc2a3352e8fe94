//! What a proof holds for, and why there is none.

use std::collections::{BTreeMap, BTreeSet};

use loopcheck_api::interp::Stop;
use loopcheck_api::oracle::proof::{
    Bound, INDEX_BITS, Instance, NotProved, Premise, Proof, Question, SolverFailure, Unknown, WhyOpen,
};
use loopcheck_api::oracle::{Outcome, WhichSide};
use serde_json::{Map, Value, json};

use crate::words::{counted, joined};
use crate::{Describe, stop};

fn argument(position: usize, names: &[Option<String>]) -> String {
    names.get(position).and_then(Option::as_ref).map_or(format!("argument {position}"), |name| format!("%{name}"))
}

fn bound(bound: Bound, names: &[Option<String>]) -> String {
    match bound {
        Bound::Value(position) => argument(position, names),
        Bound::Rank(position) => format!("rank({})", argument(position, names)),
        Bound::Size(position, dimension) => format!("dim({}, {dimension})", argument(position, names)),
        Bound::SameBuffer(position) => format!("alias({})", argument(position, names)),
        Bound::Gaps => "gaps".into(),
        Bound::Vscale => "vscale".into(),
    }
}

/// Gives `0..3, 7, 8`.
fn ranges(values: &BTreeSet<i64>) -> String {
    let values = Vec::from_iter(values.iter().copied());
    let range = |run: &[i64]| match run {
        [first, _, .., last] => format!("{first}..{last}"),
        _ => joined(run, ", "),
    };
    joined(values.chunk_by(|&one, &next| one.checked_add(1) == Some(next)).map(range), ", ")
}

/// The values of each bound, and whether the instances are all of their combinations.
fn bounds(instances: &[Instance], names: &[Option<String>]) -> (String, bool) {
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    instances.iter().flatten().for_each(|&(bound, value)| _ = all.entry(bound).or_default().insert(value));
    let combinations = all.values().fold(1usize, |count, values| count.saturating_mul(values.len()));
    let is_whole = combinations == instances.len() && instances.iter().all(|instance| instance.len() == all.len());
    let part = |(&it, values): (&Bound, &BTreeSet<i64>)| match it {
        Bound::SameBuffer(position) => {
            let others = joined(values.iter().map(|&other| argument(other as usize, names)), " or ");
            let how = if is_whole { "is" } else { "may be" };
            format!("{} {how} the buffer of {others}", argument(position, names))
        }
        Bound::Gaps => {
            let layouts = values.iter().map(|&gaps| if gaps == 0 { "tight" } else { "with gaps" });
            format!("dynamic layouts {}", joined(layouts, " or "))
        }
        _ => format!("{} = {}", bound(it, names), ranges(values)),
    };
    (joined(all.iter().map(part), "; "), is_whole)
}

fn premise(premise: Premise, names: &[Option<String>]) -> String {
    match premise {
        Premise::DistinctBuffers => "buffers are distinct".into(),
        Premise::DefinedArguments => "arguments are initialised".into(),
        Premise::FixedArgument(position) => format!("{} is as given", argument(position, names)),
        Premise::DeclaredGlobals => "globals hold what they declare".into(),
        Premise::EqualGlobals => "globals hold the same initialised data on both sides".into(),
        Premise::Addresses => "buffers lie where the interpreter puts them".into(),
        Premise::SameFunctions => "functions such as math.exp are the same on both sides".into(),
        Premise::SmallIndices => "32 bits are enough for each index".into(),
    }
}

fn premises(proof: &Proof) -> Vec<String> {
    proof.premises.iter().map(|&it| premise(it, &proof.names)).collect()
}

impl Describe for Proof {
    fn describe(&self) -> String {
        let data = if self.is_for_reals { "for all finite data, with rounding ignored" } else { "for all data" };
        let sizes = match bounds(&self.instances, &self.names) {
            (bounds, _) if bounds.is_empty() => String::new(),
            (bounds, true) => format!(", at {bounds}"),
            (bounds, false) => format!(", at {} of {bounds}", counted(self.instances.len(), "combination")),
        };
        let budget = if self.is_cut_short { " (the budget left out others)" } else { "" };
        format!("{data}{sizes}{budget}")
    }
}

fn side(side: WhichSide) -> &'static str {
    if side == WhichSide::Source { "source" } else { "target" }
}

impl Describe for WhyOpen {
    fn describe(&self) -> String {
        let why = match self {
            Self::NoSolver => "that needs a solver, and there is none",
            Self::Solver(SolverFailure::GaveUp) => "the solver gave up",
            Self::Solver(SolverFailure::Died) => "the solver failed",
            Self::Solver(SolverFailure::Rubbish) => "the solver printed something that is no answer",
            Self::OverBudget => "that is too much for a solver",
            Self::NoEncoding => "SMT-LIB lacks a type that it needs",
            Self::NotReplayed => "the values that seem to show a difference are no finding when they run",
            Self::HugeIndex => return format!("it fails only for an index beyond ±2^{}", INDEX_BITS - 1),
            Self::MoreFreedom => "the target allows more results, by fastmath flags or by a parallel reduction",
        };
        why.into()
    }
}

/// Without `with_places` it has no lines, names or subscripts, so that a campaign can count cases by it.
pub(crate) fn reason(reason: &NotProved, with_places: bool) -> String {
    let named = |place: &dyn Describe| if with_places { place.describe() } else { "an output".into() };
    match reason {
        NotProved::DependsOnData(which, obstacle) => {
            let has_line = with_places && *which == WhichSide::Source && obstacle.location.line > 0;
            let line = if has_line { format!(" at line {}", obstacle.location.line) } else { String::new() };
            format!("in the {}, {} of {}{line} depends on data", side(*which), obstacle.role, obstacle.kind.name())
        }
        NotProved::Stopped(which, Stop::Race(_)) => format!("the {} may have a race for some data", side(*which)),
        NotProved::Stopped(which, stop) => {
            format!("in the {}, on symbolic data, {}", side(*which), stop::diagnostic(stop).message)
        }
        NotProved::Open(question, why) => {
            let question = match question {
                Question::Output(place) => format!("{} is the same on both sides", named(place)),
                Question::Undefined => "the target has no new undefined behaviour".into(),
                Question::Assertion => "both sides fail their assertions on the same data".into(),
                Question::Form => "both sides give the same shapes, text and buffers".into(),
            };
            format!("it is open whether {question}: {}", why.describe())
        }
        NotProved::Type(ty) => format!("data of type {} cannot be symbolic", ty.scalar()),
        NotProved::Global(name) if with_places => format!("the two sides keep the state in @{name} in different ways"),
        NotProved::Global(_) => "the two sides keep the state in a global in different ways".into(),
        NotProved::Unspecified(what) => format!("only the target {}, which is unspecified", what.describe()),
        NotProved::Order(which, place) => {
            format!("{} in the {} may depend on the order of parallel work", named(place), side(*which))
        }
        NotProved::NothingCompared => "the source computes no output that is defined, so nothing was compared".into(),
        NotProved::CodeLeftOut => "the budget ended before any instance entered some code of the target".into(),
        NotProved::OnlyForReals => {
            "it is proved only with rounding ignored, which --strict-float does not accept".into()
        }
    }
}

impl Describe for Unknown {
    fn describe(&self) -> String {
        let (bounds, _) = bounds(std::slice::from_ref(&self.instance), &self.names);
        reason(&self.reason, true) + &if bounds.is_empty() { bounds } else { format!(" (at {bounds})") }
    }
}

pub(crate) fn advice(unknown: &Unknown) -> Option<&'static str> {
    Some(match unknown.reason {
        NotProved::Open(_, WhyOpen::NoSolver) => "install z3, or name a solver with --solver",
        NotProved::Open(_, WhyOpen::Solver(SolverFailure::GaveUp)) => "raise --solver-timeout",
        NotProved::Open(_, WhyOpen::Solver(_)) => "see whether the solver reads SMT-LIB from standard input",
        NotProved::DependsOnData(..) => "fix the argument that holds that data with --arg",
        NotProved::CodeLeftOut => "fix the sizes with --arg",
        NotProved::Stopped(_, Stop::OutOf(..)) => "try smaller sizes, or raise --max-memory",
        _ => return None,
    })
}

/// The lines that follow the grounds of a proof.
pub(crate) fn remarks(outcome: &Outcome) -> [(&'static str, Option<String>); 2] {
    let proof = if let Outcome::Proved(proof) = outcome { Some(proof) } else { None };
    [("holds if: ", proof.map(|it| premises(it).join("; "))), ("solver: ", proof.and_then(|it| it.solver.clone()))]
}

/// The field `proof` of `check --json`.
pub(crate) fn object(outcome: &Outcome) -> Option<Value> {
    let Outcome::Proved(proof) = outcome else { return None };
    let instance =
        |it: &Instance| Map::from_iter(it.iter().map(|&(it, value)| (bound(it, &proof.names), value.into())));
    let steps = proof.steps;
    Some(json!({
        "instances": Value::from_iter(proof.instances.iter().map(instance)),
        "cut_short": proof.is_cut_short,
        "assumptions": premises(proof),
        "solver": proof.solver,
        "settled_by": {
            "equal_terms": steps.equal_terms,
            "normal_forms": steps.normal_forms,
            "solver": steps.solver,
            "reals": steps.as_reals,
        },
    }))
}
