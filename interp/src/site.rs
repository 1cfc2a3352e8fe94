//! Where a run is: the op, and the values of the induction variables around it.

use loopcheck_ir::dialect::gpu::Dimension;
use loopcheck_ir::dialect::scf::ScfForall;
use loopcheck_ir::{Module, OpId, OpKind, ValueId};
use smallvec::SmallVec;

use crate::machine::{Frame, Machine};
use crate::memory::{Conflict, Handle, Memory, Origin};
use crate::shape::index_at;
use crate::{BufferName, Race, RaceEnd, Site, Stop, Variable};

/// A report names the variables of this many of the innermost calls.
const REPORTED_CALLS: usize = 8;

/// A variable, before its name is spelled out.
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

    /// The place of `op`, inside the loops that the current frame is in.
    pub fn site_at(&self, op: OpId) -> Site {
        let mut variables = Vec::new();
        self.visit_variables_in(&self.frame, op, &mut |name, value| variables.push((name, value)));
        Site::new(self.module, op, variables)
    }

    /// Those around the running op, outermost first.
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
        let earlier = self.watcher.as_ref().and_then(|watcher| watcher.last_site(self.module));
        Stop::Race(Box::new(Race {
            buffer: self.buffer_name(conflict.buffer),
            index: self.cell_index(conflict.buffer, conflict.cell),
            earlier: RaceEnd { site: earlier.unwrap_or_else(|| later.clone()), is_write: conflict.earlier_writes },
            later: RaceEnd { site: later, is_write: conflict.later_writes },
        }))
    }
}
