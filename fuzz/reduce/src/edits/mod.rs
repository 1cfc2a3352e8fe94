//! The ways to make a program simpler. Each file proposes one kind of edit.
//!
//! An edit need not give a valid program, let alone a failing one: the search checks both. It names ops and values by
//! id, and may be applied after other edits, so it first checks that what it names is still there.

mod buffers;
mod cleanup;
mod expose;
mod linalg;
mod maps;
mod numbers;
mod one_output;
mod options;
mod ranges;
mod regions;
pub(crate) mod script;
mod signature;
mod types;
mod values;

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Module, OpId, OpKind, verify};
use rustc_hash::FxBuildHasher;

pub(crate) use self::buffers::has_placement;
use self::cleanup::Unused;
pub(crate) use self::expose::exposing_edits;
pub use self::maps::{MapAttr, Term, slots};
pub(crate) use self::numbers::{is_counting, smaller};
pub(crate) use self::one_output::keep_only;
pub(crate) use self::regions::is_empty_loop;
pub(crate) use self::types::rarity;
pub(crate) use self::values::is_optional;
pub use self::values::{in_reach, whole_number};
use crate::TestCase;
use crate::flaws::Flaws;

/// Edits of an earlier stage remove more, so they are tried first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Stage {
    Symbols,
    Statements,
    Values,
    Expressions,
    Numbers,
    Inputs,
}

type Change = dyn Fn(&mut TestCase) -> Option<()>;

#[derive(Clone)]
pub struct Edit {
    /// Identifies the edit from one round to the next, so that one which failed is not tried again.
    pub(crate) key: u64,
    change: Rc<Change>,
    /// Whether the ops that the edit leaves without uses are erased too.
    erases_unused: bool,
    /// Whether the edit is meant to make the failure easier to see, and not the program simpler.
    pub(crate) exposes: bool,
}

impl Edit {
    /// The edited program without what the edit left unused. `None` if the edit does not apply, or the result is
    /// invalid or less ordinary.
    pub fn apply(&self, to: &TestCase) -> Option<TestCase> {
        let (mut edited, unused) = (to.clone(), Unused::in_program(to));
        (self.change)(&mut edited)?;
        self.erases_unused.then(|| cleanup::sweep(&mut edited, &unused));
        (verify(&edited.module).is_ok() && !Flaws::of(&edited).exceed(&Flaws::of(to))).then_some(edited)
    }
}

#[derive(Default)]
struct Edits(Vec<Edit>);

impl Edits {
    fn add(&mut self, key: impl Hash, change: impl Fn(&mut TestCase) -> Option<()> + 'static) {
        self.0.push(Edit {
            key: FxBuildHasher.hash_one(key),
            change: Rc::new(change),
            erases_unused: true,
            exposes: false,
        });
    }

    /// Adds an edit that applies for as long as `op` is in the program.
    fn on(&mut self, op: OpId, key: impl Hash, change: impl Fn(&mut TestCase) -> Option<()> + 'static) {
        self.add((op, key), move |case| is_live(&case.module, op).then(|| change(case))?);
    }
}

fn is_live(module: &Module, op: OpId) -> bool {
    module.ancestors(op).last() == Some(module.root())
}

impl Stage {
    pub const ALL: [Self; 6] =
        [Self::Symbols, Self::Statements, Self::Values, Self::Expressions, Self::Numbers, Self::Inputs];

    pub fn edits(self, case: &TestCase) -> Vec<Edit> {
        let (module, mut edits) = (&case.module, Edits::default());
        // A named linalg op means what its name says, so another payload would make it differ from itself.
        let is_implied = |op| module.parent_op(op).is_some_and(|it| matches!(module.kind(it), OpKind::LinalgNamed(_)));
        // The regions of a declared reduction must agree with each other.
        let is_declared = |op| module.ancestors(op).any(|it| module.kind(it) == OpKind::OmpDeclareReduction);
        let ops: Vec<_> = program_ops(module).into_iter().filter(|&op| !is_implied(op) && !is_declared(op)).collect();
        let each = |edits: &mut Edits, propose: fn(&Module, OpId, &mut Edits)| {
            ops.iter().for_each(|&op| propose(module, op, edits));
        };
        match self {
            Self::Symbols => ranges::of_symbols(case, &mut edits),
            Self::Statements => {
                edits.add("sweep", |case| {
                    cleanup::sweep(case, &Unused::default());
                    Some(())
                });
                ranges::of_statements(module, &ops, &mut edits);
                each(&mut edits, regions::propose);
                signature::drop_parts(case, &mut edits);
            }
            Self::Values => {
                each(&mut edits, values::replace_results);
                each(&mut edits, values::replace_operands);
                each(&mut edits, values::separate_operands);
                signature::replace_arguments(case, &mut edits);
                each(&mut edits, regions::merge);
            }
            Self::Expressions => {
                each(&mut edits, maps::simplify);
                buffers::simplify(case, &ops, &mut edits);
                each(&mut edits, values::simplify_op);
                each(&mut edits, linalg::simplify);
                // A pass may fail on a value whether or not anything uses it.
                let swept = edits.0.len();
                each(&mut edits, ranges::last_users);
                edits.0[swept..].iter_mut().for_each(|edit| edit.erases_unused = false);
            }
            Self::Numbers => {
                types::simplify(module, &ops, &mut edits);
                script::simplify(module, &mut edits);
                linalg::shrink(case, &ops, &mut edits);
                each(&mut edits, regions::fill_empty_loop);
                each(&mut edits, numbers::in_attributes);
                each(&mut edits, maps::shrink_constants);
                numbers::in_scalar_inputs(case, &mut edits);
                buffers::shrink(case, &ops, &mut edits);
            }
            Self::Inputs => {
                options::simplify(case, &mut edits);
                numbers::in_array_inputs(case, &mut edits);
            }
        }
        edits.0
    }
}
