//! Calls and returns. The frame of a call that has returned is kept for the next call of the same function.

use crate::Resource;
use crate::arithmetic::Shadow;
use crate::code::{Function, Instr, Passed, Reg, RegClass};
use crate::fault::Fallible;
use crate::machine::{Frame, Machine};
use crate::memory::Memory;

/// The most frames that are kept for one function.
const SPARE_FRAMES: usize = 64;

#[inline(always)]
fn pass<S: Shadow>(from: &mut Frame, values: &[Passed], to: &mut Frame, registers: impl Iterator<Item = Reg>) {
    for (&Passed { class, reg, take }, target) in values.iter().zip(registers) {
        let (reg, target) = (reg as usize, target as usize);
        match class {
            RegClass::Scalar => to.scalars[target] = S::copy(&from.scalars[reg]),
            RegClass::View => to.views[target] = from.views[reg],
            RegClass::Array if take => to.arrays[target] = from.arrays[reg].take(),
            RegClass::Array => to.arrays[target] = from.arrays[reg].clone(),
        }
    }
}

impl<'p, M: Memory> Machine<'p, M> {
    #[inline(always)]
    pub fn call<S: Shadow>(&mut self, callee: u32, site: u32) -> Fallible {
        let (caller, function) = (self.frame.function, &self.code.functions[callee as usize]);
        self.push_frame(function)?;
        let from = self.callers.last_mut().expect("the frame that was just pushed");
        pass::<S>(from, &caller.lists[site as usize], &mut self.frame, function.parameters.iter().copied());
        Ok(())
    }

    #[inline(always)]
    pub fn return_from_call<S: Shadow>(&mut self, results: u32) -> Fallible {
        let (function, to) = (self.frame.function, self.callers.last_mut().expect("a caller"));
        if let Instr::Call { site, .. } = to.function.instrs[to.pc] {
            let registers = to.function.lists[site as usize + 1].iter().map(|result| result.reg);
            pass::<S>(&mut self.frame, &function.lists[results as usize], to, registers);
        }
        self.pop_frame()
    }

    #[inline(always)]
    pub fn push_frame(&mut self, function: &'p Function) -> Fallible {
        if self.callers.len() >= self.options.max_call_depth {
            return Err(Resource::CallDepth.into());
        }
        // Frames count towards the memory limit. Otherwise deep recursion in a large function could exhaust real
        // memory.
        self.reserve(function.frame_cells())?;
        let spare = self.spare_frames.get_mut(function.number as usize).and_then(Vec::pop);
        self.callers.push(std::mem::replace(&mut self.frame, spare.unwrap_or_else(|| Frame::new(function))));
        Ok(())
    }

    #[inline(always)]
    pub fn pop_frame(&mut self) -> Fallible {
        if !self.frame.stack_buffers.is_empty() {
            self.close_scope(0)?;
        }
        let function = self.frame.function;
        self.live_cells -= function.frame_cells();
        let mut frame = std::mem::replace(&mut self.frame, self.callers.pop().expect("a frame that was pushed"));
        if self.spare_frames.is_empty() {
            self.spare_frames.resize_with(self.code.functions.len(), Vec::new);
        }
        let spare = &mut self.spare_frames[function.number as usize];
        if spare.len() < SPARE_FRAMES {
            // The other registers need no reset, because SSA writes each before reading it.
            frame.arrays.iter_mut().for_each(|array| *array = None);
            frame.pc = 0;
            spare.push(frame);
        }
        Ok(())
    }
}
