//! The functions, globals, calls and branches of the `llvm` dialect.

use crate::ops::control::{
    SIGNATURE, VARIADIC, YIELD, check_branches, check_return, check_signature, check_switch, matches_signature,
    parse_body, parse_signature, parse_switch, print_signature, print_switch, resolve_symbol, signature,
};
use crate::ops::keywords::Keywords;
use crate::ops::{Checked, Op, Row, SEGMENTS, custom, row};
use crate::text::display::write_name;
use crate::text::llvm_types::llvm_signature;
use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{AggregateType, Attr, Module, OpKind, OpState, SymbolTable, Type};

/// The attributes that custom form writes as one keyword, which is optional. A number stands for its keyword's position.
const NUMBERED: [(&str, [&str; 3]); 2] =
    [("visibility_", ["", "hidden", "protected"]), ("unnamed_addr", ["", "local_unnamed_addr", "unnamed_addr"])];

pub(super) fn rows() -> Vec<Row> {
    vec![
        custom(
            "llvm.func",
            "#sym_name:name #function_type:signature #sym_visibility?:string #arg_attrs?:array #res_attrs?:array \
             #linkage:word/llvm.linkage~external #CConv:word/llvm.cconv~ccc #visibility_:i64=0 #unnamed_addr:i64=0 \
             {*} isolated scope",
            parse_func,
            print_func,
        )
        .infer(function_type_as_signature)
        .check(|op| {
            ensure!(check_signature(op)?.is_empty(), "has more arguments than its type");
            ensure!(signature(op).is_some_and(|it| it.results.len() <= 1), "can have only one result");
            Ok(())
        }),
        row("llvm.return", "values* in:llvm.func,llvm.mlir.global", YIELD).check(|op| {
            match op.parent().and_then(|parent| parent.attr("global_type")?.as_type()) {
                Some(ty) => op.expect_types("operands", op.operands, [ty].into_iter()),
                None => check_return(op),
            }
        }),
        custom(
            "llvm.call",
            "arguments* -> result? #callee?:symbol #var_callee_type?:type #CConv:word/llvm.cconv~ccc \
             #TailCallKind:word/llvm.tailcallkind~none #fastmathFlags:angled/llvm.fastmath~none \
             #op_bundle_sizes:ints32=array<i32>",
            parse_call,
            print_call,
        )
        .infer(|_, state| {
            let is_plain = state.get(SEGMENTS)?.as_int_array()? == [state.operands.len() as i64, 0];
            is_plain.then(|| state.attrs.retain(|attr| attr.name != SEGMENTS))
        })
        .symbols(check_call),
        row("llvm.br", "values* ^1", "^values attrs").check(|op| check_branches(op, [op.operands])),
        row(
            "llvm.cond_br",
            "condition:i1 then* else* #branch_weights?:ints32 ^2",
            "%condition { weights ( #branch_weights ) } , ^then , ^else attrs",
        )
        .check(|op| check_branches(op, [op.segment(1), op.segment(2)])),
        custom(
            "llvm.switch",
            "flag default* cases* #case_values?:any #case_operand_segments:ints32 ^*",
            parse_switch,
            print_switch,
        )
        .check(check_switch),
        row("llvm.unreachable", "", "attrs"),
        custom(
            "llvm.mlir.global",
            "#sym_name:name #global_type:type #value?:any #constant:unit #thread_local_:unit #alignment?:i64 \
             #linkage:word/llvm.linkage=external #addr_space:i32=0 #visibility_:i64=0 #unnamed_addr:i64=0 {*} isolated",
            parse_global,
            print_global,
        )
        .check(|op| {
            ensure!(op.attr("value").is_none() || op.entry(0).is_none(), "has both a value and a region");
            op.expect_types("arguments", op.arguments(0), [].into_iter())
        }),
        row("llvm.mlir.addressof", "-> result:pointer #global_name:symbol", "#global_name attrs : !result")
            .symbols(|op, symbols| resolve_symbol(op, symbols, "global_name").map(drop)),
    ]
}

/// Generic form has `!llvm.func<result (inputs)>`.
fn function_type_as_signature(_: &mut Module, state: &mut OpState) -> Option<()> {
    let (signature, is_variadic) = llvm_signature(state.get("function_type")?.as_type()?)?;
    state.set("function_type", signature);
    is_variadic.then(|| state.set(VARIADIC, Attr::Unit))
}

/// Parses the optional keywords before a symbol or a callee, in any order.
fn parse_keywords(parser: &mut Parser, state: &mut OpState) {
    let enums = [("linkage", "llvm.linkage"), ("CConv", "llvm.cconv"), ("TailCallKind", "llvm.tailcallkind")];
    loop {
        let word = parser.peek_word();
        let member = |&(name, keywords): &(&'static str, &str)| {
            let keywords = Keywords::named(keywords)?;
            Some((name, Attr::Enum(keywords.name, keywords.members.iter().find(|&&it| it == word)?)))
        };
        let number = |(name, words): &(&'static str, [&str; 3])| {
            Some((*name, Attr::i64(words.iter().position(|&it| it == word && !it.is_empty())? as i64)))
        };
        let found = match word {
            "constant" => Some(("constant", Attr::Unit)),
            "thread_local" => Some(("thread_local_", Attr::Unit)),
            _ => enums.iter().find_map(member).or_else(|| NUMBERED.iter().find_map(number)),
        };
        let Some((name, value)) = found else { return };
        state.set(name, value);
        parser.eat(word);
    }
}

/// Prints the attributes among `names` as keywords, in that order.
fn print_keywords(printer: &mut Printer, op: Op, names: &[&str]) -> Option<()> {
    for (&name, value) in names.iter().filter_map(|name| Some((name, op.attr(name)?))) {
        let word = match (value, NUMBERED.iter().find(|entry| entry.0 == name)) {
            (Attr::Unit, _) => name.trim_end_matches('_'),
            (&Attr::Int(number, _), Some((_, words))) => words.get(number as usize)?,
            _ => value.as_keyword()?,
        };
        printer.text(if word.is_empty() { "" } else { " " }).text(word);
    }
    Some(())
}

fn parse_func(parser: &mut Parser, state: &mut OpState) -> Parsed {
    parse_keywords(parser, state);
    let arguments = parse_signature(parser, state)?;
    parser.keyword_attrs(state)?;
    parse_body(parser, state, &arguments)
}

fn print_func(printer: &mut Printer, op: Op) -> Option<()> {
    let keywords = ["linkage", "visibility_", "unnamed_addr", "CConv"];
    print_keywords(printer, op, &keywords)?;
    print_signature(printer, op)?;
    printer.attrs_after(" attributes ", op, &[&SIGNATURE[..], &keywords, &[VARIADIC]].concat());
    if op.entry(0).is_some() {
        printer.body(op, 0, None);
    }
    Some(())
}

fn parse_call(parser: &mut Parser, state: &mut OpState) -> Parsed {
    parse_keywords(parser, state);
    let pointer = (parser.peek() == b'%').then(|| parser.operand()).transpose()?;
    if pointer.is_none() {
        state.set("callee", parser.symbol_attr()?);
    }
    let arguments = parser.operands_in("(", ")")?;
    if parser.eat("vararg") {
        parser.expect("(")?;
        state.set("var_callee_type", Attr::Type(parser.ty()?));
        parser.expect(")")?;
    }
    parser.attrs(state)?;
    parser.expect(":")?;
    if let Some(pointer) = pointer {
        parser.ty().and_then(|ty| parser.add(state, &[pointer], ty))?;
        parser.expect(",")?;
    }
    let (inputs, results) = parser.function_type()?;
    state.results.extend(results);
    parser.add_typed(state, &arguments, &inputs)
}

fn print_call(printer: &mut Printer, op: Op) -> Option<()> {
    op.ints("op_bundle_sizes").is_empty().then_some(())?;
    print_keywords(printer, op, &["CConv", "TailCallKind"])?;
    printer.text(" ").attr(op.attr("callee")?).text("(").values(op.operands).text(")");
    if let Some(ty) = op.attr("var_callee_type") {
        printer.text(" vararg(").attr(ty).text(")");
    }
    printer.attrs(op, &["callee", "CConv", "TailCallKind", "var_callee_type", "op_bundle_sizes"]);
    printer.text(" : ").function_type(op.operands, op.results);
    Some(())
}

fn check_call(op: Op, symbols: &SymbolTable) -> Checked {
    if op.attr("callee").is_none() || op.attr(SEGMENTS).is_some() {
        return Ok(());
    }
    let callee = resolve_symbol(op, symbols, "callee")?;
    let ty = signature(callee).filter(|_| callee.kind() == OpKind::LlvmFunc).ok_or("must call an llvm.func")?;
    let named =
        if callee.attr(VARIADIC).is_some() { ty.inputs.len().min(op.operands.len()) } else { op.operands.len() };
    matches_signature(op, &op.operands[..named], ty)
}

fn parse_global(parser: &mut Parser, state: &mut OpState) -> Parsed {
    parse_keywords(parser, state);
    state.set("sym_name", Attr::String(parser.symbol_name()?));
    parser.expect("(")?;
    let value = (!parser.at(")")).then(|| parser.attr()).transpose()?;
    parser.expect(")")?;
    parser.attrs(state)?;
    // The type of a string follows from its length.
    let ty = match value.as_ref().and_then(Attr::to_bytes) {
        Some(bytes) if !parser.at(":") => AggregateType::Array(bytes.len() as i64, Type::I8).into(),
        _ => parser.expect(":").and_then(|()| parser.ty())?,
    };
    state.set("global_type", Attr::Type(ty));
    value.into_iter().for_each(|value| state.set("value", value));
    parse_body(parser, state, &[])
}

fn print_global(printer: &mut Printer, op: Op) -> Option<()> {
    let keywords = ["linkage", "visibility_", "thread_local_", "unnamed_addr", "constant"];
    print_keywords(printer, op, &keywords)?;
    write_name(&mut printer.text(" @").out, op.module.symbol_name(op.id)?);
    printer.text("(").list(op.attr("value"), Printer::attr).text(")");
    printer.attrs(op, &[&keywords[..], &["sym_name", "value", "global_type"]].concat());
    printer.text(" : ").attr(op.attr("global_type")?);
    if op.entry(0).is_some() {
        printer.body(op, 0, None);
    }
    Some(())
}
