//! The buffers of a device, and their bind group. They are kept from one dispatch to the next, because making them
//! takes longer than a small kernel runs.

use wgpu::BufferUsages;

use super::protocol::Dispatch;

/// Most kernels fit in buffers of this size, so that these are seldom replaced.
const LEAST_BYTES: u64 = 1 << 16;

/// A buffer that is replaced by a larger one when it is too small.
#[derive(Default)]
struct Growing(Option<wgpu::Buffer>);

impl Growing {
    fn holding(&mut self, device: &wgpu::Device, bytes: u64, usage: BufferUsages) -> &wgpu::Buffer {
        self.0.take_if(|buffer| buffer.size() < bytes);
        self.0.get_or_insert_with(|| {
            // A uniform buffer may be limited to 16 KiB, and a shader reads it as 16-byte vectors.
            let least = if usage == BufferUsages::UNIFORM { 1 << 12 } else { LEAST_BYTES };
            let (size, usage) = (bytes.max(least).next_multiple_of(16), usage | BufferUsages::COPY_DST);
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        })
    }
}

#[derive(Default)]
pub(super) struct Buffers {
    parameters: Growing,
    storage: Vec<Growing>,
    results: Growing,
    /// The last bind group, and the buffer at each of its bindings.
    group: Option<(wgpu::BindGroup, Vec<wgpu::Buffer>)>,
}

/// The buffers of one dispatch.
pub(super) struct Bound {
    pub group: wgpu::BindGroup,
    pub storage: Vec<wgpu::Buffer>,
    /// The host can map this one, and it has room for all that is sent back.
    pub results: wgpu::Buffer,
}

impl Buffers {
    /// Fills the buffers of `dispatch` from `memory`. What lies beyond their filled parts is left from earlier kernels.
    pub fn bind(
        &mut self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        layout: &wgpu::BindGroupLayout,
        dispatch: &Dispatch,
        mut memory: &[u8],
    ) -> Bound {
        let results = self.results.holding(device, memory.len() as u64, BufferUsages::MAP_READ).clone();
        let filled = |buffer: &mut Growing, bytes, usage, contents: &[u8]| {
            let buffer = buffer.holding(device, bytes, usage);
            if !contents.is_empty() {
                queue.write_buffer(buffer, 0, contents);
            }
            buffer.clone()
        };
        let parameters = dispatch.parameters.as_ref().map(|parameters| {
            let contents = Vec::from_iter(parameters.iter().flat_map(|parameter| parameter.to_le_bytes()));
            filled(&mut self.parameters, contents.len() as u64, BufferUsages::UNIFORM, &contents)
        });
        self.storage.resize_with(self.storage.len().max(dispatch.buffers.len()), Growing::default);
        let storage = Vec::from_iter(self.storage.iter_mut().zip(&dispatch.buffers).map(|(buffer, wanted)| {
            let contents;
            (contents, memory) = memory.split_at(wanted.filled as usize);
            filled(buffer, wanted.bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC, contents)
        }));

        let bound =
            Vec::from_iter(parameters.into_iter().chain(dispatch.bindings.iter().map(|&it| storage[it].clone())));
        // The buffers also decide the layout, since the uniform buffer is never bound as storage.
        self.group.take_if(|(_, known)| *known != bound);
        let (group, _) = self.group.get_or_insert_with(|| {
            let entries = (0..)
                .zip(&bound)
                .map(|(binding, it)| wgpu::BindGroupEntry { binding, resource: it.as_entire_binding() });
            let entries = &Vec::from_iter(entries);
            (device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }), bound.clone())
        });
        Bound { group: group.clone(), storage, results }
    }
}
