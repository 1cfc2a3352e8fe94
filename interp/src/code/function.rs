//! Lowered functions, and the tables that map a module's values and blocks to registers and instructions.

use std::sync::OnceLock;

use loopcheck_ir::{Module, OpId, SymbolTable};
use rustc_hash::FxHashMap;

use super::{Instr, Pc, Reg, Subscript};
use crate::Scalar;
use crate::memory::View;
use crate::strip::Strip;

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub instrs: Vec<Instr>,
    /// The op that each instruction belongs to.
    pub origins: Vec<OpId>,
    pub subscripts: Vec<Subscript>,
    /// The scalar registers of a new frame. Constants are already in place.
    pub scalars: Vec<Scalar>,
    pub views: u32,
    pub arrays: u32,
    /// The plan for each loop that may run in strips. It is built the first time that the loop has enough iterations.
    pub strips: Vec<OnceLock<Option<Box<Strip>>>>,
    pub callees: Vec<u32>,
    pub has_parallel_loop: bool,
    pub has_launch: bool,
    pub has_linalg_index: bool,
}

/// Any of the instructions that load or store.
pub(crate) struct ScalarAccess<'f> {
    pub value: Reg,
    pub view: Reg,
    pub index: &'f [Subscript],
    pub is_store: bool,
}

impl Function {
    pub fn access(&self, pc: usize) -> Option<ScalarAccess<'_>> {
        let listed = |first: u32, rank: u8| &self.subscripts[first as usize..][..rank.into()];
        let (value, view, index, is_store) = match self.instrs[pc] {
            Instr::Load1 { to, view, ref index } => (to, view, &index[..], false),
            Instr::Load2 { to, view, ref index } => (to, view, &index[..], false),
            Instr::Load { to, view, first, rank } => (to, view, listed(first, rank), false),
            Instr::Store1 { from, view, ref index } => (from, view, &index[..], true),
            Instr::Store2 { from, view, ref index } => (from, view, &index[..], true),
            Instr::Store { from, view, first, rank } => (from, view, listed(first, rank), true),
            _ => return None,
        };
        Some(ScalarAccess { value, view, index, is_store })
    }

    /// The size of a frame in cells, which is the unit of the memory limit.
    pub fn frame_cells(&self) -> usize {
        (self.scalars.len() * size_of::<Scalar>() + self.views as usize * size_of::<View>()) / size_of::<u64>()
    }
}

/// A whole module, lowered.
pub(crate) struct Code<'m> {
    pub module: &'m Module,
    pub symbols: SymbolTable<'m>,
    pub functions: Vec<Function>,
    /// The index in `functions` of each function with a body, and of each `omp.declare_reduction`.
    pub numbers: FxHashMap<OpId, u32>,
    pub globals: Vec<OpId>,
    /// Whether any GPU op returns a token.
    pub has_async_ops: bool,
    /// The register of each value, indexed by value id.
    pub registers: Vec<Reg>,
    /// The first instruction of each block, indexed by block id.
    pub entries: Vec<Pc>,
    /// The position of each op in a preorder walk of the module, indexed by op id.
    pub positions: Vec<u32>,
}

impl Code<'_> {
    pub fn function(&self, op: OpId) -> Option<&Function> {
        self.numbers.get(&op).map(|&number| &self.functions[number as usize])
    }
}
