//! Copies between two arrays that are each addressed by strides. Slices, transposes, broadcasts and transfers are all
//! such copies.

use smallvec::SmallVec;

use super::DenseArray;

/// One loop of a walk, with how far each step moves in the destination and in the source.
#[derive(Clone, Copy, Debug)]
struct Axis {
    size: usize,
    to: isize,
    from: isize,
}

const ONCE: Axis = Axis { size: 1, to: 1, from: 1 };

/// A nest of loops over two arrays. Loops of one step are dropped, and those that continue each other are merged.
#[derive(Clone, Debug)]
pub(crate) struct Walk {
    /// The innermost two loops.
    row: Axis,
    rows: Axis,
    /// The others, from the inside out.
    outer: SmallVec<[Axis; 2]>,
}

impl Walk {
    /// Each item is the size of a loop and its strides in the destination and the source. The innermost comes first.
    #[inline(always)]
    pub fn from_innermost(loops: impl IntoIterator<Item = (i64, i64, i64)>) -> Self {
        let (mut walk, mut count) = (Self { row: ONCE, rows: ONCE, outer: SmallVec::new() }, 0);
        for (size, to, from) in loops.into_iter().filter(|&(size, ..)| size != 1) {
            if size <= 0 {
                return Self { row: ONCE, rows: Axis { size: 0, ..ONCE }, outer: SmallVec::new() };
            }
            let axis = Axis { size: size as usize, to: to as isize, from: from as isize };
            let last = walk.outer.last_mut().unwrap_or(if count < 2 { &mut walk.row } else { &mut walk.rows });
            let after = |stride: isize| stride.wrapping_mul(last.size as isize);
            if count > 0 && (axis.to, axis.from) == (after(last.to), after(last.from)) {
                last.size *= axis.size;
                continue;
            }
            match count {
                0 => walk.row = axis,
                1 => walk.rows = axis,
                _ => walk.outer.push(axis),
            }
            count += 1;
        }
        walk
    }

    /// From an array with `strides` to a row-major one of shape `sizes`.
    #[inline]
    pub fn gather(sizes: &[i64], strides: &[i64]) -> Self {
        let mut dense = 1i64;
        Self::from_innermost(sizes.iter().zip(strides).rev().map(|(&size, &stride)| {
            let after = dense.wrapping_mul(size);
            (size, std::mem::replace(&mut dense, after), stride)
        }))
    }

    /// From a row-major array of shape `sizes` to one with `strides`.
    #[inline]
    pub fn scatter(sizes: &[i64], strides: &[i64]) -> Self {
        Self::gather(sizes, strides).reversed()
    }

    /// `length` consecutive positions on both sides.
    pub fn consecutive(length: usize) -> Self {
        Self::from_innermost([(length as i64, 1, 1)])
    }

    /// The walk with the destination and the source exchanged.
    #[inline]
    pub fn reversed(mut self) -> Self {
        for axis in [&mut self.row, &mut self.rows].into_iter().chain(&mut self.outer) {
            std::mem::swap(&mut axis.to, &mut axis.from);
        }
        self
    }

    #[inline(always)]
    pub fn is_consecutive(&self) -> bool {
        self.rows.size == 1 && (self.row.to, self.row.from) == (1, 1)
    }

    /// The number of steps in a row, and their stride in the source.
    pub fn source_row(&self) -> (usize, isize) {
        (self.row.size, self.row.from)
    }

    /// Calls `visit` with the first position of each row, in the destination and in the source.
    #[inline(always)]
    pub fn for_each_row(&self, mut to: usize, mut from: usize, mut visit: impl FnMut(usize, usize)) {
        let outer = &self.outer[..];
        let mut steps = SmallVec::<[usize; 8]>::new();
        loop {
            let (mut row_to, mut row_from) = (to, from);
            for _ in 0..self.rows.size {
                visit(row_to, row_from);
                row_to = row_to.wrapping_add_signed(self.rows.to);
                row_from = row_from.wrapping_add_signed(self.rows.from);
            }
            if outer.is_empty() || !advance(outer, &mut steps, &mut to, &mut from) {
                return;
            }
        }
    }

    /// Calls `visit` with each position in the destination and in the source, in order.
    #[inline(always)]
    pub fn for_each(&self, to: usize, from: usize, mut visit: impl FnMut(usize, usize)) {
        let row = self.row;
        self.for_each_row(to, from, |mut to, mut from| {
            for _ in 0..row.size {
                visit(to, from);
                (to, from) = (to.wrapping_add_signed(row.to), from.wrapping_add_signed(row.from));
            }
        });
    }

    fn copy<T: Copy>(&self, destination: &mut [T], to: usize, source: &[T], from: usize) {
        let length = self.row.size;
        // A row of a constant length is a few moves, and any other a call.
        macro_rules! by_length {
            ($($length:literal)*, |$count:ident, $to:ident, $from:ident| $row:expr) => {
                match length {
                    $($length => self.for_each_row(to, from, |$to, $from| { let $count = $length; $row }),)*
                    $count => self.for_each_row(to, from, |$to, $from| $row),
                }
            };
        }
        match (self.row.to, self.row.from) {
            (1, 1) => by_length!(1 4 8 16, |count, to, from| {
                destination[to..][..count].copy_from_slice(&source[from..][..count])
            }),
            (1, 0) => by_length!(4 8 16, |count, to, from| destination[to..][..count].fill(source[from])),
            _ => self.for_each(to, from, |to, from| destination[to] = source[from]),
        }
    }
}

/// Steps the outer loops of a walk, and returns false if they have ended.
#[inline(never)]
fn advance(outer: &[Axis], steps: &mut SmallVec<[usize; 8]>, to: &mut usize, from: &mut usize) -> bool {
    if steps.is_empty() {
        steps.resize(outer.len(), 0);
    }
    for (step, axis) in steps.iter_mut().zip(outer) {
        let distance = if *step + 1 < axis.size { 1 } else { -(*step as isize) };
        *step = step.wrapping_add_signed(distance);
        *to = to.wrapping_add_signed(distance.wrapping_mul(axis.to));
        *from = from.wrapping_add_signed(distance.wrapping_mul(axis.from));
        if distance == 1 {
            return true;
        }
    }
    false
}

impl DenseArray {
    /// Copies scalars of the same type from `source`. The walk starts at `to` and `from`, and must stay in both arrays.
    #[inline(always)]
    pub fn copy(&mut self, to: usize, source: &Self, from: usize, walk: &Walk) {
        if walk.is_consecutive() && !self.has_tags() && !source.has_tags() {
            let size = self.scalar_size();
            let length = walk.row.size * size;
            return self.bytes[to * size..][..length].copy_from_slice(&source.bytes[from * size..][..length]);
        }
        self.copy_rows(to, source, from, walk);
    }

    /// Becomes a copy of `source`, which has the same type.
    #[inline(always)]
    pub fn assign(&mut self, source: &Self) {
        if source.has_tags() {
            return *self = source.clone();
        }
        self.reset(source.len());
        self.bytes.copy_from_slice(&source.bytes);
    }

    #[inline(never)]
    fn copy_rows(&mut self, to: usize, source: &Self, from: usize, walk: &Walk) {
        let (ours, theirs) = (&mut self.bytes[..], &source.bytes[..]);
        match self.size {
            4 => walk.copy::<[u8; 4]>(ours.as_chunks_mut().0, to, theirs.as_chunks().0, from),
            8 => walk.copy::<[u8; 8]>(ours.as_chunks_mut().0, to, theirs.as_chunks().0, from),
            2 => walk.copy::<[u8; 2]>(ours.as_chunks_mut().0, to, theirs.as_chunks().0, from),
            _ => walk.copy(ours, to, theirs, from),
        }
        if self.has_tags() || source.has_tags() {
            self.copy_tags(to, source, from, walk);
        }
    }

    #[inline(never)]
    fn copy_tags(&mut self, to: usize, source: &Self, from: usize, walk: &Walk) {
        let length = self.len();
        if source.flagged == 0 && self.flagged != 0 {
            let mut cleared = 0;
            walk.for_each(to, from, |to, _| cleared += usize::from(std::mem::take(&mut self.flags[to]) != 0));
            self.flagged -= cleared;
        } else if source.flagged != 0 {
            self.flags.resize(length, 0);
            let mut flagged = self.flagged;
            walk.for_each(to, from, |to, from| {
                let old = std::mem::replace(&mut self.flags[to], source.flags[from]);
                flagged = flagged + usize::from(source.flags[from] != 0) - usize::from(old != 0);
            });
            self.flagged = flagged;
        }
        if !source.residues.is_empty() {
            self.residues.resize(length, 0);
            walk.copy::<[u64; 1]>(self.residues.as_chunks_mut().0, to, source.residues.as_chunks().0, from);
        } else if !self.residues.is_empty() {
            walk.for_each(to, from, |to, _| self.residues[to] = 0);
        }
    }

    /// Becomes the `length` scalars that `walk` takes from `source`.
    #[inline(always)]
    pub fn gather(&mut self, length: usize, source: &Self, from: usize, walk: &Walk) {
        self.reset(length);
        self.copy(0, source, from, walk);
    }

    /// Becomes the `length` indices that `walk` passes in its source, starting at `from`.
    pub fn count(&mut self, length: usize, from: i64, walk: &Walk) {
        self.reset(length);
        let indices = self.bytes.as_chunks_mut().0;
        walk.for_each(0, from as usize, |to, index| indices[to] = (index as u64).to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Dimension;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Scalar;
    use crate::scalar::ScalarType;

    const LENGTH: usize = 1200;

    fn scalars(width: u8, tags: u64) -> Vec<Scalar> {
        let tag = |at: u64| if at.is_multiple_of(3) { tags } else { 0 };
        (0..LENGTH as u64).map(|at| Scalar { tag: tag(at), ..Scalar::int(at as i64 * 77, width.into()) }).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_copy_does_what_a_nest_of_loops_does(
            loops in prop::collection::vec((prop::sample::select(&[0, 1, 2, 2, 3, 4, 8, 16][..]), -2..5i64, -2..5i64), 0..5),
            width in prop::sample::select(&[1u8, 8, 13, 32, 64][..]),
            tags in prop::array::uniform2(prop::sample::select(&[0, 0, 1, 0x500, 0x702][..])),
        ) {
            let (mut expected, source) = (scalars(width, tags[0]), scalars(width, tags[1]));
            let mut array = DenseArray::of(ScalarType::Int(width), &expected);
            let walk = Walk::from_innermost(loops.iter().copied().rev());
            array.copy(500, &DenseArray::of(ScalarType::Int(width), &source), 601, &walk);
            for index in ndarray::indices(Vec::from_iter(loops.iter().map(|it| it.0 as usize))) {
                let along = |at: (i64, i64), (&step, it): (&usize, &(i64, i64, i64))| (at.0 + step as i64 * it.1, at.1 + step as i64 * it.2);
                let (to, from) = index.slice().iter().zip(&loops).fold((500, 601), along);
                expected[to as usize] = source[from as usize];
            }
            prop_assert_eq!(array.flagged, expected.iter().filter(|it| it.flags() != 0).count());
            prop_assert_eq!(array.to_vec(), expected);
        }
    }
}
