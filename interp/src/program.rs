//! The entry point of the crate: a lowered module that can run on any backend.

use std::sync::OnceLock;

use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;
use rustc_hash::FxHashMap;

use crate::code::{Code, Function, Paths};
use crate::lower::{LoweringMode, lower};
use crate::machine::{Frame, Machine};
use crate::memory::{Checked, Conflict, Memory, Shared};
use crate::symbolic::{Terms, Trace, Tracer};
use crate::watch::{Watched, Watcher};
use crate::{Access, Argument, Device, Execution, Global, Options, Reach, Sites, Stop, Unsupported};

/// A module that has been lowered for running. The module must have passed the verifier.
pub struct Program<'m> {
    fast: Code<'m>,
    exact: OnceLock<Code<'m>>,
    covering: OnceLock<Code<'m>>,
    symbolic: OnceLock<Code<'m>>,
}

/// The kinds of parallel work in a function and its callees. They decide which other backends are worth running.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Parallelism {
    pub loops: bool,
    pub launches: bool,
}

fn start<'p, M: Memory>(code: &'p Code<'p>, function: Func, options: &'p Options, memory: M) -> Option<Machine<'p, M>> {
    Some(Machine::new(code, options, memory, Frame::new(code.function(function.0)?)))
}

impl<'m> Program<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self::with_paths(module, Paths::default())
    }

    pub fn with_paths(module: &'m Module, paths: Paths) -> Self {
        let (exact, covering, symbolic) = Default::default();
        Self { fast: lower(module, LoweringMode::Fast, paths), exact, covering, symbolic }
    }

    pub fn module(&self) -> &'m Module {
        self.fast.module
    }

    fn code(&self, options: &Options) -> &Code<'m> {
        if options.exact_floats {
            self.exact.get_or_init(|| lower(self.module(), LoweringMode::Exact, self.fast.paths))
        } else {
            &self.fast
        }
    }

    fn no_body(&self, function: Func) -> Execution {
        let what = Unsupported::Call(function.name(self.module()).into());
        Execution { stop: Some(Stop::Unsupported(what, self.module().location(function.0))), ..Execution::default() }
    }

    /// Runs the reference interpreter, which is sequential and makes every check.
    pub fn run(&self, function: Func, arguments: &[Argument], options: &Options) -> Execution {
        self.run_checked(self.code(options), function, arguments, options, 0)
    }

    /// As [`Self::run`], without exact floats, and fills [`Execution::reached`].
    pub fn run_covering(&self, function: Func, arguments: &[Argument], options: &Options) -> Execution {
        let code = self.covering.get_or_init(|| lower(self.module(), LoweringMode::Coverage, self.fast.paths));
        let options = Options { exact_floats: false, ..options.clone() };
        self.run_checked(code, function, arguments, &options, self.module().block_capacity())
    }

    /// Runs the reference interpreter on arguments and globals whose scalars may stand for `terms`, to which it adds.
    /// It fills [`Execution::reached`].
    pub fn run_symbolic(
        &self,
        function: Func,
        arguments: &[Argument],
        options: &Options,
        terms: &mut Terms,
    ) -> (Execution, Trace) {
        let code = self.symbolic.get_or_init(|| lower(self.module(), LoweringMode::Symbolic, Paths::Plain));
        let options = Options { exact_floats: false, ..options.clone() };
        let Some(mut machine) = start(code, function, &options, Checked::new()) else {
            return (self.no_body(function), Trace::default());
        };
        machine.progress.reached = vec![Reach::Never; self.module().block_capacity()];
        machine.progress.arithmetic.has_shadows = true;
        machine.progress.arithmetic.tracer = Some(Tracer::new(std::mem::replace(terms, Terms::new(0))));
        let (execution, trace) = (machine.call_entry(function, arguments), machine.progress.arithmetic.tracer);
        let (all, trace) = trace.expect("the tracer that was set").finish(execution.stop.as_ref());
        *terms = all;
        (execution, trace)
    }

    fn run_checked(
        &self,
        code: &Code<'m>,
        function: Func,
        arguments: &[Argument],
        options: &Options,
        covered_blocks: usize,
    ) -> Execution {
        let Some(mut machine) = start(code, function, options, Checked::new()) else { return self.no_body(function) };
        machine.progress.reached = vec![Reach::Never; covered_blocks];
        let execution = machine.call_entry(function, arguments);
        let Some(conflict) = machine.conflict else { return execution };
        drop(machine);
        let (mut report, _, found) = self.watch(function, arguments, options, Watched::Conflict(conflict));
        // A watched run takes no fast path to memory. The plain path may start more tasks, so its clock may differ.
        if let Some(found) = found.filter(|found| found.earlier != conflict.earlier) {
            report = self.watch(function, arguments, options, Watched::Conflict(found)).0;
        }
        Execution { reached: execution.reached, ..report }
    }

    fn watch(
        &self,
        function: Func,
        arguments: &[Argument],
        options: &Options,
        watched: Watched,
    ) -> (Execution, Box<Watcher>, Option<Conflict>) {
        let Some(mut machine) = start(self.code(options), function, options, Checked::new()) else {
            return (self.no_body(function), Watcher::new(watched), None);
        };
        machine.watcher = Some(Watcher::new(watched));
        let execution = machine.call_entry(function, arguments);
        (execution, machine.watcher.expect("the watcher that was set"), machine.conflict)
    }

    /// Runs the reference interpreter, and also returns its first `limit` loads and stores in order.
    pub fn accesses(
        &self,
        function: Func,
        arguments: &[Argument],
        options: &Options,
        limit: usize,
    ) -> (Execution, Vec<Access>, Sites) {
        let (execution, watcher, _) = self.watch(function, arguments, options, Watched::All(limit));
        (execution, watcher.accesses, watcher.sites)
    }

    /// Runs the reference interpreter. For each memref argument that it accessed, by position, gives whether each cell of
    /// the allocation was read.
    pub fn cells_read(&self, function: Func, arguments: &[Argument], options: &Options) -> FxHashMap<usize, Vec<bool>> {
        self.watch(function, arguments, options, Watched::ArgumentReads).1.cells_read
    }

    /// Runs the iterations of parallel loops, and the blocks of launches, on real threads. It does not detect races, so
    /// use it only on programs in which the reference found no UB. Reductions combine in the reference's order.
    pub fn run_parallel(&self, function: Func, arguments: &[Argument], options: &Options) -> Execution {
        let options = Options { exact_floats: false, ..options.clone() };
        let machine = start(&self.fast, function, &options, Shared::new());
        machine.map_or_else(|| self.no_body(function), |mut machine| machine.call_entry(function, arguments))
    }

    /// Runs host code here and hands each launch to `device`. What a launch may have written counts as
    /// defined afterwards, so compare only the cells that the reference found defined.
    pub fn run_on_device(
        &self,
        function: Func,
        arguments: &[Argument],
        options: &Options,
        device: &mut dyn Device,
    ) -> Execution {
        let options = Options { exact_floats: false, ..options.clone() };
        let Some(mut machine) = start(&self.fast, function, &options, Checked::new()) else {
            return self.no_body(function);
        };
        machine.device = Some(device);
        machine.call_entry(function, arguments)
    }

    pub fn parallelism(&self, function: Func) -> Parallelism {
        let mut found = Parallelism::default();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut next: Option<&Function> = self.fast.function(function.0);
        let mut pending = Vec::new();
        while let Some(function) = next {
            found.loops |= function.has_parallel_loop;
            found.launches |= function.has_launch;
            pending.extend(function.callees.iter().filter(|&&callee| seen.insert(callee)));
            next = pending.pop().map(|&callee: &u32| &self.fast.functions[callee as usize]);
        }
        found
    }

    /// What a global holds before anything writes it.
    pub fn initial_global(&self, name: &str) -> Option<Global> {
        let (module, globals) = (self.module(), &self.fast.globals);
        let at_top = self.fast.symbols.get(module.root(), name).filter(|&op| globals.contains(&op));
        let op = at_top.or_else(|| globals.iter().copied().find(|&op| module.symbol_name(op) == Some(name)))?;
        let (options, nothing) = (Options::default(), Function::default());
        Machine::new(&self.fast, &options, Checked::new(), Frame::new(&nothing)).global_contents(op).ok()
    }
}
