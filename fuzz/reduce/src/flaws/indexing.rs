//! Counts the indexing maps of `linalg` ops under which shapes may not fit, although no run notices that.

use loopcheck_ir::{AffineExpr, AffineOp, Attr, DYNAMIC, OpId};

use super::linalg_operands;
use crate::TestCase;

/// Whether a tool's parser would drop a part of `expr`. What is left may be a plain loop, whose size must then match.
fn has_idle_term(expr: &AffineExpr) -> bool {
    expr.any(&mut |part| match part {
        AffineExpr::Binary(op, sides) => {
            sides.iter().any(|side| side.as_const() == Some(0) || side.as_const() == Some(1) && *op != AffineOp::Add)
        }
        _ => false,
    })
}

/// Counts subscripts with an idle term, and computed subscripts into a dynamic size of an input that is never read.
pub(super) fn unchecked_subscripts(TestCase { module, .. }: &TestCase, ops: &[OpId]) -> usize {
    let count = |&op: &OpId| {
        let maps = module.attr(op, "indexing_maps").and_then(Attr::as_array)?;
        let ((inputs, _), arguments) = (linalg_operands(module, op)?, module.arguments(module.entry_block(op, 0)?));
        let mut count = 0;
        for (position, (map, &operand)) in maps.iter().zip(module.operands(op)).enumerate() {
            let is_unread = position < inputs.len() && !module.is_used(*arguments.get(position)?);
            for (expr, &size) in map.as_map()?.results.iter().zip(module.type_of(operand).shape().unwrap_or_default()) {
                let is_computed = !matches!(expr, AffineExpr::Dim(_));
                count += usize::from(has_idle_term(expr) || is_unread && is_computed && size == DYNAMIC);
            }
        }
        Some(count)
    };
    ops.iter().filter_map(count).sum()
}
