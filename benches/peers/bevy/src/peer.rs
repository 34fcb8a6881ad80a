//! How a scene is handed to each plugin.

use crate::scene::{Light, Motion, Scene};
use bevy::{
    camera::{
        Hdr,
        visibility::{VisibleEntities, check_visibility_cpu_culling},
    },
    prelude::*,
};
use bevy_firefly::prelude as firefly;
use bevy_lit::prelude as lit;
use std::any::TypeId;

#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Firefly,
    /// With the size of its light map as a share of the view's.
    Lit(f32),
}

impl Peer {
    pub fn parse(name: &str) -> Option<Self> {
        match name {
            "firefly" => Some(Self::Firefly),
            "lit" => Some(Self::Lit(1.0)),
            "lit-half" => Some(Self::Lit(0.5)),
            _ => None,
        }
    }

    /// As pinned in Cargo.toml.
    pub fn version(self) -> &'static str {
        match self {
            Self::Firefly => "0.19.0",
            Self::Lit(_) => "0.11.0",
        }
    }

    pub fn add_plugin(self, app: &mut App) {
        match self {
            Self::Firefly => app.add_plugins((firefly::FireflyPlugin, firefly_workarounds)),
            Self::Lit(_) => app.add_plugins(lit::Lighting2dPlugin),
        };
    }

    pub fn configure(self, camera: &mut EntityWorldMut, ambient: f32) {
        match self {
            // Without Hdr its shader grades colours once for every light and pixel.
            Self::Firefly => camera.insert(Hdr).insert(firefly::FireflyConfig {
                ambient_brightness: ambient,
                soft_shadows: true,
                z_sorting: false,
                lightmap_size: firefly::LightmapSize::Scaled(1.0),
                ..default()
            }),
            Self::Lit(scale) => {
                let settings = lit::Lighting2dSettings { scale, ..default() };
                let ambient = lit::AmbientLight2d { intensity: ambient, ..default() };
                camera.insert((settings, ambient))
            }
        };
    }

    pub fn add_floor(self, world: &mut World, size: Vec2, at: Transform) {
        if self == Self::Firefly {
            // It would draw a sprite twice, for its stencil and normal map.
            let mesh = world.add_asset(Rectangle::from_size(size));
            let material = world.add_asset::<ColorMaterial>(Color::WHITE);
            world.spawn((Mesh2d(mesh), MeshMaterial2d(material), at));
        } else {
            world.spawn((Sprite::from_color(Color::WHITE, size), at));
        }
    }

    pub fn populate(self, world: &mut World, scene: &Scene) {
        for light in &scene.lights {
            self.add_light(&mut spawn(world, light.motion()), light);
        }
        // One mesh for all occluders lets Bevy batch them.
        let square = world.add_asset(Rectangle::from_length(1.0));
        for occluder in &scene.occluders {
            let mut entity = spawn(world, occluder.motion());
            self.add_occluder(&mut entity, occluder.size(), &square);
        }
    }

    fn add_light(self, entity: &mut EntityWorldMut, light: &Light) {
        let color = LinearRgba::from_f32_array_no_alpha(light.color).into();
        // Both fade as (1 - s^2)^2 / (1 + falloff * s^2); this is the closest to (1 - s)^2.
        let falloff = 6.0;
        match self {
            Self::Firefly => entity.insert(firefly::PointLight2d {
                color,
                radius: light.radius,
                falloff: firefly::Falloff::inverse_square(falloff),
                core: firefly::LightCore::from_radius_boost(light.source_radius, 0.0),
                ..default()
            }),
            Self::Lit(_) => {
                entity.insert(lit::PointLight2d { color, outer_radius: light.radius, falloff, ..default() })
            }
        };
    }

    fn add_occluder(self, entity: &mut EntityWorldMut, size: Vec2, square: &Handle<Mesh>) {
        match self {
            Self::Firefly => entity.insert(firefly::Occluder2d::rectangle(size.x, size.y)),
            Self::Lit(_) => {
                entity.get_mut::<Transform>().expect("spawned").scale = size.extend(1.0);
                entity.insert((Mesh2d(square.clone()), lit::LightOccluder2d::default()))
            }
        };
    }
}

/// bevy_firefly leaves its culling unordered against Bevy's, which clears the list of visible
/// lights when it runs second. It also panics when that list does not exist yet.
fn firefly_workarounds(app: &mut App) {
    fn ensure_list(mut views: Query<&mut VisibleEntities>) {
        for mut visible in &mut views {
            visible.get_mut(TypeId::of::<firefly::PointLight2d>());
        }
    }
    let schedule = app.get_schedule(PostUpdate).expect("a default schedule");
    let its_culling = (schedule.graph().systems.iter())
        .find(|(_, system, _)| system.name().ends_with("mark_visible_lights"))
        .map(|(_, system, _)| system.default_system_sets()[0])
        .expect("bevy_firefly's culling system");
    let between = ensure_list.after(check_visibility_cpu_culling).before(its_culling);
    app.add_systems(PostUpdate, between);
}

/// Only what moves gets a [`Motion`], so static transforms are never touched again.
fn spawn(world: &mut World, motion: Motion) -> EntityWorldMut<'_> {
    let mut entity = world.spawn(motion.at(0.0));
    if motion.moves() {
        entity.insert(motion);
    }
    entity
}
