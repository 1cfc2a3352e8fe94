//! Draws plans for passes that do not check legality themselves. A plan is accepted if the legality check of the
//! matching built-in transform passes on each of its loops.

use loopcheck_ir::Module;
use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_transforms::affine::unroll::Factor;
use loopcheck_transforms::affine::{parallelize, tile, unroll_jam};
use loopcheck_transforms::{Analysis, Refusal, loops};

use super::plan::Plan;
use super::profiles::Shape;
use super::{draw, lower};
use crate::Choices;

/// Whether a transform of one loop is legal, whatever its options.
pub(super) type Legality = fn(&Module, &Analysis, AffineFor) -> bool;

/// A trip count that is larger than that of any generated loop.
const TRIPS: i64 = 64;

/// Whether the band that starts at `root` can be tiled or permuted in any way.
pub(super) fn is_permutable(module: &Module, analysis: &Analysis, root: AffineFor) -> bool {
    let band = loops::band(module, root);
    let is_tileable = || tile::check(module, analysis, &band, &vec![TRIPS; band.len()]).is_ok();
    band.len() == 1 || module.results(root.0).is_empty() && is_tileable()
}

pub(super) fn is_jammable(module: &Module, analysis: &Analysis, root: AffineFor) -> bool {
    let checked = unroll_jam::check(module, analysis, root, Factor::UpTo(TRIPS));
    // Unroll-and-jam leaves loops with too few iterations or varying bounds unchanged, so they are safe input too.
    matches!(checked, Ok(_) | Err(Refusal::TooFewIterations { .. } | Refusal::VaryingBound(_)))
}

pub(super) fn is_parallel(module: &Module, analysis: &Analysis, root: AffineFor) -> bool {
    module.results(root.0).is_empty() && parallelize::check(module, analysis, root).is_ok()
}

/// Draws up to four plans, and returns the first whose loops are all legal. The fallback is the plan that empty input
/// gives: one store to distinct elements, which is always legal.
pub(super) fn plan(choices: &mut Choices, shape: &Shape, is_legal: Legality) -> Plan {
    let independent = Shape { odds: shape.odds.without_dependences(), ..*shape };
    let passes = |plan: &Plan| {
        let mut module = Module::new();
        let (function, analysis) = (lower::function(plan, "trial", &mut module), Analysis::new(&module));
        loops::all(&module, function.0).into_iter().all(|root| is_legal(&module, &analysis, root))
    };
    let mut attempts =
        [shape, &independent, &independent, &independent].into_iter().map(|shape| draw::plan(choices, shape));
    attempts.find(passes).unwrap_or_else(|| draw::plan(&mut Choices::new(&[]), shape))
}
