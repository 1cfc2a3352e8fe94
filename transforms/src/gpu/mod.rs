//! The mapping of loops to GPU blocks and threads.

use crate::PassInfo;

pub(crate) static PASSES: &[PassInfo] = &[];
