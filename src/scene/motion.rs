//! Animation that is a pure function of the scene's time.

use glam::Vec2;

use crate::geometry::direction;

/// How something moves with the scene's time. The default stands still.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    /// A circle round its position.
    pub orbit: Option<Orbit>,
    /// A closed round of offsets from its position.
    pub path: Option<Path>,
    /// Degrees per second.
    pub spin: f32,
}

/// Circular motion: adds `radius * (cos a, sin a)` with `a = 2π (t / period + phase)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// In world units.
    pub radius: f32,
    /// Seconds per turn. Negative turns the other way.
    pub period: f32,
    /// The share of a turn that is done at time 0.
    pub phase: f32,
}

/// Motion at a steady speed through some offsets and back to the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Offsets from the position, in world units.
    pub points: Vec<Vec2>,
    /// Seconds per round. Negative goes the other way.
    pub period: f32,
    /// The share of a round that is done at time 0.
    pub phase: f32,
}

/// A flame's unsteady brightness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flicker {
    /// The deepest dip, as a share of the intensity, 0 to 1.
    pub amount: f32,
    /// Dips per second, roughly.
    pub speed: f32,
}

impl Default for Flicker {
    fn default() -> Self {
        Self { amount: 0.3, speed: 8.0 }
    }
}

impl Motion {
    /// Whether time changes nothing.
    pub fn is_still(&self) -> bool {
        self.spin == 0.0 && self.path.is_none() && self.orbit.is_none_or(|orbit| orbit.radius == 0.0)
    }

    /// What is added to the position at `time` seconds.
    pub fn offset(&self, time: f64) -> Vec2 {
        let orbit = self.orbit.map(|orbit| orbit.radius * direction(360.0 * progress(time, orbit.period, orbit.phase)));
        orbit.unwrap_or_default() + self.path.as_ref().map_or(Vec2::ZERO, |path| path.offset(time))
    }

    /// The degrees that are added to the rotation at `time` seconds.
    pub fn turn(&self, time: f64) -> f32 {
        360.0 * fraction(f64::from(self.spin) * time / 360.0)
    }
}

impl Path {
    fn offset(&self, time: f64) -> Vec2 {
        let legs = || self.points.iter().zip(self.points.iter().cycle().skip(1));
        let mut left = progress(time, self.period, self.phase) * legs().map(|(a, b)| a.distance(*b)).sum::<f32>();
        for (from, to) in legs() {
            let length = from.distance(*to);
            if left < length {
                return from.lerp(*to, left / length);
            }
            left -= length;
        }
        self.points.first().copied().unwrap_or_default()
    }
}

impl Flicker {
    /// The factor on the intensity at `time`. Lights with different seeds flicker out of step.
    pub(crate) fn factor(self, time: f64, seed: u32) -> f32 {
        let beat = time * f64::from(self.speed);
        1.0 - self.amount * (0.65 * noise(beat, seed) + 0.35 * noise(beat * 2.7, !seed))
    }
}

fn progress(time: f64, period: f32, phase: f32) -> f32 {
    fraction(time / f64::from(period) + f64::from(phase))
}

fn fraction(turns: f64) -> f32 {
    (turns - turns.floor()) as f32
}

/// Smooth value noise in 0..1.
fn noise(at: f64, seed: u32) -> f32 {
    let knot = |step: i64| {
        let mixed = (step as u32 ^ seed.rotate_left(13)).wrapping_mul(0x9E37_79B1).wrapping_add(seed);
        ((mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA6B) >> 8) as f32 / (1 << 24) as f32
    };
    let (step, t) = (at.floor() as i64, fraction(at));
    knot(step) + (knot(step.wrapping_add(1)) - knot(step)) * t * t * (3.0 - 2.0 * t)
}
