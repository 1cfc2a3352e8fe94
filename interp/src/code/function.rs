//! Lowered functions, and the tables that map a module's values and blocks to registers and instructions.

use std::sync::OnceLock;

use loopcheck_ir::{Module, OpId, SymbolTable};
use rustc_hash::FxHashMap;

use super::{Instr, Pc, Reg, RegClass, Subscript};
use crate::Scalar;
use crate::memory::View;
use crate::nest::Nest;
use crate::planned::Plan;
use crate::scalar::{ScalarType, exact};
use crate::strip::Strip;

/// Which paths a program may take. Each gives the same results, and tests compare them.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Paths {
    /// A fast path is taken where that is likely to save time.
    #[default]
    Fastest,
    /// Every fast path is taken wherever it applies, however short the loop or the run.
    Eager,
    /// Every op runs from the IR, one scalar at a time.
    Plain,
}

/// An argument or a result of a call. If `take` is set, the register is not read again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passed {
    pub class: RegClass,
    pub reg: Reg,
    pub take: bool,
}

/// The ways to run many iterations of a loop at once. Each is built the first time that it is worth trying.
#[derive(Debug, Default)]
pub(crate) struct LoopPlans {
    pub nest: OnceLock<Option<Box<Nest>>>,
    pub strip: OnceLock<Option<Box<Strip>>>,
    pub is_innermost: bool,
}

impl LoopPlans {
    /// Whether the loop is known to have no plan.
    #[inline(always)]
    pub fn are_absent(&self) -> bool {
        matches!(self.nest.get(), Some(None)) && (!self.is_innermost || matches!(self.strip.get(), Some(None)))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    /// The index in `Code::functions`.
    pub number: u32,
    pub parameters: Vec<Reg>,
    pub instrs: Vec<Instr>,
    /// The op that each instruction belongs to.
    pub origins: Vec<OpId>,
    pub subscripts: Vec<Subscript>,
    /// The scalar registers of a new frame. Constants are already in place.
    pub scalars: Vec<Scalar>,
    pub views: u32,
    pub arrays: u32,
    pub loops: Vec<LoopPlans>,
    /// The nest of each parallel loop without results.
    pub parallel_nests: FxHashMap<OpId, OnceLock<Option<Box<Nest>>>>,
    pub plans: Vec<OnceLock<Option<Box<Plan>>>>,
    /// The operands of each return. A call has two lists: its arguments, and then its results.
    pub lists: Vec<Box<[Passed]>>,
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
    #[inline(always)]
    pub fn frame_cells(&self) -> usize {
        (self.scalars.len() * size_of::<Scalar>() + self.views as usize * size_of::<View>()) / size_of::<u64>()
    }
}

/// A whole module, lowered.
pub(crate) struct Code<'m> {
    pub module: &'m Module,
    pub paths: Paths,
    /// Whether this is for runs with exact floats.
    pub is_exact: bool,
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
    /// By op id, a bit for each operand that the op may update in place, since nothing reads it afterwards.
    pub last_uses: Vec<u32>,
}

impl Code<'_> {
    /// The scalar of a constant. For runs with exact floats, its residue is worked out here and not at each use.
    pub fn constant(&self, bits: u64, num: ScalarType) -> Scalar {
        let scalar = Scalar::from_bits(bits);
        if self.is_exact { exact::make_explicit(scalar, num) } else { scalar }
    }

    pub fn function(&self, op: OpId) -> Option<&Function> {
        self.numbers.get(&op).map(|&number| &self.functions[number as usize])
    }
}
