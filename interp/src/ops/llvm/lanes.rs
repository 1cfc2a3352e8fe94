//! The `llvm` ops that compute lane by lane, and its reductions. They are built from the ops in `scalar`.

use loopcheck_ir::dialect::arith::{Cast, IntBinary};
use loopcheck_ir::dialect::llvm::{LlvmLanewise, LlvmReduce};
use loopcheck_ir::dialect::math::{FloatClass, FloatUnary};
use loopcheck_ir::{Attr, FloatKind, OpId, OpKind};

use crate::fault::{Fallible, require, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::{Conversion, Rounding};
use crate::scalar::int::{IntFlags, poison_if, select};
use crate::scalar::{FastMath, ScalarOp, ScalarType};
use crate::{Scalar, Unspecified};

/// The `roundingmode` of a constrained op, in the order of LLVM's numbers.
const ROUNDINGS: [Rounding; 5] =
    [Rounding::TowardZero, Rounding::NearestEven, Rounding::Upward, Rounding::Downward, Rounding::NearestAway];

/// The bit of `llvm.intr.is.fpclass` for the class of a float. Every NaN counts as both signalling and quiet.
fn class_bits(float: Scalar, kind: FloatKind, is_normal: bool) -> i64 {
    let value = kind.to_f64(float.bits);
    let distance_from_zero = match value.abs() {
        _ if value.is_nan() => return 0b11,
        0.0 => 0,
        f64::INFINITY => 3,
        _ => 1 + i64::from(is_normal),
    };
    1 << if value.is_sign_negative() { 5 - distance_from_zero } else { 6 + distance_from_zero }
}

/// The result of a sum, difference or product without wrapping, and the nearest one that `width` bits can hold.
fn exact_and_clamped(op: IntBinary, is_signed: bool, width: u32, a: Scalar, b: Scalar) -> (i128, i128) {
    let read = |it: Scalar| if is_signed { i128::from(it.signed()) } else { it.unsigned(width).into() };
    let exact = match op {
        IntBinary::AddI => read(a) + read(b),
        IntBinary::SubI => read(a) - read(b),
        _ => read(a).saturating_mul(read(b)),
    };
    let low = if is_signed { -1 << (width - 1) } else { 0 };
    (exact, exact.clamp(low, low + (1 << width) - 1))
}

impl<M: Memory> Machine<'_, M> {
    /// Calls `lane` with one lane of each operand. A scalar operand serves for all lanes.
    fn map_lanes<T>(
        &mut self,
        op: OpId,
        mut lane: impl FnMut(&mut Self, [Scalar; 3]) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let operands: Vec<Vec<Scalar>> = self.module.operands(op).iter().map(|&value| self.scalars(value)).collect();
        let operand = |position: usize, at: usize| {
            let lanes = &operands[position.min(operands.len() - 1)];
            lanes[at % lanes.len()]
        };
        let count = operands.iter().map(Vec::len).max().unwrap_or(0);
        (0..count).map(|at| lane(self, [0, 1, 2].map(|position| operand(position, at)))).collect()
    }

    /// Runs an op as its counterpart, and adds the poison that only `llvm` has.
    pub(in crate::ops) fn llvm_elementwise(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let ty = module.type_of(module.operands(op)[0]).element();
        if module.kind(op).counterpart() == OpKind::Select {
            return self.select(op);
        }
        let is_set = |name| module.attr(op, name).is_some_and(|value| value.as_int() != Some(0));
        let [is_disjoint, is_non_negative, excludes_zero, excludes_smallest] =
            ["isDisjoint", "nonNeg", "is_zero_poison", "is_int_min_poison"].map(is_set);
        let (scalar_op, fast_math) = (ScalarOp::of_counterpart(module, op, 0), FastMath::of(module, op));
        let lanes = self.map_lanes(op, |machine, operands| {
            let result = match scalar_op {
                Some(scalar_op) => machine.progress.arithmetic.apply(scalar_op, fast_math, operands)?,
                None => machine.apply_wide(op, 0, operands)?,
            };
            if !(is_disjoint || is_non_negative || excludes_zero || excludes_smallest) {
                return Ok(result);
            }
            let (a, b) = (machine.widen(operands[0], ty), machine.widen(operands[1], ty));
            let is_broken = is_disjoint && (&a.signed & &b.signed).bits() != 0
                || is_non_negative && a.signed != a.unsigned()
                || excludes_zero && a.signed.bits() == 0
                || excludes_smallest && a.signed.trailing_zeros() == Some(u64::from(a.width) - 1);
            Ok(result.with_flags(poison_if(is_broken)))
        })?;
        self.set_result(op, &lanes)
    }

    pub(in crate::ops) fn llvm_lanewise(&mut self, op: OpId, member: LlvmLanewise) -> Fallible {
        let lanes = self.map_lanes(op, |machine, operands| machine.lane(op, member, operands))?;
        // A struct of two results has all lanes of the first before those of the second.
        let second = lanes.iter().filter_map(|lane| lane.1);
        let scalars: Vec<Scalar> = lanes.iter().map(|lane| lane.0).chain(second).collect();
        self.set_result(op, &scalars)
    }

    fn lane(&mut self, op: OpId, member: LlvmLanewise, [a, b, c]: [Scalar; 3]) -> Fallible<(Scalar, Option<Scalar>)> {
        use LlvmLanewise::*;
        let (module, name) = (self.module, member.name());
        let ty = module.type_of(module.operands(op)[0]);
        let (num, fast_math) = (ScalarType::within(ty)?, FastMath::of(module, op));
        let (width, flags) = (num.width(), a.flags() | b.flags() | c.flags());
        let float = || ty.element().float_kind().ok_or_else(|| unsupported(format!("{name} on {ty}")));
        let mut apply = |op| self.progress.arithmetic.apply(op, fast_math, [a, b, c]);
        let int = |bits: u64| Scalar::int(bits as i64, width).with_flags(flags);
        let is_signed = matches!(member, SaddSat | SsubSat | SaddWithOverflow | SsubWithOverflow | SmulWithOverflow);
        let exact = |binary| exact_and_clamped(binary, is_signed, width, a, b);
        let binary = match member {
            SaddSat | UaddSat | SaddWithOverflow | UaddWithOverflow => IntBinary::AddI,
            SsubSat | UsubSat | SsubWithOverflow | UsubWithOverflow => IntBinary::SubI,
            _ => IntBinary::MulI,
        };
        let result = match member {
            Bswap => int(a.unsigned(width).swap_bytes() >> (64 - width)),
            Bitreverse => int(a.unsigned(width).reverse_bits() >> (64 - width)),
            Fshl | Fshr => {
                let joined = u128::from(a.unsigned(width)) << width | u128::from(b.unsigned(width));
                let amount = (c.unsigned(width) % u64::from(width)) as u32;
                int((joined >> if member == Fshl { width - amount } else { amount }) as u64)
            }
            SaddSat | UaddSat | SsubSat | UsubSat => int(exact(binary).1 as u64),
            SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
            | UmulWithOverflow => {
                let wrapped = apply(ScalarOp::Int(binary, width as u8, IntFlags::NONE))?;
                return Ok((wrapped, Some(Scalar::bool(exact(binary).0 != exact(binary).1).with_flags(flags))));
            }
            IsFPClass => {
                let is_normal = apply(ScalarOp::Class(FloatClass::IsNormal, float()?))?;
                let class = class_bits(a, float()?, is_normal.bits != 0);
                Scalar { tag: is_normal.tag, ..Scalar::bool(self.int_attr(op, "bit").unwrap_or(0) & class != 0) }
            }
            Sincos => {
                let [sine, cosine] =
                    [FloatUnary::Sin, FloatUnary::Cos].map(|it| apply(ScalarOp::FloatUnary(it, float()?)));
                return Ok((sine?, Some(cosine?)));
            }
            ConstrainedFPTrunc => {
                let cast = Conversion::new(Cast::TruncF, num, ScalarType::within(module.type_of(module.result(op)))?);
                let rounding = ROUNDINGS[module.attr(op, "roundingmode").and_then(Attr::as_int).unwrap_or(1) as usize];
                apply(ScalarOp::Cast(Conversion { rounding, ..cast }))?
            }
            Freeze if a.is_poison() => {
                self.note_unspecified(Unspecified::FrozenPoison);
                Scalar::default()
            }
            Freeze | Expect => a,
        };
        Ok((result, None))
    }

    /// Without `reassoc`, a sum or product of floats runs from the start value and the first lane. That is an order that
    /// the flag allows too.
    pub(in crate::ops) fn llvm_reduce(&mut self, op: OpId, member: LlvmReduce) -> Fallible {
        let (module, operands) = (self.module, self.module.operands(op));
        let (lanes, num) =
            (self.scalars(operands[usize::from(member.has_start())]), ScalarType::within(module.type_of(operands[0]))?);
        let (combiner, fast_math) = (ScalarOp::combiner(member.kind(), num)?, FastMath::of(module, op));
        let (mut total, mut mask) =
            (member.has_start().then(|| self.scalar(operands[0])), vec![Scalar::bool(true); lanes.len()]);
        if member.is_predicated() {
            let length = self.count(operands[3])? as usize;
            require(length <= lanes.len(), "the explicit vector length exceeds the number of lanes")?;
            mask = self.scalars(operands[2])[..length].to_vec();
        }
        self.charge(lanes.len())?;
        for (lane, enabled) in lanes.into_iter().zip(mask) {
            total = Some(match total {
                Some(old) => {
                    select(enabled, self.progress.arithmetic.apply(combiner, fast_math, [old, lane, lane])?, old)
                }
                None => lane,
            });
        }
        self.set_result(op, total.as_slice())
    }
}
