//! The loop bodies and branches of a function and its callees, and which of them some run has entered.

use loopcheck_interp::Execution;
use loopcheck_ir::{AffineExpr, Attr, BlockId, Location, Module, OpId, OpKind};

/// A loop body or a branch that no defined input entered.
#[derive(Clone, Debug)]
pub struct Unreached {
    pub location: Location,
    /// Reads `the else branch of scf.if`.
    pub what: String,
}

struct Goal {
    block: BlockId,
    owner: OpId,
    role: &'static str,
    /// By a run that went on to its end.
    is_reached: bool,
    /// By any run.
    is_seen: bool,
}

const BODY: &str = "the body";

pub(super) struct Coverage<'m> {
    module: &'m Module,
    goals: Vec<Goal>,
    /// The whole numbers that the code mentions. A branch that is hard to reach usually compares with one.
    pub constants: Vec<i64>,
}

fn role(kind: OpKind, region: usize, block: usize) -> Option<&'static str> {
    use OpKind::*;
    Some(match (kind, region) {
        _ if block > 0 => "a block",
        (AffineFor | AffineParallel | ScfFor | ScfParallel | ScfForall, _) | (ScfWhile, 1) => BODY,
        (AffineIf | ScfIf, 0) => "the then branch",
        (AffineIf | ScfIf, _) => "the else branch",
        (ScfIndexSwitch, 0) => "the default case",
        (ScfIndexSwitch, _) => "a case",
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
        let loops = || self.goals.iter().filter(|goal| goal.role == BODY);
        loops().any(|goal| goal.is_seen) && !loops().any(|goal| goal.is_reached)
    }

    /// What lies inside something unreached is left out.
    pub fn unreached(&self) -> Vec<Unreached> {
        let module = self.module;
        let missed = || self.goals.iter().filter(|goal| !goal.is_reached);
        let blocks: rustc_hash::FxHashSet<_> = missed().map(|goal| goal.block).collect();
        let is_outermost = |goal: &&Goal| {
            let mut around = [goal.owner].into_iter().chain(module.ancestors(goal.owner));
            !around.any(|op| module.parent_block(op).is_some_and(|block| blocks.contains(&block)))
        };
        let describe = |goal: &Goal| {
            let place = if goal.role.starts_with("a ") { module.first_op(goal.block) } else { None };
            let what = format!("{} of {}", goal.role, module.kind(goal.owner).name());
            Unreached { location: module.location(place.unwrap_or(goal.owner)), what }
        };
        missed().filter(is_outermost).map(describe).collect()
    }
}
