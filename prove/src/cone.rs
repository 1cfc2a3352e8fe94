//! Lists and evaluates the *cone* of some terms: all that they are made of.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Node, Term, Terms};
use rustc_hash::FxHashSet;

/// The cone of `roots`, with operands before their users, and in an order that follows only the shape of the terms. It
/// ends at the terms that pass `is_leaf`. `None` if it has more than `limit` terms.
pub(crate) fn cone(terms: &Terms, roots: &[Term], limit: usize, is_leaf: impl Fn(Term) -> bool) -> Option<Vec<Term>> {
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
    while let Some((term, is_done)) = pending.pop() {
        if is_done {
            found.push(term);
        } else if seen.insert(term) {
            (seen.len() <= limit).then_some(())?;
            pending.push((term, true));
            if let (Node::Apply(operation, operands), false) = (terms.node(term), is_leaf(term)) {
                pending.extend(operands[..operation.arity()].iter().rev().map(|&operand| (operand, false)));
            }
        }
    }
    Some(found)
}

/// The values of a cone, for one value of each variable after another.
pub(crate) struct Evaluation<'t> {
    terms: &'t Terms,
    pub cone: Vec<Term>,
    /// By the index of a term.
    values: Vec<Scalar>,
}

impl<'t> Evaluation<'t> {
    pub fn new(terms: &'t Terms, roots: impl IntoIterator<Item = Term>) -> Self {
        let (mut is_seen, mut cone) = (vec![false; terms.count()], Vec::new());
        let mut pending = Vec::from_iter(roots);
        while let Some(term) = pending.pop() {
            if !std::mem::replace(&mut is_seen[term.index()], true) {
                cone.push(term);
                if let Node::Apply(_, operands) = terms.node(term) {
                    pending.extend(operands);
                }
            }
        }
        cone.sort_unstable();
        Self { terms, values: vec![Scalar::default(); cone.last().map_or(0, |last| last.index() + 1)], cone }
    }

    pub fn run(&mut self, variables: &[Scalar]) {
        for &term in &self.cone {
            self.values[term.index()] = match self.terms.node(term) {
                Node::Variable(number) => variables[number],
                Node::Constant(value) => value,
                Node::Apply(operation, operands) => operation.evaluate(operands.map(|it| self.values[it.index()])),
            };
        }
    }

    pub fn get(&self, term: Term) -> Scalar {
        self.values[term.index()]
    }
}

/// The value of each of `roots`, given that of each variable.
pub fn evaluate(terms: &Terms, roots: &[Term], variables: &[Scalar]) -> Vec<Scalar> {
    let mut evaluation = Evaluation::new(terms, roots.iter().copied());
    evaluation.run(variables);
    roots.iter().map(|&root| evaluation.get(root)).collect()
}
