//! Proposes edits that drop or merge function arguments, replace them by constants, and drop function results. Calls
//! and the input are updated to match.

use loopcheck_interp::{Argument, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Builder, Module, OpId, OpKind, SymbolTable, Type, ValueDef, ValueId};

use super::cleanup::blocks;
use super::regions::{drop_unused_result, without};
use super::values::{placeholder_constant, scalar_attr};
use super::{Edits, is_live};
use crate::TestCase;

/// The group of operands of a `gpu.launch_func` that its kernel gets.
const KERNEL_OPERANDS: usize = 11;

fn calls(module: &Module, function: Func) -> Vec<OpId> {
    let calls = module.find_all(module.root(), |op| module.kind(op) == OpKind::Call);
    if calls.is_empty() {
        return calls;
    }
    let symbols = SymbolTable::new(module);
    calls.into_iter().filter(|&call| symbols.resolve_attr(call, "callee") == Some(function.0)).collect()
}

fn returns(module: &Module, function: Func) -> Vec<OpId> {
    let ends = blocks(module, function.0).filter_map(|block| module.last_op(block));
    ends.filter(|&end| module.kind(end) == OpKind::Return).collect()
}

/// Sets the function's type from its block arguments and the operands of its `return`.
pub(super) fn update_function_type(module: &mut Module, function: Func) {
    let Some(body) = function.body(module) else { return };
    let results = returns(module, function).first().map(|&end| module.types_of(module.operands(end)).to_vec());
    let results = results.unwrap_or_else(|| function.signature(module).results.clone());
    let signature = Attr::signature(&module.types_of(module.arguments(body)), &results);
    module.set_attr(function.0, "function_type", signature);
}

fn drop_attributes(module: &mut Module, op: OpId, name: &'static str, position: usize) {
    if let Some(attrs) = module.attr(op, name).and_then(Attr::as_array) {
        module.set_attr(op, name, Attr::array(without(attrs, position)));
    }
}

/// The function that `argument` belongs to, and its position. Returns `None` if an edit has removed either.
fn owner(module: &Module, argument: ValueId) -> Option<(Func, usize)> {
    let ValueDef::Argument(block, position) = module.def(argument) else { return None };
    let function = module.block_owner(block).filter(|&op| module.kind(op) == OpKind::Func && is_live(module, op))?;
    let is_there = module.body(function) == block && module.arguments(block).get(position as usize) == Some(&argument);
    is_there.then_some((Func(function), position as usize))
}

/// The position of `value` among the entry's arguments.
pub(super) fn input_position(case: &TestCase, value: ValueId) -> Option<usize> {
    owner(&case.module, value).filter(|(function, _)| case.entry == Some(*function)).map(|(_, it)| it)
}

/// The parameters of all `gpu.func`s, without their attributions.
fn kernel_parameters(module: &Module) -> Vec<ValueId> {
    let kernels = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuFunc);
    let parameters =
        |kernel| module.arguments(module.entry_block(kernel, 0)?).get(..Func(kernel).signature(module).inputs.len());
    kernels.into_iter().filter_map(parameters).flatten().copied().collect()
}

/// Drops an unused parameter of a kernel, and its operand in each launch.
fn drop_kernel_parameter(module: &mut Module, parameter: ValueId) -> Option<()> {
    let ValueDef::Argument(block, position) = module.def(parameter) else { return None };
    let (kernel, position) = (module.block_owner(block)?, position as usize);
    let signature =
        Func::of(module, kernel).filter(|_| module.kind(kernel) == OpKind::GpuFunc)?.signature(module).clone();
    (kernel_parameters(module).contains(&parameter) && !module.is_used(parameter)).then_some(())?;
    let symbols = SymbolTable::new(module);
    let is_launch = |op| module.kind(op) == OpKind::GpuLaunchFunc && symbols.resolve_attr(op, "kernel") == Some(kernel);
    for launch in module.find_all(module.root(), is_launch) {
        let count = module.attr(launch, "operandSegmentSizes")?.as_int_array()?.len();
        let mut segments = Vec::from_iter((0..count).map(|at| module.segment(launch, at).to_vec()));
        segments[KERNEL_OPERANDS].remove(position);
        module.set_segments(launch, &Vec::from_iter(segments.iter().map(Vec::as_slice)));
    }
    module.erase_argument(block, position);
    drop_attributes(module, kernel, "arg_attrs", position);
    module.set_attr(
        kernel,
        "function_type",
        Attr::signature(&without(&signature.inputs, position), &signature.results),
    );
    Some(())
}

pub(super) fn drop_argument(case: &mut TestCase, argument: ValueId) -> Option<()> {
    let module = &mut case.module;
    if drop_kernel_parameter(module, argument).is_some() {
        return Some(());
    }
    let (function, position) = owner(module, argument).filter(|_| !module.is_used(argument))?;
    if case.entry == Some(function) {
        (!case.input.contains(&Argument::SameBuffer(position))).then_some(())?;
        case.input.remove(position);
        for later in &mut case.input {
            if let Argument::SameBuffer(other) = later {
                *other -= usize::from(*other > position);
            }
        }
    }
    for call in calls(module, function) {
        module.set_operands(call, &without(module.operands(call), position));
        drop_attributes(module, call, "arg_attrs", position);
    }
    module.erase_argument(module.body(function.0), position);
    drop_attributes(module, function.0, "arg_attrs", position);
    update_function_type(module, function);
    Some(())
}

/// Appends an argument to the entry function, with `value` as its input. Returns `None` for `@main`, which must not
/// take arguments.
pub(super) fn add_argument(case: &mut TestCase, ty: Type, value: Value) -> Option<ValueId> {
    let module = &mut case.module;
    let entry = case.entry.filter(|entry| entry.name(module) != "main")?;
    let argument = module.add_argument(entry.body(module)?, ty);
    module.remove_attr(entry.0, "arg_attrs");
    update_function_type(module, entry);
    case.input.push(Argument::Value(value));
    Some(argument)
}

pub(super) fn drop_result(module: &mut Module, function: Func, position: usize) -> Option<()> {
    let ty = *function.signature(module).results.get(position)?;
    for call in calls(module, function) {
        let result = module.results(call)[position];
        if module.is_used(result) {
            let other = placeholder_constant(module, call, ty, 0)?;
            module.replace_all_uses(result, other);
        }
        drop_unused_result(module, call, position);
    }
    for end in returns(module, function) {
        module.set_operands(end, &without(module.operands(end), position));
    }
    drop_attributes(module, function.0, "res_attrs", position);
    update_function_type(module, function);
    Some(())
}

pub(super) fn drop_parts(case: &TestCase, edits: &mut Edits) {
    let module = &case.module;
    for parameter in kernel_parameters(module).into_iter().filter(|&it| !module.is_used(it)) {
        edits.add(("drop", parameter), move |case| drop_argument(case, parameter));
    }
    for function in module.functions() {
        let Some(body) = function.body(module) else { continue };
        let results = function.signature(module).results.len();
        // Results are dropped from the last to the first, so that one edit does not shift the positions that later
        // edits refer to.
        for position in (0..results).rev() {
            edits.on(function.0, (position, results), move |it| drop_result(&mut it.module, function, position));
        }
        for &argument in module.arguments(body).iter().filter(|&&argument| !module.is_used(argument)) {
            edits.add(("drop", argument), move |case| drop_argument(case, argument));
        }
    }
}

/// Proposes replacing an argument of the entry function by another argument, or by its input value as a constant.
pub(super) fn replace_arguments(case: &TestCase, edits: &mut Edits) {
    let (module, arguments) = (&case.module, case.entry_arguments());
    for (position, &argument) in arguments.iter().enumerate().filter(|&(_, &it)| module.is_used(it)) {
        let ty = module.type_of(argument);
        edits.add(("fix", argument), move |case| {
            let Argument::Value(Value::Scalar(scalar)) = case.input[input_position(case, argument)?] else {
                return None;
            };
            let module = &mut case.module;
            let start = module.start_of(module.defining_block(argument)?);
            let constant = Builder::new(module, start).constant(scalar_attr(scalar, ty));
            module.replace_all_uses(argument, constant);
            super::maps::fold_constant(module, constant);
            Some(())
        });
        // Loads and stores verify on a memref of any size, so two buffers can be merged if they have the same rank.
        let is_compatible = |other: Type| other == ty || other.as_memref().is_some() && other.rank() == ty.rank();
        let others =
            arguments.iter().enumerate().filter(|&(at, &it)| at != position && is_compatible(module.type_of(it)));
        for (_, &other) in others.take(2) {
            edits.add(("merge", argument, other), move |case| {
                input_position(case, other).map(|_| case.module.replace_all_uses(argument, other))
            });
        }
    }
}
