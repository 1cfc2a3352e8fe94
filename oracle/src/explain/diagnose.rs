//! Guesses what a transform did to the accesses of a program, from the traces of both sides.

use std::cmp::Ordering;

use loopcheck_interp::{Access, Site};
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Module, OpId, OpKind};
use rustc_hash::FxHashMap;

use super::trace::{Cell, CellLabel, Trace, is_same, pair_up};
use crate::difference::TypedScalar;

/// The kind of a [`Diagnosis`]. Findings store its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Effect {
    ReversedDependence,
    LostIteration,
    AddedIteration,
    OtherValue,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::ReversedDependence => "reversed-dependence",
            Self::LostIteration => "lost-iteration",
            Self::AddedIteration => "added-iteration",
            Self::OtherValue => "other-value",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let all = [Self::ReversedDependence, Self::LostIteration, Self::AddedIteration, Self::OtherValue];
        all.into_iter().find(|effect| effect.name() == name)
    }
}

pub struct OrderedAccess {
    pub site: Site,
    pub is_write: bool,
}

pub enum Diagnosis {
    /// The sides read or write a cell a different number of times. `extra` is an access of the side that has more.
    AccessCount {
        cell: CellLabel,
        is_write: bool,
        source: usize,
        target: usize,
        extra: Site,
    },
    /// The target runs these two accesses of the source in the opposite order. `reads` holds the value that the read
    /// among them sees in the source and in the target, if that is known.
    Reordered {
        cell: CellLabel,
        first: OrderedAccess,
        second: OrderedAccess,
        reads: Option<[TypedScalar; 2]>,
    },
    /// The target writes a cell in another order, and its writes cannot be told apart.
    ReorderedUpdates(CellLabel),
    /// Both sides write a cell equally often, with different values.
    OtherValues(CellLabel),
    /// The target's write at `site` stores another value than the source's write does.
    OtherValue {
        cell: CellLabel,
        site: Site,
        source: TypedScalar,
        target: TypedScalar,
    },
    PrintCount {
        source: usize,
        target: usize,
    },
    ReorderedPrints,
}

impl Diagnosis {
    pub fn effect(&self) -> Effect {
        match self {
            Self::AccessCount { source, target, .. } | Self::PrintCount { source, target } => {
                if source > target {
                    Effect::LostIteration
                } else {
                    Effect::AddedIteration
                }
            }
            Self::Reordered { .. } | Self::ReorderedUpdates(_) | Self::ReorderedPrints => Effect::ReversedDependence,
            Self::OtherValues(_) | Self::OtherValue { .. } => Effect::OtherValue,
        }
    }
}

/// A diagnosis, with the ops of the source that it concerns.
type Found = (Diagnosis, Vec<OpId>);

pub(super) struct Traces<'a> {
    pub source: Trace<'a>,
    pub target: Trace<'a>,
    /// The position in the source of each access of the target. It is empty if the sides make different accesses.
    pub pairs: Vec<usize>,
    pub is_pairing_certain: bool,
}

pub fn is_call_or_print(module: &Module, op: OpId) -> bool {
    matches!(module.kind(op), OpKind::Call | OpKind::VectorPrint)
}

/// The index of the first access of `more` whose value differs from that of the access at the same index in `fewer`.
pub(super) fn first_extra(more: &[&Access], fewer: &[&Access]) -> usize {
    more.iter().zip(fewer).take_while(|(ours, theirs)| is_same(ours.value, theirs.value)).count()
}

impl<'a> Traces<'a> {
    pub fn new(source: Trace<'a>, target: Trace<'a>) -> Self {
        let (pairs, is_pairing_certain) = pair_up(&source, &target).unwrap_or_default();
        Self { source, target, pairs, is_pairing_certain }
    }

    /// `cell` is the first that differs, or `None` if the difference is in a result or a print.
    pub fn diagnose(&self, cell: Option<&Cell>) -> Option<Found> {
        let guess = || match (self.target.first_write_unlike(&self.source), cell) {
            (Some(write), _) => Some(self.by_write(write)),
            (None, Some(cell)) => self.by_count(cell, true).or_else(|| Some(self.by_order_of_writes(cell, Vec::new()))),
            (None, None) => self.by_reads_alone(),
        };
        let by_output = || self.by_output().filter(|_| cell.is_none());
        // If the pairing is certain and shows no reordering, then no access was reordered, lost or added.
        let is_possible = |(diagnosis, _): &Found| !self.is_pairing_certain || diagnosis.effect() == Effect::OtherValue;
        self.by_pairs().or_else(by_output).or_else(|| guess().filter(is_possible))
    }

    fn reordered(&self, cell: &Cell, accesses: [&Access; 2], reads: Option<[TypedScalar; 2]>) -> Found {
        let [first, second] = accesses.map(|it| OrderedAccess { site: self.source.site(it), is_write: it.is_write });
        let suspects = vec![first.site.op, second.site.op];
        (Diagnosis::Reordered { cell: self.source.cell_label(cell), first, second, reads }, suspects)
    }

    /// `None` if the sides access `cell` equally often.
    fn by_count(&self, cell: &Cell, is_write: bool) -> Option<Found> {
        let (ours, theirs) = (self.source.accesses(cell, is_write), self.target.accesses(cell, is_write));
        let (extra, suspects) = match ours.len().cmp(&theirs.len()) {
            Ordering::Equal => return None,
            Ordering::Greater => {
                let lost = ours[first_extra(&ours, &theirs)];
                (self.source.site(lost), vec![lost.op])
            }
            Ordering::Less => {
                let suspects = ours.first().map_or_else(|| self.source.stores_to_buffer_of(cell), |it| vec![it.op]);
                (self.target.site(theirs[first_extra(&theirs, &ours)]), suspects)
            }
        };
        let cell = self.source.cell_label(cell);
        Some((Diagnosis::AccessCount { cell, is_write, source: ours.len(), target: theirs.len(), extra }, suspects))
    }

    /// The source's access at `ours` and the target's at `theirs` are the same read, but see different values.
    fn by_read(&self, ours: usize, theirs: usize) -> Found {
        let (cell, read) = self.source.at(ours);
        if let Some(found) = self.by_count(cell, true) {
            return found;
        }
        let writes = self.source.accesses(cell, true);
        let (in_source, in_target) = (self.source.writes_before(ours), self.target.writes_before(theirs));
        let seen = [read.value, self.target.at(theirs).1.value].map(|value| self.source.typed(cell, value));
        match in_source.cmp(&in_target) {
            Ordering::Greater => self.reordered(cell, [writes[in_source - 1], read], Some(seen)),
            Ordering::Less => self.reordered(cell, [read, writes[in_source]], Some(seen)),
            Ordering::Equal => self.by_order_of_writes(cell, vec![read.op]),
        }
    }

    /// Both sides write `cell` equally often. The target may write first what the source writes later.
    fn by_order_of_writes(&self, cell: &Cell, mut suspects: Vec<OpId>) -> Found {
        let (ours, theirs) = (self.source.accesses(cell, true), self.target.accesses(cell, true));
        let early = theirs.iter().zip(&ours).position(|(theirs, ours)| !is_same(theirs.value, ours.value));
        let moved = |early: usize| ours[early..].iter().find(|ours| is_same(ours.value, theirs[early].value));
        let (diagnosis, more) = match early.and_then(|early| Some([ours[early], moved(early)?])) {
            Some(writes) => self.reordered(cell, writes, None),
            None => (Diagnosis::OtherValues(self.source.cell_label(cell)), Vec::from_iter(ours.last().map(|it| it.op))),
        };
        suspects.extend(more);
        (diagnosis, suspects)
    }

    /// The target's write at `theirs` stores a value that the cell never has in the source.
    fn by_write(&self, theirs: usize) -> Found {
        let (source, target) = (&self.source, &self.target);
        let (cell, write) = target.at(theirs);
        let reads = target.reads_for(theirs);
        let cells =
            |trace: &Trace, reads: &std::ops::Range<usize>| reads.clone().map(|at| trace.at(at).0.clone()).collect();
        let (wanted, writes): (Vec<Cell>, _) = (cells(target, &reads), source.positions(cell, true));
        // The source's writes to the cell that follow reads of the same cells may be the same write.
        let mut similar: Vec<_> =
            writes.iter().copied().filter(|&ours| cells(source, &source.reads_for(ours)) == wanted).collect();
        let nth = writes.get(target.writes_before(theirs)).copied();
        similar.sort_by_key(|&ours| Some(ours) != nth);
        let differs = |&(ours, theirs): &(usize, usize)| !is_same(source.at(ours).1.value, target.at(theirs).1.value);
        let wrong_read = match similar.first() {
            Some(&ours) => source.reads_for(ours).zip(reads).find(differs),
            None => reads.filter_map(|theirs| Some((source.read_unlike(target.at(theirs))?, theirs))).next(),
        };
        match (wrong_read, self.by_count(cell, true)) {
            (Some((ours, theirs)), _) => self.by_read(ours, theirs),
            (None, Some(found)) => found,
            (None, None) if similar.len() != 1 && writes.len() > 1 && source.is_reordering_of(target) => {
                let suspects = [nth.unwrap_or(writes[0]), writes[writes.len() - 1]].map(|at| source.at(at).1.op);
                (Diagnosis::ReorderedUpdates(source.cell_label(cell)), suspects.into())
            }
            (None, None) => {
                let ours = source.at(similar.first().copied().or(nth).unwrap_or(writes[0])).1;
                let (label, site) = (source.cell_label(cell), target.site(write));
                let [source, target] = [ours.value, write.value].map(|value| source.typed(cell, value));
                (Diagnosis::OtherValue { cell: label, site, source, target }, vec![ours.op])
            }
        }
    }

    /// Every write is as it should be, so the difference in a result or a print must come from a read.
    fn by_reads_alone(&self) -> Option<Found> {
        let (source, target) = (&self.source, &self.target);
        let wrong_read = target.reads().find_map(|theirs| Some((source.read_unlike(target.at(theirs))?, theirs)));
        let unread = |reader: &Trace, other: &Trace| {
            let mut cells = reader.reads().map(|at| reader.at(at).0);
            cells.find(|cell| other.positions(cell, false).is_empty()).and_then(|cell| self.by_count(cell, false))
        };
        wrong_read
            .map(|(ours, theirs)| self.by_read(ours, theirs))
            .or_else(|| unread(source, target))
            .or_else(|| unread(target, source))
    }

    fn by_pairs(&self) -> Option<Found> {
        let [(cell, first), (_, second)] = self.reversals().next()?.map(|position| self.source.at(position));
        Some(self.reordered(cell, [first, second], None))
    }

    /// The positions in the source of two accesses of one cell, not both reads, that the target makes in the opposite
    /// order. There is one such pair for each access that the target makes too late.
    pub fn reversals(&self) -> impl Iterator<Item = [usize; 2]> {
        // For each cell, the greatest source position among the accesses that the target has made so far, and among
        // its writes.
        let mut latest: FxHashMap<&Cell, [Option<usize>; 2]> = FxHashMap::default();
        self.pairs.iter().filter_map(move |&ours| {
            let (cell, first) = self.source.at(ours);
            let [access, write] = latest.entry(cell).or_default();
            let ran_too_early = if first.is_write { *access } else { *write }.filter(|&later| later > ours);
            *access = (*access).max(Some(ours));
            *write = (*write).max(first.is_write.then_some(ours));
            Some([ours, ran_too_early?])
        })
    }

    /// `None` unless the sides print a different number of times, or the same lines in another order.
    fn by_output(&self) -> Option<Found> {
        let lines = |trace: &Trace| trace.execution.output.iter().map(|it| it.text.clone()).collect::<Vec<_>>();
        let (mut ours, mut theirs) = (lines(&self.source), lines(&self.target));
        (ours != theirs).then_some(())?;
        let diagnosis = if ours.len() == theirs.len() {
            ours.sort_unstable();
            theirs.sort_unstable();
            (ours == theirs).then_some(Diagnosis::ReorderedPrints)?
        } else {
            Diagnosis::PrintCount { source: ours.len(), target: theirs.len() }
        };
        let module = self.source.module;
        Some((diagnosis, program_ops(module).into_iter().filter(|&op| is_call_or_print(module, op)).collect()))
    }
}
