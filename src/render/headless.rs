//! Drawing with a device of our own and no window.

use glam::UVec2;

use super::tile::{Tile, tiles};
use super::{Content, Renderer, View};
use crate::bake::Bake;
use crate::gpu::{Cached, Texture, attachment};
use crate::scene::Scene;
use crate::scene::{Camera, Error, Image, limits};

/// The shader encodes sRGB itself, so the debug views keep their exact bytes.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Larger pictures are drawn in tiles, which bounds the GPU's memory.
const LARGEST_TILE: u32 = 4096;

/// Why no device could be opened.
#[derive(Clone, Debug, thiserror::Error)]
pub enum AdapterError {
    /// There is no driver.
    #[cfg_attr(target_family = "wasm", error("this browser offers neither WebGPU nor WebGL2 ({0})"))]
    #[cfg_attr(
        not(target_family = "wasm"),
        error(
            "found no graphics adapter. Install a Vulkan or OpenGL driver; on Debian or Ubuntu with no GPU, \
             `apt-get install mesa-vulkan-drivers libvulkan1` ({0})"
        )
    )]
    NoAdapter(#[from] wgpu::RequestAdapterError),
    /// The driver refused.
    #[error("the graphics adapter gave no device: {0}")]
    NoDevice(#[from] wgpu::RequestDeviceError),
}

/// A device, a renderer and a view that draw to memory. Unlike a [`Renderer`], it submits and waits.
#[derive(Debug)]
pub struct Headless {
    adapter: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    view: View,
    target: Cached<UVec2, Texture>,
    largest_tile: u32,
}

impl Headless {
    /// Opens the best adapter among the back ends that `WGPU_BACKEND` allows.
    ///
    /// # Errors
    /// If there is none, or it gives no device.
    pub fn new() -> Result<Self, AdapterError> {
        Self::with_backends(wgpu::Backends::from_env().unwrap_or_default())
    }

    /// Opens the best adapter of `backends`.
    ///
    /// # Errors
    /// If there is none, or it gives no device.
    pub fn with_backends(backends: wgpu::Backends) -> Result<Self, AdapterError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
        });
        let (adapter, device, queue) = pollster::block_on(open_device(&instance, None))?;
        let renderer = Renderer::new(&device, FORMAT);
        let mut view = View::new(&renderer);
        view.keep_light_texture(false);
        // Half, because a turned view's light buffer or pages may be that much larger.
        let largest_tile = LARGEST_TILE.min(device.limits().max_texture_dimension_2d / 2);
        Ok(Self { adapter: adapter.get_info(), view, renderer, device, queue, target: Cached::default(), largest_tile })
    }

    /// The adapter that it draws with.
    pub fn adapter(&self) -> &wgpu::AdapterInfo {
        &self.adapter
    }

    /// Its device and queue.
    pub fn device(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// Its renderer, for [`Renderer::set_thread_count`].
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// Its view, for statistics and timing.
    pub fn view(&mut self) -> &mut View {
        &mut self.view
    }

    /// Draws pictures with a side above `side` in tiles.
    pub fn set_largest_tile(&mut self, side: u32) {
        self.largest_tile = side.clamp(1, self.device.limits().max_texture_dimension_2d);
    }

    /// Brings `bake` up to date, draws one frame and reads it back.
    ///
    /// # Errors
    /// If the camera is not valid, a side of its size is 0 or past [`limits::IMAGE_SIDE`], or the device fails.
    pub fn render(
        &mut self,
        scene: &Scene,
        bake: &mut Bake,
        camera: &Camera,
        content: Content,
    ) -> Result<Image, Error> {
        let size = camera.size;
        if size.min_element() == 0 || size.max_element() > limits::IMAGE_SIDE {
            return Err(Error::invalid(
                "size",
                format!("is {}x{}, but each side must be 1 to {}", size.x, size.y, limits::IMAGE_SIDE),
            ));
        }
        self.view.set_content(content);
        let mut pixels = vec![0; size.x as usize * size.y as usize * 4];
        camera.validate()?;
        let limit = self.device.limits().max_texture_dimension_2d;
        for Tile { camera: part, corner, kept: [first, end] } in tiles(scene, *camera, self.largest_tile, limit) {
            self.view.whole = Some(*camera);
            let commands = self.record(scene, bake, &part);
            self.view.whole = None;
            self.queue.submit([commands?]);
            let Some(target) = self.target.get() else { continue };
            let tile = read_texture(&self.device, &self.queue, &target.texture)?;
            let offset = |at: UVec2, width: u32| (at.y as usize * width as usize + at.x as usize) * 4;
            for start in (first.y..end.y).map(|y| first.with_y(y)) {
                let row = &tile.pixels()[offset(start - corner, part.size.x)..][..(end.x - first.x) as usize * 4];
                pixels[offset(start, size.x)..][..row.len()].copy_from_slice(row);
            }
        }
        Image::new(size, pixels)
    }

    /// The CPU's half of a frame: brings `bake` up to date and records the view's content.
    ///
    /// # Errors
    /// As for [`Renderer::prepare`].
    pub fn record(&mut self, scene: &Scene, bake: &mut Bake, camera: &Camera) -> Result<wgpu::CommandBuffer, Error> {
        bake.update(scene, std::slice::from_ref(camera));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.prepare_baked(&self.queue, &mut encoder, &mut self.view, scene, bake, camera)?;
        let size = camera.size.max(UVec2::ONE);
        let target = self.target.ensure(size, || Texture::target(&self.device, "picture", size, None, FORMAT));
        let color_attachments = &[attachment(&target.view, Some(wgpu::Color::TRANSPARENT))];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("composite"),
            color_attachments,
            ..Default::default()
        });
        self.renderer.render(&self.view, &mut pass);
        drop(pass);
        Ok(encoder.finish())
    }

    /// The GPU's half of a frame: submits `commands` and waits until they are done.
    ///
    /// # Errors
    /// If the device fails.
    pub fn finish(&self, commands: wgpu::CommandBuffer) -> Result<(), Error> {
        self.queue.submit([commands]);
        wait(&self.device)
    }
}

/// Opens the best adapter, and a device on it that has WebGL2's limits but for its texture size,
/// and timestamp queries if it can.
///
/// # Errors
/// If there is no adapter, or it gives no device.
pub async fn open_device(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<(wgpu::Adapter, wgpu::Device, wgpu::Queue), AdapterError> {
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let adapter = instance
        .request_adapter(&wgpu::RequestAdapterOptions {
            power_preference,
            compatible_surface: surface,
            ..Default::default()
        })
        .await?;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    let (device, queue) = adapter.request_device(&descriptor).await?;
    Ok((adapter, device, queue))
}

/// Waits for `texture` and returns its bytes. It must be RGBA8 and allow copies from it.
///
/// # Errors
/// If it is not, or the device fails.
pub fn read_texture(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<Image, Error> {
    if texture.format().remove_srgb_suffix() != FORMAT
        || !texture.usage().contains(wgpu::TextureUsages::COPY_SRC)
        || texture.sample_count() > 1
    {
        return Err(Error::invalid("texture", "must be RGBA8 with one sample, and allow copies from it"));
    }
    let size = UVec2::new(texture.width(), texture.height());
    let stride = (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size: u64::from(stride) * u64::from(size.y),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
    let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        extent,
    );
    // A failed mapping shows when its range is asked for.
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
    queue.submit([encoder.finish()]);
    wait(device)?;
    let bytes = buffer.get_mapped_range(..).map_err(|cause| Error::Device(cause.to_string()))?;
    Image::new(size, bytes.chunks(stride as usize).map(|row| &row[..size.x as usize * 4]).collect::<Vec<_>>().concat())
}

fn wait(device: &wgpu::Device) -> Result<(), Error> {
    // wgpu panics if the device is lost during a poll.
    let poll = std::panic::AssertUnwindSafe(|| device.poll(wgpu::PollType::wait_indefinitely()));
    std::panic::catch_unwind(poll)
        .map_err(|_| Error::Device("it was lost".into()))?
        .map(drop)
        .map_err(|cause| Error::Device(cause.to_string()))
}
