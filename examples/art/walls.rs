//! The tops and faces of walls, with their windows, niches and banners.

use glam::{Vec2, Vec3, vec2};

use crate::floors::{GOLD, SANDSTONE, grow_moss, stone};
use crate::glass::{self, arch};
use crate::noise::{blocks, cells, clouds, cover, noise, ramp, repeat, wobble};
use crate::plan::Footprint;
use crate::sheet::{Texel, rgb};

const WINDOWS: [f32; 3] = [580.0, 720.0, 860.0];
const BANNERS: [f32; 4] = [650.0, 790.0, 930.0, 1222.0];
const NICHES: [f32; 8] = [86.0, 236.0, 386.0, 1066.0, 1440.0, 1606.0, 1774.0, 1940.0];

/// The cut top of a wall, `depth` inside its edge.
pub(crate) fn top(p: Vec2, depth: f32) -> Texel {
    let mut texel = stone(p, cells(p, 13.0), SANDSTONE, 3.0).shaded(0.22);
    let mut coping = blocks(wobble(p, 9.0, 1.0) + 7.0, vec2(34.0, 26.0));
    coping.depth = coping.depth.min(depth + 0.5).min(11.0 - depth);
    texel.lay(stone(p, coping, SANDSTONE, 2.5).shaded(0.9), cover(depth - 11.0));
    texel.raised(4.0)
}

/// A pane that is set in a wall, seen from above.
pub(crate) fn pane_top(p: Vec2, pane: &Footprint, color: Vec3) -> Texel {
    let mut texel = Texel::metal(rgb(0x303038), 3.0);
    texel.lay(Texel::new(color * 0.5, 3.0, 0.6), cover(pane.distance(p) + 1.0));
    texel
}

/// The upright face of a wall.
pub(crate) fn face(p: Vec2, wall: &Footprint) -> Texel {
    let (up, tall) = (wall.center.y + wall.half.y - p.y, wall.half.y * 2.0);
    let masonry = wobble(vec2(p.x, up), 10.0, 1.0);
    let mut texel = stone(p, blocks(masonry, vec2(34.0, 17.0)), SANDSTONE, 2.6).shaded(0.66);
    for (from, height) in [(0.0, 20.0), (tall - 11.0, 11.0)] {
        let course = stone(p, blocks(masonry - vec2(0.0, from), vec2(52.0, height)), SANDSTONE, 3.5);
        texel = texel.shaded(1.0 - 0.6 * ramp(from - 12.0, from, up) * cover(up - from));
        texel.lay(course.raised(2.5), cover((up - from - height / 2.0).abs() - height / 2.0));
    }
    let from =
        |places: &[f32]| places.iter().map(|x| p.x - x).min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
    texel = texel.shaded(0.55 + 0.75 * clouds(p * vec2(1.0, 0.14), 16.0, 40));
    grow_moss(&mut texel, p, 0.55 * ramp(60.0, 0.0, up));
    texel.lean = vec2(0.0, 0.3);
    if tall > 100.0 {
        cut_niche(&mut texel, p, vec2(from(&NICHES), up - 20.0));
        set_window(&mut texel, p, vec2(from(&WINDOWS), up - glass::SILL));
        hang_banner(&mut texel, vec2(from(&BANNERS), tall - 22.0 - up));
    }
    texel.shaded(0.55 + 0.45 * ramp(0.0, 9.0, up))
}

/// Wedge-shaped stones round an opening whose edge is `distance` away.
fn frame(texel: &mut Texel, p: Vec2, q: Vec2, distance: f32) {
    *texel = texel.shaded(1.0 - 0.45 * ramp(16.0, 9.0, distance));
    let along = if q.y < 60.0 { q.y + q.x * f32::from(q.y < 0.0) } else { 60.0 + (q.y - 60.0).atan2(q.x.abs()) * 42.0 };
    let piece = blocks(vec2(along, distance.clamp(0.0, 9.9)), vec2(15.0, 10.0));
    texel.lay(stone(p, piece, SANDSTONE, 3.0).shaded(1.15).raised(2.5), cover(distance - 10.0));
}

fn cut_niche(texel: &mut Texel, p: Vec2, q: Vec2) {
    let distance = arch(q, 32.0, 58.0);
    if distance < 16.0 && q.y > 0.0 {
        frame(texel, p, q, distance);
        let back = stone(p, blocks(p, vec2(18.0, 10.0)), SANDSTONE, 2.0).raised(-6.0);
        let back = Texel { lean: vec2(-q.x / 40.0, 0.2), ..back };
        texel.lay(back.shaded(0.1 + 0.4 * ramp(4.0, -26.0, arch(q + vec2(0.0, 20.0), 32.0, 66.0))), cover(distance));
    }
}

fn set_window(texel: &mut Texel, p: Vec2, q: Vec2) {
    let distance = arch(q, glass::HALF_WIDTH, glass::SHOULDER);
    if distance < 16.0 {
        frame(texel, p, q, distance);
        let (color, tracery) = glass::pane(q);
        texel.lay(Texel::new(rgb(0x57524e), ramp(0.0, 3.0, tracery) * 2.0, 0.05), cover(distance));
        texel.lay(Texel::new(color * 0.9, 0.0, 0.0), cover(tracery));
    }
}

/// `q` is measured from the middle of the rod, with y down.
fn hang_banner(texel: &mut Texel, q: Vec2) {
    let outline = |q: Vec2| (q.x.abs() - 17.0).max(-q.y).max((q.y - 98.0 + q.x.abs()) * 0.7);
    *texel = texel.shaded(1.0 - 0.65 * ramp(5.0, -2.0, outline(q - vec2(1.0, 4.0))));
    let folds = (q.x * 0.42 + noise(q / 24.0, 41) * 3.0).sin() * (0.4 + q.y / 70.0);
    let sun = q - vec2(0.0, 42.0);
    let rays = sun.length() - 11.5 + repeat(sun.to_angle(), std::f32::consts::TAU / 8.0).abs() * 13.0;
    let thread = ((outline(q) + 3.5).abs() - 0.9).min(rays.max(0.8 - (sun.length() - 4.5).abs()));
    let cloth = rgb(0x8e1f2c).lerp(rgb(GOLD), cover(thread)) * (0.85 + 0.16 * folds);
    texel.lay(Texel::new(cloth, 4.0 + folds, 0.0), cover(outline(q)));
    texel.lay(Texel::metal(rgb(0x9a7a40), 7.0 - q.y.abs()), cover((q.x.abs() - 22.0).max(q.y.abs() - 1.8)));
}
