//! Normal forms: polynomials for sums and products, and sets for ops such as `max` and `and`.
//!
//! A form stands for the value that a term would have if no op made poison, so it has no flags. `risks` follows what the
//! flags can do. Each form is held once, and forms are compared by their ids. The work has a budget, past which nothing
//! more is settled.

mod number;
mod plan;
mod polynomial;
mod risks;
mod sets;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{ScalarOp, ScalarType, Term, Terms};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::number::Number;
use self::plan::Plan;
pub(crate) use self::plan::exposes_bits;
use self::risks::Risks;
use crate::Goal;

/// The steps that forms may take, beside this many for each term.
const LEAST_BUDGET: usize = 2_000_000;
const BUDGET_PER_TERM: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Mode {
    Exact,
    /// `+ - * /` and `fma` on floats are those of real numbers.
    Real,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
struct Form(u32);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Shape {
    /// A term that is not looked into.
    Term(Term),
    Constant(u64),
    Apply(ScalarOp, [Form; 3]),
    /// Whether the op has UB on these operands.
    Traps(ScalarOp, [Form; 3]),
    /// An op that is associative and commutative, on its sorted operands.
    Set(ScalarOp, Box<[Form]>),
    /// Sorted factors, which may repeat. Without any, it is 1.
    Product(ScalarType, Box<[Form]>),
    /// Sorted products, each with its coefficient.
    Sum(ScalarType, Box<[(Form, Number)]>),
    Reciprocal(Form),
}

pub(crate) struct Forms<'t> {
    terms: &'t Terms,
    excluded: &'t [Term],
    excluded_forms: Option<FxHashSet<Form>>,
    shapes: IndexSet<Shape, FxBuildHasher>,
    known: FxHashMap<(Term, Mode), Form>,
    risks: Risks,
    budget: usize,
}

impl<'t> Forms<'t> {
    pub fn new(terms: &'t Terms, excluded: &'t [Term]) -> Self {
        let (shapes, known, risks) = Default::default();
        let mut forms = Self { terms, excluded, excluded_forms: None, shapes, known, risks, budget: 0 };
        forms.renew_budget();
        forms
    }

    pub fn renew_budget(&mut self) {
        self.budget = LEAST_BUDGET + BUDGET_PER_TERM * self.terms.count();
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(steps);
        (self.budget > 0).then_some(())
    }

    fn intern(&mut self, shape: Shape) -> Form {
        Form(self.shapes.insert_full(shape).0 as u32)
    }

    fn shape(&self, form: Form) -> &Shape {
        &self.shapes[form.0 as usize]
    }

    fn constant(&mut self, value: Scalar) -> Form {
        self.intern(Shape::Constant(value.bits()))
    }

    fn as_constant(&self, form: Form) -> Option<Scalar> {
        if let Shape::Constant(bits) = *self.shape(form) { Some(Scalar::from_bits(bits)) } else { None }
    }

    /// A term may be millions of ops deep, so this keeps its own stack.
    fn form(&mut self, term: Term, mode: Mode) -> Option<Form> {
        let mut pending: Vec<((Term, Mode), Option<Plan>)> = vec![((term, mode), None)];
        while let Some((key, plan)) = pending.pop() {
            match plan {
                _ if self.known.contains_key(&key) => {}
                Some(plan) => {
                    let form = self.build(plan)?;
                    self.known.insert(key, form);
                }
                None => {
                    let plan = self.plan(key.0, key.1)?;
                    let operands = plan.operands();
                    pending.push((key, Some(plan)));
                    pending.extend(operands.into_iter().map(|operand| (operand, None)));
                }
            }
        }
        Some(self.known[&(term, mode)])
    }

    fn build(&mut self, plan: Plan) -> Option<Form> {
        match plan {
            Plan::Is(shape) => Some(self.intern(shape)),
            Plan::Sum(ty, parts) => self.sum(ty, parts),
            Plan::Set(op, operands) => {
                let forms = operands.iter().map(|operand| self.known[operand]).collect();
                self.set(op, forms)
            }
            Plan::Apply(op, operands, ty) => self.apply(op, operands.map(|it| self.known[&it]), ty.width() as u8),
            Plan::Traps(op, operands) => Some(self.intern(Shape::Traps(op, operands.map(|it| self.known[&it])))),
        }
    }

    fn is_excluded(&mut self, form: Form) -> Option<bool> {
        if self.excluded_forms.is_none() {
            let forms = self.excluded.iter().map(|&condition| self.form(condition, Mode::Exact));
            self.excluded_forms = Some(forms.collect::<Option<_>>()?);
        }
        Some(self.excluded_forms.as_ref()?.contains(&form))
    }

    /// Whether the forms show that `goal` holds.
    pub fn settles(&mut self, goal: Goal, mode: Mode) -> bool {
        let mut has_value = || match goal {
            Goal::Refines(output) => Some(self.form(output.source, mode)? == self.form(output.target, mode)?),
            Goal::Never(condition) => {
                let form = self.form(condition, mode)?;
                Some(self.as_constant(form) == Some(Scalar::bool(false)) || self.is_excluded(form)?)
            }
        };
        has_value() == Some(true) && self.adds_no_risk(goal, mode, false) == Some(true)
    }

    /// Whether each op of the target that allows several results is one of the source. A solver knows only one of them.
    pub fn adds_no_freedom(&mut self, goal: Goal) -> bool {
        !self.terms.has_freedom(goal.terms()[1]) || self.adds_no_risk(goal, Mode::Exact, true) == Some(true)
    }
}
