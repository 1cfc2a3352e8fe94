//! Proposes edits that drop steps of a transform script, and shrink its sizes.
//!
//! The IR holds a script as text, so a step is a line, with the further lines that its braces enclose. The op that the
//! attribute `under_test` names always stays.

use std::ops::Range;

use loopcheck_ir::program::is_script;
use loopcheck_ir::{Attr, Module, OpId};

use super::{Edits, smaller};

/// The numbers after these words are sizes, and any size from 2 on is as legal as a larger one.
const SIZES: [&str; 4] = ["tile_sizes", "packed_sizes", "num_threads", " factor"];

/// The steps before an op with this word establish a precondition that the op does not check.
const TRUSTS_EARLIER_STEPS: &str = "vector_sizes";

/// The ops of the scripts that are held as text, each with the name of that attribute and the text.
pub(crate) fn texts(module: &Module) -> Vec<(OpId, &'static str, &str)> {
    let scripts = module.ops(module.top()).filter(|&op| is_script(module, op));
    let ops = scripts.flat_map(|op| module.find_all(op, |it| module.kind(it).name().starts_with("transform.")));
    let text = |op| {
        let is_text = |text: &&str| text.starts_with(module.kind(op).name());
        module.attrs(op).iter().find_map(|it| Some((op, it.name, it.value.as_str().filter(is_text)?)))
    };
    ops.filter_map(text).collect()
}

/// The place and value of each size.
pub(crate) fn sizes(text: &str) -> Vec<(Range<usize>, i64)> {
    let mut found = Vec::new();
    for mut start in SIZES.iter().flat_map(|word| text.match_indices(word)).map(|(at, word)| at + word.len()) {
        let list = text[start..].split(|it: char| !it.is_ascii_digit() && !" =[,".contains(it)).next().unwrap_or("");
        for word in list.split(|it: char| !it.is_ascii_digit()) {
            found.extend(word.parse().ok().map(|size| (start..start + word.len(), size)));
            start += word.len() + 1;
        }
    }
    found
}

/// The place and name of each handle, with its result number if it has one.
fn handles(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('%').map(|(start, _)| {
        let length = text[start + 1..].find(|it: char| !it.is_alphanumeric() && !"_#".contains(it));
        let end = length.map_or(text.len(), |length| start + 1 + length);
        (start..end, &text[start..end])
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter))
}

fn steps(text: &str) -> Vec<&str> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut steps, mut start) = (Vec::new(), 0);
    for (number, line) in lines.iter().enumerate() {
        let (mut depth, mut end) = (0, start);
        let closes = |line: &&&str| {
            depth += line.matches('{').count() as i64 - line.matches('}').count() as i64;
            end += line.len();
            depth <= 0
        };
        let first = line.trim_start();
        let is_op = first.starts_with('%') || first.starts_with("transform.") && !first.starts_with("transform.yield");
        if number > 0 && is_op && lines[number..].iter().find(closes).is_some() && depth == 0 {
            steps.push(&text[start..end]);
        }
        start += line.len();
    }
    steps
}

/// The script without `step`. Later steps get the step's operand in place of its first result, unless it only looks up
/// ops. `None` if they need another of its results.
fn without_step(text: &str, step: &str) -> Option<String> {
    let (before, after) = text.split_once(step)?;
    let Some((results, op)) = step.split_once(" = ").filter(|_| step.trim_start().starts_with('%')) else {
        return Some(format!("{before}{after}"));
    };
    let (results, mut after) = (Vec::from_iter(handles(results).map(|it| it.1)), after.to_owned());
    let is_lookup = op.split(' ').next().is_some_and(|name| name.contains("match") || name.contains(".get_"));
    let operand = handles(op).next().filter(|_| !is_lookup).map(|it| it.1);
    let uses = handles(&after).filter(|(_, name)| results.contains(&name.split('#').next().unwrap_or(name)));
    let places: Option<Vec<_>> =
        uses.map(|(place, name)| (name.trim_end_matches("#0") == results[0]).then_some(place)).collect();
    for place in places?.into_iter().rev() {
        after.replace_range(place, operand?);
    }
    Some(format!("{before}{after}"))
}

/// Adds an edit that rewrites the text as it is by then, so that it can follow other edits of the script.
fn propose(
    edits: &mut Edits,
    (op, name): (OpId, &'static str),
    key: impl std::hash::Hash,
    rewrite: impl Fn(&str) -> Option<String> + 'static,
) {
    edits.on(op, key, move |case| {
        let text = rewrite(case.module.attr(op, name)?.as_str()?)?;
        case.module.set_attr(op, name, Attr::string(&text));
        Some(())
    });
}

pub(super) fn simplify(module: &Module, edits: &mut Edits) {
    for (op, name, text) in texts(module).into_iter().filter(|it| !it.2.contains(TRUSTS_EARLIER_STEPS)) {
        let under_test = text.split_once("under_test = \"").and_then(|(_, rest)| rest.split('"').next());
        for step in steps(text).into_iter().rev().filter(|step| !words(step).any(|word| Some(word) == under_test)) {
            let step = step.to_owned();
            propose(edits, (op, name), step.clone(), move |text| without_step(text, &step));
        }
        for (position, (_, old)) in sizes(text).into_iter().enumerate() {
            for new in smaller(old).into_iter().filter(|&new| new > 1) {
                propose(edits, (op, name), (position, old, new), move |text| {
                    let (place, _) = sizes(text).into_iter().nth(position).filter(|it| it.1 == old)?;
                    Some(format!("{}{new}{}", &text[..place.start], &text[place.end..]))
                });
            }
        }
    }
}
