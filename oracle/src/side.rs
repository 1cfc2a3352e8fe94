//! One side of a comparison: a module that is ready to run, and the pairing of its functions with the other side's.

use std::sync::{Arc, OnceLock};

use loopcheck_dialects::Dialects;
use loopcheck_interp::symbolic::{Terms, Trace};
use loopcheck_interp::{Execution, Global, GlobalValues, Input, Options, Parallelism, Program, expected_alignment};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::lowered_kernels::{lowered_kernel, lowered_module};
use loopcheck_ir::{Attr, Module, OpId, OpKind, SymbolTable, Type, same_op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::backend::{BackendError, Executor, ParallelWork};
use crate::externals::Externals;
use crate::globals::{self, Declared, Globals};

/// Hides the lifetime of a [`Side`]. That lifetime is invariant, so two sides that do not live equally long could not
/// otherwise have one type.
pub(crate) trait Runner: Sync {
    fn run(&self, function: Func, input: &Input, options: &Options) -> Execution;
    fn run_covering(&self, function: Func, input: &Input, options: &Options) -> Execution;
    fn run_symbolic(&self, function: Func, input: &Input, options: &Options, terms: &mut Terms) -> (Execution, Trace);
    fn run_on(
        &self,
        executor: &dyn Executor,
        function: Func,
        input: &Input,
        options: &Options,
    ) -> Result<Execution, BackendError>;
    fn cells_read(&self, function: Func, input: &Input, options: &Options) -> FxHashMap<usize, Vec<bool>>;
    fn parallelism(&self, function: Func) -> ParallelWork;
    fn initial_global(&self, name: &str) -> Option<Global>;
    fn declared_global(&self, name: &str) -> Option<Declared>;
    fn has_symbol(&self, name: &str) -> bool;
}

impl Runner for Side<'_> {
    fn run(&self, function: Func, input: &Input, options: &Options) -> Execution {
        self.lowered().run(function, input, options)
    }

    fn run_on(
        &self,
        executor: &dyn Executor,
        function: Func,
        input: &Input,
        options: &Options,
    ) -> Result<Execution, BackendError> {
        executor.run(self.lowered(), function, input, options)
    }

    fn run_covering(&self, function: Func, input: &Input, options: &Options) -> Execution {
        self.lowered().run_covering(function, input, options)
    }

    fn run_symbolic(&self, function: Func, input: &Input, options: &Options, terms: &mut Terms) -> (Execution, Trace) {
        self.lowered().run_symbolic(function, input, options, terms)
    }

    fn cells_read(&self, function: Func, input: &Input, options: &Options) -> FxHashMap<usize, Vec<bool>> {
        self.lowered().cells_read(function, input, options)
    }

    fn parallelism(&self, function: Func) -> ParallelWork {
        let Parallelism { loops, launches } = self.lowered().parallelism(function);
        let is_lowered = |op| Func::of(self.module, op).is_some() && lowered_kernel(self.module, op).is_some();
        let lowered_kernels = launches && self.reachable_symbols(function.0).into_iter().any(is_lowered);
        ParallelWork { loops, launches, lowered_kernels }
    }

    fn initial_global(&self, name: &str) -> Option<Global> {
        self.lowered().initial_global(name)
    }

    fn declared_global(&self, name: &str) -> Option<Declared> {
        self.globals().get(name).copied()
    }

    fn has_symbol(&self, name: &str) -> bool {
        self.globals().contains_key(name) || self.symbols().get(self.module.root(), name).is_some()
    }
}

/// A function of one side, ready to run.
#[derive(Clone)]
pub(crate) struct Entry<'a> {
    pub module: &'a Module,
    pub program: &'a dyn Runner,
    pub function: Func,
    /// The globals that hold other contents than they declare when the function is called.
    pub globals: Option<Arc<GlobalValues>>,
}

impl<'a> Entry<'a> {
    pub fn new(side: &'a Side, function: Func) -> Self {
        Self { module: side.module, program: side, function, globals: None }
    }

    pub fn options(&self, options: &Options) -> Options {
        Options { globals: self.globals.clone(), ..options.clone() }
    }

    pub fn run(&self, input: &Input, options: &Options) -> Execution {
        self.program.run(self.function, input, &self.options(options))
    }

    /// What a global holds when the function is called.
    pub fn initial_global(&self, name: &str) -> Option<Global> {
        let given = self.globals.as_ref().and_then(|globals| globals.get(name));
        given.cloned().or_else(|| self.program.initial_global(name))
    }
}

pub struct Side<'m> {
    pub(crate) module: &'m Module,
    program: OnceLock<Program<'m>>,
    symbols: OnceLock<SymbolTable<'m>>,
    externals: OnceLock<Externals>,
    globals: OnceLock<Globals>,
    alignment: OnceLock<u64>,
    depends_on_vscale: OnceLock<bool>,
    has_unreadable: OnceLock<bool>,
    is_foreign: OnceLock<bool>,
    /// Whether the descriptions of other dialects have been applied to both sides already.
    pub(crate) is_described: bool,
    /// For a source, the names of its ops that the tool has not registered. `None` if there is no tool to ask.
    pub(crate) unregistered: Option<FxHashSet<String>>,
    /// For a target, the function that was added to give it the signature of the source.
    pub(crate) adapter: Option<Func>,
}

impl<'m> Side<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            program: OnceLock::new(),
            has_unreadable: OnceLock::new(),
            is_foreign: OnceLock::new(),
            is_described: false,
            symbols: OnceLock::new(),
            externals: OnceLock::new(),
            globals: OnceLock::new(),
            alignment: OnceLock::new(),
            depends_on_vscale: OnceLock::new(),
            unregistered: None,
            adapter: None,
        }
    }

    pub(crate) fn described(module: &'m Module) -> Self {
        Self { is_described: true, ..Self::new(module) }
    }

    pub(crate) fn is_foreign(&self, dialects: &Dialects) -> bool {
        *self.is_foreign.get_or_init(|| dialects.apply_to(self.module))
    }

    fn lowered(&self) -> &Program<'m> {
        self.program.get_or_init(|| Program::new(self.module))
    }

    pub(crate) fn globals(&self) -> &Globals {
        self.globals.get_or_init(|| globals::declared_in(self.module))
    }

    pub(crate) fn expected_alignment(&self) -> u64 {
        *self.alignment.get_or_init(|| expected_alignment(self.module))
    }

    /// Whether `function`, or anything that it refers to, depends on `vscale`.
    pub(crate) fn is_scalable(&self, function: Func) -> bool {
        let depends = |op| self.module.depends_on_vscale(op);
        *self.depends_on_vscale.get_or_init(|| depends(self.module.root()))
            && self.reachable_symbols(function.0).into_iter().any(depends)
    }

    pub(crate) fn externals(&self) -> &Externals {
        self.externals.get_or_init(|| Externals::of(self.module))
    }

    fn symbols(&self) -> &SymbolTable<'m> {
        self.symbols.get_or_init(|| SymbolTable::new(self.module))
    }

    /// The function of this side that corresponds to `function` of `other`.
    pub(crate) fn counterpart(&self, other: &Side, function: Func) -> Option<Func> {
        let (module, name) = (self.module, function.name(other.module));
        let is_it =
            |op| Func::of(module, op).filter(|found| found.name(module) == name && found.body(module).is_some());
        if other.module.parent_op(function.0) == Some(other.module.root()) {
            let first = module.first_op(module.top()).and_then(is_it);
            if let Some(found) = first.or_else(|| self.symbols().get(module.root(), name).and_then(is_it)) {
                return Some(found);
            }
        }
        // Nested modules need not have names, so functions of one name in them are paired in the order of the text.
        let same_named = |module: &Module| {
            module.functions().into_iter().filter(|found| found.name(module) == name).collect::<Vec<_>>()
        };
        let (theirs, ours) = (same_named(other.module), same_named(module));
        let position = theirs.iter().position(|&found| found == function).filter(|_| theirs.len() == ours.len())?;
        is_it(ours[position].0)
    }

    /// Whether `op` equals `theirs` of `other`, and so does each symbol that they refer to, directly or indirectly.
    pub(crate) fn is_same(&self, op: OpId, other: &Side, theirs: OpId) -> bool {
        if !same_op(self.module, op, other.module, theirs) {
            return false;
        }
        let mut seen = FxHashSet::default();
        let mut pending = vec![(op, theirs)];
        while let Some((op, theirs)) = pending.pop() {
            let (ours, theirs) = (self.referred_to(op), other.referred_to(theirs));
            if ours.len() != theirs.len() {
                return false;
            }
            for (op, theirs) in ours.into_iter().zip(theirs).filter(|&(op, _)| seen.insert(op)) {
                if !same_op(self.module, op, other.module, theirs) {
                    return false;
                }
                pending.push((op, theirs));
            }
        }
        true
    }

    /// `op`, and every symbol that it refers to, directly or indirectly.
    pub(crate) fn reachable_symbols(&self, op: OpId) -> Vec<OpId> {
        let (mut found, mut seen, mut next) = (vec![op], FxHashSet::from_iter([op]), 0);
        while let Some(&op) = found.get(next) {
            found.extend(self.referred_to(op).into_iter().filter(|&symbol| seen.insert(symbol)));
            next += 1;
        }
        found
    }

    /// A copy of the module, with the same ids, in which `function` can run. A module may hold a whole batch of programs,
    /// so other functions are left out, unless they may take part in a sequence of calls.
    pub(crate) fn module_for(&self, function: Func) -> Module {
        let (mut module, needed) = (self.module.clone(), FxHashSet::from_iter(self.reachable_symbols(function.0)));
        let has_state = self.globals().values().any(|it| it.is_mutable && !it.is_public && needed.contains(&it.op));
        let is_unrelated =
            |it: &Func| !needed.contains(&it.0) && self.module.parent_block(it.0) == Some(self.module.top());
        if !has_state && self.module.parent_block(function.0) == Some(self.module.top()) {
            self.module.defined_functions().into_iter().filter(is_unrelated).for_each(|it| module.erase(it.0));
            let is_launched = |outer: OpId| needed.iter().any(|&op| self.module.parent_op(op) == Some(outer));
            let kernels = self.module.ops(self.module.top()).filter(|&op| self.module.kind(op) == OpKind::GpuModule);
            for unused in kernels.filter(|&op| !is_launched(op)) {
                lowered_module(self.module, unused).into_iter().chain([unused]).for_each(|op| module.erase(op));
            }
        }
        module
    }

    /// Why `function`, or one that it may call, could not be read.
    pub(crate) fn why_unreadable(&self, function: Func) -> Option<loopcheck_driver::ToolFailure> {
        self.has_unreadable.get_or_init(|| self.module.why_unreadable(self.module.root()).is_some()).then_some(())?;
        let reason = self.reachable_symbols(function.0).into_iter().find_map(|op| self.module.why_unreadable(op))?;
        Some(loopcheck_driver::ToolFailure::UnknownSyntax(reason.into()))
    }

    fn referred_to(&self, op: OpId) -> Vec<OpId> {
        let mut found = Vec::new();
        self.module.walk(op, &mut |user| {
            for attr in self.module.attrs(user) {
                let list = attr.value.as_array().unwrap_or(std::slice::from_ref(&attr.value));
                found.extend(list.iter().filter_map(Attr::as_symbol).filter_map(|it| self.symbols().resolve(user, it)));
            }
        });
        found
    }
}

/// Whether the two functions can run on the same inputs, and their results can be compared.
pub(crate) fn is_comparable(source: &Side, function: Func, target: &Side, transformed: Func) -> bool {
    let (before, after) = (function.signature(source.module), transformed.signature(target.module));
    signatures_match(&before.inputs, &after.inputs) && signatures_match(&before.results, &after.results)
}

/// Whether values of the two lists of types can be compared. A tensor matches the memref that bufferization makes of it.
pub(crate) fn signatures_match(source: &[Type], target: &[Type]) -> bool {
    let matches = |(&source, &target): (&Type, &Type)| {
        let bufferized = source.as_tensor().is_some() && target.as_memref().is_some();
        source == target || bufferized && source.shape() == target.shape() && source.element() == target.element()
    };
    source.len() == target.len() && source.iter().zip(target).all(matches)
}
