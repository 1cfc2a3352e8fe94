//! Runs a vector load, store or transfer as one copy, if its active lanes form a box that lies in the array.

use std::ops::RangeInclusive;

use loopcheck_ir::dialect::affine::AffineAccess;
use loopcheck_ir::{OpId, OpKind, ValueId};
use smallvec::SmallVec;
use triomphe::Arc;

use super::Lanes;
use crate::code::{Code, Reg, RegClass};
use crate::dense::Walk;
use crate::machine::Machine;
use crate::memory::{Dimension, MAX_RANK, Memory};
use crate::scalar::ScalarType;
use crate::shape::{Dims, Elements, element_count, row_major_strides, span};

#[derive(Debug)]
pub(crate) struct Transfer {
    lanes: Lanes,
    vector: Reg,
    array: Reg,
    is_buffer: bool,
    start: Option<SmallVec<[Reg; 4]>>,
    num: ScalarType,
    shape: &'static [i64],
    /// The row-major strides of the vector.
    strides: Dims,
    /// The dimensions of the vector that the mask has, in the mask's order.
    masked: SmallVec<[usize; 4]>,
    count: usize,
    fuel: usize,
}

/// The sizes of the box of lanes that are set, if it starts at the first lane and no other lane is set.
fn box_of(mask: &Elements) -> Option<Dims> {
    let set = (!mask.data.has_tags()).then(|| mask.data.iter().filter(|lane| lane.bits != 0).count())?;
    let (strides, is_set) = (row_major_strides(&mask.shape), |lane: usize| mask.data.get(lane).bits != 0);
    let run =
        |(&size, &stride): (&i64, &i64)| (0..size).take_while(|step| is_set((step * stride) as usize)).count() as i64;
    let (sizes, mut inside): (Dims, _) = (mask.shape.iter().zip(&strides).map(run).collect(), 0);
    Walk::gather(&sizes, &strides).for_each(0, 0, |_, lane| inside += usize::from(is_set(lane)));
    (set > 0 && inside == set && sizes.iter().product::<i64>() == set as i64).then_some(sizes)
}

impl Transfer {
    pub fn of(code: &Code, op: OpId) -> Option<Self> {
        let (module, lanes) = (code.module, Lanes::of(code.module, op)?);
        let (reg, ty) = (|value: ValueId| code.registers[value.index()], module.type_of(lanes.vector));
        let shape =
            ty.shape().filter(|shape| shape.len().max(module.type_of(lanes.array).rank().unwrap_or(0)) <= MAX_RANK)?;
        let mut masked: SmallVec<_> = (0..shape.len()).filter(|&at| lanes.along[at].is_some()).collect();
        masked.sort_by_key(|&at| lanes.along[at]);
        let count = element_count(shape).ok()?;
        Some(Self {
            vector: reg(lanes.vector),
            array: reg(lanes.array),
            is_buffer: RegClass::of(module.type_of(lanes.array)) == RegClass::View,
            start: lanes.start.as_ref().map(|start| start.iter().copied().map(reg).collect()),
            num: ScalarType::of(ty.element())?,
            shape,
            strides: row_major_strides(shape),
            masked,
            count,
            fuel: if matches!(module.kind(op), OpKind::VectorMaskedLoad | OpKind::VectorMaskedStore) {
                0
            } else {
                count
            },
            lanes,
        })
    }
}

impl<M: Memory> Machine<'_, M> {
    /// If this returns `None`, nothing has been written. Otherwise it has spent fuel, perhaps more than was left.
    #[inline(always)]
    pub(super) fn run_transfer(&mut self, op: OpId, transfer: &Transfer) -> Option<()> {
        match transfer.shape.len() {
            1 => self.run_transfer_of_rank::<1>(op, transfer),
            2 => self.run_transfer_of_rank::<2>(op, transfer),
            _ => self.run_transfer_of_rank::<MAX_RANK>(op, transfer),
        }
    }

    /// The vector has the rank `RANK`, or any if that is `MAX_RANK`. With a known rank, the loops here are unrolled.
    #[inline(never)]
    fn run_transfer_of_rank<const RANK: usize>(&mut self, op: OpId, transfer: &Transfer) -> Option<()> {
        let Transfer { lanes, count, .. } = transfer;
        let rank = if RANK == MAX_RANK { transfer.shape.len() } else { RANK };
        let (mut of_tensor, mut start) = (None, [0; MAX_RANK]);
        let (mut first, dimensions) = if transfer.is_buffer {
            let view = &self.frame.views[transfer.array as usize];
            (view.offset, view.dims())
        } else {
            let (tensor, mut stride) = (self.frame.array(transfer.array), 1);
            let dimensions = &mut of_tensor.insert([Dimension::default(); MAX_RANK])[..tensor.shape.len()];
            for (dimension, &size) in dimensions.iter_mut().zip(&tensor.shape).rev() {
                (*dimension, stride) = (Dimension { size, stride }, stride * size);
            }
            (0, &*dimensions)
        };
        (*count <= self.max_array_elements()).then_some(())?;
        match &transfer.start {
            Some(regs) => start.iter_mut().zip(regs).try_for_each(|(at, &reg)| {
                Some(self.frame.scalars[reg as usize]).filter(|it| it.tag == 0).map(|it| *at = it.signed())
            })?,
            None => start[..dimensions.len()]
                .copy_from_slice(&self.subscripts(AffineAccess(op).subscripts(self.module)).ok()?),
        }
        for (&at, dimension) in start.iter().zip(dimensions) {
            ((at as u64) < dimension.size as u64).then_some(())?;
            first = first.wrapping_add(at.wrapping_mul(dimension.stride));
        }

        let (mut sizes, mut strides) = ([0; RANK], [0; RANK]);
        let (sizes, strides) = (&mut sizes[..rank], &mut strides[..rank]);
        sizes.copy_from_slice(&transfer.shape[..rank]);
        if let Some(mask) = lanes.mask {
            let mask =
                Some(self.frame.array(self.reg(mask))).filter(|mask| mask.shape.len() == transfer.masked.len())?;
            if !mask.data.is_all_set() {
                transfer.masked.iter().zip(box_of(mask)?).for_each(|(&at, size)| sizes[at] = size);
            }
        }
        let mut active = 1;
        for (at, along) in lanes.along[..rank].iter().enumerate() {
            if let Some(along) = *along {
                let room = dimensions[along].size - start[along];
                (sizes[at] <= room || lanes.may_leave[at]).then_some(())?;
                (sizes[at], strides[at]) = (sizes[at].min(room), dimensions[along].stride);
            }
            active *= sizes[at] as usize;
        }
        let loops = (0..rank).rev().map(|at| (sizes[at], transfer.strides[at], strides[at]));
        let cells = (span(first, sizes, strides)?, first as usize);
        match lanes.is_store {
            true => self.store_lanes(
                op,
                transfer,
                cells,
                &Walk::from_innermost(loops.map(|(size, to, from)| (size, from, to))),
            )?,
            false => self.load_lanes(transfer, cells, &Walk::from_innermost(loops), active < *count)?,
        }
        self.mask = None;
        self.progress.fuel.spend_at_once(transfer.fuel as u64, 0);
        Some(())
    }

    #[inline(always)]
    fn load_lanes(&mut self, transfer: &Transfer, (cells, first): Cells, walk: &Walk, is_padded: bool) -> Option<()> {
        let mut vector = self.frame.take_to_overwrite(transfer.vector, transfer.shape, transfer.num);
        vector.data.reset(transfer.count);
        match transfer.lanes.padding.filter(|_| is_padded) {
            Some(padding) if self.module.type_of(padding).is_scalar() => vector.data.fill(self.scalar(padding)),
            Some(padding) => vector.data.assign(&self.frame.array(self.reg(padding)).data),
            None => {}
        }
        let source = match transfer.is_buffer {
            true => {
                self.memory.as_checked()?.try_read(&self.frame.views[transfer.array as usize], &cells, first, walk)?
            }
            false => &self.frame.array(transfer.array).data,
        };
        (source.num() == transfer.num).then_some(())?;
        vector.data.copy(0, source, first, walk);
        self.frame.arrays[transfer.vector as usize] = Some(vector.shareable());
        Some(())
    }

    #[inline(always)]
    fn store_lanes(&mut self, op: OpId, transfer: &Transfer, (cells, first): Cells, walk: &Walk) -> Option<()> {
        if transfer.is_buffer {
            let (view, vector) = (&self.frame.views[transfer.array as usize], self.frame.array(transfer.vector));
            return self.memory.as_checked()?.try_write(view, &cells, first, &vector.data, walk);
        }
        let result = self.reg(*self.module.results(op).first()?);
        let mut tensor = self.take_array(op, 1);
        // The caller checks the fuel.
        _ = self.charge_update(&tensor);
        Arc::make_mut(&mut tensor).data.copy(first, &self.frame.array(transfer.vector).data, 0, walk);
        self.frame.arrays[result as usize] = Some(tensor);
        Some(())
    }
}

/// The lowest and highest position of the active lanes, and that of the first.
type Cells = (RangeInclusive<i64>, usize);
