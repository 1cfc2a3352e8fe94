//! The rule for integers wider than 64 bits. They stay inside the rule, since ranges and inputs have only 64 bits.

use loopcheck_ir::dialect::arith::{Cast, IntBinary};
use loopcheck_ir::{Attr, OpKind, Type, ValueId};

use super::shared::{offer_results, state};
use crate::builder::{Class, Container, Generator};

fn constant(g: &mut Generator, value: i128, ty: Type) -> ValueId {
    g.value(state(OpKind::Constant, &[], ty).attr("value", Attr::wide_int(value, ty)))
}

/// A constant, or a narrower integer that is extended.
fn operand(g: &mut Generator, ty: Type, width: u32) -> ValueId {
    if g.chance(35) {
        let [high, low] = [(); 2].map(|()| i128::from(g.draw_scalar(Type::I64).signed()));
        let unused = 128u32.saturating_sub(width);
        return constant(g, (high << 64 ^ low) << unused >> unused, ty);
    }
    let (narrow, cast) = (g.source(Container::Scalar, Class::Signless, 0..=0), g.pick(&[Cast::ExtSI, Cast::ExtUI]));
    g.value(state(cast, &[narrow], ty))
}

/// Applies `kind`, and perhaps a second op, in a wide type, and offers the low and the high bits of the result.
pub(super) fn binary(g: &mut Generator, kind: IntBinary) -> Option<()> {
    use IntBinary::*;
    let width = g.pick(&[128, 128, 65, 96, 256]);
    let ty = Type::Int(width);
    let mut value = operand(g, ty, width);
    for kind in [kind, g.pick(&[AddI, MulI, ShLI, XOrI])].into_iter().take(g.pick(&[1, 2])) {
        let literal = match kind {
            ShLI | ShRSI | ShRUI => Some(g.between(0, i64::from(width) - 1).into()),
            IPowI => Some(g.between(0, 5).into()),
            DivSI | DivUI | CeilDivSI | CeilDivUI | FloorDivSI | RemSI | RemUI => {
                let divisor = g.draw_scalar(Type::I64).signed();
                Some(if matches!(divisor, 0 | -1) { 3 } else { divisor.into() })
            }
            _ => None,
        };
        let other = literal.map(|it| constant(g, it, ty)).unwrap_or_else(|| operand(g, ty, width));
        value = g.value(state(kind, &[value, other], ty));
    }
    let amount = constant(g, (width - 64).into(), ty);
    let high = g.value(state(ShRUI, &[value, amount], ty));
    [value, high].into_iter().try_for_each(|it| offer_results(g, state(Cast::TruncI, &[it], Type::I64)))
}
