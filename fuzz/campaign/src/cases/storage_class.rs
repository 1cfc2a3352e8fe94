//! Puts the buffers of a program where upstream's conversions to SPIR-V accept them.
//!
//! A storage buffer needs an extension, which only an attribute of the module can allow, and the programs of a batch share
//! their module. Workgroup memory needs none, and also has atomics.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Attr, MemRefType, Module, Type};

fn in_workgroup(ty: Type) -> Type {
    let space = Some(Attr::Opaque("#spirv.storage_class<Workgroup>".into()));
    ty.as_memref().map_or(ty, |memref| MemRefType { space, ..memref.clone() }.shaped(ty.shape()))
}

pub(super) fn move_to_workgroup(module: &mut Module) {
    for op in program_ops(module) {
        let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
        let values =
            Vec::from_iter(blocks.flat_map(|&block| module.arguments(block)).chain(module.results(op)).copied());
        values.into_iter().for_each(|value| module.set_type(value, in_workgroup(module.type_of(value))));
        if let Some(signature) = Func::of(module, op).map(|it| it.signature(module)) {
            let [inputs, results] = [&signature.inputs, &signature.results]
                .map(|types| Vec::from_iter(types.iter().copied().map(in_workgroup)));
            module.set_attr(op, "function_type", Attr::signature(&inputs, &results));
        }
        if let Some(ty) = module.attr(op, "type").and_then(Attr::as_type) {
            module.set_attr(op, "type", Attr::Type(in_workgroup(ty)));
        }
    }
}
