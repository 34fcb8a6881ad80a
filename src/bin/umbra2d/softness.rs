//! Hard shadows, for `--hard` and for the viewer's key.

use umbra2d::{Error, Light, LightShape, Scene};

/// What makes a light's shadows soft.
#[derive(Clone, Copy)]
pub(crate) struct Softness {
    radius: f32,
    angle: f32,
}

impl Softness {
    pub(crate) const HARD: Self = Self { radius: 0.0, angle: 0.0 };

    pub(crate) fn of(light: &Light) -> Self {
        let angle = if let LightShape::Sun { source_angle, .. } = light.shape { source_angle } else { 0.0 };
        Self { radius: light.source_radius, angle }
    }

    pub(crate) fn give_to(self, light: &mut Light) {
        light.source_radius = self.radius;
        if let LightShape::Sun { source_angle, .. } = &mut light.shape {
            *source_angle = self.angle;
        }
    }
}

/// Gives every light, and the line of sight, hard shadows.
pub(crate) fn harden_all(scene: &mut Scene) -> Result<(), Error> {
    let lights: Vec<_> = scene.lights().map(|(id, _)| id).collect();
    lights.into_iter().try_for_each(|id| scene.edit_light(id, |light| Softness::HARD.give_to(light)))?;
    scene.edit_settings(|settings| settings.sight.iter_mut().for_each(|sight| sight.source_radius = 0.0))
}
