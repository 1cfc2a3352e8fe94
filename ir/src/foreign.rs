//! Reads and renames ops of dialects that loopcheck does not know.

use crate::dialect::func::Func;
use crate::lowered_kernels::holds_kernels;
use crate::op::PROPERTIES;
use crate::{Attr, Module, OpId, OpKind, OpState, ops};

/// An op whose results depend only on its operands and on the integer in its attribute `key`. Its attribute `name` is
/// that of the op which it stands for.
pub const PURE_OP: &str = "loopcheck.pure";

/// The attribute that says what is wrong if an `llvm.intr.assume` of loopcheck's own does not hold.
pub const ASSUMPTION_MESSAGE: &str = "loopcheck.message";

impl Module {
    /// An attribute of `op`, or a property that only the op's own dialect knows.
    pub fn attr_or_property(&self, op: OpId, name: &str) -> Option<&Attr> {
        let property = || self.unknown_properties(op).iter().find(|it| it.name == name).map(|it| &it.value);
        self.attr(op, name).or_else(property)
    }

    /// Whether `op` is of an unknown kind, and has a name, a function type and one region. A transform script is none,
    /// and neither is the SPIR-V of a kernel, which runs when the kernel is launched.
    pub fn is_foreign_function(&self, op: OpId) -> bool {
        matches!(self.kind(op), OpKind::Other(name) if !name.starts_with("transform."))
            && self.regions(op).len() == 1
            && !self.parent_op(op).is_some_and(|parent| holds_kernels(self, parent))
            && self.symbol_name(op).is_some()
            && self.attr_or_property(op, "function_type").and_then(Attr::as_signature).is_some_and(|signature| {
                self.entry_block(op, 0).is_none_or(|body| self.types_of(self.arguments(body))[..] == signature.inputs)
            })
    }

    /// As [`Self::defined_functions`], with the foreign ones, and with those inside ops of unknown kinds.
    pub fn all_defined_functions(&self) -> Vec<Func> {
        fn collect(module: &Module, outer: OpId, found: &mut Vec<Func>) {
            for op in module.entry_block(outer, 0).into_iter().flat_map(|block| module.ops(block)) {
                match module.kind(op) {
                    OpKind::Func | OpKind::LlvmFunc => found.push(Func(op)),
                    OpKind::Other(_) if module.is_foreign_function(op) => found.push(Func(op)),
                    OpKind::Module | OpKind::Other(_) => collect(module, op, found),
                    _ => {}
                }
            }
        }
        let mut found = Vec::new();
        collect(self, self.root(), &mut found);
        found.retain(|function| function.body(self).is_some());
        found
    }

    /// Removes an attribute or a property.
    pub fn remove_attr_or_property(&mut self, op: OpId, name: &str) {
        self.remove_attr(op, name);
        if self.attr_or_property(op, name).is_some() {
            let rest = self.unknown_properties(op).iter().filter(|it| it.name != name).cloned().collect();
            self.set_attr(op, PROPERTIES, Attr::Dict(rest));
        }
    }

    /// Gives `op` a known `kind`, as if it had been parsed under that name without the properties that `is_ignored`.
    pub fn rename_op(&mut self, op: OpId, kind: OpKind, is_ignored: impl Fn(&str) -> bool) {
        let mut state = OpState::new(kind).operands(self.operands(op)).results(&self.types_of(self.results(op)));
        let is_overridden = |name| self.attr(op, name).is_some();
        let properties =
            self.unknown_properties(op).iter().filter(|it| !is_ignored(it.name) && !is_overridden(it.name));
        state.attrs.extend(properties.cloned());
        let count = state.attrs.len();
        state.attrs.extend(self.attrs(op).iter().filter(|it| it.name != PROPERTIES).cloned());
        state.regions.extend_from_slice(self.regions(op));
        if let Some(spec) = ops::of(kind) {
            spec.set_aside_unknown(&mut state, count);
            spec.complete(self, &mut state);
        }
        self.attrs(op).to_vec().into_iter().for_each(|attr| self.remove_attr(op, attr.name));
        state.attrs.into_iter().for_each(|attr| self.set_attr(op, attr.name, attr.value));
        self.set_kind(op, kind);
    }
}
