//! Translates the ops of which a thread leaves a record for the host: prints, and math functions.
//!
//! A thread reserves the cells of a record by adding to a counter, so the records lie in an order in which they can have
//! been made. A record is the number of its [`RecordSite`], and then its scalars in 32-bit halves.

use loopcheck_ir::{Attr, FloatKind, OpId, OpKind};

use super::code::Statement;
use super::hazards::Accesses;
use super::value::Space;
use super::{Flag, Parameter, ScalarType, Translated, Translator, Word, untranslatable};
use crate::accuracy::built_in;

/// An op that writes records.
#[derive(Clone, Debug)]
pub(crate) enum RecordSite {
    /// A print, with the types of the scalars in its operands.
    Print(OpId, Vec<ScalarType>),
    /// A function of this type. Its record has two operands and the result, all as `f32`.
    Function(OpKind, FloatKind),
}

impl Translator<'_> {
    fn record(&mut self, site: RecordSite, cells: Vec<String>) -> Translated {
        let cells = [vec![self.state.record_sites.len().to_string()], cells].concat();
        self.state.record_sites.push(site);
        let (first, end, length) =
            (self.parameter(Parameter::Records), self.parameter(Parameter::Scratch(Word::I32)), cells.len());
        let at = self.temporary(Word::I32, &format!("i32(atomicAdd(&global_32.record_cells, {length}u))"));
        // The first test keeps a counter that is about to wrap from passing the second.
        let fits = format!("(u32({at}) <= u32({end})) & ({first} + {at} + {length} <= {end})");
        self.flag_if(Flag::RecordsFull, &format!("!({fits})"));
        let write = |this: &mut Self| {
            for (offset, cell) in cells.iter().enumerate() {
                this.line(format!("store_global_32({first} + {at} + {offset}, {cell});"));
            }
            Ok(())
        };
        self.branch(fits, true, write, |_| Ok(()))
    }

    pub(super) fn print(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let text = module.attr(op, "format").or(module.attr(op, "stringLiteral"));
        let ends_line = match text {
            Some(text) => text.as_str().is_some_and(|text| text.ends_with('\n')),
            None => module.attr(op, "punctuation").and_then(Attr::as_keyword).is_none_or(|name| name == "newline"),
        };
        // The parts of lines that several threads print may interleave in any way.
        if !ends_line {
            return untranslatable("a print that does not end its line");
        } else if self.state.may_repeat {
            return untranslatable("a print in the region of a reduction or an atomic update");
        }
        let (mut types, mut cells) = (Vec::new(), Vec::new());
        for &operand in module.operands(op) {
            if module.kind(op) == OpKind::GpuPrintf && !module.type_of(operand).is_scalar() {
                return untranslatable(format!("gpu.printf of a {}", module.type_of(operand)));
            }
            for element in self.elements(operand)? {
                types.push(self.scalar_type(operand)?);
                cells.extend(element.word().halves(&self.text(&element)));
            }
        }
        // A barrier orders prints only if it orders the updates of the counter.
        self.state.code.push(Statement::Accesses(Accesses::write(Space::Global)));
        self.record(RecordSite::Print(op, types), cells)
    }

    /// Computes a function whose last digits WGSL leaves open, on `f32` operands that stand for `scalar_type`.
    pub(super) fn math_function(
        &mut self,
        kind: OpKind,
        scalar_type: ScalarType,
        operands: &[&str],
    ) -> Translated<String> {
        let (Some(name), Some(float)) = (built_in(kind), scalar_type.float) else {
            return untranslatable(kind.name());
        };
        if scalar_type.word() == Word::I64 {
            return untranslatable(format!("{} of f64", kind.name()));
        }
        let arguments: Vec<_> =
            ["lhs", "rhs"].iter().zip(operands).map(|(side, it)| format!("{side}_32({it})")).collect();
        let result = self.temporary(Word::I32, &format!("bitcast<i32>({name}({}))", arguments.join(", ")));
        let cells = [operands[0], operands.get(1).unwrap_or(&"0"), &result].map(String::from);
        self.record(RecordSite::Function(kind, float), cells.into())?;
        Ok(result)
    }
}
