//! Lays the inputs of a launch out as upstream's lowering expects them: argument N is the buffer at binding N.
//!
//! A scalar has a buffer of its own. A memref is its whole allocation, since the binary has the offset and the strides
//! as constants. An `index` has the width that the binary declares, and an `i1` is a byte.

use loopcheck_ir::{DYNAMIC, FloatKind, Layout, Type};

use super::interface::{Binding, Contents, Interface};
use super::types::Number;
use crate::worker::Storage;
use crate::{Input, Launch, Unfit};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cells {
    Scalar(u64),
    /// A position among the buffers of the launch.
    Buffer(usize),
}

struct Packed {
    cells: Cells,
    cell_bytes: usize,
    /// A multiple of 4.
    bytes: u64,
}

pub(super) struct Arguments {
    buffers: Vec<Packed>,
    /// For each argument, its position in `buffers`.
    pub bindings: Vec<usize>,
}

/// Whether the binary declares scalars of type `ty` as they are. It does not if it emulates them in another width.
fn is_declared_as(ty: Type, Number { is_float, width, .. }: Number) -> bool {
    match ty {
        Type::Float(kind @ (FloatKind::F16 | FloatKind::F32 | FloatKind::F64)) => is_float && kind.width() == width,
        Type::Index => !is_float && width >= 32,
        Type::Int(1) => !is_float && width == 8,
        Type::Int(own) => !is_float && own == width,
        _ => false,
    }
}

/// Whether a view that starts at this cell of its allocation starts where the binary takes it to.
fn starts_at(ty: Type, offset: i64) -> bool {
    match ty.as_memref().map(|it| (&it.layout, it.element.is_scalar())) {
        Some((Layout::Identity, _)) => offset == 0,
        Some((&Layout::Strided { offset: own, .. }, is_scalar)) => {
            own != DYNAMIC && own == offset && (is_scalar || own == 0)
        }
        _ => false,
    }
}

/// `None` if the binary does not hold a value of type `ty` in a way that is known here.
fn pack(launch: &Launch, ty: Type, input: Input, declared: Contents) -> Option<Packed> {
    let (cells, count, scalar) = match input {
        Input::Scalar(bits) if declared.length.is_none() && ty != Type::Int(1) => (Cells::Scalar(bits), 1, ty),
        Input::MemRef { buffer, offset, .. } if declared.length.is_some() && starts_at(ty, offset) => {
            let held = launch.buffers.get(buffer).filter(|it| it.element == ty.element().element())?;
            (Cells::Buffer(buffer), held.cells.len(), held.element)
        }
        _ => return None,
    };
    let cell_bytes = is_declared_as(scalar, declared.element).then_some(declared.element.width as usize / 8)?;
    Some(Packed {
        cells,
        cell_bytes,
        bytes: declared.bytes().max((count * cell_bytes) as u64).max(1).next_multiple_of(4),
    })
}

impl Arguments {
    pub fn of(launch: &Launch, interface: &Interface) -> Result<Self, Unfit> {
        let mut all = Self { buffers: Vec::new(), bindings: Vec::new() };
        for (position, binding) in interface.bindings.iter().enumerate() {
            let &(value, input) = launch.inputs.get(position).ok_or(Unfit::Bindings)?;
            let ty = launch.module.type_of(value);
            let packed = match *binding {
                Binding::Unused => Some(Packed { cells: Cells::Scalar(0), cell_bytes: 4, bytes: 4 }),
                Binding::Holds(declared) => pack(launch, ty, input, declared),
                Binding::Other => None,
            };
            let packed = packed.ok_or(Unfit::Argument(ty))?;
            let mut shared = None;
            if let Cells::Buffer(buffer) = packed.cells {
                let held = &launch.buffers[buffer];
                let is_wide = |&cell: &u64| i32::try_from(cell as i64).is_err();
                if held.element == Type::Index && packed.cell_bytes == 4 && held.cells.iter().any(is_wide) {
                    return Err(Unfit::WideIndex);
                }
                shared = all.buffers.iter().position(|it| it.cells == packed.cells);
            }
            all.bindings.push(shared.unwrap_or(all.buffers.len()));
            match shared {
                Some(at) => all.buffers[at].bytes = all.buffers[at].bytes.max(packed.bytes),
                None => all.buffers.push(packed),
            }
        }
        Ok(all)
    }

    pub fn has_aliases(&self) -> bool {
        self.buffers.len() < self.bindings.len()
    }

    pub fn storage(&self) -> Vec<Storage> {
        self.buffers.iter().map(|it| Storage { bytes: it.bytes, filled: it.bytes }).collect()
    }

    /// The bytes of all buffers, one after another.
    pub fn contents(&self, launch: &Launch) -> Vec<u8> {
        let mut memory = Vec::new();
        for packed in &self.buffers {
            let end = memory.len() + packed.bytes as usize;
            let (cells, mask) = match &packed.cells {
                Cells::Scalar(bits) => (std::slice::from_ref(bits), u64::MAX),
                &Cells::Buffer(at) => {
                    let held = &launch.buffers[at];
                    (&*held.cells, if held.element == Type::Int(1) { 1 } else { u64::MAX })
                }
            };
            cells.iter().for_each(|cell| memory.extend_from_slice(&(cell & mask).to_le_bytes()[..packed.cell_bytes]));
            memory.resize(end, 0);
        }
        memory
    }

    /// Updates the launch's buffers from `memory`, which has the layout of [`Self::contents`].
    pub fn read_back(&self, launch: &mut Launch, mut memory: &[u8]) {
        for packed in &self.buffers {
            let bytes;
            (bytes, memory) = memory.split_at(packed.bytes as usize);
            let Cells::Buffer(at) = packed.cells else { continue };
            let held = &mut launch.buffers[at];
            let unused = if held.element == Type::Int(1) { 63 } else { 64 - 8 * packed.cell_bytes };
            for (cell, bytes) in held.cells.iter_mut().zip(bytes.chunks_exact(packed.cell_bytes)) {
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                *cell =
                    if held.element.float_kind().is_some() { bits } else { ((bits << unused) as i64 >> unused) as u64 };
            }
        }
    }
}
