//! A launch, and the layout of its inputs in the two arrays that a shader sees.

use loopcheck_ir::{Module, OpId, Type, ValueId};

use crate::CannotTell;
use crate::wgsl::{MAX_GRID, Num, Parameter, SMALL_INPUTS, Shader, Status, Word};
use crate::worker::{Adapter, Job};

/// Scalars and cells are encoded as in `Attr::Int` and `Attr::Float`.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Scalar(u64),
    MemRef { buffer: usize, offset: i64, sizes: &'a [i64], strides: &'a [i64] },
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
    /// Each allocation once, however many inputs view it.
    pub buffers: Vec<Buffer<'a>>,
}

pub(crate) fn within(needed: u64, limit: u64, what: &'static str) -> Result<(), CannotTell> {
    if needed <= limit { Ok(()) } else { Err(CannotTell::Limit { what, limit }) }
}

fn product(sizes: impl IntoIterator<Item = u64>) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}

/// Where each buffer starts in the array of its word, and where the last ends. The status cells come first.
pub(crate) struct Layout {
    places: Vec<(Num, usize)>,
    ends: [usize; 2],
}

impl Launch<'_> {
    /// The block size, if the adapter can run a launch of this size.
    pub(crate) fn block_on(&self, adapter: &Adapter) -> Result<[u32; 3], CannotTell> {
        let limits = &adapter.limits;
        within(product(self.block), limits.threads.into(), "threads in a block")?;
        for axis in 0..3 {
            within(self.block[axis], limits.block[axis].into(), "threads along one dimension")?;
            within(self.grid[axis], limits.grid.min(MAX_GRID).into(), "blocks along one dimension")?;
        }
        Ok(self.block.map(|size| size as u32))
    }

    pub(crate) fn large_inputs(&self) -> Vec<ValueId> {
        let is_large = |input| matches!(input, Input::Scalar(bits) if !SMALL_INPUTS.holds(bits as i64));
        self.inputs.iter().filter_map(|&(value, input)| is_large(input).then_some(value)).collect()
    }

    pub(crate) fn layout(&self) -> Result<Layout, CannotTell> {
        let mut layout = Layout { places: Vec::new(), ends: [Status::CELLS, 0] };
        for buffer in &self.buffers {
            let num = Num::of(buffer.element)?;
            let end = &mut layout.ends[num.word() as usize];
            layout.places.push((num, *end));
            *end += buffer.cells.len();
        }
        Ok(layout)
    }

    fn parameter(&self, parameter: Parameter, layout: &Layout) -> Option<i32> {
        let input = |value| self.inputs.iter().find(|(known, _)| *known == value).map(|&(_, input)| input);
        let scalar = |value| if let Input::Scalar(bits) = input(value)? { Some(bits) } else { None };
        let memref = |value| match input(value)? {
            Input::MemRef { buffer, offset, sizes, strides } => Some((buffer, offset, sizes, strides)),
            Input::Scalar(_) => None,
        };
        match parameter {
            Parameter::Hidden(number) => Some(number),
            Parameter::Low(value) => Some(scalar(value)? as i32),
            Parameter::High(value) => Some((scalar(value)? >> 32) as i32),
            Parameter::Base(value) => layout.places.get(memref(value)?.0)?.1.try_into().ok(),
            Parameter::Offset(value) => memref(value)?.1.try_into().ok(),
            Parameter::Size(value, axis) => (*memref(value)?.2.get(axis)?).try_into().ok(),
            Parameter::Stride(value, axis) => (*memref(value)?.3.get(axis)?).try_into().ok(),
            Parameter::Grid(axis) => self.grid[axis].try_into().ok(),
            Parameter::Scratch(word) => layout.ends[word as usize].try_into().ok(),
        }
    }

    /// The job that runs `shader`, and the first contents of its two arrays.
    pub(crate) fn job(
        &self,
        shader: &Shader,
        layout: &Layout,
        adapter: &Adapter,
    ) -> Result<(Job, Vec<u8>), CannotTell> {
        let items = product(self.grid.into_iter().chain(self.block));
        let bytes = |word: Word, cells: u64| cells.saturating_mul((word.bits() / 8).into());
        let filled = Word::ALL.map(|word| bytes(word, layout.ends[word as usize] as u64));
        let sizes = Word::ALL.map(|word| {
            filled[word as usize].saturating_add(bytes(word, shader.scratch[word as usize].saturating_mul(items)))
        });
        let largest = adapter.limits.buffer_bytes.min(i32::MAX as u64);
        sizes.iter().try_for_each(|&size| within(size, largest, "bytes in a buffer"))?;
        let parameters =
            shader.parameters.iter().map(|&parameter| self.parameter(parameter, layout)).collect::<Option<_>>();
        let parameters = parameters.ok_or_else(|| {
            CannotTell::untranslatable("an input that is missing or needs more than 32 bits to address")
        })?;
        let mut memory = vec![0; Status::CELLS * 4];
        for word in Word::ALL {
            let buffers = self.buffers.iter().zip(&layout.places).filter(|(_, (num, _))| num.word() == word);
            let cells = buffers.flat_map(|(buffer, _)| buffer.cells.iter());
            cells.for_each(|cell| memory.extend_from_slice(&cell.to_le_bytes()[..word.bits() as usize / 8]));
        }
        let grid = self.grid.map(|size| size as u32);
        Ok((Job { wgsl: shader.text.clone(), grid, parameters, filled, sizes }, memory))
    }

    /// Takes the buffers' contents from `memory`, which is laid out as [`Self::job`] did.
    pub(crate) fn read_back(&mut self, layout: &Layout, memory: &[u8]) {
        let (narrow, wide) = memory.split_at(layout.ends[0] * 4);
        let (narrow, wide) = (narrow.as_chunks().0, wide.as_chunks().0);
        for (buffer, &(num, start)) in self.buffers.iter_mut().zip(&layout.places) {
            for (cell, at) in buffer.cells.iter_mut().zip(start..) {
                *cell = match num.word() {
                    Word::Narrow if num.is_float => u32::from_le_bytes(narrow[at]).into(),
                    Word::Narrow => i32::from_le_bytes(narrow[at]) as u64,
                    Word::Wide => u64::from_le_bytes(wide[at]),
                };
            }
        }
    }
}
