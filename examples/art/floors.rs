//! Stone, mosaic, carpet and earth.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};

use crate::noise::{Piece, blocks, box_distance, cells, clouds, cover, noise, ramp, random, repeat, wobble};
use crate::sheet::{Sheet, Texel, gradient, rgb};

/// Round things on the floor are this much flatter than wide, as the camera looks down at a slant.
pub(crate) const SLANT: Vec2 = vec2(1.0, 0.8);
pub(crate) const SANDSTONE: &[u32] = &[0x857d74, 0xa39683, 0x908c88, 0xb3a48c, 0x9a8877];
pub(crate) const GOLD: u32 = 0xe0ac48;
const SLATE: &[u32] = &[0x646c78, 0x7c7f86, 0x6c7678, 0x8a8782, 0x74706f];
const FOUNTAIN: Vec2 = vec2(236.0, 452.0);
const ROTUNDA: Vec2 = vec2(1066.0, 452.0);
const CARPET: Vec2 = vec2(750.0, 454.0);
const HALF_CARPET: Vec2 = vec2(162.0, 38.0);
const SHRINE: Vec2 = vec2(1690.0, 452.0);

/// A worn stone with chipped edges, layered flakes and now and then a crack.
pub(crate) fn stone(p: Vec2, piece: Piece, palette: &[u32], bevel: f32) -> Texel {
    let own = p + vec2(piece.random(5), piece.random(6)) * 900.0;
    let depth = piece.depth - 0.5 - 3.0 * ramp(0.55, 0.8, clouds(own, 9.0, 7));
    let strata = clouds(own * vec2(0.7, 1.0), 26.0, 8) * 7.0;
    let flakes = strata.floor() + ramp(0.0, 0.22, strata.fract());
    let crack = ramp(0.014, 0.0, (clouds(own, 60.0, 9) - 0.5).abs()) * ramp(0.72, 0.8, piece.random(10));
    let pits = ramp(0.8, 0.95, noise(own / 1.8, 11)) * ramp(0.45, 0.7, clouds(own, 22.0, 12));
    let tilt = piece.offset.dot(vec2(piece.random(13), piece.random(14)) - 0.5) * 0.09;
    let edge = (depth / bevel).clamp(0.0, 1.0);
    let height = edge * (2.0 - edge) * (bevel * 0.55 + flakes * 0.36 - 1.0 + tilt) - crack * 0.9 - pits * 0.6;
    let mottle = 0.62 + 0.6 * clouds(own, 14.0, 15) + 0.16 * noise(own / 1.3, 16);
    let color = gradient(palette, piece.random(17)) * mottle * (0.82 + 0.3 * piece.random(18));
    let mut texel = Texel::new(rgb(0x45403b) * mottle, -0.4, 0.0);
    texel.lay(Texel::new(color, height, 0.04 + 0.16 * clouds(own, 18.0, 19)).shaded(1.0 - 0.5 * crack), cover(-depth));
    texel
}

/// Lets moss grow on `texel`, first in its hollows. `damp` runs from 0 to 1.
pub(crate) fn grow_moss(texel: &mut Texel, p: Vec2, damp: f32) {
    let tuft = noise(p / 1.6, 21);
    let growth = clouds(p, 34.0, 20) + damp * 0.5 - texel.height.clamp(0.0, 3.0) * 0.07 + tuft * 0.12;
    let moss = Texel::new(gradient(&[0x2f4520, 0x51682a, 0x74843a], tuft), texel.height.max(0.8) + tuft * 0.7, 0.0);
    texel.lay(moss, 0.9 * ramp(0.8, 0.92, growth));
}

/// Blocks laid in rings about the origin.
fn rings(p: Vec2, size: Vec2) -> Piece {
    let ring = (p.length() / size.y).floor();
    let count = (TAU * (ring + 0.5) * size.y / size.x).round();
    let turn = (p.to_angle() / TAU * count + ring * 0.37).rem_euclid(count);
    let length = TAU * p.length() / count;
    let offset = vec2((turn.fract() - 0.5) * length, p.length() - (ring + 0.5) * size.y);
    let rounding = size.y * 0.2;
    let depth = rounding - box_distance(offset, vec2(length, size.y) / 2.0 - rounding);
    Piece { id: vec2(turn, ring).as_ivec2(), offset, depth }
}

/// How far `p` is from the courtyard's paving, negative on it.
pub(crate) fn lawn_depth(p: Vec2) -> f32 {
    let plaza = ((p - FOUNTAIN) / SLANT).length() - 160.0;
    let paths = ((p.y - FOUNTAIN.y).abs() - 44.0).min((p.x - FOUNTAIN.x).abs() - 34.0);
    plaza.min(paths) + (clouds(p, 26.0, 22) - 0.5) * 34.0
}

pub(crate) fn courtyard(p: Vec2) -> Texel {
    let from_fountain = (wobble(p, 12.0, 1.5) - FOUNTAIN) / SLANT;
    let on_plaza = from_fountain.length() < 160.0;
    let piece = if on_plaza { rings(from_fountain, vec2(27.0, 20.0)) } else { cells(from_fountain, 19.0) };
    let mut texel = stone(p, piece, SANDSTONE, 3.2).shaded(0.62);
    grow_moss(&mut texel, p, 0.4 + 0.4 * ramp(-30.0, 0.0, lawn_depth(p)));
    let earth = Texel::new(gradient(&[0x2c2a1a, 0x2f3f1e], clouds(p, 12.0, 23)), 1.0, 0.0);
    texel.lay(earth, ramp(-3.0, 3.0, lawn_depth(p)));
    texel
}

pub(crate) fn chapel(p: Vec2) -> Texel {
    let mut texel = stone(p, blocks(wobble(p, 14.0, 1.3), vec2(62.0, 40.0)), SLATE, 3.0);
    inlay_medallion(&mut texel, p, ROTUNDA, [0x24486a, 0xa89e88, 0x78342c]);
    lay_carpet(&mut texel, p);
    texel
}

pub(crate) fn crypt(p: Vec2) -> Texel {
    let mut texel = stone(p, cells(wobble(p, 16.0, 2.0) / SLANT, 40.0), SLATE, 5.0);
    inlay_medallion(&mut texel, p, SHRINE, [0x6d747e, 0xbdb9ae, 0x8b8f94]);
    let wet = ramp(0.58, 0.66, clouds(p / SLANT, 110.0, 24) - texel.height * 0.015);
    texel.lay(Texel::new(texel.albedo * rgb(0xa8bcc4), 1.5, 0.7), wet * 0.85);
    texel
}

/// A square of flagstones that repeats without a seam, as each course has a joint where it wraps.
pub(crate) fn paving() -> Sheet {
    const SIDE: f32 = 256.0;
    let paint = |p: Vec2| {
        let q = vec2((p.x + (p.y / 32.0).floor() * 101.0) % SIDE, p.y);
        let mut piece = blocks(q, vec2(50.0, 32.0));
        piece.depth = piece.depth.min(q.x).min(SIDE - q.x);
        stone(q, piece, SLATE, 3.5)
    };
    Sheet::painted(SIDE as i32, SIDE as i32, paint).weathered()
}

/// A compass star of small tiles in a ring of kerb stones.
fn inlay_medallion(texel: &mut Texel, p: Vec2, center: Vec2, [field, pale, accent]: [u32; 3]) {
    let q = (p - center) / SLANT;
    let radius = q.length();
    if radius > 132.0 {
        return;
    }
    *texel = stone(p, rings(q, vec2(38.0, 22.0)), SANDSTONE, 2.5).shaded(0.6);
    let tile = rings(q, vec2(6.0, 5.5));
    let from_ray = repeat(q.to_angle(), TAU / 8.0) / (TAU / 16.0);
    let zigzag = (repeat(q.to_angle(), TAU / 32.0) / (TAU / 64.0)).abs();
    let color = match radius {
        93.5.. if (radius - 93.5) / 16.5 > zigzag => accent,
        93.5.. => pale,
        _ if radius > 90.0 - 48.0 * from_ray.abs() => field,
        _ if from_ray > 0.0 => pale,
        _ => accent,
    };
    let mosaic = Texel::new(rgb(color) * (0.7 + 0.5 * tile.random(25)), 1.0 + 0.5 * ramp(0.0, 1.2, tile.depth), 0.25);
    texel.lay(mosaic.shaded(0.6 + 0.4 * ramp(0.0, 1.0, tile.depth)), cover(radius - 110.0));
    texel.lay(Texel::metal(rgb(GOLD), 2.0), cover((radius - 110.0).abs().min((radius - 92.0).abs()) - 1.2));
}

pub(crate) fn is_carpeted(p: Vec2) -> bool {
    box_distance(p - CARPET, HALF_CARPET) < 6.0
}

fn lay_carpet(texel: &mut Texel, p: Vec2) {
    let q = wobble(p, 50.0, 1.6) - CARPET;
    let inside = -box_distance(q, HALF_CARPET);
    *texel = texel.shaded(1.0 - 0.5 * ramp(-4.0, 0.0, inside));
    let fringe = cover(q.x.abs() - 167.0 - 3.0 * noise(q, 26))
        * cover(q.y.abs() - 37.0)
        * ramp(0.3, 0.6, noise(q * vec2(0.1, 0.9), 27));
    texel.lay(Texel::new(rgb(0xb89858), 2.0, 0.0), fringe);
    let lozenge = repeat(q.x, 54.0).abs() * 0.7 + q.y.abs();
    let beads = repeat(q.x, 9.0).abs() + (inside - 9.5).abs() - 2.4;
    let lines = ((inside - 4.0).abs().min((inside - 15.0).abs()) - 0.8).min(beads);
    let motif = ((lozenge - 16.0).abs() - 0.8).min((lozenge - 5.0).abs() - 1.5).max(17.0 - inside);
    let dye = if inside < 15.0 || lozenge < 16.0 { 0x48121e } else { 0x7a1e2c };
    let wear = clouds(p, 30.0, 28);
    let color = rgb(dye).lerp(rgb(0xcf9f4c), cover(lines.min(motif)) * (1.2 - wear));
    let weave = random(p.as_ivec2(), 29);
    let folds = clouds(p * vec2(1.0, 0.25), 26.0, 30) * 5.0;
    texel.lay(Texel::new(color * (0.6 + 0.6 * wear + 0.2 * weave), folds + weave * 0.2, 0.0), cover(-inside));
}
