//! The shapes of vectors, and the positions of their elements in row-major order.

use loopcheck_ir::Type;

use super::{Translated, Value, untranslatable};

/// The most elements of a vector. Each is a variable of its own, and each op on it a statement.
const MAX_ELEMENTS: i64 = 1024;

/// Returns the shape of a vector. Any other type has the empty shape, as a scalar does.
pub(super) fn shape_of(ty: Type) -> Translated<&'static [i64]> {
    match ty.as_vector() {
        None => Ok(&[]),
        Some(vector) if vector.scalable != 0 => untranslatable("a scalable vector"),
        Some(vector) if vector.shape.iter().fold(1, |count, &size| size.saturating_mul(count)) > MAX_ELEMENTS => {
            untranslatable(format!("a vector of more than {MAX_ELEMENTS} elements"))
        }
        Some(vector) => Ok(&vector.shape),
    }
}

pub(super) fn count(shape: &[i64]) -> usize {
    shape.iter().product::<i64>() as usize
}

pub(super) fn element_count(ty: Type) -> Translated<usize> {
    shape_of(ty).map(count)
}

/// Returns every index of `shape`, in row-major order.
pub(super) fn indices(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    (0..count(shape) as i64).map(move |mut rest| {
        let mut index = vec![0; shape.len()];
        for (subscript, size) in index.iter_mut().zip(shape).rev() {
            (rest, *subscript) = (rest / size, rest % size);
        }
        index
    })
}

pub(super) fn position(shape: &[i64], index: impl IntoIterator<Item = i64>) -> usize {
    shape.iter().zip(index).fold(0, |position, (size, subscript)| position * size + subscript) as usize
}

/// Adds `steps` to the last of `subscripts`.
pub(super) fn stepped(subscripts: &[Value], steps: &[i64]) -> Vec<Value> {
    let mut moved = subscripts.to_vec();
    for (subscript, &step) in moved.iter_mut().rev().zip(steps.iter().rev()) {
        *subscript = subscript.stepped(step);
    }
    moved
}
