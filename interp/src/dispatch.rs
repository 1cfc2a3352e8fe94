//! The inner loop of the interpreter. It runs the instructions that need only scalar registers, views and memory.
//!
//! Each instruction calls the function in `scalar` that defines its op. The op is passed as a constant, so the compiler
//! removes the choice between ops. Any other instruction, and any access that fails its quick check, is left to the
//! outer loop in `run`.

use std::sync::atomic::{AtomicBool, Ordering};

use loopcheck_ir::FloatKind::{F32, F64};
use loopcheck_ir::dialect::arith::FloatBinary::{AddF, MulF};
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary, IntPredicate};
use loopcheck_ir::{AffineOp, FloatKind};

use crate::code::{Binary, Counter, Instr, Loop, Subscript};
use crate::fault::Fallible;
use crate::machine::Frame;
use crate::memory::{Memory, View};
use crate::scalar::float::float_binary;
use crate::scalar::int::{IntFlags, affine_binary, affine_scaled_add, compare_ints, int_binary, select};
use crate::strip::MIN_TRIPS;
use crate::{Resource, Scalar, Ub};

/// The cell at `index`. Returns `None` if a subscript is out of bounds, or carries a flag such as poison.
#[inline(always)]
pub(crate) fn cell(scalars: &[Scalar], view: &View, index: &[Subscript]) -> Option<usize> {
    let mut tags = 0;
    let offset = view.element(index.iter().map(|subscript| {
        let at = scalars[subscript.reg as usize];
        tags |= at.tag;
        at.signed().wrapping_add(subscript.plus.into())
    }))?;
    (tags == 0).then_some(offset as usize)
}

impl Counter {
    /// Extends `value` as signed or unsigned, according to how the loop compares it.
    #[inline(always)]
    pub fn widen(self, value: Scalar) -> i128 {
        if self.unsigned { value.unsigned(self.width.into()).into() } else { value.signed().into() }
    }

    /// Whether the loop runs at least one iteration.
    #[inline(always)]
    fn enters(self, lower: Scalar, upper: Scalar, step: Scalar) -> Fallible<bool> {
        lower.defined_int("the lower bound")?;
        upper.defined_int("the upper bound")?;
        step.defined_int("the step")?;
        if self.widen(step) <= 0 {
            return Err(Ub::NonPositiveStep(step.signed()).into());
        }
        Ok(self.widen(lower) < self.widen(upper))
    }

    fn advance(self, iv: Scalar, step: Scalar) -> Fallible<Scalar> {
        let exact = self.widen(iv) + self.widen(step);
        let next = Scalar::int(exact as i64, self.width.into());
        if self.widen(next) == exact { Ok(next) } else { Err(Ub::InductionOverflow.into()) }
    }
}

/// Runs until an instruction fails or needs the outer loop, and leaves `frame.pc` at that instruction.
pub(crate) fn dispatch<M: Memory>(
    frame: &mut Frame,
    memory: &mut M,
    fuel_left: &mut i64,
    cancelled: &AtomicBool,
) -> Fallible {
    let (instrs, subscripts) = (&frame.function.instrs[..], &frame.function.subscripts[..]);
    let (scalars, views) = (&mut frame.scalars[..], &frame.views[..]);
    let (mut pc, mut fuel) = (frame.pc, *fuel_left);

    let outcome = loop {
        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(fault) => break Err(fault),
                }
            };
        }
        macro_rules! binary {
            ($operands:expr, |$a:ident, $b:ident| $value:expr) => {{
                let Binary { to, a, b } = $operands;
                let ($a, $b) = (scalars[a as usize], scalars[b as usize]);
                scalars[to as usize] = $value;
            }};
        }
        macro_rules! int {
            ($operands:expr, $op:ident, $width:expr) => {
                binary!($operands, |a, b| attempt!(int_binary(IntBinary::$op, u32::from($width), IntFlags::NONE, a, b)))
            };
        }
        macro_rules! load {
            ($to:expr, $view:expr, $index:expr) => {{
                let view = &views[$view as usize];
                let Some(cell) = cell(scalars, view, $index) else { break Ok(()) };
                let Some(value) = memory.try_load(view, cell) else { break Ok(()) };
                scalars[$to as usize] = value;
            }};
        }
        macro_rules! store {
            ($from:expr, $view:expr, $index:expr) => {{
                let view = &views[$view as usize];
                let Some(cell) = cell(scalars, view, $index) else { break Ok(()) };
                let Some(()) = memory.try_store(view, cell, scalars[$from as usize]) else { break Ok(()) };
            }};
        }
        macro_rules! charge {
            ($cost:expr) => {{
                fuel -= i64::from($cost);
                if fuel < 0 {
                    break Err(Resource::Fuel.into());
                }
                if cancelled.load(Ordering::Relaxed) {
                    break Err(Resource::Time.into());
                }
            }};
        }
        macro_rules! jump {
            ($to:expr) => {{
                pc = $to as usize;
                continue;
            }};
        }

        match instrs[pc] {
            Instr::Move { to, from } => scalars[to as usize] = scalars[from as usize],
            Instr::AddI(operands, width) => int!(operands, AddI, width),
            Instr::SubI(operands, width) => int!(operands, SubI, width),
            Instr::MulI(operands, width) => int!(operands, MulI, width),
            // Bitwise ops preserve sign extension, so they can run at width 64 whatever their type.
            Instr::AndI(operands) => int!(operands, AndI, 64u8),
            Instr::OrI(operands) => int!(operands, OrI, 64u8),
            Instr::XOrI(operands) => int!(operands, XOrI, 64u8),
            Instr::Int(operands, op, width, flags) => {
                binary!(operands, |a, b| attempt!(any_int_binary(op, width.into(), flags, a, b)));
            }
            Instr::Less(operands) => binary!(operands, |a, b| compare_ints(IntPredicate::Slt, a, b)),
            Instr::CmpI(operands, predicate) => binary!(operands, |a, b| compare_ints(predicate, a, b)),
            Instr::Select(operands, condition) => binary!(operands, |a, b| select(scalars[condition as usize], a, b)),
            Instr::Resize { to, from, width } => {
                let value = scalars[from as usize];
                scalars[to as usize] = Scalar::int(value.signed(), width.into()).with_flags(value.flags());
            }
            Instr::AddF32(operands) => binary!(operands, |a, b| float_binary(AddF, F32, a, b)),
            Instr::MulF32(operands) => binary!(operands, |a, b| float_binary(MulF, F32, a, b)),
            Instr::AddF64(operands) => binary!(operands, |a, b| float_binary(AddF, F64, a, b)),
            Instr::MulF64(operands) => binary!(operands, |a, b| float_binary(MulF, F64, a, b)),
            Instr::Float(operands, op, kind) => binary!(operands, |a, b| any_float_binary(op, kind, a, b)),
            Instr::AffineAdd(operands) => binary!(operands, |a, b| attempt!(affine_binary(AffineOp::Add, a, b))),
            Instr::AffineScaledAdd(operands, factor) => {
                binary!(operands, |a, b| attempt!(affine_scaled_add(a, b, factor)))
            }
            Instr::Affine(operands, op) => binary!(operands, |a, b| attempt!(affine_binary(op, a, b))),
            Instr::Load1 { to, view, ref index } => load!(to, view, index),
            Instr::Load2 { to, view, ref index } => load!(to, view, index),
            Instr::Load { to, view, first, rank } => load!(to, view, &subscripts[first as usize..][..rank.into()]),
            Instr::Store1 { from, view, ref index } => store!(from, view, index),
            Instr::Store2 { from, view, ref index } => store!(from, view, index),
            Instr::Store { from, view, first, rank } => {
                store!(from, view, &subscripts[first as usize..][..rank.into()])
            }
            Instr::Charge(cost) => charge!(cost),
            Instr::Jump(to) => jump!(to),
            Instr::JumpUnless { condition, to } => {
                if attempt!(scalars[condition as usize].defined_int("the condition")) == 0 {
                    jump!(to)
                }
            }
            Instr::Enter { bounds: Loop { iv, upper, step, cost }, lower, counter, exit } => {
                let lower = scalars[lower as usize];
                if !attempt!(counter.enters(lower, scalars[upper as usize], scalars[step as usize])) {
                    jump!(exit)
                }
                scalars[iv as usize] = Scalar::from_bits(lower.bits);
                charge!(cost);
            }
            Instr::Strips { bounds: Loop { iv, upper, step, .. }, .. } => {
                let distance = scalars[upper as usize].signed().abs_diff(scalars[iv as usize].signed());
                if distance / MIN_TRIPS >= scalars[step as usize].bits {
                    break Ok(());
                }
            }
            Instr::Next { bounds: Loop { iv, upper, step, cost }, body } => {
                let Some(next) = scalars[iv as usize].signed().checked_add(scalars[step as usize].signed()) else {
                    break Err(Ub::InductionOverflow.into());
                };
                if next < scalars[upper as usize].signed() {
                    scalars[iv as usize].bits = next as u64;
                    charge!(cost);
                    jump!(body)
                }
            }
            Instr::NextNarrow { bounds: Loop { iv, upper, step, cost }, counter, body } => {
                let next = attempt!(counter.advance(scalars[iv as usize], scalars[step as usize]));
                if counter.widen(next) < counter.widen(scalars[upper as usize]) {
                    scalars[iv as usize] = next;
                    charge!(cost);
                    jump!(body)
                }
            }
            Instr::Scalar { .. }
            | Instr::MoveView { .. }
            | Instr::MoveArray { .. }
            | Instr::RecordBlock(_)
            | Instr::OpenScope(_)
            | Instr::CloseScope(_)
            | Instr::Call(_)
            | Instr::Return
            | Instr::Leave
            | Instr::Wait
            | Instr::General
            | Instr::UnsupportedType
            | Instr::UnsupportedAttribute(_)
            | Instr::CheckPromises => break Ok(()),
        }
        pc += 1;
    };
    (frame.pc, *fuel_left) = (pc, fuel);
    outcome
}

// These are not inlined, so that rare ops do not add register pressure to the loop above.

#[inline(never)]
fn any_int_binary(op: IntBinary, width: u32, flags: IntFlags, a: Scalar, b: Scalar) -> Fallible<Scalar> {
    int_binary(op, width, flags, a, b)
}

#[inline(never)]
fn any_float_binary(op: FloatBinary, kind: FloatKind, a: Scalar, b: Scalar) -> Scalar {
    float_binary(op, kind, a, b)
}
