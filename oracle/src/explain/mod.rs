//! Works out why a target gives another value than its source, from the loads and stores of one run of each.
//!
//! The ops of the two sides cannot be matched, so their accesses are: by cell, by value, and by the cells that were
//! read just before. That is a guess, and a good one where cells hold distinct values. No verdict rests on it.

mod diagnose;
mod excerpt;
mod iterations;
mod outline;
mod trace;

use loopcheck_interp::{Input, Options, Site, Stop};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpId, OpKind};

use self::diagnose::Traces;
pub use self::diagnose::{Diagnosis, Effect, OrderedAccess, is_call_or_print};
use self::excerpt::FirstDifference;
pub use self::excerpt::{Excerpt, Row};
pub use self::iterations::{Iteration, IterationId, Iterations, Nest};
pub use self::outline::Outline;
use self::trace::Trace;
pub use self::trace::{BufferLabel, CellLabel};
use crate::adapter::Adapted;
use crate::judge::{Inputs, Oracle};
use crate::side::{Side, is_comparable};

#[derive(Default)]
pub struct Explanation {
    /// `None` if the target did not run to its end.
    pub effect: Option<Effect>,
    pub last_writes: Option<LastWrites>,
    pub diagnosis: Option<Diagnosis>,
    pub returned: Option<Returned>,
    pub excerpt: Option<Excerpt>,
    pub iterations: Option<Iterations>,
    /// The ops of the source that take part in the failure. It is empty if they are not known.
    pub suspects: Vec<OpId>,
    /// The first value of `vscale` that shows the failure, if a side depends on that.
    pub vscale: Option<u32>,
    pub source: Outline,
    pub target: Outline,
}

/// Where each side gets the first result that differs.
pub struct Returned {
    pub position: usize,
    pub source: Producer,
    pub target: Producer,
}

pub enum Producer {
    Op(Site),
    Parameter(usize),
}

/// What the function returns as its result at `position`. `None` if that depends on the branches that it takes.
fn producer(module: &Module, function: Func, position: usize) -> Option<Producer> {
    let &[exit] = &module.find_all(function.0, |op| module.kind(op) == OpKind::Return)[..] else { return None };
    let value = *module.operands(exit).get(position)?;
    let site = |op| Site { op, kind: module.kind(op), location: module.location(op), variables: Vec::new() };
    let parameter = || module.arguments(function.body(module)?).iter().position(|&it| it == value);
    module.defining_op(value).map(|op| Producer::Op(site(op))).or_else(|| parameter().map(Producer::Parameter))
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
    Explanation {
        source: Outline::new(source, entry),
        target: Outline::new(target, transformed),
        ..explain_functions((source, entry), (target, transformed), input, limits)
    }
}

fn explain_functions(
    (source, entry): (&Module, Func),
    (target, transformed): (&Module, Func),
    input: &Input,
    limits: &Options,
) -> Explanation {
    let (before, after) = (Side::new(source), Side::new(target));
    if before.is_scalable(entry) || after.is_scalable(transformed) {
        return explain_scalable(&before, entry, input, &after, limits).unwrap_or_default();
    }
    if is_comparable(&before, entry, &after, transformed) {
        return explain_runs((source, entry), (target, transformed), input, limits);
    }
    let Some(adapted) = Adapted::new(&before, entry, &after, transformed) else { return Explanation::default() };
    let Explanation { effect, excerpt, .. } =
        explain_runs((source, entry), (&adapted.module, adapted.adapter), input, limits);
    // The accesses of the two sides are to other cells, so only their outputs can be compared.
    Explanation { effect: effect.and(Some(Effect::OtherValue)), excerpt, ..Explanation::default() }
}

fn explain_scalable(source: &Side, entry: Func, input: &Input, target: &Side, limits: &Options) -> Option<Explanation> {
    let oracle = Oracle { limits: limits.clone(), ..Oracle::default() };
    let judgement = oracle.judge(source, target, entry, Inputs::Given(std::slice::from_ref(input), None));
    let &[vscale] = &judgement.vscales[..] else { return None };
    let (before, after) = (source.module.with_vscale(vscale).ok()?, target.module.with_vscale(vscale).ok()?);
    Some(Explanation { vscale: Some(vscale), ..explain(&before, entry, &judgement.input?, &after, limits) })
}

fn explain_runs(
    (source, entry): (&Module, Func),
    (target, transformed): (&Module, Func),
    input: &Input,
    limits: &Options,
) -> Explanation {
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
    let (cell, excerpt) =
        FirstDifference::between(&source, &target).map_or((None, None), |it| (it.cell, Some(it.excerpt)));
    let is_complete = source.is_complete && target.is_complete;
    let last_writes = cell.as_ref().filter(|_| is_complete).map(|cell| LastWrites {
        cell: source.cell_label(cell),
        source: source.last_write(cell),
        target: target.last_write(cell),
    });
    let returned = excerpt.as_ref().and_then(|excerpt| {
        let BufferLabel::Result(position) = excerpt.buffer else { return None };
        let [source, target] = [&source, &target].map(|side| producer(side.module, side.entry, position));
        Some(Returned { position, source: source?, target: target? })
    });
    let traces = is_complete.then(|| Traces::new(source, target));
    let (diagnosis, suspects) = traces.as_ref().and_then(|traces| traces.diagnose(cell.as_ref())).unzip();
    Explanation {
        effect: Some(diagnosis.as_ref().map_or(Effect::OtherValue, Diagnosis::effect)),
        iterations: traces.as_ref().zip(diagnosis.as_ref()).and_then(|(traces, found)| Iterations::of(traces, found)),
        suspects: suspects.unwrap_or_default(),
        last_writes,
        diagnosis,
        returned,
        excerpt,
        ..Explanation::default()
    }
}
