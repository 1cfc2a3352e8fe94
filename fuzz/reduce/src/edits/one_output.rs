//! The edit that cuts a program down to the slice of one output.

use super::cleanup::has_uses;
use super::{Edit, Edits, signature};
use crate::slice::{Observed, slice};

pub(crate) fn keep_only(observed: Observed) -> Edit {
    let mut edits = Edits::default();
    edits.add(observed.clone(), move |case| {
        let (entry, module) = (case.entry?, &mut case.module);
        let kept = slice(module, entry, &observed);
        for position in (0..entry.signature(module).results.len()).rev() {
            if observed != Observed::Result(position) {
                signature::drop_result(module, entry, position)?;
            }
        }
        // An op in a terminator, or in a region that is not a plain block of statements, is part of that op.
        let is_statement = |op| {
            let is_plain = |outer| outer == entry.0 || module.kind(outer).effects() == loopcheck_ir::Effects::Nested;
            op != entry.0 && !module.kind(op).is_terminator() && module.ancestors(op).all(is_plain)
        };
        for op in module.find_all(entry.0, |op| is_statement(op) && !kept.contains(&op)).into_iter().rev() {
            if !has_uses(module, op) {
                module.erase(op);
            }
        }
        Some(())
    });
    edits.0.remove(0)
}
