// The functions that kernels call. A name that ends in _N stands for one that ends in _32 and one in _64, and the
// other names in capitals are filled in to match. Blank lines separate the items; a kernel gets those it uses.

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

// Mesa 22 finds `i64(x) < 0` false for a negative x. A zero that it does not know hides the conversion.
fn widen(x: i32) -> i64 {
    return i64(x) ^ i64(parameters[0].x);
}

// Bits are counted in halves: the 64-bit forms of these functions are not reliable.
fn leading_zeros(x: u64) -> u32 {
    let high = u32(x >> 32u);
    return select(countLeadingZeros(high), 32u + countLeadingZeros(u32(x)), high == 0u);
}

fn trailing_zeros(x: u64) -> u32 {
    return select(countTrailingZeros(u32(x)), 32u + countTrailingZeros(u32(x >> 32u)), u32(x) == 0u);
}

fn ones(x: u64) -> u32 {
    return countOneBits(u32(x)) + countOneBits(u32(x >> 32u));
}

fn high_product_unsigned(a: i64, b: i64) -> i64 {
    let a_low = u64(u32(a));
    let b_low = u64(u32(b));
    let first = (u64(a) >> 32u) * b_low + ((a_low * b_low) >> 32u);
    let second = (u64(b) >> 32u) * a_low + u64(u32(first));
    return i64((u64(a) >> 32u) * (u64(b) >> 32u) + (first >> 32u) + (second >> 32u));
}

fn high_product(a: i64, b: i64) -> i64 {
    return high_product_unsigned(a, b) - ((a >> 63u) & b) - ((b >> 63u) & a);
}

// The first two parameters are zeros. The driver does not know that, so it cannot simplify across them.
fn left_N(bits: INT) -> FLOAT {
    return bitcast<FLOAT>(bits ^ INT(parameters[0].x));
}

fn right_N(bits: INT) -> FLOAT {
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

fn is_tiny_N(a: INT) -> bool {
    return (a & INFINITY) == 0;
}

fn is_normal_N(a: INT) -> bool {
    return is_finite_N(a) & !is_tiny_N(a);
}

fn is_denormal_N(a: INT) -> bool {
    return is_tiny_N(a) & !is_zero_N(a);
}

// An adapter may flush denormals to zero, so each op notes whether it met one.
fn note_denormal(is_met: bool) {
    status = select(status, MET_DENORMAL, is_met);
}

fn add_N(a: INT, b: INT) -> INT {
    let sum = bitcast<INT>(left_N(a) + right_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (is_tiny_N(sum) & !is_zero_N(a ^ b)));
    return sum;
}

fn subtract_N(a: INT, b: INT) -> INT {
    let difference = bitcast<INT>(left_N(a) - right_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (is_tiny_N(difference) & !is_zero_N(a ^ b)));
    return difference;
}

fn multiply_N(a: INT, b: INT) -> INT {
    let product = bitcast<INT>(left_N(a) * right_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (is_tiny_N(product) & !is_zero_N(a) & !is_zero_N(b)));
    return product;
}

fn divide_N(a: INT, b: INT) -> INT {
    let quotient = bitcast<INT>(left_N(a) / right_N(b));
    note_denormal(is_denormal_N(a) | is_denormal_N(b) | (is_tiny_N(quotient) & !is_zero_N(a) & is_finite_N(b)));
    return quotient;
}

fn sqrt_N(a: INT) -> INT {
    note_denormal(is_denormal_N(a));
    return bitcast<INT>(sqrt(left_N(a)));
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

// Floats from this size on have no fraction. That covers infinities and NaN.
fn whole_N(a: INT, rounded: FLOAT) -> INT {
    note_denormal(is_denormal_N(a));
    return select(copy_sign_N(bitcast<INT>(rounded), a), a, (a & MAGNITUDE) >= FIRST_WHOLE);
}

fn floor_N(a: INT) -> INT {
    return whole_N(a, floor(left_N(a)));
}

fn ceil_N(a: INT) -> INT {
    return whole_N(a, ceil(left_N(a)));
}

fn trunc_N(a: INT) -> INT {
    return whole_N(a, trunc(left_N(a)));
}

// WGSL's round() gets ties of f64 wrong on some drivers.
fn round_even_N(a: INT) -> INT {
    let down = trunc_N(abs_N(a));
    let is_odd = INT(left_N(down)) & 1;
    return whole_N(a, left_N(down) + FLOAT(subtract_N(abs_N(a), down) + is_odd > HALF));
}

fn round_N(a: INT) -> INT {
    let down = trunc_N(abs_N(a));
    return whole_N(a, left_N(down) + FLOAT(subtract_N(abs_N(a), down) >= HALF));
}

fn extend(a: i32) -> i64 {
    note_denormal(is_denormal_32(a));
    return bitcast<i64>(f64(left_32(a)));
}

fn truncate(a: i64) -> i32 {
    let result = bitcast<i32>(f32(left_64(a)));
    note_denormal(is_tiny_32(result) & !is_zero_64(a));
    return result;
}

// An integer that orders floats, with both zeros alike. Drivers differ on comparisons with NaN.
fn rank_N(a: INT) -> INT {
    return select(a, -(a & MAGNITUDE), a < 0);
}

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
