//! The values of a strip, and the steps on them. Each goes through the function in `scalar` that states its meaning.

use std::ops::{Index, IndexMut};

use loopcheck_ir::AffineOp;
use loopcheck_ir::FloatKind::{F32, F64};
use loopcheck_ir::dialect::arith::FloatBinary::{AddF, MulF};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};

use super::steps::{Column, Step, Work};
use crate::Scalar;
use crate::fault::Fallible;
use crate::memory::{Checked, Run};
use crate::scalar::ScalarOp;
use crate::scalar::float::float_binary;
use crate::scalar::int::{IntFlags, affine_binary, affine_scaled_add, compare_ints, int_binary, select};

pub(super) const LANES: usize = 128;
pub(super) const COLUMNS: usize = 128;

/// One more for what is carried out of the last lane. The rest keeps columns out of each other's cache sets.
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

/// Expands `$run!` with the function of `$work` on three operands, once for each kind of work, so that the choice is
/// made outside whatever loop `$run!` has. `$others` are the arms for accesses and carries.
macro_rules! with_function {
    ($work:expr, $run:ident, $($others:tt)*) => {{
        let int = |op, width: u8, a, b| int_binary(op, width.into(), IntFlags::NONE, a, b);
        match $work {
            Work::AddI(width) => $run!(|a, b, _| int(IntBinary::AddI, width, a, b)),
            Work::SubI(width) => $run!(|a, b, _| int(IntBinary::SubI, width, a, b)),
            Work::MulI(width) => $run!(|a, b, _| int(IntBinary::MulI, width, a, b)),
            Work::AndI => $run!(|a, b, _| int(IntBinary::AndI, 64, a, b)),
            Work::OrI => $run!(|a, b, _| int(IntBinary::OrI, 64, a, b)),
            Work::XOrI => $run!(|a, b, _| int(IntBinary::XOrI, 64, a, b)),
            Work::MinSI => $run!(|a, b, _| int(IntBinary::MinSI, 64, a, b)),
            Work::MaxSI => $run!(|a, b, _| int(IntBinary::MaxSI, 64, a, b)),
            Work::Less => $run!(|a, b, _| Ok(compare_ints(IntPredicate::Slt, a, b))),
            Work::Select => $run!(|a, b, c| Ok(select(a, b, c))),
            Work::Resize(width) => $run!(|a: Scalar, _, _| Ok(Scalar::int(a.signed(), width.into()))),
            Work::AddF32 => $run!(|a, b, _| Ok(float_binary(AddF, F32, a, b))),
            Work::MulF32 => $run!(|a, b, _| Ok(float_binary(MulF, F32, a, b))),
            Work::AddF64 => $run!(|a, b, _| Ok(float_binary(AddF, F64, a, b))),
            Work::MulF64 => $run!(|a, b, _| Ok(float_binary(MulF, F64, a, b))),
            Work::Affine(op) => $run!(|a, b, _| affine(op, a, b)),
            Work::AffineScaledAdd(factor) => $run!(|a, b, _| affine_scaled_add(a, b, factor)),
            Work::Other(ref op) => $run!(|a, b, c| other(op, [a, b, c])),
            $($others)*
        }
    }};
}

// Out of line, so that the rare ops do not take registers from the common ones.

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

    /// Runs a step that is no access on the first `lanes` lanes. `None` if it fails on one.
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
        with_function!(step.work, on_all_lanes, Work::Load(_) | Work::Store(_) | Work::Carry => return None);
        Some(())
    }

    /// No step may be one that can fail, and the accesses must have been cleared.
    pub fn run_serially(&mut self, steps: &[Step], runs: &[Run], memory: &mut Checked, lanes: usize) {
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
                    Work::Load(number) => self[step.to][lane] = memory.load_cleared(&runs[usize::from(number)], lane),
                    Work::Store(number) => memory.store_cleared(&runs[usize::from(number)], lane, self[a][lane]),
                    Work::Carry => self[step.to][lane + 1] = self[a][lane],
                );
            }
        }
    }

    /// As [`Self::run_serially`] for the steps of a chain, whose value can stay in a register.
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
        with_function!(step.work, along_the_lanes, Work::Load(_) | Work::Store(_) | Work::Carry => {});
    }

    /// The steps are written out, so that each has a jump of its own that always goes one way.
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

/// The operand of `step` beside `carried`, and whether `carried` is the left one.
fn other_operand(step: &Step, carried: Column) -> (Column, bool) {
    let [a, b, _] = step.operands;
    if a == carried { (b, true) } else { (a, false) }
}

#[inline(always)]
fn compute_one(work: &Work, a: u64, b: u64) -> u64 {
    macro_rules! once {
        ($function:expr) => {
            apply($function, [a, b, a]).unwrap_or(0)
        };
    }
    with_function!(*work, once, Work::Load(_) | Work::Store(_) | Work::Carry => 0)
}
