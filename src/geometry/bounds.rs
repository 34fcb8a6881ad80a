use glam::{Affine2, Vec2, Vec4};

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the smallest coordinates.
    pub min: Vec2,
    /// The corner with the largest coordinates.
    pub max: Vec2,
}

impl Bounds {
    /// Holds no point, and leaves the other side of a [`union`](Self::union) unchanged.
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
    /// Holds every point.
    pub const EVERYTHING: Self = Self { min: Vec2::NEG_INFINITY, max: Vec2::INFINITY };

    /// The rectangle that starts at `corner` and measures `size`.
    pub fn new(corner: Vec2, size: Vec2) -> Self {
        Self { min: corner, max: corner + size }
    }

    /// The square that holds a circle.
    pub fn around(center: Vec2, radius: f32) -> Self {
        Self { min: center - radius, max: center + radius }
    }

    /// The smallest rectangle that holds all of `points`.
    pub fn of(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// Whether it holds no point at all.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Width and height.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// The middle.
    pub fn center(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// The corners from `min`, clockwise when y points down.
    pub fn corners(self) -> [Vec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y)]
    }

    /// The smallest rectangle that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What both hold; possibly empty.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Wider by `margin` on every side.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether the two share a point. Touching counts.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        Vec4::from((self.min, other.min)).cmple(Vec4::from((other.max, self.max))).all()
    }

    /// Whether `point` is inside or on the border.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        self.overlaps(Self { min: point, max: point })
    }

    /// The squared distance to `point`; 0 inside.
    #[inline]
    pub fn distance_squared(self, point: Vec2) -> f32 {
        (Vec4::from((self.min, point)) - Vec4::from((point, self.max))).max(Vec4::ZERO).length_squared()
    }

    pub(crate) fn transformed(self, transform: Affine2) -> Self {
        Self::of(self.corners().map(|corner| transform.transform_point2(corner)))
    }
}
