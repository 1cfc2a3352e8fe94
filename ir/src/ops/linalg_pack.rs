//! Syntax and verifier rules of the `linalg` ops without a payload: `pack`, `unpack` and `softmax`.

use super::shapes::{self, may_equal, sizes};
use super::{Checked, Op, Row, SEGMENTS, row};
use crate::dialect::linalg::Packing;
use crate::{DYNAMIC, Module, OpState, Release, Type, ValueId};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row(
            "linalg.softmax",
            "input:ranked output:ranked -> result*:tensor #dimension:i64",
            "attrs dimension ( #dimension ) ins ( %input : !input ) outs ( %output : !output ) { -> !result }",
        )
        .check(|op| {
            ensure!((op.int("dimension") as usize) < sizes(op.operand(0)).len(), "names a dimension that is not there");
            shapes::compatible_shapes(op.operand(0), op.operand(1)).and(check_destination(op))
        }),
        row(
            "linalg.pack",
            "source:ranked dest:ranked padding?=element.source tiles*:index -> result?:tensor \
             #outer_dims_perm?:ints #inner_dims_pos:ints #static_inner_tiles:ints",
            "%source { padding_value ( %padding : !padding ) } { outer_dims_perm = #outer_dims_perm } \
             inner_dims_pos = #inner_dims_pos inner_tiles = _ [tiles#static_inner_tiles into %dest attrs : \
             !source -> !dest",
        )
        .infer(infer_result)
        .check(|op| check_packing(op, op.operand(0), op.operand(1), op.segment(3))),
        row(
            "linalg.unpack",
            "source:ranked dest:ranked tiles*:index -> result?:tensor \
             #outer_dims_perm?:ints #inner_dims_pos:ints #static_inner_tiles:ints",
            "%source { outer_dims_perm = #outer_dims_perm } inner_dims_pos = #inner_dims_pos \
             inner_tiles = _ [tiles#static_inner_tiles into %dest attrs : !source -> !dest",
        )
        .infer(|module, state| {
            // MLIR 24's parser attaches the segments of a pack op to this op too, which has none.
            state.attrs.retain(|attr| attr.name != SEGMENTS);
            infer_result(module, state)
        })
        .check(|op| check_packing(op, op.operand(1), op.operand(0), &op.operands[2..])),
    ]
}

/// Custom form does not show the result, which only an op on tensors has.
fn infer_result(module: &mut Module, state: &mut OpState) -> Option<()> {
    let destination = module.type_of(*state.operands.get(1)?);
    if state.results.is_empty() && destination.as_tensor().is_some() {
        state.results.push(destination);
    }
    Some(())
}

fn check_destination(op: Op) -> Checked {
    shapes::same_element(op.operand(0), op.operand(1))?;
    op.expect_types("results", op.results, op.types(&op.operands[1..2]).filter(|ty| ty.as_tensor().is_some()))
}

fn check_packing(op: Op, plain: Type, packed: Type, tile_values: &[ValueId]) -> Checked {
    check_destination(op)?;
    let tiles = shapes::mixed(op, "static_inner_tiles", tile_values)?;
    let (order, tiled, rank) = (op.ints("outer_dims_perm"), op.ints("inner_dims_pos"), sizes(plain).len());
    ensure!(
        order.is_empty() || order.len() == rank && shapes::is_permutation(order),
        "needs a permutation of the dimensions of {plain} as `outer_dims_perm`"
    );
    ensure!(
        shapes::without(plain, tiled)?.len() + tiled.len() == rank && tiled.len() == tiles.len(),
        "needs a dimension of its own for each tile"
    );
    ensure!(tiles.iter().all(|&tile| tile > 0 || tile == DYNAMIC), "needs positive tile sizes");
    let (outer, inner) = sizes(packed).split_at(rank.min(sizes(packed).len()));
    ensure!(
        outer.len() == rank && shapes::all_may_equal(inner, tiles),
        "needs {packed} to have the dimensions of {plain}, and then its tile sizes"
    );
    let packing = Packing::of(op.module, op.id, rank);
    for (&dimension, &count) in packing.outer.iter().zip(outer) {
        let (size, tile) = (sizes(plain)[dimension], packing.tile_of(dimension).map_or(1, |tile| tiles[tile]));
        if size == DYNAMIC || tile == DYNAMIC {
            continue;
        }
        let needed = size.unsigned_abs().div_ceil(tile.unsigned_abs()) as i64;
        // MLIR 19 lets the packed shape be larger than it has to be.
        let may_be_larger = op.module.release == Some(Release::V19);
        ensure!(may_equal(count, needed) || may_be_larger && count > needed, "cannot pack {plain} as {packed}");
    }
    Ok(())
}
