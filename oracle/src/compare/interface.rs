//! Compares the public globals that two modules declare, which other modules see even if no function uses them.

use loopcheck_ir::{OpId, OpKind};

use super::unravel;
use crate::difference::{Difference, Mismatch, Output, Place, TypedScalar};
use crate::side::{Runner, Side};

/// The first public global of `source` that `target` has lost, or gives other contents to start with.
pub(crate) fn changed_interface(source: &Side, target: &Side) -> Option<Box<Difference>> {
    let module = source.module;
    let is_defined = |&op: &OpId| module.kind(op) == OpKind::MemRefGlobal && module.attr(op, "initial_value").is_some();
    let mut public = module.ops(module.top()).filter(is_defined).filter(|&op| module.is_public(op));
    public.find_map(|op| {
        let name = module.symbol_name(op)?;
        if !target.has_symbol(name) {
            return Some(Difference::new(Output::Global(name.into()), Mismatch::MissingGlobal));
        }
        let theirs = target.globals().get(name)?.op;
        let is_same = module.attr(op, "initial_value") == target.module.attr(theirs, "initial_value");
        (!is_same).then(|| initial_contents(name, source, target)).flatten()
    })
}

/// How the contents that the two sides declare for a global differ.
fn initial_contents(name: &str, source: &dyn Runner, target: &dyn Runner) -> Option<Box<Difference>> {
    let (ours, theirs) = (source.initial_global(name)?, target.initial_global(name)?);
    let (ty, shape) = (ours.element, ours.contents.shape());
    let cells =
        ours.contents.iter().zip(&theirs.contents).filter(|_| ty == theirs.element && shape == theirs.contents.shape());
    let (position, (&ours, &theirs)) =
        cells.enumerate().find(|(_, (ours, theirs))| !ours.is_poison() && ours != theirs)?;
    let place = Place { output: Output::InitialGlobal(name.into()), index: Some(unravel(position, shape)) };
    let (source, target) = (TypedScalar { value: ours, ty }, TypedScalar { value: theirs, ty });
    Some(Difference::new(place, Mismatch::Value { source, target }))
}
