//! Hides ops from a tool, so that it can neither fold nor convert them, and brings them back in its output.
//!
//! A hidden op is an unregistered one with the same operands and results. Its only attribute says which op it was.

use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Attr, Builder, Module, OpId, OpKind, OpState};

const HIDDEN: &str = "loopcheck.hidden";
const POSITION: &str = "position";

/// The ops of a module that can be hidden, in the order of the text.
pub(super) struct Hiding<'m> {
    module: &'m Module,
    pub ops: Vec<OpId>,
}

/// Verifiers ask for the very kind of a terminator, of a constant, and of the ops in some regions.
pub(super) fn can_hide(module: &Module, op: OpId) -> bool {
    let is_fixed = |parent| {
        matches!(module.kind(parent), OpKind::LinalgNamed(_) | OpKind::VectorMask | OpKind::MemRefGenericAtomicRmw)
    };
    module.regions(op).is_empty()
        && !module.operands(op).is_empty()
        && !module.kind(op).is_terminator()
        && !module.parent_op(op).is_some_and(is_fixed)
}

impl<'m> Hiding<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, ops: program_ops(module).into_iter().filter(|&op| can_hide(module, op)).collect() }
    }

    /// The module in which only the first `visible` of the ops are what they were.
    pub fn showing(&self, visible: usize) -> Module {
        let mut module = self.module.clone();
        for (position, &op) in self.ops.iter().enumerate().skip(visible) {
            module.set_kind(op, OpKind::from_name(HIDDEN));
            self.module.attrs(op).iter().for_each(|attr| module.remove_attr(op, attr.name));
            module.set_attr(op, POSITION, Attr::i64(position as i64));
        }
        module
    }

    /// As [`Self::showing`], and the users of the last visible op cannot see where their operands come from.
    pub fn showing_apart(&self, visible: usize) -> Module {
        let (mut module, op) = (self.showing(visible), self.ops[visible - 1]);
        for &result in self.module.results(op) {
            let identity = OpState::new(OpKind::from_name(HIDDEN)).operands(&[result]).result(module.type_of(result));
            let after = module.after(op);
            let identity = Builder::new(&mut module, after).build(identity);
            module.replace_uses_if(result, module.result(identity), |_, user| user != identity);
        }
        module
    }

    /// Turns the hidden ops in `target` back into what they were.
    pub fn restore(&self, target: &mut Module) {
        for op in target.find_all(target.root(), |op| target.kind(op).name() == HIDDEN) {
            let position = target.attr(op, POSITION).and_then(Attr::as_int);
            let Some(&original) = position.and_then(|position| self.ops.get(position as usize)) else {
                let operands = target.operands(op).to_vec();
                target.replace_op(op, &operands);
                continue;
            };
            target.set_kind(op, self.module.kind(original));
            target.remove_attr(op, POSITION);
            self.module.attrs(original).iter().for_each(|attr| target.set_attr(op, attr.name, attr.value.clone()));
        }
    }
}
