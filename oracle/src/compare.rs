//! Decides whether what one run lets us observe refines what another does.
//!
//! Where the source has poison the target may have anything. Every other element must be equal bit for bit,
//! all NaNs alike. After runs with exact floats, an element may also differ if its residues are equal: then the
//! order of evaluation alone made the difference. Rounding that steered a branch is not recognised as such.

use std::ops::ControlFlow;

use loopcheck_interp::{Array, Execution, Global, Scalar, Value, format_scalar};
use loopcheck_ir::{FloatKind, FunctionType, Type};

use crate::prints;
use crate::side::Runner;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Mismatch {
    /// Another value in one element.
    Value,
    /// Nearly the same float, after a function whose last digits are up to its implementation.
    LastDigits,
    /// Another shape, or other text.
    Form,
    Poison,
    Deallocated,
    /// What the target gives depends on the order of parallel work.
    TargetOrder,
    /// What the source gives does, so there is nothing to hold the target to.
    SourceOrder,
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub mismatch: Mismatch,
    pub detail: String,
}

pub(crate) enum Comparison {
    Refines,
    /// With the first element that differs.
    Reassociated(String),
    Differs(Difference),
}

/// One run, as the comparison needs it.
#[derive(Clone, Copy)]
pub(crate) struct Observed<'a> {
    /// How messages call this side.
    pub name: &'a str,
    pub program: &'a dyn Runner,
    pub execution: &'a Execution,
}

pub(crate) struct Comparer<'a> {
    pub source: Observed<'a>,
    pub target: Observed<'a>,
    /// Both runs carried residues.
    pub is_exact: bool,
    reassociated: Option<String>,
    /// Kept until the end, since a definite difference elsewhere still counts.
    undecided: Option<Difference>,
}

pub(crate) type Flow = ControlFlow<Difference>;

pub(crate) fn differs(mismatch: Mismatch, detail: String) -> Flow {
    Flow::Break(Difference { mismatch, detail })
}

pub(crate) fn compare(signature: &FunctionType, source: Observed, target: Observed, is_exact: bool) -> Comparison {
    let mut comparer = Comparer { source, target, is_exact, reassociated: None, undecided: None };
    match comparer.everything(signature).break_value().or(comparer.undecided) {
        Some(difference) => Comparison::Differs(difference),
        None => comparer.reassociated.map_or(Comparison::Refines, Comparison::Reassociated),
    }
}

/// A value with all the digits that tell it from its neighbours.
pub fn show(scalar: Scalar, ty: Type) -> String {
    match ty {
        _ if scalar.is_uninitialised() => "uninitialised".into(),
        _ if scalar.is_poison() => "poison".into(),
        Type::Float(FloatKind::F64) => format!("{:?}", FloatKind::F64.to_f64(scalar.bits())),
        Type::Float(kind) => format!("{:?}", kind.to_f64(scalar.bits()) as f32),
        Type::Index => scalar.signed().to_string(),
        _ => format_scalar(scalar, ty),
    }
}

/// The scalar type at the bottom of a type, which may be a memref of vectors.
pub(crate) fn scalar_type(ty: Type) -> Type {
    ty.element().element()
}

pub(crate) fn is_nan(scalar: Scalar, ty: Type) -> bool {
    ty.float_kind().is_some_and(|kind| kind.to_f64(scalar.bits()).is_nan())
}

/// Whether the two are the zeros of a float type, or an integer view of them.
fn are_zeros(source: Scalar, target: Scalar, ty: Type) -> bool {
    let magnitude = |scalar: Scalar| ty.bit_width().map(|width| scalar.bits() << (64 - width) << 1);
    magnitude(source) == Some(0) && magnitude(target) == Some(0) && ty != Type::I1
}

impl<'a> Comparer<'a> {
    fn everything(&mut self, signature: &FunctionType) -> Flow {
        let (source, target) = (self.source.execution, self.target.execution);
        for (position, (pair, &ty)) in source.results.iter().zip(&target.results).zip(&signature.results).enumerate() {
            let place = || format!("result {position}");
            match pair {
                (Value::Scalar(source), Value::Scalar(target)) => self.element(*source, *target, ty, &place)?,
                (Value::Array(source), Value::Array(target)) => self.array(source, target, scalar_type(ty), &place)?,
                _ => differs(Mismatch::Form, format!("{} is a scalar on one side only", place()))?,
            }
        }
        for (position, (pair, &ty)) in source.buffers.iter().zip(&target.buffers).zip(&signature.inputs).enumerate() {
            let place = || format!("argument {position}");
            match pair {
                (Some(source), Some(target)) => self.array(source, target, scalar_type(ty), &place)?,
                (Some(_), None) => {
                    differs(Mismatch::Deallocated, format!("only the {} deallocates {}", self.target.name, place()))?;
                }
                (None, _) => {}
            }
        }
        self.globals()?;
        prints::compare(self)
    }

    /// A global that one side lacks is passed over: passes may add globals, and drop those that nothing reads.
    fn globals(&mut self) -> Flow {
        let find = |side: Observed<'a>, name: &str| side.execution.globals.iter().find(|global| global.name == name);
        let (source, target) = (self.source, self.target);
        for ours in &source.execution.globals {
            match find(target, &ours.name) {
                Some(theirs) => self.global(ours, theirs)?,
                None => target.program.initial_global(&ours.name).iter().try_for_each(|it| self.global(ours, it))?,
            }
        }
        for theirs in target.execution.globals.iter().filter(|global| find(source, &global.name).is_none()) {
            source.program.initial_global(&theirs.name).iter().try_for_each(|ours| self.global(ours, theirs))?;
        }
        Flow::Continue(())
    }

    fn global(&mut self, source: &Global, target: &Global) -> Flow {
        let place = || format!("@{}", source.name);
        if source.element != target.element || source.contents.len() != target.contents.len() {
            // Laid out anew. What the program reads from it is still compared.
            return Flow::Continue(());
        }
        self.elements(&source.contents, &target.contents, scalar_type(source.element), &place)
    }

    fn array(&mut self, source: &Array, target: &Array, ty: Type, place: &dyn Fn() -> String) -> Flow {
        if source.shape() != target.shape() {
            let shapes = self.both(format!("{:?}", source.shape()), format!("{:?}", target.shape()));
            return differs(Mismatch::Form, format!("the shape of {} is {shapes}", place()));
        }
        self.elements(source, target, ty, place)
    }

    fn elements(&mut self, source: &Array, target: &Array, ty: Type, place: &dyn Fn() -> String) -> Flow {
        let is_settled = |(source, target): (&Scalar, &Scalar)| source == target && !source.is_order_dependent();
        if source
            .as_slice()
            .zip(target.as_slice())
            .is_some_and(|(ours, theirs)| ours.iter().zip(theirs).all(is_settled))
        {
            return Flow::Continue(());
        }
        for (position, (ours, theirs)) in source.iter().zip(target).enumerate().filter(|&(_, pair)| !is_settled(pair)) {
            let element = || format!("element {:?} of {}", unravel(position, source.shape()), place());
            self.element(*ours, *theirs, ty, &element)?;
        }
        Flow::Continue(())
    }

    pub fn both(&self, source: String, target: String) -> String {
        format!("{source} in the {} and {target} in the {}", self.source.name, self.target.name)
    }

    /// Floats of one sign are ordered as their bits are, so this also serves for integers that hold those bits.
    fn may_be_last_digits(&self, source: Scalar, target: Scalar, ty: Type) -> bool {
        let units = if ty.bit_width() > Some(16) { 64 } else { 2 };
        self.source.execution.used_approximate_function && source.bits().abs_diff(target.bits()) <= units
    }

    pub fn element(&mut self, source: Scalar, target: Scalar, ty: Type, place: &dyn Fn() -> String) -> Flow {
        let detail = |this: &Self| format!("{} is {}", place(), this.both(show(source, ty), show(target, ty)));
        let by_order =
            |side: Observed| format!("{} in the {} depends on the order of parallel work", place(), side.name);
        if source.is_poison() {
            return Flow::Continue(());
        }
        if source.is_order_dependent() {
            let difference = || Difference { mismatch: Mismatch::SourceOrder, detail: by_order(self.source) };
            self.undecided = self.undecided.take().or_else(|| Some(difference()));
            return Flow::Continue(());
        }
        if target.is_poison() {
            return differs(Mismatch::Poison, detail(self));
        }
        if target.is_order_dependent() {
            return differs(Mismatch::TargetOrder, by_order(self.target));
        }
        if source.bits() == target.bits() || is_nan(source, ty) && is_nan(target, ty) {
            return Flow::Continue(());
        }
        let is_from_floats = ty.float_kind().is_some() || self.is_exact && source.residue() != 0;
        if is_from_floats && are_zeros(source, target, ty) {
            let is_free = self.source.execution.zero_sign_is_free;
            return if is_free { Flow::Continue(()) } else { differs(Mismatch::Value, detail(self)) };
        }
        if self.is_exact && source.residue() != 0 && source.residue() == target.residue() {
            self.reassociated = self.reassociated.take().or_else(|| Some(detail(self)));
        } else if self.is_exact && is_from_floats && self.may_be_last_digits(source, target, ty) {
            let difference = |this: &Self| Difference { mismatch: Mismatch::LastDigits, detail: detail(this) };
            self.undecided = self.undecided.take().or_else(|| Some(difference(self)));
        } else {
            return differs(Mismatch::Value, detail(self));
        }
        Flow::Continue(())
    }
}

/// The subscripts of the element at a row-major position.
fn unravel(mut position: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (subscript, &size) in index.iter_mut().zip(shape).rev() {
        (position, *subscript) = (position / size, position % size);
    }
    index
}
