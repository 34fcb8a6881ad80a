//! Adds many lights as a tree of partial sums, since WebGL2 blends no floats wider than 16 bits.
//!
//! Each [group](super::plan) of lights is drawn into level 0. A full level is added to the next, and the last to the light buffer.

use glam::UVec2;
use smallvec::SmallVec;

use super::Context;
use super::light::{LIGHT_FORMAT, LightBuffer, light_buffer, outputs};
use super::plan::Plan;
use crate::gpu::{ADDITIVE, Binding, Cached, Gpu, PipelineRecipe, Pipelines, Shader, Timer, attachment};

/// How many sums one level takes before it is added to the next. A driver that truncates loses under 0.3% on each level.
const BRANCHING_FACTOR: u32 = 8;

#[derive(Debug)]
pub(super) struct PartialSumPass {
    layout: wgpu::BindGroupLayout,
    /// By whether slopes are kept, and whether the target is the light buffer.
    pipelines: Pipelines<(bool, bool)>,
}

/// A partial sum and the group that binds it, by its size and whether it has slopes.
type Level = Cached<(UVec2, bool), (LightBuffer, wgpu::BindGroup)>;

/// One view's partial sums. It holds no textures while every light fits the first group.
#[derive(Debug, Default)]
pub(super) struct PartialSums {
    /// For each set of receivers, its levels.
    levels: Vec<Vec<Level>>,
    /// The pipelines that add to the next level, and to the light buffer.
    pipelines: Option<[wgpu::RenderPipeline; 2]>,
}

/// The levels that sum this many groups. The last is added to the light buffer once.
fn count_levels(group_count: u32) -> usize {
    match group_count {
        0 | 1 => group_count as usize,
        _ => 2 + (group_count - 1).ilog(BRANCHING_FACTOR) as usize,
    }
}

impl PartialSumPass {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let layout = Binding::layout(&gpu.device, "partial sum", &[Binding::Texture; 3]);
        let shader = Shader::new(gpu, "partial sum", include_str!("../../shaders/partial_sum.wgsl"), &[&layout]);
        Self { layout, pipelines: Pipelines::new(shader) }
    }

    pub(super) fn prepare(&mut self, context: &Context, state: &mut PartialSums, plan: &Plan) {
        let (gpu, frame) = (context.gpu, context.frame);
        let level_count = plan.sums.last_groups.map(count_levels).into_iter().max().unwrap_or(0);
        if level_count == 0 {
            return;
        }
        state.levels.resize_with(state.levels.len().max(plan.receivers.len()), Vec::new);
        for levels in &mut state.levels[..plan.receivers.len()] {
            levels.resize_with(levels.len().max(level_count), Cached::default);
            for level in &mut levels[..level_count] {
                level.ensure((frame.light_camera.size, frame.slopes), || {
                    let buffer = light_buffer(context);
                    let planes = [0, 1, 2].map(|plane| buffer.get(plane).unwrap_or(&gpu.blank).binding());
                    let group = Binding::group(&gpu.device, &self.layout, planes);
                    (buffer, group)
                });
            }
        }
        state.pipelines = Some([false, true].map(|is_final| {
            let pipeline = self.pipelines.get((frame.slopes, is_final), |shader| {
                let (fragment, count) = outputs(frame.slopes);
                let recipe = PipelineRecipe {
                    vertex: "viewport_vertex",
                    fragment,
                    constants: &[("FINAL", is_final.into())],
                    formats: &[LIGHT_FORMAT; 3][..count],
                    blend: Some(ADDITIVE),
                    ..Default::default()
                };
                shader.pipeline(gpu, recipe)
            });
            pipeline.clone()
        }));
    }
}

impl PartialSums {
    /// What a group's lights are drawn into.
    pub(super) fn get_first_level(&self, receivers: usize) -> Option<&LightBuffer> {
        Some(&self.levels.get(receivers)?.first()?.get()?.0)
    }

    /// Adds the finished `group` to the next level, and so on for each level that is then complete. Groups count from 1.
    pub(super) fn finish_group(
        &self,
        (encoder, timer): (&mut wgpu::CommandEncoder, &mut Timer),
        frame_group: Option<&wgpu::BindGroup>,
        (receivers, light_buffer): (usize, &LightBuffer),
        [group, last_group]: [u32; 2],
    ) {
        let (levels, mut index) = (&self.levels[receivers][..count_levels(last_group)], group - 1);
        for (level, next) in levels.iter().zip(1..) {
            let Some(((_, source), pipelines)) = level.get().zip(self.pipelines.as_ref()) else { return };
            let parent = levels.get(next).and_then(Cached::get).map(|(buffer, _)| buffer);
            let clear =
                (parent.is_some() && index.is_multiple_of(BRANCHING_FACTOR)).then_some(wgpu::Color::TRANSPARENT);
            let targets: SmallVec<[_; 3]> =
                parent.unwrap_or(light_buffer).iter().map(|texture| attachment(&texture.view, clear)).collect();
            let mut pass = timer.begin_pass(encoder, "light", &targets);
            pass.set_pipeline(&pipelines[usize::from(parent.is_none())]);
            pass.set_bind_group(0, frame_group, &[]);
            pass.set_bind_group(1, source, &[]);
            pass.draw(0..4, 0..1);
            if group < last_group && !(index + 1).is_multiple_of(BRANCHING_FACTOR) {
                return;
            }
            index /= BRANCHING_FACTOR;
        }
    }
}
