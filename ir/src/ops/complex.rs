//! Syntax and verifier rules for the `complex` dialect.

use super::Row;

pub(super) fn rows() -> Vec<Row> {
    Vec::new()
}
