//! Reads the constants whose scalars have [parts](Type::parts): complex numbers and integers wider than 64 bits.
//!
//! They are rare, and no pass here computes with them. So the parser keeps them as text, in [`Attr::Opaque`].

use num_bigint::BigInt;

use super::lexer::hex_byte;
use super::parser::Parser;
use crate::{Attr, Type};

/// The parts of an integer of this width, as [`Type::parts`] describes them. The value wraps.
pub fn wide_parts(value: &BigInt, width: u32) -> Vec<u64> {
    let (modulus, words) = (BigInt::from(1) << width, width.div_ceil(64));
    let unsigned: BigInt = value & (&modulus - 1);
    let signed = if unsigned.bit((width - 1).into()) { unsigned - modulus } else { unsigned };
    let word = |number: u32| ((&signed >> (64 * number)) & BigInt::from(u64::MAX)).iter_u64_digits().next();
    (0..words).map(|number| word(number).unwrap_or(0)).collect()
}

fn wide_literal(text: &str) -> Option<BigInt> {
    let digits = text.trim_start_matches('-');
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |hex| (hex, 16));
    BigInt::parse_bytes(digits.as_bytes(), radix).map(|value| if text.starts_with('-') { -value } else { value })
}

/// The parts in `"0x..."`, which holds little-endian bytes.
fn hex_parts(digits: &str, element: Type) -> Option<Vec<u64>> {
    let bytes: Vec<u8> = digits.as_bytes().chunks(2).map(hex_byte).collect::<Option<_>>()?;
    let number = element.as_complex().unwrap_or(element);
    let width = number.bit_width()?;
    let parts = |chunk: &[u8]| {
        let value = BigInt::from_bytes_le(num_bigint::Sign::Plus, chunk);
        // A float is not sign-extended.
        wide_parts(&value, if number.float_kind().is_some() { 64 } else { width })
    };
    Some(bytes.chunks(width.div_ceil(8) as usize).flat_map(parts).collect())
}

impl Attr {
    /// The parts of each scalar of a number or a `dense<...>` of type `ty`, in row-major order. A splat has one scalar.
    /// They are encoded as in [`Attr::Int`] and [`Attr::Float`].
    pub fn to_parts(&self, ty: Type) -> Option<Vec<u64>> {
        let ((part, count), Self::Opaque(text)) = (ty.element().parts()?, self) else { return None };
        let body = text.rsplit_once(" : ")?.0;
        let number = body.strip_prefix("#complex.number<").and_then(|rest| Some(rest.trim_start().split_once(' ')?.1));
        let body = number.or(body.strip_prefix("dense<")).map_or(Some(body), |rest| rest.strip_suffix('>'))?.trim();
        let literals = body.split(|c: char| "[](),".contains(c) || c.is_whitespace()).filter(|it| !it.is_empty());
        let parts: Vec<u64> = match (body.strip_prefix("\"0x"), ty.element().int_width()) {
            (Some(digits), _) => hex_parts(digits.strip_suffix('"')?, ty.element())?,
            (None, Some(width)) => {
                let words = literals.map(|literal| Some(wide_parts(&wide_literal(literal)?, width)));
                words.collect::<Option<Vec<_>>>()?.concat()
            }
            (None, None) => {
                let bits = |literal| Parser::new(literal, &Default::default()).integer_of(part).ok();
                literals.map(|literal| bits(literal).map(|bits| bits as u64)).collect::<Option<_>>()?
            }
        };
        let scalars = if ty.element() == ty { 1 } else { crate::ops::element_count(ty)? as usize };
        (parts.len() == count || Some(parts.len()) == scalars.checked_mul(count)).then_some(parts)
    }

    /// The type that is written after a constant whose scalars have parts.
    pub fn type_with_parts(&self) -> Option<Type> {
        let Self::Opaque(text) = self else { return None };
        Parser::new(text.rsplit_once(" : ")?.1, &Default::default()).ty().ok()
    }

    /// The constant of an integer type wider than 64 bits, or its splat if `ty` is a vector or tensor.
    pub fn wide_int(value: impl Into<BigInt>, ty: Type) -> Self {
        let value: BigInt = value.into();
        Self::Opaque(
            if ty.element() == ty { format!("{value} : {ty}") } else { format!("dense<{value}> : {ty}") }.into(),
        )
    }
}
