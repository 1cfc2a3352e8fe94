//! Where a run is: the op, and the values of the induction variables around it.
//!
//! A race is noticed at its later access, when the earlier one is only a time stamp. Keeping more for every
//! access would be slow, so the run is repeated with a watch on the one cell instead.

use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{Module, OpId, OpKind, ValueId};

use crate::machine::{Frame, Machine};
use crate::memory::{Conflict, Handle, Memory, Origin};
use crate::shape::index_at;
use crate::{Access, BufferName, Race, RaceEnd, Scalar, Site, Stop, Variable};

/// A report names the variables of this many of the innermost calls.
const REPORTED_CALLS: usize = 8;

pub(crate) enum Watched {
    /// The earlier end of this race.
    Conflict(Conflict),
    /// The first accesses to any cell, this many at most.
    All(usize),
}

pub(crate) struct Watcher {
    pub watched: Watched,
    pub accesses: Vec<Access>,
}

fn induction_variables(module: &Module, op: OpId) -> &[ValueId] {
    match module.kind(op) {
        OpKind::AffineFor | OpKind::ScfFor => &module.arguments(module.body(op))[..1],
        OpKind::AffineParallel | OpKind::ScfParallel | OpKind::OmpLoopNest => module.arguments(module.body(op)),
        OpKind::ScfForall => ScfForall(op).ivs(module),
        _ => &[],
    }
}

impl<M: Memory> Machine<'_, M> {
    pub fn site(&self) -> Site {
        let mut variables = Vec::new();
        let callers = &self.callers[self.callers.len().saturating_sub(REPORTED_CALLS)..];
        for frame in callers.iter().chain([&self.frame]) {
            self.add_variables(frame, frame.op(), &mut variables);
        }
        self.site_of(self.frame.op(), variables)
    }

    /// The place of `op`, inside the loops that the current frame is in.
    pub fn site_at(&self, op: OpId) -> Site {
        let mut variables = Vec::new();
        self.add_variables(&self.frame, op, &mut variables);
        self.site_of(op, variables)
    }

    fn site_of(&self, op: OpId, variables: Vec<Variable>) -> Site {
        Site { op, kind: self.module.kind(op), location: self.module.location(op), variables }
    }

    fn add_variables(&self, frame: &Frame, op: OpId, variables: &mut Vec<Variable>) {
        let module = self.module;
        let mut around: Vec<OpId> = module.ancestors(op).collect();
        while let Some(owner) = around.pop() {
            for &iv in induction_variables(module, owner) {
                let name =
                    module.value_name(iv).map_or_else(|| format!("iv{}", variables.len()), |name| format!("%{name}"));
                let value = frame.scalars[self.code.registers[iv.index()] as usize].signed();
                variables.push(Variable { owner, name, value });
            }
            if let Some(item) = self.work_item.filter(|item| item.kernel == owner) {
                variables.extend(item.variables());
            }
        }
    }

    pub fn buffer_name(&self, buffer: Handle) -> BufferName {
        match self.memory.allocation(buffer).map(|allocation| allocation.origin) {
            Ok(Origin::Argument(position)) => BufferName::Argument(position),
            Ok(Origin::Global { op, .. }) => BufferName::Global(self.module.symbol_name(op).unwrap_or_default().into()),
            Ok(Origin::Heap(value) | Origin::Stack(value)) => self.name_after(value),
            Err(_) => BufferName::Allocated(None, Default::default()),
        }
    }

    pub fn name_after(&self, value: ValueId) -> BufferName {
        let module = self.module;
        let op = module.defining_op(value).or_else(|| module.block_owner(module.defining_block(value)?));
        BufferName::Allocated(
            module.value_name(value).map(Into::into),
            op.map(|op| module.location(op)).unwrap_or_default(),
        )
    }

    pub fn cell_index(&self, buffer: Handle, cell: usize) -> Vec<i64> {
        self.memory.allocation(buffer).map(|allocation| index_at(&allocation.shape, cell).to_vec()).unwrap_or_default()
    }

    /// The report of a race. Without a watch on it, the later site stands in for the earlier one.
    pub fn race(&self, conflict: Conflict, later: Site) -> Stop {
        let earlier = self.watcher.as_ref().and_then(|watcher| watcher.accesses.last()).map(|access| &access.site);
        Stop::Race(Box::new(Race {
            buffer: self.buffer_name(conflict.buffer),
            index: self.cell_index(conflict.buffer, conflict.cell),
            earlier: RaceEnd { site: earlier.unwrap_or(&later).clone(), is_write: conflict.earlier_writes },
            later: RaceEnd { site: later, is_write: conflict.later_writes },
        }))
    }

    /// Records an access that has just been made, if it is one that the watcher wants.
    #[inline]
    pub fn note_access(&mut self, place: (Handle, usize), is_write: bool, value: Scalar) {
        if self.watcher.is_some() {
            self.record_access(place, is_write, value);
        }
    }

    fn record_access(&mut self, (buffer, cell): (Handle, usize), is_write: bool, value: Scalar) {
        let Some(mut watcher) = self.watcher.take() else { return };
        let is_wanted = match watcher.watched {
            Watched::All(limit) => watcher.accesses.len() < limit,
            Watched::Conflict(conflict) => {
                let is_it = (conflict.buffer, conflict.cell, conflict.earlier_writes) == (buffer, cell, is_write)
                    && self.memory.order().map(|order| order.now()) == Some(conflict.earlier);
                watcher.accesses.truncate(usize::from(!is_it));
                is_it
            }
        };
        if is_wanted {
            let made_by = match self.memory.allocation(buffer).map(|allocation| allocation.origin) {
                Ok(Origin::Heap(value) | Origin::Stack(value)) => Some(value),
                _ => None,
            };
            let (site, index) = (self.site(), self.cell_index(buffer, cell));
            watcher.accesses.push(Access { site, buffer: self.buffer_name(buffer), made_by, index, is_write, value });
        }
        self.watcher = Some(watcher);
    }
}
