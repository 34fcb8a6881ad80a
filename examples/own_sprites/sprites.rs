//! The host's sprite renderer: round sprites, drawn as instances.

use std::ops::Range;

use umbra2d::glam::{Vec2, Vec3, vec2};
use umbra2d::{Camera, wgpu};

use crate::window::{self, Frame};

const NORMALS: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const MOST_SPRITES: u64 = 256;

pub(crate) struct Ball {
    pub center: Vec2,
    pub radius: f32,
    pub color: Vec3,
}

/// The centre and half the size in clip space, then the colour.
type Instance = [f32; 7];

/// Holds the instances: first the boulders, then the ghosts.
pub(crate) struct Sprites {
    instances: wgpu::Buffer,
    boulders: Range<u32>,
    ghosts: Range<u32>,
    albedo_pipeline: wgpu::RenderPipeline,
    normal_pipeline: wgpu::RenderPipeline,
    ghost_pipeline: wgpu::RenderPipeline,
    normals: Option<wgpu::TextureView>,
    /// The light texture, and the group that binds it.
    light: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl Sprites {
    pub(crate) fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("sprites.wgsl"));
        Self {
            instances: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("sprites"),
                size: MOST_SPRITES * size_of::<Instance>() as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            boulders: 0..0,
            ghosts: 0..0,
            albedo_pipeline: pipeline(device, &module, "albedo", format),
            normal_pipeline: pipeline(device, &module, "normal", NORMALS),
            ghost_pipeline: pipeline(device, &module, "ghost", format),
            normals: None,
            light: None,
        }
    }

    pub(crate) fn upload<const N: usize>(
        &mut self,
        queue: &wgpu::Queue,
        camera: &Camera,
        boulders: [Ball; N],
        ghosts: impl Iterator<Item = Ball>,
    ) {
        let clip_from_pixel = vec2(2.0, -2.0) / camera.size.as_vec2();
        let instance = |Ball { center, radius, color }| -> Instance {
            let center = camera.pixel_from_world(center) * clip_from_pixel + vec2(-1.0, 1.0);
            let half = radius * camera.zoom * clip_from_pixel.abs();
            [center.x, center.y, half.x, half.y, color.x, color.y, color.z]
        };
        let instances: Vec<_> = boulders.into_iter().chain(ghosts).map(instance).collect();
        queue.write_buffer(&self.instances, 0, bytemuck::cast_slice(&instances));
        (self.boulders, self.ghosts) = (0..N as u32, N as u32..instances.len() as u32);
    }

    /// Draws the boulders' normals over black, which means flat.
    pub(crate) fn draw_normals(&mut self, frame: &Frame, encoder: &mut wgpu::CommandEncoder) -> &wgpu::TextureView {
        let size = frame.target.texture().size();
        let normals = self.normals.take().filter(|normals| normals.texture().size() == size).unwrap_or_else(|| {
            let texture = frame.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("normals"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: NORMALS,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        });
        let mut pass = window::begin_pass(encoder, &normals, wgpu::Color::BLACK);
        self.draw(&mut pass, &self.normal_pipeline, &self.boulders);
        self.normals.insert(normals)
    }

    pub(crate) fn draw_boulders(&self, pass: &mut wgpu::RenderPass) {
        self.draw(pass, &self.albedo_pipeline, &self.boulders);
    }

    pub(crate) fn draw_ghosts(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        light: &wgpu::TextureView,
    ) {
        // The light texture is replaced when the view's size changes.
        self.light.take_if(|(bound, _)| bound != light);
        let (_, group) = self.light.get_or_insert_with(|| {
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("light"),
                layout: &self.ghost_pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(light) }],
            });
            (light.clone(), group)
        });
        pass.set_bind_group(0, &*group, &[]);
        self.draw(pass, &self.ghost_pipeline, &self.ghosts);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, instances: &Range<u32>) {
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.draw(0..4, instances.clone());
    }
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    fragment: &str,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x3],
    };
    let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..format.into() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(instances)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
