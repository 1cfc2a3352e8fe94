//! The lowerings of reductions, and the hoisting of padding.

use crate::PassInfo;

pub(crate) static PASSES: &[PassInfo] = &[];
