//! Replaces the `spirv` ops that upstream's conversions emit by ops that the interpreter runs.
//!
//! Each op gets one of the behaviours that the SPIR-V specification allows, with IEEE 754 floats. So a difference from the
//! source is one that some right driver would show. An op that is not known here stays, and a run that reaches it is
//! unsupported. A kernel's `spirv.module` is left as it is, and its meaning becomes the body of the `gpu.func`.

mod composites;
mod control;
mod functions;
mod groups;
mod index_width;
mod kernels;
mod memory;
mod scalars;

use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::lowered_kernels::holds_kernels;
use loopcheck_ir::{Attr, Builder, Module, OpId, OpKind, Type, ValueId, is_well_formed};

pub(crate) use self::functions::{emulation, restore_signature};
pub use self::index_width::assumes_small_indices;
pub(crate) use self::index_width::{Narrowed, assume_small_indices};
pub(crate) use self::kernels::{refuse_kernels, share_workgroup_allocations};
use crate::functions::CHANGED;
use crate::ops::built;

const PREFIX: &str = "spirv.";

fn short_name(module: &Module, op: OpId) -> Option<&'static str> {
    module.kind(op).name().strip_prefix(PREFIX)
}

/// Whether `op` is a `spirv` op that the interpreter does not run as it stands.
pub(crate) fn needs_meaning(module: &Module, op: OpId) -> bool {
    let is_cast = |op: OpId| module.kind(op) == OpKind::UnrealizedConversionCast;
    let has_cast = || {
        let users = module.results(op).iter().flat_map(|&it| module.uses(it)).map(|(user, _)| user);
        module.operands(op).iter().filter_map(|&it| module.defining_op(it)).chain(users).any(is_cast)
    };
    match module.kind(op) {
        OpKind::Other(name) => name.starts_with(PREFIX),
        OpKind::SpirvBinary(_) => !module.attrs(op).is_empty() || has_cast(),
        OpKind::SpirvConstant | OpKind::SpirvCompositeExtract => has_cast(),
        _ => false,
    }
}

/// The word in an attribute such as `#spirv.scope<Workgroup>`.
fn keyword<'m>(module: &'m Module, op: OpId, name: &str) -> Option<&'m str> {
    let Attr::Opaque(text) = module.attr_or_property(op, name)? else { return None };
    text.strip_suffix('>')?.rsplit(['<', ' ']).next()
}

/// `value` as a value of type `ty`, if the two differ only as `index` and an integer do, or as a vector of one element and
/// a scalar do.
fn convert(builder: &mut Builder, value: ValueId, ty: Type) -> Option<ValueId> {
    let from = builder.type_of(value);
    let is_single =
        |ty: Type| ty.as_vector().is_some() && ty.shape().is_some_and(|shape| shape.iter().all(|&it| it == 1));
    let is_index_pair = |a: Type, b: Type| a == Type::Index && matches!(b, Type::Int(32 | 64));
    if from == ty {
        Some(value)
    } else if is_single(from) && ty.is_scalar() {
        let element = composites::extract(builder, value, &vec![0; from.rank()?]);
        convert(builder, element, ty)
    } else if from.is_scalar() && is_single(ty) {
        let element = convert(builder, value, ty.element())?;
        Some(builder.cast(OpKind::VectorBroadcast, element, ty))
    } else if from.with_element(ty.element()) == ty && from.as_memref().is_none() {
        let (old, new) = (from.element(), ty.element());
        (is_index_pair(old, new) || is_index_pair(new, old)).then(|| builder.cast(Cast::IndexCast, value, ty))
    } else {
        None
    }
}

/// One attempt to build the meaning of an op just before it.
struct Rewrite<'a> {
    builder: Builder<'a>,
    op: OpId,
    /// The op's name without `spirv.`.
    name: &'static str,
    operands: Vec<ValueId>,
    /// The type of its first result.
    ty: Option<Type>,
}

impl Rewrite<'_> {
    fn results(&mut self) -> Option<Vec<ValueId>> {
        match self.name {
            "Load" | "Store" | "Variable" => self.memory_op(),
            name if name.contains("Atomic") => self.atomic().map(|it| vec![it]),
            "mlir.addressof" => self.unshared_global().map(|it| vec![it]),
            "ControlBarrier" => self.barrier().map(|()| Vec::new()),
            name if name.starts_with("Group") => self.group_op().map(|it| vec![it]),
            _ => self.composite_op().or_else(|| self.scalar_op()).map(|it| vec![it]),
        }
    }
}

/// Replaces `op` by what `build` gives, if that is well-formed. Otherwise `op` stays.
fn try_replace(module: &mut Module, op: OpId, build: impl FnOnce(&mut Module) -> Option<Vec<ValueId>>) {
    let before = module.previous_op(op);
    let results = build(module).filter(|results| {
        module.types_of(results) == module.types_of(module.results(op))
            && built(module, before, op).into_iter().all(|it| is_well_formed(module, it))
    });
    match results {
        Some(results) => module.replace_op(op, &results),
        None => built(module, before, op).into_iter().for_each(|it| module.erase(it)),
    }
}

/// Replaces the `spirv` ops in `function`, and the casts to their types. Returns whether an `index` is held in 32 bits.
fn replace_in(module: &mut Module, function: OpId) -> bool {
    let is_spirv = |module: &Module, op| short_name(module, op).is_some();
    for op in module.find_all(function, |op| is_spirv(module, op)) {
        if control::replace(module, op) {
            continue;
        }
        let (name, operands) = (short_name(module, op).unwrap_or_default(), module.operands(op).to_vec());
        let ty = module.results(op).first().map(|&it| module.type_of(it));
        try_replace(module, op, |module| {
            Rewrite { builder: Builder::before(module, op), op, name, operands, ty }.results()
        });
    }
    let mut has_narrow_index = false;
    for op in module.find_all(function, |op| module.kind(op) == OpKind::UnrealizedConversionCast) {
        let (&[operand], &[result]) = (module.operands(op), module.results(op)) else { continue };
        let (from, to) = (module.type_of(operand), module.type_of(result));
        has_narrow_index |= [[from, to], [to, from]].iter().any(|it| it.map(Type::element) == [Type::Index, Type::I32]);
        has_narrow_index |= memory::holds_narrow_indices(from, to);
        try_replace(module, op, |module| {
            let builder = &mut Builder::before(module, op);
            convert(builder, operand, to).or_else(|| memory::as_memref(builder, operand, to)).map(|it| vec![it])
        });
    }
    // Pointers and structs were read where they are used, so the ops that made them have no users now.
    let makes_no_value = |module: &Module, op| {
        let name = short_name(module, op).unwrap_or_default();
        matches!(module.kind(op), OpKind::UnrealizedConversionCast | OpKind::VectorFromElements)
            || matches!(name, "AccessChain" | "InBoundsAccessChain" | "Bitcast" | "mlir.addressof")
            || composites::PAIRS.contains(&name)
    };
    for op in module.find_all(function, |op| makes_no_value(module, op)).into_iter().rev() {
        if !module.results(op).iter().any(|&it| module.is_used(it)) {
            module.erase(op);
        }
    }
    has_narrow_index
}

/// Gives every `spirv` op of `module` its meaning. Returns the functions in which an `index` is held in 32 bits.
pub(crate) fn replace(module: &mut Module) -> Narrowed {
    let mut narrowed = Narrowed::default();
    let is_function = |op| matches!(module.kind(op), OpKind::Func | OpKind::GpuFunc);
    for function in module.find_all(module.root(), is_function) {
        if module.ancestors(function).any(|outer| holds_kernels(module, outer)) {
            continue;
        }
        let lowered = kernels::take_lowered_body(module, function);
        let is_converted = module.has_32_bit_index && module.attr(function, CHANGED).is_some();
        let is_narrow = is_converted || lowered == Some(kernels::IndexWidth::Narrow);
        let has_spirv =
            is_converted || lowered.is_some() || !module.find_all(function, |op| needs_meaning(module, op)).is_empty();
        if has_spirv && replace_in(module, function) | is_narrow {
            narrowed.add(module, function);
        }
    }
    narrowed
}
