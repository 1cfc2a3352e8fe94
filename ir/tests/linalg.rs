//! Compares every row of the table of named linalg ops with upstream.
//!
//! The interpreter and the transforms both read that table, so no campaign could find a mistake in it. Here
//! `--linalg-generalize-named-ops` turns each op into a `linalg.generic`, whose indexing maps, iterator types and
//! payload must be those of the row.

mod common;

use loopcheck_ir::dialect::linalg::{Computation, Function, LinalgNamed, NamedOp};
use loopcheck_ir::{AffineMap, Attr, Module, OpId, Release, ValueDef, ValueId, parse, parse_unverified};

/// MLIR 22's `linalg.fill` no longer casts.
fn is_compared_with(named: LinalgNamed, release: Release) -> bool {
    let is_old = !named.exists_in(Release::V22) || named == LinalgNamed::Fill;
    is_old == (release == Release::V19)
}

const COMPLEX: &str = "complex<f32>";

/// The input and output element types to try. Pairs that differ exercise the casts.
fn element_types(computation: Computation) -> &'static [(&'static str, &'static str)] {
    use Function::*;
    match computation {
        Computation::Apply(Add | Mul) => &[("f32", "f32"), ("i32", "i32"), ("i1", "i1"), (COMPLEX, COMPLEX)],
        Computation::Apply(Sub | Div) => &[("f32", "f32"), ("i32", "i32"), (COMPLEX, COMPLEX)],
        Computation::Apply(MaxSigned | MinSigned | Select) => &[("f32", "f32"), ("i32", "i32")],
        Computation::Apply(DivUnsigned | MaxUnsigned | MinUnsigned) => &[("i32", "i32")],
        Computation::Apply(_) | Computation::ApplyKind => &[("f32", "f32")],
        Computation::CastAndApply(DivUnsigned) => &[("i32", "i32"), ("i8", "i32"), ("f32", "i32")],
        Computation::CastAndApply(_) => &[("f32", "f32"), ("i8", "f32"), ("f64", "f32")],
        Computation::Random => &[("f64", "f32"), ("f64", "f64"), ("f64", "i32")],
        Computation::Pool(MaxUnsigned | MinUnsigned) => &[("i32", "i32"), ("i8", "i32"), ("i64", "i32")],
        Computation::MultiplyAdd => &[
            ("f32", "f32"),
            ("f16", "f32"),
            ("f64", "f32"),
            ("i8", "i32"),
            ("i64", "i32"),
            ("i8", "f32"),
            ("f32", "i32"),
            (COMPLEX, COMPLEX),
        ],
        Computation::Cast => &[
            ("f32", "f32"),
            ("f16", "f32"),
            ("f64", "f32"),
            ("i8", "i32"),
            ("i64", "i32"),
            ("i8", "f32"),
            ("f32", "i32"),
            (COMPLEX, "complex<f64>"),
            ("f64", COMPLEX),
            ("i8", COMPLEX),
        ],
        Computation::Pool(_) => &[
            ("f32", "f32"),
            ("f16", "f32"),
            ("f64", "f32"),
            ("i8", "i32"),
            ("i64", "i32"),
            ("i8", "f32"),
            ("f32", "i32"),
        ],
    }
}

/// The attribute dictionaries to try. All strides and dilations differ, so that a mix-up shows.
fn attributes(row: &NamedOp) -> Vec<String> {
    let mut choices = vec![String::new()];
    if row.has_attribute("cast") {
        choices.push("{cast = #linalg.type_fn<cast_unsigned>}".into());
    }
    if row.has_attribute("strides") {
        let rank = row.window_rank();
        let list = |values: [i64; 3]| format!("dense<{:?}> : tensor<{rank}xi64>", &values[..rank]);
        choices.push(format!("{{strides = {}, dilations = {}}}", list([2, 3, 5]), list([7, 11, 13])));
    }
    choices
}

/// Functions that each hold one op. `head` is the op's text up to its attributes, and `row` gives its operands.
fn functions(head: &str, row: &NamedOp) -> Vec<String> {
    let mut functions = Vec::new();
    let output = row.operands.len() - 1;
    for &(from, to) in element_types(row.payload) {
        let ty = |(position, &subscripts): (usize, &&str)| {
            let is_condition = position == 0 && row.payload == Computation::Apply(Function::Select);
            let element = if is_condition {
                "i1"
            } else if position == 2 && row.payload == Computation::Random {
                "i32"
            } else if position == output {
                to
            } else {
                from
            };
            match subscripts {
                "" if position < output => element.to_owned(),
                "*" => format!("memref<?x?x{element}>"),
                _ => format!("memref<{}{element}>", "?x".repeat(subscripts.len())),
            }
        };
        let types: Vec<String> = row.operands.iter().enumerate().map(ty).collect();
        let names: Vec<String> = (0..types.len()).map(|position| format!("%a{position}")).collect();
        let parameters: Vec<String> = names.iter().zip(&types).map(|(name, ty)| format!("{name}: {ty}")).collect();
        let (parameters, inputs) = (parameters.join(", "), names[..output].join(", "));
        let operands = format!("ins({inputs} : {}) outs(%a{output} : {})", types[..output].join(", "), types[output]);
        for attributes in attributes(row) {
            functions.push(format!("({parameters}) {{\n{head} {attributes} {operands}\nreturn\n}}"));
        }
    }
    functions
}

/// The functions that test `row`. The two ops without maps of their own borrow another row's operands.
fn cases(row: &NamedOp) -> Vec<String> {
    let like = |name| *NamedOp::from_name(name).unwrap();
    match row.name {
        "linalg.contract" => {
            let maps = ["(m, k)", "(k, n)", "(m, n)"].map(|results| format!("affine_map<(m, n, k) -> {results}>"));
            functions(&format!("linalg.contract indexing_maps = [{}]", maps.join(", ")), &like("linalg.matmul"))
        }
        "linalg.elementwise" => {
            let of_kind = |&function: &Function| {
                let payload = Computation::Apply(function);
                let operands =
                    NamedOp::ALL.iter().find(|row| row.payload == payload).map_or(&["*"; 3][..], |row| row.operands);
                let head = format!("linalg.elementwise kind=#linalg.elementwise_kind<{}>", function.name());
                functions(&head, &NamedOp { operands, payload, ..*row })
            };
            Function::ALL.iter().flat_map(of_kind).collect()
        }
        "linalg.elemwise_unary" | "linalg.elemwise_binary" => {
            let (arity, family) = (row.operands.len() - 1, &row.name["linalg.elemwise_".len()..]);
            let of_function = |&function: &Function| {
                let head = format!("{} {{fun = #linalg.{family}_fn<{}>}}", row.name, function.name());
                functions(&head, &NamedOp { payload: Computation::CastAndApply(function), ..*row })
            };
            let named = Function::ALL.iter().filter(|function| function.arity() == arity).flat_map(of_function);
            // The op takes only one dictionary.
            named.map(|text| text.replace("} {cast", ", cast")).chain(functions(row.name, row)).collect()
        }
        name => functions(name, row),
    }
}

/// The op's payload as an expression over its block arguments. Upstream hoists constants out of the region, so the
/// two regions cannot be compared op by op.
fn payload(module: &Module, op: OpId) -> String {
    fn expression(module: &Module, value: ValueId) -> String {
        let ty = module.type_of(value);
        match module.def(value) {
            ValueDef::Argument(_, position) => format!("%arg{position}: {ty}"),
            ValueDef::Result(op, _) => {
                let operands: Vec<_> = module.operands(op).iter().map(|&it| expression(module, it)).collect();
                format!("{}{:?}({}): {ty}", module.kind(op).name(), module.attrs(op), operands.join(", "))
            }
        }
    }
    expression(module, module.operands(module.last_op(module.body(op)).unwrap())[0])
}

fn maps_attribute(module: &Module, op: OpId) -> Option<Vec<AffineMap>> {
    module.attr(op, "indexing_maps")?.as_array()?.iter().map(|map| map.as_map().cloned()).collect()
}

fn linalg_ops(module: &Module) -> Vec<OpId> {
    module.find_all(module.root(), |op| module.kind(op).name().starts_with("linalg.") && !module.regions(op).is_empty())
}

fn compare_rows(tool: &str, release: Release) {
    let cases: Vec<_> =
        LinalgNamed::ALL.iter().filter(|&&it| is_compared_with(it, release)).flat_map(|it| cases(it.row())).collect();
    let text: String = cases.iter().enumerate().map(|(number, case)| format!("func.func @f{number}{case}\n")).collect();
    let ours = parse(&text).unwrap_or_else(|error| panic!("{}", error.render("cases", &text, false)));
    let Some(generalized) = common::mlir_opt(tool, &["--linalg-generalize-named-ops"], &text) else { return };
    let theirs = parse_unverified(
        &generalized.unwrap_or_else(|error| panic!("{error}")),
        &loopcheck_ir::ParseOptions { release: Some(release), ..Default::default() },
    )
    .unwrap();
    let (named_ops, generic_ops) = (linalg_ops(&ours), linalg_ops(&theirs));
    assert_eq!([named_ops.len(), generic_ops.len()], [cases.len(); 2]);

    let mut differences = Vec::new();
    for ((named, generic), case) in named_ops.into_iter().zip(generic_ops).zip(&cases) {
        let mut compare = |ours: String, theirs: String| {
            differences.extend((ours != theirs).then(|| format!("{case}\n  ours: {ours}\n  upstream: {theirs}")));
        };
        let row = NamedOp::from_name(ours.kind(named).name()).unwrap();
        let ranks: Vec<_> = ours.operands(named).iter().map(|&it| ours.type_of(it).rank().unwrap_or(0)).collect();
        let maps = row.indexing_maps(ours.attrs(named), &ranks).or_else(|| maps_attribute(&ours, named)).unwrap();
        let show = |maps: &[AffineMap]| maps.iter().map(AffineMap::to_string).collect::<Vec<_>>().join("; ");
        compare(show(&maps), show(&maps_attribute(&theirs, generic).unwrap()));

        let iterators = theirs.attr(generic, "iterator_types").and_then(Attr::as_array).unwrap();
        let reductions: Vec<_> = iterators.iter().map(|it| it.as_keyword() == Some("reduction")).collect();
        let expected: Vec<_> = match row.name {
            "linalg.contract" => vec![false, false, true],
            _ if row.loops.is_empty() => vec![false; maps[0].dims as usize],
            _ => row.reduction_loops().collect(),
        };
        compare(format!("{expected:?}"), format!("{reductions:?}"));
        // The pass folds the casts of constants in this payload, so it has a test of its own.
        if row.payload != Computation::Random {
            compare(payload(&ours, named), payload(&theirs, generic));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn rows_agree_with_mlir_22() {
    compare_rows("mlir-opt-22", Release::V22);
}

#[test]
fn rows_that_mlir_22_lacks_agree_with_mlir_19() {
    compare_rows("mlir-opt-19", Release::V19);
}

#[test]
fn the_payload_of_fill_rng_2d_is_that_of_mlir_22() {
    for case in cases(LinalgNamed::FillRng2d.row()) {
        let text = format!("func.func @f{case}");
        let Some(generic) = common::mlir_opt("mlir-opt-22", &["--mlir-print-op-generic"], &text) else { return };
        let [ours, theirs] = [text, generic.unwrap()].map(|text| parse(&text).unwrap());
        assert_eq!(payload(&ours, linalg_ops(&ours)[0]), payload(&theirs, linalg_ops(&theirs)[0]));
    }
}
