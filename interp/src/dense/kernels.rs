//! Applies an elementwise op to whole arrays.
//!
//! A *kernel* is a loop that calls [`ScalarOp::apply`] with the op and its types as constants, so that the compiler can
//! turn it into vector instructions. Ops without a kernel, and arrays with poison, go one scalar at a time.

use loopcheck_ir::FloatKind::{F32, F64};
use loopcheck_ir::dialect::arith::{Cast, FloatBinary, IntBinary};
use loopcheck_ir::dialect::math::FloatUnary;

use super::DenseArray;
use crate::Scalar;
use crate::arithmetic::Arithmetic;
use crate::fault::Fallible;
use crate::scalar::cast::Conversion;
use crate::scalar::int::IntFlags;
use crate::scalar::{FastMath, ScalarOp, ScalarType};

/// The Rust integer that holds a scalar. A signed one stands for an integer, and an unsigned one for a float.
trait Lane {
    type Bytes: Copy + 'static;

    fn of(bytes: &[u8]) -> &[Self::Bytes];
    fn of_mut(bytes: &mut [u8]) -> &mut [Self::Bytes];
    fn read(bytes: Self::Bytes) -> Scalar;
    fn write(scalar: Scalar) -> Self::Bytes;
}

macro_rules! lanes {
    ($($lane:ty)*) => {$(
        impl Lane for $lane {
            type Bytes = [u8; size_of::<$lane>()];

            #[inline(always)]
            fn of(bytes: &[u8]) -> &[Self::Bytes] {
                bytes.as_chunks().0
            }

            #[inline(always)]
            fn of_mut(bytes: &mut [u8]) -> &mut [Self::Bytes] {
                bytes.as_chunks_mut().0
            }

            #[inline(always)]
            fn read(bytes: Self::Bytes) -> Scalar {
                Scalar::from_bits(<$lane>::from_le_bytes(bytes) as u64)
            }

            #[inline(always)]
            fn write(scalar: Scalar) -> Self::Bytes {
                (scalar.bits as $lane).to_le_bytes()
            }
        }
    )*};
}

lanes!(i8 i16 i32 i64 u32 u64);

/// Sets each lane of `to` from those of the operands. `A` is the type of the first operand, and `B` that of the others.
/// Returns false if any lane gives UB or poison.
#[inline(never)]
fn map<To: Lane, A: Lane, B: Lane>(to: &mut [u8], [a, b, c]: [&[u8]; 3], op: impl Fn() -> ScalarOp) -> bool {
    let mut tags = 0;
    for (((to, &a), &b), &c) in To::of_mut(to).iter_mut().zip(A::of(a)).zip(B::of(b)).zip(B::of(c)) {
        let result = op().apply_inline([A::read(a), B::read(b), B::read(c)]).unwrap_or(Scalar::POISON);
        tags |= result.tag;
        *to = To::write(result);
    }
    tags == 0
}

/// Combines each row of `terms` into `totals`, in order. The op cannot fail, and its operands commute or `totals` is
/// the first.
#[inline(never)]
fn fold<T: Lane>(totals: &mut [u8], terms: &[u8], op: impl Fn() -> ScalarOp) -> bool {
    let combine = |total: Scalar, term: T::Bytes| op().apply_inline([total, T::read(term), total]).unwrap_or(total);
    match (T::of_mut(totals), T::of(terms)) {
        ([], _) => {}
        ([total], terms) => *total = T::write(terms.iter().fold(T::read(*total), |total, &term| combine(total, term))),
        (totals, mut terms) => {
            while let Some(row) = terms.split_off(..totals.len()) {
                totals.iter_mut().zip(row).for_each(|(total, &term)| *total = T::write(combine(T::read(*total), term)));
            }
        }
    }
    true
}

/// Expands `$kernel!(lane type, op)` for each binary op that has a kernel and cannot fail, and gives false for others.
macro_rules! with_binary {
    ($op:expr, $kernel:ident) => {
        with_binary!(
            $op, $kernel,
            ints: [(8 i8) (16 i16) (32 i32) (64 i64)] AddI SubI MulI AndI OrI XOrI MinSI MaxSI,
            floats: AddF SubF MulF DivF MinimumF MaximumF
        )
    };
    ($op:expr, $kernel:ident, ints: $widths:tt $($int:ident)*, floats: $($float:ident)*) => {
        match $op {
            // Bitwise ops preserve sign extension, so an `i1` can be taken for a byte.
            ScalarOp::Int(IntBinary::AndI, 1, _) => $kernel!(i8, ScalarOp::Int(IntBinary::AndI, 8, IntFlags::NONE)),
            ScalarOp::Int(IntBinary::OrI, 1, _) => $kernel!(i8, ScalarOp::Int(IntBinary::OrI, 8, IntFlags::NONE)),
            $(ScalarOp::Int(IntBinary::$int, width, IntFlags::NONE) => with_binary!(@width width, $kernel, $int, $widths),)*
            $(ScalarOp::Float(FloatBinary::$float, F32) => $kernel!(u32, ScalarOp::Float(FloatBinary::$float, F32)),)*
            $(ScalarOp::Float(FloatBinary::$float, F64) => $kernel!(u64, ScalarOp::Float(FloatBinary::$float, F64)),)*
            _ => false,
        }
    };
    (@width $chosen:expr, $kernel:ident, $int:ident, [$(($width:literal $lane:ty))*]) => {
        match $chosen {
            $($width => $kernel!($lane, ScalarOp::Int(IntBinary::$int, $width, IntFlags::NONE)),)*
            _ => false,
        }
    };
}

/// Runs the kernel of `op`, whose last operand has the type `num`. Returns false if there is none, or if it gave up.
fn run_kernel(op: ScalarOp, num: ScalarType, to: &mut [u8], operands: [&[u8]; 3]) -> bool {
    use ScalarType::{Float, Int};
    macro_rules! same_type {
        ($lane:ty, $op:expr) => {
            map::<$lane, $lane, $lane>(to, operands, || $op)
        };
    }
    macro_rules! casts {
        ($cast:expr, $($($ops:ident)|+ : $from:expr, $a:ty => $into:expr, $to:ty;)*) => {
            match $cast {
                $(cast if [$(Cast::$ops),+].into_iter().any(|op| cast == Conversion::new(op, $from, $into)) => {
                    map::<$to, $a, $a>(to, operands, || ScalarOp::Cast(Conversion::new([$(Cast::$ops),+][0], $from, $into)))
                })*
                _ => false,
            }
        };
    }
    match (op, num) {
        (ScalarOp::Fma(F32), _) => same_type!(u32, ScalarOp::Fma(F32)),
        (ScalarOp::FloatUnary(FloatUnary::NegF, F32), _) => {
            same_type!(u32, ScalarOp::FloatUnary(FloatUnary::NegF, F32))
        }
        (ScalarOp::FloatUnary(FloatUnary::AbsF, F32), _) => {
            same_type!(u32, ScalarOp::FloatUnary(FloatUnary::AbsF, F32))
        }
        (ScalarOp::Select, Int(32) | Float(F32)) => map::<u32, i8, u32>(to, operands, || ScalarOp::Select),
        (ScalarOp::Select, Int(64) | Float(F64)) => map::<u64, i8, u64>(to, operands, || ScalarOp::Select),
        (ScalarOp::CmpI(predicate), Int(32)) => map::<i8, i32, i32>(to, operands, || ScalarOp::CmpI(predicate)),
        (ScalarOp::CmpI(predicate), Int(64)) => map::<i8, i64, i64>(to, operands, || ScalarOp::CmpI(predicate)),
        (ScalarOp::CmpF(predicate, F32), _) => map::<i8, u32, u32>(to, operands, || ScalarOp::CmpF(predicate, F32)),
        (ScalarOp::CmpF(predicate, F64), _) => map::<i8, u64, u64>(to, operands, || ScalarOp::CmpF(predicate, F64)),
        (ScalarOp::Cast(cast), _) => casts!(cast,
            ExtSI: Int(8), i8 => Int(32), i32;
            ExtUI: Int(8), i8 => Int(32), i32;
            ExtSI: Int(16), i16 => Int(32), i32;
            ExtSI | IndexCast: Int(32), i32 => Int(64), i64;
            TruncI | IndexCast: Int(64), i64 => Int(32), i32;
            TruncI: Int(32), i32 => Int(8), i8;
            SIToFP: Int(32), i32 => Float(F32), u32;
            ExtF: Float(F32), u32 => Float(F64), u64;
        ),
        _ => with_binary!(op, same_type),
    }
}

/// Whether `op` runs in vector instructions, or nearly as fast. Its last operand has the type `num`.
pub(crate) fn has_kernel(op: ScalarOp, fast_math: FastMath, num: ScalarType) -> bool {
    fast_math == FastMath::NONE && run_kernel(op, num, &mut [], [&[]; 3])
}

impl DenseArray {
    /// Becomes the result of `op` on each lane of `operands`, which are equally long. An op with fewer than three
    /// operands repeats its last.
    #[inline]
    pub fn map(&mut self, arithmetic: &mut Arithmetic, op: (ScalarOp, FastMath), operands: [&Self; 3]) -> Fallible {
        let [a, b, c] = operands;
        self.reset(a.len());
        let (has_residues, is_plain) = (arithmetic.has_residues(op.0), !(a.has_tags() || b.has_tags() || c.has_tags()));
        if (is_plain || has_residues)
            && arithmetic.uses_kernels
            && op.1 == FastMath::NONE
            && run_kernel(op.0, c.num, &mut self.bytes, [&a.bytes, &b.bytes, &c.bytes])
            && (!has_residues || self.map_residues(op.0, operands))
        {
            return Ok(());
        }
        self.map_one_at_a_time(arithmetic, op, operands)
    }

    #[inline(never)]
    fn map_one_at_a_time(
        &mut self,
        arithmetic: &mut Arithmetic,
        (op, fast_math): (ScalarOp, FastMath),
        [a, b, c]: [&Self; 3],
    ) -> Fallible {
        for lane in 0..self.len() {
            self.set(lane, arithmetic.apply(op, fast_math, [a.get(lane), b.get(lane), c.get(lane)])?);
        }
        Ok(())
    }

    /// Combines `start` with each scalar in order, by a binary op.
    #[inline]
    pub fn reduce(&self, arithmetic: &mut Arithmetic, op: ScalarOp, start: Scalar) -> Fallible<Scalar> {
        let mut total = start.bits.to_le_bytes();
        macro_rules! kernel {
            ($lane:ty, $op:expr) => {
                fold::<$lane>(&mut total[..size_of::<$lane>()], &self.bytes, || $op)
            };
        }
        if start.tag == 0 && !self.has_tags() && !arithmetic.has_residues(op) && with_binary!(op, kernel) {
            return Ok(self.num.with_bits(u64::from_le_bytes(total)));
        }
        self.iter().try_fold(start, |total, next| arithmetic.apply(op, FastMath::NONE, [total, next, next]))
    }

    /// Combines each row of `terms` into this array, in order, by a binary op. A row is as long as this array, which is
    /// not empty. `is_first` says whether the total is the first operand.
    pub fn fold(
        &mut self,
        arithmetic: &mut Arithmetic,
        (op, fast_math): (ScalarOp, FastMath),
        is_first: bool,
        terms: &Self,
    ) -> Fallible {
        let fold_bits = |totals: &mut [u8]| {
            macro_rules! kernel {
                ($lane:ty, $op:expr) => {
                    fold::<$lane>(totals, &terms.bytes, || $op)
                };
            }
            with_binary!(op, kernel)
        };
        let commutes = !matches!(
            op,
            ScalarOp::Int(IntBinary::SubI, ..) | ScalarOp::Float(FloatBinary::SubF | FloatBinary::DivF, _)
        );
        if arithmetic.uses_kernels && fast_math == FastMath::NONE && (is_first || commutes) {
            let is_done = match arithmetic.has_residues(op) {
                true => self.fold_residues(op, terms, fold_bits),
                false => !self.has_tags() && !terms.has_tags() && fold_bits(&mut self.bytes),
            };
            if is_done {
                return Ok(());
            }
        }
        for (position, lane) in (0..terms.len()).zip((0..self.len()).cycle()) {
            let (total, term) = (self.get(lane), terms.get(position));
            let operands = if is_first { [total, term, term] } else { [term, total, total] };
            self.set(lane, arithmetic.apply(op, fast_math, operands)?);
        }
        Ok(())
    }
}
