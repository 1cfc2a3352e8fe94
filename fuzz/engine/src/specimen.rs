//! A program with all that it takes to see it fail: the function, its input and the passes.

use loopcheck_interp::{Execution, Options, Program};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Mapping, Module, OpId, OpKind, Point, PrintOptions, SymbolTable, print, print_op};
use loopcheck_oracle::{Input, Subject};

use crate::generate::Profile;

#[derive(Clone)]
pub(crate) struct Specimen {
    pub module: Module,
    /// `None` if nothing in the module runs, so that only the passes themselves can fail.
    pub entry: Option<Func>,
    pub input: Input,
    /// `None` if a closure or a script of the user's tests the program.
    pub subject: Option<Subject>,
}

/// Whether `op` is, or holds, a transform-dialect script.
pub(crate) fn is_script(module: &Module, op: OpId) -> bool {
    module.kind(op).name().starts_with("transform.")
        || op != module.root() && module.attr(op, "transform.with_named_sequence").is_some()
}

/// Visits the ops of the program itself, outer ones first: not the root, and no script.
pub(crate) fn walk_program(module: &Module, visit: &mut impl FnMut(OpId)) {
    module.ops(module.top()).filter(|&op| !is_script(module, op)).for_each(|op| module.walk(op, visit));
}

pub(crate) fn program_ops(module: &Module) -> Vec<OpId> {
    let mut ops = Vec::new();
    walk_program(module, &mut |op| ops.push(op));
    ops
}

/// The ops in a program, without functions, globals and terminators.
pub(crate) fn size_of(module: &Module) -> u64 {
    let (top, mut size) = (Some(module.top()), 0);
    walk_program(module, &mut |op| {
        size += u64::from(!module.kind(op).is_terminator() && module.parent_block(op) != top)
    });
    size
}

/// The top-level ops with no module around them, so that such texts can be joined.
pub(crate) fn bare_text(module: &Module, options: &PrintOptions) -> String {
    module.ops(module.top()).map(|op| print_op(module, op, options)).collect()
}

/// Renames top-level symbols, and the references to them.
pub(crate) fn rename_symbols(module: &mut Module, new_name: impl Fn(&str) -> Option<String>) {
    for op in program_ops(module) {
        let is_top = module.parent_block(op) == Some(module.top());
        for attr in module.attrs(op).to_vec() {
            let renamed = match &attr.value {
                Attr::String(name) if is_top && attr.name == "sym_name" => new_name(name).map(|it| Attr::string(&it)),
                Attr::Symbol(path) if path.len() == 1 => new_name(&path[0]).map(|it| Attr::symbol(&it)),
                _ => None,
            };
            renamed.into_iter().for_each(|value| module.set_attr(op, attr.name, value));
        }
    }
}

/// A function and the symbols that it leads to, as a module of their own.
pub(crate) fn extract(from: &Module, function: &str) -> Module {
    extract_with(from, &SymbolTable::new(from), function)
}

/// As [`extract`], for taking many functions out of one module.
pub(crate) fn extract_with(from: &Module, symbols: &SymbolTable, function: &str) -> Module {
    let mut module = Module::new();
    let mut wanted = Vec::from_iter(symbols.get(from.root(), function));
    let mut next = 0;
    while let Some(&op) = wanted.get(next) {
        from.walk(op, &mut |user| {
            let values =
                from.attrs(user).iter().flat_map(|it| it.value.as_array().unwrap_or(std::slice::from_ref(&it.value)));
            for named in values.filter_map(Attr::as_symbol).filter_map(|path| symbols.get(from.root(), &path[0])) {
                wanted.extend((!wanted.contains(&named)).then_some(named));
            }
        });
        module.import_op(from, op, Point::End(module.top()), &mut Mapping::default());
        next += 1;
    }
    module
}

impl Specimen {
    /// With no entry and no subject yet.
    pub fn of(module: &Module) -> Self {
        Self { module: module.clone(), entry: None, input: Vec::new(), subject: None }
    }

    pub fn print_options(&self) -> PrintOptions {
        self.subject.as_ref().map(Subject::print_options).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        print(&self.module, &self.print_options())
    }

    pub fn run(&self, options: &Options) -> Option<Execution> {
        Some(Program::new(&self.module).run(self.entry?, &self.input, options))
    }

    /// Whether the program is nothing but functions and globals, which can share a module with others.
    pub fn is_plain(&self) -> bool {
        let module = &self.module;
        let is_plain = |op| matches!(module.kind(op), OpKind::Func | OpKind::MemRefGlobal);
        module.attrs(module.root()).is_empty() && module.resources.is_none() && module.ops(module.top()).all(is_plain)
    }

    /// The name of the last pass.
    pub fn pass_name(&self) -> String {
        let steps = self.subject.as_ref().map(Subject::steps).unwrap_or_default();
        let scripts = self.module.ops(self.module.top()).filter(|&op| is_script(&self.module, op));
        let script: String = scripts.map(|op| print_op(&self.module, op, &PrintOptions::default())).collect();
        pass_name(steps.last().map_or("", |step| &step.name), &script)
    }

    /// Drops what erased ops still take up in the module. Every id changes.
    pub fn compact(&mut self) {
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

/// What findings call the pass `name`. If it runs `script`, that is the op which the script tests.
pub(crate) fn pass_name(name: &str, script: &str) -> String {
    let words = script.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
    let mut words = words.filter(|_| name == "transform-interpreter");
    words.rfind(|word| Profile::all().any(|profile| profile.drives == Some(word))).unwrap_or(name).into()
}
