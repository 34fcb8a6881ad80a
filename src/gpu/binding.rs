//! Bind groups whose bindings are numbered in order.

use wgpu::{BindingResource, BindingType, ShaderStages, TextureSampleType, TextureViewDimension};

/// The type of one binding.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Binding {
    Uniform,
    /// A texture of 32-bit floats, which stands in for a storage buffer.
    Table,
    Texture,
    TextureArray,
    Sampler,
}

impl Binding {
    pub(crate) fn layout(device: &wgpu::Device, label: &str, bindings: &[Self]) -> wgpu::BindGroupLayout {
        let texture = |view_dimension, filterable| BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable },
            view_dimension,
            multisampled: false,
        };
        let entry = |(binding, kind): (u32, &Self)| {
            let (visibility, ty) = match kind {
                Self::Uniform => (
                    ShaderStages::VERTEX_FRAGMENT,
                    BindingType::Buffer {
                        ty: wgpu::BufferBindingType::Uniform,
                        has_dynamic_offset: false,
                        min_binding_size: None,
                    },
                ),
                Self::Table => (ShaderStages::VERTEX_FRAGMENT, texture(TextureViewDimension::D2, false)),
                Self::Texture => (ShaderStages::VERTEX_FRAGMENT, texture(TextureViewDimension::D2, true)),
                Self::TextureArray => (ShaderStages::FRAGMENT, texture(TextureViewDimension::D2Array, true)),
                Self::Sampler => {
                    (ShaderStages::VERTEX_FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Filtering))
                }
            };
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        };
        let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    }

    pub(crate) fn group<const N: usize>(
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        resources: [BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// A value that is made anew only when what it is made from changes.
#[derive(Debug)]
pub(crate) struct Cached<K, V>(Option<(K, V)>);

impl<K, V> Default for Cached<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Cached<K, V> {
    pub(crate) fn ensure(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        // The old value goes first, so that two large textures never exist at once.
        self.0.take_if(|(old, _)| *old != key);
        &mut self.0.get_or_insert_with(|| (key, make())).1
    }

    pub(crate) fn get(&self) -> Option<&V> {
        self.0.as_ref().map(|(_, value)| value)
    }

    pub(crate) fn clear(&mut self) {
        self.0 = None;
    }
}
