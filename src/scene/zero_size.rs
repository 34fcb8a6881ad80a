//! Items that are valid but have no effect, such as those at the end point of a scale animation.

use glam::Vec2;

use super::limits::SMALLEST_LENGTH;
use super::{Error, Light, LightShape, Occluder, Sprite};
use crate::geometry::Shape;

/// The field that gives an item no size, and the constraint that a visible item in a scene file must meet.
pub(crate) struct ZeroSize(&'static str, &'static str);

impl From<ZeroSize> for Error {
    fn from(ZeroSize(field, constraint): ZeroSize) -> Self {
        Self::invalid(field, format!("{constraint}, unless `visible` is false"))
    }
}

const POSITIVE: &str = "must be above 0";
const NON_ZERO: &str = "must not be 0";
const POSITIVE_AREA: &str = "needs a width and a height above 0";

fn has_zero_component(size: Vec2) -> bool {
    size.abs().min_element() < SMALLEST_LENGTH
}

impl Light {
    /// Whether it can light anything: it is visible, has a size and is not below the horizon.
    pub(crate) fn is_enabled(&self) -> bool {
        self.visible && self.find_zero_size().is_none()
    }

    pub(crate) fn find_zero_size(&self) -> Option<ZeroSize> {
        if let LightShape::Sun { elevation, .. } = self.shape {
            return (elevation < 0.0).then_some(ZeroSize("elevation", "must be at least 0"));
        }
        if self.radius < SMALLEST_LENGTH {
            return Some(ZeroSize("radius", POSITIVE));
        }
        self.cone.is_some_and(|cone| cone.angle < SMALLEST_LENGTH).then_some(ZeroSize("cone.angle", POSITIVE))
    }
}

impl Occluder {
    /// Whether it can block anything: it is visible and has a size.
    pub(crate) fn is_enabled(&self) -> bool {
        self.visible && self.find_zero_size().is_none()
    }

    pub(crate) fn find_zero_size(&self) -> Option<ZeroSize> {
        match self.shape {
            Shape::Rect(bounds) if bounds.size().min_element() <= 0.0 => Some(ZeroSize("rect", POSITIVE_AREA)),
            Shape::Circle { radius, .. } if radius < SMALLEST_LENGTH => Some(ZeroSize("circle", POSITIVE)),
            Shape::Capsule { radius, .. } if radius < SMALLEST_LENGTH => Some(ZeroSize("capsule", POSITIVE)),
            _ => has_zero_component(self.scale).then_some(ZeroSize("scale", NON_ZERO)),
        }
    }
}

impl Sprite {
    /// Whether it can cover any pixel: it is visible and has a size.
    pub(crate) fn is_enabled(&self) -> bool {
        self.visible && self.find_zero_size().is_none()
    }

    pub(crate) fn find_zero_size(&self) -> Option<ZeroSize> {
        if self.region.is_some_and(|region| region.size().min_element() <= 0.0) {
            return Some(ZeroSize("region", POSITIVE_AREA));
        }
        if has_zero_component(self.repeat) {
            return Some(ZeroSize("repeat", POSITIVE));
        }
        has_zero_component(self.size).then_some(ZeroSize("size", NON_ZERO))
    }
}
