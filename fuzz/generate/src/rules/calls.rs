//! The rule for `func.call`. The callee's statements are drawn as if they stood at the call, and whatever they use from
//! outside then becomes its arguments.

use loopcheck_ir::{Attr, BlockId, Mapping, OpId, OpKind, OpState, ValueId};

use super::shared::offer_all;
use super::{branches, memref};
use crate::builder::Generator;

/// Gives `callee` an argument for each value that it uses and does not define, and returns those values.
fn capture(g: &mut Generator, callee: OpId, body: BlockId) -> Vec<ValueId> {
    let (mut captured, mut replacements) = (Vec::new(), Vec::<(ValueId, ValueId)>::new());
    for op in g.find_all(callee, |_| true) {
        for position in 0..g.operands(op).len() {
            let outer = g.operands(op)[position];
            if g.defined_inside(outer, callee) {
                continue;
            }
            let known = replacements.iter().find(|it| it.0 == outer).map(|it| it.1);
            let inner =
                known.unwrap_or_else(|| match g.defining_op(outer).filter(|_| g.constant_attr(outer).is_some()) {
                    Some(constant) if g.chance(70) => {
                        let start = g.start_of(body);
                        let copy = g.clone_op(constant, start, &mut Mapping::default());
                        g.result(copy)
                    }
                    _ => {
                        captured.push(outer);
                        let ty = g.type_of(outer);
                        g.add_argument(body, ty)
                    }
                });
            replacements.push((outer, inner));
            g.set_operand(op, position, inner);
        }
    }
    captured
}

pub(super) fn call(g: &mut Generator, _: OpKind) -> Option<()> {
    (!g.scope.has_only_scalars).then_some(())?;
    let region = g.region_with(&[]);
    let body = g.blocks(region)[0];
    let mut state = OpState::new(OpKind::Func).region(region);
    if g.chance(85) {
        state = state.attr("sym_visibility", Attr::string("private"));
    }
    let (callee, name) = g.add_symbol(state, "callee");
    let (is_top, passed_on) = (g.scope.is_top, if g.chance(20) { branches::result_models(g) } else { Vec::new() });
    let returned = g.inside(body, |g| {
        g.scope.is_top = is_top && g.chance(50);
        (0..g.pick(&[1, 1, 2, 3])).for_each(|_| g.statement());
        if g.first_op(body).is_none() {
            memref::store(g, OpKind::AffineStore);
        }
        g.end_function(&passed_on);
        g.last_op(body).map(|op| g.operands(op).to_vec())
    })?;
    let mut operands = capture(g, callee, body);
    if g.wants(|odds| odds.unused_result) {
        let (element, unused) = (g.element, g.scalar(g.element));
        g.add_argument(body, element);
        operands.push(unused);
    }
    let (arguments, results) = (g.types_of(&operands), g.types_of(&returned));
    g.set_attr(callee, "function_type", Attr::signature(&arguments, &results));
    for _ in 0..if g.chance(12) && !g.is_parallel() { 2 } else { 1 } {
        let call = g.call(&name, &operands, &results);
        branches::join(g, g.results(call).to_vec(), std::slice::from_ref(&returned));
        offer_all(g, call);
    }
    Some(())
}
