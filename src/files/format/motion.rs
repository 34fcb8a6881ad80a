//! The keys that move a light, an occluder or a sprite.

use super::{Point, points};
use crate::scene::{self, Motion};

tables! {
    struct Orbit {
        /// The circle's radius.
        radius: f32,
        /// Seconds per turn. Negative turns the other way.
        period: f32,
        /// The share of a turn that is done at time 0. Default: 0.
        phase: Option<f32>,
    }

    struct Path {
        /// Offsets from the position. The last leads back to the first.
        points: Vec<Point>,
        /// Seconds per round. Negative goes the other way.
        period: f32,
        /// The share of a round that is done at time 0. Default: 0.
        phase: Option<f32>,
    }
}

pub(crate) fn motion(orbit: &Option<Orbit>, path: &Option<Path>, spin: Option<f32>) -> Motion {
    Motion {
        orbit: orbit.as_ref().map(|orbit| scene::Orbit {
            radius: orbit.radius,
            period: orbit.period,
            phase: orbit.phase.unwrap_or_default(),
        }),
        path: path.as_ref().map(|path| scene::Path {
            points: points(&path.points),
            period: path.period,
            phase: path.phase.unwrap_or_default(),
        }),
        spin: spin.unwrap_or_default(),
    }
}
