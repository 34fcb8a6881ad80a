//! The whole abbey as one opaque picture, so that each pixel of it is drawn once.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2};

use crate::floors::{self, SANDSTONE, grow_moss, lawn_depth};
use crate::noise::{clouds, cover, ramp};
use crate::plan::{Footprint, Plan, distance};
use crate::plants::{self, AUTUMN, in_disc};
use crate::sheet::{Sheet, Texel, gradient};
use crate::walls;

const SIZE: Vec2 = vec2(2048.0, 736.0);
/// Where the chapel and the crypt begin.
const CHAPEL: f32 = 484.0;
const CRYPT: f32 = 1310.0;

pub(crate) fn paint(plan: &Plan) -> Sheet {
    let (tops, faces, furniture) = (plan.wall_tops(), plan.wall_faces(), plan.furniture());
    let walls = [tops.as_slice(), &faces].concat();
    let mut sheet = Sheet::painted(SIZE.x as i32, SIZE.y as i32, |p| floor(p, distance(&walls, p)));
    let mut rng = Rng::with_seed(1);
    plant_lawn(&mut sheet, &mut rng);
    scatter(&mut sheet, &mut rng, &[walls.as_slice(), &furniture].concat());
    sheet.stamp(Vec2::ZERO, SIZE, |p, texel| {
        let contact = |footprints, width: f32| 0.3 + 0.7 * ramp(-width * 0.6, width, distance(footprints, p));
        *texel = texel.shaded(contact(&walls, 30.0) * contact(&walls, 5.0) * contact(&furniture, 26.0).powf(1.6));
        if let Some(wall) = faces.iter().find(|wall| wall.distance(p) < 0.0) {
            *texel = walls::face(p, wall);
        }
        if let Some(wall) = tops.iter().find(|wall| wall.distance(p) < 0.0) {
            let masonry = || walls::top(p, -distance(&tops, p));
            *texel = wall.transmit.map_or_else(masonry, |color| walls::pane_top(p, wall, color.into()));
        }
    });
    for _ in 0..90 {
        let top = vec2(rng.f32() * (CHAPEL - 20.0), 20.0);
        let length = 170.0 * ramp(0.35, 0.75, clouds(top, 70.0, 61)) * rng.f32() + 14.0;
        plants::ivy(&mut sheet, &mut rng, top, length);
    }
    // Highlights cost time, so only the wet crypt is drawn with them.
    sheet.stamp(Vec2::ZERO, SIZE.with_x(CRYPT), |_, texel| texel.specular = Vec3::ZERO);
    sheet.weathered()
}

fn floor(p: Vec2, from_walls: f32) -> Texel {
    let mut texel = match p.x {
        ..CHAPEL => floors::courtyard(p),
        ..CRYPT => floors::chapel(p),
        _ => floors::crypt(p),
    };
    grow_moss(&mut texel, p, 0.55 * ramp(70.0, 0.0, from_walls));
    texel.shaded((0.7 + 0.6 * clouds(p, 150.0, 60)) * (0.5 + 0.5 * ramp(SIZE.y, SIZE.y - 170.0, p.y)))
}

fn plant_lawn(sheet: &mut Sheet, rng: &mut Rng) {
    // From the back to the front, so that nearer blades cover those behind.
    for y in 190..SIZE.y as u32 {
        for _ in 0..26 {
            let root = vec2(rng.f32() * (CHAPEL - 14.0), y as f32);
            if lawn_depth(root) > 0.0 || rng.f32() < 0.006 {
                plants::tuft(sheet, rng, root);
            }
            if lawn_depth(root) > 6.0 && rng.f32() < 0.1 * ramp(0.56, 0.7, clouds(root, 40.0, 62)) {
                plants::flower(sheet, rng, root - vec2(0.0, 12.0));
            }
        }
    }
}

/// Leaves under the tree and blown in at the door, and rubble along `obstacles`.
fn scatter(sheet: &mut Sheet, rng: &mut Rng, obstacles: &[Footprint]) {
    for (center, reach, count) in [(vec2(120.0, 320.0), 230.0, 400), (vec2(500.0, 470.0), 190.0, 90)] {
        for _ in 0..count {
            let place = center + in_disc(rng) * rng.f32().sqrt() * vec2(reach, reach * 0.6);
            let axis = in_disc(rng).normalize() * (2.6 + rng.f32() * 1.6);
            plants::leaf(sheet, place, axis, gradient(AUTUMN, rng.f32()), in_disc(rng) * 0.5);
        }
    }
    for _ in 0..9000 {
        let place = vec2(CHAPEL + rng.f32() * (SIZE.x - CHAPEL), rng.f32() * SIZE.y);
        if !floors::is_carpeted(place)
            && distance(obstacles, place) < 70.0 * rng.f32() * ramp(0.4, 0.7, clouds(place, 60.0, 63))
        {
            let (size, color) = (1.2 + rng.f32().powi(3) * 4.5, gradient(SANDSTONE, rng.f32()) * 0.65);
            let facets = [in_disc(rng), in_disc(rng), in_disc(rng)].map(Vec2::normalize);
            sheet.stamp(place, Vec2::splat(size * 2.0), |p, texel| {
                let outside = facets.iter().map(|facet| facet.dot(p).abs()).fold(p.length() * 0.8, f32::max) - size;
                texel.lay(Texel::new(color, 2.5 + (-outside).min(2.0) * 1.2, 0.08), cover(outside));
            });
        }
    }
}
