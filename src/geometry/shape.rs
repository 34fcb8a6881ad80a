use glam::Vec2;

use super::{Bounds, TileGrid};

/// The form of an occluder, in world units, before it is moved, turned or scaled.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// An axis-aligned rectangle.
    Rect(Bounds),
    /// A closed polygon of either winding. It may be concave or cross itself: whatever its
    /// outline winds around is solid.
    Polygon {
        /// The outer corners.
        outline: Vec<Vec2>,
        /// Polygons that are cut out of it.
        holes: Vec<Vec<Vec2>>,
    },
    /// An open chain of segments with no thickness.
    Line {
        /// The corners, in order.
        points: Vec<Vec2>,
        /// Blocks only light that arrives from its right-hand side, as seen walking along it
        /// with y pointing down.
        one_sided: bool,
    },
    /// A disc.
    Circle {
        /// The middle.
        center: Vec2,
        /// In world units.
        radius: f32,
    },
    /// A segment with a thickness and round ends.
    Capsule {
        /// The centres of the two ends.
        ends: [Vec2; 2],
        /// Half the thickness, in world units.
        radius: f32,
    },
    /// Solid cells that merge into one outline, so that no light passes their seams.
    Tiles(TileGrid),
}

impl Shape {
    /// The smallest rectangle that holds the shape.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Rect(bounds) => *bounds,
            Self::Polygon { outline: points, .. } | Self::Line { points, .. } => Bounds::of(points.iter().copied()),
            Self::Circle { center, radius } => Bounds::around(*center, *radius),
            Self::Capsule { ends, radius } => Bounds::of(*ends).grown(*radius),
            Self::Tiles(grid) => grid.bounds(),
        }
    }
}
