//! Runs the elementwise `tosa` ops for quantized arithmetic: those with a zero point, a scale or a table.

use loopcheck_ir::Type;
use loopcheck_ir::dialect::math::FloatUnary;

use super::operands::{TosaOp, limits};
use crate::Scalar;
use crate::fault::{Fallible, require, unsupported};
use crate::memory::Memory;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Elements, require_shape};

/// It is UB unless `value` fits a signed integer of this width.
fn fitting(value: i128, width: u32) -> Fallible<i64> {
    let (least, greatest) = limits(width);
    require((least.into()..=greatest.into()).contains(&value), "the result overflows").map(|()| value as i64)
}

/// `value * multiplier / 2^shift` in 32 bits, with halves rounded up. Without a shift the product wraps. Double rounding
/// first rounds to a multiple of 2^31.
fn shifted_product(value: i64, multiplier: i64, shift: i64, rounds_twice: bool) -> Fallible<i64> {
    require((0..64).contains(&shift), "the shift is not between 0 and 63")?;
    if shift == 0 {
        return Ok(value.wrapping_mul(multiplier));
    }
    let first_rounding = i128::from(rounds_twice && shift > 31) * if value < 0 { -(1 << 30) } else { 1 << 30 };
    fitting((i128::from(value) * i128::from(multiplier) + first_rounding + (1 << (shift - 1))) >> shift, 32)
}

/// As [`shifted_product`], with the requirements for a scale.
fn scaled(value: i64, multiplier: i64, shift: i64, rounds_twice: bool) -> Fallible<i64> {
    require(multiplier >= 0, "the multiplier is negative")?;
    require((2..=62).contains(&shift), "the shift is not between 2 and 62")?;
    shifted_product(value, multiplier, shift, rounds_twice)
}

/// As [`scaled`], with the further requirement for a multiplier of 32 bits.
pub(super) fn scaled_32(value: i64, multiplier: i64, shift: i64, rounds_twice: bool) -> Fallible<i64> {
    let fits = !(2..=62).contains(&shift) || matches!(value >> (shift - 1), 0 | -1);
    require(fits, "the value has more bits than the shift")?;
    scaled(value, multiplier, shift, rounds_twice)
}

/// One side of a `tosa.rescale`.
struct Quantization {
    width: u8,
    is_unsigned: bool,
    zero_point: i64,
}

impl Quantization {
    fn read(&self, bits: i64) -> i64 {
        if self.is_unsigned { Scalar::index(bits).unsigned(self.width.into()) as i64 } else { bits }
    }

    fn saturate(&self, value: i64) -> i64 {
        let (least, greatest) = if self.is_unsigned { (0, self.read(-1)) } else { limits(self.width.into()) };
        value.clamp(least, greatest)
    }
}

impl<M: Memory> TosaOp<'_, '_, M> {
    pub fn mul(&mut self) -> Fallible<Elements> {
        let ([lhs, rhs], to) = (&self.broadcast_operands()?, self.result_num());
        let shift = self.single(2)?.defined_int("the shift")?;
        if shift != 0 {
            require([self.num(0), to] == [ScalarType::Int(32); 2], "only a product of i32 may be shifted")?;
            return self.map_ints([lhs, rhs], 32, |[lhs, rhs]| shifted_product(lhs, rhs, shift, false));
        }
        if to == self.num(0) {
            return self.apply(ScalarOp::multiplier(to), &[lhs, rhs]);
        }
        let (lhs, rhs) = (self.convert(lhs, to)?, self.convert(rhs, to)?);
        self.apply(ScalarOp::multiplier(to), &[&lhs, &rhs])
    }

    /// Integers are negated in 32 bits or more, so the narrower types saturate and the others may overflow.
    pub fn negate(&mut self) -> Fallible<Elements> {
        let (input, num) = (self.tensor(0), self.num(0));
        let offset = i128::from(self.zero_point(1, num)?) + i128::from(self.zero_point(2, num)?);
        match num {
            ScalarType::Float(kind) => self.apply(ScalarOp::FloatUnary(FloatUnary::NegF, kind), &[&input]),
            ScalarType::Int(width) => {
                let (least, greatest) = limits(width.into());
                let negated = |[value]: [i64; 1]| fitting(offset - i128::from(value), width.max(32).into());
                self.map_ints([&input], width, |value| Ok(negated(value)?.clamp(least, greatest)))
            }
        }
    }

    /// An `i8` selects one of 256 entries. An `i16` interpolates between two of 513, with 7 bits of fraction.
    pub fn table(&mut self) -> Fallible<Elements> {
        use ScalarType::Int;
        let (input, table, to) = (self.tensor(0), self.tensor(1), self.result_num());
        let length = match [self.num(0), self.num(1), to] {
            [Int(8), Int(8), Int(8)] => 256,
            [Int(16), Int(16), Int(32)] => 513,
            _ => return Err(self.unsupported_types()),
        };
        require(table.data.len() == length, "the table has the wrong length")?;
        self.machine.tabulate(&input.shape, to, |_, index| {
            let value = input.get(index)?.defined_int("a position in the table")?;
            if length == 256 {
                return Ok(table.data.get((value + 128) as usize));
            }
            let [base, next] = [256, 257].map(|middle| table.data.get(((value >> 7) + middle) as usize));
            let slope = next.signed() - base.signed();
            let result =
                Scalar::int((base.signed() << 7) + slope * (value & 127), 32).with_flags(base.flags() | next.flags());
            require(
                i16::try_from(slope).is_ok() || result.is_poison(),
                "two entries differ by more than an i16 holds",
            )?;
            Ok(result)
        })
    }

    fn rounds_twice(&self) -> Fallible<bool> {
        match self.keyword("rounding_mode") {
            "INEXACT_ROUND" => Err(unsupported("the rounding mode INEXACT_ROUND, which the implementation defines")),
            mode => Ok(mode == "DOUBLE_ROUND"),
        }
    }

    fn quantization(&self, ty: Type, flag: &str, zero_point: usize) -> Fallible<Quantization> {
        let width = self.int_width(ScalarType::stored(ty))?;
        let is_unsigned = self.int(flag) != 0;
        // Upstream's releases disagree on whether the type or the flag decides.
        if !is_unsigned && matches!(ty.element(), Type::UnsignedInt(_)) || width > 48 {
            return Err(self.unsupported_types());
        }
        require(!is_unsigned || width <= 16, "only 8 and 16 bits may be unsigned")?;
        let mut side = Quantization { width, is_unsigned, zero_point: 0 };
        side.zero_point =
            side.read(Scalar::int(self.single(zero_point)?.defined_int("a zero point")?, width.into()).signed());
        let is_allowed = width == 8 || side.zero_point == 0 || (width, side.zero_point) == (16, 32768);
        require(is_allowed, "this type may not have that zero point").map(|()| side)
    }

    pub fn rescale(&mut self) -> Fallible<Elements> {
        let from = self.quantization(self.operand_type(0), "input_unsigned", 3)?;
        let to = self.quantization(self.result_type(), "output_unsigned", 4)?;
        let (input, is_32, rounds_twice) = (self.tensor(0), self.int("scale32") != 0, self.rounds_twice()?);
        require(is_32 || !rounds_twice, "double rounding needs scale32")?;
        require(!is_32 || from.width <= 32, "scale32 needs an input of at most 32 bits")?;
        let channels = if self.int("per_channel") == 0 { 1 } else { input.shape.last().copied().unwrap_or(0) };
        let mut for_each_element = |position| {
            let list = self.tensor(position);
            require_shape(&list.shape, &[channels])?;
            if input.shape.is_empty() {
                self.strided(&list, 0, &[], &[]).map(Into::into)
            } else {
                self.broadcast(list, &input.shape)
            }
        };
        let (multipliers, shifts) = (for_each_element(1)?, for_each_element(2)?);
        let scale = if is_32 { scaled_32 } else { scaled };
        self.map_ints([&input, &multipliers, &shifts], to.width, |[value, multiplier, shift]| {
            let result = scale(from.read(value) - from.zero_point, multiplier, shift, rounds_twice)?;
            Ok(to.saturate(fitting((result + to.zero_point).into(), 32)?))
        })
    }

    /// The specification does not have this op. Upstream lowers `tosa.rescale` and `tosa.mul` to it, so it has only
    /// the requirements that they share.
    pub fn apply_scale(&mut self) -> Fallible<Elements> {
        let [values, multipliers, shifts] = [0, 1, 2].map(|position| self.tensor(position));
        require_shape(&multipliers.shape, &values.shape).and_then(|()| require_shape(&shifts.shape, &values.shape))?;
        let (rounds_twice, ScalarType::Int(32)) = (self.rounds_twice()?, self.result_num()) else {
            return Err(self.unsupported_types());
        };
        self.map_ints([&values, &multipliers, &shifts], 32, |[value, multiplier, shift]| {
            shifted_product(value, multiplier, shift, rounds_twice)
        })
    }
}
