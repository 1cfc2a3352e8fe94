//! Reads a loop's instructions into the steps of a strip, where each value has a column of its own.

use loopcheck_ir::AffineOp;
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::math::FloatUnary;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lanes::COLUMNS;
use super::steps::{Access, Column, Step, Strip, Work};
use crate::code::{Binary, Function, Instr, Reg, ScalarAccess, Subscript};
use crate::scalar::{FastMath, ScalarOp};

/// How a value goes from trip to trip.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    Constant,
    Linear,
    Any,
}

struct Reader {
    strip: Strip,
    /// What each register holds at this point of the body.
    columns: FxHashMap<Reg, Column>,
    growth: Vec<Growth>,
    /// The registers that were read before they were written.
    incoming: Vec<(Reg, Column)>,
    /// Those that the body writes.
    written: Vec<Reg>,
}

/// The register that `instr` writes, what it does, and its operands; `None` unless it only computes a scalar.
fn computation(instr: Instr) -> Option<(Reg, Work, [Reg; 3])> {
    let binary = |Binary { to, a, b }, work| Some((to, work, [a, b, a]));
    match instr {
        Instr::AddI(operands, width) => binary(operands, Work::AddI(width)),
        Instr::SubI(operands, width) => binary(operands, Work::SubI(width)),
        Instr::MulI(operands, width) => binary(operands, Work::MulI(width)),
        Instr::AndI(operands) => binary(operands, Work::AndI),
        Instr::OrI(operands) => binary(operands, Work::OrI),
        Instr::XOrI(operands) => binary(operands, Work::XOrI),
        Instr::Int(operands, IntBinary::MinSI, ..) => binary(operands, Work::MinSI),
        Instr::Int(operands, IntBinary::MaxSI, ..) => binary(operands, Work::MaxSI),
        Instr::Int(operands, op, width, flags) => binary(operands, Work::Other(ScalarOp::Int(op, width, flags))),
        Instr::Less(operands) => binary(operands, Work::Less),
        Instr::CmpI(operands, predicate) => binary(operands, Work::Other(ScalarOp::CmpI(predicate))),
        Instr::Select(Binary { to, a, b }, condition) => Some((to, Work::Select, [condition, a, b])),
        Instr::Resize { to, from, width } => Some((to, Work::Resize(width), [from; 3])),
        Instr::AddF32(operands) => binary(operands, Work::AddF32),
        Instr::MulF32(operands) => binary(operands, Work::MulF32),
        Instr::AddF64(operands) => binary(operands, Work::AddF64),
        Instr::MulF64(operands) => binary(operands, Work::MulF64),
        Instr::Float(operands, op, kind) => binary(operands, Work::Other(ScalarOp::Float(op, kind))),
        Instr::AffineAdd(operands) => binary(operands, Work::Affine(AffineOp::Add)),
        Instr::AffineScaledAdd(operands, factor) => binary(operands, Work::AffineScaledAdd(factor)),
        Instr::Affine(operands, op) => binary(operands, Work::Affine(op)),
        // The other ops may have to leave a note in the trail.
        Instr::Scalar { op, fast_math: FastMath::NONE, to, operands: [a, b, _] } => match op {
            ScalarOp::CmpF(..) => Some((to, Work::Other(op), [a, b, a])),
            ScalarOp::Cast(_) | ScalarOp::IntUnary(..) => Some((to, Work::Other(op), [a; 3])),
            ScalarOp::FloatUnary(FloatUnary::NegF | FloatUnary::AbsF | FloatUnary::Sqrt, _) => {
                Some((to, Work::Other(op), [a; 3]))
            }
            _ => None,
        },
        _ => None,
    }
}

impl Reader {
    fn column(&mut self, growth: Growth) -> Option<Column> {
        self.growth.push(growth);
        (self.growth.len() <= COLUMNS).then(|| (self.growth.len() - 1) as Column)
    }

    fn read(&mut self, reg: Reg) -> Option<Column> {
        if !self.columns.contains_key(&reg) {
            let column = self.column(if self.written.contains(&reg) { Growth::Any } else { Growth::Constant })?;
            self.incoming.push((reg, column));
            self.columns.insert(reg, column);
        }
        self.columns.get(&reg).copied()
    }

    /// A select between the two sides of its own comparison is one step, which a chain can hold.
    fn as_extreme(&self, work: Work, [condition, a, b]: [Column; 3]) -> Option<(Work, [Column; 3])> {
        let comparison = self.strip.steps.iter().find(|step| step.to == condition)?;
        match (work, comparison.work, &comparison.operands[..2]) {
            (Work::Select, Work::Less, sides) if sides == [a, b] => Some((Work::MinSI, [a, b, a])),
            (Work::Select, Work::Less, sides) if sides == [b, a] => Some((Work::MaxSI, [a, b, a])),
            _ => None,
        }
    }

    fn compute(&mut self, to: Reg, work: Work, [a, b, c]: [Reg; 3]) -> Option<()> {
        let operands = [self.read(a)?, self.read(b)?, self.read(c)?];
        let (work, operands) = self.as_extreme(work, operands).unwrap_or((work, operands));
        let [a, b, c] = operands.map(|column| self.growth[usize::from(column)]);
        let growth = match work {
            Work::AddI(64)
            | Work::SubI(64)
            | Work::Resize(64)
            | Work::Affine(AffineOp::Add)
            | Work::AffineScaledAdd(_) => a.max(b),
            Work::MulI(64) | Work::Affine(AffineOp::Mul) if a.min(b) == Growth::Constant => a.max(b),
            _ if a.max(b).max(c) == Growth::Constant => Growth::Constant,
            _ => Growth::Any,
        };
        let step = Step { work, to: self.column(growth)?, operands };
        self.columns.insert(to, step.to);
        self.strip.steps.push(step);
        self.strip.addressing.extend((growth != Growth::Any).then_some(step));
        Some(())
    }

    fn access(&mut self, ScalarAccess { value, view, index, is_store }: ScalarAccess) -> Option<()> {
        let mut subscripts = SmallVec::new();
        for &Subscript { reg, plus } in index {
            subscripts.push((self.read(reg).filter(|&column| self.growth[usize::from(column)] != Growth::Any)?, plus));
        }
        let (number, to) = (u8::try_from(self.strip.accesses.len()).ok()?, self.column(Growth::Any)?);
        self.strip.accesses.push(Access { view, is_store, subscripts });
        let step = match is_store {
            true => Step { work: Work::Store(number), to, operands: [self.read(value)?; 3] },
            false => Step { work: Work::Load(number), to, operands: [to; 3] },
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
        let Self { mut strip, columns, growth, incoming, written } = self;
        let (carried, inputs): (Vec<_>, Vec<_>) = incoming.into_iter().partition(|(reg, _)| written.contains(reg));
        strip.steps.extend(carried.iter().map(|&(reg, to)| Step {
            work: Work::Carry,
            to,
            operands: [columns[&reg]; 3],
        }));
        // What is linear has been tried at both ends of the loop, so it need not run for its faults alone.
        let mut is_used = [false; COLUMNS];
        strip.steps.reverse();
        strip.steps.retain(|step| {
            let may_fail = step.work.can_fail() && growth[usize::from(step.to)] == Growth::Any;
            let is_needed =
                is_used[usize::from(step.to)] || may_fail || step.work.is_access() || matches!(step.work, Work::Carry);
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

    /// For the loop whose body starts at `start`. `None` if it holds more than scalar ops and accesses at linear
    /// subscripts.
    pub fn of(function: &Function, start: usize, iv: Reg) -> Option<Self> {
        let rest = &function.instrs[start..];
        let body = &rest[..rest.iter().take(COLUMNS).position(|instr| matches!(instr, Instr::Next { .. }))?];
        // Of all that the body writes, only what a move writes can have been read before.
        let moved_to = |instr: &Instr| if let Instr::Move { to, .. } = *instr { Some(to) } else { None };
        let mut reader = Reader {
            strip: Self::default(),
            columns: FxHashMap::from_iter([(iv, Self::IV)]),
            growth: vec![Growth::Linear],
            incoming: Vec::new(),
            written: body.iter().filter_map(moved_to).collect(),
        };
        (start..start + body.len()).try_for_each(|pc| reader.instr(function, pc))?;
        Some(reader.finish())
    }
}
