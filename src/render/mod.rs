//! The frame: a shadow pass, a light pass, sprites, bloom and a composite, drawn with the host's device.

mod backdrop;
mod batches;
mod bloom;
mod composite;
mod frame;
mod headless;
mod light;
mod lightmap;
mod pages;
mod partial_sums;
mod picture;
mod plan;
mod probes;
mod shading;
mod shadow;
mod sprites;
mod tile;
mod view;

use std::num::NonZeroUsize;

use frame::Frame;
pub use headless::{AdapterError, Headless, open_device, read_texture};
use light::LightPass;
use lightmap::LightmapPass;
use partial_sums::PartialSumPass;
use picture::PicturePasses;
use plan::Crew;
use shadow::ShadowPass;
pub use view::{Content, Stats, View};

use crate::bake::Bake;
use crate::gpu::{Gpu, Images};
use crate::scene::{Camera, Error, Scene};

/// What the host's render pass draws to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// sRGB and other 8- or 10-bit formats get sRGB-encoded colour; float formats get linear.
    pub format: wgpu::TextureFormat,
    /// Samples per pixel.
    pub samples: u32,
    /// The format of the pass's depth-stencil attachment, which is neither tested nor written.
    pub depth: Option<wgpu::TextureFormat>,
}

impl From<wgpu::TextureFormat> for Target {
    fn from(format: wgpu::TextureFormat) -> Self {
        Self { format, samples: 1, depth: None }
    }
}

/// Shaders, pipelines and images on one device. It serves any number of scenes and [`View`]s.
///
/// It never submits, waits, or installs a handler on the device.
#[derive(Debug)]
pub struct Renderer {
    gpu: Gpu,
    images: Images,
    crew: Crew,
    shadow: ShadowPass,
    lightmap: LightmapPass,
    light: LightPass,
    partial_sums: PartialSumPass,
    picture: PicturePasses,
}

/// What every step of preparing a frame works with.
struct Context<'a> {
    gpu: &'a Gpu,
    queue: &'a wgpu::Queue,
    images: &'a mut Images,
    scene: &'a Scene,
    /// Only one that is current and not empty.
    bake: Option<&'a Bake>,
    frame: &'a Frame,
    /// The view has had a frame before. Pipelines that later ones may need are then made ahead, which a single picture is spared.
    looks_ahead: bool,
    stats: &'a mut Stats,
}

impl Renderer {
    /// A renderer for passes that draw to `target`, which may simply be a texture format.
    pub fn new(device: &wgpu::Device, target: impl Into<Target>) -> Self {
        let gpu = Gpu::new(device);
        Self {
            images: Images::default(),
            crew: Crew::default(),
            shadow: ShadowPass::new(&gpu),
            lightmap: LightmapPass::new(&gpu),
            light: LightPass::new(&gpu),
            partial_sums: PartialSumPass::new(&gpu),
            picture: PicturePasses::new(&gpu, target.into()),
            gpu,
        }
    }

    /// Sets how many threads plan a frame, the caller's included. With 1 the renderer starts none of its own.
    /// The default, `None`, takes one for each core, up to 8, once frames have enough shadows.
    /// The image is the same with any count. Without the feature `parallel` it has no effect.
    pub fn set_thread_count(&mut self, thread_count: Option<NonZeroUsize>) {
        self.crew = Crew::new(thread_count);
    }

    /// Lights `scene` into `view`'s own textures, with every light live.
    ///
    /// It uploads through `queue` and records into `encoder`, so a view is prepared once per submit.
    ///
    /// # Errors
    /// If the camera is not valid, the view is another renderer's, or something is too large for
    /// the device. The view then draws nothing.
    pub fn prepare(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        scene: &Scene,
        camera: &Camera,
    ) -> Result<(), Error> {
        self.prepare_view(queue, encoder, view, scene, None, camera)
    }

    /// Like [`prepare`](Self::prepare), but baked and mixed lights come from `bake`. Wherever that
    /// is not ready or is out of date, they are drawn live.
    ///
    /// # Errors
    /// As for [`prepare`](Self::prepare).
    pub fn prepare_baked(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        scene: &Scene,
        bake: &Bake,
        camera: &Camera,
    ) -> Result<(), Error> {
        if view.normals.is_some() {
            bake.request_slopes();
        }
        self.prepare_view(queue, encoder, view, scene, Some(bake), camera)
    }

    /// Draws a prepared view's picture over all of `pass`'s viewport.
    pub fn render(&self, view: &View, pass: &mut wgpu::RenderPass<'_>) {
        self.picture.composite.draw_picture(&self.gpu, view, pass);
    }

    /// Multiplies what the host has drawn in `pass`'s viewport by a prepared view's light, with
    /// its bands and line of sight, and leaves the alpha alone. Light above 1 brightens: without
    /// limit on a float target, and up to 16 times on others. The target's format must be blendable.
    pub fn multiply(&self, view: &View, pass: &mut wgpu::RenderPass<'_>) {
        self.picture.composite.draw_factor(&self.gpu, view, pass);
    }

    fn prepare_view(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        scene: &Scene,
        bake: Option<&Bake>,
        camera: &Camera,
    ) -> Result<(), Error> {
        view.composite.forget();
        view.stats = Stats::default();
        if view.owner != self.gpu.identity {
            return Err(Error::invalid("view", "was made for another renderer"));
        }
        camera.validate()?;
        if camera.size.min_element() == 0 {
            return Ok(());
        }
        self.images.free_dropped();
        view.timer.begin_frame(queue);
        let bake = bake.filter(|bake| bake.is_current(scene) && !bake.is_empty());
        let frame = Frame::new(&self.gpu, scene, bake, camera, view)?;
        let bake = bake.filter(|_| frame.pages.is_some());
        let mut stats = Stats::default();
        let mut context = Context {
            gpu: &self.gpu,
            queue,
            images: &mut self.images,
            scene,
            bake,
            frame: &frame,
            looks_ahead: view.planned.is_some(),
            stats: &mut stats,
        };

        let is_new = view.planned.as_ref() != Some(&frame);
        if is_new {
            view.planned = None;
            view.pages.sync(&mut context);
            view.backdrop.choose(&context, &view.pages, encoder);
            view.plan.build(&mut context, &view.pages, view.backdrop.usage, &mut self.crew);
            view.upload_frame(&mut context)?;
            self.shadow.upload(&mut context, &mut view.shadow, &view.plan)?;
            self.lightmap.upload(&mut context, &mut view.lightmap, &view.pages)?;
            self.light.upload(&mut context, &mut view.light, &view.plan, &view.shadow, &view.pages)?;
            self.partial_sums.prepare(&context, &mut view.partial_sums, &view.plan);
            view.planned = Some(frame.clone());
        }
        if view.light_redraw.is_needed(is_new, encoder) {
            view.draw_light(encoder, &frame);
        }
        self.picture.prepare(&mut context, encoder, view, is_new)?;
        view.timer.end_frame(encoder);
        view.stats = Stats { shadow_bytes: view.shadow.bytes(), ..stats };
        Ok(())
    }
}
