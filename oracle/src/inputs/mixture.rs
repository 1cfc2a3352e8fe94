//! Cells and scalars that mix ordinary values with those at which arithmetic has edge cases.
//!
//! Each argument gets a kind of ordinary value, and a share of special values at random cells. All arguments of one input
//! favour the same few special values, so that those also meet each other.

use loopcheck_interp::{Array, Cells, Scalar, Style};
use loopcheck_ir::{FloatKind, Type};

use super::constants::Constants;
use super::random::Random;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Floats {
    /// Values that round, overflow and underflow.
    Finite,
    /// NaN and infinities among values whose sums are exact. With large values beside them, the order of a sum would
    /// decide between an infinity and NaN.
    NonFinite,
}

#[derive(Clone, Copy)]
enum Ordinary {
    Styled(Style),
    /// Floats between -1 and 1, and integers of any size, with every bit random.
    AllBits,
    /// As `AllBits`, without negative values.
    Positive,
    /// Floats with any exponent, and integers with any number of leading zeros.
    AnyMagnitude,
    /// Floats from -8 to 8 in quarters, and small integers of both signs.
    Small,
    Negative,
}

/// Floats at which rounding, conversion to an integer or to a narrower float, or a mathematical function changes course.
const FLOAT_EDGES: &[f64] =
    &[0.0, 0.0, 0.0, 1.0, 1.0, 0.5, 0.5, 1.5, 2.0, 2.5, 0.1, 0.75, 3.0, 90.0, 128.0, 256.0, 720.0, 65504.0, 65520.0];

/// The widths at which an integer may have been cut, or a float runs out of digits.
const WIDTHS: &[u32] = &[7, 8, 11, 15, 16, 23, 24, 31, 31, 32, 32, 33, 52, 53, 63, 64];

pub(super) struct Mixture<'a> {
    random: Random,
    styled: [Cells; 3],
    constants: &'a Constants,
    floats: Floats,
    /// The seeds of the special values that this input favours.
    favoured: [u64; 3],
    /// Whether every argument gets many special values of all kinds, for a function that can only afford a few inputs.
    is_dense: bool,
    /// Whether every value is a constant of the programs, for code that asks for several of them at once.
    has_only_constants: bool,
}

impl<'a> Mixture<'a> {
    pub fn new(floats: Floats, is_dense: bool, constants: &'a Constants, cells: usize, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let styled = [Style::Signed, Style::Fractions, Style::Tiny].map(|style| Cells::new(style, cells, seed));
        let favoured = [(); 3].map(|()| random.bits());
        let has_only_constants = !is_dense && floats == Floats::Finite && random.one_in(8);
        Self { random, styled, constants, floats, favoured, is_dense, has_only_constants }
    }

    /// `is_large` allows an `index` to be 2^31 and more.
    pub fn scalar(&mut self, ty: Type, is_large: bool) -> Scalar {
        if let Some(constant) = self.constant(ty) {
            return constant;
        }
        let ordinary = self.choose_ordinary(ty);
        match self.random.below(4) {
            0 if !is_large => self.ordinary(ordinary, ty),
            0 | 1 => special(self.random.bits(), ty, self.floats, is_large, self.constants),
            _ => special(self.random.pick(&self.favoured), ty, self.floats, is_large, self.constants),
        }
    }

    pub fn array(&mut self, shape: &[usize], element: Type, is_large: bool) -> Array {
        let count: usize = shape.iter().product();
        if self.constant(element).is_some() {
            return Array::from_shape_simple_fn(shape, || self.constant(element).expect("there was one before"));
        }
        let ordinary = self.choose_ordinary(element);
        let mut cells: Vec<Scalar> = (0..count).map(|_| self.ordinary(ordinary, element)).collect();
        let seeds = match self.random.below(4) {
            choice if choice == 0 || self.is_dense => (0..count.min(256)).map(|_| self.random.bits()).collect(),
            choice => self.favoured[..choice].to_vec(),
        };
        let make = |&seed: &u64| special(seed, element, self.floats, is_large, self.constants);
        let specials: Vec<Scalar> = seeds.iter().map(make).collect();
        let share = if self.is_dense { 16 } else { self.random.pick(&[0, 0, 1, 2, 2, 8, usize::MAX, usize::MAX]) };
        match share {
            _ if count == 0 => {}
            0 => {}
            1 => cells.fill_with(|| self.random.pick(&specials)),
            _ => (0..count.div_ceil(share)).for_each(|_| cells[self.random.below(count)] = self.random.pick(&specials)),
        }
        Array::from_shape_vec(shape, cells).expect("one value for each cell")
    }

    fn constant(&mut self, ty: Type) -> Option<Scalar> {
        let mut choices = Digits(self.has_only_constants.then(|| self.random.bits())?);
        match ty {
            Type::Float(kind) => {
                let constant = choices.pick(&self.constants.floats)?;
                Some(Scalar::float(if constant.is_finite() { constant } else { 0.0 }, kind))
            }
            Type::Index => None,
            _ => Some(Scalar::int(choices.pick(&self.constants.integers)?, ty.int_width()?)),
        }
    }

    fn choose_ordinary(&mut self, ty: Type) -> Ordinary {
        use {Ordinary::*, Style::*};
        match (ty, self.floats) {
            // Such cells are often subscripts.
            (Type::Index, _) => self.random.pick(&[Styled(Tiny), Styled(Tiny), Styled(Fractions), Small]),
            (Type::Float(_), Floats::NonFinite) => self.random.pick(&[Styled(Signed), Styled(Tiny), Small, Negative]),
            _ if self.is_dense => AllBits,
            (Type::Float(_), _) => self.random.pick(&[AllBits, AllBits, Positive, AnyMagnitude, Small, Negative]),
            _ => self.random.pick(&[AllBits, AnyMagnitude, Small, Negative, Positive, Styled(Tiny), Styled(Signed)]),
        }
    }

    fn ordinary(&mut self, ordinary: Ordinary, ty: Type) -> Scalar {
        let bits = self.random.bits();
        let (fraction, small) = ((bits >> 11) as f64 / (1u64 << 53) as f64, (bits % 65) as i64 - 32);
        let width = ty.int_width().unwrap_or(64);
        let (float, int) = match ordinary {
            Ordinary::Styled(Style::Signed) => return self.styled[0].scalar(ty),
            Ordinary::Styled(Style::Fractions) => return self.styled[1].scalar(ty),
            Ordinary::Styled(_) => return self.styled[2].scalar(ty),
            Ordinary::AllBits => (2.0 * fraction - 1.0, bits as i64),
            Ordinary::Positive => (fraction * 16.0, (bits >> 1 >> (64 - width)) as i64),
            Ordinary::AnyMagnitude => {
                let range = ty.float_kind().map_or(64.0, |kind| kind.to_f64(kind.largest()).log2());
                let exponent = if range < 32.0 { small * range as i64 / 45 } else { small };
                ((2.0 * fraction - 1.0) * 2f64.powi(exponent as i32), bits as i64 >> (64 - width + bits as u32 % width))
            }
            Ordinary::Small => (small as f64 / 4.0, small / 4),
            Ordinary::Negative => (-(small.abs() + 1) as f64 / 4.0, -small.abs() - 1),
        };
        ty.float_kind().map_or_else(|| Scalar::int(int, width), |kind| Scalar::float(float, kind))
    }
}

/// The same seed gives the same value for every argument of one type.
fn special(seed: u64, ty: Type, floats: Floats, is_large: bool, constants: &Constants) -> Scalar {
    let mut choices = Digits(seed);
    match ty {
        Type::Float(kind) if floats == Floats::NonFinite => {
            let value = choices.pick(&[f64::NAN, f64::NAN, f64::INFINITY, f64::INFINITY, 0.0]).unwrap_or_default();
            Scalar::float(if choices.below(2) == 0 { value } else { -value }, kind)
        }
        Type::Float(kind) => finite_float(&mut choices, kind, constants),
        Type::Index => Scalar::index(index(&mut choices, is_large, constants)),
        _ => integer(&mut choices, ty.int_width().unwrap_or(64), constants),
    }
}

/// Takes choices from one random number.
struct Digits(u64);

impl Digits {
    fn below(&mut self, limit: usize) -> usize {
        let digit = self.0 % limit as u64;
        self.0 /= limit as u64;
        digit as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len().max(1))).copied()
    }

    /// -1, 0 or 1, and most often 0.
    fn nudge(&mut self) -> i64 {
        [0, 0, 1, -1][self.below(4)]
    }
}

fn finite_float(choices: &mut Digits, kind: FloatKind, constants: &Constants) -> Scalar {
    let (sign, largest, smallest_normal) = (kind.sign_bit(), kind.largest(), kind.smallest_normal());
    let limit = kind.to_f64(largest);
    let rounded =
        |value: Option<f64>| kind.round(value.filter(|it| it.is_finite()).unwrap_or(0.0).clamp(-limit, limit));
    // The pattern of a negative zero may be that of NaN.
    let signed = |magnitude, sign| {
        Scalar::from_bits(if magnitude > 0 || kind.has_negative_zero() { magnitude | sign } else { 0 })
    };
    let (bits, keeps_sign) = match choices.below(10) {
        0 | 1 => return signed(0, sign * choices.below(2) as u64),
        2 => (choices.pick(&[1, smallest_normal / 3, smallest_normal, largest, largest]).unwrap_or(1), false),
        3 => (rounded(choices.pick(WIDTHS).map(|width| 2f64.powi(width as i32))), false),
        4..=6 if !constants.floats.is_empty() => (rounded(choices.pick(&constants.floats)), choices.below(4) != 0),
        7 if !constants.integers.is_empty() => (rounded(choices.pick(&constants.integers).map(|it| it as f64)), true),
        _ => (rounded(choices.pick(FLOAT_EDGES)), false),
    };
    // Floats of one sign are ordered as their bits are, so this steps to a neighbour.
    let magnitude = (bits & !sign).saturating_add_signed(choices.nudge()).min(largest);
    signed(magnitude, if keeps_sign { bits & sign } else { sign * choices.below(2) as u64 })
}

fn integer(choices: &mut Digits, width: u32, constants: &Constants) -> Scalar {
    let smallest = i64::MIN >> (64 - width);
    let value = match choices.below(10) {
        0 | 1 => smallest,
        2 => !smallest,
        3 => choices.pick(&[0, 0, -1, 1, i64::from(width), smallest / -2]).unwrap_or(0),
        4 | 5 => {
            1i64.wrapping_shl(choices.pick(WIDTHS).unwrap_or(0) % width).wrapping_mul([1, 1, -1][choices.below(3)])
        }
        6 if !constants.floats.is_empty() => choices.pick(&constants.floats).unwrap_or(0.0) as i64,
        _ => choices.pick(&constants.integers).unwrap_or(0).wrapping_mul([1, 1, 1, -1, 2][choices.below(5)]),
    };
    Scalar::int(value.wrapping_add(choices.nudge()), width)
}

fn index(choices: &mut Digits, is_large: bool, constants: &Constants) -> i64 {
    let constant = choices.pick(&constants.indices).unwrap_or(0);
    let value = match choices.below(4) {
        0 if is_large => constant,
        _ if is_large => {
            let power = choices.pick(&[7, 8, 15, 16, 24, 31, 31, 32, 32]).unwrap_or(0);
            // A value that is cut to fewer bits then meets a constant.
            let low = if (0..1 << 20).contains(&constant) { constant } else { 0 };
            ((1 << power) + [0, 0, 5, 1000, low, low][choices.below(6)]) * [1, 1, 1, -1][choices.below(4)]
        }
        0 => choices.below(12) as i64 - 3,
        _ => constant.clamp(-4096, 4096) * [1, 1, 1, -1, 2][choices.below(5)],
    };
    value + choices.nudge()
}
