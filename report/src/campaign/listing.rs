//! Two programs side by side, with the line numbers that explanations use, and with the lines that differ marked.

use askama::Template;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Longer programs are not compared, since that takes quadratic time.
const MAX_COMPARED_LINES: usize = 2000;

struct Line<'a> {
    text: &'a str,
    /// It counts from the signature of the function. A line outside all functions has none.
    number: Option<usize>,
    is_changed: bool,
}

#[derive(Template)]
#[template(path = "sides.html")]
pub(super) struct Sides<'a> {
    /// Each with its heading.
    sides: Vec<(&'static str, Vec<Line<'a>>)>,
}

fn numbered(text: &str) -> Vec<Line<'_>> {
    // The number of the next line, and the indentation of the function's signature.
    let mut function: Option<(usize, usize)> = None;
    let line = |text| {
        let code = str::trim_start(text);
        let indentation = text.len() - code.len();
        if ["func.func ", "gpu.func ", "llvm.func "].iter().any(|start| code.starts_with(start)) {
            function = Some((1, indentation));
        }
        let number = function.map(|(number, _)| number);
        let goes_on = |outer| indentation > outer || code.ends_with('{') || code.starts_with('^');
        function = function.filter(|&(_, outer)| goes_on(outer)).map(|(number, outer)| (number + 1, outer));
        Line { text, number, is_changed: false }
    };
    text.lines().map(line).collect()
}

impl<'a> Sides<'a> {
    /// Without a second program, only the first is shown.
    pub fn new(headings: [&'static str; 2], first: &'a str, second: Option<&'a str>) -> Self {
        let mut sides: Vec<_> = headings.into_iter().zip(std::iter::once(first).chain(second).map(numbered)).collect();
        if let [(_, before), (_, after)] = &mut sides[..]
            && before.len().max(after.len()) <= MAX_COMPARED_LINES
        {
            // A line that has only moved into or out of a loop is not marked.
            let [old, new] =
                [&*before, &*after].map(|lines| Vec::from_iter(lines.iter().map(|it| it.text.trim_start())));
            for change in
                capture_diff_slices(Algorithm::Myers, &old, &new).iter().filter(|it| it.tag() != DiffTag::Equal)
            {
                let lines = before[change.old_range()].iter_mut().chain(&mut after[change.new_range()]);
                // The target is shown without the transform script, which the pass has not changed.
                lines.for_each(|line| line.is_changed = line.number.is_some() || line.text.contains(".global "));
            }
        }
        Self { sides }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_count_from_each_signature() {
        let text =
            "memref.global @g\nfunc.func private @d()\nfunc.func @f() {\n  cf.br ^bb1\n^bb1:\n  return\n}\nmodule {\n}";
        let numbers: Vec<_> = numbered(text).iter().map(|line| line.number.unwrap_or(0)).collect();
        assert_eq!(numbers, [0, 1, 1, 2, 3, 4, 5, 0, 0]);
    }

    #[test]
    fn only_lines_that_differ_are_marked() {
        let (before, after) = ("func.func @f() {\n  a\n  b\n}", "func.func @f() {\n  c\n    b\n}");
        for (_, lines) in Sides::new(["Source", "Target"], before, Some(after)).sides {
            assert_eq!(Vec::from_iter(lines.iter().map(|line| line.is_changed)), [false, true, false, false]);
        }
    }
}
