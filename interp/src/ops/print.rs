//! Runs the ops that print: `vector.print`, `gpu.printf`, and the printing functions of upstream's runner libraries.
//!
//! Each print is stored both as text and as values, so that the oracle can compare floats without rounding.

use std::fmt::Write;

use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::{Attr, FloatKind, OpId, Type, ValueId};

use crate::Unsupported;
use crate::arrays::Shaped;
use crate::fault::{Fallible, unsupported};
use crate::format::{format_scalar, general, scientific};
use crate::lower::is_supported;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::row_major_strides;
use crate::{Printed, Scalar};

/// Writes `items` as nested lists of this shape, starting at dimension `depth`.
fn write_nested(
    text: &mut String,
    shape: &[i64],
    items: &mut impl Iterator<Item = String>,
    style: &Style,
    depth: usize,
) {
    let Some(&length) = shape.get(depth) else { return text.extend(items.next()) };
    text.push_str(style.open);
    for position in 0..length {
        if position > 0 {
            text.push_str(&(style.separator)(depth, shape.len()));
        }
        write_nested(text, shape, items, style, depth + 1);
    }
    text.push_str(style.close);
}

struct Style {
    open: &'static str,
    close: &'static str,
    separator: fn(usize, usize) -> String,
}

const VECTOR: Style = Style { open: "( ", close: " )", separator: |_, _| ", ".into() };
const MEMREF: Style = Style {
    open: "[",
    close: "]",
    separator: |depth, rank| format!(", {}{}", if depth + 1 < rank { "\n" } else { "" }, " ".repeat(depth + 1)),
};

fn punctuation(name: &str) -> Option<&'static str> {
    Some(match name {
        "newline" | "printNewline" => "\n",
        "comma" | "printComma" => ", ",
        "open" | "printOpen" => "( ",
        "close" | "printClose" => " )",
        _ => return None,
    })
}

fn text_of(string: &Attr) -> Fallible<&str> {
    string.as_str().ok_or_else(|| unsupported("printing a string that has a type or is not UTF-8"))
}

fn list(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
}

impl<M: Memory> Machine<'_, M> {
    fn emit(&mut self, text: String, element: Type, mut values: Vec<Scalar>) -> Fallible {
        if let Some(poison) = values.iter().find(|value| value.is_poison()) {
            return Err(poison.undefined_use_fault("the printed value"));
        }
        if values.iter().any(|value| value.is_order_dependent()) {
            self.warn("the printed value depends on the order of parallel work");
        }
        let num = ScalarType::within(element)?;
        values.iter_mut().for_each(|value| *value = self.export_scalar(*value, num));
        self.push_output(Printed {
            text,
            element,
            values,
            unordered: self.unordered,
            is_concurrent: false,
            is_event: false,
        })
    }

    pub(super) fn push_output(&mut self, mut printed: Printed) -> Fallible {
        self.require_unconditional()?;
        if let Some(order) = self.memory.order() {
            printed.is_concurrent |= order.is_concurrent(std::mem::replace(&mut self.progress.last_print, order.now()));
        }
        // Output counts as live memory.
        self.reserve((size_of::<Printed>() + printed.text.len()) / 4 + 2 * printed.values.len())?;
        self.progress.output.push(printed);
        Ok(())
    }

    pub(super) fn emit_text(&mut self, text: &str) -> Fallible {
        self.emit(text.into(), Type::Index, Vec::new())
    }

    pub(super) fn print(&mut self, op: OpId) -> Fallible {
        let lanes = self.module.operands(op).first().map(|&value| self.array(value));
        let (shape, lanes) = lanes.as_ref().map_or((&[][..], Vec::new()), |it| (&it.shape[..], it.data.to_vec()));
        self.print_lanes(op, shape, lanes)
    }

    /// Runs `vector.print` on an operand with this shape and these lanes.
    pub(crate) fn print_lanes(&mut self, op: OpId, shape: &[i64], lanes: Vec<Scalar>) -> Fallible {
        let module = self.module;
        if let Some(text) = module.attr(op, "stringLiteral") {
            return self.emit_text(text_of(text)?);
        }
        let end =
            punctuation(module.attr(op, "punctuation").and_then(Attr::as_keyword).unwrap_or("newline")).unwrap_or("");
        let Some(&value) = module.operands(op).first() else { return self.emit_text(end) };
        let ty = module.type_of(value);
        let shape: &[i64] = if ty.rank() == Some(0) { &[1] } else { shape };
        let mut text = String::new();
        write_nested(&mut text, shape, &mut lanes.iter().map(|&lane| format_scalar(lane, ty.element())), &VECTOR, 0);
        self.emit(text + end, ty.element(), lanes)
    }

    /// Runs a call of a function that has no body: one of a library, or else an event.
    pub(super) fn call_library(&mut self, op: OpId) -> Fallible {
        let module = self.module;
        let name = module.attr(op, "callee").and_then(Attr::as_symbol).and_then(<[_]>::last).map_or("", |name| &**name);
        let bare = name.strip_prefix("_mlir_ciface_").unwrap_or(name);
        let printed = match (module.operands(op), module.results(op)) {
            ([], []) => punctuation(bare).filter(|_| bare.starts_with("print")).map(|text| self.emit_text(text)),
            (&[value], []) => self.print_by_name(bare, value),
            _ => None,
        };
        let known = printed.or_else(|| self.call_c_library(op, name));
        known.unwrap_or_else(|| self.event(op, Unsupported::Call(name.into())))
    }

    /// `None` unless the runner libraries have a function called `name` that prints such a value.
    fn print_by_name(&mut self, name: &str, value: ValueId) -> Option<Fallible> {
        let ty = match (name, self.module.type_of(value)) {
            (_, ty) if !is_supported(ty) => return None,
            (_, ty @ (Type::MemRef(_) | Type::Tensor(_)))
                if name.starts_with("printMemref") && ty.element().is_scalar() =>
            {
                return Some(self.print_memref(ty, self.shaped(value), name.starts_with("printMemrefShape")));
            }
            ("printI64", ty) if ty.int_width().is_some() => Type::I64,
            ("printU64", ty) if ty.int_width().is_some() => Type::Index,
            ("printF16" | "printBF16" | "printF32" | "printF64", ty @ Type::Float(_)) => ty,
            // Lowered code passes the bits of these.
            ("printF16", Type::I16) => Type::Float(FloatKind::F16),
            ("printBF16", Type::I16) => Type::Float(FloatKind::BF16),
            _ => return None,
        };
        let mut scalar = self.scalar(value);
        if ty.float_kind().is_some() {
            // The float that was cast has the residue.
            let cast = self.module.defining_op(value).filter(|&op| self.module.kind(op) == LlvmValue::Bitcast.into());
            let float = cast.map(|op| self.module.operands(op)[0]).filter(|&it| self.module.type_of(it) == ty);
            scalar = self.scalar(float.unwrap_or(value));
            scalar.bits = ScalarType::stored(ty).with_bits(scalar.bits).bits;
        }
        Some(self.emit(format_scalar(scalar, ty), ty, vec![scalar]))
    }

    pub(super) fn print_memref(&mut self, ty: Type, source: Shaped, shape_only: bool) -> Fallible {
        let shape = source.shape();
        let (offset, strides, data) = match &source {
            Shaped::Buffer(view) if shape_only => (view.offset, view.strides(), Vec::new()),
            Shaped::Buffer(view) => (view.offset, view.strides(), self.load_all(view)?.to_vec()),
            Shaped::Tensor(elements) => {
                (0, row_major_strides(&shape), if shape_only { Vec::new() } else { elements.data.to_vec() })
            }
        };
        let (rank, sizes, strides) = (shape.len(), list(&shape), list(&strides));
        let unranked = if ty.shape().is_none() { "Unranked " } else { "" };
        let mut text = format!(
            "{unranked}Memref base@ = 0x0 rank = {rank} offset = {offset} sizes = [{sizes}] strides = [{strides}]"
        );
        if !shape_only {
            text.push_str(" data = \n");
            let show = |&element: &Scalar| match ty.element() {
                // C++ streams show an 8-bit integer as a character.
                Type::I8 => char::from(element.bits as u8).into(),
                other => format_scalar(element, other),
            };
            // An empty memref is printed as one empty list, because its shape may have a huge number of empty rows.
            let shape: &[i64] = if shape.is_empty() || data.is_empty() { &[data.len() as i64] } else { &shape };
            write_nested(&mut text, shape, &mut data.iter().map(show), &MEMREF, 0);
        }
        self.emit(text + "\n", ty.element(), data)
    }

    pub(super) fn printf(&mut self, op: OpId) -> Fallible {
        let scalars = self.module.operands(op).iter().take_while(|&&operand| self.module.type_of(operand).is_scalar());
        self.print_formatted(op, scalars.map(|&operand| self.scalar(operand)).collect())
    }

    /// Runs `gpu.printf` on these operands. It supports the basic integer and float conversions with an optional
    /// precision, but no flags or widths.
    pub(crate) fn print_formatted(&mut self, op: OpId, operands: Vec<Scalar>) -> Fallible {
        let module = self.module;
        let mut rest = module.attr(op, "format").map_or(Ok(""), text_of)?;
        let (mut text, mut operands) = (String::new(), module.operands(op).iter().zip(operands));
        let (mut values, mut element) = (Vec::new(), None);
        while let Some((plain, tail)) = rest.split_once('%') {
            text.push_str(plain);
            let end = tail
                .find(|letter: char| !"0123456789.lhz".contains(letter))
                .filter(|&end| tail.is_char_boundary(end + 1));
            let (options, tail) = tail.split_at(end.ok_or_else(|| unsupported("this gpu.printf format"))?);
            let (conversion, options) = (&tail[..1], options.trim_end_matches(['l', 'h', 'z']));
            rest = &tail[1..];
            if conversion == "%" {
                text.push('%');
                continue;
            }
            let refusal = || unsupported(format!("the gpu.printf conversion %{options}{conversion} of this operand"));
            let (&operand, value) = operands.next().ok_or_else(refusal)?;
            let ty = module.type_of(operand);
            let digits = if options.is_empty() {
                Some(6)
            } else {
                options.strip_prefix('.').and_then(|digits| digits.parse::<u8>().ok())
            };
            let digits = digits.ok_or_else(refusal)?.into();
            _ = match (conversion, ScalarType::within(ty)?) {
                ("d" | "i", ScalarType::Int(_)) if options.is_empty() => write!(text, "{}", value.signed()),
                ("u", ScalarType::Int(width)) if options.is_empty() => write!(text, "{}", value.unsigned(width.into())),
                ("x", ScalarType::Int(width)) if options.is_empty() => {
                    write!(text, "{:x}", value.unsigned(width.into()))
                }
                ("f", ScalarType::Float(kind)) => write!(text, "{:.digits$}", kind.to_f64(value.bits)),
                ("e", ScalarType::Float(kind)) => write!(text, "{}", scientific(kind.to_f64(value.bits), digits)),
                ("g", ScalarType::Float(kind)) if options.is_empty() => {
                    write!(text, "{}", general(kind.to_f64(value.bits)))
                }
                _ => return Err(refusal()),
            };
            // Values of mixed types are compared by their bits.
            element = Some(if element.is_none_or(|element| element == ty) { ty } else { Type::I64 });
            values.push(value);
        }
        if element == Some(Type::I64) {
            values.iter().for_each(|&value| self.note_bits_read(value));
        }
        self.emit(text + rest, element.unwrap_or(Type::Index), values)
    }
}
