//! Goes on after an error in the body of a function, if the caller has asked for that.

use super::{Parsed, Parser, Use};
use crate::{OpKind, RegionId, Type};

impl<'t> Parser<'t> {
    /// As [`Self::region`], for a region of an op of the kind `owner`. A function's body that cannot be read is left
    /// empty, and is listed in `unreadable`.
    pub(super) fn region_of(
        &mut self,
        owner: OpKind,
        arguments: &[(Use<'t>, Type)],
        implicit: Option<OpKind>,
    ) -> Parsed<RegionId> {
        let Some(earlier) = self.unreadable.as_ref().map(Vec::len).filter(|_| owner.is_function()) else {
            return self.region(arguments, implicit);
        };
        let (start, labels, forward) = (self.cursor, self.labels.clone(), std::mem::take(&mut self.forward));
        let (depth, nesting, names, numbered) =
            (self.region_depth, self.nesting, self.in_scope.len(), self.numbered.len());
        // A function cannot use a value from outside, so all that it uses must be defined by its end.
        let parsed = self.region(arguments, implicit).and_then(|body| self.check_forward_uses().map(|()| body));
        self.forward = forward;
        let Err(error) = parsed else { return parsed };
        (self.cursor, self.labels, self.region_depth, self.nesting) = (start, labels, depth, nesting);
        self.numbered.truncate(numbered);
        for name in self.in_scope.drain(names..) {
            self.values.remove(name);
        }
        if self.skip_braces().is_none() {
            return Err(error);
        }
        let body = self.module.new_region();
        if let Some(unreadable) = &mut self.unreadable {
            unreadable.truncate(earlier);
            unreadable.push((body, *error));
        }
        Ok(body)
    }

    /// Moves past the `{` at the cursor and the `}` that matches it.
    fn skip_braces(&mut self) -> Option<()> {
        let mut depth = 0u32;
        loop {
            match self.peek() {
                b'{' => depth += 1,
                _ if depth == 0 || self.rest().is_empty() => return None,
                b'}' => depth -= 1,
                b'"' => {
                    self.string().ok()?;
                    continue;
                }
                _ => {}
            }
            self.advance(self.text[self.cursor.position..].chars().next()?.len_utf8());
            if depth == 0 {
                return Some(());
            }
        }
    }
}
