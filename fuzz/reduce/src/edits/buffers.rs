//! Proposes edits that shrink shapes: of one buffer at a time, or of all types that have a size in common.

use std::collections::BTreeSet;

use loopcheck_interp::{Argument, Options, Value};
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{AffineOp, Attr, DYNAMIC, Layout, MemRefType, Module, OpId, OpKind, Type, ValueId, verify};
use ndarray::{Axis, Slice};

use super::cleanup::blocks;
use super::maps::{MapAttr, Term, slots};
use super::numbers::ascending_array;
use super::regions::without;
use super::signature::{input_position, update_function_type};
use super::{Edits, is_live};
use crate::TestCase;
use crate::flaws::linalg_operands;

/// The fuel for each run in the search for a buffer's smallest size.
const FUEL: u64 = 10_000_000;

/// The buffers that are not views: arguments of the entry function, and allocations.
fn roots(case: &TestCase, ops: &[OpId]) -> Vec<ValueId> {
    let module = &case.module;
    let allocations = ops.iter().filter(|&&op| matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca));
    let all = case.entry_arguments().iter().copied().chain(allocations.map(|&op| module.result(op)));
    let has_identity_layout =
        |ty: Type| ty.as_memref().is_some_and(|it| it.layout == Layout::Identity) && ty.shape().is_some();
    all.filter(|&buffer| has_identity_layout(module.type_of(buffer))).collect()
}

/// The shape that an argument of the entry function, an allocation or an empty tensor has at run time, if it is known.
pub(super) fn sizes(case: &TestCase, buffer: ValueId) -> Option<Vec<i64>> {
    let (module, shape) = (&case.module, case.module.type_of(buffer).shape()?);
    if let Some(op) = module.defining_op(buffer) {
        let is_new = matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca | OpKind::TensorEmpty);
        return (is_new && is_live(module, op) && !shape.contains(&DYNAMIC)).then(|| shape.to_vec());
    }
    let Argument::Value(Value::Array(array)) = &case.input[input_position(case, buffer)?] else { return None };
    Some(array.shape()[..shape.len()].iter().map(|&size| size as i64).collect())
}

/// The result that has the type of the operand at `position`, since that operand is its destination.
fn tied_result(module: &Module, op: OpId, position: usize) -> Option<ValueId> {
    use OpKind::*;
    let first = match module.kind(op) {
        TensorInsert | TensorInsertSlice | VectorTransferWrite | LinalgPack | LinalgUnpack | LinalgSoftmax => 1,
        _ => linalg_operands(module, op)?.0.len(),
    };
    module.results(op).get(position.checked_sub(first)?).copied()
}

fn set_shape(case: &mut TestCase, buffer: ValueId, shape: Vec<i64>) {
    let (module, mut pending) = (&mut case.module, vec![buffer]);
    while let Some(value) = pending.pop() {
        module.set_type(value, module.type_of(value).with_shape(&shape));
        pending.extend(module.uses(value).filter_map(|(user, position)| tied_result(module, user, position)));
    }
    case.entry.into_iter().for_each(|entry| update_function_type(module, entry));
}

fn contents(case: &mut TestCase, buffer: ValueId) -> Option<&mut loopcheck_interp::Array> {
    let position = input_position(case, buffer)?;
    if let Argument::Value(Value::Array(array)) = &mut case.input[position] { Some(array) } else { None }
}

/// Shrinks one dimension of the buffer, and of its input, to the positions `kept`.
pub(super) fn slice_dimension(case: &mut TestCase, buffer: ValueId, dimension: usize, kept: std::ops::Range<i64>) {
    let mut shape = case.module.type_of(buffer).shape().unwrap_or_default().to_vec();
    shape[dimension] = if shape[dimension] == DYNAMIC { DYNAMIC } else { kept.end - kept.start };
    set_shape(case, buffer, shape);
    if let Some(array) = contents(case, buffer) {
        let kept = Slice::from(kept.start as usize..kept.end as usize);
        *array = array.slice_axis(Axis(dimension), kept).as_standard_layout().into_owned();
    }
}

/// Finds by bisection the smallest size of each dimension with which the program is still defined, and shrinks the
/// dimension to that size plus `margin`.
fn shrink_to_fit(case: &mut TestCase, buffer: ValueId, margin: i64) -> Option<()> {
    for (dimension, size) in sizes(case, buffer)?.into_iter().enumerate() {
        let (mut too_small, mut enough) = (0, size);
        while enough - too_small > 1 {
            let (mut trial, middle) = (case.clone(), too_small + (enough - too_small) / 2);
            slice_dimension(&mut trial, buffer, dimension, 0..middle);
            let runs = || trial.run(&Options { fuel: FUEL, ..Options::default() }).is_none_or(|it| it.stop.is_none());
            *if verify(&trial.module).is_ok() && runs() { &mut enough } else { &mut too_small } = middle;
        }
        slice_dimension(case, buffer, dimension, 0..size.min(enough + margin));
    }
    Some(())
}

fn affine_accesses(module: &Module, buffer: ValueId) -> Vec<MapAttr> {
    module.uses(buffer).flat_map(|(user, _)| slots(module, user)).collect()
}

fn drop_dimension(case: &mut TestCase, buffer: ValueId, dimension: usize) -> Option<()> {
    sizes(case, buffer)?.get(dimension).filter(|&&size| size > 0)?;
    let module = &mut case.module;
    affine_accesses(module, buffer).into_iter().for_each(|it| it.set(module, &without(&it.terms(module), dimension)));
    for (user, position) in module.uses(buffer).collect::<Vec<_>>() {
        if matches!(module.kind(user), OpKind::MemRefLoad | OpKind::MemRefStore) {
            module.set_operands(user, &without(module.operands(user), position + 1 + dimension));
        }
    }
    remove_dimension(case, buffer, dimension)
}

/// Removes a dimension from the type of the buffer or tensor and from its input. The users stay as they are.
pub(super) fn remove_dimension(case: &mut TestCase, buffer: ValueId, dimension: usize) -> Option<()> {
    sizes(case, buffer)?.get(dimension).filter(|&&size| size > 0)?;
    let shape = without(case.module.type_of(buffer).shape()?, dimension);
    set_shape(case, buffer, shape);
    contents(case, buffer).into_iter().for_each(|it| *it = it.index_axis(Axis(dimension), 0).to_owned());
    Some(())
}

/// Subtracts the same amount from every subscript of a dimension, so the distances between accesses do not change. The
/// amount is the smallest constant offset with `all_at_once`, and otherwise 1.
fn subtract_offset(case: &mut TestCase, buffer: ValueId, dimension: usize, all_at_once: bool) -> Option<()> {
    let size = *sizes(case, buffer)?.get(dimension)?;
    let module = &mut case.module;
    let accesses = affine_accesses(module, buffer);
    let least =
        accesses.iter().map(|it| it.terms(module)[dimension].offset()).min().filter(|it| (1..size).contains(it))?;
    let offset = if all_at_once { least } else { 1 };
    for access in accesses {
        let mut terms = access.terms(module);
        terms[dimension] = Term::binary(AffineOp::Add, terms[dimension].clone(), Term::Const(-offset));
        access.set(module, &terms);
    }
    slice_dimension(case, buffer, dimension, offset..size);
    Some(())
}

/// Adds `margin` elements to the end of each dimension of the buffers that are arguments.
pub(super) fn grow_arguments(case: &mut TestCase, margin: i64) -> Option<()> {
    for (position, buffer) in roots(case, &[]).into_iter().enumerate() {
        let (ty, Some(old)) = (case.module.type_of(buffer), sizes(case, buffer)) else { continue };
        let new: Vec<_> = old.iter().map(|size| size + margin).collect();
        let mut grown = ascending_array(&new, ty.element(), 51 + 100 * position as i64)?;
        let array = contents(case, buffer)?;
        grown.slice_each_axis_mut(|it| Slice::from(..old[it.axis.index()] as usize)).assign(array);
        *array = grown;
        set_shape(case, buffer, ty.shape()?.iter().map(|&it| if it == DYNAMIC { it } else { it + margin }).collect());
    }
    Some(())
}

/// Gives the arguments `chosen` the sizes of their inputs, and their memrefs the default layout and memory space.
fn make_plain(case: &mut TestCase, chosen: &[ValueId]) -> Option<()> {
    for &argument in chosen {
        let (ty, shape) = (case.module.type_of(argument), sizes(case, argument).filter(|it| !it.contains(&0))?);
        if ty.as_memref().is_some() {
            case.module.set_type(argument, Type::memref(&shape, ty.element()));
        }
        set_shape(case, argument, shape);
    }
    Some(())
}

/// Whether the type is a memref with a layout or a memory space.
pub(crate) fn has_placement(ty: Type) -> bool {
    ty.as_memref().is_some_and(|MemRefType { layout, space, .. }| *layout != Layout::Identity || space.is_some())
}

pub(super) fn simplify(case: &TestCase, ops: &[OpId], edits: &mut Edits) {
    let is_odd = |ty: Type| has_placement(ty) || ty.as_tensor().and(ty.shape()).is_some_and(|it| it.contains(&DYNAMIC));
    let odd: Vec<_> = case.entry_arguments().iter().copied().filter(|&it| is_odd(case.module.type_of(it))).collect();
    // The operands of one op may have to change together.
    for chosen in std::iter::once(&odd[..]).filter(|all| all.len() > 1).chain(odd.chunks(1)).map(<[_]>::to_vec) {
        edits.add(("plain", chosen.clone()), move |case| make_plain(case, &chosen));
    }
    for buffer in roots(case, ops) {
        let shape = case.module.type_of(buffer).shape().unwrap_or_default();
        if shape.contains(&DYNAMIC) {
            edits.add(("static", buffer), move |it| sizes(it, buffer).map(|sizes| set_shape(it, buffer, sizes)));
        }
        for dimension in (0..shape.len()).rev() {
            if shape.len() > 1 {
                edits.add(("rank", buffer, dimension, shape.len()), move |it| drop_dimension(it, buffer, dimension));
            }
            for all_at_once in [true, false] {
                edits.add(("rebase", buffer, dimension, all_at_once), move |it| {
                    subtract_offset(it, buffer, dimension, all_at_once)
                });
            }
        }
    }
}

pub(super) fn values(module: &Module, op: OpId) -> impl Iterator<Item = ValueId> {
    blocks(module, op).flat_map(|block| module.arguments(block)).chain(module.results(op)).copied()
}

/// Replaces the size `old` by `new` in the whole program, because the operand shapes of most tensor and vector ops must
/// match.
fn resize_all(case: &mut TestCase, old: i64, new: i64, with_constants: bool) -> Option<()> {
    let size = |&size: &i64| if size == old { new } else { size };
    let resized = |ty: Type| ty.shape().map_or(ty, |shape| ty.with_shape(&Vec::from_iter(shape.iter().map(size))));
    for argument in case.entry_arguments().to_vec() {
        for (dimension, _) in sizes(case, argument).into_iter().flatten().enumerate().filter(|it| it.1 == old) {
            slice_dimension(case, argument, dimension, 0..new);
        }
    }
    let module = &mut case.module;
    for op in program_ops(module) {
        values(module, op)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|it| module.set_type(it, resized(module.type_of(it))));
        for attr in module.attrs(op).to_vec() {
            let value = match attr.value {
                Attr::Type(ty) => Attr::Type(resized(ty)),
                Attr::Int(value, Type::Index) if with_constants => Attr::index(size(&value)),
                Attr::IntArray(64, list) if attr.name.starts_with("static") => {
                    Attr::IntArray(64, list.iter().map(size).collect())
                }
                Attr::Dense(dense) if resized(dense.ty) != dense.ty => {
                    let cells = resized(dense.ty).shape()?.iter().fold(1i64, |cells, &it| cells.saturating_mul(it));
                    Attr::dense(resized(dense.ty), dense.bits.iter().copied().take(cells as usize).collect())
                }
                _ => continue,
            };
            module.set_attr(op, attr.name, value);
        }
    }
    module.functions().into_iter().for_each(|function| update_function_type(module, function));
    Some(())
}

pub(super) fn shrink(case: &TestCase, ops: &[OpId], edits: &mut Edits) {
    let (module, roots) = (&case.module, roots(case, ops));
    // Shrinking to the exact size can turn a wrong result into an out-of-bounds access, which is a different failure.
    // So larger margins are tried too.
    for (buffer, margin) in roots.iter().flat_map(|&buffer| [0, 1, 4].map(|margin| (buffer, margin))) {
        edits.add(("fit", buffer, margin), move |case| shrink_to_fit(case, buffer, margin));
    }
    let others = ops.iter().flat_map(|&op| values(module, op)).filter(|value| !roots.contains(value));
    let sizes: BTreeSet<i64> = others.filter_map(|value| module.type_of(value).shape()).flatten().copied().collect();
    for old in sizes.into_iter().rev().filter(|&size| size > 1) {
        for new in super::smaller(old).into_iter().filter(|&new| new > 0) {
            for with_constants in [false, true] {
                edits.add(("resize", old, new, with_constants), move |it| resize_all(it, old, new, with_constants));
            }
        }
    }
}
