//! Checks that the interpreter's table of attributes is complete, against the op rows of `loopcheck-ir` and against
//! upstream's definitions.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use loopcheck_interp::{Treatment, attribute_treatments, has_semantics};
use loopcheck_ir::OpKind;

const DIALECTS: &str = "/usr/lib/llvm-22/include/mlir/Dialect";

/// The files that define the ops which run, relative to [`DIALECTS`].
const DEFINITIONS: &str = "../IR/BuiltinOps Affine/IR/AffineOps Arith/IR/ArithOps Bufferization/IR/BufferizationOps \
    Complex/IR/ComplexOps \
    ControlFlow/IR/ControlFlowOps Func/IR/FuncOps GPU/IR/GPUOps Index/IR/IndexOps Linalg/IR/LinalgOps \
    Linalg/IR/LinalgRelayoutOps \
    Linalg/IR/LinalgStructuredOps LLVMIR/LLVMIntrinsicOps LLVMIR/LLVMOps \
    Math/IR/MathOps MemRef/IR/MemRefOps OpenMP/OpenMPOps SCF/IR/SCFOps \
    SPIRV/IR/SPIRVOps Tensor/IR/TensorOps Tosa/IR/TosaOps UB/IR/UBOps Vector/IR/VectorOps";

/// The ops that MLIR 22 defines in C++ only, or no longer has.
const WITHOUT_DEFINITION: &str = "affine.dma_start affine.dma_wait linalg.batch_matmul_transpose_a \
    linalg.batch_matmul_transpose_b linalg.matmul_transpose_a linalg.matmul_transpose_b vector.extractelement \
    vector.insertelement vector.splat linalg.elemwise_unary linalg.elemwise_binary tosa.fully_connected";

/// The attributes that releases after MLIR 22 gave to these ops.
const LATER: [(&str, &[&str]); 3] = [
    ("address_spaces", &["gpu.barrier"]),
    ("nonNeg", &["arith.extui", "arith.uitofp", "arith.index_castui"]),
    ("roundingmode", &["arith.addf", "arith.subf", "arith.mulf", "arith.divf", "math.fma"]),
];

fn running_ops() -> impl Iterator<Item = OpKind> {
    OpKind::all().into_iter().filter(|&kind| has_semantics(kind))
}

fn listed(kind: OpKind) -> BTreeSet<String> {
    attribute_treatments(kind).iter().map(|(name, _)| name.to_string()).collect()
}

/// The attributes and properties of each op in upstream's definitions, or `None` if those are not installed.
///
/// This reads the headers that TableGen made from the `.td` files. There each op has a type alias for each of its
/// properties, and its name comes after those.
fn upstream_attributes() -> Option<BTreeMap<String, BTreeSet<String>>> {
    let (mut ops, mut attributes) = (BTreeMap::new(), BTreeSet::new());
    for file in DEFINITIONS.split_whitespace() {
        let header = std::fs::read_to_string(format!("{DIALECTS}/{file}.h.inc")).ok()?;
        let mut lines = header.lines().map(str::trim);
        while let Some(line) = lines.next() {
            if let Some((name, _)) = line.strip_prefix("using ").and_then(|alias| alias.split_once("Ty = ")) {
                attributes.extend((!name.ends_with("SegmentSizes")).then(|| name.to_owned()));
            } else if line.ends_with("getOperationName() {") {
                let name = lines.next().and_then(|line| line.split('"').nth(1)).expect("the name of an op");
                ops.insert(name.to_owned(), std::mem::take(&mut attributes));
            }
        }
    }
    Some(ops)
}

/// The text of the Rust files under `path`, apart from the table itself.
fn source_text(path: &Path) -> String {
    match std::fs::read_dir(path) {
        _ if path.ends_with("src/attributes") => String::new(),
        Ok(entries) => entries.map(|entry| source_text(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn every_attribute_that_the_parser_knows_is_listed_once() {
    for kind in running_ops() {
        let (name, listed) = (kind.name(), listed(kind));
        assert_eq!(listed.len(), attribute_treatments(kind).len(), "{name} has an attribute twice");
        for attribute in kind.attribute_names() {
            assert!(listed.contains(attribute), "`{attribute}` of {name} is neither read nor listed as meaningless");
        }
    }
}

#[test]
fn an_attribute_that_is_listed_as_read_is_parsed_and_named_in_the_code() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // The interpreter reads many attributes through the typed views and the accessors of `loopcheck-ir`.
    let code = ["src", "../ir/src/dialect", "../ir/src/module.rs"].map(|path| source_text(&root.join(path))).concat();
    for kind in running_ops() {
        for (attribute, _) in attribute_treatments(kind).iter().filter(|entry| entry.1 == Treatment::Read) {
            assert!(kind.attribute_names().contains(attribute), "the row of {} lacks `{attribute}`", kind.name());
            assert!(code.contains(&format!("\"{attribute}\"")), "nothing reads `{attribute}` of {}", kind.name());
        }
    }
}

#[test]
fn the_table_has_exactly_the_attributes_that_upstream_defines() {
    let Some(upstream) = upstream_attributes() else {
        let missing = format!("the definitions in {DIALECTS} (libmlir-22-dev) are not installed");
        assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{missing}");
        // The test harness would hide `eprintln!` in a test that passes.
        let _ = writeln!(std::io::stderr(), "skipped: {missing}");
        return;
    };
    for kind in running_ops().filter(|kind| !WITHOUT_DEFINITION.split_whitespace().any(|name| name == kind.name())) {
        let mut listed = listed(kind);
        listed.retain(|name| !LATER.iter().any(|&(later, ops)| later == name && ops.contains(&kind.name())));
        assert_eq!(Some(&listed), upstream.get(kind.name()), "the attributes of {}", kind.name());
    }
}
