//! Data copy generation: makes a range of ops work on a fast copy of the memref region that it accesses.
//!
//! The region is approximated by a bounding box. The box is copied in before the range, and copied out after it if the
//! range writes. It may include cells that the range does not access, so the transform is refused if anything else may
//! use the memref in the meantime. Only `affine.load` and `affine.store` are redirected to the copy.

mod emit;
mod footprint;

use loopcheck_ir::dialect::affine::{AffineAccess, AffineFor};
use loopcheck_ir::{Attr, Builder, DYNAMIC, Layout, MemRefType, Module, OpId, OpKind, ValueId};
use rustc_hash::FxHashSet;

use self::emit::{Copier, Direction};
use self::footprint::{Extent, Footprint};
use crate::analysis::Buffer;
use crate::expr::{self, Exprs, ValueMap};
use crate::pass::Context;
use crate::{Analysis, Plan, Refusal, Site};

/// The most elements that a fast buffer may have.
const BUFFER_LIMIT: i64 = 1 << 26;

#[derive(Clone, Copy, Debug)]
pub struct CopyOptions {
    /// Copy by `affine.dma_start` rather than element by element.
    pub generate_dma: bool,
    pub fast_space: i64,
}

#[derive(Debug)]
pub struct Copying {
    /// The first and the last op of the range.
    ends: [OpId; 2],
    memref: ValueId,
    options: CopyOptions,
    extents: Vec<Extent>,
    /// Each access with its subscripts in the fast buffer.
    redirected: Vec<(AffineAccess, Exprs)>,
    copy_in: bool,
    copy_out: bool,
}

fn scalar_access(module: &Module, op: OpId) -> Option<AffineAccess> {
    matches!(module.kind(op), OpKind::AffineLoad | OpKind::AffineStore).then_some(AffineAccess(op))
}

/// Checks giving `range` a fast copy of `memref`. A range is a sequence of consecutive ops, such as a single loop.
///
/// ```
/// # use loopcheck_ir::{OpKind, Type};
/// # use loopcheck_transforms::{Analysis, Plan, affine::copy::{self, CopyOptions}, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<100xi32>, %x: i32) {
///        affine.for %i = 10 to 14 {
///          affine.store %x, %A[%i + 1] : memref<100xi32>
///        }
///        return
///      }",
/// )?;
/// let memref = module.arguments(module.body(module.functions()[0].0))[0];
/// let range = [loops::all(&module, module.root())[0].0];
/// let options = CopyOptions { generate_dma: false, fast_space: 0 };
/// copy::check(&module, &Analysis::new(&module), &range, memref, options).unwrap().apply(&mut module);
/// let allocation = module.find_all(module.root(), |op| module.kind(op) == OpKind::MemRefAlloc)[0];
/// assert_eq!(module.type_of(module.result(allocation)), Type::memref(&[4], Type::I32));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(
    module: &Module,
    analysis: &Analysis,
    range: &[OpId],
    memref: ValueId,
    options: CopyOptions,
) -> Result<Copying, Refusal> {
    let inside: Vec<OpId> = range.iter().flat_map(|&op| module.find_all(op, |_| true)).collect();
    let own = |op: OpId| scalar_access(module, op).filter(|access| access.memref(module) == memref);
    let accesses: Vec<AffineAccess> = inside.iter().copied().filter_map(own).collect();
    let mut footprint = Footprint::new(module, inside.into_iter().collect::<FxHashSet<_>>());
    let ty = module.type_of(memref).as_memref().filter(|ty| ty.space.is_none() && !footprint.defines(memref));
    let (Some(ty), Some(first)) = (ty, accesses.first().map(|access| access.0)) else {
        return Err(Refusal::NothingToDo);
    };
    let unsuitable = |reason| Err(Refusal::unsuitable(module, first, reason));
    let shape = module.type_of(memref).shape().unwrap_or(&[]);
    let buffer = Buffer::of(module, memref);
    let copy_out = accesses.iter().any(|access| access.is_store(module));
    if shape.is_empty() || ty.layout != Layout::Identity {
        return unsuitable("accesses a memref of rank 0 or with a non-identity layout");
    } else if shape.contains(&DYNAMIC) && !expr::is_top_level(module, memref) {
        return unsuitable("accesses a memref whose dynamic size is not a symbol");
    } else if analysis.is_concurrent(module, range[0]) || analysis.may_overlap_transfer(module, range[0]) {
        return unsuitable("may run while another thread or a DMA uses other cells of its memref");
    } else if copy_out && analysis.may_be_constant(&buffer) {
        return unsuitable("accesses a memref that may be a constant global");
    }
    let mut all = Vec::new();
    range.iter().filter(|_| !analysis.is_forced()).for_each(|&op| analysis.accesses(module, op, &mut all));
    let mut others = all.iter().filter(|other| own(other.op).is_none() && (copy_out || other.writes));
    if let Some(other) = others.find(|other| analysis.may_alias(&buffer, &other.buffer)) {
        return Err(Refusal::SharedMemory { access: Site::new(module, first), other: Site::new(module, other.op) });
    }

    let subscripts = accesses.iter().map(|access| expr::Expr::results(module, access.subscripts(module)));
    let mut redirected: Vec<_> = accesses.iter().copied().zip(subscripts.collect::<Result<Vec<_>, _>>()?).collect();
    let mut extents = Vec::new();
    for (dimension, &size) in shape.iter().enumerate() {
        match footprint.extent(redirected.iter().map(|(_, subscripts)| &subscripts[dimension]), size) {
            None => return unsuitable("accesses a region whose size has no constant bound"),
            Some(extent) if extent.length < 1 => return Err(Refusal::NothingToDo),
            Some(extent) => extents.push(extent),
        }
    }
    if extents.iter().fold(1i64, |cells, extent| cells.saturating_mul(extent.length)) > BUFFER_LIMIT {
        return Err(Refusal::TooLarge);
    }
    let only_writes = accesses.iter().all(|access| access.is_store(module));
    let copy_in =
        !only_writes || !redirected.iter().any(|(store, subscripts)| footprint.covers(store.0, subscripts, &extents));
    for (subscript, extent) in redirected.iter_mut().flat_map(|(_, subscripts)| subscripts.iter_mut().zip(&extents)) {
        *subscript = subscript.minus(&extent.start)?;
    }
    Ok(Copying { ends: [range[0], range[range.len() - 1]], memref, options, extents, redirected, copy_in, copy_out })
}

impl Copying {
    /// Hoists the copies out of each enclosing loop that the box does not depend on, as far as that is legal.
    fn hoisted(mut self, module: &Module, analysis: &Analysis) -> Self {
        while let Some(around) = module.parent_op(self.ends[0]).filter(|&op| module.kind(op) == OpKind::AffineFor) {
            let varies = |extent: &Extent| extent.start.any_value(&mut |value| module.defined_inside(value, around));
            match (!self.extents.iter().any(varies))
                .then(|| check(module, analysis, &[around], self.memref, self.options))
            {
                Some(Ok(wider)) => self = wider,
                _ => break,
            }
        }
        self
    }
}

impl Plan for Copying {
    fn apply(self, module: &mut Module) {
        let shape = Vec::from_iter(self.extents.iter().map(|extent| extent.length));
        let ty = MemRefType {
            element: module.type_of(self.memref).element(),
            layout: Layout::Identity,
            space: (self.options.fast_space != 0).then(|| Attr::i64(self.options.fast_space)),
        };
        let mut builder = Builder::before(module, self.ends[0]);
        let fast = builder.alloc(OpKind::MemRefAlloc, ty.shaped(Some(&shape)), &[]);
        let copier = Copier::new(&mut builder, self.memref, fast, self.extents, self.options);
        if self.copy_in {
            copier.copy(&mut builder, Direction::In);
        }
        builder.point = builder.after(self.ends[1]);
        if self.copy_out {
            copier.copy(&mut builder, Direction::Out);
        }
        builder.simple(OpKind::MemRefDealloc, &[fast]);
        for (access, subscripts) in self.redirected {
            let written = ValueMap::new(module, &subscripts);
            let stored = &module.operands(access.0)[..usize::from(access.is_store(module))];
            module.set_operands(access.0, &[stored, &[fast], &written.operands].concat());
            module.set_attr(access.0, "map", Attr::Map(written.map));
        }
    }
}

/// Finds the ranges in `op`: each outermost loop, and each stretch of straight-line code from its first affine access
/// to its last.
fn find_ranges(module: &Module, op: OpId, enter_strided: bool, ranges: &mut Vec<Vec<OpId>>) {
    for &block in module.regions(op).iter().flat_map(|&region| module.blocks(region)) {
        let ops: Vec<OpId> = module.ops(block).collect();
        for run in ops.chunk_by(|&a, &b| module.regions(a).is_empty() && module.regions(b).is_empty()) {
            let is_access = |&op: &OpId| scalar_access(module, op).is_some();
            match module.kind(run[0]) {
                OpKind::AffineFor if enter_strided && AffineFor(run[0]).step(module) != 1 => {
                    find_ranges(module, run[0], enter_strided, ranges);
                }
                OpKind::AffineFor | OpKind::AffineParallel => ranges.push(run.to_vec()),
                OpKind::AffineIf | OpKind::ScfIf | OpKind::ScfFor => find_ranges(module, run[0], enter_strided, ranges),
                _ => {
                    let ends = run.iter().position(is_access).zip(run.iter().rposition(is_access));
                    ranges.extend(ends.map(|(first, last)| run[first..=last].to_vec()));
                }
            }
        }
    }
}

pub(crate) fn run(context: &mut Context) {
    let step = context.step;
    let options =
        CopyOptions { generate_dma: step.flag("generate-dma"), fast_space: step.int("fast-mem-space").unwrap_or(0) };
    let mut ranges = Vec::new();
    for function in context.module.functions() {
        find_ranges(context.module, function.0, step.flag("skip-non-unit-stride-loops"), &mut ranges);
    }
    let module = &*context.module;
    let copied = |range: Vec<OpId>| {
        let accesses = range.iter().flat_map(|&op| module.find_all(op, |op| scalar_access(module, op).is_some()));
        let mut memrefs: Vec<ValueId> = accesses.map(|op| AffineAccess(op).memref(module)).collect();
        memrefs.sort_unstable();
        memrefs.dedup();
        (range, memrefs)
    };
    for (range, memrefs) in ranges.into_iter().map(copied).collect::<Vec<_>>() {
        for memref in memrefs {
            context.attempt(range[0], |module, analysis| {
                check(module, analysis, &range, memref, options).map(|plan| plan.hoisted(module, analysis))
            });
        }
    }
}
