//! Generates nests of `scf.parallel` with reductions, and with bounds that are known only at run time.

use loopcheck_ir::ValueId;
use loopcheck_ir::dialect::arith::IntBinary;

use super::writer::{Writer, reduction_kind};
use crate::{Generated, Request};

/// The largest value of the function's `index` argument.
const MAX_EXTENT: i64 = 9;

#[derive(Clone, Copy)]
struct Dimension {
    lower: i64,
    /// The upper bound minus the lower bound, or `None` if that is the function's `index` argument.
    span: Option<i64>,
    step: i64,
}

impl Dimension {
    fn max_span(self) -> i64 {
        self.span.unwrap_or(MAX_EXTENT)
    }
}

impl Writer<'_, '_> {
    /// Builds loops over `dimensions` and returns their results. For each enclosing dimension, `outer` holds the
    /// induction variable minus its lower bound, and the dimension's largest span.
    fn nest(&mut self, dimensions: &[Dimension], mut outer: Vec<(ValueId, i64)>, reductions: usize) -> Vec<ValueId> {
        let (here, inner) = dimensions.split_at(dimensions.len() - self.choices.below(dimensions.len()));
        let lower: Vec<_> = here.iter().map(|it| self.builder.const_index(it.lower)).collect();
        let steps: Vec<_> = here.iter().map(|it| self.builder.const_index(it.step)).collect();
        let upper = here.iter().map(|it| match it.span {
            Some(span) => self.builder.const_index(it.lower + span),
            None => self.binary_with_constant(IntBinary::AddI, self.extent, it.lower),
        });
        let upper: Vec<_> = upper.collect();
        let kinds: Vec<_> = (0..reductions).map(|_| reduction_kind(self.choices, self.element)).collect();
        let parallel = self.builder.scf_parallel(&lower, &upper, &steps, &vec![self.scalars[0]; reductions]);
        let ivs = parallel.ivs(&self.builder).to_vec();
        self.inside(self.builder.body(parallel.0), |this| {
            let offset = |(iv, it): (ValueId, &Dimension)| {
                (this.binary_with_constant(IntBinary::SubI, iv, it.lower), it.max_span())
            };
            outer.extend(ivs.into_iter().zip(here).map(offset));
            let values = if inner.is_empty() {
                let position = this.linearize(outer);
                let (loaded, old) = (this.load_from_other_row(0, position), this.load(this.rows[0], position));
                let value = this.combine(loaded, old);
                this.store(value, this.rows[0], position);
                vec![value; reductions]
            } else {
                this.nest(inner, outer, reductions)
            };
            let reduced = values
                .into_iter()
                .zip(kinds)
                .map(|(value, kind)| (this.reduction_operand(value, kind), kind.combiner().expect("a reduction")));
            let reduced: Vec<_> = reduced.collect();
            this.builder.scf_reduce(&reduced);
        });
        self.builder.results(parallel.0).to_vec()
    }
}

pub(super) fn program(Request { choices, module, name, .. }: Request) -> Generated {
    let (mut dimensions, mut cells) = (Vec::new(), 1);
    for _ in 0..choices.pick(&[1, 1, 2, 2, 2, 3, 4]) {
        let room = 200 / cells;
        let span = (room < MAX_EXTENT || !choices.chance(30)).then(|| choices.between(1, room.min(11)));
        dimensions.push(Dimension { lower: choices.pick(&[0, 0, 1, -3]), span, step: choices.pick(&[1, 1, 1, 2, 3]) });
        cells *= dimensions[dimensions.len() - 1].max_span();
    }
    let reductions = choices.pick(&[0, 0, 1, 1, 2]);
    let mut writer = Writer::new(module, choices, name, 1, cells);
    let zero = writer.builder.const_index(0);
    writer.enter_block(zero);
    for (position, result) in (0..).zip(writer.nest(&dimensions, Vec::new(), reductions)) {
        let position = writer.builder.const_index(position);
        writer.store(result, writer.rows[1], position);
    }
    let is_dynamic = dimensions.iter().any(|it| it.span.is_none());
    let extents = [MAX_EXTENT, writer.choices.between(1, MAX_EXTENT), writer.choices.between(-2, 0)];
    writer.finish(&extents[..if is_dynamic { 3 } else { 1 }], None)
}
