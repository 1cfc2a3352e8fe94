//! Runs the elementwise `tosa` ops that have neither a zero point nor a scale.

use loopcheck_ir::dialect::arith::{FloatBinary, FloatPredicate, IntBinary, IntPredicate};
use loopcheck_ir::dialect::math::{FloatUnary, IntUnary};
use loopcheck_ir::dialect::tosa::Tosa;
use loopcheck_ir::{Attr, FloatKind, OpKind, Type};
use triomphe::Arc;

use super::operands::{TosaOp, limits};
use crate::dense::DenseArray;
use crate::fault::{Fallible, require};
use crate::memory::Memory;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::{Dims, Elements, row_major_strides};
use crate::{Scalar, Ub};

/// It is UB if the `exact` result on two integers does not fit their type.
#[inline]
pub(super) fn require_no_overflow(
    exact: impl Fn(i64, i64) -> Option<i64>,
    num: ScalarType,
    lhs: Scalar,
    rhs: Scalar,
) -> Fallible {
    lhs.require_concrete().and(rhs.require_concrete())?;
    let (least, greatest) = limits(num.width());
    let fits = exact(lhs.signed(), rhs.signed()).is_some_and(|result| (least..=greatest).contains(&result));
    require(fits || lhs.is_poison() || rhs.is_poison(), "the result overflows")
}

/// As [`require_no_overflow`], for each pair of elements. It reads them in blocks, unless some may be poison.
fn require_no_overflows(
    exact: impl Fn(i64, i64) -> Option<i64> + Copy,
    lhs: &DenseArray,
    rhs: &DenseArray,
) -> Fallible {
    const BLOCK: usize = 256;
    if lhs.has_tags() || rhs.has_tags() {
        return lhs.iter().zip(rhs.iter()).try_for_each(|(a, b)| require_no_overflow(exact, lhs.num(), a, b));
    }
    let ((least, greatest), mut left, mut right) = (limits(lhs.num().width()), [0; BLOCK], [0; BLOCK]);
    let fits = |(&a, &b): (&u64, &u64)| exact(a as i64, b as i64).is_some_and(|it| (least..=greatest).contains(&it));
    for first in (0..lhs.len()).step_by(BLOCK) {
        let length = BLOCK.min(lhs.len() - first);
        lhs.bits_along(first, 1, &mut left[..length]);
        rhs.bits_along(first, 1, &mut right[..length]);
        require(left[..length].iter().zip(&right).all(fits), "the result overflows")?;
    }
    Ok(())
}

/// It is UB unless `holds` for each pair of elements that are not poison.
fn require_all(
    lhs: &Elements,
    rhs: &Elements,
    failure: &'static str,
    holds: impl Fn(Scalar, Scalar) -> bool,
) -> Fallible {
    lhs.data.iter().chain(rhs.data.iter()).try_for_each(Scalar::require_concrete)?;
    let mut pairs = lhs.data.iter().zip(rhs.data.iter());
    require(pairs.all(|(lhs, rhs)| holds(lhs, rhs) || lhs.is_poison() || rhs.is_poison()), failure)
}

impl<M: Memory> TosaOp<'_, '_, M> {
    /// Repeats the dimensions of size 1. `tensor` may lack leading dimensions, and must otherwise fit `shape`.
    pub fn broadcast(&mut self, tensor: Arc<Elements>, shape: &[i64]) -> Fallible<Arc<Elements>> {
        if tensor.shape[..] == *shape {
            return Ok(tensor);
        }
        let (mut strides, own) =
            (Dims::from_elem(0, shape.len() - tensor.shape.len()), row_major_strides(&tensor.shape));
        strides.extend(tensor.shape.iter().zip(own).map(|(&size, stride)| if size == 1 { 0 } else { stride }));
        self.strided(&tensor, 0, shape, &strides).map(Arc::new)
    }

    /// The first operands, broadcast to their common shape. MLIR 19 lets them differ in rank.
    pub fn broadcast_operands<const COUNT: usize>(&mut self) -> Fallible<[Arc<Elements>; COUNT]> {
        let mut operands: [_; COUNT] = std::array::from_fn(|position| self.tensor(position));
        let mut shape = Dims::from_elem(1, operands.iter().map(|operand| operand.shape.len()).max().unwrap_or(0));
        for operand in &operands {
            let before = shape.clone();
            for (common, &own) in shape.iter_mut().rev().zip(operand.shape.iter().rev()).filter(|pair| *pair.1 != 1) {
                if ![1, own].contains(&std::mem::replace(common, own)) {
                    return Err(Ub::ShapeMismatch(operand.shape.to_vec(), before.to_vec()).into());
                }
            }
        }
        for operand in &mut operands {
            *operand = self.broadcast(operand.clone(), &shape)?;
        }
        Ok(operands)
    }

    /// Applies an op of `arith` or `math`. It is unsupported if the tensors have the other class of elements.
    pub fn arith(&mut self, kind: impl Into<OpKind>, lhs: &Elements, rhs: &Elements) -> Fallible<Elements> {
        let op = ScalarOp::binary(kind.into(), lhs.data.num()).ok_or_else(|| self.unsupported_types())?;
        self.apply(op, &[lhs, rhs])
    }

    fn require_no_overflows(
        &mut self,
        op: IntBinary,
        exact: impl Fn(i64, i64) -> Option<i64> + Copy,
        lhs: &DenseArray,
        rhs: &DenseArray,
    ) -> Fallible {
        if !self.machine.is_tracing() {
            return require_no_overflows(exact, lhs, rhs);
        }
        lhs.iter().zip(rhs.iter()).try_for_each(|(a, b)| match a.is_symbolic() || b.is_symbolic() {
            true => self.machine.tracer().undefined_on_overflow(op, lhs.num(), [a, b]),
            false => require_no_overflow(exact, lhs.num(), a, b),
        })
    }

    pub fn add(&mut self, lhs: &Elements, rhs: &Elements) -> Fallible<Elements> {
        let ScalarType::Int(_) = lhs.data.num() else { return self.arith(FloatBinary::AddF, lhs, rhs) };
        self.require_no_overflows(IntBinary::AddI, i64::checked_add, &lhs.data, &rhs.data)?;
        self.arith(IntBinary::AddI, lhs, rhs)
    }

    pub fn subtract(&mut self, lhs: &Elements, rhs: &Elements) -> Fallible<Elements> {
        let ScalarType::Int(_) = lhs.data.num() else { return self.arith(FloatBinary::SubF, lhs, rhs) };
        self.require_no_overflows(IntBinary::SubI, i64::checked_sub, &lhs.data, &rhs.data)?;
        self.arith(IntBinary::SubI, lhs, rhs)
    }

    /// The maximum or the minimum, under the op's `nan_mode`.
    pub fn extremum(&mut self, is_maximum: bool, lhs: &Elements, rhs: &Elements) -> Fallible<Elements> {
        let [minimum, maximum]: [OpKind; 2] = match self.operand_type(0).element() {
            Type::Float(_) if self.ignores_nan() => [FloatBinary::MinNumF.into(), FloatBinary::MaxNumF.into()],
            Type::Float(_) => [FloatBinary::MinimumF.into(), FloatBinary::MaximumF.into()],
            Type::UnsignedInt(_) => [IntBinary::MinUI.into(), IntBinary::MaxUI.into()],
            _ => [IntBinary::MinSI.into(), IntBinary::MaxSI.into()],
        };
        self.arith(if is_maximum { maximum } else { minimum }, lhs, rhs)
    }

    pub fn unary(&mut self, member: Tosa) -> Fallible<Elements> {
        let input = self.tensor(0);
        match (member, input.data.num()) {
            (_, ScalarType::Float(kind)) => self.float_unary(member, kind, &input),
            (Tosa::Abs, ScalarType::Int(width)) => {
                require_all(&input, &input, "the result overflows", |it, _| it.signed() != limits(width.into()).0)?;
                self.apply(ScalarOp::IntUnary(IntUnary::AbsI, width), &[&input])
            }
            (Tosa::Clz, ScalarType::Int(width)) => self.apply(ScalarOp::IntUnary(IntUnary::Ctlz, width), &[&input]),
            (Tosa::BitwiseNot | Tosa::LogicalNot, _) => {
                let ones = self.splat_like(&input, Scalar::index(-1))?;
                self.arith(IntBinary::XOrI, &input, &ones)
            }
            _ => Err(self.unsupported_types()),
        }
    }

    fn float_unary(&mut self, member: Tosa, kind: FloatKind, input: &Elements) -> Fallible<Elements> {
        let function = match member {
            Tosa::Abs => FloatUnary::AbsF,
            Tosa::Ceil => FloatUnary::Ceil,
            Tosa::Cos => FloatUnary::Cos,
            Tosa::Erf => FloatUnary::Erf,
            Tosa::Exp => FloatUnary::Exp,
            Tosa::Floor => FloatUnary::Floor,
            Tosa::Log => FloatUnary::Log,
            Tosa::Rsqrt => FloatUnary::Rsqrt,
            Tosa::Sin => FloatUnary::Sin,
            Tosa::Tanh => FloatUnary::Tanh,
            Tosa::Reciprocal => {
                // The specification allows an error of one unit in the last place, and a division has half of that.
                self.machine.progress.arithmetic.used_approximate_function = true;
                let ones = self.splat_like(input, Scalar::float(1.0, kind))?;
                return self.arith(FloatBinary::DivF, &ones, input);
            }
            Tosa::Sigmoid => {
                let ones = self.splat_like(input, Scalar::float(1.0, kind))?;
                let negated = self.apply(ScalarOp::FloatUnary(FloatUnary::NegF, kind), &[input])?;
                let power = self.float_unary(Tosa::Exp, kind, &negated)?;
                let sum = self.add(&power, &ones)?;
                return self.arith(FloatBinary::DivF, &ones, &sum);
            }
            _ => return Err(self.unsupported_types()),
        };
        self.apply(ScalarOp::FloatUnary(function, kind), &[input])
    }

    pub fn binary(&mut self, member: Tosa) -> Fallible<Elements> {
        use Tosa::*;
        let [lhs, rhs] = &self.broadcast_operands()?;
        match member {
            Add => self.add(lhs, rhs),
            Sub => self.subtract(lhs, rhs),
            Maximum | Minimum => self.extremum(member == Maximum, lhs, rhs),
            BitwiseAnd | LogicalAnd => self.arith(IntBinary::AndI, lhs, rhs),
            BitwiseOr | LogicalOr => self.arith(IntBinary::OrI, lhs, rhs),
            BitwiseXor | LogicalXor => self.arith(IntBinary::XOrI, lhs, rhs),
            IntDiv => self.arith(IntBinary::DivSI, lhs, rhs),
            LogicalLeftShift => self.shift(IntBinary::ShLI, lhs, rhs),
            LogicalRightShift => self.shift(IntBinary::ShRUI, lhs, rhs),
            ArithmeticRightShift => self.shift(IntBinary::ShRSI, lhs, rhs),
            Equal => self.compare(IntPredicate::Eq, FloatPredicate::Oeq, lhs, rhs),
            Greater => self.compare(IntPredicate::Sgt, FloatPredicate::Ogt, lhs, rhs),
            GreaterEqual => self.compare(IntPredicate::Sge, FloatPredicate::Oge, lhs, rhs),
            Pow => self.power(lhs, rhs),
            _ => unreachable!("{} is not a binary op", member.name()),
        }
    }

    pub fn compare(
        &mut self,
        int: IntPredicate,
        float: FloatPredicate,
        lhs: &Elements,
        rhs: &Elements,
    ) -> Fallible<Elements> {
        match lhs.data.num() {
            ScalarType::Int(_) => self.apply(ScalarOp::CmpI(int), &[lhs, rhs]),
            ScalarType::Float(kind) => self.apply(ScalarOp::CmpF(float, kind), &[lhs, rhs]),
        }
    }

    fn shift(&mut self, kind: IntBinary, values: &Elements, amounts: &Elements) -> Fallible<Elements> {
        let width = self.int_width(values.data.num())?;
        let is_valid = |amount: Scalar, _| (0..width.into()).contains(&amount.signed());
        require_all(amounts, amounts, "the shift is negative or not below the width", is_valid)?;
        let shifted = self.arith(kind, values, amounts)?;
        if kind != IntBinary::ShRSI || self.int("round") == 0 {
            return Ok(shifted);
        }
        // Rounding adds the last bit that was shifted out.
        self.map_ints([&shifted, values, amounts], width, |[shifted, value, amount]| {
            Ok(if amount == 0 { shifted } else { shifted + (value >> (amount - 1) & 1) })
        })
    }

    fn power(&mut self, bases: &Elements, exponents: &Elements) -> Fallible<Elements> {
        let ScalarType::Float(kind) = bases.data.num() else { return Err(self.unsupported_types()) };
        let value = |scalar: Scalar| kind.to_f64(scalar.bits);
        require_all(bases, exponents, "an operand is not finite", |a, b| value(a).is_finite() && value(b).is_finite())?;
        require_all(bases, bases, "the base is negative", |base, _| value(base) >= 0.0)?;
        require_all(bases, exponents, "the base is 0 and the exponent is not positive", |base, exponent| {
            value(base) > 0.0 || value(exponent) > 0.0
        })?;
        self.arith(FloatBinary::PowF, bases, exponents)
    }

    pub fn select(&mut self) -> Fallible<Elements> {
        let [condition, if_true, if_false] = &self.broadcast_operands()?;
        self.apply(ScalarOp::Select, &[condition, if_true, if_false])
    }

    pub fn clamp(&mut self) -> Fallible<Elements> {
        let (input, element) = (self.tensor(0), self.operand_type(0).element());
        let [least, greatest] = ["min_val", "max_val"].map(|name| match self.attr(name) {
            Some(&Attr::Int(value, _)) => Scalar::index(value),
            Some(&Attr::Float(bits, _)) => Scalar::from_bits(bits),
            _ => unreachable!("the verifier checks the bounds"),
        });
        let is_ordered = match element {
            Type::Float(kind) => kind.to_f64(least.bits) <= kind.to_f64(greatest.bits),
            Type::UnsignedInt(_) => least.bits <= greatest.bits,
            _ => least.signed() <= greatest.signed(),
        };
        require(is_ordered, "the bounds are NaN or in the wrong order")?;
        let (least, greatest) = (self.splat_like(&input, least)?, self.splat_like(&input, greatest)?);
        let raised = self.extremum(true, &input, &least)?;
        self.extremum(false, &raised, &greatest)
    }
}
