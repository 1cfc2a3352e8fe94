//! The instructions of the register form, and their operands.

use loopcheck_ir::dialect::arith::{FloatBinary, IntBinary, IntPredicate};
use loopcheck_ir::{AffineOp, BlockId, FloatKind, OpId, Type};

use crate::scalar::int::IntFlags;
use crate::scalar::{FastMath, ScalarOp};

/// An index into one of a frame's three register files: scalars, views or arrays.
pub(crate) type Reg = u32;

/// An index into a function's instructions.
pub(crate) type Pc = u32;

/// The register file that holds values of a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum RegClass {
    /// This also holds values of unsupported types, which can be passed around but not computed with.
    Scalar,
    View,
    Array,
}

impl RegClass {
    #[inline]
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::MemRef(_) => Self::View,
            Type::Tensor(_) | Type::Vector(_) | Type::Aggregate(_) => Self::Array,
            Type::Opaque(_) if loopcheck_ir::dialect::tosa::shape_length(ty).is_some() => Self::Array,
            Type::Opaque(_) if loopcheck_ir::dialect::gpu::MatrixType::of(ty).is_some() => Self::Array,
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
    /// The fuel that each iteration costs: the number of ops directly in the body.
    pub cost: u32,
}

/// Where a jump goes. If `cost` is not 0, the jump skips a `Charge` of that much just before `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: Pc,
    pub cost: u32,
}

/// The integer type of an induction variable, and how it is compared with its bound.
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
    /// `tensor.extract`, with subscripts as in `Load`.
    Extract {
        to: Reg,
        tensor: Reg,
        first: u32,
        rank: u8,
    },
    /// `tensor.insert` into a tensor that is not read again.
    Insert {
        to: Reg,
        tensor: Reg,
        from: Reg,
        first: u32,
        rank: u8,
    },
    /// Charges fuel for the ops of a block.
    Charge(u32),
    Jump(Pc),
    JumpUnless {
        condition: Reg,
        to: Pc,
    },
    // `lower/branches.rs` makes these three of the two above. The edge for a false condition comes first.
    Go(Edge),
    Branch {
        condition: Reg,
        edges: [Edge; 2],
    },
    /// If the result has a flag, this goes on to the `Branch` after it.
    CompareAndBranch {
        operands: Binary,
        predicate: IntPredicate,
        edges: [Edge; 2],
    },
    /// Starts a loop, or jumps to `exit` if it has no iterations.
    Enter {
        bounds: Loop,
        lower: Reg,
        counter: Counter,
        exit: Pc,
    },
    /// Precedes the body of a loop that may run as a nest or in strips. `number` is an index into `Function::loops`. If
    /// the loop has fewer than `2 ^ least` iterations, neither is tried.
    Batch {
        bounds: Loop,
        number: u32,
        least: u8,
    },
    /// Ends an iteration of a loop whose induction variable is a signed 64-bit integer.
    Next {
        bounds: Loop,
        body: Pc,
    },
    /// As `Next`, for an induction variable that is narrower or unsigned.
    NextNarrow {
        bounds: Loop,
        counter: Counter,
        body: Pc,
    },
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
    /// If `take` is set, `from` is not read again. Emptying it lets the next update of the array work in place.
    MoveArray {
        to: Reg,
        from: Reg,
        take: bool,
    },
    /// As `MoveArray` with `take`, for a vector. The old one stays in `from`, where its memory is used again.
    SwapVectors {
        to: Reg,
        from: Reg,
    },
    /// Frees a tensor that is not read again.
    Release(Reg),
    /// Records for coverage that the block was entered.
    RecordBlock(BlockId),
    /// `site` and the operand of `Return` are indices into `Function::lists`.
    Call {
        callee: u32,
        site: u32,
    },
    Return(u32),
    /// Runs the op from the plan with this index, or else from the IR.
    Planned(u32),
    // The inner loop in `dispatch` leaves the instructions from here on to the outer loop in `run`.
    /// Saves the number of live stack buffers in a register.
    OpenScope(Reg),
    /// Releases the stack buffers that were allocated since the matching `OpenScope`.
    CloseScope(Reg),
    /// Ends a region that an op runs as a subroutine.
    Leave,
    /// Suspends the work item at a barrier, shuffle or GPU reduction, until the others arrive.
    Wait,
    /// Runs the op from the IR.
    General,
    /// Stops the run, because the op has an operand or result of an unsupported type.
    UnsupportedType,
    /// Stops the run, because of an attribute of this op. That is the running op, or one that never runs by itself.
    UnsupportedAttribute(OpId),
    /// Checks what the attributes of the function that was just entered promise.
    CheckPromises,
    /// In a symbolic run, the `JumpUnless` of a structured branch. If the condition is symbolic, both arms run.
    Split {
        condition: Reg,
        to: Pc,
    },
    /// Where the arms of a `Split` meet.
    Join,
}

impl Instr {
    /// The registers of an instruction that only computes one scalar from two.
    pub fn binary_mut(&mut self) -> Option<&mut Binary> {
        use Instr::*;
        match self {
            AddI(it, _)
            | SubI(it, _)
            | MulI(it, _)
            | AndI(it)
            | OrI(it)
            | XOrI(it)
            | Int(it, ..)
            | AddF32(it)
            | MulF32(it)
            | AddF64(it)
            | MulF64(it)
            | Float(it, ..) => Some(it),
            _ => None,
        }
    }
}
