//! Builds the op that stands for a pure one whose meaning is not known.

use std::hash::{Hash, Hasher};

use loopcheck_ir::{Attr, Module, OpId, OpKind, OpState, PURE_OP, ValueId};
use rustc_hash::{FxHashMap, FxHasher};

use super::{Rewrite, SEGMENTS};

/// Hashes the attributes that may be part of what `op` means. A name with a dot is that of another dialect's note.
fn hash_attributes(module: &Module, op: OpId, ignored: &[String], hasher: &mut FxHasher) {
    let all = module.unknown_properties(op).iter().chain(module.attrs(op));
    let counts = |name: &str| !name.contains(['.', '<']) && name != SEGMENTS && !ignored.iter().any(|it| it == name);
    // Text is hashed, since types are hashed by their addresses, which would make each run another.
    let mut texts: Vec<_> = all.filter(|it| counts(it.name)).map(|it| (it.name, it.value.to_string())).collect();
    texts.sort_unstable();
    texts.hash(hasher);
}

impl Rewrite<'_> {
    /// The regions count as an attribute, and the values that they capture as operands.
    pub(super) fn pure(&mut self) -> Option<Vec<ValueId>> {
        let (op, mut operands, module) = (self.op, self.selected(), &*self.builder);
        let (mut hasher, mut numbers) = (FxHasher::default(), FxHashMap::default());
        module.walk(op, &mut |inner| {
            module.kind(inner).name().hash(&mut hasher);
            hash_attributes(module, inner, &self.description.ignore, &mut hasher);
            let blocks = module.regions(inner).iter().flat_map(|&region| module.blocks(region));
            for &value in blocks.flat_map(|&block| module.arguments(block)).chain(module.results(inner)) {
                module.type_of(value).to_string().hash(&mut hasher);
                numbers.insert(value, numbers.len());
            }
            for &value in module.operands(inner).iter().filter(|_| inner != op) {
                numbers.get(&value).hash(&mut hasher);
                operands.extend((!numbers.contains_key(&value)).then_some(value));
            }
        });
        if self.results.is_empty() || operands.iter().any(|&it| module.type_of(it).as_memref().is_some()) {
            return None;
        }
        let state = OpState::new(OpKind::from_name(PURE_OP)).attr("name", Attr::string(module.kind(op).name()));
        operands.extend(self.destinations()?);
        let state = state.attr("key", Attr::i64(hasher.finish() as i64)).operands(&operands).results(&self.results);
        let pure = self.builder.build(state);
        Some(self.builder.results(pure).to_vec())
    }
}
