//! Rules for the `linalg` dialect.

mod generic;
mod named;
mod simple;
mod space;

pub(super) use self::generic::{generic, update};
pub(super) use self::named::named;
pub(super) use self::simple::{filled_empty, map, rearrange, reduce};

#[allow(non_upper_case_globals)]
pub(super) const pack: crate::builder::Rule = |_, _| None;

#[allow(non_upper_case_globals)]
pub(super) const softmax: crate::builder::Rule = |_, _| None;
