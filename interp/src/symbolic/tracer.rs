//! Builds the terms of one run, and collects the conditions under which the run is undefined.

use loopcheck_ir::dialect::arith::{FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::{Location, OpId, OpKind};

use super::{Operation, Term, Terms};
use crate::fault::{Fallible, FaultKind, unsupported};
use crate::memory::Handle;
use crate::scalar::int::{IntFlags, select};
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::value::ORDER_DEPENDENT;
use crate::{Resource, Scalar, Stop, Ub};

/// What a symbolic run found, beside its [`Execution`](crate::Execution).
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The run has UB if one of these is true or poison. Where it fails an assertion, only earlier UB counts.
    pub undefined: Vec<Term>,
    /// The `i1` that says whether the run fails an assertion, unless it is sure not to.
    pub fails_assertion: Option<Term>,
    /// If this is set, the run stopped as unsupported, and nothing else in the trace is complete.
    pub obstacle: Option<Obstacle>,
}

/// An op that needed the value of symbolic data.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub term: Option<Term>,
    /// The use of the value, such as `a subscript`.
    pub role: &'static str,
    pub kind: OpKind,
    pub location: Location,
}

/// The arm of a branch on data that is running.
pub(super) struct Arm {
    pub condition: Term,
    pub holds: bool,
    /// The op whose end is that of the arm, and the number of callers there.
    pub end: (OpId, usize),
    /// Each cell that the arm has stored to, with what it held just before.
    pub stores: Vec<((Handle, usize), Scalar)>,
    pub allocated: Vec<Handle>,
}

pub(crate) struct Tracer {
    pub terms: Terms,
    pub trace: Trace,
    /// Outermost first.
    pub(super) arms: Vec<Arm>,
    /// See [`Operation::is_unordered`].
    pub is_unordered: bool,
    /// The scalars that were stored as bytes, by their type and their bytes.
    pub(super) packed: rustc_hash::FxHashMap<(ScalarType, Vec<Scalar>), Scalar>,
}

impl Tracer {
    pub fn new(terms: Terms) -> Box<Self> {
        Box::new(Self { terms, trace: Trace::default(), arms: vec![], is_unordered: false, packed: Default::default() })
    }

    pub fn term(&mut self, scalar: Scalar) -> Fallible<Term> {
        self.terms.of(scalar).ok_or_else(|| scalar.depends_on_data("an operand"))
    }

    /// As [`Self::term`], for a value that decides whether the run is defined.
    pub fn deciding_term(&mut self, scalar: Scalar) -> Fallible<Term> {
        if scalar.is_order_dependent() { Err(FaultKind::OrderDependent.into()) } else { self.term(scalar) }
    }

    /// The result of `op`, or `None` if none of its operands is symbolic.
    #[inline(never)]
    pub fn apply(&mut self, op: ScalarOp, fast_math: FastMath, operands: [Scalar; 3]) -> Fallible<Option<Scalar>> {
        let mut operation = Operation { fast_math, ..op.into() };
        let ([a, b, c], used) = (operands, &operands[..operation.arity()]);
        if !used.iter().any(|operand| operand.is_symbolic()) {
            return Ok(None);
        }
        let mut terms = [self.term(a)?; 3];
        for (term, &operand) in terms.iter_mut().zip(used).skip(1) {
            *term = self.term(operand)?;
        }
        let order = used.iter().fold(0, |all, operand| all | operand.flags()) & ORDER_DEPENDENT;
        if operation.may_trap() {
            used.iter().try_for_each(|&operand| self.deciding_term(operand).map(drop))?;
            let traps = self.terms.apply(Operation { is_trap: true, ..op.into() }, &terms);
            self.undefined_if(traps);
        }
        let result = match op {
            ScalarOp::Select if !a.is_symbolic() => select(a, b, c),
            ScalarOp::Select if a.is_poison() => Scalar::POISON,
            ScalarOp::Select if b == c && !self.terms.may_be_poison(terms[0]) => b.with_flags(order),
            ScalarOp::CmpF(predicate @ (FloatPredicate::False | FloatPredicate::True), _) => match fast_math {
                FastMath::NONE => Scalar::bool(predicate == FloatPredicate::True),
                _ => return Err(unsupported("a constant comparison of floats with fastmath flags")),
            },
            _ if op != ScalarOp::Select && used.iter().any(|operand| operand.is_poison()) => Scalar::POISON,
            _ if self.terms.is_full() => return Err(Resource::Memory.into()),
            _ => {
                let rounds = matches!(op, ScalarOp::Float(FloatBinary::AddF | FloatBinary::MulF, _));
                operation.is_unordered = self.is_unordered && (rounds || operation.may_make_poison(None));
                let term = self.terms.apply(operation, &terms);
                self.terms.scalar(term).with_flags(order)
            }
        };
        Ok(Some(result))
    }

    fn select(&mut self, condition: Term, holds: bool, value: Term, otherwise: bool) -> Term {
        let otherwise = self.terms.constant(Scalar::bool(otherwise));
        let [if_true, if_false] = if holds { [value, otherwise] } else { [otherwise, value] };
        self.terms.apply(ScalarOp::Select, &[condition, if_true, if_false])
    }

    /// `condition` where the run gets to this point, and false elsewhere.
    fn guarded(&mut self, mut condition: Term) -> Term {
        for depth in (0..self.arms.len()).rev() {
            condition = self.select(self.arms[depth].condition, self.arms[depth].holds, condition, false);
        }
        condition
    }

    /// Makes the run undefined if it gets here, and `condition` is true or poison.
    pub fn undefined_if(&mut self, condition: Term) {
        if !self.terms.is_never(condition) {
            let reached = self.guarded(condition);
            let first = self.trace.fails_assertion.map_or(reached, |failed| self.select(failed, false, reached, false));
            self.trace.undefined.push(first);
        }
    }

    pub fn undefined_if_poison(&mut self, value: Scalar) -> Fallible {
        let term = self.deciding_term(value)?;
        if self.terms.may_be_poison(term) {
            let never = match self.terms.type_of(term) {
                Some(ScalarType::Float(kind)) => ScalarOp::CmpF(FloatPredicate::Olt, kind),
                _ => ScalarOp::CmpI(IntPredicate::Ne),
            };
            let condition = self.terms.apply(never, &[term, term]);
            self.undefined_if(condition);
        }
        Ok(())
    }

    /// Makes the run undefined if the signed result of `op` does not fit, unless an operand is poison.
    pub fn undefined_on_overflow(&mut self, op: IntBinary, num: ScalarType, operands: [Scalar; 2]) -> Fallible {
        let terms = [self.deciding_term(operands[0])?, self.deciding_term(operands[1])?];
        if operands.iter().any(|operand| operand.is_poison()) {
            return Ok(());
        } else if let Some(at) = terms.iter().position(|&term| self.terms.may_be_poison(term)) {
            return Err(operands[at].depends_on_data("an operand"));
        }
        let result = self.terms.apply(ScalarOp::Int(op, num.width() as u8, IntFlags::new(true, false, false)), &terms);
        let overflows = self.terms.apply(ScalarOp::CmpI(IntPredicate::Ne), &[result, result]);
        self.undefined_if(overflows);
        Ok(())
    }

    fn fails_if(&mut self, condition: Term) {
        let reached = self.guarded(condition);
        let any = self.trace.fails_assertion.map_or(reached, |failed| self.select(failed, false, reached, true));
        self.trace.fails_assertion = Some(any);
    }

    pub fn assert(&mut self, condition: Scalar) -> Fallible {
        self.undefined_if_poison(condition)?;
        let term = self.term(condition)?;
        let fails = self.terms.differs(term, Scalar::bool(true));
        self.fails_if(fails);
        Ok(())
    }

    /// Ends the trace. UB that stopped the run is one more condition, which always holds.
    pub fn finish(mut self: Box<Self>, stop: Option<&Stop>) -> (Terms, Trace) {
        if let Some(Stop::Ub(report)) = stop {
            let always = self.terms.constant(Scalar::bool(true));
            match report.ub {
                Ub::AssertionFailed(_) => self.trace.fails_assertion = Some(always),
                _ => self.undefined_if(always),
            }
        }
        (self.terms, self.trace)
    }
}
