//! Rules for the `linalg` dialect.

mod generic;
mod named;
mod pack;
mod simple;
mod space;

pub(super) use self::generic::{generic, update};
pub(super) use self::named::named;
pub(super) use self::pack::pack;
pub(super) use self::simple::{filled_empty, map, rearrange, reduce, softmax};
