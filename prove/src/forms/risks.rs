//! Follows what the flags of a term can do: make it poison, or allow another result.
//!
//! A *risk* is one flag of one op on the forms of its operands. A term is poison exactly where one of its risks comes true,
//! so a target whose risks are all the source's is poison only where the source is. A sum that was reordered with its `nsw`
//! has other operands, and so other risks.

use indexmap::IndexSet;
use loopcheck_interp::symbolic::{FastMath, Node, Operation, ScalarOp, Term};
use loopcheck_ir::dialect::arith::FloatBinary;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::plan::{Operand, is_rational, modes, plain};
use super::{Form, Forms, Mode};
use crate::Goal;

/// Selects are matched to this depth.
const MOST_NESTED_SELECTS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Flag {
    /// The op can make poison without any flag, as a shift can.
    None,
    NoSignedWrap,
    NoUnsignedWrap,
    Exact,
    NoNans,
    NoInfinities,
    NoSignedZeros,
    AnyRounding,
    AnyOrder,
}

/// A position in [`Risks::sets`].
type Set = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Risk {
    Always,
    Op(ScalarOp, Flag, [Form; 3]),
    /// `nnan` or `ninf` on an op that real numbers cannot break.
    AmongReals(Flag),
    /// Some `maxnumf` or `minnumf`, which may give either zero.
    EitherZero,
    /// The risks of each arm count only where that arm is chosen.
    Select(Form, [Set; 2]),
}

impl Risk {
    fn is_poison(self) -> bool {
        !matches!(self, Self::EitherZero | Self::Op(_, Flag::NoSignedZeros | Flag::AnyRounding | Flag::AnyOrder, _))
    }
}

#[derive(Default)]
pub(super) struct Risks {
    all: IndexSet<Risk, FxBuildHasher>,
    /// Sorted positions in `all`.
    sets: IndexSet<Vec<usize>, FxBuildHasher>,
    known: FxHashMap<Operand, Set>,
    /// Those of the excluded conditions, none of which comes true where the claim applies.
    excluded: Option<Set>,
}

impl Risks {
    fn set(&mut self, mut risks: Vec<usize>) -> Set {
        risks.sort_unstable();
        risks.dedup();
        self.sets.insert_full(risks).0
    }
}

impl Forms<'_> {
    fn flags(&self, operation: Operation, rhs: Term) -> Vec<Flag> {
        let int_flags = match operation.op {
            ScalarOp::Int(.., flags) => Some(flags),
            ScalarOp::Cast(cast) => Some(cast.flags),
            _ => None,
        };
        let all = [
            (Flag::None, Operation::from(plain(operation.op)).may_make_poison(self.terms.as_constant(rhs))),
            (Flag::NoSignedWrap, int_flags.is_some_and(|flags| flags.nsw())),
            (Flag::NoUnsignedWrap, int_flags.is_some_and(|flags| flags.nuw())),
            (Flag::Exact, int_flags.is_some_and(|flags| flags.exact())),
            (Flag::NoNans, operation.fast_math.has(FastMath::NO_NANS)),
            (Flag::NoInfinities, operation.fast_math.has(FastMath::NO_INFINITIES)),
            (Flag::NoSignedZeros, operation.fast_math.has(FastMath::NO_SIGNED_ZEROS)),
            (Flag::AnyRounding, operation.fast_math.has(FastMath::ANY_ROUNDING)),
            (Flag::AnyOrder, operation.is_unordered),
        ];
        all.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).collect()
    }

    fn own_risks(&mut self, operation: Operation, operands: [Operand; 3], risks: &mut Vec<Risk>) -> Option<()> {
        let (op, is_real) = (plain(operation.op), operands[0].1 == Mode::Real);
        if matches!(op, ScalarOp::Float(FloatBinary::MinNumF | FloatBinary::MaxNumF, _)) && !is_real {
            risks.push(Risk::EitherZero);
        }
        for flag in self.flags(operation, operands[1].0) {
            match flag {
                Flag::NoSignedZeros | Flag::AnyRounding | Flag::AnyOrder if is_real => {}
                Flag::NoNans | Flag::NoInfinities if is_real && is_rational(op) => risks.push(Risk::AmongReals(flag)),
                _ => {
                    let [a, b, c] = operands.map(|(term, mode)| self.form(term, mode));
                    let mut forms = [a?, b?, c?];
                    if operation.commutes() {
                        forms[..2].sort_unstable();
                        forms[2] = forms[operation.arity() - 1];
                    }
                    risks.push(Risk::Op(op, flag, forms));
                }
            }
        }
        Some(())
    }

    /// The risks of `root`, or else the arms of selects whose risks must be known first.
    fn try_risks(&mut self, root: Operand) -> Option<Result<Set, Vec<Operand>>> {
        let (mut pending, mut seen, mut risks, mut missing) =
            (vec![root], FxHashSet::default(), Vec::new(), Vec::new());
        let mut positions = Vec::new();
        while let Some(operand @ (term, mode)) = pending.pop() {
            if !(self.terms.may_be_poison(term) || self.terms.has_freedom(term)) || !seen.insert(operand) {
                continue;
            }
            self.spend(1)?;
            let Node::Apply(operation, operands) = self.terms.node(term) else {
                risks.push(Risk::Always);
                continue;
            };
            let operands @ [condition, a, b] = [0, 1, 2].map(|at| (operands[at], modes(operation, mode)[at]));
            self.own_risks(operation, operands, &mut risks)?;
            if operation.op != ScalarOp::Select {
                pending.extend(operands);
                continue;
            }
            pending.push(condition);
            match [a, b].map(|arm| self.risks.known.get(&arm).copied()) {
                [Some(a), Some(b)] if a == b => positions.extend(&self.risks.sets[a]),
                [Some(a), Some(b)] => risks.push(Risk::Select(self.form(condition.0, condition.1)?, [a, b])),
                _ => missing.extend([a, b]),
            }
        }
        self.spend(positions.len())?;
        positions.extend(risks.into_iter().map(|risk| self.risks.all.insert_full(risk).0));
        Some(if missing.is_empty() { Ok(self.risks.set(positions)) } else { Err(missing) })
    }

    fn risks_of(&mut self, root: Operand) -> Option<Set> {
        let mut pending = vec![root];
        while let Some(operand) = pending.pop() {
            if !self.risks.known.contains_key(&operand) {
                match self.try_risks(operand)? {
                    Ok(set) => _ = self.risks.known.insert(operand, set),
                    Err(missing) => pending.extend([operand].into_iter().chain(missing)),
                }
            }
        }
        Some(self.risks.known[&root])
    }

    fn excluded_risks(&mut self) -> Option<Set> {
        if self.risks.excluded.is_none() {
            let mut all = Vec::new();
            for &condition in self.excluded {
                let set = self.risks_of((condition, Mode::Exact))?;
                self.spend(self.risks.sets[set].len())?;
                all.extend(&self.risks.sets[set]);
            }
            self.risks.excluded = Some(self.risks.set(all));
        }
        self.risks.excluded
    }

    /// Whether each risk of `theirs` comes true only where one of `ours` does.
    fn covers(&mut self, ours: &[Set], theirs: Set, ignores_poison: bool) -> Option<bool> {
        let has =
            |forms: &Self, risk: usize| ours.iter().any(|&set| forms.risks.sets[set].binary_search(&risk).is_ok());
        if ours.contains(&theirs) || self.risks.all.get_index_of(&Risk::Always).is_some_and(|always| has(self, always))
        {
            return Some(true);
        }
        (ours.len() < MOST_NESTED_SELECTS).then_some(())?;
        for position in self.risks.sets[theirs].clone() {
            self.spend(ours.len())?;
            let (condition, arms) = match self.risks.all[position] {
                _ if has(self, position) => continue,
                Risk::Select(condition, arms) => (condition, arms),
                risk if ignores_poison && risk.is_poison() => continue,
                _ => return Some(false),
            };
            self.spend(ours.iter().map(|&set| self.risks.sets[set].len()).sum())?;
            for (arm, theirs) in arms.into_iter().enumerate() {
                let same_arm = |&risk: &usize| match self.risks.all[risk] {
                    Risk::Select(own, arms) if own == condition => Some(arms[arm]),
                    _ => None,
                };
                let matching = ours.iter().flat_map(|&set| &self.risks.sets[set]).filter_map(same_arm);
                // The first set is repeated, so that the length of the list bounds the depth.
                let within: Vec<_> = ours.iter().copied().chain([ours[0]]).chain(matching).collect();
                if !self.covers(&within, theirs, ignores_poison)? {
                    return Some(false);
                }
            }
        }
        Some(true)
    }

    pub(super) fn adds_no_risk(&mut self, goal: Goal, mode: Mode, ignores_poison: bool) -> Option<bool> {
        let theirs = self.risks_of((goal.terms()[1], mode))?;
        if self.risks.sets[theirs].is_empty() {
            return Some(true);
        }
        let mut ours = vec![self.excluded_risks()?];
        if let Goal::Refines(output) = goal {
            ours.push(self.risks_of((output.source, mode))?);
        }
        self.covers(&ours, theirs, ignores_poison)
    }
}
