//! Adds baked and painted lightmaps to the light buffer.

use glam::{Vec2, Vec4};
use wgpu::{BindingResource, BufferUsages, TextureFormat};

use super::Context;
use super::light::{LIGHT_FORMAT, outputs};
use super::pages::{Pages, Plane};
use crate::gpu::{
    ADDITIVE, Binding, Cached, Gpu, GrowingBuffer, PipelineRecipe, Pipelines, Shader, SheetInstance, Texture,
};
use crate::scene::Error;

#[derive(Debug)]
pub(super) struct LightmapPass {
    layout: wgpu::BindGroupLayout,
    /// By whether slopes are written, and whether the light buffer is reduced.
    pipelines: Pipelines<(bool, bool)>,
}

/// One view's lightmaps.
#[derive(Debug, Default)]
pub(super) struct LightmapState {
    pipeline: Option<wgpu::RenderPipeline>,
    sheets: Vec<SheetInstance>,
    buffer: GrowingBuffer,
    /// One for each sheet.
    groups: Vec<Cached<[Texture; 2], wgpu::BindGroup>>,
}

impl LightmapPass {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let layout = Binding::layout(&gpu.device, "lightmap", &[Binding::Texture, Binding::Texture, Binding::Sampler]);
        let shader = Shader::new(gpu, "lightmap", include_str!("../../shaders/lightmap.wgsl"), &[&layout]);
        Self { layout, pipelines: Pipelines::new(shader) }
    }

    pub(super) fn upload(
        &mut self,
        context: &mut Context,
        state: &mut LightmapState,
        pages: &Pages,
    ) -> Result<(), Error> {
        let (gpu, frame) = (context.gpu, context.frame);
        state.sheets.clear();
        let mut add = |sheet: SheetInstance, textures: [&Texture; 2], sampler: &wgpu::Sampler| {
            state.groups.resize_with(state.groups.len().max(state.sheets.len() + 1), Cached::default);
            state.groups[state.sheets.len()].ensure(textures.map(Texture::clone), || {
                Binding::group(
                    &gpu.device,
                    &self.layout,
                    [textures[0].binding(), textures[1].binding(), BindingResource::Sampler(sampler)],
                )
            });
            state.sheets.push(sheet);
        };

        let screen_from_world = frame.light_camera.screen_from_world();
        let in_xy = |row: Vec2| Vec4::new(row.x, row.y, 0.0, 0.0);
        let in_zw = |row: Vec2| Vec4::new(0.0, 0.0, row.x, row.y);
        for (variant, weight) in context.scene.variant_weights() {
            let slopes = pages.texture(Plane::Slope(variant)).unwrap_or(&gpu.blank);
            for (plane, placed) in
                [(Plane::Lightmap(variant), in_xy as fn(Vec2) -> Vec4), (Plane::MixedDirect(variant), in_zw)]
            {
                let Some(texture) = pages.texture(plane) else { continue };
                let [slope_x, slope_y] = [0, 1].map(|axis| placed(screen_from_world.row(axis)).to_array());
                let sheet = SheetInstance {
                    uv_from_pixel: frame.page_uv_from_pixel().into(),
                    slope_x,
                    slope_y,
                    weight,
                    uses_alpha: 0.0,
                };
                add(sheet, [texture, slopes], &gpu.repeating_sampler);
            }
        }
        for (painted, weight) in context.scene.painted_lightmaps() {
            let texture = context.images.texture(gpu, context.queue, &painted.image, TextureFormat::Rgba8UnormSrgb)?;
            let uv_from_pixel =
                frame.uv_from_pixel(painted.area.min.as_dvec2(), painted.area.size().as_dvec2(), false).into();
            add(
                SheetInstance { uv_from_pixel, weight, uses_alpha: 1.0, ..Default::default() },
                [texture, &gpu.blank],
                &gpu.clamping_sampler,
            );
        }
        state.groups.truncate(state.sheets.len());

        context.stats.draws += state.sheets.len() as u32;
        context.stats.uploaded_bytes += state.buffer.write(gpu, context.queue, BufferUsages::VERTEX, &state.sheets)?;
        state.pipeline =
            (!state.sheets.is_empty()).then(|| self.pipeline(gpu, frame.slopes, frame.light_is_filtered).clone());
        Ok(())
    }

    fn pipeline(&mut self, gpu: &Gpu, slopes: bool, reduced: bool) -> &wgpu::RenderPipeline {
        self.pipelines.get((slopes, reduced), |shader| {
            let (fragment, count) = outputs(slopes);
            let recipe = PipelineRecipe {
                vertex: "sheet_vertex",
                fragment,
                constants: &[("REDUCED", reduced.into())],
                buffer: Some(SheetInstance::LAYOUT),
                formats: &[LIGHT_FORMAT; 3][..count],
                blend: Some(ADDITIVE),
                ..Default::default()
            };
            shader.pipeline(gpu, recipe)
        })
    }
}

impl LightmapState {
    pub(super) fn is_empty(&self) -> bool {
        self.sheets.is_empty()
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        let Some((pipeline, buffer)) = self.pipeline.as_ref().zip(self.buffer.slice()) else { return };
        pass.set_pipeline(pipeline);
        for (group, offset) in self.groups.iter().zip((0..).step_by(size_of::<SheetInstance>())) {
            pass.set_bind_group(1, group.get(), &[]);
            pass.set_vertex_buffer(0, buffer.slice(offset..));
            pass.draw(0..4, 0..1);
        }
    }
}
