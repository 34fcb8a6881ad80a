//! What a bake holds for one square of the world.

use std::sync::{Arc, OnceLock};

use glam::Vec2;
use half::f16;

use super::grid::PAGE_TEXELS;
use super::probes::Probes;
use crate::scene::EmitterId;
use crate::trace::Digest;

/// A page's worth of texels, in rows. `None` is all zero.
pub(crate) type Texels = Option<Box<[[f16; 4]]>>;
/// RGBA layers of mask channels.
pub(crate) type Masks = Vec<Box<[[u8; 4]]>>;

/// Where a mixed emitter's static shadows are kept.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MixedLight {
    /// Component `channel % 4` of layer `channel / 4`.
    pub channel: u16,
    /// Offsets from the emitter round all that it can light. Outside them the channel may be another
    /// light's. Empty means the whole disc.
    pub fan: Arc<[Vec2]>,
    /// The offset of the fitted emitter, about which `fan` is in order of angle.
    pub fan_apex: Vec2,
}

/// Light, and the mean slope that it comes from in x and y, for each variant.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lightmaps {
    pub colors: Vec<Texels>,
    /// Empty unless slopes are wanted.
    pub slopes: Vec<Texels>,
}

/// Content with a hash of all that it was made from.
#[derive(Debug, Default)]
pub(crate) struct Keyed<T> {
    pub key: Digest,
    /// For lightmaps that were baked here, a hash of the direct light and the glowing walls in them.
    pub outcome: Option<Digest>,
    pub content: T,
}

/// Clones share the texels.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    /// Equal numbers mean equal texels.
    pub identity: u64,
    pub(crate) masks: Arc<Keyed<Masks>>,
    pub(crate) baked: Arc<Keyed<Lightmaps>>,
    /// The mixed lights' direct light. Its slopes are in z and w, beside a copy of the baked ones.
    pub(super) direct: Arc<Keyed<Lightmaps>>,
    /// The masks less the texels that `direct` leaves out, so that no more is subtracted than was added.
    pub(crate) subtractive_masks: Arc<Keyed<Masks>>,
    /// The mixed emitters whose radius reaches the page.
    pub(crate) lights: Arc<[(EmitterId, MixedLight)]>,
    /// Made when they are first asked for.
    pub(super) probes: Arc<OnceLock<Probes>>,
}

impl Page {
    /// Baked direct light and bounce light. `None` is all black.
    pub(crate) fn lightmap(&self, variant: usize) -> Option<&[[f16; 4]]> {
        self.baked.content.colors.get(variant)?.as_deref()
    }

    /// In subtractive mode, the direct light of the [subtracted](super::Bake::is_subtracted) lights.
    pub(crate) fn mixed_direct(&self, variant: usize) -> Option<&[[f16; 4]]> {
        self.direct.content.colors.get(variant)?.as_deref()
    }

    /// The mean slope of the lightmap in x and y, and of the mixed direct light in z and w.
    pub(crate) fn slope(&self, variant: usize) -> Option<&[[f16; 4]]> {
        [&self.direct, &self.baked].into_iter().find_map(|maps| maps.content.slopes.get(variant)?.as_deref())
    }

    /// Channel `c` is component `c % 4` of layer `c / 4`; 255 is lit. No light that reaches the
    /// page uses a layer that it lacks.
    pub(crate) fn masks(&self) -> &[Box<[[u8; 4]]>] {
        &self.masks.content
    }

    /// One channel of one texel.
    pub(crate) fn mask(&self, channel: u16, index: usize) -> f32 {
        let layer = self.masks().get(usize::from(channel / 4));
        layer.map_or(0.0, |layer| f32::from(layer[index][usize::from(channel % 4)]) / 255.0)
    }

    pub(super) fn bytes(&self) -> usize {
        let maps = [&self.baked.content, &self.direct.content];
        let maps = maps.iter().flat_map(|maps| maps.colors.iter().chain(&maps.slopes)).flatten().count();
        // The constant stands for the bookkeeping, so that empty pages count too.
        ((self.masks().len() + self.subtractive_masks.content.len()) * 4 + maps * 8) * PAGE_TEXELS
            + size_of_val(&*self.lights)
            + 512
    }
}

/// Pages that were baked earlier, by the hash of their inputs.
pub(crate) trait PageStore: Send + Sync {
    fn masks(&self, key: Digest, layers: usize) -> Option<Masks>;
    fn lightmaps(&self, key: Digest) -> Option<Lightmaps>;
    /// What has been found damaged since the last call.
    fn take_notes(&self) -> Vec<String>;
}
