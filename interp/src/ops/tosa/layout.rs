//! Runs the `tosa` ops that only move elements.

use loopcheck_ir::{Attr, DYNAMIC};

use super::operands::{TosaOp, size, sizes};
use crate::Scalar;
use crate::arrays::Shaped;
use crate::dense::Walk;
use crate::fault::{Fallible, require, unsupported};
use crate::memory::Memory;
use crate::shape::{Dims, Elements, Window, element_count, for_each_index, require_shape, row_major_strides};

/// In a shape operand, upstream writes these for a size that follows from the others or is not known.
fn is_unknown(entry: &i64) -> bool {
    matches!(*entry, -1 | DYNAMIC)
}

/// Copies all of `part` into the window of `whole`, which has the sizes of `part`.
pub(super) fn insert(whole: &mut Elements, window: &Window, part: &Elements) -> Fallible {
    let (first, walk): (usize, Walk) = window.walk(&whole.shape)?;
    whole.data.copy(first, &part.data, 0, &walk.reversed());
    Ok(())
}

impl<M: Memory> TosaOp<'_, '_, M> {
    /// A shape operand with `count` entries for each dimension of `input`.
    fn per_dimension(&self, position: usize, input: &Elements, count: usize) -> Fallible<Dims> {
        let entries = self.shape_operand(position)?;
        require(entries.len() == count * input.shape.len(), "a shape does not fit the rank of the input")?;
        Ok(entries)
    }

    fn require_known(&self, entries: &[i64]) -> Fallible {
        let name = self.machine.module.kind(self.id).name();
        if entries.iter().any(is_unknown) { Err(unsupported(format!("{name} by an unknown amount"))) } else { Ok(()) }
    }

    pub fn constant(&mut self) -> Fallible<Elements> {
        let dense = self.attr("values").and_then(Attr::as_dense).ok_or_else(|| unsupported("this kind of constant"))?;
        self.machine.dense_elements(dense)
    }

    pub fn identity(&mut self) -> Fallible<Elements> {
        if self.num(0) == self.result_num() { self.copy(&self.tensor(0)) } else { Err(self.unsupported_types()) }
    }

    pub fn concat(&mut self) -> Fallible<Elements> {
        let parts: Vec<_> = (0..self.operands().len()).map(|position| self.tensor(position)).collect();
        let (axis, mut shape) = (self.axis(&parts[0])?, parts[0].shape.clone());
        shape[axis] = DYNAMIC;
        parts.iter().try_for_each(|part| require_shape(&part.shape, &shape))?;
        shape[axis] = parts.iter().map(|part| part.shape[axis]).sum();
        let mut whole = self.machine.filled(&shape, self.num(0), Scalar::default())?;
        let mut offsets = Dims::from_elem(0, shape.len());
        for part in &parts {
            insert(&mut whole, &Window::contiguous(&offsets, &part.shape), part)?;
            offsets[axis] += part.shape[axis];
        }
        Ok(whole)
    }

    /// `padding` has the amounts before and after each dimension, which must not be negative.
    pub fn padded(&mut self, input: &Elements, padding: &[i64], fill: Scalar) -> Fallible<Elements> {
        let total = |(&own, pair): (&i64, &[i64])| size([own, pair[0], pair[1]].map(i128::from).iter().sum());
        let shape: Dims = input.shape.iter().zip(padding.chunks(2)).map(total).collect::<Fallible<_>>()?;
        let mut whole = self.machine.filled(&shape, input.data.num(), fill)?;
        let offsets: Dims = padding.iter().step_by(2).copied().collect();
        insert(&mut whole, &Window::contiguous(&offsets, &input.shape), input).map(|()| whole)
    }

    pub fn pad(&mut self) -> Fallible<Elements> {
        let input = self.tensor(0);
        let padding = self.per_dimension(1, &input, 2)?;
        self.require_known(&padding)?;
        require(padding.iter().all(|&amount| amount >= 0), "the padding is negative")?;
        self.padded(&input, &padding, self.single(2)?)
    }

    pub fn reshape(&mut self) -> Fallible<Elements> {
        let (mut result, mut shape) = (self.copy(&self.tensor(0))?, self.shape_operand(1)?);
        if let Some(unknown) = shape.iter().position(is_unknown) {
            shape[unknown] = 1;
            if shape.iter().any(is_unknown) {
                return Err(unsupported("tosa.reshape to several unknown sizes"));
            }
            shape[unknown] = (result.data.len() / element_count(&shape)?.max(1)) as i64;
        }
        require(element_count(&shape)? == result.data.len(), "the new shape has another number of elements")?;
        result.shape = shape;
        Ok(result)
    }

    pub fn reverse(&mut self) -> Fallible<Elements> {
        let input = self.tensor(0);
        if input.shape.is_empty() {
            return self.copy(&input);
        }
        let (axis, mut strides) = (self.axis(&input)?, row_major_strides(&input.shape));
        let last = strides[axis] * (input.shape[axis] - 1);
        strides[axis] = -strides[axis];
        self.strided(&input, last, &input.shape, &strides)
    }

    /// The part of `input` that starts at `starts`. It is UB if that reaches outside.
    pub fn sliced(&mut self, input: &Elements, starts: &[i64], shape: &[i64]) -> Fallible<Elements> {
        require(shape.iter().all(|&size| size > 0), "the result would have no elements")?;
        let (first, _) = Window::contiguous(starts, shape).walk(&input.shape)?;
        self.strided(input, first as i64, shape, &row_major_strides(&input.shape))
    }

    pub fn slice(&mut self) -> Fallible<Elements> {
        let input = self.tensor(0);
        let (starts, mut shape) = (self.per_dimension(1, &input, 1)?, self.per_dimension(2, &input, 1)?);
        self.require_known(&starts)?;
        for (axis, size) in shape.iter_mut().enumerate().filter(|(_, size)| is_unknown(size)) {
            *size = input.shape[axis].saturating_sub(starts[axis]);
        }
        self.sliced(&input, &starts, &shape)
    }

    pub fn tile(&mut self) -> Fallible<Elements> {
        let input = self.tensor(0);
        let multiples = self.per_dimension(1, &input, 1)?;
        self.require_known(&multiples)?;
        let pairs = || multiples.iter().zip(&input.shape);
        let shape = pairs().map(|(&count, &own)| size(i128::from(count) * i128::from(own))).collect::<Fallible<_>>()?;
        // Each dimension is split into the number of the copy and the position within it.
        let split: Dims = pairs().flat_map(|(&count, &own)| [count, own]).collect();
        let strides: Dims = row_major_strides(&input.shape).into_iter().flat_map(|stride| [0, stride]).collect();
        Ok(Elements { shape, ..self.strided(&input, 0, &split, &strides)? })
    }

    pub fn transpose(&mut self) -> Fallible<Elements> {
        let (input, perms) = (self.tensor(0), self.ints("perms"));
        require(perms.len() == input.shape.len(), "an operand has the wrong rank")?;
        let permuted = |list: &[i64]| Dims::from_iter(perms.iter().map(|&dimension| list[dimension as usize]));
        self.strided(&input, 0, &permuted(&input.shape), &permuted(&row_major_strides(&input.shape)))
    }

    pub fn gather(&mut self) -> Fallible<Elements> {
        let (values, indices) = (self.tensor(0), self.tensor(1));
        let ([batches, _, channels], [_, count]) = (sizes(&values)?, sizes(&indices)?);
        require_shape(&indices.shape, &[batches, count])?;
        self.machine.tabulate(&[batches, count, channels], values.data.num(), |machine, index| {
            let at = indices.get(&index[..2])?;
            if at.is_symbolic() {
                let index =
                    [Scalar::index(index[0]), machine.as_index(at, indices.data.num())?, Scalar::index(index[2])];
                return machine.access_chosen(&mut Shaped::Tensor(values.clone()), &index, None);
            }
            values.get(&[index[0], at.defined_int("an index")?, index[2]])
        })
    }

    pub fn scatter(&mut self) -> Fallible<Elements> {
        let (mut result, indices, updates) = (self.copy(&self.tensor(0))?, self.tensor(1), self.tensor(2));
        let ([batches, _, channels], [_, count]) = (sizes(&result)?, sizes(&indices)?);
        require_shape(&indices.shape, &[batches, count])?;
        require_shape(&updates.shape, &[batches, count, channels])?;
        self.machine.charge(updates.data.len())?;
        let mut is_written = vec![false; result.data.len()];
        for_each_index(&updates.shape, |index| {
            let position =
                result.position(&[index[0], indices.get(&index[..2])?.defined_int("an index")?, index[2]])?;
            require(!std::mem::replace(&mut is_written[position], true), "an index is repeated")?;
            result.data.set(position, updates.get(index)?);
            Ok(())
        })?;
        Ok(result)
    }
}
