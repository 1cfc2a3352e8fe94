//! The instructions of the register form, and their operands.

use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary, IntPredicate};
use loopcheck_ir::{AffineOp, BlockId, FloatKind, Type};

use crate::scalar::int::IntFlags;
use crate::scalar::{FastMath, ScalarOp};

/// An index into the frame's file of scalars, of views or of arrays.
pub(crate) type Reg = u32;

/// An index into a function's instructions.
pub(crate) type Pc = u32;

/// The register file that holds values of a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Class {
    /// Also for types without semantics, which can only be passed along.
    Scalar,
    View,
    Array,
}

impl Class {
    #[inline]
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::MemRef(_) => Self::View,
            Type::Tensor(_) | Type::Vector(_) => Self::Array,
            Type::Opaque(text) if &*text == "!llvm.ptr" => Self::View,
            _ => Self::Scalar,
        }
    }
}

/// `to = a OP b`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary {
    pub to: Reg,
    pub a: Reg,
    pub b: Reg,
}

/// A register plus a constant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subscript {
    pub reg: Reg,
    pub plus: i32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub iv: Reg,
    pub upper: Reg,
    pub step: Reg,
    /// The ops in the body's own block, which each trip pays in fuel.
    pub cost: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub width: u8,
    pub unsigned: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Instr {
    Move {
        to: Reg,
        from: Reg,
    },
    // Integer ops without flags, with their width.
    AddI(Binary, u8),
    SubI(Binary, u8),
    MulI(Binary, u8),
    AndI(Binary),
    OrI(Binary),
    XOrI(Binary),
    Int(Binary, IntBinary, u8, IntFlags),
    Less(Binary),
    CmpI(Binary, IntPredicate),
    Select(Binary, Reg),
    /// Sign-extends or truncates.
    Resize {
        to: Reg,
        from: Reg,
        width: u8,
    },
    AddF32(Binary),
    MulF32(Binary),
    AddF64(Binary),
    MulF64(Binary),
    Float(Binary, FloatBinary, FloatKind),
    AffineAdd(Binary),
    /// `to = a + b * factor`.
    AffineScaledAdd(Binary, i32),
    Affine(Binary, AffineOp),
    Load1 {
        to: Reg,
        view: Reg,
        index: [Subscript; 1],
    },
    Load2 {
        to: Reg,
        view: Reg,
        index: [Subscript; 2],
    },
    /// `first` and `rank` select from `Function::subscripts`.
    Load {
        to: Reg,
        view: Reg,
        first: u32,
        rank: u8,
    },
    Store1 {
        from: Reg,
        view: Reg,
        index: [Subscript; 1],
    },
    Store2 {
        from: Reg,
        view: Reg,
        index: [Subscript; 2],
    },
    Store {
        from: Reg,
        view: Reg,
        first: u32,
        rank: u8,
    },
    /// Pays for the ops of a block.
    Charge(u32),
    Jump(Pc),
    JumpUnless {
        condition: Reg,
        to: Pc,
    },
    /// Starts a loop, or jumps to `exit` if it has no trips.
    Enter {
        bounds: Loop,
        lower: Reg,
        counter: Counter,
        exit: Pc,
    },
    /// Stands before the body of an innermost loop. `number` selects from `Function::strips`.
    Strips {
        bounds: Loop,
        number: u32,
    },
    /// Ends a trip of a loop over signed 64-bit integers.
    Next {
        bounds: Loop,
        body: Pc,
    },
    NextNarrow {
        bounds: Loop,
        counter: Counter,
        body: Pc,
    },
    // The dispatch loop hands the rest to the machine.
    Scalar {
        op: ScalarOp,
        fast_math: FastMath,
        to: Reg,
        operands: [Reg; 3],
    },
    MoveView {
        to: Reg,
        from: Reg,
    },
    /// With `take`, `from` is not read again, and giving it up lets the next update work in place.
    MoveArray {
        to: Reg,
        from: Reg,
        take: bool,
    },
    Reach(BlockId),
    /// Notes in a register how many stack buffers are live.
    OpenScope(Reg),
    CloseScope(Reg),
    Call(u32),
    Return,
    /// Ends a region that an op runs as a subroutine.
    Leave,
    /// Stops until the other work items arrive.
    Wait,
    General,
    /// An op with a type that has no semantics.
    UnsupportedType,
}
