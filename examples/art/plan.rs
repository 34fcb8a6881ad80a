//! The abbey's walls and furniture, read from its scene file so that the paint fits them.

use glam::{Vec2, vec2};
use serde::Deserialize;

use crate::noise::box_distance;

const WALLS: u8 = 0;
const FURNITURE: u8 = 1;
const WALL_ENDS: u8 = 4;
const WALL_FACES: u8 = 7;
const SILLS: u8 = 9;

#[derive(Deserialize)]
pub(crate) struct Plan {
    occluder: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    layer: u8,
    rect: Option<[f32; 4]>,
    circle: Option<[f32; 3]>,
    transmit: Option<[f32; 3]>,
}

/// A rectangle with rounded corners.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub center: Vec2,
    pub half: Vec2,
    rounding: f32,
    /// Its colour, if it is glass.
    pub transmit: Option<[f32; 3]>,
}

impl Footprint {
    pub(crate) fn distance(&self, p: Vec2) -> f32 {
        box_distance(p - self.center, self.half - self.rounding) - self.rounding
    }
}

impl Plan {
    pub(crate) fn wall_tops(&self) -> Vec<Footprint> {
        self.on(&[WALLS, SILLS])
    }

    pub(crate) fn wall_faces(&self) -> Vec<Footprint> {
        self.on(&[WALL_FACES, WALL_ENDS])
    }

    pub(crate) fn furniture(&self) -> Vec<Footprint> {
        self.on(&[FURNITURE])
    }

    fn on(&self, layers: &[u8]) -> Vec<Footprint> {
        let footprint = |entry: &Entry| {
            let rect = entry.rect.map(|[x, y, w, h]| (vec2(x + w / 2.0, y + h / 2.0), vec2(w, h) / 2.0, 0.0));
            let (center, half, rounding) = rect.or(entry.circle.map(|[x, y, r]| (vec2(x, y), Vec2::splat(r), r)))?;
            Some(Footprint { center, half, rounding, transmit: entry.transmit })
        };
        self.occluder.iter().filter(|entry| layers.contains(&entry.layer)).filter_map(footprint).collect()
    }
}

/// The distance to the nearest of `footprints`, negative inside.
pub(crate) fn distance(footprints: &[Footprint], p: Vec2) -> f32 {
    footprints.iter().map(|footprint| footprint.distance(p)).fold(f32::MAX, f32::min)
}
