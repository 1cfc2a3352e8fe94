//! Describes the current position of a run for reports: the op, the values of the enclosing induction variables and GPU
//! ids, and the names of buffers.

use loopcheck_ir::dialect::gpu::Dimension;
use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{Module, OpId, OpKind, ValueId};
use smallvec::SmallVec;

use crate::machine::{Frame, Machine};
use crate::memory::{Conflict, Handle, Memory, Origin};
use crate::shape::index_at;
use crate::{BufferName, Race, RaceEnd, Site, Stop, Variable};

/// A report shows the variables of at most this many callers.
const REPORTED_CALLS: usize = 8;

/// Identifies a variable cheaply. Its name is turned into text only if a report shows it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Name {
    InductionVariable(ValueId),
    /// `block` or `thread`.
    GpuId(&'static str, Dimension),
}

impl Site {
    pub(crate) fn new(module: &Module, op: OpId, variables: impl IntoIterator<Item = (Name, i64)>) -> Self {
        let variable = |(position, (name, value))| {
            let name = match name {
                Name::InductionVariable(iv) => {
                    module.value_name(iv).map_or(format!("iv{position}"), |it| format!("%{it}"))
                }
                Name::GpuId(level, dimension) => format!("{level}.{}", dimension.name()),
            };
            Variable { name, value }
        };
        let variables = variables.into_iter().enumerate().map(variable).collect();
        Self { op, kind: module.kind(op), location: module.location(op), variables }
    }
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
        self.visit_variables(&mut |name, value| variables.push((name, value)));
        Site::new(self.module, self.frame.op(), variables)
    }

    /// The site of `op`, with the current frame's values for the loops around it.
    pub fn site_at(&self, op: OpId) -> Site {
        let mut variables = Vec::new();
        self.visit_variables_in(&self.frame, op, &mut |name, value| variables.push((name, value)));
        Site::new(self.module, op, variables)
    }

    /// Visits the induction variables and GPU ids around the running op, outermost first.
    pub fn visit_variables(&self, visit: &mut impl FnMut(Name, i64)) {
        let callers = &self.callers[self.callers.len().saturating_sub(REPORTED_CALLS)..];
        for frame in callers.iter().chain([&self.frame]) {
            self.visit_variables_in(frame, frame.op(), visit);
        }
    }

    fn visit_variables_in(&self, frame: &Frame, op: OpId, visit: &mut impl FnMut(Name, i64)) {
        let mut around = SmallVec::<[OpId; 16]>::new();
        self.module.ancestors(op).for_each(|owner| around.push(owner));
        for &owner in around.iter().rev() {
            for &iv in induction_variables(self.module, owner) {
                visit(Name::InductionVariable(iv), frame.scalars[self.code.registers[iv.index()] as usize].signed());
            }
            if let Some(item) = self.work_item.as_ref().filter(|item| item.kernel == owner) {
                item.variables().for_each(|(name, value)| visit(name, value));
            }
        }
    }

    pub fn buffer_name(&self, buffer: Handle) -> BufferName {
        match self.memory.allocation(buffer).map(|allocation| allocation.origin) {
            Ok(Origin::Argument(position)) => BufferName::Argument(position),
            Ok(Origin::Global { op, .. }) => BufferName::Global(self.module.symbol_name(op).unwrap_or_default().into()),
            Ok(Origin::Heap(value) | Origin::Stack(value)) => self.buffer_name_of_value(value),
            Err(_) => BufferName::Allocated(None, Default::default()),
        }
    }

    pub fn buffer_name_of_value(&self, value: ValueId) -> BufferName {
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

    /// Builds the report of a race. The earlier access is known only in a rerun with a watcher. Until then, the later
    /// site is used for both.
    pub fn race(&self, conflict: Conflict, later: Site) -> Stop {
        let earlier = self.watcher.as_ref().and_then(|watcher| watcher.last_site(self.module));
        Stop::Race(Box::new(Race {
            buffer: self.buffer_name(conflict.buffer),
            index: self.cell_index(conflict.buffer, conflict.cell),
            earlier: RaceEnd { site: earlier.unwrap_or_else(|| later.clone()), is_write: conflict.earlier_writes },
            later: RaceEnd { site: later, is_write: conflict.later_writes },
        }))
    }
}
