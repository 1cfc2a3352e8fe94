//! Records the loads and stores of a run, like a debugger's watchpoints.
//!
//! A race is detected at its later access, when only the timestamp of the earlier one is known. Storing the op and the
//! induction variables of every access would be slow. Instead, the run is repeated while watching that one cell.

use std::ops::Range;

use loopcheck_ir::{Module, OpId};
use rustc_hash::FxHashMap;

use crate::machine::Machine;
use crate::memory::{Allocation, Conflict, Handle, Memory, Origin};
use crate::shape::{Dims, index_at};
use crate::site::Name;
use crate::{Scalar, Site};

/// A load or store of one cell.
#[derive(Clone, Debug)]
pub struct Access {
    pub op: OpId,
    pub buffer: Origin,
    /// The cell, in the shape that the buffer was allocated with.
    pub index: Dims,
    pub is_write: bool,
    /// What was read or written.
    pub value: Scalar,
    variables: Range<usize>,
}

/// The induction variables and GPU ids of all recorded accesses. Few are ever shown, so names become text only on
/// request.
#[derive(Default, Debug)]
pub struct Sites {
    names: Vec<Name>,
    values: Vec<i64>,
}

impl Sites {
    /// The values of [`Site::variables`].
    pub fn values(&self, access: &Access) -> &[i64] {
        &self.values[access.variables.clone()]
    }

    pub fn site(&self, module: &Module, access: &Access) -> Site {
        Site::new(module, access.op, access.variables.clone().map(|at| (self.names[at], self.values[at])))
    }
}

pub(crate) enum Watched {
    /// The earlier access of this race.
    Conflict(Conflict),
    /// The first accesses of the run, up to this many.
    All(usize),
    /// Which cells of the arguments are read.
    ArgumentReads,
}

pub(crate) struct Watcher {
    watched: Watched,
    pub accesses: Vec<Access>,
    pub sites: Sites,
    /// By the position of a memref argument, whether each of its cells was read.
    pub cells_read: FxHashMap<usize, Vec<bool>>,
}

impl Watcher {
    pub fn new(watched: Watched) -> Box<Self> {
        Box::new(Self { watched, accesses: Vec::new(), sites: Sites::default(), cells_read: FxHashMap::default() })
    }

    pub fn last_site(&self, module: &Module) -> Option<Site> {
        self.accesses.last().map(|access| self.sites.site(module, access))
    }
}

impl<M: Memory> Machine<'_, M> {
    /// Records an access that has just been made, if it is one that the watcher wants.
    #[inline]
    pub fn watch_access(&mut self, place: (Handle, usize), is_write: bool, value: Scalar) {
        if self.watcher.is_some() {
            self.record_access(place, is_write, value);
        }
    }

    fn record_access(&mut self, (buffer, cell): (Handle, usize), is_write: bool, value: Scalar) {
        let Some(mut watcher) = self.watcher.take() else { return };
        let is_wanted = match watcher.watched {
            Watched::All(limit) => watcher.accesses.len() < limit,
            Watched::ArgumentReads => {
                if let Ok(&Allocation { origin: Origin::Argument(position), cells, .. }) =
                    self.memory.allocation(buffer)
                {
                    watcher.cells_read.entry(position).or_insert_with(|| vec![false; cells])[cell] |= !is_write;
                }
                false
            }
            Watched::Conflict(conflict) => {
                let is_it = (conflict.buffer, conflict.cell, conflict.earlier_writes) == (buffer, cell, is_write)
                    && self.memory.order().map(|order| order.now()) == Some(conflict.earlier);
                if is_it {
                    (watcher.accesses, watcher.sites) = Default::default();
                }
                is_it
            }
        };
        if is_wanted && let Ok(allocation) = self.memory.allocation(buffer) {
            let Watcher { accesses, sites: Sites { names, values }, .. } = &mut *watcher;
            let first = names.len();
            self.visit_variables(&mut |name, value| {
                names.push(name);
                values.push(value);
            });
            let (op, index, variables) = (self.frame.op(), index_at(&allocation.shape, cell), first..names.len());
            accesses.push(Access { op, buffer: allocation.origin, index, is_write, value, variables });
        }
        self.watcher = Some(watcher);
    }
}
