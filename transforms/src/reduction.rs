//! Recognises the `iter_args` that are reductions, and gives the identity of each kind of reduction.
//!
//! An `iter_arg` is followed along its chain of single uses, through inner `affine.for` loops, to the yield. A
//! reduction under a conditional, or one that goes through memory, is not recognised.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::{Attr, Module, OpId, Type};
use smallvec::SmallVec;

use crate::loops::{only_use, terminator};
use crate::refusal::{Refusal, Site};

/// An `iter_arg` whose only use is to be combined with other values, by one associative and commutative op,
/// and yielded again.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub kind: AtomicKind,
    pub identity: Attr,
    /// The combining ops in order, those in inner loops included.
    pub combiners: SmallVec<[OpId; 2]>,
}

impl Reduction {
    /// Returns one reduction for each `iter_arg` of the loop, or a refusal if one of them is not a reduction.
    pub fn all(module: &Module, target: AffineFor) -> Result<Vec<Self>, Refusal> {
        let at = |position| {
            let recurrence =
                || Refusal::Recurrence { position, carrier: Site::new(module, terminator(module, target)) };
            Self::at(module, target, position).ok_or_else(recurrence)
        };
        (0..module.results(target.0).len()).map(at).collect()
    }

    fn at(module: &Module, target: AffineFor, position: usize) -> Option<Self> {
        let mut combiners = SmallVec::new();
        follow(module, target, position, &mut combiners)?;
        let op = module.kind(*combiners.first()?);
        let kind = AtomicKind::of_combiner(op)?;
        let identity = identity(kind, module.type_of(target.iter_args(module)[position]))?;
        combiners.iter().all(|&other| module.kind(other) == op).then_some(Self { kind, identity, combiners })
    }

    /// Removes the overflow and fast-math flags of the combining ops. They describe the partial results, which change
    /// when the reduction is reordered.
    pub fn drop_flags(&self, module: &mut Module) {
        for &combiner in &self.combiners {
            module.remove_attr(combiner, "overflowFlags");
            module.remove_attr(combiner, "fastmath");
        }
    }
}

/// Follows an `iter_arg` from use to use until it is yielded in its own position.
fn follow(module: &Module, target: AffineFor, position: usize, combiners: &mut SmallVec<[OpId; 2]>) -> Option<()> {
    let mut value = target.iter_args(module)[position];
    loop {
        let (user, operand) = only_use(module, value).filter(|(user, _)| module.parent_op(*user) == Some(target.0))?;
        if user == terminator(module, target) {
            return (operand == position).then_some(());
        } else if let Some(inner) = AffineFor::of(module, user) {
            let inner_position = (operand + module.results(user).len()).checked_sub(module.operands(user).len())?;
            follow(module, inner, inner_position, combiners)?;
            value = module.results(user)[inner_position];
        } else {
            AtomicKind::of_combiner(module.kind(user))?;
            combiners.push(user);
            value = module.result(user);
        }
    }
}

/// Returns the identity of a reduction on a scalar or vector type. That of `addf` is -0.0, because adding +0.0 would
/// turn -0.0 into +0.0.
pub fn identity(kind: AtomicKind, ty: Type) -> Option<Attr> {
    use AtomicKind::*;
    let element = ty.element();
    let scalar = match element {
        Type::Float(float) => {
            let value = match kind {
                AddF if float.has_sign() => -0.0,
                MulF => 1.0,
                MaxNumF | MinNumF if float.has_nan() => f64::NAN,
                MaximumF | MaxNumF => float.lowest(),
                MinimumF | MinNumF => float.highest(),
                _ => return None,
            };
            Attr::float(value, float)
        }
        Type::Index | Type::Int(1..=64) => {
            let unused = 64 - element.int_width()?;
            let value = match kind {
                AddI | OrI | XOrI | MaxU => 0,
                MulI => 1,
                AndI | MinU => -1,
                MaxS => i64::MIN >> unused,
                MinS => i64::MAX >> unused,
                _ => return None,
            };
            Attr::int(value, element)
        }
        _ => return None,
    };
    match (ty, &scalar) {
        (Type::Vector(_), &Attr::Int(value, _)) => Some(Attr::dense(ty, vec![value as u64])),
        (Type::Vector(_), &Attr::Float(bits, _)) => Some(Attr::dense(ty, vec![bits])),
        _ => ty.is_scalar().then_some(scalar),
    }
}

/// Returns the initial value of an `affine.parallel` reduction. It is the identity, except that `addf` starts from
/// +0.0.
pub fn parallel_init(kind: AtomicKind, ty: Type) -> Option<Attr> {
    match (kind, ty) {
        (AtomicKind::AddF, Type::Float(float)) => Some(Attr::float(0.0, float)),
        _ => identity(kind, ty),
    }
}

/// Returns the reductions of a loop if reordering its iterations leaves their results exactly the same. A sum or
/// product of floats is refused, because its rounding depends on the order.
pub fn require_reorderable(module: &Module, target: AffineFor) -> Result<Vec<Reduction>, Refusal> {
    let reductions = Reduction::all(module, target)?;
    match reductions.iter().find(|reduction| matches!(reduction.kind, AtomicKind::AddF | AtomicKind::MulF)) {
        Some(rounding) => Err(Refusal::FloatOrder(Site::new(module, rounding.combiners[0]))),
        None => Ok(reductions),
    }
}
