//! Draws layouts that are affine maps. Each maps distinct subscripts to distinct places.

use loopcheck_ir::{AffineExpr, AffineMap, Attr, DYNAMIC, Layout, MemRefType, Type};

use crate::Choices;

/// The dimensions in any order, some of them cut into tiles whose insides come last.
fn tiled(rank: usize, choices: &mut Choices) -> Vec<AffineExpr> {
    let order = if choices.chance(40) { choices.permutation(rank) } else { (0..rank).collect() };
    let (mut outer, mut inner) = (Vec::new(), Vec::new());
    for dimension in order.into_iter().map(|it| AffineExpr::Dim(it as u32)) {
        let (size, shift) = (choices.pick(&[2, 4, 3, 8]), choices.pick(&[0, 0, 0, 0, 1, 3]));
        if choices.chance(65) {
            outer.push((dimension.clone() + shift).floor_div(size));
            inner.push((dimension + shift).modulo(size));
        } else {
            outer.push(dimension * choices.pick(&[1, 1, 1, 2]) + shift);
        }
    }
    [outer, inner].concat()
}

/// One address for all dimensions, in any order and perhaps with gaps.
fn linear(shape: &[i64], choices: &mut Choices) -> AffineExpr {
    let (mut address, mut stride) = (AffineExpr::Const(choices.between(0, 2)), choices.between(1, 2));
    for dimension in choices.permutation(shape.len()) {
        address = AffineExpr::Dim(dimension as u32) * stride + address;
        stride *= shape[dimension].max(1) + choices.between(0, 1);
    }
    address
}

/// `ty` with such a layout, and the number of its symbols. A symbol may have any value from 0 up.
pub(crate) fn with_map_layout(ty: Type, may_have_symbol: bool, choices: &mut Choices) -> Option<(Type, u32)> {
    let (memref, shape) = (ty.as_memref()?, ty.shape().filter(|shape| !shape.is_empty())?);
    let is_linear = !shape.contains(&DYNAMIC) && choices.chance(25);
    let mut results = if is_linear { vec![linear(shape, choices)] } else { tiled(shape.len(), choices) };
    let symbols = u32::from(may_have_symbol && choices.chance(20));
    if symbols > 0 {
        results[0] = results[0].clone() + AffineExpr::Symbol(0);
    }
    let map = Some(AffineMap::new(shape.len() as u32, symbols, results)).filter(|map| !map.is_identity())?;
    Some((MemRefType { layout: Layout::Other(Attr::Map(map)), ..memref.clone() }.shaped(Some(shape)), symbols))
}
