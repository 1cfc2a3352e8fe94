//! Makes the guarded form of a binary, which has the same meaning but leaves a driver nothing to rewrite.
//!
//! Each number that an instruction computes with, chooses or stores is xored with a zero from a buffer. That stops
//! contraction and reassociation, and also a driver's wrong rewrites. All buffers are declared as aliased. The binary
//! sets a flag when it runs an instruction on floats whose result Vulkan leaves open, and another if its loops were cut
//! short.

mod floats;
mod writer;

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, FunctionControl, LoopControl, Op, Scope, StorageClass, Word};
use rustc_hash::FxHashMap;

use self::floats::{Exact, exactness};
use self::writer::{Writer, ids, state};
use super::types::{Number, Types, id_at};

/// The initial words of the added buffer: a zero for each operand, the trip count of the last loop, and the flags.
pub(super) const STATUS: [u32; 5] = [0, 0, 0, 3, 0];
const ZEROS: usize = 3;
const TRIPS: usize = 3;
pub(super) const FLAGS: usize = 4;

pub(super) const HIT_LOOP_LIMIT: u32 = 1;
pub(super) const HAS_FREE_FLOATS: u32 = 2;

struct Guard {
    writer: Writer,
    /// The values that are numbers, each with the id of its type.
    numbers: FxHashMap<Word, (Word, Number)>,
    status: Word,
    /// The zeros, as the current function has loaded them.
    zeros: [Word; ZEROS],
}

/// SPIR-V numbers its conversions, its arithmetic, its comparisons and its bit instructions in these ranges.
fn is_arithmetic(opcode: Op) -> bool {
    let ranges = [(Op::ConvertFToU, Op::FConvert), (Op::SNegate, Op::Unordered), (Op::IEqual, Op::BitCount)];
    opcode == Op::ExtInst || ranges.iter().any(|&(first, last)| (first as u32..=last as u32).contains(&(opcode as u32)))
}

/// The module keeps only the entry point `entry`. The added buffer gets `binding`.
pub(super) fn guarded(mut module: Module, entry: Word, binding: u32) -> Module {
    let types = Types::of(&module);
    let number = |it: &Instruction| Some((it.result_id?, (it.result_type?, types.number(it.result_type?)?)));
    // The result type of a function is not the type of its id.
    let numbers = module.all_inst_iter().filter(|it| it.class.opcode != Op::Function).filter_map(number).collect();
    for variable in &module.types_global_values {
        if let (Op::Variable, Some(id), [Operand::StorageClass(StorageClass::StorageBuffer)]) =
            (variable.class.opcode, variable.result_id, &variable.operands[..])
        {
            state(&mut module.annotations, Op::Decorate, vec![Operand::IdRef(id), Decoration::Aliased.into()]);
        }
    }
    let mut functions = std::mem::take(&mut module.functions);
    let mut writer = Writer { module, code: Vec::new() };
    let status = declare_status(&mut writer, binding);
    let mut guard = Guard { writer, numbers, status, zeros: [0; ZEROS] };
    functions.iter_mut().for_each(|function| guard.function(function));
    functions.push(guard.entry_point(entry));
    Module { functions, ..guard.writer.module }
}

fn declare_status(writer: &mut Writer, binding: u32) -> Word {
    let (word, length) = (writer.unsigned(32, 1), writer.constant(32, 1, STATUS.len() as u64));
    let array = writer.declare_new(Op::TypeArray, None, ids(&[word, length]));
    let block = writer.declare_new(Op::TypeStruct, None, ids(&[array]));
    let pointer =
        writer.declare(Op::TypePointer, None, vec![StorageClass::StorageBuffer.into(), Operand::IdRef(block)]);
    let status = writer.declare_new(Op::Variable, Some(pointer), vec![StorageClass::StorageBuffer.into()]);
    let Module { annotations, extensions, .. } = &mut writer.module;
    for (target, decoration, literal) in [
        (array, Decoration::ArrayStride, Some(4)),
        (block, Decoration::Block, None),
        (status, Decoration::DescriptorSet, Some(0)),
        (status, Decoration::Binding, Some(binding)),
    ] {
        let operands =
            [Operand::IdRef(target), decoration.into()].into_iter().chain(literal.map(Operand::LiteralBit32));
        state(annotations, Op::Decorate, operands.collect());
    }
    let zero = || Operand::LiteralBit32(0);
    state(annotations, Op::MemberDecorate, vec![Operand::IdRef(block), zero(), Decoration::Offset.into(), zero()]);
    state(extensions, Op::Extension, vec!["SPV_KHR_storage_buffer_storage_class".into()]);
    status
}

impl Guard {
    fn status_pointer(&mut self, position: usize) -> Word {
        let writer = &mut self.writer;
        let word = writer.unsigned(32, 1);
        let pointer =
            writer.declare(Op::TypePointer, None, vec![StorageClass::StorageBuffer.into(), Operand::IdRef(word)]);
        let [member, element] = [0, position as u64].map(|it| writer.constant(32, 1, it));
        writer.compute(Op::AccessChain, pointer, &[self.status, member, element])
    }

    fn load_status(&mut self, position: usize) -> Word {
        let (word, pointer) = (self.writer.unsigned(32, 1), self.status_pointer(position));
        self.writer.compute(Op::Load, word, &[pointer])
    }

    /// Sets `flag` if the Boolean `condition` holds, or always if there is none.
    fn set_flag(&mut self, flag: u32, condition: Option<Word>) {
        let (word, pointer) = (self.writer.unsigned(32, 1), self.status_pointer(FLAGS));
        let [flag, zero, scope] = [flag, 0, Scope::Device as u32].map(|it| self.writer.constant(32, 1, it.into()));
        let bits = condition.map_or(flag, |it| self.writer.compute(Op::Select, word, &[it, flag, zero]));
        self.writer.compute(Op::AtomicOr, word, &[pointer, scope, zero, bits]);
    }

    fn cast(&mut self, value: Word, from: Word, to: Word) -> Word {
        if from == to { value } else { self.writer.compute(Op::Bitcast, to, &[value]) }
    }

    /// Each position has a zero of its own, so that a driver cannot see that two operands are equal.
    fn hide(&mut self, value: Word, position: usize) -> Word {
        let Some(&(ty, Number { width, lanes, .. })) = self.numbers.get(&value) else { return value };
        let (scalar, bits_type) = (self.writer.unsigned(width, 1), self.writer.unsigned(width, lanes));
        let mut zero = self.zeros[position % ZEROS];
        if width != 32 {
            zero = self.writer.compute(Op::UConvert, scalar, &[zero]);
        }
        if lanes != 1 {
            zero = self.writer.compute(Op::CompositeConstruct, bits_type, &vec![zero; lanes as usize]);
        }
        let bits = self.cast(value, ty, bits_type);
        let hidden = self.writer.compute(Op::BitwiseXor, bits_type, &[bits, zero]);
        self.cast(hidden, bits_type, ty)
    }

    /// Sets the flag unless each lane of the float `value` is normal, or is a zero that is allowed.
    fn expect_normal(&mut self, value: Word, allows_zero: bool) {
        let (ty, Number { width, lanes, .. }) = self.numbers[&value];
        let (bits_type, each, one) =
            (self.writer.unsigned(width, lanes), self.writer.boolean(lanes), self.writer.boolean(1));
        let smallest = 1u64
            << match width {
                16 => 10,
                32 => 23,
                _ => 52,
            };
        let magnitudes = u64::MAX >> (65 - width);
        let infinity = magnitudes & !(smallest - 1);
        let bits = self.cast(value, ty, bits_type);
        let writer = &mut self.writer;
        let [mask, smallest, normals, zero] =
            [magnitudes, smallest, infinity - smallest, 0].map(|it| writer.constant(width, lanes, it));
        let magnitude = writer.compute(Op::BitwiseAnd, bits_type, &[bits, mask]);
        let above_smallest = writer.compute(Op::ISub, bits_type, &[magnitude, smallest]);
        let mut is_special = writer.compute(Op::UGreaterThanEqual, each, &[above_smallest, normals]);
        if allows_zero {
            let is_not_zero = writer.compute(Op::INotEqual, each, &[magnitude, zero]);
            is_special = writer.compute(Op::LogicalAnd, each, &[is_special, is_not_zero]);
        }
        if lanes != 1 {
            is_special = writer.compute(Op::Any, one, &[is_special]);
        }
        self.set_flag(HAS_FREE_FLOATS, Some(is_special));
    }

    fn instruction(&mut self, mut instruction: Instruction) {
        let values = instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_id);
        let floats = Vec::from_iter(values.filter(|it| self.numbers.get(it).is_some_and(|(_, it)| it.is_float)));
        let narrowest = floats.iter().map(|it| self.numbers[it].1.width).min();
        let exact = narrowest.map_or(Exact::Always, |width| exactness(&instruction, width));
        // Mesa 22 loses the sign of a zero in a choice between constants, and makes such choices of stores in branches.
        if is_arithmetic(instruction.class.opcode) || matches!(instruction.class.opcode, Op::Select | Op::Store) {
            for (position, operand) in instruction.operands.iter_mut().enumerate() {
                if let Operand::IdRef(value) = operand {
                    *value = self.hide(*value, position);
                }
            }
        }
        self.writer.code.push(instruction);
        match exact {
            Exact::Always => {}
            Exact::Never => self.set_flag(HAS_FREE_FLOATS, None),
            _ => floats.into_iter().for_each(|it| self.expect_normal(it, exact == Exact::OnZerosAndNormals)),
        }
    }

    fn function(&mut self, function: &mut Function) {
        for (position, block) in function.blocks.iter_mut().enumerate() {
            let mut instructions = std::mem::take(&mut block.instructions).into_iter().peekable();
            if position == 0 {
                // A function's variables must come before all else.
                let is_leading = |it: &Instruction| matches!(it.class.opcode, Op::Variable | Op::Line);
                self.writer.code.extend(std::iter::from_fn(|| instructions.next_if(is_leading)));
                self.zeros = std::array::from_fn(|position| self.load_status(position));
            }
            instructions.for_each(|instruction| self.instruction(instruction));
            block.instructions = std::mem::take(&mut self.writer.code);
        }
    }

    /// The function that takes the place of `entry`. It calls that, and then counts the trips of a loop. Mesa 22 gives
    /// all loops of a kernel one budget of iterations, so this loop ends early if any other has.
    fn entry_point(&mut self, entry: Word) -> Function {
        let [id, start, header, body, end, next] = std::array::from_fn(|_| self.writer.new_id());
        let (word, boolean) = (self.writer.unsigned(32, 1), self.writer.boolean(1));
        let [zero, one] = [0, 1].map(|it| self.writer.constant(32, 1, it));
        let void = self.writer.declare(Op::TypeVoid, None, Vec::new());
        let signature = self.writer.declare(Op::TypeFunction, None, ids(&[void]));

        self.writer.compute(Op::FunctionCall, void, &[entry]);
        let (trips, writer) = (self.load_status(TRIPS), &mut self.writer);
        writer.execute(Op::Branch, ids(&[header]));
        let mut blocks = vec![writer.finish_block(start)];
        let count = writer.compute(Op::Phi, word, &[zero, start, next, body]);
        let goes_on = writer.compute(Op::ULessThan, boolean, &[count, trips]);
        writer.execute(Op::LoopMerge, [ids(&[end, body]), vec![LoopControl::NONE.into()]].concat());
        writer.execute(Op::BranchConditional, ids(&[goes_on, body, end]));
        blocks.push(writer.finish_block(header));
        writer.code.push(Instruction::new(Op::IAdd, Some(word), Some(next), ids(&[count, one])));
        writer.execute(Op::Branch, ids(&[header]));
        blocks.push(writer.finish_block(body));
        let is_short = writer.compute(Op::INotEqual, boolean, &[count, trips]);
        self.set_flag(HIT_LOOP_LIMIT, Some(is_short));
        self.writer.execute(Op::Return, Vec::new());
        blocks.push(self.writer.finish_block(end));

        let Module { header, entry_points, execution_modes, .. } = &mut self.writer.module;
        // From SPIR-V 1.4 on, an entry point lists its buffers too.
        let listed = header.as_ref().is_some_and(|it| it.version() >= (1, 4)).then_some(Operand::IdRef(self.status));
        for (section, position) in [(&mut *entry_points, 1), (execution_modes, 0)] {
            section.retain(|it| id_at(it, position) == Some(entry));
            section.iter_mut().for_each(|it| it.operands[position] = Operand::IdRef(id));
        }
        entry_points.iter_mut().for_each(|it| it.operands.extend(listed.clone()));
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        Function {
            def: Some(Instruction::new(Op::Function, Some(void), Some(id), operands)),
            end: Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new())),
            parameters: Vec::new(),
            blocks,
        }
    }
}
