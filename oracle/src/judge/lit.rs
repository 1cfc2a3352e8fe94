//! What is not held against a pass on a lit test.
//!
//! Such a test was written to be matched as text, and never ran. Its author gave no thought to a negative size, to a
//! step of zero, or to the order of the unregistered ops that keep its values alive.

use loopcheck_interp::{Argument, Input, Stop, Ub, Value};
use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpKind, ValueId};

use super::{Comparison, Inputs, Oracle};
use crate::outcome::{Judgement, Leniency, Outcome};
use crate::side::Side;
use crate::verdict::Class;

/// The least that makes sense for `value`, if it is a step or a size.
fn least(module: &Module, value: ValueId) -> Option<i64> {
    let of_use = |(user, position)| match module.kind(user) {
        OpKind::ScfFor => (position == 2).then_some(1),
        OpKind::ScfParallel | OpKind::ScfForall => module.segment(user, 2).contains(&value).then_some(1),
        OpKind::TensorEmpty | OpKind::TensorGenerate => Some(0),
        OpKind::MemRefAlloc | OpKind::MemRefAlloca => module.segment(user, 0).contains(&value).then_some(0),
        OpKind::TensorExtractSlice | OpKind::MemRefSubview | OpKind::MemRefReinterpretCast => {
            module.segment(user, 2).contains(&value).then_some(0)
        }
        OpKind::Cast(Cast::IndexCast | Cast::IndexCastUI) => least(module, module.result(user)),
        _ => None,
    };
    module.uses(value).filter_map(of_use).max()
}

impl Comparison<'_> {
    /// Whether `failure` is to be dropped, since no author would give the function `input`.
    pub(super) fn is_never_meant(&mut self, input: &Input, failure: &Outcome) -> bool {
        let (module, function) = (self.pair.source.module, self.pair.source.function);
        let is_size = matches!(failure, Outcome::TargetStopped(Stop::Ub(it)) if matches!(it.ub, Ub::NegativeSize(_)));
        let is_absurd = |(argument, &value): (&Argument, &ValueId)| match argument {
            Argument::Value(Value::Scalar(number))
                if module.type_of(value).int_width().is_some_and(|width| width > 1) =>
            {
                least(module, value).max(is_size.then_some(0)).is_some_and(|least| number.signed() < least)
            }
            _ => false,
        };
        let is_dropped = self.oracle.is_lenient
            && self.oracle.inputs.fixed.is_empty()
            && self.oracle.is_finding(failure)
            && input.iter().zip(module.arguments(module.body(function.0))).any(is_absurd);
        if is_dropped && self.judgement.leniencies.is_empty() {
            self.judgement.leniencies.push(Leniency::SizesAndSteps);
        }
        is_dropped
    }
}

impl Oracle {
    /// Judges a function, and once more with its events in any order if only placeholders make those.
    pub(crate) fn judge_leniently(&self, source: &Side, target: &Side, function: Func) -> Judgement {
        let strict = self.judge(source, target, function, Inputs::FromSignature);
        let has_only_placeholders = || {
            let symbols = source.reachable_symbols(function.0);
            let is_declared = |&op: &_| Func::of(source.module, op).is_some_and(|it| it.body(source.module).is_none());
            source.unregistered.as_ref().is_some_and(|names| !names.is_empty()) && !symbols.iter().any(is_declared)
        };
        let is_difference = matches!(strict.outcome, Outcome::Differs(_)) && self.is_finding(&strict.outcome);
        if !self.is_lenient || self.unordered_events || !is_difference || !has_only_placeholders() {
            return strict;
        }
        let mut again =
            Self { unordered_events: true, ..self.clone() }.judge(source, target, function, Inputs::FromSignature);
        again.leniencies.push(Leniency::OrderOfPlaceholders);
        if self.class(again.verdict()) == Class::Clean { again } else { strict }
    }
}
