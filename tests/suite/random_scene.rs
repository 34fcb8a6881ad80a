//! Makes scenes from seeds, and shrinks those that fail.

use std::f32::consts::TAU;

use fastrand::Rng;
use umbra2d::glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use umbra2d::{Camera, Cone, Falloff, Layers, Light, LightMode, LightShape, Occluder, Scene, Settings, ShadowMode};
use umbra2d::{Shape, TileGrid};

use crate::support::{scene, with};

const SIZE: UVec2 = uvec2(96, 72);

/// A scene as plain lists, with its camera. Everything lies round the origin, about a unit to a pixel.
#[derive(Clone, Debug)]
pub(crate) struct Sketch {
    pub lights: Vec<Light>,
    pub occluders: Vec<Occluder>,
    pub settings: Settings,
    pub camera: Camera,
}

impl Sketch {
    pub(crate) fn random(rng: &mut Rng) -> Self {
        let mut settings =
            Settings { ambient: Vec3::splat(if rng.bool() { 0.0 } else { 0.12 }), ..Settings::default() };
        settings.shadows.mode = rng.choice(ShadowMode::ALL).unwrap();
        settings.shadows.distance = rng.bool().then(|| between(rng, 10.0, 70.0));
        settings.shadows.fade = between(rng, 0.2, 1.0);
        settings.bake.resolution = rng.choice([0.5, 1.0]).unwrap();
        let rotation = if rng.bool() { 0.0 } else { between(rng, 0.0, 360.0) };
        let camera = Camera { rotation, y_up: one_in(rng, 4), ..Camera::new(SIZE, Vec2::ZERO) };
        let (soft, live) = (rng.bool(), rng.bool());
        let adjust = |light: Light| Light { mode: if live { LightMode::Realtime } else { light.mode }, ..light };
        let lights = (0..rng.u32(1..=3)).map(|_| adjust(light(rng, soft))).collect();
        Self { lights, occluders: (0..rng.u32(1..=6)).map(|_| occluder(rng)).collect(), settings, camera }
    }

    pub(crate) fn scene(&self) -> Scene {
        with(&scene(self.lights.clone(), self.occluders.clone()), |settings| *settings = self.settings.clone())
    }

    /// Scales, turns and then moves the scene and the camera together.
    pub(crate) fn transformed(&self, scale: f32, degrees: f32, shift: Vec2) -> Self {
        let place = |point: Vec2| Vec2::from_angle(degrees.to_radians()).rotate(point) * scale + shift;
        let mut new = self.clone();
        for light in &mut new.lights {
            light.position = place(light.position);
            (light.radius, light.source_radius) = (light.radius * scale, light.source_radius * scale);
            light.height = light.height.map(|height| height * scale);
            light.cone = light.cone.map(|cone| Cone { direction: cone.direction + degrees, ..cone });
            if let LightShape::Sun { direction, .. } = &mut light.shape {
                *direction += degrees;
            }
        }
        for occluder in &mut new.occluders {
            let pivot = occluder.shape.bounds().center();
            occluder.offset = place(pivot + occluder.offset) - pivot;
            (occluder.rotation, occluder.scale) = (occluder.rotation + degrees, occluder.scale * scale);
            occluder.height = occluder.height.map(|height| height * scale);
        }
        new.settings.shadows.distance = self.settings.shadows.distance.map(|distance| distance * scale);
        new.settings.bake.resolution /= scale;
        let Camera { center, zoom, rotation, .. } = self.camera;
        new.camera = Camera { center: place(center), zoom: zoom / scale, rotation: rotation + degrees, ..self.camera };
        new
    }

    /// Leaves out every light and occluder without which it still `fails`.
    pub(crate) fn shrunk(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        for index in (0..self.lights.len() + self.occluders.len()).rev() {
            let mut smaller = self.clone();
            match index.checked_sub(self.lights.len()) {
                Some(index) => drop(smaller.occluders.remove(index)),
                None => drop(smaller.lights.remove(index)),
            }
            if fails(&smaller) {
                self = smaller;
            }
        }
        self
    }
}

pub(crate) fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + rng.f32() * (high - low)
}

fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}

/// A point within `reach` of the origin each way. A third lie on a coarse grid, so that things line up and touch.
pub(crate) fn point(rng: &mut Rng, reach: f32) -> Vec2 {
    let point = vec2(between(rng, -reach, reach), between(rng, -reach, reach));
    if one_in(rng, 3) { (point / 4.0).round() * 4.0 } else { point }
}

fn color(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| between(rng, 0.1, 1.0)))
}

pub(crate) fn light(rng: &mut Rng, soft: bool) -> Light {
    use Falloff::{Linear, Quadratic, Smooth};
    let width = if soft { between(rng, 0.5, 6.0) } else { 0.0 };
    let base = if one_in(rng, 6) {
        let (direction, elevation) = (between(rng, 0.0, 360.0), between(rng, 10.0, 70.0));
        Light {
            shape: LightShape::Sun { direction, elevation, source_angle: width },
            intensity: 0.5,
            ..Light::sun(0.0, 45.0)
        }
    } else {
        let cone = Cone { direction: between(rng, 0.0, 360.0), angle: between(rng, 20.0, 340.0), softness: rng.f32() };
        Light {
            source_radius: width,
            cone: one_in(rng, 5).then_some(cone),
            height: one_in(rng, 4).then(|| between(rng, 10.0, 60.0)),
            falloff: rng.choice([Quadratic, Quadratic, Quadratic, Linear, Smooth]).unwrap(),
            // Off the grid by a hair: the model does not say which side of a wall a light on it is.
            ..Light::point(point(rng, 55.0) + vec2(0.013, 0.029), between(rng, 30.0, 160.0))
        }
    };
    Light {
        color: color(rng),
        mode: rng.choice([LightMode::Realtime, LightMode::Mixed, LightMode::Mixed, LightMode::Baked]).unwrap(),
        shadow_strength: if one_in(rng, 6) { rng.f32() } else { 1.0 },
        layers: if one_in(rng, 8) { Layers::of([0]) } else { Layers::ALL },
        fade_out: one_in(rng, 8),
        ..base
    }
}

/// Corners in order round the origin, at distances between `near` and `far`.
pub(crate) fn star(rng: &mut Rng, near: f32, far: f32) -> Vec<Vec2> {
    let count = rng.u32(5..=9);
    let corner =
        |index| Vec2::from_angle((index as f32 + rng.f32() * 0.5) / count as f32 * TAU) * between(rng, near, far);
    (0..count).map(corner).collect()
}

pub(crate) fn occluder(rng: &mut Rng) -> Occluder {
    let scribble =
        |rng: &mut Rng, count| (0..count).map(|_| vec2(rng.f32(), rng.f32()) * 36.0 - 18.0).collect::<Vec<_>>();
    let base = match rng.u32(..10) {
        0..=2 => Occluder::rect(Vec2::ZERO, point(rng, 28.0).abs().max(Vec2::splat(0.5))),
        3 => Occluder::circle(Vec2::ZERO, between(rng, 1.0, 12.0)),
        4 => Occluder::new(Shape::Capsule { ends: [Vec2::ZERO, point(rng, 16.0)], radius: between(rng, 1.0, 5.0) }),
        5 => Occluder::polygon(star(rng, 3.0, 18.0)),
        6 => Occluder::polygon(scribble(rng, 5)),
        7 => Occluder::new(Shape::Polygon { outline: star(rng, 14.0, 20.0), holes: vec![star(rng, 3.0, 7.0)] }),
        8 => Occluder::new(Shape::Line { points: scribble(rng, 3), one_sided: one_in(rng, 4) }),
        _ => {
            let is_solid = |cell: UVec2| cell == UVec2::ZERO || rng.bool();
            Occluder::new(Shape::Tiles(TileGrid::from_fn(Vec2::ZERO, Vec2::splat(8.0), uvec2(4, 3), is_solid)))
        }
    };
    Occluder {
        offset: point(rng, 44.0),
        rotation: if rng.bool() { 0.0 } else { between(rng, 0.0, 360.0) },
        scale: if one_in(rng, 5) { vec2(-between(rng, 0.5, 1.5), between(rng, 0.5, 1.5)) } else { Vec2::ONE },
        is_static: rng.bool(),
        layer: u8::from(one_in(rng, 4)),
        self_shadow: one_in(rng, 6),
        height: one_in(rng, 5).then(|| between(rng, 4.0, 30.0)),
        transmit: if one_in(rng, 8) { color(rng) } else { Vec3::ZERO },
        ..base
    }
}
