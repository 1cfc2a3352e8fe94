//! Looks up the types, constants and decorations of a SPIR-V module, which need not be valid.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::FxHashMap;

/// An integer or float type, or a vector of one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Number {
    pub is_float: bool,
    pub width: u32,
    /// 1 for a scalar.
    pub lanes: u32,
}

impl Number {
    pub fn bytes(self) -> u64 {
        u64::from(self.width / 8) * u64::from(self.lanes)
    }
}

pub(super) fn id_at(instruction: &Instruction, position: usize) -> Option<Word> {
    instruction.operands.get(position)?.id_ref_any()
}

pub(super) fn literal_at(instruction: &Instruction, position: usize) -> Option<u32> {
    if let Operand::LiteralBit32(literal) = instruction.operands.get(position)? { Some(*literal) } else { None }
}

/// The operand of `target`'s decoration of this kind.
pub(super) fn decoration(module: &Module, target: Word, kind: Decoration) -> Option<&Operand> {
    module.annotations.iter().find_map(|it| match &it.operands[..] {
        [Operand::IdRef(id), Operand::Decoration(found), operand] if (*id, *found) == (target, kind) => Some(operand),
        _ => None,
    })
}

pub(super) struct Types {
    /// The types, constants and global variables.
    globals: FxHashMap<Word, Instruction>,
}

impl Types {
    pub fn of(module: &Module) -> Self {
        Self { globals: module.types_global_values.iter().filter_map(|it| Some((it.result_id?, it.clone()))).collect() }
    }

    pub fn get(&self, id: Word, opcode: Op) -> Option<&Instruction> {
        self.globals.get(&id).filter(|it| it.class.opcode == opcode)
    }

    pub fn number(&self, ty: Word) -> Option<Number> {
        let (scalar, lanes) = match self.get(ty, Op::TypeVector) {
            Some(vector) => (id_at(vector, 0)?, literal_at(vector, 1).filter(|lanes| (2..=16).contains(lanes))?),
            None => (ty, 1),
        };
        // A float type with a second operand has another encoding than IEEE 754's.
        let float = self.get(scalar, Op::TypeFloat).filter(|it| it.operands.len() == 1 && literal_at(it, 0) != Some(8));
        let width = literal_at(float.or(self.get(scalar, Op::TypeInt))?, 0)?;
        [8, 16, 32, 64].contains(&width).then_some(Number { is_float: float.is_some(), width, lanes })
    }

    /// The type of what a global variable holds.
    pub fn pointee(&self, variable: &Instruction) -> Option<Word> {
        id_at(self.get(variable.result_type?, Op::TypePointer)?, 1)
    }

    /// The element type and the length of an array. The length is 0 if only the buffer knows it.
    pub fn array(&self, ty: Word) -> Option<(Word, u64)> {
        if let Some(array) = self.get(ty, Op::TypeRuntimeArray) {
            return Some((id_at(array, 0)?, 0));
        }
        let array = self.get(ty, Op::TypeArray)?;
        Some((id_at(array, 0)?, literal_at(self.get(id_at(array, 1)?, Op::Constant)?, 0)?.into()))
    }

    /// The member of a struct that has only one, or else `ty`.
    pub fn only_member(&self, ty: Word) -> Word {
        self.get(ty, Op::TypeStruct).filter(|it| it.operands.len() == 1).and_then(|it| id_at(it, 0)).unwrap_or(ty)
    }
}
