//! The built-in passes. A pass is one module, and one row in the table of its group.

use std::sync::LazyLock;

use crate::pass::Context;
use crate::{OptionInfo, OptionKind, affine, gpu, reductions};

#[derive(Debug)]
pub struct PassInfo {
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether the pass has a legality check. If so it also takes the flag `force`, which skips it.
    pub checks_legality: bool,
    /// Every option but `force`.
    pub options: &'static [OptionInfo],
    pub(crate) run: fn(&mut Context),
}

impl PassInfo {
    /// With `force`, if the pass takes it.
    pub fn all_options(&self) -> impl Iterator<Item = &'static OptionInfo> {
        self.options.iter().chain(self.checks_legality.then_some(&FORCE))
    }
}

pub(crate) const fn flag(name: &'static str, help: &'static str) -> OptionInfo {
    OptionInfo { name, kind: OptionKind::Flag, default: "false", help }
}

pub(crate) const SIZE: OptionKind = OptionKind::Int { allowed: 1..=i64::MAX, typical: &[2, 3, 4, 5, 8] };
pub(crate) const SIZES: OptionKind =
    OptionKind::List { allowed: 1..=i64::MAX, typical: &[1, 2, 2, 3, 4, 5], lengths: 1..=3 };

static FORCE: OptionInfo = flag("force", "Skip the legality check");

/// Every built-in pass.
pub fn registry() -> &'static [&'static PassInfo] {
    static JOINED: LazyLock<Vec<&PassInfo>> =
        LazyLock::new(|| [affine::PASSES, gpu::PASSES, reductions::PASSES].into_iter().flatten().collect());
    &JOINED
}
