//! Finds the iterations of a loop nest that a transform lost, added or ran in the wrong order.
//!
//! An iteration is known only by its accesses, so one that makes none of the accesses in question is not listed.

use std::collections::{BTreeMap, BTreeSet};

use loopcheck_interp::Site;
use loopcheck_ir::{Module, OpId, OpKind};
use rustc_hash::FxHashMap;

use super::diagnose::{Diagnosis, Traces, first_extra};
use super::trace::{Cell, Trace};
use crate::outcome::WhichSide;

/// The iterations of a longer run are not listed. A campaign explains every failing case, and shows few of them.
const MAX_ACCESSES: usize = 10_000;

/// The iterations in which one op, or two ops of one loop body, ran.
pub struct Nest {
    /// One run of the op that the diagnosis names. Its variables are the counters of the nest.
    pub site: Site,
    /// By the values of the counters.
    pub iterations: BTreeMap<Vec<i64>, Iteration>,
}

#[derive(Clone, Copy, Default)]
pub struct Iteration {
    /// Whether it was lost, was added, or is an end of a reversed dependence.
    pub is_wrong: bool,
    /// Its place among all listed iterations in the target's order, from 1, if that is certain.
    pub order_in_target: Option<usize>,
}

/// The index of a nest, and the values of its counters.
pub type IterationId = (usize, Vec<i64>);

pub struct Iterations {
    /// The side whose loops these are. An added iteration exists only in the target.
    pub side: WhichSide,
    pub nests: Vec<Nest>,
    /// The pairs that the source runs in this order and the target does not. The first is that of the diagnosis.
    pub reversed: Vec<[IterationId; 2]>,
}

fn counters(site: &Site) -> Vec<i64> {
    site.variables.iter().map(|variable| variable.value).collect()
}

fn innermost_loop(module: &Module, op: OpId) -> Option<OpId> {
    use OpKind::*;
    module.ancestors(op).find(|&outer| {
        matches!(module.kind(outer), AffineFor | AffineParallel | ScfFor | ScfParallel | ScfForall | OmpLoopNest)
    })
}

/// Whether the access at `position` is by the op of `site`. A callee that is reached through other loops is left out.
fn is_run_of(trace: &Trace, position: usize, site: &Site) -> bool {
    trace.at(position).1.op == site.op && trace.counters(position).len() == site.variables.len()
}

/// The accesses of `cell` that `more` makes and `fewer` does not.
fn surplus(more: &Trace, fewer: &Trace, cell: &Cell, is_write: bool) -> Vec<usize> {
    let (ours, theirs) = (more.positions(cell, is_write), fewer.positions(cell, is_write));
    let Some(count @ 1..) = ours.len().checked_sub(theirs.len()) else { return Vec::new() };
    let first = first_extra(&more.accesses(cell, is_write), &fewer.accesses(cell, is_write));
    // Where a pass keeps the values of the counters, they say which accesses have no partner.
    let kept: BTreeSet<_> = theirs.iter().map(|&position| fewer.counters(position)).collect();
    let alone: Vec<_> = ours.iter().copied().filter(|&position| !kept.contains(more.counters(position))).collect();
    if alone.len() == count && alone.contains(&ours[first]) { alone } else { ours[first..][..count].to_vec() }
}

impl Iterations {
    /// `None` if the diagnosis names no iteration.
    pub(super) fn of(traces: &Traces, diagnosis: &Diagnosis) -> Option<Self> {
        let Traces { source, target, .. } = traces;
        match diagnosis {
            _ if source.len().max(target.len()) > MAX_ACCESSES => None,
            Diagnosis::AccessCount { extra, .. } if extra.variables.is_empty() => None,
            Diagnosis::AccessCount { is_write, source: ours, target: theirs, extra, .. } => Some(match ours > theirs {
                true => Self::unmatched(WhichSide::Source, source, target, extra, *is_write),
                false => Self::unmatched(WhichSide::Target, target, source, extra, *is_write),
            }),
            Diagnosis::Reordered { first, second, .. } => Self::reordered(traces, [&first.site, &second.site]),
            _ => None,
        }
    }

    fn unmatched(side: WhichSide, more: &Trace, fewer: &Trace, site: &Site, is_write: bool) -> Self {
        let mut iterations = BTreeMap::<_, Iteration>::new();
        let mut by_cell = FxHashMap::default();
        for position in (0..more.len()).filter(|&position| is_run_of(more, position, site)) {
            let (cell, access) = more.at(position);
            let extra = by_cell.entry(cell).or_insert_with(|| surplus(more, fewer, cell, is_write));
            let is_wrong = access.is_write == is_write && extra.binary_search(&position).is_ok();
            iterations.entry(more.counters(position).to_vec()).or_default().is_wrong |= is_wrong;
        }
        Self { side, nests: vec![Nest { site: site.clone(), iterations }], reversed: Vec::new() }
    }

    fn reordered(traces: &Traces, sites: [&Site; 2]) -> Option<Self> {
        let source = &traces.source;
        let [first, second] = sites.map(|site| (innermost_loop(source.module, site.op), site.variables.len()));
        let nest_of = [0, usize::from(first != second)];
        let named = [0, 1].map(|end| (nest_of[end], counters(sites[end])));
        (named[0] != named[1] && first.1 + second.1 > 0).then_some(())?;
        let id = |position: usize| {
            let end = sites.iter().position(|site| is_run_of(source, position, site))?;
            Some((nest_of[end], source.counters(position).to_vec()))
        };
        let mut all: BTreeMap<IterationId, Iteration> =
            (0..source.len()).filter_map(id).map(|id| (id, Iteration::default())).collect();
        let mut orders = 1..;
        for id in traces.pairs.iter().filter(|_| traces.is_pairing_certain).filter_map(|&ours| id(ours)) {
            let order = &mut all.entry(id).or_default().order_in_target;
            *order = order.or_else(|| orders.next());
        }
        let others = traces.reversals().filter_map(|[first, second]| Some([id(first)?, id(second)?]));
        let others: BTreeSet<_> = others.filter(|pair| pair[0] != pair[1] && *pair != named).collect();
        let reversed: Vec<_> = std::iter::once(named).chain(others).collect();
        reversed.iter().flatten().for_each(|id| all.entry(id.clone()).or_default().is_wrong = true);
        let mut nests: Vec<_> =
            sites[..=nest_of[1]].iter().map(|&site| Nest { site: site.clone(), iterations: BTreeMap::new() }).collect();
        for ((nest, values), iteration) in all {
            nests[nest].iterations.insert(values, iteration);
        }
        Some(Self { side: WhichSide::Source, nests, reversed })
    }
}
