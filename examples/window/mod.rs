//! The window, device and frame loop that a game already has. Nothing here is about lighting.

use std::sync::Arc;
use std::time::Instant;

use umbra2d::glam::{UVec2, Vec2, uvec2, vec2};
use umbra2d::wgpu::{self, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub(crate) trait Game: Sized {
    fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Result<Self>;
    /// Records a frame into `encoder`, which is then submitted.
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result;
}

#[allow(dead_code, reason = "no example reads every field")]
pub(crate) struct Frame<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub target: wgpu::TextureView,
    pub size: UVec2,
    pub seconds: f32,
    /// In pixels from the top left corner.
    pub pointer: Vec2,
}

/// Starts a render pass that clears `target`.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    clear: wgpu::Color,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store };
    let color = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() })
}

/// Plays `G` until its window is closed or Escape is pressed.
pub(crate) fn run<G: Game>() -> Result {
    let mut app = App::<G> { running: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

struct App<G> {
    running: Option<Running<G>>,
    outcome: Result,
}

impl<G: Game> App<G> {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result) {
        (self.running, self.outcome) = (None, outcome);
        event_loop.exit();
    }
}

impl<G: Game> ApplicationHandler for App<G> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Running::open(event_loop) {
            Ok(running) => self.running = Some(running),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(running) = &mut self.running else { return };
        match event {
            WindowEvent::CloseRequested => self.stop(event_loop, Ok(())),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => {
                self.stop(event_loop, Ok(()));
            }
            WindowEvent::CursorMoved { position, .. } => running.pointer = vec2(position.x as f32, position.y as f32),
            WindowEvent::Resized(size) => {
                (running.config.width, running.config.height) = (size.width.max(1), size.height.max(1));
                running.surface.configure(&running.device, &running.config);
            }
            WindowEvent::RedrawRequested => {
                if let Err(error) = running.draw() {
                    self.stop(event_loop, Err(error));
                }
            }
            _ => {}
        }
    }
}

struct Running<G> {
    game: G,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    window: Arc<Window>,
    started: Instant,
    pointer: Vec2,
}

impl<G: Game> Running<G> {
    fn open(event_loop: &ActiveEventLoop) -> Result<Self> {
        let title = concat!("umbra2d: ", env!("CARGO_CRATE_NAME"));
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title(title))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(Arc::clone(&window))?;
        let (adapter, device, queue) = pollster::block_on(umbra2d::open_device(&instance, Some(&surface)))?;
        let size = UVec2::from(<[u32; 2]>::from(window.inner_size())).max(UVec2::ONE);
        let mut config = surface.get_default_config(&adapter, size.x, size.y).ok_or("the window cannot be drawn to")?;
        let formats = surface.get_capabilities(&adapter).formats;
        config.format = formats.into_iter().find(wgpu::TextureFormat::is_srgb).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        surface.configure(&device, &config);
        let game = G::new(&device, config.format)?;
        let pointer = size.as_vec2() / 2.0;
        Ok(Self { game, surface, config, device, queue, window, started: Instant::now(), pointer })
    }

    fn draw(&mut self) -> Result {
        self.window.request_redraw();
        let texture = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => texture,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            CurrentSurfaceTexture::Outdated => {
                self.surface.configure(&self.device, &self.config);
                return Ok(());
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => return Err("lost the window".into()),
        };
        let frame = Frame {
            device: &self.device,
            queue: &self.queue,
            target: texture.texture.create_view(&Default::default()),
            size: uvec2(self.config.width, self.config.height),
            seconds: self.started.elapsed().as_secs_f32(),
            pointer: self.pointer,
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.game.draw(&mut encoder, &frame)?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(texture);
        Ok(())
    }
}
