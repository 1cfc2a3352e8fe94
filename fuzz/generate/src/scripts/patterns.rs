//! Scripts for the ops that name a set of rewrite patterns. The patterns find their own targets in the function.

use loopcheck_ir::{Attr, Module, OpId, OpKind};

use super::packing::{is_pack_or_unpack, pack_first};
use super::script::HANDLE;
use super::space::Space;
use super::writer::Writer;

/// The options that the ops may have. Those that give ops of LLVM are left out, as is `force-in-bounds`, with which
/// the caller promises that no transfer is out of bounds.
const OPTIONS: &[(&str, &[&str])] = &[
    ("linalg.fold_pack_unpack_into_empty", &["", "{fold_single_use_only = true}"]),
    ("memref.alloc_to_alloca", &["", "size_limit(64)", "size_limit(1024)"]),
    ("tensor.fold_tensor_empty", &["", "{fold_single_use_only = true}"]),
    ("tensor.rewrite_as_constant", &["", "aggressive"]),
    ("vector.lower_contraction", &["", "lowering_strategy = dot", "lowering_strategy = parallelarith"]),
    ("vector.lower_multi_reduction", &["", "lowering_strategy = innerreduction"]),
    ("vector.lower_transfer", &["", "max_transfer_rank = 2", "max_transfer_rank = 99"]),
    (
        "vector.lower_transpose",
        &["", "lowering_strategy = shuffle_1d", "lowering_strategy = shuffle_16x16", "avx2_lowering_strategy = true"],
    ),
    ("vector.split_transfer_full_partial", &["", "split_transfer_strategy = \"vector-transfer\""]),
    ("vector.transfer_to_scf", &["", "full_unroll = true", "max_transfer_rank = 2", "max_transfer_rank = 0"]),
];

fn has_operand_from(module: &Module, space: &Space, kinds: &[OpKind]) -> bool {
    let mut producers = space.structured.operands.iter().filter_map(|&operand| module.defining_op(operand));
    producers.any(|op| kinds.contains(&module.kind(op)))
}

/// Makes the pack and unpack ops that the patterns of this name work on, if the program has none.
fn make_input(writer: &mut Writer, name: &str) -> Option<()> {
    use OpKind::*;
    match name {
        _ if !writer.ops(is_pack_or_unpack).is_empty() => return Some(()),
        "linalg.decompose_pack_unpack" => pack_first(writer, true, |_, _| true)?,
        "linalg.fold_pack_unpack_into_empty" => {
            pack_first(writer, false, |module, space| has_operand_from(module, space, &[TensorEmpty]))?
        }
        "tensor.fold_into_pack_and_unpack" => {
            pack_first(writer, false, |module, space| has_operand_from(module, space, &[TensorPad, LinalgTranspose]))?
        }
        _ => return Some(()),
    };
    Some(())
}

/// For a transfer that may be out of bounds, whether its vector has the rank of its buffer. Only then may it be split.
fn has_full_rank(module: &Module, op: OpId) -> Option<bool> {
    matches!(module.kind(op), OpKind::VectorTransferRead | OpKind::VectorTransferWrite).then_some(())?;
    let in_bounds = module.attr(op, "in_bounds").and_then(Attr::to_ints).unwrap_or_default();
    let map = module.attr(op, "permutation_map")?.as_map()?;
    (in_bounds.is_empty() || in_bounds.contains(&0)).then_some(map.results.len() == map.inputs())
}

pub(super) fn write(writer: &mut Writer) -> Option<()> {
    let name = writer.script.op.strip_prefix("transform.apply_patterns.")?.to_owned();
    if name == "vector.split_transfer_full_partial" {
        writer.ops(|module, op| has_full_rank(module, op) == Some(false)).is_empty().then_some(())?;
    }
    make_input(writer, &name)?;
    let options = OPTIONS.iter().find(|(known, _)| *known == name).map_or("", |(_, all)| writer.choices.pick(all));
    let applying = |patterns: &str| format!("transform.apply_patterns to %function {{\n{patterns}}} : {HANDLE}");
    writer.script.idle = Some(applying(""));
    writer.test_line(&applying(&format!("  {}\n", format!("OP {options}").trim_end())))
}
