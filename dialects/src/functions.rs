//! Makes a `func.func` of each op that has a name, a function type and a body. This needs no description.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpId, OpKind};

use crate::registry::Dialects;

/// A described target has this on a function that the passes changed, since describing may undo the change.
pub(crate) const CHANGED: &str = "loopcheck.changed";

/// The properties of a foreign function that mean what they do in `func.func`.
const SHARED: [&str; 5] = ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];

/// Whether `op` ends a block of `function` without a successor, and has the function's results as its operands.
fn is_return(module: &Module, function: Func, op: OpId) -> bool {
    module.results(op).is_empty()
        && module.regions(op).is_empty()
        && module.successors(op).is_empty()
        && module.types_of(module.operands(op))[..] == function.signature(module).results
}

fn strip(module: &mut Module, op: OpId, kind: OpKind, kept: &[&str]) {
    module.rename_op(op, kind, |name| !kept.contains(&name));
}

/// Also makes a `builtin.module` of each unknown op around a function.
pub(crate) fn replace(module: &mut Module, dialects: &Dialects) {
    for op in module.find_all(module.root(), |op| module.is_foreign_function(op)) {
        let ends: Vec<_> = module.blocks(module.regions(op)[0]).iter().filter_map(|&it| module.last_op(it)).collect();
        for end in ends {
            // An op such as `unreachable` has no operands either, so without a description the name decides.
            let is_named_so = |name: &str| name.ends_with("return") && dialects.of_op(name).is_empty();
            if matches!(module.kind(end), OpKind::Other(name) if is_named_so(&name)) && is_return(module, Func(op), end)
            {
                strip(module, end, OpKind::Return, &[]);
            }
        }
        strip(module, op, OpKind::Func, &SHARED);
        // MLIR wants a declaration to be private, and another dialect need not.
        if Func(op).body(module).is_none() {
            module.set_attr(op, "sym_visibility", loopcheck_ir::Attr::string("private"));
        }
    }
    for function in module.all_defined_functions() {
        for outer in module.ancestors(function.0).collect::<Vec<_>>() {
            let is_plain = module.regions(outer).len() == 1
                && module.blocks(module.regions(outer)[0]).len() == 1
                && module.arguments(module.body(outer)).len()
                    + module.operands(outer).len()
                    + module.results(outer).len()
                    == 0;
            if matches!(module.kind(outer), OpKind::Other(_)) && is_plain {
                strip(module, outer, OpKind::Module, &SHARED[..1]);
            }
        }
    }
}
