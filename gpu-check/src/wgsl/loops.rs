//! Loops. One work item runs all iterations of a parallel loop inside a kernel, in order.

use loopcheck_ir::dialect::affine::{AffineFor, AffineParallel, GroupedBounds};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::scf::{ScfFor, ScfForall, ScfParallel};
use loopcheck_ir::{OpId, OpKind};

use super::code::Statement;
use super::scalar::identity;
use super::small::Range;
use super::{Num, Translated, Translator, Value, Word, untranslatable};

#[derive(Clone)]
pub(super) struct Counter {
    lower: Value,
    upper: Value,
    step: Value,
    num: Num,
    is_unsigned: bool,
}

impl Counter {
    pub fn narrow(lower: &str, upper: &str, step: &str) -> Self {
        let [lower, upper, step] = [lower, upper, step].map(|text| Value::Scalar(text.into(), Word::Narrow));
        Self { lower, upper, step, num: Num::I32, is_unsigned: false }
    }

    fn all(lower: Vec<Value>, upper: Vec<Value>, steps: Vec<Value>) -> Vec<Self> {
        let counter = |((lower, upper), step)| Self { lower, upper, step, num: Num::INDEX, is_unsigned: false };
        lower.into_iter().zip(upper).zip(steps).map(counter).collect()
    }

    /// The first index, with the range of all that the loop takes, the one that ends it included.
    fn start(&self) -> Value {
        if let (Value::Small(first, lower), Value::Small(_, upper), Value::Small(_, step)) =
            (&self.lower, &self.upper, &self.step)
            && !self.is_unsigned
            && let Some(range) = Range::over(&[lower.low, lower.high, upper.high + step.high])
        {
            return Value::Small(first.clone(), range);
        }
        Value::Scalar(self.lower.text(), self.num.word())
    }
}

impl Translator<'_> {
    pub(super) fn repeat(&mut self, varies: bool, body: impl FnOnce(&mut Self) -> Translated) -> Translated {
        self.state.has_loops = true;
        self.state.loop_depth += 1;
        let body = self.nested(varies, body)?;
        self.state.loop_depth -= 1;
        self.state.code.push(Statement::Loop(body));
        Ok(())
    }

    pub(super) fn break_if(&mut self, condition: &str) {
        self.line(format!("if {condition} {{ break; }}"));
    }

    /// A nest of loops, outermost first. `body` gets their induction variables.
    pub(super) fn count(
        &mut self,
        counters: &[Counter],
        varies: bool,
        body: &mut dyn FnMut(&mut Self, &[Value]) -> Translated,
    ) -> Translated {
        let Some((counter, inner)) = counters.split_first() else { return body(self, &[]) };
        let iv = self.held(&counter.start());
        let predicate = if counter.is_unsigned { IntPredicate::Uge } else { IntPredicate::Sge };
        self.repeat(varies, |this| {
            this.break_if(&Value::compare(predicate, &iv, &counter.upper));
            this.count(inner, varies, &mut |this, ivs| body(this, &[std::slice::from_ref(&iv), ivs].concat()))?;
            this.line(match &iv {
                Value::Small(name, _) => format!("{name} += {};", counter.step.narrow()),
                _ => format!(
                    "{0} = {1};",
                    iv.text(),
                    counter.num.wrapped(format!("{} + {}", iv.text(), counter.step.text()))
                ),
            });
            Ok(())
        })
    }

    fn bind_ivs(&mut self, op: OpId, ivs: &[Value], varies: bool) {
        for (&argument, iv) in self.module.arguments(self.module.body(op)).iter().zip(ivs) {
            self.state.values.insert(argument, iv.clone());
            self.set_varying(argument, varies);
        }
    }

    pub(super) fn counted_loop(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (bounds, inits) = module.operands(op).split_at(module.operands(op).len() - module.results(op).len());
        let [lower, upper, step] = match AffineFor::of(module, op) {
            Some(affine) => {
                let (lower, upper) = (affine.lower_bound(module), affine.upper_bound(module));
                let step = Value::index(affine.step(module));
                [
                    self.extreme(IntBinary::MaxSI, &lower.map.results, lower)?,
                    self.extreme(IntBinary::MinSI, &upper.map.results, upper)?,
                    step,
                ]
            }
            None => self.get_all(bounds)?.try_into().expect("a verified scf.for"),
        };
        let num = self.num(ScfFor(op).iv(module))?;
        let counter = Counter { lower, upper, step, num, is_unsigned: module.attr(op, "unsignedCmp").is_some() };
        let (carried, inits) = (self.variables_for(module.results(op))?, self.get_all(inits)?);
        self.assign(&carried, &inits)?;
        self.bind(ScfFor(op).iter_args(module), &carried);
        let varies = self.any_varies(bounds);
        self.count(&[counter], varies, &mut |this, ivs| {
            this.bind_ivs(op, ivs, varies);
            this.region(module.regions(op)[0], &carried)
        })
    }

    pub(super) fn while_loop(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (before, after) = (module.body(op), module.regions(op)[1]);
        let (carried, inits) = (self.variables_for(module.arguments(before))?, self.get_all(module.operands(op))?);
        let results = self.variables_for(module.results(op))?;
        self.assign(&carried, &inits)?;
        self.bind(module.arguments(module.blocks(after)[0]), &results);
        self.repeat(true, |this| {
            let operands = module.operands(this.block(before)?);
            let (condition, passed) = (this.scalar(operands[0])?, this.get_all(&operands[1..])?);
            this.assign(&results, &passed)?;
            this.break_if(&format!("{condition} == 0"));
            this.region(after, &carried)
        })
    }

    fn group_bounds(&mut self, pick: IntBinary, bounds: &GroupedBounds) -> Translated<Vec<Value>> {
        bounds.groups().map(|group| self.extreme(pick, group, bounds.applied)).collect()
    }

    /// The counters of a parallel loop, and the first value of each result.
    fn parallel_header(&mut self, op: OpId) -> Translated<(Vec<Counter>, Vec<String>)> {
        let module = self.module;
        if let Some(it) = ScfParallel::of(module, op) {
            let [lower, upper, steps, inits] =
                [it.lower_bounds(module), it.upper_bounds(module), it.steps(module), it.inits(module)]
                    .map(|values| self.get_all(values));
            Ok((Counter::all(lower?, upper?, steps?), inits?.iter().map(Value::text).collect()))
        } else if let Some(it) = AffineParallel::of(module, op) {
            let lower = self.group_bounds(IntBinary::MaxSI, &it.lower_bounds(module))?;
            let upper = self.group_bounds(IntBinary::MinSI, &it.upper_bounds(module))?;
            let steps = it.steps(module).into_iter().map(Value::index).collect();
            let kinds = it.reductions(module).into_iter().zip(module.results(op));
            let inits =
                kinds.map(|(kind, &result)| Ok(identity(kind, self.num(result)?))).collect::<Translated<_>>()?;
            Ok((Counter::all(lower, upper, steps), inits))
        } else if module.results(op).is_empty() {
            let it = ScfForall(op);
            let [lower, upper, steps] =
                [it.lower_bounds(module), it.upper_bounds(module), it.steps(module)].map(|list| self.mixed(&list));
            Ok((Counter::all(lower?, upper?, steps?), Vec::new()))
        } else {
            untranslatable("an scf.forall over tensors")
        }
    }

    pub(super) fn parallel_loop(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let ((counters, inits), results) = (self.parallel_header(op)?, module.results(op));
        results.iter().zip(&inits).try_for_each(|(&result, init)| self.define(result, init))?;
        let varies = self.any_varies(module.operands(op));
        self.count(&counters, varies, &mut |this, ivs| {
            this.bind_ivs(op, ivs, varies);
            let terminator = this.block(module.body(op))?;
            for (position, (&result, &operand)) in results.iter().zip(module.operands(terminator)).enumerate() {
                let (num, total, next) = (this.num(result)?, this.scalar(result)?, this.scalar(operand)?);
                let combined = match module.kind(op) {
                    OpKind::ScfParallel => {
                        this.apply(module.regions(terminator)[position], num.word(), &[&total, &next])?
                    }
                    _ => this.combine(AffineParallel(op).reductions(module)[position], num, &total, &next)?,
                };
                this.line(format!("{total} = {combined};"));
            }
            Ok(())
        })
    }
}
