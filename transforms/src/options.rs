//! Describes the options of a pass, and parses and prints their values.

use std::fmt;
use std::ops::RangeInclusive;

#[derive(Debug)]
pub struct OptionInfo {
    pub name: &'static str,
    pub kind: OptionKind,
    /// The default value as it would be written in a pipeline, or empty if the option is unset by default.
    pub default: &'static str,
    pub help: &'static str,
}

/// The type of an option. `allowed` is the range that a pipeline may use. `typical` and `lengths` are the values and
/// the list lengths that the fuzzer draws from.
#[derive(Debug)]
pub enum OptionKind {
    Flag,
    Int {
        allowed: RangeInclusive<i64>,
        typical: &'static [i64],
    },
    List {
        allowed: RangeInclusive<i64>,
        typical: &'static [i64],
        lengths: RangeInclusive<usize>,
    },
    /// The numbers from 0 to n - 1, in any order.
    Permutation {
        lengths: RangeInclusive<usize>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum OptionValue {
    Flag(bool),
    Int(i64),
    List(Vec<i64>),
}

pub(crate) const fn flag(name: &'static str, help: &'static str) -> OptionInfo {
    OptionInfo { name, kind: OptionKind::Flag, default: "false", help }
}

pub(crate) const SIZE: OptionKind = OptionKind::Int { allowed: 1..=i64::MAX, typical: &[2, 3, 4, 5, 8] };
pub(crate) const SIZES: OptionKind =
    OptionKind::List { allowed: 1..=i64::MAX, typical: &[1, 2, 2, 3, 4, 5], lengths: 1..=3 };

impl OptionKind {
    /// Parses the text after the `=`, which is `None` if the option is given by name alone.
    pub(crate) fn parse(&self, text: Option<&str>) -> Option<OptionValue> {
        let list = || text?.split(',').map(|entry| entry.trim().parse().ok()).collect::<Option<Vec<i64>>>();
        match self {
            Self::Flag => match text {
                None | Some("true" | "True" | "TRUE" | "1") => Some(OptionValue::Flag(true)),
                Some("false" | "False" | "FALSE" | "0") => Some(OptionValue::Flag(false)),
                Some(_) => None,
            },
            Self::Int { allowed, .. } => match list()?[..] {
                [value] if allowed.contains(&value) => Some(OptionValue::Int(value)),
                _ => None,
            },
            Self::List { allowed, .. } => {
                list().filter(|values| values.iter().all(|value| allowed.contains(value))).map(OptionValue::List)
            }
            Self::Permutation { .. } => list()
                .filter(|values| {
                    let mut sorted = values.clone();
                    sorted.sort_unstable();
                    sorted.into_iter().eq(0..values.len() as i64)
                })
                .map(OptionValue::List),
        }
    }
}

impl fmt::Display for OptionValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::List(values) => f.write_str(&values.iter().map(i64::to_string).collect::<Vec<_>>().join(",")),
        }
    }
}
