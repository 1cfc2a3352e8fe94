//! Translates allocations, loads, stores, copies and atomic updates.
//!
//! An access becomes an index into the array of its memory space. Bounds are not checked, and only allocations with a
//! static shape and the identity layout are supported.

use loopcheck_ir::dialect::affine::AffineAccess;
use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{DYNAMIC, Layout, OpId, OpKind, Type, ValueId};

use super::code::Statement;
use super::hazards::Accesses;
use super::loops::LoopBounds;
use super::shapes::{indices, shape_of, stepped};
use super::value::{LayoutValue, Space, View};
use super::{Parameter, ScalarType, Translated, Translator, Value, Word, untranslatable};

/// Returns the row-major strides and the number of cells of a memref with a static shape and the identity layout.
fn dense_layout(ty: Type) -> Option<(Vec<LayoutValue>, u64)> {
    let shape = ty.shape().filter(|shape| !shape.contains(&DYNAMIC))?;
    (ty.as_memref()?.layout == Layout::Identity).then_some(())?;
    let (mut strides, mut cells) = (Vec::new(), 1i32);
    for &size in shape.iter().rev() {
        strides.insert(0, LayoutValue::Static(cells));
        cells = cells.checked_mul(size.try_into().ok()?)?;
    }
    Some((strides, cells as u64))
}

impl View {
    fn array(&self) -> String {
        format!("{}_{}", self.space.name(), self.word)
    }

    pub(super) fn address(&self, subscripts: &[Value]) -> String {
        let term = |(subscript, stride): (&Value, &LayoutValue)| match stride {
            LayoutValue::Static(1) => format!(" + {}", subscript.low_i32()),
            _ => format!(" + {} * {stride}", subscript.low_i32()),
        };
        let start = if self.offset == LayoutValue::Static(0) {
            self.base.clone()
        } else {
            format!("{} + {}", self.base, self.offset)
        };
        start + &subscripts.iter().zip(&self.strides).map(term).collect::<String>()
    }
}

impl Translator<'_> {
    pub(super) fn input_view(&mut self, value: ValueId) -> Translated<View> {
        let ty = self.module.type_of(value);
        let Some(shape) = ty.shape() else { return untranslatable("an unranked memref") };
        let size = |(axis, &size)| match size {
            DYNAMIC => LayoutValue::Dynamic(self.parameter(Parameter::Size(value, axis))),
            _ => LayoutValue::Static(size as i32),
        };
        let sizes = shape.iter().enumerate().map(size).collect();
        let (offset, strides) = match dense_layout(ty) {
            Some((strides, _)) => (LayoutValue::Static(0), strides),
            None => {
                let strides = (0..shape.len())
                    .map(|axis| LayoutValue::Dynamic(self.parameter(Parameter::Stride(value, axis))))
                    .collect();
                (LayoutValue::Dynamic(self.parameter(Parameter::Offset(value))), strides)
            }
        };
        let (word, base) = (ScalarType::of(ty.element())?.word(), self.parameter(Parameter::Base(value)));
        Ok(View { space: Space::Global, word, base, offset, sizes, strides })
    }

    /// Reserves memory for an allocation. A thread's private memory is a slice of the global array, because drivers are
    /// slow to compile private arrays.
    pub(super) fn allocate(&mut self, value: ValueId, space: Space) -> Translated {
        let ty = self.module.type_of(value);
        let Some((strides, cells)) = dense_layout(ty) else { return untranslatable(format!("allocating a {ty}")) };
        let word = ScalarType::of(ty.element())?.word();
        let used = if space == Space::Workgroup { &mut self.state.workgroup } else { &mut self.state.scratch };
        let mut base = Word::I32.literal(used[word as usize] as i64);
        used[word as usize] += cells;
        if space == Space::Global {
            let [start, x, y] =
                [Parameter::Scratch(word), Parameter::Grid(0), Parameter::Grid(1)].map(|it| self.parameter(it));
            let block = format!("(i32(block_id.z) * {y} + i32(block_id.y)) * {x} + i32(block_id.x)");
            base = self.temporary(
                Word::I32,
                &format!("{start} + (({block}) * THREADS + thread_index) * SCRATCH_{word} + {base}"),
            );
            self.state.allocates_in_loop |= self.state.loop_depth > 0;
        }
        let sizes = ty.shape().unwrap_or(&[]).iter().map(|&size| LayoutValue::Static(size as i32)).collect();
        let view = View { space, word, base, offset: LayoutValue::Static(0), sizes, strides };
        self.state.values.insert(value, Value::View(view));
        Ok(())
    }

    pub(super) fn access(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operands, is_store) = (module.operands(op), module.results(op).is_empty());
        let view = self.view(operands[usize::from(is_store)])?;
        let subscripts = match AffineAccess::of(module, op).map(|access| access.subscripts(module)) {
            Some(applied) => {
                applied.map.results.iter().map(|expr| self.affine(expr, applied)).collect::<Translated<_>>()?
            }
            None => self.get_all(&operands[usize::from(is_store) + 1..])?,
        };
        let value = if is_store { operands[0] } else { module.result(op) };
        // A vector extends along the innermost dimensions of the memref.
        let shape = shape_of(module.type_of(value))?;
        if shape.iter().rev().skip(subscripts.len()).any(|&size| size != 1) {
            return untranslatable("a vector access of higher rank than its memref");
        }
        let addresses = indices(shape).map(|steps| view.address(&stepped(&subscripts, &steps)));
        if !is_store {
            let loaded = addresses.map(|address| self.load(&view, &address)).collect::<Vec<_>>();
            let loaded = loaded.iter().map(|element| self.computed(view.word, element)).collect();
            return self.set_elements(value, loaded);
        }
        for (address, element) in addresses.zip(self.elements(value)?) {
            self.store(&view, &address, &element.text());
        }
        Ok(())
    }

    /// Returns the expression that loads a cell. It must be used before the next synchronisation point.
    pub(super) fn load(&mut self, view: &View, address: &str) -> String {
        self.note_access(view, Accesses::read(view.space));
        format!("load_{}({address})", view.array())
    }

    pub(super) fn store(&mut self, view: &View, address: &str, value: &str) {
        self.note_access(view, Accesses::write(view.space));
        self.line(format!("store_{}({address}, {value});", view.array()));
    }

    fn note_access(&mut self, view: &View, accesses: Accesses) {
        self.state.arrays.insert((view.space, view.word));
        self.state.code.push(Statement::Accesses(accesses));
    }

    pub(super) fn copy(&mut self, op: OpId) -> Translated {
        let (from, to) = (self.view(self.module.operands(op)[0])?, self.view(self.module.operands(op)[1])?);
        let loops: Vec<_> = from.sizes.iter().map(|size| LoopBounds::from_i32("0", &size.to_string(), "1")).collect();
        self.emit_loop_nest(&loops, true, &mut |this, ivs| {
            let value = this.load(&from, &from.address(ivs));
            this.store(&to, &to.address(ivs), &value);
            Ok(())
        })
    }

    /// Uses a WGSL atomic function where one matches, and a compare-and-swap loop otherwise.
    pub(super) fn atomic(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let has_kind = module.kind(op) == OpKind::MemRefAtomicRmw;
        let (operand, location) = module.operands(op).split_at(usize::from(has_kind));
        let (view, subscripts, result) = (self.view(location[0])?, self.get_all(&location[1..])?, module.result(op));
        let (scalar_type, cell) =
            (self.scalar_type(result)?, format!("&{}[{}]", view.space.cells(view.word), view.address(&subscripts)));
        let (kind, operand) = (module.attr(op, "kind").and_then(AtomicKind::from_attr), self.scalars(operand)?);
        self.note_access(&view, Accesses::write(view.space));
        self.state.atomic.insert((view.space, view.word));
        let built_in = match kind.filter(|_| has_kind) {
            Some(AtomicKind::AddI) if scalar_type.fills_word() => Some("Add"),
            Some(AtomicKind::AndI) => Some("And"),
            Some(AtomicKind::OrI) => Some("Or"),
            Some(AtomicKind::XOrI) => Some("Xor"),
            Some(AtomicKind::MaxS) => Some("Max"),
            Some(AtomicKind::MinS) => Some("Min"),
            Some(AtomicKind::Assign) => Some("Exchange"),
            _ => None,
        };
        if let Some(name) = built_in {
            return self.define(result, &format!("atomic{name}({cell}, {})", operand[0]));
        }
        let old = self.declare(view.word, "");
        self.bind(&[result], &[Value::Scalar(old.clone(), view.word)]);
        self.emit_loop(true, None, |this| {
            this.line(format!("{old} = atomicLoad({cell});"));
            let new = match kind.filter(|_| has_kind) {
                Some(kind) => this.combine(kind, scalar_type, &old, &operand[0])?,
                None => this.apply(module.regions(op)[0], &[Value::Scalar(old.clone(), view.word)])?.text(),
            };
            this.break_if(&format!("atomicCompareExchangeWeak({cell}, {old}, {new}).exchanged"));
            Ok(())
        })
    }
}
