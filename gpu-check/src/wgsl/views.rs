//! Translates the `memref` ops that make a view of a buffer or read its metadata.
//!
//! A view only changes the offset, sizes and strides. No data is moved.

use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{AffineExpr, Attr, DYNAMIC, Layout, Module, OpId, OpKind, Type};

use super::value::{LayoutValue, View};
use super::{Translated, Translator, Value, Word, untranslatable};

/// Returns the number of dimensions in each group of a `reassociation`.
fn groups(module: &Module, op: OpId) -> impl Iterator<Item = usize> {
    let groups = module.attr(op, "reassociation").and_then(Attr::as_array).unwrap_or(&[]);
    groups.iter().map(|group| group.as_array().map_or(0, <[Attr]>::len))
}

/// Returns the source dimensions that a subview of type `ty` keeps. If several have size 1, it does not matter which
/// are dropped, because no address changes.
fn kept_dimensions(sizes: &[Mixed], ty: Type) -> Vec<usize> {
    let (shape, mut kept) = (ty.shape().unwrap_or(&[]), Vec::new());
    for (axis, &size) in sizes.iter().enumerate() {
        if shape.get(kept.len()).is_some_and(|&wanted| size != Mixed::Static(1) || wanted == 1) {
            kept.push(axis);
        }
    }
    kept
}

impl Translator<'_> {
    fn layout_variable(&mut self, expression: String) -> LayoutValue {
        LayoutValue::Dynamic(self.temporary(Word::I32, &expression))
    }

    fn layout_values(&mut self, list: &[Mixed]) -> Translated<Vec<LayoutValue>> {
        let entry = |entry: &Mixed| match *entry {
            Mixed::Static(literal) => Ok(LayoutValue::Static(literal as i32)),
            Mixed::Dynamic(value) => self.get(value).map(|value| self.layout_variable(value.low_i32())),
        };
        list.iter().map(entry).collect()
    }

    /// Translates an op, such as a cast, whose results are the same views as its operands.
    pub(super) fn same_views(&mut self, op: OpId) -> Translated {
        for (&operand, &result) in self.module.operands(op).iter().zip(self.module.results(op)) {
            let view = self.get(operand)?;
            self.state.values.insert(result, view);
        }
        Ok(())
    }

    pub(super) fn metadata(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (view, results) = (self.view(module.operands(op)[0])?, module.results(op));
        match module.kind(op) {
            OpKind::MemRefRank => self.define(results[0], &view.sizes.len().to_string()),
            OpKind::MemRefDim => {
                let wanted = self.scalar(module.operands(op)[1])?;
                let pick = |other, (axis, size)| format!("select({other}, {size}, {wanted} == {axis})");
                self.define(
                    results[0],
                    &format!("widen({})", view.sizes.iter().enumerate().fold("0i".to_owned(), pick)),
                )
            }
            _ => {
                let numbers = [&view.offset].into_iter().chain(&view.sizes).chain(&view.strides);
                results[1..]
                    .iter()
                    .zip(numbers)
                    .try_for_each(|(&result, number)| self.define(result, &format!("widen({number})")))?;
                let base_buffer =
                    View { offset: LayoutValue::Static(0), sizes: Vec::new(), strides: Vec::new(), ..view };
                self.state.values.insert(results[0], Value::View(base_buffer));
                Ok(())
            }
        }
    }

    pub(super) fn derived_view(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (source, result) = (self.view(module.operands(op)[0])?, module.result(op));
        let mut view = View { sizes: Vec::new(), strides: Vec::new(), ..source.clone() };
        match module.kind(op) {
            OpKind::MemRefSubview => self.subview(op, &source, &mut view)?,
            OpKind::MemRefReinterpretCast => {
                let slice = Slice::of(module, op);
                view.offset = self.layout_values(&slice.offsets)?.remove(0);
                (view.sizes, view.strides) = (self.layout_values(&slice.sizes)?, self.layout_values(&slice.strides)?);
            }
            OpKind::MemRefTranspose => {
                for expr in
                    &*module.attr(op, "permutation").and_then(Attr::as_map).expect("a verified transpose").results
                {
                    let &AffineExpr::Dim(axis) = expr else {
                        return untranslatable("a transpose whose map is not a permutation");
                    };
                    view.sizes.push(source.sizes[axis as usize].clone());
                    view.strides.push(source.strides[axis as usize].clone());
                }
            }
            OpKind::MemRefCollapseShape => self.collapse(op, &source, &mut view),
            _ => self.expand(op, &source, &mut view)?,
        }
        // The stride of a dimension of size 1 affects no address but can be read as metadata, so a static stride in the
        // result type takes precedence.
        if let Some(Layout::Strided { strides, .. }) = module.type_of(result).as_memref().map(|memref| &memref.layout) {
            let known = strides.iter().zip(&view.sizes).zip(&mut view.strides);
            for ((&known, _), stride) in
                known.filter(|&((&known, size), _)| known != DYNAMIC && *size == LayoutValue::Static(1))
            {
                *stride = LayoutValue::Static(known as i32);
            }
        }
        self.state.values.insert(result, Value::View(view));
        Ok(())
    }

    fn subview(&mut self, op: OpId, source: &View, view: &mut View) -> Translated {
        let slice = Slice::of(self.module, op);
        let (offsets, sizes, steps) = (
            self.layout_values(&slice.offsets)?,
            self.layout_values(&slice.sizes)?,
            self.layout_values(&slice.strides)?,
        );
        let skipped = offsets.iter().zip(&source.strides).map(|(offset, stride)| format!(" + {offset} * {stride}"));
        view.offset = self.layout_variable(source.offset.to_string() + &skipped.collect::<String>());
        for axis in kept_dimensions(&slice.sizes, self.module.type_of(self.module.result(op))) {
            view.sizes.push(sizes[axis].clone());
            view.strides.push(self.layout_variable(format!("{} * {}", steps[axis], source.strides[axis])));
        }
        Ok(())
    }

    fn collapse(&mut self, op: OpId, source: &View, view: &mut View) {
        let mut start = 0;
        for length in groups(self.module, op) {
            let (sizes, strides) = (&source.sizes[start..start + length], &source.strides[start..start + length]);
            // The innermost dimension that has more than one element sets the stride.
            let pick = |outer, (size, stride)| format!("select({outer}, {stride}, {size} != 1)");
            let stride = sizes.iter().zip(strides).fold(strides[length - 1].to_string(), pick);
            view.sizes
                .push(self.layout_variable(sizes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" * ")));
            view.strides.push(self.layout_variable(stride));
            start += length;
        }
    }

    fn expand(&mut self, op: OpId, source: &View, view: &mut View) -> Translated {
        let module = self.module;
        view.sizes = self.layout_values(&Mixed::list(module, op, "static_output_shape", &module.operands(op)[1..]))?;
        for (length, stride) in groups(module, op).zip(&source.strides) {
            let end = view.strides.len() + length;
            for axis in view.strides.len()..end {
                let inner: String = view.sizes[axis + 1..end].iter().map(|size| format!(" * {size}")).collect();
                view.strides.push(self.layout_variable(format!("{stride}{inner}")));
            }
        }
        view.strides.resize(view.sizes.len(), LayoutValue::Static(1));
        Ok(())
    }
}
