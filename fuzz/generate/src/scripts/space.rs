//! The iteration space of a linalg op, as far as the options of a transform depend on it.

use loopcheck_ir::dialect::index::IndexBinary;
use loopcheck_ir::dialect::linalg::Computation;
use loopcheck_ir::{AffineExpr, Attr, DYNAMIC, Effects, Module, OpId, OpKind, Type};
use loopcheck_transforms::reductions::structured::{Structured, may_trap, projection};

use super::writer::Writer;

/// With more points than this, a correct target could run for so long that it would be taken to be endless.
const MAX_POINTS: i64 = 4096;

pub(super) struct Space {
    pub op: OpId,
    pub kind: OpKind,
    pub structured: Structured,
    pub types: Vec<Type>,
    pub is_reduced: Vec<bool>,
    /// The range of each loop, if an operand's type gives it.
    pub ranges: Vec<Option<i64>>,
    pub is_on_tensors: bool,
    /// Whether each subscript of each operand is a loop of its own.
    pub is_projection: bool,
    /// Whether the payload is defined on any values and at any point, so that it may run on padding.
    pub is_speculatable: bool,
}

fn is_speculatable(module: &Module, op: OpId) -> bool {
    use IndexBinary::*;
    match module.kind(op) {
        OpKind::TensorExtract | OpKind::AffineApply => false,
        OpKind::IndexBinary(DivS | DivU | CeilDivS | CeilDivU | FloorDivS | RemS | RemU) => false,
        kind => matches!(kind.effects(), Effects::None | Effects::Terminator) && !may_trap(kind),
    }
}

impl Space {
    pub fn of(module: &Module, op: OpId) -> Option<Self> {
        let structured = Structured::of_any(module, op)?;
        let Structured { operands, maps, loops, payload, .. } = &structured;
        let types = module.types_of(operands).to_vec();
        let range = |level: usize| {
            let subscripts = maps.iter().zip(&types).flat_map(|(map, ty)| map.iter().zip(ty.shape().unwrap_or(&[])));
            let mut sizes = subscripts.filter(|(subscript, _)| **subscript == AffineExpr::Dim(level as u32));
            sizes.find(|(_, size)| **size != DYNAMIC).map(|(_, &size)| size)
        };
        let is_reduced = |level: usize| match module.attr(op, "iterator_types").and_then(Attr::as_array) {
            Some(iterators) => iterators[level].as_keyword() != Some("parallel"),
            None => !maps[structured.inputs].contains(&AffineExpr::Dim(level as u32)),
        };
        Some(Self {
            op,
            kind: module.kind(op),
            is_reduced: (0..*loops).map(is_reduced).collect(),
            ranges: (0..*loops).map(range).collect(),
            is_on_tensors: types.iter().all(|ty| ty.as_memref().is_none()),
            is_projection: maps.iter().all(|map| projection(map).is_some()),
            is_speculatable: module.ops(*payload).all(|inner| is_speculatable(module, inner)),
            types,
            structured,
        })
    }

    pub fn loops(&self) -> usize {
        self.ranges.len()
    }

    pub fn reductions(&self) -> usize {
        self.is_reduced.iter().filter(|&&is_reduced| is_reduced).count()
    }

    pub fn has_parallel_loop(&self) -> bool {
        self.reductions() < self.loops()
    }

    pub fn is_static(&self) -> bool {
        self.types.iter().all(|ty| !ty.shape().unwrap_or(&[]).contains(&DYNAMIC))
    }

    /// Whether the op is one of the named ones whose names, after `linalg.`, are `names`.
    pub fn is_named(&self, names: &[&str]) -> bool {
        self.kind.name().strip_prefix("linalg.").is_some_and(|name| names.contains(&name))
    }

    /// Whether the op is a named sum of products with no sliding window, such as `linalg.matmul`.
    pub fn is_contraction(&self) -> bool {
        self.is_projection
            && self.structured.inputs == 2
            && matches!(self.kind, OpKind::LinalgNamed(named) if named.row().payload == Computation::MultiplyAdd)
    }

    /// The linalg ops that give this op a tensor.
    pub fn producers(&self, module: &Module) -> Vec<Self> {
        let defining = self.structured.operands.iter().filter_map(|&operand| module.defining_op(operand));
        defining.filter_map(|op| Self::of(module, op)).collect()
    }
}

impl Writer<'_, '_> {
    /// The linalg ops of the function that `fit`.
    pub fn spaces(&self, fit: impl Fn(&Module, &Space) -> bool) -> Vec<Space> {
        let all = self.ops(|_, _| true).into_iter().filter_map(|op| Space::of(self.module, op));
        all.filter(|space| fit(self.module, space)).collect()
    }

    /// Makes `%target` one of the linalg ops that `fit`.
    pub fn structured(&mut self, fit: impl Fn(&Module, &Space) -> bool) -> Option<Space> {
        let space = self.one_of(self.spaces(fit))?;
        self.mark(space.op);
        Some(space)
    }

    /// A size for each loop. Those that do not `fit` get 0, as do some others, but not all.
    pub fn sizes(&mut self, space: &Space, fit: impl Fn(usize) -> bool) -> Vec<i64> {
        self.sizes_of(space.loops(), fit)
    }

    /// As [`Self::sizes`], for this number of loops.
    pub fn sizes_of(&mut self, loops: usize, fit: impl Fn(usize) -> bool) -> Vec<i64> {
        let sure = self.one_of((0..loops).filter(|&level| fit(level)).collect());
        let size = |level| if fit(level) && (sure == Some(level) || self.choices.chance(60)) { self.size() } else { 0 };
        (0..loops).map(size).collect()
    }

    /// As [`Self::sizes`], for a transform whose output does work for each point of the sizes, however short the loops
    /// are. Such sizes are numbers of threads, or those of padded tiles.
    pub fn costly_sizes(&mut self, space: &Space, fit: impl Fn(usize) -> bool) -> Vec<i64> {
        let mut sizes = self.sizes(space, fit);
        while sizes.iter().fold(1, |points: i64, &size| points.saturating_mul(size.max(1))) > MAX_POINTS {
            sizes.iter_mut().max().into_iter().for_each(|largest| *largest = (*largest + 3) / 4);
        }
        sizes
    }

    /// A divisor of `range`, which is 1 only if there is no other.
    pub fn divisor(&mut self, range: i64) -> i64 {
        self.one_of((2..=range).filter(|divisor| range % divisor == 0).collect()).unwrap_or(1)
    }
}
