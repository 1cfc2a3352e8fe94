//! The dominator tree of a region, by the iterative algorithm of Cooper, Harvey and Kennedy.

use rustc_hash::FxHashMap;

use crate::{BlockId, Module};

/// Returns the reachable blocks in preorder of the dominator tree, each with its depth, and then the unreachable
/// blocks.
pub(super) fn tree(module: &Module, blocks: &[BlockId]) -> (Vec<(BlockId, usize)>, Vec<BlockId>) {
    let region = module.block_region(blocks[0]);
    let successors = |block| {
        let all = module.last_op(block).map_or(&[][..], |last| module.successors(last));
        all.iter().copied().filter(move |&successor| module.block_region(successor) == region)
    };

    // Blocks are numbered in postorder, so a dominator has a larger number than what it dominates.
    let mut numbers = FxHashMap::from_iter([(blocks[0], 0)]);
    let (mut postorder, mut stack) = (Vec::new(), vec![(blocks[0], successors(blocks[0]))]);
    while let Some((block, rest)) = stack.last_mut() {
        if let Some(next) = rest.find(|next| !numbers.contains_key(next)) {
            numbers.insert(next, 0);
            stack.push((next, successors(next)));
        } else {
            numbers.insert(*block, postorder.len());
            postorder.push(*block);
            stack.pop();
        }
    }

    let entry = postorder.len() - 1;
    let mut parents = vec![None; postorder.len()];
    parents[entry] = Some(entry);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (from, &block) in postorder.iter().enumerate().rev() {
            for to in successors(block).map(|successor| numbers[&successor]) {
                let (mut lhs, mut rhs) = (from, parents[to].unwrap_or(from));
                while lhs != rhs {
                    let lower = if lhs < rhs { &mut lhs } else { &mut rhs };
                    *lower = parents[*lower].unwrap_or(entry);
                }
                changed |= parents[to].replace(lhs) != Some(lhs);
            }
        }
    }

    let mut children = vec![Vec::new(); postorder.len()];
    (0..entry).for_each(|child| children[parents[child].unwrap_or(entry)].push(child));
    let (mut preorder, mut pending) = (Vec::new(), vec![(entry, 0)]);
    while let Some((number, depth)) = pending.pop() {
        preorder.push((postorder[number], depth));
        pending.extend(children[number].iter().map(|&child| (child, depth + 1)));
    }
    (preorder, blocks.iter().copied().filter(|block| !numbers.contains_key(block)).collect())
}
