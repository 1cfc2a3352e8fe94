//! The `WHY` lines of a finding, and its picture of the cells that differ.

use loopcheck_api::campaign::{Picture, PictureRow};
use loopcheck_api::interp::Site;
use loopcheck_api::oracle::explain::{BufferLabel, CellLabel, Diagnosis, Excerpt, Explanation, LastWrites};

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

impl Describe for LastWrites {
    fn describe(&self) -> String {
        let side = |name: &str, site: &Option<Site>, cell: &str| match site {
            Some(site) => format!("the {name} last writes {cell} with {}", site.describe()),
            None => format!("the {name} never writes {cell}"),
        };
        format!("{}; {}", side("source", &self.source, &self.cell.describe()), side("target", &self.target, "it"))
    }
}

/// Gives `the source reads it twice` or `the source never reads it`.
fn how_often(side: &str, action: &str, count: usize) -> String {
    if count == 0 { format!("the {side} never {action}") } else { format!("the {side} {action} {}", times(count)) }
}

impl Describe for Diagnosis {
    fn describe(&self) -> String {
        match self {
            Self::AccessCount { cell, is_write, source, target, extra } => {
                let verb = if *is_write { "writes" } else { "reads" };
                let ours = how_often("source", &format!("{verb} {}", cell.describe()), *source);
                let theirs = how_often("target", &format!("{verb} it"), *target);
                match source > target {
                    true => format!("{ours}, and {theirs}: the target leaves out the source's {}", extra.describe()),
                    false => format!("{ours}, and {theirs}: the target adds {}", extra.describe()),
                }
            }
            Self::Reordered { cell, first, second, reads } => {
                let early = if first.is_write { "writes" } else { "reads" };
                let late = if second.is_write { "overwrites" } else { "reads" };
                let (first, second, cell) = (first.site.describe(), second.site.describe(), cell.describe());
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
            Self::ReorderedUpdates(cell) => {
                format!("the target updates {} in another order than the source", cell.describe())
            }
            Self::OtherValues(cell) => {
                format!("both sides write {} equally often, but not the same values", cell.describe())
            }
            Self::OtherValue { cell, site, source, target } => format!(
                "the target's {} writes {} to {}, where the source writes {}",
                site.describe(),
                target.describe(),
                cell.describe(),
                source.describe()
            ),
            Self::PrintCount { source, target } => {
                format!("{}, and {}", how_often("source", "prints", *source), how_often("target", "prints", *target))
            }
            Self::ReorderedPrints => "the target prints the same lines in another order".into(),
        }
    }
}

pub(crate) fn lines(explanation: &Explanation) -> Vec<String> {
    let last_writes = explanation.last_writes.iter().map(LastWrites::describe);
    let vscale = explanation.vscale.map(|vscale| format!("this is with a vscale of {vscale}"));
    vscale.into_iter().chain(last_writes).chain(explanation.diagnosis.iter().map(Diagnosis::describe)).collect()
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
