//! A game that draws with its own device, targets and submits.

use umbra2d::glam::UVec2;
use umbra2d::wgpu::{self, Backends, TextureFormat, TextureUsages};
use umbra2d::{Bake, Camera, Content, Error, Image, Renderer, Scene, Target, View, read_texture};

use crate::support::open;

/// What a host clears its target to.
pub(crate) const BACKDROP: wgpu::Color = wgpu::Color { r: 1.0, g: 0.0, b: 1.0, a: 1.0 };

pub(crate) struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub renderer: Renderer,
    pub view: View,
    target: Target,
}

impl Host {
    /// One on a new device, with a plain 8-bit target.
    pub(crate) fn rgba(backend: Backends) -> Self {
        let headless = open(backend);
        let (device, queue) = headless.device();
        Self::on(device, queue, TextureFormat::Rgba8Unorm.into())
    }

    pub(crate) fn on(device: &wgpu::Device, queue: &wgpu::Queue, target: Target) -> Self {
        let renderer = Renderer::new(device, target);
        Self { device: device.clone(), queue: queue.clone(), view: View::new(&renderer), renderer, target }
    }

    /// Records the view's offscreen passes.
    pub(crate) fn prepare(
        &mut self,
        scene: &Scene,
        bake: Option<&Bake>,
        camera: &Camera,
    ) -> Result<wgpu::CommandEncoder, Error> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        match bake {
            Some(bake) => self.renderer.prepare_baked(&self.queue, &mut encoder, &mut self.view, scene, bake, camera),
            None => self.renderer.prepare(&self.queue, &mut encoder, &mut self.view, scene, camera),
        }?;
        Ok(encoder)
    }

    /// One frame of the `light` view, with the bake just as it is.
    pub(crate) fn light(&mut self, scene: &Scene, bake: Option<&Bake>, camera: &Camera) -> Image {
        self.view.set_content(Content::Light);
        self.frame(scene, bake, camera)
    }

    /// One frame that fills its target.
    pub(crate) fn frame(&mut self, scene: &Scene, bake: Option<&Bake>, camera: &Camera) -> Image {
        let encoder = self.prepare(scene, bake, camera).unwrap();
        self.present(encoder, camera.size, |pass| self.renderer.render(&self.view, pass))
    }

    /// Ends a frame with a pass to a new target, and reads that back. Other formats than RGBA8 come as sRGB.
    pub(crate) fn present(
        &self,
        mut encoder: wgpu::CommandEncoder,
        size: UVec2,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) -> Image {
        let Target { format, samples, depth } = self.target;
        let readable = TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
        let mut color = self.texture(size, format, 1, readable);
        let multisampled = (samples > 1).then(|| self.texture(size, format, samples, TextureUsages::empty()));
        let depth = depth.map(|format| self.texture(size, format, samples, TextureUsages::empty()));
        let attachment = wgpu::RenderPassColorAttachment {
            view: multisampled.as_ref().unwrap_or(&color),
            depth_slice: None,
            resolve_target: multisampled.as_ref().map(|_| &color),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(BACKDROP), store: wgpu::StoreOp::Store },
        };
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations::default()),
                stencil_ops: view.texture().format().has_stencil_aspect().then(wgpu::Operations::default),
            }),
            ..Default::default()
        }));
        if format.remove_srgb_suffix() != TextureFormat::Rgba8Unorm {
            let is_linear = format.is_srgb() || format == TextureFormat::Rgba16Float;
            let bytes = if is_linear { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
            let copy = self.texture(size, bytes, 1, readable);
            wgpu::util::TextureBlitter::new(&self.device, bytes).copy(&self.device, &mut encoder, &color, &copy);
            color = copy;
        }
        self.queue.submit([encoder.finish()]);
        read_texture(&self.device, &self.queue, color.texture()).unwrap()
    }

    pub(crate) fn texture(
        &self,
        size: UVec2,
        format: TextureFormat,
        sample_count: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("host"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }
}
