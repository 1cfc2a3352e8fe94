//! Gives `sparse<...>` and `dense_resource<...>` their elements, once the whole file and its resources are known.
//!
//! One that has no data, or too many elements, stays opaque, and the op that holds it cannot run.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ParseOptions;
use super::lexer::hex_byte;
use super::numbers::from_bytes;
use super::parser::{Parsed, Parser};
use crate::{Attr, DenseElements, Diagnostic, Module, Type};

/// A few bytes of text can stand for very many elements. A module gets this many, beyond one for each byte of its resources.
const SPARE_ELEMENTS: usize = 1 << 24;

/// The first bytes of a blob give its alignment.
const BLOB_HEADER: usize = 4;

/// The hexadecimal digits of each blob of the builtin dialect, by its key.
fn blobs(resources: &str) -> FxHashMap<&str, &str> {
    let entries = resources.split("builtin").skip(1).filter_map(|it| it.trim_start().strip_prefix(':'));
    let entries = entries.filter_map(|it| Some(it.trim_start().strip_prefix('{')?.split_once('}')?.0));
    let entries = entries.flat_map(|list| list.split(',')).filter_map(|entry| entry.rsplit_once(':'));
    entries.filter_map(|(key, blob)| Some((unquoted(key), unquoted(blob).strip_prefix("0x")?))).collect()
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches('"')
}

fn blob_elements(digits: &str, element: Type, count: usize) -> Option<Vec<u64>> {
    let size = element.bit_width()?.div_ceil(8).max(1) as usize;
    let digits = digits.as_bytes().get(2 * BLOB_HEADER..).filter(|it| it.len() == 2 * size * count)?;
    let bytes: Vec<u8> = digits.chunks(2).map(hex_byte).collect::<Option<_>>()?;
    Some(bytes.chunks(size).map(|chunk| from_bytes(chunk, element)).collect())
}

impl Parser<'_> {
    /// The subscripts of one element that a sparse constant names. One number stands for all of them.
    fn sparse_position(&mut self, shape: &[i64]) -> Parsed<usize> {
        let index = if self.at("[") { self.integer_list()? } else { vec![self.integer()?; shape.len()] };
        if index.len() != shape.len() || index.iter().zip(shape).any(|(at, &size)| !(0..size).contains(at)) {
            return self.fail(format_args!("the index {index:?} is not within the shape {shape:?}"));
        }
        Ok(index.iter().zip(shape).fold(0, |position, (at, size)| position * size + at) as usize)
    }

    /// Parses the indices and the values of a sparse constant, up to its `>`.
    fn sparse_elements(&mut self, shape: &[i64], element: Type, count: usize) -> Parsed<Vec<u64>> {
        let (mut positions, mut values, mut bits) = (Vec::new(), Vec::new(), vec![0; count]);
        if self.eat(">") {
            return Ok(bits);
        }
        match self.eat("[") {
            true => self.list_until("]", |parser| parser.sparse_position(shape).map(|it| positions.push(it)))?,
            false => positions.push(self.sparse_position(shape)?),
        }
        self.expect(",")?;
        match self.peek() {
            b'"' => values = self.hex_elements(element, positions.len())?,
            b'[' => self.elements(&[positions.len() as i64], element, &mut values)?,
            _ => self.elements(&[], element, &mut values)?,
        }
        // Of two entries for one element, the first counts.
        for (number, &position) in positions.iter().enumerate().rev() {
            bits[position] = values[number % values.len()];
        }
        self.expect(">").map(|()| bits)
    }
}

struct Expander<'a> {
    options: &'a ParseOptions,
    blobs: FxHashMap<&'a str, &'a str>,
    elements_left: usize,
}

impl Expander<'_> {
    /// `text` is that of an opaque attribute, which ends in its type.
    fn expand(&mut self, text: &str) -> Parsed<Option<Attr>> {
        let parts = text.rsplit_once("> : ").and_then(|(head, ty)| Some((head.split_once('<')?, ty)));
        let Some(((keyword @ ("sparse" | "dense_resource"), body), ty)) = parts else { return Ok(None) };
        let ty = Parser::new(ty, self.options).ty().ok();
        let Some(ty) = ty.filter(|ty| ty.element().bit_width().is_some_and(|width| width <= 64)) else {
            return Ok(None);
        };
        let count = crate::ops::element_count(ty).map(|count| count as usize).filter(|&it| it <= self.elements_left);
        let Some((shape, count)) = ty.shape().zip(count) else { return Ok(None) };
        let bits = match keyword {
            "sparse" => {
                Some(Parser::new(&format!("{body}>"), self.options).sparse_elements(shape, ty.element(), count)?)
            }
            _ => self.blobs.get(unquoted(body)).and_then(|digits| blob_elements(digits, ty.element(), count)),
        };
        self.elements_left -= bits.as_ref().map_or(0, Vec::len);
        let spelling = Some(format!("{keyword}<{body}>").into());
        Ok(bits.map(|bits| Attr::Dense(Arc::new(DenseElements { spelling, ..DenseElements::new(ty, bits) }))))
    }
}

pub(super) fn expand_constants(module: &mut Module, options: &ParseOptions) -> Result<(), Diagnostic> {
    let is_wanted = |text: &str| text.starts_with("sparse<") || text.starts_with("dense_resource<");
    if !module.attr_pool.iter().any(|attr| matches!(&attr.value, Attr::Opaque(text) if is_wanted(text))) {
        return Ok(());
    }
    let resources = module.resources.clone().unwrap_or_default();
    let mut expander = Expander { options, blobs: blobs(&resources), elements_left: SPARE_ELEMENTS + resources.len() };
    for op in module.find_all(module.root(), |_| true) {
        for attr in module.attrs(op).to_vec() {
            let Attr::Opaque(text) = &attr.value else { continue };
            let expanded = expander.expand(text).map_err(|error| {
                Diagnostic::error(module.location(op), format!("in this op's sparse constant: {}", error.message))
            })?;
            expanded.into_iter().for_each(|value| module.set_attr(op, attr.name, value));
        }
    }
    Ok(())
}
