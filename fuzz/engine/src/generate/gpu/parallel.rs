//! Nests of `scf.parallel` with reductions, and with bounds that are known only at run time.

use loopcheck_ir::ValueId;
use loopcheck_ir::dialect::arith::IntBinary;

use super::writer::{Writer, reduction_kind};
use crate::generate::{Generated, Request};

/// The largest value of the function's `index` argument.
const MOST_EXTENT: i64 = 9;

#[derive(Clone, Copy)]
struct Dimension {
    lower: i64,
    /// From the lower bound to the upper. `None` if the argument gives it.
    span: Option<i64>,
    step: i64,
}

impl Dimension {
    fn most_span(self) -> i64 {
        self.span.unwrap_or(MOST_EXTENT)
    }
}

impl Writer<'_, '_> {
    /// `outer` has the offset of each enclosing dimension from its lower bound, with its span.
    fn nest(&mut self, dimensions: &[Dimension], mut outer: Vec<(ValueId, i64)>, reductions: usize) -> Vec<ValueId> {
        let (own, inner) = dimensions.split_at(dimensions.len() - self.choices.below(dimensions.len()));
        let lower: Vec<_> = own.iter().map(|it| self.builder.const_index(it.lower)).collect();
        let steps: Vec<_> = own.iter().map(|it| self.builder.const_index(it.step)).collect();
        let upper = own.iter().map(|it| match it.span {
            Some(span) => self.builder.const_index(it.lower + span),
            None => self.by_constant(IntBinary::AddI, self.extent, it.lower),
        });
        let upper: Vec<_> = upper.collect();
        let kinds: Vec<_> = (0..reductions).map(|_| reduction_kind(self.choices, self.element)).collect();
        let parallel = self.builder.scf_parallel(&lower, &upper, &steps, &vec![self.scalars[0]; reductions]);
        let ivs = parallel.ivs(&self.builder).to_vec();
        self.inside(self.builder.body(parallel.0), |this| {
            let offset =
                |(iv, it): (ValueId, &Dimension)| (this.by_constant(IntBinary::SubI, iv, it.lower), it.most_span());
            outer.extend(ivs.into_iter().zip(own).map(offset));
            let values = if inner.is_empty() {
                let position = this.linear(outer);
                let (seen, old) = (this.read_elsewhere(0, position), this.load(this.rows[0], position));
                let value = this.mix(seen, old);
                this.store(value, this.rows[0], position);
                vec![value; reductions]
            } else {
                this.nest(inner, outer, reductions)
            };
            let reduced = values
                .into_iter()
                .zip(kinds)
                .map(|(value, kind)| (this.summand(value, kind), kind.combiner().expect("a reduction")));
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
        let span = (room < MOST_EXTENT || !choices.chance(30)).then(|| choices.between(1, room.min(11)));
        dimensions.push(Dimension { lower: choices.pick(&[0, 0, 1, -3]), span, step: choices.pick(&[1, 1, 1, 2, 3]) });
        cells *= dimensions[dimensions.len() - 1].most_span();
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
    let extents = [MOST_EXTENT, writer.choices.between(1, MOST_EXTENT), writer.choices.between(-2, 0)];
    writer.finish(&extents[..if is_dynamic { 3 } else { 1 }], None)
}
