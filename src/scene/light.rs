use glam::{Vec2, Vec3};

use super::{Flicker, Image, Layers, Motion};
use crate::geometry::Bounds;

/// A source of light. Start from [`Light::point`] or [`Light::sun`] and set what differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// A point, a line, a polygon or a sun.
    pub shape: LightShape,
    /// In world units. A sun has none.
    pub position: Vec2,
    /// How far it reaches, in world units. With 0 it lights nothing. A sun reaches everywhere.
    pub radius: f32,
    /// Linear RGB.
    pub color: Vec3,
    /// A factor on the colour.
    pub intensity: f32,
    /// Half the emitter's width, in world units. 0 gives hard shadows.
    pub source_radius: f32,
    /// What is baked. See [`Light::effective_mode`].
    pub mode: LightMode,
    /// How much of the light a shadow removes, 0 to 1.
    pub shadow_strength: f32,
    /// The occluder layers that block it.
    pub layers: Layers,
    /// The sprite layers that it lights. The floor is on layer 0.
    pub hits: Layers,
    /// Fades its live shadows out at the shadow distance even though no baked ones take over.
    pub fade_out: bool,
    /// Makes it a spot.
    pub cone: Option<Cone>,
    /// A picture that it is multiplied by.
    pub cookie: Option<Cookie>,
    /// Above the floor, in world units. Lower occluders then cast shadows of finite length.
    /// With `None` all shadows are endless, and normal maps see it at a fifth of its radius.
    pub height: Option<f32>,
    /// How it dims with distance.
    pub falloff: Falloff,
    /// Unsteady brightness.
    pub flicker: Option<Flicker>,
    /// Movement with the scene's time. Spin turns the cone, the cookie and the shape.
    pub motion: Motion,
    /// The indices of the [variants](super::Variant) in which it shines.
    pub variants: Layers,
    /// A hidden light does nothing.
    pub visible: bool,
}

/// The form of a light.
#[derive(Clone, Debug, PartialEq)]
pub enum LightShape {
    /// Shines from its position.
    Point,
    /// Shines evenly from a chain of segments, given as offsets from its position.
    Line(Vec<Vec2>),
    /// Shines evenly from a polygon, given as offsets from its position.
    Polygon(Vec<Vec2>),
    /// Parallel light over the whole world.
    Sun {
        /// The way that its light travels, in degrees from +x towards +y.
        direction: f32,
        /// Degrees above the ground, -90 to 90. Below 0 it lights nothing.
        elevation: f32,
        /// Half its width in the sky, in degrees. 0 gives hard shadows.
        source_angle: f32,
    },
}

/// How much of a light is baked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LightMode {
    /// Nothing.
    #[default]
    Realtime,
    /// Its static shadows and its bounce light. Colour and intensity stay live.
    Mixed,
    /// Everything. Moving occluders cast no shadow from it.
    Baked,
}

/// The opening of a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Degrees from +x towards +y.
    pub direction: f32,
    /// The full opening, in degrees. With 0 the light is off.
    pub angle: f32,
    /// The outer share of the opening over which the light fades, 0 to 1.
    pub softness: f32,
}

impl Cone {
    /// A cone that fades over the outer fifth of its opening.
    pub fn new(direction: f32, angle: f32) -> Self {
        Self { direction, angle, softness: 0.2 }
    }
}

/// An sRGB picture, stretched over the square that holds a light's reach. Its colour times its
/// alpha multiplies the light.
#[derive(Clone, Debug, PartialEq)]
pub struct Cookie {
    /// The picture.
    pub image: Image,
    /// Degrees from +x towards +y.
    pub rotation: f32,
    /// The side of one repeat under a sun, in world units. Other lights ignore it.
    pub size: f32,
}

/// How a light dims with `x`, the distance as a share of its radius. All end at `x = 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Falloff {
    /// `(1 - x)²`.
    #[default]
    Quadratic,
    /// `1 - x`.
    Linear,
    /// `(1 - x²)²`: a broad, round core.
    Smooth,
    /// `(1 - x²)² / (1 + 25 x²)`: a hot core and a long tail.
    InverseSquare,
    /// 1 up to the radius.
    Constant,
}

impl Falloff {
    /// The factor at `x`.
    #[inline]
    pub fn at(self, x: f32) -> f32 {
        let window = (1.0 - x * x) * (1.0 - x * x);
        match self {
            _ if x >= 1.0 => 0.0,
            Self::Quadratic => (1.0 - x) * (1.0 - x),
            Self::Linear => 1.0 - x,
            Self::Smooth => window,
            Self::InverseSquare => window / (1.0 + 25.0 * x * x),
            Self::Constant => 1.0,
        }
    }
}

impl Light {
    /// A white realtime light with hard shadows.
    pub fn point(position: Vec2, radius: f32) -> Self {
        Self {
            shape: LightShape::Point,
            position,
            radius,
            color: Vec3::ONE,
            intensity: 1.0,
            source_radius: 0.0,
            mode: LightMode::Realtime,
            shadow_strength: 1.0,
            layers: Layers::ALL,
            hits: Layers::ALL,
            fade_out: false,
            cone: None,
            cookie: None,
            height: None,
            falloff: Falloff::Quadratic,
            flicker: None,
            motion: Motion::default(),
            variants: Layers::ALL,
            visible: true,
        }
    }

    /// A white realtime sun whose light travels towards `direction`. Both angles are degrees.
    pub fn sun(direction: f32, elevation: f32) -> Self {
        Self { shape: LightShape::Sun { direction, elevation, source_angle: 0.0 }, ..Self::point(Vec2::ZERO, 1.0) }
    }

    /// Whether it is a sun.
    pub fn is_sun(&self) -> bool {
        matches!(self.shape, LightShape::Sun { .. })
    }

    /// The mode that it is drawn in. A bake cannot follow motion, so a moving light is realtime.
    /// A lightmap cannot flicker or spare some layers, so a baked light that does is mixed.
    pub fn effective_mode(&self) -> LightMode {
        match self.mode {
            _ if !self.motion.is_still() => LightMode::Realtime,
            LightMode::Baked if self.flicker.is_some() || self.hits != Layers::ALL => LightMode::Mixed,
            mode => mode,
        }
    }

    /// The height that normal maps see it at.
    pub(crate) fn shading_height(&self) -> f32 {
        self.height.unwrap_or(self.radius / 5.0)
    }

    /// The area that it can light at `time` seconds.
    pub fn bounds(&self, time: f64) -> Bounds {
        let extent = match &self.shape {
            LightShape::Sun { .. } => return Bounds::EVERYTHING,
            LightShape::Point => 0.0,
            LightShape::Line(points) | LightShape::Polygon(points) => {
                points.iter().map(|point| point.length()).fold(0.0, f32::max)
            }
        };
        Bounds::around(self.position + self.motion.offset(time), self.radius + extent)
    }
}
