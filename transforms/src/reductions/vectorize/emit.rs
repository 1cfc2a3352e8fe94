//! Builds the vector ops of a [`Vectorization`].
//!
//! Each dimension of a vector corresponds to one vectorised loop, and a list of those loops describes its layout. A
//! value with no loops is a scalar. Writes are deferred, so that unrolled iterations that accumulate into the same
//! cells share one read and one write.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::{AtomicKind, IntBinary, IntPredicate};
use loopcheck_ir::{AffineMap, Attr, Builder, DYNAMIC, Module, OpId, OpKind, OpState, Point, Type, ValueId};
use rustc_hash::FxHashMap;

use super::{Iteration, Subscript, Vectorization};
use crate::Plan;
use crate::loops::{self, Values};
use crate::reductions::build;
use crate::reductions::structured::may_trap;

struct Emitter<'p, 'm> {
    plan: &'p Vectorization,
    builder: Builder<'m>,
    /// The range of each loop.
    ranges: Vec<Mixed>,
    /// All the vectorised loops, in order.
    all: Vec<usize>,
    /// The current value of each operand. Writing to a tensor replaces it by a new value.
    operands: Vec<ValueId>,
    /// For each operand, the subscripts and the value of a deferred write. The value's loops are in increasing order.
    pending: Vec<Option<(&'p [Subscript], ValueId)>>,
    masks: FxHashMap<Vec<Option<usize>>, ValueId>,
    /// The vector for each payload value in the current iteration. It spans all the vectorised loops.
    vectors: FxHashMap<ValueId, ValueId>,
}

fn loops_of(subscripts: &[Subscript]) -> Vec<usize> {
    subscripts.iter().filter_map(|subscript| subscript.0).collect()
}

fn sorted(mut loops: Vec<usize>) -> Vec<usize> {
    loops.sort_unstable();
    loops
}

impl Plan for Vectorization {
    fn apply(self, module: &mut Module) {
        let (op, operands) = (self.op.op, self.op.operands.clone());
        let mut builder = Builder::before(module, op);
        let range = |it: &super::Loop| build::size(&mut builder, operands[it.range_source.0], it.range_source.1);
        let ranges: Vec<Mixed> = self.loops.iter().map(range).collect();
        let branch = self.fits(&mut builder, &ranges).map(|fits| {
            let types = builder.types_of(builder.results(op));
            let branch = builder.scf_if(fits, &types, true);
            let otherwise = builder.entry_block(branch, 1).expect("built with an else branch");
            loops::move_into(&mut builder, op, branch, otherwise, OpKind::ScfYield);
            builder.point = Point::End(builder.body(branch));
        });
        let mut emitter = Emitter {
            plan: &self,
            builder,
            ranges,
            all: (0..self.loops.len()).filter(|&level| self.loops[level].lanes.is_some()).collect(),
            pending: vec![None; operands.len()],
            operands,
            masks: FxHashMap::default(),
            vectors: FxHashMap::default(),
        };
        self.iterations.iter().for_each(|iteration| emitter.iteration(iteration));
        self.op.outputs().for_each(|output| emitter.flush(output));
        let Emitter { mut builder, operands, .. } = emitter;
        let is_tensor = |&output: &ValueId| builder.type_of(output).as_tensor().is_some();
        let results: Values = operands[self.op.outputs()].iter().copied().filter(is_tensor).collect();
        match branch {
            Some(()) => drop(builder.simple(OpKind::ScfYield, &results)),
            None => builder.replace_op(op, &results),
        }
    }
}

impl Vectorization {
    /// Emits the condition that each dynamic range is between 1 and its vector size. Returns `None` if no range is
    /// dynamic.
    fn fits(&self, builder: &mut Builder, ranges: &[Mixed]) -> Option<ValueId> {
        let mut all = None;
        for (it, &range) in self.loops.iter().zip(ranges).filter(|(it, _)| it.range == DYNAMIC) {
            for (predicate, limit) in [(IntPredicate::Sge, 1), (IntPredicate::Sle, it.lanes?)] {
                let (range, limit) = (build::value_of(builder, range), builder.const_index(limit));
                let holds = builder.cmpi(predicate, range, limit);
                all = Some(all.map_or(holds, |so_far| builder.binary(IntBinary::AndI, so_far, holds)));
            }
        }
        all
    }
}

impl<'p> Emitter<'p, '_> {
    /// The type with one dimension for each of `loops`, where `None` stands for a dimension of size 1.
    fn vector_type(&self, loops: impl IntoIterator<Item = impl Into<Option<usize>>>, element: Type) -> Type {
        let lanes = |level: Option<usize>| level.and_then(|level| self.plan.loops[level].lanes).unwrap_or(1);
        let shape: Vec<i64> = loops.into_iter().map(Into::into).map(lanes).collect();
        if shape.is_empty() { element } else { Type::vector(&shape, element) }
    }

    fn is_masked(&self, level: Option<usize>) -> bool {
        level.is_some_and(|level| self.plan.loops[level].lanes != Some(self.plan.loops[level].range))
    }

    fn mask(&mut self, loops: Vec<Option<usize>>) -> Option<ValueId> {
        if !loops.iter().any(|&level| self.is_masked(level)) || self.masks.contains_key(&loops) {
            return self.masks.get(&loops).copied();
        }
        let range = |level: &Option<usize>| level.map_or(Mixed::Static(1), |level| self.ranges[level]);
        let limits: Values = loops.iter().map(range).map(|range| build::value_of(&mut self.builder, range)).collect();
        let ty = self.vector_type(loops.iter().copied(), Type::I1);
        let mask = self.builder.value(OpState::new(OpKind::VectorCreateMask).operands(&limits).result(ty));
        self.masks.insert(loops, mask);
        Some(mask)
    }

    fn whole_mask(&mut self) -> Option<ValueId> {
        self.mask(self.all.iter().copied().map(Some).collect())
    }

    /// Broadcasts and transposes a value over the loops `from` into one over `to`, which must include them.
    fn broadcast(&mut self, mut value: ValueId, from: &[usize], to: &[usize]) -> ValueId {
        let element = self.builder.type_of(value).element();
        let order: Vec<usize> = to.iter().filter(|level| !from.contains(level)).chain(from).copied().collect();
        if order != from {
            let ty = self.vector_type(order.iter().copied(), element);
            value = self.builder.cast(OpKind::VectorBroadcast, value, ty);
        }
        if order == to {
            return value;
        }
        let permutation: Vec<i64> =
            to.iter().filter_map(|level| order.iter().position(|it| it == level)).map(|at| at as i64).collect();
        let state =
            OpState::new(OpKind::VectorTranspose).operands(&[value]).attr("permutation", Attr::i64_array(&permutation));
        self.builder.value(state.result(self.vector_type(to.iter().copied(), element)))
    }

    fn reshaped(&mut self, vector: ValueId, ty: Type) -> ValueId {
        if self.builder.type_of(vector) == ty { vector } else { self.builder.cast(OpKind::VectorShapeCast, vector, ty) }
    }

    fn starts(&mut self, subscripts: &[Subscript]) -> Values {
        subscripts.iter().map(|subscript| self.builder.const_index(subscript.1)).collect()
    }

    fn transfer(&self, state: OpState, subscripts: &[Subscript]) -> OpState {
        state
            .attr("in_bounds", Attr::array(subscripts.iter().map(|subscript| Attr::bool(!self.is_masked(subscript.0)))))
            .attr("permutation_map", Attr::Map(AffineMap::identity(subscripts.len() as u32)))
    }

    /// Reads an operand at `subscripts`, as a value over the loops `to`.
    fn read(&mut self, operand: usize, subscripts: &[Subscript], to: &[usize]) -> ValueId {
        let (source, own, starts) = (self.operands[operand], loops_of(subscripts), self.starts(subscripts));
        let (ty, element) = (self.builder.type_of(source), self.builder.type_of(source).element());
        let value = match ty {
            Type::MemRef(_) if own.is_empty() => self.builder.load(source, &starts),
            Type::Tensor(_) if own.is_empty() => self
                .builder
                .value(OpState::new(OpKind::TensorExtract).operands(&[source]).operands(&starts).result(element)),
            Type::MemRef(_) | Type::Tensor(_) => {
                let zero = element.float_kind().map_or(Attr::int(0, element), |kind| Attr::float(0.0, kind));
                let (padding, mask) =
                    (self.builder.constant(zero), self.mask(subscripts.iter().map(|subscript| subscript.0).collect()));
                let state = OpState::new(OpKind::VectorTransferRead).segments(&[
                    &[source],
                    &starts,
                    &[padding],
                    mask.as_slice(),
                ]);
                let state = self
                    .transfer(state, subscripts)
                    .result(self.vector_type(subscripts.iter().map(|subscript| subscript.0), element));
                let whole = self.builder.value(state);
                self.reshaped(whole, self.vector_type(own.iter().copied(), element))
            }
            _ => source,
        };
        self.broadcast(value, &own, to)
    }

    /// Emits the deferred write of an output, if there is one.
    fn flush(&mut self, output: usize) {
        let Some((subscripts, value)) = self.pending[output].take() else { return };
        let (destination, own, starts) = (self.operands[output], loops_of(subscripts), self.starts(subscripts));
        let ty = self.builder.type_of(destination);
        let state = if own.is_empty() {
            let kind = if ty.as_tensor().is_some() { OpKind::TensorInsert } else { OpKind::MemRefStore };
            OpState::new(kind).operands(&[value, destination]).operands(&starts)
        } else {
            let value = self.broadcast(value, &sorted(own.clone()), &own);
            let whole =
                self.reshaped(value, self.vector_type(subscripts.iter().map(|subscript| subscript.0), ty.element()));
            let mask = self.mask(subscripts.iter().map(|subscript| subscript.0).collect());
            let state = OpState::new(OpKind::VectorTransferWrite).segments(&[
                &[whole],
                &[destination],
                &starts,
                mask.as_slice(),
            ]);
            self.transfer(state, subscripts)
        };
        match ty {
            Type::Tensor(_) => self.operands[output] = self.builder.value(state.result(ty)),
            _ => drop(self.builder.build(state)),
        }
    }

    /// Returns the vector for a payload value, or broadcasts a scalar that is defined outside the payload.
    fn vector(&mut self, scalar: ValueId) -> ValueId {
        self.vectors.get(&scalar).copied().unwrap_or_else(|| self.broadcast(scalar, &[], &self.all.clone()))
    }

    fn index(&mut self, level: usize, point: &[i64]) -> ValueId {
        let (indices, own) = match self.plan.loops[level].lanes {
            Some(lanes) => (Attr::dense(Type::vector(&[lanes], Type::Index), (0..lanes as u64).collect()), Some(level)),
            None => (Attr::index(point[level]), None),
        };
        let indices = self.builder.constant(indices);
        self.broadcast(indices, own.as_slice(), &self.all.clone())
    }

    fn payload_op(&mut self, op: OpId, point: &[i64]) -> ValueId {
        let (kind, element) = (self.builder.kind(op), self.builder.type_of(self.builder.result(op)));
        let mut state = OpState::new(kind);
        state.attrs.extend(self.builder.attrs(op).iter().cloned());
        match kind {
            OpKind::LinalgIndex => {
                return self.index(self.builder.attr(op, "dim").and_then(Attr::as_int).unwrap_or(0) as usize, point);
            }
            OpKind::Constant => {
                let scalar = self.builder.value(state.result(element));
                return self.vector(scalar);
            }
            _ => {}
        }
        state.operands = self.builder.operands(op).to_vec().into_iter().map(|operand| self.vector(operand)).collect();
        // A masked-off lane holds an arbitrary value, so its divisor is replaced by 1.
        if let Some(mask) = may_trap(kind).then(|| self.whole_mask()).flatten() {
            let one = self.builder.const_int(1, element);
            let ones = self.vector(one);
            state.operands[1] = self.builder.select(mask, state.operands[1], ones);
        }
        self.builder.value(state.result(self.vector_type(self.all.iter().copied(), element)))
    }

    /// Reduces `terms`, which spans all the vectorised loops, into `total`, which spans the loops `kept`.
    fn reduce(
        &mut self,
        (combiner, kind): (OpId, AtomicKind),
        total: ValueId,
        terms: ValueId,
        kept: &[usize],
    ) -> ValueId {
        let reduced: Vec<i64> =
            (0..).zip(&self.all).filter(|(_, level)| !kept.contains(level)).map(|(at, _)| at).collect();
        if reduced.is_empty() {
            return self.builder.binary(self.builder.kind(combiner), total, terms);
        }
        let ty = self.builder.type_of(total);
        let state = OpState::new(OpKind::VectorMultiReduction)
            .operands(&[terms, total])
            .attr("kind", Attr::Enum("vector.kind", kind.keyword().expect("a kind with a combiner")))
            .attr("reduction_dims", Attr::i64_array(&reduced))
            .result(ty);
        let Some(mask) = self.whole_mask() else { return self.builder.value(state) };
        let masked = build::region(&mut self.builder, &[], OpKind::VectorYield, |inside, _| inside.value(state));
        self.builder.value(OpState::new(OpKind::VectorMask).operands(&[mask]).region(masked).result(ty))
    }

    fn iteration(&mut self, Iteration { point, subscripts }: &'p Iteration) {
        let (op, combiners) = (&self.plan.op, &self.plan.combiners);
        let arguments = self.builder.arguments(op.payload).to_vec();
        for output in op.outputs() {
            if self.pending[output].is_some_and(|(earlier, _)| earlier != subscripts[output]) {
                self.flush(output);
            }
        }
        for (operand, &argument) in arguments.iter().enumerate() {
            let is_accumulator = operand >= op.inputs && combiners[operand - op.inputs].is_some();
            if self.builder.is_used(argument) && !is_accumulator {
                let lanes = self.read(operand, &subscripts[operand], &self.all.clone());
                self.vectors.insert(argument, lanes);
            }
        }
        for inner in loops::statements(&self.builder, op.payload) {
            if !combiners.iter().flatten().any(|(combiner, _)| *combiner == inner) {
                let lanes = self.payload_op(inner, point);
                self.vectors.insert(self.builder.result(inner), lanes);
            }
        }
        let end = self.builder.last_op(op.payload).expect("a payload ends in a yield");
        for (position, output) in op.outputs().enumerate() {
            let value = match combiners[position] {
                None => self.vector(self.builder.operands(end)[position]),
                Some(combiner) => {
                    let (sides, kept) = (self.builder.operands(combiner.0), sorted(loops_of(&subscripts[output])));
                    let terms = self.vector(sides[usize::from(sides[0] == arguments[output])]);
                    let total =
                        self.pending[output].map_or_else(|| self.read(output, &subscripts[output], &kept), |it| it.1);
                    self.reduce(combiner, total, terms, &kept)
                }
            };
            self.pending[output] = Some((&subscripts[output], value));
        }
    }
}
