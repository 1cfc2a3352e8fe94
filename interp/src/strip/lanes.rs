//! Executes the steps of a strip on its columns. A column holds one value for each lane, that is, for each iteration in
//! the strip.
//!
//! Each step calls the function in `scalar` that defines its op.

use std::ops::{Index, IndexMut};

use loopcheck_ir::AffineOp;
use loopcheck_ir::FloatKind::{F32, F64};
use loopcheck_ir::dialect::arith::FloatBinary::{AddF, MulF};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};

use super::steps::{Column, Step, StepOp};
use crate::Scalar;
use crate::fault::Fallible;
use crate::memory::{Checked, StridedRange};
use crate::scalar::ScalarOp;
use crate::scalar::float::float_binary;
use crate::scalar::int::{IntFlags, affine_binary, affine_scaled_add, compare_ints, int_binary, select};

/// The number of iterations in a full strip.
pub(super) const LANES: usize = 128;
/// The most values that a loop body may have to run in strips.
pub(super) const COLUMNS: usize = 128;

/// One column. It has an extra entry for the value that is carried out of the last lane. The remaining padding keeps
/// columns from mapping to the same cache sets.
type Lanes = [u64; LANES + 8];

pub(super) struct Columns(Box<[Lanes; COLUMNS]>);

impl Index<Column> for Columns {
    type Output = Lanes;

    #[inline(always)]
    fn index(&self, column: Column) -> &Lanes {
        &self.0[usize::from(column) % COLUMNS]
    }
}

impl IndexMut<Column> for Columns {
    #[inline(always)]
    fn index_mut(&mut self, column: Column) -> &mut Lanes {
        &mut self.0[usize::from(column) % COLUMNS]
    }
}

/// Matches on `$work`, and in each arm expands `$run!` with a closure that computes that op from three operands. The
/// match is thus outside any loop in `$run!`. `$others` are the arms for loads, stores and carries.
macro_rules! with_function {
    ($work:expr, $run:ident, $($others:tt)*) => {{
        let int = |op, width: u8, a, b| int_binary(op, width.into(), IntFlags::NONE, a, b);
        match $work {
            StepOp::AddI(width) => $run!(|a, b, _| int(IntBinary::AddI, width, a, b)),
            StepOp::SubI(width) => $run!(|a, b, _| int(IntBinary::SubI, width, a, b)),
            StepOp::MulI(width) => $run!(|a, b, _| int(IntBinary::MulI, width, a, b)),
            StepOp::AndI => $run!(|a, b, _| int(IntBinary::AndI, 64, a, b)),
            StepOp::OrI => $run!(|a, b, _| int(IntBinary::OrI, 64, a, b)),
            StepOp::XOrI => $run!(|a, b, _| int(IntBinary::XOrI, 64, a, b)),
            StepOp::MinSI => $run!(|a, b, _| int(IntBinary::MinSI, 64, a, b)),
            StepOp::MaxSI => $run!(|a, b, _| int(IntBinary::MaxSI, 64, a, b)),
            StepOp::Less => $run!(|a, b, _| Ok(compare_ints(IntPredicate::Slt, a, b))),
            StepOp::Select => $run!(|a, b, c| Ok(select(a, b, c))),
            StepOp::Resize(width) => $run!(|a: Scalar, _, _| Ok(Scalar::int(a.signed(), width.into()))),
            StepOp::AddF32 => $run!(|a, b, _| Ok(float_binary(AddF, F32, a, b))),
            StepOp::MulF32 => $run!(|a, b, _| Ok(float_binary(MulF, F32, a, b))),
            StepOp::AddF64 => $run!(|a, b, _| Ok(float_binary(AddF, F64, a, b))),
            StepOp::MulF64 => $run!(|a, b, _| Ok(float_binary(MulF, F64, a, b))),
            StepOp::Affine(op) => $run!(|a, b, _| affine(op, a, b)),
            StepOp::AffineScaledAdd(factor) => $run!(|a, b, _| affine_scaled_add(a, b, factor)),
            StepOp::Other(ref op) => $run!(|a, b, c| other(op, [a, b, c])),
            $($others)*
        }
    }};
}

// These are not inlined, so that rare ops do not add register pressure to the common ones.

#[inline(never)]
fn affine(op: AffineOp, a: Scalar, b: Scalar) -> Fallible<Scalar> {
    affine_binary(op, a, b)
}

#[inline(never)]
fn other(op: &ScalarOp, operands: [Scalar; 3]) -> Fallible<Scalar> {
    op.apply(operands)
}

#[inline(always)]
fn apply(function: impl Fn(Scalar, Scalar, Scalar) -> Fallible<Scalar>, operands: [u64; 3]) -> Option<u64> {
    let [a, b, c] = operands;
    let result = function(Scalar::from_bits(a), Scalar::from_bits(b), Scalar::from_bits(c)).ok()?;
    (result.tag == 0).then_some(result.bits)
}

impl Columns {
    pub fn new() -> Self {
        Self(vec![[0; LANES + 8]; COLUMNS].try_into().expect("a list of that length"))
    }

    /// Runs an arithmetic step on the first `lanes` lanes. Returns `None` if any lane gives UB or poison.
    pub fn compute(&mut self, step: &Step, lanes: usize) -> Option<()> {
        let (earlier, rest) = self.0.split_at_mut(step.to.into());
        let operand = |position: usize| &earlier[usize::from(step.operands[position])][..lanes];
        let (a, b, c) = (operand(0), operand(1), operand(2));
        let to = &mut rest[0][..lanes];
        macro_rules! on_all_lanes {
            ($function:expr) => {
                for lane in 0..lanes {
                    to[lane] = apply($function, [a[lane], b[lane], c[lane]])?;
                }
            };
        }
        with_function!(step.work, on_all_lanes, StepOp::Load(_) | StepOp::Store(_) | StepOp::Carry => return None);
        Some(())
    }

    /// Runs all `steps` for one lane before the next lane. No step may be able to fail, and the accesses must already
    /// have been checked.
    pub fn run_serially(&mut self, steps: &[Step], ranges: &[StridedRange], memory: &mut Checked, lanes: usize) {
        for lane in 0..lanes.min(LANES) {
            for step in steps {
                let [a, b, c] = step.operands;
                macro_rules! on_this_lane {
                    ($function:expr) => {
                        self[step.to][lane] =
                            apply($function, [self[a][lane], self[b][lane], self[c][lane]]).unwrap_or(0)
                    };
                }
                with_function!(step.work, on_this_lane,
                    StepOp::Load(number) => {
                        self[step.to][lane] = memory.load_checked_cell(&ranges[usize::from(number)], lane)
                    },
                    StepOp::Store(number) => {
                        memory.store_checked_cell(&ranges[usize::from(number)], lane, self[a][lane])
                    },
                    StepOp::Carry => self[step.to][lane + 1] = self[a][lane],
                );
            }
        }
    }

    /// As [`Self::run_serially`], for a [chain](super::schedule::Stage::Chain). Its running value stays in a machine
    /// register.
    pub fn run_chain(&mut self, steps: &[Step], carried: Column, lanes: usize) {
        match *steps {
            [only] => self.fold(&only, carried, lanes),
            [first, second] => self.fold_through([first, second], carried, lanes),
            [first, second, third] => self.fold_through([first, second, third], carried, lanes),
            _ => unreachable!("a chain has one to three steps"),
        }
        let (last, lanes) = (self[steps[steps.len() - 1].to], lanes.min(LANES));
        self[carried][1..=lanes].copy_from_slice(&last[..lanes]);
    }

    fn fold(&mut self, step: &Step, carried: Column, lanes: usize) {
        let (other, is_left) = other_operand(step, carried);
        let mut value = self[carried][0];
        macro_rules! along_the_lanes {
            ($function:expr) => {
                for lane in 0..lanes.min(LANES) {
                    let (a, b) = if is_left { (value, self[other][lane]) } else { (self[other][lane], value) };
                    value = apply($function, [a, b, a]).unwrap_or(0);
                    self[step.to][lane] = value;
                }
            };
        }
        with_function!(step.work, along_the_lanes, StepOp::Load(_) | StepOp::Store(_) | StepOp::Carry => {});
    }

    /// Runs a chain of `N` steps. The loop over them is unrolled by a macro, so that each step has its own branch,
    /// which the processor predicts perfectly.
    fn fold_through<const N: usize>(&mut self, steps: [Step; N], carried: Column, lanes: usize) {
        let others: [_; N] =
            std::array::from_fn(|at| other_operand(&steps[at], at.checked_sub(1).map_or(carried, |it| steps[it].to)));
        let mut value = self[carried][0];
        for lane in 0..lanes.min(LANES) {
            macro_rules! link {
                ($($at:literal)*) => {$(
                    if let (Some(step), Some(&(other, is_left))) = (steps.get($at), others.get($at)) {
                        let (a, b) = if is_left { (value, self[other][lane]) } else { (self[other][lane], value) };
                        value = compute_one(&step.work, a, b);
                        self[step.to][lane] = value;
                    }
                )*};
            }
            link!(0 1 2);
        }
    }
}

/// The operand of `step` other than `carried`, and whether `carried` is the left operand.
fn other_operand(step: &Step, carried: Column) -> (Column, bool) {
    let [a, b, _] = step.operands;
    if a == carried { (b, true) } else { (a, false) }
}

#[inline(always)]
fn compute_one(work: &StepOp, a: u64, b: u64) -> u64 {
    macro_rules! once {
        ($function:expr) => {
            apply($function, [a, b, a]).unwrap_or(0)
        };
    }
    with_function!(*work, once, StepOp::Load(_) | StepOp::Store(_) | StepOp::Carry => 0)
}
