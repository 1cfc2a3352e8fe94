//! The state of the printer, and the pieces that the syntax of ops is printed from: values, types, lists and regions.
//!
//! Values get new names in order of first appearance. The names of the source text are not used. They are numbers,
//! which are fast to print, unless the caller asks for [readable](super::readable) ones.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::PrintOptions;
use super::affine::write_expr;
use super::display::{write_attr, write_dictionary, write_int, write_list, write_result_types, write_type};
use super::readable::Taken;
use crate::dialect::Mixed;
use crate::dialect::affine::Applied;
use crate::op::Op;
use crate::{AffineExpr, Attr, BlockId, Module, NamedAttr, OpId, OpKind, RegionId, Type, ValueDef, ValueId};

#[derive(Clone, Copy)]
enum Name {
    Result(u32),
    Argument(u32),
    /// An integer constant, named after its value as in `%c4`. Only the first of each value and type in a function gets
    /// such a name.
    Constant(i64, Type),
}

/// The value names that are already taken.
#[derive(Clone, Default)]
pub(super) struct Numbering {
    constants: FxHashSet<(i64, Type)>,
    results: u32,
    arguments: u32,
    readable: Taken,
}

pub(crate) struct Printer<'m> {
    pub module: &'m Module,
    pub out: String,
    pub options: PrintOptions,
    indent: usize,
    names: FxHashMap<ValueId, Name>,
    /// Used in place of `names` if it is present.
    readable_names: Option<FxHashMap<ValueId, String>>,
    labels: FxHashMap<BlockId, u32>,
    pub(super) numbering: Numbering,
}

impl<'m> Printer<'m> {
    pub(super) fn new(module: &'m Module, options: PrintOptions, is_readable: bool) -> Self {
        let names = FxHashMap::with_capacity_and_hasher(96, Default::default());
        let (out, labels, numbering) = (String::with_capacity(4096), Default::default(), Default::default());
        Self {
            module,
            out,
            options,
            indent: 0,
            names,
            readable_names: is_readable.then(Default::default),
            labels,
            numbering,
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    pub fn int(&mut self, value: i64) -> &mut Self {
        write_int(&mut self.out, value);
        self
    }

    pub fn ty(&mut self, ty: Type) -> &mut Self {
        write_type(&mut self.out, ty);
        self
    }

    pub fn attr(&mut self, attr: &Attr) -> &mut Self {
        write_attr(&mut self.out, attr);
        self
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            write(self.text(if position > 0 { ", " } else { "" }), item);
        }
        self
    }

    fn name(&mut self, value: ValueId) -> Name {
        let next = |counter: &mut u32| std::mem::replace(counter, *counter + 1);
        *self.names.entry(value).or_insert_with(|| match (self.module.def(value), self.module.constant_attr(value)) {
            (ValueDef::Argument(..), _) => Name::Argument(next(&mut self.numbering.arguments)),
            (_, Some(&Attr::Int(number, ty))) if self.numbering.constants.insert((number, ty)) => {
                Name::Constant(number, ty)
            }
            _ => Name::Result(next(&mut self.numbering.results)),
        })
    }

    pub fn value(&mut self, value: ValueId) -> &mut Self {
        if let Some(names) = &mut self.readable_names {
            let name = names.entry(value).or_insert_with(|| self.numbering.readable.name(self.module, value));
            self.out.extend(["%", name]);
            return self;
        }
        match self.name(value) {
            Name::Result(number) => self.text("%").int(number.into()),
            Name::Argument(number) => self.text("%arg").int(number.into()),
            Name::Constant(number, Type::Int(1)) => self.text(if number == 0 { "%false" } else { "%true" }),
            Name::Constant(number, Type::Index) => self.text("%c").int(number),
            Name::Constant(number, ty) => self.text("%c").int(number).text("_").ty(ty),
        }
    }

    pub fn values(&mut self, values: &[ValueId]) -> &mut Self {
        self.list(values.iter().copied(), Self::value)
    }

    pub fn types(&mut self, values: &[ValueId]) -> &mut Self {
        self.list(values, |printer, &value| printer.ty(printer.module.type_of(value)))
    }

    /// `%a, %b : type, type`, or nothing.
    pub fn typed_values(&mut self, values: &[ValueId]) -> &mut Self {
        if values.is_empty() { self } else { self.values(values).text(" : ").types(values) }
    }

    /// `%a: type, %b: type`.
    pub fn arguments(&mut self, values: &[ValueId]) -> &mut Self {
        self.list(values, |printer, &value| printer.value(value).text(": ").types(&[value]))
    }

    /// `(%argument = %init, ...)`.
    pub fn assignments(&mut self, arguments: &[ValueId], inits: &[ValueId]) -> &mut Self {
        let pairs = arguments.iter().zip(inits);
        self.text("(")
            .list(pairs, |printer, (&argument, &init)| printer.value(argument).text(" = ").value(init))
            .text(")")
    }

    /// ` -> (types)`, or nothing.
    pub fn arrow_types(&mut self, values: &[ValueId]) -> &mut Self {
        if values.is_empty() { self } else { self.text(" -> (").types(values).text(")") }
    }

    pub fn function_type(&mut self, operands: &[ValueId], results: &[ValueId]) -> &mut Self {
        self.text("(").types(operands).text(") -> ");
        write_result_types(&mut self.out, &self.module.types_of(results));
        self
    }

    pub fn mixed_list(&mut self, list: &[Mixed]) -> &mut Self {
        self.list(list, |printer, entry| match *entry {
            Mixed::Static(literal) => printer.int(literal),
            Mixed::Dynamic(value) => printer.value(value),
        })
    }

    /// `(dimensions)[symbols]`.
    pub fn map_operands(&mut self, applied: Applied) -> &mut Self {
        let (dims, symbols) = applied.operands.split_at(applied.map.dims as usize);
        self.text("(").values(dims).text(")");
        if symbols.is_empty() { self } else { self.text("[").values(symbols).text("]") }
    }

    /// Prints `exprs` with operands in place of dimensions and symbols. Returns `None` if one value is both a dimension
    /// and a symbol, because MLIR would read every mention of it as the same one of the two.
    pub fn affine_exprs(&mut self, applied: Applied, exprs: &[AffineExpr]) -> Option<&mut Self> {
        let (dims, symbols) = applied.operands.split_at(applied.map.dims as usize);
        if symbols.iter().any(|symbol| dims.contains(symbol)) {
            return None;
        }
        let mut text = std::mem::take(&mut self.out);
        write_list(&mut text, "", exprs, "", |text, expr| {
            write_expr(text, expr, &mut |text, leaf| {
                std::mem::swap(&mut self.out, text);
                match (leaf, applied.operand(leaf)) {
                    (AffineExpr::Symbol(_), Some(value)) => self.text("symbol(").value(value).text(")"),
                    (_, value) => self.values(value.as_slice()),
                };
                std::mem::swap(&mut self.out, text);
            });
        });
        self.out = text;
        Some(self)
    }

    /// Prints `before` and a dictionary of the attributes that are not `elided`. Prints nothing if none is left.
    pub fn attrs_unless(
        &mut self,
        before: &str,
        attrs: &[NamedAttr],
        elided: impl Fn(&NamedAttr) -> bool,
    ) -> &mut Self {
        let mut shown: SmallVec<[&NamedAttr; 8]> = attrs.iter().filter(|attr| !elided(attr)).collect();
        if !shown.is_empty() {
            shown.sort_unstable_by_key(|attr| attr.name);
            write_dictionary(&mut self.text(before).out, shown);
        }
        self
    }

    pub fn newline(&mut self) -> &mut Self {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent));
        self
    }

    pub fn label(&mut self, block: BlockId) -> &mut Self {
        let number = self.labels.get(&block).copied().unwrap_or(u32::MAX);
        self.text("^bb").int(number.into())
    }

    /// Prints a region in braces. `named` means that the op's syntax has already named the entry block's arguments.
    /// `implicit` is a terminator that may be left out, because the parser adds it.
    pub fn region(&mut self, region: RegionId, named: bool, implicit: Option<OpKind>) -> &mut Self {
        let (module, blocks) = (self.module, self.module.blocks(region));
        if blocks.len() > 1 {
            self.labels.extend(blocks.iter().copied().zip(0..));
        }
        self.text("{");
        for (position, &block) in blocks.iter().enumerate() {
            let arguments = self.arguments_for_release(module, block);
            if position > 0 || !named && (!arguments.is_empty() || module.first_op(block).is_none()) {
                self.newline().text("^bb").int(position as i64);
                if !arguments.is_empty() {
                    self.text("(").arguments(arguments).text(")");
                }
                self.text(":");
            }
            self.indent += 1;
            for op in module.ops(block) {
                if !(Some(module.kind(op)) == implicit
                    && module.next_op(op).is_none()
                    && is_empty_terminator(module, op))
                {
                    self.newline().op(op);
                }
            }
            self.end_block_for_release(block);
            self.indent -= 1;
        }
        self.newline().text("}")
    }

    /// Prints a space and the op's region `index`. The op's syntax must have named the entry block's arguments.
    pub fn body(&mut self, op: Op, index: usize, implicit: Option<OpKind>) -> &mut Self {
        self.text(" ").region(op.regions()[index], true, implicit)
    }
}

/// Whether a terminator has no operands, attributes or nested ops, so that it can be left out.
fn is_empty_terminator(module: &Module, op: OpId) -> bool {
    let is_empty = |&region| matches!(module.blocks(region), &[block] if module.first_op(block).is_none());
    module.operands(op).is_empty() && module.attrs(op).is_empty() && module.regions(op).iter().all(is_empty)
}
