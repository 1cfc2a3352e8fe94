//! Builds what an op promises of its values. Passes rely on that, so an input that breaks a promise is undefined.

use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::{Attr, Builder, DYNAMIC, OpId, OpKind, OpState, Type, ValueId};

use super::Rewrite;

/// The number after `name =` in the text of an attribute.
fn field(text: &str, name: &str) -> Option<u64> {
    let (_, rest) = text.split_once(&format!("{name} = "))?;
    rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

pub(crate) fn assume(builder: &mut Builder, condition: ValueId) -> OpId {
    let state = OpState::new(OpKind::from_name("llvm.intr.assume")).operands(&[condition]);
    builder.build(state.attr("op_bundle_sizes", Attr::IntArray(32, [].into())))
}

impl Rewrite<'_> {
    pub(super) fn promise(&mut self, condition: ValueId) {
        assume(&mut self.builder, condition);
    }

    pub(super) fn is_multiple(&mut self, value: ValueId, divisor: i64) -> ValueId {
        let ty = self.builder.type_of(value);
        let [divisor, zero] = [divisor, 0].map(|it| self.builder.const_int(it, ty));
        let remainder = self.builder.binary(IntBinary::RemUI, value, divisor);
        self.builder.cmpi(IntPredicate::Eq, remainder, zero)
    }

    pub(super) fn dim(&mut self, value: ValueId, dimension: usize) -> ValueId {
        let is_buffer = self.builder.type_of(value).as_memref().is_some();
        let dimension = self.builder.const_index(dimension as i64);
        let state = OpState::new(if is_buffer { OpKind::MemRefDim } else { OpKind::TensorDim });
        self.builder.value(state.operands(&[value, dimension]).result(Type::Index))
    }

    /// Each of `values` has the dynamic sizes that `sizes` lists for it.
    pub(super) fn promise_sizes(&mut self, values: &[ValueId], sizes: &[Vec<ValueId>]) {
        for (&value, sizes) in values.iter().zip(sizes) {
            let shape = self.builder.type_of(value).shape().unwrap_or(&[]);
            for (dimension, &size) in (0..shape.len()).filter(|&at| shape[at] == DYNAMIC).zip(sizes) {
                let actual = self.dim(value, dimension);
                let is_equal = self.builder.cmpi(IntPredicate::Eq, actual, size);
                self.promise(is_equal);
            }
        }
    }

    fn is_within(&mut self, value: ValueId, range: &Attr) -> Option<ValueId> {
        let (Attr::Opaque(text), ty) = (range, self.builder.type_of(value)) else { return None };
        let highest = u64::MAX >> (64 - ty.int_width().filter(|width| (1..=64).contains(width))?);
        let mut all = self.builder.constant(Attr::bool(true));
        for (name, predicate) in [("umin", Some(IntPredicate::Uge)), ("umax", Some(IntPredicate::Ule)), ("udiv", None)]
        {
            let Some(number) = field(text, name).map(|it| it.min(highest) as i64) else { continue };
            let holds = match predicate {
                Some(predicate) => {
                    let bound = self.builder.const_int(number, ty);
                    self.builder.cmpi(predicate, value, bound)
                }
                None => self.is_multiple(value, number.max(1)),
            };
            all = self.builder.binary(IntBinary::AndI, all, holds);
        }
        Some(all)
    }

    /// The attribute has a list of ranges for each value. At some position of those lists, all values are in range.
    pub(super) fn promise_ranges(&mut self, values: &[ValueId]) -> Option<()> {
        let Some(attr) = self.attr(&self.description.ranges) else { return Some(()) };
        let lists: Vec<&[Attr]> = attr.as_array()?.iter().map(Attr::as_array).collect::<Option<_>>()?;
        let mut any = self.builder.constant(Attr::bool(lists.iter().all(|list| list.is_empty())));
        for position in 0..lists.iter().map(|list| list.len()).max()? {
            let mut all = self.builder.constant(Attr::bool(true));
            for (&value, range) in
                values.iter().zip(&lists).filter_map(|(it, list)| Some((it, list.get(position).or(list.first())?)))
            {
                let holds = self.is_within(value, range)?;
                all = self.builder.binary(IntBinary::AndI, all, holds);
            }
            any = self.builder.binary(IntBinary::OrI, any, all);
        }
        self.promise(any);
        Some(())
    }
}
