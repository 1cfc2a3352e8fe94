//! Typed indices into a [`Module`](crate::Module)'s arenas.

use std::num::NonZeroU32;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) fn new(index: usize) -> Self {
                let stored = u32::try_from(index + 1).ok().and_then(NonZeroU32::new);
                Self(stored.expect("an arena holds fewer than 2^32 entries"))
            }

            /// The position in the arena, for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

ids! {
    /// An operation.
    OpId;
    /// A block.
    BlockId;
    /// A region.
    RegionId;
    /// An op result or a block argument.
    ValueId;
    /// One operand slot of one op.
    UseId;
}
