//! The abbey's furniture.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::model::Stuff::{Crystal, Embers, Glowing, Gold, Iron, Matt, Stone, Water, Wood};
use crate::model::{Solid, around, blend, drum, extrude, join, ring, rod, slab, turned};
use crate::noise::{clouds, noise, ramp, repeat};

/// Dents to add to a stone's distance.
fn chips(p: Vec3) -> f32 {
    1.3 * ramp(0.55, 0.85, noise(vec2(p.x + p.y * 0.6, p.z - p.y) / 4.5, 80))
}

/// A groove every `period` along `x`, to add to a distance.
fn grooves(x: f32, period: f32) -> f32 {
    0.7 * ramp(1.1, 0.0, repeat(x, period).abs())
}

fn column(p: Vec3, top: f32) -> f32 {
    let flutes = 0.7 * (p.xy().to_angle() * 14.0).cos();
    let shaft = drum(p, 13.5 - p.z * 0.012 + flutes, 0.0, top) + grooves(p.z, 34.0);
    slab(p, Vec2::splat(19.0), -2.0, 9.0).min(ring(p, 14.5, 12.0, 3.6)).min(ring(p, 13.0, 18.0, 2.2)).min(shaft)
}

pub(crate) fn pillar(p: Vec3) -> Solid {
    let leaves = 0.8 * (p.xy().to_angle() * 10.0).cos() * ramp(108.0, 116.0, p.z);
    let bell = drum(p, 11.5 + 5.0 * ramp(108.0, 124.0, p.z) + leaves, 106.0, 123.0).min(ring(p, 12.5, 106.0, 2.0));
    let abacus = extrude(around(p, 8.0).x - 17.0, p.z, 122.0, 128.0);
    let stump = drum(p, 11.5, 122.0, 128.0 + 12.0 * clouds(p.xy(), 7.0, 87));
    Solid(column(p, 120.0).min(bell).min(abacus).min(stump * 0.7) + chips(p) * 0.6, Stone)
}

pub(crate) fn broken_pillar(p: Vec3) -> Solid {
    let fracture = p.z - 50.0 + p.x * 0.6 - 16.0 * clouds(p.xy(), 9.0, 81);
    Solid(column(p, 90.0).max(fracture * 0.6) + chips(p), Stone)
}

pub(crate) fn fountain(p: Vec3) -> Solid {
    let side = around(p, 8.0);
    let wall =
        extrude((side.x - 55.0).abs() - 4.5, p.z, 0.0, 20.0).min(extrude((side.x - 55.0).abs() - 7.0, p.z, 17.0, 23.0));
    let step = extrude(side.x - 68.0, p.z, -2.0, 5.0);
    let stem = drum(p, 6.5 + 2.0 * (p.z * 0.22).cos(), 0.0, 74.0).min(p.distance(vec3(0.0, 0.0, 78.0)) - 6.0);
    let bowl = ((p.distance(vec3(0.0, 0.0, 70.0)) - 30.0).max(p.z - 53.0)).min(ring(p, 24.0, 54.0, 2.8));
    let spout = around(turned(p, 0.5), 6.0);
    let jet = (vec2(spout.x - 27.0 - (54.0 - p.z).max(0.0).sqrt() * 1.7, spout.y).length() - 0.9).max(p.z - 55.0);
    join([
        Solid(
            wall.min(step).min(blend(stem, bowl, 4.0))
                + chips(p) * 0.6
                + grooves(side.y + 12.0, 24.0) * ramp(40.0, 45.0, side.x),
            Stone,
        ),
        Solid(extrude(side.x - 52.0, p.z, 0.0, 15.0).min(drum(p, 22.5, 52.0, 54.5)), Water),
        Solid(jet * 0.7, Matt(0xc8f0f8)),
    ])
}

pub(crate) fn brazier(p: Vec3) -> Solid {
    let (leg, spike) = (around(turned(p, 0.78), 4.0), around(p, 12.0));
    let bowl = (p.distance(vec3(0.0, 0.0, 42.0)) - 22.0).max(p.z - 34.0);
    let legs = rod(leg, vec3(10.0, 0.0, 24.0), vec3(18.0, 0.0, 6.0), 2.4);
    join([
        Solid(drum(p, 26.0, -2.0, 6.0) + chips(p), Stone),
        Solid(bowl.min(legs).min(rod(spike, vec3(20.0, 0.0, 34.0), vec3(23.0, 0.0, 43.0), 1.3)), Iron),
        Solid(ring(p, 20.0, 34.0, 2.0), Gold),
        Solid(drum(p, 18.0, 32.0, 35.0 + 3.0 * noise(p.xy() / 3.0, 82)), Embers),
    ])
}

pub(crate) fn sconce(p: Vec3) -> Solid {
    let cage = rod(around(p, 6.0), vec3(2.5, 0.0, 20.0), vec3(6.0, 0.0, 31.0), 1.0).min(ring(p, 5.0, 28.0, 1.1));
    join([
        Solid(drum(p, 1.4 + p.z * 0.06, 2.0, 26.0), Wood),
        Solid(cage.min(ring(p, 2.6, 11.0, 1.5)), Iron),
        Solid(p.distance(vec3(0.0, 0.0, 28.0)) - 4.0, Embers),
    ])
}

pub(crate) fn barrel(p: Vec3) -> Solid {
    let radius = 15.0 - (p.z - 19.0).powi(2) * 0.008;
    let staves = drum(p, radius, 0.0, 38.0) + grooves(p.xy().to_angle() * 14.0, std::f32::consts::TAU);
    let hollow = drum(p, 10.5, 35.0 - grooves(p.x, 6.0), 50.0);
    let hoops = extrude(p.xy().length() - radius - 0.6, ((p.z - 19.0).abs() - 10.0).abs(), -2.0, 1.8);
    join([Solid(staves.max(-hollow), Wood), Solid(hoops, Iron)])
}

pub(crate) fn crate_box(p: Vec3) -> Solid {
    let q = turned(p, 0.25) - vec3(0.0, 0.0, 15.0);
    let cube = |half: f32| slab(q, Vec2::splat(half), -half, half);
    let middle = q.abs().element_sum() - q.abs().max_element() - q.abs().min_element();
    let frame = cube(15.5).max((11.0 - middle).min((q.x - q.z).abs() - 2.8));
    Solid(frame.min(cube(13.5) + grooves(q.x, 6.5)), Wood)
}

pub(crate) fn urn(p: Vec3) -> Solid {
    let body =
        blend(p.distance(vec3(0.0, 0.0, 14.0)) - 11.5, drum(p, 5.0, 0.0, 31.0), 5.0).min(ring(p, 6.0, 31.0, 1.7));
    Solid(body.max(-drum(p, 4.2, 14.0, 40.0)), Matt(if (p.z - 19.0).abs() < 1.6 { 0x3a2a28 } else { 0xb8683c }))
}

pub(crate) fn bench(p: Vec3) -> Solid {
    let p = p * vec3(1.3, -1.0, 1.0);
    let end = vec3(p.x.abs() - 42.0, p.y, p.z);
    let seat = slab(p, vec2(42.0, 10.0), 13.0, 16.0) + grooves(p.y, 7.0);
    let back = slab(p - vec3(0.0, 10.0, 0.0), vec2(42.0, 1.8), 10.0, 32.0) + grooves(p.x, 12.0);
    let ends = slab(end, vec2(2.2, 12.0), 0.0, 27.0 + p.y * 0.6).min(end.distance(vec3(0.0, 10.0, 36.0)) - 3.2);
    Solid(seat.min(back).min(ends) / 1.3, Wood)
}

fn candle(p: Vec3, tall: f32) -> Solid {
    let flame = ((p - vec3(0.0, 0.0, tall + 4.5)) * vec3(1.0, 1.0, 0.4)).length() - 1.5;
    join([Solid(drum(p, 2.3, -1.0, tall), Matt(0xf4e4c0)), Solid(flame, Glowing(0xffd080))])
}

pub(crate) fn candles(p: Vec3) -> Solid {
    let places =
        [(0.0, -3.0, 20.0), (-7.0, 2.0, 12.0), (7.0, 1.0, 15.0), (1.0, 8.0, 7.0), (-15.0, -3.0, 6.0), (15.0, 7.0, 5.0)];
    let wax = Solid(drum(p, 6.0 + 10.0 * noise(p.xy() / 7.0, 83), -2.0, 1.2), Matt(0xd8c8a0));
    join(places.map(|(x, y, tall)| candle(p - vec3(x, y, 0.0), tall)).into_iter().chain([wax]))
}

pub(crate) fn candelabrum(p: Vec3) -> Solid {
    let stem = drum(p, 1.6 + 0.7 * (p.z * 0.5).cos() + 7.0 * ramp(7.0, 0.0, p.z), 0.0, 62.0);
    let arms = (vec2(vec2(p.x, p.z - 57.0).length() - 11.0, p.y).length() - 1.2).max(p.z - 57.0);
    let side = vec3(p.x.abs() - 11.0, p.y, p.z - 57.0);
    let brass = Solid((stem * 0.7).min(arms).min(drum(side, 3.8, -1.5, 0.5)), Gold);
    join([brass, candle(side, 9.0), candle(p - Vec3::Z * 62.0, 11.0)])
}

pub(crate) fn tomb(p: Vec3) -> Solid {
    let chest = slab(p, vec2(40.0, 18.0), 0.0, 24.0).max(-slab(
        vec3(repeat(p.x, 19.0), p.y - 19.0, p.z),
        vec2(6.0, 3.0),
        8.0,
        19.0,
    ));
    let trim = slab(p, vec2(44.0, 22.0), -2.0, 5.0).min(slab(p, vec2(43.0, 21.0), 23.0, 28.0));
    let body = rod(vec3(p.x, p.y.abs(), p.z), vec3(-16.0, 4.0, 28.0), vec3(30.0, 2.0, 26.0), 6.5);
    let effigy = body.min(p.distance(vec3(-28.0, 0.0, 31.0)) - 6.0);
    let sword = rod(p, vec3(-14.0, 0.0, 35.5), vec3(26.0, 0.0, 33.0), 1.3).min(rod(
        p,
        vec3(-6.0, -6.0, 35.0),
        vec3(-6.0, 6.0, 35.0),
        1.2,
    ));
    join([Solid(chest.min(trim).min(effigy) + chips(p) * 0.6, Stone), Solid(sword, Gold)])
}

pub(crate) fn crystals(p: Vec3) -> Solid {
    let spikes = [(0.05, -0.1, 62.0), (-0.55, 0.1, 42.0), (0.6, 0.0, 46.0), (0.2, 0.7, 28.0), (-0.9, 0.7, 24.0)];
    let spike = |(x, y, length): (f32, f32, f32)| {
        let q = glam::Quat::from_rotation_arc(vec3(x, y, 1.0).normalize(), Vec3::Z) * p;
        let side = around(turned(q, 0.3), 6.0).x;
        Solid((side - length * 0.115).max((side * 1.5 + q.z - length) * 0.55), Crystal)
    };
    let rock = Solid(p.distance(vec3(0.0, 0.0, -14.0)) - 23.0 + chips(p) * 2.0, Matt(0x585c68));
    join(spikes.map(spike).into_iter().chain([rock]))
}

/// A rock that floats above its origin.
pub(crate) fn rune_stone(p: Vec3) -> Solid {
    let side = around(turned(p, 0.5), 5.0).x;
    let rock = (side - 8.5).max((side + (p.z - 32.0).abs() * 0.7 - 17.0) * 0.8) + chips(p);
    Solid(rock, if (p.z - 32.0).abs() < 1.2 { Glowing(0x40c8e0) } else { Stone })
}

/// The stand of the turning lamp.
pub(crate) fn lamp(p: Vec3) -> Solid {
    let ribs = (vec2(vec2(around(p, 6.0).x, p.z - 40.0).length() - 12.0, around(p, 6.0).y).length()) - 1.0;
    join([
        Solid(
            drum(p, 7.0 + 9.0 * ramp(12.0, 2.0, p.z) + 5.0 * ramp(18.0, 27.0, p.z), -2.0, 27.0) * 0.7 + chips(p) * 0.4,
            Stone,
        ),
        Solid(ribs.min(ring(p, 12.0, 40.0, 1.0)), Gold),
        Solid(p.distance(vec3(0.0, 0.0, 40.0)) - 9.0, Glowing(0xfff0d8)),
    ])
}

pub(crate) fn trunk(p: Vec3) -> Solid {
    let bark = 1.2 * noise(vec2(p.xy().to_angle() * 4.0, p.z / 14.0), 84);
    let stem = rod(p, Vec3::ZERO, vec3(6.0, 0.0, 80.0), 9.0);
    let roots = rod(around(p, 5.0), vec3(4.0, 0.0, 8.0), vec3(24.0, 0.0, -3.0), 3.5);
    let boughs = rod(around(p - Vec3::X * 5.0, 4.0), vec3(0.0, 0.0, 62.0), vec3(46.0, 0.0, 130.0), 4.5);
    Solid(blend(blend(stem, roots, 8.0), boughs, 6.0) + bark, Matt(0x6a5444))
}

/// A door that is hinged at the origin and points `angle` from east towards south.
pub(crate) fn door(p: Vec3, angle: f32) -> Solid {
    // The camera shortens what points south, but the door must fill its doorway.
    let q = turned(p * vec3(1.0, std::f32::consts::FRAC_1_SQRT_2, 1.0), angle) - Vec3::X * 44.0;
    let planks = slab(q, vec2(44.0, 3.5), 1.0, 70.0 - q.x * q.x * 0.005) + grooves(q.x, 11.0);
    let strap = vec3(q.x, q.y.abs(), (q.z - 33.0).abs() - 18.0);
    let studs = vec3(repeat(q.x + 5.5, 11.0), strap.y - 4.2, strap.z).length().max(q.x.abs() - 42.0) - 1.5;
    let handle = ring(vec3(q.x - 32.0, q.z - 33.0, strap.y), 4.0, 4.5, 1.0);
    join([Solid(planks, Wood), Solid(slab(strap, vec2(44.4, 4.3), -2.8, 2.8).min(studs), Iron), Solid(handle, Gold)])
}
