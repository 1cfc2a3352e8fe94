//! Rules for the `vector` dialect.

mod lanes;
mod masks;
mod memory;
mod reductions;
mod transfers;

use loopcheck_ir::OpKind;

pub(super) use self::lanes::*;
pub(super) use self::masks::{create_mask, masked_by};
pub(super) use self::memory::{load, store};
pub(super) use self::reductions::{contract, fma, multi_reduction, outer_product, reduction, scan};
pub(super) use self::transfers::{transfer_read, transfer_write, update_through_transfers};
use crate::builder::Generator;

/// Any op that `vector.mask` can hold, with a mask.
pub(super) fn masked(g: &mut Generator, _: OpKind) -> Option<()> {
    use OpKind::*;
    let (kind, odds) = (
        g.pick(&[VectorTransferRead, VectorTransferWrite, VectorReduction, VectorMultiReduction, VectorContract]),
        g.odds,
    );
    g.odds.masked = 100;
    let outcome = g.apply(kind);
    g.odds = odds;
    outcome
}
