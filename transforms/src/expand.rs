//! Expands affine expressions into `arith` ops. They are computed as written, without simplification.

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

/// Emits one affine operator. A divisor must be positive. No intermediate value overflows unless the result does.
pub fn binary(builder: &mut Builder, op: AffineOp, lhs: ValueId, rhs: ValueId) -> ValueId {
    let needs_correction_if = match op {
        AffineOp::Add => return builder.binary(IntBinary::AddI, lhs, rhs),
        AffineOp::Mul => return builder.binary(IntBinary::MulI, lhs, rhs),
        AffineOp::CeilDiv => IntPredicate::Sgt,
        AffineOp::FloorDiv | AffineOp::Mod => IntPredicate::Slt,
    };
    // `divsi` rounds towards zero. The sign of the remainder shows when the result needs a correction.
    let remainder = builder.binary(IntBinary::RemSI, lhs, rhs);
    let zero = builder.const_index(0);
    let needs_correction = builder.cmpi(needs_correction_if, remainder, zero);
    let (truncated, correction) = match op {
        AffineOp::Mod => (remainder, rhs),
        _ => (
            builder.binary(IntBinary::DivSI, lhs, rhs),
            builder.const_index(if op == AffineOp::CeilDiv { 1 } else { -1 }),
        ),
    };
    let corrected = builder.binary(IntBinary::AddI, truncated, correction);
    builder.select(needs_correction, corrected, truncated)
}

pub fn results(builder: &mut Builder, applied: Applied) -> Values {
    applied.map.results.iter().map(|result| expr(builder, applied, result)).collect()
}

/// Emits `results`, a non-empty subset of the results of `applied`, and folds them with `combiner`.
pub fn combined(builder: &mut Builder, combiner: IntBinary, applied: Applied, results: &[AffineExpr]) -> ValueId {
    let first = expr(builder, applied, &results[0]);
    results[1..].iter().fold(first, |so_far, result| {
        let next = expr(builder, applied, result);
        builder.binary(combiner, so_far, next)
    })
}
