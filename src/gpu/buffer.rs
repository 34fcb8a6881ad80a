use std::ops::Range;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::Gpu;
use crate::scene::Error;

/// A vertex or index buffer that is refilled often and replaced only to grow.
#[derive(Debug, Default)]
pub(crate) struct GrowingBuffer(Option<wgpu::Buffer>);

impl GrowingBuffer {
    /// Replaces the contents. Returns the bytes that were uploaded.
    pub(crate) fn write<T: Pod>(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        usage: BufferUsages,
        items: &[T],
    ) -> Result<u64, Error> {
        self.write_part(gpu, queue, usage, items, 0..items.len())
    }

    /// The same, where only `part` of the items differs from the contents.
    pub(crate) fn write_part<T: Pod>(
        &mut self,
        gpu: &Gpu,
        queue: &wgpu::Queue,
        usage: BufferUsages,
        items: &[T],
        mut part: Range<usize>,
    ) -> Result<u64, Error> {
        let (size, limit) = (size_of_val(items) as u64, gpu.limits.max_buffer_size);
        if size > limit {
            return Err(Error::TooLarge { what: "the geometry in view", size, limit });
        }
        if !part.is_empty() {
            self.0.take_if(|buffer| buffer.size() < size);
            let buffer = self.0.get_or_insert_with(|| {
                part = 0..items.len();
                gpu.device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some(std::any::type_name::<T>()),
                    // Room to spare, so that a slowly changing frame settles at once.
                    size: (size * 3 / 2).next_power_of_two().max(4096).min(limit & !3),
                    usage: usage | BufferUsages::COPY_DST,
                    mapped_at_creation: false,
                })
            });
            queue.write_buffer(
                buffer,
                (part.start * size_of::<T>()) as u64,
                bytemuck::cast_slice(&items[part.clone()]),
            );
        }
        Ok(size_of_val(&items[part]) as u64)
    }

    /// `None` until something has been written.
    pub(crate) fn slice(&self) -> Option<wgpu::BufferSlice<'_>> {
        self.0.as_ref().map(|buffer| buffer.slice(..))
    }
}

/// A uniform buffer that uploads only what differs from its last value.
#[derive(Debug)]
pub(crate) struct Uniform<T> {
    buffer: wgpu::Buffer,
    value: T,
}

impl<T: Pod> Uniform<T> {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(std::any::type_name::<T>()),
            size: size_of::<T>() as u64,
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { buffer, value: T::zeroed() }
    }

    /// Returns the bytes that were uploaded.
    pub(crate) fn write(&mut self, queue: &wgpu::Queue, value: T) -> u64 {
        if bytemuck::bytes_of(&value) == bytemuck::bytes_of(&self.value) {
            return 0;
        }
        self.value = value;
        queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&value));
        size_of::<T>() as u64
    }

    pub(crate) fn binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }
}
