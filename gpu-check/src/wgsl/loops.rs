//! Translates loops. A parallel loop inside a kernel runs sequentially, in the thread that reaches it.

use loopcheck_ir::dialect::affine::{AffineFor, AffineParallel, GroupedBounds};
use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::dialect::scf::{ScfFor, ScfForall, ScfParallel};
use loopcheck_ir::{OpId, OpKind};

use super::code::Statement;
use super::narrowing::Range;
use super::scalar::identity;
use super::shapes::element_count;
use super::{ScalarType, Translated, Translator, Value, Word, untranslatable};

/// The bounds and the step of one loop dimension.
#[derive(Clone)]
pub(super) struct LoopBounds {
    lower: Value,
    upper: Value,
    step: Value,
    scalar_type: ScalarType,
    is_unsigned: bool,
}

impl LoopBounds {
    pub fn from_i32(lower: &str, upper: &str, step: &str) -> Self {
        let [lower, upper, step] = [lower, upper, step].map(|text| Value::Scalar(text.into(), Word::I32));
        Self { lower, upper, step, scalar_type: ScalarType::I32, is_unsigned: false }
    }

    fn all(lower: Vec<Value>, upper: Vec<Value>, steps: Vec<Value>) -> Vec<Self> {
        let bounds =
            |((lower, upper), step)| Self { lower, upper, step, scalar_type: ScalarType::INDEX, is_unsigned: false };
        lower.into_iter().zip(upper).zip(steps).map(bounds).collect()
    }

    /// Returns the most iterations that the loop can have, if its bounds show that.
    fn max_trips(&self) -> Option<u64> {
        let (Value::Narrowed(_, lower), Value::Narrowed(_, upper), Value::Narrowed(_, step)) =
            (&self.lower, &self.upper, &self.step)
        else {
            return None;
        };
        (!self.is_unsigned).then(|| ((upper.high - lower.low).max(0) as u64).div_ceil(step.low.max(1) as u64))
    }

    fn runs_once(&self) -> bool {
        self.lower.as_constant().is_some() && self.upper.as_constant().is_some() && self.max_trips() == Some(1)
    }

    /// Returns the initial value of the induction variable. It is held in 32 bits if every value that the variable
    /// takes fits, including the one that ends the loop.
    fn start(&self) -> Value {
        if let (Value::Narrowed(first, lower), Value::Narrowed(_, upper), Value::Narrowed(_, step)) =
            (&self.lower, &self.upper, &self.step)
            && !self.is_unsigned
            && let Some(range) = Range::enclosing(&[lower.low, lower.high, upper.high + step.high])
        {
            return Value::Narrowed(first.clone(), range);
        }
        Value::Scalar(self.lower.text(), self.scalar_type.word())
    }
}

impl Translator<'_> {
    /// Emits a `loop` around `body`. `varies` says whether its trip count may differ between threads.
    pub(super) fn emit_loop(
        &mut self,
        varies: bool,
        max_trips: Option<u64>,
        body: impl FnOnce(&mut Self) -> Translated,
    ) -> Translated {
        self.state.loop_depth += 1;
        let body = self.nested(varies, body)?;
        self.state.loop_depth -= 1;
        self.state.code.push(Statement::Loop(body, max_trips));
        Ok(())
    }

    pub(super) fn break_if(&mut self, condition: &str) {
        self.line(format!("if {condition} {{ break; }}"));
    }

    /// Emits a nest of counted loops, outermost first. `body` receives their induction variables.
    pub(super) fn emit_loop_nest(
        &mut self,
        loops: &[LoopBounds],
        varies: bool,
        body: &mut dyn FnMut(&mut Self, &[Value]) -> Translated,
    ) -> Translated {
        let Some((bounds, inner)) = loops.split_first() else { return body(self, &[]) };
        let mut inner_loops = |this: &mut Self, iv: &Value| {
            this.emit_loop_nest(inner, varies, &mut |this, ivs| body(this, &[std::slice::from_ref(iv), ivs].concat()))
        };
        if bounds.runs_once() {
            let iv = self.store_in_variable(&bounds.lower);
            return inner_loops(self, &iv);
        }
        let iv = self.store_in_variable(&bounds.start());
        // A driver that knows the trip count unrolls the loop, which takes several times as long to compile.
        if let Value::Narrowed(name, _) | Value::Scalar(name, Word::I32) = &iv {
            self.line(format!("{name} ^= p0.x;"));
        }
        let predicate = if bounds.is_unsigned { IntPredicate::Uge } else { IntPredicate::Sge };
        self.emit_loop(varies, bounds.max_trips(), |this| {
            this.break_if(&Value::compare(predicate, &iv, &bounds.upper));
            inner_loops(this, &iv)?;
            this.line(match &iv {
                Value::Narrowed(name, _) => format!("{name} += {};", bounds.step.low_i32()),
                _ => format!(
                    "{0} = {1};",
                    iv.text(),
                    bounds.scalar_type.truncated(format!("{} + {}", iv.text(), bounds.step.text()))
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
                    self.min_or_max(IntBinary::MaxSI, &lower.map.results, lower)?,
                    self.min_or_max(IntBinary::MinSI, &upper.map.results, upper)?,
                    step,
                ]
            }
            None => self.get_all(bounds)?.try_into().expect("a verified scf.for"),
        };
        let scalar_type = self.scalar_type(ScfFor(op).iv(module))?;
        let range =
            LoopBounds { lower, upper, step, scalar_type, is_unsigned: module.attr(op, "unsignedCmp").is_some() };
        let (carried, inits) = (self.variables_for(module.results(op))?, self.get_all(inits)?);
        self.assign(&carried, &inits)?;
        self.bind(ScfFor(op).iter_args(module), &carried);
        let varies = self.any_varies(bounds);
        self.emit_loop_nest(&[range], varies, &mut |this, ivs| {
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
        self.emit_loop(true, None, |this| {
            let operands = module.operands(this.block(before)?);
            let (condition, passed) = (this.scalar(operands[0])?, this.get_all(&operands[1..])?);
            this.assign(&results, &passed)?;
            this.break_if(&format!("{condition} == 0"));
            this.region(after, &carried)
        })
    }

    fn group_bounds(&mut self, pick: IntBinary, bounds: &GroupedBounds) -> Translated<Vec<Value>> {
        bounds.groups().map(|group| self.min_or_max(pick, group, bounds.applied)).collect()
    }

    /// Returns the dimensions of a parallel loop, and the initial value of each result.
    fn parallel_header(&mut self, op: OpId) -> Translated<(Vec<LoopBounds>, Vec<Value>)> {
        let module = self.module;
        if let Some(it) = ScfParallel::of(module, op) {
            let [lower, upper, steps, inits] =
                [it.lower_bounds(module), it.upper_bounds(module), it.steps(module), it.inits(module)]
                    .map(|values| self.get_all(values));
            Ok((LoopBounds::all(lower?, upper?, steps?), inits?))
        } else if let Some(it) = AffineParallel::of(module, op) {
            let lower = self.group_bounds(IntBinary::MaxSI, &it.lower_bounds(module))?;
            let upper = self.group_bounds(IntBinary::MinSI, &it.upper_bounds(module))?;
            let steps = it.steps(module).into_iter().map(Value::index).collect();
            let kinds = it.reductions(module).into_iter().zip(module.results(op));
            let inits = kinds
                .map(|(kind, &result)| {
                    let (scalar_type, count) = (self.scalar_type(result)?, element_count(module.type_of(result))?);
                    Ok(Value::Vector(vec![Value::Scalar(identity(kind, scalar_type), scalar_type.word()); count]))
                })
                .collect::<Translated<_>>()?;
            Ok((LoopBounds::all(lower, upper, steps), inits))
        } else if module.results(op).is_empty() {
            let it = ScfForall(op);
            let [lower, upper, steps] =
                [it.lower_bounds(module), it.upper_bounds(module), it.steps(module)].map(|list| self.mixed(&list));
            Ok((LoopBounds::all(lower?, upper?, steps?), Vec::new()))
        } else {
            untranslatable("an scf.forall over tensors")
        }
    }

    pub(super) fn parallel_loop(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let ((loops, inits), results) = (self.parallel_header(op)?, module.results(op));
        let totals = self.variables_for(results)?;
        self.assign(&totals, &inits)?;
        let varies = self.any_varies(module.operands(op));
        self.emit_loop_nest(&loops, varies, &mut |this, ivs| {
            this.bind_ivs(op, ivs, varies);
            let terminator = this.block(module.body(op))?;
            for (position, (total, &operand)) in totals.iter().zip(module.operands(terminator)).enumerate() {
                let next = this.get(operand)?;
                let combined = match module.kind(op) {
                    OpKind::ScfParallel => this.apply(module.regions(terminator)[position], &[total.clone(), next])?,
                    _ => {
                        let kind = AffineParallel(op).reductions(module)[position];
                        this.combine_elements(kind, this.scalar_type(operand)?, total, &next)?
                    }
                };
                this.assign(std::slice::from_ref(total), &[combined])?;
            }
            Ok(())
        })
    }
}
