//! Formats numbers as `mlir-runner` and C's `printf` do.

use loopcheck_ir::Type;

use crate::Scalar;

/// C's `%e`.
pub(crate) fn scientific(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        return general(value);
    }
    let text = format!("{value:.digits$e}");
    let (mantissa, exponent) = text.split_once('e').expect("scientific notation");
    format!("{mantissa}e{:+03}", exponent.parse::<i32>().expect("a decimal exponent"))
}

/// C's `%g`: six significant digits, without trailing zeros.
pub(crate) fn general(value: f64) -> String {
    if !value.is_finite() {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if value.is_nan() { "nan" } else { "inf" });
    }
    let trimmed = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    let text = scientific(value, 5);
    let (mantissa, exponent) = text.split_once('e').expect("scientific notation");
    match exponent.parse::<i32>().expect("a decimal exponent") {
        power @ -4..6 => trimmed(&format!("{value:.*}", (5 - power) as usize)),
        _ => format!("{}e{exponent}", trimmed(mantissa)),
    }
}

/// Formats a scalar of type `ty` as `vector.print` does. Poison is shown as the word `poison` or `uninitialised`.
pub fn format_scalar(scalar: Scalar, ty: Type) -> String {
    match ty {
        _ if scalar.is_uninitialised() => "uninitialised".into(),
        _ if scalar.is_poison() => "poison".into(),
        Type::Float(kind) => general(kind.to_f64(scalar.bits())),
        Type::Index => scalar.bits().to_string(),
        Type::Int(width @ 1) | Type::UnsignedInt(width) => scalar.unsigned(width).to_string(),
        _ => scalar.signed().to_string(),
    }
}

/// A scalar as `mlir-runner` shows the result of its entry function.
pub fn format_result(scalar: Scalar, ty: Type) -> String {
    match ty {
        Type::Float(kind) if !scalar.is_poison() => scientific(kind.to_f64(scalar.bits()), 6),
        _ => format_scalar(scalar, ty),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_in_c() {
        let cases = [
            (1234567.0, "1.23457e+06"),
            (100000.0, "100000"),
            (999999.5, "1e+06"),
            (-0.0, "-0"),
            (0.0001, "0.0001"),
            (0.00001234, "1.234e-05"),
            (2.5, "2.5"),
        ];
        for (value, text) in cases {
            assert_eq!(general(value), text);
        }
        assert_eq!(scientific(1234.5678, 6), "1.234568e+03");
    }
}
