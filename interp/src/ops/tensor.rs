//! Runs the `tensor` dialect, and the `vector` ops that have the same meaning as one of its ops.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::{Attr, DYNAMIC, OpId, OpKind};
use rustc_hash::FxHashSet;
use triomphe::Arc;

use super::memref_views::group_lengths;
use crate::dense::{DenseArray, Walk};
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::parallel::is_pure;
use crate::shape::{Dims, Elements, Window, element_count, index_at, require_shape};
use crate::{Scalar, Ub};

impl<M: Memory> Machine<'_, M> {
    /// `tensor.empty`, and `bufferization.alloc_tensor`, which may name a tensor to copy.
    pub(super) fn tensor_empty(&mut self, op: OpId) -> Fallible {
        let (module, result) = (self.module, self.module.result(op));
        if let &[copied] = module.segment(op, 1) {
            return self.set_array(result, self.array(copied));
        }
        let sizes = if module.kind(op) == OpKind::TensorEmpty { module.operands(op) } else { module.segment(op, 0) };
        let empty = self.filled(&self.result_sizes(op, sizes)?, self.result_num(op), Scalar::UNINITIALISED)?;
        let hints = self.defined_ints(module.segment(op, 2), "the size hint")?;
        require(
            hints.iter().all(|hint| (1..=empty.data.len() as i64).contains(hint)),
            "the size hint is below 1 or above the number of elements",
        )?;
        self.set_array(result, empty)
    }

    pub(super) fn tensor_extract(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let element = self.array(operands[0]).get(&self.defined_ints(&operands[1..], "a subscript")?)?;
        self.set_scalar(self.module.result(op), element);
        Ok(())
    }

    pub(super) fn tensor_insert(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let mut tensor = self.array_to_update(op, 1)?;
        Arc::make_mut(&mut tensor).set(&self.defined_ints(&operands[2..], "a subscript")?, self.scalar(operands[0]))?;
        self.set_array(self.module.result(op), tensor)
    }

    fn extract_window(&mut self, source: &Elements, window: &Window) -> Fallible<DenseArray> {
        let count = self.charge_array(&window.sizes)?;
        let ((first, walk), mut data) = (window.walk(&source.shape)?, DenseArray::zeros(source.data.num(), count));
        data.copy(0, &source.data, first, &walk);
        Ok(data)
    }

    fn insert_window(&mut self, source: &Elements, destination: &mut Elements, window: &Window) -> Fallible {
        window.require_filled_by(source)?;
        self.charge_at_once(source.data.len())?;
        let (first, walk) = window.walk(&destination.shape)?;
        destination.data.copy(first, &source.data, 0, &walk.reversed());
        Ok(())
    }

    pub(super) fn extract_slice(&mut self, op: OpId) -> Fallible {
        let (source, window) = (self.array(self.module.operands(op)[0]), self.window(op)?);
        let data = self.extract_window(&source, &window)?;
        // A rank-reducing slice drops only sizes that are the literal 1, so the dynamic sizes of the slice and of the
        // result correspond in order.
        let literal = self.module.attr(op, "static_sizes").and_then(Attr::as_int_array).unwrap_or(&[]);
        let mut dynamic =
            literal.iter().zip(&window.sizes).filter(|&(&size, _)| size == DYNAMIC).map(|(_, &size)| size);
        let shape: Dims = self
            .result_shape(op)
            .iter()
            .map(|&size| if size == DYNAMIC { dynamic.next().unwrap_or(1) } else { size })
            .collect();
        let slice = Elements { shape, data };
        window.require_filled_by(&slice)?;
        self.set_array(self.module.result(op), slice)
    }

    pub(super) fn insert_slice(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (source, window) = (self.array(operands[0]), self.window(op)?);
        let mut destination = self.array_to_update(op, 1)?;
        self.insert_window(&source, Arc::make_mut(&mut destination), &window)?;
        self.set_array(self.module.result(op), destination)
    }

    /// As [`Self::tabulate`], for elements that the body of `op` computes in an unspecified order. Its effects may race.
    fn tabulate_in_any_order(
        &mut self,
        op: OpId,
        shape: &[i64],
        mut element: impl FnMut(&mut Self, &[i64]) -> Fallible<Scalar>,
    ) -> Fallible<Elements> {
        if is_pure(self.module, self.module.body(op)) {
            return self.tabulate(shape, self.result_num(op), element);
        }
        let mut array = self.array_to_set(shape, self.result_num(op))?;
        self.for_each_task_in_order(element_count(shape)?, |machine, position| {
            element(machine, &index_at(shape, position)).map(|scalar| array.data.set(position, scalar))
        })?;
        Ok(array)
    }

    pub(super) fn pad(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let source = self.array(module.operands(op)[0]);
        let low = self.mixed(&Mixed::list(module, op, "static_low", module.segment(op, 1)), "the padding")?;
        let high = self.mixed(&Mixed::list(module, op, "static_high", module.segment(op, 2)), "the padding")?;
        require(low.iter().chain(&high).all(|&amount| amount >= 0), "the padding is negative")?;
        let shape: Dims =
            (0..low.len()).map(|at| low[at].saturating_add(source.shape[at]).saturating_add(high[at])).collect();
        let (body, count) = (module.body(op), element_count(&shape).unwrap_or(0));
        let terminator = module.last_op(body).filter(|&last| module.first_op(body) == Some(last));
        // A body that only yields a value from outside need not run for each element.
        if let Some(&[value]) = terminator.map(|terminator| module.operands(terminator))
            && !module.defined_inside(value, op)
            && count > source.data.len()
        {
            let padding = self.compute(body, [])?;
            let mut padded = self.filled(&shape, self.result_num(op), padding)?;
            self.insert_window(&source, &mut padded, &Window::contiguous(&low, &source.shape))?;
            return self.set_array(module.result(op), padded);
        }
        let mut next = source.data.iter();
        let padded = self.tabulate_in_any_order(op, &shape, |machine, index| {
            if (0..index.len()).all(|at| (0..source.shape[at]).contains(&(index[at] - low[at]))) {
                return Ok(next.next().expect("as many as the source has"));
            }
            machine.compute(module.body(op), index.iter().copied().map(Scalar::index))
        })?;
        self.set_array(module.result(op), padded)
    }

    pub(super) fn generate(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let shape = self.result_sizes(op, module.operands(op))?;
        let tensor = self.tabulate_in_any_order(op, &shape, |machine, index| {
            machine.compute(module.body(op), index.iter().copied().map(Scalar::index))
        })?;
        self.set_array(module.result(op), tensor)
    }

    /// Runs `tensor.from_elements` or `vector.from_elements`.
    pub(super) fn build_from_elements(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let data = DenseArray::from_fn(self.result_num(op), operands.len(), |at| self.scalar(operands[at]));
        self.set_array(self.module.result(op), Elements { shape: self.result_shape(op).into(), data })
    }

    pub(super) fn splat(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let splat =
            self.filled(&self.result_sizes(op, &operands[1..])?, self.result_num(op), self.scalar(operands[0]))?;
        self.set_array(self.module.result(op), splat)
    }

    /// Runs any op that changes the shape and keeps the elements in row-major order.
    pub(super) fn reshape(&mut self, op: OpId) -> Fallible {
        let (module, operands) = (self.module, self.module.operands(op));
        let from = self.array(operands[0]).shape.clone();
        let shape: Dims = match module.kind(op) {
            OpKind::TensorReshape => {
                self.array(operands[1]).data.iter().map(|size| size.defined_int("a size")).collect::<Fallible<_>>()?
            }
            OpKind::TensorExpandShape => self.expanded_shape(op, &from)?,
            OpKind::TensorCollapseShape => {
                let mut rest = &from[..];
                let groups = group_lengths(module.attr(op, "reassociation")).into_iter();
                groups
                    .map(|length| rest.split_off(..length).expect("a verified reassociation").iter().product())
                    .collect()
            }
            _ => self.result_shape(op).into(),
        };
        if element_count(&shape)? != element_count(&from)? {
            return Err(Ub::ShapeMismatch(from.to_vec(), shape.to_vec()).into());
        }
        let mut array = self.array_to_update(op, 0)?;
        Arc::make_mut(&mut array).shape = shape;
        self.set_array(module.result(op), array)
    }

    pub(super) fn concat(&mut self, op: OpId) -> Fallible {
        let parts: Vec<_> = self.module.operands(op).iter().map(|&part| self.array(part)).collect();
        let along = self.int_attr(op, "dim").unwrap_or(0) as usize;
        let mut shape = parts[0].shape.clone();
        shape[along] = DYNAMIC;
        parts.iter().try_for_each(|part| require_shape(&part.shape, &shape))?;
        shape[along] = parts.iter().fold(0, |size, part| size.saturating_add(part.shape[along]));
        let mut whole = self.filled(&shape, self.result_num(op), Scalar::default())?;
        let mut offsets = Dims::from_elem(0, shape.len());
        for part in parts {
            self.insert_window(&part, &mut whole, &Window::contiguous(&offsets, &part.shape))?;
            offsets[along] += part.shape[along];
        }
        self.set_array(self.module.result(op), whole)
    }

    /// The slices of a tensor of shape `shape` that the coordinates of a gather or scatter pick, in order.
    fn coordinate_windows(
        &mut self,
        coordinates: &Elements,
        dimensions: &[i64],
        shape: &[i64],
    ) -> Fallible<Vec<Window>> {
        if coordinates.shape.last() != Some(&(dimensions.len() as i64)) || dimensions.is_empty() {
            return Err(unsupported("coordinates whose last dimension does not match the gathered dimensions"));
        }
        let window = |point: &[Scalar]| {
            let mut window = Window::contiguous(&Dims::from_elem(0, shape.len()), shape);
            for (&dimension, at) in dimensions.iter().zip(point) {
                (window.offsets[dimension as usize], window.sizes[dimension as usize]) =
                    (at.defined_int("a subscript")?, 1);
            }
            Ok(window)
        };
        coordinates.data.to_vec().chunks(dimensions.len()).map(window).collect()
    }

    pub(super) fn tensor_gather(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (source, coordinates, dimensions) =
            (self.array(operands[0]), self.array(operands[1]), self.ints(op, "gather_dims"));
        let windows = self.coordinate_windows(&coordinates, &dimensions, &source.shape)?;
        if self.module.attr(op, "unique").is_some() {
            let distinct: FxHashSet<_> = windows.iter().map(|window| &window.offsets).collect();
            require(distinct.len() == windows.len(), "the coordinates of a gather are not unique")?;
        }
        let mut shape = Dims::from_slice(&coordinates.shape[..coordinates.shape.len() - 1]);
        let keeps_rank = self.result_shape(op).len() == shape.len() + source.shape.len();
        for (dimension, &size) in (0..).zip(&source.shape) {
            shape.extend(if dimensions.contains(&dimension) { keeps_rank.then_some(1) } else { Some(size) });
        }
        let mut gathered = self.array_to_set(&shape, self.result_num(op))?;
        for (number, window) in windows.iter().enumerate() {
            let part = self.extract_window(&source, window)?;
            gathered.data.copy(number * part.len(), &part, 0, &Walk::consecutive(part.len()));
        }
        self.set_array(self.module.result(op), gathered)
    }

    pub(super) fn tensor_scatter(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let (source, coordinates) = (self.array(operands[0]), self.array(operands[2]));
        let mut destination = Arc::unwrap_or_clone(self.array_to_update(op, 1)?);
        let (mut written, mut next) = (vec![false; destination.data.len()], source.data.iter());
        let mismatch = || Ub::ShapeMismatch(source.shape.to_vec(), coordinates.shape.to_vec());
        for window in self.coordinate_windows(&coordinates, &self.ints(op, "scatter_dims"), &destination.shape)? {
            window.for_each_position(&destination.shape, |position| {
                require(
                    !std::mem::replace(&mut written[position], true),
                    "the coordinates of a scatter are not unique",
                )?;
                destination.data.set(position, next.next().ok_or_else(mismatch)?);
                Ok(())
            })?;
        }
        self.set_array(self.module.result(op), destination)
    }
}
