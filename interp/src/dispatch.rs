//! The inner loop of the interpreter. It runs scalar ops, accesses, control flow and calls, and starts planned ops.
//!
//! Each instruction calls the function in `scalar` that defines its op. The op is passed as a constant, so the compiler
//! removes the choice between ops. Any other instruction, and any access that fails its quick check, is left to the
//! outer loop in `run`.

use std::sync::atomic::Ordering;

use loopcheck_ir::FloatKind::{F32, F64};
use loopcheck_ir::dialect::arith::FloatBinary::{AddF, MulF};
use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary, IntPredicate};
use loopcheck_ir::{AffineOp, FloatKind};
use triomphe::Arc;

use crate::arithmetic::{Nothing, Residue, Shadow};
use crate::code::{Binary, Counter, Edge, Instr, Loop, Subscript};
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::{Memory, View};
use crate::run::SLOW_EFFORT;
use crate::scalar::ScalarOp;
use crate::scalar::float::float_binary;
use crate::scalar::int::{IntFlags, affine_binary, affine_scaled_add, compare_ints, int_binary, select};
use crate::shape::Elements;
use crate::{Reach, Resource, Scalar, Ub};

/// The effort of a scalar op without an instruction of its own, beyond that of a cheap one.
const SCALAR_EFFORT: u64 = 5;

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

/// The row-major position of the element at `index`, with the same checks as [`cell`].
#[inline(always)]
fn position(scalars: &[Scalar], tensor: &Elements, index: &[Subscript]) -> Option<usize> {
    let step = |position: u64, (subscript, &size): (&Subscript, &i64)| {
        let at = scalars[subscript.reg as usize];
        (at.tag == 0 && at.bits < size as u64).then(|| position * size as u64 + at.bits)
    };
    index.iter().zip(&tensor.shape).try_fold(0, step).map(|position| position as usize)
}

impl<M: Memory> Machine<'_, M> {
    /// Runs until an instruction fails or needs the outer loop, and leaves `frame.pc` at that instruction. It does not
    /// return from the frame that has `base` callers. Without `base`, it runs only what needs no other frame.
    #[inline(always)]
    pub fn dispatch(&mut self, base: Option<usize>) -> Fallible {
        match self.progress.arithmetic.has_shadows {
            false => dispatch::<M, Nothing>(self, base),
            true => dispatch::<M, Residue>(self, base),
        }
    }
}

#[inline(never)]
fn dispatch<M: Memory, S: Shadow>(machine: &mut Machine<M>, base: Option<usize>) -> Fallible {
    let (mut pc, mut fuel) = (machine.frame.pc, machine.progress.fuel.left);
    let (mut instrs, mut scalars) = (&machine.frame.function.instrs[..], &mut machine.frame.scalars[..]);
    let cancelled = machine.options.cancelled();

    let outcome = loop {
        // Runs a method of the machine, which may change the frame.
        macro_rules! with_machine {
            ($work:expr) => {{
                (machine.frame.pc, machine.progress.fuel.left) = (pc, fuel);
                machine.progress.extra_effort += SLOW_EFFORT;
                $work?;
                (pc, fuel) = (machine.frame.pc, machine.progress.fuel.left);
                (instrs, scalars) = (&machine.frame.function.instrs[..], &mut machine.frame.scalars[..]);
            }};
        }
        macro_rules! subscripts {
            ($first:expr, $rank:expr) => {
                &machine.frame.function.subscripts[$first as usize..][..$rank.into()]
            };
        }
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
        macro_rules! float {
            ($operands:expr, $op:expr, $kind:expr, $function:ident) => {
                binary!($operands, |a, b| {
                    S::follow(
                        &mut machine.progress.arithmetic,
                        ScalarOp::Float($op, $kind),
                        [a, b, b],
                        $function($op, $kind, a, b),
                    )
                })
            };
        }
        macro_rules! load {
            ($to:expr, $view:expr, $index:expr) => {{
                let view = &machine.frame.views[$view as usize];
                let Some(cell) = cell(scalars, view, $index) else { break Ok(()) };
                let Some(value) = machine.memory.try_load(view, cell) else { break Ok(()) };
                scalars[$to as usize] = value;
            }};
        }
        macro_rules! store {
            ($from:expr, $view:expr, $index:expr) => {{
                let view = &machine.frame.views[$view as usize];
                let Some(cell) = cell(scalars, view, $index) else { break Ok(()) };
                let Some(()) = machine.memory.try_store(view, cell, scalars[$from as usize]) else { break Ok(()) };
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

        // If the fuel would run out, the `Charge` itself runs, so that the report has its place.
        macro_rules! go {
            ($edge:expr) => {{
                let Edge { to, cost } = $edge;
                if fuel < i64::from(cost) {
                    jump!(to - u32::from(cost != 0))
                }
                charge!(cost);
                jump!(to)
            }};
        }

        match instrs[pc] {
            Instr::Move { to, from } => scalars[to as usize] = S::copy(&scalars[from as usize]),
            Instr::AddI(operands, width) => int!(operands, AddI, width),
            Instr::SubI(operands, width) => int!(operands, SubI, width),
            Instr::MulI(operands, width) => int!(operands, MulI, width),
            // Bitwise ops preserve sign extension, so they can run at width 64 whatever their type.
            Instr::AndI(operands) => int!(operands, AndI, 64u8),
            Instr::OrI(operands) => int!(operands, OrI, 64u8),
            Instr::XOrI(operands) => int!(operands, XOrI, 64u8),
            Instr::Int(operands, op, width, flags) => {
                attempt!(any_int_binary(op, width.into(), flags, scalars, operands))
            }
            Instr::Less(operands) => binary!(operands, |a, b| compare_ints(IntPredicate::Slt, a, b)),
            Instr::CmpI(operands, predicate) => binary!(operands, |a, b| compare_ints(predicate, a, b)),
            Instr::Select(operands, condition) => {
                binary!(operands, |a, b| select(scalars[condition as usize], S::copy(&a), S::copy(&b)))
            }
            Instr::Resize { to, from, width } => {
                let value = scalars[from as usize];
                scalars[to as usize] = Scalar::int(value.signed(), width.into()).with_flags(value.flags());
            }
            Instr::AddF32(operands) => float!(operands, AddF, F32, float_binary),
            Instr::MulF32(operands) => float!(operands, MulF, F32, float_binary),
            Instr::AddF64(operands) => float!(operands, AddF, F64, float_binary),
            Instr::MulF64(operands) => float!(operands, MulF, F64, float_binary),
            Instr::Float(operands, op, kind) => float!(operands, op, kind, any_float_binary),
            Instr::Scalar { op, fast_math, to, operands: [a, b, c] } => {
                let operands = [scalars[a as usize], scalars[b as usize], scalars[c as usize]];
                scalars[to as usize] = attempt!(machine.progress.arithmetic.apply(op, fast_math, operands));
                machine.progress.extra_effort += SCALAR_EFFORT;
            }
            Instr::AffineAdd(operands) => binary!(operands, |a, b| attempt!(affine_binary(AffineOp::Add, a, b))),
            Instr::AffineScaledAdd(operands, factor) => {
                binary!(operands, |a, b| attempt!(affine_scaled_add(a, b, factor)))
            }
            Instr::Affine(operands, op) => binary!(operands, |a, b| attempt!(affine_binary(op, a, b))),
            Instr::Load1 { to, view, ref index } => load!(to, view, index),
            Instr::Load2 { to, view, ref index } => load!(to, view, index),
            Instr::Load { to, view, first, rank } => load!(to, view, subscripts!(first, rank)),
            Instr::Store1 { from, view, ref index } => store!(from, view, index),
            Instr::Store2 { from, view, ref index } => store!(from, view, index),
            Instr::Store { from, view, first, rank } => {
                store!(from, view, subscripts!(first, rank))
            }
            Instr::Charge(cost) => charge!(cost),
            Instr::Jump(to) => jump!(to),
            Instr::JumpUnless { condition, to } => {
                if attempt!(scalars[condition as usize].defined_int("the condition")) == 0 {
                    jump!(to)
                }
            }
            Instr::Go(edge) => go!(edge),
            Instr::Branch { condition, ref edges } => {
                match attempt!(scalars[condition as usize].defined_int("the condition")) {
                    0 => go!(edges[0]),
                    _ => go!(edges[1]),
                }
            }
            Instr::CompareAndBranch { operands, predicate, ref edges } => {
                binary!(operands, |a, b| compare_ints(predicate, a, b));
                match scalars[operands.to as usize] {
                    Scalar { bits: 0, tag: 0 } => go!(edges[0]),
                    Scalar { tag: 0, .. } => go!(edges[1]),
                    _ => {}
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
            Instr::Batch { bounds: Loop { iv, upper, step, .. }, number, least } => {
                let distance = scalars[upper as usize].signed().abs_diff(scalars[iv as usize].signed());
                if distance >> least >= scalars[step as usize].bits
                    && !machine.frame.function.loops[number as usize].are_absent()
                {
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
            Instr::Extract { to, tensor, first, rank } => {
                let Some(tensor) = &machine.frame.arrays[tensor as usize] else { break Ok(()) };
                let Some(position) = position(scalars, tensor, subscripts!(first, rank)) else { break Ok(()) };
                scalars[to as usize] = tensor.data.get(position);
            }
            Instr::Insert { to, tensor, from, first, rank } => {
                let arrays = &mut machine.frame.arrays;
                let Some(elements) = arrays[tensor as usize].as_mut().and_then(Arc::get_mut) else { break Ok(()) };
                let Some(position) = position(scalars, elements, subscripts!(first, rank)) else { break Ok(()) };
                elements.data.set(position, scalars[from as usize]);
                arrays[to as usize] = arrays[tensor as usize].take();
            }
            Instr::MoveView { to, from } => machine.frame.views[to as usize] = machine.frame.views[from as usize],
            Instr::MoveArray { to, from, take } => {
                let source = &mut machine.frame.arrays[from as usize];
                machine.frame.arrays[to as usize] = if take { source.take() } else { source.clone() };
            }
            Instr::SwapVectors { to, from } => machine.frame.arrays.swap(to as usize, from as usize),
            Instr::Release(reg) => machine.frame.arrays[reg as usize] = None,
            Instr::RecordBlock(block) => {
                let known = &mut machine.progress.reached[block.index()];
                if *known != Reach::Repeatedly {
                    record_block(known, pc.checked_sub(1).map(|pc| &instrs[pc]), scalars);
                }
            }
            Instr::Call { callee, site } if base.is_some() => {
                with_machine!(machine.call::<S>(callee, site));
                if let Some(&Instr::Charge(cost)) = instrs.first() {
                    go!(Edge { to: 1, cost })
                }
                continue;
            }
            Instr::Return(results) if base.is_some_and(|base| machine.callers.len() > base) => {
                with_machine!(machine.return_from_call::<S>(results))
            }
            Instr::Planned(number) if base.is_some() => with_machine!(machine.run_planned(number)),
            Instr::Call { .. }
            | Instr::Return(_)
            | Instr::Planned(_)
            | Instr::OpenScope(_)
            | Instr::CloseScope(_)
            | Instr::Leave
            | Instr::Wait
            | Instr::General
            | Instr::UnsupportedType
            | Instr::UnsupportedAttribute(_)
            | Instr::Split { .. }
            | Instr::Join
            | Instr::CheckPromises => break Ok(()),
        }
        pc += 1;
    };
    (machine.frame.pc, machine.progress.fuel.left) = (pc, fuel);
    outcome
}

// These are not inlined, so that rare ops do not add register pressure to the loop above.

#[inline(never)]
fn record_block(known: &mut Reach, previous: Option<&Instr>, scalars: &[Scalar]) {
    // A `for` loop records its body once for all iterations, straight after it is entered.
    known.enter(match previous {
        Some(&Instr::Enter { bounds, counter, .. }) => {
            let [iv, step, upper] =
                [bounds.iv, bounds.step, bounds.upper].map(|reg| counter.widen(scalars[reg as usize]));
            iv + step < upper
        }
        _ => *known != Reach::Never,
    });
}

#[inline(never)]
fn any_int_binary(op: IntBinary, width: u32, flags: IntFlags, scalars: &mut [Scalar], operands: Binary) -> Fallible {
    let Binary { to, a, b } = operands;
    scalars[to as usize] = int_binary(op, width, flags, scalars[a as usize], scalars[b as usize])?;
    Ok(())
}

#[inline(never)]
fn any_float_binary(op: FloatBinary, kind: FloatKind, a: Scalar, b: Scalar) -> Scalar {
    float_binary(op, kind, a, b)
}
