//! Finds the one way in which a changed signature corresponds to the source's.
//!
//! Arguments keep their order. Each result is still returned, or has become an out-parameter after the arguments, or was
//! dropped because it is one of them.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpKind, Type};

use super::buffers::is_allocatable;
use super::equivalent::{Equivalent, equivalent_argument};
use super::form::{Convention, Direction, Passing, is_static};
use super::llvm;

/// Many results of one type can be matched in very many ways. A search that takes more steps than this is given up.
const MOST_STEPS: usize = 10_000;

/// Where the changed function leaves a result of the source.
#[derive(Clone)]
pub(super) enum Returned {
    Result(Passing),
    OutParameter(Passing),
    /// In the argument at this position of the source.
    Argument(usize),
}

pub(super) struct Plan {
    pub convention: Convention,
    pub arguments: Vec<Passing>,
    pub results: Vec<Returned>,
}

/// Matches the results of the source, one after another.
struct Search<'a> {
    convention: Convention,
    arguments: &'a [Passing],
    /// Each result's type, and the argument that it is if it was dropped.
    results: &'a [(Type, Option<usize>)],
    chosen: Vec<Returned>,
    found: Vec<Plan>,
    steps: usize,
}

impl Search<'_> {
    /// `parameters` and `results` are those of the target that are not matched yet.
    fn go(&mut self, parameters: &[Type], results: &[Type]) {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.found.len() > 1 {
            return;
        }
        let Some(&(ty, equivalent)) = self.results.get(self.chosen.len()) else {
            if parameters.is_empty() && results.is_empty() {
                let (convention, arguments) = (self.convention, self.arguments.to_vec());
                self.found.push(Plan { convention, arguments, results: self.chosen.clone() });
            }
            return;
        };
        if let Some(passing) = Passing::of(ty, results, self.convention, Direction::Result) {
            self.choose(Returned::Result(passing), parameters, &results[1..]);
        }
        // The caller makes the buffer, so its sizes must be known.
        let passing = Passing::of(ty, parameters, self.convention, Direction::Argument);
        if let Some(passing) = passing.filter(|it| is_static(it.outer) && is_allocatable(it.outer)) {
            let rest = &parameters[passing.inner.len()..];
            self.choose(Returned::OutParameter(passing), rest, results);
        }
        if let Some(position) = equivalent.filter(|&it| self.arguments[it].outer.as_memref().is_some()) {
            self.choose(Returned::Argument(position), parameters, results);
        }
    }

    fn choose(&mut self, returned: Returned, parameters: &[Type], results: &[Type]) {
        self.chosen.push(returned);
        self.go(parameters, results);
        self.chosen.pop();
    }
}

/// How each of `source` is passed, and the parameters of the target that are left.
fn match_arguments<'t>(source: &[Type], mut target: &'t [Type], how: Convention) -> Option<(Vec<Passing>, &'t [Type])> {
    let mut passings = Vec::new();
    for &ty in source {
        let passing = Passing::of(ty, target, how, Direction::Argument)?;
        target = &target[passing.inner.len()..];
        passings.push(passing);
    }
    Some((passings, target))
}

impl Plan {
    pub fn new(source: &Module, function: Func, target: &Module, changed: Func) -> Option<Self> {
        let (before, after) = (function.signature(source), changed.signature(target));
        let is_llvm = target.kind(changed.0) == OpKind::LlvmFunc;
        let mut conventions = if is_llvm { vec![Convention::Descriptors] } else { vec![Convention::Builtin] };
        // Without a buffer in the signature, the two conventions are one.
        let is_buffer = |ty: &Type| ty.as_memref().is_some() || ty.as_tensor().is_some();
        let has_buffers = before.inputs.iter().chain(&before.results).any(is_buffer);
        conventions.extend((is_llvm && has_buffers).then_some(Convention::BarePointers));
        let mut result_lists = vec![after.results.clone()];
        result_lists.extend(after.results.first().filter(|_| is_llvm).and_then(|&it| llvm::packed_results(it)));

        let parameters = target.arguments(changed.body(target)?);
        let equivalents = (0..before.results.len()).map(|result| equivalent_argument(source, function, result));
        let equivalents: Vec<_> = equivalents.collect();
        // Upstream drops every result that is plainly an argument, so those are tried first and alone.
        for is_plain in [true, false] {
            let mut found = Vec::new();
            for &convention in &conventions {
                let Some((arguments, rest)) = match_arguments(&before.inputs, &after.inputs, convention) else {
                    continue;
                };
                let is_used = |position: usize| {
                    let first: usize = arguments[..position].iter().map(|it| it.inner.len()).sum();
                    parameters[first..][..arguments[position].inner.len()].iter().any(|&it| target.is_used(it))
                };
                let position = |equivalent: &Option<Equivalent>| match (*equivalent)? {
                    Equivalent::Itself(position) => Some(position),
                    _ if is_plain => None,
                    Equivalent::OnlyCandidate(position) => Some(position),
                    Equivalent::Destination(position) => Some(position).filter(|&it| is_used(it)),
                };
                let results: Vec<_> = before.results.iter().copied().zip(equivalents.iter().map(position)).collect();
                let (arguments, results) = (&arguments[..], &results[..]);
                let mut search = Search { convention, arguments, results, chosen: Vec::new(), found, steps: 0 };
                result_lists.iter().for_each(|results| search.go(rest, results));
                found = (search.steps <= MOST_STEPS).then_some(search.found)?;
            }
            if !found.is_empty() {
                return found.pop().filter(|_| found.is_empty());
            }
        }
        None
    }
}
