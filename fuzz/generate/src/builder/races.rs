//! Keeps the iterations of parallel loops independent.
//!
//! A loop may write a buffer only if all its accesses to it go through one view, and have the same multiple of the
//! loop's variable in the same subscript. Then two iterations never touch the same cell.

use loopcheck_ir::ValueId;
use loopcheck_ir::dialect::arith::AtomicKind;

use super::{Generator, Index, Loop, Roots};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Effect {
    Read,
    Write,
    /// An atomic update whose result is not used. Such updates of one kind may meet in a cell.
    Atomic(AtomicKind),
}

/// The subscript that tells the iterations apart.
#[derive(Clone, Copy, PartialEq)]
struct Partition {
    view: ValueId,
    dimension: usize,
    factor: i64,
    offset: i64,
}

#[derive(Clone, Copy, PartialEq)]
struct Claim {
    roots: Roots,
    partition: Option<Partition>,
    effect: Effect,
}

/// The accesses of one parallel loop so far.
#[derive(Clone, Default)]
pub(crate) struct Claims {
    claims: Vec<Claim>,
    /// The buffers that each iteration allocates for itself.
    private: Roots,
    /// Whether several threads will run each iteration. It may then write a buffer only once, and not read it.
    is_replicated: bool,
}

impl Claims {
    /// Forgets the accesses so far, as after a barrier.
    pub fn clear(&mut self) {
        self.claims.clear();
    }

    pub fn make_private(&mut self, roots: Roots) {
        self.private |= roots;
    }

    pub fn replicated(is_replicated: bool) -> Self {
        Self { is_replicated, ..Self::default() }
    }

    pub fn include(&mut self, other: Self) {
        self.claims.extend(other.claims);
    }

    fn allows(&self, new: Claim) -> bool {
        let is_compatible = |old: &Claim| match (old.effect, new.effect) {
            _ if old.roots & new.roots & !self.private == 0 => true,
            (Effect::Read, Effect::Read) => true,
            (Effect::Atomic(old), Effect::Atomic(new)) if old == new => !self.is_replicated,
            _ => !self.is_replicated && new.partition.is_some() && old.partition == new.partition,
        };
        let is_alone = new.roots & !self.private == 0
            || match new.effect {
                Effect::Read => true,
                Effect::Write => new.partition.is_some(),
                Effect::Atomic(_) => !self.is_replicated,
            };
        is_alone && self.claims.iter().all(is_compatible)
    }
}

fn partition(of: &Loop, view: ValueId, subscripts: &[Index], extents: &[i64]) -> Option<Partition> {
    subscripts.iter().enumerate().find_map(|(dimension, index)| {
        let &[(variable, factor)] = &*index.terms else { return None };
        let extent = (dimension + extents.len()).checked_sub(subscripts.len()).map_or(1, |at| extents[at]);
        let separates = variable == of.variable && index.scaling.is_none() && factor.abs() * of.step >= extent;
        separates.then_some(Partition { view, dimension, factor, offset: index.constant })
    })
}

impl Generator<'_, '_> {
    /// Records an access to `extents` elements along the last dimensions of `view`, unless it could race. With no
    /// subscripts, it is an access to anything in the view.
    pub fn claim(&mut self, view: ValueId, subscripts: &[Index], extents: &[i64], effect: Effect) -> Option<()> {
        let roots = self.roots(view);
        let claim = |of: &Loop| Claim { roots, partition: partition(of, view, subscripts, extents), effect };
        let is_allowed = |of: &Loop| of.claims.as_ref().is_none_or(|claims| claims.allows(claim(of)));
        let is_writable = effect == Effect::Read || self.is_writable(roots);
        (!self.scope.has_only_scalars && is_writable && self.loops.iter().all(is_allowed)).then_some(())?;
        for of in &mut self.loops {
            if let Some((new, claims)) = of.claims.is_some().then(|| claim(of)).zip(of.claims.as_mut()) {
                claims.claims.push(new);
            }
        }
        self.note_access(roots, effect);
        Some(())
    }

    /// Whether several threads will run the current iteration, so that an update would take place more than once.
    pub fn is_replicated(&self) -> bool {
        self.loops.iter().any(|it| it.claims.as_ref().is_some_and(|claims| claims.is_replicated))
    }

    pub fn claim_whole(&mut self, view: ValueId, effect: Effect) -> Option<()> {
        self.claim(view, &[], &[], effect)
    }
}
