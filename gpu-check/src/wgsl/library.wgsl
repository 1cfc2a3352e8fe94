// The functions that shaders call. Blank lines separate them, and a shader gets only those that it uses.
//
// A name that ends in _N is a template for two functions, ending in _32 and _64. The other names in capitals are
// placeholders that library.rs fills in for that width. Floats are passed as their bits, in an integer.

fn floor_div_N(a: INT, b: INT) -> INT {
    let quotient = a / b;
    return quotient - INT(quotient * b != a && (a < 0) != (b < 0));
}

fn ceil_div_N(a: INT, b: INT) -> INT {
    let quotient = a / b;
    return quotient + INT(quotient * b != a && (a < 0) == (b < 0));
}

fn ceil_div_unsigned_N(a: UINT, b: UINT) -> UINT {
    let quotient = a / b;
    return quotient + UINT(quotient * b != a);
}

fn modulo_N(a: INT, b: INT) -> INT {
    let rest = a % b;
    return select(rest, rest + b, rest < 0);
}

fn power_N(base: INT, exponent: INT) -> INT {
    if exponent < 0 {
        return select(INT(base == 1), 1 - 2 * (exponent & 1), base == -1);
    }
    var result = INT(1);
    var square = base;
    for (var rest = exponent; rest > 0; rest >>= 1u) {
        result *= select(INT(1), square, (rest & 1) == 1);
        square *= square;
    }
    return result;
}

// Mesa 22 evaluates `i64(x) < 0` as false for a negative x. The xor with a run-time zero prevents that rewrite.
fn widen(x: i32) -> i64 {
    return i64(x) ^ i64(parameters[0].x);
}

// Bits are counted in 32-bit halves, because the 64-bit built-in functions are not reliable.
fn leading_zeros(x: u64) -> u32 {
    let high = u32(x >> 32u);
    return select(countLeadingZeros(high), 32u + countLeadingZeros(u32(x)), high == 0u);
}

fn trailing_zeros(x: u64) -> u32 {
    return select(countTrailingZeros(u32(x)), 32u + countTrailingZeros(u32(x >> 32u)), u32(x) == 0u);
}

fn count_ones(x: u64) -> u32 {
    return countOneBits(u32(x)) + countOneBits(u32(x >> 32u));
}

fn mul_high_unsigned(a: i64, b: i64) -> i64 {
    let a_low = u64(u32(a));
    let b_low = u64(u32(b));
    let first = (u64(a) >> 32u) * b_low + ((a_low * b_low) >> 32u);
    let second = (u64(b) >> 32u) * a_low + u64(u32(first));
    return i64((u64(a) >> 32u) * (u64(b) >> 32u) + (first >> 32u) + (second >> 32u));
}

fn mul_high(a: i64, b: i64) -> i64 {
    return mul_high_unsigned(a, b) - ((a >> 63u) & b) - ((b >> 63u) & a);
}

// These two functions turn bits into a float operand. Each xors it with a different run-time zero, so that the driver
// cannot apply algebraic rewrites such as x - x = 0.
fn lhs_N(bits: INT) -> FLOAT {
    return bitcast<FLOAT>(bits ^ INT(parameters[0].x));
}

fn rhs_N(bits: INT) -> FLOAT {
    return bitcast<FLOAT>(bits ^ INT(parameters[0].y));
}

// Mesa turns a conversion to an integer and back into a truncation, which gives -0.0 for -0.5.
fn convertible_N(a: INT) -> INT {
    return a ^ INT(parameters[0].y);
}

fn is_nan_N(a: INT) -> bool {
    return (a & MAGNITUDE) > INFINITY;
}

fn is_infinite_N(a: INT) -> bool {
    return (a & MAGNITUDE) == INFINITY;
}

fn is_finite_N(a: INT) -> bool {
    return (a & MAGNITUDE) < INFINITY;
}

fn is_zero_N(a: INT) -> bool {
    return (a & MAGNITUDE) == 0;
}

fn has_zero_exponent_N(a: INT) -> bool {
    return (a & INFINITY) == 0;
}

fn is_denormal_N(a: INT) -> bool {
    return has_zero_exponent_N(a) & !is_zero_N(a);
}

fn is_negative_zero_N(a: INT) -> bool {
    return a == ~INT(MAGNITUDE);
}

// An adapter without infinities may give the largest finite float on overflow.
fn may_overflow_N(a: INT) -> bool {
    return ((a & MAGNITUDE) >= INFINITY - 1) & !is_nan_N(a);
}

fn negate_N(a: INT) -> INT {
    return a ^ ~INT(MAGNITUDE);
}

fn abs_N(a: INT) -> INT {
    return a & MAGNITUDE;
}

fn copy_sign_N(a: INT, b: INT) -> INT {
    return (a & MAGNITUDE) | (b & ~INT(MAGNITUDE));
}

// Gives `rounded` the sign of `a`. A float that is too large to have a fraction is returned unchanged, and so are
// infinities and NaN.
fn finish_rounding_N(a: INT, rounded: FLOAT) -> INT {
    return select(copy_sign_N(bitcast<INT>(rounded), a), a, (a & MAGNITUDE) >= SMALLEST_WITHOUT_FRACTION);
}

fn floor_N(a: INT) -> INT {
    return finish_rounding_N(a, floor(lhs_N(a)));
}

fn ceil_N(a: INT) -> INT {
    return finish_rounding_N(a, ceil(lhs_N(a)));
}

fn trunc_N(a: INT) -> INT {
    return finish_rounding_N(a, trunc(lhs_N(a)));
}

// Returns the bits of the part of a magnitude that follows the point, which is exact.
fn fraction_N(magnitude: INT, truncated: INT) -> INT {
    return bitcast<INT>(lhs_N(magnitude) - rhs_N(truncated)) & MAGNITUDE;
}

// The built-in rounding function breaks ties of 64-bit floats wrongly on some drivers.
fn round_even_N(a: INT) -> INT {
    let truncated = trunc_N(abs_N(a));
    let is_odd = INT(lhs_N(truncated)) & 1;
    return finish_rounding_N(a, lhs_N(truncated) + FLOAT(fraction_N(abs_N(a), truncated) + is_odd > HALF));
}

fn round_N(a: INT) -> INT {
    let truncated = trunc_N(abs_N(a));
    return finish_rounding_N(a, lhs_N(truncated) + FLOAT(fraction_N(abs_N(a), truncated) >= HALF));
}

// Converts from a format with these numbers of bits. Its exponent must have fewer bits than that of the result, so that
// its denormals become normal floats. Conversions use integers, because adapters differ on denormals and rounding.
fn extend_N(a: i32, exponent_bits: u32, fraction_bits: u32) -> INT {
    let magnitude = u32(a) & ((1u << (exponent_bits + fraction_bits)) - 1u);
    let is_special = (magnitude >> fraction_bits) == (1u << exponent_bits) - 1u;
    let shift = u32(max(i32(countLeadingZeros(magnitude) + fraction_bits) - 31, 0));
    let added = select(u32(BIAS) + 1u - (1u << (exponent_bits - 1u)) - shift, 0u, magnitude == 0u);
    let bits = INT((UINT(magnitude << shift) << (FRACTION_BITS - fraction_bits)) + (UINT(added) << FRACTION_BITS));
    let sign = select(INT(0), ~INT(MAGNITUDE), u32(a) != magnitude);
    return select(bits, bits | INFINITY, is_special) | sign;
}

// Converts to a smaller format with these numbers of bits, to nearest with ties to even.
fn truncate_N(a: INT, exponent_bits: u32, fraction_bits: u32) -> i32 {
    let one = UINT(1);
    let fraction = UINT(a) & ((one << FRACTION_BITS) - one);
    let significand = select(fraction | (one << FRACTION_BITS), fraction, has_zero_exponent_N(a));
    let exponent = max(i32((a & MAGNITUDE) >> FRACTION_BITS), 1) - BIAS + (1i << (exponent_bits - 1u)) - 1;
    let shift = min(FRACTION_BITS - fraction_bits + u32(max(1 - exponent, 0)), FRACTION_BITS + 2u);
    let rounded = (significand + (one << (shift - 1u)) - one + ((significand >> shift) & one)) >> shift;
    let infinity = ((1u << exponent_bits) - 1u) << fraction_bits;
    let finite = u32(min((UINT(u32(max(exponent - 1, 0))) << fraction_bits) + rounded, UINT(infinity)));
    let payload = u32(fraction >> (FRACTION_BITS - fraction_bits));
    let nan = infinity | select(payload, 1u << (fraction_bits - 1u), payload == 0u);
    return i32(select(finite, nan, is_nan_N(a)) | (u32(a < 0) << (exponent_bits + fraction_bits)));
}

// WGSL's `%` rounds, so the remainder is found by long division of the significands, which is exact.
fn remainder_N(a: INT, b: INT) -> INT {
    if !is_finite_N(a) | is_nan_N(b) | is_zero_N(b) {
        return INT(MAGNITUDE);
    }
    if abs_N(a) < abs_N(b) {
        return a;
    }
    let last = max(abs_N(b) >> FRACTION_BITS, 1) - 1;
    let divisor = abs_N(b) - (last << FRACTION_BITS);
    var exponent = max(abs_N(a) >> FRACTION_BITS, 1) - 1;
    var rest = (abs_N(a) - (exponent << FRACTION_BITS)) % divisor;
    for (; exponent > last; exponent--) {
        rest = (rest << 1u) - select(INT(0), divisor, (rest << 1u) >= divisor);
    }
    for (; (rest != 0) & ((rest >> FRACTION_BITS) == 0) & (exponent > 0); exponent--) {
        rest <<= 1u;
    }
    return copy_sign_N(select(rest + (exponent << FRACTION_BITS), rest, rest == 0), a);
}

// Cuts an integer to 24 digits, and sets the last if any were lost. An f32 holds the result, and rounding that to bf16
// equals rounding the integer once.
fn keep_24_digits(magnitude: u64) -> u64 {
    let shift = u32(max(40 - i32(leading_zeros(magnitude)), 0));
    let kept = magnitude >> shift;
    return (kept | u64((kept << shift) != magnitude)) << shift;
}

// Rounds the exact sum of `sum` and its rounding error to odd. Rounding that to a narrower type equals rounding once.
fn round_to_odd_N(sum: INT, error: INT) -> INT {
    let is_inexact = is_finite_N(sum) & !is_zero_N(error);
    return (sum - INT(is_inexact & ((sum ^ error) < 0))) | INT(is_inexact);
}

// Maps a float to an integer with the same order, in which both zeros are equal. Floats are compared this way because
// drivers differ on comparisons with NaN.
fn order_key_N(a: INT) -> INT {
    return select(a, -(a & MAGNITUDE), a < 0);
}

// Compares two floats that are not NaN, with -0.0 below +0.0.
fn is_below_N(a: INT, b: INT) -> bool {
    return select((a < b), (a > b), (a & b) < 0);
}

fn minimum_N(a: INT, b: INT) -> INT {
    return select(b, a, is_nan_N(a) | (!is_nan_N(b) & is_below_N(a, b)));
}

fn maximum_N(a: INT, b: INT) -> INT {
    return select(b, a, is_nan_N(a) | (!is_nan_N(b) & is_below_N(b, a)));
}

fn min_number_N(a: INT, b: INT) -> INT {
    return select(b, a, is_nan_N(b) | (!is_nan_N(a) & is_below_N(a, b)));
}

fn max_number_N(a: INT, b: INT) -> INT {
    return select(b, a, is_nan_N(b) | (!is_nan_N(a) & is_below_N(b, a)));
}
