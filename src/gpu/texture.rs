use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages, TextureViewDimension};

/// A texture with a view of all of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Texture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Texture {
    /// One that passes draw to. With `layers` it is an array of at least that many.
    pub(crate) fn target(
        device: &wgpu::Device,
        label: &str,
        size: UVec2,
        layers: Option<u32>,
        format: TextureFormat,
    ) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        Self::new(device, label, size, layers, format, usage)
    }

    /// One that the CPU fills.
    pub(crate) fn uploaded(
        device: &wgpu::Device,
        label: &str,
        size: UVec2,
        layers: Option<u32>,
        format: TextureFormat,
    ) -> Self {
        Self::new(device, label, size, layers, format, TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING)
    }

    pub(crate) fn new(
        device: &wgpu::Device,
        label: &str,
        size: UVec2,
        layers: Option<u32>,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Self {
        // wgpu's GL back end takes one layer for a plain texture, and six square ones for a cube.
        let layer_count = layers.map_or(1, |count| count.max(2) + u32::from(count > 0 && count % 6 == 0));
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layer_count },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        let dimension = layers.map(|_| TextureViewDimension::D2Array);
        Self { view: texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }), texture }
    }

    /// One that the CPU fills, with mip levels until its shorter side is one texel.
    pub(crate) fn with_levels(device: &wgpu::Device, label: &str, size: UVec2, format: TextureFormat) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: size.min_element().ilog2() + 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        Self { view: texture.create_view(&Default::default()), texture }
    }

    /// Fills a mip level from tightly packed rows.
    pub(crate) fn write_level(&self, queue: &wgpu::Queue, mip_level: u32, bytes: &[u8]) {
        let size = self.texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let bytes_per_row = Some((bytes.len() / size.height as usize) as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..self.texture.as_image_copy() },
            bytes,
            layout,
            size,
        );
    }

    pub(crate) fn size(&self) -> UVec2 {
        UVec2::new(self.texture.width(), self.texture.height())
    }

    pub(crate) fn layer_view(&self, layer: u32) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    pub(crate) fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }

    /// Fills a rectangle of one layer from tightly packed rows. Returns the bytes that were uploaded.
    pub(crate) fn write(&self, queue: &wgpu::Queue, corner: UVec2, layer: u32, size: UVec2, bytes: &[u8]) -> u64 {
        queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: corner.x, y: corner.y, z: layer },
                ..self.texture.as_image_copy()
            },
            bytes,
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some((bytes.len() / size.y as usize) as u32),
                rows_per_image: None,
            },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
        bytes.len() as u64
    }
}

/// A colour attachment that is stored, and cleared first if there is a `clear` colour.
pub(crate) fn attachment(
    view: &wgpu::TextureView,
    clear: Option<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops =
        wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}
