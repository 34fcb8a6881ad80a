//! The light pass: ambient, lightmaps and every live light, added up in half floats.

use std::cmp::Reverse;
use std::ops::Range;

use glam::UVec2;
use smallvec::SmallVec;
use wgpu::{BindingResource, BufferUsages, TextureFormat};

use super::frame::Frame;
use super::pages::Pages;
use super::plan::{Features, Job, MAX_AMBIENT, Plan};
use super::shadow::ShadowState;
use super::{Context, View};
use crate::gpu::{
    ADDITIVE, Binding, Cached, FanVertex, Gpu, GrowingBuffer, OctetVertex, PipelineRecipe, Pipelines, Shader, Texture,
    attachment,
};
use crate::scene::{Error, Layers};
use crate::shadow::BATCH_LAYERS;

pub(super) const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// The fragment entry point that writes a light buffer, and how many textures that has.
pub(super) fn outputs(slopes: bool) -> (&'static str, usize) {
    if slopes { ("sloped_fragment", 3) } else { ("flat_fragment", 1) }
}

/// The light on one set of sprite layers: its colour, then its slopes in x and y if they are kept.
pub(super) type LightBuffer = SmallVec<[Texture; 3]>;

pub(super) fn light_buffer(context: &Context) -> LightBuffer {
    use wgpu::TextureUsages as Usages;
    let usage = Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
    let make =
        |_| Texture::new(&context.gpu.device, "light", context.frame.light_camera.size, None, LIGHT_FORMAT, usage);
    (0..outputs(context.frame.slopes).1).map(make).collect()
}

#[derive(Debug)]
pub(super) struct LightPass {
    shadows_layout: wgpu::BindGroupLayout,
    cookie_layout: wgpu::BindGroupLayout,
    no_cookie: wgpu::BindGroup,
    /// Also by how many quartets it draws, or 0 for fans, and by whether the light buffer is reduced and slopes are written.
    pipelines: Pipelines<(Features, u32, [bool; 2])>,
}

#[derive(Debug)]
struct Draw {
    /// `None` is part of the backdrop, and is drawn first.
    batch: Option<u32>,
    /// Its [group](super::plan::SumGroups) in the sum.
    group: u32,
    hits: Layers,
    pipeline: wgpu::RenderPipeline,
    cookie: wgpu::BindGroup,
    /// Then the range is of their vertices, and not of the fans' indices.
    are_octets: bool,
    range: Range<u32>,
}

impl Draw {
    /// Increases in the order of drawing.
    fn rank(&self) -> (Option<Reverse<u32>>, u32) {
        (self.batch.map(Reverse), self.group)
    }
}

/// What lights are added to.
#[derive(Clone, Copy)]
pub(super) enum LightTarget {
    Backdrop,
    /// The light buffer of the plan's receivers with this index.
    Receivers(usize),
}

/// One view's light buffers, and what is drawn into them.
#[derive(Debug, Default)]
pub(super) struct LightState {
    /// One for each of the plan's receivers.
    buffers: Vec<Cached<(UVec2, bool), LightBuffer>>,
    shadows: Cached<([Texture; 3], bool), wgpu::BindGroup>,
    /// With whether it repeats, and whether this frame uses it.
    cookies: Vec<((Texture, bool), wgpu::BindGroup, bool)>,
    vertices: GrowingBuffer,
    index_buffer: GrowingBuffer,
    pub octet_vertices: GrowingBuffer,
    order: Vec<usize>,
    indices: Vec<u32>,
    draws: Vec<Draw>,
}

impl LightPass {
    pub(super) fn new(gpu: &Gpu) -> Self {
        use Binding::{Sampler, Texture, TextureArray};
        let shadows_layout =
            Binding::layout(&gpu.device, "shadows", &[TextureArray, Sampler, TextureArray, Texture, Sampler]);
        let cookie_layout = Binding::layout(&gpu.device, "cookie", &[Texture, Sampler]);
        let shader = Shader::new(
            gpu,
            "light",
            concat!(
                include_str!("../../shaders/quartet.wgsl"),
                include_str!("../../shaders/light.wgsl"),
                include_str!("../../shaders/octet.wgsl")
            ),
            &[&shadows_layout, &cookie_layout],
        );
        let no_cookie = Binding::group(
            &gpu.device,
            &cookie_layout,
            [gpu.blank.binding(), BindingResource::Sampler(&gpu.repeating_sampler)],
        );
        Self { shadows_layout, cookie_layout, no_cookie, pipelines: Pipelines::new(shader) }
    }

    pub(super) fn upload(
        &mut self,
        context: &mut Context,
        state: &mut LightState,
        plan: &Plan,
        shadow: &ShadowState,
        pages: &Pages,
    ) -> Result<(), Error> {
        let (gpu, frame, scene) = (context.gpu, context.frame, context.scene);
        state.buffers.resize_with(state.buffers.len().max(plan.receivers.len()), Cached::default);
        for buffer in &mut state.buffers[..plan.receivers.len()] {
            buffer.ensure((frame.light_camera.size, frame.slopes), || light_buffer(context));
        }
        let [target, masks] =
            [shadow.target(), pages.get_mask_texture()].map(|texture| texture.unwrap_or(&gpu.blank_array));
        let readiness = pages.readiness().unwrap_or(&gpu.blank);
        let is_resampled = frame.texels_per_pixel != 1.0;
        state.shadows.ensure(([target, masks, readiness].map(Texture::clone), is_resampled), || {
            let clamping = if is_resampled { &gpu.clamping_sampler } else { &gpu.nearest_sampler };
            let [clamping, repeating] = [clamping, &gpu.repeating_sampler].map(BindingResource::Sampler);
            Binding::group(
                &gpu.device,
                &self.shadows_layout,
                [target.binding(), clamping, masks.binding(), readiness.binding(), repeating],
            )
        });

        let cookie_of = |job: &Job| {
            let light = &scene.lamps[job.cookie?].light;
            Some((&light.cookie.as_ref()?.image, light.is_sun()))
        };
        let key = |&index: &usize| {
            let job = &plan.jobs.list[index];
            (
                (job.batch(), job.group),
                job.features,
                job.hits,
                cookie_of(job).map(|(image, repeats)| (image.identity, repeats)),
            )
        };
        let mut order = std::mem::take(&mut state.order);
        order.clear();
        order.extend((0..plan.jobs.list.len()).filter(|&index| !plan.jobs.list[index].geometry.is_tiled));
        order.sort_unstable_by_key(|index| (key(index), *index));
        state.indices.clear();
        state.draws.clear();
        state.cookies.iter_mut().for_each(|(.., used)| *used = false);
        for alike in order.chunk_by(|a, b| key(a) == key(b)) {
            let (((batch, group), features, hits, _), start) = (key(&alike[0]), state.indices.len() as u32);
            for fan in alike.iter().map(|&index| &plan.jobs.list[index].geometry.light_indices) {
                state
                    .indices
                    .extend_from_slice(&plan.jobs.geometry.light_mesh.indices[fan.start as usize..fan.end as usize]);
            }
            let cookie = match cookie_of(&plan.jobs.list[alike[0]]) {
                Some((image, repeats)) => {
                    let texture = context.images.texture(gpu, context.queue, image, TextureFormat::Rgba8UnormSrgb)?;
                    state.cookie_group(gpu, &self.cookie_layout, texture, repeats)
                }
                None => self.no_cookie.clone(),
            };
            let pipeline = self.pipeline(gpu, features, 0, frame);
            state.draws.push(Draw {
                batch,
                group,
                hits,
                pipeline,
                cookie,
                are_octets: false,
                range: start..state.indices.len() as u32,
            });
        }
        state.draws.extend(plan.octets.runs.iter().map(|run| Draw {
            batch: Some(run.batch.unwrap_or(0)),
            group: run.group,
            hits: Layers::ALL,
            pipeline: self.pipeline(
                gpu,
                Features { live: run.batch.is_some(), ..Features::default() },
                run.quartets,
                frame,
            ),
            cookie: self.no_cookie.clone(),
            are_octets: true,
            range: run.vertices.clone(),
        }));
        state.draws.sort_by_key(Draw::rank);
        if context.looks_ahead && !plan.octets.vertices.is_empty() {
            // A light that passes glass leaves its octet, and moving ones change the number of layers.
            for quartets in [0, plan.shadow_layers.clamp(1, BATCH_LAYERS), BATCH_LAYERS] {
                self.pipeline(gpu, Features { live: plan.shadow_layers > 0, ..Features::default() }, quartets, frame);
            }
        }
        state.order = order;
        state.cookies.retain(|&(.., used)| used);

        context.stats.triangles += (state.indices.len() + plan.octets.vertices.len()) as u32 / 3;
        context.stats.draws += state.draws.len() as u32;
        context.stats.uploaded_bytes +=
            state.vertices.write(gpu, context.queue, BufferUsages::VERTEX, &plan.jobs.geometry.light_mesh.vertices)?
                + state.octet_vertices.write(gpu, context.queue, BufferUsages::VERTEX, &plan.octets.vertices)?
                + state.index_buffer.write(gpu, context.queue, BufferUsages::INDEX, &state.indices)?;
        Ok(())
    }

    fn pipeline(&mut self, gpu: &Gpu, features: Features, quartets: u32, frame: &Frame) -> wgpu::RenderPipeline {
        let (reduced, slopes) = (frame.light_is_filtered, frame.slopes);
        let pipeline = self.pipelines.get((features, quartets, [reduced, slopes]), |shader| {
            let (fragment, count) = outputs(slopes);
            let constants = [
                ("LIVE", features.live.into()),
                ("GLASS", features.glass.into()),
                ("SHAPED", features.shaped.into()),
                ("AREA", features.area.into()),
                ("COOKIE", features.cookie.into()),
                ("MIXING", (features.mixing as u8).into()),
                ("QUARTETS", quartets.into()),
                ("REDUCED", reduced.into()),
                ("SLOPES", slopes.into()),
            ];
            let (vertex, fragment, buffer) = match (quartets, slopes) {
                (0, _) => ("fan_vertex", fragment, FanVertex::LAYOUT),
                (_, false) => ("octet_vertex", "flat_octet_fragment", OctetVertex::LAYOUT),
                (_, true) => ("octet_vertex", "sloped_octet_fragment", OctetVertex::LAYOUT),
            };
            let recipe = PipelineRecipe {
                vertex,
                fragment,
                constants: &constants,
                buffer: Some(buffer),
                formats: &[LIGHT_FORMAT; 3][..count],
                blend: Some(ADDITIVE),
                ..Default::default()
            };
            shader.pipeline(gpu, recipe)
        });
        pipeline.clone()
    }
}

impl LightState {
    pub(super) fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// The buffer of the plan's receivers with this index; 0 is the floor's.
    pub(super) fn buffer(&self, receivers: usize) -> Option<&LightBuffer> {
        self.buffers.get(receivers)?.get()
    }

    /// Records those of `draws` that light any of the sprite `layers`.
    fn record_draws(&self, pass: &mut wgpu::RenderPass, draws: &[Draw], layers: Layers) {
        pass.set_bind_group(1, self.shadows.get(), &[]);
        for draw in draws.iter().filter(|draw| draw.hits.intersection(layers) != Layers::NONE) {
            pass.set_pipeline(&draw.pipeline);
            pass.set_bind_group(2, &draw.cookie, &[]);
            if let Some(vertices) = self.octet_vertices.slice().filter(|_| draw.are_octets) {
                pass.set_vertex_buffer(0, vertices);
                pass.draw(draw.range.clone(), 0..1);
            } else if let Some((vertices, indices)) = self.vertices.slice().zip(self.index_buffer.slice()) {
                pass.set_vertex_buffer(0, vertices);
                pass.set_index_buffer(indices, wgpu::IndexFormat::Uint32);
                pass.draw_indexed(draw.range.clone(), 0, 0..1);
            }
        }
    }

    fn cookie_group(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        texture: &Texture,
        repeats: bool,
    ) -> wgpu::BindGroup {
        let key = (texture.clone(), repeats);
        if let Some((_, group, used)) = self.cookies.iter_mut().find(|(known, ..)| *known == key) {
            *used = true;
            return group.clone();
        }
        let sampler = if repeats { &gpu.repeating_sampler } else { &gpu.clamping_sampler };
        let group = Binding::group(&gpu.device, layout, [texture.binding(), BindingResource::Sampler(sampler)]);
        self.cookies.push((key, group.clone(), true));
        group
    }
}

impl View {
    /// Draws the lights of some batches. `None` stands for the backdrop's, with which the target is cleared first.
    pub(super) fn draw_lights(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        target: LightTarget,
        batches: &[Option<u32>],
    ) {
        let (state, is_buffered) = (&self.light, self.is_light_buffered());
        let (receivers, buffer) = match target {
            LightTarget::Backdrop => (0, self.backdrop.buffer()),
            LightTarget::Receivers(receivers) => (receivers, state.buffer(receivers)),
        };
        let Some((buffer, (&first_batch, &last_batch))) = buffer.zip(batches.first().zip(batches.last())) else {
            return;
        };
        let start = state.draws.partition_point(|draw| draw.rank().0 < first_batch.map(Reverse));
        let end = state.draws.partition_point(|draw| draw.rank().0 <= last_batch.map(Reverse));
        // Consecutive draws with the same sum share a pass. The backdrop's lights have sums of their own.
        let identify_sum = |draw: &Draw| (draw.group > 0).then_some((draw.batch.is_some(), draw.group));
        let mut passes = state.draws[start..end].chunk_by(|a, b| identify_sum(a) == identify_sum(b)).peekable();
        let mut is_first = first_batch.is_none();
        let needs_clear = is_first && is_buffered && passes.peek().is_none_or(|draws| draws[0].group > 0);
        let mut index = start;
        for draws in needs_clear.then_some(&[][..]).into_iter().chain(passes) {
            let sum = draws.first().and_then(identify_sum);
            let continues_sum =
                |index: Option<usize>| index.and_then(|it| state.draws.get(it)).and_then(identify_sum) == sum;
            let [r, g, b] = frame.ambient.min(glam::Vec3::splat(MAX_AMBIENT)).as_dvec3().to_array();
            let (textures, clear) = match sum.and_then(|_| self.partial_sums.get_first_level(receivers)) {
                Some(level) => (level, (!continues_sum(index.checked_sub(1))).then_some(wgpu::Color::TRANSPARENT)),
                None => (buffer, is_first.then_some(wgpu::Color { r, g, b, a: (!frame.has_sight).into() })),
            };
            let clears = [clear, clear.and(Some(wgpu::Color::TRANSPARENT)), clear.and(Some(wgpu::Color::TRANSPARENT))];
            let attachments: SmallVec<[_; 3]> =
                textures.iter().zip(clears).map(|(texture, clear)| attachment(&texture.view, clear)).collect();
            let mut pass = self.timer.begin_pass(encoder, "light", &attachments);
            pass.set_bind_group(0, self.frame_group.get(), &[]);
            if std::mem::take(&mut is_first) {
                self.lightmap.draw(&mut pass);
            }
            state.record_draws(&mut pass, draws, self.plan.receivers[receivers]);
            drop(pass);
            index += draws.len();
            if let Some((is_live, group)) = sum.filter(|_| !continues_sum(Some(index))) {
                let groups = [group, self.plan.sums.last_groups[usize::from(is_live)]];
                self.partial_sums.finish_group(
                    (encoder, &mut self.timer),
                    self.frame_group.get(),
                    (receivers, buffer),
                    groups,
                );
            }
        }
    }
}
