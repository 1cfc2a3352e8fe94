//! Lowers `gpu.all_reduce` to shuffles, workgroup memory and barriers.
//!
//! Each subgroup reduces its values into its first lane, which stores the result in the subgroup's slot of a workgroup
//! buffer. After a barrier, every thread combines all the slots itself. A second barrier keeps the next iteration of an
//! enclosing loop from overwriting them too early.
//!
//! Every thread reaches every shuffle, and operands stay in thread order, so the combiner needs no identity. The op
//! must be `uniform`, and that is not verified.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, IntBinary, IntPredicate};
use loopcheck_ir::dialect::gpu::{Dimension, GpuId, Launch, SUBGROUP_SIZE, ShuffleMode};
use loopcheck_ir::{
    Attr, BlockId, Builder, Effects, Mapping, Module, OpId, OpKind, OpState, SymbolTable, Type, ValueId,
};

use super::kernel::{MAX_THREADS, add_workgroup_buffer, build_if, in_workgroup, product};
use super::mapping::{by_constant, compare};
use crate::loops::statements;
use crate::pass::Context;
use crate::{Plan, Refusal};

const LANES: i64 = SUBGROUP_SIZE as i64;
const SLOTS: i64 = MAX_THREADS / LANES;

#[derive(Clone, Copy, Debug)]
enum Combiner {
    Op(OpKind),
    Block(BlockId),
}

#[derive(Debug)]
pub struct AllReduceLowering {
    op: OpId,
    kernel: OpId,
    combiner: Combiner,
}

/// Checks lowering the `gpu.all_reduce` `op`. A block size that is not a constant is taken to be within the limit of
/// 1024 threads that GPUs have.
///
/// ```
/// # use loopcheck_ir::OpKind;
/// # use loopcheck_transforms::{Plan, gpu::all_reduce};
/// let mut module = loopcheck_ir::parse(
///     "gpu.module @device {
///        gpu.func @kernel(%x: i32) kernel {
///          %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
///          gpu.return
///        }
///      }",
/// )?;
/// let op = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuAllReduce)[0];
/// all_reduce::check(&module, op).unwrap().apply(&mut module);
/// assert_eq!(module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuBarrier).len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, op: OpId) -> Result<AllReduceLowering, Refusal> {
    use OpKind::*;
    let refuse = |op, reason| Err(Refusal::unsuitable(module, op, reason));
    let is_owner =
        |&it: &OpId| matches!(module.kind(it), GpuLaunch | GpuFunc | ScfParallel | ScfForall | AffineParallel);
    let Some(kernel) = module.ancestors(op).find(is_owner).filter(|&it| matches!(module.kind(it), GpuLaunch | GpuFunc))
    else {
        return refuse(op, "is outside a kernel, or inside a parallel loop of one");
    };
    let ty = module.type_of(module.result(op));
    if module.attr(op, "uniform").is_none() {
        return refuse(op, "is not `uniform`, so a part of the block may not reach its barriers");
    } else if !ty.is_scalar() || ty == Type::Index {
        return refuse(op, "has a type that cannot be shuffled");
    }
    let launches = |it| match module.kind(it) {
        GpuLaunchFunc => SymbolTable::new(module).resolve_attr(it, "kernel") == Some(kernel),
        kind => kind == GpuLaunch && it == kernel,
    };
    let threads =
        |launch| product(&Launch(launch).block_size(module).map(|size| module.constant_int(size).unwrap_or(1)));
    if let Some(launch) = module.find_all(module.root(), |it| launches(it) && threads(it) > MAX_THREADS).pop() {
        return refuse(launch, "has blocks of more than 1024 threads");
    }
    let keyword = module.attr(op, "op").and_then(Attr::as_keyword);
    let has_effect =
        |it| it != op && !matches!(module.kind(it).effects(), Effects::None | Effects::Terminator | Effects::Nested);
    let combiner =
        match (keyword.and_then(|it| AtomicKind::of_keyword(it, ty)?.combiner()), module.blocks(module.regions(op)[0]))
        {
            (Some(kind), _) => Combiner::Op(kind),
            (None, &[block]) if module.find_all(op, has_effect).is_empty() => Combiner::Block(block),
            _ => return refuse(op, "has a combiner with branches or side effects"),
        };
    Ok(AllReduceLowering { op, kernel, combiner })
}

impl AllReduceLowering {
    fn combine(&self, builder: &mut Builder, lhs: ValueId, rhs: ValueId) -> ValueId {
        let block = match self.combiner {
            Combiner::Op(kind) => return builder.binary(kind, lhs, rhs),
            Combiner::Block(block) => block,
        };
        let (mut mapping, point) = (Mapping::default(), builder.point);
        mapping.insert_all(builder.arguments(block), &[lhs, rhs]);
        statements(builder, block).into_iter().for_each(|op| _ = builder.clone_op(op, point, &mut mapping));
        mapping.get(builder.operands(builder.last_op(block).expect("a block has a terminator"))[0])
    }

    /// Reduces the values of the first `width` lanes of a subgroup by a tree of shuffles. Only lane 0 gets the full
    /// result.
    fn reduce_lanes(&self, builder: &mut Builder, value: ValueId, width: ValueId) -> ValueId {
        let ty = builder.type_of(value);
        let [zero, one, rounds] = [0, 1, LANES.ilog2().into()].map(|constant| builder.const_int(constant, Type::I32));
        let tree = builder.scf_for(zero, rounds, one, &[value]);
        let (round, own, body) = (tree.iv(builder), tree.iter_args(builder)[0], builder.body(tree.0));
        let inside = &mut builder.at_end(body);
        let offset = inside.binary(IntBinary::ShLI, one, round);
        let shuffle =
            OpState::new(OpKind::GpuShuffle).attr("mode", Attr::Enum("gpu.shuffle_mode", ShuffleMode::Down.name()));
        let shuffle = inside.build(shuffle.operands(&[own, offset, width]).results(&[ty, Type::I1]));
        let &[other, has_source] = inside.results(shuffle) else { unreachable!("built with two") };
        let branch = inside.scf_if(has_source, &[ty], true);
        let [then, otherwise] = [0, 1].map(|region| inside.entry_block(branch, region).expect("built with both"));
        let combined = self.combine(&mut inside.at_end(then), own, other);
        inside.at_end(then).simple(OpKind::ScfYield, &[combined]);
        inside.at_end(otherwise).simple(OpKind::ScfYield, &[own]);
        let next = inside.result(branch);
        inside.simple(OpKind::ScfYield, &[next]);
        builder.result(tree.0)
    }

    fn reduce_slots(&self, builder: &mut Builder, buffer: ValueId, count: ValueId) -> ValueId {
        let [zero, one] = [0, 1].map(|constant| builder.const_index(constant));
        let first = builder.load(buffer, &[zero]);
        let fold = builder.scf_for(one, count, one, &[first]);
        let (slot, total, body) = (fold.iv(builder), fold.iter_args(builder)[0], builder.body(fold.0));
        let inside = &mut builder.at_end(body);
        let next = inside.load(buffer, &[slot]);
        let total = self.combine(inside, total, next);
        inside.simple(OpKind::ScfYield, &[total]);
        builder.result(fold.0)
    }
}

/// Emits the linear id of the thread and the number of threads in the block.
fn thread_and_size(builder: &mut Builder) -> [ValueId; 2] {
    let along = |builder: &mut Builder, axis| [GpuId::ThreadId, GpuId::BlockDim].map(|id| builder.gpu_id(id, axis));
    let [mut thread, mut size] = along(builder, Dimension::X);
    for axis in [Dimension::Y, Dimension::Z] {
        let [id, extent] = along(builder, axis);
        let skipped = builder.binary(IntBinary::MulI, id, size);
        (thread, size) =
            (builder.binary(IntBinary::AddI, thread, skipped), builder.binary(IntBinary::MulI, size, extent));
    }
    [thread, size]
}

impl Plan for AllReduceLowering {
    fn apply(self, module: &mut Module) {
        let value = module.operands(self.op)[0];
        let ty = in_workgroup(Type::memref(&[SLOTS], module.type_of(value)));
        let buffer = add_workgroup_buffer(module, self.kernel, ty);
        let builder = &mut Builder::before(module, self.op);
        let [thread, size] = thread_and_size(builder);
        let [lane, subgroup] = [IntBinary::RemUI, IntBinary::DivUI].map(|op| by_constant(builder, op, thread, LANES));
        let first = builder.binary(IntBinary::SubI, thread, lane);
        let rest = builder.binary(IntBinary::SubI, size, first);
        let width = by_constant(builder, IntBinary::MinUI, rest, LANES);
        let width = builder.cast(Cast::IndexCast, width, Type::I32);
        let partial = self.reduce_lanes(builder, value, width);
        let is_first = compare(builder, IntPredicate::Eq, lane, 0);
        let inside = build_if(builder, is_first);
        builder.at(inside).store(partial, buffer, &[subgroup]);
        builder.simple(OpKind::GpuBarrier, &[]);
        let subgroups = by_constant(builder, IntBinary::CeilDivUI, size, LANES);
        let total = self.reduce_slots(builder, buffer, subgroups);
        builder.simple(OpKind::GpuBarrier, &[]);
        module.replace_op(self.op, &[total]);
    }
}

pub(crate) fn run(context: &mut Context) {
    let module = &*context.module;
    for op in module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuAllReduce) {
        context.attempt(op, |module, _| check(module, op));
    }
}
