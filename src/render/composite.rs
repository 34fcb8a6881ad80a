//! Writes the picture, or a buffer behind it, in the host's pass.

use std::sync::{Mutex, PoisonError};

use wgpu::{BindingResource, BlendFactor, BlendState, TextureFormat};

use super::pages::Plane;
use super::probes::Markers;
use super::shading::{ShadingLayout, Switches};
use super::{Content, Context, Target, View};
use crate::gpu::{Binding, Cached, Gpu, OctetVertex, PipelineRecipe, Pipelines, ProbeInstance, blend};
use crate::scene::ToneMap;

/// Targets that take no factor above 1 are brightened by up to this much, in linear light.
const MOST_BRIGHTENING: f32 = 16.0;
/// The one entry point that does not cover the viewport.
const MARKER: &str = "marker_fragment";

/// How a target stores colour; the values of `ENCODING` in `composite.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    Linear,
    SrgbByHardware,
    SrgbByShader,
}

impl Encoding {
    fn of(format: TextureFormat) -> Self {
        use TextureFormat::{R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float};
        match format {
            R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Rg11b10Ufloat => Self::Linear,
            _ if format.is_srgb() => Self::SrgbByHardware,
            _ => Self::SrgbByShader,
        }
    }

    /// How often stored values must be doubled to multiply them by `light`.
    fn doublings(self, light: f32) -> u32 {
        let stops = light.clamp(1.0, MOST_BRIGHTENING).log2();
        match self {
            Self::Linear => 0,
            Self::SrgbByHardware => stops.ceil() as u32,
            Self::SrgbByShader => (stops / 2.2).ceil() as u32,
        }
    }
}

/// The parts of `composite.wgsl` that a frame needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Features {
    switches: Switches,
    tone_map: ToneMap,
    bloom: bool,
    normals: bool,
    /// How many quartets it adds itself, and whether they have shadows.
    quartets: u32,
    live: bool,
    buffered: bool,
}

#[derive(Debug)]
pub(super) struct CompositePass {
    target: Target,
    layout: wgpu::BindGroupLayout,
    /// By entry point. Only the host's draw says whether it renders or multiplies, so they are made then.
    pipelines: Mutex<Pipelines<(&'static str, Features)>>,
}

/// One view's composite, ready to be drawn.
#[derive(Debug, Default)]
pub(super) struct CompositeState {
    group: Cached<[wgpu::TextureView; 4], wgpu::BindGroup>,
    pub markers: Markers,
    ready: Option<Ready>,
}

#[derive(Debug)]
struct Ready {
    entry: &'static str,
    features: Features,
    /// How often a multiplied target must be brightened.
    doublings: u32,
    looks_ahead: bool,
}

impl CompositePass {
    pub(super) fn new(gpu: &Gpu, shading: &ShadingLayout, target: Target) -> Self {
        use Binding::{Sampler, Texture, TextureArray};
        let layout = Binding::layout(&gpu.device, "composite", &[Texture, Texture, Texture, TextureArray, Sampler]);
        let source = concat!(
            include_str!("../../shaders/quartet.wgsl"),
            include_str!("../../shaders/composite.wgsl"),
            include_str!("../../shaders/probes.wgsl")
        );
        let shader = shading.shader(gpu, "composite", source, &[&layout]);
        Self { target, layout, pipelines: Mutex::new(Pipelines::new(shader)) }
    }

    pub(super) fn prepare(&self, context: &Context, view: &mut View) {
        let gpu = context.gpu;
        let (entry, layers) = match context.frame.content {
            Content::Final | Content::Probes => ("final_fragment", view.shadow.target()),
            Content::Light | Content::Lightmap => ("light_fragment", view.shadow.target()),
            Content::ShadowTarget => ("shadow_target_fragment", view.shadow.target()),
            Content::Shadowmask => ("shadowmask_fragment", view.pages.texture(Plane::Masks)),
        };
        let (sprites, glow) = (view.sprites.picture(), view.bloom.glow());
        let textures = [
            &sprites.unwrap_or(&gpu.blank).view,
            &glow.unwrap_or(&gpu.blank).view,
            view.normals.as_ref().unwrap_or(&gpu.blank.view),
            &layers.unwrap_or(&gpu.blank_array).view,
        ];
        view.composite.group.ensure(textures.map(Clone::clone), || {
            let [sprites, glow, normals, layers] = textures.map(BindingResource::TextureView);
            let is_mask = context.frame.content == Content::Shadowmask;
            let sampler = BindingResource::Sampler(if is_mask { &gpu.repeating_sampler } else { &gpu.nearest_sampler });
            Binding::group(&gpu.device, &self.layout, [sprites, glow, normals, layers, sampler])
        });

        let features = Features {
            switches: Switches::new(context, sprites.is_some()),
            tone_map: context.scene.settings().picture.tone_map,
            bloom: glow.is_some(),
            normals: view.normals.is_some(),
            quartets: view.plan.octets.deferred.as_ref().map_or(0, |run| run.quartets),
            buffered: view.is_light_buffered(),
            live: view.plan.octets.deferred.as_ref().is_some_and(|run| run.batch.is_some()),
        };
        let doublings = Encoding::of(self.target.format).doublings(most_light(context, view));
        view.composite.ready = Some(Ready { entry, features, doublings, looks_ahead: context.looks_ahead });
    }

    pub(super) fn draw_picture(&self, gpu: &Gpu, view: &View, pass: &mut wgpu::RenderPass) {
        let Some(&Ready { entry, features, .. }) = view.ready_for(gpu) else { return };
        self.cover(gpu, view, pass, (entry, features, None), 1);
        if !view.composite.markers.is_empty() {
            view.composite.markers.draw(pass, &self.pipeline(gpu, MARKER, features, None));
        }
    }

    pub(super) fn draw_factor(&self, gpu: &Gpu, view: &View, pass: &mut wgpu::RenderPass) {
        let flags = self.target.format.guaranteed_format_features(gpu.device.features()).flags;
        let blends = flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE);
        let Some(&Ready { features, doublings, .. }) = view.ready_for(gpu).filter(|_| blends) else { return };
        let switches = Switches { sprites: false, floor: true, ..features.switches };
        let light_alone = Features { switches, tone_map: ToneMap::None, bloom: false, ..features };
        self.cover(gpu, view, pass, ("multiply_fragment", light_alone, Some(BlendFactor::Zero)), 1);
        if doublings > 0 {
            self.cover(gpu, view, pass, ("brighten_fragment", light_alone, Some(BlendFactor::One)), doublings);
        }
    }

    /// Draws over all of the viewport, `times` over.
    fn cover(
        &self,
        gpu: &Gpu,
        view: &View,
        pass: &mut wgpu::RenderPass,
        (fragment, features, kept): (&'static str, Features, Option<BlendFactor>),
        times: u32,
    ) {
        if !features.buffered && view.ready_for(gpu).is_some_and(|ready| ready.looks_ahead) {
            // One light that leaves its octet is enough to need this.
            self.pipeline(gpu, fragment, Features { buffered: true, ..features }, kept);
        }
        pass.set_pipeline(&self.pipeline(gpu, fragment, features, kept));
        pass.set_bind_group(0, view.frame_group.get(), &[]);
        pass.set_bind_group(1, view.shading.group(0), &[]);
        pass.set_bind_group(2, view.composite.group.get(), &[]);
        if let Some((run, vertices)) = view.plan.octets.deferred.as_ref().zip(view.light.octet_vertices.slice()) {
            pass.set_vertex_buffer(0, vertices);
            pass.draw(run.vertices.clone(), 0..times);
        } else {
            pass.draw(0..4, 0..times);
        }
    }

    /// With `kept`, it adds that much of the target's colour to its product with the target's colour.
    fn pipeline(
        &self,
        gpu: &Gpu,
        fragment: &'static str,
        features: Features,
        kept: Option<BlendFactor>,
    ) -> wgpu::RenderPipeline {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let pipeline = pipelines.get((fragment, features), |shader| {
            let constants = features.switches.constants(&[
                ("ENCODING", (Encoding::of(self.target.format) as u8).into()),
                ("TONE_MAP", (features.tone_map as u8).into()),
                ("BLOOM", features.bloom.into()),
                ("NORMALS", features.normals.into()),
                ("QUARTETS", features.quartets.into()),
                ("BUFFERED", features.buffered.into()),
                ("LIVE", features.live.into()),
            ]);
            let (vertex, buffer) = match (fragment, features.quartets) {
                (MARKER, _) => ("marker_vertex", Some(ProbeInstance::LAYOUT)),
                (_, 0) => ("screen_vertex", None),
                _ => ("octet_vertex", Some(OctetVertex::LAYOUT)),
            };
            let alpha = blend(BlendFactor::Zero, BlendFactor::One).alpha;
            let recipe = PipelineRecipe {
                vertex,
                buffer,
                fragment,
                constants: &constants,
                formats: &[self.target.format],
                blend: kept.map(|kept| BlendState { alpha, ..blend(BlendFactor::Dst, kept) }),
                depth: self.target.depth,
                samples: self.target.samples,
                ..Default::default()
            };
            shader.pipeline(gpu, recipe)
        });
        pipeline.clone()
    }
}

/// No surface in view takes more light than this.
fn most_light(context: &Context, view: &View) -> f32 {
    if context.bake.is_some() || context.scene.painted_lightmaps().next().is_some() {
        return f32::INFINITY;
    }
    let live = view.plan.sums.peak;
    // Slopes reach 2, so a tilted surface takes up to the root of 5 times the floor's light.
    let live = if view.normals.is_some() { live * 2.24 } else { live };
    let rounding = context.scene.settings().picture.bands.map_or(0.0, |bands| 0.5 / bands as f32);
    context.frame.ambient.max_element() + live + rounding
}

impl CompositeState {
    /// Draws nothing until it is prepared again.
    pub(super) fn forget(&mut self) {
        self.ready = None;
    }
}

impl View {
    fn ready_for(&self, gpu: &Gpu) -> Option<&Ready> {
        self.composite.ready.as_ref().filter(|_| self.owner == gpu.identity)
    }
}
