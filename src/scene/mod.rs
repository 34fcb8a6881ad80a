//! Lights, occluders and sprites as plain data, checked when they enter.

mod alpha;
mod area_light;
mod camera;
mod emitter;
mod error;
mod handle_map;
mod image;
mod layers;
mod light;
mod lights;
pub mod limits;
mod motion;
mod occluder;
mod occluders;
mod resolution;
mod revision;
mod settings;
mod size_histogram;
mod sprite;
mod sprites;
mod store;
mod validate;
mod zero_size;

use glam::Vec3;

pub use self::image::{Image, linear_from_srgb, srgb_from_linear};
use crate::geometry::Bounds;
pub use alpha::AlphaTrace;
pub use camera::Camera;
pub(crate) use emitter::{ConeRamp, Emitter, EmitterId, Source};
pub use error::Error;
use handle_map::HandleMap;
pub use layers::Layers;
pub use light::{Cone, Cookie, Falloff, Light, LightMode, LightShape};
pub(crate) use lights::Lamp;
pub use motion::{Flicker, Motion, Orbit, Path};
pub(crate) use occluder::Caster;
pub use occluder::Occluder;
pub(crate) use revision::{SpriteChange, SpriteLog, StaticChange, StaticLog, next as next_revision};
pub use settings::{
    BakeSettings, Bloom, PaintedLightmap, Picture, Settings, ShadowMode, Shadows, Sight, ToneMap, Variant,
};
pub use sprite::{Filter, Material, Sprite, SpriteLighting};
pub(crate) use sprites::PlacedSprite;
pub(crate) use store::{Among, Item, Store};
#[cfg(feature = "files")]
pub(crate) use zero_size::ZeroSize;

slotmap::new_key_type! {
    /// Names a light in its scene.
    pub struct LightId;
    /// Names an occluder in its scene.
    pub struct OccluderId;
    /// Names a sprite in its scene.
    pub struct SpriteId;
    /// Names a material in its scene.
    pub struct MaterialId;
}

/// Everything that is lit, and everything that lights it. It holds nothing of the GPU's.
///
/// A handle is valid in the scene that returned it, and in clones that were made while its item
/// existed. In any other scene it is [stale](Error::Stale).
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) lamps: Store<LightId, Lamp>,
    pub(crate) casters: Store<OccluderId, Caster>,
    pub(crate) sprites: Store<SpriteId, PlacedSprite>,
    materials: HandleMap<MaterialId, Material>,
    settings: Settings,
    time: f64,
    /// The variant that is faded from, the one faded to, and how far.
    blend: (u8, u8, f32),
    /// Changes with anything that the light depends on.
    pub(crate) light_revision: u64,
    /// Changes with the settings and the variants on show.
    pub(crate) settings_revision: u64,
    pub(crate) sprite_log: SpriteLog,
    /// How far any sprite's picture has ever moved when it was turned over for a camera with y up.
    pub(crate) sprite_flip: f32,
    pub(crate) static_log: StaticLog,
}

impl Scene {
    /// What holds for the whole scene.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes any of the settings.
    ///
    /// # Errors
    /// If a new value is out of range.
    pub fn edit_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        if settings == self.settings {
            return Ok(());
        }
        validate::settings(&settings)?;
        let baked = |s: &Settings| (s.world, s.bake, s.shadows.layers, s.variants.len());
        self.changed((baked(&settings) != baked(&self.settings)).then_some(StaticChange::Settings));
        if usize::from(self.blend.0.max(self.blend.1)) >= settings.variants.len() {
            self.blend = Default::default();
        }
        self.settings = settings;
        self.settings_revision = revision::next();
        Ok(())
    }

    /// The time that motion and flicker are shown at, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Moves everything that has a motion to where it is at `seconds`.
    ///
    /// # Errors
    /// If `seconds` is not finite or is past 10¹².
    pub fn set_time(&mut self, seconds: f64) -> Result<(), Error> {
        validate::within("time", seconds as f32, -1e12..=1e12)?;
        if seconds == self.time {
            return Ok(());
        }
        self.time = seconds;
        let flickers = self.lamps.any_tagged();
        if self.lamps.set_time(seconds) | self.casters.set_time(seconds) | flickers {
            self.changed(None);
        }
        if self.sprites.set_time(seconds) {
            self.sprite_log.record(SpriteChange::Time);
        }
        Ok(())
    }

    /// Shows the variant with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn set_variant(&mut self, name: &str) -> Result<(), Error> {
        self.blend_variants(name, name, 0.0)
    }

    /// Cross-fades between two variants: `t` is 0 at `from` and 1 at `to`.
    ///
    /// # Errors
    /// If a name is unknown or `t` is outside 0 to 1.
    pub fn blend_variants(&mut self, from: &str, to: &str, t: f32) -> Result<(), Error> {
        validate::within("blend", t, 0.0..=1.0)?;
        let blend = (self.variant_index(from)?, self.variant_index(to)?, t);
        if blend != self.blend {
            self.blend = blend;
            self.settings_revision = revision::next();
            self.changed(None);
        }
        Ok(())
    }

    /// The indices of the variants on show, with weights that add up to 1. A scene that names
    /// none has a single variant, 0.
    pub fn variant_weights(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        let (from, to, t) = self.blend;
        let t = if from == to { 0.0 } else { t };
        [(from.into(), 1.0 - t), (to.into(), t)].into_iter().filter(|&(_, weight)| weight > 0.0)
    }

    /// The ambient light of the variants on show.
    pub fn ambient(&self) -> Vec3 {
        let of = |index: usize| self.settings.variants.get(index).and_then(|variant| variant.ambient);
        self.variant_weights().map(|(index, weight)| of(index).unwrap_or(self.settings.ambient) * weight).sum()
    }

    /// The area that [`Settings::world`] names, or else what the content covers now. The second
    /// visits every item.
    pub fn bounds(&self) -> Bounds {
        self.settings.world.unwrap_or_else(|| {
            let lights = self.lamps.iter().map(|(_, lamp)| lamp.bounds()).filter(|&area| area != Bounds::EVERYTHING);
            let occluders = self.casters.iter().map(|(_, caster)| caster.bounds());
            let sprites = self.sprites.iter().map(|(_, sprite)| sprite.bounds());
            lights.chain(occluders).chain(sprites).fold(Bounds::EMPTY, Bounds::union)
        })
    }

    /// The painted lightmaps on show, each with the factor on it.
    pub(crate) fn painted_lightmaps(&self) -> impl Iterator<Item = (&PaintedLightmap, f32)> {
        let of = |index: usize| self.settings.variants.get(index)?.lightmap.as_ref();
        let of_variants = self.variant_weights().filter_map(move |(index, weight)| Some((of(index)?, weight)));
        let all = self.settings.lightmap.iter().map(|lightmap| (lightmap, 1.0)).chain(of_variants);
        all.map(|(lightmap, weight)| (lightmap, lightmap.intensity * weight))
    }

    /// The summed weight of those variants on show that are in `variants`.
    pub(crate) fn weight_of(&self, variants: Layers) -> f32 {
        self.variant_weights().filter(|&(index, _)| variants.contains(index as u8)).map(|(_, weight)| weight).sum()
    }

    fn variant_index(&self, name: &str) -> Result<u8, Error> {
        let names = || self.settings.variants.iter().map(|variant| variant.name.as_str());
        names().position(|known| known == name).map(|index| index as u8).ok_or_else(|| {
            Error::invalid("variant", format!("{name:?} is not among the scene's: {:?}", names().collect::<Vec<_>>()))
        })
    }

    fn changed(&mut self, change: Option<StaticChange>) {
        self.light_revision = revision::next();
        if let Some(change) = change {
            self.static_log.record(change);
        }
    }
}
