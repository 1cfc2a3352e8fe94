//! The list of built-in passes. A pass is one module, and one row in the `PASSES` table of its folder.

use std::sync::LazyLock;

use crate::{PassInfo, affine, gpu, reductions};

/// Every built-in pass.
pub fn registry() -> &'static [&'static PassInfo] {
    static JOINED: LazyLock<Vec<&PassInfo>> =
        LazyLock::new(|| [affine::PASSES, gpu::PASSES, reductions::PASSES].into_iter().flatten().collect());
    &JOINED
}

pub fn find_pass(name: &str) -> Option<&'static PassInfo> {
    registry().iter().copied().find(|pass| pass.name == name)
}
