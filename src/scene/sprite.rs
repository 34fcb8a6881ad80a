use glam::{Vec2, Vec3, Vec4};

use super::{Image, MaterialId, Motion};
use crate::geometry::{Bounds, direction};

/// The pictures that sprites are cut from. All maps share the albedo's layout, so one material
/// can be a whole atlas.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// sRGB colour and alpha.
    pub albedo: Image,
    /// Tangent-space normals: red points right in the picture, green up.
    pub normal: Option<Image>,
    /// The sRGB colour of highlights.
    pub specular: Option<Image>,
    /// sRGB light that it gives off, times each sprite's `emission`.
    pub emissive: Option<Image>,
    /// How tight highlights are: the Blinn-Phong exponent.
    pub shininess: f32,
    /// How it is magnified.
    pub filter: Filter,
}

/// How a picture is read between its pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Blends neighbours.
    #[default]
    Linear,
    /// Keeps pixels square.
    Nearest,
}

impl Material {
    /// A flat, matt material.
    pub fn new(albedo: Image) -> Self {
        Self { albedo, normal: None, specular: None, emissive: None, shininess: 24.0, filter: Filter::Linear }
    }
}

/// A lit picture in the world. Start from [`Sprite::new`] and set what differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    /// `None` draws a plain rectangle.
    pub material: Option<MaterialId>,
    /// The part of the material to show, in the albedo's pixels. `None` is all of it.
    pub region: Option<Bounds>,
    /// Where the anchor stands, in world units.
    pub position: Vec2,
    /// In world units. A negative side mirrors about the anchor, and with 0 nothing is drawn.
    pub size: Vec2,
    /// The point that it stands on and turns about: (0, 0) is the picture's top left, (1, 1) its
    /// bottom right.
    pub anchor: Vec2,
    /// Degrees from +x towards +y.
    pub rotation: f32,
    /// How often the region repeats across and down.
    pub repeat: Vec2,
    /// Linear RGB and alpha that multiply the albedo.
    pub color: Vec4,
    /// Linear RGB that multiplies the emissive map, or the albedo if there is none.
    pub emission: Vec3,
    /// Higher is drawn later. Within one `z`, flat sprites come first, in the order of adding.
    pub z: i32,
    /// It stands on its anchor: it is sorted by y within its `z`, and takes the light at its feet.
    pub upright: bool,
    /// Where its light comes from.
    pub lighting: SpriteLighting,
    /// 0 to 31, for [`Light::hits`](super::Light::hits).
    pub layer: u8,
    /// Movement with the scene's time.
    pub motion: Motion,
    /// A hidden sprite is not drawn.
    pub visible: bool,
}

/// Where a sprite's light comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SpriteLighting {
    /// The light on the floor.
    #[default]
    Lit,
    /// Nowhere: it shows its albedo.
    Unlit,
    /// The bake's probes at its anchor.
    Probe,
    /// The bake's probes at a grid of points over it, for large sprites.
    ProbeGrid,
}

impl Sprite {
    /// A flat, lit sprite centred on `position`.
    pub fn new(material: Option<MaterialId>, position: Vec2, size: Vec2) -> Self {
        Self {
            material,
            region: None,
            position,
            size,
            anchor: Vec2::splat(0.5),
            rotation: 0.0,
            repeat: Vec2::ONE,
            color: Vec4::ONE,
            emission: Vec3::ZERO,
            z: 0,
            upright: false,
            lighting: SpriteLighting::Lit,
            layer: 0,
            motion: Motion::default(),
            visible: true,
        }
    }

    /// Its top left, top right, bottom right and bottom left corners at `time` seconds, with y down.
    /// A camera with y up turns the picture over about the anchor, so that its top stays up.
    pub fn corners(&self, time: f64) -> [Vec2; 4] {
        let (axis, offset) = self.pose(time);
        self.corners_in(axis, offset)
    }

    /// Where its +x axis points at `time` seconds, and how far its motion has taken it.
    pub(super) fn pose(&self, time: f64) -> (Vec2, Vec2) {
        (direction(self.rotation + self.motion.turn(time)), self.motion.offset(time))
    }

    pub(super) fn corners_in(&self, axis: Vec2, offset: Vec2) -> [Vec2; 4] {
        let position = self.position + offset;
        Bounds::new(-self.anchor, Vec2::ONE).corners().map(|corner| position + axis.rotate(corner * self.size))
    }
}
