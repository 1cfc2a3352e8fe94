//! The legality conditions that several transforms share. Each is stated as the distance vectors that the new order
//! would reverse, and refuses if a dependence may have one of them.

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Module, OpId};

use super::{Nest, carried_by};
use crate::{Analysis, Interval, Refusal};

/// Refuses unless the iterations of the first `depth` loops of the band at `root` are independent.
pub fn require_parallel(module: &Module, analysis: &Analysis, root: AffineFor, depth: usize) -> Result<(), Refusal> {
    Nest::deduplicated(module, analysis, root)
        .each_pair(|pair| (0..depth).try_for_each(|level| pair.forbid(&carried_by(level, depth))))
}

/// Refuses unless loop `i` of the band at `root` can move to `positions[i]`.
pub fn require_permutable(nest: &Nest, positions: &[usize]) -> Result<(), Refusal> {
    let depth = positions.len();
    nest.each_pair(|pair| {
        for carrier in 0..depth {
            // A dependence is reversed if its first non-zero distance is negative in the new loop order.
            for new_carrier in (carrier + 1..depth).filter(|&new_carrier| positions[new_carrier] < positions[carrier]) {
                let mut distances = carried_by(carrier, depth);
                (0..depth)
                    .filter(|&level| positions[level] < positions[new_carrier])
                    .for_each(|level| distances[level] = Interval::ZERO);
                distances[new_carrier] = Interval::NEGATIVE;
                pair.forbid(&distances)?;
            }
        }
        Ok(())
    })
}

/// Refuses unless the nest at `root` can run block by block, as it does after tiling, strip-mining or unroll-and-jam.
///
/// `blocked` lists the loops that will step from block to block. The first is the root, and each other one is directly
/// inside a listed loop. Each comes with the largest distance between two iterations of one block, which is 0 for a
/// loop that keeps its step. In the new order, each group of consecutive ops between those loops runs all its
/// iterations of a block, in their original order, before the next group starts.
pub fn require_blockable(module: &Module, analysis: &Analysis, blocked: &[(AffineFor, i64)]) -> Result<(), Refusal> {
    if blocked.len() == 1 {
        return Ok(());
    }
    let window = |op: OpId| blocked.iter().find(|(target, _)| target.0 == op).map(|(_, window)| *window);
    let nest = Nest::deduplicated(module, analysis, blocked[0].0);
    let groups = number_groups(&nest, |op| window(op).is_some());
    nest.each_pair(|pair| {
        let max_distances: smallvec::SmallVec<[i64; 4]> =
            pair.loops().iter().map_while(|around| window(around.0)).collect();
        let [from, to] = pair.ends();
        for carrier in (0..max_distances.len()).filter(|&carrier| max_distances[carrier] > 0) {
            let mut distances = carried_by(carrier, max_distances.len());
            distances[carrier].high = max_distances[carrier];
            for level in carrier + 1..max_distances.len() {
                distances[level] = Interval::NEGATIVE;
                pair.forbid(&distances)?;
                distances[level] = Interval::new(0, max_distances[level]);
            }
            if groups[to] < groups[from] {
                pair.forbid(&distances)?;
            }
        }
        Ok(())
    })
}

/// Numbers the groups of consecutive ops between blocked loops in program order, and returns the group of each access.
fn number_groups(nest: &Nest, is_blocked: impl Fn(OpId) -> bool) -> Vec<usize> {
    let module = nest.module;
    let mut previous = None;
    let mut group = 0;
    let number = |access: &crate::analysis::Access| {
        let mut outward = std::iter::once(access.op).chain(module.ancestors(access.op));
        let statement = outward.find(|&op| module.parent_op(op).is_some_and(&is_blocked));
        let mut rest_of_group =
            std::iter::successors(previous, |&op| module.next_op(op)).take_while(|&op| !is_blocked(op));
        group += usize::from(!rest_of_group.any(|op| Some(op) == statement));
        previous = statement;
        group
    };
    nest.accesses.iter().map(number).collect()
}
