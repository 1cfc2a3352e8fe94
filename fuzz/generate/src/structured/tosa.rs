//! Generates chains of `tosa.reduce_*` ops.

use loopcheck_ir::dialect::tosa::TosaReduce::*;
use loopcheck_ir::{FloatKind, Type};

use crate::text::{Feed, Size, Text, op, shape};

pub fn reductions(text: &mut Text) {
    let narrow = [FloatKind::F16, FloatKind::BF16].map(Type::Float);
    let element =
        text.pick(&[Type::I32, Type::I32, Type::F32, Type::F32, Type::F32, Type::I1, Type::I8, narrow[0], narrow[1]]);
    let kinds: &[_] = if element == Type::I1 { &[All, Any] } else { &[Sum, Sum, Product, Min, Max, Max] };
    let chain: Vec<_> = (0..text.pick(&[1, 1, 2])).map(|_| text.pick(kinds)).collect();
    // TOSA forbids empty tensors, so only the built-in pass, which defines them, gets any.
    let smallest = i64::from(text.request.steps.is_empty());
    let (rank, limits) = (text.between(1, 3), text.option("vector-sizes"));
    let size = |level| match text.between(1, limits.get(level).map_or(4, |&limit: &i64| limit.min(4))) {
        size if text.chance(15) => Size([size, size + 1, smallest]),
        size => Size::fixed(size),
    };
    let mut sizes: Vec<Size> = (0..rank as usize).map(size).collect();
    let mut value =
        text.array(Type::tensor, &sizes, element, if chain.contains(&Product) { Feed::Factors } else { Feed::Any });
    for kind in chain {
        let axis = text.choices().below(sizes.len());
        sizes[axis] = Size::fixed(1);
        let ignores_nan = matches!(kind, Min | Max) && element.float_kind().is_some() && text.chance(30);
        text.excluded.both_zeros |= ignores_nan;
        let (mode, ty) = (if ignores_nan { ", nan_mode = IGNORE" } else { "" }, Type::tensor(&shape(&sizes), element));
        value = op!(text, ty, "{} {value} {{axis = {axis} : i32{mode}}} : ({}) -> {ty}", kind.name(), value.ty);
        text.results.push(value);
    }
}
