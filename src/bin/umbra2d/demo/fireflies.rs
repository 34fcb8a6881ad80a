//! A swarm of small lights that all move and cast shadows.

use umbra2d::files::Loaded;
use umbra2d::glam::{Vec2, Vec3, vec3};
use umbra2d::{Error, Falloff, Light, Motion, Orbit, Sprite};

const ARMS: u32 = 3;
/// Each arm's colour at its inner and outer end.
const COLORS: [[Vec3; 2]; ARMS as usize] = [
    [vec3(1.0, 0.6, 0.1), vec3(1.0, 0.16, 0.03)],
    [vec3(0.05, 0.8, 0.6), vec3(0.03, 0.3, 1.0)],
    [vec3(1.0, 0.1, 0.35), vec3(0.4, 0.08, 1.0)],
];

/// Adds `count` lights that circle the sprite named `firefly` in spiral arms, each with a copy of it.
pub(super) fn release(loaded: &mut Loaded, count: u32) -> Result<(), Error> {
    let Some(model) = loaded.sprite_named("firefly") else { return Ok(()) };
    let model = loaded.scene.sprite(model)?.clone();
    for index in 0..count {
        // Multiples of irrational numbers scatter evenly.
        let scatter = |step: f32| ((index / ARMS) as f32 * step).fract() - 0.5;
        let (arm, outward) = (index % ARMS, (index as f32 / count as f32).powf(0.7));
        let phase = arm as f32 / ARMS as f32 + outward * 0.95 + (scatter(0.618_034) + scatter(0.732_051)) * 0.1;
        let orbit = Orbit { radius: 46.0 + 560.0 * outward, period: -48.0, phase };
        let motion = Motion { orbit: Some(orbit), ..Motion::default() };
        let color =
            COLORS[arm as usize][0].lerp(COLORS[arm as usize][1], (outward + scatter(0.236_068) * 0.5).clamp(0.0, 1.0));
        // Most are small, and a few are much larger.
        let girth = (scatter(0.414_214) + 0.5).powi(10);
        let size = model.size * (0.6 + 1.2 * girth);
        loaded.scene.add_light(Light {
            color,
            intensity: 0.7 + 2.0 * girth,
            falloff: Falloff::InverseSquare,
            height: Some(14.0),
            motion: motion.clone(),
            ..Light::point(model.position, 48.0 + 120.0 * girth)
        })?;
        let (position, emission) = (model.position - Vec2::Y * 10.0, model.emission * color);
        loaded.scene.add_sprite(Sprite { position, size, emission, motion, visible: true, ..model.clone() })?;
    }
    Ok(())
}
