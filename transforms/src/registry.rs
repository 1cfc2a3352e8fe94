//! The table of built-in passes. A pass is one module and one row here.

use crate::pass::Context;
use crate::{OptionInfo, OptionKind};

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

pub(crate) static FORCE: OptionInfo =
    OptionInfo { name: "force", kind: OptionKind::Flag, default: "false", help: "Skip the legality check" };

static PASSES: &[PassInfo] = &[];

/// Every built-in pass.
pub fn registry() -> &'static [PassInfo] {
    PASSES
}
