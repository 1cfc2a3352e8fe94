//! Software pipelining of DMAs into fast memory: each starts one iteration early, with double buffering.
//!
//! A DMA qualifies if no store that it would move past can write its source, and if its destination is used only after
//! its wait. Outgoing DMAs are not moved.

use loopcheck_ir::dialect::affine::{AffineAccess, AffineFor, Applied, DmaEnd, DmaStart};
use loopcheck_ir::{AffineExpr, AffineMap, Attr, Builder, Layout, Mapping, Module, OpId, OpKind, Point, ValueId};
use rustc_hash::FxHashMap;

use super::skew::{Group, Schedule};
use crate::analysis::matching_dma_op;
use crate::dependence::Nest;
use crate::expr::Expr;
use crate::pass::Context;
use crate::{Analysis, Interval, Plan, Refusal, loops};

#[derive(Debug)]
struct Prefetch {
    start: OpId,
    /// The pure ops of the body that compute the start's operands, definitions first.
    slice: Vec<OpId>,
    /// The destination and the tag, which are both double-buffered.
    doubled: [ValueId; 2],
}

#[derive(Debug)]
pub struct Pipelining {
    target: AffineFor,
    prefetches: Vec<Prefetch>,
    schedule: Schedule,
}

/// Checks pipelining the DMAs directly in `target` that go to a higher-numbered memory space. A DMA that cannot start
/// early is left as it is, and the transform is refused if none can.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Analysis, Plan, affine::pipeline_transfer, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<6xi32>) {
///        %buffer = memref.alloc() : memref<1xi32, 1>
///        %tag = memref.alloc() : memref<1xi32>
///        %one = arith.constant 1 : index
///        affine.for %i = 0 to 6 {
///          affine.dma_start %A[%i], %buffer[0], %tag[0], %one : memref<6xi32>, memref<1xi32, 1>, memref<1xi32>
///          affine.dma_wait %tag[0], %one : memref<1xi32>
///          %x = affine.load %buffer[0] : memref<1xi32, 1>
///          vector.print %x : i32
///        }
///        return
///      }",
/// )?;
/// let target = loops::all(&module, module.root())[0];
/// pipeline_transfer::check(&module, &Analysis::new(&module), target).unwrap().apply(&mut module);
/// let starts = module.find_all(module.root(), |op| module.kind(op) == OpKind::AffineDmaStart);
/// assert_eq!(starts.len(), 2, "one before the loop and one in it");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, target: AffineFor) -> Result<Pipelining, Refusal> {
    let space =
        |end: DmaEnd| module.type_of(end.memref).as_memref().and_then(|ty| ty.space.as_ref()?.as_int()).unwrap_or(0);
    let is_incoming = |&op: &OpId| {
        module.kind(op) == OpKind::AffineDmaStart
            && space(DmaStart::of(module, op).destination) > space(DmaStart::of(module, op).source)
    };
    let starts: Vec<OpId> = module.ops(module.body(target.0)).filter(is_incoming).collect();
    if starts.is_empty() {
        return Err(Refusal::NothingToDo);
    }
    let schedule = Schedule::new(module, target, &[0, 1])?;
    let mut dependent = FxHashMap::default();
    Nest::new(module, analysis, target).each_pair(|pair| {
        // The DMA moves ahead of the whole previous iteration, and of the ops before it in its own iteration.
        let reversed = [Interval::new(i64::from(!pair.is_forward()), target.step(module))];
        if !pair.to().writes
            && starts.contains(&pair.to().op)
            && let Err(refusal) = pair.forbid(&reversed)
        {
            dependent.entry(pair.to().op).or_insert(refusal);
        }
        Ok(())
    })?;
    let (mut prefetches, mut first_refusal) = (Vec::new(), None);
    for start in starts {
        match dependent.remove(&start).map_or_else(|| prefetch(module, target, start), Err) {
            Ok(prefetch) => prefetches.push(prefetch),
            Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
        }
    }
    match first_refusal {
        Some(refusal) if prefetches.is_empty() => Err(refusal),
        _ => Ok(Pipelining { target, prefetches, schedule }),
    }
}

fn prefetch(module: &Module, target: AffineFor, start: OpId) -> Result<Prefetch, Refusal> {
    let unsuitable = |op, reason| Refusal::unsuitable(module, op, reason);
    let transfer = DmaStart::of(module, start);
    let wait =
        matching_dma_op(module, start).ok_or_else(|| unsuitable(start, "has no wait later in the loop's body"))?;
    let doubled @ [buffer, tag] = [transfer.destination.memref, transfer.tag.memref];
    if buffer == tag || !doubled.iter().all(|&memref| can_double(module, memref)) {
        return Err(unsuitable(start, "needs a destination and a tag that are plain allocations of static size"));
    }
    let users = |memref| module.uses(memref).filter(|&(user, _)| module.kind(user) != OpKind::MemRefDealloc);
    if let Some((user, _)) = users(tag).find(|&(user, _)| user != start && user != wait) {
        return Err(unsuitable(user, "uses the tag of another transfer"));
    }
    let after_wait: Vec<OpId> = std::iter::successors(module.next_op(wait), |&op| module.next_op(op)).collect();
    let is_after_wait = |op| std::iter::once(op).chain(module.ancestors(op)).any(|op| after_wait.contains(&op));
    let mut is_modified = false;
    for (user, operand) in users(buffer).filter(|&(user, _)| user != start) {
        let is_outgoing =
            module.kind(user) == OpKind::AffineDmaStart && operand == 0 && matching_dma_op(module, user).is_some();
        let access = AffineAccess::of(module, user).filter(|access| usize::from(access.is_store(module)) == operand);
        if !is_after_wait(user) || access.is_none() && !is_outgoing {
            return Err(unsuitable(
                user,
                "uses the destination of a transfer, but is not an affine access after the transfer's wait",
            ));
        }
        is_modified |= access.is_some_and(|access| access.is_store(module));
    }
    if !module.defined_inside(buffer, target.0) && !is_overwritten(module, transfer, is_modified) {
        return Err(unsuitable(start, "may leave data of an earlier iteration in its destination"));
    }
    let mut slice = Vec::new();
    let mut inputs = module.operands(start).iter().filter(|operand| !doubled.contains(operand));
    if !inputs.all(|&input| loops::pure_slice(module, target.0, input, &|value| value == target.iv(module), &mut slice))
    {
        return Err(unsuitable(start, "has an operand that cannot be computed an iteration early"));
    }
    Ok(Prefetch { start, slice, doubled })
}

fn can_double(module: &Module, memref: ValueId) -> bool {
    let is_plain =
        |op| matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca) && module.operands(op).is_empty();
    module.defining_op(memref).is_some_and(is_plain)
        && module.type_of(memref).as_memref().is_some_and(|ty| ty.layout == Layout::Identity)
}

/// Whether each transfer overwrites every cell of its destination that was written before, so that no data passes from
/// one iteration to the next.
fn is_overwritten(module: &Module, transfer: DmaStart, is_modified: bool) -> bool {
    let Some(elements) = module.constant_int(transfer.elements) else { return false };
    let Ok(subscripts) = Expr::results(module, transfer.destination.subscripts) else { return false };
    let shape = module.type_of(transfer.destination.memref).shape().unwrap_or(&[]);
    let cells = shape.iter().try_fold(1i64, |cells, &size| cells.checked_mul(size));
    cells == Some(elements) || !is_modified && subscripts.iter().all(|subscript| subscript.as_const().is_some())
}

impl Plan for Pipelining {
    fn apply(self, module: &mut Module) {
        let target = self.target;
        let mut early = Group::default();
        for Prefetch { start, slice, doubled } in self.prefetches {
            doubled.into_iter().for_each(|memref| double(module, target, memref));
            let mut mapping = Mapping::default();
            early.ops.extend(slice.iter().map(|&op| module.clone_op(op, Point::Before(start), &mut mapping)));
            module.set_operands(start, &mapping.get_all(module.operands(start)));
            early.ops.push(start);
        }
        let mut late = Group {
            ops: loops::statements(module, module.body(target.0)),
            carried: (0..module.results(target.0).len()).collect(),
        };
        late.ops.retain(|op| !early.ops.contains(op));
        self.schedule.emit(module, &[early, late]);
    }
}

/// Replaces an allocation by one outside the loop with an extra leading dimension of size 2, which is indexed by the
/// parity of the iteration.
fn double(module: &mut Module, target: AffineFor, memref: ValueId) {
    let old = module.type_of(memref);
    let shape = [&[2], old.shape().unwrap_or(&[])].concat();
    let mut builder = Builder::before(module, target.0);
    let new = builder.alloc(OpKind::MemRefAlloc, old.with_shape(&shape), &[]);
    builder.point = builder.after(target.0);
    builder.simple(OpKind::MemRefDealloc, &[new]);
    while let Some((user, position)) = { module.uses(memref).next() } {
        let name = match module.kind(user) {
            OpKind::MemRefDealloc => {
                module.erase(user);
                continue;
            }
            OpKind::AffineDmaStart if position == 0 => "src_map",
            OpKind::AffineDmaStart if DmaStart::of(module, user).destination.memref == memref => "dst_map",
            OpKind::AffineDmaStart | OpKind::AffineDmaWait => "tag_map",
            _ => "map",
        };
        let map = Applied::of(module, user, name, position + 1).map.clone();
        let count = match target.step(module) {
            1 => AffineExpr::Dim(map.dims),
            step => AffineExpr::Dim(map.dims).floor_div(step),
        };
        let results = std::iter::once(count.modulo(2)).chain(map.results.iter().cloned());
        let mut operands = module.operands(user).to_vec();
        operands[position] = new;
        operands.insert(position + 1 + map.dims as usize, target.iv(module));
        module.set_operands(user, &operands);
        module.set_attr(user, name, Attr::Map(AffineMap::new(map.dims + 1, map.symbols, results)));
    }
    module.defining_op(memref).into_iter().for_each(|allocation| module.erase(allocation));
}

pub(crate) fn run(context: &mut Context) {
    // Inner loops come first, because pipelining a loop replaces the loops in it by copies.
    let inner_first = |module: &Module, function| loops::all(module, function).into_iter().rev().collect();
    context.on_loops(inner_first, check);
}
