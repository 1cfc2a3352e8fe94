//! Writes a goal as a query in SMT-LIB. The query is unsatisfiable only if the goal holds.
//!
//! Term number *n* of a query has the value `vn`, and is poison if `pn`. Terms are numbered by their place in the goal, so
//! goals that differ only in their variables give the same text. An `i1` is a vector of one bit.

mod floats;
mod integers;
#[cfg(test)]
mod tests;

use std::fmt::Write;

use loopcheck_interp::symbolic::{Node, Operation, ScalarOp, ScalarType, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cone::cone;
use crate::{Goal, INDEX_BITS, Variable, WhyOpen};

/// No solver settles a larger query in the time that it gets.
pub(crate) const MOST_TERMS: usize = 5000;

pub(crate) struct Query {
    pub script: String,
    /// The names and numbers of the variables whose values make a counterexample.
    pub variables: Vec<(String, usize)>,
}

/// The value of an op, and the conditions under which it makes poison.
type Encoded = (String, Vec<String>);

struct Writer<'t> {
    terms: &'t Terms,
    numbers: FxHashMap<Term, usize>,
    /// The bits of the floats for which they are known.
    bits: FxHashMap<Term, String>,
    functions: FxHashMap<ScalarOp, usize>,
    query: Query,
}

fn literal(value: i128, width: u32) -> String {
    format!("(_ bv{} {width})", value as u128 & (u128::MAX >> (128 - width)))
}

fn bit(condition: &str) -> String {
    format!("(ite {condition} #b1 #b0)")
}

fn any(conditions: &[String]) -> String {
    format!("(or false false {})", conditions.join(" "))
}

fn sort(ty: ScalarType) -> Result<String, WhyOpen> {
    Ok(match ty {
        ScalarType::Int(width) => format!("(_ BitVec {width})"),
        ScalarType::Float(kind) => format!("(_ FloatingPoint {})", floats::format(kind)?),
    })
}

fn from_bits(bits: &str, ty: ScalarType) -> Result<String, WhyOpen> {
    Ok(if let ScalarType::Float(kind) = ty {
        format!("((_ to_fp {}) {bits})", floats::format(kind)?)
    } else {
        bits.into()
    })
}

impl<'t> Writer<'t> {
    fn new(terms: &'t Terms) -> Self {
        let query = Query { script: "(set-logic ALL)\n".into(), variables: Vec::new() };
        let (numbers, bits, functions) = Default::default();
        Self { terms, numbers, bits, functions, query }
    }

    fn line(&mut self, text: std::fmt::Arguments) {
        _ = writeln!(self.query.script, "{text}");
    }

    /// The low bits of a term that has no type of its own.
    fn untyped_bits(&self, term: Term, width: u32) -> Option<String> {
        self.terms.type_of(term).is_none().then(|| match self.terms.as_constant(term) {
            Some(value) => literal(value.bits().into(), width),
            None => format!("((_ extract {} 0) v{})", width - 1, self.numbers[&term]),
        })
    }

    fn value(&self, term: Term, ty: ScalarType) -> Result<String, WhyOpen> {
        match self.untyped_bits(term, ty.width()) {
            Some(bits) => from_bits(&bits, ty),
            None if self.terms.type_of(term) == Some(ty) => Ok(format!("v{}", self.numbers[&term])),
            None => Err(WhyOpen::NoEncoding),
        }
    }

    fn poison(&self, term: Term) -> String {
        match self.terms.as_constant(term) {
            Some(value) => value.is_poison().to_string(),
            None if self.terms.may_be_poison(term) => format!("p{}", self.numbers[&term]),
            None => "false".into(),
        }
    }

    fn holds(&self, condition: Term) -> Result<String, WhyOpen> {
        Ok(format!("(or {} (= {} #b1))", self.poison(condition), self.value(condition, ScalarType::Int(1))?))
    }

    /// A function of which the solver knows only that equal operands give equal results.
    fn opaque(
        &mut self,
        op: ScalarOp,
        operands: &[(String, ScalarType)],
        result: ScalarType,
    ) -> Result<String, WhyOpen> {
        let count = self.functions.len();
        let number = *self.functions.entry(op).or_insert(count);
        let sorts = operands.iter().map(|(_, ty)| sort(*ty)).collect::<Result<Vec<_>, _>>()?;
        if number == count {
            self.line(format_args!("(declare-fun f{number} ({}) {})", sorts.join(" "), sort(result)?));
        }
        let values = Vec::from_iter(operands.iter().map(|(value, _)| value.as_str()));
        Ok(format!("(f{number} {})", values.join(" ")))
    }

    /// Declares a term that may have any value in its range.
    fn declare(&mut self, term: Term, number: usize, ty: ScalarType, range: (i64, i64)) -> Result<(), WhyOpen> {
        let (name, width) = (format!("x{number}"), ty.width());
        self.line(format_args!("(declare-const {name} (_ BitVec {width}))"));
        self.line(format_args!("(define-fun v{number} () {} {})", sort(ty)?, from_bits(&name, ty)?));
        if self.terms.may_be_poison(term) {
            self.line(format_args!("(declare-const p{number} Bool)"));
        }
        if matches!(ty, ScalarType::Int(_)) && range.1.abs_diff(range.0) < u64::MAX >> (64 - width) {
            let [least, greatest] = [range.0, range.1].map(|bound| literal(bound.into(), width));
            self.line(format_args!("(assert (and (bvsle {least} {name}) (bvsle {name} {greatest})))"));
        }
        self.bits.insert(term, name);
        Ok(())
    }

    fn limit(&mut self, number: usize, variable: &Variable) -> Result<(), WhyOpen> {
        let Some(ends) = variable.range else { return Ok(()) };
        let [low, high] = ends.map(|end| from_bits(&literal(end.bits().into(), variable.ty.width()), variable.ty));
        let (low, high) = (low?, high?);
        self.line(format_args!(
            "(assert {})",
            match variable.ty {
                ScalarType::Int(_) => format!("(bvule (bvsub v{number} {low}) (bvsub {high} {low}))"),
                ScalarType::Float(_) => format!("(and (fp.leq {low} v{number}) (fp.leq v{number} {high}))"),
            }
        ));
        Ok(())
    }

    fn apply(&mut self, term: Term, number: usize, operation: Operation, operands: [Term; 3]) -> Result<(), WhyOpen> {
        let (ty, [a, b, c]) = (self.terms.type_of(term).unwrap_or(ScalarType::INDEX), operands);
        let mut inherited = operands[..operation.arity()].iter().map(|&operand| self.poison(operand)).collect();
        let (value, mut poison) = match operation.op {
            _ if operation.is_trap => (bit(&self.traps(operation.op, a, b)?), Vec::new()),
            ScalarOp::Select => {
                let condition = format!("(= {} #b1)", self.value(a, ScalarType::Int(1))?);
                inherited = vec![self.poison(a), format!("(ite {condition} {} {})", self.poison(b), self.poison(c))];
                (format!("(ite {condition} {} {})", self.value(b, ty)?, self.value(c, ty)?), Vec::new())
            }
            op if op.floats() == (None, None) => self.integer_op(op, a, b)?,
            op => self.float_op(op, operands)?,
        };
        self.line(format_args!("(define-fun v{number} () {} {value})", sort(ty)?));
        if self.terms.may_be_poison(term) {
            poison.extend(self.broken_fast_math(operation, term, operands)?.into_iter().chain(inherited));
            self.line(format_args!("(define-fun p{number} () Bool {})", any(&poison)));
        }
        Ok(())
    }

    /// Defines the terms of `cone` that are not yet defined. Those in `hidden` become variables.
    fn define(&mut self, cone: &[Term], variables: &[Variable], hidden: &FxHashSet<Term>) -> Result<(), WhyOpen> {
        for &term in cone {
            if self.numbers.contains_key(&term) || self.terms.as_constant(term).is_some() {
                continue;
            }
            let (number, range) = (self.numbers.len(), self.terms.range(term).into_inner());
            self.numbers.insert(term, number);
            match (self.terms.node(term), self.terms.type_of(term)) {
                (Node::Variable(position), Some(ty)) => {
                    self.declare(term, number, ty, range)?;
                    self.limit(number, &variables[position])?;
                    self.query.variables.push((format!("x{number}"), position));
                }
                (_, Some(ty)) if hidden.contains(&term) => self.declare(term, number, ty, range)?,
                (Node::Apply(operation, operands), _) => self.apply(term, number, operation, operands)?,
                _ => unreachable!("a variable has a type, and a constant needs no definition"),
            }
        }
        Ok(())
    }

    fn contradicts(&self, goal: Goal) -> Result<String, WhyOpen> {
        let output = match goal {
            Goal::Refines(output) => output,
            Goal::Never(condition) => return self.holds(condition),
        };
        let [source, target] = goal.terms().map(|term| self.poison(term));
        let (ours, theirs) = (self.value(output.source, output.ty)?, self.value(output.target, output.ty)?);
        Ok(format!("(and (not {source}) (or {target} (not (= {ours} {theirs}))))"))
    }
}

impl Query {
    /// The same query, where no `index` variable is huge.
    pub fn without_huge_indices(&self, variables: &[Variable]) -> Self {
        let indices = self.variables.iter().filter(|&&(_, number)| variables[number].is_index);
        let [least, end] = [-1, 1].map(|sign| literal(sign << (INDEX_BITS - 1), 64));
        let limits: String =
            indices.map(|(it, _)| format!("(assert (and (bvsle {least} {it}) (bvslt {it} {end})))\n")).collect();
        Self {
            script: self.script.replace("(check-sat)", &(limits + "(check-sat)")),
            variables: self.variables.clone(),
        }
    }

    pub fn new(terms: &Terms, variables: &[Variable], goal: Goal, excluded: &[Term]) -> Result<Self, WhyOpen> {
        Self::hiding(terms, variables, goal, excluded, &FxHashSet::default())
    }

    /// A query that takes the largest parts which both terms have for variables. A model of it is no counterexample.
    /// `None` if there are no such parts.
    pub fn with_shared_parts_hidden(
        terms: &Terms,
        variables: &[Variable],
        goal: Goal,
        excluded: &[Term],
    ) -> Option<Self> {
        let Goal::Refines(output) = goal else { return None };
        // Users come before their operands, so a term is known to be on both sides before it would be expanded.
        let mut pending = std::collections::BTreeMap::from([(output.source, 1u8), (output.target, 2)]);
        let mut hidden = FxHashSet::default();
        for _ in 0..MOST_TERMS {
            let Some((term, sides)) = pending.pop_last() else { break };
            match terms.node(term) {
                Node::Apply(..) if sides == 3 && terms.type_of(term).is_some() => _ = hidden.insert(term),
                Node::Apply(_, operands) => {
                    operands.into_iter().for_each(|it| *pending.entry(it).or_default() |= sides)
                }
                _ => {}
            }
        }
        let query = Self::hiding(terms, variables, goal, excluded, &hidden).ok().filter(|_| !hidden.is_empty())?;
        Some(Self { variables: Vec::new(), ..query })
    }

    fn hiding(
        terms: &Terms,
        variables: &[Variable],
        goal: Goal,
        excluded: &[Term],
        hidden: &FxHashSet<Term>,
    ) -> Result<Self, WhyOpen> {
        let mut writer = Writer::new(terms);
        let own = cone(terms, &goal.terms(), MOST_TERMS, |term| hidden.contains(&term)).ok_or(WhyOpen::OverBudget)?;
        writer.define(&own, variables, hidden)?;
        let own: FxHashSet<_> = own.into_iter().filter(|&term| terms.as_constant(term).is_none()).collect();
        // A condition that is left out only makes the query easier to satisfy.
        for &condition in excluded {
            let room = MOST_TERMS.saturating_sub(writer.numbers.len());
            let is_leaf = |term| hidden.contains(&term) || writer.numbers.contains_key(&term);
            let is_near = |cone: &Vec<Term>| hidden.is_empty() || cone.iter().any(|term| own.contains(term));
            if let Some(cone) = cone(terms, &[condition], room, is_leaf).filter(is_near) {
                writer.define(&cone, variables, hidden)?;
                writer.line(format_args!("(assert (not {}))", writer.holds(condition)?));
            }
        }
        writer.line(format_args!("(assert {})\n(check-sat)", writer.contradicts(goal)?));
        Ok(writer.query)
    }
}
