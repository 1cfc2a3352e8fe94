//! Resolves `@name` references. Only `builtin.module` and `gpu.module` count as symbol tables.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Module, OpId, OpKind};

/// The symbols of a module and of the modules nested in it.
pub struct SymbolTable<'m> {
    module: &'m Module,
    symbols: FxHashMap<(OpId, &'m str), OpId>,
}

fn is_table(module: &Module, op: OpId) -> bool {
    matches!(module.kind(op), OpKind::Module | OpKind::GpuModule)
}

impl<'m> SymbolTable<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut symbols = FxHashMap::default();
        let mut tables = vec![module.root()];
        while let Some(table) = tables.pop() {
            for op in module.entry_block(table, 0).into_iter().flat_map(|block| module.ops(block)) {
                if let Some(name) = module.symbol_name(op) {
                    symbols.entry((table, name)).or_insert(op);
                }
                tables.extend(is_table(module, op).then_some(op));
            }
        }
        Self { module, symbols }
    }

    /// The symbol called `name` that is directly inside the module op `table`.
    pub fn get(&self, table: OpId, name: &str) -> Option<OpId> {
        self.symbols.get(&(table, name)).copied()
    }

    /// Resolves `path`, starting from the innermost module that contains `user`.
    pub fn resolve(&self, user: OpId, path: &[Arc<str>]) -> Option<OpId> {
        let table = self.module.ancestors(user).find(|&op| is_table(self.module, op))?;
        path.iter().try_fold(table, |table, name| self.get(table, name))
    }

    /// Resolves the symbol reference in the attribute `name` of `user`.
    pub fn resolve_attr(&self, user: OpId, name: &str) -> Option<OpId> {
        self.resolve(user, self.module.attr(user, name)?.as_symbol()?)
    }
}
