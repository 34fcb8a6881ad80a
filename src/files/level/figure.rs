//! The shapes that editors draw, under any affine transform.

use glam::{Affine2, Vec2};

use crate::geometry::{Bounds, Shape, direction};

/// Sides of a round shape that is stretched, and so has to be a polygon.
const ROUND_SIDES: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Figure {
    Polygon(Vec<Vec2>),
    Line(Vec<Vec2>),
    /// A capsule, or a circle if the ends are one point.
    Round {
        ends: [Vec2; 2],
        radius: f32,
    },
}

impl Figure {
    pub(super) fn rect(area: Bounds) -> Self {
        Self::Polygon(area.corners().into())
    }

    /// The ellipse that fills a box at the origin.
    pub(super) fn ellipse(size: Vec2) -> Self {
        let disc = Self::Round { ends: [Vec2::splat(0.5); 2], radius: 0.5 };
        disc.transformed(Affine2::from_scale(size))
    }

    /// The capsule that fills a box at the origin.
    pub(super) fn capsule(size: Vec2) -> Self {
        let radius = size.abs().min_element() / 2.0;
        let reach = size.abs() / 2.0 - radius;
        Self::Round { ends: [size / 2.0 - reach, size / 2.0 + reach], radius }
    }

    pub(super) fn transformed(&self, transform: Affine2) -> Self {
        let place = |point: Vec2| transform.transform_point2(point);
        let (x, y) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
        match *self {
            Self::Polygon(ref points) => Self::Polygon(points.iter().copied().map(place).collect()),
            Self::Line(ref points) => Self::Line(points.iter().copied().map(place).collect()),
            Self::Round { ends, radius } if x.perp() == y || x.perp() == -y => {
                Self::Round { ends: ends.map(place), radius: radius * x.length() }
            }
            Self::Round { ends: [a, b], radius } => {
                let side = (b - a).normalize_or(Vec2::X).perp() * radius;
                let cap = |center: Vec2, start: Vec2| {
                    let turn = |step| direction(step as f32 * 360.0 / ROUND_SIDES as f32);
                    (0..ROUND_SIDES / 2 + usize::from(a != b)).map(move |step| center + turn(step).rotate(start))
                };
                Self::Polygon(cap(b, -side).chain(cap(a, side)).map(place).collect())
            }
        }
    }

    /// Pulls corners that nearly touch a side of `frame` onto it. Shapes that are drawn by hand
    /// miss their tile's border by a hair, and light would pass between two such tiles.
    pub(super) fn snapped_to(mut self, frame: Bounds) -> Self {
        let reach = (frame.size() / 16.0).min(Vec2::splat(0.75));
        if let Self::Polygon(points) | Self::Line(points) = &mut self {
            for point in points {
                for side in [frame.min, frame.max] {
                    *point = Vec2::select((*point - side).abs().cmple(reach), side, *point);
                }
            }
        }
        self
    }

    pub(super) fn bounds(&self) -> Bounds {
        match self {
            Self::Polygon(points) | Self::Line(points) => Bounds::of(points.iter().copied()),
            Self::Round { ends, radius } => Bounds::of(*ends).grown(*radius),
        }
    }

    /// How many corners its occluder has, roughly.
    pub(super) fn corners(&self) -> usize {
        match self {
            Self::Polygon(points) | Self::Line(points) => points.len(),
            Self::Round { .. } => ROUND_SIDES,
        }
    }

    /// Its area, if it is an upright rectangle.
    pub(super) fn as_rect(&self) -> Option<Bounds> {
        let Self::Polygon(points) = self else { return None };
        let &[a, b, c, d] = &points[..] else { return None };
        let upright = [b, d] == [a.with_x(c.x), a.with_y(c.y)] || [d, b] == [a.with_x(c.x), a.with_y(c.y)];
        (upright && a.cmpne(c).all()).then(|| self.bounds())
    }

    /// The occluder's shape. A figure with no area is a line, and one with no length is nothing.
    pub(super) fn into_shape(self) -> Option<Shape> {
        if let Some(area) = self.as_rect() {
            return Some(Shape::Rect(area));
        }
        if self.bounds().size().max_element() < 1e-3 {
            return None;
        }
        Some(match self {
            Self::Polygon(outline) if !is_straight(&outline) => Shape::Polygon { outline, holes: Vec::new() },
            Self::Polygon(points) | Self::Line(points) => Shape::Line { points, one_sided: false },
            Self::Round { ends, radius } if radius < 1e-3 => Shape::Line { points: ends.into(), one_sided: false },
            Self::Round { ends: [center, other], radius } if center == other => Shape::Circle { center, radius },
            Self::Round { ends, radius } => Shape::Capsule { ends, radius },
        })
    }
}

fn is_straight(points: &[Vec2]) -> bool {
    let offsets = || points.iter().map(|point| point.as_dvec2() - points[0].as_dvec2());
    let axis = offsets().find(|offset| offset.length_squared() > 0.0).unwrap_or_default();
    offsets().all(|offset| axis.perp_dot(offset) == 0.0)
}
