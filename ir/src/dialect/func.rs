//! A typed view of functions, look-ups by name, and builders for the `func` dialect.

use std::sync::Arc;

use crate::{Attr, BlockId, Builder, FunctionType, Module, OpId, OpKind, OpState, Type};

op_view! {
    /// `func.func`, `gpu.func` or `llvm.func`.
    Func: OpKind::Func | OpKind::GpuFunc | OpKind::LlvmFunc
}

impl Func {
    pub fn name(self, module: &Module) -> &str {
        module.symbol_name(self.0).expect("a function has a name")
    }

    pub fn signature(self, module: &Module) -> &Arc<FunctionType> {
        module.attr_or_property(self.0, "function_type").and_then(Attr::as_signature).expect("a function has a type")
    }

    /// `None` for a declaration.
    pub fn body(self, module: &Module) -> Option<BlockId> {
        module.entry_block(self.0, 0)
    }
}

impl Module {
    /// Every `func.func` and `llvm.func`, those of nested modules included, in the order of the text.
    pub fn functions(&self) -> Vec<Func> {
        fn collect(module: &Module, table: OpId, found: &mut Vec<Func>) {
            for op in module.entry_block(table, 0).into_iter().flat_map(|block| module.ops(block)) {
                match module.kind(op) {
                    OpKind::Func | OpKind::LlvmFunc => found.push(Func(op)),
                    OpKind::Module => collect(module, op, found),
                    _ => {}
                }
            }
        }
        let mut found = Vec::new();
        collect(self, self.root(), &mut found);
        found
    }

    /// The [functions](Self::functions) that have a body.
    pub fn defined_functions(&self) -> Vec<Func> {
        self.functions().into_iter().filter(|function| function.body(self).is_some()).collect()
    }

    /// The first function called `name`. For many look-ups use a [`SymbolTable`](crate::SymbolTable).
    pub fn function(&self, name: &str) -> Option<Func> {
        self.functions().into_iter().find(|function| function.name(self) == name)
    }
}

impl Builder<'_> {
    pub fn func(&mut self, name: &str, inputs: &[Type], results: &[Type]) -> Func {
        let body = self.region_with(inputs);
        let state = OpState::new(OpKind::Func).attr("function_type", Attr::signature(inputs, results));
        Func(self.build(state.attr("sym_name", Attr::string(name)).region(body)))
    }

    pub fn call(&mut self, callee: &str, arguments: &[crate::ValueId], results: &[Type]) -> OpId {
        self.build(OpState::new(OpKind::Call).attr("callee", Attr::symbol(callee)).operands(arguments).results(results))
    }
}
