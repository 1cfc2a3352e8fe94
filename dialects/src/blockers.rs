//! Finds the ops and types of a described function that still have no meaning, and guesses their descriptions.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, OpId, OpKind, PURE_OP, Type, UNSUPPORTED_OP};

use crate::registry::Dialects;
use crate::types::wrapped;

/// The description that the form of an op or a type allows. Only its author knows whether that is true.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Guess {
    Identity,
    Region,
    Pure,
    Placeholder,
    Return,
    Call,
    Wrapper,
    Layout,
    /// It has a description, which this op does not fit.
    Misfit,
    None,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Blocker {
    /// That of a type starts with `!`, and that of an attribute with `#`.
    pub name: String,
    pub guess: Guess,
}

fn guess(module: &Module, op: OpId) -> Guess {
    let (operands, results) = (module.types_of(module.operands(op)), module.types_of(module.results(op)));
    let yielded = module
        .entry_block(op, 0)
        .and_then(|body| module.last_op(body))
        .map(|end| module.types_of(module.operands(end)));
    match () {
        _ if module.next_op(op).is_none() => Guess::Return,
        _ if module.attr_or_property(op, "callee").is_some() => Guess::Call,
        _ if yielded.as_ref() == Some(&results) => Guess::Region,
        _ if results.is_empty() || operands.iter().any(|ty| ty.as_memref().is_some()) => {
            if yielded.is_some() {
                Guess::None
            } else {
                Guess::Placeholder
            }
        }
        _ if operands == results && module.unknown_properties(op).is_empty() => Guess::Identity,
        _ => Guess::Pure,
    }
}

fn of_type(ty: Type) -> Option<Blocker> {
    let blocker = |text: &str, guess| Some(Blocker { name: text.split('<').next()?.into(), guess });
    match (ty.element(), ty.as_tensor().and_then(|it| it.encoding.as_ref())) {
        (Type::Opaque(text), _) if wrapped(&text).is_some() => blocker(&text, Guess::Wrapper),
        (Type::Opaque(text), _) if ty.element() != ty => blocker(&text, Guess::None),
        (_, Some(loopcheck_ir::Attr::Opaque(text))) => blocker(text, Guess::Layout),
        _ => None,
    }
    .filter(|it| it.name.starts_with(['!', '#']))
}

/// What stands in the way in `function`, apart from the ops that are events.
pub fn blockers(dialects: &Dialects, module: &Module, function: Func, is_event: impl Fn(&str) -> bool) -> Vec<Blocker> {
    let mut found: Vec<_> = function.signature(module).inputs.iter().filter_map(|&ty| of_type(ty)).collect();
    module.walk(function.0, &mut |op| {
        found.extend(module.results(op).iter().filter_map(|&result| of_type(module.type_of(result))));
        let OpKind::Other(name) = module.kind(op) else { return };
        // The op that ends the region of an unknown op goes with that op.
        let ends_unknown = module.next_op(op).is_none()
            && module.parent_op(op).is_some_and(|it| matches!(module.kind(it), OpKind::Other(_)));
        let is_our_own = [PURE_OP, UNSUPPORTED_OP].contains(&&*name);
        let runs_as_event = is_event(&name) && module.regions(op).is_empty();
        if !(is_our_own || ends_unknown || runs_as_event) {
            let guess = if dialects.of_op(&name).is_empty() { guess(module, op) } else { Guess::Misfit };
            found.push(Blocker { name: name.to_string(), guess });
        }
    });
    found
}
