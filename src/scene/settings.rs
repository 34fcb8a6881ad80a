use glam::{Vec2, Vec3};

use super::{Image, Layers};
use crate::geometry::Bounds;

/// What holds for a whole scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Linear RGB light that is everywhere.
    pub ambient: Vec3,
    /// The linear RGB albedo where no sprite is.
    pub floor: Vec3,
    /// The area that is baked. `None` is whatever the content covers.
    pub world: Option<Bounds>,
    /// Live shadows, and how they mix with baked ones.
    pub shadows: Shadows,
    /// The quality of bakes.
    pub bake: BakeSettings,
    /// How light becomes the picture.
    pub picture: Picture,
    /// Named states such as day and night. The scene starts in the first.
    pub variants: Vec<Variant>,
    /// Painted light that is added in every variant.
    pub lightmap: Option<PaintedLightmap>,
    /// Hides what one point cannot see.
    pub sight: Option<Sight>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            ambient: Vec3::ZERO,
            floor: Vec3::ONE,
            world: None,
            shadows: Shadows::default(),
            bake: BakeSettings::default(),
            picture: Picture::default(),
            variants: Vec::new(),
            lightmap: None,
            sight: None,
        }
    }
}

/// The shadow caster camera, and how its shadows mix with baked ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadows {
    /// Off, there are no live shadows and the shadow target is freed.
    pub enabled: bool,
    /// How mixed lights are shadowed.
    pub mode: ShadowMode,
    /// How far from the focus mixed lights have live shadows, in world units. `None` is unlimited.
    pub distance: Option<f32>,
    /// The outer share of `distance` over which they fade, 0 to 1.
    pub fade: f32,
    /// The occluder layers that cast at all.
    pub layers: Layers,
    /// The shadow target's longer side, in pixels. `None` is the view's.
    pub size: Option<u32>,
}

impl Default for Shadows {
    fn default() -> Self {
        Self { enabled: true, mode: ShadowMode::default(), distance: None, fade: 0.1, layers: Layers::ALL, size: None }
    }
}

impl Shadows {
    /// The weight `g` of live shadows at `distance` from the focus.
    pub fn live_weight(&self, distance: f32) -> f32 {
        self.distance.map_or(1.0, |limit| ((1.0 - distance / limit) / self.fade.max(1e-6)).clamp(0.0, 1.0))
    }
}

/// How mixed lights are shadowed. Changing it needs no new bake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ShadowMode {
    /// All occluders cast live near the focus; further out the baked mask takes over.
    #[default]
    DistanceShadowmask,
    /// Static shadows always come from the mask; moving occluders cast live near the focus.
    Shadowmask,
    /// All occluders cast live everywhere.
    Realtime,
    /// Their direct light comes from a lightmap, and moving occluders near the focus darken it.
    Subtractive,
}

impl ShadowMode {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::DistanceShadowmask, Self::Shadowmask, Self::Realtime, Self::Subtractive];

    /// Its name in scene files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::DistanceShadowmask => "distance-shadowmask",
            Self::Shadowmask => "shadowmask",
            Self::Realtime => "realtime",
            Self::Subtractive => "subtractive",
        }
    }
}

/// The quality of bakes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BakeSettings {
    /// Texels per world unit, or [`AUTO_RESOLUTION`](Self::AUTO_RESOLUTION), which is the default.
    /// [`Scene::bake_resolution`](super::Scene::bake_resolution) returns the value in use.
    pub resolution: f32,
    /// How often light is reflected.
    pub bounces: u32,
}

impl BakeSettings {
    /// As the [`resolution`](Self::resolution), derives it from the sizes of the scene's static content.
    pub const AUTO_RESOLUTION: f32 = 0.0;

    /// The resolution, unless it is derived from the scene.
    pub fn explicit_resolution(&self) -> Option<f32> {
        (self.resolution != Self::AUTO_RESOLUTION).then_some(self.resolution)
    }
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self { resolution: Self::AUTO_RESOLUTION, bounces: 0 }
    }
}

/// How light becomes the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picture {
    /// A factor on the linear picture, before tone mapping.
    pub exposure: f32,
    /// How values above 1 are brought into range.
    pub tone_map: ToneMap,
    /// A glow round bright pixels.
    pub bloom: Option<Bloom>,
    /// Hides the steps of 8-bit output with noise.
    pub dither: bool,
    /// Smooths the edges of hard shadows over one pixel.
    pub antialias: bool,
    /// Rounds light to this many steps of brightness.
    pub bands: Option<u32>,
    /// Computes light in squares of this side, in world units, fixed to the world's grid.
    pub light_pixel: Option<f32>,
    /// The light buffer's size as a share of the view's, up to 1.
    pub light_scale: f32,
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            exposure: 1.0,
            tone_map: ToneMap::None,
            bloom: None,
            dither: true,
            antialias: true,
            bands: None,
            light_pixel: None,
            light_scale: 1.0,
        }
    }
}

/// How values above 1 are brought into range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ToneMap {
    /// They are clipped.
    #[default]
    None,
    /// `x / (1 + x)` on the brightest channel, which keeps hues.
    Reinhard,
    /// An S-curve with deep shadows, whose highlights run to white.
    Filmic,
}

/// A glow round bright pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// The linear value above which pixels glow.
    pub threshold: f32,
    /// A factor on the glow.
    pub intensity: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 1.0, intensity: 0.3 }
    }
}

/// A named state of a scene's lighting. Lights choose theirs with [`Light::variants`](super::Light::variants).
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// Such as "day".
    pub name: String,
    /// Replaces the scene's ambient light.
    pub ambient: Option<Vec3>,
    /// Painted light that is added in this variant.
    pub lightmap: Option<PaintedLightmap>,
}

/// An sRGB picture that is added to the light. It is sampled clamp-to-edge.
#[derive(Clone, Debug, PartialEq)]
pub struct PaintedLightmap {
    /// The picture. Its first row lies at the smallest y.
    pub image: Image,
    /// The world rectangle that it is stretched over.
    pub area: Bounds,
    /// A factor on it.
    pub intensity: f32,
}

/// A line-of-sight mask: the picture is darkened wherever opaque occluders hide it from a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// The eye, in world units.
    pub position: Vec2,
    /// The occluder layers that block the view.
    pub layers: Layers,
    /// Half the eye's width, in world units, which softens the mask's edges.
    pub source_radius: f32,
    /// The share of their brightness that hidden places keep, 0 to 1.
    pub hidden: f32,
}

impl Sight {
    /// A sharp mask that blacks out all that `position` cannot see.
    pub fn from_point(position: Vec2) -> Self {
        Self { position, layers: Layers::ALL, source_radius: 0.0, hidden: 0.0 }
    }
}
