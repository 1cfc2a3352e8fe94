//! Selects specialised instructions for scalar ops and for loads and stores of one scalar.

use loopcheck_ir::dialect::affine::{AffineAccess, Applied};
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary, IntPredicate};
use loopcheck_ir::{Attr, FloatKind, OpId, OpKind, ValueId};
use smallvec::SmallVec;

use super::{Lowerer, is_supported};
use crate::Scalar;
use crate::code::{Binary, Instr, Paths, Reg, Subscript};
use crate::scalar::int::IntFlags;
use crate::scalar::{FastMath, ScalarOp, ScalarType};

fn specialise(op: ScalarOp, to: Reg, [a, b, c]: [Reg; 3]) -> Option<Instr> {
    use FloatBinary::{AddF, DivF, MaximumF, MinimumF, MulF, SubF};
    let operands = Binary { to, a, b };
    Some(match op {
        ScalarOp::Int(IntBinary::AddI, width, IntFlags::NONE) => Instr::AddI(operands, width),
        ScalarOp::Int(IntBinary::SubI, width, IntFlags::NONE) => Instr::SubI(operands, width),
        ScalarOp::Int(IntBinary::MulI, width, IntFlags::NONE) => Instr::MulI(operands, width),
        ScalarOp::Int(IntBinary::AndI, ..) => Instr::AndI(operands),
        ScalarOp::Int(IntBinary::OrI, ..) => Instr::OrI(operands),
        ScalarOp::Int(IntBinary::XOrI, ..) => Instr::XOrI(operands),
        ScalarOp::Int(binary, width, flags) => Instr::Int(operands, binary, width, flags),
        ScalarOp::CmpI(IntPredicate::Slt) => Instr::Less(operands),
        ScalarOp::CmpI(IntPredicate::Sgt) => Instr::Less(Binary { to, a: b, b: a }),
        ScalarOp::CmpI(predicate) => Instr::CmpI(operands, predicate),
        ScalarOp::Select => Instr::Select(Binary { to, a: b, b: c }, a),
        ScalarOp::Cast(cast)
            if matches!(cast.op, Cast::IndexCast | Cast::ExtSI | Cast::TruncI) && cast.flags == IntFlags::NONE =>
        {
            Instr::Resize { to, from: a, width: cast.to.width() as u8 }
        }
        ScalarOp::Float(AddF, FloatKind::F32) => Instr::AddF32(operands),
        ScalarOp::Float(MulF, FloatKind::F32) => Instr::MulF32(operands),
        ScalarOp::Float(AddF, FloatKind::F64) => Instr::AddF64(operands),
        ScalarOp::Float(MulF, FloatKind::F64) => Instr::MulF64(operands),
        ScalarOp::Float(binary @ (AddF | SubF | MulF | DivF | MinimumF | MaximumF), kind) => {
            Instr::Float(operands, binary, kind)
        }
        _ => return None,
    })
}

impl Lowerer<'_, '_> {
    /// Lowers `op` if it is a constant or an elementwise op on scalars, and returns whether it was.
    pub(super) fn scalar_op(&mut self, op: OpId) -> bool {
        let module = self.module;
        let &[result, ..] = module.results(op) else { return false };
        let Some(num) = ScalarType::of(module.type_of(result)) else { return false };
        match module.kind(op) {
            OpKind::AffineLoad | OpKind::MemRefLoad | OpKind::AffineApply => return false,
            OpKind::Constant
            | OpKind::IndexConstant
            | OpKind::IndexBoolConstant
            | OpKind::LlvmConstant
            | OpKind::SpirvConstant => {
                let value = match (module.attr(op, "value"), num) {
                    (Some(&Attr::Int(value, _)), ScalarType::Int(width)) => Scalar::int(value, width.into()),
                    (Some(&Attr::Float(bits, kind)), ScalarType::Float(wanted)) if kind == wanted => {
                        self.code.constant(bits, num)
                    }
                    _ => return false,
                };
                let reg = self.reg(result);
                self.function.scalars[reg as usize] = value;
                return true;
            }
            _ => {}
        }
        let Some(scalar_op) = ScalarOp::of(module, op, 0) else { return false };
        self.scalar_result(op, scalar_op, result);
        // The extended sums and products have a second result.
        if let Some((&second, scalar_op)) =
            module.results(op).get(1).and_then(|it| Some((it, ScalarOp::of(module, op, 1)?)))
        {
            self.scalar_result(op, scalar_op, second);
        }
        true
    }

    fn scalar_result(&mut self, op: OpId, scalar_op: ScalarOp, result: ValueId) {
        let module = self.module;
        let to = self.reg(result);
        let mut operands = [to; 3];
        for (reg, &operand) in operands.iter_mut().zip(module.operands(op)) {
            *reg = self.reg(operand);
        }
        let fast_math = FastMath::of(module, op);
        let drops_residues = self.ints_have_residues && scalar_op.floats().0.is_none();
        let special = specialise(scalar_op, to, operands)
            .filter(|_| self.code.paths != Paths::Plain && !drops_residues && fast_math == FastMath::NONE);
        self.emit(special.unwrap_or(Instr::Scalar { op: scalar_op, fast_math, to, operands }));
    }

    /// Lowers `op` if it is an affine computation or an access that has its own instruction, and returns whether it
    /// was.
    pub(super) fn fast_op(&mut self, op: OpId) -> bool {
        let module = self.module;
        match module.kind(op) {
            kind @ (OpKind::AffineApply | OpKind::AffineMin | OpKind::AffineMax) => {
                let pick = if kind == OpKind::AffineMin { IntBinary::MinSI } else { IntBinary::MaxSI };
                let to = self.reg(module.result(op));
                self.min_or_max(Applied::of(module, op, "map", 0), pick, Some(to));
                true
            }
            OpKind::AffineLoad | OpKind::MemRefLoad => self.access(op, false),
            OpKind::AffineStore | OpKind::MemRefStore => self.access(op, true),
            OpKind::TensorExtract | OpKind::TensorInsert => self.element(op),
            _ => false,
        }
    }

    fn element(&mut self, op: OpId) -> bool {
        let (module, operands) = (self.module, self.module.operands(op));
        let position = usize::from(module.kind(op) == OpKind::TensorInsert);
        let ty = module.type_of(operands[position]);
        let Some(rank) = ty.rank().and_then(|rank| u8::try_from(rank).ok()).filter(|_| is_supported(ty)) else {
            return false;
        };
        let (first, to, tensor) =
            (self.function.subscripts.len() as u32, self.reg(module.result(op)), self.reg(operands[position]));
        for &subscript in &operands[position + 1..] {
            let reg = self.reg(subscript);
            self.function.subscripts.push(Subscript { reg, plus: 0 });
        }
        if position == 0 {
            self.emit(Instr::Extract { to, tensor, first, rank });
            return true;
        }
        // An insert that has to copy its tensor runs from the IR.
        let (from, is_last_use) = (self.reg(operands[0]), self.code.is_last_use(operands[1], op));
        self.code.last_uses[op.index()] = u32::from(is_last_use) << 1;
        self.emit(if is_last_use { Instr::Insert { to, tensor, from, first, rank } } else { Instr::General });
        true
    }

    fn access(&mut self, op: OpId, is_store: bool) -> bool {
        let module = self.module;
        let operands = module.operands(op);
        let (value, memref) = if is_store { (operands[0], operands[1]) } else { (module.result(op), operands[0]) };
        if ScalarType::of(module.type_of(value)).is_none() || module.type_of(memref).rank().is_none_or(|rank| rank > 8)
        {
            return false;
        }
        // The instructions do not check alignment.
        if module.attr(op, "alignment").is_some() {
            return false;
        }
        // If the quick check fails, the op runs from the IR, which needs a register for every operand.
        self.assign(operands);
        let index: SmallVec<[Subscript; 4]> = match AffineAccess::of(module, op) {
            Some(access) => {
                let applied = access.subscripts(module);
                applied.map.results.iter().map(|expr| self.subscript(expr, applied)).collect()
            }
            None => operands[1 + usize::from(is_store)..]
                .iter()
                .map(|&at| Subscript { reg: self.reg(at), plus: 0 })
                .collect(),
        };
        let (reg, view) = (self.reg(value), self.reg(memref));
        let instr = match (&*index, is_store) {
            (&[i], false) => Instr::Load1 { to: reg, view, index: [i] },
            (&[i], true) => Instr::Store1 { from: reg, view, index: [i] },
            (&[i, j], false) => Instr::Load2 { to: reg, view, index: [i, j] },
            (&[i, j], true) => Instr::Store2 { from: reg, view, index: [i, j] },
            _ => {
                let (first, rank) = (self.function.subscripts.len() as u32, index.len() as u8);
                self.function.subscripts.extend(index);
                if is_store {
                    Instr::Store { from: reg, view, first, rank }
                } else {
                    Instr::Load { to: reg, view, first, rank }
                }
            }
        };
        self.emit(instr);
        true
    }
}
