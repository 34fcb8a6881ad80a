//! Doors that swing open while the hero is near.

use umbra2d::files::Loaded;
use umbra2d::glam::Vec2;
use umbra2d::{Bounds, Error, OccluderId, Scene, SpriteId};

/// The occluder's rotation when it is open, in degrees. It is 0 when it is shut.
const OPEN: f32 = -90.0;
/// In degrees per second: it is open before the hero reaches it.
const SPEED: f32 = 200.0;
/// How near the middle of the doorway the hero opens it from.
const RANGE: f32 = 190.0;
/// The atlas holds this many pictures of it in a row, from shut to open.
const FRAMES: f32 = 12.0;

pub(super) struct Door {
    leaf: OccluderId,
    sprite: SpriteId,
}

impl Door {
    /// The occluders and sprites that are named `door-1`, `door-2` and so on.
    pub(super) fn find_all(loaded: &Loaded) -> Vec<Self> {
        let find =
            |name: String| Some(Self { leaf: loaded.occluder_named(&name)?, sprite: loaded.sprite_named(&name)? });
        (1..).map_while(|number| find(format!("door-{number}"))).collect()
    }

    pub(super) fn swing(&self, scene: &mut Scene, hero: Vec2, seconds: f32) -> Result<(), Error> {
        let leaf = scene.occluder(self.leaf)?;
        let goal = if leaf.shape.bounds().center().distance(hero) < RANGE { OPEN } else { 0.0 };
        let rotation = goal.clamp(leaf.rotation - SPEED * seconds, leaf.rotation + SPEED * seconds);
        scene.move_occluder(self.leaf, leaf.offset, rotation)?;
        let frame = (rotation / OPEN * (FRAMES - 1.0)).round();
        scene.edit_sprite(self.sprite, |sprite| sprite.region = sprite.region.map(|region| in_column(region, frame)))
    }
}

/// `region` moved sideways to a column of cells of its own size.
pub(super) fn in_column(region: Bounds, column: f32) -> Bounds {
    Bounds::new(region.min.with_x(column * region.size().x), region.size())
}
