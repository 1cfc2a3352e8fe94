//! Prints one op. It uses the custom form of the op's row in [`crate::ops`] if the op passes that row's checks and the
//! form can express it, and generic form otherwise.

use super::display::write_string;
use super::printer::Printer;
use crate::ops::{self, Op, PROPERTIES, Syntax, VERBATIM};
use crate::{Attr, NamedAttr, OpId, OpKind, Release};

impl Printer<'_> {
    pub fn attrs_after(&mut self, before: &str, op: Op, elided: &[&str]) -> &mut Self {
        let segmented = || ops::of(op.kind()).is_some_and(|spec| spec.segmented);
        self.attrs_unless(before, op.attrs(), |attr| {
            attr.name == ops::SEGMENTS && segmented() || elided.contains(&attr.name)
        })
    }

    pub fn attrs(&mut self, op: Op, elided: &[&str]) -> &mut Self {
        self.attrs_after(" ", op, elided)
    }

    pub fn op(&mut self, id: OpId) {
        let op = Op::new(self.module, id);
        let spec = ops::of(op.kind());
        if spec.is_none()
            && let Some(text) = op.attr(VERBATIM).and_then(Attr::as_str)
        {
            return self.out.push_str(text);
        }
        let results = self.results_for_release(op);
        if !results.is_empty() {
            self.values(results).text(" = ");
        }
        // Numbering is restored after each function, so that a function's text does not depend on the functions before
        // it.
        let outer = spec.is_some_and(|spec| spec.isolated).then(|| self.numbering.clone());
        let start = self.out.len();
        let custom = spec
            .filter(|_| !self.options.generic && self.release_accepts_custom_form(op) && op.attr(PROPERTIES).is_none());
        let printed = custom.filter(|spec| spec.check(op).is_ok()).and_then(|spec| {
            self.text(self.short_name(op));
            match &spec.syntax {
                Syntax::Format(steps) => ops::format::print(self, spec, steps, op),
                Syntax::Custom(_, print) => print(self, op),
            }
        });
        if printed.is_none() {
            self.out.truncate(start);
            self.generic_op(op);
        }
        if let Some(outer) = outer {
            self.numbering = outer;
        }
    }

    fn short_name(&self, op: Op) -> &'static str {
        match (op.kind(), op.parent().map(Op::kind)) {
            (OpKind::Module, None | Some(OpKind::Module)) => "module",
            (OpKind::Return, Some(OpKind::Func)) => "return",
            (kind, _) => kind.name(),
        }
    }

    fn generic_op(&mut self, op: Op) {
        let (name, attrs) = self.spelling_for_release(op);
        let attrs = ops::generic_llvm_attrs(op, &attrs, self.options.release).map_or(attrs, Into::into);
        write_string(&mut self.out, name);
        self.text("(").values(op.operands).text(")");
        if let successors @ [_, ..] = self.module.successors(op.id) {
            self.text("[").list(successors.iter().copied(), Self::label).text("]");
        }
        // In MLIR 19, `affine.if` has no properties. Both releases accept its condition as an ordinary attribute.
        let spec =
            ops::of(op.kind()).filter(|_| !(self.options.release == Release::V19 && op.kind() == OpKind::AffineIf));
        let is_llvm_call = op.kind() == OpKind::LlvmCall;
        let inherent = |attr: &NamedAttr| {
            spec.is_some_and(|spec| spec.is_inherent(attr.name) || is_llvm_call && attr.name == ops::SEGMENTS)
        };
        if let (Some(_), unknown @ [_, ..]) = (spec, self.module.unknown_properties(op.id)) {
            let all: Vec<_> = attrs.iter().filter(|attr| inherent(attr)).chain(unknown).cloned().collect();
            self.attrs_unless(" <", &all, |_| false).text(">");
        } else if let Some(properties) = op.attr(PROPERTIES) {
            self.text(" <").attr(properties).text(">");
        } else if attrs.iter().any(inherent) {
            self.attrs_unless(" <", &attrs, |attr| !inherent(attr)).text(">");
        }
        if !op.regions().is_empty() {
            let regions = self.regions_for_release(op);
            self.text(" (").list(regions, |printer, &region| printer.region(region, false, None)).text(")");
        }
        self.attrs_unless(" ", &attrs, |attr| inherent(attr) || attr.name == PROPERTIES);
        let results = self.results_for_release(op);
        self.text(" : ").function_type(op.operands, results);
    }
}
