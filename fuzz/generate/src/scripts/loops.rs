//! Scripts for the transforms of `scf` and `affine` loops.

use loopcheck_ir::dialect::scf::{ScfFor, ScfForall};
use loopcheck_ir::{Module, OpId, OpKind};

use super::pipelining::{Touched, may_load_early};
use super::script::HANDLE;
use super::writer::{Write, Writer, application, attributes, handle_of, list};

pub(super) const OPS: &[(&str, Write)] = &[
    ("loop.coalesce", coalesce),
    ("loop.forall_to_for", forall_to_for),
    ("loop.forall_to_parallel", |it| without_results(it, OpKind::ScfForall).and(it.test("%target", 1))),
    ("loop.fuse_sibling", |it| fuse_own_loops(it).or_else(|| fuse_tile_loops(it))),
    ("loop.hoist_loop_invariant_subsets", hoist_loop_invariant_subsets),
    ("loop.outline", outline),
    ("loop.parallel_for_to_nested_fors", |it| without_results(it, OpKind::ScfParallel).and(it.test("%target", 1))),
    ("loop.peel", peel),
    ("loop.pipeline", pipeline),
    ("loop.promote_if_one_iteration", promote_if_one_iteration),
    ("loop.unroll", |it| unroll(it, is_for)),
    ("loop.unroll_and_jam", |it| unroll(it, holds_its_like)),
];

fn is_for(module: &Module, op: OpId) -> bool {
    matches!(module.kind(op), OpKind::ScfFor | OpKind::AffineFor)
}

/// Whether `op` is a `for` loop with another of its dialect directly in it.
fn holds_its_like(module: &Module, op: OpId) -> bool {
    is_for(module, op) && module.ops(module.body(op)).any(|inner| module.kind(inner) == module.kind(op))
}

fn without_results(writer: &mut Writer, kind: OpKind) -> Option<OpId> {
    writer.target(|module, op| module.kind(op) == kind && module.results(op).is_empty())
}

fn unroll(writer: &mut Writer, fit: fn(&Module, OpId) -> bool) -> Option<()> {
    writer.target(fit)?;
    let factor = writer.size().max(2);
    writer.test(&format!("%target {{factor = {factor}}}"), 0)
}

/// The nest must be perfect.
fn coalesce(writer: &mut Writer) -> Option<()> {
    writer.target(|module, op| holds_its_like(module, op) && module.ops(module.body(op)).count() == 2)?;
    writer.test("%target", 1)
}

fn forall_to_for(writer: &mut Writer) -> Option<()> {
    let op = without_results(writer, OpKind::ScfForall)?;
    writer.test("%target", ScfForall(op).ivs(writer.module).len())
}

fn hoist_loop_invariant_subsets(writer: &mut Writer) -> Option<()> {
    writer.target(|module, op| {
        let is_carried = |&value: &_| module.arguments(module.body(op)).contains(&value);
        let extracts = |inner| {
            matches!(module.kind(inner), OpKind::TensorExtractSlice | OpKind::VectorTransferRead)
                && module.operands(inner).first().is_some_and(is_carried)
        };
        is_for(module, op) && module.ops(module.body(op)).any(extracts)
    })?;
    writer.test("%target", 0)
}

fn outline(writer: &mut Writer) -> Option<()> {
    writer.target_among(&[OpKind::ScfFor, OpKind::ScfWhile, OpKind::ScfForall, OpKind::ScfParallel])?;
    let name = writer.program.entry.name(writer.module).to_owned();
    writer.test(&format!("%target {{func_name = \"{name}_outlined\"}}"), 2)
}

/// Applies an op that takes only a handle to `scf.for`.
fn test_on_for(writer: &mut Writer, loops: Vec<OpId>, options: &[&str], results: usize) -> Option<()> {
    let (op, handle) = (writer.one_of(loops)?, handle_of("scf.for"));
    writer.mark_as(op, "target", &handle);
    let types = vec![HANDLE; results].join(", ");
    writer.test_line(&format!("%new:{results} = OP %target {} : ({handle}) -> ({types})", attributes(options)))
}

fn peel(writer: &mut Writer) -> Option<()> {
    let end = writer.maybe(40, "peel_front = true");
    test_on_for(writer, writer.ops(|module, op| module.kind(op) == OpKind::ScfFor), &[end], 2)
}

fn trip_count(module: &Module, op: OpId) -> Option<i64> {
    let each = ScfFor::of(module, op)?;
    let [lower, upper, step] = [each.lower_bound(module), each.upper_bound(module), each.step(module)];
    let (span, step) =
        (module.constant_int(upper)?.checked_sub(module.constant_int(lower)?)?, module.constant_int(step)?);
    Some(span.checked_add(step.checked_sub(1)?)?.checked_div(step)?.max(0))
}

fn pipeline(writer: &mut Writer) -> Option<()> {
    let loops = writer.ops(|module, op| may_load_early(module, writer.program, op) && trip_count(module, op) > Some(1));
    let interval = format!("iteration_interval = {}", writer.choices.pick(&[1, 2, 4, 8]));
    let latency = format!("read_latency = {}", writer.choices.pick(&[1, 2, 4, 10]));
    test_on_for(writer, loops, &[&interval, &latency], 1)
}

/// Some targets have no iteration or two, and must be left alone.
fn promote_if_one_iteration(writer: &mut Writer) -> Option<()> {
    let trips = writer.choices.pick(&[1, 1, 1, 1, 1, 1, 0, 2]);
    writer.target(|module, op| trip_count(module, op) == Some(trips))?;
    writer.test("%target", 0)
}

/// Whether `later`, which follows `earlier` in one block, needs a result of it.
fn depends_on(module: &Module, later: OpId, earlier: OpId) -> bool {
    let mut dependent = vec![earlier];
    for op in std::iter::successors(module.next_op(earlier), |&op| module.next_op(op)) {
        let mut uses = dependent.iter().flat_map(|&it| module.results(it)).flat_map(|&result| module.uses(result));
        let depends = uses.any(|(user, _)| user == op || module.contains(op, user));
        if op == later {
            return depends;
        }
        dependent.extend(depends.then_some(op));
    }
    true
}

/// The pairs of `ops` in one block whose second can run beside the first. The caller answers for that.
fn independent_pairs(writer: &Writer, ops: &[OpId]) -> Vec<(OpId, OpId)> {
    let module = &*writer.module;
    let is_independent = |&(first, second): &(OpId, OpId)| {
        let touched = |op| Touched::by(module, writer.program, op);
        let commute = |op, other| touched(op).zip(touched(other)).is_some_and(|(op, it)| op.is_independent_of(&it));
        let later = std::iter::successors(module.next_op(first), |&op| module.next_op(op));
        module.parent_block(first) == module.parent_block(second)
            && !depends_on(module, second, first)
            && commute(first, second)
            && later.take_while(|&op| op != second).all(|between| commute(between, first) && commute(between, second))
    };
    let pairs =
        ops.iter().enumerate().flat_map(|(at, &first)| ops[at + 1..].iter().map(move |&second| (first, second)));
    pairs.filter(is_independent).collect()
}

fn fuse_own_loops(writer: &mut Writer) -> Option<()> {
    let mut pairs = independent_pairs(writer, &writer.ops(|module, op| module.kind(op) == OpKind::ScfFor));
    pairs.retain(|&(first, second)| writer.module.operands(first)[..3] == writer.module.operands(second)[..3]);
    let (first, second) = writer.one_of(pairs)?;
    writer.mark(first);
    writer.mark_as(second, "sibling", HANDLE);
    let arguments = writer.choices.pick(&["%target into %sibling", "%sibling into %target"]);
    writer.test_line(&application("new", "OP", arguments, 2, 1))
}

/// Makes two loops with the same bounds, by tiling two linalg ops for the same number of threads.
fn fuse_tile_loops(writer: &mut Writer) -> Option<()> {
    let spaces = writer.spaces(|_, space| space.is_on_tensors && space.is_reduced.first() == Some(&false));
    let pairs = independent_pairs(writer, &Vec::from_iter(spaces.iter().map(|space| space.op)));
    let (first, second) = writer.one_of(pairs)?;
    let threads = list([writer.choices.between(2, 3)]);
    for (op, name) in [(first, "target"), (second, "sibling")] {
        writer.mark_as(op, name, HANDLE);
        let arguments = format!("%{name} num_threads {threads}");
        writer.before(application(
            &format!("{name}_tiles"),
            "transform.structured.tile_using_forall",
            &arguments,
            1,
            2,
        ));
    }
    writer.test_line(&application("new", "OP", "%target_tiles#1 into %sibling_tiles#1", 2, 1))
}
