//! Translates the instructions of a loop body into the steps of a strip.
//!
//! Each value gets its own column, and is classified as constant, linear in the induction variable, or neither. A loop
//! can run in strips only if it has just scalar ops, and accesses whose subscripts are linear.

use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::math::FloatUnary;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lanes::COLUMNS;
use super::steps::{Access, Column, Step, StepOp, Strip};
use crate::code::{Binary, Function, Instr, Reg, ScalarAccess, Subscript};
use crate::scalar::{FastMath, ScalarOp};

/// How a value changes from one iteration to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evolution {
    Constant,
    Linear,
    Any,
}

struct Planner {
    strip: Strip,
    /// The column that each register holds at the current instruction.
    columns: FxHashMap<Reg, Column>,
    evolution: Vec<Evolution>,
    /// The registers that were read before they were written.
    incoming: Vec<(Reg, Column)>,
    /// The registers that carry a value to the next iteration.
    written: Vec<Reg>,
}

/// The register that `instr` writes, what it does, and its operands; `None` unless it only computes a scalar.
fn computation(instr: Instr) -> Option<(Reg, StepOp, [Reg; 3])> {
    let binary = |Binary { to, a, b }, work| Some((to, work, [a, b, a]));
    match instr {
        Instr::AddI(operands, width) => binary(operands, StepOp::AddI(width)),
        Instr::SubI(operands, width) => binary(operands, StepOp::SubI(width)),
        Instr::MulI(operands, width) => binary(operands, StepOp::MulI(width)),
        Instr::AndI(operands) => binary(operands, StepOp::AndI),
        Instr::OrI(operands) => binary(operands, StepOp::OrI),
        Instr::XOrI(operands) => binary(operands, StepOp::XOrI),
        Instr::Int(operands, IntBinary::MinSI, ..) => binary(operands, StepOp::MinSI),
        Instr::Int(operands, IntBinary::MaxSI, ..) => binary(operands, StepOp::MaxSI),
        Instr::Int(operands, op, width, flags) => binary(operands, StepOp::Other(ScalarOp::Int(op, width, flags))),
        Instr::Less(operands) => binary(operands, StepOp::Less),
        Instr::CmpI(operands, predicate) => binary(operands, StepOp::Other(ScalarOp::CmpI(predicate))),
        Instr::Select(Binary { to, a, b }, condition) => Some((to, StepOp::Select, [condition, a, b])),
        Instr::Resize { to, from, width } => Some((to, StepOp::Resize(width), [from; 3])),
        Instr::AddF32(operands) => binary(operands, StepOp::AddF32),
        Instr::MulF32(operands) => binary(operands, StepOp::MulF32),
        Instr::AddF64(operands) => binary(operands, StepOp::AddF64),
        Instr::MulF64(operands) => binary(operands, StepOp::MulF64),
        Instr::Float(operands, op, kind) => binary(operands, StepOp::Other(ScalarOp::Float(op, kind))),
        Instr::AffineAdd(operands) => binary(operands, StepOp::Affine(AffineOp::Add)),
        Instr::AffineScaledAdd(operands, factor) => binary(operands, StepOp::AffineScaledAdd(factor)),
        Instr::Affine(operands, op) => binary(operands, StepOp::Affine(op)),
        // The other scalar ops may have to record something about the run, such as the use of an approximate function.
        Instr::Scalar { op, fast_math: FastMath::NONE, to, operands: [a, b, _] } => match op {
            ScalarOp::CmpF(..) => Some((to, StepOp::Other(op), [a, b, a])),
            ScalarOp::Cast(_) | ScalarOp::IntUnary(..) => Some((to, StepOp::Other(op), [a; 3])),
            ScalarOp::FloatUnary(FloatUnary::NegF | FloatUnary::AbsF | FloatUnary::Sqrt, _) => {
                Some((to, StepOp::Other(op), [a; 3]))
            }
            _ => None,
        },
        _ => None,
    }
}

impl Planner {
    fn column(&mut self, evolution: Evolution) -> Option<Column> {
        self.evolution.push(evolution);
        (self.evolution.len() <= COLUMNS).then(|| (self.evolution.len() - 1) as Column)
    }

    fn read(&mut self, reg: Reg) -> Option<Column> {
        if !self.columns.contains_key(&reg) {
            let column = self.column(if self.written.contains(&reg) { Evolution::Any } else { Evolution::Constant })?;
            self.incoming.push((reg, column));
            self.columns.insert(reg, column);
        }
        self.columns.get(&reg).copied()
    }

    /// Recognises a select between the two sides of its own comparison as a minimum or maximum. That is a single binary
    /// step, so it can be part of a chain.
    fn as_min_or_max(&self, work: StepOp, [condition, a, b]: [Column; 3]) -> Option<(StepOp, [Column; 3])> {
        let comparison = self.strip.steps.iter().find(|step| step.to == condition)?;
        match (work, comparison.work, &comparison.operands[..2]) {
            (StepOp::Select, StepOp::Less, sides) if sides == [a, b] => Some((StepOp::MinSI, [a, b, a])),
            (StepOp::Select, StepOp::Less, sides) if sides == [b, a] => Some((StepOp::MaxSI, [a, b, a])),
            _ => None,
        }
    }

    fn compute(&mut self, to: Reg, work: StepOp, [a, b, c]: [Reg; 3]) -> Option<()> {
        let operands = [self.read(a)?, self.read(b)?, self.read(c)?];
        let (work, operands) = self.as_min_or_max(work, operands).unwrap_or((work, operands));
        let [a, b, c] = operands.map(|column| self.evolution[usize::from(column)]);
        let evolution = match work {
            StepOp::AddI(64)
            | StepOp::SubI(64)
            | StepOp::Resize(64)
            | StepOp::Affine(AffineOp::Add)
            | StepOp::AffineScaledAdd(_) => a.max(b),
            StepOp::MulI(64) | StepOp::Affine(AffineOp::Mul) if a.min(b) == Evolution::Constant => a.max(b),
            _ if a.max(b).max(c) == Evolution::Constant => Evolution::Constant,
            _ => Evolution::Any,
        };
        let step = Step { work, to: self.column(evolution)?, operands };
        self.columns.insert(to, step.to);
        self.strip.steps.push(step);
        self.strip.addressing.extend((evolution != Evolution::Any).then_some(step));
        Some(())
    }

    fn access(&mut self, ScalarAccess { value, view, index, is_store }: ScalarAccess) -> Option<()> {
        let mut subscripts = SmallVec::new();
        for &Subscript { reg, plus } in index {
            subscripts
                .push((self.read(reg).filter(|&column| self.evolution[usize::from(column)] != Evolution::Any)?, plus));
        }
        let (number, to) = (u8::try_from(self.strip.accesses.len()).ok()?, self.column(Evolution::Any)?);
        self.strip.accesses.push(Access { view, is_store, subscripts });
        let step = match is_store {
            true => Step { work: StepOp::Store(number), to, operands: [self.read(value)?; 3] },
            false => Step { work: StepOp::Load(number), to, operands: [to; 3] },
        };
        self.columns.extend((!is_store).then_some((value, to)));
        self.strip.steps.push(step);
        Some(())
    }

    fn instr(&mut self, function: &Function, pc: usize) -> Option<()> {
        match (function.instrs[pc], function.access(pc)) {
            (_, Some(access)) => self.access(access),
            (Instr::Move { to, from }, _) => self.read(from).map(|column| _ = self.columns.insert(to, column)),
            (instr, _) => computation(instr).and_then(|(to, work, operands)| self.compute(to, work, operands)),
        }
    }

    fn finish(self) -> Strip {
        let Self { mut strip, columns, evolution, incoming, written } = self;
        let (carried, inputs): (Vec<_>, Vec<_>) = incoming.into_iter().partition(|(reg, _)| written.contains(reg));
        strip.steps.extend(carried.iter().map(|&(reg, to)| Step {
            work: StepOp::Carry,
            to,
            operands: [columns[&reg]; 3],
        }));
        // Removes dead steps. A linear step that could fail is dead too if its result is unused, because `addressing`
        // has already evaluated it for the first and last iteration.
        let mut is_used = [false; COLUMNS];
        strip.steps.reverse();
        strip.steps.retain(|step| {
            let may_fail = step.work.can_fail() && evolution[usize::from(step.to)] == Evolution::Any;
            let is_needed = is_used[usize::from(step.to)]
                || may_fail
                || step.work.is_access()
                || matches!(step.work, StepOp::Carry);
            step.operands.iter().for_each(|&column| is_used[usize::from(column)] |= is_needed);
            is_needed
        });
        strip.steps.reverse();
        let inputs = inputs.into_iter().map(|(reg, column)| (reg, column, is_used[usize::from(column)])).collect();
        Strip { inputs, carried, uses_iv: is_used[usize::from(Strip::IV)], ..strip }
    }
}

impl Strip {
    pub(super) const IV: Column = 0;

    /// Plans the loop whose body starts at instruction `start`. Returns `None` unless the body has only scalar ops and
    /// accesses with linear subscripts.
    pub fn of(function: &Function, start: usize, iv: Reg) -> Option<Self> {
        let rest = &function.instrs[start..];
        let body = &rest[..rest.iter().take(COLUMNS).position(|instr| matches!(instr, Instr::Next { .. }))?];
        // In SSA form, only the moves that update `iter_args` can write a register that the body has already read.
        let moved_to = |instr: &Instr| if let Instr::Move { to, .. } = *instr { Some(to) } else { None };
        let mut planner = Planner {
            strip: Self::default(),
            columns: FxHashMap::from_iter([(iv, Self::IV)]),
            evolution: vec![Evolution::Linear],
            incoming: Vec::new(),
            written: body.iter().filter_map(moved_to).collect(),
        };
        (start..start + body.len()).try_for_each(|pc| planner.instr(function, pc))?;
        Some(planner.finish())
    }
}
