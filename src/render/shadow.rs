//! The shadow pass: quads into the layers of the shadow target.

use std::ops::Range;

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat};

use super::plan::Plan;
use super::{Context, View};
use crate::gpu::ShadowVariant::{Plain, Tinted};
use crate::gpu::{ADDITIVE, Cached, Gpu, GrowingBuffer, PipelineRecipe, Pipelines, Shader, Texture, attachment};
use crate::scene::Error;
use crate::shadow::ShadowPipelineKey::{Looped, SolidFill, Unrolled};
use crate::shadow::{BATCH_LAYERS, ShadowPipelineKey};

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Debug)]
pub(super) struct ShadowPass {
    pipelines: Pipelines<ShadowPipelineKey>,
    /// Whether the pipelines of opaque shadows have been made ahead.
    is_warm: bool,
}

#[derive(Debug)]
struct Draw {
    layer: u32,
    pipeline: wgpu::RenderPipeline,
    indices: Range<u32>,
}

/// One view's shadow target, and what is drawn into it.
#[derive(Debug, Default)]
pub(super) struct ShadowState {
    target: Cached<UVec2, (Texture, [wgpu::TextureView; BATCH_LAYERS as usize])>,
    index_buffer: GrowingBuffer,
    /// The jobs that have shadows, each after its layer.
    order: Vec<(u32, usize)>,
    /// The indices of one layer, for each pipeline.
    buckets: [Vec<u32>; ShadowPipelineKey::ALL.len()],
    indices: Vec<u32>,
    draws: Vec<Draw>,
}

impl ShadowPass {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let shader = Shader::new(gpu, "shadow", include_str!("../../shaders/shadow.wgsl"), &[]);
        Self { pipelines: Pipelines::new(shader), is_warm: false }
    }

    pub(super) fn upload(&mut self, context: &mut Context, state: &mut ShadowState, plan: &Plan) -> Result<(), Error> {
        let (gpu, jobs) = (context.gpu, &plan.jobs);
        state.fit_target(context, plan.shadow_layers);
        state.order.clear();
        state.order.extend(jobs.list.iter().zip(0..).filter_map(|(job, index)| Some((job.slot?.layer, index))));
        state.order.sort_unstable();
        state.indices.clear();
        state.draws.clear();
        for layer_jobs in state.order.chunk_by(|a, b| a.0 == b.0) {
            for quad in
                layer_jobs.iter().flat_map(|&(_, job)| &jobs.geometry.quads[jobs.list[job].geometry.quads.clone()])
            {
                let corners = [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad.record + corner);
                state.buckets[quad.key.index()].extend_from_slice(&corners[..if quad.is_triangle { 3 } else { 6 }]);
            }
            for (key, bucket) in
                ShadowPipelineKey::ALL.into_iter().zip(&mut state.buckets).filter(|it| !it.1.is_empty())
            {
                let start = state.indices.len() as u32;
                state.indices.append(bucket);
                let pipeline = self.get_pipeline(gpu, key);
                state.draws.push(Draw { layer: layer_jobs[0].0, pipeline, indices: start..state.indices.len() as u32 });
            }
        }
        context.stats.triangles += state.indices.len() as u32 / 3;
        context.stats.draws += state.draws.len() as u32;
        self.warm_up(context, state);
        context.stats.uploaded_bytes +=
            state.index_buffer.write(gpu, context.queue, BufferUsages::INDEX, &state.indices)?;
        Ok(())
    }

    /// Makes the pipelines that lights need as they pass plain occluders, so that no later frame stalls for them.
    fn warm_up(&mut self, context: &Context, state: &mut ShadowState) {
        let Some(&Draw { layer, .. }) = state.draws.last() else { return };
        // Some drivers compile at the first draw, so each gets a triangle with no area.
        let (gpu, start) = (context.gpu, state.indices.len() as u32);
        state.indices.extend([state.indices[0]; 3]);
        if !context.looks_ahead || std::mem::replace(&mut self.is_warm, true) {
            return;
        }
        for key in ShadowPipelineKey::ALL
            .into_iter()
            .filter(|key| matches!(key, SolidFill | Unrolled(Plain, _) | Looped(Plain)))
        {
            state.draws.push(Draw { layer, pipeline: self.get_pipeline(gpu, key), indices: start..start + 3 });
        }
    }

    fn get_pipeline(&mut self, gpu: &Gpu, key: ShadowPipelineKey) -> wgpu::RenderPipeline {
        let pipeline = self.pipelines.get(key, |shader| {
            let maximum = wgpu::BlendComponent { operation: wgpu::BlendOperation::Max, ..ADDITIVE.color };
            let (fragment, variant, blocker_count) = match key {
                SolidFill => ("solid_fragment", Plain, 0),
                Unrolled(variant, count) => ("unrolled_fragment", variant, count),
                Looped(Tinted) => ("tinted_fragment", Tinted, 0),
                Looped(variant) => ("looped_fragment", variant, 0),
            };
            let recipe = PipelineRecipe {
                vertex: "quad_vertex",
                fragment,
                constants: &[("BLOCKER_COUNT", blocker_count.into()), ("CLIPPED", (variant != Plain).into())],
                is_indexed: true,
                formats: &[FORMAT],
                blend: Some(wgpu::BlendState { color: maximum, alpha: maximum }),
                ..Default::default()
            };
            shader.pipeline(gpu, recipe)
        });
        pipeline.clone()
    }
}

impl ShadowState {
    pub(super) fn target(&self) -> Option<&Texture> {
        self.target.get().map(|(texture, _)| texture)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.target().map_or(0, |target| {
            target.size().as_u64vec2().element_product() * 4 * u64::from(target.texture.depth_or_array_layers())
        })
    }

    /// Makes or frees the target.
    fn fit_target(&mut self, context: &Context, layers: u32) {
        let (device, frame) = (&context.gpu.device, context.frame);
        if !context.scene.settings().shadows.enabled && layers == 0 {
            return self.target.clear();
        }
        self.target.ensure(frame.shadow_size, || {
            let texture = Texture::target(device, "shadow target", frame.shadow_size, Some(BATCH_LAYERS), FORMAT);
            let views = std::array::from_fn(|layer| texture.layer_view(layer as u32));
            (texture, views)
        });
    }
}

impl View {
    /// Clears and draws `layers`, which are one batch.
    pub(super) fn draw_shadows(&mut self, encoder: &mut wgpu::CommandEncoder, layers: Range<u32>) {
        let state = &self.shadow;
        let Some((_, views)) = state.target.get() else { return };
        for (layer, view) in layers.zip(views) {
            let mut pass =
                self.timer.begin_pass(encoder, "shadow", &[attachment(view, Some(wgpu::Color::TRANSPARENT))]);
            let Some(indices) = state.index_buffer.slice() else { continue };
            pass.set_bind_group(0, self.frame_group.get(), &[]);
            pass.set_index_buffer(indices, wgpu::IndexFormat::Uint32);
            let [first, end] = [layer, layer + 1].map(|layer| state.draws.partition_point(|draw| draw.layer < layer));
            for draw in &state.draws[first..end] {
                pass.set_pipeline(&draw.pipeline);
                pass.draw_indexed(draw.indices.clone(), 0, 0..1);
            }
        }
    }
}
