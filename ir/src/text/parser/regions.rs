//! Reading regions and blocks, and resolving the names of blocks.

use super::{Parsed, Parser, Use};
use crate::{BlockId, Location, OpKind, OpState, Point, RegionId, Type};

impl<'t> Parser<'t> {
    pub fn successor(&mut self) -> Parsed<BlockId> {
        let position = self.cursor.position;
        let name = self.sigil_name(b'^', "a block")?;
        Ok(self.labels.entry(name).or_insert_with(|| (self.module.new_block(&[]), Some(position))).0)
    }

    /// `%name: type`.
    pub fn argument(&mut self) -> Parsed<(Use<'t>, Type)> {
        let name = self.definition()?;
        self.expect(":")?;
        let ty = self.ty()?;
        self.skip_location().map(|()| (name, ty))
    }

    fn add_argument(&mut self, block: BlockId, (name, ty): (Use<'t>, Type)) -> Parsed {
        let value = self.module.add_argument(block, ty);
        self.define(name, value, 1)
    }

    fn block_header(&mut self, region: RegionId) -> Parsed<BlockId> {
        let position = self.cursor.position;
        let block = self.successor()?;
        let name = &self.text[position..self.cursor.end];
        if self.labels.insert(name, (block, None)).is_some_and(|(_, pending)| pending.is_none()) {
            return self.fail_at(position, format_args!("`{name}` is defined twice"));
        }
        self.module.append_block(region, block);
        if self.eat("(") {
            self.list_until(")", |parser| parser.argument().and_then(|argument| parser.add_argument(block, argument)))?;
        }
        self.expect(":").map(|()| block)
    }

    pub(super) fn check_labels(&self) -> Parsed {
        match self.labels.iter().filter_map(|(name, (_, pending))| Some(((*pending)?, name))).min() {
            Some((position, name)) => self.fail_at(position, format_args!("`{name}` is not defined")),
            None => Ok(()),
        }
    }

    /// Parses a region in braces. If `implicit` is given, the region gets at least one block, and a terminator of that
    /// kind is added if its last block has none.
    pub fn region(&mut self, arguments: &[(Use<'t>, Type)], implicit: Option<OpKind>) -> Parsed<RegionId> {
        if self.region_depth >= self.max_nesting {
            return self.fail(format_args!("regions are nested more than {} deep", self.max_nesting));
        }
        self.expect("{")?;
        self.region_depth += 1;
        let (outer_labels, outer_names) = (std::mem::take(&mut self.labels), self.in_scope.len());
        let region = self.module.new_region();
        let mut block = None;
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') || implicit.is_some() && self.at("}") {
            let entry = *block.insert(self.module.add_block(region, &[]));
            arguments.iter().try_for_each(|&argument| self.add_argument(entry, argument))?;
        }
        while self.peek() != b'}' {
            match block {
                Some(block) if self.peek() != b'^' => self.op(block)?,
                _ => block = Some(self.block_header(region)?),
            }
        }
        if let (Some(kind), Some(block)) = (implicit, block) {
            self.terminate(block, kind, self.location());
        }
        self.advance(1);
        self.check_labels()?;
        self.labels = outer_labels;
        for name in self.in_scope.drain(outer_names..) {
            self.values.remove(name);
        }
        self.region_depth -= 1;
        Ok(region)
    }

    fn terminate(&mut self, block: BlockId, kind: OpKind, location: Location) {
        if !self.module.last_op(block).is_some_and(|op| self.module.kind(op).is_terminator()) {
            let mut builder = crate::Builder::new(&mut self.module, Point::End(block));
            builder.location = location;
            match kind {
                OpKind::ScfForallInParallel => builder.scf_in_parallel(),
                _ => builder.simple(kind, &[]),
            };
        }
    }

    /// Reads a region and adds it to the op.
    pub fn add_region(
        &mut self,
        state: &mut OpState,
        arguments: &[(Use<'t>, Type)],
        implicit: Option<OpKind>,
    ) -> Parsed {
        self.region_of(state.kind, arguments, implicit).map(|region| state.regions.push(region))
    }
}
