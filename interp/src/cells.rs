//! Test data for the cells of buffers and for scalar arguments.
//!
//! Each is distinct from every other in the same input, as far as its type allows, and they follow no line:
//! an averaging stencil leaves a linear ramp as it is. Floats are small multiples of one power of two, so
//! that their sums are exact in any order.

use loopcheck_ir::{FloatKind, Type};

use crate::{Array, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Style {
    /// Whole numbers of both signs, without 0.
    Signed,
    /// Floats between 0 and 1, which long products do not overflow on. Integers are positive.
    Fractions,
    /// Fractions with a heavy diagonal, which factorisations and triangular solvers stay finite on.
    Dominant,
    /// 0 to 3: many equal values, and cells that can serve as subscripts.
    Tiny,
    /// A number and its two neighbours, for code that compares with it.
    Around(i64),
    /// All -inf, or the smallest integer.
    Lowest,
    Highest,
    /// All NaN, or -1.
    NotANumber,
}

/// Gives the values of a permutation of the numbers below a power of two.
pub struct Cells {
    style: Style,
    bits: u32,
    next: u64,
}

impl Cells {
    /// `count` is the number of values that must be distinct.
    pub fn new(style: Style, count: usize, seed: u64) -> Self {
        let bits = count.next_power_of_two().trailing_zeros().max(4);
        Self { style, bits, next: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32 }
    }

    #[inline]
    fn number(&mut self) -> i64 {
        // Multiplying by an odd number and folding the high half onto the low one can both be undone.
        let mask = (1 << self.bits) - 1;
        self.next += 1;
        let scattered = self.next.wrapping_mul(0x2545_f491) & mask;
        ((scattered ^ scattered >> (self.bits / 2)).wrapping_mul(0x6c07_8965) & mask) as i64
    }

    pub fn scalar(&mut self, ty: Type) -> Scalar {
        self.styled(ty, self.style)
    }

    #[inline(always)]
    fn styled(&mut self, ty: Type, style: Style) -> Scalar {
        // Narrow floats hold few whole numbers, and fewer of their sums.
        let bits = match ty.float_kind().map(FloatKind::width) {
            Some(..=8) => 3,
            Some(..32) => 4,
            _ => self.bits,
        };
        let number = self.number() >> (self.bits - bits);
        let whole = match style {
            Style::Signed if number & 3 == 0 => -number - 1,
            Style::Tiny => number >> (bits - 2),
            Style::Around(middle) => middle.saturating_add(number % 3 - 1),
            Style::Lowest | Style::Highest | Style::NotANumber => return self.extreme(ty),
            _ => number + 1,
        };
        match (ty, style) {
            (Type::Float(kind), Style::Signed | Style::Tiny | Style::Around(_)) => Scalar::float(whole as f64, kind),
            (Type::Float(kind), _) => Scalar::float(whole as f64 / (1u64 << bits) as f64, kind),
            _ => Scalar::int(whole, ty.int_width().unwrap_or(64)),
        }
    }

    #[cold]
    fn extreme(&self, ty: Type) -> Scalar {
        // Near the ends of `index`, any rewriting of a bound overflows.
        let smallest = if ty == Type::Index { -1 << 20 } else { i64::MIN >> (64 - ty.int_width().unwrap_or(64)) };
        let kind = ty.float_kind().unwrap_or(FloatKind::F64);
        let (float, int) = match self.style {
            Style::Lowest => (kind.lowest(), smallest),
            Style::Highest => (kind.highest(), !smallest),
            _ => (f64::NAN, -1),
        };
        ty.float_kind().map_or(Scalar::index(int), |kind| Scalar::float(float, kind))
    }

    pub fn array(&mut self, shape: &[usize], element: Type) -> Array {
        let count = 0..shape.iter().product::<usize>();
        // Campaigns make many cells of these kinds. With the kind a constant, its choices compile away.
        let cells = match (element, self.style) {
            (Type::I32, Style::Signed) => count.map(|_| self.styled(Type::I32, Style::Signed)).collect(),
            (Type::I64 | Type::Index, Style::Signed) => count.map(|_| self.styled(Type::I64, Style::Signed)).collect(),
            (Type::F32, Style::Signed) => count.map(|_| self.styled(Type::F32, Style::Signed)).collect(),
            (Type::F64, Style::Signed) => count.map(|_| self.styled(Type::F64, Style::Signed)).collect(),
            _ => count.map(|_| self.scalar(element)).collect(),
        };
        let mut array = Array::from_shape_vec(shape, cells).expect("one value for each cell");
        if let (Style::Dominant, Type::Float(kind), [_, _, ..]) = (self.style, element, shape) {
            let weight = shape.iter().max().map_or(1, |size| size.next_power_of_two()) as f64;
            array.diag_mut().mapv_inplace(|cell| Scalar::float(kind.to_f64(cell.bits()) + weight, kind));
        }
        array
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_cell_is_distinct() {
        for (style, ty) in [(Style::Signed, Type::I32), (Style::Signed, Type::F32), (Style::Fractions, Type::F64)] {
            for count in [1, 16, 17, 1000, 4096] {
                let cells = Cells::new(style, count, 7).array(&[count], ty);
                assert_eq!(cells.iter().map(|cell| cell.bits()).collect::<HashSet<_>>().len(), count);
            }
        }
    }
}
