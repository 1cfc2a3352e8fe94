//! Shrinks shapes: of one buffer at a time, or of everything that has a size in common.

use std::collections::BTreeSet;

use loopcheck_interp::{Argument, Options, Value};
use loopcheck_ir::{AffineOp, Attr, DYNAMIC, Layout, Module, OpId, OpKind, Type, ValueId, verify};
use ndarray::{Axis, Slice};

use super::cleanup::blocks;
use super::maps::{Slot, Term, slots};
use super::regions::without;
use super::signature::{entry_arguments, input_position, retype};
use super::{Edits, is_live};
use crate::specimen::{Specimen, program_ops};

/// For the runs that find how small a buffer can be.
const FUEL: u64 = 10_000_000;

/// The buffers that are no view of another: arguments of the entry, and allocations.
fn roots(specimen: &Specimen, ops: &[OpId]) -> Vec<ValueId> {
    let module = &specimen.module;
    let allocations = ops.iter().filter(|&&op| matches!(module.kind(op), OpKind::MemRefAlloc | OpKind::MemRefAlloca));
    let all = entry_arguments(specimen).iter().copied().chain(allocations.map(|&op| module.result(op)));
    let is_plain = |ty: Type| ty.as_memref().is_some_and(|it| it.layout == Layout::Identity) && ty.shape().is_some();
    all.filter(|&buffer| is_plain(module.type_of(buffer))).collect()
}

/// The sizes that a root has when the program runs.
fn sizes(specimen: &Specimen, buffer: ValueId) -> Option<Vec<i64>> {
    let (module, shape) = (&specimen.module, specimen.module.type_of(buffer).shape()?);
    if let Some(op) = module.defining_op(buffer) {
        return (is_live(module, op) && !shape.contains(&DYNAMIC)).then(|| shape.to_vec());
    }
    let Argument::Value(Value::Array(array)) = &specimen.input[input_position(specimen, buffer)?] else { return None };
    Some(array.shape()[..shape.len()].iter().map(|&size| size as i64).collect())
}

fn set_shape(specimen: &mut Specimen, buffer: ValueId, shape: Vec<i64>) {
    let module = &mut specimen.module;
    module.set_type(buffer, module.type_of(buffer).with_shape(&shape));
    specimen.entry.into_iter().for_each(|entry| retype(module, entry));
}

fn contents(specimen: &mut Specimen, buffer: ValueId) -> Option<&mut loopcheck_interp::Array> {
    let position = input_position(specimen, buffer)?;
    if let Argument::Value(Value::Array(array)) = &mut specimen.input[position] { Some(array) } else { None }
}

/// Keeps the positions `kept` of one dimension.
fn cut(specimen: &mut Specimen, buffer: ValueId, dimension: usize, kept: std::ops::Range<i64>) {
    let mut shape = specimen.module.type_of(buffer).shape().unwrap_or_default().to_vec();
    shape[dimension] = if shape[dimension] == DYNAMIC { DYNAMIC } else { kept.end - kept.start };
    set_shape(specimen, buffer, shape);
    if let Some(array) = contents(specimen, buffer) {
        let kept = Slice::from(kept.start as usize..kept.end as usize);
        *array = array.slice_axis(Axis(dimension), kept).as_standard_layout().into_owned();
    }
}

/// Cuts each dimension to `slack` more than the least with which the program is defined.
fn fit(specimen: &mut Specimen, buffer: ValueId, slack: i64) -> Option<()> {
    for (dimension, size) in sizes(specimen, buffer)?.into_iter().enumerate() {
        let (mut too_small, mut enough) = (0, size);
        while enough - too_small > 1 {
            let (mut trial, middle) = (specimen.clone(), too_small + (enough - too_small) / 2);
            cut(&mut trial, buffer, dimension, 0..middle);
            let runs = || trial.run(&Options { fuel: FUEL, ..Options::default() }).is_none_or(|it| it.stop.is_none());
            *if verify(&trial.module).is_ok() && runs() { &mut enough } else { &mut too_small } = middle;
        }
        cut(specimen, buffer, dimension, 0..size.min(enough + slack));
    }
    Some(())
}

fn affine_accesses(module: &Module, buffer: ValueId) -> Vec<Slot> {
    module.uses(buffer).flat_map(|(user, _)| slots(module, user)).collect()
}

fn drop_dimension(specimen: &mut Specimen, buffer: ValueId, dimension: usize) -> Option<()> {
    sizes(specimen, buffer)?.get(dimension).filter(|&&size| size > 0)?;
    let module = &mut specimen.module;
    affine_accesses(module, buffer).into_iter().for_each(|it| it.set(module, &without(&it.terms(module), dimension)));
    for (user, position) in module.uses(buffer).collect::<Vec<_>>() {
        if matches!(module.kind(user), OpKind::MemRefLoad | OpKind::MemRefStore) {
            module.set_operands(user, &without(module.operands(user), position + 1 + dimension));
        }
    }
    let shape = without(module.type_of(buffer).shape()?, dimension);
    set_shape(specimen, buffer, shape);
    contents(specimen, buffer).into_iter().for_each(|it| *it = it.index_axis(Axis(dimension), 0).to_owned());
    Some(())
}

/// Takes one offset off every subscript of a dimension. The distances between accesses stay as they are.
fn rebase(specimen: &mut Specimen, buffer: ValueId, dimension: usize, is_whole: bool) -> Option<()> {
    let size = *sizes(specimen, buffer)?.get(dimension)?;
    let module = &mut specimen.module;
    let accesses = affine_accesses(module, buffer);
    let least =
        accesses.iter().map(|it| it.terms(module)[dimension].offset()).min().filter(|it| (1..size).contains(it))?;
    let offset = if is_whole { least } else { 1 };
    for access in accesses {
        let mut terms = access.terms(module);
        terms[dimension] = Term::binary(AffineOp::Add, terms[dimension].clone(), Term::Const(-offset));
        access.set(module, &terms);
    }
    cut(specimen, buffer, dimension, offset..size);
    Some(())
}

pub(super) fn simplify(specimen: &Specimen, ops: &[OpId], edits: &mut Edits) {
    for buffer in roots(specimen, ops) {
        let shape = specimen.module.type_of(buffer).shape().unwrap_or_default();
        if shape.contains(&DYNAMIC) {
            edits.add(("static", buffer), move |it| sizes(it, buffer).map(|sizes| set_shape(it, buffer, sizes)));
        }
        for dimension in (0..shape.len()).rev() {
            if shape.len() > 1 {
                edits.add(("rank", buffer, dimension, shape.len()), move |it| drop_dimension(it, buffer, dimension));
            }
            for is_whole in [true, false] {
                edits.add(("rebase", buffer, dimension, is_whole), move |it| rebase(it, buffer, dimension, is_whole));
            }
        }
    }
}

fn values(module: &Module, op: OpId) -> impl Iterator<Item = ValueId> {
    blocks(module, op).flat_map(|block| module.arguments(block)).chain(module.results(op)).copied()
}

/// Replaces the size `old` wherever it stands, since the operands of most ops on tensors and vectors must agree.
fn resize_all(specimen: &mut Specimen, old: i64, new: i64, with_constants: bool) -> Option<()> {
    let size = |&size: &i64| if size == old { new } else { size };
    let resized = |ty: Type| ty.shape().map_or(ty, |shape| ty.with_shape(&Vec::from_iter(shape.iter().map(size))));
    for argument in entry_arguments(specimen).to_vec() {
        for (dimension, _) in sizes(specimen, argument).into_iter().flatten().enumerate().filter(|it| it.1 == old) {
            cut(specimen, argument, dimension, 0..new);
        }
    }
    let module = &mut specimen.module;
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
    module.functions().into_iter().for_each(|function| retype(module, function));
    Some(())
}

pub(super) fn shrink(specimen: &Specimen, ops: &[OpId], edits: &mut Edits) {
    let (module, roots) = (&specimen.module, roots(specimen, ops));
    // With no room to spare, a wrong result may turn into an access out of bounds.
    for (buffer, slack) in roots.iter().flat_map(|&buffer| [0, 1, 4].map(|slack| (buffer, slack))) {
        edits.add(("fit", buffer, slack), move |specimen| fit(specimen, buffer, slack));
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
