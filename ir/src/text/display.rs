//! Prints types and attributes. They are written straight into a `String`, which is faster than going through `fmt`.

use std::fmt::{self, Write};

use super::affine::{write_map, write_plain_expr, write_set};
use super::lexer::is_word_byte;
use crate::ops::keywords::Keywords;
use crate::{
    AffineExpr, AffineMap, AggregateType, Attr, DYNAMIC, DenseElements, FloatKind, FunctionType, IntegerSet, Layout,
    NamedAttr, Type,
};

macro_rules! display {
    ($($ty:ty => $write:expr,)*) => {$(
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut text = String::new();
                $write(&mut text, self);
                f.pad(&text)
            }
        }
    )*};
}

display! {
    Type => |out, ty: &Type| write_type(out, *ty),
    Attr => write_attr,
    AffineExpr => write_plain_expr,
    AffineMap => write_map,
    IntegerSet => write_set,
}

pub(crate) fn write_int(out: &mut String, value: i64) {
    out.extend((value < 0).then_some('-'));
    write_unsigned(out, value.unsigned_abs());
}

fn write_unsigned(out: &mut String, value: u64) {
    if value >= 10 {
        write_unsigned(out, value / 10);
    }
    out.push(char::from(b'0' + (value % 10) as u8));
}

pub(crate) fn write_list<T>(
    out: &mut String,
    open: &str,
    items: impl IntoIterator<Item = T>,
    close: &str,
    mut write: impl FnMut(&mut String, T),
) {
    out.push_str(open);
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.push_str(", ");
        }
        write(out, item);
    }
    out.push_str(close);
}

fn write_size(out: &mut String, size: i64) {
    if size == DYNAMIC { out.push('?') } else { write_int(out, size) }
}

pub(crate) fn write_type(out: &mut String, ty: Type) {
    let sized = |out: &mut String, prefix, width: u32| {
        out.push_str(prefix);
        write_unsigned(out, width.into());
    };
    match ty {
        Type::Int(width) => sized(out, "i", width),
        Type::SignedInt(width) => sized(out, "si", width),
        Type::UnsignedInt(width) => sized(out, "ui", width),
        Type::Index => out.push_str("index"),
        Type::Float(kind) => out.push_str(kind.name()),
        Type::Opaque(text) => out.push_str(&text),
        Type::Complex(part) => write_list(out, "complex<", [*part], ">", write_type),
        Type::Pointer(_) | Type::Aggregate(_) => write_list(out, "!llvm.", [ty], "", write_llvm_type),
        Type::Function(function) => write_signature(out, &function),
        Type::Vector(vector) => write_shaped(out, "vector<", ty, vector.scalable, &Layout::Identity, None),
        Type::Tensor(tensor) => write_shaped(out, "tensor<", ty, 0, &Layout::Identity, tensor.encoding.as_ref()),
        Type::MemRef(memref) => write_shaped(out, "memref<", ty, 0, &memref.layout, memref.space.as_ref()),
    }
}

/// Writes a type as it stands inside a type of the `llvm` dialect, where that dialect's prefix is left out.
pub(crate) fn write_llvm_type(out: &mut String, ty: Type) {
    match (ty, ty.as_aggregate()) {
        (Type::POINTER, _) => out.push_str("ptr"),
        (Type::Pointer(space), _) => write_list(out, "ptr<", [space.into()], ">", write_unsigned),
        (_, Some(&AggregateType::Array(length, element))) => {
            write_list(out, "array<", [length], " x ", write_int);
            write_list(out, "", [element], ">", write_llvm_type);
        }
        (_, Some(AggregateType::Struct { name, is_packed, fields })) => {
            out.push_str("struct<");
            name.iter().for_each(|name| write_list(out, "", [*name], ", ", write_string));
            write_list(out, if *is_packed { "packed (" } else { "(" }, fields.iter().copied(), ")>", write_llvm_type);
        }
        _ => write_type(out, ty),
    }
}

fn write_shaped(out: &mut String, open: &str, ty: Type, scalable: u64, layout: &Layout, last: Option<&Attr>) {
    out.push_str(open);
    if ty.shape().is_none() {
        out.push_str("*x");
    }
    for (dimension, &size) in ty.shape().unwrap_or(&[]).iter().enumerate() {
        let scalable = dimension < 64 && scalable >> dimension & 1 == 1;
        out.extend(scalable.then_some('['));
        write_size(out, size);
        out.push_str(if scalable { "]x" } else { "x" });
    }
    write_type(out, ty.element());
    match layout {
        Layout::Identity => {}
        Layout::Strided { strides, offset } => {
            write_list(out, ", strided<[", strides.iter().copied(), "]", write_size);
            if *offset != 0 {
                out.push_str(", offset: ");
                write_size(out, *offset);
            }
            out.push('>');
        }
        Layout::Other(attr) => write_list(out, ", ", [attr], "", write_attr),
    }
    if last.is_some() {
        write_list(out, ", ", last, "", write_short_attr);
    }
    out.push('>');
}

fn write_signature(out: &mut String, signature: &FunctionType) {
    write_list(out, "(", signature.inputs.iter().copied(), ") -> ", write_type);
    write_result_types(out, &signature.results);
}

pub(crate) fn write_result_types(out: &mut String, types: &[Type]) {
    match types {
        [only] if only.as_function().is_none() => write_type(out, *only),
        _ => write_list(out, "(", types.iter().copied(), ")", write_type),
    }
}

fn write_float(out: &mut String, bits: u64, kind: FloatKind) {
    let value = kind.to_f64(bits);
    if !value.is_finite() {
        let _ = write!(out, "0x{bits:X}");
        return;
    }
    // MLIR parses a literal as an `f64` and then narrows it. The short spelling is used only if those two roundings
    // give the same bits back.
    let short = format!("{:?}", value as f32);
    let text = if short.parse().is_ok_and(|read| kind.round(read) == bits) { short } else { format!("{value:?}") };
    out.push_str(&if text.contains('.') { text } else { text.replace('e', ".0e") });
}

/// A number without its type.
pub(crate) fn write_scalar(out: &mut String, bits: u64, ty: Type) {
    match ty {
        Type::Float(kind) => write_float(out, bits, kind),
        Type::Int(1) => out.push_str(if bits == 0 { "false" } else { "true" }),
        Type::UnsignedInt(width @ 1..=64) => write_unsigned(out, bits & u64::MAX >> (64 - width)),
        _ => write_int(out, bits as i64),
    }
}

/// `dense<...>` without its type.
pub(crate) fn write_dense(out: &mut String, dense: &DenseElements) {
    fn rows(out: &mut String, shape: &[i64], bits: &[u64], element: Type) {
        match (shape, bits) {
            (_, []) => {}
            ([], [first, ..]) => write_scalar(out, *first, element),
            ([size, inner @ ..], _) => {
                let length = (bits.len() / (*size).max(1) as usize).max(1);
                write_list(out, "[", bits.chunks(length), "]", |out, row| rows(out, inner, row, element));
            }
        }
    }
    out.push_str("dense<");
    rows(out, dense.ty.shape().filter(|_| dense.bits.len() > 1).unwrap_or(&[]), &dense.bits, dense.ty.element());
    out.push('>');
}

pub(crate) fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte.into()),
            _ => drop(write!(out, "\\{byte:02X}")),
        }
    }
    out.push('"');
}

/// The name of a symbol or an attribute, in quotes if it needs them.
pub(crate) fn write_name(out: &mut String, name: &str) {
    let bare = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if bare && name.bytes().all(is_word_byte) { out.push_str(name) } else { write_string(out, name) }
}

pub(crate) fn write_dictionary<'a>(out: &mut String, entries: impl IntoIterator<Item = &'a NamedAttr>) {
    write_list(out, "{", entries, "}", |out, entry| {
        write_name(out, entry.name);
        if entry.value != Attr::Unit {
            out.push_str(" = ");
            write_attr(out, &entry.value);
        }
    });
}

/// Leaves out `: i64`, as MLIR does inside arrays and types.
fn write_short_attr(out: &mut String, attr: &Attr) {
    match attr {
        Attr::Int(value, Type::Int(64)) => write_int(out, *value),
        _ => write_attr(out, attr),
    }
}

pub(crate) fn write_attr(out: &mut String, attr: &Attr) {
    match attr {
        Attr::Unit => out.push_str("unit"),
        Attr::Int(value, ty) => write_scalar(out, *value as u64, *ty),
        Attr::Float(bits, kind) => write_float(out, *bits, *kind),
        Attr::Dense(dense) => write_dense(out, dense),
        Attr::String(text) => write_string(out, text),
        Attr::Symbol(path) => {
            for (position, name) in path.iter().enumerate() {
                out.push_str(if position == 0 { "@" } else { "::@" });
                write_name(out, name);
            }
        }
        Attr::Type(ty) => write_type(out, *ty),
        Attr::Signature(signature) => write_signature(out, signature),
        Attr::Map(map) => write_list(out, "affine_map<", [map], ">", write_map),
        Attr::Set(set) => write_list(out, "affine_set<", [set], ">", write_set),
        Attr::Array(items) => write_list(out, "[", items.iter(), "]", write_short_attr),
        Attr::IntArray(width, values) => {
            out.push_str("array<");
            write_type(out, Type::Int(*width));
            let open = if values.is_empty() { "" } else { ": " };
            write_list(out, open, values.iter(), ">", |out, &value| write_scalar(out, value as u64, Type::Int(*width)));
        }
        Attr::Dict(entries) => write_dictionary(out, entries.iter()),
        Attr::Enum(name, body) => match name.split_once('.') {
            Some((dialect, mnemonic)) if Keywords::named(name).is_some_and(|keywords| keywords.spaced) => {
                out.extend(["#", dialect, "<", mnemonic, " ", body, ">"]);
            }
            _ => out.extend(["#", name, "<", body, ">"]),
        },
        Attr::Opaque(text) => out.push_str(text),
    }
    if let Some(ty) = attr.ty().filter(|&ty| ty != Type::I1) {
        out.push_str(" : ");
        write_type(out, ty);
    }
}
