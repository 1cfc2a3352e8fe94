//! Which ops of a program a pass has changed.
//!
//! The ops of source and target cannot be paired, so they are counted. An op is changed if the target has fewer ops
//! with its kind, attributes and types than the source. If that finds nothing, the pass has only moved or added ops,
//! and an op is changed if the target has another number of them at its depth.

use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Module, OpId, OpKind, same_head, same_op};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Changes {
    /// Whether the two programs differ at all.
    pub is_any: bool,
    /// The ops of the source, by kind.
    source: FxHashMap<OpKind, Vec<OpId>>,
    changed: FxHashSet<OpId>,
}

/// Terminators and symbols are left out, since they change along with the ops around and in them.
fn by_kind(module: &Module) -> FxHashMap<OpKind, Vec<OpId>> {
    let mut ops = FxHashMap::<_, Vec<_>>::default();
    let is_part = |&op: &OpId| {
        let kind = module.kind(op);
        module.symbol_name(op).is_none() && (!kind.is_terminator() || !module.successors(op).is_empty())
    };
    program_ops(module).into_iter().filter(is_part).for_each(|op| ops.entry(module.kind(op)).or_default().push(op));
    ops
}

/// Whether each top-level symbol of `source` is in `target` as it was.
pub(crate) fn is_same_program(source: &Module, target: &Module) -> bool {
    source.ops(source.top()).filter(|&op| source.symbol_name(op).is_some()).all(|op| {
        let theirs = target.ops(target.top()).find(|&theirs| target.symbol_name(theirs) == source.symbol_name(op));
        theirs.is_some_and(|theirs| same_op(source, op, target, theirs))
    })
}

impl Changes {
    /// Each module must hold only one program.
    pub fn between(source: &Module, target: &Module) -> Self {
        let mut changes =
            Self { is_any: !is_same_program(source, target), source: by_kind(source), changed: <_>::default() };
        if changes.is_any {
            let theirs = by_kind(target);
            let is_like = |op, module: &Module, other| same_head(source, op, module, other);
            changes.find((source, target), &theirs, is_like, |before, after| after < before);
            if changes.changed.is_empty() {
                let is_like = |op, module: &Module, other| {
                    source.ancestors(op).count() == module.ancestors(other).count() && is_like(op, module, other)
                };
                changes.find((source, target), &theirs, is_like, |before, after| after != before);
            }
        }
        changes
    }

    fn find(
        &mut self,
        (source, target): (&Module, &Module),
        theirs: &FxHashMap<OpKind, Vec<OpId>>,
        is_like: impl Fn(OpId, &Module, OpId) -> bool,
        is_change: fn(usize, usize) -> bool,
    ) {
        for (kind, ops) in &self.source {
            let mut rest = ops.clone();
            while let Some(op) = rest.pop() {
                let mut alike: Vec<_> = rest.extract_if(.., |other| is_like(op, source, *other)).collect();
                alike.push(op);
                let after = theirs.get(kind).into_iter().flatten().filter(|&&other| is_like(op, target, other)).count();
                self.changed.extend(alike.iter().filter(|_| is_change(alike.len(), after)));
            }
        }
    }

    /// Whether `op` of the source, or one that cannot be told from it, is changed.
    pub fn includes(&self, op: OpId) -> bool {
        self.changed.contains(&op)
    }

    /// Each kind of op in the source, and whether one is changed.
    pub fn kinds(&self) -> Vec<(OpKind, bool)> {
        self.source.iter().map(|(&kind, ops)| (kind, ops.iter().any(|&op| self.includes(op)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use loopcheck_ir::parse;

    use super::*;

    fn changed(target: &str) -> Vec<&'static str> {
        let program = |body: &str| parse(&format!("func.func @f(%x: f32, %c: i1) {{ {body}\n return }}")).unwrap();
        let source = program("scf.if %c { %a = math.exp %x : f32\n %b = arith.negf %x : f32 }");
        let kinds = Changes::between(&source, &program(target)).kinds();
        kinds.into_iter().filter(|it| it.1).map(|it| it.0.name()).collect()
    }

    #[test]
    fn a_replaced_op_is_changed_and_one_that_is_added_beside_it_is_not() {
        assert_eq!(changed("scf.if %c { %a = arith.negf %x : f32\n %b = arith.negf %x : f32 }"), ["math.exp"]);
    }

    #[test]
    fn a_hoisted_op_is_changed() {
        assert_eq!(changed("%b = arith.negf %x : f32\n scf.if %c { %a = math.exp %x : f32 }"), ["arith.negf"]);
    }
}
