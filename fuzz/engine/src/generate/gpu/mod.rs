//! Parallel loops and kernels for the GPU passes.

use super::Family;

pub(super) static FAMILY: Family = Family { profiles: &[], passes: &[], routes: &[] };
