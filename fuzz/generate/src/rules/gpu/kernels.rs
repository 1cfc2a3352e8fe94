//! Rules for `gpu.launch`, and for the ops by which its threads work together.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, IntBinary};
use loopcheck_ir::dialect::gpu::{Dimension, GpuId, SUBGROUP_SIZE, ShuffleMode};
use loopcheck_ir::{Attr, MemRefType, OpId, OpKind, OpState, Type, ValueId};

use super::mappings::enter_linear;
use crate::builder::{Claims, Class, Effect, Generator, Index, Kernel, Storage};
use crate::range::{INPUTS, Interval};
use crate::rules::shared::{offer_results, state};

const LANES: i64 = SUBGROUP_SIZE as i64;

/// Gives the launch a buffer in workgroup memory, in which each thread stores its own cell.
fn share_cells(g: &mut Generator, launch: OpId, thread: ValueId, threads: i64) -> Option<()> {
    let (plain, body) = (Type::memref(&[threads], g.element), g.body(launch));
    let shared = MemRefType { space: Some(Attr::Enum("gpu.address_space", "workgroup")), ..plain.as_memref()?.clone() };
    let buffer = g.add_argument(body, shared.shaped(Some(&[threads])));
    g.set_attr(launch, "workgroup_attributions", Attr::i64(1));
    g.add_root(buffer, Storage::Argument);
    let (roots, block_level) = (g.roots(buffer), g.loops.len() - 2);
    g.loops[..=block_level]
        .iter_mut()
        .filter_map(|it| it.claims.as_mut())
        .for_each(|claims| claims.make_private(roots));
    let (value, own) = (g.expression(g.element), [Index::of(thread)]);
    g.claim(buffer, &own, &[], Effect::Write)?;
    g.store_to(value, buffer, &own);
    g.offer(buffer)
}

/// Builds a launch whose body starts with the rule of `first`, if there is one.
fn build(g: &mut Generator, first: Option<OpKind>) -> Option<OpId> {
    (g.is_on_host() && g.loops.is_empty()).then_some(())?;
    let grid = [g.pick(&[1, 1, 2]), g.pick(&[1, 1, 2]), 1];
    let is_fixed = g.odds.fixed_block > 0;
    let block = match g.choices.weighted(&[40, 20, 1]) {
        _ if is_fixed => [8, 2, 1],
        0 => [g.pick(&[4, 1, 2, 7, 31, 32, 33, 40, 64, 65, 96, 100, 160]), 1, 1],
        1 => [g.pick(&[2, 3, 8, 11]), g.between(1, 5), g.between(1, 3)],
        // No device has blocks of over 1024 threads. Only the built-in passes get one, to test that they refuse it.
        _ if !g.steps.is_empty() && g.chance(15) => [33, 32, 1],
        _ => [g.pick(&[32, 31, 17]), g.pick(&[32, 31, 9]), 1],
    };
    let [grid_size, block_size] = [grid, block].map(|sizes| sizes.map(|size| g.index(size)));
    let launch = g.gpu_launch(grid_size, block_size).0;
    let ids = g.arguments(g.body(launch)).to_vec();
    g.start_nest();
    g.inside(g.body(launch), |g| {
        let [_, thread] = [(0, grid), (3, block)].map(|(first, sizes)| {
            let axes = (0..3).rev().filter(|&axis| axis == 0 || sizes[axis] > 1);
            enter_linear(g, &axes.map(|axis| (ids[first + axis], sizes[axis])).collect::<Vec<_>>(), Claims::default())
        });
        (g.scope.kernel, g.scope.is_uniform) = (Some(Kernel { thread: Some(thread), grid, block }), true);
        if g.chance(30) && !is_fixed {
            share_cells(g, launch, thread, block.iter().product());
        }
        first.into_iter().for_each(|kind| _ = g.apply(kind));
        (0..g.pick(&[2, 2, 3, 4])).for_each(|_| g.statement());
        g.terminate(OpKind::GpuTerminator, &[]);
    });
    Some(launch)
}

pub(crate) fn launch(g: &mut Generator, _: OpKind) -> Option<()> {
    build(g, None).map(drop)
}

/// A launch of an outlined kernel. That needs an attribute on the module, which the programs of a tool's batch share and
/// so cannot set. A tool gets such ops from its own outlining pass.
pub(crate) fn launch_func(g: &mut Generator, _: OpKind) -> Option<()> {
    let launch = (!g.steps.is_empty() && g.scope.depth == 0).then(|| build(g, None))??;
    g.to_convert.push(launch);
    Some(())
}

fn id(g: &mut Generator, id: GpuId, kernel: Kernel) -> Option<()> {
    let axis = g.below(3);
    let below = |size: i64| Interval::new(0, size - 1);
    let (value, range) = match id {
        GpuId::ThreadId => (g.gpu_id(id, Dimension::ALL[axis]), below(kernel.block[axis])),
        GpuId::BlockId => (g.gpu_id(id, Dimension::ALL[axis]), below(kernel.grid[axis])),
        _ if id.has_dimension() => {
            (g.gpu_id(id, Dimension::ALL[axis]), Interval::new(0, kernel.grid[axis] * kernel.block[axis]))
        }
        _ => (g.value(state(id, &[], Type::Index)), Interval::new(0, LANES + 1)),
    };
    g.set_range(value, [range; INPUTS]);
    g.offer(value)
}

/// Makes what each thread wrote so far visible to the others, and then stores what it reads of theirs.
fn barrier(g: &mut Generator) -> Option<()> {
    let threads = g.loops.iter().rposition(|it| it.claims.is_some())?;
    let exchange = |g: &mut Generator| {
        g.apply(OpKind::MemRefStore);
        g.simple(OpKind::GpuBarrier, &[]);
        g.loops[threads].claims.as_mut().into_iter().for_each(Claims::clear);
        g.publish_stores();
        g.apply(OpKind::MemRefLoad)
    };
    if !g.chance(25) {
        return exchange(g);
    }
    // In a loop, a second barrier keeps the next iteration from overtaking. The loop may be empty, so what came before
    // it still counts after it.
    let before = g.loops[threads].claims.clone()?;
    uniform_loop(g, |g| {
        exchange(g);
        g.end_block(&[]);
        g.start_region();
        g.simple(OpKind::GpuBarrier, &[]);
    });
    g.loops[threads].claims.as_mut().map(|claims| claims.include(before))
}

/// A loop that all threads run equally often, and whose variable is not used.
fn uniform_loop(g: &mut Generator, body: impl FnOnce(&mut Generator)) {
    let (zero, extent, one) = (g.index(0), g.symbol(Type::Index, [2, 0, 1]), g.index(1));
    let op = g.scf_for(zero, extent, one, &[]).0;
    g.inside(g.body(op), |g| {
        g.scope.is_uniform = true;
        body(g);
        g.terminate(OpKind::ScfYield, &[]);
    });
}

/// Shuffles `value` within the subgroup. The width is computed, because the last subgroup may have fewer than 32 lanes.
fn shuffle(g: &mut Generator, value: ValueId, thread: ValueId, threads: i64) -> Option<()> {
    let (first, count) = (g.compute_with(IntBinary::AndI, thread, -LANES), g.index(threads));
    let rest = g.binary(IntBinary::SubI, count, first);
    let width = g.compute_with(IntBinary::MinUI, rest, LANES);
    let (width, offset) = (g.cast(Cast::IndexCast, width, Type::I32), g.pick(&[1, 2, 3, 16]));
    let (offset, mode) = (g.number(offset, Type::I32), Attr::Enum("gpu.shuffle_mode", g.pick(ShuffleMode::ALL).name()));
    let shuffle = state(OpKind::GpuShuffle, &[value, offset, width], g.type_of(value)).result(Type::I1);
    let shuffle = g.build(shuffle.attr("mode", mode));
    let &[received, is_valid] = g.results(shuffle) else { return None };
    let chosen = g.select(is_valid, received, value);
    g.offer(chosen)
}

fn reduce(g: &mut Generator, kind: OpKind, value: ValueId) -> Option<()> {
    let element = g.type_of(value);
    let reduction = match g.reduction_kind(element) {
        // These would make the result depend on the order, through rounding or the sign of a zero.
        AtomicKind::MulF | AtomicKind::MaxNumF | AtomicKind::MinNumF => AtomicKind::MinimumF,
        drawn => drawn,
    };
    let value = g.reduction_operand(reduction, value);
    let (state, keyword) = (
        state(kind, &[value], element).attr("uniform", Attr::Unit),
        Attr::Enum("gpu.all_reduce_op", reduction.keyword()?),
    );
    let state = match kind {
        OpKind::GpuSubgroupReduce => state.attr("op", keyword).attr("cluster_stride", Attr::int(1, Type::I32)),
        _ if g.chance(25) => state
            .region(g.payload(&[element; 2], OpKind::GpuYield, |g, both| vec![g.reduce(reduction, both[0], both[1])])),
        _ => state.attr("op", keyword).region(g.new_region()),
    };
    offer_results(g, state)
}

/// An op that only a thread can run. On the host, it gets a launch of its own.
pub(crate) fn in_kernel(g: &mut Generator, kind: OpKind) -> Option<()> {
    let Some(kernel) = g.scope.kernel else { return build(g, Some(kind)).map(drop) };
    let thread = kernel.thread?;
    if let OpKind::GpuId(which) = kind {
        return id(g, which, kernel);
    }
    g.scope.is_uniform.then_some(())?;
    if kind == OpKind::GpuBarrier {
        return barrier(g);
    }
    if kind != OpKind::GpuPrintf && g.chance(12) {
        uniform_loop(g, |g| _ = g.apply(kind));
        return Some(());
    }
    // Older releases of MLIR shuffle only 32 and 64 bits.
    let element =
        Some(g.draw_element(Class::Sized)).filter(|it| kind == OpKind::GpuAllReduce || it.bit_width() >= Some(32));
    let value = g.expression(element.filter(|_| kind != OpKind::GpuPrintf).unwrap_or(Type::I32));
    match kind {
        OpKind::GpuShuffle => shuffle(g, value, thread, kernel.block.iter().product()),
        OpKind::GpuPrintf => {
            g.build(OpState::new(kind).operands(&[value]).attr("format", Attr::string("%d\n")));
            Some(())
        }
        OpKind::GpuSubgroupReduce => reduce(g, kind, value),
        _ => reduce(g, OpKind::GpuAllReduce, value),
    }
}
