//! Pairs the outputs of two symbolic runs. It follows `compare`, but what that lets pass as unknown is a mismatch here.

use loopcheck_interp::symbolic::{ScalarType, Terms};
use loopcheck_interp::{Array, Execution, Global, Printed, Scalar, Stop, Unsupported, Value};
use loopcheck_ir::{Location, Type};
use loopcheck_prove::Output as Pairing;

use super::data::Data;
use crate::compare::{Observed, Refinement, compare, unravel};
use crate::difference::{LineKind, Output, Place};
use crate::globals::Declared;
use crate::judge::refinement::Pair;
use crate::outcome::WhichSide;
use crate::proof::NotProved;

/// For each output, the position of its first pairing, and its shape.
#[derive(Default)]
pub(super) struct Places(Vec<(usize, Output, Option<Vec<usize>>)>);

impl Places {
    pub fn of(&self, pairing: usize) -> Place {
        let (first, output, shape) = self.0.iter().rfind(|place| place.0 <= pairing).expect("a first output");
        Place { output: output.clone(), index: shape.as_ref().map(|shape| unravel(pairing - first, shape)) }
    }
}

pub(super) struct Outputs<'t> {
    terms: &'t mut Terms,
    pub pairings: Vec<Pairing>,
    pub places: Places,
    /// Whether the runs differ in more than the values of their scalars.
    pub is_mismatched: bool,
}

type Paired = Result<(), NotProved>;

impl<'t> Outputs<'t> {
    pub fn of(
        pair: &Pair,
        data: &Data,
        [before, after]: &[Execution; 2],
        terms: &'t mut Terms,
    ) -> Result<Self, NotProved> {
        let is_mismatched = pair.leak(before, after).is_some();
        let mut outputs = Self { terms, pairings: Vec::new(), places: Places::default(), is_mismatched };
        let signature = pair.source.function.signature(pair.source.module);
        for (position, (values, ty)) in before.results.iter().zip(&after.results).zip(&signature.results).enumerate() {
            match values {
                (Value::Scalar(ours), Value::Scalar(theirs)) => {
                    outputs.add(Output::Result(position), None, [(ours, theirs)], *ty)?
                }
                (Value::Array(ours), Value::Array(theirs)) => {
                    outputs.array(Output::Result(position), ours, theirs, *ty)?
                }
                _ => outputs.is_mismatched = true,
            }
        }
        for (position, (buffers, ty)) in before.buffers.iter().zip(&after.buffers).zip(&signature.inputs).enumerate() {
            match buffers {
                (Some(ours), Some(theirs)) => outputs.array(Output::Argument(position), ours, theirs, *ty)?,
                (ours, _) => outputs.is_mismatched |= ours.is_some(),
            }
        }
        outputs.globals(pair, data, before, after)?;
        outputs.prints(pair, &before.output, &after.output)?;
        Ok(outputs)
    }

    fn add<'s>(
        &mut self,
        output: Output,
        shape: Option<Vec<usize>>,
        scalars: impl IntoIterator<Item = (&'s Scalar, &'s Scalar)>,
        ty: Type,
    ) -> Paired {
        self.places.0.push((self.pairings.len(), output, shape));
        for (&ours, &theirs) in scalars {
            let [source, target] = [(ours, WhichSide::Source), (theirs, WhichSide::Target)].map(|(scalar, side)| {
                if scalar.is_order_dependent() && !ours.is_poison() {
                    return Err(NotProved::Order(side, self.places.of(self.pairings.len())));
                }
                let feature = || Unsupported::Feature(format!("a value of type {ty} that depends on data"));
                self.terms
                    .of(scalar)
                    .ok_or_else(|| NotProved::Stopped(side, Stop::Unsupported(feature(), Location::UNKNOWN)))
            });
            self.pairings.push(Pairing { source: source?, target: target?, ty: ScalarType::stored(ty.part()) });
        }
        Ok(())
    }

    fn array(&mut self, output: Output, ours: &Array, theirs: &Array, ty: Type) -> Paired {
        self.is_mismatched |= ours.shape() != theirs.shape();
        self.add(output, Some(ours.shape().into()), ours.iter().zip(theirs), ty)
    }

    fn globals(&mut self, pair: &Pair, data: &Data, before: &Execution, after: &Execution) -> Paired {
        let mut names = Vec::from_iter(before.globals.iter().chain(&after.globals).map(|global| global.name.as_str()));
        names.sort_unstable();
        names.dedup();
        for name in names {
            let sides = [(&pair.source, before), (&pair.target, after)];
            let declared = sides.map(|(entry, _)| entry.program.declared_global(name));
            let is_read = |it: &Option<Declared>| {
                it.is_some_and(|it| it.is_public || pair.compares_private_globals && it.is_read)
            };
            let is_public = declared[0].is_some_and(|it| it.is_public);
            if !(is_public || data.is_state(name) || declared.iter().all(is_read)) {
                continue;
            }
            let last: [Option<Global>; 2] = sides.map(|(entry, execution)| {
                execution.globals.iter().find(|it| it.name == name).cloned().or_else(|| entry.initial_global(name))
            });
            match last {
                [Some(ours), Some(theirs)] if ours.element == theirs.element => {
                    self.array(Output::Global(name.into()), &ours.contents, &theirs.contents, ours.element)?
                }
                [ours, None] => self.is_mismatched |= ours != pair.source.initial_global(name),
                _ => self.is_mismatched = true,
            }
        }
        Ok(())
    }

    /// The text of a symbolic value is that of zero. So such prints must match one by one, and not only line by line.
    fn prints(&mut self, pair: &Pair, ours: &[Printed], theirs: &[Printed]) -> Paired {
        if !ours.iter().chain(theirs).flat_map(|printed| &printed.values).any(|value| value.is_symbolic()) {
            let [ours, theirs] =
                [ours, theirs].map(|output| Execution { output: output.into(), ..Execution::default() });
            let source = Observed { entry: &pair.source, execution: &ours };
            let target = Observed { entry: &pair.target, execution: &theirs };
            self.is_mismatched |=
                !matches!(compare(source, target, false, false, Default::default()), Refinement::Holds);
            return Ok(());
        }
        self.is_mismatched |= ours.len() != theirs.len();
        let mut number = 1;
        for (ours, theirs) in ours.iter().zip(theirs) {
            let form = |it: &Printed| (it.text.clone(), it.element, it.values.len(), it.is_event);
            // The source may leave an order open that the target fixes.
            let keeps_order = theirs.unordered.is_none()
                || (ours.unordered, ours.is_concurrent) == (theirs.unordered, theirs.is_concurrent);
            if form(ours) != form(theirs) || !keeps_order {
                self.is_mismatched = true;
                break;
            }
            let kind = if ours.is_event { LineKind::Event } else { LineKind::Printed };
            let line = Output::Line { kind, number, text: ours.text.trim_end().into() };
            self.add(line, None, ours.values.iter().zip(&theirs.values), ours.element)?;
            number += usize::from(ours.text.ends_with('\n'));
        }
        Ok(())
    }
}
