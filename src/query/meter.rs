//! How much light falls on a point.

use glam::{I64Vec2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::region::Region;
use crate::bake::Bake;
use crate::geometry::Bounds;
use crate::scene::{Camera, LightMode, PaintedLightmap, Scene};

/// Regions past this many are dropped, which bounds a meter's memory.
const KEPT_REGIONS: usize = 1024;
/// Probes whose weights add up to less than this give way to tracing.
const ENOUGH_TRUST: f32 = 0.02;

/// Measures the light at many points of a scene, as the picture shows it before tone mapping.
///
/// It remembers what shades each place that it is asked about, so use one meter for all of a
/// frame's questions. It borrows the scene, and so is never out of date.
///
/// ```
/// use umbra2d::{Light, LightMeter, Scene, glam::vec2};
///
/// let mut scene = Scene::default();
/// scene.add_light(Light::point(vec2(0.0, 0.0), 100.0))?;
/// let mut meter = LightMeter::new(&scene);
/// assert_eq!(meter.light_at(vec2(50.0, 0.0)).x, 0.25);
/// # Ok::<(), umbra2d::Error>(())
/// ```
pub struct LightMeter<'a> {
    scene: &'a Scene,
    bake: Option<&'a Bake>,
    focus: Option<Vec2>,
    ambient: Vec3,
    painted: SmallVec<[(&'a PaintedLightmap, f32); 3]>,
    /// A region's side. With 0, each point is a region of its own.
    side: f32,
    memory: MeterMemory,
}

/// What a meter has worked out. A later one can reuse the space.
#[derive(Debug, Default)]
pub(crate) struct MeterMemory {
    /// Indices into `regions`, which has spare ones after those.
    known: FxHashMap<I64Vec2, usize>,
    regions: Vec<Region>,
}

impl Scene {
    /// The linear RGB light on the floor at `point`, with every shadow live and no bounce light.
    /// For many points, a bake or a camera's focus, use a [`LightMeter`].
    pub fn light_at(&self, point: Vec2) -> Vec3 {
        LightMeter::with_side(self, 0.0).light_at(point)
    }
}

impl<'a> LightMeter<'a> {
    /// A meter with no bake, which traces baked lights too, and for which the shadow distance is unlimited.
    pub fn new(scene: &'a Scene) -> Self {
        let lights = scene.lights().filter(|(_, light)| !light.is_sun()).take(31);
        let mut radii: SmallVec<[f32; 32]> = lights.map(|(_, light)| light.radius).collect();
        radii.sort_by(f32::total_cmp);
        let typical = radii.get(radii.len() / 2).copied().unwrap_or(128.0 / scene.bake_resolution());
        // A power of two puts the regions' borders on exact numbers.
        Self::with_side(scene, typical.log2().round().exp2())
    }

    /// Takes baked and bounce light, and probes, from `bake` wherever it is ready and up to date.
    #[must_use]
    pub fn with_bake(self, bake: &'a Bake) -> Self {
        Self { bake: Some(bake), ..self }
    }

    /// Measures the shadow distance from this camera's focus.
    #[must_use]
    pub fn with_camera(self, camera: &Camera) -> Self {
        Self { focus: Some(camera.focus.unwrap_or(camera.center)), ..self }
    }

    /// The linear RGB light on the floor at `point`. It is black if the point is not finite.
    pub fn light_at(&mut self, point: Vec2) -> Vec3 {
        self.light_on(point, 0)
    }

    /// The light on a flat sprite of this layer at `point`.
    pub fn light_on(&mut self, point: Vec2, layer: u8) -> Vec3 {
        if !point.is_finite() {
            return Vec3::ZERO;
        }
        let (unshadowed, weight) = (self.unshadowed(point), self.live_weight(point));
        let lightmap = self.bake.and_then(|bake| bake.sample_lightmap(self.scene, point));
        let (scene, region) = (self.scene, self.region(point));
        let mut of = |mode| region.light_at(scene, point, mode, layer, weight);
        unshadowed + of(LightMode::Realtime) + of(LightMode::Mixed) + lightmap.unwrap_or_else(|| of(LightMode::Baked))
    }

    /// The light on a sprite of this layer that stands at `feet`, by the bake's probes: baked
    /// light and the static shadows of mixed lights change smoothly as it walks, and never come
    /// through a wall. Where there are no probes it is [`light_on`](Self::light_on).
    pub fn probe_light_on(&mut self, feet: Vec2, layer: u8) -> Vec3 {
        let sample = self.bake.filter(|_| feet.is_finite()).and_then(|bake| bake.sample_probes(self.scene, feet));
        let Some(sample) = sample else { return self.light_on(feet, layer) };
        let (unshadowed, weight) = (self.unshadowed(feet), self.live_weight(feet));
        let (scene, region) = (self.scene, self.region(feet));
        let live = region.light_at(scene, feet, LightMode::Realtime, layer, weight)
            + region.mixed_light_at(scene, feet, layer, &sample.mixed);
        let light = unshadowed + sample.baked + live;
        if sample.trust < ENOUGH_TRUST {
            self.light_on(feet, layer).lerp(light, sample.trust / ENOUGH_TRUST)
        } else {
            light
        }
    }

    /// Works in the space that an earlier meter has [left](Self::into_memory), and so need not allocate.
    pub(crate) fn with_memory(self, mut memory: MeterMemory) -> Self {
        memory.known.clear();
        Self { memory, ..self }
    }

    pub(crate) fn into_memory(self) -> MeterMemory {
        self.memory
    }

    fn with_side(scene: &'a Scene, side: f32) -> Self {
        let (ambient, painted) = (scene.ambient(), scene.painted_lightmaps().collect());
        Self { scene, bake: None, focus: None, ambient, painted, side, memory: MeterMemory::default() }
    }

    /// Ambient and painted light.
    fn unshadowed(&self, point: Vec2) -> Vec3 {
        let painted = self.painted.iter().map(|(lightmap, factor)| {
            lightmap.image.sample((point - lightmap.area.min) / lightmap.area.size(), false) * *factor
        });
        self.ambient + painted.sum::<Vec3>()
    }

    fn live_weight(&self, point: Vec2) -> f32 {
        self.focus.map_or(1.0, |focus| self.scene.settings().shadows.live_weight(point.distance(focus)))
    }

    fn region(&mut self, point: Vec2) -> &mut Region {
        let corner = (point / self.side).floor();
        // Where regions would be too small to tell apart, the point's own bits name one.
        let is_alone = !corner.abs().cmplt(Vec2::splat(1e6)).all();
        let key = if is_alone {
            I64Vec2::from(point.to_array().map(|x| i64::from(x.to_bits()))) + (1 << 32)
        } else {
            corner.as_i64vec2()
        };
        let MeterMemory { known, regions } = &mut self.memory;
        if known.len() >= KEPT_REGIONS && !known.contains_key(&key) {
            known.clear();
        }
        let area =
            if is_alone { Bounds::around(point, 0.0) } else { Bounds::new(corner * self.side, Vec2::splat(self.side)) };
        let next = known.len();
        let index = *known.entry(key).or_insert_with(|| {
            regions.resize_with(regions.len().max(next + 1), Region::default);
            regions[next].renew(self.scene, area);
            next
        });
        &mut regions[index]
    }
}

impl std::fmt::Debug for LightMeter<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "LightMeter({} regions)", self.memory.known.len())
    }
}
