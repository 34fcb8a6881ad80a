//! Follows a scene's edits: what the baker must be told, and which pages they put in doubt.

use glam::Vec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baker::Extras;
use super::bounce::influence;
use super::fixture::shape_of;
use super::stage::{Edit, Recipe, is_emissive, is_staged};
use crate::geometry::Bounds;
use crate::scene::{Among, Caster, Item, LightId, LightMode, OccluderId, Scene, Source, StaticChange, limits};
use crate::trace::Digest;

#[derive(Default)]
pub(super) struct Ledger {
    /// The static log's revision that was last read.
    pub revision: u64,
    pub recipe: Recipe,
    /// What the baker has not been told yet.
    pub edits: Vec<Edit>,
    shapes: FxHashMap<LightId, Digest>,
    emissive: FxHashSet<OccluderId>,
}

/// What some edits may have made wrong.
#[derive(Default)]
pub(super) struct Damage {
    pub is_total: bool,
    pub areas: Vec<Bounds>,
    /// Where only the colour of bounce light is behind.
    pub tinted: Vec<Bounds>,
    /// Lights whose fan or channel is no longer known.
    pub lights: Vec<LightId>,
}

impl Damage {
    pub(super) const TOTAL: Self = Self { is_total: true, areas: Vec::new(), tinted: Vec::new(), lights: Vec::new() };

    pub(super) fn is_none(&self) -> bool {
        !self.is_total && self.areas.is_empty() && self.tinted.is_empty()
    }

    pub(super) fn touches(&self, area: Bounds) -> bool {
        self.is_total || self.areas.iter().any(|damaged| damaged.overlaps(area))
    }
}

impl Ledger {
    /// Whether the scene has nothing to bake.
    pub(super) fn is_empty(&self) -> bool {
        self.shapes.is_empty() && self.emissive.is_empty()
    }

    /// Catches up with `scene`.
    pub(super) fn read(&mut self, scene: &Scene, extras: Extras) -> Damage {
        let changes = scene.static_log.since(self.revision).map(Vec::from_iter);
        self.revision = scene.static_log.revision();
        // Edits pile up while no page is asked for; past this a fresh copy is no larger.
        let is_backed_up = self.edits.len() > 2 * (scene.lights().len() + scene.occluders().len()) + 1024;
        let is_same = self.recipe == Recipe::of(scene) && !is_backed_up;
        let Some(changes) = changes.filter(|_| is_same) else { return self.restart(scene) };
        let (was_empty, mut damage) = (self.is_empty(), Damage::default());
        let had_emission = !self.emissive.is_empty();
        let mut copied = FxHashSet::default();
        for change in changes {
            match change {
                StaticChange::Light(id, area) => {
                    let (old, new) = self.copy_light(scene, id);
                    let is_mixed = scene.lamps.get(id).is_ok_and(|lamp| lamp.mode == LightMode::Mixed);
                    damage.lights.extend((old != new).then_some(id));
                    if old != new || !is_mixed || extras.direct {
                        damage.areas.push(area);
                    } else if self.recipe.bounces > 0 {
                        damage.tinted.push(area);
                    }
                }
                StaticChange::Occluder(id, area) => {
                    if copied.insert(id) {
                        self.copy_occluder(scene, id, !was_empty);
                    }
                    self.edits.push(Edit::Walls(area));
                    damage.areas.push(area);
                    shadows_of(area, scene, &mut damage);
                }
                StaticChange::Settings => {}
            }
        }
        let steps = self.recipe.bounces + u32::from(had_emission || !self.emissive.is_empty());
        let spread = influence(steps) * self.recipe.layout.texel;
        damage.areas.iter_mut().chain(&mut damage.tinted).for_each(|area| *area = area.grown(spread));
        // The baker is told nothing while there is nothing to bake.
        if was_empty != self.is_empty() {
            return self.restart(scene);
        }
        if was_empty {
            self.edits.clear();
        }
        damage
    }

    fn restart(&mut self, scene: &Scene) -> Damage {
        let recipe = Recipe::of(scene);
        *self = Self { revision: self.revision, recipe, edits: vec![Edit::Restart(recipe)], ..Self::default() };
        for (id, _) in scene.lamps.iter().filter(|(_, lamp)| is_staged(lamp)) {
            self.copy_light(scene, id);
        }
        let casters = || scene.casters.iter().filter(|(_, caster)| is_standing(caster));
        if !self.shapes.is_empty() || casters().any(|(_, caster)| is_emissive(caster)) {
            self.edits.reserve_exact(casters().count());
            casters().for_each(|(id, _)| self.copy_occluder(scene, id, true));
        }
        Damage::TOTAL
    }

    /// Returns the light's shape before and after.
    fn copy_light(&mut self, scene: &Scene, id: LightId) -> (Option<Digest>, Option<Digest>) {
        let lamp = scene.lamps.get(id).ok().filter(|lamp| is_staged(lamp));
        let (old, new) = (self.shapes.remove(&id), lamp.map(shape_of));
        self.shapes.extend(new.map(|shape| (id, shape)));
        self.edits.push(Edit::Light(id, lamp.cloned()));
        (old, new)
    }

    fn copy_occluder(&mut self, scene: &Scene, id: OccluderId, is_needed: bool) {
        let caster = scene.casters.get(id).ok().filter(|caster| is_standing(caster));
        self.emissive.remove(&id);
        self.emissive.extend(caster.is_some_and(is_emissive).then_some(id));
        if is_needed {
            self.edits.push(Edit::Occluder(id, caster.cloned()));
        }
    }
}

fn is_standing(caster: &Caster) -> bool {
    caster.is_fixed() && caster.occluder.is_enabled()
}

/// Notes everywhere that occluders within `area` can cast baked shadows.
fn shadows_of(area: Bounds, scene: &Scene, damage: &mut Damage) {
    scene.lamps.query(area, Among::All, |id, lamp| match lamp.emitters.first().map(|emitter| emitter.source) {
        _ if !is_staged(lamp) => {}
        Some(Source::Sun { travel, spread, .. }) => damage.areas.push(downstream(area, travel, spread)),
        _ => {
            damage.areas.push(lamp.bounds());
            damage.lights.push(id);
        }
    });
}

fn downstream(area: Bounds, travel: Vec2, spread: f32) -> Bounds {
    let far = |side: f32| area.center() + (travel + side * travel.perp()) * 8.0 * limits::COORDINATE;
    area.union(Bounds::of([far(-spread), far(spread)]))
}
