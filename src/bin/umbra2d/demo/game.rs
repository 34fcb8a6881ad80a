//! What a showcase does beyond its scene file.

use umbra2d::files::Loaded;
use umbra2d::glam::Vec2;
use umbra2d::{Error, Scene, ShadowMode, SpriteId};

use super::Showcase;
use super::door::{Door, in_column};
use super::hero::Hero;

/// How long dusk takes to become night, in seconds.
const NIGHTFALL: f32 = 2.5;
/// The `fire` material holds this many pictures in a row.
const FLAME_FRAMES: f64 = 12.0;
const FLAME_FRAMES_PER_SECOND: f64 = 15.0;

/// What the player does in one step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Input {
    /// A unit vector in the world, or zero.
    pub walk: Vec2,
    /// True for one step when E or Enter goes down.
    pub act: bool,
}

/// The moving parts of a showcase.
pub(crate) struct Game {
    hero: Option<Hero>,
    doors: Vec<Door>,
    flames: Vec<SpriteId>,
    panes: &'static [ShadowMode],
    /// The share of night that a running fade ends at.
    fading_to: Option<f32>,
}

impl Game {
    /// Keys with what they do, for the viewer to show.
    pub(crate) const KEYS: &[(&str, &str)] = &[("WASD", "walk"), ("E", "dusk or night")];

    /// `None` if the showcase is only to be looked at.
    pub(crate) fn start(showcase: &Showcase, loaded: &mut Loaded) -> Option<Self> {
        let fire = loaded.material_named("fire")?;
        let flames = loaded.scene.sprites().filter(|(_, sprite)| sprite.material == Some(fire));
        let flames = flames.map(|(id, _)| id).collect();
        Some(Self {
            hero: Hero::find(loaded),
            doors: Door::find_all(loaded),
            flames,
            panes: showcase.panes,
            fading_to: None,
        })
    }

    /// Plays `seconds`, and returns the point for the camera to follow.
    pub(crate) fn step(&mut self, scene: &mut Scene, input: Input, seconds: f32) -> Result<Option<Vec2>, Error> {
        self.burn(scene)?;
        let Some(hero) = &mut self.hero else { return Ok(None) };
        let position = hero.walk(scene, input.walk, seconds)?;
        for door in &self.doors {
            door.swing(scene, position, seconds)?;
        }
        self.fade(scene, input.act, seconds)?;
        Ok(Some(position))
    }

    /// The shadow modes to show side by side, if any.
    pub(crate) fn panes(&self) -> &[ShadowMode] {
        self.panes
    }

    fn burn(&self, scene: &mut Scene) -> Result<(), Error> {
        for (&flame, head_start) in self.flames.iter().zip((0..).step_by(5)) {
            let frame = (scene.time() * FLAME_FRAMES_PER_SECOND + f64::from(head_start)).rem_euclid(FLAME_FRAMES);
            let frame = frame.floor() as f32;
            scene.edit_sprite(flame, |sprite| sprite.region = sprite.region.map(|region| in_column(region, frame)))?;
        }
        Ok(())
    }

    fn fade(&mut self, scene: &mut Scene, turn_round: bool, seconds: f32) -> Result<(), Error> {
        let night = scene.variant_weights().find(|&(index, _)| index == 1).map_or(0.0, |(_, weight)| weight);
        if turn_round {
            self.fading_to = Some(1.0 - self.fading_to.unwrap_or(night.round()));
        }
        let Some(goal) = self.fading_to else { return Ok(()) };
        let night = goal.clamp(night - seconds / NIGHTFALL, night + seconds / NIGHTFALL);
        self.fading_to = (night != goal).then_some(goal);
        scene.blend_variants("dusk", "night", night)
    }
}
