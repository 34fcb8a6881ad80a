//! Everything between the light buffer and the host's target.

use super::bloom::{BloomPass, BloomState};
use super::composite::CompositePass;
use super::shading::ShadingLayout;
use super::sprites::{SpritePass, SpriteState};
use super::{Context, Target, View};
use crate::gpu::Gpu;
use crate::scene::Error;

/// The passes that turn light into the picture. A shader is compiled when a scene first needs it.
#[derive(Debug)]
pub(super) struct PicturePasses {
    shading: ShadingLayout,
    sprites: Option<SpritePass>,
    bloom: Option<BloomPass>,
    pub composite: CompositePass,
}

impl PicturePasses {
    pub(super) fn new(gpu: &Gpu, target: Target) -> Self {
        let shading = ShadingLayout::new(gpu, target);
        Self { composite: CompositePass::new(gpu, &shading, target), shading, sprites: None, bloom: None }
    }

    /// Draws the sprites and the glow, and readies the composite. `is_new` says that the frame has changed.
    pub(super) fn prepare(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        is_new: bool,
    ) -> Result<(), Error> {
        let (gpu, scene, is_picture) = (context.gpu, context.scene, context.frame.content.is_picture());
        self.shading.upload(context, view);

        let mut has_changed = is_new;
        if is_picture && scene.sprites().len() > 0 {
            let pass = self.sprites.get_or_insert_with(|| SpritePass::new(gpu, &self.shading));
            // A failed upload leaves nothing behind that a later frame could take for whole.
            let result = pass.prepare(context, &mut view.sprites, &view.plan.receivers, is_new);
            has_changed |= result.inspect_err(|_| view.sprites = SpriteState::default())?;
        } else {
            has_changed |= std::mem::take(&mut view.sprites).picture().is_some();
        }
        if is_picture && scene.settings().picture.bloom.is_some_and(|bloom| bloom.intensity > 0.0) {
            let pass = self.bloom.get_or_insert_with(|| BloomPass::new(gpu, &self.shading));
            pass.prepare(context, &mut view.bloom, view.sprites.picture());
        } else {
            view.bloom = BloomState::default();
        }

        let has_passes = view.sprites.picture().is_some() || view.bloom.glow().is_some();
        if has_passes && view.picture_redraw.is_needed(has_changed, encoder) {
            context.stats.draws += view.draw_sprites(encoder);
            view.draw_bloom(encoder);
        }
        if is_new {
            view.composite.markers.upload(context)?;
        }
        self.composite.prepare(context, view);
        Ok(())
    }
}
