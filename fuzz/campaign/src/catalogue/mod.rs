//! The one table that matches passes to the programs that they fire on. `passes.tsv` holds it and explains its columns.

mod mix;

use std::sync::LazyLock;

use loopcheck_driver::flags::TRANSFORM_INTERPRETER;
use loopcheck_generate::{Choices, Profile, Wrapper};
use loopcheck_ir::pipeline::{PassOption, PassSpec, parse_pipeline};
use loopcheck_ir::program::is_script;
use loopcheck_ir::{Module, OpKind, PrintOptions, print_op};

pub use self::mix::ProfileMix;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PassGroup {
    Affine,
    Gpu,
    Reductions,
    Upstream,
}

/// What is done to a program before a pass gets it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Setup {
    Wrap(Wrapper),
    /// The ops of its loops get stages for software pipelining.
    Stages,
    /// Its memrefs get SPIR-V's storage class for workgroup memory.
    Workgroup,
}

/// One row of the table.
pub struct Entry {
    pub group: PassGroup,
    pub name: &'static str,
    /// The passes that make its input.
    pub(crate) after: Vec<PassSpec>,
    pub mix: ProfileMix,
    /// The name of the family on whose programs it may follow another pass.
    pub(crate) follows: &'static str,
    /// Whether the pass leaves it to its caller to know that it is legal.
    pub(crate) trusts_caller: bool,
    anchor: &'static str,
    options: &'static str,
    pub(crate) setup: Option<Setup>,
    /// The ops that programs should hold often.
    pub favoured: Vec<OpKind>,
    /// The ops that programs must not hold.
    pub(crate) refused: Vec<OpKind>,
}

/// The kinds of op that `patterns` name. `None` if one of them names none.
fn kinds<'p>(patterns: impl Iterator<Item = &'p str>) -> Option<Vec<OpKind>> {
    static ALL: LazyLock<Vec<OpKind>> = LazyLock::new(OpKind::all);
    let named = |pattern: &str| {
        let fits = |name: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
        Some(Vec::from_iter(ALL.iter().copied().filter(|kind| fits(kind.name())))).filter(|kinds| !kinds.is_empty())
    };
    Some(patterns.map(named).collect::<Option<Vec<_>>>()?.concat())
}

fn parse_row(line: &'static str) -> Option<Entry> {
    let columns: Vec<_> = line.split('\t').map(|column| if column == "-" { "" } else { column }).collect();
    let [group, name, profiles, follows, legality @ ("" | "legal" | "checks" | "trusts"), anchor, options, setup, ops] =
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
    let after = if after.is_empty() { Vec::new() } else { parse_pipeline(after).ok()? };
    let setup = match setup {
        "" => None,
        "results" => Some(Setup::Wrap(Wrapper::Results)),
        "wide-integers" => Some(Setup::Wrap(Wrapper::WideIntegers)),
        "inlined" => Some(Setup::Wrap(Wrapper::InlinedWideIntegers)),
        "layouts" => Some(Setup::Wrap(Wrapper::Layouts)),
        "stages" => Some(Setup::Stages),
        "workgroup" => Some(Setup::Workgroup),
        _ => return None,
    };
    let favoured = kinds(ops.split_whitespace().filter(|op| !op.starts_with('-')))?;
    let refused = kinds(ops.split_whitespace().filter_map(|op| op.strip_prefix('-')))?;
    let trusts_caller = legality == "trusts";
    Some(Entry { group, name, after, mix, follows, trusts_caller, anchor, options, setup, favoured, refused })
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

pub fn transform_ops() -> impl Iterator<Item = &'static Entry> {
    upstream().filter(|entry| entry.is_transform_op())
}

/// The row of upstream's pass `name`, or else the first one whose input it makes.
pub(crate) fn find_upstream(name: &str) -> Option<&'static Entry> {
    let prepared = || upstream().find(|entry| entry.after.iter().any(|pass| pass.name == name));
    upstream().find(|entry| entry.name == name).or_else(prepared)
}

pub(crate) fn find_built_in(name: &str) -> Option<&'static Entry> {
    built_in().find(|entry| entry.name == name)
}

/// The attribute by which a script names the transform op that it tests.
pub(crate) const UNDER_TEST: &str = "under_test";

/// The name of the last of `passes`, which is the one that a finding blames. If that runs a script, it is the transform
/// op that the script names, or else the last one in it that the catalogue has.
pub(crate) fn blamed_pass(passes: &[PassSpec], module: &Module) -> String {
    let name = passes.last().map_or("", |pass| &pass.name);
    let scripts = module.ops(module.top()).filter(|&op| name == TRANSFORM_INTERPRETER && is_script(module, op));
    let script: String = scripts.map(|op| print_op(module, op, &PrintOptions::default())).collect();
    let words = script.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
    let mut words = words.filter(|word| !word.is_empty());
    let named = words.clone().skip_while(|&word| word != UNDER_TEST).nth(1);
    named.or_else(|| words.rfind(|&word| transform_ops().any(|entry| entry.name == word))).unwrap_or(name).into()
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
    fn each_row_has_programs_and_a_name_of_its_own() {
        for entry in entries() {
            assert!(!entry.mix.profiles.is_empty(), "{}", entry.name);
        }
        for entry in upstream() {
            assert_eq!(upstream().filter(|other| other.name == entry.name).count(), 1, "{}", entry.name);
        }
    }

    #[test]
    fn a_finding_blames_the_op_that_its_script_names() {
        let blamed = |attributes: &str| {
            let script = format!(
                "module attributes {{transform.with_named_sequence}} {{ transform.sequence {attributes} {{
                   transform.structured.pack %a\n transform.structured.lower_pack %b\n transform.yield }} }}"
            );
            blamed_pass(&[PassSpec::named(TRANSFORM_INTERPRETER)], &loopcheck_ir::parse(&script).unwrap())
        };
        assert_eq!(blamed("attributes {under_test = \"transform.structured.pack\"}"), "transform.structured.pack");
        assert_eq!(blamed(""), "transform.structured.lower_pack");
    }
}
