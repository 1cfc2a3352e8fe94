//! The rule for the casts that also scale their operand.

use loopcheck_ir::OpKind;

use crate::builder::{Class, Generator};

pub(super) fn cast(g: &mut Generator, kind: OpKind) -> Option<()> {
    (g.is_recent() && g.is_on_host() && (g.odds.half > 0 || g.odds.narrow_float > 0)).then_some(())?;
    let container = g.draw_container();
    let source = g.source(container, Class::Float, 0..=3);
    let result = g.scale_through_narrow_float(kind, source)?;
    g.offer(result)
}
