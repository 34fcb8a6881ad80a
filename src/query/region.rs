//! The lights of one square of the world, with what shades each cell of it, worked out on demand.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::geometry::Bounds;
use crate::scene::{Among, Emitter, EmitterId, Lamp, LightMode, Scene, ShadowMode};
use crate::trace::Tracer;

/// Cells along a region's side.
const CELLS: u32 = 8;

/// The three factors of a light's visibility, as indices.
const BAKED: usize = 0;
const LIVE: usize = 1;
const TINT: usize = 2;

/// Which occluders a factor counts, if any.
type Blockers = Option<(Among, Kind)>;

#[derive(Clone, Copy)]
enum Kind {
    Opaque,
    Glass,
    Any,
}

/// One emitter that reaches the region.
#[derive(Debug)]
struct Shining {
    id: EmitterId,
    radiance: Vec3,
    /// For each factor, an index into the region's tracers.
    tracers: [Option<u32>; 3],
}

/// Tracers whose memory outlives their use.
#[derive(Debug, Default)]
struct Tracers {
    all: Vec<Tracer>,
    used: usize,
}

/// One emitter that may light a cell.
#[derive(Debug)]
struct Entry {
    shining: u32,
    /// The parts that give each factor. `None` is wholly hidden.
    parts: [Option<Range<u32>>; 3],
}

#[derive(Debug)]
pub(super) struct Region {
    area: Bounds,
    emitters: Vec<Shining>,
    tracers: Tracers,
    has_mode: [bool; 3],
    /// For each cell and light mode, a range of `entries`.
    cells: Vec<[Option<Range<u32>>; 3]>,
    entries: Vec<Entry>,
    parts: Vec<u32>,
}

impl Default for Region {
    fn default() -> Self {
        let (emitters, tracers, has_mode, cells, entries, parts) = Default::default();
        Self { area: Bounds::EMPTY, emitters, tracers, has_mode, cells, entries, parts }
    }
}

impl Region {
    /// Starts on another area or scene, in the same memory.
    pub(super) fn renew(&mut self, scene: &Scene, area: Bounds) {
        (self.area, self.has_mode, self.tracers.used) = (area, [false; 3], 0);
        self.emitters.clear();
        scene.lamps.query(area, Among::All, |light, lamp| {
            let radiance = scene.radiance(&lamp.light);
            for part in (0..lamp.emitters.len() as u8).filter(|_| radiance != Vec3::ZERO) {
                self.has_mode[lamp.mode as usize] = true;
                self.emitters.push(Shining { id: EmitterId { light, part }, radiance, tracers: [None; 3] });
            }
        });
        self.cells.clear();
        self.cells.resize(if area.min == area.max { 1 } else { (CELLS * CELLS) as usize }, Default::default());
        self.entries.clear();
        self.parts.clear();
    }

    /// The light at `point` from the lights of one mode that hit `layer`. `weight` is that of live shadows.
    #[inline]
    pub(super) fn light_at(&mut self, scene: &Scene, point: Vec2, mode: LightMode, layer: u8, weight: f32) -> Vec3 {
        if !self.has_mode[mode as usize] {
            return Vec3::ZERO;
        }
        let entries = self.entries_at(scene, point, mode);
        let shadows = &scene.settings().shadows;
        let mut sum = Vec3::ZERO;
        for entry in &self.entries[entries.start as usize..entries.end as usize] {
            let shining = &self.emitters[entry.shining as usize];
            let (Lamp { light, .. }, emitter) = shining.of(scene);
            let attenuation = emitter.attenuation(light, point);
            if attenuation == Vec3::ZERO || !light.hits.contains(layer) {
                continue;
            }
            let factor = |factor: usize| match (&entry.parts[factor], shining.tracers[factor]) {
                (None, _) => Vec3::ZERO,
                (Some(parts), Some(tracer)) => self.tracers.all[tracer as usize]
                    .visibility_among(&self.parts[parts.start as usize..parts.end as usize], point),
                _ => Vec3::ONE,
            };
            let is_live = weight > 0.0 && shadows.enabled;
            let faded = |from: Vec3| if is_live { from.lerp(factor(LIVE), weight) } else { from };
            // The rows of the mixing table.
            let visibility = match (mode, shadows.mode) {
                (LightMode::Baked, _) => factor(BAKED),
                (LightMode::Realtime, _) | (_, ShadowMode::Realtime) if light.fade_out => faded(Vec3::ONE),
                (LightMode::Realtime, _) | (_, ShadowMode::Realtime) => factor(LIVE),
                (_, ShadowMode::DistanceShadowmask) if weight == 1.0 && is_live => factor(LIVE),
                (_, ShadowMode::DistanceShadowmask) => faded(factor(BAKED) * factor(TINT)),
                (_, ShadowMode::Shadowmask) => factor(BAKED).min(faded(Vec3::ONE)) * factor(TINT),
                (_, ShadowMode::Subtractive) => factor(BAKED) * faded(Vec3::ONE) * factor(TINT),
            };
            sum += shining.radiance * attenuation * Vec3::ONE.lerp(visibility, light.shadow_strength);
        }
        sum
    }

    /// The light at `point` from the mixed lights that hit `layer`, given the visibility of those
    /// that are seen at all, which glass then tints.
    pub(super) fn mixed_light_at(&mut self, scene: &Scene, point: Vec2, layer: u8, seen: &[(EmitterId, f32)]) -> Vec3 {
        let glass = scene.settings().shadows.enabled.then_some((Among::All, Kind::Glass));
        let mut sum = Vec3::ZERO;
        for shining in self.emitters.iter_mut().filter(|shining| shining.of(scene).0.mode == LightMode::Mixed) {
            let (Lamp { light, .. }, emitter) = shining.of(scene);
            let seen = seen.iter().find(|(id, _)| *id == shining.id).map_or(0.0, |(_, seen)| *seen);
            if light.hits.contains(layer) && (seen > 0.0 || light.shadow_strength < 1.0) {
                let tint = shining
                    .tracer(TINT, glass, scene, self.area, &mut self.tracers)
                    .map_or(Vec3::ONE, |glass| glass.visibility(point));
                let passing = Vec3::ONE.lerp(tint * seen, light.shadow_strength);
                sum += shining.radiance * emitter.attenuation(light, point) * passing;
            }
        }
        sum
    }

    #[inline]
    fn entries_at(&mut self, scene: &Scene, point: Vec2, mode: LightMode) -> Range<u32> {
        let side = self.area.size() / CELLS as f32;
        let cell = ((point - self.area.min) / side).as_uvec2().min(glam::UVec2::splat(CELLS - 1));
        let index = ((cell.y * CELLS + cell.x) as usize).min(self.cells.len() - 1);
        if let Some(entries) = &self.cells[index][mode as usize] {
            return entries.clone();
        }
        let entries = self.list(scene, Bounds::new(self.area.min + cell.as_vec2() * side, side), mode);
        self.cells[index][mode as usize].insert(entries).clone()
    }

    fn list(&mut self, scene: &Scene, cell: Bounds, mode: LightMode) -> Range<u32> {
        // Rounding may put a point just outside its cell.
        let cell = cell.grown(cell.size().x / 256.0).intersection(self.area);
        let (start, blockers) = (self.entries.len() as u32, blockers(scene, mode));
        for (shining, index) in
            self.emitters.iter_mut().zip(0..).filter(|(shining, _)| shining.of(scene).0.mode == mode)
        {
            let (Lamp { light, .. }, emitter) = shining.of(scene);
            if !light.is_sun() && cell.distance_squared(emitter.bounds(light).center()) > emitter.range(light).powi(2) {
                continue;
            }
            let mut parts = [None, None, None];
            // Live shadows that replace the baked ones may be lit where those are not, since moving
            // occluders displace the emitter.
            let is_replaced =
                light.fade_out && blockers[BAKED].is_none() || matches!(blockers, [Some(_), Some((Among::All, _)), _]);
            let mut is_dark = false;
            for factor in [BAKED, LIVE, TINT] {
                let first = self.parts.len() as u32;
                let tracer = shining.tracer(factor, blockers[factor], scene, self.area, &mut self.tracers);
                if tracer.is_none_or(|tracer| tracer.narrow(cell, &mut self.parts)) {
                    parts[factor] = Some(first..self.parts.len() as u32);
                    continue;
                }
                is_dark = if is_replaced {
                    factor == LIVE && parts[BAKED].is_none()
                } else {
                    factor == BAKED || blockers[BAKED].is_none()
                };
                if is_dark {
                    break;
                }
            }
            if !is_dark || light.shadow_strength < 1.0 {
                self.entries.push(Entry { shining: index, parts });
            }
        }
        start..self.entries.len() as u32
    }
}

impl Shining {
    #[inline]
    fn of<'a>(&self, scene: &'a Scene) -> (&'a Lamp, &'a Emitter) {
        let lamp = &scene.lamps[self.id.light];
        (lamp, &lamp.emitters[usize::from(self.id.part)])
    }

    fn tracer<'a>(
        &mut self,
        factor: usize,
        blockers: Blockers,
        scene: &Scene,
        area: Bounds,
        tracers: &'a mut Tracers,
    ) -> Option<&'a Tracer> {
        let ((among, kind), (lamp, emitter)) = (blockers?, self.of(scene));
        let index = self.tracers[factor].get_or_insert_with(|| {
            let layers = lamp.light.layers.intersection(scene.settings().shadows.layers);
            let casters = scene.casters_where(among, layers, |caster| match kind {
                Kind::Opaque => !caster.occluder.is_glass(),
                Kind::Glass => caster.occluder.is_glass(),
                Kind::Any => true,
            });
            match tracers.all.get_mut(tracers.used) {
                Some(spare) => spare.renew(emitter.source, area, 0.0, casters),
                None => tracers.all.push(Tracer::new(emitter.source, area, 0.0, casters)),
            }
            tracers.used += 1;
            tracers.used as u32 - 1
        });
        Some(&tracers.all[*index as usize])
    }
}

/// What each factor counts for a light of this mode. Masks hold no glass, so that stays live.
fn blockers(scene: &Scene, mode: LightMode) -> [Blockers; 3] {
    let shadows = &scene.settings().shadows;
    let live = |among, kind| shadows.enabled.then_some((among, kind));
    let mixed = |live_factor| [Some((Among::Fixed, Kind::Opaque)), live_factor, live(Among::All, Kind::Glass)];
    match (mode, shadows.mode) {
        (LightMode::Baked, _) => [Some((Among::Fixed, Kind::Any)), None, None],
        (LightMode::Realtime, _) | (_, ShadowMode::Realtime) => [None, live(Among::All, Kind::Any), None],
        (_, ShadowMode::DistanceShadowmask) => mixed(live(Among::All, Kind::Any)),
        (_, ShadowMode::Shadowmask | ShadowMode::Subtractive) => mixed(live(Among::Loose, Kind::Opaque)),
    }
}
