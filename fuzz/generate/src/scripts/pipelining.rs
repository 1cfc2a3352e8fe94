//! Finds the loops whose loads may run early, and gives their ops stages for software pipelining.
//!
//! Upstream's pipeliner checks no dependence through memory, so that is done here, by which buffers a loop touches.

use loopcheck_interp::Argument;
use loopcheck_ir::{Attr, Effects, Module, OpId, OpKind, ValueDef, ValueId};
use rustc_hash::FxHashMap;

use crate::{Choices, Generated};

/// The buffers that an op and the ops in it touch, each by the value that all its views come from.
#[derive(Default)]
pub(super) struct Touched {
    read: Vec<ValueId>,
    written: Vec<ValueId>,
}

/// The argument or allocation that `view` is a view of. `None` if another value may name the same buffer.
fn buffer_of(module: &Module, program: &Generated, view: ValueId) -> Option<ValueId> {
    match module.def(view) {
        ValueDef::Argument(block, _) => {
            let has_alias = program.inputs.iter().flatten().any(|it| matches!(it, Argument::SameBuffer(_)));
            (program.entry.body(module) == Some(block) && !has_alias).then_some(view)
        }
        _ => {
            let op = module.defining_op(view)?;
            let mut buffers = module.operands(op).iter().filter(|&&it| module.type_of(it).as_memref().is_some());
            match (module.kind(op).effects(), buffers.next(), buffers.next()) {
                (Effects::Allocate, ..) => Some(view),
                (Effects::None, Some(&source), None) => buffer_of(module, program, source),
                _ => None,
            }
        }
    }
}

impl Touched {
    /// `None` if the op may have other effects than on buffers that can be told apart.
    pub fn by(module: &Module, program: &Generated, op: OpId) -> Option<Self> {
        let mut touched = Self::default();
        for inner in module.find_all(op, |_| true).into_iter().chain([op]) {
            let list = match module.kind(inner).effects() {
                Effects::Unknown => return None,
                Effects::Read => &mut touched.read,
                Effects::Write | Effects::ReadWrite => &mut touched.written,
                _ => continue,
            };
            for &operand in module.operands(inner).iter().filter(|&&it| module.type_of(it).as_memref().is_some()) {
                list.push(buffer_of(module, program, operand)?);
            }
        }
        Some(touched)
    }

    fn reads_what_is_written_by(&self, other: &Self) -> bool {
        self.read.iter().any(|buffer| other.written.contains(buffer))
    }

    pub fn is_independent_of(&self, other: &Self) -> bool {
        let writes_same = self.written.iter().any(|buffer| other.written.contains(buffer));
        !writes_same && !self.reads_what_is_written_by(other) && !other.reads_what_is_written_by(self)
    }
}

/// Whether `op` is an innermost `scf.for` that loads, only from buffers that it does not write, and that writes no
/// buffer with two ops. Its accesses may then run in any order that their operands allow.
pub(super) fn may_load_early(module: &Module, program: &Generated, op: OpId) -> bool {
    module.kind(op) == OpKind::ScfFor
        && module.ops(module.body(op)).all(|inner| module.regions(inner).is_empty())
        && Touched::by(module, program, op).is_some_and(|it| {
            let writes_twice = (1..it.written.len()).any(|at| it.written[..at].contains(&it.written[at]));
            !it.read.is_empty() && !writes_twice && !it.reads_what_is_written_by(&it)
        })
}

/// Whether folding or the removal of dead code is likely to take `op` away.
fn may_fold(module: &Module, op: OpId) -> bool {
    let (operands, effects) = (module.operands(op), module.kind(op).effects());
    let is_dead = !module.results(op).is_empty() && !module.results(op).iter().any(|&it| module.is_used(it));
    let is_fixed = |&operand: &ValueId| module.constant_attr(operand).is_some();
    let is_special =
        |operand: &ValueId| is_fixed(operand) && module.constant_int(*operand).is_none_or(|it| (-1..=1).contains(&it));
    let is_plain = matches!(module.kind(op), OpKind::IntBinary(_) | OpKind::FloatBinary(_) | OpKind::Cast(_))
        && !operands.iter().all(is_fixed)
        && !operands.iter().any(is_special)
        && !operands[1..].contains(&operands[0]);
    is_dead || effects == Effects::None && !is_plain
}

/// Gives the ops of some loops the attributes from which `--test-scf-pipelining` reads its schedule. The pass folds
/// first, and relies on the schedule having no gaps, so a loop with an op that may fold gets none. Returns whether any
/// loop got one.
pub fn assign_stages(module: &mut Module, program: &Generated, choices: &mut Choices) -> bool {
    let is_simple = |op| module.regions(op).is_empty() && !may_fold(module, op);
    let is_fit = |op| module.kind(op) == OpKind::ScfFor && module.ops(module.body(op)).all(is_simple);
    let loops = module.find_all(program.entry.0, is_fit);
    for &each in &loops {
        let (body, last) = (module.body(each), choices.between(1, 2));
        let moves_loads = may_load_early(module, program, each);
        // What an iteration carries is known only once the one before it has ended.
        let mut stages: FxHashMap<_, _> = module.arguments(body)[1..].iter().map(|&it| (it, last)).collect();
        let ops: Vec<_> = module.ops(body).filter(|&op| !module.kind(op).is_terminator()).collect();
        for (order, op) in ops.into_iter().enumerate() {
            let earliest = module.operands(op).iter().filter_map(|it| stages.get(it)).copied().max().unwrap_or(0);
            let stage = match module.kind(op).effects() {
                Effects::None => last.min(earliest + i64::from(choices.chance(20))),
                Effects::Read if moves_loads => earliest,
                _ => last,
            };
            stages.extend(module.results(op).iter().map(|&result| (result, stage)));
            module.set_attr(op, "__test_pipelining_stage__", Attr::i64(stage));
            module.set_attr(op, "__test_pipelining_op_order__", Attr::i64(order as i64));
        }
        module.set_attr(each, "__test_pipelining_loop__", Attr::Unit);
    }
    !loops.is_empty()
}
