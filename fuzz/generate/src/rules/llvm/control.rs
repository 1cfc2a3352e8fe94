//! Rules for the functions, branches and globals of the `llvm` dialect.

use loopcheck_ir::dialect::llvm::{LlvmElementwise, LlvmValue};
use loopcheck_ir::{AggregateType, Attr, BlockId, OpKind, OpState, Type, ValueId};

use super::super::shared::{hidden_condition, offer_results, state};
use crate::builder::{Class, Container, Generator};

/// The attributes that the parser would fill in.
fn symbol(kind: OpKind) -> OpState {
    let state = OpState::new(kind).attr("linkage", Attr::Enum("llvm.linkage", "internal"));
    state.attr("visibility_", Attr::i64(0)).attr("unnamed_addr", Attr::i64(0))
}

fn branch_on(condition: ValueId, [then, otherwise]: [(BlockId, &[ValueId]); 2]) -> OpState {
    let state = OpState::new(OpKind::LlvmCondBr).segments(&[&[condition], then.1, otherwise.1]);
    state.successor(then.0).successor(otherwise.0)
}

/// Calls a function whose blocks each add to a value, and branch to later blocks in any of the dialect's ways.
pub(in crate::rules) fn call(g: &mut Generator, _: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let operands = [
        g.source(Container::Scalar, Class::Exactly(Type::I32), 0..=0),
        g.scalar(Type::I32),
        g.condition(),
        hidden_condition(g, true),
    ];
    let inputs = g.types_of(&operands);
    let region = g.region_with(&inputs);
    let entry = g.blocks(region)[0];
    let &[first, flag, condition, is_true] = g.arguments(entry) else { return None };
    let blocks: Vec<BlockId> = (0..g.between(2, 4)).map(|_| g.add_block(region, &[Type::I32])).collect();
    let dead_end = g.add_block(region, &[]);
    g.at_end(dead_end).simple(OpKind::LlvmUnreachable, &[]);
    g.at_end(entry).build(branch_on(is_true, [(blocks[0], &[first]), (dead_end, &[])]));
    for (position, &block) in blocks.iter().enumerate() {
        let (argument, later) = (g.arguments(block)[0], &blocks[position + 1..]);
        let update = g.pick(&[LlvmElementwise::Add, LlvmElementwise::Xor, LlvmElementwise::Mul]);
        let value = g.at_end(block).value(state(update, &[argument, flag], Type::I32));
        let terminator = match (later.first(), g.below(3)) {
            (None, _) => OpState::new(OpKind::LlvmReturn).operands(&[value]),
            (Some(&next), 0) => OpState::new(OpKind::LlvmBr).operands(&[value]).successor(next),
            (Some(&next), 1) => branch_on(condition, [(next, &[value]), (g.pick(later), &[argument])]),
            (Some(&next), _) => {
                let case = Attr::dense(Type::vector(&[1], Type::I32), vec![g.draw_scalar(Type::I32).bits()]);
                let switch = OpState::new(OpKind::LlvmSwitch).segments(&[&[flag], &[value], &[argument]]);
                let switch =
                    switch.attr("case_values", case).attr("case_operand_segments", Attr::IntArray(32, [1].into()));
                switch.successor(next).successor(g.pick(later))
            }
        };
        g.at_end(block).build(terminator);
    }
    let function = symbol(OpKind::LlvmFunc).attr("function_type", Attr::signature(&inputs, &[Type::I32]));
    let (_, name) = g.add_symbol(function.region(region), "callee");
    let call = state(OpKind::LlvmCall, &operands, Type::I32).attr("op_bundle_sizes", Attr::IntArray(32, [].into()));
    offer_results(g, call.attr("callee", Attr::symbol(&name)))
}

/// Loads one element of a constant array.
pub(in crate::rules) fn global(g: &mut Generator, _: OpKind) -> Option<()> {
    g.is_on_host().then_some(())?;
    let (element, length) = (g.draw_element(Class::Sized), g.between(1, 4));
    let contents = (0..length).map(|_| g.draw_scalar(element).bits()).collect();
    let ty = Attr::Type(AggregateType::Array(length, element).into());
    let global = symbol(OpKind::LlvmGlobal).attr("global_type", ty.clone()).attr("constant", Attr::Unit);
    let global = global.attr("value", Attr::dense(Type::tensor(&[length], element), contents));
    let global = global.attr("addr_space", Attr::int(0, Type::I32)).region(g.new_region());
    let (_, name) = g.add_symbol(global, "global");
    let address = g.value(state(LlvmValue::AddressOf, &[], Type::POINTER).attr("global_name", Attr::symbol(&name)));
    let indices = Attr::IntArray(32, [0, g.between(0, length - 1)].into());
    let gep = state(LlvmValue::Gep, &[address], Type::POINTER).attr("rawConstantIndices", indices);
    let pointer = g.value(gep.attr("elem_type", ty));
    offer_results(g, state(OpKind::LlvmLoad, &[pointer], element))
}
