//! Checks what the attributes of a function promise about its calls: the size of the launch, and `llvm.noalias`.

use loopcheck_ir::{Attr, Module, OpId};

use crate::Unspecified;
use crate::code::RegClass;
use crate::fault::{Fallible, require};
use crate::machine::Machine;
use crate::memory::Memory;

/// A `gpu.func` has these as properties, and any function may have them with the dialect's prefix.
const GRID_SIZE: [&str; 2] = ["known_grid_size", "gpu.known_grid_size"];
const BLOCK_SIZE: [&str; 2] = ["known_block_size", "gpu.known_block_size"];

/// The positions of the arguments that have `llvm.noalias`.
fn unaliased(module: &Module, function: OpId) -> impl Iterator<Item = usize> {
    let is_marked = |attrs: &Attr| matches!(attrs, Attr::Dict(all) if all.iter().any(|it| it.name == "llvm.noalias"));
    let dictionaries = module.attr(function, "arg_attrs").and_then(Attr::as_array).unwrap_or(&[]);
    (0..dictionaries.len()).filter(move |&position| is_marked(&dictionaries[position]))
}

pub(crate) fn has_promises(module: &Module, function: OpId) -> bool {
    module.attr(function, GRID_SIZE[1]).or(module.attr(function, BLOCK_SIZE[1])).is_some()
        || unaliased(module, function).next().is_some()
}

impl<M: Memory> Machine<'_, M> {
    pub fn require_known_sizes(&self, function: OpId, grid: [i64; 3], block: [i64; 3]) -> Fallible {
        for (names, size) in [(GRID_SIZE, grid), (BLOCK_SIZE, block)] {
            let fits = names.iter().map(|name| self.ints(function, name)).all(|it| it.is_empty() || it == size);
            require(fits, "the launch size differs from the kernel's known size")?;
        }
        Ok(())
    }

    pub fn check_promises(&mut self, function: OpId) -> Fallible {
        let module = self.module;
        if let Some(item) = self.work_item {
            self.require_known_sizes(function, item.grid_size, item.block_size)?;
        }
        let arguments = module.arguments(module.body(function));
        let is_memref = |position: &usize| RegClass::of(module.type_of(arguments[*position])) == RegClass::View;
        for marked in unaliased(module, function).filter(is_memref) {
            for other in (0..arguments.len()).filter(|&other| other != marked).filter(is_memref) {
                let (marked, other) = (self.view(arguments[marked]), self.view(arguments[other]));
                // The overlap is UB only if one of the two is written, and that is not tracked.
                if marked.buffer == other.buffer && self.overlap(&marked, &other)? {
                    self.note_unspecified(Unspecified::AliasedArgument);
                }
            }
        }
        Ok(())
    }
}
