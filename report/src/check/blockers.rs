//! Ranks what kept functions from being judged, and writes the descriptions that would help.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use loopcheck_api::FunctionResult;
use loopcheck_api::dialects::{Blocker, Guess};
use loopcheck_api::oracle::{Class, Outcome};

use crate::outcome::reason;
use crate::terminal::printable;
use crate::words::shortened;

const SHOWN: usize = 10;
const WIDTH: usize = 100;

/// How many results each op, type or other reason stood in the way of.
#[derive(Default)]
pub(super) struct Blockers(BTreeMap<String, (usize, Guess)>);

/// The right-hand side of a description, and the condition under which it is true.
fn description(guess: Guess) -> Option<(&'static str, &'static str)> {
    Some(match guess {
        Guess::Identity => ("identity", "it gives back its operands; or else \"pure\""),
        Guess::Region => ("region", "its body runs once; or else \"pure\""),
        Guess::Pure => ("pure", "its results depend only on its operands and attributes"),
        Guess::Placeholder => ("placeholder", "passes must keep each run of it"),
        Guess::Return => ("func.return", "it returns; or else the terminator that it stands for"),
        Guess::Call => ("func.call", "it calls a function"),
        Guess::Wrapper => ("wrapper", "it holds a value of its last parameter's type"),
        Guess::Layout => ("layout", "it does not change the values of a tensor"),
        Guess::Misfit | Guess::None => return None,
    })
}

impl Blockers {
    pub fn add(&mut self, result: &FunctionResult) {
        let (blockers, outcome) = (&result.checked.blockers, &result.checked.judgement.outcome);
        if result.class != Class::Inconclusive || result.excuse.is_some() || matches!(outcome, Outcome::OutOfTime) {
            return;
        }
        let other = || Blocker { name: format!("{}: {}", outcome.verdict(), reason(outcome)), guess: Guess::None };
        for Blocker { name, guess } in blockers.iter().cloned().chain(blockers.is_empty().then(other)) {
            self.0.entry(name).or_insert((0, guess)).0 += 1;
        }
    }

    /// `None` if every function was judged. The reasons are listed only `with_ranking`.
    pub fn text(&self, with_ranking: bool) -> Option<String> {
        let mut ranked: Vec<_> = self.0.iter().collect();
        ranked.sort_by_key(|(_, (count, _))| Reverse(*count));
        let mut lines = Vec::new();
        if with_ranking && !ranked.is_empty() {
            lines.push("\nresults without a judgement, by what is in the way:".to_owned());
            for (name, (count, guess)) in ranked.iter().take(SHOWN) {
                let note = if *guess == Guess::Misfit { ", which does not fit its description" } else { "" };
                lines.push(format!("{count:6}  {}{note}", printable(&shortened(name, WIDTH))));
            }
            lines.extend((ranked.len() > SHOWN).then(|| format!("        and {} more", ranked.len() - SHOWN)));
        }
        let mut tables = BTreeMap::<&str, Vec<String>>::new();
        for (name, (is, condition)) in
            ranked.iter().filter_map(|(name, it)| Some((name, description(it.1)?))).take(SHOWN)
        {
            let table = if name.starts_with(['!', '#']) { "[types]" } else { "[ops]" };
            // A JSON string is a TOML string too.
            let key = serde_json::Value::from(name.as_str());
            tables.entry(table).or_default().push(printable(&format!("{key} = \"{is}\"  # if {condition}")));
        }
        lines.extend(
            (!tables.is_empty()).then(|| "\nthese lines of loopcheck.toml would help, where they are true:".into()),
        );
        for (table, entries) in tables {
            lines.extend([table.into()].into_iter().chain(entries).map(|line: String| format!("    {line}")));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
