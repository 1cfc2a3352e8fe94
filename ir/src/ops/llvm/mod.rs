//! Syntax and verifier rules for the `llvm` dialect.

use super::Row;

pub(super) fn rows() -> Vec<Row> {
    Vec::new()
}
