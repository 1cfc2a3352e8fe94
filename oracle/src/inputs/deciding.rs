//! Inputs in which one cell stands out from all others.
//!
//! A maximum, a search or an `or` over many cells hardly depends on any one of them. A target that leaves a cell out is
//! only seen to do so when that cell decides the result.

use loopcheck_interp::{Array, Cells, Scalar, Style};
use loopcheck_ir::Type;

/// Every cell of an array up to this size gets its turn. In a larger one, the ends and some others do.
const SWEPT_CELLS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contrast {
    /// The cell is above all others, which differ among themselves.
    Highest,
    Lowest,
    /// The cell has the first value, and all others the second.
    Among(i64, i64),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct DecidingCell {
    pub argument: usize,
    /// In row-major order.
    pub cell: usize,
    pub contrast: Contrast,
}

/// `constants` are those that a search may look for.
pub(super) fn contrasts(constants: &[i64]) -> impl Iterator<Item = Contrast> {
    let searched = constants.iter().rev().filter(|it| it.abs() > 1).take(4).map(|&it| Contrast::Among(it, 1));
    let plain = [Contrast::Among(1, 0), Contrast::Among(0, -1), Contrast::Among(-1, 1), Contrast::Among(0, 1)];
    [Contrast::Highest, Contrast::Lowest].into_iter().chain(plain).chain(searched)
}

/// A few of `cells`: the last, the first, and others evenly spread.
pub(super) fn sample<T: Copy>(cells: &[T]) -> impl Iterator<Item = T> {
    let inner = cells.get(1..cells.len().saturating_sub(1)).unwrap_or(&[]);
    let ends = cells.last().into_iter().chain(cells.first().filter(|_| cells.len() > 1));
    ends.chain(inner.iter().rev().step_by(cells.len().div_ceil(SWEPT_CELLS).max(1))).copied()
}

impl DecidingCell {
    pub fn array(self, cells: &mut Cells, shape: &[usize], element: Type) -> Array {
        let number = |value: i64| match element.float_kind() {
            Some(kind) => Scalar::float(value as f64, kind),
            None => Scalar::int(value, element.int_width().unwrap_or(64)),
        };
        // Cells of the other style are fractions or positive integers. Infinities would drown a sum.
        let extreme = |style: Style, float: i64| match element {
            Type::Float(_) => number(float),
            _ => Cells::new(style, 1, 0).scalar(element),
        };
        let (mut array, value) = match self.contrast {
            Contrast::Highest => (cells.array(shape, element), extreme(Style::Highest, 1024)),
            Contrast::Lowest => (cells.array(shape, element), extreme(Style::Lowest, -1024)),
            Contrast::Among(value, others) => (Array::from_elem(shape, number(others)), number(value)),
        };
        if let Some(cell) = array.as_slice_mut().and_then(|cells| cells.get_mut(self.cell)) {
            *cell = value;
        }
        array
    }
}
