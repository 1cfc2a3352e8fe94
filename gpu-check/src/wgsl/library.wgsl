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

fn is_normal_N(a: INT) -> bool {
    return is_finite_N(a) & !has_zero_exponent_N(a);
}

fn is_denormal_N(a: INT) -> bool {
    return has_zero_exponent_N(a) & !is_zero_N(a);
}

// An adapter may flush denormals to zero, so each op records whether it had a denormal operand or result.
fn note_denormal(is_denormal: bool) {
    status = select(status, SAW_DENORMAL, is_denormal);
}

fn add_N(a: INT, b: INT) -> INT {
    let sum = bitcast<INT>(lhs_N(a) + rhs_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (has_zero_exponent_N(sum) & !is_zero_N(a ^ b)));
    return sum;
}

fn subtract_N(a: INT, b: INT) -> INT {
    let difference = bitcast<INT>(lhs_N(a) - rhs_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (has_zero_exponent_N(difference) & !is_zero_N(a ^ b)));
    return difference;
}

fn multiply_N(a: INT, b: INT) -> INT {
    let product = bitcast<INT>(lhs_N(a) * rhs_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (has_zero_exponent_N(product) & !is_zero_N(a) & !is_zero_N(b)));
    return product;
}

fn divide_N(a: INT, b: INT) -> INT {
    let quotient = bitcast<INT>(lhs_N(a) / rhs_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (has_zero_exponent_N(quotient) & !is_zero_N(a) & is_finite_N(b)));
    return quotient;
}

fn sqrt_N(a: INT) -> INT {
    note_denormal(is_denormal_N(a));
    return bitcast<INT>(sqrt(lhs_N(a)));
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
    note_denormal(is_denormal_N(a));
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

// The built-in rounding function breaks ties of 64-bit floats wrongly on some drivers.
fn round_even_N(a: INT) -> INT {
    let truncated = trunc_N(abs_N(a));
    let is_odd = INT(lhs_N(truncated)) & 1;
    return finish_rounding_N(a, lhs_N(truncated) + FLOAT(subtract_N(abs_N(a), truncated) + is_odd > HALF));
}

fn round_N(a: INT) -> INT {
    let truncated = trunc_N(abs_N(a));
    return finish_rounding_N(a, lhs_N(truncated) + FLOAT(subtract_N(abs_N(a), truncated) >= HALF));
}

fn extend(a: i32) -> i64 {
    note_denormal(is_denormal_32(a));
    return bitcast<i64>(f64(lhs_32(a)));
}

fn truncate(a: i64) -> i32 {
    let result = bitcast<i32>(f32(lhs_64(a)));
    note_denormal(has_zero_exponent_32(result) & !is_zero_64(a));
    return result;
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
