//! A scene's lights.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::store::Item;
use super::{Emitter, Error, Light, LightId, LightMode, Scene, StaticChange, validate};
use crate::geometry::Bounds;

/// A light with its emitters where they stand at the scene's time.
#[derive(Clone, Debug)]
pub(crate) struct Lamp {
    pub light: Light,
    pub emitters: SmallVec<[Emitter; 1]>,
    /// The light's [effective mode](Light::effective_mode).
    pub mode: LightMode,
}

impl Lamp {
    pub(crate) fn new(light: Light, time: f64) -> Self {
        let mut lamp = Self { mode: light.effective_mode(), emitters: Emitter::create_all(&light), light };
        lamp.pose(time);
        lamp
    }

    /// The area in which bakes depend on it.
    fn baked_bounds(&self) -> Bounds {
        if self.mode == LightMode::Realtime { Bounds::EMPTY } else { self.bounds() }
    }
}

impl Item for Lamp {
    const NAME: &'static str = "light";

    fn bounds(&self) -> Bounds {
        let emitters = self.emitters.iter().filter(|_| self.light.is_enabled());
        emitters.fold(Bounds::EMPTY, |all, emitter| {
            all.union(emitter.bounds(&self.light)).union(emitter.source.fit_bounds())
        })
    }

    fn is_animated(&self) -> bool {
        !self.light.motion.is_still()
    }

    fn pose(&mut self, time: f64) {
        Emitter::pose(&self.light, time, &mut self.emitters);
    }

    fn is_fixed(&self) -> bool {
        self.mode == LightMode::Baked
    }

    fn tags(&self) -> u32 {
        self.light.flicker.is_some().into()
    }

    fn baked_size(&self) -> Option<f32> {
        let light = &self.light;
        (self.mode != LightMode::Realtime && light.is_enabled() && !light.is_sun()).then_some(light.radius)
    }
}

impl Scene {
    /// Adds a light.
    ///
    /// # Errors
    /// If one of its values is out of range.
    pub fn add_light(&mut self, light: Light) -> Result<LightId, Error> {
        validate::light(&light)?;
        let id = self.lamps.insert(Lamp::new(light, self.time));
        self.light_changed(id, self.lamps[id].baked_bounds());
        Ok(id)
    }

    /// Removes a light and returns it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_light(&mut self, id: LightId) -> Result<Light, Error> {
        let lamp = self.lamps.remove(id)?;
        self.light_changed(id, lamp.baked_bounds());
        Ok(lamp.light)
    }

    /// Changes any of a light's fields.
    ///
    /// # Errors
    /// If the handle is stale or a new value is out of range.
    pub fn edit_light(&mut self, id: LightId, change: impl FnOnce(&mut Light)) -> Result<(), Error> {
        let mut light = self.light(id)?.clone();
        change(&mut light);
        if light == *self.light(id)? {
            return Ok(());
        }
        validate::light(&light)?;
        let new = Lamp::new(light, self.time);
        let after = new.baked_bounds();
        let old = self.lamps.edit(id, |lamp| std::mem::replace(lamp, new))?;
        self.light_changed(id, old.baked_bounds().union(after));
        Ok(())
    }

    /// Sets a light's position.
    ///
    /// # Errors
    /// If the handle is stale or the position is out of range.
    pub fn move_light(&mut self, id: LightId, position: Vec2) -> Result<(), Error> {
        self.edit_light(id, |light| light.position = position)
    }

    /// The light with this handle.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn light(&self, id: LightId) -> Result<&Light, Error> {
        Ok(&self.lamps.get(id)?.light)
    }

    /// All lights, suns and hidden ones included.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = (LightId, &Light)> {
        self.lamps.iter().map(|(id, lamp)| (id, &lamp.light))
    }

    /// A light's colour times its intensity now, with its flicker and the variants' weights.
    pub(crate) fn radiance(&self, light: &Light) -> Vec3 {
        // Seeded by what a light keeps as it is carried about, and by where a fixed one stands.
        let place = if light.mode == LightMode::Realtime { light.color.truncate() } else { light.position };
        let seed = place.x.to_bits() ^ place.y.to_bits().rotate_left(16) ^ light.radius.to_bits().rotate_left(7);
        let flicker = light.flicker.map_or(1.0, |flicker| flicker.factor(self.time, seed));
        light.color * light.intensity * flicker * self.weight_of(light.variants)
    }

    fn light_changed(&mut self, id: LightId, baked_bounds: Bounds) {
        self.changed((!baked_bounds.is_empty()).then_some(StaticChange::Light(id, baked_bounds)));
    }
}
