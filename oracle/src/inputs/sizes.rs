//! The sizes of array arguments. Dynamic ones start small, and change for as long as they make the source undefined.

use loopcheck_interp::{BufferName, Ub};
use loopcheck_ir::{DYNAMIC, Type};

/// The cells of one input in all. Sizes that are static may go past it, up to the interpreter's limit.
const MAX_GROWN_CELLS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
struct Size {
    value: usize,
    is_free: bool,
}

/// By argument, with the dimensions of a memref's vector elements last. Empty for a scalar.
#[derive(Clone, PartialEq)]
pub(super) struct Sizes(Vec<Vec<Size>>);

impl Sizes {
    /// An unranked argument gets `rank` dimensions. `given` has the shapes that are not ours to choose.
    /// The dynamic dimensions take `starts` in turn.
    pub fn new(types: &[Type], given: &[Option<Vec<usize>>], starts: &[usize], rank: usize) -> Self {
        let mut starts = starts.iter().cycle();
        let mut size = |&size: &i64| match size {
            DYNAMIC => Size { value: starts.next().copied().unwrap_or(1), is_free: true },
            _ => Size { value: size as usize, is_free: false },
        };
        let shape = |(&ty, given): (&Type, &Option<Vec<usize>>)| match given {
            Some(shape) => shape.iter().map(|&value| Size { value, is_free: false }).collect(),
            None => declared_shape(ty, rank).iter().map(&mut size).collect(),
        };
        let mut sizes = Self(types.iter().zip(given).map(shape).collect());
        while sizes.cells() > MAX_GROWN_CELLS && sizes.change(|size| size.div_ceil(2)) {}
        sizes
    }

    pub fn of(&self, position: usize) -> Vec<usize> {
        self.0[position].iter().map(|size| size.value).collect()
    }

    pub fn dynamic(&self) -> Vec<usize> {
        self.0.iter().flatten().filter(|size| size.is_free).map(|size| size.value).collect()
    }

    pub fn cells(&self) -> usize {
        let cells = |shape: &Vec<Size>| shape.iter().fold(1usize, |cells, size| cells.saturating_mul(size.value));
        self.0.iter().map(cells).fold(0, usize::saturating_add)
    }

    /// Returns whether some size is now another.
    fn change(&mut self, new: impl Fn(usize) -> usize) -> bool {
        let free = self.0.iter_mut().flatten().filter(|size| size.is_free);
        let changed = free.filter(|size| new(size.value) != size.value);
        changed.map(|size| size.value = new(size.value)).count() > 0
    }

    /// Changes the sizes that may have caused `ub`. Returns whether there was one.
    pub fn adjust(&mut self, ub: &Ub) -> bool {
        let changed = match ub {
            Ub::OutOfBounds { index, .. } | Ub::ElementOutOfBounds { index, .. } if index.iter().any(|&at| at < 0) => {
                false
            }
            Ub::OutOfBounds { buffer: BufferName::Argument(position), index, shape }
                if self.0[*position]
                    .iter()
                    .take(shape.len())
                    .map(|size| size.value as i64)
                    .eq(shape.iter().copied()) =>
            {
                let short = self.0[*position]
                    .iter_mut()
                    .zip(index)
                    .filter(|(size, at)| size.is_free && **at as usize >= size.value);
                short.map(|(size, &at)| size.value = (at as usize + 1).max(size.value * 2)).count() > 0
            }
            // Seen through a view or a value, the fault names no dimension of an argument.
            Ub::OutOfBounds { .. }
            | Ub::OutsideAllocation(_)
            | Ub::ElementOutOfBounds { .. }
            | Ub::SliceOutOfBounds { .. } => self.change(|size| size * 2 + 1),
            Ub::ShapeMismatch(first, second) => {
                let unequal = first.iter().zip(second).filter(|(first, second)| first != second && **second >= 0);
                unequal.map(|(&first, &second)| self.equalise(first as usize, second as usize)).filter(|&it| it).count()
                    > 0
            }
            _ => false,
        };
        // Whatever else went wrong, the source may rely on some sizes being equal.
        let largest = self.dynamic().into_iter().max().unwrap_or(0);
        let is_about_sizes = matches!(ub, Ub::ShapeMismatch(..) | Ub::Precondition(..));
        (changed || is_about_sizes && self.change(|_| largest)) && self.cells() <= MAX_GROWN_CELLS
    }

    /// Makes every free size that is `first` or `second` the other, the larger if there is a choice.
    fn equalise(&mut self, first: usize, second: usize) -> bool {
        let (small, large) = (first.min(second), first.max(second));
        [(small, large), (large, small)]
            .into_iter()
            .any(|(from, to)| self.change(|size| if size == from { to } else { size }))
    }

    /// Gives the first argument whose shape is `found` the sizes in `expected`, leaving all others alone.
    /// Returns whether there was one.
    pub fn fit(&mut self, found: &[i64], expected: &[i64]) -> bool {
        let fits = |shape: &&mut Vec<Size>| {
            let agrees = |((size, &found), &expected): ((&Size, &i64), &i64)| {
                size.value as i64 == found && (size.is_free || expected < 0 || expected == found)
            };
            shape.len() == found.len()
                && found.len() == expected.len()
                && shape.iter().zip(found).zip(expected).all(agrees)
        };
        let Some(shape) = self.0.iter_mut().find(fits) else { return false };
        for (size, &expected) in shape.iter_mut().zip(expected).filter(|(_, expected)| **expected >= 0) {
            size.value = expected as usize;
        }
        self.cells() <= MAX_GROWN_CELLS
    }
}

/// With [`DYNAMIC`] for each free size.
pub(super) fn declared_shape(ty: Type, rank: usize) -> Vec<i64> {
    let is_array = matches!(ty, Type::MemRef(_) | Type::Tensor(_) | Type::Vector(_));
    let mut shape = ty.shape().map_or_else(|| vec![DYNAMIC; if is_array { rank } else { 0 }], <[i64]>::to_vec);
    shape.extend(ty.as_memref().and_then(|memref| memref.element.shape()).unwrap_or(&[]));
    shape.extend(ty.scalar().parts().map(|(_, count)| count as i64));
    shape
}
