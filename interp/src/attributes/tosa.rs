//! The attributes of the `tosa` dialect, and what the interpreter does about them.

use super::Treatment::Read;
use super::table::Row;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("tosa.reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum", "axis", Read),
    ("tosa.reduce_max reduce_min", "nan_mode", Read),
];
