//! Draws constants, with a bias towards the values on which rewrites match or go wrong.

use loopcheck_interp::Scalar;
use loopcheck_ir::{Attr, FloatKind, OpKind, OpState, Type, ValueId};
use rand::Rng;

use super::Generator;
use crate::range::{INPUTS, Interval};

fn awkward_integer(width: u32, random: u64) -> i64 {
    let (lowest, rest) = (i64::MIN >> (64 - width), random >> 8);
    let near = [0, 0, -1, 1][rest as usize % 4];
    match random % 16 {
        0..3 => [0, 1, -1, 2][rest as usize % 4],
        3 | 4 => lowest,
        5 => !lowest,
        6 => [lowest + 1, !lowest - 1, -2, i64::from(width), i64::from(width) - 1][rest as usize % 5],
        // The ends of the narrower types, read as signed and as unsigned.
        7..10 => (1 << [7, 8, 15, 16, 31, 32][(rest >> 2) as usize % 6]) * [1, 1, -1][(rest >> 8) as usize % 3] + near,
        10 | 11 => (1i64 << ((rest >> 2) % u64::from(width))).wrapping_add(near),
        12 => (rest % 33) as i64 - 16,
        _ => random.rotate_right(17) as i64,
    }
}

fn awkward_float(kind: FloatKind, random: u64) -> Scalar {
    let (rest, mantissa) = (random >> 8, kind.mantissa_bits());
    let magnitude = match random % 16 {
        0..3 => 0.0,
        3 | 4 => 1.0,
        5 => f64::INFINITY,
        6 => return Scalar::float(f64::NAN, kind),
        7 | 8 => [0.5, 1.5, 2.5, 2.0, 3.0, 0.25][rest as usize % 6],
        // The least denormal, the least normal, the greatest finite value, and the value just below a half.
        9 => kind.to_f64([1, kind.smallest_normal(), kind.largest(), kind.round(0.5) - 1][rest as usize % 4]),
        // From here on every float is whole, and past the others an integer overflows.
        10 => f64::from([mantissa, mantissa + 1, 31, 32, 63][rest as usize % 5]).exp2() + (rest >> 4 & 1) as f64,
        11 => ((rest % 200) as f64 - 100.0).exp2(),
        12 => (rest % 1000) as f64 / 1000.0,
        _ => (rest % 100_000) as f64 / 7001.0,
    };
    Scalar::float(if random >> 4 & 3 == 0 || random >> 4 & 7 == 1 { -magnitude } else { magnitude }, kind)
}

/// The awkward value of `element` that the number `random` stands for.
pub(super) fn awkward(element: Type, random: u64) -> Scalar {
    let width = element.int_width().unwrap_or(64);
    match element.float_kind() {
        Some(kind) => awkward_float(kind, random),
        None => Scalar::int(awkward_integer(width, random), width),
    }
}

pub(super) fn whole(element: Type, value: i64) -> Scalar {
    match element.float_kind() {
        Some(kind) => Scalar::float(value as f64, kind),
        None => Scalar::int(value, element.int_width().unwrap_or(64)),
    }
}

/// The least interval that holds `cells`.
pub(super) fn interval_of(cells: impl Iterator<Item = i64>, element: Type) -> Interval {
    let interval = cells.map(Interval::exact).reduce(Interval::union).unwrap_or(Interval::exact(0));
    if element.float_kind().is_some() && interval.as_exact().is_none() { Interval::of(element) } else { interval }
}

impl Generator<'_, '_> {
    /// A constant whose elements are `cells`, or all the one cell. `ty` must have a static shape.
    pub fn constant_of(&mut self, ty: Type, cells: &[Scalar]) -> ValueId {
        let value = match ty {
            Type::Float(kind) => Attr::Float(cells[0].bits(), kind),
            _ if ty.is_scalar() => Attr::Int(cells[0].signed(), ty),
            _ => Attr::dense(ty, cells.iter().map(|cell| cell.bits()).collect()),
        };
        let constant = if self.hoists_constants { self.hoisted_constant(value) } else { self.constant(value) };
        if !ty.is_scalar() {
            self.set_range(constant, [interval_of(cells.iter().map(|cell| cell.signed()), ty.scalar()); INPUTS]);
        }
        constant
    }

    fn hoisted_constant(&mut self, value: Attr) -> ValueId {
        let known = self.constants.iter().copied().find(|&known| self.constant_attr(known) == Some(&value));
        known.unwrap_or_else(|| {
            let start = self.start_of(self.body(self.entry.0));
            let constant = self.at(start).constant(value);
            self.constants.push(constant);
            constant
        })
    }

    /// A constant whose elements all have this whole value.
    pub fn number(&mut self, value: i64, ty: Type) -> ValueId {
        self.constant_of(ty, &[whole(ty.scalar(), value)])
    }

    pub fn index(&mut self, value: i64) -> ValueId {
        self.number(value, Type::Index)
    }

    pub fn draw_scalar(&mut self, element: Type) -> Scalar {
        match self.wants(|odds| odds.awkward_constant) {
            true => awkward(element, self.data.next_u64()),
            false => whole(element, self.pick(&[1, 2, 3, 7, -3, 0, -1, 4, 5])),
        }
    }

    /// Any constant of the type, which must have a static shape.
    pub fn draw_constant(&mut self, ty: Type) -> ValueId {
        let count = ty.shape().map_or(1, |shape| shape.iter().product::<i64>());
        let count = if (2..=64).contains(&count) && !ty.is_scalable() && self.chance(50) { count } else { 1 };
        let cells: smallvec::SmallVec<[Scalar; 1]> = (0..count).map(|_| self.draw_scalar(ty.scalar())).collect();
        if ty == Type::Index && self.odds.awkward_input > 0 && self.chance(30) && self.has(OpKind::IndexConstant) {
            let state = OpState::new(OpKind::IndexConstant).attr("value", Attr::index(cells[0].signed()));
            let constant = self.value(state.result(ty));
            return self.with_range(constant, [Interval::exact(cells[0].signed()); INPUTS]);
        }
        self.constant_of(ty, &cells)
    }
}
