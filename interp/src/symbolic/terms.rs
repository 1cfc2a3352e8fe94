//! The table of terms that the runs of both sides share. It holds each term once, so equal ids mean equal terms.
//!
//! A term stands for a scalar, poison included, as a function of the variables. Its operands have lower ids than it has.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use indexmap::IndexSet;
use loopcheck_ir::dialect::arith::IntPredicate;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Operation;
use crate::Scalar;
use crate::scalar::{ScalarOp, ScalarType};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Term(u32);

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Node {
    /// Variables are numbered from 0 in the order in which they were made. They are never poison.
    Variable(usize),
    /// A constant has no type: like a [`Scalar`], it has that of its use.
    Constant(Scalar),
    /// An operation with fewer than three operands repeats its last.
    Apply(Operation, [Term; 3]),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Head {
    Variable,
    Constant,
    Apply(Operation),
}

/// A position among the heads, and three operands. A variable has its number there, and a constant its bits.
type Packed = [u32; 4];

const MAY_BE_POISON: u8 = 1;
const HAS_FREEDOM: u8 = 2;
const USES_CELLS: u8 = 4;

pub struct Terms {
    heads: IndexSet<(Head, Option<ScalarType>), FxBuildHasher>,
    nodes: Vec<Packed>,
    /// For each term, what holds of it because it holds of any part of it.
    facts: Vec<u8>,
    ids: HashTable<u32>,
    variables: u32,
    assumed: FxHashMap<Term, Scalar>,
    limit: usize,
}

impl Term {
    /// The position in a list that has an entry for each term.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Scalar {
    /// The term of a symbolic scalar. It has none if code that knows nothing of terms computed it.
    pub fn term(self) -> Option<Term> {
        let id = self.residue().checked_sub(1).filter(|_| self.is_symbolic())?;
        u32::try_from(id).ok().map(Term)
    }
}

impl Terms {
    /// A run stops as out of memory once the table holds `limit` terms.
    pub fn new(limit: usize) -> Self {
        let (heads, ids, assumed) = Default::default();
        let limit = limit.min(u32::MAX as usize / 2);
        Self { heads, nodes: Vec::new(), facts: Vec::new(), ids, variables: 0, assumed, limit }
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.nodes.len() >= self.limit
    }

    fn push(&mut self, packed: Packed, facts: u8) -> Term {
        // Doubling would leave up to half of the largest allocation of a proof unused.
        if self.nodes.len() == self.nodes.capacity() {
            self.nodes.reserve_exact(self.nodes.len() / 2 + 256);
        }
        self.nodes.push(packed);
        self.facts.push(facts);
        Term(self.nodes.len() as u32 - 1)
    }

    fn pack(&mut self, head: Head, ty: Option<ScalarType>, [a, b, c]: [u32; 3]) -> Packed {
        [self.heads.insert_full((head, ty)).0 as u32, a, b, c]
    }

    fn intern(&mut self, packed: Packed, facts: impl FnOnce(&Self) -> u8) -> Term {
        let hash = FxBuildHasher.hash_one(packed);
        if let Some(&id) = self.ids.find(hash, |&id| self.nodes[id as usize] == packed) {
            return Term(id);
        }
        let term = self.push(packed, facts(self));
        self.ids.insert_unique(hash, term.0, |&id| FxBuildHasher.hash_one(self.nodes[id as usize]));
        term
    }

    /// A new variable. `is_cell` is false for an integer argument, which may be pinned if it steers the run.
    pub fn variable(&mut self, ty: ScalarType, is_cell: bool) -> Term {
        let packed = self.pack(Head::Variable, Some(ty), [self.variables, 0, 0]);
        self.variables += 1;
        self.push(packed, if is_cell { USES_CELLS } else { 0 })
    }

    /// `value` must not be symbolic. All poison is one constant.
    pub fn constant(&mut self, value: Scalar) -> Term {
        let (bits, is_poison) = (if value.is_poison() { 0 } else { value.bits }, value.is_poison());
        let packed = self.pack(Head::Constant, None, [bits as u32, (bits >> 32) as u32, is_poison.into()]);
        self.intern(packed, |_| if is_poison { MAY_BE_POISON } else { 0 })
    }

    /// Applies `operation` to as many operands as it takes. Nothing is simplified, but those that commute are sorted.
    pub fn apply(&mut self, operation: impl Into<Operation>, operands: &[Term]) -> Term {
        let operation = operation.into();
        let last = operation.arity() - 1;
        let mut operands = [0, 1, 2].map(|at| operands[at.min(last)]);
        if operands[0] > operands[1] && operation.commutes() {
            operands.swap(0, 1);
            operands[2] = operands[last];
        }
        let ty = operation.result_type().or_else(|| self.type_of(operands[1]).or(self.type_of(operands[2])));
        let packed = self.pack(Head::Apply(operation), ty, operands.map(|operand| operand.0));
        self.intern(packed, |terms| {
            let inherited = operands.iter().fold(0, |all, operand| all | terms.facts[operand.index()]);
            let makes_poison = operation.may_make_poison(terms.as_constant(operands[1]));
            let own = (MAY_BE_POISON * u8::from(makes_poison)) | (HAS_FREEDOM * u8::from(operation.has_freedom()));
            if operation.is_trap { inherited & USES_CELLS } else { inherited | own }
        })
    }

    /// The `i1` that says whether an integer term differs from `value`.
    pub fn differs(&mut self, term: Term, value: Scalar) -> Term {
        let value = self.constant(value);
        self.apply(ScalarOp::CmpI(IntPredicate::Ne), &[term, value])
    }

    pub fn node(&self, term: Term) -> Node {
        let [head, a, b, c] = self.nodes[term.index()];
        match self.heads[head as usize].0 {
            Head::Variable => Node::Variable(a as usize),
            Head::Constant if c != 0 => Node::Constant(Scalar::POISON),
            Head::Constant => Node::Constant(Scalar::from_bits(u64::from(b) << 32 | u64::from(a))),
            Head::Apply(operation) => Node::Apply(operation, [a, b, c].map(Term)),
        }
    }

    pub fn as_constant(&self, term: Term) -> Option<Scalar> {
        if let Node::Constant(value) = self.node(term) { Some(value) } else { None }
    }

    /// `None` for a constant, and for a select among constants.
    pub fn type_of(&self, term: Term) -> Option<ScalarType> {
        self.heads[self.nodes[term.index()][0] as usize].1
    }

    pub fn may_be_poison(&self, term: Term) -> bool {
        self.facts[term.index()] & MAY_BE_POISON != 0
    }

    /// Whether some operation in the term [has freedom](Operation::has_freedom).
    pub fn has_freedom(&self, term: Term) -> bool {
        self.facts[term.index()] & HAS_FREEDOM != 0
    }

    /// Whether the term depends on more than integer arguments.
    pub fn uses_cells(&self, term: Term) -> bool {
        self.facts[term.index()] & USES_CELLS != 0
    }

    /// Whether any term is a function such as `math.exp`, whose last digits differ between implementations.
    pub fn has_approximate_function(&self) -> bool {
        self.heads.iter().any(|(head, _)| matches!(head, Head::Apply(operation) if operation.is_approximate()))
    }

    /// Makes later runs take each of these terms for the given constant. Such a run holds for the data on which they are.
    pub fn assume(&mut self, values: &[(Term, Scalar)]) {
        self.assumed = values.iter().copied().collect();
    }

    /// The scalar that stands for `term` in a run.
    pub fn scalar(&self, term: Term) -> Scalar {
        let assumed = if self.assumed.is_empty() { None } else { self.assumed.get(&term) };
        assumed.copied().unwrap_or(Scalar::symbolic(term.0))
    }

    /// The term of any scalar of a run. `None` for a symbolic one that [has none](Scalar::term).
    pub fn of(&mut self, scalar: Scalar) -> Option<Term> {
        match scalar.term() {
            None if scalar.is_symbolic() => None,
            Some(term) if !scalar.is_poison() => Some(term),
            _ => Some(self.constant(scalar)),
        }
    }
}
