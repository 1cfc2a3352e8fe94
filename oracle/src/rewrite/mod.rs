//! Finds the one rewrite of a tool that breaks a program.
//!
//! The tool is stopped after ever other numbers of tries of a pattern, until two neighbouring numbers give a right and
//! a wrong program. That cannot tell folders apart, and a dialect conversion that is cut short fails as a whole. In
//! both cases the search is instead over the ops that the tool is allowed to see.
//!
//! A rewrite is named only if the program before it was judged to be right.

mod hide;

use loopcheck_driver::Tool;
use loopcheck_interp::Input;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::pipeline::{PassOption, PassSpec};
use loopcheck_ir::program::{extract_function, is_script};
use loopcheck_ir::{Module, print, print_op_readable, verify};
use serde::{Deserialize, Serialize};

use self::hide::{Hiding, can_hide};
use crate::{Class, Inputs, Oracle, Outcome, Side, Verdict};

const CANONICALIZE: &str = "canonicalize";

/// The code of a tool that makes one rewrite. Findings store it, so its names must not change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rewriter {
    /// `name` is the C++ class as the tool logs it, and is empty for a pattern that is a function.
    Pattern {
        name: String,
        op: String,
    },
    Folder {
        op: String,
    },
}

impl Rewriter {
    pub fn pattern_name(&self) -> Option<&str> {
        if let Self::Pattern { name, .. } = self { Some(name.as_str()).filter(|it| !it.is_empty()) } else { None }
    }

    /// What names the source code of the rewrite. That is a pattern's class, whatever its template arguments and its op.
    pub fn code(&self) -> String {
        match (self, self.pattern_name()) {
            (_, Some(name)) => name.split('<').next().unwrap_or(name).into(),
            (Self::Pattern { op, .. }, None) => format!("pattern {op}"),
            (Self::Folder { op }, None) => format!("folder {op}"),
        }
    }

    pub fn op(&self) -> &str {
        let (Self::Pattern { op, .. } | Self::Folder { op }) = self;
        op
    }
}

/// The one rewrite that breaks a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rewrite {
    pub by: Rewriter,
    pub before: String,
    /// It is empty if the rewrite leaves IR that does not verify.
    pub after: String,
}

/// A failure under a tool, to be traced to one rewrite.
#[derive(Clone, Copy)]
pub struct Failed<'a> {
    pub module: &'a Module,
    /// `None` if the failure is invalid IR, which needs no run.
    pub function: Option<Func>,
    /// Without one, inputs are made from the signature.
    pub input: Option<&'a Input>,
    pub outcome: &'a Outcome,
}

/// What one run of the tool made of the program.
enum State {
    Right(Module),
    /// There is no module if it does not verify.
    Wrong(Option<Module>, Outcome),
    Unknown,
}

/// The first number that gives a wrong program, with the programs of the number before it and of that number.
struct Step {
    number: usize,
    before: Module,
    after: Option<Module>,
}

/// Bisects between 0, which gives the program `right`, and `end`, which is known to give a wrong one.
fn bisect(right: Module, end: usize, state: impl Fn(usize) -> State) -> Option<Step> {
    let (mut low, mut high, mut before, mut after) = (0, end, Some(right), None);
    while high - low > 1 {
        let middle = low.midpoint(high);
        match state(middle) {
            State::Right(module) => (low, before) = (middle, Some(module)),
            State::Wrong(module, _) => (high, after) = (middle, Some(module)),
            // The program may be whole again after later rewrites.
            State::Unknown => (low, before) = (middle, None),
        }
    }
    let last = || if let State::Wrong(module, _) = state(end) { Some(module) } else { None };
    Some(Step { number: high, before: before.filter(|_| end > 0)?, after: after.or_else(last)? })
}

struct Search<'a> {
    oracle: &'a Oracle,
    failed: Failed<'a>,
    source: Side<'a>,
}

impl Search<'_> {
    fn judge(&self, target: Module) -> State {
        let Failed { function, input, outcome, .. } = self.failed;
        let Some(function) = function.filter(|_| outcome.verdict().is_miscompile()) else {
            return State::Right(target);
        };
        let inputs = input.map_or(Inputs::FromSignature, |it| Inputs::Given(std::slice::from_ref(it), None));
        let oracle = if input.is_some() { &self.oracle.without_proof() } else { self.oracle };
        let outcome = oracle.judge(&self.source, &Side::new(&target), function, inputs).outcome;
        match self.oracle.class(outcome.verdict()) {
            Class::Clean => State::Right(target),
            Class::Finding => State::Wrong(Some(target), outcome),
            Class::Inconclusive if matches!(outcome, Outcome::Unknown(_)) => State::Right(target),
            Class::Inconclusive => State::Unknown,
        }
    }

    /// Runs `tool` on `module`, and judges what `finish` makes of the output.
    fn state_with(&self, tool: &Tool, module: &Module, finish: impl Fn(&mut Module) -> bool) -> State {
        if self.oracle.jobs.is_cancelled() {
            return State::Unknown;
        }
        let needs_diagnosis = self.failed.outcome.verdict() == Verdict::InvalidIr;
        let tool = if needs_diagnosis { tool.without_frames() } else { tool.without_diagnosis() };
        match tool.transform_once(&print(module, &tool.print_options())) {
            Ok(Ok(mut target)) => match finish(&mut target) {
                true => self.judge(target),
                false => State::Unknown,
            },
            Ok(Err(failure)) => Some(Outcome::from(failure))
                .filter(|outcome| self.failed.outcome.is_same_failure(outcome))
                .map_or(State::Unknown, |outcome| State::Wrong(None, outcome)),
            Err(_) => State::Unknown,
        }
    }

    fn state(&self, tool: &Tool, module: &Module) -> State {
        self.state_with(tool, module, |_| true)
    }

    fn state_hiding(&self, tool: &Tool, hiding: &Hiding, module: &Module) -> State {
        self.state_with(tool, module, |target| {
            hiding.restore(target);
            verify(target).is_ok()
        })
    }

    /// The failing function and what it refers to, or else all but the scripts.
    fn text(&self, tool: &Tool, module: &Module) -> String {
        let name = self.failed.function.map(|function| function.name(self.failed.module));
        let part = name.filter(|name| module.function(name).is_some()).map(|name| extract_function(module, name));
        let module = part.as_ref().unwrap_or(module);
        let ops = module.ops(module.top()).filter(|&op| !is_script(module, op));
        ops.map(|op| print_op_readable(module, op, &tool.print_options())).collect()
    }

    fn rewrite(&self, tool: &Tool, by: Rewriter, Step { before, after, .. }: Step) -> Rewrite {
        Rewrite {
            by,
            before: self.text(tool, &before),
            after: after.map(|it| self.text(tool, &it)).unwrap_or_default(),
        }
    }

    /// The first op of `module` that makes `tool` fail once the tool sees it, by name.
    fn bad_op(&self, tool: &Tool, hiding: &Hiding, module: &Module) -> Option<(&'static str, Step)> {
        let state = |visible| self.state_hiding(tool, hiding, &hiding.showing(visible));
        let State::Right(right) = state(0) else { return None };
        let step = bisect(right, hiding.ops.len(), state)?;
        let op = hiding.ops[step.number - 1];
        // An op with regions is never hidden, and may be the one that goes wrong when it sees this operand.
        let users = module.results(op).iter().flat_map(|&result| module.uses(result)).map(|(user, _)| user);
        let visible = users.into_iter().find(|&user| !can_hide(module, user) && !module.kind(user).is_terminator());
        let is_user =
            |_: &_| matches!(self.state_hiding(tool, hiding, &hiding.showing_apart(step.number)), State::Right(_));
        Some((module.kind(visible.filter(is_user).unwrap_or(op)).name(), step))
    }

    /// The bad folder, if folding alone turns `module` into a program with the outcome `seen`.
    fn folder(&self, tool: &Tool, module: &Module, seen: &Outcome) -> Option<Rewrite> {
        let folding = tool.with_passes(&[PassSpec::named(CANONICALIZE)]).with_pattern_tries(0);
        let State::Wrong(_, outcome) = self.state(&folding, module) else { return None };
        let is_same = match (&outcome, seen) {
            (Outcome::Differs(ours), Outcome::Differs(theirs)) => ours == theirs,
            _ => seen.is_same_failure(&outcome),
        };
        // A tool's parser or printer can be at fault too.
        if !is_same || !matches!(self.state(&tool.with_passes(&[]), module), State::Right(_)) {
            return None;
        }
        let (op, step) = self.bad_op(&folding.allowing_unregistered_ops(), &Hiding::new(module), module)?;
        Some(self.rewrite(tool, Rewriter::Folder { op: op.into() }, step))
    }

    /// A pattern may be right, and only lead to a bad fold. For canonicalization patterns that can be told, since
    /// the pass can stop after one rewrite.
    fn folder_after(&self, tool: &Tool, pattern: &str, before: &Module, seen: &Outcome) -> Option<Rewrite> {
        let one = |name| PassOption::new(name, Some("1"));
        let mut options = vec![one("max-num-rewrites"), one("max-iterations")];
        options.extend((!pattern.is_empty()).then(|| PassOption::quoted("enable-patterns", pattern)));
        let once = tool.with_passes(&[PassSpec { options, ..PassSpec::named(CANONICALIZE) }]);
        let State::Right(rewritten) = self.state(&once, before) else { return None };
        self.folder(tool, &rewritten, seen)
    }

    /// The pattern of a pass that cannot be cut short. It is the last one that was tried on the bad op.
    fn conversion_pattern(&self, tool: &Tool, module: &Module) -> Option<Rewrite> {
        let (tool, hiding) = (&tool.allowing_unregistered_ops(), Hiding::new(module));
        let (op, step) = self.bad_op(tool, &hiding, module)?;
        let tries = tool.pattern_tries(&print(&hiding.showing(step.number), &tool.print_options()))?;
        let last = tries.into_iter().rfind(|it| it.op == op)?;
        Some(self.rewrite(tool, Rewriter::Pattern { name: last.pattern, op: last.op }, step))
    }

    /// `tool` turns `module` into a program with the outcome `seen`.
    fn in_pass(&self, tool: &Tool, module: &Module, seen: &Outcome) -> Option<Rewrite> {
        let tries = tool.pattern_tries(&print(module, &tool.print_options()))?;
        let state = |count| self.state(&tool.with_pattern_tries(count), module);
        let step = match (!tries.is_empty()).then(|| state(0)) {
            None | Some(State::Wrong(..)) => return self.folder(tool, module, seen),
            Some(State::Right(right)) => bisect(right, tries.len(), state),
            Some(State::Unknown) => None,
        };
        let Some(step) = step else {
            return self.folder(tool, module, seen).or_else(|| self.conversion_pattern(tool, module));
        };
        let last = &tries[step.number - 1];
        // A conversion folds an op only when it comes to it, so a bad fold may well follow a right pattern.
        self.folder(tool, &step.before, seen)
            .or_else(|| self.folder_after(tool, &last.pattern, &step.before, seen))
            .or_else(|| {
                Some(self.rewrite(tool, Rewriter::Pattern { name: last.pattern.clone(), op: last.op.clone() }, step))
            })
    }

    /// Runs the passes one at a time, and looks into the first that fails. `None` if none of them does.
    fn in_pipeline(&self, tool: &Tool, mut module: Module) -> Option<Option<Rewrite>> {
        let passes = tool.passes();
        for pass in &passes {
            let alone = if passes.len() == 1 { tool.clone() } else { tool.with_passes(std::slice::from_ref(pass)) };
            match self.state(&alone, &module) {
                State::Right(next) => module = next,
                State::Wrong(_, seen) => return Some(self.in_pass(&alone, &module, &seen)),
                State::Unknown => break,
            }
        }
        None
    }
}

impl Oracle {
    /// The pattern or the folder that is at fault. `None` if it is the pass's own code, or if the tool cannot tell.
    pub fn bad_rewrite(&self, tool: &Tool, failed: Failed) -> Option<Rewrite> {
        let verdict = failed.outcome.verdict();
        if !verdict.is_miscompile() && verdict != Verdict::InvalidIr {
            return None;
        }
        let reference = Self { backends: <_>::default(), ..self.clone() };
        let search = Search { oracle: &reference, failed, source: Side::new(failed.module) };
        let mut whole = failed.module.clone();
        let Some(function) = failed.function else { return search.in_pipeline(tool, whole)? };
        whole.remove_attr(function.0, "sym_visibility");
        // Each run is far shorter on the function alone, if that fails too.
        let has_others = whole.defined_functions().len() > 1 && !whole.ops(whole.top()).any(|op| is_script(&whole, op));
        let alone = has_others.then(|| search.in_pipeline(tool, extract_function(&whole, function.name(&whole))));
        alone.flatten().or_else(|| search.in_pipeline(tool, whole))?
    }
}
