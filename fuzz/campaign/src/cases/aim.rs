//! What a case is to hold so that one pass or transform op fires on it.

use loopcheck_generate::Profile;
use loopcheck_ir::OpKind;

use super::tool_ops::ToolOps;
use crate::catalogue::{self, Entry, ProfileMix, Setup};

/// The transform op for a profile that no other lists. It applies to any program.
const FOR_ANY_PROGRAM: &str = "transform.apply_patterns.canonicalization";

#[derive(Clone)]
pub(crate) struct Aim {
    pub mix: ProfileMix,
    pub favoured: Vec<OpKind>,
    /// The ops that programs must not hold, although the tool has them.
    pub refused: Vec<OpKind>,
    /// Whether only programs on which the passes are legal may be drawn.
    pub legal_only: bool,
    pub setup: Option<Setup>,
    /// The op that the case's script tests.
    pub transform_op: Option<&'static str>,
}

fn transform_op(name: &str) -> Option<&'static Entry> {
    catalogue::transform_ops().find(|entry| entry.name == name)
}

/// Whether `--profile` takes this name.
pub(super) fn is_known(name: &str) -> bool {
    Profile::named(name).is_some() || transform_op(name).is_some()
}

impl Aim {
    /// For a row that the campaign has chosen. It gets only legal input.
    pub fn of_row(entry: &'static Entry) -> Self {
        let transform_op = entry.is_transform_op().then_some(entry.name);
        Self { legal_only: entry.trusts_caller, transform_op, ..Self::of_pipeline(&[entry]) }
    }

    /// For passes that the user names. They get every program, legal or not.
    pub fn of_pipeline(entries: &[&Entry]) -> Self {
        Self {
            mix: ProfileMix::for_pipeline(entries.iter().map(|entry| &entry.mix)),
            favoured: entries.iter().flat_map(|entry| entry.favoured.iter().copied()).collect(),
            refused: entries.iter().flat_map(|entry| entry.refused.iter().copied()).collect(),
            legal_only: false,
            setup: entries.iter().find_map(|entry| entry.setup),
            transform_op: None,
        }
    }

    /// The same aim with the profiles that the user `names`. A transform op stands for its profiles.
    pub fn with_profiles(self, names: &[String]) -> Self {
        let called =
            |name: &String| transform_op(name).map(|it| it.mix.profiles.clone()).or(Some(vec![Profile::named(name)?]));
        Self { mix: ProfileMix::of(names.iter().filter_map(called).flatten().collect()), favoured: Vec::new(), ..self }
    }

    /// The aims for a tool's `--transform-interpreter`: the ops that the user `names`, and those that list a profile
    /// that the user names. Without names, every transform op that the tool has.
    pub fn of_scripts(names: Option<&[String]>, ops: &ToolOps) -> Vec<Self> {
        let rows = || catalogue::transform_ops().filter(|entry| ops.has_transform_op(entry.name));
        let or_any = |mut rows: Vec<_>| {
            rows.extend(transform_op(FOR_ANY_PROGRAM).filter(|_| rows.is_empty()));
            rows.into_iter().map(Self::of_row)
        };
        let Some(names) = names else { return or_any(rows().collect()).collect() };
        let called = |name: &String| -> Vec<Self> {
            let lists = |entry: &&Entry| entry.mix.profiles.iter().any(|profile| profile.name == name);
            let of_profile = |aim: Self| Self { mix: ProfileMix::of(Vec::from_iter(Profile::named(name))), ..aim };
            match transform_op(name) {
                Some(entry) => vec![Self::of_row(entry)],
                None => or_any(rows().filter(lists).collect()).map(of_profile).collect(),
            }
        };
        names.iter().flat_map(called).map(|aim| Self { legal_only: false, ..aim }).collect()
    }
}
