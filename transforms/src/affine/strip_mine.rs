//! Strip-mine-and-sink, and the tiling of imperfect nests that is built from it.
//!
//! A strip-mined loop steps from strip to strip, and a *point loop* runs the iterations of one strip. The point loop
//! sinks through chosen inner loops. This distributes it: each group of consecutive ops between those loops gets point
//! loops of its own. A pure value that one group needs from another is recomputed, and any other such value is a reason
//! to refuse.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Builder, Mapping, Module, OpId, OpKind, Point, ValueId};
use rustc_hash::FxHashSet;

use super::tile::{self, Strip, Tiling};
use crate::dependence::require_blockable;
use crate::pass::Context;
use crate::{Analysis, Plan, Refusal, Site, loops};

/// Consecutive ops that share their point loops.
#[derive(Debug)]
struct Group {
    ops: Vec<OpId>,
    /// The number of strip-mined loops around the group.
    depth: usize,
    /// The pure ops of other groups that this one must recompute, definitions first.
    recomputed: Vec<OpId>,
}

#[derive(Debug)]
pub struct Sinking(NestKind);

#[derive(Debug)]
enum NestKind {
    Perfect(Box<Tiling>),
    Distributed { strips: Vec<Strip>, groups: Vec<Group> },
}

fn inner_loops(module: &Module, outer: AffineFor) -> impl Iterator<Item = AffineFor> + '_ {
    module.ops(module.body(outer.0)).filter_map(|op| AffineFor::of(module, op))
}

/// Checks cutting `root` into strips of `factor` iterations and sinking the strip to the innermost loops.
///
/// The point loop sinks through each directly nested loop that has no `iter_args` and whose bounds do not depend on
/// `root`.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::strip_mine, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8x9xf32>, %x: f32) {
///        affine.for %i = 0 to 8 {
///          affine.for %j = 0 to 9 step 3 {
///            affine.store %x, %A[%i, %j] : memref<8x9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let root = loops::outermost(&module, module.root())[0];
/// strip_mine::check(&module, &Analysis::new(&module), root, 4).unwrap().apply(&mut module);
/// let steps: Vec<_> = loops::band(&module, root).iter().map(|each| each.step(&module)).collect();
/// assert_eq!(steps, [4, 3, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, root: AffineFor, factor: i64) -> Result<Sinking, Refusal> {
    let strip = Strip::new(module, root, factor)?;
    let mut blocked = vec![(root, strip.max_distance())];
    let mut next = 0;
    while let Some(&(outer, _)) = blocked.get(next).filter(|_| module.results(root.0).is_empty()) {
        for inner in inner_loops(module, outer).filter(|inner| module.results(inner.0).is_empty()) {
            let is_passed_iv = |value| blocked[1..].iter().any(|(passed, _)| passed.iv(module) == value);
            let is_available = |&value: &ValueId| !module.defined_inside(value, root.0) || is_passed_iv(value);
            if loops::bound_operands(module, inner).iter().all(is_available) {
                blocked.push((inner, 0));
            }
        }
        next += 1;
    }
    distribute(module, analysis, vec![strip], &blocked)
}

/// Checks strip-mining that leaves the strip directly inside `root`, which no dependence can forbid.
pub fn check_in_place(module: &Module, root: AffineFor, factor: i64) -> Result<Sinking, Refusal> {
    Ok(Sinking(NestKind::Perfect(Tiling::in_place(Strip::new(module, root, factor)?).into())))
}

/// Checks tiling `root` and the loops under it, one for each of `sizes`. They need not be perfectly nested, but each
/// must be the only loop in its parent.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::strip_mine, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8x9xf32>, %B: memref<8xf32>, %x: f32) {
///        affine.for %i = 0 to 8 {
///          affine.store %x, %B[%i] : memref<8xf32>
///          affine.for %j = 0 to 9 {
///            affine.store %x, %A[%i, %j] : memref<8x9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let root = loops::outermost(&module, module.root())[0];
/// strip_mine::check_imperfect(&module, &Analysis::new(&module), root, &[2, 3]).unwrap().apply(&mut module);
/// let steps: Vec<_> = loops::all(&module, root.0).iter().map(|each| each.step(&module)).collect();
/// assert_eq!(steps, [2, 1, 3, 1, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_imperfect(
    module: &Module,
    analysis: &Analysis,
    root: AffineFor,
    sizes: &[i64],
) -> Result<Sinking, Refusal> {
    let only_inner = |outer: &AffineFor| {
        let mut inner = inner_loops(module, *outer);
        inner.next().filter(|only| inner.next().is_none() && module.results(only.0).is_empty())
    };
    let chain: Vec<_> = std::iter::successors(Some(root), only_inner).take(sizes.len()).collect();
    let band = loops::band(module, root);
    if chain.len() <= band.len() || !module.results(root.0).is_empty() {
        let tiling = tile::check(module, analysis, &band, &sizes[..sizes.len().min(band.len())])?;
        return Ok(Sinking(NestKind::Perfect(tiling.into())));
    }
    loops::require_rectangular(module, &chain)?;
    let strips = chain.iter().zip(sizes).map(|(&target, &size)| Strip::new(module, target, size));
    let strips = strips.collect::<Result<Vec<_>, _>>()?;
    let blocked: Vec<_> = strips.iter().map(|strip| (strip.target, strip.max_distance())).collect();
    distribute(module, analysis, strips, &blocked)
}

fn distribute(
    module: &Module,
    analysis: &Analysis,
    mut strips: Vec<Strip>,
    blocked: &[(AffineFor, i64)],
) -> Result<Sinking, Refusal> {
    if blocked.len() == 1 {
        return Ok(Sinking(NestKind::Perfect(Tiling::in_place(strips.remove(0)).into())));
    }
    let blocked_ops: FxHashSet<OpId> = blocked.iter().map(|(target, _)| target.0).collect();
    let mut groups = Vec::new();
    for (outer, _) in blocked {
        let depth = strips.iter().take_while(|strip| module.contains(strip.target.0, outer.0)).count();
        let statements = loops::statements(module, module.body(outer.0));
        for ops in statements.split(|op| blocked_ops.contains(op)).filter(|ops| !ops.is_empty()) {
            groups.push(Group { ops: ops.to_vec(), depth, recomputed: ops_to_recompute(module, blocked[0].0, ops)? });
        }
    }
    require_blockable(module, analysis, blocked)?;
    Ok(Sinking(NestKind::Distributed { strips, groups }))
}

fn ops_to_recompute(module: &Module, root: AffineFor, ops: &[OpId]) -> Result<Vec<OpId>, Refusal> {
    let inside: Vec<OpId> = ops.iter().flat_map(|&op| module.find_all(op, |_| true)).collect();
    let own: FxHashSet<OpId> = inside.iter().copied().collect();
    let mut recomputed = Vec::new();
    for &value in inside.iter().flat_map(|&user| module.operands(user)) {
        let Some(definition) = module.defining_op(value).filter(|definition| !own.contains(definition)) else {
            continue;
        };
        // The only block arguments that two groups share are the induction variables of the loops around both.
        if !loops::pure_slice(module, root.0, value, &|_| true, &mut recomputed) {
            return Err(Refusal::Unsuitable(
                Site::new(module, definition),
                "defines a value that is used across an inner loop and cannot be recomputed",
            ));
        }
    }
    Ok(recomputed)
}

impl Plan for Sinking {
    fn apply(self, module: &mut Module) {
        let (strips, groups) = match self.0 {
            NestKind::Perfect(tiling) => return tiling.apply(module),
            NestKind::Distributed { strips, groups } => (strips, groups),
        };
        // All ops are cloned before any group gets its point loops, while they still use the original induction
        // variables. The groups are visited in reverse, so that an op is cloned before its own operands are replaced by
        // clones.
        let mut copies: Vec<_> = groups.iter().rev().map(|group| recompute(module, group)).collect();
        copies.reverse();
        let cloned: FxHashSet<OpId> = groups.iter().flat_map(|group| group.recomputed.iter().copied()).collect();
        for (mut ops, group) in copies.into_iter().zip(groups) {
            let maybe_unused: Vec<_> =
                ops.iter().chain(group.ops.iter().filter(|op| cloned.contains(op))).copied().collect();
            loops::erase_unused(module, &maybe_unused);
            ops.extend(group.ops);
            ops.retain(|&op| module.parent_block(op).is_some());
            wrap(module, &ops, &strips[..group.depth]);
        }
        strips.iter().for_each(|strip| strip.target.set_step(module, strip.span));
    }
}

/// Clones the ops that a group must recompute, makes the group use the clones, and returns them.
fn recompute(module: &mut Module, group: &Group) -> Vec<OpId> {
    let mut mapping = Mapping::default();
    let copies =
        group.recomputed.iter().map(|&op| module.clone_op(op, Point::Before(group.ops[0]), &mut mapping)).collect();
    if !group.recomputed.is_empty() {
        remap(module, &group.ops, &mapping);
    }
    copies
}

fn remap(module: &mut Module, ops: &[OpId], mapping: &Mapping) {
    for &op in ops {
        for user in module.find_all(op, |_| true) {
            for position in 0..module.operands(user).len() {
                module.set_operand(user, position, mapping.get(module.operands(user)[position]));
            }
        }
    }
}

fn wrap(module: &mut Module, ops: &[OpId], strips: &[Strip]) {
    let Some(&first) = ops.first() else { return };
    let mut builder = Builder::before(module, first);
    let mut mapping = Mapping::default();
    for strip in strips {
        let points = strip.points.build(&mut builder, &[]);
        mapping.insert(strip.target.iv(&builder), points.iv(&builder));
        let body = builder.body(points.0);
        builder.point = Point::Before(builder.at_end(body).simple(OpKind::AffineYield, &[]));
    }
    let innermost = builder.point;
    ops.iter().for_each(|&op| module.insert(op, innermost));
    remap(module, ops, &mapping);
}

pub(crate) fn run(context: &mut Context) {
    let factor = context.step.int("factor").unwrap_or(tile::DEFAULT_SIZE);
    context.on_loops(loops::outermost, |module, analysis, root| {
        check(module, analysis, root, factor).or_else(|_| check_in_place(module, root, factor))
    });
}

pub(crate) fn run_imperfect(context: &mut Context) {
    let sizes = context.step.list("tile-sizes");
    context.on_loops(loops::outermost, |module, analysis, root| check_imperfect(module, analysis, root, &sizes));
}
