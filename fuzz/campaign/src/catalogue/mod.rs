//! The one table that matches passes to the programs that they fire on. `passes.tsv` holds it and explains its columns.

mod mix;

use std::sync::LazyLock;

use loopcheck_driver::flags::TRANSFORM_INTERPRETER;
use loopcheck_generate::{Choices, Profile};
use loopcheck_ir::pipeline::{PassOption, PassSpec};
use loopcheck_ir::program::is_script;
use loopcheck_ir::{Module, PrintOptions, print_op};

pub use self::mix::ProfileMix;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PassGroup {
    Affine,
    Gpu,
    Reductions,
    Upstream,
}

/// One row of the table.
pub struct Entry {
    pub group: PassGroup,
    pub name: &'static str,
    /// The passes that make its input.
    pub(crate) after: Vec<&'static str>,
    pub mix: ProfileMix,
    /// The name of the family on whose programs it may follow another pass.
    pub(crate) follows: &'static str,
    /// Whether the pass leaves it to its caller to know that it is legal.
    pub(crate) trusts_caller: bool,
    anchor: &'static str,
    options: &'static str,
}

fn parse_row(line: &'static str) -> Option<Entry> {
    let columns: Vec<_> = line.split('\t').map(|column| if column == "-" { "" } else { column }).collect();
    let [group, name, profiles, follows, legality @ ("" | "legal" | "checks" | "trusts"), anchor, options] =
        columns[..]
    else {
        return None;
    };
    let group = match group {
        "affine" => PassGroup::Affine,
        "gpu" => PassGroup::Gpu,
        "reductions" => PassGroup::Reductions,
        "upstream" => PassGroup::Upstream,
        _ => return None,
    };
    let (after, name) = name.rsplit_once(',').unwrap_or(("", name));
    let listed = profiles.trim_end_matches('*').split_whitespace().map(Profile::named).collect::<Option<_>>()?;
    let mix = ProfileMix { profiles: listed, adds_general: profiles.ends_with('*') };
    let after = after.split_terminator(',').collect();
    Some(Entry { group, name, after, mix, follows, trusts_caller: legality == "trusts", anchor, options })
}

fn entries() -> impl Iterator<Item = &'static Entry> {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let rows = include_str!("passes.tsv").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        rows.map(|line| parse_row(line).unwrap_or_else(|| panic!("a bad row in passes.tsv: {line}"))).collect()
    });
    ENTRIES.iter()
}

pub fn built_in() -> impl Iterator<Item = &'static Entry> {
    entries().filter(|entry| entry.group != PassGroup::Upstream)
}

pub(crate) fn upstream() -> impl Iterator<Item = &'static Entry> {
    entries().filter(|entry| entry.group == PassGroup::Upstream)
}

/// The first row of upstream's that runs the pass `name`.
pub(crate) fn find_upstream(name: &str) -> Option<&'static Entry> {
    upstream().find(|entry| entry.name == name || entry.after.contains(&name))
}

pub(crate) fn find_built_in(name: &str) -> Option<&'static Entry> {
    built_in().find(|entry| entry.name == name)
}

/// The name under which the pass `name` is counted. If it runs `script`, that is the transform op under test.
pub(crate) fn counted_name(name: &str, script: &str) -> String {
    let words = script.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
    let mut words = words.filter(|_| name == TRANSFORM_INTERPRETER);
    words.rfind(|word| Profile::all().any(|profile| profile.drives == Some(word))).unwrap_or(name).into()
}

/// The [counted name](counted_name) of the last of `passes`, which is the one that a finding blames.
pub(crate) fn blamed_pass(passes: &[PassSpec], module: &Module) -> String {
    let scripts = module.ops(module.top()).filter(|&op| is_script(module, op));
    let script: String = scripts.map(|op| print_op(module, op, &PrintOptions::default())).collect();
    counted_name(passes.last().map_or("", |pass| &pass.name), &script)
}

pub(crate) fn trusts_caller(upstream_pass: &str) -> bool {
    upstream().any(|entry| entry.trusts_caller && entry.name == upstream_pass)
}

impl Entry {
    pub(crate) fn is_transform_op(&self) -> bool {
        self.name.starts_with("transform.")
    }

    /// The options without a value that are always given.
    pub(crate) fn switches(&self) -> impl Iterator<Item = &'static str> {
        self.options.split_whitespace().filter(|pattern| !pattern.contains(['=', '?']))
    }

    /// The pass with random options, of those that the tool `has`.
    pub(crate) fn draw(&self, choices: &mut Choices, has: impl Fn(&str) -> bool) -> PassSpec {
        let option = |pattern: &str| {
            let (is_wanted, pattern) = pattern.strip_suffix('?').map_or((true, pattern), |it| (choices.chance(50), it));
            let (name, values) = pattern.split_once('=').unwrap_or((pattern, ""));
            let value = choices.pick(&values.split('|').collect::<Vec<_>>());
            (is_wanted && has(name)).then(|| PassOption::new(name, Some(value).filter(|value| !value.is_empty())))
        };
        let anchors =
            if self.anchor.is_empty() { Vec::new() } else { vec!["builtin.module".into(), self.anchor.into()] };
        PassSpec {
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
    fn the_built_in_rows_are_those_of_the_registry() {
        let registered: Vec<_> = loopcheck_transforms::registry().iter().map(|pass| pass.name).collect();
        assert_eq!(built_in().map(|entry| entry.name).collect::<Vec<_>>(), registered);
    }

    #[test]
    fn each_row_has_programs_and_those_of_a_transform_op_have_its_script() {
        for entry in entries() {
            assert!(!entry.mix.profiles.is_empty(), "{}", entry.name);
            let has_script = |profile: &&Profile| profile.drives == Some(entry.name);
            assert!(!entry.is_transform_op() || entry.mix.profiles.iter().all(has_script), "{}", entry.name);
        }
    }
}
