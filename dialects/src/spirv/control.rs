//! Structured loops and selections become `scf.execute_region`s with `cf` branches. Calls in a kernel are inlined.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Builder, Mapping, Module, OpId, OpKind, OpState, Point, Type, ValueId};

use super::{convert, short_name};

/// Moves the blocks of `from` into a new `scf.execute_region`.
fn execute_region(builder: &mut Builder, from: OpId, results: &[Type]) -> Vec<ValueId> {
    let region = builder.new_region();
    for block in builder.blocks(builder.regions(from)[0]).to_vec() {
        builder.append_block(region, block);
    }
    let op = builder.build(OpState::new(OpKind::ScfExecuteRegion).region(region).results(results));
    builder.results(op).to_vec()
}

/// Builds a copy of the body of the `spirv.func` `function`, run on `arguments`. Returns its results.
pub(super) fn inline(builder: &mut Builder, function: OpId, arguments: &[ValueId]) -> Option<Vec<ValueId>> {
    let results = builder.attr_or_property(function, "function_type")?.as_signature()?.results.clone();
    let parameters = builder.arguments(builder.entry_block(function, 0)?);
    (builder.types_of(parameters) == builder.types_of(arguments)).then_some(())?;
    let point = builder.point;
    let copy = builder.clone_op(function, point, &mut Mapping::default());
    let body = builder.body(copy);
    for (position, &argument) in arguments.iter().enumerate().rev() {
        let parameter = builder.arguments(body)[position];
        builder.replace_all_uses(parameter, argument);
        builder.erase_argument(body, position);
    }
    // A return from inside a loop or a selection stays, and is unsupported.
    for block in builder.blocks(builder.regions(copy)[0]).to_vec() {
        let end =
            builder.last_op(block).filter(|&op| matches!(short_name(builder, op), Some("Return" | "ReturnValue")));
        end.into_iter().for_each(|op| builder.set_kind(op, OpKind::ScfYield));
    }
    let results = execute_region(builder, copy, &results);
    builder.erase(copy);
    Some(results)
}

/// Replaces `op` if it is one of control flow, and returns whether it is.
pub(super) fn replace(module: &mut Module, op: OpId) -> bool {
    let is_in_function = module.parent_op(op).is_some_and(|parent| module.kind(parent) == OpKind::Func);
    let kind = match short_name(module, op).unwrap_or_default() {
        "mlir.loop" | "mlir.selection" if module.regions(op).len() == 1 => {
            let types = module.types_of(module.results(op));
            let results = match module.entry_block(op, 0) {
                Some(_) => execute_region(&mut Builder::new(module, Point::Before(op)), op, &types),
                None if types.is_empty() => Vec::new(),
                None => return true,
            };
            module.replace_op(op, &results);
            return true;
        }
        "mlir.merge" => OpKind::ScfYield,
        "Branch" => OpKind::CfBr,
        "BranchConditional" => OpKind::CfCondBr,
        "Unreachable" => OpKind::UbUnreachable,
        "Return" | "ReturnValue" if is_in_function => {
            // A conversion may leave the signature of the function as it was.
            let results = module.parent_op(op).map(|it| Func(it).signature(module).results.clone()).unwrap_or_default();
            for (position, (operand, ty)) in module.operands(op).to_vec().into_iter().zip(results).enumerate() {
                let converted = convert(&mut Builder::before(module, op), operand, ty);
                module.set_operand(op, position, converted.unwrap_or(operand));
            }
            OpKind::Return
        }
        "FunctionCall" if module.ancestors(op).all(|it| module.kind(it) != OpKind::GpuFunc) => OpKind::Call,
        _ => return false,
    };
    module.rename_op(op, kind, |name| name == "branch_weights");
    true
}
