//! The `WHY` lines of a finding, and its picture of the cells that differ.

use loopcheck_api::campaign::{Picture, PictureRow};
use loopcheck_api::interp::Site;
use loopcheck_api::oracle::explain::{
    BufferLabel, CellLabel, Diagnosis, Excerpt, Explanation, LastWrites, Producer, Returned,
};

use crate::places::Places;
use crate::words::times;
use crate::{Describe, value};

impl Describe for BufferLabel {
    fn describe(&self) -> String {
        match self {
            Self::Value(name) => format!("%{name}"),
            Self::Argument(position) => format!("argument {position}"),
            Self::Global(name) => format!("@{name}"),
            Self::Local => "a local buffer".into(),
            Self::Result(position) => format!("result {position}"),
        }
    }
}

impl Describe for CellLabel {
    fn describe(&self) -> String {
        format!("{}{:?}", self.buffer.describe(), self.index)
    }
}

fn last_writes(writes: &LastWrites, [source, target]: [Places; 2]) -> String {
    let side = |name: &str, site: &Option<Site>, places: Places, cell: &str| match site {
        Some(site) => format!("the {name} last writes {cell} with {}", places.site(site)),
        None => format!("the {name} never writes {cell}"),
    };
    let cell = writes.cell.describe();
    format!("{}; {}", side("source", &writes.source, source, &cell), side("target", &writes.target, target, "it"))
}

fn returned(returned: &Returned, [source, target]: [Places; 2]) -> String {
    let producer = |producer: &Producer, places: Places| match *producer {
        Producer::Op(ref site) => places.op(site),
        Producer::Parameter(at) => places.parameter(at).unwrap_or_else(|| format!("argument {at}")),
    };
    let (ours, theirs) = (producer(&returned.source, source), producer(&returned.target, target));
    format!("the source gets result {} from {ours}; the target gets it from {theirs}", returned.position)
}

/// Gives `the source reads it twice` or `the source never reads it`.
fn how_often(side: &str, action: &str, count: usize) -> String {
    if count == 0 { format!("the {side} never {action}") } else { format!("the {side} {action} {}", times(count)) }
}

fn diagnosis(diagnosis: &Diagnosis, [in_source, in_target]: [Places; 2]) -> String {
    match diagnosis {
        Diagnosis::AccessCount { cell, is_write, source, target, extra } => {
            let verb = if *is_write { "writes" } else { "reads" };
            let ours = how_often("source", &format!("{verb} {}", cell.describe()), *source);
            let theirs = how_often("target", &format!("{verb} it"), *target);
            match source > target {
                true => format!("{ours}, and {theirs}: the target leaves out the source's {}", in_source.site(extra)),
                false => format!("{ours}, and {theirs}: the target adds {}", in_target.site(extra)),
            }
        }
        Diagnosis::Reordered { cell, first, second, reads } => {
            let early = if first.is_write { "writes" } else { "reads" };
            let late = if second.is_write { "overwrites" } else { "reads" };
            let (first, second, cell) = (in_source.site(&first.site), in_source.site(&second.site), cell.describe());
            let seen = reads.map(|[source, target]| {
                format!(
                    ", so the read sees {} in the source and {} in the target",
                    source.describe(),
                    target.describe()
                )
            });
            format!(
                "in the source, {first} {early} {cell} and then {second} {late} it; the target runs them the other way round{}",
                seen.unwrap_or_default()
            )
        }
        Diagnosis::ReorderedUpdates(cell) => {
            format!("the target updates {} in another order than the source", cell.describe())
        }
        Diagnosis::OtherValues(cell) => {
            format!("both sides write {} equally often, but not the same values", cell.describe())
        }
        Diagnosis::OtherValue { cell, site, source, target } => format!(
            "the target's {} writes {} to {}, where the source writes {}",
            in_target.site(site),
            target.describe(),
            cell.describe(),
            source.describe()
        ),
        Diagnosis::PrintCount { source, target } => {
            format!("{}, and {}", how_often("source", "prints", *source), how_often("target", "prints", *target))
        }
        Diagnosis::ReorderedPrints => "the target prints the same lines in another order".into(),
    }
}

/// Whether the diagnosis says the same: that only one side writes the cell, and where.
fn is_repeated(writes: &LastWrites, explanation: &Explanation) -> bool {
    let Some(Diagnosis::AccessCount { cell, source, target, is_write: true, .. }) = &explanation.diagnosis else {
        return false;
    };
    *cell == writes.cell && source + target == 1
}

pub(crate) fn lines(explanation: &Explanation) -> Vec<String> {
    let places = [&explanation.source, &explanation.target].map(Places::of);
    let lines = [
        explanation.vscale.map(|vscale| format!("this is with a vscale of {vscale}")),
        explanation.returned.as_ref().map(|it| returned(it, places)),
        explanation.last_writes.as_ref().filter(|it| !is_repeated(it, explanation)).map(|it| last_writes(it, places)),
        explanation.diagnosis.as_ref().map(|it| diagnosis(it, places)),
    ];
    lines.into_iter().flatten().collect()
}

pub(crate) fn picture(excerpt: &Excerpt) -> Picture {
    let show = |cell| value::scalar(cell, excerpt.element);
    let rows = excerpt.rows.iter().map(|row| PictureRow {
        index: row.index.clone(),
        cells: row.cells.iter().map(|&(source, target)| (show(source), target.map(show))).collect(),
    });
    Picture {
        name: excerpt.buffer.describe(),
        shape: excerpt.shape.clone(),
        differing: excerpt.differing,
        first_column: excerpt.first_column,
        rows: rows.collect(),
    }
}
