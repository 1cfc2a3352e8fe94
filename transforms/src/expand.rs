//! Affine expressions as `arith` ops, computed as they are written.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::{AffineExpr, AffineOp, Builder, ValueId};

use crate::loops::Values;

pub fn expr(builder: &mut Builder, applied: Applied, written: &AffineExpr) -> ValueId {
    match written {
        AffineExpr::Const(constant) => builder.const_index(*constant),
        AffineExpr::Binary(op, sides) => {
            let [lhs, rhs] = [0, 1].map(|side| expr(builder, applied, &sides[side]));
            binary(builder, *op, lhs, rhs)
        }
        leaf => applied.operand(leaf).expect("a dimension or symbol"),
    }
}

/// One affine operator. A divisor is positive, and no step overflows where the result does not.
pub fn binary(builder: &mut Builder, op: AffineOp, lhs: ValueId, rhs: ValueId) -> ValueId {
    let wrong_side = match op {
        AffineOp::Add => return builder.binary(IntBinary::AddI, lhs, rhs),
        AffineOp::Mul => return builder.binary(IntBinary::MulI, lhs, rhs),
        AffineOp::CeilDiv => IntPredicate::Sgt,
        AffineOp::FloorDiv | AffineOp::Mod => IntPredicate::Slt,
    };
    // `divsi` rounds to zero; the sign of the remainder says when that is the wrong way.
    let remainder = builder.binary(IntBinary::RemSI, lhs, rhs);
    let zero = builder.const_index(0);
    let misrounded = builder.cmpi(wrong_side, remainder, zero);
    let (truncated, correction) = match op {
        AffineOp::Mod => (remainder, rhs),
        _ => (
            builder.binary(IntBinary::DivSI, lhs, rhs),
            builder.const_index(if op == AffineOp::CeilDiv { 1 } else { -1 }),
        ),
    };
    let corrected = builder.binary(IntBinary::AddI, truncated, correction);
    builder.select(misrounded, corrected, truncated)
}

pub fn results(builder: &mut Builder, applied: Applied) -> Values {
    applied.map.results.iter().map(|result| expr(builder, applied, result)).collect()
}

/// Combines `results`, which are some of those of `applied` and at least one, by `combiner`.
pub fn combined(builder: &mut Builder, combiner: IntBinary, applied: Applied, results: &[AffineExpr]) -> ValueId {
    let first = expr(builder, applied, &results[0]);
    results[1..].iter().fold(first, |so_far, result| {
        let next = expr(builder, applied, result);
        builder.binary(combiner, so_far, next)
    })
}
