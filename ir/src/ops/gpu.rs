//! Syntax and verifier rules of the `gpu` dialect, apart from its sparse-matrix ops and those in `gpu_warp`.

use super::control::{
    SIGNATURE, YIELD, check_return, check_signature, ensure_block, parse_signature, print_signature, resolve_symbol,
};
use super::shapes::{check_cast, same_element};
use super::{Checked, Op, Row, custom, indices, row};
use crate::dialect::arith::AtomicKind;
use crate::dialect::gpu::{Launch, attributions};
use crate::text::parser::{Arguments, Parsed, Parser, Uses};
use crate::text::printer::Printer;
use crate::{Attr, OpKind, OpState, SymbolTable, Type, ValueId};

const WORKGROUP: &str = "workgroup_attributions";
/// The clauses of a launch. Each has its keyword, the first of its three operand groups, and the positions of its ids
/// and of its sizes among the body's arguments.
const CLAUSES: [(&str, usize, usize, usize); 3] = [("clusters", 7, 12, 15), ("blocks", 1, 0, 6), ("threads", 4, 3, 9)];

pub(super) fn rows() -> Vec<Row> {
    vec![
        row(
            "gpu.module",
            "#sym_name:name #targets?:array #offloadingHandler?:any {-} isolated",
            "#sym_name { < #offloadingHandler > } { #targets } attributes region",
        )
        .infer(ensure_block),
        row("gpu.binary", "#sym_name:name #offloadingHandler?:any #objects:array", "#sym_name { < #offloadingHandler > } attrs #objects"),
        custom(
            "gpu.func",
            "#function_type:signature #arg_attrs?:array #res_attrs?:array #workgroup_attrib_attrs?:array #private_attrib_attrs?:array \
             #known_block_size?:ints32 #known_grid_size?:ints32 #known_cluster_size?:ints32 {+} isolated scope in:gpu.module",
            parse_func,
            print_func,
        )
        .check(|op| {
            ensure!(op.module.symbol_name(op.id).is_some(), "needs a name");
            check_attributions(op, check_signature(op)?)
        }),
        row("gpu.return", "values* in:gpu.func", YIELD).check(check_return),
        custom(
            "gpu.launch",
            "dependencies*:token gx:index gy:index gz:index bx:index by:index bz:index cx?:index cy?:index cz?:index shared?:i32 \
             -> token?:token #module?:symbol #function?:symbol {+} scope",
            parse_launch,
            print_launch,
        )
        .check(|op| {
            let count = Launch::CONFIG_ARGUMENTS + 6 * check_clusters(op)?;
            let (config, buffers) = op.arguments(0).split_at(count.min(op.arguments(0).len()));
            op.expect_types("ids and sizes", config, indices(count)).and(check_attributions(op, buffers))
        }),
        custom(
            "gpu.launch_func",
            "dependencies*:token gx:counter gy=gx gz=gx bx=gx by=gx bz=gx cx?=gx cy?=gx cz?=gx shared?:i32 arguments* object? \
             -> token?:token #kernel:symbol",
            parse_launch_func,
            print_launch_func,
        )
        .check(|op| check_clusters(op).map(drop))
        .symbols(check_kernel),
        row("gpu.terminator", "in:gpu.launch", "attrs"),
        row("gpu.yield", "values*", YIELD).check(|op| match op.parent().map(Op::kind) {
            Some(OpKind::GpuAllReduce) => op.yields_results(),
            _ => Ok(()),
        }),
        row(
            "gpu.thread_id gpu.block_id gpu.block_dim gpu.grid_dim gpu.global_id gpu.cluster_id gpu.cluster_dim gpu.cluster_block_id \
             gpu.cluster_dim_blocks",
            "-> result:index #dimension:word/gpu.dim #upper_bound?:index",
            "#dimension { upper_bound #upper_bound } attrs",
        ),
        row("gpu.lane_id", "-> result:index #upper_bound?:index", "{ upper_bound #upper_bound } attrs"),
        row(
            "gpu.subgroup_id gpu.num_subgroups gpu.subgroup_size",
            "-> result:index #upper_bound?:index",
            "{ upper_bound #upper_bound } attrs : !result",
        ),
        row("gpu.barrier", "#address_spaces?:array", "{ memfence #address_spaces } attrs"),
        row(
            "gpu.shuffle",
            "value offset:i32 width:i32 -> result=value valid:i1 #mode:word/gpu.shuffle_mode",
            "#mode %value , %offset , %width attrs : !value",
        ),
        row("gpu.rotate", "value -> result=value valid:i1 #offset:i32 #width:i32", "%value , #offset , #width attrs : !value"),
        row(
            "gpu.subgroup_broadcast",
            "value lane?:i32 -> result=value #broadcast_type:word/gpu.broadcast",
            "%value , #broadcast_type { %lane } attrs : !value",
        ),
        row(
            "gpu.all_reduce",
            "value -> result=value #op?:word/gpu.all_reduce_op #uniform:unit {*}",
            "{ #op } %value { uniform #uniform } region attrs : !function",
        )
        .check(|op| {
            ensure!(op.attr("op").is_some() != op.entry(0).is_some(), "needs either an operation or a body");
            let arguments = std::iter::repeat_n(op.result(0), if op.entry(0).is_some() { 2 } else { 0 });
            op.expect_types("arguments", op.arguments(0), arguments).and(check_combiner(op, "op", op.result(0)))
        }),
        row(
            "gpu.subgroup_reduce",
            "value -> result=value #op:word/gpu.all_reduce_op #uniform:unit #cluster_size?:i32 #cluster_stride:i32=1",
            "#op %value { uniform #uniform } { cluster ( size = #cluster_size { , stride = #cluster_stride } ) } attrs : !function",
        )
        .check(|op| {
            let is_power = |name| op.attr(name).is_none() || op.int(name) > 0 && op.int(name).count_ones() == 1;
            ensure!(is_power("cluster_size") && is_power("cluster_stride"), "needs powers of two for its cluster");
            check_combiner(op, "op", op.result(0))
        }),
        row(
            "gpu.alloc",
            "dependencies*:token sizes*:index symbols*:index -> result:memref token?:token #hostShared:unit",
            "async { host_shared #hostShared } _ ( %sizes ) { [ %symbols ] } attrs : !result",
        )
        .check(|op| super::memref::check_alloc(op, 1)),
        row("gpu.dealloc", "dependencies*:token memref:memref -> token?:token", "async %memref attrs : !memref"),
        row("gpu.memcpy", "dependencies*:token to:memref from:memref -> token?:token", "async %to , %from : !to , !from attrs")
            .check(|op| check_cast(Op { operands: &op.operands[op.operands.len() - 2..], results: &[], ..op })),
        row("gpu.memset", "dependencies*:token to:memref value -> token?:token", "async %to , %value : !to , !value attrs")
            .check(|op| same_element(op.operand(op.operands.len() - 2), op.operand(op.operands.len() - 1))),
        row("gpu.wait", "dependencies*:token -> token?:token", "async attrs"),
        row("gpu.host_register gpu.host_unregister", "memref:any-memref", "%memref attrs : !memref"),
        custom("gpu.printf", "values* #format:string", parse_printf, |_, _| None),
        row("gpu.dynamic_shared_memory", "-> result:memref", "attrs : !result"),
        row("gpu.set_default_device", "device:i32", "attrs %device"),
    ]
}

/// Checks that the keyword in the attribute `name`, if there is one, combines elements of `ty`.
pub(super) fn check_combiner(op: Op, name: &str, ty: Type) -> Checked {
    let Some(keyword) = op.attr(name).and_then(Attr::as_keyword) else { return Ok(()) };
    let fits = !ty.element().is_scalar() || AtomicKind::of_keyword(keyword, ty.element()).is_some();
    ensure!(fits, "cannot combine {ty} with `{keyword}`");
    Ok(())
}

fn parse_attributions<'t>(parser: &mut Parser<'t>, state: &mut OpState, arguments: &mut Arguments<'t>) -> Parsed {
    for (keyword, attrs_name) in [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")] {
        let (empty, mut attrs) = (Attr::Dict([].into()), Vec::new());
        if parser.eat(keyword) {
            parser.expect("(")?;
            parser.list_until(")", |parser| {
                arguments.push(parser.argument()?);
                attrs.push(if parser.at("{") { parser.attr()? } else { empty.clone() });
                parser.skip_location()
            })?;
        }
        if keyword == "workgroup" {
            state.set(WORKGROUP, Attr::i64(attrs.len() as i64));
        }
        if attrs.iter().any(|attrs| *attrs != empty) {
            state.set(attrs_name, Attr::array(attrs));
        }
    }
    Ok(())
}

fn print_attributions(printer: &mut Printer, op: Op) -> Option<()> {
    // Parsing custom form always sets this attribute, so an op without it must be printed in generic form.
    op.attr(WORKGROUP)?;
    let (workgroup, private) = attributions(op.module, op.id);
    for (keyword, buffers) in [(" workgroup(", workgroup), (" private(", private)] {
        if !buffers.is_empty() {
            printer.text(keyword).arguments(buffers).text(")");
        }
    }
    Some(())
}

fn check_attributions<'m>(op: Op<'m>, buffers: &'m [ValueId]) -> Checked {
    ensure!(op.int(WORKGROUP) as usize <= buffers.len(), "has fewer arguments than `{WORKGROUP}` says");
    ensure!(op.types(buffers).all(|ty| ty.as_memref().is_some()), "needs memrefs as its attributions");
    Ok(())
}

fn parse_func(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let mut arguments = parse_signature(parser, state)?;
    parse_attributions(parser, state, &mut arguments)?;
    if parser.eat("kernel") {
        state.set("gpu.kernel", Attr::Unit);
    }
    parser.keyword_attrs(state)?;
    parser.add_region(state, &arguments, None)
}

fn print_func(printer: &mut Printer, op: Op) -> Option<()> {
    op.attr("workgroup_attrib_attrs").or(op.attr("private_attrib_attrs")).is_none().then_some(())?;
    print_signature(printer, op)?;
    print_attributions(printer, op)?;
    printer.text(if op.attr("gpu.kernel").is_some() { " kernel" } else { "" });
    printer.attrs_unless(" attributes ", op.attrs(), |attr| {
        SIGNATURE.contains(&attr.name) || [WORKGROUP, "gpu.kernel"].contains(&attr.name)
    });
    printer.body(op, 0, None);
    Some(())
}

/// Checks the cluster sizes. Returns 1 if the launch has clusters, and 0 otherwise.
fn check_clusters(op: Op) -> Result<usize, String> {
    let count = op.segment(7).len();
    ensure!(op.segment(8).len() == count && op.segment(9).len() == count, "needs all three cluster sizes or none");
    Ok(count)
}

/// Collects the operands of a launch by group, with their types. The text gives the groups in another order than the op
/// holds them.
struct Groups<'t>(Vec<(Uses<'t>, Type)>);

impl<'t> Groups<'t> {
    fn start(parser: &mut Parser<'t>, state: &mut OpState) -> Parsed<Self> {
        let (token, mut groups) = (Type::opaque("!gpu.async.token"), vec![(Uses::new(), Type::Index); 11]);
        state.results.extend(parser.eat("async").then_some(token));
        if parser.at("[") {
            groups[0] = (parser.operands_in("[", "]")?, token);
        }
        Ok(Self(groups))
    }

    /// Parses the optional size of shared memory and adds all operands to the op. Returns the size of each group.
    fn finish(mut self, parser: &mut Parser<'t>, state: &mut OpState) -> Parsed<Vec<usize>> {
        if parser.eat("dynamic_shared_memory_size") {
            self.0[10] = (Uses::from_slice(&[parser.operand()?]), Type::I32);
        }
        self.0.iter().map(|(operands, ty)| parser.add(state, operands, *ty).map(|()| operands.len())).collect()
    }
}

fn print_async(printer: &mut Printer, op: Op) {
    printer.text(if op.results.is_empty() { "" } else { " async" });
    if !op.segment(0).is_empty() {
        printer.text(" [").values(op.segment(0)).text("]");
    }
}

fn print_shared_size(printer: &mut Printer, op: Op) {
    printer.text(if op.segment(10).is_empty() { "" } else { " dynamic_shared_memory_size " }).values(op.segment(10));
}

/// The clauses that a launch has, each with its three sizes.
fn clauses(op: Op<'_>) -> impl Iterator<Item = ((&'static str, usize, usize, usize), Vec<ValueId>)> {
    let with_sizes = CLAUSES.map(|clause| (clause, [0, 1, 2].map(|axis| op.segment(clause.1 + axis)).concat()));
    with_sizes.into_iter().filter(|(_, sizes)| !sizes.is_empty())
}

fn parse_launch(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (mut groups, mut named) = (Groups::start(parser, state)?, Vec::new());
    for (keyword, group, ids, sizes) in CLAUSES.into_iter().skip(usize::from(!parser.at("clusters"))) {
        parser.expect(keyword)?;
        let names = parser.induction_variables()?;
        parser.expect("in")?;
        let (size_names, operands) = parser.assignments()?;
        if names.len() != 3 || operands.len() != 3 {
            return parser.fail_at(parser.cursor.end, format_args!("`{keyword}` needs three ids and three sizes"));
        }
        for axis in 0..3 {
            named.extend([(ids + axis, names[axis].0), (sizes + axis, size_names[axis])]);
            groups.0[group + axis].0.push(operands[axis]);
        }
    }
    let sizes = groups.finish(parser, state)?;
    state.set_segments(&sizes);
    for name in ["module", "function"] {
        if parser.eat(name) {
            parser.expect("(")?;
            state.set(name, parser.symbol_attr()?);
            parser.expect(")")?;
        }
    }
    named.sort_by_key(|(position, _)| *position);
    let mut arguments = named.into_iter().map(|(_, name)| (name, Type::Index)).collect();
    parse_attributions(parser, state, &mut arguments)?;
    parser.add_region(state, &arguments, None)?;
    parser.attrs(state)
}

fn print_launch(printer: &mut Printer, op: Op) -> Option<()> {
    print_async(printer, op);
    for ((keyword, _, ids, sizes), operands) in clauses(op) {
        printer.text(" ").text(keyword).text("(").values(&op.arguments(0)[ids..ids + 3]);
        printer.text(") in ").assignments(&op.arguments(0)[sizes..], &operands);
    }
    print_shared_size(printer, op);
    print_attributions(printer, op)?;
    printer.body(op, 0, None).attrs(op, &[WORKGROUP]);
    Some(())
}

fn parse_launch_func(parser: &mut Parser, state: &mut OpState) -> Parsed {
    let (mut groups, mut object) = (Groups::start(parser, state)?, OpState::new(state.kind));
    if parser.eat("<") {
        parser.typed_operands(&mut object)?;
        parser.expect(">")?;
    }
    state.set("kernel", parser.symbol_attr()?);
    for (keyword, group, ..) in CLAUSES.into_iter().skip(usize::from(!parser.at("clusters"))) {
        parser.expect(keyword).and_then(|()| parser.expect("in"))?;
        for (axis, operand) in parser.operands_in("(", ")")?.into_iter().enumerate() {
            groups.0[group + axis.min(2)].0.push(operand);
        }
    }
    if parser.eat(":") {
        let ty = parser.ty()?;
        groups.0[1..10].iter_mut().for_each(|group| group.1 = ty);
    }
    let mut sizes = groups.finish(parser, state)?;
    let before = state.operands.len();
    if parser.eat("args") {
        parser.expect("(")?;
        parser.list_until(")", |parser| parser.typed_operand(state))?;
    }
    sizes.extend([state.operands.len() - before, object.operands.len()]);
    state.operands.extend(object.operands);
    state.set_segments(&sizes);
    parser.attrs(state)
}

fn print_launch_func(printer: &mut Printer, op: Op) -> Option<()> {
    op.segment(12).is_empty().then_some(())?;
    print_async(printer, op);
    printer.text(" ").attr(op.attr("kernel")?);
    for ((keyword, ..), sizes) in clauses(op) {
        printer.text(" ").text(keyword).text(" in (").values(&sizes).text(")");
    }
    if op.types(op.segment(1)).any(|ty| ty != Type::Index) {
        printer.text(" : ").types(op.segment(1));
    }
    print_shared_size(printer, op);
    if !op.segment(11).is_empty() {
        printer.text(" args(").list(op.segment(11).chunks(1), Printer::typed_values).text(")");
    }
    printer.attrs(op, &["kernel"]);
    Some(())
}

fn check_kernel(op: Op, symbols: &SymbolTable) -> Checked {
    // Upstream checks only the launches that are directly in a function of a `gpu.container_module`.
    if op.parent().and_then(Op::parent).is_none_or(|module| module.attr("gpu.container_module").is_none()) {
        return Ok(());
    }
    let container = op.attr("kernel").and_then(Attr::as_symbol).and_then(|path| symbols.resolve(op.id, path.get(..1)?));
    if container.is_some_and(|container| matches!(op.module.kind(container), OpKind::Other(_))) {
        return Ok(());
    }
    let kernel = resolve_symbol(op, symbols, "kernel")?;
    ensure!(kernel.attr("gpu.kernel").is_some(), "must launch a function that is marked `kernel`");
    match kernel.attr("function_type").and_then(Attr::as_signature) {
        Some(ty) if kernel.kind() == OpKind::GpuFunc => {
            op.expect_types("arguments", op.segment(11), ty.inputs.iter().copied())
        }
        _ => Ok(()),
    }
}

/// MLIR 22 puts a comma after the format and MLIR 19 does not. Both spellings are read, and the op is printed in
/// generic form, which both accept.
fn parse_printf(parser: &mut Parser, state: &mut OpState) -> Parsed {
    state.set("format", parser.attr()?);
    parser.attrs(state)?;
    let on_this_line = parser.cursor.line_start < parser.cursor.end;
    if parser.eat(",") || on_this_line { parser.typed_operands(state).map(drop) } else { Ok(()) }
}
