//! A scene's sprites and materials.

use glam::Vec2;

use super::store::Item;
use super::{Error, Material, MaterialId, Scene, Sprite, SpriteChange, SpriteId, revision, validate};
use crate::geometry::Bounds;

/// A sprite as it stands at the scene's time.
#[derive(Clone, Debug)]
pub(crate) struct PlacedSprite {
    pub sprite: Sprite,
    /// Where its +x axis points, and how far its motion has taken it.
    pub axis: Vec2,
    pub offset: Vec2,
    /// Larger for sprites that were added later.
    pub order: u64,
}

impl PlacedSprite {
    fn new(sprite: Sprite, order: u64, time: f64) -> Self {
        let (axis, offset) = sprite.pose(time);
        Self { sprite, axis, offset, order }
    }
}

impl Item for PlacedSprite {
    const NAME: &'static str = "sprite";

    fn bounds(&self) -> Bounds {
        if self.sprite.is_enabled() {
            Bounds::of(self.sprite.corners_in(self.axis, self.offset))
        } else {
            Bounds::EMPTY
        }
    }

    fn is_animated(&self) -> bool {
        !self.sprite.motion.is_still()
    }

    fn pose(&mut self, time: f64) {
        (self.axis, self.offset) = self.sprite.pose(time);
    }

    fn is_fixed(&self) -> bool {
        false
    }

    fn tags(&self) -> u32 {
        1 << self.sprite.layer
    }
}

impl Scene {
    /// Adds a material.
    ///
    /// # Errors
    /// If one of its values is out of range.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, Error> {
        validate::material(&material)?;
        self.sprite_log.record(SpriteChange::Materials);
        Ok(self.materials.insert(material))
    }

    /// Removes a material and returns it.
    ///
    /// # Errors
    /// If the handle is stale or a sprite uses it.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<Material, Error> {
        if self.sprites().any(|(_, sprite)| sprite.material == Some(id)) {
            return Err(Error::invalid("material", "is still used by a sprite"));
        }
        let material = self.materials.remove(id).ok_or(Error::Stale("material"))?;
        self.sprite_log.record(SpriteChange::Materials);
        Ok(material)
    }

    /// The material with this handle.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn material(&self, id: MaterialId) -> Result<&Material, Error> {
        self.materials.get(id).ok_or(Error::Stale("material"))
    }

    /// All materials.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter()
    }

    /// Adds a sprite.
    ///
    /// # Errors
    /// If one of its values is out of range or its material's handle is stale.
    pub fn add_sprite(&mut self, sprite: Sprite) -> Result<SpriteId, Error> {
        self.check_sprite(&sprite)?;
        let id = self.sprites.insert(PlacedSprite::new(sprite, revision::next(), self.time));
        self.sprite_changed(id);
        Ok(id)
    }

    /// Removes a sprite and returns it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_sprite(&mut self, id: SpriteId) -> Result<Sprite, Error> {
        let placed = self.sprites.remove(id)?;
        self.sprite_changed(id);
        Ok(placed.sprite)
    }

    /// Changes any of a sprite's fields.
    ///
    /// # Errors
    /// If a handle is stale or a new value is out of range.
    pub fn edit_sprite(&mut self, id: SpriteId, change: impl FnOnce(&mut Sprite)) -> Result<(), Error> {
        let mut sprite = self.sprite(id)?.clone();
        change(&mut sprite);
        if sprite == *self.sprite(id)? {
            return Ok(());
        }
        self.check_sprite(&sprite)?;
        let time = self.time;
        self.sprites.edit(id, |placed| *placed = PlacedSprite::new(sprite, placed.order, time))?;
        self.sprite_changed(id);
        Ok(())
    }

    /// The sprite with this handle.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn sprite(&self, id: SpriteId) -> Result<&Sprite, Error> {
        Ok(&self.sprites.get(id)?.sprite)
    }

    /// All sprites, hidden ones included.
    pub fn sprites(&self) -> impl ExactSizeIterator<Item = (SpriteId, &Sprite)> {
        self.sprites.iter().map(|(id, placed)| (id, &placed.sprite))
    }

    /// The layers that sprites are on.
    pub(crate) fn sprite_layers(&self) -> super::Layers {
        super::Layers(self.sprites.tags())
    }

    fn check_sprite(&self, sprite: &Sprite) -> Result<(), Error> {
        sprite.material.map(|material| self.material(material)).transpose()?;
        validate::sprite(sprite)
    }

    fn sprite_changed(&mut self, id: SpriteId) {
        self.sprite_log.record(SpriteChange::Sprite(id));
        if let Ok(PlacedSprite { sprite, .. }) = self.sprites.get(id) {
            self.sprite_flip = self.sprite_flip.max(((1.0 - 2.0 * sprite.anchor.y) * sprite.size.y).abs());
        }
    }
}
