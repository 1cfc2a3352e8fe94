//! Describes structured ops as nests: their loops, the indexing map of each operand, and a payload.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{AffineExpr, AffineMap, Attr, BlockId, DYNAMIC, OpId, OpKind, ValueId};

use super::builder::{Builder, MAX_OPS, Term, Terms};
use super::form::{Extent, Index, Nest, Operand};
use crate::code::Code;
use crate::ops::{Structured, combining_kind, only_combines, promotion};
use crate::scalar::{FastMath, ScalarOp, ScalarType};

impl Nest {
    pub fn of_op(code: &Code, op: OpId) -> Option<Self> {
        let mut builder = Builder::new(code, op);
        match code.module.kind(op) {
            OpKind::TensorGenerate => builder.generate(op)?,
            OpKind::VectorContract => builder.contract(op)?,
            OpKind::VectorReduction | OpKind::VectorMultiReduction => builder.reduction(op)?,
            OpKind::VectorOuterProduct => builder.outer_product(op)?,
            _ => builder.linalg(op)?,
        }
        builder.finish()
    }
}

fn plain(op: ScalarOp) -> (ScalarOp, FastMath) {
    (op, FastMath::NONE)
}

impl Builder<'_> {
    /// Adds the loops, each as long as the dimensions that it indexes directly.
    fn loops(&mut self, values: &[ValueId], maps: &[AffineMap], is_parallel: impl Fn(usize) -> bool) -> Option<()> {
        for (&value, map) in values.iter().zip(maps) {
            (self.module.type_of(value).rank().unwrap_or(0) == map.results.len()).then_some(())?;
            let operand = self.operand(value)?.0;
            for (dimension, expr) in map.results.iter().enumerate() {
                if let AffineExpr::Dim(level) = *expr {
                    self.nest.dimensions.push((operand, dimension, level as usize));
                }
            }
        }
        for level in 0..maps.first()?.dims as usize {
            let first = self.nest.dimensions.iter().position(|&(.., other)| other == level)?;
            let (operand, dimension, _) = self.nest.dimensions.remove(first);
            self.level(Extent::Dimension(operand, dimension), is_parallel(level))?;
        }
        Some(())
    }

    fn subscripts(&mut self, map: &AffineMap) -> Option<Terms> {
        let leaf = |builder: &mut Self, leaf: &AffineExpr| {
            if let AffineExpr::Dim(level) = *leaf { Some(builder.counter(level as usize)) } else { None }
        };
        map.results.iter().map(|expr| self.expr(expr, &leaf)).collect()
    }

    fn read_through(&mut self, value: ValueId, map: &AffineMap) -> Option<Term> {
        let subscripts = self.subscripts(map)?;
        Some(self.read(self.operand(value)?, &subscripts))
    }

    /// Adds the ops of `block`, and returns what it yields.
    fn payload(&mut self, block: BlockId) -> Option<Terms> {
        let module = self.module;
        self.nest.payload = Some(block);
        for op in module.ops(block).take(MAX_OPS) {
            self.accepts(op)?;
            self.nest.fuel_per_point += 1;
            match module.kind(op) {
                OpKind::LinalgYield | OpKind::TensorYield => return self.all_terms(module.operands(op)),
                OpKind::LinalgIndex if module.kind(module.parent_op(op)?) != OpKind::TensorGenerate => {
                    let level = module.attr(op, "dim")?.as_int()? as usize;
                    let counter = self.counter(Some(level).filter(|&level| level < self.nest.levels.len())?);
                    self.terms.insert(module.result(op), counter);
                }
                _ => self.scalar_op(op)?,
            }
        }
        None
    }

    fn linalg(&mut self, op: OpId) -> Option<()> {
        let (module, values) = (self.module, self.module.operands(op));
        let structured = Structured::of(module, op)?;
        let Structured { ref maps, payload, inputs, .. } = structured;
        self.loops(values, maps, |level| structured.is_parallel(level))?;
        let mut outputs = Vec::new();
        for (position, (&value, map)) in values.iter().zip(maps).enumerate() {
            let argument = module.arguments(payload).get(position).copied().filter(|&it| module.is_used(it));
            let element = if position < inputs {
                let Some(_) = argument else { continue };
                Some(self.read_through(value, map)?)
            } else {
                let subscripts = self.subscripts(map)?;
                let access = self.access(self.operand(value)?, &subscripts)?;
                outputs.push((access, argument.map(|_| self.total(access))));
                outputs[position - inputs].1.map(Term::Column)
            };
            self.terms.extend(argument.zip(element));
        }
        let (yielded, mut results) = (self.payload(payload)?, module.results(op).iter());
        (yielded.len() == outputs.len()).then_some(())?;
        for ((access, total), value) in outputs.into_iter().zip(yielded) {
            let result = match self.nest.accesses[access].operand {
                Operand::Buffer(_) => None,
                Operand::Array(_) => Some(self.reg(*results.next()?)),
                _ => return None,
            };
            self.output(access, total, value, result);
        }
        self.nest.fuel_per_point += structured.accesses_per_point(module) as u64;
        self.nest.order_may_matter = !only_combines(module, payload, inputs);
        Some(())
    }

    /// Makes the result of `op` a new array with one element for each point.
    fn new_result(&mut self, op: OpId, value: Term) -> Option<()> {
        let result = self.module.result(op);
        let counters: Terms = (0..self.nest.levels.len()).map(|level| self.counter(level)).collect();
        let access = self.access((Operand::New, ScalarType::of(self.module.type_of(result).element())?), &counters)?;
        self.output(access, None, value, Some(self.reg(result)));
        self.nest.fuel_per_point += 1;
        Some(())
    }

    /// Adds a loop for each dimension of the result, and returns their counters.
    fn loops_over_result(&mut self, op: OpId, sizes: &[ValueId]) -> Option<Terms> {
        let (shape, mut sizes) = (self.module.type_of(self.module.result(op)).shape()?, sizes.iter());
        let add = |&size: &i64| {
            let size = if size == DYNAMIC { Index::Register(self.reg(*sizes.next()?)) } else { Index::Constant(size) };
            let extent = Extent::Index(self.index(size));
            self.level(extent, true).map(|level| self.counter(level))
        };
        shape.iter().map(add).collect()
    }

    fn generate(&mut self, op: OpId) -> Option<()> {
        let (module, body) = (self.module, self.module.body(op));
        let counters = self.loops_over_result(op, module.operands(op))?;
        self.terms.extend(module.arguments(body).iter().copied().zip(counters));
        let value = *self.payload(body)?.first()?;
        self.new_result(op, value)
    }

    /// `new` where the `vector.mask` around `op` is set, and `old` elsewhere. The mask has a dimension for each loop.
    fn masked(&mut self, op: OpId, new: Term, old: Term, num: ScalarType) -> Option<Term> {
        let module = self.module;
        let Some(owner) = module.parent_op(op).filter(|&owner| module.kind(owner) == OpKind::VectorMask) else {
            return Some(new);
        };
        let mask = self.read_through(module.operands(owner)[0], &AffineMap::identity(self.nest.levels.len() as u32))?;
        Some(self.apply(plain(ScalarOp::Select), &[mask, new, old], num))
    }

    /// Makes the result of `op` its accumulator, combined with `term` at each point.
    fn accumulate(&mut self, op: OpId, start: (Operand, ScalarType), map: &AffineMap, term: Term) -> Option<()> {
        let (kind, num) = combining_kind(self.module, op).ok().filter(|&(_, num)| num == start.1)?;
        let subscripts = self.subscripts(map)?;
        let access = self.access(start, &subscripts)?;
        let total = self.total(access);
        let fast_math =
            if self.module.kind(op) == OpKind::VectorContract { FastMath::NONE } else { FastMath::of(self.module, op) };
        let new = self.apply((ScalarOp::combiner(kind, num).ok()?, fast_math), &[Term::Column(total), term], num);
        let value = self.masked(op, new, Term::Column(total), num)?;
        self.output(access, Some(total), value, Some(self.reg(self.module.result(op))));
        Some(())
    }

    fn contract(&mut self, op: OpId) -> Option<()> {
        let (module, values) = (self.module, self.module.operands(op));
        let maps = module.attr(op, "indexing_maps")?.as_array()?.iter().map(|map| map.as_map().cloned());
        let maps: [AffineMap; 3] = maps.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let iterators = module.attr(op, "iterator_types")?.as_array()?;
        let is_parallel = |level| iterators.get(level).and_then(Attr::as_keyword) != Some("reduction");
        self.loops(values, &maps, is_parallel)?;
        let num = combining_kind(module, op).ok()?.1;
        let mut factor = |at: usize| {
            let lanes = self.read_through(values[at], &maps[at])?;
            let cast = promotion(self.operand(values[at])?.1, num).ok()?;
            Some(cast.map_or(lanes, |cast| self.apply(plain(cast), &[lanes], num)))
        };
        let factors = [factor(0)?, factor(1)?];
        let product = self.apply(plain(ScalarOp::multiplier(num)), &factors, num);
        self.nest.fuel_per_point = 6;
        self.accumulate(op, self.operand(values[2])?, &maps[2], product)
    }

    fn reduction(&mut self, op: OpId) -> Option<()> {
        let (module, values) = (self.module, self.module.operands(op));
        let rank = module.type_of(values[0]).rank().filter(|&rank| rank > 0)? as u32;
        let reduced = match module.kind(op) {
            OpKind::VectorReduction => vec![0],
            _ => module.attr(op, "reduction_dims")?.to_ints().filter(|reduced| !reduced.is_empty())?,
        };
        let all = AffineMap::identity(rank);
        self.loops(&values[..1], std::slice::from_ref(&all), |_| false)?;
        let (kind, num) = combining_kind(module, op).ok()?;
        let start = match values.get(1) {
            Some(&accumulator) => self.operand(accumulator)?,
            None => {
                self.nest.fuel = 1;
                (Operand::Constant(num.identity(kind)), num)
            }
        };
        let kept = (0..rank).filter(|&level| !reduced.contains(&level.into())).map(AffineExpr::Dim);
        let lane = self.read_through(values[0], &all)?;
        self.nest.fuel_per_point = 1;
        self.accumulate(op, start, &AffineMap::new(rank, 0, kept), lane)
    }

    fn outer_product(&mut self, op: OpId) -> Option<()> {
        let (module, values) = (self.module, self.module.operands(op));
        let (kind, num) = combining_kind(module, op).ok()?;
        let counters = self.loops_over_result(op, &[])?;
        let (row, column) = counters.split_at_checked(1)?;
        let (a, b) = (self.read(self.operand(values[0])?, row), self.read(self.operand(values[1])?, column));
        let Some(&accumulator) = values.get(2) else {
            let product = self.apply(plain(ScalarOp::multiplier(num)), &[a, b], num);
            return self.new_result(op, product);
        };
        let old = self.read(self.operand(accumulator)?, &counters);
        let new = match (kind, num) {
            (AtomicKind::AddF, ScalarType::Float(float)) => self.apply(plain(ScalarOp::Fma(float)), &[a, b, old], num),
            _ => {
                let product = self.apply(plain(ScalarOp::multiplier(num)), &[a, b], num);
                self.apply(plain(ScalarOp::combiner(kind, num).ok()?), &[old, product], num)
            }
        };
        let value = self.masked(op, new, old, num)?;
        self.new_result(op, value)
    }
}
