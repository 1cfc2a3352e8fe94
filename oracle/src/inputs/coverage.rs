//! The loop bodies and branches of a function and its callees, and which of them some run has entered.

use loopcheck_interp::Execution;
use loopcheck_ir::{AffineExpr, Attr, BlockId, Location, Module, OpId, OpKind};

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

/// A loop body or a branch that no defined input entered.
#[derive(Clone, Debug)]
pub struct Unreached {
    pub location: Location,
    pub role: RegionRole,
    pub owner: OpKind,
}

/// A block that some input should enter.
struct Goal {
    block: BlockId,
    owner: OpId,
    role: RegionRole,
    /// Whether a run entered it and then went on to its end.
    is_reached: bool,
    /// Whether any run entered it.
    is_seen: bool,
}

pub(super) struct Coverage<'m> {
    module: &'m Module,
    goals: Vec<Goal>,
    /// The whole numbers that the code mentions. A branch that is hard to reach usually compares with one.
    pub constants: Vec<i64>,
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

fn add_constants(attr: &Attr, constants: &mut Vec<i64>) {
    fn in_expr(expr: &AffineExpr, constants: &mut Vec<i64>) {
        match expr {
            AffineExpr::Const(value) => constants.extend([*value, value.saturating_neg()]),
            AffineExpr::Binary(_, sides) => sides.iter().for_each(|side| in_expr(side, constants)),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => {}
        }
    }
    match attr {
        Attr::Float(bits, kind) => constants.push(kind.to_f64(*bits) as i64),
        Attr::Int(value, _) => constants.push(*value),
        Attr::Map(map) => map.results.iter().for_each(|expr| in_expr(expr, constants)),
        Attr::Set(set) => set.constraints.results.iter().for_each(|expr| in_expr(expr, constants)),
        _ => constants.extend(attr.to_ints().into_iter().flatten().take(64)),
    }
}

impl<'m> Coverage<'m> {
    pub fn new(module: &'m Module, functions: &[OpId]) -> Self {
        let (mut goals, mut constants) = (Vec::new(), Vec::new());
        let does_nothing = |block| {
            let is_bare_yield = |op| {
                matches!(module.kind(op), OpKind::AffineYield | OpKind::ScfYield) && module.operands(op).is_empty()
            };
            module.first_op(block).is_none_or(is_bare_yield)
        };
        for owner in functions.iter().flat_map(|&function| module.find_all(function, |_| true)) {
            module.attrs(owner).iter().for_each(|attr| add_constants(&attr.value, &mut constants));
            for (number, &region) in module.regions(owner).iter().enumerate() {
                for (position, &block) in module.blocks(region).iter().enumerate().filter(|(_, it)| !does_nothing(**it))
                {
                    let role = role(module.kind(owner), number, position);
                    goals.extend(role.map(|role| Goal { block, owner, role, is_reached: false, is_seen: false }));
                }
            }
        }
        // Beyond this, index arithmetic is near enough to overflow that any rewriting of it would be blamed.
        constants.retain(|constant| constant.unsigned_abs() <= 1 << 32);
        constants.sort_unstable();
        constants.dedup();
        Self { module, goals, constants }
    }

    /// Returns whether the run entered something that no run had, and something that no finished run had.
    pub fn add(&mut self, execution: &Execution) -> (bool, bool) {
        let (mut saw, mut reached) = (false, false);
        for goal in self.goals.iter_mut().filter(|goal| execution.reached.get(goal.block.index()) == Some(&true)) {
            saw |= !std::mem::replace(&mut goal.is_seen, true);
            reached |= execution.stop.is_none() && !std::mem::replace(&mut goal.is_reached, true);
        }
        (saw, reached)
    }

    pub fn is_complete(&self) -> bool {
        self.goals.iter().all(|goal| goal.is_reached)
    }

    /// Whether loops were entered, but only by runs that did not finish.
    pub fn loops_never_finished(&self) -> bool {
        let loops = || self.goals.iter().filter(|goal| goal.role == RegionRole::LoopBody);
        loops().any(|goal| goal.is_seen) && !loops().any(|goal| goal.is_reached)
    }

    /// A block inside one that is unreached is not listed as well.
    pub fn unreached(&self) -> Vec<Unreached> {
        let module = self.module;
        let missed = || self.goals.iter().filter(|goal| !goal.is_reached);
        let blocks: rustc_hash::FxHashSet<_> = missed().map(|goal| goal.block).collect();
        let is_outermost = |goal: &&Goal| {
            let mut around = [goal.owner].into_iter().chain(module.ancestors(goal.owner));
            !around.any(|op| module.parent_block(op).is_some_and(|block| blocks.contains(&block)))
        };
        let describe = |goal: &Goal| {
            // An op can have many cases or blocks, so its own line would not say which is meant.
            let is_one_of_many = matches!(goal.role, RegionRole::Case | RegionRole::LaterBlock);
            let place = module.first_op(goal.block).filter(|_| is_one_of_many).unwrap_or(goal.owner);
            Unreached { location: module.location(place), role: goal.role, owner: module.kind(goal.owner) }
        };
        missed().filter(is_outermost).map(describe).collect()
    }
}
