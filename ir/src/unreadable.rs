//! Functions whose bodies could not be parsed or verified.
//!
//! Such a body is replaced by one op that holds the reason. That op has no meaning here or in any tool, and ends its
//! block. So no pass can remove it, and a run that reaches it stops.

use crate::{Attr, BlockId, Diagnostic, Location, Module, OpId, OpKind, OpState, Point};

const UNREADABLE: &str = "loopcheck.unreadable";

/// An op whose attribute `reason` names what loopcheck cannot run in its place.
pub const UNSUPPORTED_OP: &str = "loopcheck.unsupported";

impl OpKind {
    /// Whether an error in the op's body can be confined to the op.
    pub(crate) fn is_function(self) -> bool {
        matches!(self, Self::Func | Self::GpuFunc)
    }
}

impl Module {
    /// Gives `function` one empty block. Returns `None` if it has no signature to make that from.
    pub fn clear_body(&mut self, function: OpId) -> Option<BlockId> {
        let inputs = self.attr(function, "function_type")?.as_signature()?.inputs.to_vec();
        let region = *self.regions(function).first()?;
        self.blocks(region).to_vec().into_iter().rev().for_each(|block| self.erase_block(block));
        self.remove_attr(function, "workgroup_attributions");
        Some(self.add_block(region, &inputs))
    }

    fn replace_body(&mut self, function: OpId, name: &str, reason: &str, location: Location) -> Option<()> {
        let block = self.clear_body(function)?;
        let op = self.create_op(OpState::new(OpKind::from_name(name)).attr("reason", Attr::string(reason)), location);
        self.insert(op, Point::End(block));
        Some(())
    }

    pub(crate) fn make_unreadable(&mut self, function: OpId, error: &Diagnostic) -> Option<()> {
        self.replace_body(function, UNREADABLE, &error.message, error.location())
    }

    /// Replaces the body of `function` by an op that stops a run, since `what` is unsupported.
    pub fn make_unsupported(&mut self, function: OpId, what: &str, location: Location) -> Option<()> {
        self.replace_body(function, UNSUPPORTED_OP, what, location)
    }

    /// Why the body of a function could not be read. For a module, this looks at each of its functions.
    pub fn why_unreadable(&self, op: OpId) -> Option<&str> {
        let body = self.entry_block(op, 0)?;
        if !self.kind(op).is_function() {
            return self.ops(body).find_map(|inner| self.why_unreadable(inner));
        }
        let only = self.first_op(body).filter(|&first| self.kind(first).name() == UNREADABLE)?;
        self.attr(only, "reason")?.as_str()
    }
}
