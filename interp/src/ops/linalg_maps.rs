//! Finds the indexing maps of a structured `linalg` op.
//!
//! They come from its `indexing_maps` attribute, from the table of named ops, or from its operands' ranks and its
//! `dimensions` or `permutation`.

use loopcheck_ir::{AffineExpr, AffineMap, Attr, Module, OpId, OpKind};

/// Returns one map for each operand, or `None` if the op's attributes are malformed.
pub(super) fn indexing_maps(module: &Module, op: OpId) -> Option<Vec<AffineMap>> {
    if let Some(maps) = module.attr(op, "indexing_maps") {
        return maps.as_array()?.iter().map(|map| map.as_map().cloned()).collect();
    }
    if let OpKind::LinalgNamed(named) = module.kind(op)
        && !named.row().is_elementwise()
    {
        return named.row().indexing_maps(module.attrs(op), &[]);
    }
    let ranks: Vec<u32> =
        module.operands(op).iter().map(|&operand| module.type_of(operand).rank().unwrap_or(0) as u32).collect();
    let loops = *ranks.iter().max()?;
    let list = |name| module.attr(op, name).and_then(Attr::to_ints);
    let map_of = |dimensions: &mut dyn Iterator<Item = u32>| AffineMap::new(loops, 0, dimensions.map(AffineExpr::Dim));
    if module.kind(op) == OpKind::LinalgTranspose {
        let permutation = list("permutation")?;
        let inverse = (0..loops)
            .map(|dimension| permutation.iter().position(|&from| from == dimension.into()).map(|at| at as u32));
        return Some(vec![map_of(&mut inverse.collect::<Option<Vec<_>>>()?.into_iter()), AffineMap::identity(loops)]);
    }
    // The outputs of a reduction and the input of a broadcast omit the loops in `dimensions`. A scalar operand omits
    // all loops.
    let missing = list("dimensions").unwrap_or_default();
    let map = |rank| match rank {
        0 => map_of(&mut (0..0)),
        _ if rank == loops => AffineMap::identity(loops),
        _ => map_of(&mut (0..loops).filter(|&dimension| !missing.contains(&dimension.into()))),
    };
    Some(ranks.into_iter().map(map).collect())
}
