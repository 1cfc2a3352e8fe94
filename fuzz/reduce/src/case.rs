//! The thing that is reduced.

use loopcheck_interp::{Argument, Execution, Input, Options, Program};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_ir::{Mapping, Module, OpKind, Point, ValueId};

/// A program with all that it takes to see it fail: the function, its input and the passes.
#[derive(Clone)]
pub struct TestCase {
    pub module: Module,
    /// `None` if nothing in the module runs, so that only the passes themselves can fail.
    pub entry: Option<Func>,
    pub input: Input,
    /// It is empty if what is tested has no passes, as a user's script has none.
    pub passes: Vec<PassSpec>,
}

impl TestCase {
    /// A test case with no entry and no passes yet.
    pub fn of(module: &Module) -> Self {
        Self { module: module.clone(), entry: None, input: Vec::new(), passes: Vec::new() }
    }

    pub fn run(&self, options: &Options) -> Option<Execution> {
        Some(Program::new(&self.module).run(self.entry?, &self.input, options))
    }

    pub(crate) fn entry_arguments(&self) -> &[ValueId] {
        self.entry.and_then(|entry| entry.body(&self.module)).map_or(&[], |body| self.module.arguments(body))
    }

    /// The input of `value`, if that is an argument of the entry function.
    pub(crate) fn input_of(&self, value: ValueId) -> Option<&Argument> {
        self.input.get(self.entry_arguments().iter().position(|&it| it == value)?)
    }

    /// Whether the program is nothing but functions and globals, so that it can stand in one module with others.
    pub fn can_share_a_module(&self) -> bool {
        let module = &self.module;
        let is_plain = |op| matches!(module.kind(op), OpKind::Func | OpKind::MemRefGlobal);
        module.attrs(module.root()).is_empty() && module.resources.is_none() && module.ops(module.top()).all(is_plain)
    }

    /// Frees the space of erased ops by copying the module. Every id changes.
    pub(crate) fn compact(&mut self) {
        let (old, mut module, mut mapping) = (&self.module, Module::new(), Mapping::default());
        let end = Point::End(module.top());
        let position = old.functions().iter().position(|&function| Some(function) == self.entry);
        let is_movable = |op| old.results(op).is_empty();
        if !old.ops(old.top()).all(is_movable) {
            return;
        }
        for op in old.ops(old.top()) {
            module.import_op(old, op, end, &mut mapping);
        }
        for attr in old.attrs(old.root()) {
            module.set_attr(module.root(), attr.name, attr.value.clone());
        }
        module.resources = old.resources.clone();
        self.entry = position.map(|position| module.functions()[position]);
        self.module = module;
    }
}
