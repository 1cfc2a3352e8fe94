//! Sets of kinds of memory access, which decide the barriers that a synchronisation point needs.
//!
//! Two accesses conflict if they are in the same memory space and one of them writes. Addresses are not compared.

use super::Space;

/// For each [`Space`], whether it may be read and whether it may be written. An atomic update counts as a write.
#[derive(Clone, Copy, Default)]
pub(super) struct Accesses {
    reads: [bool; 2],
    writes: [bool; 2],
}

impl Accesses {
    pub fn read(space: Space) -> Self {
        let mut accesses = Self::default();
        accesses.reads[space as usize] = true;
        accesses
    }

    pub fn write(space: Space) -> Self {
        let mut accesses = Self::default();
        accesses.writes[space as usize] = true;
        accesses
    }

    pub fn without(mut self, space: Space) -> Self {
        (self.reads[space as usize], self.writes[space as usize]) = (false, false);
        self
    }

    pub fn conflict_with(self, other: Self, space: Space) -> bool {
        let at = space as usize;
        self.writes[at] && (other.reads[at] || other.writes[at]) || self.reads[at] && other.writes[at]
    }
}

impl std::ops::BitOr for Accesses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let either = |a: [bool; 2], b: [bool; 2]| [a[0] | b[0], a[1] | b[1]];
        Self { reads: either(self.reads, other.reads), writes: either(self.writes, other.writes) }
    }
}
