//! Takes the goals of a claim through the steps of a proof, each of which costs more than the one before.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Node, ScalarType, Term, Terms};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::claim::holds;
use crate::cone::{Evaluation, cone};
use crate::forms::{Forms, Mode, exposes_bits};
use crate::smt::{MOST_TERMS, Query};
use crate::solver::Answer;
use crate::values::AwkwardValues;
use crate::{Claim, Decision, Goal, Output, Solver, WhyOpen, evaluate, variables_of};

/// The terms that are evaluated on awkward values, over all rounds.
const EVALUATIONS: usize = 4_000_000;
const ROUNDS: std::ops::RangeInclusive<usize> = 4..=120;

/// A reordered sum differs in every round, and each replay runs both programs.
const MOST_REPLAYS: usize = 16;

/// The different queries for one function, and how many of them the solver may fail on.
const MOST_QUERIES: usize = 200;
const MOST_FAILURES: usize = 2;

/// Terms that are equal as reals go to the solver only if they are this small. It cannot settle a reordered sum.
const MOST_TERMS_OF_FLOAT_IDENTITY: usize = 12;

/// A query has at most this many of the conditions that the claim excludes.
const MOST_EXCLUDED: usize = 256;

/// How the goals so far were settled.
#[derive(Clone, Copy, Default, Debug)]
pub struct Steps {
    pub equal_terms: u64,
    pub normal_forms: u64,
    pub solver: u64,
    pub as_reals: u64,
}

impl std::ops::AddAssign for Steps {
    fn add_assign(&mut self, other: Self) {
        self.equal_terms += other.equal_terms;
        self.normal_forms += other.normal_forms;
        self.solver += other.solver;
        self.as_reals += other.as_reals;
    }
}

/// Decides the claims about one function, which share a budget of queries.
pub struct Prover<'s> {
    solver: Option<&'s Solver>,
    pub steps: Steps,
    /// Hashes of the queries so far. They only count towards the budget.
    asked: FxHashSet<u64>,
    failures: Vec<WhyOpen>,
}

/// Gets a value for each variable, and returns whether the programs fail on them.
type Replay<'r> = &'r mut dyn FnMut(&[Scalar]) -> bool;

/// The work on one claim.
struct Attempt<'a> {
    terms: &'a Terms,
    claim: Claim<'a>,
    forms: Forms<'a>,
    replay: Replay<'a>,
    /// For each term, a hash of the awkward values that it had.
    signatures: Vec<u64>,
    /// By variable, the excluded conditions that have it.
    excluded_by: Option<FxHashMap<usize, Vec<Term>>>,
}

enum Failure {
    Refuted,
    Open(WhyOpen),
}

impl Attempt<'_> {
    /// For each goal, whether some awkward values contradict it.
    fn try_values(&mut self, goals: &[Goal]) -> Result<Vec<bool>, Failure> {
        let roots = goals.iter().flat_map(|goal| goal.terms()).chain(self.claim.excluded.iter().copied());
        let mut evaluation = Evaluation::new(self.terms, roots);
        // A race has no term, so only a replay can tell which data leads to it.
        let is_race = matches!(goals, &[Goal::Never(condition)] if self.terms.as_constant(condition).is_some());
        let mut awkward = AwkwardValues::new(self.terms, &evaluation.cone, self.claim.variables, is_race);
        let work = evaluation.cone.len() + self.claim.variables.len();
        let (mut differs, mut replays) = (vec![false; goals.len()], 0);
        self.signatures = vec![0; self.terms.count()];
        for round in 0..(EVALUATIONS / work).clamp(*ROUNDS.start(), *ROUNDS.end()) {
            let values = awkward.draw(round);
            evaluation.run(&values);
            if self.claim.excluded.iter().any(|&condition| holds(evaluation.get(condition))) {
                continue;
            }
            for &term in &evaluation.cone {
                let (value, signature) = (evaluation.get(term), &mut self.signatures[term.index()]);
                let is_nan = |ty| matches!(ty, ScalarType::Float(kind) if kind.to_f64(value.bits()).is_nan());
                let is_number = !value.is_poison() && !self.terms.type_of(term).is_some_and(is_nan);
                *signature = FxBuildHasher.hash_one((*signature, is_number.then_some(value.bits())));
            }
            let (mut is_any, mut is_new) = (false, false);
            for (goal, differs) in goals.iter().zip(&mut differs) {
                if goal.fails_on(goal.terms().map(|term| evaluation.get(term))) {
                    is_any = true;
                    is_new |= !std::mem::replace(differs, true);
                }
            }
            if is_any && replays < MOST_REPLAYS * (1 + usize::from(is_new)) {
                replays += 1;
                if (self.replay)(&values) {
                    return Err(Failure::Refuted);
                }
            }
        }
        Ok(differs)
    }

    /// Goals that together imply `output`: the places where its two terms part, below the ops that both have. It goes
    /// down only to operands that agreed on the awkward values.
    fn lemmas(&self, output: Output) -> Option<Vec<Goal>> {
        let (mut pending, mut seen, mut lemmas) = (vec![output], FxHashSet::default(), Vec::new());
        while let Some(pair) = pending.pop() {
            if pair.source == pair.target || !seen.insert(pair) {
                continue;
            }
            (seen.len() <= 1 << 16).then_some(())?;
            match self.matching_operands(pair) {
                Some(operands) => pending.extend(operands),
                None => lemmas.push(Goal::Refines(pair)),
            }
        }
        Some(lemmas).filter(|lemmas| lemmas[..] != [Goal::Refines(output)])
    }

    fn matching_operands(&self, pair: Output) -> Option<Vec<Output>> {
        let terms = self.terms;
        let (Node::Apply(operation, ours), Node::Apply(other, mut theirs)) =
            (terms.node(pair.source), terms.node(pair.target))
        else {
            return None;
        };
        (operation == other && !operation.is_trap && !exposes_bits(operation.op)).then_some(())?;
        let agree = |ours: Term, theirs: Term| self.signatures[ours.index()] == self.signatures[theirs.index()];
        if operation.commutes() && (ours[0] == theirs[1] || ours[1] == theirs[0] || !agree(ours[0], theirs[0])) {
            theirs.swap(0, 1);
        }
        let differing = ours.into_iter().zip(theirs).take(operation.arity()).filter(|(ours, theirs)| ours != theirs);
        let output = |(source, target)| {
            let (ty, other) = (terms.type_of(source), terms.type_of(target));
            let ty = ty.or(other).filter(|&ty| agree(source, target) && other.is_none_or(|other| other == ty))?;
            Some(Output { source, target, ty })
        };
        differing.map(output).collect()
    }

    /// The excluded conditions that share a variable with `goal`. Leaving out the others only weakens what is assumed.
    fn excluded_near(&mut self, goal: Goal) -> Vec<Term> {
        let (terms, excluded) = (self.terms, self.claim.excluded);
        if excluded.len() <= 8 || variables_of(terms, &goal.terms()).is_empty() {
            return excluded.iter().copied().take(MOST_EXCLUDED).collect();
        }
        let index = self.excluded_by.get_or_insert_with(|| {
            let (mut index, mut work) = (FxHashMap::<_, Vec<_>>::default(), 0);
            for &condition in excluded {
                let numbers = variables_of(terms, &[condition]);
                work += if numbers.is_empty() { MOST_TERMS } else { numbers.len() };
                numbers.into_iter().for_each(|number| index.entry(number).or_default().push(condition));
                if work > EVALUATIONS {
                    break;
                }
            }
            index
        });
        let near = variables_of(terms, &goal.terms()).into_iter().filter_map(|number| index.get(&number)).flatten();
        IndexSet::<_, FxBuildHasher>::from_iter(near.copied()).into_iter().take(MOST_EXCLUDED).collect()
    }
}

impl<'s> Prover<'s> {
    pub fn new(solver: Option<&'s Solver>) -> Self {
        Self { solver, steps: Steps::default(), asked: FxHashSet::default(), failures: Vec::new() }
    }

    /// Values that contradict the claim go to `replay`. They count as a counterexample only if that returns true.
    pub fn decide(&mut self, terms: &Terms, claim: Claim, replay: Replay) -> Decision {
        let excluded = FxHashSet::from_iter(claim.excluded.iter().copied());
        if excluded.iter().any(|&condition| terms.as_constant(condition).is_some_and(holds)) {
            return Decision::Holds;
        }
        let is_open = |it: &&Output| it.source != it.target && terms.as_constant(it.source) != Some(Scalar::POISON);
        let forbidden = claim.forbidden.iter().filter(|condition| !excluded.contains(condition)).copied();
        let goals = forbidden.map(Goal::Never).chain(claim.outputs.iter().filter(is_open).copied().map(Goal::Refines));
        let mut goals = Vec::from_iter(IndexSet::<_, FxBuildHasher>::from_iter(goals));
        self.steps.equal_terms += claim.outputs.iter().filter(|it| it.source == it.target).count() as u64;

        let (mut forms, count) = (Forms::new(terms, claim.excluded), goals.len());
        goals.retain(|&goal| !forms.settles(goal, Mode::Exact));
        self.steps.normal_forms += (count - goals.len()) as u64;
        if goals.is_empty() {
            return Decision::Holds;
        }

        let mut attempt = Attempt { terms, claim, forms, replay, signatures: Vec::new(), excluded_by: None };
        let Ok(differs) = attempt.try_values(&goals) else { return Decision::Refuted };
        attempt.forms.renew_budget();
        let (mut open, mut uses_reals) = (None, differs.contains(&true));
        for (goal, differs) in goals.into_iter().zip(differs) {
            let holds_as_reals = attempt.forms.settles(goal, Mode::Real);
            let is_small = || cone(terms, &goal.terms(), MOST_TERMS_OF_FLOAT_IDENTITY, |_| false).is_some();
            let solved = match differs || holds_as_reals && (uses_reals || !is_small()) {
                true => Err(Failure::Open(WhyOpen::NotReplayed)),
                false => self.solve(&mut attempt, goal),
            };
            match solved {
                Ok(()) => self.steps.solver += 1,
                Err(Failure::Refuted) => return Decision::Refuted,
                Err(Failure::Open(_)) if holds_as_reals => {
                    (uses_reals, self.steps.as_reals) = (true, self.steps.as_reals + 1)
                }
                // A later goal may still have a counterexample.
                Err(Failure::Open(why)) => open = open.or(Some(Decision::Open(goal, why))),
            }
        }
        open.unwrap_or(if uses_reals { Decision::HoldsAsReals } else { Decision::Holds })
    }

    fn solve(&mut self, attempt: &mut Attempt, goal: Goal) -> Result<(), Failure> {
        if !attempt.forms.adds_no_freedom(goal) {
            return Err(Failure::Open(WhyOpen::MoreFreedom));
        }
        self.solver.ok_or(Failure::Open(WhyOpen::NoSolver))?;
        let lemmas = if let Goal::Refines(output) = goal { attempt.lemmas(output) } else { None };
        if let Some(lemmas) = lemmas {
            let prove =
                |lemma| if attempt.forms.settles(lemma, Mode::Exact) { Ok(()) } else { self.query(attempt, lemma) };
            match lemmas.into_iter().try_for_each(prove) {
                Err(Failure::Open(WhyOpen::NotReplayed | WhyOpen::HugeIndex)) => {}
                settled => return settled,
            }
        }
        self.query(attempt, goal)
    }

    /// Asks first with variables in the place of the parts that both sides share, and then as the terms are.
    fn query(&mut self, attempt: &mut Attempt, goal: Goal) -> Result<(), Failure> {
        let (terms, variables, excluded) = (attempt.terms, attempt.claim.variables, attempt.excluded_near(goal));
        if let Some(query) = Query::with_shared_parts_hidden(terms, variables, goal, &excluded)
            && self.ask(&query)? == Answer::Unsatisfiable
        {
            return Ok(());
        }
        let query = Query::new(terms, variables, goal, &excluded).map_err(Failure::Open)?;
        let Answer::Model(model) = self.ask(&query)? else { return Ok(()) };
        let values_of = |model: Vec<u64>| {
            let mut values: Vec<_> = variables.iter().map(|variable| variable.ordinary).collect();
            query
                .variables
                .iter()
                .zip(model)
                .for_each(|(&(_, at), bits)| values[at] = variables[at].ty.with_bits(bits));
            values
        };
        let mut values = values_of(model);
        if query.variables.iter().any(|&(_, at)| variables[at].is_huge(values[at])) {
            let is_wrong_value =
                matches!(goal, Goal::Refines(it) if !evaluate(terms, &[it.target], &values)[0].is_poison());
            match self.ask(&query.without_huge_indices(variables)) {
                Ok(Answer::Model(model)) => values = values_of(model),
                _ if is_wrong_value => {}
                other => return other.and(Err(Failure::Open(WhyOpen::HugeIndex))),
            }
        }
        Err(if (attempt.replay)(&values) { Failure::Refuted } else { Failure::Open(WhyOpen::NotReplayed) })
    }

    fn ask(&mut self, query: &Query) -> Result<Answer, Failure> {
        let (solver, key) =
            (self.solver.ok_or(Failure::Open(WhyOpen::NoSolver))?, FxBuildHasher.hash_one(&query.script));
        let is_new = !self.asked.contains(&key);
        if is_new && (self.asked.len() >= MOST_QUERIES || self.failures.len() >= MOST_FAILURES) {
            return Err(Failure::Open(self.failures.get(MOST_FAILURES - 1).copied().unwrap_or(WhyOpen::OverBudget)));
        }
        self.asked.insert(key);
        let answer = solver.ask(query).map_err(WhyOpen::Solver);
        self.failures.extend(answer.as_ref().err().filter(|_| is_new));
        answer.map_err(Failure::Open)
    }
}
