//! Syntax and verifier rules for the few ops of `omp` and `spirv` that loop and reduction passes
//! consume or produce. Only the clauses that those passes use are parsed.

use super::scf::parse_ranges;
use super::shapes::{int_list, same_element, sizes};
use super::{Checked, Op, Row, custom, family, row};
use crate::dialect::spirv::SpirvBinary;
use crate::text::parser::{Arguments, Parsed, Parser, Uses};
use crate::text::printer::Printer;
use crate::{Attr, OpKind, OpState, SymbolTable, Type};

/// A printer that always falls back to generic form, for ops whose custom form is only partly supported.
pub(super) fn generic(_: &mut Printer, _: Op) -> Option<()> {
    None
}

pub(super) fn rows() -> Vec<Row> {
    vec![
        custom(family(SpirvBinary::ALL), "lhs rhs -> result", parse_spirv_binary, generic)
            .check(|op| {
                let like = |ty: Type| (ty.shape(), ty.element().bit_width(), ty.element().float_kind());
                ensure!(op.types(op.operands).all(|ty| like(ty) == like(op.result(0))), "needs operands and a result of one type");
                Ok(())
            }),
        custom("spirv.Constant", "-> result #value:any", parse_spirv_constant, generic),
        row("spirv.CompositeExtract", "composite -> result #indices:array", "%composite #indices attrs : !composite")
            .infer(|module, state| {
                let composite = module.type_of(*state.operands.first()?);
                state.results.is_empty().then(|| state.results.push(composite.element()))
            })
            .check(|op| match (sizes(op.operand(0)), &*int_list(op, "indices")?) {
                ([], _) => Ok(()),
                ([size], [index]) if (0..*size).contains(index) => same_element(op.operand(0), op.result(0)),
                _ => Err("needs one index within its vector".into()),
            }),
        custom("omp.parallel", "allocate* allocators* if?:i1 threads? private* reductions* {*}", parse_parallel, generic),
        custom(
            "omp.wsloop",
            "allocate* allocators* linear* steps* private* reductions* chunk? #reduction_syms?:array #reduction_byref?:any #nowait:unit {-}",
            parse_wsloop,
            generic,
        )
        .symbols(check_wsloop),
        custom("omp.loop_nest", "bounds*:counter #collapse_num_loops:i64~1 #loop_inclusive:unit {+}", parse_loop_nest, generic).check(|op| {
            let ivs = op.arguments(0);
            op.expect_types("bounds and steps", op.operands, op.types(ivs).cycle().take(3 * ivs.len()))
        }),
        custom("omp.declare_reduction", "#sym_name:name #type:type {*} ... isolated", parse_reduction, generic).check(check_reduction),
        row("omp.yield", "values*", "{ ( %values : !values ) } attrs"),
        row("omp.terminator omp.barrier", "", "attrs"),
    ]
}

fn parse_spirv_binary(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let operands = parser.operands()?;
    parser.attrs(state)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    state.results.push(ty);
    parser.add(state, &operands, ty)
}

fn parse_spirv_constant(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let value = parser.attr()?;
    let ty = if parser.eat(":") { Some(parser.ty()?) } else { value.ty() };
    state.results.extend(ty);
    state.set("value", value);
    Ok(())
}

fn parse_parallel(parser: &mut Parser, state: &mut OpState) -> Parsed {
    if parser.eat("num_threads") {
        parser.expect("(")?;
        parser.typed_operand(state)?;
        parser.expect(")")?;
    }
    state.set_segments(&[0, 0, 0, state.operands.len(), 0, 0]);
    parser.add_region(state, &[], None)?;
    parser.attrs(state)
}

/// MLIR 19 writes a type after each reduction, and MLIR 22 writes all types at the end. Both are accepted.
fn parse_wsloop(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (mut symbols, mut operands, mut names, mut types) = (Vec::new(), Uses::new(), Uses::new(), Vec::new());
    if parser.eat("nowait") {
        state.set("nowait", Attr::Unit);
    }
    if parser.eat("reduction") {
        parser.expect("(")?;
        parser.list_until(")", |parser| {
            if parser.peek() == b'@' {
                symbols.push(parser.symbol_attr()?);
                operands.push(parser.operand()?);
                parser.expect("->")?;
                names.push(parser.definition()?);
                if !parser.eat(":") {
                    return Ok(());
                }
            }
            parser.ty().map(|ty| types.push(ty))
        })?;
        state.set("reduction_byref", Attr::IntArray(1, vec![0; symbols.len()].into()));
        state.set("reduction_syms", Attr::array(symbols));
    }
    parser.add_typed(state, &operands, &types)?;
    state.set_segments(&[0, 0, 0, 0, 0, operands.len(), 0]);
    parser.add_region(state, &names.into_iter().zip(types).collect::<Arguments>(), None)?;
    parser.attrs(state)
}

fn check_wsloop(op: Op, symbols: &SymbolTable) -> Checked {
    let declared = |symbol: &Attr| {
        let found = symbol.as_symbol().and_then(|path| symbols.resolve(op.id, path));
        found.is_some_and(|found| op.module.kind(found) == OpKind::OmpDeclareReduction)
    };
    let named = op.array("reduction_syms");
    ensure!(
        named.len() == op.segment(5).len() && named.iter().all(declared),
        "needs a declared reduction for each variable"
    );
    ensure!(op.module.first_op(op.module.body(op.id)).is_some(), "needs a loop inside it");
    op.expect_types("arguments", op.arguments(0), op.types(op.segment(4)).chain(op.types(op.segment(5))))
}

fn parse_loop_nest(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let mut arguments = parser.induction_variables()?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    arguments.iter_mut().for_each(|argument| argument.1 = ty);
    parse_ranges(parser, state, arguments.len(), ty)?;
    if parser.eat("collapse") {
        parser.expect("(")?;
        state.set("collapse_num_loops", Attr::i64(parser.integer()?));
        parser.expect(")")?;
    }
    parser.add_region(state, &arguments, None)?;
    parser.attrs(state)
}

fn parse_reduction(parser: &mut Parser, state: &mut OpState) -> Parsed {
    state.set("sym_name", Attr::String(parser.symbol_name()?));
    parser.expect(":")?;
    state.set("type", Attr::Type(parser.ty()?));
    parser.keyword_attrs(state)?;
    for keyword in ["alloc", "init", "combiner", "atomic", "cleanup", "data_ptr_ptr"] {
        let region = if parser.eat(keyword) { parser.region(&[], None)? } else { parser.module.new_region() };
        state.regions.push(region);
    }
    Ok(())
}

fn check_reduction(op: Op) -> Checked {
    let ty = op.attr("type").and_then(Attr::as_type);
    ensure!(
        op.regions().len() == 6 && op.entry(1).and(op.entry(2)).is_some(),
        "needs an `init` and a `combiner` among six regions"
    );
    for region in [1, 2] {
        if let Some(last) = op.terminator(region).filter(|last| last.kind() == OpKind::OmpYield) {
            op.expect_types("yielded values", last.operands, ty.into_iter())?;
        }
    }
    op.expect_types(
        "`init` arguments",
        op.arguments(1),
        ty.into_iter().cycle().take(1 + usize::from(op.entry(0).is_some())),
    )?;
    op.expect_types("`combiner` arguments", op.arguments(2), ty.into_iter().chain(ty))
}
