//! Describes `for` loops, and parallel loops without results, as a nest.
//!
//! Each loop but the innermost must end with the next, and their bounds must not depend on each other. Vectors of one
//! shape may stand beside the scalars: their lanes become further loops inside the others.

use loopcheck_ir::{AffineOp, Attr, OpId, OpKind, Type, ValueId};

use super::bounds::{inner_loop, is_parallel_loop, variables};
use super::builder::{Builder, MAX_OPS, Term, Terms};
use super::form::{AccessId, Extent, Index, Nest, Operand, Source};
use crate::code::{Code, Loop};
use crate::lower::is_supported;
use crate::planned::Lanes;
use crate::scalar::{ScalarOp, ScalarType};

struct LoopBuilder<'c> {
    builder: Builder<'c>,
    /// The shape of all vectors, and the counters of the loops over their lanes.
    shape: Option<&'static [i64]>,
    lanes: Terms,
    /// The number of levels that stand for induction variables.
    depth: usize,
    /// What is loaded outside the innermost loop. A store there would make the load differ from those of the nest.
    outer_loads: Vec<AccessId>,
}

impl Nest {
    /// The nest that starts with the loop `op`. A `for` loop has just been entered with `bounds`.
    pub fn of_loop(code: &Code, op: OpId, bounds: Option<Loop>) -> Option<Self> {
        let loops: Vec<OpId> = std::iter::successors(Some(op), |&op| inner_loop(code.module, op)).collect();
        let mut builder = Builder::new(code, op);
        // The extents are filled in later. These levels must exist before those of the lanes.
        for &op in &loops {
            let (is_parallel, ivs) = (is_parallel_loop(code.module.kind(op)), variables(code.module, op).0);
            (!ivs.is_empty()).then_some(())?;
            ivs.iter().try_for_each(|_| builder.level(Extent::Index(0), is_parallel).map(drop))?;
            builder.nest.has_parallel_loop |= is_parallel;
        }
        let depth = builder.nest.levels.len();
        let mut nest = LoopBuilder { builder, shape: None, lanes: Terms::new(), depth, outer_loads: Vec::new() };
        nest.loops(&loops, bounds)?;
        nest.builder.finish()
    }
}

impl LoopBuilder<'_> {
    fn loops(&mut self, loops: &[OpId], mut entered: Option<Loop>) -> Option<()> {
        let module = self.builder.module;
        let (mut totals, mut room, mut levels) = (Vec::new(), MAX_OPS, 0);
        for (number, &op) in loops.iter().enumerate() {
            let bounds = match entered.take() {
                Some(it) => vec![[it.iv, it.upper, it.step].map(|reg| self.builder.index(Index::Register(reg)))],
                None => self.builder.bounds(op)?,
            };
            let (body, inner, (ivs, iter_args)) =
                (module.body(op), loops.get(number + 1).copied(), variables(module, op));
            for (level, (&iv, [lower, upper, step])) in (levels..).zip(ivs.iter().zip(bounds)) {
                (module.type_of(iv) == Type::Index).then_some(())?;
                let counter = self.builder.index(Index::InductionVariable { level, lower, step });
                self.builder.terms.insert(iv, Term::Index(counter));
                self.builder.nest.levels[level].extent = Extent::Trips { lower, upper, step };
            }
            levels += ivs.len();
            let level = levels - 1;
            self.builder.nest.levels[level].body = Some(body);
            let terminator = module.last_op(body)?;
            match inner {
                // The carried values must pass straight into the inner loop, and its results straight out.
                Some(inner) => {
                    let passes =
                        module.operands(inner).ends_with(iter_args) && module.results(inner).len() == iter_args.len();
                    (passes && module.operands(terminator) == module.results(inner)).then_some(())?;
                }
                None => totals = self.totals(module.results(loops[0]), iter_args)?,
            }
            for op in module.ops(body) {
                room = room.checked_sub(1)?;
                self.builder.accepts(op)?;
                let is_computation = op != terminator && Some(op) != inner;
                self.builder.nest.levels[level].fuel +=
                    1 + if is_computation { self.op(op, inner.is_none())? } else { 0 };
            }
        }
        let yielded = module.operands(module.last_op(module.body(*loops.last()?))?);
        for ((&value, &result), (access, total)) in yielded.iter().zip(module.results(loops[0])).zip(totals) {
            let (value, result) = (self.term(value)?, self.builder.reg(result));
            self.builder.output(access, Some(total), value, Some(result));
        }
        Some(())
    }

    /// The access and the column of each carried value. It starts in the register of the outermost loop's result.
    fn totals(&mut self, results: &[ValueId], iter_args: &[ValueId]) -> Option<Vec<(AccessId, usize)>> {
        let total = |(&result, &iter_arg): (&ValueId, &ValueId)| {
            let ty = self.builder.module.type_of(result);
            let subscripts =
                if ty.is_scalar() { Terms::new() } else { self.lanes_of(ty).map(|_| self.lanes.clone())? };
            let access = self.builder.access(self.builder.in_register(result)?, &subscripts)?;
            let total = self.builder.total(access);
            self.builder.terms.insert(iter_arg, Term::Column(total));
            Some((access, total))
        };
        results.iter().zip(iter_args).map(total).collect()
    }

    /// The number of lanes of a vector type. The first such type adds the loops over them.
    fn lanes_of(&mut self, ty: Type) -> Option<u64> {
        let shape = ty.as_vector().and(ty.shape()).filter(|_| is_supported(ty))?;
        let count = shape
            .iter()
            .try_fold(1i64, |count, &size| count.checked_mul(size))
            .filter(|count| (2..=4096).contains(count))?;
        if self.shape.is_none() {
            for &size in shape {
                let extent = Extent::Index(self.builder.index(Index::Constant(size)));
                let level = self.builder.level(extent, true)?;
                self.lanes.push(self.builder.counter(level));
            }
        }
        (*self.shape.get_or_insert(shape) == shape && self.builder.nest.levels.len() > self.depth)
            .then_some(count as u64)
    }

    /// A scalar or a vector.
    fn term(&mut self, value: ValueId) -> Option<Term> {
        let ty = self.builder.module.type_of(value);
        if ty.is_scalar() || self.builder.terms.contains_key(&value) {
            return self.builder.term(value);
        }
        self.lanes_of(ty)?;
        Some(self.builder.read(self.builder.operand(value)?, &self.lanes))
    }

    /// Adds `op`, and returns the fuel that the plain path takes for its lanes.
    fn op(&mut self, op: OpId, is_innermost: bool) -> Option<u64> {
        use OpKind::*;
        let (module, kind) = (self.builder.module, self.builder.module.kind(op));
        let operands = module.operands(op);
        if matches!(kind, AffineLoad | MemRefLoad | AffineStore | MemRefStore) {
            let is_store = matches!(kind, AffineStore | MemRefStore);
            let (place, value) =
                (self.builder.place(op, is_store)?, if is_store { operands[0] } else { module.result(op) });
            return self.access(place, value, is_store, is_innermost).map(|()| 0);
        }
        if let Some(lanes) = Lanes::of(module, op) {
            return self.vector_access(op, &lanes, is_innermost);
        }
        let ty = module.type_of(*module.results(op).first()?);
        if ty.is_scalar() {
            return self.builder.scalar_op(op).map(|()| 0);
        }
        let count = self.lanes_of(ty)?;
        let term = match kind {
            VectorBroadcast | VectorSplat => self.builder.term(operands[0])?,
            Constant => {
                let dense = module.attr(op, "value").and_then(Attr::as_dense)?;
                let bits = Some(dense.at(0)).filter(|&first| (1..count as usize).all(|at| dense.at(at) == first))?;
                self.builder.read(
                    (
                        Operand::Constant(self.builder.code.constant(bits, ScalarType::stored(ty))),
                        ScalarType::of(ty.element())?,
                    ),
                    &[],
                )
            }
            _ => {
                let terms = operands.iter().map(|&operand| self.term(operand)).collect::<Option<Terms>>()?;
                self.builder.elementwise(op, &terms)?;
                // A select by a scalar only passes a vector on.
                return Some(if module.type_of(operands[0]).is_scalar() {
                    0
                } else {
                    count * module.results(op).len() as u64
                });
            }
        };
        self.builder.terms.insert(module.result(op), term);
        Some(count)
    }

    fn vector_access(&mut self, op: OpId, lanes: &Lanes, is_innermost: bool) -> Option<u64> {
        let module = self.builder.module;
        let count = self.lanes_of(module.type_of(lanes.vector)).filter(|_| lanes.mask.is_none())?;
        let mut subscripts = match &lanes.start {
            Some(start) => self.builder.all_terms(start)?,
            None => self.builder.place(op, lanes.is_store)?.1,
        };
        for (along, &lane) in lanes.along.iter().zip(&self.lanes) {
            if let Some(dimension) = *along {
                subscripts[dimension] =
                    self.builder.on_indices(ScalarOp::Affine(AffineOp::Add), subscripts[dimension], lane);
            }
        }
        let operand = self.builder.operand(lanes.array)?;
        self.access((operand, subscripts), lanes.vector, lanes.is_store, is_innermost).map(|()| count)
    }

    fn access(
        &mut self,
        (operand, subscripts): ((Operand, ScalarType), Terms),
        value: ValueId,
        is_store: bool,
        is_innermost: bool,
    ) -> Option<()> {
        let access = self.builder.access(operand, &subscripts);
        let output = self.builder.nest.outputs.iter().position(|output| Some(output.access) == access);
        if !is_store {
            self.outer_loads.extend(access.filter(|_| !is_innermost));
            let loaded = match output.map(|at| &mut self.builder.nest.outputs[at]) {
                Some(output) => {
                    output.is_read = true;
                    Term::Column(output.value)
                }
                None => self.builder.read(operand, &subscripts),
            };
            self.builder.terms.insert(value, loaded);
            return Some(());
        }
        let access = access.filter(|access| is_innermost && !self.outer_loads.contains(access))?;
        let stored = self.term(value).filter(|_| matches!(operand.0, Operand::Buffer(_)))?;
        if let Some(at) = output {
            let value = self.builder.column(stored);
            let output = &mut self.builder.nest.outputs[at];
            (output.value, output.is_overwritten) = (value, true);
            return Some(());
        }
        let columns = &mut self.builder.nest.columns;
        let total = columns.iter().position(|column| column.source == Source::Read(access));
        total.into_iter().for_each(|total| columns[total].source = Source::Total(access));
        self.builder.output(access, total, stored, None);
        Some(())
    }
}
