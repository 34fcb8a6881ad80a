//! The markers of the probe view. The composite draws them over the picture; see `probes.wgsl`.

use wgpu::BufferUsages;

use super::{Content, Context};
use crate::bake::PROBE_SPACING;
use crate::gpu::{GrowingBuffer, ProbeInstance};
use crate::scene::Error;

/// In pixels.
const LARGEST_RADIUS: f32 = 9.0;

/// One view's markers.
#[derive(Debug, Default)]
pub(super) struct Markers {
    instances: Vec<ProbeInstance>,
    buffer: GrowingBuffer,
}

impl Markers {
    /// Lists the probes in view, if the view shows them.
    pub(super) fn upload(&mut self, context: &mut Context) -> Result<(), Error> {
        self.instances.clear();
        let Some(bake) = context.bake.filter(|_| context.frame.content == Content::Probes) else { return Ok(()) };
        let camera = &context.frame.camera;
        let spacing = bake.grid(camera).texel * PROBE_SPACING as f32;
        let radius = (spacing * camera.zoom * 0.36).min(LARGEST_RADIUS);
        bake.probes_in(context.scene, camera.bounds().grown(spacing), |point, light, channels| {
            self.instances.push(ProbeInstance { center: camera.pixel_from_world(point), radius, light, channels });
        });
        context.stats.uploaded_bytes +=
            self.buffer.write(context.gpu, context.queue, BufferUsages::VERTEX, &self.instances)?;
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.instances.is_empty()
    }

    /// With the composite's groups bound.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        let Some(instances) = self.buffer.slice() else { return };
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, instances);
        pass.draw(0..4, 0..self.instances.len() as u32);
    }
}
