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

    /// `value` as a float of this kind. It is first brought to where that is defined.
    fn truncated(&mut self, mut value: ValueId, kind: FloatKind) -> ValueId {
        let ty = self.type_of(value);
        let own = ty.scalar().float_kind().expect("a float");
        let limit = (4.0 * kind.to_f64(kind.largest())).min(own.to_f64(own.largest()));
        let bounds =
            [(FloatBinary::MaxNumF, if kind.has_sign() { -limit } else { 0.0 }), (FloatBinary::MinNumF, limit)];
        for (op, bound) in bounds.into_iter().filter(|_| !kind.is_closed()) {
            let bound = self.splat_like(value, Scalar::float(bound, own));
            value = self.compute(op, value, bound);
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
