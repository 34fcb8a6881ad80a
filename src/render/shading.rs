//! What the passes after the light pass share: the light buffers and the scene's look. See `shading.wgsl`.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;
use wgpu::{BindingResource, TextureFormat};

use super::bloom::GLOW_TEXEL;
use super::light::LightBuffer;
use super::{Context, Target, View};
use crate::gpu::{Binding, Cached, Gpu, LookUniform, Shader, Uniform};

/// The format of the linear pictures that sprites and bloom are drawn to.
pub(super) const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// Group 1 of those passes' shaders.
#[derive(Debug)]
pub(super) struct ShadingLayout {
    layout: wgpu::BindGroupLayout,
    /// The steps of one channel of the host's target.
    steps: f32,
}

/// One view's group 1, for each set of receivers.
#[derive(Debug)]
pub(super) struct Shading {
    look: Uniform<LookUniform>,
    groups: Vec<Cached<LightBuffer, wgpu::BindGroup>>,
}

/// The parts of `shading.wgsl` that a frame needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Switches {
    pub filtered: bool,
    pub sight: bool,
    pub bands: bool,
    pub sprites: bool,
    pub floor: bool,
}

impl ShadingLayout {
    pub(super) fn new(gpu: &Gpu, target: Target) -> Self {
        use Binding::{Sampler, Texture, Uniform};
        Self {
            layout: Binding::layout(&gpu.device, "shading", &[Uniform, Texture, Texture, Texture, Sampler]),
            steps: if target.format == TextureFormat::Rgb10a2Unorm { 1023.0 } else { 255.0 },
        }
    }

    /// Compiles `source` after `shading.wgsl`. `groups` are numbered from 2.
    pub(super) fn shader(
        &self,
        gpu: &Gpu,
        label: &'static str,
        source: &str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> Shader {
        let source = [include_str!("../../shaders/shading.wgsl"), source].concat();
        Shader::new(gpu, label, &source, &[&[&self.layout], groups].concat())
    }

    /// Brings the view's groups up to date.
    pub(super) fn upload(&self, context: &mut Context, view: &mut View) {
        let (gpu, frame, settings) = (context.gpu, context.frame, context.scene.settings());
        let (picture, state, view_size) = (&settings.picture, &mut view.shading, frame.camera.size.as_vec2());
        let bloom = picture.bloom.unwrap_or_default();
        let look = LookUniform {
            floor: settings.floor,
            hidden: settings.sight.map_or(1.0, |sight| sight.hidden),
            ambient: frame.ambient,
            exposure: picture.exposure,
            // Just short of a whole step, so that black and white stay exact.
            dither: if picture.dither { 0.98 / self.steps } else { 0.0 },
            bands: picture.bands.unwrap_or(1) as f32,
            bloom_threshold: bloom.threshold,
            bloom_intensity: bloom.intensity,
            view_size,
            glow_extent: view_size / ((view_size / GLOW_TEXEL as f32).ceil() * Vec2::splat(GLOW_TEXEL as f32)),
        };
        context.stats.uploaded_bytes += state.look.write(context.queue, look);

        state.groups.resize_with(state.groups.len().max(view.plan.receivers.len()), Cached::default);
        for (receivers, group) in state.groups.iter_mut().enumerate() {
            let Some(buffer) = view.light.buffer(receivers) else { continue };
            group.ensure(buffer.clone(), || {
                let [light, slope_x, slope_y] =
                    [0, 1, 2].map(|index| buffer.get(index).unwrap_or(&gpu.blank).binding());
                let sampler = BindingResource::Sampler(&gpu.clamping_sampler);
                Binding::group(&gpu.device, &self.layout, [state.look.binding(), light, slope_x, slope_y, sampler])
            });
        }
    }
}

impl Shading {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { look: Uniform::new(&gpu.device), groups: Vec::new() }
    }

    /// The group of the plan's receivers with this index; 0 is the floor's.
    pub(super) fn group(&self, receivers: usize) -> Option<&wgpu::BindGroup> {
        self.groups.get(receivers)?.get()
    }
}

impl Switches {
    pub(super) fn new(context: &Context, sprites: bool) -> Self {
        let settings = context.scene.settings();
        Self {
            filtered: context.frame.light_is_filtered,
            sight: context.frame.has_sight,
            bands: settings.picture.bands.is_some(),
            sprites,
            floor: settings.floor != Vec3::ZERO,
        }
    }

    /// Their values, followed by a shader's `own`.
    pub(super) fn constants<'a>(self, own: &[(&'a str, f64)]) -> SmallVec<[(&'a str, f64); 16]> {
        let Self { filtered, sight, bands, sprites, floor } = self;
        let shared =
            [("FILTERED", filtered), ("SIGHT", sight), ("BANDS", bands), ("SPRITES", sprites), ("FLOOR", floor)];
        shared.into_iter().map(|(name, on)| (name, on.into())).chain(own.iter().copied()).collect()
    }
}
