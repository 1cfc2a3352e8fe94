//! The attributes of the `llvm` dialect, and what the interpreter does about them.

use super::Treatment::{Meaningless, Read, Unsupported};
use super::table::{CACHE_HINT, Row};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("llvm.alloca", "alignment elem_type", Read),
    ("llvm.alloca", "inalloca", Unsupported),
    ("llvm.load store", "alignment ordering", Read),
    ("llvm.load store", "nontemporal", CACHE_HINT),
    ("llvm.load store", "volatile_", Meaningless("every pointer here is to a stack buffer, which no device watches")),
    ("llvm.load store", "invariantGroup syncscope access_groups alias_scopes noalias_scopes tbaa", Unsupported),
    ("llvm.load", "invariant dereferenceable", Unsupported),
];
