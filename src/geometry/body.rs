//! An occluder's edges where they stand in the world.

use std::{ops::Range, sync::Arc};

use glam::{Affine2, UVec2, Vec2};
use smallvec::SmallVec;

use super::outline::{Outline, winding};
use super::tiles::TileOutline;
use super::{Bounds, Shape};

/// Long chains are cut into runs of this many edges, so that a light visits only those near it.
const RUN_EDGES: usize = 64;

/// Which of a body's edges stop light.
///
/// An edge from `a` to `b` *faces away* from a point `l` if `perp_dot(a - l, b - l) > 0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sides {
    /// A convex solid. Edges that face away from a light cast, so its inside is lit.
    Convex,
    /// Any other polygon. The same edges cast, but not onto the solid itself.
    Concave,
    /// A tile grid. The same edges cast, onto its other walls as well.
    Tiles,
    /// A line that casts whichever way it faces.
    Both,
    /// A line that casts only where it faces away.
    One,
}

impl Sides {
    pub(crate) fn is_solid(self) -> bool {
        matches!(self, Self::Convex | Self::Concave | Self::Tiles)
    }
}

#[derive(Clone, Debug)]
struct Run {
    points: Range<u32>,
    bounds: Bounds,
}

/// The cleaned outline of a shape, placed in the world. Moving it allocates nothing.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub bounds: Bounds,
    pub sides: Sides,
    points: SmallVec<[Vec2; 5]>,
    /// Empty if `points` is one short chain.
    runs: Vec<Run>,
    outline: Arc<Outline>,
    /// `points` then runs backwards.
    mirrored: bool,
    tiles: Option<Box<TileOutline>>,
}

impl Body {
    /// The body of `shape`, not yet [placed](Self::place).
    pub(crate) fn new(shape: &Shape) -> Self {
        let outline = Outline::of(shape);
        let sides = match shape {
            Shape::Tiles(_) => Sides::Tiles,
            Shape::Line { one_sided: true, .. } => Sides::One,
            Shape::Line { .. } => Sides::Both,
            _ if outline.convex => Sides::Convex,
            _ => Sides::Concave,
        };
        let tiles = match shape {
            Shape::Tiles(grid) => Some(Box::new(TileOutline::new(grid))),
            _ => None,
        };
        Self {
            bounds: Bounds::EMPTY,
            sides,
            points: outline.points.clone(),
            runs: Vec::new(),
            outline: Arc::new(outline),
            mirrored: false,
            tiles,
        }
    }

    /// Puts the body in the world: `linear` applies about `pivot`, and `shift` is added.
    pub(crate) fn place(&mut self, pivot: Vec2, linear: glam::Mat2, shift: Vec2) {
        // Without a turn the pivot stays out of the sum: its rounding would open seams.
        let pivot = if linear == glam::Mat2::IDENTITY { Vec2::ZERO } else { pivot };
        if let Some(tiles) = &mut self.tiles {
            self.bounds = tiles.place(Affine2::from_mat2_translation(linear, pivot - linear * pivot + shift));
            return;
        }
        let origin = pivot + shift;
        for (placed, &point) in self.points.iter_mut().zip(&self.outline.points) {
            *placed = linear * (point - pivot) + origin;
        }
        self.bounds = Bounds::of(self.points.iter().copied());
        // A mirror image winds the other way.
        let mirrored = linear.determinant() < 0.0;
        if mirrored {
            self.points.reverse();
        }
        if self.outline.chain_ends.len() > 1 || self.points.len() > RUN_EDGES + 3 {
            self.cut_into_runs(mirrored);
        }
        self.mirrored = mirrored;
    }

    fn cut_into_runs(&mut self, mirrored: bool) {
        self.runs.clear();
        let count = self.points.len();
        let mut start = 0;
        for &end in &self.outline.chain_ends {
            let end = end as usize;
            let chain = if mirrored { count - end..count - start } else { start..end };
            for first in (chain.start..chain.end.saturating_sub(1)).step_by(RUN_EDGES) {
                let last = (first + RUN_EDGES + 1).min(chain.end);
                let bounds = Bounds::of(self.points[first..last].iter().copied());
                self.runs.push(Run { points: first as u32..last as u32, bounds });
            }
            start = end;
        }
    }

    /// Changes one cell of a tile grid. Returns the area that it covers.
    pub(crate) fn set_tile(&mut self, cell: UVec2, solid: bool) -> Bounds {
        self.tiles.as_mut().map_or(Bounds::EMPTY, |tiles| tiles.set(cell, solid))
    }

    /// Visits chains of points whose edges include all that touch `area`. A chain whose ends are
    /// equal is a whole ring.
    #[inline]
    pub(crate) fn chains_in(&self, area: Bounds, mut visit: impl FnMut(&[Vec2])) {
        if let Some(tiles) = &self.tiles {
            tiles.chains_in(area, &mut visit);
        } else if !self.runs.is_empty() {
            for run in self.runs.iter().filter(|run| run.bounds.overlaps(area)) {
                visit(&self.points[run.points.start as usize..run.points.end as usize]);
            }
        } else if self.points.len() > 1 {
            visit(&self.points);
        }
    }

    /// The corners of a convex solid that has four.
    #[inline]
    pub(crate) fn as_quadrilateral(&self) -> Option<[Vec2; 4]> {
        match *self.points {
            [a, b, c, d, _] if self.sides == Sides::Convex => Some([a, b, c, d]),
            _ => None,
        }
    }

    /// As [`chains_in`](Self::chains_in), but may skip the chains within bounds for which `predicate` is false.
    #[inline]
    pub(crate) fn find_chains(&self, area: Bounds, predicate: impl Fn(Bounds) -> bool, mut visit: impl FnMut(&[Vec2])) {
        match &self.tiles {
            Some(tiles) => tiles.find_chains(area, &predicate, &mut visit),
            None => self.chains_in(area, visit),
        }
    }

    /// Visits triangles that cover the solid within `area`, without overlap.
    pub(crate) fn triangles_in(&self, area: Bounds, mut visit: impl FnMut([Vec2; 3])) {
        let points = &self.points;
        let mut visit = |triangle: [Vec2; 3]| {
            if Bounds::of(triangle).overlaps(area) {
                visit(triangle);
            }
        };
        if let Some(tiles) = &self.tiles {
            tiles.triangles_in(area, &mut visit);
        } else if self.sides == Sides::Convex {
            (2..points.len().saturating_sub(1)).for_each(|i| visit([points[0], points[i - 1], points[i]]));
        } else {
            let at =
                |index: u32| points[if self.mirrored { points.len() - 1 - index as usize } else { index as usize }];
            self.outline.triangles.as_chunks().0.iter().for_each(|triangle| visit(triangle.map(at)));
        }
    }

    /// Whether `point` lies in the solid. Points on the outline may go either way.
    pub(crate) fn contains(&self, point: Vec2) -> bool {
        self.contains_offset(point, Vec2::ZERO)
    }

    /// The same for `origin + offset`, where that sum may be too fine to represent.
    pub(crate) fn contains_offset(&self, origin: Vec2, offset: Vec2) -> bool {
        let point = origin + offset;
        if !self.sides.is_solid() || !self.bounds.contains(point) {
            return false;
        }
        if let Some(tiles) = &self.tiles {
            return tiles.contains(point);
        }
        let mut turns = 0;
        let ray = Bounds { min: point, max: point.with_x(self.bounds.max.x) };
        self.chains_in(ray, |chain| {
            turns += winding(chain.array_windows().map(|[a, b]| (a - origin, b - origin)), offset)
        });
        turns != 0
    }
}

#[cfg(test)]
mod tests {
    use glam::{Mat2, vec2};

    use super::*;

    fn placed(outline: &[[f32; 2]], holes: &[&[[f32; 2]]], linear: Mat2) -> Body {
        let points = |ring: &[[f32; 2]]| ring.iter().copied().map(Vec2::from).collect();
        let holes = holes.iter().map(|hole| points(hole)).collect();
        let mut body = Body::new(&Shape::Polygon { outline: points(outline), holes });
        body.place(Vec2::ZERO, linear, Vec2::ZERO);
        body
    }

    /// The area that the chains enclose, signed by their winding, and that of the triangles.
    fn areas(body: &Body) -> (f32, f32) {
        let (mut enclosed, mut covered) = (0.0, 0.0);
        body.chains_in(Bounds::EVERYTHING, |chain| {
            enclosed += chain.windows(2).map(|edge| edge[0].perp_dot(edge[1]) / 2.0).sum::<f32>();
        });
        body.triangles_in(Bounds::EVERYTHING, |[a, b, c]| covered += (b - a).perp_dot(c - a).abs() / 2.0);
        (enclosed, covered)
    }

    #[test]
    fn repeated_and_collinear_points_leave_a_convex_ring() {
        let messy = [[0., 0.], [0., 4.], [0., 4.], [4., 4.], [4., 2.], [4., 0.], [0., 0.]];
        let body = placed(&messy, &[], Mat2::IDENTITY);
        assert_eq!((body.sides, body.points.len(), areas(&body)), (Sides::Convex, 5, (16.0, 16.0)));
    }

    #[test]
    fn holes_and_winding_survive_a_mirror() {
        let (outer, hole) = ([[0., 0.], [9., 0.], [9., 9.], [0., 9.]], [[1., 1.], [3., 1.], [3., 3.], [1., 3.]]);
        let body = placed(&outer, &[&hole], Mat2::from_diagonal(vec2(-1.0, 1.0)));
        assert_eq!(areas(&body), (77.0, 77.0));
        assert!(body.contains(vec2(-5.0, 5.0)) && !body.contains(vec2(-2.0, 2.0)));
    }

    #[test]
    fn both_halves_of_a_bow_tie_are_solid() {
        let body = placed(&[[0., 0.], [4., 4.], [4., 0.], [0., 4.]], &[], Mat2::IDENTITY);
        assert_eq!(areas(&body), (8.0, 8.0));
    }
}
