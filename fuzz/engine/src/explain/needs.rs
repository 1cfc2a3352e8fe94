//! What sets a program apart from the plainest loops.
//!
//! The reducer tries to take each of these traits away, so those of a reduced program are what it needs in order to
//! fail. It seldom gets stuck on a [major](MAJOR) trait that is not needed, but often on another.

use std::collections::BTreeSet;

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::{AffineExpr, AffineOp, Attr, IntegerSet, Module, OpId, OpKind, Type, ValueDef, ValueId};
use serde::{Deserialize, Serialize};

use super::{Effect, Explanation};
use crate::specimen::program_ops;

/// What hides a dependence from a pass, the most telling first.
const MAJOR: [&str; 3] = [HIDDEN_ACCESS, "alias", SIDE_EFFECT];

/// An access that affine dependence analysis does not see.
const HIDDEN_ACCESS: &str = "non-affine-access";
const SIDE_EFFECT: &str = "call-or-print";

/// Of the other traits, those that say most about a program that is not reduced yet.
const TELLING: [&str; 5] = [SHARED_INIT, YIELDED_ARGUMENT, UNSIGNED, NARROW_COUNTER, ITER_ARGS];
const UNSIGNED: &str = "unsigned-counter";
const SHARED_INIT: &str = "shared-init";
const YIELDED_ARGUMENT: &str = "yielded-argument";
const NARROW_COUNTER: &str = "integer-counter";
const ITER_ARGS: &str = "iter_args";

/// The ways to give a loop a range that is empty or reversed. The reducer often cannot turn one into another.
const ODD_RANGE: [&str; 6] =
    ["empty-loop", "symbolic-bound", "triangular-bound", "min-max-bound", "affine.min", "affine.max"];

/// Each is a word, or the name of an op.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Default, Debug, Serialize, Deserialize)]
pub(crate) struct Needs(pub BTreeSet<String>);

pub(crate) fn is_major(word: &str) -> bool {
    MAJOR.contains(&word)
}

pub(super) fn has_side_effect(module: &Module, op: OpId) -> bool {
    matches!(module.kind(op), OpKind::Call | OpKind::VectorPrint)
}

fn loop_of(module: &Module, value: ValueId) -> Option<OpId> {
    let ValueDef::Argument(block, _) = module.def(value) else { return None };
    module.block_owner(block).filter(|&owner| module.kind(owner) != OpKind::Func)
}

fn of_bound(module: &Module, bound: ValueId, add: &mut impl FnMut(&'static str)) {
    match module.constant_int(bound) {
        Some(..0) => add("negative-bound"),
        Some(_) => {}
        None if loop_of(module, bound).is_some() => add("triangular-bound"),
        None => add("symbolic-bound"),
    }
}

fn of_loop(module: &Module, op: OpId, add: &mut impl FnMut(&'static str)) {
    let (kind, operands, body) = (module.kind(op), module.operands(op), module.body(op));
    let (bounds, inits) = operands.split_at(operands.len().saturating_sub(module.results(op).len()));
    bounds.iter().for_each(|&bound| of_bound(module, bound, add));
    let range = match kind {
        OpKind::AffineFor => {
            let [lower, upper] = [AffineFor(op).lower_bound(module).map, AffineFor(op).upper_bound(module).map];
            bounds.iter().any(|&it| module.constant_int(it).is_some()).then(|| add("symbolic-bound"));
            (lower.results.len() + upper.results.len() > 2).then(|| add("min-max-bound"));
            [lower.as_const(), upper.as_const(), Some(AffineFor(op).step(module))]
        }
        OpKind::ScfFor | OpKind::ScfParallel => {
            [0, 1, 2].map(|part| module.constant_int(bounds[part * bounds.len() / 3]))
        }
        _ => [None, None, Some(1)],
    };
    (range[0].is_some_and(|lower| lower < 0)).then(|| add("negative-bound"));
    (range[0].zip(range[1]).is_some_and(|(lower, upper)| upper <= lower)).then(|| add("empty-loop"));
    (range[2] != Some(1)).then(|| add("step"));
    if matches!(kind, OpKind::AffineFor | OpKind::ScfFor) {
        (module.type_of(module.arguments(body)[0]) != Type::Index).then(|| add(NARROW_COUNTER));
        module.attr(op, "unsignedCmp").is_some().then(|| add(UNSIGNED));
        (!inits.is_empty()).then(|| add(ITER_ARGS));
        let yielded = module.last_op(body).map_or(&[][..], |last| module.operands(last));
        yielded.iter().any(|value| module.arguments(body).contains(value)).then(|| add(YIELDED_ARGUMENT));
        (1..inits.len()).any(|at| inits[..at].contains(&inits[at])).then(|| add(SHARED_INIT));
    }
}

fn of_op(module: &Module, op: OpId, add: &mut impl FnMut(&'static str)) {
    use OpKind::*;
    let kind = module.kind(op);
    let is_affine_loop = |op| matches!(module.kind(op), AffineFor | AffineParallel);
    let takes_buffer = module.operands(op).iter().any(|&operand| module.type_of(operand).as_memref().is_some());
    let gives_buffer = module.results(op).iter().any(|&result| module.type_of(result).as_memref().is_some());
    match kind {
        AffineFor | ScfFor => of_loop(module, op, add),
        AffineParallel | ScfParallel | ScfForall => {
            add(kind.name());
            (kind != AffineParallel).then(|| of_loop(module, op, add));
            (!module.results(op).is_empty()).then(|| add("loop-results"));
        }
        AffineIf | ScfIf => add("branch"),
        _ if has_side_effect(module, op) => add(SIDE_EFFECT),
        MemRefAlloc | MemRefAlloca => add("local-buffer"),
        MemRefGetGlobal => add("alias"),
        _ if takes_buffer && gives_buffer => add("alias"),
        AffineLoad | AffineStore | AffineApply | MemRefDealloc | MemRefGlobal | Func | Constant | Cast(_) => {}
        _ if takes_buffer && kind != MemRefDim && module.ancestors(op).any(is_affine_loop) => add(HIDDEN_ACCESS),
        MemRefLoad | MemRefStore | CmpI | CmpF => {}
        IntBinary(self::IntBinary::AddI | self::IntBinary::SubI | self::IntBinary::MulI | self::IntBinary::XOrI) => {}
        FloatBinary(self::FloatBinary::AddF | self::FloatBinary::SubF | self::FloatBinary::MulF) => {}
        _ if kind.is_terminator() => {}
        _ => add(kind.name()),
    }
    for attr in module.attrs(op) {
        let (Attr::Map(map) | Attr::Set(IntegerSet { constraints: map, .. })) = &attr.value else { continue };
        let mut divides = |it: &AffineExpr| matches!(it, AffineExpr::Binary(op, _) if *op > AffineOp::Mul);
        map.results.iter().any(|expr| expr.any(&mut divides)).then(|| add("affine-division"));
    }
}

impl Needs {
    fn of_ops(module: &Module, ops: impl IntoIterator<Item = OpId>) -> Self {
        let mut words = BTreeSet::new();
        ops.into_iter().for_each(|op| of_op(module, op, &mut |word| _ = words.insert(word)));
        Self(words.into_iter().map(Into::into).collect())
    }

    pub fn of(module: &Module) -> Self {
        Self::of_ops(module, program_ops(module))
    }

    pub fn major(&self) -> Option<&'static str> {
        MAJOR.into_iter().find(|&word| self.0.contains(word))
    }

    /// Whether a program with these needs may fail for the reason that one with `others` does.
    pub fn covers(&self, others: &Self) -> bool {
        match self.major() {
            Some(_) => self.essence() == others.essence(),
            None => {
                let has_odd_range = ODD_RANGE.iter().any(|&word| others.0.contains(word));
                let is_met = |word: &String| others.0.contains(word) || has_odd_range && ODD_RANGE.contains(&&**word);
                others.major().is_none() && self.switches().eq(others.switches()) && self.0.iter().all(is_met)
            }
        }
    }

    /// Whether it needs anything of the program, and not only of the options.
    pub fn is_telling(&self) -> bool {
        self.0.len() > self.switches().count()
    }

    /// Whether it needs more than certain ops.
    pub fn has_traits(&self) -> bool {
        self.0.iter().any(|word| !word.contains('.'))
    }

    /// The options that select other code in the pass.
    fn switches(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str).filter(|word| word.starts_with('{'))
    }

    /// The needs that tell a group from others.
    pub fn essence(&self) -> String {
        let words: Vec<_> = match self.major() {
            Some(major) => std::iter::once(major).chain(self.switches()).collect(),
            None => self.0.iter().map(String::as_str).collect(),
        };
        words.join(" ")
    }
}

/// The most telling trait of the ops that a failure is about, of the loops around them and of what they use. Before a
/// failing case is reduced, this is the best guess at what it needs.
pub(crate) fn suspect(module: &Module, explanation: &Explanation) -> String {
    let Explanation { effect, suspects, .. } = explanation;
    let matters = |value: &&ValueId| match effect {
        Some(Effect::ReversedDependence) => module.type_of(**value).as_memref().is_some(),
        Some(Effect::LostIteration | Effect::AddedIteration) => module.type_of(**value).float_kind().is_none(),
        _ => true,
    };
    let mut pending = if suspects.is_empty() { program_ops(module) } else { suspects.clone() };
    let mut involved = BTreeSet::new();
    while let Some(op) = pending.pop() {
        if involved.insert(op) {
            pending.extend(module.operands(op).iter().filter(matters).filter_map(|&it| module.defining_op(it)));
            let parent = module.parent_op(op).filter(|&parent| parent != module.root());
            pending.extend(parent.filter(|_| *effect != Some(Effect::ReversedDependence)));
        }
    }
    let needs = Needs::of_ops(module, involved);
    // An op says more than a word.
    let minor = needs.0.iter().rev().max_by_key(|word| word.contains('.')).map(String::as_str);
    let telling = TELLING.into_iter().find(|&word| needs.0.contains(word));
    needs.major().or(telling).or(minor).unwrap_or_default().into()
}
