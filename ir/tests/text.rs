//! Tests the parser, the printer and the verifier.
//!
//! Each file in corpus/syntax must parse to the same module after it is printed. Each chunk in corpus/invalid must be
//! rejected on the line that says `// error: MESSAGE`. Where mlir-opt is installed, it must agree on both.

mod common;

use loopcheck_ir::dialect::affine::{AffineParallel, Applied};
use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

fn upstream(tool: &str, text: &str) -> Option<Result<String, String>> {
    common::mlir_opt(tool, &["--allow-unregistered-dialect", "--mlir-print-op-generic"], text)
}

fn corpus(folder: &str) -> Vec<String> {
    let folder = std::fs::read_dir(format!("{}/../corpus/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn parsed(text: &str) -> Module {
    parse(text).unwrap_or_else(|error| panic!("{}", error.render("text", text, false)))
}

/// Prints in both forms, and checks that each reads back as the same module.
fn round_trip(module: &Module, release: Release) -> [String; 2] {
    [false, true].map(|generic| {
        let text = print(module, &PrintOptions { generic, release });
        let again = parse_unverified(&text, &from(Some(release))).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert!(same_op(module, module.root(), &again, again.root()), "{text}");
        text
    })
}

#[test]
fn syntax_files_survive_printing() {
    for text in corpus("syntax") {
        let printed = round_trip(&parsed(&text), Release::V22);
        let Some(expected) = upstream("mlir-opt-22", &text).map(Result::unwrap) else { continue };
        for ours in printed.into_iter().chain(round_trip(&parsed(&expected), Release::V22)) {
            let actual = upstream("mlir-opt-22", &ours).unwrap().unwrap_or_else(|error| panic!("{error}"));
            actual.lines().zip(expected.lines()).for_each(|(actual, expected)| assert_eq!(actual, expected));
            assert_eq!(actual, expected);
        }
    }
}

#[test]
fn invalid_chunks_are_rejected_on_the_marked_line() {
    for chunk in corpus("invalid").iter().flat_map(|text| text.split("// -----")) {
        let marks = chunk.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once("// error: ")?.1)));
        let (line, message) = marks.last().expect("a chunk names its error");
        let error = parse(chunk).expect_err(chunk);
        assert!(error.location().line == line && error.message.contains(message), "{error}\n{chunk}");
        assert!(upstream("mlir-opt-22", chunk).is_none_or(|result| result.is_err()), "upstream accepts\n{chunk}");
    }
}

#[test]
fn text_for_mlir_19_means_the_same_there() {
    let text = "
        gpu.module @empty {}
        func.func @f(%t: tensor<2x2xi8>, %v: vector<2xi8>, %x: i8, %n: index) {
          %and = affine.parallel (%i) = (0) to (4) reduce (\"andi\") -> i8 {
            affine.if affine_set<(i) : (i == 0)>(%i) {}
            affine.yield %x : i8
          }
          %sum = vector.multi_reduction <add>, %v, %x [0] : vector<2xi8> to i8
          %parts:2 = affine.delinearize_index %n into (%n, %n) : index, index
          %buffer = bufferization.to_memref %t : memref<2x2xi8>
          memref.assume_alignment %buffer, 8 : memref<2x2xi8>
          %old = memref.atomic_rmw mins %x, %buffer[%n, %n] : (i8, memref<2x2xi8>) -> i8
          %product = linalg.matmul ins(%t, %t : tensor<2x2xi8>, tensor<2x2xi8>) outs(%t : tensor<2x2xi8>) -> tensor<2x2xi8>
          %mapped = linalg.map { math.absi } ins(%t : tensor<2x2xi8>) outs(%t : tensor<2x2xi8>)
          return
        }";
    let module = parsed(text);
    for ours in round_trip(&module, Release::V19) {
        let Some(theirs) = upstream("mlir-opt-19", &ours).map(Result::unwrap) else { return };
        assert_eq!(theirs, upstream("mlir-opt-19", text).unwrap().unwrap());
        let again = parsed(&theirs);
        assert!(same_op(&module, module.root(), &again, again.root()), "{theirs}");
    }
}

#[test]
fn numbered_reductions_are_never_guessed_silently() {
    let read = |kind: &str, ty: &str, printer, reader| {
        let text = format!(
            "func.func @f(%x: {ty}) {{ affine.parallel (%i) = (0) to (4) reduce (\"{kind}\") -> {ty} {{ affine.yield %x : {ty} }} return }}"
        );
        let module =
            parse_unverified(&print(&parsed(&text), &PrintOptions { generic: true, release: printer }), &from(reader))
                .unwrap();
        let op = module.find_all(module.root(), |op| module.kind(op) == OpKind::AffineParallel)[0];
        (AffineParallel(op).reductions(&module)[0], module.warnings.len())
    };
    assert_eq!(read("mulf", "f32", Release::V19, None), (AtomicKind::MulF, 0));
    assert_eq!(read("mulf", "f32", Release::V22, None), (AtomicKind::MulF, 0));
    assert_eq!(read("maximumf", "f32", Release::V19, Some(Release::V19)), (AtomicKind::MaximumF, 0));
    assert_eq!(read("andi", "i8", Release::V22, Some(Release::V22)), (AtomicKind::AndI, 0));
    assert_eq!(read("andi", "i8", Release::V22, None), (AtomicKind::AndI, 1));
}

#[test]
fn same_op_sees_changes_but_not_spellings() {
    let module =
        |body: &str| parsed(&format!("func.func @f(%a: memref<9xi8>, %i: index, %j: index) {{ {body} return }}"));
    let same = |lhs, rhs| same_op(&module(lhs), module(lhs).root(), &module(rhs), module(rhs).root());
    let load = "affine.load %a[%i - %j] : memref<9xi8>";
    assert!(same(
        load,
        "\"affine.load\"(%a, %j, %i) {map = affine_map<(j, i) -> (i - j)>} : (memref<9xi8>, index, index) -> i8"
    ));
    assert!(!same(load, "affine.load %a[%j - %i] : memref<9xi8>"));
    assert!(same("arith.subi %i, %j : index", "%named = arith.subi %i, %j overflow<none> : index"));
    assert!(!same("arith.subi %i, %j : index", "arith.subi %i, %j overflow<nsw> : index"));
    assert!(!same("arith.subi %i, %j : index", "arith.subi %j, %i : index"));
}

#[test]
fn a_bare_print_does_not_take_the_next_result() {
    let module = parsed("vector.print\n%one = arith.constant 1 : i8");
    assert_eq!(module.ops(module.top()).map(|op| module.operands(op).len()).collect::<Vec<_>>(), [0, 0]);
}

#[test]
fn utf_16_without_a_mark_is_named_as_the_cause() {
    let bytes: Vec<u8> = "module {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(parse(&decode(&bytes).unwrap()).err().unwrap().notes[0].contains("UTF-16"));
}

fn from(release: Option<Release>) -> loopcheck_ir::ParseOptions {
    loopcheck_ir::ParseOptions { release, ..Default::default() }
}

#[test]
fn files_are_decoded_as_people_save_them() {
    let utf16: Vec<u8> = "\u{feff}a\r\né".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(decode(&utf16).unwrap(), "a\né");
    assert_eq!(decode(b"\xef\xbb\xbf// \xf6\r\n").unwrap(), "// \u{fffd}\n");
    assert!(decode(b"ML\xefR\x01").unwrap_err().message.contains("bytecode"));
}

#[test]
fn depth_is_refused_before_the_stack_runs_out() {
    let nest =
        |open: &str, middle: &str, close: &str, depth| format!("{}{middle}{}", open.repeat(depth), close.repeat(depth));
    let attr = |text: String| format!("\"demo.op\"() {{a = {text}}} : () -> ()");
    let map = move |text: String| attr(format!("affine_map<(d) -> ({text})>"));
    let regions = move |inner: &str, depth| {
        format!("func.func @f(%c: i1) {{ {} return }}", nest("scf.if %c {", inner, "}", depth))
    };
    let check = move || {
        let doubling: String = (0..60).map(|n| format!("#a{} = [#a{n}, #a{n}]\n", n + 1)).collect();
        for text in [
            regions("", 50_000),
            attr(nest("[", "", "]", 50_000)),
            attr(nest("memref<", "i8", ">", 50_000)),
            map(nest("(", "d", ")", 50_000)),
            map(nest("-", "d", "", 50_000)),
            map(nest("", "d", " + d", 50_000)),
            format!("#a0 = 1\n{doubling}"),
        ] {
            assert!(parse(&text).unwrap_err().message.contains("more than"));
        }
        for inner in [attr(nest("{a = ", "1", "}", 190)), map(nest("(", &nest("", "d", " + d", 990), ")", 190))] {
            round_trip(&parsed(&regions(&inner, 195)), Release::V22);
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

fn integer() -> impl Strategy<Value = i64> {
    prop_oneof![-3..4i64, select(vec![i64::MIN, i64::MAX, i64::MIN + 1]), any::<i64>()]
}

fn expression() -> impl Strategy<Value = AffineExpr> {
    let symbolic = || prop_oneof![integer().prop_map(AffineExpr::Const), Just(AffineExpr::Symbol(0))];
    let ops = [AffineOp::Mul, AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv];
    let tree = prop_oneof![symbolic(), (0..2u32).prop_map(AffineExpr::Dim)].prop_recursive(5, 24, 2, move |inner| {
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(lhs, rhs)| AffineExpr::binary(AffineOp::Add, lhs, rhs)),
            (select(ops.to_vec()), inner, symbolic()).prop_map(|(op, lhs, rhs)| AffineExpr::binary(op, lhs, rhs)),
        ]
    });
    // This sum is how the smallest integer is printed, so it parses back as a constant.
    let smallest = AffineExpr::binary(AffineOp::Add, (-i64::MAX).into(), -1);
    tree.prop_filter("a literal", move |expr| !expr.any(&mut |part| *part == smallest))
}

fn constant() -> impl Strategy<Value = Attr> {
    prop_oneof![
        (integer(), 1..=64u32).prop_map(|(value, width)| Attr::int(value, Type::Int(width))),
        (any::<u64>(), select(FloatKind::ALL.to_vec()))
            .prop_map(|(bits, kind)| Attr::Float(bits >> (64 - kind.width()), kind)),
        any::<[u32; 4]>().prop_map(|bits| Attr::dense(Type::tensor(&[2, 2], Type::F32), bits.map(u64::from).to_vec())),
    ]
}

/// Corpus files in both forms, as tokens.
static SEEDS: std::sync::LazyLock<Vec<Vec<String>>> = std::sync::LazyLock::new(|| {
    let tokens =
        |text: String| text.split_inclusive([' ', ',', '(', ')', '[', ']', '<', '>', '\n']).map(String::from).collect();
    corpus("syntax").iter().flat_map(|text| round_trip(&parsed(text), Release::V22)).map(tokens).collect()
});

fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn built_ops_survive_printing(expr in expression(), value in constant(), name in any::<Vec<char>>()) {
        let mut module = Module::new();
        let top = module.top();
        let mut builder = Builder::new(&mut module, Point::End(top));
        let inputs = [Type::memref(&[DYNAMIC], Type::I8), Type::Index, Type::Index, Type::Index];
        let function = builder.func(&String::from_iter(name), &inputs, &[]);
        let body = builder.body(function.0);
        let (arguments, map) = (builder.arguments(body).to_vec(), AffineMap::new(2, 1, [expr]));
        let mut builder = builder.at_end(body);
        builder.constant(value);
        builder.affine_value(OpKind::AffineApply, Applied::new(&map, &arguments[1..]));
        builder.affine_load(arguments[0], Applied::new(&map, &arguments[1..]));
        builder.simple(OpKind::Return, &[]);
        verify(&module).unwrap();
        round_trip(&module, Release::V22);
    }

    #[test]
    fn damaged_text_never_panics(seed in any::<Index>(), edits in prop::collection::vec(any::<(Index, Index, u8)>(), 1..3)) {
        let mut tokens = seed.get(&SEEDS).clone();
        for (at, from, how) in edits {
            let (at, from) = (at.index(tokens.len()), from.index(tokens.len()));
            // A replacement with the same first and last character often still parses, and so reaches the verifier.
            let ends = |token: &str| (token.chars().next().map(|first| if first.is_ascii_digit() { '0' } else { first }), token.chars().last());
            let alike = tokens[from..].iter().find(|token| ends(token) == ends(&tokens[at])).cloned();
            tokens[at] = match how % 8 {
                0 => String::new(),
                1 => tokens[at].repeat(2),
                2 => char::from(how).to_string() + &tokens[from],
                _ => alike.unwrap_or_default(),
            };
        }
        let text = tokens.concat();
        match parse_unverified(&text, &from(None)) {
            Ok(module) => prop_assert!(!print(&module, &PrintOptions::default()).is_empty() && verify(&module).map_or_else(|error| error.location().line > 0, |()| true)),
            Err(error) => prop_assert!(error.location().line > 0 && error.render("text", &text, false).contains("error")),
        }
    }
}
