//! One side of a comparison: a module that is ready to run, and the pairing of its functions with the other side's.

use std::cell::OnceCell;

use loopcheck_interp::{Execution, Global, Input, Options, Parallelism, Program};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Module, OpId, SymbolTable, Type, same_op};
use rustc_hash::FxHashSet;

use crate::backend::{BackendError, Executor};
use crate::externals::Externals;

/// Hides the lifetime of a [`Program`]. That lifetime is invariant, so two sides that do not live equally long could
/// not otherwise have one type.
pub(crate) trait Runner {
    fn run(&self, function: Func, input: &Input, options: &Options) -> Execution;
    fn run_covering(&self, function: Func, input: &Input, options: &Options) -> Execution;
    fn run_on(
        &self,
        executor: &dyn Executor,
        function: Func,
        input: &Input,
        options: &Options,
    ) -> Result<Execution, BackendError>;
    fn parallelism(&self, function: Func) -> Parallelism;
    fn initial_global(&self, name: &str) -> Option<Global>;
}

impl Runner for Program<'_> {
    fn run(&self, function: Func, input: &Input, options: &Options) -> Execution {
        self.run(function, input, options)
    }

    fn run_on(
        &self,
        executor: &dyn Executor,
        function: Func,
        input: &Input,
        options: &Options,
    ) -> Result<Execution, BackendError> {
        executor.run(self, function, input, options)
    }

    fn run_covering(&self, function: Func, input: &Input, options: &Options) -> Execution {
        self.run_covering(function, input, options)
    }

    fn parallelism(&self, function: Func) -> Parallelism {
        self.parallelism(function)
    }

    fn initial_global(&self, name: &str) -> Option<Global> {
        self.initial_global(name)
    }
}

pub struct Side<'m> {
    pub(crate) module: &'m Module,
    program: OnceCell<Program<'m>>,
    symbols: OnceCell<SymbolTable<'m>>,
    externals: OnceCell<Externals>,
    /// For a source, the names of its ops that the tool has not registered. `None` if there is no tool to ask.
    pub(crate) unregistered: Option<FxHashSet<String>>,
}

impl<'m> Side<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            program: OnceCell::new(),
            symbols: OnceCell::new(),
            externals: OnceCell::new(),
            unregistered: None,
        }
    }

    pub(crate) fn program(&self) -> &dyn Runner {
        self.program.get_or_init(|| Program::new(self.module))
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

/// Whether values of the two lists of types can be compared. A tensor matches the memref that bufferization makes of it.
pub(crate) fn signatures_match(source: &[Type], target: &[Type]) -> bool {
    let matches = |(&source, &target): (&Type, &Type)| {
        let bufferized = source.as_tensor().is_some() && target.as_memref().is_some();
        source == target || bufferized && source.shape() == target.shape() && source.element() == target.element()
    };
    source.len() == target.len() && source.iter().zip(target).all(matches)
}
