//! Syntax and verifier rules for the `llvm` dialect, as far as upstream's conversions use it.

mod arithmetic;
mod control;
mod memory;
mod values;

use super::control::VARIADIC;
use super::lowered::generic;
use super::{Checked, Op, Row, SEGMENTS, custom};
use crate::dialect::llvm::{GEP_INBOUNDS, LlvmValue};
use crate::text::display::write_llvm_type;
use crate::{Attr, NamedAttr, OpKind, Release, Type};

pub(super) fn rows() -> Vec<Row> {
    [arithmetic::rows, control::rows, memory::rows, values::rows].into_iter().flat_map(|rows| rows()).collect()
}

/// The full names of ops, from those without the dialect.
fn named(prefix: &str, names: &str) -> String {
    names.split_whitespace().map(|name| format!("llvm.{prefix}{name} ")).collect()
}

fn intrinsics(names: &str) -> String {
    named("intr.", names)
}

/// A row for ops that upstream gives no custom form.
fn without_syntax(names: impl Into<String>, signature: &'static str) -> Row {
    custom(names, signature, |parser, _| parser.fail("this op has only a generic form"), generic)
}

/// The lanes of a vector of one dimension.
fn lanes(ty: Type) -> Result<i64, String> {
    match ty.as_vector().and(ty.shape()) {
        Some(&[lanes]) => Ok(lanes),
        _ => Err(format!("needs a vector of one dimension, not {ty}")),
    }
}

/// Checks that the types are all scalars, or all vectors of one length.
fn same_lanes(types: impl IntoIterator<Item = Type>) -> Checked {
    let mut shapes = types.into_iter().map(|ty| if ty.element() == ty { Ok(None) } else { lanes(ty).map(Some) });
    let first = shapes.next().transpose()?;
    shapes.try_for_each(|shape| {
        ensure!(Some(shape?) == first, "needs scalars, or vectors of one length");
        Ok(())
    })
}

/// `!llvm.func<...>`.
fn function_type(inputs: &[Type], results: &[Type], is_variadic: bool) -> Attr {
    let spelled = |&ty: &Type| {
        let mut text = String::new();
        write_llvm_type(&mut text, ty);
        text
    };
    let inputs: Vec<_> = inputs.iter().map(spelled).chain(is_variadic.then(|| "...".into())).collect();
    let result = results.first().map_or("void".into(), spelled);
    Attr::Type(Type::opaque(&format!("!llvm.func<{result} ({})>", inputs.join(", "))))
}

/// The attributes that generic form needs in `release`, if they differ from those that the op is held with.
pub(crate) fn generic_llvm_attrs(op: Op, attrs: &[NamedAttr], release: Release) -> Option<Vec<NamedAttr>> {
    op.kind().name().starts_with("llvm.").then_some(())?;
    let is_19 = release == Release::V19;
    let respelled = |attr: &NamedAttr| {
        let value = match (attr.name, &attr.value) {
            (VARIADIC, _) => return None,
            ("function_type", Attr::Signature(it)) => {
                function_type(&it.inputs, &it.results, op.attr(VARIADIC).is_some())
            }
            ("overflowFlags", flags) if !is_19 => {
                Attr::int(i64::from(flags.has_flag("nsw")) | i64::from(flags.has_flag("nuw")) << 1, Type::I32)
            }
            ("noWrapFlags", &Attr::Int(flags, _)) if is_19 && op.kind() == LlvmValue::Gep.into() => {
                return (flags & GEP_INBOUNDS != 0).then_some(NamedAttr { name: "inbounds", value: Attr::Unit });
            }
            ("op_bundle_sizes", _) if is_19 => return None,
            (_, other) => other.clone(),
        };
        Some(NamedAttr { name: attr.name, value })
    };
    let mut attrs: Vec<_> = attrs.iter().filter_map(respelled).collect();
    if op.kind() == OpKind::LlvmCall && !is_19 && op.attr(SEGMENTS).is_none() {
        attrs.push(NamedAttr { name: SEGMENTS, value: Attr::IntArray(32, [op.operands.len() as i64, 0].into()) });
    }
    Some(attrs)
}
