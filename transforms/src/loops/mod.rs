//! Finds `affine.for` loops and bands, and answers structural questions about them. Memory is not considered here.

mod edit;

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{BlockId, Effects, Module, OpId, OpKind, ValueId};
use smallvec::SmallVec;

pub(crate) use self::edit::{
    Uses, build_if, erase_unused, guard, guard_loop, move_into, promote_if_single, substitute, wrap_body, yield_results,
};
use crate::refusal::{Refusal, Site};

pub(crate) type Values = SmallVec<[ValueId; 4]>;

/// Perfectly nested loops, outermost first.
pub type Band = SmallVec<[AffineFor; 4]>;

/// Returns the ops directly in the regions of `op`.
pub(crate) fn children(module: &Module, op: OpId) -> impl Iterator<Item = OpId> + '_ {
    module.regions(op).iter().flat_map(|&region| module.blocks(region)).flat_map(|&block| module.ops(block))
}

/// Returns every `affine.for` in `op`, outer ones first.
pub fn all(module: &Module, op: OpId) -> Vec<AffineFor> {
    module.find_all(op, |inner| module.kind(inner) == OpKind::AffineFor).into_iter().map(AffineFor).collect()
}

/// Returns the loops in `op` that are not nested in another loop in `op`.
pub fn outermost(module: &Module, op: OpId) -> Vec<AffineFor> {
    let mut found = Vec::new();
    for child in children(module, op) {
        match AffineFor::of(module, child) {
            Some(target) => found.push(target),
            None => found.extend(outermost(module, child)),
        }
    }
    found
}

/// Returns the loops in `op` that contain no other loop.
pub fn innermost(module: &Module, op: OpId) -> Vec<AffineFor> {
    let loops = all(module, op);
    let holds_next =
        |position: usize| loops.get(position + 1).is_some_and(|next| module.contains(loops[position].0, next.0));
    (0..loops.len()).filter(|&position| !holds_next(position)).map(|position| loops[position]).collect()
}

/// Returns the longest perfect nest that starts at `root`. Any `iter_args` must pass unchanged from each loop to the
/// next.
pub fn band(module: &Module, root: AffineFor) -> Band {
    let next = |outer: &AffineFor| {
        let inner = AffineFor::of(module, module.first_op(module.body(outer.0))?)?;
        let end = terminator(module, *outer);
        let passes_through = inner.inits(module) == outer.iter_args(module)
            && module.operands(end) == module.results(inner.0)
            && outer.iter_args(module).iter().all(|&argument| module.uses(argument).count() == 1);
        (module.next_op(inner.0) == Some(end) && passes_through).then_some(inner)
    };
    std::iter::successors(Some(root), next).collect()
}

/// Returns the first `depth` of `loops`, or refuses if they are not perfectly nested.
pub(crate) fn leading<'b>(module: &Module, loops: &'b [AffineFor], depth: usize) -> Result<&'b [AffineFor], Refusal> {
    let perfect = loops.first().map(|&root| band(module, root)).unwrap_or_default();
    let found = perfect.iter().zip(loops).take_while(|(a, b)| a == b).count();
    match depth {
        0 => Err(Refusal::NothingToDo),
        needed if needed > found => Err(Refusal::TooShallow { needed, found }),
        _ => Ok(&loops[..depth]),
    }
}

pub(crate) fn terminator(module: &Module, target: AffineFor) -> OpId {
    module.last_op(module.body(target.0)).expect("a loop ends in a yield")
}

/// The ops of a block without its terminator.
pub(crate) fn statements(module: &Module, block: BlockId) -> Vec<OpId> {
    module.ops(block).filter(|&op| module.next_op(op).is_some()).collect()
}

pub(crate) fn bound_operands(module: &Module, target: AffineFor) -> &[ValueId] {
    let operands = module.operands(target.0);
    &operands[..operands.len() - module.results(target.0).len()]
}

/// Refuses if a bound of one of `loops` uses a value that is defined inside the first.
pub(crate) fn require_rectangular(module: &Module, loops: &[AffineFor]) -> Result<(), Refusal> {
    let varies = |inner: &&AffineFor| {
        bound_operands(module, **inner).iter().any(|&value| module.defined_inside(value, loops[0].0))
    };
    loops.iter().skip(1).find(varies).map_or(Ok(()), |inner| Err(Refusal::VaryingBound(Site::new(module, inner.0))))
}

/// The most ops that a transform may create from one loop.
const GROWTH_LIMIT: i64 = 100_000;

/// Refuses if `copies` copies of the loop would exceed [`GROWTH_LIMIT`].
pub(crate) fn require_growth_within_limit(module: &Module, target: AffineFor, copies: i64) -> Result<(), Refusal> {
    let mut size = 0;
    module.walk(target.0, &mut |_| size += 1);
    if copies.saturating_mul(size) > GROWTH_LIMIT { Err(Refusal::TooLarge) } else { Ok(()) }
}

/// Whether the results of `op` follow from its operands alone.
pub(crate) fn is_pure(module: &Module, op: OpId) -> bool {
    let kind = module.kind(op);
    kind.effects() == Effects::None && module.regions(op).is_empty() && !matches!(kind, OpKind::GpuId(_))
}

/// Adds the backward slice of `value` to `slice`: the ops inside `root` that compute it, definitions first. Returns
/// false if that needs an op that is not pure, a block argument that `available` rejects, or too many ops.
pub(crate) fn pure_slice(
    module: &Module,
    root: OpId,
    value: ValueId,
    available: &impl Fn(ValueId) -> bool,
    slice: &mut Vec<OpId>,
) -> bool {
    const LIMIT: usize = 256;
    let mut pending = SmallVec::<[(ValueId, bool); 8]>::from_elem((value, false), 1);
    while let Some((value, operands_done)) = pending.pop() {
        match module.defining_op(value) {
            _ if !module.defined_inside(value, root) => {}
            None if available(value) => {}
            Some(op) if slice.contains(&op) => {}
            Some(op) if operands_done => slice.push(op),
            Some(op) if is_pure(module, op) && pending.len() + slice.len() < LIMIT => {
                pending.push((value, true));
                pending.extend(module.operands(op).iter().map(|&operand| (operand, false)));
            }
            _ => return false,
        }
    }
    true
}

/// Returns the user of `value` and the operand's position, if there is exactly one use.
pub(crate) fn only_use(module: &Module, value: ValueId) -> Option<(OpId, usize)> {
    let mut uses = module.uses(value);
    uses.next().filter(|_| uses.next().is_none())
}
