//! Works out why a target gives another value than its source, from the loads and stores of one run of each.
//!
//! The ops of the two sides cannot be matched, so their accesses are: by cell, by value, and by the cells that were
//! read just before. That is a guess, and a good one where cells hold distinct values. No verdict rests on it.

mod diagnose;
mod excerpt;
mod trace;

use loopcheck_interp::{Input, Options, Site, Stop};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpId};

use self::diagnose::Traces;
pub use self::diagnose::{Diagnosis, Effect, OrderedAccess, is_call_or_print};
use self::excerpt::FirstDifference;
pub use self::excerpt::{Excerpt, Row};
use self::trace::Trace;
pub use self::trace::{BufferLabel, CellLabel};

#[derive(Default)]
pub struct Explanation {
    /// `None` if the target did not run to its end.
    pub effect: Option<Effect>,
    pub last_writes: Option<LastWrites>,
    pub diagnosis: Option<Diagnosis>,
    pub excerpt: Option<Excerpt>,
    /// The ops of the source that take part in the failure. It is empty if they are not known.
    pub suspects: Vec<OpId>,
}

/// The last store of each side to the first cell that differs.
pub struct LastWrites {
    pub cell: CellLabel,
    pub source: Option<Site>,
    pub target: Option<Site>,
}

/// Explains how the function of the same name in `target` differs from `entry` of `source`, on `input`.
pub fn explain(source: &Module, entry: Func, input: &Input, target: &Module, limits: &Options) -> Explanation {
    let Some(transformed) = target.function(entry.name(source)) else { return Explanation::default() };
    let mut source = Trace::new(source, entry, input, limits);
    let fuel = source.execution.ops_executed.saturating_mul(100).saturating_add(100_000);
    let mut target = Trace::new(target, transformed, input, &Options { fuel, ..limits.clone() });
    if let Some(stop) = &target.execution.stop {
        let last = target.last_cell().filter(|_| matches!(stop, Stop::Race(_)));
        let suspects = last.map(|cell| source.stores_to_buffer_of(cell)).unwrap_or_default();
        return Explanation { suspects, ..Explanation::default() };
    }
    // A trace holds what a cell holds, which for a scalar with parts means nothing outside its run.
    let has_parts = |&value: &_| source.module.type_of(value).scalar().parts().is_some();
    if !source.module.find_all(entry.0, |op| source.module.operands(op).iter().any(has_parts)).is_empty() {
        return Explanation { effect: Some(Effect::OtherValue), ..Explanation::default() };
    }
    Trace::align(&mut source, &mut target);
    let (cell, excerpt) = FirstDifference::between(&source, &target).map_or((None, None), |it| (it.cell, it.excerpt));
    let is_complete = source.is_complete && target.is_complete;
    let last_writes = cell.as_ref().filter(|_| is_complete).map(|cell| LastWrites {
        cell: source.cell_label(cell),
        source: source.last_write(cell),
        target: target.last_write(cell),
    });
    let (diagnosis, suspects) =
        is_complete.then(|| Traces { source, target }.diagnose(cell.as_ref())).flatten().unzip();
    let effect = Some(diagnosis.as_ref().map_or(Effect::OtherValue, Diagnosis::effect));
    Explanation { effect, last_writes, diagnosis, excerpt, suspects: suspects.unwrap_or_default() }
}
