//! Compares printed output and events line by line, so that a pass may print a vector piece by piece.
//!
//! The lines of one parallel loop or launch are a multiset. Pieces of lines from different threads could
//! interleave in a real run; that is not seen.

use loopcheck_interp::{Printed, Scalar};
use loopcheck_ir::Type;

use crate::compare::{Comparer, Flow, Mismatch, differs, is_nan};

/// Ends the detail of a difference that the order of events alone explains.
pub(crate) const REORDERED_EVENTS: &str = "; the same events come in another order";

#[derive(Default)]
struct Line {
    text: String,
    values: Vec<(Scalar, Type)>,
    unordered: Option<u32>,
    is_concurrent: bool,
    is_event: bool,
}

impl Line {
    /// The name of the op or function, if this is an event.
    fn event(&self) -> Option<&str> {
        self.text.split('(').next().filter(|_| self.is_event)
    }

    /// Orders the lines of a multiset so that those that can match come to stand side by side.
    fn key(&self) -> (Option<String>, Vec<(u64, u64)>, String) {
        let value =
            |&(scalar, ty): &(Scalar, Type)| (scalar.residue(), if is_nan(scalar, ty) { 0 } else { scalar.bits() });
        (self.event().map(Into::into), self.values.iter().map(value).collect(), self.text.clone())
    }
}

fn lines(output: &[Printed]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for printed in output {
        let Printed { unordered, is_concurrent, is_event, .. } = *printed;
        let is_open =
            |last: &mut Line| !last.text.ends_with('\n') && (last.unordered, last.is_event) == (unordered, is_event);
        let mut line = lines.pop_if(is_open).unwrap_or(Line { unordered, is_concurrent, is_event, ..Line::default() });
        line.text.push_str(&printed.text.replace("-nan", "nan"));
        line.values.extend(printed.values.iter().map(|&value| (value, printed.element)));
        lines.push(line);
    }
    // Lines that one thread prints, or that barriers separate, have an order after all.
    for group in lines.chunk_by_mut(same_group).filter(|group| !group[1..].iter().any(|line| line.is_concurrent)) {
        group.iter_mut().for_each(|line| line.unordered = None);
    }
    lines
}

fn same_group(first: &Line, second: &Line) -> bool {
    first.unordered.is_some() && first.unordered == second.unordered
}

fn quoted(line: Option<&Line>) -> String {
    line.map_or("missing".into(), |line| format!("{:?}", line.text.trim_end().chars().take(120).collect::<String>()))
}

pub(crate) fn compare(comparer: &mut Comparer) -> Flow {
    let (source, target) = (&comparer.source.execution.output, &comparer.target.execution.output);
    if source == target && !source.iter().flat_map(|printed| &printed.values).any(|value| value.is_order_dependent()) {
        return Flow::Continue(());
    }
    let (mut source, mut target) = (lines(source), lines(target));
    let common = source.len().min(target.len());
    let mut start = 0;
    for group in target[..common].chunk_by(same_group) {
        let end = start + group.len();
        let was_ordered = group.len() > 1 && !same_group(&source[start], &source[end - 1]);
        if was_ordered && group.iter().any(|line| line.text != group[0].text) {
            let what = if group[0].is_event { "events" } else { "printed lines" };
            let detail = format!("{what} {} to {end} have an order in the source only", start + 1);
            return differs(Mismatch::TargetOrder, detail);
        }
        start = end;
    }
    start = 0;
    for group in source[..common].chunk_by_mut(same_group) {
        if group.len() > 1 {
            group.sort_by_cached_key(Line::key);
            target[start..start + group.len()].sort_by_cached_key(Line::key);
        }
        start += group.len();
    }
    let flow = (0..source.len().max(target.len()))
        .try_for_each(|number| line(comparer, number + 1, source.get(number), target.get(number)));
    flow.map_break(|mut difference| {
        if source.iter().any(|line| line.is_event) && is_permutation(&source, &target) {
            difference.detail += REORDERED_EVENTS;
        }
        difference
    })
}

fn is_permutation(source: &[Line], target: &[Line]) -> bool {
    let sorted = |lines: &[Line]| {
        let mut texts: Vec<String> = lines.iter().map(|line| line.text.clone()).collect();
        texts.sort_unstable();
        texts
    };
    source.iter().zip(target).any(|(ours, theirs)| ours.text != theirs.text) && sorted(source) == sorted(target)
}

fn line(comparer: &mut Comparer, number: usize, source: Option<&Line>, target: Option<&Line>) -> Flow {
    let what = if source.or(target).is_some_and(|line| line.is_event) { "event" } else { "printed line" };
    if let Some((source, target)) = source.zip(target).filter(|(source, target)| source.event() == target.event()) {
        let mut is_decided_by_values = false;
        // A pass may widen a value in order to print it. Then only the text compares.
        if source.values.iter().map(|(_, ty)| ty).eq(target.values.iter().map(|(_, ty)| ty)) {
            for (position, (&(ours, ty), &(theirs, _))) in source.values.iter().zip(&target.values).enumerate() {
                let place = || match source.values.len() {
                    _ if source.is_event => format!("value {position} of event {number}, {},", source.text.trim_end()),
                    1 => format!("{what} {number}"),
                    _ => format!("value {position} of {what} {number}"),
                };
                comparer.element(ours, theirs, ty, &place)?;
                is_decided_by_values |= ours.bits() != theirs.bits() || ours.is_poison();
            }
        }
        if is_decided_by_values || source.text == target.text {
            return Flow::Continue(());
        }
    }
    differs(Mismatch::Form, format!("{what} {number} is {}", comparer.both(quoted(source), quoted(target))))
}
