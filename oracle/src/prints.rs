//! Compares printed output line by line, so that a pass may print a vector piece by piece.
//!
//! The lines of one parallel loop or launch are a multiset. Pieces of lines from different threads could
//! interleave in a real run; that is not seen.

use loopcheck_interp::{Printed, Scalar};
use loopcheck_ir::Type;

use crate::compare::{Comparer, Flow, Mismatch, differs, is_nan};

#[derive(Default)]
struct Line {
    text: String,
    values: Vec<(Scalar, Type)>,
    unordered: Option<u32>,
}

impl Line {
    /// Orders the lines of a multiset so that those that can match come to stand side by side.
    fn key(&self) -> (Vec<(u64, u64)>, String) {
        let value =
            |&(scalar, ty): &(Scalar, Type)| (scalar.residue(), if is_nan(scalar, ty) { 0 } else { scalar.bits() });
        (self.values.iter().map(value).collect(), self.text.clone())
    }
}

fn lines(output: &[Printed]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for printed in output {
        let mut line = match lines.pop_if(|last| !last.text.ends_with('\n') && last.unordered == printed.unordered) {
            Some(open) => open,
            None => Line { unordered: printed.unordered, ..Line::default() },
        };
        line.text.push_str(&printed.text.replace("-nan", "nan"));
        line.values.extend(printed.values.iter().map(|&value| (value, printed.element)));
        lines.push(line);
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
            let detail = format!("printed lines {} to {end} have an order in the source only", start + 1);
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
    for number in 0..source.len().max(target.len()) {
        line(comparer, number + 1, source.get(number), target.get(number))?;
    }
    Flow::Continue(())
}

fn line(comparer: &mut Comparer, number: usize, source: Option<&Line>, target: Option<&Line>) -> Flow {
    if let (Some(source), Some(target)) = (source, target) {
        let mut is_decided_by_values = false;
        // A pass may widen a value in order to print it. Then only the text compares.
        if source.values.iter().map(|(_, ty)| ty).eq(target.values.iter().map(|(_, ty)| ty)) {
            for (position, (&(ours, ty), &(theirs, _))) in source.values.iter().zip(&target.values).enumerate() {
                let place = || match source.values.len() {
                    1 => format!("printed line {number}"),
                    _ => format!("value {position} of printed line {number}"),
                };
                comparer.element(ours, theirs, ty, &place)?;
                is_decided_by_values |= ours.bits() != theirs.bits() || ours.is_poison();
            }
        }
        if is_decided_by_values || source.text == target.text {
            return Flow::Continue(());
        }
    }
    differs(Mismatch::Form, format!("printed line {number} is {}", comparer.both(quoted(source), quoted(target))))
}
