//! Puts the body of an op whose first region runs once in the place of that op.

use loopcheck_ir::{Attr, Point, ValueId};

use super::Rewrite;

impl Rewrite<'_> {
    /// The buffer from which each result is read, where the body yields nothing. It is that of the operand to which
    /// the result is tied, or else a new one, which is added to `given`.
    fn result_buffers(&mut self, given: &mut Vec<ValueId>, sizes: &[Vec<ValueId>]) -> Option<Vec<ValueId>> {
        let tied = self.attr(&self.description.tied).as_ref().and_then(Attr::to_ints).unwrap_or_default();
        let mut buffers = Vec::new();
        for (position, sizes) in sizes.iter().enumerate() {
            buffers.push(match tied.get(position).and_then(|&operand| usize::try_from(operand).ok()) {
                Some(operand) => *given.get(operand)?,
                None => {
                    given.push(self.allocate(self.results[position], sizes)?);
                    *given.last()?
                }
            });
        }
        Some(buffers)
    }

    /// The arguments of the body get the operands. One that is a buffer gets a copy of a tensor.
    pub(super) fn inline_region(&mut self) -> Option<()> {
        let (op, sizes) = (self.op, self.sizes()?);
        let &[body] = self.builder.blocks(*self.builder.regions(op).first()?) else { return None };
        let (arguments, end) = (self.builder.arguments(body).to_vec(), self.builder.last_op(body)?);
        let mut given = self.selected();
        for (value, &argument) in given.iter_mut().zip(&arguments) {
            if self.builder.type_of(*value).as_tensor().is_some()
                && self.builder.type_of(argument).as_memref().is_some()
            {
                *value = self.copy_to_buffer(*value)?;
            }
        }
        let is_yielded = self.builder.operands(end).len() == self.results.len();
        let buffers = if is_yielded { Vec::new() } else { self.result_buffers(&mut given, &sizes)? };
        let is_terminator = self.builder.results(end).is_empty() && self.builder.regions(end).is_empty();
        let types = self.builder.types_of(&arguments);
        let given = given.get(..types.len()).filter(|_| is_terminator)?.iter().zip(types);
        let given: Vec<_> = given.map(|(&value, ty)| self.convert(value, ty)).collect::<Option<_>>()?;

        // What follows the body is built first, since nothing may be moved until all is known to fit.
        let anchor = self.builder.constant(Attr::bool(true));
        let mut results = if is_yielded { self.builder.operands(end).to_vec() } else { Vec::new() };
        for buffer in buffers {
            results.push(self.read(buffer)?);
        }
        let results = self.as_results(&results)?;
        self.promise_sizes(&results, &sizes);
        let anchor = self.builder.defining_op(anchor)?;
        self.builder.move_body(body, Point::Before(anchor));
        self.builder.erase(anchor);
        self.builder
            .results(op)
            .to_vec()
            .into_iter()
            .zip(results)
            .for_each(|(old, new)| self.builder.replace_all_uses(old, new));
        arguments.into_iter().zip(given).for_each(|(old, new)| self.builder.replace_all_uses(old, new));
        self.builder.erase(op);
        Some(())
    }
}
