//! The legality rules that several transforms share, each as the distances at which a new order breaks a
//! dependence.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Module, OpId};

use super::{Nest, carried_by};
use crate::{Analysis, Interval, Refusal};

/// Refuses unless the iterations of the first `depth` loops of the band at `root` are independent.
pub fn require_parallel(module: &Module, analysis: &Analysis, root: AffineFor, depth: usize) -> Result<(), Refusal> {
    Nest::without_repeats(module, analysis, root)
        .each_pair(|pair| (0..depth).try_for_each(|level| pair.forbid(&carried_by(level, depth))))
}

/// Refuses unless loop `i` of the band at `root` can move to `positions[i]`.
pub fn require_permutable(nest: &Nest, positions: &[usize]) -> Result<(), Refusal> {
    let depth = positions.len();
    nest.each_pair(|pair| {
        for carrier in 0..depth {
            // A dependence is reversed when the first distance that is not zero becomes a negative one.
            for leader in (carrier + 1..depth).filter(|&leader| positions[leader] < positions[carrier]) {
                let mut distances = carried_by(carrier, depth);
                (0..depth)
                    .filter(|&level| positions[level] < positions[leader])
                    .for_each(|level| distances[level] = Interval::ZERO);
                distances[leader] = Interval::NEGATIVE;
                pair.forbid(&distances)?;
            }
        }
        Ok(())
    })
}

/// Refuses unless the nest at `root` can run block by block, as after tiling, strip-mining or jamming.
///
/// `blocked` lists the loops that will step from block to block, `root` among them, each directly in another.
/// With each goes the largest distance inside one block: 0 for a loop that keeps its step. Each run of other ops
/// in their bodies then does all its iterations of the block, in their old order, before the next op starts.
pub fn require_blockable(module: &Module, analysis: &Analysis, blocked: &[(AffineFor, i64)]) -> Result<(), Refusal> {
    if blocked.len() == 1 {
        return Ok(());
    }
    let window = |op: OpId| blocked.iter().find(|(target, _)| target.0 == op).map(|(_, window)| *window);
    let nest = Nest::without_repeats(module, analysis, blocked[0].0);
    let runs = number_runs(&nest, |op| window(op).is_some());
    nest.each_pair(|pair| {
        let windows: smallvec::SmallVec<[i64; 4]> = pair.loops().iter().map_while(|around| window(around.0)).collect();
        let [from, to] = pair.ends();
        for carrier in (0..windows.len()).filter(|&carrier| windows[carrier] > 0) {
            let mut distances = carried_by(carrier, windows.len());
            distances[carrier].high = windows[carrier];
            for level in carrier + 1..windows.len() {
                distances[level] = Interval::NEGATIVE;
                pair.forbid(&distances)?;
                distances[level] = Interval::new(0, windows[level]);
            }
            if runs[to] < runs[from] {
                pair.forbid(&distances)?;
            }
        }
        Ok(())
    })
}

/// For each access, the position in the text of the run of ops between blocked loops that holds it.
fn number_runs(nest: &Nest, is_blocked: impl Fn(OpId) -> bool) -> Vec<usize> {
    let module = nest.module;
    let mut previous = None;
    let mut run = 0;
    let number = |access: &crate::analysis::Access| {
        let mut outward = std::iter::once(access.op).chain(module.ancestors(access.op));
        let statement = outward.find(|&op| module.parent_op(op).is_some_and(&is_blocked));
        let mut rest_of_run =
            std::iter::successors(previous, |&op| module.next_op(op)).take_while(|&op| !is_blocked(op));
        run += usize::from(!rest_of_run.any(|op| Some(op) == statement));
        previous = statement;
        run
    };
    nest.accesses.iter().map(number).collect()
}
