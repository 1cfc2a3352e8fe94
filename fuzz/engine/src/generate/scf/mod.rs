//! Nests of `scf` loops.

use super::Family;

pub(super) static FAMILY: Family = Family { profiles: &[], passes: &[], routes: &[] };
