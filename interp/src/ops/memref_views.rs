//! Runs the ops that return another view of a buffer: casts, subviews, reshapes and transposes.
//!
//! A view's offset and strides are computed from its source. Only casts compare them with the layout of the result
//! type.

use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{AffineExpr, Attr, DYNAMIC, Layout, OpId, Type};

use crate::access::lane_shape;
use crate::fault::{Fallible, require, unsupported};
use crate::layouts::as_strided;
use crate::machine::Machine;
use crate::memory::{Handle, Memory, Packing, View};
use crate::scalar::ScalarType;
use crate::shape::{Dims, element_count, require_shape, row_major_strides};
use crate::{Resource, Scalar, Ub};

/// The dimensions of a subview that its rank-reducing result `ty` keeps. Where several of size 1 could have
/// been dropped, the strides in the type decide.
fn kept_dimensions(sizes: &[Mixed], strides: &[i64], ty: Type) -> Vec<usize> {
    let shape = ty.shape().unwrap_or(&[]);
    let wanted_stride = |at: usize| match ty.as_memref().map(|memref| &memref.layout) {
        Some(Layout::Strided { strides, .. }) => strides[at],
        _ => DYNAMIC,
    };
    let mut kept = Vec::new();
    for (dimension, &size) in sizes.iter().enumerate() {
        let next = kept.len();
        let may_drop = size == Mixed::Static(1) && sizes.len() - dimension > shape.len() - next;
        let another_fits = || {
            (dimension + 1..sizes.len())
                .take_while(|&later| sizes[later] == Mixed::Static(1))
                .any(|later| strides[later] == wanted_stride(next))
        };
        let fits = || shape[next] == 1 && (strides[dimension] == wanted_stride(next) || !another_fits());
        if next < shape.len() && (!may_drop || fits()) {
            kept.push(dimension);
        }
    }
    kept
}

/// The layout of a ranked memref type.
fn layout_of(ty: Type) -> Option<&'static Layout> {
    ty.as_memref().filter(|_| ty.shape().is_some()).map(|memref| &memref.layout)
}

/// The groups of a `reassociation` attribute, as their lengths.
pub(super) fn group_lengths(reassociation: Option<&Attr>) -> Vec<usize> {
    reassociation
        .and_then(Attr::as_array)
        .unwrap_or(&[])
        .iter()
        .map(|group| group.as_array().map_or(0, <[Attr]>::len))
        .collect()
}

impl<M: Memory> Machine<'_, M> {
    fn source_view(&self, op: OpId) -> View {
        self.view(self.module.operands(op)[0])
    }

    fn has_opaque_layout(&self, view: &View) -> bool {
        self.memory.allocation(view.buffer).is_ok_and(|allocation| allocation.opaque_layout)
    }

    /// The source of an op that depends on strides. It is unsupported if the buffer's layout is an affine map.
    fn strided_source(&self, op: OpId) -> Fallible<View> {
        let view = self.source_view(op);
        if self.has_opaque_layout(&view) {
            return Err(unsupported(format!(
                "{} of a buffer whose layout is an affine map",
                self.module.kind(op).name()
            )));
        }
        Ok(view)
    }

    pub(super) fn memref_cast(&mut self, op: OpId) -> Fallible {
        let (view, result) = (self.source_view(op), self.module.result(op));
        let ty = self.module.type_of(result);
        ty.shape().map_or(Ok(()), |shape| require_shape(&view.sizes(), shape))?;
        if layout_of(ty) != layout_of(self.module.type_of(self.module.operands(op)[0])) {
            self.require_layout(&view, ty)?;
        }
        self.set_view(result, view)
    }

    /// It is UB if `view` contradicts a static offset or stride of `ty`.
    fn require_layout(&self, view: &View, ty: Type) -> Fallible {
        let agrees = |declared: i64, real: i64| declared == DYNAMIC || declared == real;
        let strided = layout_of(ty).and_then(as_strided);
        let fits = match strided.as_ref().or(layout_of(ty)) {
            Some(Layout::Identity) => view.offset == 0 && view.is_contiguous(),
            Some(Layout::Strided { strides, offset }) => {
                agrees(*offset, view.offset)
                    && strides
                        .iter()
                        .zip(view.dims())
                        .all(|(&stride, real)| real.size == 1 || agrees(stride, real.stride))
            }
            Some(Layout::Other(_)) | None => true,
        };
        if !fits && !view.sizes().contains(&0) && !self.has_opaque_layout(view) {
            return Err(Ub::LayoutMismatch.into());
        }
        Ok(())
    }

    /// Runs `memref.assume_alignment`, whose result is poison if the first element is not aligned.
    pub(super) fn assume_alignment(&mut self, op: OpId) -> Fallible {
        let (view, result) = (self.source_view(op), self.module.result(op));
        let is_live = self.memory.allocation(view.buffer).is_ok();
        if !is_live || self.misalignment(op, &view, self.module.type_of(result).element(), &[])?.is_none() {
            return self.set_view(result, view);
        }
        if !self.module.is_used(result) {
            self.warn("this alignment may not hold, which is undefined behaviour in MLIR 19");
        }
        self.set_view(result, view.of_buffer(Handle::MISALIGNED))
    }

    /// Runs `memref.distinct_objects`. Any overlap counts as UB here. Strictly it is UB only if a shared cell is
    /// accessed, but accesses are not tracked.
    pub(super) fn distinct_objects(&mut self, op: OpId) -> Fallible {
        let views: Vec<View> = self.module.operands(op).iter().map(|&operand| self.view(operand)).collect();
        for (position, (view, &result)) in views.iter().zip(self.module.results(op)).enumerate() {
            for other in views[..position].iter().filter(|other| other.buffer == view.buffer) {
                require(!self.overlap(view, other)?, "memrefs that are declared to be distinct overlap")?;
            }
            self.set_view(result, *view)?;
        }
        Ok(())
    }

    pub(super) fn subview(&mut self, op: OpId) -> Fallible {
        let (source, window, result) = (self.source_view(op), self.window(op)?, self.module.result(op));
        window.require_within(&source.sizes())?;
        let along = |amounts: &[i64]| -> Dims {
            amounts.iter().zip(source.dims()).map(|(amount, along)| amount.wrapping_mul(along.stride)).collect()
        };
        let offset = along(&window.offsets).into_iter().fold(source.offset, i64::wrapping_add);
        let strides = along(&window.strides);
        if self.result_shape(op).len() == strides.len() {
            return self.set_view(result, source.reshaped(offset, &window.sizes, &strides)?);
        }
        let sizes = Slice::of(self.module, op).sizes;
        let kept = kept_dimensions(&sizes, &strides, self.module.type_of(result));
        let select = |all: &[i64]| -> Dims { kept.iter().map(|&dimension| all[dimension]).collect() };
        self.set_view(result, source.reshaped(offset, &select(&window.sizes), &select(&strides))?)
    }

    pub(super) fn reinterpret_cast(&mut self, op: OpId) -> Fallible {
        let (source, window) = (self.strided_source(op)?, self.window(op)?);
        element_count(&window.sizes)?;
        let (view, result) =
            (source.reshaped(window.offsets[0], &window.sizes, &window.strides)?, self.module.result(op));
        self.require_layout(&view, self.module.type_of(result))?;
        self.set_view(result, view)
    }

    pub(super) fn extract_strided_metadata(&mut self, op: OpId) -> Fallible {
        let (source, results) = (self.strided_source(op)?, self.module.results(op));
        self.set_view(results[0], source.reshaped(0, &[], &[])?)?;
        let numbers = [source.offset].into_iter().chain(source.sizes()).chain(source.strides());
        results[1..].iter().zip(numbers).for_each(|(&result, number)| self.set_scalar(result, Scalar::index(number)));
        Ok(())
    }

    /// Sets the result to a row-major view with its own element type, which starts `skipped` cells into the source.
    fn repack(&mut self, op: OpId, skipped: i64, shape: &[i64], bytes_of: Option<ScalarType>) -> Fallible {
        let (source, result) = (self.strided_source(op)?, self.module.result(op));
        element_count(shape)?;
        let lanes =
            u32::try_from(element_count(lane_shape(self.module.type_of(result)))?).map_err(|_| Resource::Memory)?;
        let base = (source.cell(source.offset, 0) as i64).saturating_add(skipped);
        let view = source.packed(Packing { base, lanes, bytes_of }).reshaped(0, shape, &row_major_strides(shape))?;
        self.set_view(result, view)
    }

    pub(super) fn byte_view(&mut self, op: OpId) -> Fallible {
        let operands = self.module.operands(op);
        let shift = self.scalar(operands[1]).defined_int("the byte shift")?;
        let num = ScalarType::within(self.module.type_of(self.module.result(op)))?;
        self.repack(
            op,
            shift,
            &self.result_sizes(op, &operands[2..])?,
            Some(num).filter(|&num| num != ScalarType::Int(8)),
        )
    }

    pub(super) fn type_cast(&mut self, op: OpId) -> Fallible {
        let source = self.source_view(op);
        require(source.is_contiguous(), "the source of vector.type_cast is not contiguous")?;
        self.repack(op, 0, self.result_shape(op), source.packing().bytes_of)
    }

    pub(super) fn memref_transpose(&mut self, op: OpId) -> Fallible {
        let source = self.source_view(op);
        let permutation = self.module.attr(op, "permutation").and_then(Attr::as_map).expect("a verified transpose");
        let (sizes, strides): (Dims, Dims) = (permutation.results.iter())
            .filter_map(|expr| if let AffineExpr::Dim(at) = *expr { source.dims().get(at as usize) } else { None })
            .map(|dimension| (dimension.size, dimension.stride))
            .unzip();
        self.set_view(self.module.result(op), source.reshaped(source.offset, &sizes, &strides)?)
    }

    pub(super) fn memref_reshape(&mut self, op: OpId) -> Fallible {
        let source = self.strided_source(op)?;
        let sizes = self.load_all(&self.view(self.module.operands(op)[1]))?;
        let shape: Dims = sizes.iter().map(|size| size.defined_int("a size")).collect::<Fallible<_>>()?;
        if element_count(&shape)? != element_count(&source.sizes())? {
            return Err(Ub::ShapeMismatch(source.sizes().to_vec(), shape.to_vec()).into());
        }
        self.set_view(self.module.result(op), source.reshaped(source.offset, &shape, &row_major_strides(&shape))?)
    }

    pub(super) fn memref_collapse_shape(&mut self, op: OpId) -> Fallible {
        let source = self.source_view(op);
        let (mut sizes, mut strides, mut rest) = (Dims::new(), Dims::new(), source.dims());
        for length in group_lengths(self.module.attr(op, "reassociation")) {
            let group = rest.split_off(..length).expect("a verified reassociation");
            let innermost = group.iter().rfind(|dimension| dimension.size != 1).or(group.last());
            let (mut size, stride) = (1i64, innermost.map_or(1, |dimension| dimension.stride));
            for dimension in group.iter().rev() {
                let follows = dimension.size == 1 || dimension.stride == size.wrapping_mul(stride);
                require(follows || source.sizes().contains(&0), "the collapsed dimensions are not contiguous")?;
                size = size.wrapping_mul(dimension.size);
            }
            sizes.push(size);
            strides.push(stride);
        }
        self.set_view(self.module.result(op), source.reshaped(source.offset, &sizes, &strides)?)
    }

    /// The result shape of an `expand_shape` whose source has the shape `from`.
    pub(super) fn expanded_shape(&self, op: OpId, from: &[i64]) -> Fallible<Dims> {
        let module = self.module;
        let shape = self.mixed(&Mixed::list(module, op, "static_output_shape", &module.operands(op)[1..]), "a size")?;
        let mut rest = &shape[..];
        for (length, &size) in group_lengths(module.attr(op, "reassociation")).into_iter().zip(from) {
            if element_count(rest.split_off(..length).expect("a verified reassociation"))? as i64 != size {
                return Err(Ub::ShapeMismatch(from.to_vec(), shape.to_vec()).into());
            }
        }
        Ok(shape)
    }

    pub(super) fn memref_expand_shape(&mut self, op: OpId) -> Fallible {
        let source = self.source_view(op);
        let sizes = self.expanded_shape(op, &source.sizes())?;
        let mut strides = Dims::new();
        for (length, dimension) in group_lengths(self.module.attr(op, "reassociation")).into_iter().zip(source.dims()) {
            let group = row_major_strides(&sizes[strides.len()..][..length]);
            strides.extend(group.into_iter().map(|stride| stride.wrapping_mul(dimension.stride)));
        }
        strides.resize(sizes.len(), 1);
        self.set_view(self.module.result(op), source.reshaped(source.offset, &sizes, &strides)?)
    }
}
