//! Evaluates the indices of a nest for one execution, and checks that all its accesses are in bounds.

use std::ops::RangeInclusive;

use super::form::{Access, Extent, Index, MAX_LOOPS, Nest, Operand};
use crate::Scalar;
use crate::machine::Frame;
use crate::shape::span;

/// One number for each loop.
pub(super) type PerLoop = [i64; MAX_LOOPS];

/// A number that is linear in the loops: an index, or a position in an array.
#[derive(Clone, Copy, Default)]
pub(super) struct Linear {
    pub first: i64,
    pub strides: PerLoop,
}

impl Linear {
    fn constant(first: i64) -> Self {
        Self { first, ..Self::default() }
    }

    fn along(level: usize, first: i64, stride: i64) -> Self {
        let mut linear = Self::constant(first);
        linear.strides[level] = stride;
        linear
    }

    fn zip(&self, other: &Self, depth: usize, combine: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let mut result = Self::constant(combine(self.first, other.first)?);
        for level in 0..depth.min(MAX_LOOPS) {
            result.strides[level] = combine(self.strides[level], other.strides[level])?;
        }
        Some(result)
    }

    #[inline(always)]
    pub fn at(&self, point: &[i64]) -> i64 {
        point
            .iter()
            .zip(&self.strides)
            .fold(self.first, |at, (&step, &stride)| at.wrapping_add(step.wrapping_mul(stride)))
    }
}

/// Where one execution of a nest reads and writes.
#[derive(Default)]
pub(super) struct Places {
    all_sizes: PerLoop,
    depth: usize,
    pub indices: Vec<Linear>,
    /// The least and greatest value of each index.
    ranges: Vec<RangeInclusive<i64>>,
    /// The positions of each access.
    pub accesses: Vec<Linear>,
}

fn dimension(frame: &Frame, operand: Operand, dimension: usize) -> Option<i64> {
    match operand {
        Operand::Buffer(reg) => Some(frame.views[reg as usize].dims().get(dimension)?.size),
        Operand::Array(reg) => frame.array(reg).shape.get(dimension).copied(),
        _ => None,
    }
}

impl Places {
    /// The number of iterations of each loop. None is 0.
    #[inline(always)]
    pub fn sizes(&self) -> &[i64] {
        &self.all_sizes[..self.depth]
    }

    /// Finds the sizes. Returns `None` if a loop is empty, or if the plain path would report something.
    pub fn measure(&mut self, nest: &Nest, frame: &Frame) -> Option<()> {
        let (depth, indices) = (nest.levels.len(), &mut self.indices);
        indices.clear();
        for &index in &nest.indices {
            indices.push(match index {
                Index::Constant(value) => Linear::constant(value),
                Index::Register(reg) => {
                    Linear::constant(Some(frame.scalars[reg as usize]).filter(|it| it.tag == 0)?.signed())
                }
                Index::Loop(level) => Linear::along(level, 0, 1),
                Index::InductionVariable { level, lower, step } => {
                    Linear::along(level, indices[lower].first, indices[step].first)
                }
                Index::Add(a, b) => indices[a].zip(&indices[b], depth, i64::checked_add)?,
                Index::Sub(a, b) => indices[a].zip(&indices[b], depth, i64::checked_sub)?,
                Index::Mul(a, b) => indices[a].zip(&indices[a], depth, |it, _| it.checked_mul(indices[b].first))?,
                Index::Invariant(op, a, b) => {
                    let (a, b) = (Scalar::index(indices[a].first), Scalar::index(indices[b].first));
                    Linear::constant(op.apply([a, b, b]).ok().filter(|it| it.tag == 0)?.signed())
                }
            });
        }
        self.depth = depth;
        for (size, level) in self.all_sizes.iter_mut().zip(&nest.levels) {
            *size = match level.extent {
                Extent::Index(index) => indices[index].first,
                Extent::Dimension(operand, at) => dimension(frame, operand, at)?,
                Extent::Trips { lower, upper, step } => {
                    trips(indices[lower].first, indices[upper].first, indices[step].first)?
                }
            };
            (*size > 0).then_some(())?;
        }
        let fits = |&(operand, at, level): &(Operand, usize, usize)| {
            dimension(frame, operand, at) == Some(self.all_sizes[level])
        };
        nest.dimensions.iter().all(fits).then_some(())
    }

    /// Finds the positions of the accesses. Returns `None` if an index overflows or a subscript is out of bounds.
    pub fn locate(&mut self, nest: &Nest, frame: &Frame) -> Option<()> {
        let sizes = &self.all_sizes[..self.depth];
        self.ranges.clear();
        for (index, linear) in nest.indices.iter().zip(&self.indices) {
            self.ranges.push(match *index {
                Index::Constant(_) | Index::Register(_) | Index::Invariant(..) => linear.first..=linear.first,
                Index::Loop(level) => 0..=sizes[level] - 1,
                _ => span(linear.first, sizes, &linear.strides)?,
            });
        }
        self.accesses.clear();
        for access in &nest.accesses {
            self.accesses.push(self.positions(access, frame)?);
        }
        Some(())
    }

    #[inline(always)]
    fn positions(&self, access: &Access, frame: &Frame) -> Option<Linear> {
        let mut positions = Linear::default();
        let mut add = |index: usize, size: i64, stride: i64| {
            let (range, subscript) = (&self.ranges[index], &self.indices[index]);
            positions.first = positions.first.wrapping_add(subscript.first.wrapping_mul(stride));
            for (to, step) in positions.strides.iter_mut().zip(&subscript.strides).take(self.depth) {
                *to = to.wrapping_add(step.wrapping_mul(stride));
            }
            (*range.start() >= 0 && *range.end() < size).then_some(())
        };
        let shape = match access.operand {
            Operand::Buffer(reg) => {
                let view = &frame.views[reg as usize];
                (view.dims().len() == access.subscripts.len()).then_some(())?;
                access
                    .subscripts
                    .iter()
                    .zip(view.dims())
                    .try_for_each(|(&index, it)| add(index, it.size, it.stride))?;
                return Some(Linear { first: positions.first.wrapping_add(view.offset), ..positions });
            }
            Operand::Array(reg) => &frame.array(reg).shape,
            Operand::New => self.sizes(),
            Operand::Scalar(_) | Operand::Constant(_) => &[],
        };
        (shape.len() == access.subscripts.len()).then_some(())?;
        let row_major = |stride: i64, (&index, &size)| add(index, size, stride).and(stride.checked_mul(size));
        access.subscripts.iter().zip(shape).rev().try_fold(1, row_major)?;
        Some(positions)
    }
}

/// The iterations of a `for` loop. Returns `None` if it has none, or if its induction variable overflows.
fn trips(lower: i64, upper: i64, step: i64) -> Option<i64> {
    let distance = upper.checked_sub(lower).filter(|&distance| distance > 0 && step > 0)?;
    let trips = if step == 1 { distance } else { (distance - 1) / step + 1 };
    trips.checked_mul(step)?.checked_add(lower).map(|_| trips)
}
