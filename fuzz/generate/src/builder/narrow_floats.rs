//! Casts to and from the floats of at most 8 bits, and `tf32`.
//!
//! Some of them lack NaN or a sign, so most ops can give poison on them. A value of such a type is made, used and
//! converted in one place, and no other rule sees it.

use loopcheck_interp::Scalar;
use loopcheck_ir::dialect::arith::{Cast, FloatBinary};
use loopcheck_ir::{Attr, FloatKind, OpId, OpKind, OpState, Type, ValueId};

use super::Generator;

/// Whether every rule can use the type: each op is defined on it, and it fills whole bytes.
pub(super) fn is_ordinary(kind: FloatKind) -> bool {
    kind.is_closed() && kind.width().is_multiple_of(8)
}

impl Generator<'_, '_> {
    /// A narrow float that passes `test` and that the tool has.
    pub(super) fn narrow_float(&mut self, test: impl Fn(FloatKind) -> bool) -> FloatKind {
        use FloatKind::*;
        let old = [F8E4M3FN, F8E5M2, F8E5M2FNUZ, F8E4M3FNUZ, F8E4M3B11FNUZ, F8E4M3];
        // Upstream has lowerings of their own for two of these, so they come more often.
        let new = [TF32, F8E3M4, F6E3M2FN, F6E2M3FN, F8E8M0FNU, F8E8M0FNU, F8E8M0FNU, F4E2M1FN, F4E2M1FN, F4E2M1FN];
        let kinds = old.into_iter().chain(new.into_iter().filter(|_| self.is_recent()));
        self.pick(&Vec::from_iter(kinds.filter(|&kind| test(kind))))
    }

    /// A number within these bounds, also if `value` is NaN.
    fn clamped(&mut self, value: ValueId, kind: FloatKind, bounds: [f64; 2]) -> ValueId {
        let [low, high] = bounds.map(|bound| self.splat_like(value, Scalar::float(bound, kind)));
        let raised = self.compute(FloatBinary::MaxNumF, value, low);
        self.compute(FloatBinary::MinNumF, raised, high)
    }

    /// `value` as a float of this kind. It is first brought to where that is defined.
    fn truncated(&mut self, mut value: ValueId, kind: FloatKind) -> ValueId {
        let ty = self.type_of(value);
        let own = ty.scalar().float_kind().expect("a float");
        let limit = (4.0 * kind.to_f64(kind.largest())).min(own.to_f64(own.largest()));
        if !kind.is_closed() {
            value = self.clamped(value, own, [if kind.has_sign() { -limit } else { 0.0 }, limit]);
        }
        let mut state = OpState::new(Cast::TruncF).operands(&[value]).result(ty.with_element(Type::Float(kind)));
        if self.chance(15) {
            state = state.attr("roundingmode", Attr::int(self.between(0, 4), Type::I32));
        }
        self.value(state)
    }

    /// A float of this kind with any bits, in the shape of `like`.
    fn with_any_bits(&mut self, like: ValueId, kind: FloatKind) -> ValueId {
        let (ty, shape) = (self.type_of(like), self.shape(like));
        let bits = self.fresh(ty.with_element(Type::Int(kind.width())), &shape);
        self.cast(Cast::Bitcast, bits, ty.with_element(Type::Float(kind)))
    }

    /// Applies `arith.scaling_truncf` or `arith.scaling_extf`, and gives a value of the type of `source`.
    pub fn scale_through_narrow_float(&mut self, kind: OpKind, source: ValueId) -> Option<ValueId> {
        let (ty, shape) = (self.type_of(source), self.shape(source));
        let own = ty.scalar().float_kind().filter(|it| it.width() > 8)?;
        let narrow = self.narrow_float(|it| it.width() <= 8 && it.has_sign());
        let result = if kind == OpKind::ScalingExtF {
            let scale = match self.chance(25) {
                true => self.clamped(source, own, [0.0, 1024.0]),
                false => self.with_any_bits(source, FloatKind::F8E8M0FNU),
            };
            let value = self.with_any_bits(source, narrow);
            self.value(OpState::new(kind).operands(&[value, scale]).result(ty))
        } else {
            // The quotient of these is finite in every type, as a narrow float without NaN needs it to be.
            let (value, other) = (self.clamped(source, own, [-1000.0, 1000.0]), self.operand_like(source));
            let mut scale = self.clamped(other, own, [0.125, 1024.0]);
            if self.chance(75) {
                scale = self.cast(Cast::TruncF, scale, ty.with_element(Type::Float(FloatKind::F8E8M0FNU)));
            }
            let state = OpState::new(kind).operands(&[value, scale]).result(ty.with_element(Type::Float(narrow)));
            let value = self.value(state);
            self.cast(Cast::ExtF, value, ty)
        };
        self.set_shape(result, &shape);
        Some(result)
    }

    /// If `kind` is `arith.truncf` or `arith.extf`, may apply it to or from a narrow float. The last op is returned, and
    /// its result has the shape of `source`.
    pub(super) fn cast_through_narrow_float(&mut self, kind: OpKind, source: ValueId) -> Option<OpId> {
        use FloatBinary::*;
        let (ty, shape) = (self.type_of(source), self.shape(source));
        let width = ty.scalar().bit_width().filter(|&width| width > 8)?;
        (matches!(kind, OpKind::Cast(Cast::ExtF | Cast::TruncF)) && self.wants(|odds| odds.narrow_float))
            .then_some(())?;
        let narrow = self.narrow_float(|it| it.width() < width);
        let is_truncated = kind == Cast::TruncF.into();
        let mut value = if is_truncated { self.truncated(source, narrow) } else { self.with_any_bits(source, narrow) };
        if self.chance(25) {
            // None of these turns finite or positive operands into anything else, if the type has nothing else.
            let (op, other) = (self.pick(&[AddF, MulF, MaximumF, MinNumF]), self.with_any_bits(source, narrow));
            value = self.binary(op, value, other);
        }
        let result = match is_truncated && self.chance(30) {
            true => self.cast(Cast::Bitcast, value, ty.with_element(Type::Int(narrow.width()))),
            false => self.cast(Cast::ExtF, value, ty),
        };
        self.set_shape(result, &shape);
        self.defining_op(result)
    }
}
