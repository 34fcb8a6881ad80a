//! The glow round bright pixels, drawn at a quarter of the view's size and less.

use glam::UVec2;
use smallvec::SmallVec;

use super::shading::{PICTURE_FORMAT, ShadingLayout, Switches};
use super::{Context, View};
use crate::gpu::{Binding, Cached, Gpu, OVER, PipelineRecipe, Pipelines, Texture, attachment};

/// View pixels along the side of a texel of the first level.
pub(super) const GLOW_TEXEL: u32 = 4;
/// The share of a level's glow that comes from the wider ones.
const WIDER: f64 = 0.68;

/// How many levels a picture of this size has. The widest glow spans a like share of any picture.
fn level_count(size: UVec2) -> u32 {
    ((size.min_element() as f32).log2().round() as u32).clamp(7, 10) - 4
}

/// The side of the widest level's texels in pixels, and how far past them a pixel's glow reaches.
pub(super) fn texel_and_reach(size: UVec2) -> (u32, u32) {
    let texel = GLOW_TEXEL << (level_count(size) - 1);
    (texel, texel * 4)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Gather(Switches),
    Halve,
    /// Blends the next level into this one.
    Double,
    /// Replaces the first level, whose own texels are not blurred at all.
    Finish,
}

#[derive(Debug)]
pub(super) struct BloomPass {
    layout: wgpu::BindGroupLayout,
    pipelines: Pipelines<Step>,
}

/// One view's levels, each with the group that reads it.
#[derive(Debug, Default)]
pub(super) struct BloomState {
    levels: Cached<(UVec2, u32), Vec<(Texture, wgpu::BindGroup)>>,
    sprites: Cached<Texture, wgpu::BindGroup>,
    /// The pipeline, the group that it reads, and the level that it draws.
    steps: SmallVec<[(Step, wgpu::RenderPipeline, wgpu::BindGroup, usize); 12]>,
}

impl BloomPass {
    pub(super) fn new(gpu: &Gpu, shading: &ShadingLayout) -> Self {
        let layout = Binding::layout(&gpu.device, "bloom", &[Binding::Texture]);
        let shader = shading.shader(gpu, "bloom", include_str!("../../shaders/bloom.wgsl"), &[&layout]);
        Self { layout, pipelines: Pipelines::new(shader) }
    }

    pub(super) fn prepare(&mut self, context: &Context, state: &mut BloomState, sprites: Option<&Texture>) {
        let (gpu, frame) = (context.gpu, context.frame);
        let group = |texture: &Texture| Binding::group(&gpu.device, &self.layout, [texture.binding()]);
        let count = level_count(frame.whole_size);
        let levels = state.levels.ensure((frame.camera.size, count), || {
            let level = |index: u32| {
                let size = frame.camera.size.map(|side| side.div_ceil(GLOW_TEXEL << index));
                let texture = Texture::target(&gpu.device, "bloom", size, None, PICTURE_FORMAT);
                let group = group(&texture);
                (texture, group)
            };
            (0..count).map(level).collect()
        });
        let source = sprites.unwrap_or(&gpu.blank);
        let gather = (
            Step::Gather(Switches::new(context, sprites.is_some())),
            &*state.sprites.ensure(source.clone(), || group(source)),
            0,
        );
        let down = (1..levels.len()).map(|level| (Step::Halve, &levels[level - 1].1, level));
        let up = (0..levels.len() - 1)
            .rev()
            .map(|level| (if level == 0 { Step::Finish } else { Step::Double }, &levels[level + 1].1, level));
        state.steps.clear();
        for (step, group, level) in [gather].into_iter().chain(down).chain(up) {
            state.steps.push((step, self.pipeline(gpu, step).clone(), group.clone(), level));
        }
    }

    fn pipeline(&mut self, gpu: &Gpu, step: Step) -> &wgpu::RenderPipeline {
        self.pipelines.get(step, |shader| {
            let (fragment, constants) = match step {
                Step::Gather(switches) => ("gather_fragment", switches.constants(&[])),
                Step::Halve => ("halve_fragment", SmallVec::new()),
                Step::Double => ("double_fragment", SmallVec::from_slice(&[("WIDER", WIDER)])),
                Step::Finish => ("double_fragment", SmallVec::new()),
            };
            let recipe = PipelineRecipe {
                vertex: "cover_vertex",
                fragment,
                constants: &constants,
                formats: &[PICTURE_FORMAT],
                blend: (step == Step::Double).then_some(OVER),
                ..Default::default()
            };
            shader.pipeline(gpu, recipe)
        })
    }
}

impl BloomState {
    /// The finished glow, if there is bloom.
    pub(super) fn glow(&self) -> Option<&Texture> {
        self.levels.get().map(|levels| &levels[0].0)
    }
}

impl View {
    pub(super) fn draw_bloom(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let Some(levels) = self.bloom.levels.get() else { return };
        for (step, pipeline, source, level) in &self.bloom.steps {
            let clear = (*step != Step::Double).then_some(wgpu::Color::TRANSPARENT);
            let mut pass = self.timer.begin_pass(encoder, "bloom", &[attachment(&levels[*level].0.view, clear)]);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, self.frame_group.get(), &[]);
            pass.set_bind_group(1, self.shading.group(0), &[]);
            pass.set_bind_group(2, source, &[]);
            pass.draw(0..4, 0..1);
        }
    }
}
