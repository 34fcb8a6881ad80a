//! The triangles that a light is drawn in. They cover each pixel at most once.

use std::ops::Range;

use glam::Vec2;

use super::tile_mask::TileMask;
use crate::geometry::{Bounds, nearest_on_segment};
use crate::gpu::FanVertex;

/// Two points that are closer than this many texels to one ray are on it.
const RAY_TOLERANCE: f32 = 0.05;
/// How many texels a [simplified](FanOutline::simplify) outline may deviate.
const SIMPLIFICATION_TOLERANCE: f32 = 0.5;

/// The meshes of a frame's lights.
#[derive(Debug, Default)]
pub(crate) struct LightMesh {
    pub vertices: Vec<FanVertex>,
    pub indices: Vec<u32>,
}

impl LightMesh {
    pub(super) fn index_count(&self) -> u32 {
        self.indices.len() as u32
    }

    fn push_vertex(&mut self, position: Vec2, light: u32) -> u32 {
        self.vertices.push(FanVertex { position, light });
        self.vertices.len() as u32 - 1
    }

    pub(super) fn push_rectangle(&mut self, area: Bounds, light: u32) {
        if !area.is_empty() {
            let [a, b, c, d] = area.corners().map(|corner| self.push_vertex(corner, light));
            self.indices.extend([a, b, c, a, c, d]);
        }
    }

    /// Covers the part of `tiles` that lies in `area`. Each row must be one span.
    pub(super) fn push_tiles(&mut self, tiles: TileMask, tile_side: f32, area: Bounds, light: u32) {
        let mut rows: Range<usize> = tiles.first_row..tiles.first_row;
        for equal_rows in tiles.rows.chunk_by(|a, b| a == b) {
            rows = rows.end..rows.end + equal_rows.len();
            let min = Vec2::new(equal_rows[0].trailing_zeros() as f32, rows.start as f32);
            let max = Vec2::new((u64::BITS - equal_rows[0].leading_zeros()) as f32, rows.end as f32);
            self.push_rectangle(Bounds { min: min * tile_side, max: max * tile_side }.intersection(area), light);
        }
    }
}

/// A polygon that is star-shaped about the origin, kept as the sides that do not run along a ray.
#[derive(Debug, Default)]
pub(super) struct FanOutline {
    /// In order of increasing angle.
    pub sides: Vec<[Vec2; 2]>,
}

impl FanOutline {
    /// Takes a polygon's corners, less those that make no difference within `reach`.
    pub(super) fn set_corners(&mut self, corners: impl Iterator<Item = Vec2> + Clone, reach: f32) {
        let sides = corners.clone().zip(corners.cycle().skip(1)).map(<[Vec2; 2]>::from);
        self.sides.clear();
        self.sides.extend(sides.filter(|&[a, b]| a.perp_dot(b) > 0.0 && !is_on_one_ray(a, b)));
        let is_beyond = |[a, b]: [Vec2; 2]| nearest_on_segment(Vec2::ZERO, a, b).length_squared() > reach * reach;
        self.sides.dedup_by(|next, kept| {
            let joined = [kept[0], next[1]];
            let can_join =
                is_beyond(*kept) && is_beyond(*next) && joined[0].perp_dot(joined[1]) > 0.0 && is_beyond(joined);
            if can_join {
                *kept = joined;
            }
            can_join
        });
    }

    /// Leaves out corners that move the outline by less than a texel can show.
    pub(super) fn simplify(&mut self) {
        let mut deviation = 0.0;
        self.sides.dedup_by(|&mut [from, to], [start, end]| {
            let across = to - *start;
            let off = |corner: Vec2| across.perp_dot(corner - *start).abs();
            let further = deviation + off(*end).max(off(from)) / across.length();
            let can_join = further < SIMPLIFICATION_TOLERANCE && start.perp_dot(to) > 0.0;
            (deviation, *end) = if can_join { (further, to) } else { (0.0, *end) };
            can_join
        });
    }

    /// Fills from `apex` out to the sides that `is_drawn` accepts.
    ///
    /// Where two sides meet on a ray at different depths, both use the nearer corner, so that they
    /// share a whole edge and leave no crack.
    pub(super) fn triangulate(
        &self,
        apex: Vec2,
        light: u32,
        is_drawn: impl Fn([Vec2; 2]) -> bool,
        mesh: &mut LightMesh,
    ) {
        let (sides, center) = (&self.sides, mesh.push_vertex(apex, light));
        let choose_corner = |own: Vec2, other: Vec2, wins_ties: bool| {
            let (own_depth, other_depth) = (own.length_squared(), other.length_squared());
            let is_nearer = other_depth < own_depth || (wins_ties && other_depth == own_depth);
            if is_nearer && is_adjacent(own, other) { other } else { own }
        };
        let mut previous: Option<(Vec2, u32)> = None;
        for (index, &[a, b]) in sides.iter().enumerate().filter(|&(_, &side)| is_drawn(side)) {
            let (before, after) =
                (sides[(index + sides.len() - 1) % sides.len()][1], sides[(index + 1) % sides.len()][0]);
            let corners = [choose_corner(a, before, true), choose_corner(b, after, false)];
            let shared = previous.filter(|&(corner, _)| corner == corners[0]);
            let mut left = shared.map_or_else(|| mesh.push_vertex(apex + corners[0], light), |(_, vertex)| vertex);
            let right = mesh.push_vertex(apex + corners[1], light);
            previous = Some((corners[1], right));
            mesh.indices.extend([center, left, right]);
            for (far, near) in [a, b].into_iter().zip(corners) {
                if far.distance(near) > 2.0 * RAY_TOLERANCE {
                    let far = mesh.push_vertex(apex + far, light);
                    mesh.indices.extend([left, far, right]);
                    left = far;
                }
            }
        }
    }
}

/// Whether only sides along a ray were dropped between two corners. A fan with an open angle has a wide gap.
fn is_adjacent(a: Vec2, b: Vec2) -> bool {
    a.dot(b) >= 0.0 && a.perp_dot(b).powi(2) <= a.length_squared().max(b.length_squared())
}

fn is_on_one_ray(a: Vec2, b: Vec2) -> bool {
    a.dot(b) >= 0.0 && a.perp_dot(b).powi(2) <= RAY_TOLERANCE.powi(2) * a.length_squared().max(b.length_squared())
}
