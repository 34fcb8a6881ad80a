//! The bake's own copy of what stands still in a scene, which another thread can work on.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::fixture::{Fixture, Shining, shape_of};
use super::grid::Layout;
use super::luminance;
use crate::geometry::{Bounds, SpatialIndex};
use crate::scene::{Caster, EmitterId, Item, Lamp, Layers, Light, LightId, LightMode, OccluderId, Scene, Source};
use crate::trace::{Casters, Digest, Tracer};

/// The settings that a bake depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Recipe {
    pub layout: Layout,
    pub bounces: u32,
    pub layers: Layers,
    pub variants: usize,
}

impl Recipe {
    pub(crate) fn of(scene: &Scene) -> Self {
        let settings = scene.settings();
        let (bounces, layers) = (settings.bake.bounces, settings.shadows.layers);
        Self { layout: Layout::of(scene), bounces, layers, variants: settings.variants.len().max(1) }
    }
}

/// One change to a stage. `None` removes.
pub(super) enum Edit {
    /// Empties it.
    Restart(Recipe),
    Light(LightId, Option<Lamp>),
    Occluder(OccluderId, Option<Caster>),
    /// Says where an occluder has changed, which for a tile grid is a small part of it.
    Walls(Bounds),
}

#[derive(Default)]
pub(super) struct Stage {
    pub recipe: Recipe,
    fixtures: SecondaryMap<LightId, Fixture>,
    fixture_index: SpatialIndex<LightId>,
    suns: Vec<LightId>,
    casters: SecondaryMap<OccluderId, Caster>,
    caster_index: SpatialIndex<OccluderId>,
    /// How many casters give off light.
    pub emissive: usize,
    /// No caster has been taller.
    tallest: f32,
    /// Hashes of cookies by their image's identity, since many lights may share a large one.
    cookies: FxHashMap<u64, Digest>,
}

/// Whether bakes hold anything of this light.
pub(super) fn is_staged(lamp: &Lamp) -> bool {
    lamp.mode != LightMode::Realtime && lamp.light.is_enabled()
}

/// Whether this occluder is a source of baked light.
pub(super) fn is_emissive(caster: &Caster) -> bool {
    caster.occluder.emission != Vec3::ZERO
}

impl Stage {
    pub(super) fn new(recipe: Recipe) -> Self {
        Self { recipe, ..Self::default() }
    }

    /// Replaces a light, and returns the old one.
    pub(super) fn set_light(&mut self, id: LightId, lamp: Option<Lamp>) -> Option<Fixture> {
        let old = self.fixtures.remove(id);
        self.fixture_index.remove(id);
        self.suns.retain(|&sun| sun != id);
        let Some(lamp) = lamp else { return old };
        let (shape, look, light) = (shape_of(&lamp), self.look_of(&lamp), &lamp.light);
        let area = if light.is_sun() { 1e20 } else { light.radius * light.radius };
        let importance = luminance(light.color) * light.intensity * area / lamp.emitters.len() as f32;
        // Ties go by hash: any order in space would chain each channel to the whole row before it.
        let rank =
            old.as_ref().filter(|old| old.shape == shape).map_or((!importance.abs().to_bits(), look), |old| old.rank);
        if light.is_sun() {
            self.suns.push(id);
        } else {
            self.fixture_index.set(id, lamp.bounds());
        }
        self.fixtures.insert(id, Fixture { lamp, shape, look, rank });
        old
    }

    pub(super) fn set_occluder(&mut self, id: OccluderId, caster: Option<Caster>) {
        let old = self.casters.remove(id);
        self.emissive -= usize::from(old.as_ref().is_some_and(is_emissive));
        self.caster_index.remove(id);
        if let Some(caster) = caster.filter(|caster| self.recipe.layers.contains(caster.occluder.layer)) {
            self.emissive += usize::from(is_emissive(&caster));
            self.tallest = self.tallest.max(caster.occluder.height.unwrap_or(f32::INFINITY));
            self.caster_index.set(id, caster.body.bounds);
            self.casters.insert(id, caster);
        }
    }

    pub(super) fn fixture(&self, id: LightId) -> Option<&Fixture> {
        self.fixtures.get(id)
    }

    pub(super) fn shining(&self, id: EmitterId) -> Shining<'_> {
        let fixture = &self.fixtures[id.light];
        Shining { id, fixture, light: &fixture.lamp.light, emitter: &fixture.lamp.emitters[usize::from(id.part)] }
    }

    /// The emitters whose radius reaches `area`, in an order that depends only on what they are.
    pub(super) fn emitters_in(&self, area: Bounds) -> Vec<Shining<'_>> {
        let mut lights = self.suns.clone();
        self.fixture_index.query(area, |id, _| lights.push(id));
        lights.sort_unstable_by_key(|&id| (self.fixtures[id].look, id));
        let parts =
            |light| (0..self.fixtures[light].lamp.emitters.len() as u8).map(move |part| EmitterId { light, part });
        lights.into_iter().flat_map(parts).map(|id| self.shining(id)).filter(|shining| shining.reaches(area)).collect()
    }

    /// The layers of the occluders that block a light.
    pub(super) fn blockers(&self, light: &Light) -> Layers {
        light.layers.intersection(self.recipe.layers)
    }

    /// The different [`blockers`](Self::blockers) of the lights that may reach `area`.
    pub(super) fn blockers_in(&self, area: Bounds) -> BTreeSet<Layers> {
        let of = |id: LightId| self.blockers(&self.fixtures[id].lamp.light);
        let mut found: BTreeSet<_> = self.suns.iter().copied().map(of).collect();
        self.fixture_index.query(area, |id, _| _ = found.insert(of(id)));
        found
    }

    /// The occluders for which `keep` holds.
    pub(super) fn casters(&self, keep: impl Fn(&Caster) -> bool) -> impl Casters {
        move |area: Bounds, visit: &mut dyn FnMut(&Caster)| {
            self.casters_in(area, Layers::ALL, |caster| {
                if keep(caster) {
                    visit(caster);
                }
            });
        }
    }

    pub(super) fn casters_in<'a>(&'a self, area: Bounds, layers: Layers, mut visit: impl FnMut(&'a Caster)) {
        self.caster_index.query(area, |id, _| {
            let caster = &self.casters[id];
            if layers.contains(caster.occluder.layer) {
                visit(caster);
            }
        });
    }

    /// An opaque solid on one of `layers` that holds `point`.
    pub(super) fn solid_at(&self, point: Vec2, layers: Layers) -> Option<&Caster> {
        let mut found = None;
        self.casters_in(Bounds::around(point, 0.0), layers, |caster| {
            if found.is_none() && !caster.occluder.is_glass() && caster.body.contains(point) {
                found = Some(caster);
            }
        });
        found
    }

    /// What shades an emitter within `area`, for texels of side `texel`.
    pub(super) fn tracer(&self, shining: Shining, area: Bounds, texel: f32, with_glass: bool) -> Tracer {
        let blocks = |caster: &Caster| {
            shining.light.layers.contains(caster.occluder.layer) && (with_glass || !caster.occluder.is_glass())
        };
        let (source, casters) = (shining.emitter.source, self.casters(blocks));
        let Source::Sun { spread, slope, .. } = source else { return Tracer::new(source, area, texel, casters) };
        // Searching the whole world for each page would make a bake's time grow faster than its area.
        let within = |length: f32| {
            let limit = area.grown(length * (1.0 + spread) + 4.0 * texel);
            Tracer::new(source, area, texel, |search: Bounds, visit: &mut dyn FnMut(&Caster)| {
                casters(search.intersection(limit), visit)
            })
        };
        // `min` turns the NaN of 0 / 0 into no limit.
        let (longest, near) = ((self.tallest / slope).min(f32::INFINITY), 4.0 * area.size().max_element());
        (longest > near).then(|| within(near)).filter(Tracer::is_dark).unwrap_or_else(|| within(longest))
    }

    /// The same for a mask, which holds no glass and is never drawn past its light's radius.
    pub(super) fn mask_tracer(&self, shining: Shining, area: Bounds, texel: f32) -> Tracer {
        let Source::Point { source_radius, .. } = shining.emitter.source else {
            return self.tracer(shining, area, texel, false);
        };
        // Coarse texels are wider than the light, and would take in walls from far beyond it.
        let limit = shining.bounds().grown(source_radius + 4.0 * self.recipe.layout.texel);
        let limit = limit.union(shining.emitter.source.fit_bounds());
        Tracer::new(shining.emitter.source, area, texel, |search: Bounds, visit: &mut dyn FnMut(&Caster)| {
            self.casters_in(search.intersection(limit), shining.light.layers, |caster| {
                if !caster.occluder.is_glass() {
                    visit(caster);
                }
            });
        })
    }

    fn look_of(&mut self, lamp: &Lamp) -> Digest {
        let light = &lamp.light;
        let cone = light.cone.map_or([-1.0; 3], |cone| [cone.direction, cone.angle, cone.softness]);
        let cookie = light.cookie.as_ref().map_or(Digest::default(), |cookie| {
            let image = &cookie.image;
            let pixels = self.cookies.entry(image.identity).or_insert_with(|| Digest::of(image.pixels()));
            pixels.with(&[image.size()]).with(&[cookie.rotation, cookie.size])
        });
        let flags = [light.falloff as u32, light.variants.0, light.hits.0, u32::from(light.flicker.is_some())];
        let radiance = (light.color * light.intensity).extend(light.shadow_strength);
        shape_of(lamp).with(&radiance.to_array()).with(&cone).with(&flags).then(cookie)
    }
}
