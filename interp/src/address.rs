//! Gives buffers addresses, for the pointers of the `llvm` dialect and `memref.extract_aligned_pointer_as_index`.
//!
//! The high bits of an address name a buffer's slot and generation, and the low bits are an offset. So a pointer keeps
//! its provenance through memory and through integers. The names are scattered: a pointer that is moved far beyond its
//! buffer almost surely names no other. A stale pointer is missed only if its slot was reused a multiple of 1,024 times.

use loopcheck_ir::{OpKind, Type};

use crate::access::allocated_by;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::{Handle, Memory, View};
use crate::{Scalar, Ub};

const OFFSET_BITS: u32 = 34;
const GENERATION_BITS: u32 = 10;
const NAME_MASK: u64 = (1 << (63 - OFFSET_BITS)) - 1;

/// A buffer starts this far into its range of addresses, so that a pointer before its start still names it.
const START: u64 = 1 << (OFFSET_BITS - 1);

/// Two odd numbers whose product is 1 in the bits of [`NAME_MASK`].
const SCATTER: u64 = 0x9e37_79b1;
const GATHER: u64 = 0x0e8b_2f51;

/// A buffer of bytes is aligned at least as `malloc` aligns it. Upstream's lowerings rely on that for its views.
const LEAST_ALIGNMENT: u64 = 16;

/// A byte of a live buffer, or a place before or after it.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub buffer: Handle,
    pub offset: i64,
    /// The bytes of one cell of the buffer, and of all its cells.
    pub cell_size: i64,
    pub size: i64,
}

impl<M: Memory> Machine<'_, M> {
    /// The other placement reverses the order of all buffers.
    fn placed(&self, name: u64) -> u64 {
        (if self.options.moves_buffers { !name } else { name }) & NAME_MASK
    }

    /// How far a buffer starts after an address that has every alignment. So it has the alignment that it guarantees,
    /// and no more unless [`Options::moves_buffers`](crate::Options::moves_buffers) is set.
    pub fn start_shift(&self, buffer: Handle) -> u64 {
        let alignment = self.memory.allocation(buffer).map_or(0, |it| match it.element {
            Type::I8 => it.alignment.max(LEAST_ALIGNMENT),
            _ => it.alignment,
        });
        if self.options.moves_buffers || alignment >= START / 4 { 0 } else { alignment }
    }

    /// The address of a buffer's first byte.
    pub fn address_of(&mut self, buffer: Handle) -> Fallible<Scalar> {
        if buffer.generation == Handle::NONE.generation {
            return Ok(Scalar::POISON);
        }
        let name = (u64::from(buffer.slot) + 1) << GENERATION_BITS
            | u64::from(buffer.generation) & ((1 << GENERATION_BITS) - 1);
        if name > NAME_MASK {
            return Err(unsupported("the addresses of half a million buffers at once"));
        }
        self.progress.used_addresses = true;
        Ok(Scalar::from_bits(
            (self.placed(name.wrapping_mul(SCATTER)) << OFFSET_BITS) + START + self.start_shift(buffer),
        ))
    }

    /// The bytes that one cell of a buffer takes.
    pub fn cell_size(&self, buffer: Handle) -> Fallible<i64> {
        Ok(self.memory.allocation(buffer)?.element.data_layout().map_or(8, |layout| layout.size))
    }

    /// The address at which a memref's offset is 0, which upstream calls its aligned pointer.
    pub fn aligned_pointer(&mut self, view: &View) -> Fallible<Scalar> {
        let (start, cell_size) = (self.address_of(view.buffer)?, self.cell_size(view.buffer).unwrap_or(1));
        Ok(Scalar { bits: start.bits.wrapping_add(view.packing().base.wrapping_mul(cell_size) as u64), ..start })
    }

    /// Where `pointer` points. It is UB if that is no live buffer.
    pub fn locate_pointer(&mut self, pointer: Scalar) -> Fallible<Place> {
        let address = pointer.defined_int("the pointer")?;
        let name = self.placed(address as u64 >> OFFSET_BITS).wrapping_mul(GATHER) & NAME_MASK;
        let slot = (name >> GENERATION_BITS).checked_sub(1).filter(|_| address > 0);
        let Some(buffer) = slot.and_then(|slot| self.memory.buffer_in(slot as u32)) else {
            return Err(Ub::Precondition("the pointer is null, or points to no buffer").into());
        };
        if (u64::from(buffer.generation) ^ name).trailing_zeros() < GENERATION_BITS {
            return Err(Ub::UseAfterFree.into());
        }
        let (cell_size, cells) = (self.cell_size(buffer)?, self.memory.allocation(buffer)?.cells as i64);
        let offset = address.wrapping_sub(self.address_of(buffer)?.signed());
        Ok(Place { buffer, offset, cell_size, size: cells * cell_size })
    }

    /// As [`Self::locate_pointer`], for an access of this many bytes.
    pub fn locate_bytes(&mut self, pointer: Scalar, bytes: i64) -> Fallible<Place> {
        let place = self.locate_pointer(pointer)?;
        if place.offset < 0 || bytes < 0 || bytes > place.size - place.offset {
            return Err(Ub::OutsideAllocation(self.buffer_name(place.buffer)).into());
        }
        Ok(place)
    }

    /// Whether a buffer comes from `malloc`. The program may have aligned a pointer into it by computing with its address.
    pub fn is_from_malloc(&self, buffer: Handle) -> Fallible<bool> {
        Ok(allocated_by(self.module, self.memory.allocation(buffer)?.origin, OpKind::LlvmCall).is_some())
    }

    pub fn require_aligned_pointer(&mut self, pointer: Scalar, promised: i64) -> Fallible {
        if promised <= 0 || pointer.defined_int("the pointer")? % promised == 0 {
            return Ok(());
        }
        let Place { buffer, offset, .. } = self.locate_pointer(pointer)?;
        let (promised, alignment) = (promised as u64, self.memory.allocation(buffer)?.alignment);
        let guaranteed = Some(alignment).filter(|bytes| !bytes.is_multiple_of(promised));
        Err(Ub::Misaligned { buffer: self.buffer_name(buffer), offset, promised, guaranteed }.into())
    }
}

const _: () = assert!(SCATTER.wrapping_mul(GATHER) & NAME_MASK == 1);
