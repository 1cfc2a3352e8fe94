//! Builds elementwise ops and follows the ranges of their results. It also brings a value into a range or another type.

use loopcheck_interp::Scalar;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary};
use loopcheck_ir::{OpId, OpKind, OpState, Type, ValueId};
use smallvec::SmallVec;

use super::constants::whole;
use super::{Class, Generator};
use crate::range::{INPUTS, Interval, result_of};

/// Whether `kind` converts elements of type `from` to `to`.
pub(super) fn converts(kind: OpKind, from: Type, to: Type) -> bool {
    let ([from_int, to_int], [from_float, to_float]) =
        ([from, to].map(|ty| Class::Signless.holds(ty)), [from, to].map(|ty| Class::Float.holds(ty)));
    match kind {
        OpKind::Cast(Cast::ExtSI | Cast::ExtUI) => from_int && to_int && from.bit_width() < to.bit_width(),
        OpKind::Cast(Cast::TruncI) => from_int && to_int && from.bit_width() > to.bit_width(),
        OpKind::Cast(Cast::ExtF) => from_float && to_float && from.bit_width() < to.bit_width(),
        OpKind::Cast(Cast::TruncF) => from_float && to_float && from.bit_width() > to.bit_width(),
        OpKind::Cast(Cast::SIToFP | Cast::UIToFP) => from_int && to_float,
        OpKind::Cast(Cast::FPToSI | Cast::FPToUI) => from_float && to_int,
        OpKind::Cast(Cast::Bitcast) => Class::Sized.holds(to) && from != to && from.bit_width() == to.bit_width(),
        _ => from_int && to == Type::Index || from == Type::Index && to_int,
    }
}

impl Generator<'_, '_> {
    /// Builds an elementwise op and records its results. `None`, and no op, if it may be undefined on some input.
    pub(super) fn checked(&mut self, state: OpState) -> Option<OpId> {
        let operands: SmallVec<[_; 3]> = state.operands.iter().map(|&operand| self.range(operand)).collect();
        let op = self.build(state);
        for position in 0..self.results(op).len() {
            let result = self.results(op)[position];
            let mut range = [Interval::of(self.type_of(result)); INPUTS];
            let mut earlier = None;
            for input in self.running_inputs() {
                let intervals: SmallVec<[_; 3]> = operands.iter().map(|range| range[input]).collect();
                let repeated = earlier.filter(|&it: &usize| operands.iter().all(|range| range[it] == range[input]));
                let Some(interval) = repeated.map(|it| range[it]).or_else(|| result_of(self, op, position, &intervals))
                else {
                    self.erase(op);
                    return None;
                };
                (range[input], earlier) = (interval, Some(input));
            }
            self.set_range(result, range);
            self.copy_shape(result, *self.operands(op).last()?);
        }
        Some(op)
    }

    fn copy_shape(&mut self, to: ValueId, from: ValueId) {
        if self.type_of(to).as_tensor().is_some() {
            let shape = self.shape(from);
            self.set_shape(to, &shape);
        }
    }

    /// Builds an op of two operands that is known to be defined, whatever their ranges say.
    pub fn compute(&mut self, kind: impl Into<OpKind>, lhs: ValueId, rhs: ValueId) -> ValueId {
        let (kind, ty) = (kind.into(), self.type_of(lhs));
        let is_followed = |value| self.ranges.contains_key(&value) || self.constant_attr(value).is_some();
        let can_be_bounded = is_followed(lhs) && is_followed(rhs)
            || matches!(kind, OpKind::IntBinary(it) if !matches!(it, IntBinary::AddI | IntBinary::SubI | IntBinary::MulI));
        let state = || OpState::new(kind).operands(&[lhs, rhs]).result(ty);
        let op = can_be_bounded.then(|| self.checked(state())).flatten().unwrap_or_else(|| self.build(state()));
        let result = self.result(op);
        self.copy_shape(result, lhs);
        result
    }

    /// An operand like `value` whose elements all hold `scalar`.
    pub(super) fn splat_like(&mut self, value: ValueId, scalar: Scalar) -> ValueId {
        let (ty, shape) = (self.type_of(value), self.shape(value));
        match shape.iter().any(|size| size.is_dynamic || size.largest() == 0) {
            true => self.argument_of(ty, &shape, |_, _| scalar),
            false => self.constant_of(ty, &[scalar]),
        }
    }

    pub fn compute_with(&mut self, kind: impl Into<OpKind>, lhs: ValueId, rhs: i64) -> ValueId {
        let rhs = self.splat_like(lhs, whole(self.type_of(lhs).scalar(), rhs));
        self.compute(kind, lhs, rhs)
    }

    /// A value that depends on `value` and lies in `within`, which its type must hold.
    pub fn bounded(&mut self, value: ValueId, within: Interval) -> ValueId {
        if self.is_within(value, within) {
            return value;
        }
        let count = within.high - within.low + 1;
        if count > Interval::of(self.type_of(value)).high || self.chance(25) {
            let raised = self.compute_with(IntBinary::MaxSI, value, within.low);
            return self.compute_with(IntBinary::MinSI, raised, within.high);
        }
        let offset = match count & (count - 1) {
            0 => self.compute_with(IntBinary::AndI, value, count - 1),
            _ => self.compute_with(IntBinary::RemUI, value, count),
        };
        if within.low == 0 { offset } else { self.compute_with(IntBinary::AddI, offset, within.low) }
    }

    /// An operand like `value` that lies in `within`.
    pub fn operand_within(&mut self, value: ValueId, within: Interval, unsafe_value: i64) -> ValueId {
        let (ty, shape) = (self.type_of(value), self.shape(value));
        match self.below(3) {
            0 => {
                let constant = whole(ty.scalar(), self.between(within.low, within.high));
                self.splat_like(value, constant)
            }
            1 => self.argument_within(ty, &shape, [within; INPUTS], unsafe_value),
            _ => self.bounded(value, within),
        }
    }

    /// Converts floats to integers, after clamping them to where that is defined.
    pub(super) fn clamped_to_integer(&mut self, kind: OpKind, value: ValueId, to: Type) -> Option<ValueId> {
        let high = Interval::of(to).high.min(100);
        let low = if kind == Cast::FPToUI.into() { 1 } else { -high };
        (high > 1).then_some(())?;
        // A narrow float may not hold these bounds.
        let value =
            if self.type_of(value).scalar().bit_width() > Some(8) { value } else { self.convert(value, Type::F32) };
        let raised = self.compute_with(FloatBinary::MaxNumF, value, low);
        let clamped = self.compute_with(FloatBinary::MinNumF, raised, high);
        let result = self.cast(kind, clamped, to);
        self.copy_shape(result, value);
        Some(self.with_range(result, [Interval::new(low, high); INPUTS]))
    }

    /// The value with elements of another type.
    pub fn convert(&mut self, value: ValueId, element: Type) -> ValueId {
        use Cast::*;
        let (ty, from) = (self.type_of(value), self.type_of(value).scalar());
        let to = if ty.is_scalar() { element } else { ty.with_element(element) };
        let casts = [ExtSI, TruncI, IndexCast, SIToFP, ExtF, TruncF].map(OpKind::Cast);
        let direct = casts.into_iter().find(|&kind| converts(kind, from, element));
        let step = match direct {
            _ if from == element => return value,
            Some(kind) => {
                let op = self.checked(OpState::new(kind).operands(&[value]).result(to)).expect("these casts are total");
                return self.result(op);
            }
            None if from == Type::Index => self.convert(value, Type::I32),
            None if element.float_kind().is_some() => self.convert(value, Type::F32),
            None => {
                let whole = if ty.is_scalar() { Type::I32 } else { ty.with_element(Type::I32) };
                self.clamped_to_integer(FPToSI.into(), value, whole).expect("i32 is wide enough")
            }
        };
        self.convert(step, element)
    }
}
