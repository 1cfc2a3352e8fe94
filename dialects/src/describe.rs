//! Makes the modules that run in the place of a source and its target. Ops that stay keep their ids.

use std::borrow::Cow;

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Attr, Module, OpKind, Type, same_op, verify_each_function};
use rustc_hash::FxHashMap;

use crate::functions::CHANGED;
use crate::interface::{Interface, Reader};
use crate::registry::Dialects;
use crate::spirv::{self, Narrowed};
use crate::types::{Types, is_storage_buffer};
use crate::{functions, ops};

const OTHER_INTERFACE: &str = "loopcheck.other_interface";

/// Whether a function of a described target takes or gives its values in another form than that of the source does.
pub fn has_other_interface(target: &Module, function: Func) -> bool {
    target.attr(function.0, OTHER_INTERFACE).is_some()
}

/// Functions of one name, in modules of their own, are told apart by their order.
type ByName<'m> = FxHashMap<(&'m str, usize), (Func, Interface)>;

struct Source<'m> {
    original: &'m Module,
    functions: ByName<'m>,
}

impl Dialects {
    /// Whether describing may change `module`.
    pub fn apply_to(&self, module: &Module) -> bool {
        let is_foreign = |&ty: &Type| {
            matches!(ty.element(), Type::Opaque(_))
                || is_storage_buffer(ty)
                || ty.as_tensor().is_some_and(|it| it.encoding.is_some())
        };
        let (mut types, mut applies) = (None, module.has_32_bit_index);
        module.walk(module.root(), &mut |op| {
            applies = applies
                || spirv::needs_meaning(module, op)
                || match module.kind(op) {
                    OpKind::Other(name) => {
                        let holds_function = || !module.find_all(op, |it| module.kind(it) == OpKind::Func).is_empty();
                        !self.of_op(&name).is_empty() || module.is_foreign_function(op) || holds_function()
                    }
                    OpKind::Func => {
                        let signature = Func(op).signature(module);
                        let mut foreign = signature.inputs.iter().chain(&signature.results).filter(|it| is_foreign(it));
                        foreign.any(|&ty| types.get_or_insert_with(|| Types::new(self)).of(ty) != ty)
                    }
                    _ => false,
                };
        });
        applies
    }

    fn described<'m>(&self, original: &'m Module, source: Option<&Source>) -> (Module, ByName<'m>, Narrowed) {
        let (mut module, mut types) = (original.clone(), Types::new(self));
        types.replace(original, &mut module);
        functions::replace(&mut module, self);
        let reader = Reader { original, dialects: self, types: &types };
        let (mut by_name, mut arguments, mut counts) =
            (ByName::default(), FxHashMap::default(), FxHashMap::<_, usize>::default());
        let mut emulating = Vec::new();
        for function in original.all_defined_functions() {
            let (name, own) = (function.name(original), reader.interface(&module, function));
            let count = counts.entry(name).or_default();
            let key = (name, std::mem::replace(count, *count + 1));
            let mut interface = &own;
            if let Some((source, (before, theirs))) = source.and_then(|it| Some((it, it.functions.get(&key)?))) {
                if !same_op(source.original, before.0, original, function.0) {
                    module.set_attr(function.0, CHANGED, Attr::Unit);
                }
                if original.kind(function.0).name() == "spirv.func" {
                    let (signature, mut types) = (before.signature(source.original), Types::new(self));
                    let [inputs, results] = [&signature.inputs, &signature.results]
                        .map(|all| Vec::from_iter(all.iter().map(|&it| types.of(it))));
                    spirv::restore_signature(&mut module, function, &inputs, &results);
                }
                let emulation = spirv::emulation(original, function.0, (source.original, before.0));
                emulating.extend(emulation.map(|reason| (function.0, reason)));
                match own.fits_into(theirs) {
                    true => interface = theirs,
                    false => module.set_attr(function.0, OTHER_INTERFACE, Attr::Unit),
                }
            }
            reader.add_arguments(&mut module, function, interface, &mut arguments);
            by_name.insert(key, (function, own));
        }
        ops::replace(&mut module, self, &arguments);
        let narrowed = spirv::replace(&mut module);
        for (function, reason) in emulating {
            module.make_unsupported(function, &reason, original.location(function));
        }
        if verify_each_function(&mut module).is_err() {
            // An error outside all functions leaves nothing to run, and then each unknown op is reported as it is.
            module = original.clone();
            spirv::refuse_kernels(&mut module);
        }
        (module, by_name, narrowed)
    }

    pub fn describe<'m>(&self, module: &'m Module) -> Cow<'m, Module> {
        if self.apply_to(module) { Cow::Owned(self.described(module, None).0) } else { Cow::Borrowed(module) }
    }

    /// `None` if both can run as they are.
    pub fn describe_pair(&self, source: &Module, target: &Module) -> Option<(Module, Module)> {
        (self.apply_to(source) || self.apply_to(target)).then(|| {
            let (mut before, functions, already) = self.described(source, None);
            let (after, _, narrowed) = self.described(target, Some(&Source { original: source, functions }));
            spirv::share_workgroup_allocations(&mut before, target);
            spirv::assume_small_indices(&mut before, &narrowed.without(&already));
            (before, after)
        })
    }
}
