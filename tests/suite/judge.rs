//! Holds pictures against the ray-cast reference, in every way that a scene can be lit.
#![allow(dead_code, reason = "each test binary uses a part of this")]

use umbra2d::glam::{DVec2, DVec3, UVec2, Vec2};
use umbra2d::{Bake, Camera, Content, Image, Light, LightMode, LightShape, Scene, ShadowMode};

use crate::reference::{Reference, world_point};
use crate::support::{assert_dark, gpus, in_company, keep_failure, pixels, test_name, with};

/// How far a live edge may stray, in pixels: circles are polygons, and rasterisers snap corners.
const LIVE_SLACK: f64 = 0.25;
/// How far smoothing and filtering may carry baked light, in texels of the bake.
const BAKED_SPREAD: f64 = 2.4;
/// How far before a wall's far side a bake may darken, to keep filtering from crossing it.
const BAKED_RETREAT: f64 = 3.6;
/// Points that a pixel's surroundings are searched at.
const NEIGHBOURS: u32 = 200;

/// One way to light a scene.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub light: LightMode,
    pub mode: ShadowMode,
    pub is_static: bool,
    /// Whether the shadow distance ends within the view.
    pub fades: bool,
    pub soft: bool,
}

impl Setup {
    /// Each light mode and shadow mode, with static and moving occluders, hard and soft.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [false, true].into_iter().flat_map(|soft| {
            let plain =
                Self { light: LightMode::Mixed, mode: ShadowMode::default(), is_static: true, fades: false, soft };
            let mixed = ShadowMode::ALL.map(|mode| [false, true].map(|is_static| Self { mode, is_static, ..plain }));
            let realtime = Self { light: LightMode::Realtime, is_static: false, ..plain };
            let others = [realtime, Self { fades: true, ..plain }, Self { light: LightMode::Baked, ..plain }];
            others.into_iter().chain(mixed.into_iter().flatten())
        })
    }

    /// `scene` lit in this way. A soft setup keeps a light's own width, or gives it 5 pixels or 3 degrees.
    pub(crate) fn apply(self, scene: &Scene, camera: &Camera) -> Scene {
        let mut changed = with(scene, |settings| {
            settings.shadows.mode = self.mode;
            (settings.shadows.distance, settings.shadows.fade) = (self.fades.then(|| 50.0 / camera.zoom), 0.5);
        });
        let width = |own: &mut f32, usual: f32| *own = f32::from(self.soft) * if *own > 0.0 { *own } else { usual };
        for (id, _) in scene.lights() {
            let edit = changed.edit_light(id, |light| {
                light.mode = self.light;
                match &mut light.shape {
                    LightShape::Sun { source_angle, .. } => width(source_angle, 3.0),
                    _ => width(&mut light.source_radius, 5.0 / camera.zoom),
                }
            });
            edit.unwrap();
        }
        for (id, _) in scene.occluders() {
            changed.edit_occluder(id, |occluder| occluder.is_static = self.is_static).unwrap();
        }
        changed
    }
}

/// Which parts of a light come from the bake: all of it, and its mask.
fn find_baked_parts(scene: &Scene, light: &Light) -> [bool; 2] {
    let shadows = scene.settings().shadows;
    let has_walls = scene.occluders().any(|(_, occluder)| occluder.is_baked());
    match (light.effective_mode(), shadows.mode) {
        (LightMode::Realtime, _) | (LightMode::Mixed, ShadowMode::Realtime) => [false; 2],
        (LightMode::Baked, _) | (_, ShadowMode::Subtractive) => [true; 2],
        (_, ShadowMode::Shadowmask) => [false, has_walls],
        (_, ShadowMode::DistanceShadowmask) => [false, has_walls && (shadows.distance.is_some() || !shadows.enabled)],
    }
}

/// The side of the bake's texels in world units, or 0 if none of the picture's light comes from them.
pub(crate) fn baked_texel(scene: &Scene, camera: &Camera) -> f32 {
    let is_baked = scene.lights().any(|(_, light)| find_baked_parts(scene, light)[1]);
    // A distant camera gets coarser pages.
    f32::from(is_baked) * scene.bake_resolution().recip().max(4.0 / 3.0 / camera.zoom)
}

/// Errors in steps of 1/255, from the nearest value that the reference has round each pixel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verdict {
    pub mean: f64,
    pub p99: f64,
    /// The most by which a pixel is too bright.
    pub excess: f64,
    /// The same where the reference has ambient light alone.
    pub leak: f64,
    /// The most by which a pixel is too dark.
    pub lack: f64,
}

impl Verdict {
    /// The bounds for live light, hard or soft. Rounding alone gives an error of 1.
    pub(crate) const LIVE: Self = Self { mean: 0.8, p99: 3.0, excess: 4.0, leak: 0.0, lack: 4.0 };
    /// Filtering also rounds off the peaks of baked light.
    pub(crate) const BAKED: Self = Self { p99: 6.0, excess: 6.0, lack: 6.0, ..Self::LIVE };

    /// The bounds that a scene's kind of light must keep.
    pub(crate) fn bounds_for(scene: &Scene, camera: &Camera) -> Self {
        if baked_texel(scene, camera) > 0.0 { Self::BAKED } else { Self::LIVE }
    }

    pub(crate) fn is_within(self, bounds: Self) -> bool {
        let values = |of: Self| [of.mean, of.p99, of.excess, of.leak, of.lack];
        values(self).into_iter().zip(values(bounds)).all(|(value, bound)| value <= bound)
    }
}

/// What one scene should look like through one camera.
pub(crate) struct Judge<'a> {
    reference: Reference<'a>,
    camera: Camera,
    ambient: DVec3,
    /// For each light: its index, and the side of the texels that it and its mask come from, or 0 if they are live.
    texels: Vec<(usize, [f64; 2])>,
    pub expected: Image,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(scene: &'a Scene, camera: &Camera) -> Self {
        Self::expecting(Reference::new(scene, camera).image(camera), scene, camera)
    }

    fn expecting(expected: Image, scene: &'a Scene, camera: &Camera) -> Self {
        let (reference, texel) = (Reference::new(scene, camera), f64::from(baked_texel(scene, camera)));
        let find_texels = |light| find_baked_parts(scene, light).map(|is_baked| f64::from(is_baked) * texel);
        let texels = reference.lights().map(|(index, light)| (index, find_texels(light))).collect();
        let ambient = levels(scene.ambient().as_dvec3());
        Self { reference, camera: *camera, ambient, texels, expected }
    }

    /// Measures a `light` view.
    pub(crate) fn verdict(&self, image: &Image) -> Verdict {
        let (mut verdict, mut errors) = (Verdict::default(), Vec::new());
        let rgb = |image: &Image, at: UVec2| DVec3::from_slice(&image.pixel(at).map(f64::from));
        for at in pixels(self.camera.size) {
            if image.pixel(at) == self.expected.pixel(at) {
                continue;
            }
            let (actual, expected) = (rgb(image, at), rgb(&self.expected, at));
            let point = world_point(&self.camera, at.x, at.y);
            if actual.abs_diff_eq(expected, 1.0) && expected != DVec3::ZERO {
                // Even light that lies between two levels may round the other way in every pixel.
                let exact = || self.reference.light_at(point).min(DVec3::ONE) * 255.0;
                let is_even = self.expected.pixel(at) == self.expected.pixel(at + 1);
                errors.push((actual - if is_even { exact() } else { expected }).abs().max_element());
                continue;
            }
            let brightest = self.search(point, BAKED_SPREAD, DVec3::max, |found| found.cmpge(actual).all());
            let darkest = self.search(point, BAKED_RETREAT, DVec3::min, |found| found.cmple(actual + 1.0).all());
            let (excess, lack) =
                ((actual - brightest).max_element().max(0.0), (darkest - actual).max_element().max(0.0));
            // The last bit of a sum with ambient light is rounding; in the dark it is a leak.
            if brightest == self.ambient && (excess > 1.0 || brightest == DVec3::ZERO) {
                verdict.leak = verdict.leak.max(excess);
            }
            (verdict.excess, verdict.lack) = (verdict.excess.max(excess), verdict.lack.max(lack));
            errors.push(excess.max(lack));
        }
        errors.resize(self.camera.size.element_product() as usize, 0.0);
        errors.sort_unstable_by(f64::total_cmp);
        let (mean, p99) = (errors.iter().sum::<f64>() / errors.len() as f64, errors[(errors.len() - 1) * 99 / 100]);
        Verdict { mean: (mean * 1000.0).ceil() / 1000.0, p99, ..verdict }
    }

    /// The most by which the reference differs between two scenes at a pixel, if a live edge may stray in each.
    pub(crate) fn measure_change(judges: &[Self; 2], pixel: UVec2) -> f64 {
        let [[least_a, most_a], [least_b, most_b]] = judges.each_ref().map(|judge| {
            let point = world_point(&judge.camera, pixel.x, pixel.y);
            [DVec3::min, DVec3::max].map(|fold| judge.search(point, 0.0, fold, |_| false))
        });
        (most_a - least_b).max(most_b - least_a).max_element()
    }

    /// Folds each light over a disc, until their sum `is_enough`. Each light's edges stray on their own,
    /// and so do those of its mask: by `baked_slack` texels if they are baked, and by `LIVE_SLACK` in any case.
    fn search(
        &self,
        center: DVec2,
        baked_slack: f64,
        fold: fn(DVec3, DVec3) -> DVec3,
        is_enough: impl Fn(DVec3) -> bool,
    ) -> DVec3 {
        let mut found: Vec<_> =
            self.texels.iter().map(|&(index, _)| self.reference.compute_light(index, center, Some(center))).collect();
        // A bake darkens the texels beside an edge, even if that casts a shadow too thin for the search to find.
        for (light, &(index, [_, texel])) in found.iter_mut().zip(&self.texels) {
            if self.reference.is_near_baked_edge(index, center, baked_slack * texel) {
                *light = fold(*light, self.reference.compute_light(index, center, None));
            }
        }
        let sum = |found: &[DVec3]| levels(self.reference.ambient() + found.iter().sum::<DVec3>());
        // A sunflower's spiral, from the rim inwards.
        let spiral = (1..=NEIGHBOURS)
            .rev()
            .map(f64::from)
            .map(|step| DVec2::from_angle(step * 2.399_963) * (step / f64::from(NEIGHBOURS)).sqrt());
        for offsets in spiral.flat_map(|offset| [[offset, offset], [DVec2::ZERO, offset]]) {
            if is_enough(sum(&found)) {
                break;
            }
            for (light, &(index, texels)) in found.iter_mut().zip(&self.texels) {
                let radii = texels.map(|texel| baked_slack * texel + LIVE_SLACK / f64::from(self.camera.zoom));
                let [point, masked] = [0, 1].map(|part| center + offsets[part] * radii[part]);
                *light = fold(*light, self.reference.compute_light(index, point, Some(masked)));
            }
        }
        sum(&found)
    }
}

fn levels(light: DVec3) -> DVec3 {
    (light.min(DVec3::ONE) * 255.0).round()
}

/// A line for each back end on which the scene's `light` view is outside `bounds`.
pub(crate) fn faults(scene: &Scene, camera: &Camera, bounds: Verdict, name: &str) -> Vec<String> {
    faults_by(&Judge::new(scene, camera), scene, bounds, name)
}

fn faults_by(judge: &Judge, scene: &Scene, bounds: Verdict, name: &str) -> Vec<String> {
    let mut images = on_each_gpu(scene, &judge.camera);
    images.dedup_by(|a, b| a.1 == b.1);
    let fault = |(backend, image): &(String, Image)| {
        let verdict = Some(judge.verdict(image)).filter(|verdict| !verdict.is_within(bounds))?;
        let sheet = keep_failure(&format!("{name}-{backend}"), &judge.expected, image);
        Some(format!("{backend}: {verdict:?}; see {sheet:?}"))
    };
    images.iter().filter_map(fault).collect()
}

/// Each back end's name and `light` view, from one bake. Then the same [`in_company`].
pub(crate) fn on_each_gpu(scene: &Scene, camera: &Camera) -> Vec<(String, Image)> {
    let (mut bake, mut images) = (Bake::default(), Vec::new());
    for (scene, suffix) in [(scene, ""), (&in_company(scene, camera), "-in-company")] {
        bake.update(scene, &[*camera]);
        for mut gpu in gpus() {
            images.push((format!("{gpu}{suffix}"), gpu.render(scene, &mut bake, camera, Content::Light).unwrap()));
        }
    }
    images
}

/// Fails unless the scene, as it is, matches the reference on every back end.
#[track_caller]
pub(crate) fn assert_right(scene: &Scene, camera: &Camera, what: &str) {
    let faults = faults(scene, camera, Verdict::bounds_for(scene, camera), &test_name());
    assert!(faults.is_empty(), "{what}:\n{}", faults.join("\n"));
}

/// Fails unless `image` is the right `light` view of the scene.
#[track_caller]
pub(crate) fn assert_shows(image: &Image, scene: &Scene, camera: &Camera, what: &str) {
    let judge = Judge::new(scene, camera);
    let verdict = judge.verdict(image);
    if !verdict.is_within(Verdict::bounds_for(scene, camera)) {
        panic!("{what}: {verdict:?}; see {:?}", keep_failure(&test_name(), &judge.expected, image));
    }
}

/// Fails unless the scene matches the reference in every [`Setup`]. Nothing in it may have motion or `fade_out`.
#[track_caller]
pub(crate) fn assert_always_right(scene: &Scene, camera: &Camera, what: &str) {
    let (mut lines, mut expected) = (Vec::new(), [None, None]);
    for (index, setup) in Setup::all().enumerate() {
        let scene = setup.apply(scene, camera);
        // With occluders of one kind, the model gives the same light in every mode.
        let expected =
            expected[usize::from(setup.soft)].get_or_insert_with(|| Reference::new(&scene, camera).image(camera));
        let judge = Judge::expecting(expected.clone(), &scene, camera);
        let found = faults_by(&judge, &scene, Verdict::bounds_for(&scene, camera), &format!("{}-{index}", test_name()));
        lines.extend(found.first().map(|fault| format!("{setup:?}\n    {fault}")));
    }
    assert!(lines.is_empty(), "{what}:\n{}", lines.join("\n"));
}

/// Fails unless the points that are `inside` are exactly black in every [`Setup`], and some others are not.
#[track_caller]
pub(crate) fn assert_always_dark(scene: &Scene, camera: &Camera, what: &str, inside: impl Fn(Vec2) -> bool) {
    for setup in Setup::all() {
        let scene = setup.apply(scene, camera);
        for (backend, image) in on_each_gpu(&scene, camera) {
            let what = format!("{what}, {backend}, {setup:?}");
            assert_dark(&image, camera, &what, &inside);
            assert!(pixels(camera.size).any(|at| image.pixel(at)[0] > 0), "{what}: nothing is lit");
        }
    }
}
