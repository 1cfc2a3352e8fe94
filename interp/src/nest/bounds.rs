//! Reads the induction variables and bounds of the loop ops that a nest may stand for.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::affine::{AffineFor, AffineParallel, Applied, GroupedBounds};
use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::scf::{ScfForall, ScfParallel};
use loopcheck_ir::{AffineMap, Module, OpId, OpKind, ValueId};

use super::builder::{Builder, Term, Terms};
use super::form::{Index, IndexId};

pub(super) fn is_parallel_loop(kind: OpKind) -> bool {
    matches!(kind, OpKind::AffineParallel | OpKind::ScfParallel | OpKind::ScfForall)
}

/// The loop with which the body of `op` ends, if there is one. A parallel loop with results does not count.
pub(crate) fn inner_loop(module: &Module, op: OpId) -> Option<OpId> {
    let last = module.previous_op(module.last_op(module.body(op))?)?;
    let is_plain_parallel = is_parallel_loop(module.kind(last)) && module.results(last).is_empty();
    (is_plain_parallel || matches!(module.kind(last), OpKind::AffineFor | OpKind::ScfFor)).then_some(last)
}

/// The induction variables of a loop, and the values that it carries.
pub(super) fn variables(module: &Module, op: OpId) -> (&[ValueId], &[ValueId]) {
    let arguments = module.arguments(module.body(op));
    arguments.split_at(arguments.len() - module.results(op).len())
}

impl Builder<'_> {
    fn constant(&mut self, value: i64) -> Term {
        Term::Index(self.index(Index::Constant(value)))
    }

    fn mixed(&mut self, list: &[Mixed]) -> Option<Terms> {
        let term = |entry: &Mixed| match *entry {
            Mixed::Static(value) => Some(self.constant(value)),
            Mixed::Dynamic(value) => self.term(value),
        };
        list.iter().map(term).collect()
    }

    fn grouped(&mut self, bounds: &GroupedBounds, pick: IntBinary) -> Option<Terms> {
        let Applied { map, operands } = bounds.applied;
        let of_group = |group: &[_]| AffineMap::new(map.dims, map.symbols, group.iter().cloned());
        bounds.groups().map(|group| self.min_or_max(Applied::new(&of_group(group), operands), pick)).collect()
    }

    /// The lower bound, upper bound and step of each induction variable. Returns `None` if one depends on a loop.
    pub fn bounds(&mut self, op: OpId) -> Option<Vec<[IndexId; 3]>> {
        let module = self.module;
        let one = |term: Term| Terms::from_elem(term, 1);
        let [lower, upper, steps] = match module.kind(op) {
            OpKind::AffineFor => [
                one(self.min_or_max(AffineFor(op).lower_bound(module), IntBinary::MaxSI)?),
                one(self.min_or_max(AffineFor(op).upper_bound(module), IntBinary::MinSI)?),
                one(self.constant(AffineFor(op).step(module))),
            ],
            OpKind::AffineParallel => [
                self.grouped(&AffineParallel(op).lower_bounds(module), IntBinary::MaxSI)?,
                self.grouped(&AffineParallel(op).upper_bounds(module), IntBinary::MinSI)?,
                AffineParallel(op).steps(module).into_iter().map(|step| self.constant(step)).collect(),
            ],
            OpKind::ScfParallel => [
                self.all_terms(ScfParallel(op).lower_bounds(module))?,
                self.all_terms(ScfParallel(op).upper_bounds(module))?,
                self.all_terms(ScfParallel(op).steps(module))?,
            ],
            OpKind::ScfForall => [
                self.mixed(&ScfForall(op).lower_bounds(module))?,
                self.mixed(&ScfForall(op).upper_bounds(module))?,
                self.mixed(&ScfForall(op).steps(module))?,
            ],
            _ if module.attr(op, "unsignedCmp").is_some() => return None,
            _ => {
                let bounds = self.all_terms(&module.operands(op)[..3])?;
                [bounds[0], bounds[1], bounds[2]].map(one)
            }
        };
        let of_variable =
            |at: usize| Some([self.invariant(lower[at])?, self.invariant(upper[at])?, self.invariant(steps[at])?]);
        (0..lower.len()).map(of_variable).collect()
    }
}
