//! Runs unknown ops and calls of declared functions as *events*.
//!
//! Their behaviour is unknown, so an event is recorded in the output with its operands, and returns pseudo-random
//! results. Those results are a hash of things that no correct pass can change: the name, the integer operands and, if
//! events must keep their order, the number of earlier events. Source and target therefore get the same results.

use std::hash::{BuildHasher, Hash};

use loopcheck_ir::{Attr, DYNAMIC, Module, OpId, OpKind, Type, ValueId};

use crate::Unsupported;
use crate::code::RegClass;
use crate::dense::DenseArray;
use crate::fault::{Fallible, FaultKind, unsupported};
use crate::format::format_scalar;
use crate::lower::is_supported;
use crate::machine::Machine;
use crate::memory::{Memory, Origin};
use crate::scalar::{ScalarType, exact};
use crate::shape::{Dims, Elements};
use crate::{EventOrder, Printed, Scalar};

/// The most values that are recorded for one operand. A larger operand is split into this many chunks, and each is
/// hashed.
const RECORDED_VALUES: usize = 64;

/// The pseudo-random contents of a tensor or buffer repeat after this many elements.
pub(super) const PERIOD: usize = 61;

/// The name under which [`Events`](crate::Events) lists `op`. Returns `None` unless it is a call or an unknown op.
pub fn event_name(module: &Module, op: OpId) -> Option<String> {
    match module.kind(op).counterpart() {
        OpKind::Call => Some(format!("@{}", module.attr(op, "callee").and_then(Attr::as_symbol)?.last()?)),
        OpKind::Other(name) if &*name != loopcheck_ir::PURE_OP => Some(name.to_string()),
        _ => None,
    }
}

pub(super) fn hash(parts: impl Hash) -> u64 {
    let mixed = rustc_hash::FxBuildHasher.hash_one(parts);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 8
}

/// A pseudo-random value of type `ty`. It is small, so that it can serve as a bound or subscript and so that float sums
/// of such values are exact.
pub(super) fn pseudo_random(key: u64, ty: Type) -> Scalar {
    match ScalarType::of(ty) {
        Some(ScalarType::Float(kind)) => Scalar::float((key % 61 + 1) as f64, kind),
        Some(num) => num.with_bits(key % 8),
        None => Scalar::from_bits(key),
    }
}

/// A hash of `cells` that ignores the sign of zero and the payload of NaN. It is poison if any cell is.
fn digest(cells: &[Scalar], ty: Type) -> Scalar {
    let canonical = |cell: &Scalar| match ty.float_kind().map(|kind| kind.to_f64(cell.bits)) {
        Some(value) if value.is_nan() || value == 0.0 => u64::from(value.is_nan()),
        _ => cell.bits,
    };
    let bits = cells.iter().fold(0, |bits, cell| hash((bits, canonical(cell))));
    let flags = cells.iter().fold(0, |flags, cell| flags | cell.flags());
    exact::summarise(Scalar::from_bits(bits).with_flags(flags), cells)
}

impl<M: Memory> Machine<'_, M> {
    /// Runs `op` as an event if the options list it. Otherwise the run stops as unsupported.
    pub(super) fn event(&mut self, op: OpId, what: Unsupported) -> Fallible {
        let (module, options) = (self.module, self.options);
        let named = options.events.as_ref().zip(event_name(module, op));
        let Some((events, name)) = named.filter(|(events, name)| events.names.contains(name)) else {
            return Err(FaultKind::Unsupported(what).into());
        };
        if !module.regions(op).is_empty() || module.next_op(op).is_none() {
            return Err(FaultKind::Unsupported(Unsupported::ControlFlowOp(module.kind(op))).into());
        }
        let types = module.operands(op).iter().chain(module.results(op)).map(|&value| module.type_of(value));
        let is_plain = |ty: &Type| {
            RegClass::of(*ty) == RegClass::Scalar && ty.parts().is_none() && !matches!(ty, Type::Pointer(_))
        };
        let has_values = |ty: &Type| is_plain(ty) || is_supported(*ty) && ty.element() != *ty;
        if let Some(ty) = types.into_iter().find(|ty| !has_values(ty)) {
            return Err(unsupported(format!("the type {ty} in {name}")));
        }

        // What an event gives or writes is made up, so a symbolic run would not hold for all data.
        let takes_buffer =
            module.operands(op).iter().any(|&it| matches!(module.type_of(it), Type::MemRef(_) | Type::Tensor(_)));
        if self.is_tracing() && (takes_buffer || !module.results(op).is_empty()) {
            return Err(unsupported(format!("the unknown effect of {name}")));
        }

        // An unknown op that takes a token may wait for it.
        self.wait_for_tokens(module.operands(op));
        let is_ordered = matches!(events.order, EventOrder::Kept { .. });
        self.progress.events += u64::from(is_ordered);
        let (mut key, mut flags) = (hash((&name, options.seed, self.progress.events)), 0);
        self.record(format!("{name}("), Type::Index, Vec::new())?;
        for (position, &operand) in module.operands(op).iter().enumerate() {
            self.record_operand(operand, if position == 0 { "" } else { ", " }, is_ordered)?;
            if module.type_of(operand).int_width().is_some() {
                (key, flags) = (hash((key, self.scalar(operand).bits)), flags | self.scalar(operand).flags());
            }
        }
        self.record(")\n".into(), Type::Index, Vec::new())?;

        let cells = |key: u64, ty: Type, count: usize| {
            let cell = |cell: usize| pseudo_random(hash((key, cell % PERIOD)), ty.scalar()).with_flags(flags);
            DenseArray::from_fn(ScalarType::stored(ty), count, cell)
        };
        for (position, &operand) in module.operands(op).iter().enumerate() {
            let ty = module.type_of(operand);
            if events.order == (EventOrder::Kept { writes_buffers: true }) && ty.as_memref().is_some() {
                let view = self.view(operand);
                if !self.memory.allocation(view.buffer)?.is_read_only {
                    self.store_all(&view, &cells(hash((key, position)), ty, PERIOD))?;
                }
            }
        }
        for (position, &result) in module.results(op).iter().enumerate() {
            let (ty, key) = (module.type_of(result), hash((key, !position)));
            let size = |&size: &i64| if size == DYNAMIC { 8 + (options.seed % 5) as i64 } else { size };
            let shape: Dims =
                ty.shape().unwrap_or(if ty.element() == ty { &[] } else { &[DYNAMIC] }).iter().map(size).collect();
            if ty.as_memref().is_some() {
                let view = self.allocate(ty, &shape, Origin::Heap(result), None)?;
                self.store_all(&view, &cells(key, ty, PERIOD))?;
                self.set_view(result, view)?;
            } else {
                let count = self.charge_array(&shape)?;
                self.note_one_at_a_time(count);
                self.set_array(result, Elements { shape, data: cells(key, ty, count) })?;
            }
        }
        Ok(())
    }

    /// Records one operand. If events may be reordered, a buffer's current contents are arbitrary, so only its shape is
    /// recorded. The same goes for a tensor, because bufferization may turn it into a buffer.
    fn record_operand(&mut self, operand: ValueId, separator: &str, is_ordered: bool) -> Fallible {
        let (ty, source) = (self.module.type_of(operand), self.shaped(operand));
        let element = ty.scalar();
        let mut cells = match &source {
            _ if !is_ordered && matches!(ty, Type::MemRef(_) | Type::Tensor(_)) => Vec::new(),
            _ => self.read_all(&source)?.to_vec(),
        };
        if let Some(num) = ScalarType::of(element) {
            cells.iter_mut().for_each(|cell| *cell = self.export_scalar(*cell, num));
        }
        let shown = match cells[..] {
            [only] if ty == element && only.is_poison() => "poison".into(),
            [only] if ty.is_scalar() => format_scalar(only, if ty == Type::Index { Type::I64 } else { ty }),
            _ if ty == element => ty.to_string(),
            _ => format!("[{}]", source.shape().iter().map(i64::to_string).collect::<Vec<_>>().join("x")),
        };
        if cells.len() <= RECORDED_VALUES {
            return self.record(
                format!("{separator}{shown}"),
                if element.is_scalar() { element } else { Type::I64 },
                cells,
            );
        }
        self.charge(cells.len())?;
        let digests = cells.chunks(cells.len().div_ceil(RECORDED_VALUES)).map(|run| digest(run, element)).collect();
        self.record(format!("{separator}{shown}"), Type::I64, digests)
    }

    fn record(&mut self, text: String, element: Type, values: Vec<Scalar>) -> Fallible {
        // Each record is charged generously, so that an endless loop reaches the memory limit before real memory runs
        // out.
        self.reserve(96)?;
        let is_free = self.options.events.as_ref().is_some_and(|events| events.order == EventOrder::Free);
        let unordered = if is_free { Some(0) } else { self.unordered };
        self.push_output(Printed { text, element, values, unordered, is_concurrent: is_free, is_event: true })
    }
}
