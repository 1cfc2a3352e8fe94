//! Compares printed output and events line by line, so that a pass may print a vector piece by piece.
//!
//! The lines of one parallel loop or launch are a multiset. Pieces of lines from different threads could
//! interleave in a real run; that is not seen.

use loopcheck_interp::{Printed, Scalar};
use loopcheck_ir::Type;

use super::{Comparer, Flow, differs, is_nan};
use crate::difference::{LineKind, Mismatch, Output, Place};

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

    fn output(&self, number: usize) -> Output {
        let kind = if self.is_event { LineKind::Event } else { LineKind::Printed };
        Output::Line { kind, number, text: self.text.trim_end().into() }
    }

    /// Sorting both sides by this puts the lines that can match at the same positions.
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

fn is_permutation(source: &[Line], target: &[Line]) -> bool {
    let sorted = |lines: &[Line]| {
        let mut texts: Vec<String> = lines.iter().map(|line| line.text.clone()).collect();
        texts.sort_unstable();
        texts
    };
    source.iter().zip(target).any(|(ours, theirs)| ours.text != theirs.text) && sorted(source) == sorted(target)
}

impl Comparer<'_> {
    pub(super) fn printed_lines(&mut self) -> Flow {
        let (source, target) = (&self.source.execution.output, &self.target.execution.output);
        if source == target && !source.iter().flat_map(|printed| &printed.values).any(|it| it.is_order_dependent()) {
            return Flow::Continue(());
        }
        let (mut source, mut target) = (lines(source), lines(target));
        let common = source.len().min(target.len());
        let mut start = 0;
        for group in target[..common].chunk_by(same_group) {
            let end = start + group.len();
            let was_ordered = group.len() > 1 && !same_group(&source[start], &source[end - 1]);
            if was_ordered && group.iter().any(|line| line.text != group[0].text) {
                return differs(group[0].output(start + 1), Mismatch::LinesUnordered { last: end });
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
        let flow =
            (0..source.len().max(target.len())).try_for_each(|at| self.line(at + 1, source.get(at), target.get(at)));
        flow.map_break(|mut difference| {
            difference.is_reordering = source.iter().any(|line| line.is_event) && is_permutation(&source, &target);
            difference
        })
    }

    fn line(&mut self, number: usize, source: Option<&Line>, target: Option<&Line>) -> Flow {
        if let Some((source, target)) = source.zip(target).filter(|(source, target)| source.event() == target.event()) {
            let mut is_decided_by_values = false;
            // A pass may widen a value in order to print it. Then only the text compares.
            if source.values.iter().map(|(_, ty)| ty).eq(target.values.iter().map(|(_, ty)| ty)) {
                for (position, (&(ours, ty), &(theirs, _))) in source.values.iter().zip(&target.values).enumerate() {
                    let has_several = source.is_event || source.values.len() > 1;
                    let place = || Place { output: source.output(number), index: has_several.then(|| vec![position]) };
                    self.element(ours, theirs, ty, &place)?;
                    is_decided_by_values |= ours.bits() != theirs.bits() || ours.is_poison();
                }
            }
            if is_decided_by_values || source.text == target.text {
                return Flow::Continue(());
            }
        }
        let text = |line: Option<&Line>| line.map(|line| line.text.trim_end().into());
        let output = source.or(target).expect("one side has the line").output(number);
        differs(output, Mismatch::Text { source: text(source), target: text(target) })
    }
}
