//! The order of the passes that make a frame's light.

use super::backdrop::Use;
use super::frame::Frame;
use super::light::LightTarget;
use super::{Content, View};
use crate::shadow::BATCH_LAYERS;

impl View {
    /// Draws each batch's shadows and then its lights.
    pub(super) fn draw_light(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) {
        let layers = self.plan.shadow_layers;
        if frame.content == Content::ShadowTarget {
            return self.draw_shadows(encoder, 0..1);
        }
        if self.backdrop.usage == Use::Fill {
            self.draw_lights(encoder, frame, LightTarget::Backdrop, &[None]);
        }
        for buffer in (0..self.plan.receivers.len()).filter_map(|receivers| self.light.buffer(receivers)) {
            for (from, to) in self.backdrop.buffer().into_iter().flatten().zip(buffer) {
                encoder.copy_texture_to_texture(
                    from.texture.as_image_copy(),
                    to.texture.as_image_copy(),
                    to.texture.size(),
                );
            }
        }
        // The first batch is the fullest, so it is the one that stays in the target for the composite.
        let batch_count = layers.div_ceil(BATCH_LAYERS).max(1);
        for batch in (0..batch_count).rev() {
            self.draw_shadows(encoder, batch * BATCH_LAYERS..layers.min((batch + 1) * BATCH_LAYERS));
            let is_first = batch + 1 == batch_count && self.backdrop.usage == Use::None;
            for receivers in 0..self.plan.receivers.len() {
                let stages = [None, Some(batch)];
                self.draw_lights(encoder, frame, LightTarget::Receivers(receivers), &stages[usize::from(!is_first)..]);
            }
        }
    }

    /// Whether the composite reads the light buffer. It need not if it adds all the light itself.
    pub(super) fn is_light_buffered(&self) -> bool {
        self.plan.octets.deferred.is_none()
            || !self.light.is_empty()
            || !self.lightmap.is_empty()
            || self.backdrop.usage != Use::None
            || self.planned.as_ref().is_some_and(|frame| frame.has_sight)
    }
}
