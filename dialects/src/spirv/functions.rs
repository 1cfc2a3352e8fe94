//! Compares a function that has been converted to SPIR-V with its source: the signatures, and the narrow types.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Builder, FloatKind, Module, OpId, OpKind, Type};
use rustc_hash::FxHashSet;

use super::memory::Pointee;
use super::{convert, short_name};

fn is_converted_from(ty: Type, source: Type) -> bool {
    let is_index = source.element() == Type::Index && matches!(ty.element(), Type::Int(32 | 64));
    match source.as_memref() {
        Some(_) => ty == source || Pointee::of(ty).is_some(),
        None => ty == source || is_index && ty.shape() == source.shape(),
    }
}

/// Gives a function that was a `spirv.func` the `inputs` and `results` of its source, if they were only converted. One
/// that has a caller stays as it is, since a pointer cannot be passed.
pub(crate) fn restore_signature(module: &mut Module, function: Func, inputs: &[Type], results: &[Type]) -> Option<()> {
    let (signature, body) = (function.signature(module).clone(), function.body(module)?);
    let fit = |own: &[Type], theirs: &[Type]| {
        own.len() == theirs.len() && own.iter().zip(theirs).all(|(&ty, &source)| is_converted_from(ty, source))
    };
    let callee = Attr::symbol(function.name(module));
    let has_callers =
        !module.find_all(module.root(), |op| module.attr_or_property(op, "callee") == Some(&callee)).is_empty();
    let returns_pointer = signature.results.iter().any(|&ty| Pointee::of(ty).is_some());
    (fit(&signature.inputs, inputs) && fit(&signature.results, results) && !has_callers && !returns_pointer)
        .then_some(())?;
    for (argument, &source) in module.arguments(body).to_vec().into_iter().zip(inputs) {
        let (ty, start) = (module.type_of(argument), module.start_of(body));
        let users: Vec<_> = module.uses(argument).collect();
        let builder = &mut Builder::new(module, start);
        builder.set_type(argument, source);
        let converted = convert(builder, argument, ty);
        let converted = converted.unwrap_or_else(|| builder.cast(OpKind::UnrealizedConversionCast, argument, ty));
        users.iter().for_each(|&(user, position)| builder.set_operand(user, position, converted));
    }
    module.set_attr(function.0, "function_type", Attr::signature(inputs, results));
    Some(())
}

/// Whether the target environment around `op` allows arithmetic on `ty`, which has fewer than 32 bits.
fn has_capability(module: &Module, op: OpId, ty: Type) -> bool {
    let capability = match ty {
        Type::Int(8) => "Int8",
        Type::Int(16) => "Int16",
        Type::Float(FloatKind::F16) => "Float16",
        _ => return false,
    };
    let environment = module.ancestors(op).find_map(|outer| module.attr(outer, "spirv.target_env"));
    matches!(environment, Some(Attr::Opaque(text)) if text.split([' ', ',', '[', ']']).any(|word| word == capability))
}

/// The type of each result in `function` that has from 2 to 31 bits in an element.
fn narrow_results(module: &Module, function: OpId) -> Vec<Type> {
    let ops = module.find_all(function, |op| module.kind(op) != OpKind::UnrealizedConversionCast);
    let types = ops.into_iter().flat_map(|op| module.results(op)).map(|&it| module.type_of(it));
    let elements = types.filter(|ty| ty.as_memref().is_none()).map(Type::element);
    elements.filter(|ty| ty.bit_width().is_some_and(|width| (2..32).contains(&width))).collect()
}

/// Why `function`, which holds SPIR-V, cannot be compared with `before` of `source`. Without a capability for a narrow type,
/// the conversions compute it in 32 bits, and do not promise the same results.
pub(crate) fn emulation(module: &Module, function: OpId, (source, before): (&Module, OpId)) -> Option<String> {
    let (old, new) = (narrow_results(source, before), narrow_results(module, function));
    let count = |types: &[Type], ty: Type| types.iter().filter(|&&it| it == ty).count();
    let holds_spirv = || !module.find_all(function, |op| short_name(module, op).is_some()).is_empty();
    let mut seen = FxHashSet::default();
    let emulated = old
        .iter()
        .copied()
        .filter(|&ty| seen.insert(ty))
        .find(|&ty| count(&new, ty) < count(&old, ty) && !has_capability(module, function, ty))?;
    (module.has_32_bit_index || holds_spirv())
        .then(|| format!("SPIR-V that emulates {emulated} in 32 bits, since its target lacks the capability"))
}
