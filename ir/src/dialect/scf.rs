//! Typed views and builders for the ops of the `scf` dialect.

use smallvec::SmallVec;

use super::Mixed;
use crate::{Builder, Module, OpId, OpKind, OpState, Type, ValueId};

op_view! {
    /// `scf.for`. It compares unsigned when it has the attribute `unsignedCmp`.
    ScfFor: OpKind::ScfFor
}

impl ScfFor {
    pub fn lower_bound(self, module: &Module) -> ValueId {
        module.operands(self.0)[0]
    }

    pub fn upper_bound(self, module: &Module) -> ValueId {
        module.operands(self.0)[1]
    }

    pub fn step(self, module: &Module) -> ValueId {
        module.operands(self.0)[2]
    }

    pub fn inits(self, module: &Module) -> &[ValueId] {
        &module.operands(self.0)[3..]
    }

    pub fn iv(self, module: &Module) -> ValueId {
        module.arguments(module.body(self.0))[0]
    }

    pub fn iter_args(self, module: &Module) -> &[ValueId] {
        &module.arguments(module.body(self.0))[1..]
    }
}

op_view! {
    /// `scf.parallel`. Its body ends in `scf.reduce`, with one operand and one region per result.
    ScfParallel: OpKind::ScfParallel
}

impl ScfParallel {
    pub fn lower_bounds(self, module: &Module) -> &[ValueId] {
        module.segment(self.0, 0)
    }

    pub fn upper_bounds(self, module: &Module) -> &[ValueId] {
        module.segment(self.0, 1)
    }

    pub fn steps(self, module: &Module) -> &[ValueId] {
        module.segment(self.0, 2)
    }

    pub fn inits(self, module: &Module) -> &[ValueId] {
        module.segment(self.0, 3)
    }

    pub fn ivs(self, module: &Module) -> &[ValueId] {
        module.arguments(module.body(self.0))
    }
}

op_view! {
    /// `scf.forall`. Its body ends in `scf.forall.in_parallel`, whose block has no terminator.
    ScfForall: OpKind::ScfForall
}

impl ScfForall {
    pub fn lower_bounds(self, module: &Module) -> Vec<Mixed> {
        Mixed::list(module, self.0, "staticLowerBound", module.segment(self.0, 0))
    }

    pub fn upper_bounds(self, module: &Module) -> Vec<Mixed> {
        Mixed::list(module, self.0, "staticUpperBound", module.segment(self.0, 1))
    }

    pub fn steps(self, module: &Module) -> Vec<Mixed> {
        Mixed::list(module, self.0, "staticStep", module.segment(self.0, 2))
    }

    /// The operands of `shared_outs`.
    pub fn outputs(self, module: &Module) -> &[ValueId] {
        module.segment(self.0, 3)
    }

    pub fn ivs(self, module: &Module) -> &[ValueId] {
        let arguments = module.arguments(module.body(self.0));
        &arguments[..arguments.len() - module.results(self.0).len()]
    }

    /// The block arguments of `shared_outs`.
    pub fn shared_outs(self, module: &Module) -> &[ValueId] {
        &module.arguments(module.body(self.0))[self.ivs(module).len()..]
    }
}

impl Builder<'_> {
    pub fn scf_for(&mut self, lower: ValueId, upper: ValueId, step: ValueId, inits: &[ValueId]) -> ScfFor {
        let mut types = self.types_of(inits);
        types.insert(0, self.type_of(lower));
        let state = OpState::new(OpKind::ScfFor).operands(&[lower, upper, step]).operands(inits);
        let body = self.region_with(&types);
        ScfFor(self.build(state.results(&types[1..]).region(body)))
    }

    /// Without `with_else`, the second region has no block.
    pub fn scf_if(&mut self, condition: ValueId, results: &[Type], with_else: bool) -> OpId {
        self.conditional(OpState::new(OpKind::ScfIf).operands(&[condition]).results(results), with_else)
    }

    pub(super) fn conditional(&mut self, state: OpState, with_else: bool) -> OpId {
        let then = self.region_with(&[]);
        let otherwise = if with_else { self.region_with(&[]) } else { self.new_region() };
        self.build(state.region(then).region(otherwise))
    }

    pub fn scf_parallel(
        &mut self,
        lower: &[ValueId],
        upper: &[ValueId],
        steps: &[ValueId],
        inits: &[ValueId],
    ) -> ScfParallel {
        let body = self.region_with(&vec![Type::Index; lower.len()]);
        let state = OpState::new(OpKind::ScfParallel).segments(&[lower, upper, steps, inits]);
        ScfParallel(self.build(state.results(&self.types_of(inits)).region(body)))
    }

    /// An `scf.reduce` that combines each value by one binary op.
    pub fn scf_reduce(&mut self, reductions: &[(ValueId, OpKind)]) -> OpId {
        let mut state = OpState::new(OpKind::ScfReduce);
        for &(value, combiner) in reductions {
            let region = self.region_with(&[self.type_of(value); 2]);
            let mut inside = self.at_end(self.blocks(region)[0]);
            let &[lhs, rhs] = inside.arguments(inside.blocks(region)[0]) else { unreachable!("built with two") };
            let combined = inside.binary(combiner, lhs, rhs);
            inside.simple(OpKind::ScfReduceReturn, &[combined]);
            state = state.operands(&[value]).region(region);
        }
        self.build(state)
    }

    pub fn scf_forall(&mut self, lower: &[Mixed], upper: &[Mixed], steps: &[Mixed], outputs: &[ValueId]) -> ScfForall {
        let results = self.types_of(outputs);
        let arguments: SmallVec<[Type; 4]> = lower.iter().map(|_| Type::Index).chain(results.clone()).collect();
        let body = self.region_with(&arguments);
        let [lower, upper, steps] = [lower, upper, steps].map(Mixed::split);
        let state = OpState::new(OpKind::ScfForall)
            .segments(&[&lower.1, &upper.1, &steps.1, outputs])
            .attr("staticLowerBound", lower.0)
            .attr("staticUpperBound", upper.0)
            .attr("staticStep", steps.0);
        ScfForall(self.build(state.results(&results).region(body)))
    }

    /// The terminator of an `scf.forall`.
    pub fn scf_in_parallel(&mut self) -> OpId {
        let region = self.region_with(&[]);
        self.build(OpState::new(OpKind::ScfForallInParallel).region(region))
    }
}
