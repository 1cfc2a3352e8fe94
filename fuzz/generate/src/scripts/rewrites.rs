//! Scripts for the transforms that put other ops in the place of a linalg, tensor or vector op.

use loopcheck_ir::{AffineExpr, Attr, DYNAMIC, Module, OpId, OpKind, ValueId};

use super::packing::is_pack_or_unpack;
use super::script::HANDLE;
use super::space::Space;
use super::writer::{Write, Writer, application, attributes, list, matching, sizes_list};

pub(super) const OPS: &[(&str, Write)] = &[
    ("structured.bufferize_to_allocation", bufferize_to_allocation),
    ("structured.convert_conv2d_to_img2col", convert_conv2d_to_img2col),
    ("structured.convert_to_loops", |it| plain(it, |_, space| !space.is_on_tensors)),
    ("structured.decompose_interface", decompose_interface),
    ("structured.decompose_winograd_op", decompose_winograd_op),
    ("structured.eliminate_empty_tensors", eliminate_empty_tensors),
    ("structured.flatten_elementwise", |it| plain(it, |_, space| space.loops() > 1 && is_elementwise(space))),
    ("structured.generalize", |it| plain(it, |_, space| space.kind != OpKind::LinalgGeneric)),
    ("structured.hoist_redundant_vector_broadcasts", |it| hoist(it, OpKind::VectorBroadcast, "")),
    ("structured.hoist_redundant_vector_transfers", hoist_redundant_vector_transfers),
    ("structured.insert_slice_to_copy", insert_slice_to_copy),
    ("structured.interchange", interchange),
    ("structured.linalg_copy_to_memref", |it| plain(it, |_, space| !space.is_on_tensors && space.is_named(&["copy"]))),
    ("structured.promote_tensor", promote_tensor),
    ("structured.rewrite_in_destination_passing_style", rewrite_in_destination_passing_style),
    ("structured.specialize", specialize),
    ("structured.transpose_conv2d", |it| plain(it, |_, space| space.is_named(&["conv_2d_nhwc_fhwc"]))),
    ("structured.transpose_matmul", transpose_matmul),
    ("structured.vectorize", vectorize),
    ("structured.vectorize_children_and_apply_patterns", vectorize_children),
    ("structured.winograd_conv2d", |it| winograd_arguments(it).and_then(|arguments| it.test(&arguments, 1))),
];

/// An op is vectorised only if that takes at most this many lanes, since larger vectors only make a case slow.
const MAX_LANES: i64 = 4096;

/// For a transform with no options and one result.
fn plain(writer: &mut Writer, fit: fn(&Module, &Space) -> bool) -> Option<()> {
    writer.structured(fit)?;
    writer.test("%target", 1)
}

fn is_elementwise(space: &Space) -> bool {
    let is_whole = |map: &Vec<AffineExpr>| map.is_empty() || map.len() == space.loops();
    space.reductions() == 0 && space.is_projection && space.structured.maps.iter().all(is_whole)
}

fn gives_tensor(module: &Module, op: OpId) -> bool {
    module.results(op).first().is_some_and(|&result| module.type_of(result).as_tensor().is_some())
}

/// A buffer that is freed or lies on the stack would not outlive a returned tensor, so those options are not drawn.
fn bufferize_to_allocation(writer: &mut Writer) -> Option<()> {
    use OpKind::*;
    let op = writer.target(|module, op| {
        let is_write = matches!(module.kind(op), TensorPad | TensorInsert | TensorInsertSlice | VectorTransferWrite);
        let is_masked = module.parent_op(op).is_some_and(|parent| module.kind(parent) == VectorMask);
        gives_tensor(module, op) && !is_masked && (is_write || Space::of(module, op).is_some())
    })?;
    // Without this option, the op's other tensors would have to be bufferized too.
    let only =
        writer.maybe(if Space::of(writer.module, op).is_some() { 100 } else { 40 }, "bufferize_destination_only");
    let copy = writer.choices.pick(&["", "", "memcpy_op = \"memref.copy\"", "memcpy_op = \"linalg.copy\""]);
    writer.test_line(&format!("%buffer, %new = OP %target {} : {HANDLE}", attributes(&[only, copy])))
}

fn convert_conv2d_to_img2col(writer: &mut Writer) -> Option<()> {
    let names = ["conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw", "depthwise_conv_2d_nhwc_hwc"];
    writer.structured(|_, space| space.is_on_tensors && space.is_static() && space.is_named(&names))?;
    writer.test("%target", 2)
}

/// The decomposition makes tensors, and so is not for an op on buffers.
fn decompose_interface(writer: &mut Writer) -> Option<()> {
    writer.target(|module, op| module.kind(op) == OpKind::LinalgSoftmax && gives_tensor(module, op))?;
    writer.test("%target", 1)
}

/// Marks a convolution that the algorithm F(2, 3) or F(4, 3) applies to, and gives the arguments that ask for one.
fn winograd_arguments(writer: &mut Writer) -> Option<String> {
    writer.structured(|module, space| {
        let is_unit =
            |name| module.attr(space.op, name).and_then(Attr::to_ints).is_none_or(|it| it.iter().all(|&it| it == 1));
        space.is_named(&["conv_2d_nhwc_fhwc"])
            && space.is_on_tensors
            && space.is_static()
            && space.types.iter().all(|ty| ty.element().float_kind().is_some())
            && matches!(space.types[1].shape(), Some([_, 3, 1 | 3, _] | [_, 1, 3, _]))
            && ["strides", "dilations"].into_iter().all(is_unit)
    })?;
    let choice = writer.choices.below(2);
    Some(match writer.is_22() {
        true => format!("%target {{fmr = {choice} : i32}}"),
        false => format!("%target {{m = {}, r = 3}}", 2 + 2 * choice),
    })
}

/// Of the three ops that the algorithm leaves, only that of the filter needs no tiling before it is decomposed.
fn decompose_winograd_op(writer: &mut Writer) -> Option<()> {
    let arguments = winograd_arguments(writer)?;
    writer.before(application("product", "transform.structured.winograd_conv2d", &arguments, 1, 1));
    writer.before(matching("filter", "ops{[\"linalg.winograd_filter_transform\"]}", HANDLE));
    writer.test("%filter", 1)
}

fn eliminate_empty_tensors(writer: &mut Writer) -> Option<()> {
    let anchors = writer.spaces(|module, space| {
        let is_empty =
            |&operand: &ValueId| module.defining_op(operand).is_some_and(|op| module.kind(op) == OpKind::TensorEmpty);
        let fills_empty = |producer: &Space| producer.structured.operands.last().is_some_and(is_empty);
        space.reductions() == 0 && space.producers(module).iter().any(fills_empty)
    });
    anchors.first()?;
    writer.test("%function", 0)
}

fn hoist(writer: &mut Writer, kind: OpKind, options: &str) -> Option<()> {
    writer.target_function(|module, op| {
        module.kind(op) == kind && module.parent_op(op).is_some_and(|parent| module.kind(parent) == OpKind::ScfFor)
    })?;
    writer.test(&format!("%target {options}"), 1)
}

/// Without the option, the caller promises that every loop has an iteration.
fn hoist_redundant_vector_transfers(writer: &mut Writer) -> Option<()> {
    hoist(writer, OpKind::VectorTransferRead, if writer.is_22() { "{verify_non_zero_trip}" } else { "" })
}

fn insert_slice_to_copy(writer: &mut Writer) -> Option<()> {
    writer.target_among(&[OpKind::TensorInsertSlice, OpKind::TensorParallelInsertSlice])?;
    writer.test("%target", 1)
}

fn interchange(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(|_, space| space.kind == OpKind::LinalgGeneric && space.loops() > 1)?;
    let mut order = writer.choices.permutation(space.loops());
    if order.is_sorted() {
        order.rotate_left(1);
    }
    writer.test(&format!("%target iterator_interchange = {}", list(order)), 1)
}

fn promote_tensor(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(|_, space| space.is_on_tensors)?;
    let operand = writer.one_of((0..space.types.len()).filter(|&at| space.types[at].rank().is_some()).collect())?;
    writer.before(format!("%tensor = transform.get_operand %target[{operand}] : ({HANDLE}) -> !transform.any_value"));
    let memory_space = writer.maybe(50, "to 1 ");
    writer.test_line(&format!("%new = OP {memory_space}%tensor : !transform.any_value"))
}

fn rewrite_in_destination_passing_style(writer: &mut Writer) -> Option<()> {
    writer.target_among(&[OpKind::TensorPad, OpKind::TensorGenerate, OpKind::TensorFromElements])?;
    writer.test("%target", 1)
}

/// Few generic ops have a named form, so a named op is generalised first.
fn specialize(writer: &mut Writer) -> Option<()> {
    if writer.structured(|_, _| true)?.kind == OpKind::LinalgGeneric {
        return writer.test("%target", 1);
    }
    writer.before(application("generic", "transform.structured.generalize", "%target", 1, 1));
    writer.test("%generic", 1)
}

fn transpose_matmul(writer: &mut Writer) -> Option<()> {
    writer.structured(|_, space| space.is_on_tensors && space.is_named(&["matmul", "batch_matmul"]))?;
    let side = writer.choices.pick(&["<lhs>", "<rhs>"]);
    writer.test(&format!("%target {side}"), 1)
}

/// The sizes must be at least the ranges of the loops, on every input.
fn vectorize(writer: &mut Writer) -> Option<()> {
    let is_static = |module: &Module, op| {
        module.operands(op).iter().all(|&it| !module.type_of(it).shape().unwrap_or(&[]).contains(&DYNAMIC))
    };
    // The sizes of a static pack or unpack op follow from its types.
    if writer.choices.chance(60) && writer.target(|it, op| is_pack_or_unpack(it, op) && is_static(it, op)).is_some() {
        return writer.test("%target", 0);
    }
    let largest = writer.program.largest_size.max(1);
    let ranges = |space: &Space| Vec::from_iter(space.ranges.iter().map(|range| range.unwrap_or(largest)));
    let is_small = |space: &Space| ranges(space).into_iter().fold(1, i64::saturating_mul) <= MAX_LANES;
    let space = writer.structured(|_, space| is_small(space) && (space.is_projection || space.is_static()))?;
    let has_sizes = space.is_projection && space.loops() > 0 && (!space.is_static() || writer.choices.chance(50));
    let lanes = Vec::from_iter(ranges(&space).into_iter().map(|it| it.max(1) + writer.choices.pick(&[0, 0, 1, 2])));
    let lanes = sizes_list(&lanes, lanes.len().checked_sub(1).filter(|_| writer.choices.chance(20)));
    let sizes = if has_sizes { format!("vector_sizes {lanes}") } else { String::new() };
    let contraction = if writer.is_22() { writer.maybe(25, "create_named_contraction") } else { "" };
    let options = attributes(&[writer.maybe(70, "vectorize_nd_extract"), contraction]);
    writer.test(&format!("%target {sizes} {options}"), 0)
}

fn vectorize_children(writer: &mut Writer) -> Option<()> {
    writer.target_function(|module, op| Space::of(module, op).is_some_and(|space| space.is_static()))?;
    let switches = [
        "vectorize_padding",
        "vectorize_nd_extract",
        "flatten_1d_depthwise_conv",
        "disable_multi_reduction_to_contract_patterns",
        "disable_transfer_permutation_map_lowering_patterns",
    ];
    let options = attributes(&switches.map(|switch| writer.maybe(40, switch)));
    writer.test(&format!("%target {options}"), 1)
}
