//! Keeps the light that stays the same while the camera stands still: ambient light, lightmaps,
//! and mixed lights with their baked shadows. Frames then add only what moves.

use glam::UVec2;

use super::Context;
use super::frame::Frame;
use super::light::{LightBuffer, light_buffer};
use super::pages::Pages;
use crate::gpu::{Cached, Redraw};
use crate::scene::ShadowMode;

/// What a frame does with the backdrop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Use {
    #[default]
    None,
    /// Draws it, and then starts from it.
    Fill,
    /// Starts from it.
    Reuse,
}

#[derive(Debug, Default)]
pub(super) struct Backdrop {
    pub usage: Use,
    /// The last frame, and the scene's revisions then, with all that may move left out.
    steady: Option<(Frame, [u64; 2])>,
    redraw: Redraw,
    buffer: Cached<(UVec2, bool), LightBuffer>,
}

impl Backdrop {
    /// Decides how a new frame uses it. It pays only from the second frame that is alike.
    pub(super) fn choose(&mut self, context: &Context, pages: &Pages, encoder: &mut wgpu::CommandEncoder) {
        let (scene, frame) = (context.scene, context.frame);
        let steady = Some((frame.without_motion(), [scene.static_log.revision(), scene.settings_revision]));
        let has_changed = self.steady != steady;
        self.steady = steady;
        let holds_mixed_lights = scene.settings().shadows.mode == ShadowMode::Shadowmask;
        let is_worthwhile = pages.cover(context.bake, frame, frame.light_camera.bounds())
            && (holds_mixed_lights || pages.has_lightmap());
        let needs_drawing = self.redraw.is_needed(has_changed || !is_worthwhile, encoder);
        self.usage = match () {
            () if has_changed || !is_worthwhile => Use::None,
            () if needs_drawing => Use::Fill,
            () => Use::Reuse,
        };
        if self.usage == Use::Fill {
            self.buffer.ensure((frame.light_camera.size, frame.slopes), || light_buffer(context));
        }
    }

    /// Its textures, if this frame starts from them.
    pub(super) fn buffer(&self) -> Option<&LightBuffer> {
        self.buffer.get().filter(|_| self.usage != Use::None)
    }
}
