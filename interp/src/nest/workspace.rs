//! What the executions of one nest reuse within a run.

use loopcheck_ir::OpId;
use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::form::Nest;
use super::places::Places;
use super::tiling::Tiling;

pub(crate) struct Workspace {
    pub(super) places: Places,
    pub(super) tiling: Option<Tiling>,
    pub(super) columns: Columns,
    /// How many executions are still to go straight to the plain path.
    pub(super) skips: u32,
}

/// By op. An entry is empty while its nest runs.
pub(crate) type Workspaces = FxHashMap<OpId, Option<Box<Workspace>>>;

impl Workspace {
    pub(super) fn new(nest: &Nest) -> Box<Self> {
        Box::new(Self { places: Places::default(), tiling: None, columns: Columns::new(nest), skips: 0 })
    }
}
