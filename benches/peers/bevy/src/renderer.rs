//! A Bevy app without a window, stepped one frame at a time.

use crate::{
    peer::Peer,
    scene::{Motion, Scene},
};
use bevy::{
    camera::RenderTarget,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    log::{Level, LogPlugin},
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderAdapterInfo, RenderDevice, RenderQueue},
        texture::GpuImage,
    },
    window::ExitCondition,
    winit::WinitPlugin,
};
use std::time::Instant;

/// The part of the world that is in view.
const VIEW: Vec2 = vec2(1280.0, 720.0);
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

#[derive(Resource)]
struct Seconds(f32);

pub struct Renderer {
    app: App,
    target: Handle<Image>,
}

impl Renderer {
    pub fn new(scene: &Scene, peer: Peer) -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(LogPlugin { level: Level::ERROR, ..default() })
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>()
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        app.add_plugins(plugins).add_systems(PreUpdate, animate);
        peer.add_plugin(&mut app);
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let size = (VIEW * scene.camera.zoom).round().as_uvec2();
        let mut image = Image::new_target_texture(size.x, size.y, FORMAT, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = world.add_asset(image);
        let [x, y] = scene.camera.center;
        let center = Transform::from_xyz(x, -y, 0.0);
        peer.add_floor(world, VIEW, center);
        let mut camera = world.spawn((
            Camera2d,
            Projection::from(OrthographicProjection {
                scale: 1.0 / scene.camera.zoom,
                ..OrthographicProjection::default_2d()
            }),
            RenderTarget::from(target.clone()),
            center,
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
        ));
        peer.configure(&mut camera, scene.ambient);
        peer.populate(world, scene);
        Self { app, target }
    }

    /// Returns the milliseconds until the GPU has finished the frame.
    pub fn draw(&mut self, frame: u32) -> f64 {
        let start = Instant::now();
        self.app.insert_resource(Seconds(frame as f32 / 60.0));
        self.app.update();
        self.wait();
        start.elapsed().as_secs_f64() * 1e3
    }

    pub fn adapter(&self) -> String {
        self.resource::<RenderAdapterInfo>().name.clone()
    }

    pub fn compiling(&self) -> bool {
        let cache = self.resource::<PipelineCache>();
        cache.waiting_pipelines().next().is_some()
    }

    /// The last frame drawn.
    pub fn picture(&self) -> Image {
        let images = self.resource::<RenderAssets<GpuImage>>();
        let texture = &images.get(&self.target).expect("a drawn frame").texture;
        let device = self.resource::<RenderDevice>();
        let row = texture.width() as usize * 4;
        let stride = RenderDevice::align_copy_bytes_per_row(row);
        let buffer = device.create_buffer(&BufferDescriptor {
            label: None,
            size: stride as u64 * u64::from(texture.height()),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let destination = TexelCopyBufferInfo {
            buffer: &buffer,
            layout: TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..default() },
        };
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.resource::<RenderQueue>().submit([encoder.finish()]);
        let slice = buffer.slice(..);
        slice.map_async(MapMode::Read, |result| result.expect("readback"));
        self.wait();
        let padded = slice.get_mapped_range();
        let rows = padded.chunks(stride).flat_map(|line| &line[..row]);
        let data = rows.copied().collect();
        Image::new(texture.size(), TextureDimension::D2, data, FORMAT, default())
    }

    fn wait(&self) {
        let device = self.resource::<RenderDevice>();
        device.poll(PollType::wait_indefinitely()).expect("GPU");
    }

    fn resource<T: Resource>(&self) -> &T {
        self.app.sub_app(RenderApp).world().resource()
    }
}

fn animate(seconds: Res<Seconds>, mut movers: Query<(&Motion, &mut Transform)>) {
    for (motion, mut transform) in &mut movers {
        *transform = motion.at(seconds.0).with_scale(transform.scale);
    }
}
