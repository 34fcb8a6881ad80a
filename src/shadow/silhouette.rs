//! Projects outlines as the emitter sees them, four points at a time, and finds the edges that cast.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use glam::{Vec2, Vec4};

use super::projection::LightProjection;

/// Bounds the error of [`approximate_angle`] and the rounding of directions, in radians.
pub(super) const ANGLE_TOLERANCE: f32 = 3e-5;
/// Bounds the overlap that the shader gives neighbouring blockers, in texels.
const LATERAL_TOLERANCE: f32 = 0.02;

/// The points of the outlines near one emitter. Edge `i` runs from point `i` to point `i + 1`.
///
/// An edge *faces away* from a point `l` if `perp_dot(a - l, b - l) > 0`. It casts if it faces away
/// from some of the emitter, so the top of a solid is lit.
#[derive(Debug, Default)]
pub(super) struct Silhouette {
    x: Vec<f32>,
    y: Vec<f32>,
    /// For each point. Under a sun, an angle is a distance across the rays.
    pub depths: Vec<f32>,
    pub angles: Vec<f32>,
    /// For each point, half the angle of the directions in which it lies between a texel and the emitter.
    pub penumbras: Vec<f32>,
    /// For each edge, its least depth.
    pub near_depths: Vec<f32>,
    /// For each edge, above 0 if it faces away from the emitter's centre, and how much that varies over the emitter.
    pub facings: Vec<f32>,
    facing_ranges: Vec<f32>,
}

impl Silhouette {
    pub(super) fn clear(&mut self) {
        self.x.clear();
        self.y.clear();
    }

    /// Appends a chain of points, and returns the indices of its edges.
    #[inline]
    pub(super) fn push_chain(&mut self, points: impl Iterator<Item = Vec2> + Clone) -> Range<usize> {
        let start = self.x.len();
        self.x.extend(points.clone().map(|point| point.x));
        self.y.extend(points.map(|point| point.y));
        start..self.x.len() - 1
    }

    #[inline]
    pub(super) fn point(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index], self.y[index])
    }

    /// Computes the values of all points and edges.
    pub(super) fn project(&mut self, light: &LightProjection) {
        let count = self.x.len().next_multiple_of(4);
        self.x.resize(count + 1, 0.0);
        self.y.resize(count + 1, 0.0);
        let Self { x, y, depths, angles, penumbras, near_depths, facings, facing_ranges } = self;
        let mut outputs = [depths, angles, penumbras, near_depths, facings, facing_ranges];
        outputs.iter_mut().for_each(|output| output.resize(output.len().max(count), 0.0));
        for index in (0..count).step_by(4) {
            let [ax, ay, bx, by] = [&x[index..], &y[index..], &x[index + 1..], &y[index + 1..]].map(Vec4::from_slice);
            let [depth, angle, penumbra] = project_discs(light, ax, ay, Vec4::ZERO);
            let [near_depth, facing, facing_range] = project_edges(light, [ax, ay], [bx, by], depth);
            for (output, values) in outputs.iter_mut().zip([depth, angle, penumbra, near_depth, facing, facing_range]) {
                values.write_to_slice(&mut output[index..]);
            }
        }
    }

    /// Whether an edge faces away from some of the emitter.
    #[inline]
    pub(super) fn is_casting(&self, edge: usize) -> bool {
        self.facings[edge] > -self.facing_ranges[edge]
    }

    /// Whether an edge faces some of the emitter.
    #[inline]
    pub(super) fn is_grazed(&self, edge: usize) -> bool {
        self.facings[edge] < self.facing_ranges[edge]
    }

    /// The edges of a chain in order. A ring starts where no run of casting edges is divided.
    #[inline]
    pub(super) fn order_edges(&self, edges: Range<usize>) -> impl Iterator<Item = usize> + Clone + use<> {
        let is_ring = self.point(edges.start) == self.point(edges.end);
        let first = edges.clone().find(|&edge| !is_ring || !self.is_casting(edge)).unwrap_or(edges.start);
        let count = edges.len();
        (first..first + count).map(move |edge| if edge < edges.end { edge } else { edge - count })
    }
}

/// The least depths, the facings and the ranges of facing of four edges, given by x and y and the depths of their starts.
#[inline(always)]
pub(super) fn project_edges(
    light: &LightProjection,
    [ax, ay]: [Vec4; 2],
    [bx, by]: [Vec4; 2],
    depth: Vec4,
) -> [Vec4; 3] {
    let (along_x, along_y) = (bx - ax, by - ay);
    if let Some(travel) = light.travel {
        let depth_change = along_x * travel.x + along_y * travel.y;
        let facing = along_y * travel.x - along_x * travel.y;
        return [depth + depth_change.min(Vec4::ZERO), facing, depth_change.abs() * light.width];
    }
    let length = (along_x * along_x + along_y * along_y).max(Vec4::splat(1e-30)).sqrt();
    let inverse_length = length.recip();
    let facing = (ax * along_y - ay * along_x) * inverse_length;
    let start = (ax * along_x + ay * along_y) * inverse_length;
    let nearest = start.max((start + length).min(Vec4::ZERO));
    // An edge that passes through a hard light, to within rounding, casts to neither side.
    let is_through = nearest.cmpeq(Vec4::ZERO) & facing.abs().cmplt(depth * 2e-7);
    let facing = Vec4::select(is_through, Vec4::ZERO, facing);
    [(facing * facing + nearest * nearest).sqrt(), facing, Vec4::splat(light.width)]
}

/// The depths, the angles and the half-angles of the penumbras of four discs.
#[inline(always)]
pub(super) fn project_discs(light: &LightProjection, x: Vec4, y: Vec4, radius: Vec4) -> [Vec4; 3] {
    if let Some(travel) = light.travel {
        let depth = x * travel.x + y * travel.y;
        let spread = (light.max_depth - depth + radius).max(Vec4::ZERO) * light.width;
        return [depth, y * travel.x - x * travel.y, spread + radius + (light.edge_blur + LATERAL_TOLERANCE)];
    }
    let depth = (x * x + y * y).sqrt();
    // The rays to the farthest texel are the widest, and narrow from the emitter's width to 0.
    let narrowing = (1.0 - (depth - radius - light.width) * light.max_depth.recip()).min(Vec4::ONE);
    let half_width = (narrowing * light.width).max(Vec4::splat(light.edge_blur)) + radius;
    let sine = (half_width / depth).min(Vec4::ONE);
    // An upper bound on the arcsine.
    let penumbra = sine + (FRAC_PI_2 - 1.0) * sine * sine * sine;
    [depth, approximate_angle(x, y), penumbra + (ANGLE_TOLERANCE + LATERAL_TOLERANCE * light.max_depth.recip())]
}

/// `atan2(y, x)`, by a minimax polynomial over one octant.
#[inline(always)]
pub(super) fn approximate_angle(x: Vec4, y: Vec4) -> Vec4 {
    let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(Vec4::splat(1e-30));
    let square = ratio * ratio;
    let coefficients = [-0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
    let angle = ratio * coefficients.into_iter().fold(Vec4::splat(0.020_835_1), |sum, next| sum * square + next);
    let angle = Vec4::select(y.abs().cmpgt(x.abs()), FRAC_PI_2 - angle, angle);
    Vec4::select(x.cmplt(Vec4::ZERO), PI - angle, angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_approximate_angle_is_within_half_its_tolerance() {
        for angle in (-31_415..31_415).map(|step| step as f32 * 1e-4) {
            let actual = approximate_angle(Vec4::splat(angle.cos() * 7.0), Vec4::splat(angle.sin() * 7.0)).x;
            assert!((actual - angle).abs() < ANGLE_TOLERANCE / 2.0, "{actual}, expected {angle}");
        }
    }
}
