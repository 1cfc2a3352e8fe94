//! Syntax and verifier rules for the `tosa` dialect.
//!
//! All ops but those with regions share one syntax: operands, a dictionary and a function type.

mod control;
mod rules;
mod types;

use super::keywords::Keywords;
use super::{Op, Row, custom};
use crate::dialect::tosa::Tosa;
use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{Attr, Module, NamedAttr, OpKind, OpState};

/// The attributes that are bare keywords in custom form, each with its enum.
const ENUMS: [(&str, &str); 3] =
    [("nan_mode", "tosa.nan_mode"), ("rounding_mode", "tosa.rounding_mode"), ("mode", "tosa.resize_mode")];

/// Each row has the names of some ops without their dialect, and their signature.
const SIGNATURES: &[(&str, &str)] = &[
    (
        "abs bitwise_not cast ceil clz cos erf exp floor identity log logical_not reciprocal rsqrt sigmoid sin tanh \
        exp2_shape log2_ceil_shape log2_floor_shape",
        "input -> result",
    ),
    // `int_div` is MLIR 19's name for `intdiv`.
    (
        "add bitwise_and bitwise_or bitwise_xor equal greater greater_equal intdiv int_div logical_and \
        logical_left_shift logical_or logical_right_shift logical_xor pow sub \
        add_shape div_ceil_shape div_floor_shape max_shape min_shape mod_shape mul_shape sub_shape",
        "lhs rhs -> result",
    ),
    ("maximum minimum", "lhs rhs -> result #nan_mode:angled/tosa.nan_mode=PROPAGATE"),
    ("arithmetic_right_shift", "lhs rhs -> result #round:i1"),
    ("mul", "lhs rhs shift -> result"),
    ("negate", "input input_zp output_zp -> result"),
    ("select", "condition if_true if_false -> result"),
    ("clamp", "input -> result #min_val:any #max_val:any #nan_mode:angled/tosa.nan_mode=PROPAGATE"),
    ("table", "input table -> result"),
    (
        "rescale",
        "input multiplier shift input_zp output_zp -> result #scale32:i1 #rounding_mode:angled/tosa.rounding_mode \
        #per_channel:i1 #input_unsigned:i1 #output_unsigned:i1",
    ),
    ("apply_scale", "value:int multiplier:int shift:int -> result:int #rounding_mode:angled/tosa.rounding_mode"),
    ("const const_shape", "-> result #values:any"),
    ("reduce_min reduce_max argmax", "input -> result #axis:i32 #nan_mode:angled/tosa.nan_mode=PROPAGATE"),
    ("reduce_all reduce_any reduce_product reduce_sum reverse dim", "input -> result #axis:i32"),
    ("concat", "inputs* -> result #axis:i32"),
    ("concat_shape", "inputs* -> result"),
    ("pad", "input padding pad_const -> result"),
    ("reshape tile", "input shape -> result"),
    ("slice slice_shape", "input start size -> result"),
    ("transpose", "input -> result #perms:ints32"),
    ("gather", "values indices -> result"),
    ("scatter", "values indices input -> result"),
    ("resize", "input scale offset border -> result #mode:angled/tosa.resize_mode"),
    ("matmul", "a b a_zp b_zp -> result"),
    ("fully_connected", "input weight bias -> result #quantization_info?:any"),
    (
        "conv2d conv3d depthwise_conv2d",
        "input weight bias input_zp weight_zp -> result #pad:ints #stride:ints #dilation:ints #acc_type:type \
        #local_bound?:i1",
    ),
    (
        "transpose_conv2d",
        "input weight bias input_zp weight_zp -> result #out_pad:ints #stride:ints #acc_type:type #local_bound?:i1",
    ),
    ("avg_pool2d", "input input_zp output_zp -> result #kernel:ints #stride:ints #pad:ints #acc_type:type"),
    ("max_pool2d", "input -> result #kernel:ints #stride:ints #pad:ints #nan_mode:angled/tosa.nan_mode=PROPAGATE"),
    ("fft2d", "real imaginary -> real_result imaginary_result #inverse:i1 #local_bound?:i1"),
    ("rfft2d", "real -> real_result imaginary_result #local_bound?:i1"),
];

pub(super) fn rows() -> Vec<Row> {
    let row = |&(names, signature): &(&str, &'static str)| {
        let names: Vec<_> = names.split_whitespace().map(|name| format!("tosa.{name}")).collect();
        custom(names.join(" "), signature, parse, print).infer(strings_to_enums).check(rules::check)
    };
    SIGNATURES.iter().map(row).chain(control::rows()).collect()
}

/// The value of the attribute `name` that `word` stands for.
fn enum_member(name: &str, word: &str) -> Option<Attr> {
    let keywords = Keywords::named(ENUMS.iter().find(|entry| entry.0 == name)?.1)?;
    keywords.members.iter().find(|member| **member == word).map(|member| Attr::Enum(keywords.name, member))
}

/// Before MLIR 22 the enums were strings.
fn strings_to_enums(_: &mut Module, state: &mut OpState) -> Option<()> {
    for attr in &mut state.attrs {
        if let Some(member) = attr.value.as_str().and_then(|word| enum_member(attr.name, word)) {
            attr.value = member;
        }
    }
    Some(())
}

fn parse(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let operands = parser.operands()?;
    if parser.eat("{") {
        parser.list_until("}", |parser| {
            let is_quoted = parser.peek() == b'"';
            let name = if is_quoted { crate::intern(&parser.string()?) } else { crate::intern(parser.word()?) };
            let value = match parser.eat("=").then(|| enum_member(name, parser.peek_word())) {
                Some(Some(member)) => parser.word().map(|_| member)?,
                Some(None) => parser.attr()?,
                None => Attr::Unit,
            };
            state.set(name, value);
            Ok(())
        })?;
    }
    parser.expect(":")?;
    let (inputs, results) = parser.function_type()?;
    state.results.extend(results);
    parser.add_typed(state, &operands, &inputs)
}

fn print(printer: &mut Printer, op: Op) -> Option<()> {
    // Upstream has no custom form for this op.
    (op.kind() != OpKind::Tosa(Tosa::Const)).then_some(())?;
    let spec = super::of(op.kind())?;
    let shown = |attr: &NamedAttr| match attr.value {
        _ if spec.is_default(attr.name, &attr.value) => None,
        Attr::Enum(_, word) if spec.declares(attr.name) => {
            Some(NamedAttr { value: Attr::Opaque(word.into()), ..*attr })
        }
        _ => Some(attr.clone()),
    };
    let attrs: Vec<_> = op.attrs().iter().filter_map(shown).collect();
    printer.text(if op.operands.is_empty() { "" } else { " " }).values(op.operands);
    printer.attrs_unless(" ", &attrs, |_| false).text(" : ").function_type(op.operands, op.results);
    Some(())
}
