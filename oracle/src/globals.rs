//! The globals of a module, and who can observe each.

use loopcheck_ir::{Attr, Module, OpId, OpKind, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::side::Side;

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub op: OpId,
    pub is_public: bool,
    pub is_mutable: bool,
    /// Whether some op may read it. A private global that none reads has no effect.
    pub is_read: bool,
}

/// By name.
pub(crate) type Globals = FxHashMap<String, Declared>;

/// A public, mutable global, which another module may have written before a call.
pub(crate) struct SharedGlobal {
    pub name: String,
    pub ty: Type,
    /// Whether it has no contents of its own.
    pub is_external: bool,
}

pub(crate) fn declared_in(module: &Module) -> Globals {
    let (mut globals, mut read) = (Globals::default(), FxHashSet::default());
    module.walk(module.root(), &mut |op| {
        if let (OpKind::MemRefGlobal | OpKind::LlvmGlobal, Some(name)) = (module.kind(op), module.symbol_name(op)) {
            let is_mutable = module.attr(op, "constant").is_none();
            globals.insert(name.into(), Declared { op, is_public: module.is_public(op), is_mutable, is_read: false });
        }
        read.extend(module.attr(op, "global_name").and_then(Attr::as_symbol).and_then(<[_]>::last));
        let is_store = matches!(module.kind(op), OpKind::MemRefStore | OpKind::AffineStore);
        // A store only reads its first operand, which is the value.
        for &operand in module.operands(op).iter().take(if is_store { 1 } else { usize::MAX }) {
            let getter = module.defining_op(operand).filter(|&it| module.kind(it) == OpKind::MemRefGetGlobal);
            read.extend(getter.and_then(|it| module.attr(it, "name")?.as_symbol()?.last()));
        }
    });
    for name in read {
        globals.get_mut(&**name).into_iter().for_each(|global| global.is_read = true);
    }
    globals
}

/// The names of the globals among `symbols`.
pub(crate) fn names_among<'m>(module: &'m Module, symbols: &[OpId]) -> impl Iterator<Item = &'m str> {
    symbols.iter().filter(|&&op| module.global_type(op).is_some()).filter_map(|&op| module.symbol_name(op))
}

/// The globals that a function of either side refers to, and that a caller can set on both. Each side comes with the
/// symbols that its function reaches.
pub(crate) fn shared_globals(source: (&Side, &[OpId]), target: (&Side, &[OpId])) -> Vec<SharedGlobal> {
    let mut names: Vec<&str> = names_among(source.0.module, source.1).collect();
    names.extend(names_among(target.0.module, target.1));
    names.sort_unstable();
    names.dedup();
    let (source, target) = (source.0, target.0);
    let shared = |name: &str| {
        let ours = source.globals().get(name).filter(|it| it.is_public && it.is_mutable)?;
        let ty = source.module.global_type(ours.op)?;
        // A pass that made it private, or gave it another layout, was told that it may.
        let is_kept = |theirs: &Declared| theirs.is_public && target.module.global_type(theirs.op) == Some(ty);
        let is_external = ["initial_value", "value"].iter().all(|name| source.module.attr(ours.op, name).is_none());
        target.globals().get(name).is_some_and(is_kept).then(|| SharedGlobal { name: name.into(), ty, is_external })
    };
    names.into_iter().filter_map(shared).collect()
}
