//! Runs `tosa.cast`, and the conversions inside other ops.

use loopcheck_ir::dialect::arith::{Cast, FloatPredicate, IntPredicate};
use loopcheck_ir::dialect::math::FloatUnary;
use loopcheck_ir::{FloatKind, Type};

use super::operands::{TosaOp, limits};
use crate::Scalar;
use crate::fault::{Fallible, require};
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::Elements;

fn is_unsigned(element: Type) -> bool {
    matches!(element, Type::UnsignedInt(_) | Type::Int(1))
}

impl<M: Memory> TosaOp<'_, '_, M> {
    fn convert_by(&mut self, cast: Cast, input: &Elements, to: ScalarType) -> Fallible<Elements> {
        self.apply(ScalarOp::Cast(Conversion::new(cast, input.data.num(), to)), &[input])
    }

    /// Converts signed integers to another width, or floats to another kind.
    pub fn convert(&mut self, input: &Elements, to: ScalarType) -> Fallible<Elements> {
        let is_wider = to.width() > input.data.num().width();
        let cast = match (input.data.num(), to) {
            (from, to) if from == to => return self.copy(input),
            (ScalarType::Int(_), ScalarType::Int(_)) => [Cast::TruncI, Cast::ExtSI],
            (ScalarType::Float(_), ScalarType::Float(_)) => [Cast::TruncF, Cast::ExtF],
            _ => return Err(self.unsupported_types()),
        };
        self.convert_by(cast[usize::from(is_wider)], input, to)
    }

    pub fn cast(&mut self) -> Fallible<Elements> {
        use ScalarType::{Float, Int};
        let (input, to, is_unsigned) = (self.tensor(0), self.result_num(), is_unsigned(self.operand_type(0).element()));
        match (input.data.num(), to) {
            (_, Int(1)) => {
                let zeros = self.splat_like(&input, Scalar::default())?;
                self.compare(IntPredicate::Ne, FloatPredicate::Une, &input, &zeros)
            }
            (Float(kind), Int(_)) => self.round_and_saturate(&input, kind, to),
            (Int(_), Float(_)) => self.convert_by(if is_unsigned { Cast::UIToFP } else { Cast::SIToFP }, &input, to),
            (Int(from), Int(width)) if is_unsigned && from < width => self.convert_by(Cast::ExtUI, &input, to),
            _ => self.convert(&input, to),
        }
    }

    fn round_and_saturate(&mut self, input: &Elements, kind: FloatKind, to: ScalarType) -> Fallible<Elements> {
        let (cast, (least, greatest)) = match is_unsigned(self.result_type().element()) {
            true => (Cast::FPToUI, (0, -1)),
            false => (Cast::FPToSI, limits(to.width())),
        };
        let rounded = self.apply(ScalarOp::FloatUnary(FloatUnary::RoundEven, kind), &[input])?;
        let mut result = self.convert_by(cast, &rounded, to)?;
        // The conversion gives poison where the result saturates.
        for (position, float) in rounded.data.iter().enumerate() {
            if result.data.get(position).is_poison() && !float.is_poison() {
                let value = kind.to_f64(float.bits);
                require(!value.is_nan(), "NaN is converted to an integer")?;
                result
                    .data
                    .set(position, Scalar::index(if value < 0.0 { least } else { greatest }).with_flags(float.flags()));
            }
        }
        Ok(result)
    }
}
