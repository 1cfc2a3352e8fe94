//! Adds declarations to a SPIR-V module, and collects the instructions of a block.

use rspirv::dr::{Block, Instruction, Module, Operand};
use rspirv::spirv::{Capability, Op, Word};

pub(super) struct Writer {
    pub module: Module,
    /// The instructions of the block that is being written.
    pub code: Vec<Instruction>,
}

pub(super) fn ids(all: &[Word]) -> Vec<Operand> {
    all.iter().copied().map(Operand::IdRef).collect()
}

/// Adds an instruction without a result to `section`, unless it is there.
pub(super) fn state(section: &mut Vec<Instruction>, opcode: Op, operands: Vec<Operand>) {
    let instruction = Instruction::new(opcode, None, None, operands);
    if !section.contains(&instruction) {
        section.push(instruction);
    }
}

impl Writer {
    pub fn new_id(&mut self) -> Word {
        let header = self.module.header.as_mut().expect("a module that was read has a header");
        header.bound = header.bound.wrapping_add(1);
        header.bound.wrapping_sub(1)
    }

    pub fn declare_new(&mut self, opcode: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        self.module.types_global_values.push(Instruction::new(opcode, ty, Some(id), operands));
        id
    }

    /// Finds or adds a type or a constant. SPIR-V forbids two declarations of one scalar or vector type.
    pub fn declare(&mut self, opcode: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_it = |it: &&Instruction| it.class.opcode == opcode && it.result_type == ty && it.operands == operands;
        let known = self.module.types_global_values.iter().find(is_it).and_then(|it| it.result_id);
        known.unwrap_or_else(|| self.declare_new(opcode, ty, operands))
    }

    fn with_lanes(&mut self, scalar: Word, lanes: u32) -> Word {
        match lanes {
            1 => scalar,
            _ => self.declare(Op::TypeVector, None, vec![Operand::IdRef(scalar), Operand::LiteralBit32(lanes)]),
        }
    }

    pub fn boolean(&mut self, lanes: u32) -> Word {
        let scalar = self.declare(Op::TypeBool, None, Vec::new());
        self.with_lanes(scalar, lanes)
    }

    pub fn unsigned(&mut self, width: u32, lanes: u32) -> Word {
        let capability = match width {
            8 => Capability::Int8,
            16 => Capability::Int16,
            64 => Capability::Int64,
            _ => Capability::Shader,
        };
        state(&mut self.module.capabilities, Op::Capability, vec![Operand::Capability(capability)]);
        let scalar = self.declare(Op::TypeInt, None, vec![Operand::LiteralBit32(width), Operand::LiteralBit32(0)]);
        self.with_lanes(scalar, lanes)
    }

    /// An unsigned constant with `bits` in each lane.
    pub fn constant(&mut self, width: u32, lanes: u32, bits: u64) -> Word {
        let literal = if width == 64 { Operand::LiteralBit64(bits) } else { Operand::LiteralBit32(bits as u32) };
        let (scalar, ty) = (self.unsigned(width, 1), self.unsigned(width, lanes));
        let lane = self.declare(Op::Constant, Some(scalar), vec![literal]);
        if lanes == 1 { lane } else { self.declare(Op::ConstantComposite, Some(ty), ids(&vec![lane; lanes as usize])) }
    }

    pub fn compute(&mut self, opcode: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.new_id();
        self.code.push(Instruction::new(opcode, Some(ty), Some(id), ids(operands)));
        id
    }

    pub fn execute(&mut self, opcode: Op, operands: Vec<Operand>) {
        self.code.push(Instruction::new(opcode, None, None, operands));
    }

    pub fn finish_block(&mut self, label: Word) -> Block {
        let label = Some(Instruction::new(Op::Label, None, Some(label), Vec::new()));
        Block { label, instructions: std::mem::take(&mut self.code) }
    }
}
