use glam::{Mat2, Vec2, Vec3};

use super::Motion;
use crate::geometry::{Body, Bounds, Shape, direction};

/// Something that casts shadows. Start from a constructor and set what differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Occluder {
    /// Its form, in world units.
    pub shape: Shape,
    /// Added to the shape after it is scaled and turned, in world units.
    pub offset: Vec2,
    /// Degrees from +x towards +y, about the pivot.
    pub rotation: f32,
    /// Factors about the pivot. A negative one mirrors, and with 0 it casts nothing.
    pub scale: Vec2,
    /// What it turns and scales about. `None` is the centre of the shape's bounding box.
    pub pivot: Option<Vec2>,
    /// Movement with the scene's time.
    pub motion: Motion,
    /// Bakes its shadows, unless it has motion.
    pub is_static: bool,
    /// 0 to 31.
    pub layer: u8,
    /// Darkens its own inside, which is otherwise lit.
    pub self_shadow: bool,
    /// In world units. `None` is taller than every light.
    pub height: Option<f32>,
    /// The linear RGB share of light that it lets through. Zero is opaque.
    pub transmit: Vec3,
    /// The linear RGB share of light that it reflects in a bake.
    pub albedo: Vec3,
    /// Linear RGB light that its edges give off in a bake, if it is static. It lights its own top too.
    pub emission: Vec3,
    /// A hidden occluder does nothing.
    pub visible: bool,
}

impl Occluder {
    /// An opaque, moving occluder on layer 0.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: Vec2::ZERO,
            rotation: 0.0,
            scale: Vec2::ONE,
            pivot: None,
            motion: Motion::default(),
            is_static: false,
            layer: 0,
            self_shadow: false,
            height: None,
            transmit: Vec3::ZERO,
            albedo: Vec3::splat(0.5),
            emission: Vec3::ZERO,
            visible: true,
        }
    }

    /// A rectangle from its smallest corner and its size.
    pub fn rect(corner: Vec2, size: Vec2) -> Self {
        Self::new(Shape::Rect(Bounds::new(corner, size)))
    }

    /// A closed polygon with no holes.
    pub fn polygon(corners: impl IntoIterator<Item = Vec2>) -> Self {
        Self::new(Shape::Polygon { outline: corners.into_iter().collect(), holes: Vec::new() })
    }

    /// An open chain of segments that blocks light from both sides.
    pub fn line(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self::new(Shape::Line { points: points.into_iter().collect(), one_sided: false })
    }

    /// A disc.
    pub fn circle(center: Vec2, radius: f32) -> Self {
        Self::new(Shape::Circle { center, radius })
    }

    /// Whether bakes hold its shadows: it is static and has no motion.
    pub fn is_baked(&self) -> bool {
        self.is_static && self.motion.is_still()
    }

    /// Whether it lets some light through.
    pub fn is_glass(&self) -> bool {
        self.transmit != Vec3::ZERO
    }

    /// Whether no light from this height gets over or through it.
    pub(crate) fn stops_light_from(&self, height: Option<f32>) -> bool {
        !self.is_glass() && self.height.zip(height).is_none_or(|(top, lamp)| top >= lamp)
    }
}

/// An occluder with its edges where they stand at the scene's time.
#[derive(Clone, Debug)]
pub(crate) struct Caster {
    pub body: Body,
    pub occluder: Occluder,
    pivot: Vec2,
    /// The size of the shape's bounding box, before scaling and rotation.
    pub(super) shape_size: Vec2,
}

impl Caster {
    pub(super) fn new(occluder: Occluder, time: f64) -> Self {
        let bounds = occluder.shape.bounds();
        let pivot = occluder.pivot.unwrap_or_else(|| bounds.center());
        let mut caster = Self { body: Body::new(&occluder.shape), occluder, pivot, shape_size: bounds.size() };
        caster.pose(time);
        caster
    }

    pub(super) fn pose(&mut self, time: f64) {
        let Occluder { offset, rotation, scale, motion, .. } = &self.occluder;
        let axis = direction(rotation + motion.turn(time));
        let linear = Mat2::from_cols(axis * scale.x, axis.perp() * scale.y);
        self.body.place(self.pivot, linear, *offset + motion.offset(time));
    }
}
