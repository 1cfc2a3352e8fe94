//! Proposes edits that simplify the affine maps of subscripts, bounds and conditions.
//!
//! Edits refer to SSA values instead of dimension and symbol positions. So an edit stays valid when another one
//! renumbers the map's operands.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, Attr, IntegerSet, Module, OpId, OpKind, ValueId};

use super::Edits;
use super::numbers::smaller;
use super::regions::without;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    Const(i64),
    /// An operand of the map, and whether it is a symbol.
    Value(ValueId, bool),
    Binary(AffineOp, Box<[Term; 2]>),
}

impl Term {
    fn of(expr: &AffineExpr, applied: Applied) -> Self {
        match (expr, applied.operand(expr)) {
            (_, Some(value)) => Self::Value(value, matches!(expr, AffineExpr::Symbol(_))),
            (AffineExpr::Binary(op, sides), _) => {
                Self::Binary(*op, Box::new([Self::of(&sides[0], applied), Self::of(&sides[1], applied)]))
            }
            _ => Self::Const(expr.as_const().unwrap_or(0)),
        }
    }

    /// Builds a binary term, and folds constants and identities. The folding need not be exact, because the reducer
    /// tests every candidate.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        use {AffineOp::*, Term::*};
        let folded = match (op, &lhs, &rhs) {
            (Add, Const(lhs), Const(rhs)) => lhs.checked_add(*rhs).map(Const),
            (Mul, Const(lhs), Const(rhs)) => lhs.checked_mul(*rhs).map(Const),
            (Mod, Const(lhs), Const(rhs @ 1..)) => Some(Const(lhs.rem_euclid(*rhs))),
            (FloorDiv, Const(lhs), Const(rhs @ 1..)) => Some(Const(lhs.div_euclid(*rhs))),
            (CeilDiv, Const(lhs), Const(rhs @ 1..)) => lhs.checked_neg().map(|it| Const(-it.div_euclid(*rhs))),
            (Add, only, Const(0)) | (Mul | FloorDiv | CeilDiv, only, Const(1)) => Some(only.clone()),
            (Mul, _, Const(0)) => Some(Const(0)),
            (Add | Mul, Const(_), _) => Some(Self::binary(op, rhs.clone(), lhs.clone())),
            (Add, Binary(Add, inner), Const(_)) if matches!(inner[1], Const(_)) => {
                Some(Binary(Add, Box::new([inner[0].clone(), Self::binary(Add, inner[1].clone(), rhs.clone())])))
            }
            _ => None,
        };
        match folded {
            Some(Binary(Add, sides)) if sides[1] == Const(0) => sides[0].clone(),
            _ => folded.unwrap_or_else(|| Binary(op, Box::new([lhs, rhs]))),
        }
    }

    fn substitute(&self, leaf: &impl Fn(ValueId) -> Option<Self>) -> Self {
        match self {
            Self::Value(value, _) => leaf(*value).unwrap_or(self.clone()),
            Self::Binary(op, sides) => Self::binary(*op, sides[0].substitute(leaf), sides[1].substitute(leaf)),
            Self::Const(_) => self.clone(),
        }
    }

    fn leaves(&self, found: &mut Vec<(ValueId, bool)>) {
        match *self {
            Self::Value(value, is_symbol) if !found.contains(&(value, is_symbol)) => found.push((value, is_symbol)),
            Self::Binary(_, ref sides) => sides.iter().for_each(|side| side.leaves(found)),
            _ => {}
        }
    }

    /// All terms that result from replacing one subterm `part` by one of `others(part)`.
    fn variants(&self, others: &impl Fn(&Self) -> Vec<Self>) -> Vec<Self> {
        let mut variants = others(self);
        if let Self::Binary(op, sides) = self {
            let [lhs, rhs] = &**sides;
            variants.extend(lhs.variants(others).into_iter().map(|lhs| Self::binary(*op, lhs, rhs.clone())));
            variants.extend(rhs.variants(others).into_iter().map(|rhs| Self::binary(*op, lhs.clone(), rhs)));
        }
        variants
    }

    /// The constant offset, such as 3 in `d0 + 3`.
    pub fn offset(&self) -> i64 {
        match self {
            Self::Const(offset) => *offset,
            Self::Binary(AffineOp::Add, sides) => sides[1].offset(),
            _ => 0,
        }
    }
}

/// One attribute of an op that holds an affine map or an integer set.
#[derive(Clone, Copy, Hash)]
pub struct MapAttr {
    op: OpId,
    name: &'static str,
}

pub fn slots(module: &Module, op: OpId) -> Vec<MapAttr> {
    use OpKind::*;
    let names: &[_] = match module.kind(op) {
        AffineFor => &["lowerBoundMap", "upperBoundMap"],
        AffineParallel => &["lowerBoundsMap", "upperBoundsMap"],
        AffineIf => &["condition"],
        AffineApply | AffineMin | AffineMax | AffineLoad | AffineStore | AffineVectorLoad | AffineVectorStore => {
            &["map"]
        }
        _ => &[],
    };
    names.iter().map(|&name| MapAttr { op, name }).collect()
}

impl MapAttr {
    fn map(self, module: &Module) -> &AffineMap {
        match module.attr(self.op, self.name) {
            Some(Attr::Map(map) | Attr::Set(IntegerSet { constraints: map, .. })) => map,
            _ => unreachable!("the op verifies"),
        }
    }

    fn operands(self, module: &Module) -> std::ops::Range<usize> {
        let start = match module.kind(self.op) {
            OpKind::AffineLoad | OpKind::AffineVectorLoad => 1,
            OpKind::AffineStore | OpKind::AffineVectorStore => 2,
            _ if self.name.starts_with("upper") => slots(module, self.op)[0].map(module).inputs(),
            _ => 0,
        };
        start..start + self.map(module).inputs()
    }

    pub fn terms(self, module: &Module) -> Vec<Term> {
        let applied = Applied::new(self.map(module), &module.operands(self.op)[self.operands(module)]);
        applied.map.results.iter().map(|expr| Term::of(expr, applied)).collect()
    }

    /// Gives the op a map of these terms, with only the operands that they use.
    pub fn set(self, module: &mut Module, terms: &[Term]) {
        fn lower(term: &Term, leaves: &[(ValueId, bool)], dims: usize) -> AffineExpr {
            match term {
                Term::Const(value) => AffineExpr::Const(*value),
                Term::Binary(op, sides) => {
                    AffineExpr::binary(*op, lower(&sides[0], leaves, dims), lower(&sides[1], leaves, dims))
                }
                Term::Value(value, is_symbol) => match leaves.iter().position(|&it| it == (*value, *is_symbol)) {
                    Some(position) if *is_symbol => AffineExpr::Symbol((position - dims) as u32),
                    position => AffineExpr::Dim(position.expect("every leaf was collected") as u32),
                },
            }
        }
        let mut leaves = Vec::new();
        terms.iter().for_each(|term| term.leaves(&mut leaves));
        leaves.sort_by_key(|&(_, is_symbol)| is_symbol);
        let dims = leaves.iter().filter(|(_, is_symbol)| !is_symbol).count();
        let results = terms.iter().map(|term| lower(term, &leaves, dims));
        let map = AffineMap::new(dims as u32, (leaves.len() - dims) as u32, results);
        let mut operands = module.operands(self.op).to_vec();
        operands.splice(self.operands(module), leaves.iter().map(|&(value, _)| value));
        let attr = match module.attr(self.op, self.name) {
            Some(Attr::Set(set)) => Attr::Set(IntegerSet { constraints: map, equalities: set.equalities.clone() }),
            _ => Attr::Map(map),
        };
        module.set_attr(self.op, self.name, attr);
        if module.kind(self.op) == OpKind::AffineFor {
            let [lower, upper] = [0, 1].map(|side| slots(module, self.op)[side].operands(module));
            module.set_segments(self.op, &[&operands[lower], &operands[upper.clone()], &operands[upper.end..]]);
        } else {
            module.set_operands(self.op, &operands);
        }
    }

    /// Composes constant operands and `affine.apply` operands into the map.
    fn compose_operands(self, module: &mut Module) {
        let leaf = |value| match module.defining_op(value)? {
            op if module.kind(op) == OpKind::AffineApply => slots(module, op)[0].terms(module).pop(),
            _ => module.constant_int(value).map(Term::Const),
        };
        let terms: Vec<_> = self.terms(module).iter().map(|term| term.substitute(&leaf)).collect();
        self.set(module, &terms);
    }

    fn propose(self, module: &Module, edits: &mut Edits, others: &impl Fn(&Term) -> Vec<Term>) {
        for (position, old) in self.terms(module).into_iter().enumerate() {
            for new in old.variants(others).into_iter().filter(|new| *new != old) {
                let old = old.clone();
                edits.on(self.op, (self, position, old.clone(), new.clone()), move |case| {
                    let mut terms = self.terms(&case.module);
                    *terms.get_mut(position).filter(|term| **term == old)? = new.clone();
                    self.set(&mut case.module, &terms);
                    Some(())
                });
            }
        }
    }

    /// Drops one result of a `min` or `max`, or one constraint of a set.
    fn drop_term(self, module: &mut Module, position: usize) -> Option<()> {
        let terms = self.terms(module);
        (terms.len() > position.max(1)).then_some(())?;
        self.set(module, &without(&terms, position));
        if let Some(Attr::Set(set)) = module.attr(self.op, self.name) {
            let set = IntegerSet { equalities: without(&set.equalities, position).into(), ..set.clone() };
            module.set_attr(self.op, self.name, Attr::Set(set));
        }
        Some(())
    }
}

/// Folds a constant into each map that has it as an operand.
pub(super) fn fold_constant(module: &mut Module, constant: ValueId) {
    let users: Vec<_> = module.uses(constant).flat_map(|(user, _)| slots(module, user)).collect();
    users.into_iter().for_each(|map_attr| map_attr.compose_operands(module));
}

/// Shifts a loop to start at zero, and adds its old lower bound to each use of its induction variable in a map.
fn start_at_zero(module: &mut Module, op: OpId) -> Option<()> {
    let [lower, upper] = slots(module, op)[..] else { return None };
    let (&[Term::Const(start)], iv) = (&lower.terms(module)[..], module.arguments(module.body(op))[0]) else {
        return None;
    };
    let shift = |term, by| Term::binary(AffineOp::Add, term, Term::Const(by));
    let ends: Vec<_> = upper.terms(module).into_iter().map(|end| shift(end, start.wrapping_neg())).collect();
    upper.set(module, &ends);
    lower.set(module, &[Term::Const(0)]);
    let users = module.find_all(op, |user| module.operands(user).contains(&iv));
    for map_attr in users.into_iter().flat_map(|user| slots(module, user)).collect::<Vec<_>>() {
        let leaf = |value| (value == iv).then(|| shift(Term::Value(iv, false), start));
        map_attr.set(module, &map_attr.terms(module).iter().map(|term| term.substitute(&leaf)).collect::<Vec<_>>());
    }
    Some(())
}

pub(super) fn simplify(module: &Module, op: OpId, edits: &mut Edits) {
    use OpKind::*;
    if module.kind(op) == AffineFor {
        edits.on(op, "zero", move |case| start_at_zero(&mut case.module, op));
    }
    for map_attr in slots(module, op) {
        edits.on(op, (map_attr, "absorb"), move |case| {
            map_attr.compose_operands(&mut case.module);
            Some(())
        });
        if matches!(module.kind(op), AffineFor | AffineIf | AffineMin | AffineMax) {
            for position in 0..map_attr.map(module).results.len() {
                edits.on(op, (map_attr, "drop", position), move |it| map_attr.drop_term(&mut it.module, position));
            }
        }
        let constants: &[i64] = if map_attr.name.starts_with("upper") { &[2, 4] } else { &[0] };
        map_attr.propose(module, edits, &|part| match part {
            Term::Const(_) => Vec::new(),
            Term::Value(..) => constants.iter().copied().map(Term::Const).collect(),
            Term::Binary(AffineOp::Add, sides) if !matches!(sides[1], Term::Const(_)) => sides.to_vec(),
            Term::Binary(_, sides) => vec![sides[0].clone()],
        });
    }
}

pub(super) fn shrink_constants(module: &Module, op: OpId, edits: &mut Edits) {
    for map_attr in slots(module, op) {
        map_attr.propose(module, edits, &|part| match *part {
            Term::Const(value) => smaller(value).into_iter().map(Term::Const).collect(),
            _ => Vec::new(),
        });
    }
}
