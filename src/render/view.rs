//! The GPU state of one camera.

use glam::Affine2;

use super::backdrop::Backdrop;
use super::bloom::BloomState;
use super::composite::CompositeState;
use super::frame::Frame;
use super::light::LightState;
use super::lightmap::LightmapState;
use super::pages::Pages;
use super::partial_sums::PartialSums;
use super::plan::Plan;
use super::shading::Shading;
use super::shadow::ShadowState;
use super::sprites::SpriteState;
use super::{Context, Renderer};
use crate::gpu::{Binding, Cached, FrameUniform, GrowingTable, PassTime, Redraw, Timer, Uniform};
use crate::scene::{Camera, Error};

/// What a view shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Content {
    /// The picture.
    #[default]
    Final,
    /// The light on a flat white floor, linear and clipped at 1.
    Light,
    /// The same for ambient light and lightmaps alone.
    Lightmap,
    /// The first layer of the shadow target, as stored.
    ShadowTarget,
    /// The first four baked mask channels.
    Shadowmask,
    /// The picture with the bake's probes over it.
    Probes,
}

impl Content {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Final, Self::Light, Self::Lightmap, Self::ShadowTarget, Self::Shadowmask, Self::Probes];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Final => "final",
            Self::Light => "light",
            Self::Lightmap => "lightmap",
            Self::ShadowTarget => "shadow-target",
            Self::Shadowmask => "shadowmask",
            Self::Probes => "probes",
        }
    }

    pub(super) fn is_picture(self) -> bool {
        matches!(self, Self::Final | Self::Probes)
    }
}

/// The work of a view's last frame. Work that an unchanged frame skips counts as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Emitters that were drawn live.
    pub lights: u32,
    /// Silhouettes that cast a shadow: circles, and runs of connected edges.
    pub wedges: u32,
    /// Triangles of shadows and lights.
    pub triangles: u32,
    /// Draw calls before the composite.
    pub draws: u32,
    /// Layers of shadows that were drawn, over all batches.
    pub shadow_layers: u32,
    /// The memory of the shadow target.
    pub shadow_bytes: u64,
    /// Bytes sent to the GPU, images aside.
    pub uploaded_bytes: u64,
}

/// The buffers and textures of one camera. Each view of a frame needs its own.
#[derive(Debug)]
pub struct View {
    content: Content,
    device: wgpu::Device,
    /// The identity of the renderer that it was made for.
    pub(super) owner: u64,
    /// The frame that the buffers hold the geometry of.
    pub(super) planned: Option<Frame>,
    /// The camera of the picture that it is a tile of.
    pub(super) whole: Option<Camera>,
    pub(super) light_redraw: Redraw,
    pub(super) picture_redraw: Redraw,
    pub(super) normals: Option<wgpu::TextureView>,
    /// The host may read the light buffer.
    pub(super) keeps_light: bool,
    uniform: Uniform<FrameUniform>,
    lights: GrowingTable,
    shadows: GrowingTable,
    pub(super) frame_group: Cached<[u32; 2], wgpu::BindGroup>,
    pub(super) pages: Pages,
    pub(super) backdrop: Backdrop,
    pub(super) plan: Plan,
    pub(super) shadow: ShadowState,
    pub(super) lightmap: LightmapState,
    pub(super) light: LightState,
    pub(super) partial_sums: PartialSums,
    pub(super) shading: Shading,
    pub(super) sprites: SpriteState,
    pub(super) bloom: BloomState,
    pub(super) composite: CompositeState,
    pub(super) timer: Timer,
    pub(super) stats: Stats,
}

impl View {
    /// A view that shows the final picture. Its textures are made when it is first prepared.
    pub fn new(renderer: &Renderer) -> Self {
        let gpu = &renderer.gpu;
        Self {
            content: Content::Final,
            device: gpu.device.clone(),
            owner: gpu.identity,
            planned: None,
            whole: None,
            light_redraw: Redraw::default(),
            picture_redraw: Redraw::default(),
            normals: None,
            keeps_light: true,
            uniform: Uniform::new(&gpu.device),
            lights: GrowingTable::default(),
            shadows: GrowingTable::default(),
            frame_group: Cached::default(),
            pages: Pages::default(),
            backdrop: Backdrop::default(),
            plan: Plan::default(),
            shadow: ShadowState::default(),
            lightmap: LightmapState::default(),
            light: LightState::default(),
            partial_sums: PartialSums::default(),
            shading: Shading::new(gpu),
            sprites: SpriteState::default(),
            bloom: BloomState::default(),
            composite: CompositeState::default(),
            timer: Timer::default(),
            stats: Stats::default(),
        }
    }

    /// What it shows.
    pub fn content(&self) -> Content {
        self.content
    }

    /// Chooses what it shows from the next frame on.
    pub fn set_content(&mut self, content: Content) {
        self.content = content;
    }

    /// Hands over the normals of what the host draws, from the next [`Renderer::prepare`] on.
    /// [`Renderer::multiply`] then shades by them, and so does [`Renderer::render`] on the floor.
    ///
    /// The texture is stretched over the viewport. It must be 2D, filterable and not sRGB, and hold
    /// `normal * 0.5 + 0.5` with red pointing right on the screen and green up. Black is flat. It is
    /// read in the host's pass, so it may be drawn after `prepare`. Baked light shades it from the bake's
    /// next update on, or from the first frame after [`Bake::set_slopes`](crate::Bake::set_slopes).
    pub fn set_normals(&mut self, normals: Option<&wgpu::TextureView>) {
        self.normals = normals.cloned();
    }

    /// The light on the floor, as filterable `Rgba16Float`: linear RGB, with the line-of-sight mask
    /// in alpha. `None` before the first frame, or if it has been [given up](Self::keep_light_texture).
    ///
    /// It is replaced when the view's size changes; compare it with the last to know when to bind anew.
    pub fn light_texture(&self) -> Option<&wgpu::TextureView> {
        let is_whole = self.planned.as_ref().is_none_or(|frame| !frame.may_defer_light);
        self.light.buffer(0).filter(|_| self.keeps_light && is_whole).map(|buffer| &buffer[0].view)
    }

    /// A host that never reads the [light texture](Self::light_texture) can give it up with `false`.
    /// Where there are no sprites, bloom or normals, the composite then adds some lights itself, which is faster.
    pub fn keep_light_texture(&mut self, keep: bool) {
        self.keeps_light = keep;
    }

    /// Takes the viewport, from (0, 0) at the top left to (1, 1), to coordinates in the
    /// [light texture](Self::light_texture). It is the identity unless the light buffer is reduced.
    pub fn light_uv_from_view_uv(&self) -> Affine2 {
        let of =
            |frame: &Frame| Affine2::from_scale(frame.light_camera.size.as_vec2().recip()) * frame.pixel_from_view_uv();
        self.planned.as_ref().filter(|frame| frame.light_camera != frame.camera).map_or(Affine2::IDENTITY, of)
    }

    /// The offscreen shadow target, an `Rgba8Unorm` array. `None` while shadows are disabled.
    ///
    /// What its channels hold changes from frame to frame, unless the content is [`Content::ShadowTarget`].
    pub fn shadow_target(&self) -> Option<&wgpu::Texture> {
        self.shadow.target().map(|target| &target.texture)
    }

    /// The work of its last frame.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Turns [`pass_times`](Self::pass_times) on or off. Returns whether they are on, which takes a
    /// device with [`wgpu::Features::TIMESTAMP_QUERY`]. Call it again after dropping an encoder unsubmitted.
    pub fn time_passes(&mut self, on: bool) -> bool {
        self.timer.enable(&self.device, on)
    }

    /// The GPU time of a recent frame's offscreen passes.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.timer.times
    }

    /// Uploads what every pass reads: the frame's uniform and the tables of lights and shadows.
    pub(super) fn upload_frame(&mut self, context: &mut Context) -> Result<(), Error> {
        let (gpu, queue, jobs) = (context.gpu, context.queue, &self.plan.jobs);
        context.stats.uploaded_bytes +=
            self.uniform.write(
                queue,
                context.frame.uniform(context.scene.settings(), [self.plan.sums.scale, self.plan.sums.limit]),
            ) + self.lights.write(gpu, queue, "the number of lights in view", &jobs.rows)?
                + self.shadows.write(gpu, queue, "the shadows in view", &jobs.geometry.records)?;
        let [lights, shadows] = [&self.lights, &self.shadows].map(|table| table.texture().unwrap_or(&gpu.blank));
        self.frame_group.ensure([lights.size().y, shadows.size().y], || {
            Binding::group(
                &gpu.device,
                &gpu.frame_layout,
                [self.uniform.binding(), lights.binding(), shadows.binding()],
            )
        });
        Ok(())
    }
}
