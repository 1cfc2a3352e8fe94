//! Puts the body of an MLIR function in the place of the op that it defines.
//!
//! The function's text may hold `${operand0}` or `${result0}` for a type, with `.element` or `.rank` after it, and
//! `${NAME}` for an attribute of the op. `${NAME.value}` is an integer without its type, or a string without its quotes.

use loopcheck_ir::{Attr, Mapping, Module, OpId, Point, Type, ValueId, parse};
use rustc_hash::FxHashMap;

use super::Rewrite;

/// By text, the functions that have been parsed. One that is not valid for the types of an op is `None`.
pub(super) type Templates = FxHashMap<String, Option<Module>>;

const FROM_DESCRIPTION: &str = "loopcheck.from_description";

/// Whether an op with regions stands in a function that defines another op, and not in the user's program.
pub fn is_from_description(module: &Module, op: OpId) -> bool {
    module.attr(op, FROM_DESCRIPTION).is_some()
}

impl Rewrite<'_> {
    fn substitute(&self, name: &str, operands: &[Type]) -> Option<String> {
        let (whole, part) = name.split_once('.').unwrap_or((name, ""));
        let numbered =
            |prefix: &str, types: &[Type]| types.get(whole.strip_prefix(prefix)?.parse::<usize>().ok()?).copied();
        match (numbered("operand", operands).or(numbered("result", &self.results)), part) {
            (Some(ty), "") => Some(ty.to_string()),
            (Some(ty), "element") => Some(ty.element().to_string()),
            (Some(ty), "rank") => Some(ty.rank()?.to_string()),
            (None, "value") => match self.builder.attr_or_property(self.op, whole)? {
                Attr::Int(number, _) => Some(number.to_string()),
                attr => attr.as_str().map(Into::into),
            },
            _ => Some(self.builder.attr_or_property(self.op, name)?.to_string()),
        }
    }

    fn filled_in(&self, text: &str, operands: &[Type]) -> Option<String> {
        let mut pieces = text.split("${");
        let mut filled = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}')?;
            filled.extend([&self.substitute(name, operands)?, rest]);
        }
        Some(filled)
    }

    pub(super) fn instantiate(&mut self, text: &str, templates: &mut Templates) -> Option<Vec<ValueId>> {
        let mut operands = self.selected();
        let text = self.filled_in(text, &self.builder.types_of(&operands))?;
        let from = templates.entry(text).or_insert_with_key(|text| parse(text).ok()).as_ref()?;
        let &[function] = &from.functions()[..] else { return None };
        let &[body] = from.blocks(*from.regions(function.0).first()?) else { return None };
        operands.extend(self.destinations()?);
        let (mut mapping, end) = (Mapping::default(), from.last_op(body)?);
        if operands.len() != from.arguments(body).len() || from.operands(end).len() != self.results.len() {
            return None;
        }
        for (&argument, operand) in from.arguments(body).iter().zip(operands) {
            mapping.insert(argument, self.convert(operand, from.type_of(argument))?);
        }
        let location = self.builder.location;
        for op in from.ops(body).filter(|&op| op != end) {
            let copy = self.builder.import_op(from, op, Point::Before(self.op), &mut mapping);
            for inner in self.builder.find_all(copy, |_| true) {
                self.builder.set_location(inner, location);
                if !self.builder.regions(inner).is_empty() {
                    self.builder.set_attr(inner, FROM_DESCRIPTION, Attr::Unit);
                }
            }
        }
        self.as_results(&mapping.get_all(from.operands(end)))
    }
}
