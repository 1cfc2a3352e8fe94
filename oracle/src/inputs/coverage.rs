//! The loop bodies and branches of a function and its callees, and which of them some run has entered.

use loopcheck_dialects::is_from_description;
use loopcheck_interp::{Execution, Reach};
use loopcheck_ir::{BlockId, Location, Module, OpId, OpKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a block is to the op that holds it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RegionRole {
    LoopBody,
    Then,
    Else,
    DefaultCase,
    Case,
    /// A block that is not the first of its region.
    LaterBlock,
}

/// A loop body or a branch that no defined input entered, or a loop of the target that never had a second iteration.
#[derive(Clone, Debug)]
pub struct Unreached {
    pub location: Location,
    pub role: RegionRole,
    pub owner: OpKind,
    /// Which op of its kind the owner is in its function, counting from 1 in the order of the text.
    pub ordinal: usize,
    pub function: String,
    /// Whether the body ran, but never twice.
    pub ran_once: bool,
}

/// A block that some input should enter.
#[derive(Clone)]
struct Goal {
    block: BlockId,
    owner: OpId,
    role: RegionRole,
    ordinal: usize,
    function: OpId,
    wanted: Reach,
    /// The furthest that a run got with it and then went on to its end.
    reached: Reach,
    /// Whether any run entered it.
    is_seen: bool,
}

#[derive(Clone)]
pub(crate) struct Coverage<'m> {
    module: &'m Module,
    goals: Vec<Goal>,
}

fn role(kind: OpKind, region: usize, block: usize) -> Option<RegionRole> {
    use OpKind::*;
    Some(match (kind, region) {
        _ if block > 0 => RegionRole::LaterBlock,
        (AffineFor | AffineParallel | ScfFor | ScfParallel | ScfForall, _) | (ScfWhile, 1) => RegionRole::LoopBody,
        (AffineIf | ScfIf, 0) => RegionRole::Then,
        (AffineIf | ScfIf, _) => RegionRole::Else,
        (ScfIndexSwitch, 0) => RegionRole::DefaultCase,
        (ScfIndexSwitch, _) => RegionRole::Case,
        _ => return None,
    })
}

impl<'m> Coverage<'m> {
    pub fn new(module: &'m Module, functions: &[OpId]) -> Self {
        let (mut goals, mut counts) = (Vec::new(), FxHashMap::default());
        let does_nothing = |block| {
            let is_bare_yield = |op| {
                matches!(module.kind(op), OpKind::AffineYield | OpKind::ScfYield) && module.operands(op).is_empty()
            };
            module.first_op(block).is_none_or(is_bare_yield)
        };
        for &function in functions {
            for owner in
                module.find_all(function, |op| !module.regions(op).is_empty() && !is_from_description(module, op))
            {
                let ordinal =
                    *counts.entry((function, module.kind(owner))).and_modify(|count| *count += 1).or_insert(1);
                for (number, &region) in module.regions(owner).iter().enumerate() {
                    for (position, &block) in module.blocks(region).iter().enumerate() {
                        let Some(role) = role(module.kind(owner), number, position) else { continue };
                        let (wanted, reached) = (Reach::Once, Reach::Never);
                        let goal = Goal { block, owner, role, ordinal, function, wanted, reached, is_seen: false };
                        goals.extend(Some(goal).filter(|_| !does_nothing(block)));
                    }
                }
            }
        }
        Self { module, goals }
    }

    /// As [`Self::new`], and each loop must also have a second iteration.
    pub fn with_repeats(module: &'m Module, functions: &[OpId]) -> Self {
        let mut coverage = Self::new(module, functions);
        let loops = coverage.goals.iter_mut().filter(|goal| goal.role == RegionRole::LoopBody);
        loops.for_each(|goal| goal.wanted = Reach::Repeatedly);
        coverage
    }

    /// Returns whether the run entered something that no run had, or finished after getting further than any other.
    pub fn add(&mut self, execution: &Execution) -> bool {
        let mut is_new = false;
        for goal in &mut self.goals {
            let reach = execution.reached.get(goal.block.index()).copied().unwrap_or_default().min(goal.wanted);
            is_new |= reach > Reach::Never && !std::mem::replace(&mut goal.is_seen, true);
            if execution.stop.is_none() && reach > goal.reached {
                (goal.reached, is_new) = (reach, true);
            }
        }
        is_new
    }

    pub fn is_complete(&self) -> bool {
        self.goals.iter().all(|goal| goal.reached == goal.wanted)
    }

    /// Whether loops were entered, but only by runs that did not finish.
    pub fn loops_never_finished(&self) -> bool {
        let loops = || self.goals.iter().filter(|goal| goal.role == RegionRole::LoopBody);
        loops().any(|goal| goal.is_seen) && loops().all(|goal| goal.reached == Reach::Never)
    }

    /// A block inside one that is unreached is not listed as well.
    pub fn unreached(&self) -> Vec<Unreached> {
        let module = self.module;
        let missed = || self.goals.iter().filter(|goal| goal.reached < goal.wanted);
        let blocks: FxHashSet<_> =
            missed().filter(|goal| goal.reached == Reach::Never).map(|goal| goal.block).collect();
        let is_outermost = |goal: &&Goal| {
            let mut around = [goal.owner].into_iter().chain(module.ancestors(goal.owner));
            !around.any(|op| module.parent_block(op).is_some_and(|block| blocks.contains(&block)))
        };
        let describe = |goal: &Goal| {
            // An op can have many cases or blocks, so its own line would not say which is meant.
            let is_one_of_many = matches!(goal.role, RegionRole::Case | RegionRole::LaterBlock);
            let place = module.first_op(goal.block).filter(|_| is_one_of_many).unwrap_or(goal.owner);
            Unreached {
                location: module.location(place),
                role: goal.role,
                owner: module.kind(goal.owner),
                ordinal: goal.ordinal,
                function: module.symbol_name(goal.function).unwrap_or_default().into(),
                ran_once: goal.reached == Reach::Once,
            }
        };
        missed().filter(is_outermost).map(describe).collect()
    }
}
