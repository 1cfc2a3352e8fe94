//! Finds the argument that a result of the source can be, if a pass has dropped that result.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{DYNAMIC, Module, OpKind, Type, ValueDef, ValueId};

/// A position among the arguments, and why it is that one.
#[derive(Clone, Copy)]
pub(super) enum Equivalent {
    /// Every return gives this memref argument.
    Itself(usize),
    /// No other argument has a type that fits.
    OnlyCandidate(usize),
    /// Every return gives a tensor that was made by updating this argument.
    Destination(usize),
}

/// The operand whose buffer `value` is, or becomes if bufferization works in place.
fn predecessor(module: &Module, value: ValueId) -> Option<ValueId> {
    use OpKind::*;
    let ValueDef::Result(op, number) = module.def(value) else { return None };
    let (operands, is_tensor) = (module.operands(op), module.type_of(value).as_tensor().is_some());
    match module.kind(op) {
        MemRefCast | TensorCast => operands.first().copied(),
        _ if !is_tensor => None,
        TensorInsert | TensorInsertSlice | VectorTransferWrite | BufferizationMaterializeInDestination => {
            operands.get(1).copied()
        }
        LinalgPack | LinalgUnpack => operands.get(1).copied(),
        // These take one operand for each result, after all others.
        ScfFor | AffineFor | ScfForall | LinalgGeneric | LinalgNamed(_) | LinalgMap | LinalgReduce
        | LinalgTranspose | LinalgBroadcast | LinalgSoftmax => {
            operands.get(operands.len().checked_sub(module.results(op).len())? + number as usize).copied()
        }
        _ => None,
    }
}

fn may_be_cast(first: Type, second: Type) -> bool {
    let fits = |(&first, &second): (&i64, &i64)| first == second || first == DYNAMIC || second == DYNAMIC;
    let shapes = first.shape().zip(second.shape());
    is_buffer(first)
        && first.element() == second.element()
        && shapes.is_none_or(|(first, second)| first.len() == second.len() && first.iter().zip(second).all(fits))
}

fn is_buffer(ty: Type) -> bool {
    ty.as_memref().is_some() || ty.as_tensor().is_some()
}

pub(super) fn equivalent_argument(module: &Module, function: Func, result: usize) -> Option<Equivalent> {
    let (signature, parameters) = (function.signature(module), module.arguments(function.body(module)?));
    let ty = Some(signature.results[result]).filter(|&it| is_buffer(it))?;
    let returns = module.find_all(function.0, |op| module.kind(op) == OpKind::Return);
    // A block that is never reached may define a value by itself, so the chain is bounded.
    let origin = |value| std::iter::successors(Some(value), |&it| predecessor(module, it)).take(1 << 16).last();
    let mut origins = returns.iter().map(|&op| origin(*module.operands(op).get(result)?));
    let common = origins.next().flatten().filter(|&first| origins.all(|it| it == Some(first)));
    let traced = parameters.iter().position(|&it| Some(it) == common);
    let candidates: Vec<_> = (0..parameters.len()).filter(|&it| may_be_cast(signature.inputs[it], ty)).collect();
    match (traced, &candidates[..]) {
        (Some(position), _) if ty.as_memref().is_some() => Some(Equivalent::Itself(position)),
        (_, &[only]) => Some(Equivalent::OnlyCandidate(only)),
        _ => traced.map(Equivalent::Destination),
    }
}
