//! The binary ops of the `index` dialect, and their `arith` equivalents.

use super::arith::IntBinary;

named_enum! {
    /// An op that takes two indices and returns an index.
    IndexBinary {
        Add "index.add",
        Sub "index.sub",
        Mul "index.mul",
        DivS "index.divs",
        DivU "index.divu",
        CeilDivS "index.ceildivs",
        CeilDivU "index.ceildivu",
        FloorDivS "index.floordivs",
        RemS "index.rems",
        RemU "index.remu",
        And "index.and",
        Or "index.or",
        Xor "index.xor",
        Shl "index.shl",
        ShrS "index.shrs",
        ShrU "index.shru",
        MinS "index.mins",
        MaxS "index.maxs",
        MinU "index.minu",
        MaxU "index.maxu",
    }
}

impl IndexBinary {
    /// The `arith` op with the same meaning.
    pub fn as_arith(self) -> IntBinary {
        match self {
            Self::Add => IntBinary::AddI,
            Self::Sub => IntBinary::SubI,
            Self::Mul => IntBinary::MulI,
            Self::DivS => IntBinary::DivSI,
            Self::DivU => IntBinary::DivUI,
            Self::CeilDivS => IntBinary::CeilDivSI,
            Self::CeilDivU => IntBinary::CeilDivUI,
            Self::FloorDivS => IntBinary::FloorDivSI,
            Self::RemS => IntBinary::RemSI,
            Self::RemU => IntBinary::RemUI,
            Self::And => IntBinary::AndI,
            Self::Or => IntBinary::OrI,
            Self::Xor => IntBinary::XOrI,
            Self::Shl => IntBinary::ShLI,
            Self::ShrS => IntBinary::ShRSI,
            Self::ShrU => IntBinary::ShRUI,
            Self::MinS => IntBinary::MinSI,
            Self::MaxS => IntBinary::MaxSI,
            Self::MinU => IntBinary::MinUI,
            Self::MaxU => IntBinary::MaxUI,
        }
    }
}
