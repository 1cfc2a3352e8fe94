//! Parses number literals and `dense<...>`.
//!
//! A literal comes before its type in the text, so it is kept as text until the type is known.

use super::lexer::hex_byte;
use super::parser::{Parsed, Parser};
use crate::{Attr, Type};

#[derive(Clone, Copy)]
struct Literal<'t> {
    position: usize,
    negative: bool,
    digits: &'t str,
}

impl Literal<'_> {
    fn magnitude(self) -> Option<u64> {
        match self.digits {
            "true" => Some(1),
            "false" => Some(0),
            digits => digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok(),
        }
    }

    /// The value as [`Attr::Int`] and [`Attr::Float`] encode it, if `ty` can hold it.
    fn bits(self, ty: Type) -> Option<u64> {
        let width = ty.bit_width()?;
        if let Type::Float(kind) = ty {
            if self.digits.starts_with("0x") {
                return self.magnitude().filter(|&bits| !self.negative && u128::from(bits) >> width == 0);
            }
            let value = self.digits.parse::<f64>().ok().filter(|_| self.digits.contains('.'))?;
            let value = if self.negative { -value } else { value };
            return kind.can_round(value).then(|| kind.round(value));
        }
        let value = i128::from(self.magnitude()?) * if self.negative { -1 } else { 1 };
        let all = 1i128 << width;
        let range = match ty {
            Type::UnsignedInt(_) => 0..all,
            Type::Int(_) => -all / 2..all,
            _ => -all / 2..(all / 2).max(1),
        };
        range.contains(&value).then(|| sign_extend(value as u64, ty))
    }
}

fn sign_extend(bits: u64, ty: Type) -> u64 {
    Attr::int(bits as i64, ty).as_int().map_or(bits, |value| value as u64)
}

/// The element that these little-endian bytes hold.
pub(super) fn from_bytes(bytes: &[u8], element: Type) -> u64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    element.float_kind().map_or_else(|| sign_extend(bits, element), |kind| bits & u64::MAX >> (64 - kind.width()))
}

fn fits_in_64_bits(ty: Type) -> bool {
    ty.bit_width().is_some_and(|width| width <= 64)
}

impl<'t> Parser<'t> {
    fn literal(&mut self) -> Parsed<Literal<'t>> {
        let position = self.cursor.position;
        let negative = self.eat("-");
        let start = self.cursor.position;
        let digits = |from| self.scan(from, |byte| byte.is_ascii_digit());
        let mut end = digits(start);
        if end == start {
            if !(self.at("true") || self.at("false")) {
                return self.expected("a number");
            }
            end += self.peek_word().len();
        } else if self.rest().starts_with(b"0x") {
            end = self.scan(start + 2, |byte| byte.is_ascii_hexdigit());
        } else if self.byte(end) == b'.' {
            end = digits(end + 1);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && digits(exponent) > exponent {
                end = digits(exponent);
            }
        }
        Ok(Literal { position, negative, digits: self.take(end - start) })
    }

    fn value_of(&self, literal: Literal, ty: Type) -> Parsed<u64> {
        literal
            .bits(ty)
            .map_or_else(|| self.fail_at(literal.position, format_args!("this is not a valid value of type {ty}")), Ok)
    }

    /// A literal of a type that is known beforehand.
    pub fn integer_of(&mut self, ty: Type) -> Parsed<i64> {
        let literal = self.literal()?;
        Ok(self.value_of(literal, ty)? as i64)
    }

    pub fn integer(&mut self) -> Parsed<i64> {
        self.integer_of(Type::Index)
    }

    /// `[1, 2]`.
    pub fn integer_list(&mut self) -> Parsed<Vec<i64>> {
        let mut values = Vec::new();
        self.expect("[")?;
        self.list_until("]", |parser| parser.integer().map(|value| values.push(value)))?;
        Ok(values)
    }

    /// A number with its optional type.
    pub(super) fn number_attr(&mut self) -> Parsed<Attr> {
        let literal = self.literal()?;
        let ty = match self.eat(":") {
            true => self.ty()?,
            false if literal.digits.contains('.') => Type::F64,
            false => Type::I64,
        };
        self.attr_type = Some(ty);
        Ok(match ty {
            _ if !fits_in_64_bits(ty) => {
                Attr::Opaque(format!("{}{} : {ty}", if literal.negative { "-" } else { "" }, literal.digits).into())
            }
            Type::Float(kind) => Attr::Float(self.value_of(literal, ty)?, kind),
            _ => Attr::Int(self.value_of(literal, ty)? as i64, ty),
        })
    }

    /// Parses what follows the keyword `dense`. If `known` gives the type, the text does not.
    pub fn dense(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let (start, mut text) = (self.cursor, String::from("dense"));
        if !self.at("<") {
            return self.expected("`<`");
        }
        self.copy_group(&mut text, false)?;
        let ty = known.map_or_else(|| self.expect(":").and_then(|()| self.ty()), Ok)?;
        self.attr_type = Some(ty);
        let (Some(shape), Some(count)) = (ty.shape(), crate::ops::element_count(ty)) else {
            return self.fail_at(start.position, "dense elements need a type with a static shape");
        };
        if !fits_in_64_bits(ty.element()) {
            return Ok(Attr::Opaque(format!("{text} : {ty}").into()));
        }
        let after = std::mem::replace(&mut self.cursor, start);
        self.expect("<")?;
        let mut bits = Vec::new();
        match self.peek() {
            b'"' => bits = self.hex_elements(ty.element(), count as usize)?,
            b'[' => self.elements(shape, ty.element(), &mut bits)?,
            b'>' if count == 0 => {}
            _ => self.elements(&[], ty.element(), &mut bits)?,
        }
        self.expect(">")?;
        self.cursor = after;
        Ok(Attr::dense(ty, bits))
    }

    pub(super) fn elements(&mut self, shape: &[i64], element: Type, bits: &mut Vec<u64>) -> Parsed {
        let Some((&size, inner)) = shape.split_first() else {
            return self.integer_of(element).map(|value| bits.push(value as u64));
        };
        let (start, mut count) = (self.cursor.position, 0);
        self.expect("[")?;
        self.list_until("]", |parser| {
            count += 1;
            parser.nested(|parser| parser.elements(inner, element, bits))
        })?;
        if count == size { Ok(()) } else { self.fail_at(start, format_args!("expected {size} elements, not {count}")) }
    }

    /// Parses `"0x..."`, which holds the little-endian bytes of all elements or of a splat. Elements of `i1` may be
    /// packed eight to a byte.
    pub(super) fn hex_elements(&mut self, element: Type, count: usize) -> Parsed<Vec<u64>> {
        let start = self.cursor.position;
        let text = self.string_bytes()?;
        let digits = text.strip_prefix(b"0x").filter(|digits| digits.len() % 2 == 0);
        let bytes: Vec<u8> = digits.and_then(|digits| digits.chunks(2).map(hex_byte).collect()).unwrap_or_default();
        let size = element.bit_width().unwrap_or(64).div_ceil(8).max(1) as usize;
        if element.bit_width() == Some(1) && bytes.len() == count.div_ceil(8) {
            return Ok((0..count).map(|bit| sign_extend(u64::from(bytes[bit / 8] >> (bit % 8)), element)).collect());
        }
        if bytes.len() != size && Some(bytes.len()) != count.checked_mul(size) {
            return self.fail_at(start, "this is not the hexadecimal data of that many elements");
        }
        Ok(bytes.chunks(size).map(|chunk| from_bytes(chunk, element)).collect())
    }
}
