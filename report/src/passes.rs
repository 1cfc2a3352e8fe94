//! The list of built-in passes, and what `opt` says of them.

use loopcheck_api::ir::{Diagnostic, Location, Severity};
use loopcheck_api::oracle::{Class, TransformFailure};
use loopcheck_api::transforms::{OptionKind, Refusal, Remark, Site, registry};
use loopcheck_api::{Error, Text};

use crate::Describe;
use crate::terminal::{emit, paint, say, show_diagnostic};
use crate::words::joined;

/// Only this many remarks quote the source, since each quotation reads all of it. Later ones take one line.
const QUOTING_REMARKS: usize = 20;

pub fn show_list() -> Result<(), Error> {
    let mut text = String::new();
    for pass in registry() {
        text += &format!("{}\n    {}\n", pass.name, pass.summary);
        for option in pass.all_options() {
            let (value, default) = match option.kind {
                OptionKind::Flag => ("", option.default.trim_start_matches("false")),
                OptionKind::Int { .. } => ("=N", option.default),
                OptionKind::List { .. } | OptionKind::Permutation { .. } => ("=N,...", option.default),
            };
            let default = if default.is_empty() { String::new() } else { format!(" [default: {default}]") };
            text += &format!("    {:28} {}{default}\n", format!("{}{value}", option.name), option.help);
        }
    }
    emit(&text)
}

impl Describe for Refusal {
    fn describe(&self) -> String {
        let op = |site: &Site| format!("`{}`", site.kind.name());
        match self {
            Self::NothingToDo => "there is nothing to do".into(),
            Self::Dependence { from, to, distances } => {
                format!(
                    "it may break a dependence from {} to {} at distance ({})",
                    op(from),
                    op(to),
                    joined(distances, ", ")
                )
            }
            Self::SharedMemory { access, other } => {
                format!("{} may touch the memory of {}, and cannot be redirected with it", op(other), op(access))
            }
            Self::Recurrence { position, .. } => format!("iter_arg {position} is not a reduction"),
            Self::FloatOrder(site) => format!("another order would change the rounding of {}", op(site)),
            Self::VaryingBound(site) => format!("a bound of an inner {} changes with a loop around it", op(site)),
            Self::TooShallow { needed, found } => {
                format!("it needs {needed} perfectly nested loops, and there are {found}")
            }
            Self::TooFewIterations { trips, needed } => format!("the loop has {trips} iterations, fewer than {needed}"),
            Self::UnknownTripCount => "the trip count is not a constant".into(),
            Self::Overflow => "the arithmetic on its bounds or subscripts could overflow".into(),
            Self::TooLarge => "the result or the analysis would be too large".into(),
            Self::Unsuitable(site, reason) => format!("{} {reason}", op(site)),
        }
    }
}

fn labels(refusal: &Refusal) -> Vec<(Site, &'static str)> {
    match *refusal {
        Refusal::Dependence { from, to, .. } if from.op == to.op => vec![(from, "conflicts with itself")],
        Refusal::Dependence { from, to, .. } => vec![(from, "the earlier access"), (to, "the later access")],
        Refusal::SharedMemory { access, other } => vec![(access, "would use the copy"), (other, "would not")],
        Refusal::Recurrence { carrier, .. } => vec![(carrier, "carried from here")],
        Refusal::FloatOrder(site) | Refusal::VaryingBound(site) | Refusal::Unsuitable(site, _) => vec![(site, "here")],
        _ => Vec::new(),
    }
}

pub fn show_remarks(remarks: &[Remark], text: &Text) {
    for (number, Remark { pass, location, refusal }) in remarks.iter().enumerate() {
        let main = Diagnostic::new(Severity::Remark, *location, format!("{pass} refused: {}", refusal.describe()));
        let elsewhere =
            labels(refusal).into_iter().filter(|(site, _)| ![*location, Location::UNKNOWN].contains(&site.location));
        match elsewhere.fold(main, |main, (site, label)| main.label(site.location, label)) {
            remark if number < QUOTING_REMARKS => show_diagnostic(&remark, text),
            remark => say(&format!("remark: {}:{remark}", text.name)),
        }
    }
}

pub fn show_failure(failure: &TransformFailure) {
    say(&format!("{}: {}", paint(Class::Finding, failure.verdict()), failure.describe()));
}
