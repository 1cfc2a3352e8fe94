//! The ways to make a program simpler. Each file proposes one kind of edit.
//!
//! An edit need not give a valid program, let alone a failing one: the search checks both. It names ops and values by
//! id, and may be applied after other edits, so it first checks that what it names is still there.

mod buffers;
mod cleanup;
mod maps;
mod mutations;
mod numbers;
mod ranges;
mod regions;
mod signature;
mod values;

use std::hash::{BuildHasher, Hash};

use loopcheck_ir::{Module, OpId, verify};
use rustc_hash::FxBuildHasher;

use self::cleanup::Unused;
pub(crate) use self::mutations::mutate;
pub(super) use self::numbers::{is_counting, smaller};
pub(super) use self::values::is_optional;
use crate::specimen::{Specimen, program_ops};

/// Edits of an earlier stage remove more, so they are tried first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Stage {
    Symbols,
    Statements,
    Values,
    Expressions,
    Numbers,
    Inputs,
}

type Change = dyn Fn(&mut Specimen) -> Option<()>;

pub(super) struct Edit {
    /// The same for as long as the edit means the same.
    pub key: u64,
    change: Box<Change>,
    /// Whether what it leaves unused goes too.
    sweeps: bool,
}

impl Edit {
    /// The edited program without what the edit left unused. `None` if the edit does not apply or the result is invalid.
    pub fn apply(&self, to: &Specimen) -> Option<Specimen> {
        let (mut edited, unused) = (to.clone(), Unused::in_program(to));
        (self.change)(&mut edited)?;
        self.sweeps.then(|| cleanup::sweep(&mut edited, &unused));
        verify(&edited.module).is_ok().then_some(edited)
    }
}

#[derive(Default)]
pub(super) struct Edits(Vec<Edit>);

impl Edits {
    pub fn add(&mut self, key: impl Hash, change: impl Fn(&mut Specimen) -> Option<()> + 'static) {
        self.0.push(Edit { key: FxBuildHasher.hash_one(key), change: Box::new(change), sweeps: true });
    }

    /// Adds an edit that applies for as long as `op` is in the program.
    fn on(&mut self, op: OpId, key: impl Hash, change: impl Fn(&mut Specimen) -> Option<()> + 'static) {
        self.add((op, key), move |specimen| is_live(&specimen.module, op).then(|| change(specimen))?);
    }
}

fn is_live(module: &Module, op: OpId) -> bool {
    module.ancestors(op).last() == Some(module.root())
}

impl Stage {
    pub const ALL: [Self; 6] =
        [Self::Symbols, Self::Statements, Self::Values, Self::Expressions, Self::Numbers, Self::Inputs];

    pub fn edits(self, specimen: &Specimen) -> Vec<Edit> {
        let (module, mut edits) = (&specimen.module, Edits::default());
        let ops = program_ops(module);
        let each = |edits: &mut Edits, propose: fn(&Module, OpId, &mut Edits)| {
            ops.iter().for_each(|&op| propose(module, op, edits));
        };
        match self {
            Self::Symbols => ranges::of_symbols(specimen, &mut edits),
            Self::Statements => {
                edits.add("sweep", |specimen| {
                    cleanup::sweep(specimen, &Unused::default());
                    Some(())
                });
                ranges::of_statements(module, &ops, &mut edits);
                each(&mut edits, regions::propose);
                signature::drop_parts(specimen, &mut edits);
            }
            Self::Values => {
                each(&mut edits, values::replace_results);
                each(&mut edits, values::replace_operands);
                signature::replace_arguments(specimen, &mut edits);
                each(&mut edits, regions::merge);
            }
            Self::Expressions => {
                each(&mut edits, maps::simplify);
                buffers::simplify(specimen, &ops, &mut edits);
                each(&mut edits, values::simplify_op);
                // A pass may fail on a value whether or not anything uses it.
                let swept = edits.0.len();
                each(&mut edits, ranges::last_users);
                edits.0[swept..].iter_mut().for_each(|edit| edit.sweeps = false);
            }
            Self::Numbers => {
                each(&mut edits, numbers::in_attributes);
                each(&mut edits, maps::shrink_constants);
                numbers::in_scalar_inputs(specimen, &mut edits);
                buffers::shrink(specimen, &ops, &mut edits);
            }
            Self::Inputs => {
                super::passes::simplify_options(specimen, &mut edits);
                numbers::in_array_inputs(specimen, &mut edits);
            }
        }
        edits.0
    }
}
