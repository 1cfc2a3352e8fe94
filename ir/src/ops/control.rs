//! Syntax and verifier rules of the `builtin`, `func`, `cf` and `ub` dialects.

use super::{Checked, Op, Row, custom, row};
use crate::text::display::{write_dictionary, write_name, write_result_types, write_scalar};
use crate::text::parser::{Arguments, Parsed, Parser, Use};
use crate::text::printer::Printer;
use crate::{Attr, FunctionType, Module, OpKind, OpState, SymbolTable, Type, ValueId};

/// The attribute that marks an `llvm.func` whose arguments end in `...`.
pub(super) const VARIADIC: &str = "<variadic>";

/// The format of most terminators.
pub(super) const YIELD: &str = "attrs { %values : !values }";

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("builtin.module", "#sym_name?:name #sym_visibility?:string {-} isolated scope", "{ #sym_name } attributes region")
            .infer(ensure_block)
            .check(|op| op.expect_types("arguments", op.arguments(0), [].into_iter())),
        row("builtin.unrealized_conversion_cast", "inputs* -> outputs*", "{ %inputs : !inputs } to !outputs attrs").check(|op| {
            ensure!(!op.results.is_empty(), "needs a result");
            Ok(())
        }),
        custom(
            "func.func",
            "#sym_name:name #function_type:signature #sym_visibility?:string #arg_attrs?:array #res_attrs?:array #no_inline:unit \
             {*} isolated scope",
            parse_func,
            print_func,
        )
        .check(check_func),
        row("func.return", "values* in:func.func", YIELD).check(check_return),
        row(
            "func.call",
            "arguments* -> results* #callee:symbol #arg_attrs?:array #res_attrs?:array #no_inline:unit",
            "#callee ( %arguments ) attrs : !function",
        )
        .symbols(check_call),
        custom("func.call_indirect", "callee arguments* -> results*", parse_indirect, |printer, op| {
            printer.text(" ").value(op.operands[0]).text("(").values(&op.operands[1..]).text(")");
            printer.attrs(op, &[]).text(" : ").ty(op.operand(0));
            Some(())
        })
        .check(|op| matches_signature(op, &op.operands[1..], op.operand(0).as_function().ok_or("needs a function")?)),
        row("func.constant", "-> result #value:symbol", "attrs #value : !result"),
        row("cf.br", "values* ^1", "^values attrs").check(|op| check_branches(op, [op.operands])),
        row(
            "cf.cond_br",
            "condition:i1 then* else* #branch_weights?:ints32 ^2",
            "%condition { weights ( #branch_weights ) } , ^then , ^else attrs",
        )
        .check(|op| check_branches(op, [op.segment(1), op.segment(2)])),
        custom("cf.switch", "flag default* cases* #case_values?:any #case_operand_segments:ints32 ^*", parse_switch, print_switch)
            .check(check_switch),
        row("cf.assert", "condition:i1 #msg:string", "%condition , #msg attrs"),
        row("ub.poison", "-> result #value:any~#ub.poison", "attrs { < #value > } : !result").infer(|_, state| {
            state.attrs.retain(|attr| attr.name != "value" || attr.value != Attr::Opaque("#ub.poison".into()));
            None
        }),
        row("ub.unreachable", "", "attrs"),
    ]
}

/// Adds an empty block to a region that was written as `{}`.
pub(super) fn ensure_block(module: &mut Module, state: &mut OpState) -> Option<()> {
    let region = state.regions.first().copied().filter(|&region| module.blocks(region).is_empty())?;
    module.add_block(region, &[]);
    Some(())
}

/// `@name(%a: type {attrs}) -> (type {attrs})`. Returns the arguments if they are named.
pub(super) fn parse_signature<'t>(parser: &mut Parser<'t>, state: &mut OpState) -> Parsed<Arguments<'t>> {
    state.set("sym_name", Attr::String(parser.symbol_name()?));
    let mut arguments = Arguments::new();
    let mut entries = |parser: &mut Parser<'t>, attrs_name| {
        let (mut types, mut dictionaries) = (Vec::new(), Vec::new());
        parser.list_until(")", |parser| {
            if state.kind == OpKind::LlvmFunc && parser.eat("...") {
                state.set(VARIADIC, Attr::Unit);
                return Ok(());
            } else if parser.peek() == b'%' && attrs_name == "arg_attrs" {
                arguments.push(parser.argument()?);
                types.extend(arguments.last().map(|argument| argument.1));
            } else {
                types.push(parser.ty()?);
            }
            dictionaries.push(parser.at("{").then(|| parser.attr()).transpose()?);
            parser.skip_location()
        })?;
        if dictionaries.iter().flatten().any(|attrs| *attrs != Attr::Dict([].into())) {
            state.set(
                attrs_name,
                Attr::array(dictionaries.into_iter().map(|attrs| attrs.unwrap_or(Attr::Dict([].into())))),
            );
        }
        Parsed::Ok(types)
    };
    parser.expect("(")?;
    let inputs = entries(parser, "arg_attrs")?;
    let results = match parser.eat("->") {
        true if parser.eat("(") => entries(parser, "res_attrs")?,
        true => vec![parser.ty()?],
        false => Vec::new(),
    };
    state.set("function_type", Attr::signature(&inputs, &results));
    Ok(arguments)
}

fn parse_func(parser: &mut Parser, state: &mut OpState) -> Parsed {
    if let Some(visibility) = ["private", "public", "nested"].into_iter().find(|word| parser.eat(word)) {
        state.set("sym_visibility", Attr::string(visibility));
    }
    let arguments = parse_signature(parser, state)?;
    parser.keyword_attrs(state)?;
    parse_body(parser, state, &arguments)
}

/// Parses a region that a declaration leaves out.
pub(super) fn parse_body<'t>(parser: &mut Parser<'t>, state: &mut OpState, arguments: &[(Use<'t>, Type)]) -> Parsed {
    if !parser.at("{") || parser.at("{-#") {
        state.regions.push(parser.module.new_region());
        return Ok(());
    }
    parser.add_region(state, arguments, None)
}

pub(super) fn signature(op: Op<'_>) -> Option<&FunctionType> {
    op.attr("function_type")?.as_signature().map(|signature| &**signature)
}

/// The attributes that [`print_signature`] shows.
pub(super) const SIGNATURE: [&str; 4] = ["sym_name", "function_type", "arg_attrs", "res_attrs"];

pub(super) fn print_signature(printer: &mut Printer, op: Op) -> Option<()> {
    let signature = signature(op)?;
    let entries = |printer: &mut Printer, types: &[Type], names: &[ValueId], attrs: &[Attr]| {
        printer.text("(").list(types.iter().enumerate(), |printer, (position, &ty)| {
            if let Some(&name) = names.get(position) {
                printer.value(name).text(": ");
            }
            printer.ty(ty);
            if let Some(Attr::Dict(attrs)) = attrs.get(position).filter(|&attrs| *attrs != Attr::Dict([].into())) {
                write_dictionary(&mut printer.text(" ").out, attrs.iter());
            }
            printer
        });
        let is_variadic = op.attr(VARIADIC).is_some() && std::ptr::eq(types, &*signature.inputs);
        printer.text(if !is_variadic {
            ")"
        } else if types.is_empty() {
            "...)"
        } else {
            ", ...)"
        });
    };
    write_name(&mut printer.text(" @").out, op.module.symbol_name(op.id)?);
    entries(printer, &signature.inputs, op.arguments(0), op.array("arg_attrs"));
    match op.array("res_attrs") {
        _ if signature.results.is_empty() => {}
        [] => write_result_types(&mut printer.text(" -> ").out, &signature.results),
        attrs => entries(printer.text(" -> "), &signature.results, &[], attrs),
    }
    Some(())
}

fn print_func(printer: &mut Printer, op: Op) -> Option<()> {
    if let Some(visibility) = op.attr("sym_visibility") {
        printer.text(" ").text(visibility.as_str()?);
    }
    print_signature(printer, op)?;
    printer.attrs_unless(" attributes ", op.attrs(), |attr| {
        SIGNATURE.contains(&attr.name) || attr.name == "sym_visibility"
    });
    if op.entry(0).is_some() {
        printer.body(op, 0, None);
    }
    Some(())
}

/// Checks the function's type against the first arguments of its body, and returns the other arguments.
pub(super) fn check_signature<'m>(op: Op<'m>) -> Result<&'m [ValueId], String> {
    let signature = signature(op).ok_or("needs a function type")?;
    for (name, types) in [("arg_attrs", &signature.inputs), ("res_attrs", &signature.results)] {
        let fits =
            op.array(name).len() == types.len() && op.array(name).iter().all(|attrs| matches!(attrs, Attr::Dict(_)));
        ensure!(fits || op.attr(name).is_none(), "needs one dictionary in `{name}` for each type");
    }
    let (inputs, rest) = op.arguments(0).split_at(signature.inputs.len().min(op.arguments(0).len()));
    if op.entry(0).is_some() {
        op.expect_types("arguments", inputs, signature.inputs.iter().copied())?;
    }
    Ok(rest)
}

fn check_func(op: Op) -> Checked {
    ensure!(check_signature(op)?.is_empty(), "has more arguments than its type");
    match op.attr("sym_visibility").and_then(Attr::as_str).unwrap_or("public") {
        "public" => ensure!(op.entry(0).is_some(), "has no body, so it must be `private`"),
        other => ensure!(matches!(other, "private" | "nested"), "cannot have the visibility `{other}`"),
    }
    Ok(())
}

pub(super) fn check_return(op: Op) -> Checked {
    let signature = op.parent().and_then(signature).ok_or("must stand in a function")?;
    op.expect_types("operands", op.operands, signature.results.iter().copied())
}

pub(super) fn matches_signature<'m>(op: Op<'m>, arguments: &'m [ValueId], signature: &FunctionType) -> Checked {
    op.expect_types("arguments", arguments, signature.inputs.iter().copied())?;
    op.expect_types("results", op.results, signature.results.iter().copied())
}

/// The op that the attribute `name` refers to.
pub(super) fn resolve_symbol<'m>(op: Op<'m>, symbols: &SymbolTable, name: &str) -> Result<Op<'m>, String> {
    let missing = || format!("refers to {}, which is not defined", op.attr(name).unwrap_or(&Attr::Unit));
    symbols.resolve_attr(op.id, name).map(|found| Op::new(op.module, found)).ok_or_else(missing)
}

fn check_call(op: Op, symbols: &SymbolTable) -> Checked {
    let callee = Some(resolve_symbol(op, symbols, "callee")?).filter(|callee| callee.kind() == OpKind::Func);
    matches_signature(op, op.operands, callee.and_then(signature).ok_or("must call a func.func")?)
}

fn parse_indirect(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (callee, arguments) = (parser.operand()?, parser.operands_in("(", ")")?);
    parser.attrs(state)?;
    parser.expect(":")?;
    let (inputs, results) = parser.function_type()?;
    state.results.extend_from_slice(&results);
    parser.add(state, &[callee], Type::function(&inputs, &results))?;
    parser.add_typed(state, &arguments, &inputs)
}

pub(super) fn check_branches<'m>(op: Op<'m>, operands: impl IntoIterator<Item = &'m [ValueId]>) -> Checked {
    let mut branches = op.module.successors(op.id).iter().zip(operands);
    branches.try_for_each(|(&block, values)| {
        op.expect_types("block operands", values, op.types(op.module.arguments(block)))
    })
}

/// The operands for the default successor, then those for each case.
fn switch_operands<'m>(op: Op<'m>) -> Option<Vec<&'m [ValueId]>> {
    let mut rest = op.segment(2);
    let cases = op.ints("case_operand_segments").iter().map(|&size| rest.split_off(..size as usize));
    let all = [Some(op.segment(1))].into_iter().chain(cases).collect::<Option<Vec<_>>>()?;
    (rest.is_empty() && all.len() == op.module.successors(op.id).len()).then_some(all)
}

pub(super) fn check_switch(op: Op) -> Checked {
    let operands = switch_operands(op).ok_or("needs one group of operands for each successor")?;
    ensure!(op.operand(0).int_width().is_some(), "needs an integer flag");
    let fits = match op.attr("case_values") {
        Some(Attr::Dense(values)) => {
            values.ty.element() == op.operand(0) && values.ty.shape() == Some(&[operands.len() as i64 - 1])
        }
        other => other.is_none() && operands.len() == 1 || matches!(other, Some(Attr::Opaque(_))),
    };
    ensure!(fits, "needs one value of the flag's type for each case");
    check_branches(op, operands)
}

pub(super) fn parse_switch(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let branch = |parser: &mut Parser, state: &mut OpState| {
        state.successors.push(parser.successor()?);
        if parser.eat("(") {
            parser.typed_operands(state).and_then(|count| parser.expect(")").map(|()| count))
        } else {
            Ok(0)
        }
    };
    let flag = parser.operand()?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    parser.add(state, &[flag], ty)?;
    // `llvm.switch` has its default before the brackets.
    let is_llvm = state.kind == OpKind::LlvmSwitch;
    parser.expect_all(if is_llvm { "," } else { ", [ default :" })?;
    let (default, mut values, mut sizes) = (branch(parser, state)?, Vec::new(), Vec::new());
    while parser.eat(if is_llvm && values.is_empty() { "[" } else { "," }) && !parser.at("]") {
        let value = if is_llvm { parser.integer_of(Type::I64)? } else { parser.integer()? };
        values.extend(Attr::int(value, ty).as_int().map(|value| value as u64));
        parser.expect(":")?;
        sizes.push(branch(parser, state)? as i64);
    }
    state.set_segments(&[1, default, state.operands.len() - 1 - default]);
    state.set("case_operand_segments", Attr::IntArray(32, sizes.into()));
    if !values.is_empty() {
        state.set("case_values", Attr::dense(Type::vector(&[values.len() as i64], ty), values));
    }
    parser.expect("]")?;
    parser.attrs(state)
}

pub(super) fn print_switch(printer: &mut Printer, op: Op) -> Option<()> {
    let is_llvm = op.kind() == OpKind::LlvmSwitch;
    printer.text(" ").typed_values(&op.operands[..1]);
    let branches = op.module.successors(op.id).iter().zip(switch_operands(op)?);
    for (position, (&block, operands)) in branches.enumerate() {
        match position.checked_sub(1) {
            None if is_llvm => _ = printer.text(", "),
            None => _ = printer.text(", [").newline().text("  default: "),
            Some(case) => {
                let value = op.attr("case_values")?.as_dense()?.at(case);
                printer.text(if is_llvm && case == 0 { "" } else { "," }).newline().text("  ");
                write_scalar(&mut printer.out, value, Type::I64);
                printer.text(": ");
            }
        }
        printer.label(block);
        if !operands.is_empty() {
            printer.text("(").typed_values(operands).text(")");
        }
        printer.text(if is_llvm && position == 0 { " [" } else { "" });
    }
    printer.newline().text("]").attrs(op, &["case_values", "case_operand_segments"]);
    Some(())
}
