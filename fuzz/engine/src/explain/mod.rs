//! Says why a target gives another value than its source, from the loads and stores of one run of each.
//!
//! Ops of the two sides cannot be matched, so accesses are: by their cell, their value, and the cells that were read
//! just before. That is a guess, good for programs whose cells hold distinct values. No verdict rests on it.

mod difference;
mod needs;
mod trace;

use loopcheck_interp::{Access, Options, Stop};
use loopcheck_ir::{Module, OpId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::difference::Difference;
pub use self::difference::Picture;
use self::needs::has_side_effect;
pub(crate) use self::needs::{Needs, is_major, suspect};
use self::trace::{Cell, Trace, is_same, pair_up};
use crate::specimen::{Specimen, program_ops};

/// What the passes did to the program's work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    ReversedDependence,
    LostIteration,
    AddedIteration,
    OtherValue,
}

impl Effect {
    pub const ALL: [Self; 4] = [Self::ReversedDependence, Self::LostIteration, Self::AddedIteration, Self::OtherValue];

    pub fn name(self) -> &'static str {
        match self {
            Self::ReversedDependence => "reversed-dependence",
            Self::LostIteration => "lost-iteration",
            Self::AddedIteration => "added-iteration",
            Self::OtherValue => "other-value",
        }
    }
}

#[derive(Default)]
pub(crate) struct Explanation {
    /// `None` if the target did not run to its end.
    pub effect: Option<Effect>,
    /// Sentences, without full stops.
    pub lines: Vec<String>,
    pub picture: Option<Picture>,
    /// The ops of the source that the failure is about. Empty if there is no telling.
    pub suspects: Vec<OpId>,
}

struct Comparison<'a> {
    source: Trace<'a>,
    target: Trace<'a>,
}

/// An effect, in words, with the source's ops that it concerns.
type Diagnosis = (Effect, String, Vec<OpId>);

fn times(count: usize) -> String {
    match count {
        0 => "not at all".into(),
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{count} times"),
    }
}

/// The first access of `more` that none of `fewer` answers to.
fn surplus<'a>(more: &[&'a Access], fewer: &[&Access]) -> &'a Access {
    let agree = more.iter().zip(fewer).take_while(|(ours, theirs)| is_same(ours.value, theirs.value));
    more[agree.count().min(more.len() - 1)]
}

impl Comparison<'_> {
    /// If the sides do not access `cell` equally often.
    fn by_count(&self, cell: &Cell, is_write: bool) -> Option<Diagnosis> {
        let (ours, theirs) = (self.source.accesses(cell, is_write), self.target.accesses(cell, is_write));
        let (verb, name) = (if is_write { "writes" } else { "reads" }, self.source.name(cell));
        let counts = format!("the source {verb} {name} {}, and the target {}", times(ours.len()), times(theirs.len()));
        let near = ours.first().map_or_else(|| self.source.stores_near(cell), |access| vec![access.op]);
        match ours.len().cmp(&theirs.len()) {
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Greater => {
                let site = self.source.site(surplus(&ours, &theirs));
                Some((Effect::LostIteration, format!("{counts}: it lacks the source's {site}"), vec![site.op]))
            }
            std::cmp::Ordering::Less => {
                let site = self.target.site(surplus(&theirs, &ours));
                Some((Effect::AddedIteration, format!("{counts}: the source has nothing like its {site}"), near))
            }
        }
    }

    /// The source's read at `ours` and the target's at `theirs` are the same read, but see different values.
    fn by_read(&self, ours: usize, theirs: usize) -> Diagnosis {
        let (cell, read) = self.source.at(ours);
        if let Some(diagnosis) = self.by_count(cell, true) {
            return diagnosis;
        }
        let (name, writes) = (self.source.name(cell), self.source.accesses(cell, true));
        let (due, done) = (self.source.writes_before(ours), self.target.writes_before(theirs));
        let seen = [read.value, self.target.at(theirs).1.value].map(|value| self.source.show(cell, value));
        let sees = format!("the read sees {} in the source and {} in the target", seen[0], seen[1]);
        let (write, words) = match due.cmp(&done) {
            std::cmp::Ordering::Greater => (writes[due - 1], ["writes", "reads"]),
            std::cmp::Ordering::Less => (writes[due], ["reads", "overwrites"]),
            std::cmp::Ordering::Equal => return self.by_order_of_writes(cell, vec![read.op]),
        };
        let [first, second] =
            if due > done { [write, read] } else { [read, write] }.map(|access| self.source.site(access));
        let order = format!("in the source, {first} {} {name} and then {second} {} it", words[0], words[1]);
        let line = format!("{order}; the target runs them the other way round, so {sees}");
        (Effect::ReversedDependence, line, vec![first.op, second.op])
    }

    fn by_order_of_writes(&self, cell: &Cell, mut suspects: Vec<OpId>) -> Diagnosis {
        let (ours, theirs) = (self.source.accesses(cell, true), self.target.accesses(cell, true));
        let name = self.source.name(cell);
        let early = theirs.iter().zip(&ours).position(|(theirs, ours)| !is_same(theirs.value, ours.value));
        let place = |early: usize| ours[early..].iter().find(|ours| is_same(ours.value, theirs[early].value));
        match early.and_then(|early| Some([ours[early], place(early)?].map(|it| self.source.site(it)))) {
            Some([first, second]) => {
                suspects.extend([first.op, second.op]);
                let order = format!("in the source, {first} writes {name} and then {second} overwrites it");
                (Effect::ReversedDependence, format!("{order}; the target runs them the other way round"), suspects)
            }
            None => {
                suspects.extend(ours.last().map(|access| access.op));
                (
                    Effect::OtherValue,
                    format!("both sides write {name} equally often, but not the same values"),
                    suspects,
                )
            }
        }
    }

    /// The target's write at `theirs` stores a value that the cell never has in the source.
    fn by_write(&self, theirs: usize) -> Diagnosis {
        let (source, target) = (&self.source, &self.target);
        let (cell, write) = target.at(theirs);
        let reads = target.reads_for(theirs);
        let cells =
            |trace: &Trace, reads: &std::ops::Range<usize>| reads.clone().map(|at| trace.at(at).0.clone()).collect();
        let (wanted, writes): (Vec<Cell>, _) = (cells(target, &reads), source.positions(cell, true));
        let mut twins: Vec<_> =
            writes.iter().copied().filter(|&ours| cells(source, &source.reads_for(ours)) == wanted).collect();
        let nth = writes.get(target.writes_before(theirs)).copied();
        twins.sort_by_key(|&ours| Some(ours) != nth);
        let differs = |&(ours, theirs): &(usize, usize)| !is_same(source.at(ours).1.value, target.at(theirs).1.value);
        let stale = match twins.first() {
            Some(&twin) => source.reads_for(twin).zip(reads).find(differs),
            None => reads.filter_map(|theirs| Some((source.read_unlike(target.at(theirs))?, theirs))).next(),
        };
        let counted = self.by_count(cell, true);
        match (stale, counted) {
            (Some((ours, theirs)), _) => self.by_read(ours, theirs),
            (None, Some(diagnosis)) => diagnosis,
            // The writes to this cell look alike, so any of them may stand for another.
            (None, None) if twins.len() != 1 && writes.len() > 1 && source.is_reordering_of(target) => {
                let (first, later) = (nth.unwrap_or(writes[0]), writes[writes.len() - 1]);
                let line = format!("the target updates {} in another order than the source", source.name(cell));
                (Effect::ReversedDependence, line, [first, later].map(|at| source.at(at).1.op).into())
            }
            (None, None) => {
                let ours = source.at(twins.first().copied().or(nth).unwrap_or(writes[0])).1;
                let [stored, instead] = [ours.value, write.value].map(|value| source.show(cell, value));
                let (name, site) = (source.name(cell), target.site(write));
                let line = format!("the target's {site} writes {instead} to {name}, where the source writes {stored}");
                (Effect::OtherValue, line, vec![ours.op])
            }
        }
    }

    /// For a difference in a result or a print, with every write as it should be.
    fn by_reads_alone(&self) -> Option<Diagnosis> {
        let (source, target) = (&self.source, &self.target);
        let stale = target.reads().find_map(|theirs| Some((source.read_unlike(target.at(theirs))?, theirs)));
        let unread = |reader: &Trace, other: &Trace| {
            let mut cells = reader.reads().map(|at| reader.at(at).0);
            cells.find(|cell| other.positions(cell, false).is_empty()).and_then(|cell| self.by_count(cell, false))
        };
        stale
            .map(|(ours, theirs)| self.by_read(ours, theirs))
            .or_else(|| unread(source, target))
            .or_else(|| unread(target, source))
    }

    /// The first two accesses of one cell, not both reads, that the target makes in another order.
    fn by_pairs(&self, pairs: &[usize]) -> Option<Diagnosis> {
        // Per cell, the latest in the source's order of the accesses so far, and of the writes.
        let mut latest: FxHashMap<&Cell, [Option<usize>; 2]> = FxHashMap::default();
        pairs.iter().find_map(|&ours| {
            let (cell, first) = self.source.at(ours);
            let [access, write] = latest.entry(cell).or_default();
            let overtaker = if first.is_write { *access } else { *write }.filter(|&later| later > ours);
            *access = (*access).max(Some(ours));
            *write = (*write).max(first.is_write.then_some(ours));
            let second = self.source.at(overtaker?).1;
            let (early, late) =
                (if first.is_write { "writes" } else { "reads" }, if second.is_write { "overwrites" } else { "reads" });
            let [first, second] = [first, second].map(|access| self.source.site(access));
            let order = format!("{first} {early} {} and then {second} {late} it", self.source.name(cell));
            let line = format!("in the source, {order}; the target runs them the other way round");
            Some((Effect::ReversedDependence, line, vec![first.op, second.op]))
        })
    }

    /// If the sides print the same lines in another order.
    fn by_output(&self) -> Option<Diagnosis> {
        let lines = |trace: &Trace| trace.execution.output.iter().map(|it| it.text.clone()).collect::<Vec<_>>();
        let (mut ours, mut theirs) = (lines(&self.source), lines(&self.target));
        (ours != theirs).then_some(())?;
        let prints = program_ops(self.source.module).into_iter().filter(|&op| has_side_effect(self.source.module, op));
        let (effect, line) = match ours.len().cmp(&theirs.len()) {
            std::cmp::Ordering::Equal => {
                ours.sort_unstable();
                theirs.sort_unstable();
                (ours == theirs)
                    .then(|| (Effect::ReversedDependence, "the target prints the same in another order".into()))?
            }
            order => {
                let effect = if order.is_gt() { Effect::LostIteration } else { Effect::AddedIteration };
                (effect, format!("the source prints {}, and the target {}", times(ours.len()), times(theirs.len())))
            }
        };
        Some((effect, line, prints.collect()))
    }

    fn diagnose(&self, cell: Option<&Cell>) -> Option<Diagnosis> {
        let (pairs, is_certain) = pair_up(&self.source, &self.target).unwrap_or_default();
        let guess = || match (self.target.first_write_unlike(&self.source), cell) {
            (Some(write), _) => Some(self.by_write(write)),
            (None, Some(cell)) => self.by_count(cell, true).or_else(|| Some(self.by_order_of_writes(cell, Vec::new()))),
            (None, None) => self.by_reads_alone(),
        };
        let by_output = || self.by_output().filter(|_| cell.is_none());
        let is_possible = |(effect, ..): &Diagnosis| !is_certain || *effect == Effect::OtherValue;
        self.by_pairs(&pairs).or_else(by_output).or_else(|| guess().filter(is_possible))
    }

    fn last_writes(&self, cell: &Cell) -> String {
        let last = |trace: &Trace| trace.last_write(cell).map(|site| site.to_string());
        let [ours, theirs] = [&self.source, &self.target].map(|trace| last(trace).unwrap_or("none".into()));
        format!("its last write is {ours} in the source, and {theirs} in the target")
    }
}

/// Explains how `target` differs from the specimen, on the specimen's input.
pub(crate) fn explain(specimen: &Specimen, target: &Module, limits: &Options) -> Explanation {
    let twin = specimen.entry.and_then(|entry| Some((entry, target.function(entry.name(&specimen.module))?)));
    let Some((entry, twin)) = twin else { return Explanation::default() };
    let mut source = Trace::new(&specimen.module, entry, &specimen.input, limits);
    let fuel = source.execution.ops_executed.saturating_mul(100).saturating_add(100_000);
    let mut target = Trace::new(target, twin, &specimen.input, &Options { fuel, ..limits.clone() });
    if let Some(stop) = &target.execution.stop {
        let last = target.last_cell().filter(|_| matches!(stop, Stop::Race(_)));
        let suspects = last.map(|cell| source.stores_near(cell)).unwrap_or_default();
        return Explanation { suspects, ..Explanation::default() };
    }
    Trace::align(&mut source, &mut target);
    let difference = Difference::first(&source, &target);
    let cell = difference.as_ref().and_then(|difference| difference.cell.as_ref());
    let comparison = Comparison { source, target };
    let is_whole = comparison.source.is_whole && comparison.target.is_whole;
    let diagnosis = is_whole.then(|| comparison.diagnose(cell)).flatten();
    let mut lines = Vec::from_iter(cell.filter(|_| is_whole).map(|cell| comparison.last_writes(cell)));
    let (effect, suspects) = diagnosis.map_or((Effect::OtherValue, Vec::new()), |(effect, line, suspects)| {
        lines.push(line);
        (effect, suspects)
    });
    Explanation { effect: Some(effect), lines, picture: difference.and_then(|it| it.picture), suspects }
}
