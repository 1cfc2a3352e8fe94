//! How a row of the table of ops is written.

use super::{Checked, Op, Spec, format};
use crate::text::parser::{Parsed, Parser};
use crate::text::printer::Printer;
use crate::{Module, OpKind, OpState, SymbolTable};

type Parse = for<'t> fn(&mut Parser<'t>, &mut OpState) -> Parsed;
type Print = fn(&mut Printer, Op) -> Option<()>;

#[derive(Clone)]
pub(crate) enum Syntax {
    Format(Vec<format::Step>),
    Custom(Parse, Print),
}

/// The names of some ops, separated by spaces, and the description that they share.
pub(super) struct Row(pub String, pub Spec);

pub(super) fn row(names: impl Into<String>, signature: &'static str, format: &'static str) -> Row {
    let mut spec = Spec::new(signature);
    spec.syntax = Syntax::Format(format::compile(&mut spec, &mut format.split_whitespace()));
    Row(names.into(), spec)
}

pub(super) fn custom(names: impl Into<String>, signature: &'static str, parse: Parse, print: Print) -> Row {
    Row(names.into(), Spec { syntax: Syntax::Custom(parse, print), ..Spec::new(signature) })
}

/// The names of a family's members. If a member also appears in an earlier row, the earlier row wins.
pub(super) fn family<T: Copy + Into<OpKind>>(members: &[T]) -> String {
    members.iter().map(|&member| member.into().name()).collect::<Vec<_>>().join(" ")
}

impl Row {
    /// Adds rules that run after the signature has been checked, so they may rely on it. They may not assume that any
    /// other op is valid.
    pub(super) fn check(self, rules: fn(Op) -> Checked) -> Self {
        Self(self.0, Spec { rules: Some(rules), ..self.1 })
    }

    /// Adds rules about the symbols that the op refers to.
    pub(super) fn symbols(self, rules: fn(Op, &SymbolTable) -> Checked) -> Self {
        Self(self.0, Spec { symbol_rules: Some(rules), ..self.1 })
    }

    /// Adds a function that fills in what custom or generic form may leave out. It runs before any check.
    pub(super) fn infer(self, infer: fn(&mut Module, &mut OpState) -> Option<()>) -> Self {
        Self(self.0, Spec { infer: Some(infer), ..self.1 })
    }
}
