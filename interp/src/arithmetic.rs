//! Applies scalar ops within a run. Beside each result it follows the run's [`Shadow`], and records where another
//! implementation may legally give another result.

use std::sync::Arc;

use loopcheck_ir::dialect::arith::FloatBinary;

use crate::fault::Fallible;
use crate::scalar::float::{is_exactly_specified, with_other_last_digits};
use crate::scalar::{FastMath, ScalarOp, breaks_fast_math, exact, sign};
use crate::symbolic::Tracer;
use crate::value::{ORDER_DEPENDENT, POISON, UNINITIALISED};
use crate::{FunctionResults, Options, RoundingEffects, Scalar, Unspecified};

/// What a scalar's tag holds above its flags. Registers, arrays and buffers carry it without knowing what it means, and
/// only a scalar op makes a new one.
pub(crate) trait Shadow {
    /// `scalar` again. Its halves were just written apart, and a processor is slow to read them back as one.
    fn copy(scalar: &Scalar) -> Scalar;

    /// `result`, which `op` gave on `operands`, with its shadow.
    fn follow(arithmetic: &mut Arithmetic, op: ScalarOp, operands: [Scalar; 3], result: Scalar) -> Scalar;
}

/// The shadow of an ordinary run.
pub(crate) struct Nothing;

/// The shadow of a run with exact floats. See [`exact`]. A symbolic run uses it too, and has no instruction that follows it.
pub(crate) struct Residue;

impl Shadow for Nothing {
    #[inline(always)]
    fn copy(scalar: &Scalar) -> Scalar {
        // The minimum changes nothing, but it keeps the compiler from joining the two reads.
        Scalar::from_bits(scalar.bits).with_flags(scalar.flags().min(POISON | UNINITIALISED | ORDER_DEPENDENT))
    }

    #[inline(always)]
    fn follow(_: &mut Arithmetic, _: ScalarOp, _: [Scalar; 3], result: Scalar) -> Scalar {
        result
    }
}

impl Shadow for Residue {
    #[inline(always)]
    fn copy(scalar: &Scalar) -> Scalar {
        *scalar
    }

    #[inline(always)]
    fn follow(arithmetic: &mut Arithmetic, op: ScalarOp, operands: [Scalar; 3], result: Scalar) -> Scalar {
        let [a, b, c] = operands;
        exact::of_ordinary_floats(op, operands, result)
            .unwrap_or_else(|| arithmetic.follow_residue(op, [a, b, c], result, false))
    }
}

/// The flags are documented in `Execution`.
#[derive(Default)]
pub(crate) struct Arithmetic {
    pub is_exact: bool,
    /// Whether tags hold more than flags: residues, or the terms of `tracer`.
    pub has_shadows: bool,
    pub tracer: Option<Box<Tracer>>,
    last_digits: Option<u64>,
    /// While a launch runs, this is [`Options::device_functions`].
    pub given_results: Option<Arc<FunctionResults>>,
    /// False only where fast paths are compared with the plain ones.
    pub uses_kernels: bool,
    pub zero_sign_is_free: bool,
    pub rounding_is_free: bool,
    pub used_approximate_function: bool,
    pub device_functions: FunctionResults,
    pub float_order_is_free: bool,
    pub unspecified: Option<Unspecified>,
    pub rounding: RoundingEffects,
}

impl Arithmetic {
    pub fn new(options: &Options, uses_kernels: bool) -> Self {
        let (is_exact, last_digits) = (options.exact_floats, options.last_digits);
        Self { is_exact, has_shadows: is_exact, last_digits, uses_kernels, ..Self::default() }
    }

    /// Whether `op` makes or reads residues in this run, even if its operands have none.
    #[inline(always)]
    pub fn has_residues(&self, op: ScalarOp) -> bool {
        self.is_exact && op.floats() != (None, None)
    }

    /// Applies `op` with its fastmath flags.
    #[inline(never)]
    pub fn apply(&mut self, op: ScalarOp, fast_math: FastMath, operands: [Scalar; 3]) -> Fallible<Scalar> {
        use FloatBinary::{Atan2, MaxNumF, MinNumF, PowF};
        if let Some(tracer) = &mut self.tracer
            && let Some(result) = tracer.apply(op, fast_math, operands)?
        {
            return Ok(result);
        }
        let mut result = op.apply_inline(operands)?;
        let mut frees_zero = fast_math.has(FastMath::NO_SIGNED_ZEROS);
        let is_approximate = match op {
            ScalarOp::Float(MinNumF | MaxNumF, kind) => {
                let [a, b, _] = operands;
                frees_zero |= a.bits != b.bits && kind.to_f64(a.bits) == kind.to_f64(b.bits);
                false
            }
            ScalarOp::Float(PowF | Atan2, _) | ScalarOp::FPowI(_) => true,
            ScalarOp::FloatUnary(unary, _) => !is_exactly_specified(unary),
            _ => false,
        };
        if is_approximate {
            self.used_approximate_function = true;
            result.bits = self.given_result(op, operands).unwrap_or(result.bits);
            if let Some((direction, kind)) = self.last_digits.zip(op.floats().1) {
                result = with_other_last_digits(result, kind, direction);
            }
        }
        self.zero_sign_is_free |= frees_zero;
        if fast_math != FastMath::NONE {
            self.rounding_is_free |= fast_math.has(FastMath::ANY_ROUNDING);
            if breaks_fast_math(op, fast_math, operands, result) {
                result = result.with_flags(POISON);
            }
        }
        Ok(match (self.is_exact, frees_zero || !self.uses_kernels) {
            (false, _) => Nothing::follow(self, op, operands, result),
            (true, false) => Residue::follow(self, op, operands, result),
            (true, true) => self.follow_residue(op, operands, result, frees_zero),
        })
    }

    fn given_result(&self, op: ScalarOp, [a, b, _]: [Scalar; 3]) -> Option<u64> {
        let given = self.given_results.as_ref()?;
        let call = match op {
            ScalarOp::Float(binary, kind) => (binary.into(), kind, [a.bits, b.bits]),
            ScalarOp::FloatUnary(unary, kind) => (unary.into(), kind, [a.bits, 0]),
            _ => return None,
        };
        given.get(&call).copied()
    }

    /// `frees_zero` says whether the op may give a zero of either sign.
    #[inline(never)]
    fn follow_residue(&mut self, op: ScalarOp, operands: [Scalar; 3], result: Scalar, frees_zero: bool) -> Scalar {
        // `nsz` also lets the op take either sign for a zero operand.
        let free = |input: Scalar| match op.floats().0 {
            Some((kind, _)) if frees_zero && kind.to_f64(input.bits) == 0.0 => sign::unspecified(input),
            _ => input,
        };
        if sign::is_exposed(op, operands.map(free), result) {
            self.unspecified.get_or_insert(Unspecified::FloatBits);
        }
        let result = exact::propagate(op, operands, result);
        self.rounding.record(op, operands, result);
        sign::propagate(op, operands, result, frees_zero)
    }
}
