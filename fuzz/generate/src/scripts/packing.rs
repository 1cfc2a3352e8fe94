//! Scripts for the transforms that pad and pack the operands of a linalg op.

use loopcheck_ir::{Module, OpId, OpKind, Type};

use super::script::HANDLE;
use super::space::Space;
use super::writer::{Write, Writer, application, attributes, handle_of, list, matching};

pub(super) const OPS: &[(&str, Write)] = &[
    ("structured.hoist_pad", hoist_pad),
    ("structured.lower_pack", |it| lower(it, OpKind::LinalgPack, FROM_PACK)),
    ("structured.lower_unpack", |it| lower(it, OpKind::LinalgUnpack, FROM_UNPACK)),
    ("structured.pack", pack),
    ("structured.pack_greedily", pack_greedily),
    ("structured.pack_transpose", pack_transpose),
    ("structured.pad", pad),
    ("structured.pad_tiling_interface", pad_tiling_interface),
];

/// The ops that the lowering of a pack op gives handles to, and those for an unpack op.
const FROM_PACK: &[&str] = &["tensor.pad", "tensor.expand_shape", "linalg.transpose"];
const FROM_UNPACK: &[&str] = &["tensor.empty", "linalg.transpose", "tensor.collapse_shape", "tensor.extract_slice"];

pub(super) fn is_pack_or_unpack(module: &Module, op: OpId) -> bool {
    matches!(module.kind(op), OpKind::LinalgPack | OpKind::LinalgUnpack)
}

fn can_be_packed(_: &Module, space: &Space) -> bool {
    space.is_on_tensors && space.loops() > 0 && space.is_projection
}

/// Packs one of the ops that `fit`, to make the input of the op under test, and calls the result `%packed`. With
/// `is_one_tile`, each operand becomes a single tile.
///
/// A failure of packing would hide one of the op under test, so this keeps to a payload that does not ask for its
/// position, and to padding only where its value does not matter.
pub(super) fn pack_first(writer: &mut Writer, is_one_tile: bool, fit: fn(&Module, &Space) -> bool) -> Option<Space> {
    let space = writer.structured(|module, space| {
        let is_plain = module.find_all(space.op, |op| module.kind(op) == OpKind::LinalgIndex).is_empty();
        let has_sizes = space.is_static() && !space.ranges.contains(&Some(0));
        can_be_packed(module, space) && is_plain && has_sizes && fit(module, space)
    })?;
    let size = |(range, is_reduced): (&Option<i64>, &bool)| match range.unwrap_or(1) {
        range if is_one_tile => range,
        _ if space.is_speculatable && !is_reduced && writer.choices.chance(40) => writer.size(),
        range => writer.divisor(range),
    };
    let arguments = format!("%target packed_sizes = {}", list(space.ranges.iter().zip(&space.is_reduced).map(size)));
    writer.before(application("packed", "transform.structured.pack", &arguments, 1, 1));
    Some(space)
}

fn pack(writer: &mut Writer) -> Option<()> {
    let space = writer.structured(can_be_packed)?;
    let mut sizes = writer.costly_sizes(&space, |_| true);
    if writer.choices.chance(60) {
        for (size, range) in sizes.iter_mut().zip(&space.ranges).filter(|(size, _)| **size != 0) {
            *size = range.map_or(*size, |range| writer.divisor(range));
        }
    }
    writer.test(&format!("%target packed_sizes = {}", list(sizes)), 1)
}

fn pack_greedily(writer: &mut Writer) -> Option<()> {
    writer.structured(|module, space| {
        can_be_packed(module, space) && space.structured.inputs == 2 && space.reductions() > 0 && space.loops() >= 3
    })?;
    let (sizes, order) = (list([(); 3].map(|()| writer.size())), list(writer.choices.permutation(3)));
    writer.test(&format!("%target matmul_packed_sizes = {sizes} matmul_inner_dims_order = {order}"), 1)
}

fn pack_transpose(writer: &mut Writer) -> Option<()> {
    let space = pack_first(writer, false, |_, space| space.types.iter().any(|ty| ty.rank() > Some(1)))?;
    let operand = writer.one_of((0..space.types.len()).filter(|&at| space.types[at].rank() > Some(1)).collect())?;
    // The pack op of an output is no target, since the op is defined to leave its unpack op as it is.
    let (finder, position) = match operand.checked_sub(space.structured.inputs) {
        Some(result) => ("transform.get_consumers_of_result", result),
        None => ("transform.get_producer_of_operand", operand),
    };
    writer.before(application("pack", finder, &format!("%packed[{position}]"), 1, 1));
    let [outer, inner] = [(); 2].map(|()| list(writer.choices.permutation(space.structured.maps[operand].len())));
    let arguments = format!("%pack with_compute_op(%packed) outer_perm = {outer} inner_perm = {inner}");
    writer.test_line(&application("new", "OP", &arguments, 2, 3))
}

fn lower(writer: &mut Writer, kind: OpKind, results: &[&str]) -> Option<()> {
    let name = if writer.is_22() { kind.name().into() } else { kind.name().replace("linalg", "tensor") };
    let (handle, types) = (handle_of(&name), Vec::from_iter(results.iter().map(|op| handle_of(op))).join(", "));
    match writer.one_of(writer.ops(|module, op| module.kind(op) == kind)) {
        Some(op) => writer.mark_as(op, "lowered", &handle),
        None => {
            let is_one_tile = writer.choices.chance(15);
            pack_first(writer, is_one_tile, |_, _| true)?;
            writer.before(matching("lowered", &format!("ops{{[\"{name}\"]}}"), &handle));
        }
    }
    let option = match kind {
        _ if !writer.is_22() => "",
        OpKind::LinalgPack => writer.maybe(30, "{lowerPadLikeWithInsertSlice = false}"),
        _ => writer.maybe(30, "{lowerUnpadLikeWithExtractSlice = false}"),
    };
    writer.test_line(&format!("%new:{} = OP %lowered {option} : ({handle}) -> ({types})", results.len()))
}

/// Marks an op, and gives a multiple for each of its loops and the `padding_values`.
///
/// The caller answers for the padding being harmless. Along a parallel loop it is cut off again. Along a reduction it
/// must be neutral, and a value for that is known only for a sum of products.
fn padding(writer: &mut Writer) -> Option<(Vec<i64>, String)> {
    let may_pad = |space: &Space, level: usize| {
        !space.is_reduced[level]
            || space.is_contraction() && space.types.iter().all(|it| it.element() == space.types[0].element())
    };
    let space = writer.structured(|_, space| {
        let has_loop = (0..space.loops()).any(|level| may_pad(space, level));
        space.is_on_tensors && space.is_speculatable && space.is_projection && has_loop
    })?;
    // The product of the first two is -0.0, which changes no sum.
    let value = |(position, ty): (usize, &Type)| match ty.element() {
        element @ Type::Float(_) => format!("{}0.0 : {element}", if position == 0 { "-" } else { "" }),
        element => format!("0 : {element}"),
    };
    let values = format!("padding_values = {}", list(space.types.iter().enumerate().map(value)));
    Some((writer.costly_sizes(&space, |level| may_pad(&space, level)), values))
}

fn pad(writer: &mut Writer) -> Option<()> {
    let (sizes, values) = padding(writer)?;
    let padded = || sizes.iter().enumerate().filter(|(_, size)| **size != 0);
    let dimensions = format!("padding_dimensions = {}", list(padded().map(|(level, _)| level)));
    let copy = writer.choices.pick(&["", "copy_back_op = \"linalg.copy\"", "copy_back_op = \"none\""]);
    let kept = writer.maybe(30, if writer.is_22() { "nofold_flags = [1, 1]" } else { "pack_paddings = [1, 1]" });
    let options = attributes(&[&values, &dimensions, copy, kept]);
    writer.test(&format!("%target pad_to_multiple_of {} {options}", list(padded().map(|(_, size)| size))), 3)
}

fn pad_tiling_interface(writer: &mut Writer) -> Option<()> {
    let (sizes, values) = padding(writer)?;
    writer.test(&format!("%target to padding_sizes {} pad_to_multiple_of {{{values}}}", list(sizes)), 2)
}

fn hoist_pad(writer: &mut Writer) -> Option<()> {
    let depth = |module: &Module, op| module.ancestors(op).take_while(|&it| module.kind(it) == OpKind::ScfFor).count();
    let op = writer.target(|module, op| module.kind(op) == OpKind::TensorPad && depth(module, op) > 0)?;
    let loops = 1 + writer.choices.below(depth(writer.module, op));
    let rank = writer.module.type_of(writer.module.result(op)).rank()?;
    let order = writer.choices.chance(30).then(|| format!(", transpose by {}", list(writer.choices.permutation(rank))));
    let order = order.unwrap_or_default();
    writer.test_line(&format!("%new = OP %target by {loops} loops{order} : ({HANDLE}) -> {HANDLE}"))
}
