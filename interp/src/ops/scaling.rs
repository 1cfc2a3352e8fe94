//! Runs `arith.scaling_extf` and `arith.scaling_truncf`, as the casts and the product or quotient that define them.

use loopcheck_ir::dialect::arith::{Cast, FloatBinary};
use loopcheck_ir::{FloatKind, OpId, OpKind, ValueId};

use crate::Scalar;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::{Conversion, Rounding};
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::shape::require_shape;

fn conversion(from: FloatKind, to: FloatKind, rounding: Rounding) -> Option<ScalarOp> {
    let op = if from.width() < to.width() { Cast::ExtF } else { Cast::TruncF };
    let conversion = Conversion { rounding, ..Conversion::new(op, ScalarType::Float(from), ScalarType::Float(to)) };
    (from != to).then_some(ScalarOp::Cast(conversion))
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn scaling_cast(&mut self, op: OpId) -> Fallible {
        let (module, result) = (self.module, self.module.result(op));
        let &[source, scale] = module.operands(op) else { unreachable!("a verified scaling cast") };
        let kind = |value: ValueId| {
            let ty = module.type_of(value);
            ty.element().float_kind().ok_or_else(|| unsupported(format!("the type {ty}")))
        };
        let (from, to, nearest) = (kind(source)?, kind(result)?, Rounding::NearestEven);
        let mode = self.int_attr(op, "roundingmode").unwrap_or(0);
        let rounding = *Rounding::ALL.get(mode as usize).ok_or_else(|| unsupported("this rounding mode"))?;
        let (wide, binary) =
            if module.kind(op) == OpKind::ScalingExtF { (to, FloatBinary::MulF) } else { (from, FloatBinary::DivF) };
        let power = FloatKind::F8E8M0FNU;
        let of_scale = [conversion(kind(scale)?, power, nearest), conversion(power, wide, nearest)];
        let (before, after) = (conversion(from, wide, nearest), conversion(wide, to, rounding));

        let (values, scales, fast_math) = (self.array(source), self.array(scale), FastMath::of(module, op));
        require_shape(&scales.shape, &values.shape)?;
        let mut lanes = self.array_to_set(&values.shape, ScalarType::Float(to))?;
        let arithmetic = &mut self.progress.arithmetic;
        let mut apply = |op: Option<ScalarOp>, lhs: Scalar, rhs: Scalar| {
            op.map_or(Ok(lhs), |op| arithmetic.apply(op, fast_math, [lhs, rhs, rhs]))
        };
        for (lane, (value, scale)) in values.data.iter().zip(scales.data.iter()).enumerate() {
            let scale = of_scale.into_iter().try_fold(scale, |it, op| apply(op, it, it))?;
            let value = apply(before, value, value)?;
            let scaled = apply(Some(ScalarOp::Float(binary, wide)), value, scale)?;
            lanes.data.set(lane, apply(after, scaled, scaled)?);
        }
        self.set_array(result, lanes)
    }
}
