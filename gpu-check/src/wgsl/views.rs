//! The ops that give another view of a buffer, or tell about one.

use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{AffineExpr, Attr, DYNAMIC, Layout, Module, OpId, OpKind, Type};

use super::value::{LayoutValue, View};
use super::{Translated, Translator, Value, Word, untranslatable};

/// The lengths of the groups of a `reassociation`.
fn groups(module: &Module, op: OpId) -> impl Iterator<Item = usize> {
    let groups = module.attr(op, "reassociation").and_then(Attr::as_array).unwrap_or(&[]);
    groups.iter().map(|group| group.as_array().map_or(0, <[Attr]>::len))
}

/// The dimensions that a subview of type `ty` keeps. Among several of size 1 the choice moves no element.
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
    fn narrow(&mut self, expression: String) -> LayoutValue {
        LayoutValue::Dynamic(self.temporary(Word::Narrow, &expression))
    }

    fn narrow_list(&mut self, list: &[Mixed]) -> Translated<Vec<LayoutValue>> {
        let entry = |entry: &Mixed| match *entry {
            Mixed::Static(literal) => Ok(LayoutValue::Static(literal as i32)),
            Mixed::Dynamic(value) => self.get(value).map(|value| self.narrow(value.narrow())),
        };
        list.iter().map(entry).collect()
    }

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
                let whole = View { offset: LayoutValue::Static(0), sizes: Vec::new(), strides: Vec::new(), ..view };
                self.state.values.insert(results[0], Value::View(whole));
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
                view.offset = self.narrow_list(&slice.offsets)?.remove(0);
                (view.sizes, view.strides) = (self.narrow_list(&slice.sizes)?, self.narrow_list(&slice.strides)?);
            }
            OpKind::MemRefTranspose => {
                for expr in
                    &*module.attr(op, "permutation").and_then(Attr::as_map).expect("a verified transpose").results
                {
                    let &AffineExpr::Dim(axis) = expr else { return untranslatable("this permutation") };
                    view.sizes.push(source.sizes[axis as usize].clone());
                    view.strides.push(source.strides[axis as usize].clone());
                }
            }
            OpKind::MemRefCollapseShape => self.collapse(op, &source, &mut view),
            _ => self.expand(op, &source, &mut view)?,
        }
        // The stride of a dimension of size 1 shows only in metadata, where the type settles it.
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
        let (offsets, sizes, steps) =
            (self.narrow_list(&slice.offsets)?, self.narrow_list(&slice.sizes)?, self.narrow_list(&slice.strides)?);
        let skipped = offsets.iter().zip(&source.strides).map(|(offset, stride)| format!(" + {offset} * {stride}"));
        view.offset = self.narrow(source.offset.to_string() + &skipped.collect::<String>());
        for axis in kept_dimensions(&slice.sizes, self.module.type_of(self.module.result(op))) {
            view.sizes.push(sizes[axis].clone());
            view.strides.push(self.narrow(format!("{} * {}", steps[axis], source.strides[axis])));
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
            view.sizes.push(self.narrow(sizes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" * ")));
            view.strides.push(self.narrow(stride));
            start += length;
        }
    }

    fn expand(&mut self, op: OpId, source: &View, view: &mut View) -> Translated {
        let module = self.module;
        view.sizes = self.narrow_list(&Mixed::list(module, op, "static_output_shape", &module.operands(op)[1..]))?;
        for (length, stride) in groups(module, op).zip(&source.strides) {
            let end = view.strides.len() + length;
            for axis in view.strides.len()..end {
                let inner: String = view.sizes[axis + 1..end].iter().map(|size| format!(" * {size}")).collect();
                view.strides.push(self.narrow(format!("{stride}{inner}")));
            }
        }
        view.strides.resize(view.sizes.len(), LayoutValue::Static(1));
        Ok(())
    }
}
