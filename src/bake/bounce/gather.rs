//! Adds up the glowing walls that a point sees.

use std::f32::consts::PI;
use std::ops::Range;

use glam::{DVec2, Vec2, Vec3};

use super::RANGE;
use super::surface::{Face, Surface, skin};
use crate::bake::stage::Recipe;
use crate::geometry::nearest_on_segment;
use crate::scene::limits::VARIANTS;
use crate::trace::Horizon;

/// Light in each variant.
pub(super) type Gathered = [Vec3; VARIANTS];

/// The faces of a tile and its neighbours, with their glowing surfels.
pub(super) struct Surroundings {
    pub walls: Vec<Wall>,
    /// Each wall's surfels in order, as distances from its start.
    spans: Vec<[f64; 2]>,
    glows: Vec<Vec3>,
    variants: usize,
    texel: f32,
    horizon: Horizon,
    /// The glass that the current point looks through.
    panes: Vec<u32>,
}

pub(super) struct Wall {
    pub face: Face,
    along: DVec2,
    surfels: Range<usize>,
}

impl Surroundings {
    pub(super) fn new(tiles: &[(&Surface, &[Vec3])], recipe: Recipe) -> Self {
        let variants = recipe.variants;
        let mut faces: Vec<Face> = tiles.iter().flat_map(|(surface, _)| &surface.faces).copied().collect();
        faces.sort_by_key(Face::name);
        faces.dedup_by_key(|face| face.name());
        let mut surfels = Vec::new();
        for (surface, glows) in tiles {
            let number = |face: &Face| faces.partition_point(|other| other.name() < face.name());
            let numbers: Vec<_> = surface.faces.iter().map(number).collect();
            let glowing = surface.surfels.iter().zip(glows.chunks_exact(variants));
            let glowing = glowing.filter(|(_, glow)| glow.iter().any(|&light| light != Vec3::ZERO));
            surfels.extend(glowing.map(|(surfel, glow)| (numbers[surfel.face as usize], surfel.span, glow)));
        }
        surfels.sort_by(|a, b| a.0.cmp(&b.0).then(a.1[0].total_cmp(&b.1[0])));
        let first_of = |wall: usize| surfels.partition_point(|surfel| surfel.0 < wall);
        let wall = |(index, face): (usize, Face)| Wall {
            face,
            along: (face.b.as_dvec2() - face.a.as_dvec2()).normalize(),
            surfels: first_of(index)..first_of(index + 1),
        };
        Self {
            walls: faces.into_iter().enumerate().map(wall).collect(),
            spans: surfels.iter().map(|surfel| surfel.1).collect(),
            glows: surfels.iter().flat_map(|surfel| surfel.2).copied().collect(),
            variants,
            texel: recipe.layout.texel,
            horizon: Horizon::default(),
            panes: Vec::new(),
        }
    }

    /// The light that reaches `point` on the floor, or on a wall that faces along `normal`.
    pub(super) fn gather(&mut self, point: Vec2, normal: Option<Vec2>) -> Gathered {
        let (range, mut sum) = (RANGE * self.texel, Gathered::default());
        let (origin, skin) = (point.as_dvec2(), f64::from(skin(point, self.texel)));
        self.horizon.clear();
        self.panes.clear();
        for (Wall { face, .. }, index) in self.walls.iter().zip(0..) {
            let (a, b) = (face.a - point, face.b - point);
            let is_ahead = normal.is_none_or(|normal| normal.dot(a).max(normal.dot(b)) > 0.0);
            if !is_ahead || a.perp_dot(b) > 0.0 || nearest_on_segment(Vec2::ZERO, a, b).length_squared() > range * range
            {
                continue;
            }
            if face.is_glass() {
                self.panes.push(index);
            } else {
                self.horizon.add(face.b.as_dvec2() - origin, face.a.as_dvec2() - origin, index);
            }
        }
        let mut horizon = std::mem::take(&mut self.horizon);
        for (from, to, index) in horizon.nearest() {
            let wall = &self.walls[index as usize];
            self.add_surfels(wall, origin, [from, to], skin, normal, &mut sum);
        }
        for &pane in self.panes.iter().filter(|&&pane| !self.walls[pane as usize].surfels.is_empty()) {
            let wall = &self.walls[pane as usize];
            let (from, to) = (wall.face.b.as_dvec2() - origin, wall.face.a.as_dvec2() - origin);
            horizon.unhidden(from, to, |piece| self.add_surfels(wall, origin, piece, skin, normal, &mut sum));
        }
        self.horizon = horizon;
        sum
    }

    /// Adds the part of a wall between two offsets from `origin`, in order of angle.
    #[inline]
    fn add_surfels(
        &self,
        wall: &Wall,
        origin: DVec2,
        piece: [DVec2; 2],
        skin: f64,
        normal: Option<Vec2>,
        sum: &mut Gathered,
    ) {
        let start = wall.face.a.as_dvec2() - origin;
        let [high, low] = piece.map(|end| (end - start).dot(wall.along));
        let spans = &self.spans[wall.surfels.clone()];
        let first = spans.partition_point(|span| span[1] <= low);
        for (span, index) in
            spans[first..].iter().zip(wall.surfels.start + first..).take_while(|(span, _)| span[0] < high)
        {
            let (near, far) = (span[0].max(low), span[1].min(high));
            // A sliver is rounding at a joint, and may belong to the next room.
            if far - near <= skin {
                continue;
            }
            let [from, to] = [far, near].map(|distance| (start + wall.along * distance).as_vec2() / self.texel);
            let middle = from.midpoint(to);
            let window = (1.0 - middle.length_squared() / (RANGE * RANGE)).max(0.0);
            let weight = self.tint(wall, origin.as_vec2(), middle) * window * window * share(from, to, normal);
            let glows = &self.glows[index * self.variants..][..self.variants];
            sum.iter_mut().zip(glows).for_each(|(sum, glow)| *sum += glow * weight);
        }
    }

    /// What the panes between `origin` and a point of `wall`, given in texels, let through.
    #[inline]
    fn tint(&self, wall: &Wall, origin: Vec2, target: Vec2) -> Vec3 {
        let panes = self.panes.iter().map(|&pane| &self.walls[pane as usize]).filter(|&pane| !std::ptr::eq(pane, wall));
        let between = panes.filter(|pane| {
            let [a, b] = [pane.face.a, pane.face.b].map(|end| (end - origin) / self.texel);
            b.perp_dot(target) >= 0.0 && target.perp_dot(a) > 0.0 && (a - target).perp_dot(b - target) > 0.0
        });
        between.map(|pane| pane.face.transmit).product()
    }
}

/// The share of a point's view that lies between two directions, in order of angle: of the whole
/// circle for the floor, and of the half in front, weighted by the cosine, for a wall.
#[inline]
fn share(from: Vec2, to: Vec2, normal: Option<Vec2>) -> f32 {
    let Some(normal) = normal else {
        let half_tangent =
            from.perp_dot(to).abs() / ((from.length_squared() * to.length_squared()).sqrt() + from.dot(to)).max(1e-20);
        // The series is within 0.1% there, and most surfels are far away.
        return if half_tangent < 0.25 {
            half_tangent * (1.0 - half_tangent * half_tangent / 3.0)
        } else {
            half_tangent.atan()
        } / PI;
    };
    let sine = |towards: Vec2| (normal.dot(towards) > 0.0).then(|| normal.perp_dot(towards) / towards.length());
    match (sine(from), sine(to)) {
        (None, None) => 0.0,
        (from, to) => (to.unwrap_or(1.0) - from.unwrap_or(-1.0)).max(0.0) / 2.0,
    }
}
