//! Unroll-and-jam: unrolls an outer loop and fuses the resulting copies of each inner loop.
//!
//! Each group of consecutive ops between inner loops is followed by its copies. The legality condition is that of
//! tiling the outer loop by the unroll factor. The outer loop's `iter_args` must be reductions. Each copy gets its own
//! accumulator, which reorders sums of floats as upstream's transform does.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{BlockId, Builder, Mapping, Module, OpKind, ValueId};

use super::split::{Factor, Split};
use super::unroll::Unrolling;
use crate::dependence::require_blockable;
use crate::expr::{Expr, ValueMap};
use crate::loops::{self, Values};
use crate::pass::Context;
use crate::reduction::Reduction;
use crate::{Analysis, Plan, Refusal, Site};

#[derive(Debug)]
pub struct Jamming {
    split: Split,
    /// `None` means that there is no inner loop, so this is plain unrolling.
    reductions: Option<Vec<Reduction>>,
}

/// Checks unrolling `root` and jamming the copies of its inner loops.
///
/// ```
/// # use loopcheck_transforms::{Analysis, Plan, affine::{unroll::Factor, unroll_jam}, loops};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<8x9xf32>, %x: f32) {
///        affine.for %i = 0 to 8 {
///          affine.for %j = 0 to 9 {
///            affine.store %x, %A[%i, %j] : memref<8x9xf32>
///          }
///        }
///        return
///      }",
/// )?;
/// let root = loops::outermost(&module, module.root())[0];
/// unroll_jam::check(&module, &Analysis::new(&module), root, Factor::Exactly(2)).unwrap().apply(&mut module);
/// let [inner] = loops::innermost(&module, module.root())[..] else { panic!("one inner loop") };
/// assert_eq!(module.ops(module.body(inner.0)).count(), 3, "two stores and the yield");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, analysis: &Analysis, root: AffineFor, factor: Factor) -> Result<Jamming, Refusal> {
    let split = Split::new(module, root, factor)?;
    let mut blocked = vec![(root, (split.factor - 1) * split.step)];
    let mut next = 0;
    while let Some(&(outer, _)) = blocked.get(next).filter(|_| split.factor > 1) {
        for inner in module.ops(module.body(outer.0)).filter_map(|op| AffineFor::of(module, op)) {
            let is_shared_iv = |value| blocked[1..].iter().any(|(jammed, _)| jammed.iv(module) == value);
            let is_shared = |&value: &ValueId| loops::pure_slice(module, root.0, value, &is_shared_iv, &mut Vec::new());
            if !loops::bound_operands(module, inner).iter().all(is_shared) {
                return Err(Refusal::VaryingBound(Site::new(module, inner.0)));
            }
            blocked.push((inner, 0));
        }
        next += 1;
    }
    let reductions = (blocked.len() > 1).then(|| Reduction::all(module, root)).transpose()?;
    require_blockable(module, analysis, &blocked)?;
    Ok(Jamming { split, reductions })
}

impl Plan for Jamming {
    fn apply(self, module: &mut Module) {
        let Some(reductions) = self.reductions else { return Unrolling(self.split).apply(module) };
        let (factor, step) = (self.split.factor, self.split.step);
        let old = self.split.apply(module);
        reductions.iter().for_each(|reduction| reduction.drop_flags(module));
        let mut builder = Builder::before(module, old.0);
        let mut inits = old.inits(&builder).to_vec();
        let identities: Values =
            reductions.iter().map(|reduction| builder.constant(reduction.identity.clone())).collect();
        (1..factor).for_each(|_| inits.extend_from_slice(&identities));
        let mut copies = vec![Mapping::default(); factor as usize];
        let new = jam_loop(&mut builder, old, &inits, step, &mut copies);
        new.set_step(&mut builder, factor * step);
        let combine = |(position, reduction): (usize, &Reduction)| {
            let (combiner, result) = (builder.kind(reduction.combiners[0]), builder.results(old.0)[position]);
            let rest = copies[1..].iter().map(|copy| copy.get(result));
            rest.fold(copies[0].get(result), |so_far, partial| builder.binary(combiner, so_far, partial))
        };
        let combined: Values = reductions.iter().enumerate().map(combine).collect();
        module.replace_op(old.0, &combined);
        loops::promote_if_single(module, new);
    }
}

/// Builds one loop that does the work of all `copies` of `old`. The induction variable of each copy is `offset` more
/// than that of the previous one.
fn jam_loop(
    builder: &mut Builder,
    old: AffineFor,
    inits: &[ValueId],
    offset: i64,
    copies: &mut [Mapping],
) -> AffineFor {
    let [lower, upper] = [old.lower_bound(builder), old.upper_bound(builder)]
        .map(|bound| ValueMap { map: bound.map.clone(), operands: copies[0].get_all(bound.operands) });
    builder.location = builder.location(old.0);
    let step = old.step(builder);
    let new = builder.affine_for(lower.applied(), upper.applied(), step, inits);
    let (old_body, new_body) = (builder.body(old.0), builder.body(new.0));
    let inside = &mut builder.at_end(new_body);
    let carried = inside.results(old.0).len();
    for (position, copy) in copies.iter_mut().enumerate() {
        let ahead = if inside.is_used(old.iv(inside)) { position as i64 * offset } else { 0 };
        let iv = Expr::offset(new.iv(inside), ahead).materialize(inside);
        copy.insert(old.iv(inside), iv);
        copy.insert_all(old.iter_args(inside), &new.iter_args(inside)[position * carried..]);
        copy.insert_all(inside.results(old.0), &inside.results(new.0)[position * carried..]);
    }
    jam_block(inside, old_body, copies);
    let yielded = each_copy(inside.operands(loops::terminator(inside, old)), copies);
    inside.simple(OpKind::AffineYield, &yielded);
    new
}

fn jam_block(builder: &mut Builder, block: BlockId, copies: &mut [Mapping]) {
    let (statements, point) = (loops::statements(builder, block), builder.point);
    let mut rest = &statements[..];
    while let Some(&first) = rest.first() {
        let run = rest.iter().take_while(|&&op| builder.kind(op) != OpKind::AffineFor).count();
        for copy in copies.iter_mut() {
            for &op in &rest[..run] {
                builder.clone_op(op, point, copy);
            }
        }
        if run == 0 {
            let inits = each_copy(AffineFor(first).inits(builder), copies);
            jam_loop(builder, AffineFor(first), &inits, 0, copies);
        }
        rest = &rest[run.max(1)..];
    }
}

fn each_copy(values: &[ValueId], copies: &[Mapping]) -> Vec<ValueId> {
    copies.iter().flat_map(|copy| copy.get_all(values)).collect()
}

pub(crate) fn run(context: &mut Context) {
    let factor = Factor::Exactly(context.step.int("unroll-jam-factor").unwrap_or(1));
    context.on_loops(loops::outermost, |module, analysis, root| check(module, analysis, root, factor));
}
