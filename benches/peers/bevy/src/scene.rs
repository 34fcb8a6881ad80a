//! The part of the scene format that the benchmark scenes use.

use bevy::prelude::*;
use serde::Deserialize;
use std::f32::consts::TAU;

#[derive(Deserialize)]
pub struct Scene {
    pub ambient: f32,
    pub camera: View,
    #[serde(default, rename = "light")]
    pub lights: Vec<Light>,
    #[serde(default, rename = "occluder")]
    pub occluders: Vec<Occluder>,
}

#[derive(Deserialize)]
pub struct View {
    pub center: [f32; 2],
    pub zoom: f32,
}

#[derive(Deserialize)]
pub struct Light {
    position: [f32; 2],
    pub radius: f32,
    pub color: [f32; 3],
    #[serde(default)]
    pub source_radius: f32,
    orbit: Option<Orbit>,
}

#[derive(Deserialize)]
pub struct Occluder {
    rect: [f32; 4],
    #[serde(default)]
    rotation: f32,
    #[serde(default)]
    spin: f32,
    orbit: Option<Orbit>,
}

#[derive(Deserialize, Clone, Copy)]
struct Orbit {
    radius: f32,
    period: f32,
    phase: f32,
}

/// Where something is over time, in scene coordinates (y down, degrees).
#[derive(Component, Default)]
pub struct Motion {
    center: Vec2,
    rotation: f32,
    spin: f32,
    orbit: Option<Orbit>,
}

impl Motion {
    pub fn moves(&self) -> bool {
        self.orbit.is_some() || self.spin != 0.0
    }

    /// The pose at `t` seconds, in Bevy's coordinates (y up).
    pub fn at(&self, t: f32) -> Transform {
        let offset = self
            .orbit
            .map_or(Vec2::ZERO, |orbit| orbit.radius * Vec2::from_angle(TAU * (t / orbit.period + orbit.phase)));
        let position = self.center + offset;
        let angle = (self.rotation + self.spin * t).to_radians();
        Transform::from_xyz(position.x, -position.y, 0.0).with_rotation(Quat::from_rotation_z(-angle))
    }
}

impl Light {
    pub fn motion(&self) -> Motion {
        Motion { center: self.position.into(), orbit: self.orbit, ..default() }
    }
}

impl Occluder {
    pub fn size(&self) -> Vec2 {
        vec2(self.rect[2], self.rect[3])
    }

    pub fn motion(&self) -> Motion {
        Motion {
            center: vec2(self.rect[0], self.rect[1]) + self.size() / 2.0,
            rotation: self.rotation,
            spin: self.spin,
            orbit: self.orbit,
        }
    }
}
