//! Helpers that treat a module as one test program: its functions and globals, without any transform script.

use rustc_hash::FxHashSet;

use crate::lowered_kernels::lowered_module;
use crate::{Attr, Mapping, Module, OpId, Point, PrintOptions, SymbolTable, print_op};

/// Whether `op` is, or holds, a transform-dialect script.
pub fn is_script(module: &Module, op: OpId) -> bool {
    module.kind(op).name().starts_with("transform.")
        || op != module.root() && module.attr(op, "transform.with_named_sequence").is_some()
}

/// Visits each op outside the transform scripts, outer ones first. The root is not visited.
pub fn walk_program(module: &Module, visit: &mut impl FnMut(OpId)) {
    module.ops(module.top()).filter(|&op| !is_script(module, op)).for_each(|op| module.walk(op, visit));
}

pub fn program_ops(module: &Module) -> Vec<OpId> {
    let mut ops = Vec::new();
    walk_program(module, &mut |op| ops.push(op));
    ops
}

/// The size of a program as reports give it: its ops without functions, globals and terminators.
pub fn count_ops(module: &Module) -> u64 {
    let (top, mut size) = (Some(module.top()), 0);
    walk_program(module, &mut |op| {
        size += u64::from(!module.kind(op).is_terminator() && module.parent_block(op) != top)
    });
    size
}

/// Prints the top-level ops with no module around them, so that several such texts can be concatenated.
pub fn print_top_level(module: &Module, options: &PrintOptions) -> String {
    module.ops(module.top()).map(|op| print_op(module, op, options)).collect()
}

/// Renames top-level symbols, and the references to them.
pub fn rename_symbols(module: &mut Module, new_name: impl Fn(&str) -> Option<String>) {
    let reference = |attr: &Attr| {
        let (outermost, inner) = attr.as_symbol()?.split_first()?;
        Some(Attr::Symbol([new_name(outermost)?.into()].into_iter().chain(inner.iter().cloned()).collect()))
    };
    for op in program_ops(module) {
        let is_top = module.parent_block(op) == Some(module.top());
        for attr in module.attrs(op).to_vec() {
            let renamed = match &attr.value {
                Attr::String(name) if is_top && attr.name == "sym_name" => new_name(name).map(|it| Attr::string(&it)),
                Attr::Array(items) if items.iter().any(|item| reference(item).is_some()) => {
                    Some(Attr::array(items.iter().map(|item| reference(item).unwrap_or_else(|| item.clone()))))
                }
                other => reference(other),
            };
            renamed.into_iter().for_each(|value| module.set_attr(op, attr.name, value));
        }
    }
}

/// Copies a function, and every symbol that it refers to directly or indirectly, into a new module.
pub fn extract_function(from: &Module, function: &str) -> Module {
    extract_function_with(from, &SymbolTable::new(from), function)
}

/// As [`extract_function`], for taking many functions out of one module.
pub fn extract_function_with(from: &Module, symbols: &SymbolTable, function: &str) -> Module {
    let mut module = Module::new();
    let mut wanted = Vec::from_iter(symbols.get(from.root(), function));
    let (mut seen, mut next) = (FxHashSet::from_iter(wanted.iter().copied()), 0);
    while let Some(&op) = wanted.get(next) {
        from.walk(op, &mut |user| {
            let values =
                from.attrs(user).iter().flat_map(|it| it.value.as_array().unwrap_or(std::slice::from_ref(&it.value)));
            for named in values.filter_map(Attr::as_symbol).filter_map(|path| symbols.get(from.root(), &path[0])) {
                wanted.extend(seen.insert(named).then_some(named));
            }
        });
        // No symbol refers to the SPIR-V that stands beside a `gpu.module`.
        for op in std::iter::once(op).chain(lowered_module(from, op).filter(|&it| !from.contains(op, it))) {
            module.import_op(from, op, Point::End(module.top()), &mut Mapping::default());
        }
        next += 1;
    }
    module
}

/// `name`, with a number after it if the module has a top-level symbol of that name already.
pub fn unused_symbol(module: &Module, name: &str) -> String {
    let symbols = SymbolTable::new(module);
    let mut names = std::iter::once(name.to_owned()).chain((1u64..).map(|number| format!("{name}_{number}")));
    names.find(|name| symbols.get(module.root(), name).is_none()).expect("there is no last number")
}
