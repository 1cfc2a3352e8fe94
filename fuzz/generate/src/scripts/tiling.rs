//! Scripts for the transforms that cut the iteration space of a linalg op into parts.

use loopcheck_ir::{Attr, Module, OpId, OpKind};

use super::script::HANDLE;
use super::space::Space;
use super::writer::{Write, Writer, application, attributes, list, sizes_list};

pub(super) const OPS: &[(&str, Write)] = &[
    ("structured.decompose", decompose),
    ("structured.fuse", fuse),
    ("structured.fuse_into_containing_op", fuse_into_containing_op),
    ("structured.gpu.map_copy_to_threads", map_copy_to_threads),
    ("structured.promote", promote),
    ("structured.scalarize", |it| it.structured(|_, space| space.ranges.contains(&None)).and(it.test("%target", 1))),
    ("structured.split", split),
    ("structured.split_reduction", split_reduction),
    ("structured.tile_reduction_using_for", tile_reduction_using_for),
    ("structured.tile_reduction_using_forall", tile_reduction_using_forall),
    ("structured.tile_using_for", tile_using_for),
    ("structured.tile_using_forall", tile_using_forall),
];

fn tiled_loops(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size != 0).count()
}

/// Tiles `%target` to make the input of the op under test, which is then `%tiled#0`.
fn tile_first(writer: &mut Writer, sizes: &[i64]) {
    let arguments = format!("%target tile_sizes {}", list(sizes));
    writer.before(application("tiled", "transform.structured.tile_using_for", &arguments, 1, 1 + tiled_loops(sizes)));
}

/// Marks a pack, unpack or softmax op, and gives tile sizes for it. These ops can be tiled, but have no indexing maps.
fn unstructured_sizes(writer: &mut Writer) -> Option<Vec<i64>> {
    writer.choices.chance(70).then_some(())?;
    let loops = |module: &Module, op: OpId| {
        let plain = match module.kind(op) {
            OpKind::LinalgPack | OpKind::LinalgSoftmax => module.operands(op)[0],
            OpKind::LinalgUnpack => module.operands(op)[1],
            _ => return Vec::new(),
        };
        // The caller must not tile the dimension along which a softmax sums.
        let summed = module.attr(op, "dimension").and_then(Attr::as_int);
        (0..module.type_of(plain).rank().unwrap_or(0) as i64).map(|level| Some(level) != summed).collect()
    };
    let op = writer.target(|module, op| loops(module, op).contains(&true))?;
    let may_tile = loops(writer.module, op);
    Some(writer.sizes_of(may_tile.len(), |level| may_tile[level]))
}

fn tile_using_for(writer: &mut Writer) -> Option<()> {
    if let Some(sizes) = unstructured_sizes(writer) {
        return writer.test(&format!("%target tile_sizes {}", list(&sizes)), 1 + tiled_loops(&sizes));
    }
    let space = writer.structured(|_, space| space.loops() > 0)?;
    let sizes = writer.sizes(&space, |_| true);
    let order =
        writer.choices.chance(30).then(|| format!("interchange = {}", list(writer.choices.permutation(space.loops()))));
    let scalable = writer.choices.chance(12).then(|| writer.choices.below(sizes.len())).filter(|&at| sizes[at] != 0);
    writer.test(
        &format!("%target tile_sizes {} {}", sizes_list(&sizes, scalable), order.unwrap_or_default()),
        1 + tiled_loops(&sizes),
    )
}

/// The options that tile `%target` to an `scf.forall`. It is up to the caller to tile only parallel loops.
fn forall_arguments(writer: &mut Writer, space: &Space) -> String {
    let is_parallel = |level: usize| !space.is_reduced[level];
    match writer.choices.chance(50) {
        true => format!("%target tile_sizes {}", list(writer.sizes(space, is_parallel))),
        false => format!("%target num_threads {}", list(writer.costly_sizes(space, is_parallel))),
    }
}

fn tile_using_forall(writer: &mut Writer) -> Option<()> {
    if let Some(sizes) = unstructured_sizes(writer) {
        return writer.test(&format!("%target tile_sizes {}", list(&sizes)), 2);
    }
    let space = writer.structured(|_, space| space.has_parallel_loop())?;
    let arguments = forall_arguments(writer, &space);
    writer.test(&arguments, 2)
}

fn reduces_one_tensor(_: &Module, space: &Space) -> bool {
    space.is_on_tensors && space.reductions() > 0 && space.structured.outputs().len() == 1
}

fn tile_reduction_using_for(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(reduces_one_tensor)?;
    let sizes = writer.sizes(&space, |level| space.is_reduced[level]);
    writer.test(&format!("%target by tile_sizes = {}", list(sizes)), 4)
}

fn tile_reduction_using_forall(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(reduces_one_tensor)?;
    let level = writer.one_of((0..space.loops()).filter(|&level| space.is_reduced[level]).collect());
    let threads = writer.sizes(&space, |other| Some(other) == level);
    let sizes = if writer.choices.chance(30) { writer.sizes(&space, |other| Some(other) == level) } else { Vec::new() };
    let comma = if writer.is_22() { "" } else { "," };
    writer.test(&format!("%target by num_threads = {}{comma} tile_sizes = {}", list(threads), list(sizes)), 4)
}

fn split_reduction(writer: &mut Writer) -> Option<()> {
    let range = |space: &Space| space.ranges[space.is_reduced.iter().position(|&is_reduced| is_reduced)?];
    let space = writer.structured(|module, space| {
        reduces_one_tensor(module, space) && space.reductions() == 1 && range(space).is_some_and(|range| range > 1)
    })?;
    let factor = format!("split_factor = {}", writer.divisor(range(&space)?));
    let place = format!("insert_split_dimension = {}", writer.choices.below(space.loops()));
    let way = writer.choices.pick(&["", "", "inner_parallel", "inner_parallel", "use_scaling_algorithm"]);
    let options = attributes(&[&factor, &place, way, writer.maybe(20, "use_alloc")]);
    writer.test(&format!("%target {options}"), 4)
}

fn split(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(|_, space| space.loops() > 0)?;
    let (level, point) = (writer.choices.below(space.loops()), writer.size());
    let names = if writer.is_22() { "%parts" } else { "%parts:2" };
    writer.test_line(&format!("{names} = OP %target after {point} {{dimension = {level}}} : {HANDLE}"))
}

fn has_producer(module: &Module, space: &Space) -> bool {
    space.is_on_tensors && space.has_parallel_loop() && !space.producers(module).is_empty()
}

fn fuse(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(has_producer)?;
    let uses_forall = writer.is_22() && writer.choices.chance(30);
    let sizes = writer.sizes(&space, |level| !uses_forall || !space.is_reduced[level]);
    let order =
        writer.choices.chance(25).then(|| format!("interchange {}", list(writer.choices.permutation(space.loops()))));
    let (keyword, options) = match writer.is_22() {
        true => (
            "tile_sizes",
            attributes(&[writer.maybe(40, "apply_cleanup"), if uses_forall { "use_forall" } else { "" }]),
        ),
        false => ("", String::new()),
    };
    let arguments = format!("%target {keyword} {} {} {options}", list(&sizes), order.unwrap_or_default());
    writer.test(&arguments, 1 + if uses_forall { 1 } else { tiled_loops(&sizes) })
}

fn fuse_into_containing_op(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(has_producer)?;
    let producer = writer.one_of(space.producers(writer.module))?;
    writer.mark_as(producer.op, "producer", HANDLE);
    let arguments = forall_arguments(writer, &space);
    writer.before(application("tiled", "transform.structured.tile_using_forall", &arguments, 1, 2));
    writer.test_line(&application("new", "OP", "%producer into %tiled#1", 2, 2))
}

/// Only subviews are promoted, and tiling makes them.
fn promote(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(|_, space| !space.is_on_tensors && space.has_parallel_loop())?;
    // Tiles of two reductions reorder a sum. That cannot be told from a wrong result once it has passed through the
    // bytes of a promoted buffer.
    let sizes = writer.sizes(&space, |level| space.reductions() < 2 || !space.is_reduced[level]);
    tile_first(writer, &sizes);
    let operands: Vec<_> = (0..space.types.len()).filter(|_| writer.choices.chance(60)).collect();
    let operands =
        if operands.is_empty() { String::new() } else { format!("operands_to_promote = {}", list(operands)) };
    // The op then runs on whole tiles, whose rest is filled with zeros.
    let may_fill = space.is_speculatable && space.is_projection && space.reductions() == 0 && operands.is_empty();
    let whole = if may_fill { writer.maybe(50, "use_full_tiles_by_default") } else { "" };
    let options = attributes(&[&operands, whole, writer.maybe(30, "use_alloca"), writer.maybe(20, "alignment = 32")]);
    writer.test(&format!("%tiled#0 {options}"), 1)
}

/// A 2-D window becomes a 1-D one if it is one element high or wide, which tiling brings about.
fn decompose(writer: &mut Writer) -> Option<()> {
    let row = |space: &Space| if let OpKind::LinalgNamed(named) = space.kind { Some(named.row()) } else { None };
    let space =
        writer.structured(|_, space| space.is_on_tensors && row(space).is_some_and(|row| row.window_rank() == 2))?;
    let loops = writer.choices.pick(&["hp", "wq"]);
    tile_first(writer, &Vec::from_iter(row(&space)?.loops.chars().map(|letter| i64::from(loops.contains(letter)))));
    writer.test("%tiled#0", 1)
}

fn map_copy_to_threads(writer: &mut Writer) -> Option<()> {
    let copied = |module: &Module, op: OpId| {
        let ty = module.type_of(*module.results(op).first()?);
        let is_copy = module.kind(op) == OpKind::TensorPad || module.kind(op).name() == "linalg.copy";
        let fits = |shape: &&[i64]| is_copy && (1..=3).contains(&shape.len()) && shape.iter().all(|&size| size > 0);
        ty.shape().filter(fits).and(ty.element().bit_width().filter(|_| ty.element() != loopcheck_ir::Type::Index))
    };
    let op = writer.target(|module, op| copied(module, op).is_some())?;
    let alignment = copied(writer.module, op)? * writer.choices.pick(&[1, 2, 4]);
    let threads = writer.choices.pick(&[4, 32, 64, 128]);
    writer.test(&format!("%target total_num_threads = {threads} desired_bit_alignment = {alignment}"), 2)
}
