//! The loads and stores of one run, by cell.

use std::cell::OnceCell;
use std::ops::Range;

use loopcheck_interp::{Access, Execution, Options, Origin, Program, Scalar, Site, Sites};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpId, Type, ValueId};
use loopcheck_oracle::{Input, show_scalar};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A longer run is not explained.
const MAX_ACCESSES: usize = 200_000;

/// The same on both sides.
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
    pub is_whole: bool,
    locals: Vec<ValueId>,
    events: Vec<(Cell, Access)>,
    sites: Sites,
    /// The positions of the reads and of the writes. Most failures are explained without it.
    by_cell: OnceCell<FxHashMap<Cell, [Vec<usize>; 2]>>,
}

pub(super) fn is_same(source: Scalar, target: Scalar) -> bool {
    source.is_poison() || !target.is_poison() && source.bits() == target.bits()
}

impl<'m> Trace<'m> {
    pub fn new(module: &'m Module, entry: Func, input: &Input, limits: &Options) -> Self {
        let (execution, accesses, sites) = Program::new(module).accesses(entry, input, limits, MAX_ACCESSES);
        let (is_whole, mut locals) = (accesses.len() < MAX_ACCESSES, Vec::new());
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
        let events = accesses.into_iter().map(event).collect();
        Self { module, entry, execution, is_whole, locals, events, sites, by_cell: OnceCell::new() }
    }

    /// Leaves out the local buffers, unless both sides have the same.
    pub fn align(source: &mut Self, target: &mut Self) {
        if source.module.types_of(&source.locals) != target.module.types_of(&target.locals) {
            for trace in [source, target] {
                trace.events.retain(|((buffer, _), _)| !matches!(buffer, Buffer::Local(_)));
                trace.by_cell.take();
            }
        }
    }

    fn by_cell(&self) -> &FxHashMap<Cell, [Vec<usize>; 2]> {
        self.by_cell.get_or_init(|| {
            let mut by_cell = FxHashMap::<_, [Vec<usize>; 2]>::default();
            for (position, (cell, access)) in self.events.iter().enumerate() {
                by_cell.entry(cell.clone()).or_default()[usize::from(access.is_write)].push(position);
            }
            by_cell
        })
    }

    pub fn site(&self, access: &Access) -> Site {
        self.sites.site(self.module, access)
    }

    pub fn last_write(&self, cell: &Cell) -> Option<Site> {
        self.events.iter().rfind(|(it, access)| access.is_write && it == cell).map(|(_, access)| self.site(access))
    }

    pub fn at(&self, position: usize) -> (&Cell, &Access) {
        let (cell, access) = &self.events[position];
        (cell, access)
    }

    /// The access at `position`, as far as the innermost `depth` variables tell it from others.
    fn key(&self, position: usize, depth: usize) -> (&Cell, bool, &[i64]) {
        let (cell, access) = self.at(position);
        let values = self.sites.values(access);
        (cell, access.is_write, &values[values.len().saturating_sub(depth)..])
    }

    pub fn last_cell(&self) -> Option<&Cell> {
        self.events.last().map(|(cell, _)| cell)
    }

    pub fn positions(&self, cell: &Cell, is_write: bool) -> &[usize] {
        self.by_cell().get(cell).map_or(&[], |positions| &positions[usize::from(is_write)])
    }

    pub fn accesses(&self, cell: &Cell, is_write: bool) -> Vec<&Access> {
        self.positions(cell, is_write).iter().map(|&position| self.at(position).1).collect()
    }

    pub fn reads(&self) -> impl Iterator<Item = usize> {
        (0..self.events.len()).filter(|&position| !self.at(position).1.is_write)
    }

    /// How often the cell of the access at `position` was written before it.
    pub fn writes_before(&self, position: usize) -> usize {
        self.positions(self.at(position).0, true).partition_point(|&write| write < position)
    }

    /// The reads that lead up to the write at `position`.
    pub fn reads_for(&self, position: usize) -> Range<usize> {
        self.events[..position].iter().rposition(|(_, access)| access.is_write).map_or(0, |last| last + 1)..position
    }

    fn has_value(&self, cell: &Cell, is_write: bool, value: Scalar) -> bool {
        self.positions(cell, is_write).iter().any(|&position| is_same(self.at(position).1.value, value))
    }

    /// A read here of the cell that the other side's `read` reads, if none here sees what that one sees.
    pub fn read_unlike(&self, (cell, read): (&Cell, &Access)) -> Option<usize> {
        self.positions(cell, false).first().copied().filter(|_| !self.has_value(cell, false, read.value))
    }

    /// The first write of a value that `source` never writes to that cell, and that the cell did not hold already.
    pub fn first_write_unlike(&self, source: &Trace) -> Option<usize> {
        let is_copy_back = |position, cell: &Cell, value| {
            let first_read = self.positions(cell, false).first().filter(|&&read| read < position);
            self.writes_before(position) == 0 && first_read.is_some_and(|&read| is_same(self.at(read).1.value, value))
        };
        self.events.iter().enumerate().position(|(position, (cell, access))| {
            access.is_write
                && !source.has_value(cell, true, access.value)
                && !is_copy_back(position, cell, access.value)
        })
    }

    /// Whether both sides make the same accesses, but not in the same order.
    pub fn is_reordering_of(&self, other: &Trace) -> bool {
        let is_as_often =
            |cell| [false, true].map(|it| self.positions(cell, it).len() == other.positions(cell, it).len());
        self.events.len() == other.events.len()
            && self.by_cell().keys().flat_map(is_as_often).all(|it| it)
            && self.events.iter().zip(&other.events).any(|(ours, theirs)| ours.0 != theirs.0)
    }

    /// The ops that write to the buffer of `cell`.
    pub fn stores_near(&self, cell: &Cell) -> Vec<OpId> {
        let writes = self.events.iter().filter(|((buffer, _), access)| access.is_write && *buffer == cell.0);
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

    pub fn buffer_name(&self, buffer: &Buffer) -> String {
        match (buffer, self.value(buffer).and_then(|value| self.module.value_name(value))) {
            (_, Some(name)) => format!("%{name}"),
            (Buffer::Argument(position), _) => format!("argument {position}"),
            (Buffer::Global(name), _) => format!("@{name}"),
            (Buffer::Local(_), _) => "a local buffer".into(),
        }
    }

    pub fn name(&self, (buffer, index): &Cell) -> String {
        format!("{}{index:?}", self.buffer_name(buffer))
    }

    pub fn element(&self, buffer: &Buffer) -> Type {
        let global =
            self.execution.globals.iter().find(|it| matches!(buffer, Buffer::Global(name) if *name == it.name));
        let ty = self.value(buffer).map(|value| self.module.type_of(value)).or(global.map(|global| global.element));
        ty.map_or(Type::I64, |ty| ty.element().element())
    }

    pub fn show(&self, (buffer, _): &Cell, value: Scalar) -> String {
        show_scalar(value, self.element(buffer))
    }
}

/// For each access of the target, the access of the source that it stands for, if both sides make the same accesses.
/// Tiling and the like keep the source's induction variables as the innermost ones, which tells accesses apart for
/// certain: then this gives `true` too. Otherwise the reads of a cell are taken to keep their order, and so the writes.
pub(super) fn pair_up(source: &Trace, target: &Trace) -> Option<(Vec<usize>, bool)> {
    let by_variables = |depth: usize| {
        // The source's accesses that are still to be paired: the first of each key, and the next after each.
        let mut first = FxHashMap::with_capacity_and_hasher(source.events.len(), Default::default());
        let mut next = vec![None; source.events.len()];
        for ours in (0..source.events.len()).rev() {
            next[ours] = first.insert(source.key(ours, depth), Some(ours)).flatten();
        }
        let twin = |theirs: usize| {
            let deepest = depth.min(target.sites.values(target.at(theirs).1).len());
            (0..=deepest).rev().find_map(|depth| {
                let waiting = first.get_mut(&target.key(theirs, depth))?;
                std::mem::replace(waiting, next[(*waiting)?])
            })
        };
        (0..target.events.len()).map(twin).collect::<Option<Vec<_>>>()
    };
    (source.events.len() == target.events.len()).then_some(())?;
    by_variables(usize::MAX).map(|pairs| (pairs, true)).or_else(|| by_variables(0).map(|pairs| (pairs, false)))
}
