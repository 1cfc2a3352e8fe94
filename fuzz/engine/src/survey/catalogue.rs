//! What is known of upstream's passes and transform ops. The facts stand in `catalogue.tsv`.

use std::sync::LazyLock;

use loopcheck_oracle::PassStep;

use crate::generate::{Choices, Profile};

/// One row. See the head of the file for the columns.
pub(super) struct Entry {
    pub name: &'static str,
    /// The passes that make its input.
    pub after: Vec<&'static str>,
    pub trusts_caller: bool,
    anchor: &'static str,
    profiles: &'static str,
    options: &'static str,
}

pub(super) fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let entry = |line: &'static str| match line
            .split('\t')
            .map(|it| if it == "-" { "" } else { it })
            .collect::<Vec<_>>()[..]
        {
            [name, legality @ ("legal" | "checks" | "trusts"), anchor, profiles, options] => {
                let (after, name) = name.rsplit_once(',').unwrap_or(("", name));
                let after = after.split_terminator(',').collect();
                Entry { name, after, trusts_caller: legality == "trusts", anchor, profiles, options }
            }
            _ => panic!("a bad row in the catalogue: {line}"),
        };
        include_str!("catalogue.tsv")
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(entry)
            .collect()
    });
    &ENTRIES
}

impl Entry {
    pub fn is_script(&self) -> bool {
        self.name.starts_with("transform.")
    }

    /// Empty if the profiles' own lists decide.
    pub fn profiles(&self) -> Vec<&'static Profile> {
        match self.is_script() && self.profiles.is_empty() {
            true => Profile::all().filter(|profile| profile.drives == Some(self.name)).collect(),
            false => self.profiles.split_whitespace().filter_map(Profile::named).collect(),
        }
    }

    /// The options without a value that are always given.
    pub fn switches(&self) -> impl Iterator<Item = &'static str> {
        self.options.split_whitespace().filter(|pattern| !pattern.contains(['=', '?']))
    }

    /// The pass with some of its options, of those that the tool `has`.
    pub fn draw(&self, choices: &mut Choices, has: impl Fn(&str) -> bool) -> PassStep {
        let option = |pattern: &str| {
            let (is_wanted, pattern) = pattern.strip_suffix('?').map_or((true, pattern), |it| (choices.chance(50), it));
            let (name, values) = pattern.split_once('=').unwrap_or((pattern, ""));
            let value = choices.pick(&values.split('|').collect::<Vec<_>>());
            (is_wanted && has(name)).then(|| if value.is_empty() { name.into() } else { format!("{name}={value}") })
        };
        let anchors =
            if self.anchor.is_empty() { Vec::new() } else { vec!["builtin.module".into(), self.anchor.into()] };
        PassStep {
            name: self.name.into(),
            options: self.options.split_whitespace().filter_map(option).collect(),
            anchors,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_leads_to_programs() {
        for entry in entries() {
            let named = entry.profiles.split_whitespace();
            assert_eq!(
                named.filter(|name| Profile::named(name).is_none()).collect::<Vec<_>>(),
                [""; 0],
                "{}",
                entry.name
            );
            let is_suited = !entry.is_script() && !Profile::suiting(entry.name).is_empty();
            assert!(is_suited || !entry.profiles().is_empty(), "{} has no profile", entry.name);
        }
    }
}
