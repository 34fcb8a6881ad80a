//! A lightmap as one plain picture.

use glam::{UVec2, Vec2, Vec3};
use slotmap::SlotMap;

use super::canvas::Canvas;
use super::stage::{Recipe, Stage};
use crate::scene::{Lamp, Light, LightId, Scene};
use crate::trace::Patch;

/// Bakes `lights` over `ambient` into `width * height` linear RGBA8 texels, in rows, with one
/// texel per world unit from the origin. Sums clamp at 255, and alpha is 255.
///
/// Every light counts, whatever its mode, unless it is hidden or [`Scene::add_light`] would refuse
/// it. For shadows, bounce light and large worlds, see [`Bake`](super::Bake).
///
/// ```
/// use umbra2d::{Light, bake, glam::vec2};
///
/// let texels = bake(8, 8, &[Light::point(vec2(1.5, 1.5), 4.0)], 0.2);
/// assert_eq!(texels.len(), 256);
/// assert_eq!(texels[252..], [51, 51, 51, 255]);
/// ```
pub fn bake(width: u32, height: u32, lights: &[Light], ambient: f32) -> Vec<u8> {
    let mut stage = Stage::new(Recipe::default());
    let mut ids = SlotMap::<LightId, ()>::with_key();
    for light in lights.iter().filter(|&light| light.is_enabled() && Scene::default().add_light(light.clone()).is_ok())
    {
        stage.set_light(ids.insert(()), Some(Lamp::new(light.clone(), 0.0)));
    }
    let mut texels = Vec::with_capacity(width as usize * height as usize * 4);
    for row in (0..height).filter(|_| width > 0) {
        let patch = Patch { first: Vec2::new(0.5, row as f32 + 0.5), texel: 1.0, size: UVec2::new(width, 1) };
        let mut canvas = Canvas::new(patch, 1, false);
        for shining in stage.emitters_in(patch.bounds()) {
            canvas.trace(shining, &stage.tracer(shining, patch.bounds(), patch.texel, true));
        }
        for column in 0..width as usize {
            let light = canvas.colors(0).get(column).unwrap_or(&Vec3::ZERO) + ambient;
            texels.extend(light.extend(1.0).to_array().map(|value| (value * 255.0).round() as u8));
        }
    }
    texels
}
