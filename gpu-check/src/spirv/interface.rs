//! Reads what an entry point of a SPIR-V module expects of its caller.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};
use rustc_hash::FxHashSet;

use super::types::{Number, Types, decoration, id_at, literal_at};
use crate::Unfit;

/// What a variable holds: one number, or an array of them without gaps.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    pub element: Number,
    /// The length of an array, which is 0 if only the buffer knows it.
    pub length: Option<u64>,
}

impl Contents {
    fn of(module: &Module, types: &Types, variable: &Instruction) -> Option<Self> {
        let member = types.only_member(types.pointee(variable)?);
        let Some((element, length)) = types.array(member) else {
            return Some(Self { element: types.number(member)?, length: None });
        };
        let element = types.number(element)?;
        let stride = decoration(module, member, Decoration::ArrayStride);
        let is_dense = stride.is_none_or(|stride| *stride == Operand::LiteralBit32(element.bytes() as u32));
        is_dense.then_some(Self { element, length: Some(length) })
    }

    pub fn bytes(self) -> u64 {
        self.element.bytes() * self.length.unwrap_or(1)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Unused,
    Holds(Contents),
    /// It holds something that has no layout in memory, such as a Boolean, or an array with gaps.
    Other,
}

pub(super) struct Interface {
    pub function: Word,
    pub workgroup_size: [u32; 3],
    pub workgroup_bytes: u64,
    pub bindings: Vec<Binding>,
    pub uses_subgroups: bool,
    /// `spirv-update-vce` does not declare the capability that these need.
    pub uses_i64_atomics: bool,
    pub has_floats: bool,
}

/// The instructions of `entry` and of the functions that it may call.
fn reachable(module: &Module, entry: Word) -> Vec<&Instruction> {
    let (mut functions, mut next, mut found) = (vec![entry], 0, Vec::new());
    while let Some(&id) = functions.get(next) {
        for instruction in
            module.functions.iter().filter(|it| it.def_id() == Some(id)).flat_map(|it| it.all_inst_iter())
        {
            let callee = id_at(instruction, 0).filter(|_| instruction.class.opcode == Op::FunctionCall);
            functions.extend(callee.filter(|callee| !functions.contains(callee)));
            found.push(instruction);
        }
        next += 1;
    }
    found
}

fn entry_point(module: &Module, name: &str) -> Option<(Word, [u32; 3])> {
    let function = module.entry_points.iter().find_map(|it| match &it.operands[..] {
        [Operand::ExecutionModel(ExecutionModel::GLCompute), Operand::IdRef(id), Operand::LiteralString(found), ..] => {
            (found == name).then_some(*id)
        }
        _ => None,
    })?;
    let start = [Operand::IdRef(function), Operand::ExecutionMode(ExecutionMode::LocalSize)];
    let mode = module.execution_modes.iter().find(|it| it.operands.starts_with(&start))?;
    Some((function, [literal_at(mode, 2)?, literal_at(mode, 3)?, literal_at(mode, 4)?]))
}

impl Interface {
    /// The entry point may use the first `bindings` bindings of descriptor set 0.
    pub fn of(module: &Module, name: &str, bindings: usize) -> Result<Self, Unfit> {
        let (function, workgroup_size) = entry_point(module, name).ok_or(Unfit::NoEntryPoint)?;
        let (types, instructions) = (Types::of(module), reachable(module, function));
        let result = |it: &Instruction| types.number(it.result_type?);
        let mut interface = Self {
            function,
            workgroup_size,
            workgroup_bytes: 0,
            bindings: vec![Binding::Unused; bindings],
            uses_subgroups: instructions.iter().any(|it| it.class.opname.starts_with("Group")),
            uses_i64_atomics: instructions
                .iter()
                .any(|it| it.class.opname.starts_with("Atomic") && result(it).is_some_and(|it| it.width == 64)),
            has_floats: instructions.iter().any(|it| result(it).is_some_and(|it| it.is_float)),
        };
        let mut seen = FxHashSet::default();
        for id in instructions.iter().flat_map(|it| &it.operands).filter_map(Operand::id_ref_any) {
            if let Some(variable) = types.get(id, Op::Variable).filter(|_| seen.insert(id)) {
                interface.add_variable(module, id, variable, Contents::of(module, &types, variable))?;
            }
        }
        Ok(interface)
    }

    fn add_variable(
        &mut self,
        module: &Module,
        id: Word,
        variable: &Instruction,
        contents: Option<Contents>,
    ) -> Result<(), Unfit> {
        let Some(&Operand::StorageClass(class)) = variable.operands.first() else { return Err(Unfit::Bindings) };
        let decorated = |kind| decoration(module, id, kind);
        match (class, decorated(Decoration::BuiltIn)) {
            (StorageClass::Private, _) => {}
            (StorageClass::Workgroup, _) => {
                let contents = contents.ok_or_else(|| Unfit::Uses("workgroup memory of unknown size".into()))?;
                self.workgroup_bytes = self.workgroup_bytes.saturating_add(contents.bytes());
            }
            (StorageClass::StorageBuffer, _) => {
                let slot = match (decorated(Decoration::DescriptorSet), decorated(Decoration::Binding)) {
                    (Some(Operand::LiteralBit32(0)), Some(Operand::LiteralBit32(binding))) => {
                        self.bindings.get_mut(*binding as usize).filter(|it| matches!(it, Binding::Unused))
                    }
                    _ => None,
                };
                *slot.ok_or(Unfit::Bindings)? = contents.map_or(Binding::Other, Binding::Holds);
            }
            (StorageClass::Input, Some(Operand::BuiltIn(built_in))) => match built_in {
                BuiltIn::NumWorkgroups
                | BuiltIn::WorkgroupId
                | BuiltIn::LocalInvocationId
                | BuiltIn::LocalInvocationIndex
                | BuiltIn::GlobalInvocationId => {}
                BuiltIn::NumSubgroups
                | BuiltIn::SubgroupId
                | BuiltIn::SubgroupSize
                | BuiltIn::SubgroupLocalInvocationId => self.uses_subgroups = true,
                other => return Err(Unfit::Uses(format!("the built-in variable {other:?}"))),
            },
            (other, _) => return Err(Unfit::Uses(format!("the storage class {other:?}"))),
        }
        Ok(())
    }
}
