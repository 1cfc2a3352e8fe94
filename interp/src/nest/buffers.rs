//! Checks that a nest may access its buffers in another order than the program does.

use super::form::{Nest, Operand, Source};
use super::places::{Linear, Places};
use super::tiling::Tiling;
use crate::dense::Walk;
use crate::machine::Frame;
use crate::memory::{Checked, View};
use crate::shape::{has_distinct_positions, span};

/// Whether two accesses to one buffer have no cell in common.
fn are_disjoint(first: &Linear, second: &Linear, sizes: &[i64]) -> Option<bool> {
    let (ours, theirs) = (span(first.first, sizes, &first.strides)?, span(second.first, sizes, &second.strides)?);
    // With equal strides, the two are like one access with a further loop of two iterations.
    let interleave = || {
        let moving = sizes.iter().copied().zip(first.strides).filter(|&(_, stride)| stride != 0);
        first.strides == second.strides && has_distinct_positions(moving.chain([(2, first.first - second.first)]))
    };
    Some(ours.end() < theirs.start() || theirs.end() < ours.start() || interleave())
}

fn view_of<'f>(frame: &'f Frame, operand: Operand) -> Option<&'f View> {
    if let Operand::Buffer(reg) = operand { Some(&frame.views[reg as usize]) } else { None }
}

impl Nest {
    pub(super) fn has_buffers(&self) -> bool {
        let looked_up = self.columns.iter().any(|it| matches!(it.source, Source::Lookup(Operand::Buffer(_), _)));
        looked_up || self.accesses.iter().any(|access| matches!(access.operand, Operand::Buffer(_)))
    }

    /// Checks that the buffers are live, that no output shares a cell with another access, and that nothing races. It
    /// records the reads for race detection.
    pub(super) fn check_buffers(
        &self,
        places: &Places,
        tiling: &Tiling,
        frame: &Frame,
        memory: &mut Checked,
    ) -> Option<()> {
        let sizes = places.sizes();
        let buffers =
            || self.accesses.iter().enumerate().filter_map(|(at, it)| Some((at, view_of(frame, it.operand)?)));
        let stores =
            || self.outputs.iter().filter_map(|it| Some((it, view_of(frame, self.accesses[it.access].operand)?)));
        for (number, view) in buffers() {
            let cells = &places.accesses[number];
            let is_store = stores().any(|(output, _)| output.access == number);
            memory.check_span(view, &span(cells.first, sizes, &cells.strides)?, is_store)?;
            (memory.cells_of(view).num() == self.accesses[number].num).then_some(())?;
            for (output, _) in stores().filter(|(output, other)| other.buffer == view.buffer && output.access != number)
            {
                are_disjoint(cells, &places.accesses[output.access], sizes)?.then_some(())?;
            }
        }
        for column in &self.columns {
            match column.source {
                Source::Lookup(operand, _) => {
                    let Some(view) = view_of(frame, operand) else { continue };
                    memory.check_span(view, &(0..=0), false).filter(|()| !memory.is_parallel())?;
                    stores().all(|(_, other)| other.buffer != view.buffer).then_some(())?;
                }
                // An input that is also an output changes with each step of a reduction.
                Source::Read(access) if tiling.has_reductions() => {
                    stores().all(|(output, _)| output.access != access).then_some(())?;
                }
                _ => {}
            }
        }
        if !memory.is_parallel() {
            return Some(());
        }
        for (output, scatter) in self.outputs.iter().zip(&tiling.scatters) {
            let Some(view) = view_of(frame, self.accesses[output.access].operand) else { continue };
            // Whether a race on a cell that is never read is benign depends on all the values that were stored there.
            (output.is_read || !(output.is_overwritten || tiling.has_reductions())).then_some(())?;
            memory.check_writes(view, places.accesses[output.access].first as usize, scatter)?;
        }
        let is_read = |number: usize| {
            stores().all(|(output, _)| output.access != number || output.is_read)
                || self.columns.iter().any(|column| column.source == Source::Read(number))
        };
        buffers().filter(|&(number, _)| is_read(number)).try_for_each(|(number, view)| {
            let cells = &places.accesses[number];
            let moving = sizes.iter().zip(&cells.strides).rev().filter(|&(_, &stride)| stride != 0);
            memory.check_reads(
                view,
                cells.first as usize,
                &Walk::from_innermost(moving.map(|(&size, &stride)| (size, 0, stride))),
            )
        })
    }
}
