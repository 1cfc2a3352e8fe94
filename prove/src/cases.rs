//! Finds a way past a term whose value a run needs: a part of it that has few values, or the variables to pin.

use loopcheck_interp::Scalar;
use loopcheck_interp::symbolic::{Node, ScalarType, Term, Terms};

use crate::cone::cone;

/// A term with more values is not taken case by case.
const MOST_VALUES: u64 = 16;

/// No more of a term than this is searched.
const MOST_TERMS: usize = 1 << 16;

fn has_few_values(terms: &Terms, term: Term) -> bool {
    let range = terms.range(term);
    !matches!(terms.type_of(term), Some(ScalarType::Float(_))) && range.end().abs_diff(*range.start()) < MOST_VALUES
}

/// A part of `term` with all values that it can have, poison included. `None` unless `term` depends on its variables
/// only through such parts.
pub fn cases_of(terms: &Terms, term: Term) -> Option<(Term, Vec<Scalar>)> {
    let is_part = |term| terms.as_constant(term).is_none() && has_few_values(terms, term);
    let cone = cone(terms, &[term], MOST_TERMS, is_part)?;
    let is_open = |&term: &Term| matches!(terms.node(term), Node::Variable(_)) && !is_part(term);
    let part = cone.iter().copied().find(|&term| is_part(term)).filter(|_| !cone.iter().any(is_open))?;
    let poison = terms.may_be_poison(part).then_some(Scalar::POISON);
    Some((part, terms.range(part).map(Scalar::index).chain(poison).collect()))
}

/// The numbers of the variables in `roots`. It is empty if those terms are very large.
pub fn variables_of(terms: &Terms, roots: &[Term]) -> Vec<usize> {
    let number = |term| if let Node::Variable(number) = terms.node(term) { Some(number) } else { None };
    cone(terms, roots, MOST_TERMS, |_| false).into_iter().flatten().filter_map(number).collect()
}
