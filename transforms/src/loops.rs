//! Finding loops and bands, and the small edits that several transforms make to them.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::dialect::arith::IntPredicate;
use loopcheck_ir::{BlockId, Builder, Effects, Module, OpId, OpKind, Point, ValueId};
use smallvec::SmallVec;

use crate::bounds::Bounds;
use crate::expr::{Expr, Written};
use crate::range::Ranges;
use crate::refusal::{Refusal, Site};

pub(crate) type Values = SmallVec<[ValueId; 4]>;

/// Perfectly nested loops, outermost first.
pub type Band = SmallVec<[AffineFor; 4]>;

/// The ops that stand directly in the regions of `op`.
pub(crate) fn children(module: &Module, op: OpId) -> impl Iterator<Item = OpId> + '_ {
    module.regions(op).iter().flat_map(|&region| module.blocks(region)).flat_map(|&block| module.ops(block))
}

/// Every loop in `op`, outer ones first.
pub fn all(module: &Module, op: OpId) -> Vec<AffineFor> {
    module.find_all(op, |inner| module.kind(inner) == OpKind::AffineFor).into_iter().map(AffineFor).collect()
}

/// The loops in `op` that no other loop in it holds.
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

/// The loops in `op` that hold no loop.
pub fn innermost(module: &Module, op: OpId) -> Vec<AffineFor> {
    let loops = all(module, op);
    let holds_next =
        |position: usize| loops.get(position + 1).is_some_and(|next| module.contains(loops[position].0, next.0));
    (0..loops.len()).filter(|&position| !holds_next(position)).map(|position| loops[position]).collect()
}

/// The longest perfect nest that starts at `root`. Its `iter_args`, if any, pass straight through every loop.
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

/// The first `depth` of `loops`, which must be a band that deep.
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

/// Refuses if a bound of one of `loops` uses a value from inside the first.
pub(crate) fn require_rectangular(module: &Module, loops: &[AffineFor]) -> Result<(), Refusal> {
    let varies = |inner: &&AffineFor| {
        bound_operands(module, **inner).iter().any(|&value| module.defined_inside(value, loops[0].0))
    };
    loops.iter().skip(1).find(varies).map_or(Ok(()), |inner| Err(Refusal::VaryingBound(Site::new(module, inner.0))))
}

/// The most ops that a transform makes out of one loop.
const GROWTH_LIMIT: i64 = 100_000;

/// Refuses if `copies` copies of the loop would be too many ops.
pub(crate) fn require_room(module: &Module, target: AffineFor, copies: i64) -> Result<(), Refusal> {
    let mut size = 0;
    module.walk(target.0, &mut |_| size += 1);
    if copies.saturating_mul(size) > GROWTH_LIMIT { Err(Refusal::TooLarge) } else { Ok(()) }
}

/// Whether the results of `op` follow from its operands alone.
pub(crate) fn is_pure(module: &Module, op: OpId) -> bool {
    let kind = module.kind(op);
    kind.effects() == Effects::None && module.regions(op).is_empty() && !matches!(kind, OpKind::GpuId(_))
}

/// Adds to `slice`, definitions first, the ops inside `root` that compute `value`. False if that takes an op
/// that is not pure, or a block argument that `available` rejects.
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

/// The op that uses `value` and the operand's position, if there is exactly one use.
pub(crate) fn only_use(module: &Module, value: ValueId) -> Option<(OpId, usize)> {
    let mut uses = module.uses(value);
    uses.next().filter(|_| uses.next().is_none())
}

/// Erases those of `ops`, which are pure and listed definitions first, that nothing uses.
pub(crate) fn erase_unused(module: &mut Module, ops: &[OpId]) {
    for &op in ops.iter().rev() {
        if !module.results(op).iter().any(|&result| module.is_used(result)) {
            module.erase(op);
        }
    }
}

/// The uses of a value at one moment, to be given another value after an edit that adds more.
pub(crate) struct Uses(SmallVec<[(OpId, usize); 8]>);

impl Uses {
    pub fn of(module: &Module, value: ValueId) -> Self {
        Self(module.uses(value).collect())
    }

    pub fn assign(self, module: &mut Module, value: ValueId) {
        self.0.into_iter().for_each(|(user, position)| module.set_operand(user, position, value));
    }
}

/// Makes the users of `old` see `expr`, which is computed at `point` and may itself use `old`.
pub(crate) fn substitute(module: &mut Module, old: ValueId, expr: &Expr, point: Point) {
    if module.is_used(old) {
        let uses = Uses::of(module, old);
        let new = expr.materialize(&mut Builder::new(module, point));
        uses.assign(module, new);
    }
}

/// Moves the body of `outer` into a new loop inside it, which takes over its `iter_args`.
pub(crate) fn wrap_body(module: &mut Module, outer: AffineFor, bounds: &Bounds) -> AffineFor {
    let body = module.body(outer.0);
    let carried = Values::from_slice(outer.iter_args(module));
    let uses: Vec<_> = carried.iter().map(|&argument| Uses::of(module, argument)).collect();
    let mut builder = Builder::before(module, outer.0);
    builder.point = Point::End(body);
    let inner = bounds.build(&mut builder, &carried);
    let end = Point::End(builder.body(inner.0));
    builder.move_body(body, end);
    yield_results(&mut builder, OpKind::AffineYield, inner.0);
    for (position, uses) in uses.into_iter().enumerate() {
        uses.assign(module, inner.iter_args(module)[position]);
    }
    inner
}

pub(crate) fn yield_results(builder: &mut Builder, kind: OpKind, op: OpId) {
    let results = Values::from_slice(builder.results(op));
    builder.simple(kind, &results);
}

/// Moves `op` into the empty `block` of `holder`, whose results take over the uses of the op's.
pub(crate) fn move_into(module: &mut Module, op: OpId, holder: OpId, block: BlockId, terminator: OpKind) {
    for position in 0..module.results(op).len() {
        module.replace_all_uses(module.results(op)[position], module.results(holder)[position]);
    }
    module.insert(op, Point::End(block));
    yield_results(&mut Builder::before(module, holder).at_end(block), terminator, op);
}

/// Builds an `affine.if` that holds where every one of `conditions` is at least zero, with empty blocks.
pub(crate) fn build_if(builder: &mut Builder, conditions: &[Expr], results_like: &[ValueId], with_else: bool) -> OpId {
    let (written, types) = (Written::new(builder, conditions), builder.types_of(results_like));
    builder.affine_if(written.non_negative(), &written.operands, &types, with_else).0
}

/// Makes `op` run only if each of `loops` has an iteration; otherwise its results are `skipped`.
///
/// This lets a transform compute with bounds that overflow only for an empty loop. The bounds are compared, not
/// subtracted, and each is computed only if the loops before it run.
pub(crate) fn guard(module: &mut Module, op: OpId, loops: &[Bounds], skipped: &[ValueId]) {
    for bounds in loops {
        if Ranges::new(module).always_runs(bounds) {
            continue;
        }
        let mut builder = Builder::before(module, op);
        let [first, limit] = bounds.materialize(&mut builder);
        let runs = builder.cmpi(IntPredicate::Slt, first, limit);
        let types = builder.types_of(skipped);
        let holder = builder.scf_if(runs, &types, !skipped.is_empty());
        if let Some(otherwise) = builder.entry_block(holder, 1) {
            builder.at_end(otherwise).simple(OpKind::ScfYield, skipped);
        }
        move_into(module, op, holder, module.body(holder), OpKind::ScfYield);
    }
}

/// [`guard`] for a loop, whose results are its inits when it does not run.
pub(crate) fn guard_loop(module: &mut Module, target: AffineFor, loops: &[Bounds]) {
    let inits = Values::from_slice(target.inits(module));
    guard(module, target.0, loops, &inits);
}

/// Replaces a loop by its body if it has exactly one iteration.
pub(crate) fn promote_if_single(module: &mut Module, target: AffineFor) {
    let Some(bounds) = Bounds::of(module, target).ok().filter(|bounds| bounds.trip_count() == Some(1)) else { return };
    let here = Point::Before(target.0);
    substitute(module, target.iv(module), &bounds.lower[0], here);
    for position in 0..module.results(target.0).len() {
        module.replace_all_uses(target.iter_args(module)[position], target.inits(module)[position]);
    }
    // Read only now, since the yield may name the induction variable or an iter_arg.
    let yielded = Values::from_slice(module.operands(terminator(module, target)));
    module.move_body(module.body(target.0), here);
    module.replace_op(target.0, &yielded);
}
