//! Verifier rules about shapes that the `memref`, `tensor` and `vector` dialects share.
//!
//! A dynamic size passes every comparison here. The interpreter checks it at run time.

use std::mem::discriminant;

use super::{Checked, Op};
use crate::{Attr, DYNAMIC, Type, ValueId};

/// The sizes of a ranked type, or an empty list for any other type.
pub(super) fn sizes(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or(&[])
}

fn product(sizes: &[i64]) -> Option<i64> {
    sizes.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0))
}

/// The number of elements of a static shape.
pub(crate) fn element_count(ty: Type) -> Option<i64> {
    product(ty.shape()?)
}

/// Whether two sizes, strides or offsets can be equal at run time.
pub(super) fn may_equal(lhs: i64, rhs: i64) -> bool {
    lhs == rhs || lhs == DYNAMIC || rhs == DYNAMIC
}

pub(super) fn all_may_equal(lhs: &[i64], rhs: &[i64]) -> bool {
    lhs.len() == rhs.len() && lhs.iter().zip(rhs).all(|(&lhs, &rhs)| may_equal(lhs, rhs))
}

pub(super) fn compatible_shapes(lhs: Type, rhs: Type) -> Checked {
    let fits = lhs.shape().zip(rhs.shape()).is_none_or(|(lhs, rhs)| all_may_equal(lhs, rhs));
    ensure!(fits, "needs {lhs} and {rhs} to have one shape");
    Ok(())
}

/// Checks that both types are scalars, or that both are containers of one kind and shape.
pub(super) fn same_container(lhs: Type, rhs: Type) -> Checked {
    let kind = |ty: Type| (ty.element() != ty).then(|| discriminant(&ty));
    ensure!(kind(lhs) == kind(rhs), "needs {lhs} and {rhs} to have one shape");
    compatible_shapes(lhs, rhs)
}

pub(super) fn same_element(lhs: Type, rhs: Type) -> Checked {
    ensure!(lhs.element() == rhs.element(), "needs {lhs} and {rhs} to have one element type");
    Ok(())
}

pub(super) fn check_cast(op: Op) -> Checked {
    let other = if op.results.is_empty() { op.operand(1) } else { op.result(0) };
    same_element(op.operand(0), other).and(compatible_shapes(op.operand(0), other))
}

pub(super) fn one_per_dimension(ty: Type, count: usize, what: &str) -> Checked {
    ensure!(ty.rank() == Some(count), "has {count} {what} for {ty}");
    Ok(())
}

/// Checks the number of indices, in an op whose operand `position` is followed only by its indices.
pub(super) fn check_indices(op: Op, position: usize) -> Checked {
    one_per_dimension(op.operand(position), op.operands.len() - position - 1, "indices")
}

fn dynamic_count(list: &[i64]) -> usize {
    list.iter().filter(|&&entry| entry == DYNAMIC).count()
}

pub(super) fn check_dynamic_sizes(ty: Type, values: &[ValueId]) -> Checked {
    ensure!(dynamic_count(sizes(ty)) == values.len(), "needs one operand for each dynamic size of {ty}");
    Ok(())
}

/// Returns the list in the attribute `name`, after checking that `values` has an operand for each dynamic entry.
pub(super) fn mixed<'m>(op: Op<'m>, name: &str, values: &[ValueId]) -> Result<&'m [i64], String> {
    ensure!(dynamic_count(op.ints(name)) == values.len(), "needs one operand for each dynamic entry of `{name}`");
    Ok(op.ints(name))
}

pub(super) fn is_permutation(list: &[i64]) -> bool {
    (0..list.len() as i64).all(|position| list.contains(&position))
}

/// Checks a slice of type `part` that is taken from `whole`. The offsets, sizes and strides are the three operand
/// groups from `first` on.
pub(super) fn check_slice(op: Op, first: usize, whole: Type, part: Type) -> Checked {
    let list = |name, group| {
        let list = mixed(op, name, op.segment(first + group))?;
        one_per_dimension(whole, list.len(), name).map(|()| list)
    };
    let (offsets, lengths, strides) =
        (list("static_offsets", 0)?, list("static_sizes", 1)?, list("static_strides", 2)?);
    ensure!(
        offsets.iter().chain(lengths).all(|&entry| entry >= 0 || entry == DYNAMIC),
        "has a negative offset or size"
    );
    // A rank-reducing slice may drop dimensions of size 1.
    let mut kept = sizes(part).iter().peekable();
    let fits = lengths.iter().all(|length| kept.next_if_eq(&length).is_some() || *length == 1) && kept.peek().is_none();
    ensure!(fits, "has sizes that do not give {part}");
    // MLIR 19 does not verify that a slice is in bounds.
    for (dimension, &size) in sizes(whole).iter().enumerate().filter(|_| op.module.release != Some(crate::Release::V19))
    {
        let (offset, length, stride) = (offsets[dimension], lengths[dimension], strides[dimension]);
        if ![size, offset, length, stride].contains(&DYNAMIC) && length > 0 {
            let last = i128::from(offset) + i128::from(length - 1) * i128::from(stride);
            ensure!(offset < size && last < size.into(), "runs out of bounds along dimension {dimension}");
        }
    }
    same_element(whole, part)
}

fn check_reassociation(op: Op, collapsed: Type, expanded: Type) -> Checked {
    let groups = op.array("reassociation");
    one_per_dimension(collapsed, groups.len(), "groups of dimensions")?;
    let mut next = 0;
    for (group, &size) in groups.iter().zip(sizes(collapsed)) {
        let group = group.as_array().and(group.to_ints()).unwrap_or_default();
        let consecutive = !group.is_empty() && group.iter().copied().eq((next as i64..).take(group.len()));
        let parts = sizes(expanded).get(next..next + group.len()).filter(|_| consecutive);
        let parts = parts.ok_or("needs groups of consecutive dimensions")?;
        ensure!(may_equal(product(parts).unwrap_or(DYNAMIC), size), "cannot regroup {expanded} as {collapsed}");
        next += group.len();
    }
    let rest = &sizes(expanded)[next..];
    ensure!(
        rest.is_empty() || next == 0 && rest.iter().all(|&size| may_equal(size, 1)),
        "leaves out dimensions of {expanded}"
    );
    same_element(collapsed, expanded)
}

pub(super) const COLLAPSE: &str = "%source #reassociation attrs : !source into !result";
pub(super) const EXPAND: &str =
    "%source #reassociation output_shape _ [sizes#static_output_shape attrs : !source into !result";

pub(super) fn check_collapse(op: Op) -> Checked {
    check_reassociation(op, op.result(0), op.operand(0))
}

pub(super) fn check_expand(op: Op) -> Checked {
    let shape = mixed(op, "static_output_shape", &op.operands[1..])?;
    ensure!(all_may_equal(shape, sizes(op.result(0))), "has an `output_shape` that does not give {}", op.result(0));
    check_reassociation(op, op.operand(0), op.result(0))
}

pub(super) fn check_reshape(op: Op) -> Checked {
    let (&[rank], Some(_)) = (sizes(op.operand(1)), op.operand(1).element().int_width()) else {
        return Err("needs a one-dimensional list of sizes".into());
    };
    ensure!(
        op.result(0).rank().is_none_or(|actual| actual as i64 == rank),
        "needs one size for each dimension of its result"
    );
    same_element(op.operand(0), op.result(0))
}

/// The integers in the attribute `name`, or an error if it is not such a list.
pub(super) fn int_list(op: Op, name: &str) -> Result<Vec<i64>, String> {
    op.attr(name).and_then(Attr::to_ints).ok_or_else(|| format!("needs a list of integers as `{name}`"))
}

pub(super) fn check_transpose(source: Type, permutation: &[i64], result: Type) -> Checked {
    ensure!(
        source.rank() == Some(permutation.len()) && is_permutation(permutation),
        "needs a permutation of its dimensions"
    );
    let permuted: Vec<i64> = permutation.iter().map(|&dimension| sizes(source)[dimension as usize]).collect();
    ensure!(all_may_equal(&permuted, sizes(result)), "cannot permute {source} into {result}");
    same_element(source, result)
}

/// The shape of `ty` without some of its dimensions.
pub(super) fn without(ty: Type, dimensions: &[i64]) -> Result<Vec<i64>, String> {
    ensure!(
        dimensions.iter().all(|&dimension| (dimension as usize) < sizes(ty).len()),
        "names a dimension that {ty} lacks"
    );
    Ok(sizes(ty)
        .iter()
        .zip(0..)
        .filter(|(_, dimension)| !dimensions.contains(dimension))
        .map(|(&size, _)| size)
        .collect())
}
