//! The loads and stores of one run, by cell.

use std::cell::OnceCell;
use std::ops::Range;

use loopcheck_interp::{Access, Execution, Input, Options, Origin, Program, Scalar, Site, Sites};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpId, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::difference::TypedScalar;

/// A longer run is not explained.
const MAX_ACCESSES: usize = 200_000;

/// How a report refers to a buffer.
#[derive(Clone, PartialEq, Debug)]
pub enum BufferLabel {
    /// The name of its SSA value, without the `%`.
    Value(String),
    Argument(usize),
    Global(String),
    Local,
    Result(usize),
}

#[derive(Clone, PartialEq, Debug)]
pub struct CellLabel {
    pub buffer: BufferLabel,
    pub index: Vec<i64>,
}

/// Identifies a buffer in a way that is the same on both sides.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Buffer {
    Argument(usize),
    Global(String),
    /// Numbered in the order of first use.
    Local(usize),
}

pub(super) type Cell = (Buffer, SmallVec<[i64; 4]>);

pub(super) struct Trace<'m> {
    pub module: &'m Module,
    pub entry: Func,
    pub execution: Execution,
    /// Whether every access of the run was recorded.
    pub is_complete: bool,
    locals: Vec<ValueId>,
    log: Vec<(Cell, Access)>,
    sites: Sites,
    /// For each cell, the positions of its reads and of its writes. It is built lazily, since most failures do not need it.
    by_cell: OnceCell<FxHashMap<Cell, [Vec<usize>; 2]>>,
}

pub(super) fn is_same(source: Scalar, target: Scalar) -> bool {
    source.is_poison() || !target.is_poison() && source.bits() == target.bits()
}

impl<'m> Trace<'m> {
    pub fn new(module: &'m Module, entry: Func, input: &Input, limits: &Options) -> Self {
        let (execution, accesses, sites) = Program::new(module).accesses(entry, input, limits, MAX_ACCESSES);
        let (is_complete, mut locals) = (accesses.len() < MAX_ACCESSES, Vec::new());
        let event = |mut access: Access| {
            let buffer = match access.buffer {
                Origin::Argument(position) => Buffer::Argument(position),
                Origin::Global { op, .. } => Buffer::Global(module.symbol_name(op).unwrap_or_default().into()),
                Origin::Heap(made) | Origin::Stack(made) => {
                    Buffer::Local(locals.iter().position(|&value| value == made).unwrap_or_else(|| {
                        locals.push(made);
                        locals.len() - 1
                    }))
                }
            };
            ((buffer, std::mem::take(&mut access.index)), access)
        };
        let log = accesses.into_iter().map(event).collect();
        Self { module, entry, execution, is_complete, locals, log, sites, by_cell: OnceCell::new() }
    }

    /// Leaves out the local buffers, unless both sides have the same.
    pub fn align(source: &mut Self, target: &mut Self) {
        if source.module.types_of(&source.locals) != target.module.types_of(&target.locals) {
            for trace in [source, target] {
                trace.log.retain(|((buffer, _), _)| !matches!(buffer, Buffer::Local(_)));
                trace.by_cell.take();
            }
        }
    }

    fn by_cell(&self) -> &FxHashMap<Cell, [Vec<usize>; 2]> {
        self.by_cell.get_or_init(|| {
            let mut by_cell = FxHashMap::<_, [Vec<usize>; 2]>::default();
            for (position, (cell, access)) in self.log.iter().enumerate() {
                by_cell.entry(cell.clone()).or_default()[usize::from(access.is_write)].push(position);
            }
            by_cell
        })
    }

    pub fn site(&self, access: &Access) -> Site {
        self.sites.site(self.module, access)
    }

    pub fn last_write(&self, cell: &Cell) -> Option<Site> {
        self.log.iter().rfind(|(it, access)| access.is_write && it == cell).map(|(_, access)| self.site(access))
    }

    pub fn at(&self, position: usize) -> (&Cell, &Access) {
        let (cell, access) = &self.log[position];
        (cell, access)
    }

    /// The number of recorded accesses.
    pub fn len(&self) -> usize {
        self.log.len()
    }

    /// The values of the induction variables and GPU ids around the access at `position`, outermost first.
    pub fn counters(&self, position: usize) -> &[i64] {
        self.sites.values(self.at(position).1)
    }

    /// Identifies the access at `position` by its cell, its kind and its innermost `depth` induction variables.
    fn key(&self, position: usize, depth: usize) -> (&Cell, bool, &[i64]) {
        let (cell, access) = self.at(position);
        let values = self.counters(position);
        (cell, access.is_write, &values[values.len().saturating_sub(depth)..])
    }

    pub fn last_cell(&self) -> Option<&Cell> {
        self.log.last().map(|(cell, _)| cell)
    }

    pub fn positions(&self, cell: &Cell, is_write: bool) -> &[usize] {
        self.by_cell().get(cell).map_or(&[], |positions| &positions[usize::from(is_write)])
    }

    pub fn accesses(&self, cell: &Cell, is_write: bool) -> Vec<&Access> {
        self.positions(cell, is_write).iter().map(|&position| self.at(position).1).collect()
    }

    pub fn reads(&self) -> impl Iterator<Item = usize> {
        (0..self.log.len()).filter(|&position| !self.at(position).1.is_write)
    }

    /// How often the cell of the access at `position` was written before it.
    pub fn writes_before(&self, position: usize) -> usize {
        self.positions(self.at(position).0, true).partition_point(|&write| write < position)
    }

    /// The reads between the write at `position` and the write before it.
    pub fn reads_for(&self, position: usize) -> Range<usize> {
        self.log[..position].iter().rposition(|(_, access)| access.is_write).map_or(0, |last| last + 1)..position
    }

    fn has_value(&self, cell: &Cell, is_write: bool, value: Scalar) -> bool {
        self.positions(cell, is_write).iter().any(|&position| is_same(self.at(position).1.value, value))
    }

    /// This side's first read of `cell`, if none of its reads of that cell sees the value that the other side's `read` does.
    pub fn read_unlike(&self, (cell, read): (&Cell, &Access)) -> Option<usize> {
        self.positions(cell, false).first().copied().filter(|_| !self.has_value(cell, false, read.value))
    }

    /// The first write of a value that `source` never writes to that cell, and that the cell did not hold already.
    pub fn first_write_unlike(&self, source: &Trace) -> Option<usize> {
        let is_copy_back = |position, cell: &Cell, value| {
            let first_read = self.positions(cell, false).first().filter(|&&read| read < position);
            self.writes_before(position) == 0 && first_read.is_some_and(|&read| is_same(self.at(read).1.value, value))
        };
        self.log.iter().enumerate().position(|(position, (cell, access))| {
            access.is_write
                && !source.has_value(cell, true, access.value)
                && !is_copy_back(position, cell, access.value)
        })
    }

    /// Whether both sides make the same accesses, but not in the same order.
    pub fn is_reordering_of(&self, other: &Trace) -> bool {
        let is_as_often =
            |cell| [false, true].map(|it| self.positions(cell, it).len() == other.positions(cell, it).len());
        self.log.len() == other.log.len()
            && self.by_cell().keys().flat_map(is_as_often).all(|it| it)
            && self.log.iter().zip(&other.log).any(|(ours, theirs)| ours.0 != theirs.0)
    }

    /// The ops that write to the buffer of `cell`.
    pub fn stores_to_buffer_of(&self, cell: &Cell) -> Vec<OpId> {
        let writes = self.log.iter().filter(|((buffer, _), access)| access.is_write && *buffer == cell.0);
        let mut ops: Vec<_> = writes.map(|(_, access)| access.op).collect();
        ops.sort_unstable();
        ops.dedup();
        ops
    }

    fn value(&self, buffer: &Buffer) -> Option<ValueId> {
        match *buffer {
            Buffer::Argument(position) => self.module.arguments(self.entry.body(self.module)?).get(position).copied(),
            Buffer::Local(position) => self.locals.get(position).copied(),
            Buffer::Global(_) => None,
        }
    }

    pub fn label(&self, buffer: &Buffer) -> BufferLabel {
        match (buffer, self.value(buffer).and_then(|value| self.module.value_name(value))) {
            (_, Some(name)) => BufferLabel::Value(name.into()),
            (Buffer::Argument(position), _) => BufferLabel::Argument(*position),
            (Buffer::Global(name), _) => BufferLabel::Global(name.clone()),
            (Buffer::Local(_), _) => BufferLabel::Local,
        }
    }

    pub fn cell_label(&self, (buffer, index): &Cell) -> CellLabel {
        CellLabel { buffer: self.label(buffer), index: index.to_vec() }
    }

    pub fn element(&self, buffer: &Buffer) -> Type {
        let global =
            self.execution.globals.iter().find(|it| matches!(buffer, Buffer::Global(name) if *name == it.name));
        let ty = self.value(buffer).map(|value| self.module.type_of(value)).or(global.map(|global| global.element));
        ty.map_or(Type::I64, |ty| ty.scalar())
    }

    pub fn typed(&self, (buffer, _): &Cell, value: Scalar) -> TypedScalar {
        TypedScalar { value, ty: self.element(buffer) }
    }
}

/// For each access of the target, the position of the same access in the source. `None` if the sides make different
/// accesses. The flag says whether the pairing is certain.
///
/// Transforms such as tiling keep the source's induction variables as the innermost ones, and those identify an access.
/// Otherwise the reads of a cell are assumed to keep their order, and so are its writes.
pub(super) fn pair_up(source: &Trace, target: &Trace) -> Option<(Vec<usize>, bool)> {
    let by_variables = |depth: usize| {
        // The source's accesses that are still to be paired: the first of each key, and the next after each.
        let mut first = FxHashMap::with_capacity_and_hasher(source.log.len(), Default::default());
        let mut next = vec![None; source.log.len()];
        for ours in (0..source.log.len()).rev() {
            next[ours] = first.insert(source.key(ours, depth), Some(ours)).flatten();
        }
        let partner = |theirs: usize| {
            let deepest = depth.min(target.counters(theirs).len());
            (0..=deepest).rev().find_map(|depth| {
                let waiting = first.get_mut(&target.key(theirs, depth))?;
                std::mem::replace(waiting, next[(*waiting)?])
            })
        };
        (0..target.log.len()).map(partner).collect::<Option<Vec<_>>>()
    };
    (source.log.len() == target.log.len()).then_some(())?;
    by_variables(usize::MAX).map(|pairs| (pairs, true)).or_else(|| by_variables(0).map(|pairs| (pairs, false)))
}
