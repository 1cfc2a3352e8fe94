//! The named ways to draw a program. `profiles.tsv` holds them and explains its columns.

mod odds;

use std::sync::LazyLock;

use loopcheck_interp::has_semantics;
use loopcheck_ir::OpKind;

pub(crate) use self::odds::Odds;
use crate::Choices;

/// A kind of program, such as affine nests.
pub struct Family {
    pub name: &'static str,
    /// The first profile is the most general one.
    pub profiles: Vec<Profile>,
}

/// The ops and the odds that favour the shapes that some pass fires on.
#[derive(Clone, Debug)]
pub struct Profile {
    /// Users give this name to `--profile`, so it must not change.
    pub name: &'static str,
    family: &'static str,
    /// The statements of a function.
    pub(crate) top: OpWeights,
    /// The statements in its loops and branches.
    pub(crate) body: OpWeights,
    /// The least and the greatest number of statements in a function.
    pub(crate) statements: [u8; 2],
    /// Weights for nests of one to four loops.
    pub(crate) depths: [u8; 4],
    /// The number of leading `index` arguments, which parametric tiling takes for its sizes.
    pub(crate) tile_sizes: [u8; 1],
    pub(crate) odds: Odds,
}

/// Groups of ops, each with a weight.
#[derive(Clone, Debug, Default)]
pub(crate) struct OpWeights {
    groups: Vec<Vec<OpKind>>,
    weights: Vec<u8>,
}

impl OpWeights {
    fn parse(column: &str) -> Option<Self> {
        let mut parsed = Self::default();
        for word in column.split_whitespace() {
            let (patterns, weight) = word.split_once('=').unwrap_or((word, "1"));
            let mut group = Vec::new();
            for pattern in patterns.split(',') {
                let fits = |name: &str| pattern.strip_suffix('*').map_or(name == pattern, |it| name.starts_with(it));
                let is_drawn = |kind: &OpKind| fits(kind.name()) && has_semantics(*kind);
                let before = group.len();
                group.extend(OpKind::all().into_iter().filter(is_drawn));
                (group.len() > before).then_some(())?;
            }
            parsed.groups.push(group);
            parsed.weights.push(weight.parse().ok()?);
        }
        Some(parsed)
    }

    pub fn draw(&self, choices: &mut Choices) -> OpKind {
        match &*self.groups[choices.weighted(&self.weights)] {
            &[only] => only,
            group => choices.pick(group),
        }
    }
}

fn numbers<const COUNT: usize>(text: &str) -> Option<[u8; COUNT]> {
    text.split(',').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn parse_row(line: &'static str, families: &[Family]) -> Option<Profile> {
    let &[name, base, top, body, settings] = &*line.split('\t').collect::<Vec<_>>() else { return None };
    let mut profile = match base.strip_prefix("family:") {
        Some(family) => Profile {
            name,
            family,
            top: OpWeights::default(),
            body: OpWeights::default(),
            statements: [1, 3],
            depths: [4, 11, 4, 1],
            tile_sizes: [0],
            odds: Odds::GENERAL,
        },
        None => Profile { name, ..families.iter().flat_map(|it| &it.profiles).find(|it| it.name == base)?.clone() },
    };
    for (column, weights) in [(top, &mut profile.top), (body, &mut profile.body)] {
        if column != "-" {
            *weights = OpWeights::parse(column)?;
        }
    }
    for setting in settings.split_whitespace().filter(|&setting| setting != "-") {
        match setting.split_once('=')? {
            ("family", value) => profile.family = value,
            ("statements", value) => profile.statements = numbers(value)?,
            ("depths", value) => profile.depths = numbers(value)?,
            ("tile_sizes", value) => profile.tile_sizes = numbers(value)?,
            (feature, value) => *profile.odds.named(feature)? = value.parse().ok()?,
        }
    }
    Some(profile)
}

static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let mut families: Vec<Family> = Vec::new();
    for line in include_str!("../profiles.tsv").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let profile = parse_row(line, &families).unwrap_or_else(|| panic!("a bad row in profiles.tsv: {line}"));
        match families.iter_mut().find(|family| family.name == profile.family) {
            Some(family) => family.profiles.push(profile),
            None => families.push(Family { name: profile.family, profiles: vec![profile] }),
        }
    }
    families
});

impl Profile {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FAMILIES.iter().flat_map(|family| &family.profiles)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|profile| profile.name == name)
    }

    pub fn family(&self) -> &'static Family {
        FAMILIES.iter().find(|family| family.name == self.family).expect("every profile stands in its family")
    }
}
