//! Decides whether the observable results of one run refine those of another.
//!
//! Where the source has poison the target may have anything. Every other element must be equal bit for bit, with
//! all NaNs alike. After runs with exact floats, an element may also differ if its residues are equal, since then
//! the order of evaluation alone made the difference.

mod interface;
mod prints;

use std::borrow::Cow;
use std::ops::ControlFlow;

use loopcheck_interp::{Array, Execution, Global, Scalar, Value};
use loopcheck_ir::{FloatKind, FunctionType, Type};
use rustc_hash::FxHashMap;

pub(crate) use self::interface::changed_interface;
use crate::assumption::Tolerance;
use crate::difference::{Difference, Mismatch, Output, Place, TypedScalar};
use crate::globals::Declared;
use crate::side::Entry;

pub(crate) enum Refinement {
    Holds,
    /// It holds but for the order of evaluation. This is the first element that differs.
    Reassociated(Box<Difference>),
    Fails(Box<Difference>),
}

/// One run of `entry`.
#[derive(Clone, Copy)]
pub(crate) struct Observed<'a> {
    pub entry: &'a Entry<'a>,
    pub execution: &'a Execution,
}

struct Comparer<'a> {
    source: Observed<'a>,
    target: Observed<'a>,
    /// Whether both runs carried residues.
    is_exact: bool,
    compares_private_globals: bool,
    tolerance: Tolerance,
    reassociated: Option<Box<Difference>>,
    /// The first difference that proves nothing. The search goes on, since one elsewhere may prove a failure.
    undecided: Option<Box<Difference>>,
}

/// Breaks at the first difference that is certain.
type Flow = ControlFlow<Box<Difference>>;

fn differs(place: impl Into<Place>, mismatch: Mismatch) -> Flow {
    Flow::Break(Difference::new(place, mismatch))
}

pub(crate) fn compare<'a>(
    source: Observed<'a>,
    target: Observed<'a>,
    is_exact: bool,
    compares_private_globals: bool,
    tolerance: Tolerance,
) -> Refinement {
    let signature = source.entry.function.signature(source.entry.module);
    let mut comparer =
        Comparer { source, target, is_exact, compares_private_globals, tolerance, reassociated: None, undecided: None };
    match comparer.everything(signature).break_value().or(comparer.undecided) {
        Some(difference) => Refinement::Fails(difference),
        None => comparer.reassociated.map_or(Refinement::Holds, Refinement::Reassociated),
    }
}

pub(crate) fn is_nan(scalar: Scalar, ty: Type) -> bool {
    ty.float_kind().is_some_and(|kind| kind.to_f64(scalar.bits()).is_nan())
}

/// Whether the bits are those of a NaN, in the float type `ty` or in one that is as wide as the integer `ty`.
fn has_nan_bits(scalar: Scalar, ty: Type) -> bool {
    let is_nan = |kind: FloatKind| kind.to_f64(scalar.unsigned(kind.width())).is_nan();
    FloatKind::ALL
        .into_iter()
        .any(|kind| (ty == Type::Float(kind) || ty.int_width() == Some(kind.width())) && is_nan(kind))
}

/// Whether each of the two is +0 or -0 when its bits are read as a float.
fn are_zeros(source: Scalar, target: Scalar, ty: Type) -> bool {
    if let Some(kind) = ty.float_kind() {
        return [source, target].iter().all(|it| kind.to_f64(it.bits()) == 0.0);
    }
    let magnitude = |scalar: Scalar| ty.bit_width().map(|width| scalar.bits() << (64 - width) << 1);
    magnitude(source) == Some(0) && magnitude(target) == Some(0) && ty != Type::I1
}

impl<'a> Comparer<'a> {
    fn everything(&mut self, signature: &FunctionType) -> Flow {
        let (source, target) = (self.source.execution, self.target.execution);
        for (position, (pair, &ty)) in source.results.iter().zip(&target.results).zip(&signature.results).enumerate() {
            let output = || Output::Result(position);
            match pair {
                (Value::Scalar(source), Value::Scalar(target)) => {
                    self.element(*source, *target, ty, &|| output().into())?
                }
                (Value::Array(source), Value::Array(target)) => self.array(source, target, ty.part(), &output)?,
                _ => differs(output(), Mismatch::Rank)?,
            }
        }
        for (position, (pair, &ty)) in source.buffers.iter().zip(&target.buffers).zip(&signature.inputs).enumerate() {
            let output = || Output::Argument(position);
            match pair {
                (Some(source), Some(target)) => self.array(source, target, ty.part(), &output)?,
                (Some(_), None) => differs(output(), Mismatch::Deallocated)?,
                (None, _) => {}
            }
        }
        self.globals()?;
        self.printed_lines()
    }

    /// Passes may add globals, and may do as they like with a private one that nothing reads.
    fn is_observed(&self, name: &str) -> bool {
        let is_observed = |it: Declared| it.is_public || self.compares_private_globals && it.is_read;
        [self.source, self.target].iter().all(|side| side.entry.program.declared_global(name).is_some_and(is_observed))
    }

    fn globals(&mut self) -> Flow {
        let (source, target) = (self.source, self.target);
        let by_name =
            |side: Observed<'a>| FxHashMap::from_iter(side.execution.globals.iter().map(|it| (&*it.name, it)));
        let (in_source, in_target) = (by_name(source), by_name(target));
        let only_in_target = target.execution.globals.iter().filter(|it| !in_source.contains_key(&*it.name));
        for Global { name, .. } in source.execution.globals.iter().chain(only_in_target) {
            let is_public = source.entry.program.declared_global(name).is_some_and(|it| it.is_public);
            let last = |side: Observed, used: &FxHashMap<&str, &'a Global>| {
                used.get(&**name)
                    .map(|&it| Cow::Borrowed(it))
                    .or_else(|| side.entry.initial_global(name).map(Cow::Owned))
            };
            if is_public && !target.entry.program.has_symbol(name) {
                // A global that was only read may have been made private and folded, which a pass can be told to do.
                if last(source, &in_source).as_deref() != source.entry.initial_global(name).as_ref() {
                    return differs(Output::Global(name.clone()), Mismatch::MissingGlobal);
                }
            } else if self.is_observed(name)
                && let Some((ours, theirs)) = last(source, &in_source).zip(last(target, &in_target))
            {
                self.global(&ours, &theirs)?;
            }
        }
        Flow::Continue(())
    }

    fn global(&mut self, source: &Global, target: &Global) -> Flow {
        if source.element != target.element || source.contents.len() != target.contents.len() {
            // A pass has changed its layout. The values that the program reads from it are still compared.
            return Flow::Continue(());
        }
        let output = || Output::Global(source.name.clone());
        self.elements(&source.contents, &target.contents, source.element.part(), &output)
    }

    fn array(&mut self, source: &Array, target: &Array, ty: Type, output: &dyn Fn() -> Output) -> Flow {
        if source.shape() != target.shape() {
            return differs(output(), Mismatch::Shape { source: source.shape().into(), target: target.shape().into() });
        }
        self.elements(source, target, ty, output)
    }

    fn elements(&mut self, source: &Array, target: &Array, ty: Type, output: &dyn Fn() -> Output) -> Flow {
        let is_equal = |(source, target): (&Scalar, &Scalar)| source == target && !source.is_order_dependent();
        // Nearly all arrays are equal, and slices compare much faster than ndarray's iterators do.
        if source.as_slice().zip(target.as_slice()).is_some_and(|(ours, theirs)| ours.iter().zip(theirs).all(is_equal))
        {
            return Flow::Continue(());
        }
        for (position, (ours, theirs)) in source.iter().zip(target).enumerate().filter(|&(_, pair)| !is_equal(pair)) {
            let place = || Place { output: output(), index: Some(unravel(position, source.shape())) };
            self.element(*ours, *theirs, ty, &place)?;
        }
        Flow::Continue(())
    }

    /// Floats of one sign are ordered as their bits are, so this also serves for integers that hold those bits.
    fn may_be_last_digits(&self, source: Scalar, target: Scalar, ty: Type) -> bool {
        let units = match ty.bit_width() {
            Some(20..) => 64,
            Some(9..) => 2,
            _ => 1,
        };
        // Below the smallest normal number, a function's intermediate results may have overflowed or lost all digits.
        let is_tiny = |value: Scalar| match ty.float_kind() {
            Some(FloatKind::F32) => f32::from_bits(value.bits() as u32).abs() < f32::MIN_POSITIVE,
            Some(FloatKind::F64) => f64::from_bits(value.bits()).abs() < f64::MIN_POSITIVE,
            _ => false,
        };
        let is_near = source.bits().abs_diff(target.bits()) <= units || is_tiny(source) && is_tiny(target);
        self.source.execution.used_approximate_function && is_near
    }

    fn element(&mut self, ours: Scalar, theirs: Scalar, ty: Type, place: &dyn Fn() -> Place) -> Flow {
        let (source, target) = (TypedScalar { value: ours, ty }, TypedScalar { value: theirs, ty });
        if ours.is_poison() || ty.float_kind().is_some_and(|kind| self.tolerance.ignores(ours.bits(), kind)) {
            return Flow::Continue(());
        }
        if ours.is_order_dependent() {
            self.undecided.get_or_insert_with(|| Difference::new(place(), Mismatch::SourceOrder));
            return Flow::Continue(());
        }
        if theirs.is_poison() {
            return differs(place(), Mismatch::Poison { source, target });
        }
        if theirs.is_order_dependent() {
            return differs(place(), Mismatch::TargetOrder);
        }
        if ours.bits() == theirs.bits() || is_nan(ours, ty) && is_nan(theirs, ty) {
            return Flow::Continue(());
        }
        if ty.float_kind().is_some_and(|kind| self.tolerance.accepts(ours.bits(), theirs.bits(), kind)) {
            return Flow::Continue(());
        }
        if ours.has_unspecified_sign() && has_nan_bits(ours, ty) && has_nan_bits(theirs, ty) {
            return Flow::Continue(());
        }
        let other_value = || Difference::new(place(), Mismatch::Value { source, target });
        let is_from_floats = ty.float_kind().is_some() || self.is_exact && ours.residue() != 0;
        if is_from_floats && are_zeros(ours, theirs, ty) {
            let is_free = self.source.execution.zero_sign_is_free;
            return if is_free { Flow::Continue(()) } else { Flow::Break(other_value()) };
        }
        if self.is_exact && ours.residue() != 0 && ours.residue() == theirs.residue() {
            self.reassociated.get_or_insert_with(other_value);
        } else if self.is_exact && is_from_floats && self.may_be_last_digits(ours, theirs, ty) {
            self.undecided.get_or_insert_with(|| Difference::new(place(), Mismatch::LastDigits { source, target }));
        } else {
            return Flow::Break(other_value());
        }
        Flow::Continue(())
    }
}

/// The subscripts of the element at a row-major position.
pub(crate) fn unravel(mut position: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (subscript, &size) in index.iter_mut().zip(shape).rev() {
        (position, *subscript) = (position / size, position % size);
    }
    index
}
