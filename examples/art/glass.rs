//! The stained-glass window, and the cookie that throws it on the floor.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2};

use crate::noise::{cells, clouds, cover, ramp, repeat};
use crate::sheet::{Sheet, Texel, gradient, rgb};

pub(crate) const HALF_WIDTH: f32 = 33.0;
/// From the sill to where the arch begins.
pub(crate) const SHOULDER: f32 = 66.0;
/// From the sill to the floor.
pub(crate) const SILL: f32 = 32.0;
/// From a window's light to the middle of its sill, and that light's radius.
const SILL_FROM_LIGHT: Vec2 = vec2(110.0, 190.0);
const LIGHT_RADIUS: f32 = 600.0;

/// The distance to a pointed arch that stands on the origin, with y up.
pub(crate) fn arch(p: Vec2, half_width: f32, shoulder: f32) -> f32 {
    let from_pivot = vec2(p.x.abs() + half_width * 0.7, (p.y - shoulder).max(0.0));
    (from_pivot.length() - half_width * 1.7).max(-p.y)
}

/// The colour of the glass at `p` from the sill's middle, with y up; and the distance to the
/// tracery, negative in the glass.
pub(crate) fn pane(p: Vec2) -> (Vec3, f32) {
    let (rose, lancet) = (p - vec2(0.0, 79.0), vec2(p.x.abs() - 16.5, p.y - 2.0));
    let (to_rose, to_lancet) = (rose.length() - 23.0, arch(lancet, 14.0, 38.0));
    let (color, lead) = if to_rose < to_lancet { rose_glass(rose) } else { lancet_glass(lancet) };
    let shard = cells(p, 6.0);
    let color = color * (0.65 + 0.5 * shard.random(31)) * (0.08 + 0.92 * ramp(0.2, 1.1, lead));
    (color, to_rose.min(to_lancet))
}

const RUBY: u32 = 0xff1c30;
const AMBER: u32 = 0xffc23c;
const AZURE: u32 = 0x2878ff;
const JADE: u32 = 0x10d890;

fn rose_glass(p: Vec2) -> (Vec3, f32) {
    let spoke = Vec2::from_angle(repeat(p.to_angle(), TAU / 8.0)) * p.length();
    let (heart, petal) = (p.length() - 6.5, ((spoke - vec2(13.5, 0.0)) * vec2(0.66, 1.0)).length() - 5.0);
    let color = [(heart, AMBER), (petal, RUBY)].into_iter().find(|part| part.0 < 0.0).map_or(AZURE, |part| part.1);
    (rgb(color), heart.abs().min(petal.abs()))
}

fn lancet_glass(p: Vec2) -> (Vec3, f32) {
    let along = repeat(p.y - 12.0, 26.0);
    let lozenge = (p.x.abs() + along.abs() * 0.85 - 11.0) * 0.76;
    let (jewel, border) = (vec2(p.x, along).length() - 4.0, -arch(p, 14.0, 38.0) - 1.8);
    let inner = if (p.y / 26.0) as i32 == 0 { JADE } else { RUBY };
    let parts = [(jewel, AMBER), (lozenge, inner), (border, 0xffa030)];
    let color = parts.into_iter().find(|part| part.0 < 0.0).map_or(AZURE, |part| part.1);
    (rgb(color), lozenge.abs().min(jewel.abs()))
}

/// White on the window itself, which makes it glow; its slanted image on the floor; and a haze.
pub(crate) fn cookie() -> Sheet {
    Sheet::painted(1024, 1024, |pixel| {
        let p = (pixel / 512.0 - 1.0) * LIGHT_RADIUS - SILL_FROM_LIGHT;
        let on_floor = vec2((p.x - (p.y - SILL + 30.0) * 0.62) / 1.5, (p.y - SILL - 20.0) / 1.85);
        let outside = arch(on_floor, HALF_WIDTH, SHOULDER);
        let mut light = Vec3::splat(0.42 * cover(pane(vec2(p.x, -p.y)).1 + 0.5));
        if outside < 30.0 && p.y > SILL {
            let blur = 0.35 + on_floor.y.max(0.0) * 0.006;
            for tap in 0..6 {
                let (color, tracery) = pane(on_floor + Vec2::from_angle(tap as f32 * TAU / 6.0) * blur);
                light += (color + 0.012) * cover(tracery) / 6.0 * (0.95 - on_floor.y * 0.002);
            }
            light += rgb(0x80a0e0) * 0.07 * ramp(30.0, -14.0, outside) * ramp(SILL, SILL + 24.0, p.y);
        }
        Texel::new(light, 0.0, 0.0)
    })
}

/// Streaks of lit dust that fall from a window. The sill's middle is at (48, 112).
pub(crate) fn shaft() -> Sheet {
    Sheet::painted(256, 352, |p| {
        let across = p.x - 48.0 - (p.y - 70.0) * 0.52;
        let streaks = ramp(0.25, 0.8, clouds(vec2(across, p.y * 0.02), 13.0, 32));
        let width = 46.0 + p.y * 0.03;
        let alpha = ramp(width, width - 26.0, across.abs()) * ramp(30.0, 120.0, p.y) * ramp(350.0, 110.0, p.y);
        let color = gradient(&[0x70a0ff, 0xe0b0c0, 0xffd0a0, 0x70b0ff], across / 90.0 + 0.5);
        Texel { alpha: alpha * (0.25 + 0.75 * streaks), ..Texel::glowing(color) }
    })
}
