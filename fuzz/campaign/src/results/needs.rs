//! The features that set a program apart from the plainest loops.
//!
//! The reducer tries to take each feature away, so those that are left in a reduced program are what it *needs* in
//! order to fail. The reducer seldom leaves one that [hides dependences](Trait::HIDING) without need, but often
//! another.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeSet;

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary};
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{AffineExpr, AffineOp, Attr, Effects, IntegerSet, Module, OpId, OpKind, Type, ValueDef, ValueId};
use loopcheck_oracle::explain::{Effect, Explanation, is_call_or_print};
use serde::{Deserialize, Serialize};

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident $key:literal,)*) => {
        /// A feature that is more than the presence of one op.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Trait {
            $($(#[$doc])* $name,)*
        }

        impl Trait {
            fn key(self) -> &'static str {
                match self {
                    $(Self::$name => $key,)*
                }
            }

            fn from_key(key: &str) -> Option<Self> {
                match key {
                    $($key => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

traits! {
    /// An access in an affine loop that affine dependence analysis does not see.
    NonAffineAccess "non-affine-access",
    Alias "alias",
    CallOrPrint "call-or-print",
    /// Two `iter_args` start from the same value.
    SharedInit "shared-init",
    /// A loop yields one of its own block arguments.
    YieldedArgument "yielded-argument",
    UnsignedCounter "unsigned-counter",
    /// An induction variable is not of type `index`.
    IntegerCounter "integer-counter",
    IterArgs "iter_args",
    EmptyLoop "empty-loop",
    SymbolicBound "symbolic-bound",
    TriangularBound "triangular-bound",
    MinMaxBound "min-max-bound",
    NegativeBound "negative-bound",
    Step "step",
    /// A parallel loop has results.
    LoopResults "loop-results",
    Branch "branch",
    LocalBuffer "local-buffer",
    AffineDivision "affine-division",
}

impl Trait {
    /// The traits that hide a dependence from a pass. One that comes earlier says more about a failure.
    const HIDING: [Self; 3] = [Self::NonAffineAccess, Self::Alias, Self::CallOrPrint];

    /// Of the other traits, the rarer ones. If an unreduced program has one, that is likely why it fails.
    const RARE: [Self; 5] =
        [Self::SharedInit, Self::YieldedArgument, Self::UnsignedCounter, Self::IntegerCounter, Self::IterArgs];
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub enum Feature {
    Trait(Trait),
    /// The program has an op of this name, which is not one of the commonest.
    Op(String),
    /// The pass is given this option without a value.
    Switch(String),
}

impl Feature {
    /// The word that findings store.
    pub fn key(&self) -> Cow<'_, str> {
        match self {
            Self::Trait(it) => it.key().into(),
            Self::Op(name) => name.into(),
            Self::Switch(name) => format!("{{{name}}}").into(),
        }
    }

    pub(crate) fn from_key(key: &str) -> Self {
        let switch =
            key.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(|name| Self::Switch(name.into()));
        switch.or(Trait::from_key(key).map(Self::Trait)).unwrap_or_else(|| Self::Op(key.into()))
    }

    /// The keys, with a space between them.
    pub(crate) fn join<'f>(features: impl IntoIterator<Item = &'f Self>) -> String {
        features.into_iter().map(Self::key).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn hides_dependences(&self) -> bool {
        matches!(self, Self::Trait(it) if Trait::HIDING.contains(it))
    }

    /// Transforms see all structured ops through one interface, so they count as one need. Their payloads still differ.
    fn is_structured_op(&self) -> bool {
        use OpKind::*;
        let is_structured = |kind| {
            matches!(
                kind,
                LinalgGeneric | LinalgNamed(_) | LinalgMap | LinalgReduce | LinalgTranspose | LinalgBroadcast
            )
        };
        matches!(self, Self::Op(name) if is_structured(OpKind::from_name(name)))
    }

    /// The reducer often cannot turn one way to get an empty loop into another, so all of them count as one need.
    fn can_empty_a_loop(&self) -> bool {
        use Trait::*;
        match self {
            Self::Trait(it) => matches!(it, EmptyLoop | SymbolicBound | TriangularBound | MinMaxBound),
            Self::Op(name) => name == OpKind::AffineMin.name() || name == OpKind::AffineMax.name(),
            Self::Switch(_) => false,
        }
    }
}

impl From<Trait> for Feature {
    fn from(it: Trait) -> Self {
        Self::Trait(it)
    }
}

impl From<Feature> for String {
    fn from(feature: Feature) -> Self {
        feature.key().into()
    }
}

impl From<String> for Feature {
    fn from(key: String) -> Self {
        Self::from_key(&key)
    }
}

/// Features are ordered by key, since the names of findings are a hash of the keys in that order.
impl Ord for Feature {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Feature {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Default, Debug, Serialize, Deserialize)]
pub struct Needs(pub BTreeSet<Feature>);

fn loop_of(module: &Module, value: ValueId) -> Option<OpId> {
    let ValueDef::Argument(block, _) = module.def(value) else { return None };
    module.block_owner(block).filter(|&owner| module.kind(owner) != OpKind::Func)
}

fn of_bound(module: &Module, bound: ValueId, add: &mut impl FnMut(Feature)) {
    match module.constant_int(bound) {
        Some(..0) => add(Trait::NegativeBound.into()),
        Some(_) => {}
        None if loop_of(module, bound).is_some() => add(Trait::TriangularBound.into()),
        None => add(Trait::SymbolicBound.into()),
    }
}

fn of_loop(module: &Module, op: OpId, add: &mut impl FnMut(Feature)) {
    let (kind, operands, body) = (module.kind(op), module.operands(op), module.body(op));
    let (bounds, inits) = operands.split_at(operands.len().saturating_sub(module.results(op).len()));
    bounds.iter().for_each(|&bound| of_bound(module, bound, add));
    let range = match kind {
        OpKind::AffineFor => {
            let [lower, upper] = [AffineFor(op).lower_bound(module).map, AffineFor(op).upper_bound(module).map];
            bounds.iter().any(|&it| module.constant_int(it).is_some()).then(|| add(Trait::SymbolicBound.into()));
            (lower.results.len() + upper.results.len() > 2).then(|| add(Trait::MinMaxBound.into()));
            [lower.as_const(), upper.as_const(), Some(AffineFor(op).step(module))]
        }
        OpKind::ScfFor | OpKind::ScfParallel => {
            [0, 1, 2].map(|part| module.constant_int(bounds[part * bounds.len() / 3]))
        }
        _ => [None, None, Some(1)],
    };
    (range[0].is_some_and(|lower| lower < 0)).then(|| add(Trait::NegativeBound.into()));
    (range[0].zip(range[1]).is_some_and(|(lower, upper)| upper <= lower)).then(|| add(Trait::EmptyLoop.into()));
    (range[2] != Some(1)).then(|| add(Trait::Step.into()));
    if matches!(kind, OpKind::AffineFor | OpKind::ScfFor) {
        (module.type_of(module.arguments(body)[0]) != Type::Index).then(|| add(Trait::IntegerCounter.into()));
        module.attr(op, "unsignedCmp").is_some().then(|| add(Trait::UnsignedCounter.into()));
        (!inits.is_empty()).then(|| add(Trait::IterArgs.into()));
        let yielded = module.last_op(body).map_or(&[][..], |last| module.operands(last));
        yielded.iter().any(|value| module.arguments(body).contains(value)).then(|| add(Trait::YieldedArgument.into()));
        (1..inits.len()).any(|at| inits[..at].contains(&inits[at])).then(|| add(Trait::SharedInit.into()));
    }
}

fn of_op(module: &Module, op: OpId, add: &mut impl FnMut(Feature)) {
    use OpKind::*;
    let kind = module.kind(op);
    let is_affine_loop = |op| matches!(module.kind(op), AffineFor | AffineParallel);
    let takes_buffer = module.operands(op).iter().any(|&operand| module.type_of(operand).as_memref().is_some());
    let gives_buffer = module.results(op).iter().any(|&result| module.type_of(result).as_memref().is_some());
    match kind {
        AffineFor | ScfFor => of_loop(module, op, add),
        AffineParallel | ScfParallel | ScfForall => {
            add(Feature::Op(kind.name().into()));
            (kind != AffineParallel).then(|| of_loop(module, op, add));
            (!module.results(op).is_empty()).then(|| add(Trait::LoopResults.into()));
        }
        AffineIf | ScfIf => add(Trait::Branch.into()),
        _ if is_call_or_print(module, op) => add(Trait::CallOrPrint.into()),
        MemRefAlloc | MemRefAlloca => add(Trait::LocalBuffer.into()),
        MemRefGetGlobal => add(Trait::Alias.into()),
        _ if takes_buffer && gives_buffer => add(Trait::Alias.into()),
        AffineLoad | AffineStore | AffineApply | MemRefDealloc | MemRefGlobal | Func | Constant | Cast(_) => {}
        _ if takes_buffer && kind != MemRefDim && module.ancestors(op).any(is_affine_loop) => {
            add(Trait::NonAffineAccess.into())
        }
        MemRefLoad | MemRefStore | CmpI | CmpF => {}
        IntBinary(self::IntBinary::AddI | self::IntBinary::SubI | self::IntBinary::MulI | self::IntBinary::XOrI) => {}
        FloatBinary(self::FloatBinary::AddF | self::FloatBinary::SubF | self::FloatBinary::MulF) => {}
        _ if kind.is_terminator() => {}
        _ => add(Feature::Op(kind.name().into())),
    }
    for attr in module.attrs(op) {
        let (Attr::Map(map) | Attr::Set(IntegerSet { constraints: map, .. })) = &attr.value else { continue };
        let mut divides = |it: &AffineExpr| matches!(it, AffineExpr::Binary(op, _) if *op > AffineOp::Mul);
        map.results.iter().any(|expr| expr.any(&mut divides)).then(|| add(Trait::AffineDivision.into()));
    }
}

impl Needs {
    fn of_ops(module: &Module, ops: impl IntoIterator<Item = OpId>) -> Self {
        let mut features = BTreeSet::new();
        ops.into_iter().for_each(|op| of_op(module, op, &mut |feature| _ = features.insert(feature)));
        Self(features)
    }

    /// The needs of a reduced program. A switch that the reducer could not drop selects other code in the pass, so it
    /// is a need like any other.
    pub(crate) fn of(module: &Module, passes: &[PassSpec]) -> Self {
        let ops = program_ops(module);
        // The commonest arithmetic says nothing about a loop. Where there is no loop or branch, it is what fails.
        let converts_kernels = passes.last().is_some_and(|pass| pass.name == "convert-gpu-to-spirv");
        let is_straight = |&op: &_| match module.kind(op) {
            OpKind::Func => true,
            OpKind::GpuModule | OpKind::GpuFunc if converts_kernels => true,
            kind => kind.effects() != Effects::Nested,
        };
        Self::of_ops(module, ops.iter().copied()).with(
            module,
            if ops.iter().all(is_straight) { &ops } else { &[] },
            passes,
        )
    }

    /// All that a program may turn out to need once it is reduced, if only `ops` have a part in its failure.
    pub(crate) fn possible(module: &Module, ops: &[OpId], passes: &[PassSpec]) -> Self {
        Self::of_ops(module, ops.iter().copied()).with(module, ops, passes)
    }

    /// Adds the commonest arithmetic among `ops`, and the switches of `passes`.
    fn with(mut self, module: &Module, ops: &[OpId], passes: &[PassSpec]) -> Self {
        use OpKind::{Cast, CmpF, CmpI, FloatBinary, IntBinary};
        let kinds = ops.iter().map(|&op| module.kind(op));
        let arithmetic = kinds.filter(|it| matches!(it, IntBinary(_) | FloatBinary(_) | Cast(_) | CmpI | CmpF));
        self.0.extend(arithmetic.map(|kind| Feature::Op(kind.name().into())));
        let options = passes.iter().flat_map(|pass| &pass.options);
        let switches = options.filter(|option| matches!(option.value.as_deref(), None | Some("true")));
        self.0.extend(switches.map(|switch| Feature::Switch(switch.name.clone())));
        self
    }

    fn first_of(&self, traits: &[Trait]) -> Option<Feature> {
        traits.iter().map(|&it| it.into()).find(|feature| self.0.contains(feature))
    }

    pub(crate) fn switches(&self) -> impl Iterator<Item = &Feature> {
        self.0.iter().filter(|feature| matches!(feature, Feature::Switch(_)))
    }

    pub(crate) fn hides_dependences(&self) -> bool {
        self.first_of(&Trait::HIDING).is_some()
    }

    /// Whether a program with the needs `others` may fail for the same reason as one with these.
    pub(crate) fn covers(&self, others: &Self) -> bool {
        if self.hides_dependences() {
            return self.distinguishing() == others.distinguishing();
        }
        !others.hides_dependences() && self.switches().eq(others.switches()) && self.are_among(others)
    }

    /// Whether `features` has each of the needs that [distinguish](Self::distinguishing) these.
    pub(crate) fn are_among(&self, features: &Self) -> bool {
        let has_alike = |need: &Feature, is_kind: fn(&Feature) -> bool| is_kind(need) && features.0.iter().any(is_kind);
        let is_met = |need: &Feature| {
            features.0.contains(need)
                || has_alike(need, Feature::can_empty_a_loop)
                || has_alike(need, Feature::is_structured_op)
        };
        if self.hides_dependences() { self.distinguishing().iter().all(is_met) } else { self.0.iter().all(is_met) }
    }

    /// Whether anything is needed of the program, and not only of the options.
    pub(crate) fn includes_program_feature(&self) -> bool {
        self.0.len() > self.switches().count()
    }

    pub(crate) fn has_trait(&self) -> bool {
        self.0.iter().any(|feature| matches!(feature, Feature::Trait(_)))
    }

    pub(crate) fn includes_more_than_ops(&self) -> bool {
        self.0.iter().any(|feature| !matches!(feature, Feature::Op(_)))
    }

    /// The needs that tell a group from others. Beside a hidden dependence, only the switches count.
    pub(crate) fn distinguishing(&self) -> Vec<Feature> {
        match self.first_of(&Trait::HIDING) {
            Some(hiding) => std::iter::once(hiding).chain(self.switches().cloned()).collect(),
            None => self.0.iter().cloned().collect(),
        }
    }
}

/// Guesses what a failing program needs, before it is reduced. The guess is the most significant feature of the ops
/// that take part in the failure, of the loops around them, and of the ops whose results they use. If the explanation
/// does not say which ops those are, they are `otherwise`.
pub(crate) fn likely_need(module: &Module, explanation: &Explanation, otherwise: &[OpId]) -> Option<Feature> {
    let Explanation { effect, suspects, .. } = explanation;
    let matters = |value: &&ValueId| match effect {
        Some(Effect::ReversedDependence) => module.type_of(**value).as_memref().is_some(),
        Some(Effect::LostIteration | Effect::AddedIteration) => module.type_of(**value).float_kind().is_none(),
        _ => true,
    };
    let mut pending = if suspects.is_empty() { otherwise.to_vec() } else { suspects.clone() };
    let mut involved = BTreeSet::new();
    while let Some(op) = pending.pop() {
        if involved.insert(op) {
            pending.extend(module.operands(op).iter().filter(matters).filter_map(|&it| module.defining_op(it)));
            let parent = module.parent_op(op).filter(|&parent| parent != module.root());
            pending.extend(parent.filter(|_| *effect != Some(Effect::ReversedDependence)));
        }
    }
    let needs = Needs::of_ops(module, involved);
    // An unusual loop or access says more than a common trait does. A program has too many other ops for one to stand
    // out.
    let is_pure = |it: &&Feature| matches!(it, Feature::Op(name) if OpKind::from_name(name).effects() == Effects::None);
    let other =
        || needs.0.iter().rev().filter(|it| !is_pure(it)).max_by_key(|it| matches!(it, Feature::Op(_))).cloned();
    needs.first_of(&Trait::HIDING).or_else(|| needs.first_of(&Trait::RARE)).or_else(other)
}
