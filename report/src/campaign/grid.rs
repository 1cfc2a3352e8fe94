//! Cuts the iterations of an explanation down to the grids that a finding stores.

use std::collections::BTreeSet;

use loopcheck_api::campaign::{GridPoint, GridPosition, IterationGrid, IterationSpace};
use loopcheck_api::oracle::WhichSide;
use loopcheck_api::oracle::explain::{Explanation, IterationId, Nest};

use crate::places::Places;

const MAX_ROWS: usize = 12;
const MAX_COLUMNS: usize = 16;

/// More arrows than this hide the points.
const MAX_REVERSED: usize = 12;

/// The row and the column of an iteration. An op outside all loops has one point.
fn split(values: &[i64]) -> (&[i64], i64) {
    values.split_last().map_or((&[], 0), |(&innermost, outer)| (outer, innermost))
}

/// The `limit` entries of `all` that stand nearest to one of `wanted`, in order.
fn nearest<T: Ord + Copy>(all: BTreeSet<T>, wanted: &[T], limit: usize) -> Vec<T> {
    let all = Vec::from_iter(all);
    let centres: Vec<_> = wanted.iter().filter_map(|it| all.binary_search(it).ok()).collect();
    let mut kept = Vec::from_iter(0..all.len());
    kept.sort_by_key(|&index| centres.iter().map(|centre| centre.abs_diff(index)).min());
    kept.truncate(limit);
    kept.sort_unstable();
    kept.into_iter().map(|index| all[index]).collect()
}

fn position(grid: &IterationGrid, values: &[i64]) -> Option<(usize, usize)> {
    let (row, column) = split(values);
    grid.rows.iter().position(|it| it == row).zip(grid.columns.iter().position(|&it| it == column))
}

/// `named` holds the iterations that must be in the grid.
fn grid(nest: &Nest, named: &[&[i64]], places: Places) -> IterationGrid {
    let (named_rows, named_columns): (Vec<_>, Vec<_>) = named.iter().map(|values| split(values)).unzip();
    let all = || nest.iterations.keys().map(|values| split(values));
    let rows = nearest(all().map(|(row, _)| row).collect(), &named_rows, MAX_ROWS);
    let columns = all().filter(|(row, _)| rows.contains(row)).map(|(_, column)| column).collect();
    let mut grid = IterationGrid {
        title: places.op(&nest.site),
        counters: nest.site.variables.iter().map(|variable| variable.name.clone()).collect(),
        columns: nearest(columns, &named_columns, MAX_COLUMNS),
        rows: rows.into_iter().map(<[i64]>::to_vec).collect(),
        points: Vec::new(),
    };
    let points = nest.iterations.iter().filter_map(|(values, it)| {
        let (row, column) = position(&grid, values)?;
        Some(GridPoint { row, column, is_wrong: it.is_wrong, order_in_target: it.order_in_target })
    });
    grid.points = points.collect();
    grid
}

pub(super) fn iteration_space(explanation: &Explanation) -> Option<IterationSpace> {
    let iterations = explanation.iterations.as_ref()?;
    let outline = if iterations.side == WhichSide::Source { &explanation.source } else { &explanation.target };
    let nest = |(index, nest): (usize, &Nest)| {
        let own: Vec<_> = nest.site.variables.iter().map(|variable| variable.value).collect();
        let ends = iterations.reversed.first().into_iter().flatten().filter(|(nest, _)| *nest == index);
        let named: Vec<_> = ends.map(|(_, values)| &values[..]).chain([&own[..]]).collect();
        grid(nest, &named, Places::of(outline))
    };
    let nests: Vec<_> = iterations.nests.iter().enumerate().map(nest).collect();
    let end = |(nest, values): &IterationId| {
        position(&nests[*nest], values).map(|(row, column)| GridPosition { nest: *nest, row, column })
    };
    let reversed = iterations.reversed.iter().filter_map(|[first, second]| Some([end(first)?, end(second)?]));
    let all = || iterations.nests.iter().flat_map(|nest| nest.iterations.values());
    Some(IterationSpace {
        reversed: reversed.take(MAX_REVERSED).collect(),
        total: all().count(),
        wrong: all().filter(|it| it.is_wrong).count(),
        nests,
    })
}
