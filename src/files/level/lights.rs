//! Lights from objects and entities.

use glam::{Vec2, Vec4};

use super::build::{Build, Cost};
use super::marks::{self, Key, Marks};
use crate::files::FileError;
use crate::geometry::{Bounds, nearest_on_segment};
use crate::scene::{Among, Cone, Flicker, Light, Scene, limits};

/// The radius of a light that states none, in cells.
const DEFAULT_RADIUS: f32 = 6.0;
/// An intensity above this is a percentage.
const LARGEST_FACTOR: f32 = 10.0;

/// Where a light's object stands.
pub(super) struct Stand {
    pub position: Vec2,
    /// The size of the shape that was drawn for it, if any.
    pub size: Vec2,
    /// Degrees from +x towards +y.
    pub rotation: f32,
}

impl Build<'_, '_> {
    pub(super) fn add_light(&mut self, marks: &Marks, stand: Stand) -> Result<(), FileError> {
        self.spend(Cost::Lights, 1)?;
        let light = light(marks, stand, self.cell, |name, text| {
            self.notes.insert(format!("a light's `{name}` of {text:?} is the game's own, and is left out"));
        });
        self.lights.extend(Some(light).filter(|light| light.radius != 0.0 && marks.flag(Key::On) != Some(false)));
        Ok(())
    }
}

/// A game may give a property the same name and another type; `skip` is told of those.
fn light(marks: &Marks, stand: Stand, cell: f32, mut skip: impl FnMut(&str, &str)) -> Light {
    let color = marks.get(Key::Color).and_then(|text| marks::color(text).inspect_err(|_| skip("color", text)).ok());
    let mut number = |key: Key, name: &str| {
        marks.get(key).and_then(|text| text.parse::<f32>().inspect_err(|_| skip(name, text)).ok())
    };
    let drawn_radius = Some(stand.size.abs().max_element() / 2.0).filter(|&radius| radius >= cell);
    let radius = number(Key::Radius, "radius").or(drawn_radius).unwrap_or(cell * DEFAULT_RADIUS);
    let intensity = number(Key::Intensity, "intensity").unwrap_or(1.0);
    let flicker = match marks.flag(Key::Flicker) {
        Some(flickers) => flickers.then_some(Flicker::default().amount),
        None => number(Key::Flicker, "flicker").map(|amount| amount.min(1.0)),
    };
    let cone = number(Key::ConeAngle, "cone")
        .filter(|&angle| angle != 0.0)
        .map(|angle| Cone::new(number(Key::Direction, "direction").unwrap_or(stand.rotation), angle));
    Light {
        color: color.unwrap_or(Vec4::ONE).truncate(),
        intensity: if intensity > LARGEST_FACTOR { intensity / 100.0 } else { intensity },
        source_radius: number(Key::SourceRadius, "source_radius").unwrap_or(0.0),
        flicker: flicker.map(|amount| Flicker { amount, ..Flicker::default() }),
        cone,
        ..Light::point(stand.position, radius)
    }
}

/// Moves a light that is in or on a wall to an open place near it, since it would light nothing
/// from there. Returns whether it moved.
pub(super) fn step_out_of_walls(scene: &Scene, light: &mut Light, level: Bounds, cell: f32) -> bool {
    /// Places that are tried at each distance.
    const TRIES: usize = 64;
    let start = light.position;
    if !start.is_finite() || is_open(scene, start) {
        return false;
    }
    let furthest = light.radius.max(2.0 * cell).min(limits::COORDINATE);
    // A room is better than the void behind its wall. Of two sides that are as good, the lower is
    // the face that a level's art shows.
    let cost = |place: Vec2| {
        let detour = if !level.contains(place) {
            furthest
        } else if has_art(scene, place) {
            0.0
        } else {
            cell / 2.0
        };
        place.distance(start) + detour - (place.y - start.y) * 0.01
    };
    let mut reach = 4.0;
    loop {
        let open =
            places_beside_walls(scene, start, reach).into_iter().take(TRIES).filter(|&place| is_open(scene, place));
        let best = open.map(|place| (cost(place), place)).min_by(|a, b| a.0.total_cmp(&b.0));
        if reach >= furthest || best.is_some_and(|(cost, _)| cost <= reach) {
            light.position = best.map_or(start, |(_, place)| place);
            return best.is_some();
        }
        reach *= 2.0;
    }
}

/// For each edge within `reach`, the place just outside it that is nearest to `start`. The nearest come first.
fn places_beside_walls(scene: &Scene, start: Vec2, reach: f32) -> Vec<Vec2> {
    /// How far outside the wall, in pixels.
    const CLEARANCE: f32 = 1.0;
    let mut places = Vec::new();
    scene.outlines_in(Bounds::around(start, reach), |_, chain| {
        for edge in chain.windows(2) {
            let along = (edge[1] - edge[0]).normalize_or_zero() * CLEARANCE;
            // Kept off the ends, where it could land on the next wall of a corner.
            let nearest = nearest_on_segment(start, edge[0] + along, edge[1] - along);
            places.extend(Some(nearest - along.perp()).filter(|place| place.distance(start) <= reach));
        }
    });
    places.sort_by(|a, b| a.distance_squared(start).total_cmp(&b.distance_squared(start)));
    places
}

fn has_art(scene: &Scene, point: Vec2) -> bool {
    let mut found = false;
    scene.sprites.query(Bounds::around(point, 0.0), Among::All, |_, placed| found |= placed.sprite.material.is_some());
    found
}

/// Whether `point` and its close surroundings are outside every opaque occluder.
fn is_open(scene: &Scene, point: Vec2) -> bool {
    let around = Bounds::around(point, 0.25);
    let mut open = true;
    scene.casters.query(around, Among::All, |_, caster| {
        let touches = || around.corners().into_iter().chain([point]).any(|probe| caster.body.contains(probe));
        open = open && (caster.occluder.is_glass() || !touches());
    });
    open
}
