//! Describes a kernel launch, checks it against the adapter's limits, and lays its inputs out in memory.
//!
//! A shader sees two storage arrays, one of 32-bit cells and one of 64-bit cells. Each buffer is a range of one of
//! them. Scalars and the layouts of memrefs are passed as uniform parameters.

use loopcheck_ir::{Module, OpId, Type, ValueId};

use crate::CannotTell;
use crate::wgsl::{Header, MAX_GRID, Parameter, SMALL_INPUTS, ScalarType, Shader, Word};
use crate::worker::{Adapter, Job};

/// A value that a kernel takes from the host. Scalars and buffer cells are encoded as in `Attr::Int` and `Attr::Float`.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Scalar(u64),
    /// The elements, in row-major order.
    Vector(&'a [u64]),
    MemRef {
        buffer: usize,
        offset: i64,
        sizes: &'a [i64],
        strides: &'a [i64],
    },
}

impl Input<'_> {
    /// The elements of a vector, or a scalar alone.
    fn scalars(&self) -> &[u64] {
        match self {
            Self::Scalar(bits) => std::slice::from_ref(bits),
            Self::Vector(elements) => elements,
            Self::MemRef { .. } => &[],
        }
    }
}

#[derive(Debug)]
pub struct Buffer<'a> {
    pub element: Type,
    pub cells: &'a mut [u64],
}

pub struct Launch<'a> {
    pub module: &'a Module,
    /// A `gpu.launch` or a `gpu.func`.
    pub kernel: OpId,
    pub grid: [u64; 3],
    pub block: [u64; 3],
    /// The values that the kernel takes from outside.
    pub inputs: Vec<(ValueId, Input<'a>)>,
    /// The allocations behind the memref inputs. Each appears once, even if several inputs are views of it.
    pub buffers: Vec<Buffer<'a>>,
}

pub(crate) fn check_limit(needed: u64, limit: u64, what: &'static str) -> Result<(), CannotTell> {
    if needed <= limit { Ok(()) } else { Err(CannotTell::Limit { what, limit }) }
}

fn product(sizes: impl IntoIterator<Item = u64>) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}

/// The positions of the buffers in the two storage arrays. The 32-bit array follows the [`Header`], and has the
/// records after its buffers.
pub(crate) struct Layout {
    /// The element type of each buffer, and its first cell in the array of that width.
    buffers_at: Vec<(ScalarType, usize)>,
    /// The first cell of the records.
    records: usize,
    /// For each array, the cell at which the scratch memory starts.
    ends: [usize; 2],
}

impl Layout {
    /// Returns the cells of the records in `memory`, which has the layout that [`Launch::job`] gave it.
    pub fn records<'m>(&self, memory: &'m [u8]) -> &'m [[u8; 4]] {
        &memory.as_chunks().0[Header::CELLS..][self.records..self.ends[0]]
    }
}

impl Launch<'_> {
    /// Returns the block size, or an error if the block or the grid exceeds the adapter's limits.
    pub(crate) fn checked_block_size(&self, adapter: &Adapter) -> Result<[u32; 3], CannotTell> {
        let limits = &adapter.limits;
        check_limit(product(self.block), limits.threads.into(), "threads in a block")?;
        for axis in 0..3 {
            check_limit(self.block[axis], limits.block[axis].into(), "threads along one dimension")?;
            check_limit(self.grid[axis], limits.grid.min(MAX_GRID).into(), "blocks along one dimension")?;
        }
        // The threads that finish are counted in 32 bits.
        check_limit(self.threads(), u32::MAX.into(), "threads")?;
        Ok(self.block.map(|size| size as u32))
    }

    pub(crate) fn threads(&self) -> u64 {
        product(self.grid.into_iter().chain(self.block))
    }

    /// Returns the inputs with a scalar outside [`SMALL_INPUTS`].
    pub(crate) fn large_inputs(&self) -> Vec<ValueId> {
        let is_large = |input: Input| input.scalars().iter().any(|&bits| !SMALL_INPUTS.contains(bits as i64));
        self.inputs.iter().filter_map(|&(value, input)| is_large(input).then_some(value)).collect()
    }

    pub(crate) fn layout(&self, record_cells: usize) -> Result<Layout, CannotTell> {
        let mut layout = Layout { buffers_at: Vec::new(), records: 0, ends: [0; 2] };
        for buffer in &self.buffers {
            let scalar_type = ScalarType::of(buffer.element)?;
            let end = &mut layout.ends[scalar_type.word() as usize];
            layout.buffers_at.push((scalar_type, *end));
            *end += buffer.cells.len();
        }
        layout.records = layout.ends[0];
        // An array of a struct cannot be empty.
        layout.ends[0] += record_cells.max(1);
        Ok(layout)
    }

    fn parameter(&self, parameter: Parameter, layout: &Layout) -> Option<i32> {
        let input = |value| self.inputs.iter().find(|(known, _)| *known == value).map(|&(_, input)| input);
        let scalar = |value, position: usize| input(value)?.scalars().get(position).copied();
        let memref = |value| match input(value)? {
            Input::MemRef { buffer, offset, sizes, strides } => Some((buffer, offset, sizes, strides)),
            _ => None,
        };
        match parameter {
            Parameter::Opaque(number) => Some(number),
            Parameter::Low(value, position) => Some(scalar(value, position)? as i32),
            Parameter::High(value, position) => Some((scalar(value, position)? >> 32) as i32),
            Parameter::Base(value) => layout.buffers_at.get(memref(value)?.0)?.1.try_into().ok(),
            Parameter::Offset(value) => memref(value)?.1.try_into().ok(),
            Parameter::Size(value, axis) => (*memref(value)?.2.get(axis)?).try_into().ok(),
            Parameter::Stride(value, axis) => (*memref(value)?.3.get(axis)?).try_into().ok(),
            Parameter::Grid(axis) => self.grid[axis].try_into().ok(),
            Parameter::Records => layout.records.try_into().ok(),
            Parameter::Scratch(word) => layout.ends[word as usize].try_into().ok(),
        }
    }

    /// Returns the job that runs `shader`, and the initial contents of its two storage arrays.
    pub(crate) fn job(
        &self,
        shader: &Shader,
        layout: &Layout,
        adapter: &Adapter,
    ) -> Result<(Job, Vec<u8>), CannotTell> {
        let (threads, header) = (self.threads(), [Header::CELLS, 0]);
        let bytes = |word: Word, cells: u64| cells.saturating_mul((word.bits() / 8).into());
        let filled = Word::ALL.map(|word| bytes(word, (header[word as usize] + layout.ends[word as usize]) as u64));
        let sizes = Word::ALL.map(|word| {
            filled[word as usize].saturating_add(bytes(word, shader.scratch[word as usize].saturating_mul(threads)))
        });
        let largest = adapter.limits.buffer_bytes.min(i32::MAX as u64);
        sizes.iter().try_for_each(|&size| check_limit(size, largest, "bytes in a buffer"))?;
        let parameters =
            shader.parameters.iter().map(|&parameter| self.parameter(parameter, layout)).collect::<Option<_>>();
        let parameters = parameters.ok_or_else(|| {
            CannotTell::untranslatable("a missing input, or a memref whose addresses need more than 32 bits,")
        })?;
        let mut memory = vec![0; Header::CELLS * 4];
        for word in Word::ALL {
            let buffers =
                self.buffers.iter().zip(&layout.buffers_at).filter(|(_, (scalar_type, _))| scalar_type.word() == word);
            let cells = buffers.flat_map(|(buffer, _)| buffer.cells.iter());
            cells.for_each(|cell| memory.extend_from_slice(&cell.to_le_bytes()[..word.bits() as usize / 8]));
            memory.resize(filled[..=word as usize].iter().sum::<u64>() as usize, 0);
        }
        let grid = self.grid.map(|size| size as u32);
        Ok((Job { wgsl: shader.text.clone(), grid, parameters, filled, sizes }, memory))
    }

    /// Copies the buffers' contents back from `memory`, which has the layout that [`Self::job`] gave it.
    pub(crate) fn read_back(&mut self, layout: &Layout, memory: &[u8]) {
        let (narrow, wide) = memory[Header::CELLS * 4..].split_at(layout.ends[0] * 4);
        let (narrow, wide) = (narrow.as_chunks().0, wide.as_chunks().0);
        for (buffer, &(scalar_type, start)) in self.buffers.iter_mut().zip(&layout.buffers_at) {
            for (cell, at) in buffer.cells.iter_mut().zip(start..) {
                *cell = match scalar_type.word() {
                    Word::I32 => scalar_type.of_cell(u32::from_le_bytes(narrow[at])),
                    Word::I64 => u64::from_le_bytes(wide[at]),
                };
            }
        }
    }
}
