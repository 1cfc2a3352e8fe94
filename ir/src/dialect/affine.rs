//! Typed views and builders for the ops of the `affine` dialect.

use super::arith::AtomicKind;
use crate::{AffineExpr, AffineMap, Attr, Builder, IntegerSet, Module, OpId, OpKind, OpState, Type, ValueId};

/// A map with the operands that it is applied to.
#[derive(Clone, Copy, Debug)]
pub struct Applied<'a> {
    pub map: &'a AffineMap,
    pub operands: &'a [ValueId],
}

impl<'a> Applied<'a> {
    pub fn new(map: &'a AffineMap, operands: &'a [ValueId]) -> Self {
        Self { map, operands }
    }

    /// The map in the attribute `name`, applied to the op's operands from position `first` on.
    #[inline]
    pub fn of(module: &'a Module, op: OpId, name: &str, first: usize) -> Self {
        let map = module.attr(op, name).and_then(Attr::as_map).expect("a verified affine op");
        Self { map, operands: &module.operands(op)[first..first + map.inputs()] }
    }

    /// The operand that a dimension or symbol stands for; `None` for any other expression.
    #[inline]
    pub fn operand(self, leaf: &AffineExpr) -> Option<ValueId> {
        match *leaf {
            AffineExpr::Dim(position) => Some(self.operands[position as usize]),
            AffineExpr::Symbol(position) => Some(self.operands[(self.map.dims + position) as usize]),
            _ => None,
        }
    }
}

op_view! {
    /// `affine.for`.
    AffineFor: OpKind::AffineFor
}

impl AffineFor {
    /// The loop starts at the largest result.
    pub fn lower_bound(self, module: &Module) -> Applied<'_> {
        Applied::of(module, self.0, "lowerBoundMap", 0)
    }

    /// The loop stops before the smallest result.
    pub fn upper_bound(self, module: &Module) -> Applied<'_> {
        Applied::of(module, self.0, "upperBoundMap", self.lower_bound(module).operands.len())
    }

    pub fn step(self, module: &Module) -> i64 {
        module.attr(self.0, "step").and_then(Attr::as_int).expect("a verified affine.for")
    }

    pub fn inits(self, module: &Module) -> &[ValueId] {
        let operands = module.operands(self.0);
        &operands[operands.len() - module.results(self.0).len()..]
    }

    pub fn iv(self, module: &Module) -> ValueId {
        module.arguments(module.body(self.0))[0]
    }

    pub fn iter_args(self, module: &Module) -> &[ValueId] {
        &module.arguments(module.body(self.0))[1..]
    }

    pub fn set_bounds(self, module: &mut Module, lower: Applied, upper: Applied) {
        let inits = self.inits(module).to_vec();
        module.set_segments(self.0, &[lower.operands, upper.operands, &inits]);
        module.set_attr(self.0, "lowerBoundMap", Attr::Map(lower.map.clone()));
        module.set_attr(self.0, "upperBoundMap", Attr::Map(upper.map.clone()));
    }

    pub fn set_step(self, module: &mut Module, step: i64) {
        module.set_attr(self.0, "step", Attr::index(step));
    }
}

op_view! {
    /// `affine.if`.
    AffineIf: OpKind::AffineIf
}

impl AffineIf {
    pub fn condition(self, module: &Module) -> &IntegerSet {
        module.attr(self.0, "condition").and_then(Attr::as_set).expect("a verified affine.if")
    }

    pub fn constraints(self, module: &Module) -> Applied<'_> {
        Applied::new(&self.condition(module).constraints, module.operands(self.0))
    }
}

op_view! {
    /// `affine.parallel`.
    AffineParallel: OpKind::AffineParallel
}

/// The lower or upper bounds of an `affine.parallel`. One map holds them all, and `group_sizes` says how many of its
/// results belong to each dimension.
#[derive(Clone, Debug)]
pub struct GroupedBounds<'a> {
    pub applied: Applied<'a>,
    pub group_sizes: Vec<i64>,
}

impl<'a> GroupedBounds<'a> {
    pub fn groups(&self) -> impl Iterator<Item = &'a [AffineExpr]> + '_ {
        self.group_sizes.iter().scan(&*self.applied.map.results, |rest, &size| rest.split_off(..size as usize))
    }
}

impl AffineParallel {
    fn ints(self, module: &Module, name: &str) -> Vec<i64> {
        module.attr(self.0, name).and_then(Attr::to_ints).expect("a verified affine.parallel")
    }

    pub fn lower_bounds(self, module: &Module) -> GroupedBounds<'_> {
        let applied = Applied::of(module, self.0, "lowerBoundsMap", 0);
        GroupedBounds { applied, group_sizes: self.ints(module, "lowerBoundsGroups") }
    }

    pub fn upper_bounds(self, module: &Module) -> GroupedBounds<'_> {
        let first = Applied::of(module, self.0, "lowerBoundsMap", 0).operands.len();
        let applied = Applied::of(module, self.0, "upperBoundsMap", first);
        GroupedBounds { applied, group_sizes: self.ints(module, "upperBoundsGroups") }
    }

    pub fn steps(self, module: &Module) -> Vec<i64> {
        self.ints(module, "steps")
    }

    pub fn reductions(self, module: &Module) -> Vec<AtomicKind> {
        self.ints(module, "reductions").into_iter().map(|number| AtomicKind::ALL[number as usize]).collect()
    }

    pub fn ivs(self, module: &Module) -> &[ValueId] {
        module.arguments(module.body(self.0))
    }
}

op_view! {
    /// `affine.load`, `affine.store` or their vector forms.
    AffineAccess: OpKind::AffineLoad | OpKind::AffineStore | OpKind::AffineVectorLoad | OpKind::AffineVectorStore
}

impl AffineAccess {
    pub fn is_store(self, module: &Module) -> bool {
        matches!(module.kind(self.0), OpKind::AffineStore | OpKind::AffineVectorStore)
    }

    pub fn memref(self, module: &Module) -> ValueId {
        module.operands(self.0)[usize::from(self.is_store(module))]
    }

    pub fn subscripts(self, module: &Module) -> Applied<'_> {
        Applied::of(module, self.0, "map", 1 + usize::from(self.is_store(module)))
    }
}

/// The source, destination or tag of a DMA op: a memref with its subscripts.
#[derive(Clone, Copy, Debug)]
pub struct DmaEnd<'a> {
    pub memref: ValueId,
    pub subscripts: Applied<'a>,
}

impl<'a> DmaEnd<'a> {
    /// Reads the memref at operand `*next` with its subscripts, and moves `next` past them.
    fn read(module: &'a Module, op: OpId, map: &str, next: &mut usize) -> Self {
        let end = Self { memref: module.operands(op)[*next], subscripts: Applied::of(module, op, map, *next + 1) };
        *next += 1 + end.subscripts.operands.len();
        end
    }

    /// The tag of an `affine.dma_wait`.
    pub fn waited_tag(module: &'a Module, op: OpId) -> Self {
        Self::read(module, op, "tag_map", &mut 0)
    }
}

/// The operands of an `affine.dma_start`.
#[derive(Clone, Copy, Debug)]
pub struct DmaStart<'a> {
    pub source: DmaEnd<'a>,
    pub destination: DmaEnd<'a>,
    pub tag: DmaEnd<'a>,
    pub elements: ValueId,
    /// The stride and the number of elements per stride.
    pub stride: Option<[ValueId; 2]>,
}

impl<'a> DmaStart<'a> {
    pub fn of(module: &'a Module, op: OpId) -> Self {
        let mut next = 0;
        let [source, destination, tag] =
            ["src_map", "dst_map", "tag_map"].map(|map| DmaEnd::read(module, op, map, &mut next));
        let rest = &module.operands(op)[next..];
        Self { source, destination, tag, elements: rest[0], stride: rest[1..].try_into().ok() }
    }
}

impl Builder<'_> {
    pub fn affine_for(&mut self, lower: Applied, upper: Applied, step: i64, inits: &[ValueId]) -> AffineFor {
        let mut types = self.types_of(inits);
        types.insert(0, Type::Index);
        let body = self.region_with(&types);
        let mut state = OpState::new(OpKind::AffineFor);
        state.attrs.reserve(4);
        let state = state
            .attr("lowerBoundMap", Attr::Map(lower.map.clone()))
            .attr("upperBoundMap", Attr::Map(upper.map.clone()))
            .attr("step", Attr::index(step))
            .segments(&[lower.operands, upper.operands, inits]);
        AffineFor(self.build(state.results(&types[1..]).region(body)))
    }

    /// Without `with_else`, the second region has no block.
    pub fn affine_if(&mut self, set: IntegerSet, operands: &[ValueId], results: &[Type], with_else: bool) -> AffineIf {
        let state = OpState::new(OpKind::AffineIf).attr("condition", Attr::Set(set)).operands(operands);
        AffineIf(self.conditional(state.results(results), with_else))
    }

    pub fn affine_parallel(
        &mut self,
        lower: &GroupedBounds,
        upper: &GroupedBounds,
        steps: &[i64],
        reductions: &[(AtomicKind, Type)],
    ) -> AffineParallel {
        let groups = |bounds: &GroupedBounds| {
            let sizes = bounds.group_sizes.iter().map(|&size| size as u64).collect();
            Attr::dense(Type::tensor(&[steps.len() as i64], Type::I32), sizes)
        };
        let body = self.region_with(&vec![Type::Index; steps.len()]);
        let mut state = OpState::new(OpKind::AffineParallel)
            .operands(lower.applied.operands)
            .operands(upper.applied.operands)
            .attr("lowerBoundsMap", Attr::Map(lower.applied.map.clone()))
            .attr("lowerBoundsGroups", groups(lower))
            .attr("upperBoundsMap", Attr::Map(upper.applied.map.clone()))
            .attr("upperBoundsGroups", groups(upper))
            .attr("steps", Attr::array(steps.iter().copied().map(Attr::i64)))
            .attr("reductions", Attr::array(reductions.iter().map(|(kind, _)| kind.attr())));
        state.results.extend(reductions.iter().map(|&(_, ty)| ty));
        AffineParallel(self.build(state.region(body)))
    }

    /// `kind` is `affine.apply`, `affine.min` or `affine.max`.
    pub fn affine_value(&mut self, kind: OpKind, applied: Applied) -> ValueId {
        self.value(with_map(OpState::new(kind), applied).result(Type::Index))
    }

    pub fn affine_load(&mut self, memref: ValueId, subscripts: Applied) -> ValueId {
        let element = self.type_of(memref).element();
        self.value(with_map(OpState::new(OpKind::AffineLoad).operands(&[memref]), subscripts).result(element))
    }

    pub fn affine_store(&mut self, value: ValueId, memref: ValueId, subscripts: Applied) -> OpId {
        self.build(with_map(OpState::new(OpKind::AffineStore).operands(&[value, memref]), subscripts))
    }
}

#[inline]
fn with_map(state: OpState, applied: Applied) -> OpState {
    state.operands(applied.operands).attr("map", Attr::Map(applied.map.clone()))
}
