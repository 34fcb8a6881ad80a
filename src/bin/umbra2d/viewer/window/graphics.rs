//! All that lives on the graphics device, and one frame from input to screen.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Context as _;
use egui::{FullOutput, ViewportId};
use umbra2d::glam::UVec2;
use umbra2d::wgpu::{self, CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::painter::{self, Painter};
use crate::viewer::Viewer;
use crate::viewer::state::Request;

pub(crate) struct Graphics {
    painter: Painter,
    interface: egui_wgpu::Renderer,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    is_lost: Arc<AtomicBool>,
    errors: mpsc::Receiver<String>,
}

/// Why no frame was drawn.
pub(crate) enum Missed {
    /// Nobody could see it.
    Hidden,
    /// The device or the surface is gone, and these graphics must be replaced.
    Lost,
}

impl Graphics {
    pub(super) async fn open(display: OwnedDisplayHandle, window: Arc<Window>) -> anyhow::Result<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display));
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = instance.create_surface(window);
        // With no driver there is no surface either, and this error says what to install.
        let (adapter, device, queue) = umbra2d::open_device(&instance, surface.as_ref().ok()).await?;
        let surface =
            surface.map_err(|error| anyhow::anyhow!("the graphics driver cannot draw to a window: {error}"))?;

        let mut config = surface.get_default_config(&adapter, 1, 1).context("the adapter cannot draw to a window")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        // egui blends in sRGB space, and the renderer encodes for any format.
        let is_plain = |format: &_| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        config.format = surface.get_capabilities(&adapter).formats.into_iter().find(is_plain).unwrap_or(config.format);

        let is_lost = Arc::new(AtomicBool::new(false));
        let lost = Arc::clone(&is_lost);
        device.set_device_lost_callback(move |_, _| lost.store(true, Ordering::Relaxed));
        let (sender, errors) = mpsc::channel();
        device.on_uncaptured_error(Arc::new(move |error| drop(sender.send(error.to_string()))));

        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Ok(Self {
            painter: Painter::new(&device, config.format),
            interface: egui_wgpu::Renderer::new(&device, config.format, options),
            surface,
            config,
            is_configured: false,
            device,
            queue,
            is_lost,
            errors,
        })
    }

    /// Runs and shows a frame, and returns how soon the next is due.
    pub(super) fn draw(
        &mut self,
        window: &Window,
        input: &mut egui_winit::State,
        viewer: &mut Viewer,
    ) -> Result<Duration, Missed> {
        self.check_device()?;
        // wgpu and egui panic in a few calls if the device is lost just before them.
        let drawn = catch_unwind(AssertUnwindSafe(|| {
            let frame = self.next_frame(window)?;
            input.set_max_texture_side(self.device.limits().max_texture_dimension_2d as usize);
            let (raw, size) = (input.take_egui_input(window), UVec2::new(self.config.width, self.config.height));
            let mut output = input.egui_ctx().run_ui(raw, |ui| viewer.run(ui, size));
            viewer.timing.lap("interface");
            input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
            let delay = output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay);
            self.paint(&frame.texture, input.egui_ctx(), output, viewer);
            if self.is_lost.load(Ordering::Relaxed) {
                // wgpu lets go of a lost device's frame only while unwinding, and cannot drop the surface until it has.
                resume_unwind(Box::new(()));
            }
            window.pre_present_notify();
            self.queue.present(frame);
            viewer.timing.lap("submit, present");
            self.serve(viewer, size);
            Ok(delay)
        }));
        self.check_device()?;
        if let Some(error) = self.errors.try_iter().reduce(|first, _| first) {
            viewer.notices.warn(format!("The graphics device failed: {error}"));
        }
        drawn.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn check_device(&self) -> Result<(), Missed> {
        // A poll reports a loss to the callback, and then may panic.
        if !self.is_lost.load(Ordering::Relaxed) {
            let _ = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Poll)));
        }
        if self.is_lost.load(Ordering::Relaxed) { Err(Missed::Lost) } else { Ok(()) }
    }

    fn next_frame(&mut self, window: &Window) -> Result<wgpu::SurfaceTexture, Missed> {
        let largest = self.device.limits().max_texture_dimension_2d;
        let size = (window.inner_size().width.min(largest), window.inner_size().height.min(largest));
        if size.0 == 0 || size.1 == 0 || window.is_minimized() == Some(true) {
            return Err(Missed::Hidden);
        }
        if !self.is_configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.device, &self.config);
            self.is_configured = true;
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => Ok(frame),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_configured = false;
                Ok(frame)
            }
            CurrentSurfaceTexture::Outdated => {
                self.is_configured = false;
                Err(Missed::Hidden)
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Err(Missed::Hidden),
            // A surface that was lost while it was configured counts as not valid.
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Err(Missed::Lost),
        }
    }

    fn paint(&mut self, target: &wgpu::Texture, context: &egui::Context, mut output: FullOutput, viewer: &mut Viewer) {
        let Self { device, queue, interface, painter, .. } = self;
        let mut encoder = device.create_command_encoder(&Default::default());
        painter.time_passes(viewer.inspector.is_open);
        let prepared = painter.prepare(queue, &mut encoder, &mut viewer.stage);
        viewer.notices.check(prepared);
        viewer.timing.lap("record passes");
        viewer.timing.read(painter.views());

        for (id, deltas) in std::mem::take(&mut output.textures_delta.set) {
            deltas.iter().for_each(|delta| interface.update_texture(device, queue, id, delta));
        }
        let freed = std::mem::take(&mut output.textures_delta.free);
        let (size_in_pixels, pixels_per_point) = ([target.width(), target.height()], output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
        let meshes = context.tessellate(output.shapes, pixels_per_point);
        let uploads = interface.update_buffers(device, queue, &mut encoder, &meshes, &screen);

        let mut pass = painter.render(&mut encoder, target, &viewer.stage);
        interface.render(&mut pass, &meshes, &screen);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        freed.iter().for_each(|id| interface.free_texture(id));
    }

    fn serve(&self, viewer: &mut Viewer, size: UVec2) {
        for request in std::mem::take(&mut viewer.requests) {
            match request {
                Request::Screenshot => {
                    let saved = painter::save_screenshot(&self.device, &self.queue, &mut viewer.stage, size);
                    if let Some(path) = viewer.notices.check(saved) {
                        viewer.notices.say(format!("Saved {}", path.display()));
                    }
                }
                Request::DestroyDevice => self.device.destroy(),
            }
        }
    }
}
