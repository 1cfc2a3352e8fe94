//! Runs the OpenMP ops that upstream's conversion of `scf.parallel` emits.
//!
//! The team has one thread for each iteration, plus one idle thread. That is a legal schedule, and it exposes the most
//! bugs: any two iterations may race, and every thread contributes the reduction's initial value.

use loopcheck_ir::{Attr, BlockId, Effects, OpId, OpKind, Type, ValueId};
use smallvec::SmallVec;

use super::reduction::mark_differences;
use super::{Combiner, Space};
use crate::Scalar;
use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::{Memory, Origin};
use crate::registers::Object;

struct Reduction {
    declaration: OpId,
    ty: Type,
    /// The reduction variable outside the loop.
    original: Scalar,
    /// The pointer to a thread's copy.
    private: ValueId,
    neutral: Scalar,
    combiner: BlockId,
}

impl<M: Memory> Machine<'_, M> {
    /// Runs the region once. In OpenMP every thread runs it, but that is equivalent as long as only the worksharing
    /// loops have effects. Any other region is unsupported.
    pub fn omp_parallel(&mut self, op: OpId) -> Fallible {
        let (module, Some(body)) = (self.module, self.module.entry_block(op, 0)) else { return Ok(()) };
        let replicable = |op| {
            module.kind(op) == OpKind::OmpWsloop
                || matches!(module.kind(op).effects(), Effects::None | Effects::Terminator)
        };
        if !module.arguments(body).is_empty()
            || module.blocks(module.regions(op)[0]).len() > 1
            || !module.ops(body).all(replicable)
        {
            return Err(unsupported("omp.parallel with private data, or with effects outside omp.wsloop"));
        }
        if !module.segment(op, 2).is_empty() {
            return Err(unsupported("omp.parallel with an `if` clause"));
        }
        let threads = self.defined_ints(module.segment(op, 3), "the number of threads")?;
        require(threads.iter().all(|&count| count > 0), "the number of threads is not positive")?;
        self.run_region(body).map(drop)
    }

    /// Runs `work` in a frame for the regions of an `omp.declare_reduction`.
    pub(crate) fn in_declaration<T>(
        &mut self,
        declaration: OpId,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        self.push_frame(self.code.function(declaration).expect("every declaration is lowered"))?;
        let result = work(self)?;
        self.pop_frame().map(|()| result)
    }

    fn omp_reduction(&mut self, op: OpId, symbol: &Attr, [original, private]: [ValueId; 2]) -> Fallible<Reduction> {
        let module = self.module;
        let parts = || {
            let declaration = self
                .code
                .symbols
                .resolve(op, symbol.as_symbol()?)
                .filter(|&op| module.kind(op) == OpKind::OmpDeclareReduction)?;
            let ty = module.attr(declaration, "type")?.as_type().filter(|ty| ty.is_scalar())?;
            let takes = |block: &BlockId, count| *module.types_of(module.arguments(*block)) == vec![ty; count];
            let (init, combiner) = (module.entry_block(declaration, 1)?, module.entry_block(declaration, 2)?);
            let yields =
                |block| module.last_op(block).is_some_and(|last| *module.types_of(module.operands(last)) == [ty]);
            let pointers = [original, private].iter().all(|&value| matches!(module.type_of(value), Type::Pointer(_)));
            (takes(&init, 1) && takes(&combiner, 2) && yields(init) && yields(combiner) && pointers).then_some((
                declaration,
                ty,
                init,
                combiner,
            ))
        };
        let (declaration, ty, init, combiner) =
            parts().ok_or_else(|| unsupported("an OpenMP reduction that is not of a scalar by value"))?;
        let original = self.scalar(original);
        let current = self.read_value(original, ty)?[0];
        let neutral = self.in_declaration(declaration, |machine| machine.compute(init, [current]))?;
        Ok(Reduction { declaration, ty, original, private, neutral, combiner })
    }

    fn omp_space(&self, nest: OpId) -> Fallible<Space> {
        let (operands, rank) = (self.module.operands(nest), self.module.operands(nest).len() / 3);
        let collapsed = self.int_attr(nest, "collapse_num_loops").is_none_or(|loops| loops as usize == rank);
        let mut upper = self.defined_ints(&operands[rank..2 * rank], "an upper bound")?;
        let steps = self.defined_ints(&operands[2 * rank..], "a step")?;
        if !collapsed || steps.iter().any(|&step| step < 0) {
            return Err(unsupported("omp.loop_nest that counts down or is not fully collapsed"));
        }
        if self.module.attr(nest, "loop_inclusive").or(self.module.attr(nest, "inclusive")).is_some() {
            upper.iter_mut().for_each(|bound| *bound = bound.saturating_add(1));
        }
        Space::new(self.defined_ints(&operands[..rank], "a lower bound")?, &upper, steps)
    }

    pub fn omp_wsloop(&mut self, op: OpId) -> Fallible {
        let (module, Some(wrapper)) = (self.module, self.module.entry_block(op, 0)) else { return Ok(()) };
        let symbols = module.attr(op, "reduction_syms").and_then(Attr::as_array).unwrap_or(&[]);
        let only_reductions =
            module.operands(op).len() == symbols.len() && module.arguments(wrapper).len() == symbols.len();
        let in_team = module.parent_op(op).is_some_and(|parent| module.kind(parent) == OpKind::OmpParallel);
        let nest = module.first_op(wrapper).filter(|&nest| module.kind(nest) == OpKind::OmpLoopNest);
        let nest = nest.filter(|_| only_reductions && in_team && !self.ints(op, "reduction_byref").contains(&1));
        let nest =
            nest.ok_or_else(|| unsupported("omp.wsloop outside omp.parallel, or with clauses other than reductions"))?;
        let (space, body) = (self.omp_space(nest)?, module.body(nest));
        let pointers = module.operands(op).iter().zip(module.arguments(wrapper));
        let reductions: Vec<Reduction> = (symbols.iter().zip(pointers))
            .map(|(symbol, (&original, &private))| self.omp_reduction(op, symbol, [original, private]))
            .collect::<Fallible<_>>()?;

        let rows = self.in_parallel(space.count, |machine, number| {
            let kept = machine.frame.stack_buffers.len();
            for reduction in &reductions {
                let copy = machine.allocate_bytes(reduction.ty, 1, Origin::Stack(reduction.private))?;
                machine.write_value(copy, reduction.ty, &[reduction.neutral])?;
                machine.set_scalar(reduction.private, copy);
            }
            machine.set_point(module.arguments(body), &space, number);
            machine.run_region(body)?;
            let copies = reductions.iter().map(|it| Ok(machine.read_value(machine.scalar(it.private), it.ty)?[0]));
            let row = copies.collect::<Fallible<SmallVec<[Scalar; 1]>>>()?;
            machine.close_scope(kept).map(|()| row)
        })?;

        for (column, reduction) in reductions.iter().enumerate() {
            let start = [self.read_value(reduction.original, reduction.ty)?[0], reduction.neutral];
            let values: Vec<Object> =
                start.into_iter().chain(rows.iter().map(|row| row[column])).map(Object::Scalar).collect();
            let total = self.in_declaration(reduction.declaration, |machine| {
                let combiner = Combiner::Region(reduction.combiner);
                let mut total = machine.reduce(&values, &combiner)?;
                if machine.is_tracing() {
                    let twice = machine.combine_objects(&combiner, values[1].clone(), values[1].clone())?;
                    let refusal = || unsupported("an OpenMP reduction whose initial value is not neutral");
                    return if twice == values[1] { Ok(total) } else { Err(refusal()) };
                }
                // If one more idle thread changes the result, it depends on the size of the team.
                let with_another = machine.combine_objects(&combiner, total.clone(), values[1].clone())?;
                mark_differences(&mut total, &with_another);
                Ok(total)
            })?;
            let Object::Scalar(total) = total else { unreachable!("scalars combine to a scalar") };
            self.write_value(reduction.original, reduction.ty, &[total])?;
        }
        Ok(())
    }
}
