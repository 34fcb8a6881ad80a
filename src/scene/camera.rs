use glam::{Mat2, UVec2, Vec2};

use super::limits::{COORDINATE, SMALLEST_LENGTH};
use crate::geometry::{Bounds, direction};

/// What a view shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The viewport's width and height, in pixels. If either is 0, nothing is drawn.
    pub size: UVec2,
    /// The world point in the middle.
    pub center: Vec2,
    /// Pixels per world unit.
    pub zoom: f32,
    /// The way that the screen's +x axis points in the world, in degrees from +x towards +y.
    pub rotation: f32,
    /// Whether the world's +y points up the screen.
    pub y_up: bool,
    /// What the shadow distance is measured from. `None` is the centre.
    pub focus: Option<Vec2>,
}

impl Camera {
    /// An unturned camera with y down and one pixel per unit.
    pub fn new(size: UVec2, center: Vec2) -> Self {
        Self { size, center, zoom: 1.0, rotation: 0.0, y_up: false, focus: None }
    }

    /// A camera that shows all of `area`.
    pub fn framing(size: UVec2, area: Bounds) -> Self {
        if area.is_empty() {
            return Self::new(size, size.as_vec2() / 2.0);
        }
        let zoom = (size.max(UVec2::ONE).as_vec2() / area.size()).min_element();
        let zoom = if zoom.is_finite() { zoom.clamp(SMALLEST_LENGTH, COORDINATE) } else { 1.0 };
        Self { zoom, ..Self::new(size, area.center().clamp(Vec2::splat(-COORDINATE), Vec2::splat(COORDINATE))) }
    }

    /// The world point under a position in the viewport, in pixels from its top left corner.
    pub fn world_from_pixel(&self, pixel: Vec2) -> Vec2 {
        self.center + self.screen_from_world().transpose() * (pixel - self.size.as_vec2() / 2.0) / self.zoom
    }

    /// Where a world point shows, in pixels from the viewport's top left corner.
    pub fn pixel_from_world(&self, point: Vec2) -> Vec2 {
        self.screen_from_world() * (point - self.center) * self.zoom + self.size.as_vec2() / 2.0
    }

    /// The smallest world rectangle that holds everything in view.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(Bounds::new(Vec2::ZERO, self.size.as_vec2()).corners().map(|pixel| self.world_from_pixel(pixel)))
    }

    /// Turns world directions into screen ones, with y down, keeping their length.
    pub(crate) fn screen_from_world(&self) -> Mat2 {
        let right = direction(self.rotation);
        let down = if self.y_up { -right.perp() } else { right.perp() };
        Mat2::from_cols(right, down).transpose()
    }
}
