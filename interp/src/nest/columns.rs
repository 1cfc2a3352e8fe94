//! Computes the outputs of a nest, tile by tile. It only reads the run's registers and memory.

use std::sync::atomic::{AtomicBool, Ordering};

use super::form::{ColumnId, Nest, Operand, Source};
use super::places::{Linear, PerLoop, Places};
use super::tiling::{Tile, Tiling};
use crate::arithmetic::Arithmetic;
use crate::dense::{DenseArray, Walk};
use crate::machine::Frame;
use crate::memory::Checked;
use crate::shape::Dims;

/// What the columns are filled from.
pub(super) struct Inputs<'a> {
    pub nest: &'a Nest,
    pub places: &'a Places,
    pub frame: &'a Frame<'a>,
    /// A nest without buffers needs none.
    pub memory: Option<&'a Checked>,
    pub cancelled: &'a AtomicBool,
}

pub(super) struct Columns {
    columns: Vec<DenseArray>,
    /// The new elements of each output, in the order of [`Tiling::result`].
    pub results: Vec<DenseArray>,
}

impl Inputs<'_> {
    #[inline]
    fn read(&self, column: &mut DenseArray, access: usize, point: &[i64], count: usize, walk: &Walk) -> Option<()> {
        let first = self.places.accesses[access].at(point) as usize;
        let splat = match self.nest.accesses[access].operand {
            Operand::Buffer(reg) => {
                column.gather(count, self.memory?.cells_of(&self.frame.views[reg as usize]), first, walk);
                return Some(());
            }
            Operand::Array(reg) => {
                column.gather(count, &self.frame.array(reg).data, first, walk);
                return Some(());
            }
            Operand::Scalar(reg) => self.frame.scalars[reg as usize],
            Operand::Constant(value) => value,
            Operand::New => return None,
        };
        column.reset(count);
        column.fill(splat);
        Some(())
    }

    #[inline(never)]
    fn look_up(
        &self,
        column: &mut DenseArray,
        operand: Operand,
        subscripts: &[ColumnId],
        earlier: &[DenseArray],
    ) -> Option<()> {
        let mut index = Dims::from_elem(0, subscripts.len());
        for lane in 0..column.len() {
            for (at, &subscript) in index.iter_mut().zip(subscripts) {
                *at = Some(earlier[subscript].get(lane)).filter(|it| it.flags() == 0)?.signed();
            }
            let value = match operand {
                Operand::Buffer(reg) => {
                    let view = &self.frame.views[reg as usize];
                    self.memory?.cells_of(view).try_get(view.element(index.iter().copied())? as usize)?
                }
                Operand::Array(reg) => self.frame.array(reg).get(&index).ok()?,
                _ => return None,
            };
            column.set(lane, value);
        }
        Some(())
    }
}

impl Columns {
    pub fn new(nest: &Nest) -> Self {
        let empty = |column: ColumnId| DenseArray::zeros(nest.columns[column].num, 0);
        let results = nest.outputs.iter().map(|output| empty(output.value)).collect();
        Self { columns: (0..nest.columns.len()).map(empty).collect(), results }
    }

    /// Fills [`Self::results`]. Returns `None` if any point has UB, or if the run is cancelled.
    pub fn compute(&mut self, inputs: &Inputs, tiling: &Tiling, arithmetic: &mut Arithmetic) -> Option<()> {
        let (nest, sizes, width) = (inputs.nest, inputs.places.sizes(), tiling.parallel.points());
        let (mut point, row) = (PerLoop::default(), Walk::consecutive(width));
        self.results.iter_mut().for_each(|result| result.reset(tiling.elements));
        loop {
            for output in &nest.outputs {
                if let Some(total) = output.total {
                    let walk = tiling.full.walks[total].as_ref()?;
                    inputs.read(&mut self.columns[total], output.access, &point[..sizes.len()], width, walk)?;
                }
            }
            loop {
                (!inputs.cancelled.load(Ordering::Relaxed)).then_some(())?;
                let is_partial = tiling.reductions.is_partial(&point, sizes);
                let tile = if is_partial { tiling.partial.as_ref()? } else { &tiling.full };
                self.run_tile(inputs, tile, &point[..sizes.len()], tiling.folds, arithmetic)?;
                if !tiling.reductions.advance(&mut point, sizes, false) {
                    break;
                }
                if !tiling.folds {
                    self.carry(nest, width, &row);
                }
            }
            let first = Linear::at(&tiling.result, &point[..sizes.len()]) as usize;
            for (output, result) in nest.outputs.iter().zip(&mut self.results) {
                let last = output.total.filter(|_| tiling.folds).unwrap_or(output.value);
                result.copy(first, &self.columns[last], 0, &row);
            }
            // Computing an element twice does no harm, since no result is stored yet.
            if !tiling.parallel.advance(&mut point, sizes, true) {
                return Some(());
            }
        }
    }

    /// Makes the value of each output its total for the next step of the reductions.
    fn carry(&mut self, nest: &Nest, width: usize, row: &Walk) {
        for output in &nest.outputs {
            if let Some(Ok([total, value])) =
                output.total.map(|total| self.columns.get_disjoint_mut([total, output.value]))
            {
                total.gather(width, value, 0, row);
            }
        }
    }

    #[inline]
    fn run_tile(
        &mut self,
        inputs: &Inputs,
        tile: &Tile,
        point: &[i64],
        folds: bool,
        arithmetic: &mut Arithmetic,
    ) -> Option<()> {
        let nest = inputs.nest;
        for (number, (column, walk)) in nest.columns.iter().zip(&tile.walks).enumerate() {
            let (earlier, [current, ..]) = self.columns.split_at_mut(number) else { return None };
            let is_total = |column: ColumnId| matches!(nest.columns[column].source, Source::Total(_));
            match column.source {
                Source::Total(_) => {}
                Source::Read(access) => inputs.read(current, access, point, tile.points, walk.as_ref()?)?,
                Source::Index(index) => {
                    current.count(tile.points, inputs.places.indices[index].at(point), walk.as_ref()?)
                }
                Source::Apply(op, [a, b, _]) if folds && (is_total(a) || is_total(b)) => {
                    let [total, terms] = earlier.get_disjoint_mut(if is_total(a) { [a, b] } else { [b, a] }).ok()?;
                    total.fold(arithmetic, op, is_total(a), terms).ok()?;
                }
                Source::Apply(op, [a, b, c]) => {
                    current.map(arithmetic, op, [&earlier[a], &earlier[b], &earlier[c]]).ok()?
                }
                Source::Lookup(operand, ref subscripts) => {
                    current.reset(tile.points);
                    inputs.look_up(current, operand, subscripts, earlier)?;
                }
            }
        }
        Some(())
    }
}
