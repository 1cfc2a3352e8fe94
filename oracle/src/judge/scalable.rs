//! Judges functions with scalable vectors, at each of several values of `vscale`.

use loopcheck_interp::{Argument, Array, Input, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, Type};
use ndarray::Dimension;

use super::{Inputs, Oracle};
use crate::inputs::Unreached;
use crate::outcome::{Judgement, Outcome, Undecided, WhichSide};
use crate::proof::Bound;
use crate::side::Side;
use crate::verdict::{Class, Verdict};

const USUAL_VSCALES: [u32; 3] = [1, 2, 4];

/// `input` for a function of `module`, with the lanes of its scalable vectors repeated or cut off to fit `vscale`.
pub fn input_for_vscale(module: &Module, function: Func, input: &Input, vscale: u32) -> Input {
    let fit = |(argument, &ty): (&Argument, &Type)| match argument {
        Argument::Value(Value::Array(cells)) if ty.is_scalable() && !cells.is_empty() => {
            let vector = if ty.as_vector().is_some() { ty } else { ty.element() };
            let (old, lanes) = (cells.shape(), vector.with_vscale(vscale).shape().unwrap_or(&[]));
            let outer = old[..old.len().saturating_sub(lanes.len())].iter().copied();
            let shape: Vec<_> = outer.chain(lanes.iter().map(|&size| size as usize)).collect();
            let wrapped = |at: &[usize]| Vec::from_iter(at.iter().zip(old).map(|(at, size)| at % size));
            Array::from_shape_fn(shape, |at| cells[&wrapped(at.slice())[..]]).into()
        }
        _ => argument.clone(),
    };
    input.iter().zip(&function.signature(module).inputs).map(fit).collect()
}

/// Keeps the places that both lists have.
fn keep_common(places: &mut Vec<Unreached>, others: &[Unreached]) {
    let key = |it: &Unreached| (it.location, it.role, it.owner, it.ordinal);
    places.retain(|place| others.iter().any(|other| key(other) == key(place) && other.function == place.function));
}

impl Oracle {
    /// The first finding, or else the least certain judgement. A value at which the source is undefined is dropped.
    pub(super) fn judge_scalable(&self, source: (&Side, Func), target: (&Side, Func), inputs: Inputs) -> Judgement {
        let modules = [source.0.module_for(source.1), target.0.module_for(target.1)];
        let vscales = self.inputs.vscale.as_ref().map_or(&USUAL_VSCALES[..], std::slice::from_ref);
        let mut all = Vec::new();
        for &vscale in vscales {
            let mut judgement = Judgement { vscales: vec![vscale], ..self.judge_at(vscale, source, &modules, inputs) };
            if let Outcome::Proved(proof) = &mut judgement.outcome {
                proof.instances.iter_mut().for_each(|instance| instance.push((Bound::Vscale, vscale.into())));
            }
            if judgement.verdict().class() == Class::Finding || judgement.verdict() == Verdict::OutOfTime {
                return judgement;
            }
            all.push(judgement);
        }
        let is_undefined = |it: &Judgement| {
            it.verdict() == Verdict::SourceUb || matches!(it.outcome, Outcome::Undecided(Undecided::NothingDefined))
        };
        if !all.iter().all(is_undefined) {
            all.retain(|it| !is_undefined(it));
        }
        let can_join = |it: &Judgement| matches!(it.outcome, Outcome::Agrees | Outcome::Unchanged | Outcome::Proved(_));
        if let Some(position) = all.iter().position(|it| !can_join(it)) {
            let worst = all.iter().position(|it| it.verdict().class() != Class::Clean);
            return all.swap_remove(worst.unwrap_or(position));
        }
        let join = |mut all: Judgement, next: Judgement| {
            // A pass may have replaced a scalable size by a fixed one, which changes nothing where `vscale` is 1.
            if next.changed && !all.changed {
                return Judgement { vscales: [all.vscales, next.vscales.clone()].concat(), ..next };
            }
            if let (Outcome::Proved(proof), Outcome::Proved(other)) = (&mut all.outcome, next.outcome) {
                proof.join(*other);
            }
            all.vscales.extend(next.vscales);
            all.inputs_tried += next.inputs_tried;
            all.inputs_defined += next.inputs_defined;
            all.ops_executed += next.ops_executed;
            keep_common(&mut all.unreached, &next.unreached);
            keep_common(&mut all.unreached_in_target, &next.unreached_in_target);
            all
        };
        all.into_iter().reduce(join).expect("some value was tried")
    }

    fn judge_at(
        &self,
        vscale: u32,
        (source, function): (&Side, Func),
        modules: &[Module; 2],
        inputs: Inputs,
    ) -> Judgement {
        let fixed = |module: &Module, which| {
            module.with_vscale(vscale).map_err(|error| Undecided::NotScalable(which, error.message))
        };
        let (before, after) = match (fixed(&modules[0], WhichSide::Source), fixed(&modules[1], WhichSide::Target)) {
            (Ok(before), Ok(after)) => (before, after),
            (Err(reason), _) | (_, Err(reason)) => return Judgement { changed: true, ..Judgement::of(reason) },
        };
        let (mut before, after) = (Side::new(&before), Side::new(&after));
        before.unregistered.clone_from(&source.unregistered);
        let Inputs::Given(given, case) = inputs else { return self.judge_fixed(&before, &after, function, inputs) };
        let fitted: Vec<_> = given.iter().map(|it| input_for_vscale(source.module, function, it, vscale)).collect();
        self.judge_fixed(&before, &after, function, Inputs::Given(&fitted, case))
    }
}
