//! Reads a layout that is an affine map as strides and an offset, where it is one.

use loopcheck_ir::{AffineExpr, AffineMap, AffineOp, Attr, DYNAMIC, Layout};

/// The sum or the product of two entries of a layout, either of which may be dynamic.
fn combine(op: AffineOp, lhs: i64, rhs: i64) -> Option<i64> {
    match op {
        AffineOp::Mul if lhs == 0 || rhs == 0 => Some(0),
        _ if lhs == DYNAMIC || rhs == DYNAMIC => Some(DYNAMIC),
        AffineOp::Mul => lhs.checked_mul(rhs).filter(|&it| it != DYNAMIC),
        _ => lhs.checked_add(rhs).filter(|&it| it != DYNAMIC),
    }
}

/// The factor of each of `rank` dimensions in `expr`, followed by what is added to them. Symbols make entries dynamic.
fn factors(expr: &AffineExpr, rank: usize) -> Option<Vec<i64>> {
    let only = |position: usize, value| Some((0..=rank).map(|at| if at == position { value } else { 0 }).collect());
    let (op, sides) = match expr {
        AffineExpr::Const(value) => return only(rank, Some(*value).filter(|&it| it != DYNAMIC)?),
        AffineExpr::Symbol(_) => return only(rank, DYNAMIC),
        AffineExpr::Dim(dimension) => return only(*dimension as usize, 1),
        AffineExpr::Binary(op, sides) => (*op, sides),
    };
    let (lhs, rhs) = (factors(&sides[0], rank)?, factors(&sides[1], rank)?);
    let is_constant = |factors: &[i64]| factors[..rank].iter().all(|&it| it == 0);
    match op {
        AffineOp::Add => lhs.iter().zip(&rhs).map(|(&lhs, &rhs)| combine(op, lhs, rhs)).collect(),
        AffineOp::Mul if is_constant(&rhs) => lhs.iter().map(|&it| combine(op, it, rhs[rank])).collect(),
        AffineOp::Mul if is_constant(&lhs) => rhs.iter().map(|&it| combine(op, it, lhs[rank])).collect(),
        _ => None,
    }
}

/// The same layout with strides, if it is a map to one sum of multiples of its dimensions.
pub(crate) fn as_strided(layout: &Layout) -> Option<Layout> {
    let Layout::Other(Attr::Map(map)) = layout else { return None };
    let [address] = &*map.results else { return None };
    let mut strides = factors(address, map.dims as usize)?;
    let offset = strides.pop()?;
    Some(Layout::Strided { strides, offset })
}

/// The layout that `map` is for these values of its symbols.
pub(crate) fn with_symbols(map: &AffineMap, symbols: &[i64]) -> Layout {
    let bind = &mut |leaf: &AffineExpr| match *leaf {
        AffineExpr::Symbol(position) => AffineExpr::Const(symbols[position as usize]),
        _ => leaf.clone(),
    };
    Layout::Other(Attr::Map(AffineMap::new(map.dims, 0, map.results.iter().map(|it| it.substitute(bind)))))
}
