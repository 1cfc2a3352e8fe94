//! Finds the last use of a tensor or vector. There it can be updated in place, and after it its memory can be freed.

use loopcheck_ir::{BlockId, OpId, OpKind, ValueId};
use smallvec::SmallVec;

use crate::code::Code;

/// If more blocks than this can follow a use, it is not taken for the last. This keeps the lowering linear.
const MAX_FOLLOWING_BLOCKS: usize = 32;

impl Code<'_> {
    /// `op`, or the op around it that lies in the region of `block`.
    fn ancestor_beside(&self, op: OpId, block: BlockId) -> Option<OpId> {
        let module = self.module;
        let is_beside =
            |&op: &OpId| module.parent_block(op).and_then(|it| module.block_region(it)) == module.block_region(block);
        [op].into_iter().chain(module.ancestors(op)).find(is_beside)
    }

    /// The blocks that can run after `block` before `stop` does.
    fn following(&self, block: BlockId, stop: BlockId) -> Option<SmallVec<[BlockId; 8]>> {
        let (module, mut found, mut next) = (self.module, SmallVec::new(), 0);
        let mut current = Some(block);
        while let Some(block) = current {
            for &successor in module.last_op(block).map_or(&[][..], |last| module.successors(last)) {
                if successor != stop && !found.contains(&successor) {
                    found.push(successor);
                }
                (found.len() <= MAX_FOLLOWING_BLOCKS).then_some(())?;
            }
            (current, next) = (found.get(next).copied(), next + 1);
        }
        Some(found)
    }

    /// The block of `value`, unless that is a kernel's argument. Those are set once, and then read by all threads.
    fn home(&self, value: ValueId) -> Option<BlockId> {
        let module = self.module;
        let is_kernel =
            |&block: &BlockId| module.block_owner(block).is_some_and(|op| module.kind(op) == OpKind::GpuFunc);
        module.defining_block(value).filter(|block| module.defining_op(value).is_some() || !is_kernel(block))
    }

    /// Whether nothing reads `value` after `user` has, until it is defined again.
    pub fn is_last_use(&self, value: ValueId, user: OpId) -> bool {
        self.check_last_use(value, user).is_some()
    }

    fn check_last_use(&self, value: ValueId, user: OpId) -> Option<()> {
        let (module, home) = (self.module, self.home(value)?);
        let outermost = self.ancestor_beside(user, home)?;
        // The branches around the user. Each runs at most once, and excludes the other regions of its op.
        let mut branches = SmallVec::<[(OpId, BlockId); 2]>::new();
        let mut inner = user;
        while inner != outermost {
            let (block, owner) = (module.parent_block(inner)?, module.parent_op(inner)?);
            let runs_once = matches!(
                module.kind(owner),
                OpKind::ScfIf | OpKind::AffineIf | OpKind::ScfIndexSwitch | OpKind::VectorMask
            );
            runs_once.then(|| branches.push((owner, block)))?;
            inner = owner;
        }
        let block = module.parent_block(outermost)?;
        let (following, position) = (self.following(block, home)?, self.positions[user.index()]);
        let is_in = |op: OpId, block| {
            [op].into_iter().chain(module.ancestors(op)).any(|it| module.parent_block(it) == Some(block))
        };
        let is_excluded =
            |op: OpId| branches.iter().any(|&(owner, block)| module.contains(owner, op) && !is_in(op, block));
        let is_later = |&(other, _): &(OpId, usize)| {
            let theirs = self.ancestor_beside(other, home).and_then(|op| module.parent_block(op));
            theirs.is_none_or(|theirs| following.contains(&theirs))
                || theirs == Some(block) && self.positions[other.index()] >= position && !is_excluded(other)
        };
        // The use by `user` itself is the one that is allowed.
        (!following.contains(&block) && module.uses(value).filter(is_later).nth(1).is_none()).then_some(())
    }

    /// The op in the block of `value` after which nothing reads it, if all its uses are in that block.
    pub fn end_of_life(&self, value: ValueId) -> Option<OpId> {
        let (module, home) = (self.module, self.home(value)?);
        let mut last = module.defining_op(value);
        for (user, _) in module.uses(value) {
            let user = self.ancestor_beside(user, home).filter(|&op| module.parent_block(op) == Some(home))?;
            last = last.into_iter().chain([user]).max_by_key(|op| self.positions[op.index()]);
        }
        last
    }
}
