//! A picture with a height and a material in each pixel, and the maps that are made from it.

use std::path::Path;

use glam::{FloatExt, IVec2, Vec2, Vec3, ivec2, vec2, vec3};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageResult, RgbaImage};
use umbra2d::{linear_from_srgb, srgb_from_linear};

/// The linear colour of sRGB `0xrrggbb`.
pub(crate) fn rgb(hex: u32) -> Vec3 {
    Vec3::from([16, 8, 0].map(|shift| linear_from_srgb(f32::from((hex >> shift) as u8) / 255.0)))
}

/// The colour `t` of the way through `stops`.
pub(crate) fn gradient(stops: &[u32], t: f32) -> Vec3 {
    let place = t.clamp(0.0, 0.9999) * (stops.len() - 1) as f32;
    rgb(stops[place as usize]).lerp(rgb(stops[place as usize + 1]), place.fract())
}

/// The surface in one pixel. The default is transparent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Texel {
    pub albedo: Vec3,
    pub alpha: f32,
    /// In pixels.
    pub height: f32,
    /// Added to the normal that the heights give. y points down the picture.
    pub lean: Vec2,
    pub specular: Vec3,
    pub glow: Vec3,
}

impl Texel {
    pub(crate) fn new(albedo: Vec3, height: f32, gloss: f32) -> Self {
        Self { albedo, alpha: 1.0, height, specular: Vec3::splat(gloss), ..Self::default() }
    }

    pub(crate) fn metal(color: Vec3, height: f32) -> Self {
        Self { specular: color, ..Self::new(color * 0.8, height, 0.0) }
    }

    pub(crate) fn glowing(color: Vec3) -> Self {
        Self { glow: color, ..Self::new(color * 0.1, 0.0, 0.0) }
    }

    pub(crate) fn shaded(self, factor: f32) -> Self {
        Self { albedo: self.albedo * factor, specular: self.specular * factor, ..self }
    }

    pub(crate) fn raised(self, by: f32) -> Self {
        Self { height: self.height + by, ..self }
    }

    /// Lays `top` over it, covering the share `amount`.
    pub(crate) fn lay(&mut self, top: Self, amount: f32) {
        let alpha = self.alpha.lerp(1.0, amount * top.alpha);
        let t = amount * top.alpha / alpha.max(1e-6);
        *self = Self {
            albedo: self.albedo.lerp(top.albedo, t),
            alpha,
            height: self.height.lerp(top.height, t),
            lean: self.lean.lerp(top.lean, t),
            specular: self.specular.lerp(top.specular, t),
            glow: self.glow.lerp(top.glow, t),
        };
    }
}

/// One of a material's pictures.
#[derive(Clone, Copy)]
pub(crate) enum Map {
    Albedo,
    Normal,
    Specular,
    Emissive,
}

pub(crate) struct Sheet {
    size: IVec2,
    texels: Vec<Texel>,
}

impl Sheet {
    /// Asks `paint` for the middle of each pixel.
    pub(crate) fn painted(width: i32, height: i32, paint: impl Fn(Vec2) -> Texel) -> Self {
        let size = ivec2(width, height);
        Self { size, texels: pixels(IVec2::ZERO, size).map(|pixel| paint(pixel.as_vec2() + 0.5)).collect() }
    }

    pub(crate) fn empty(width: i32, height: i32) -> Self {
        Self::painted(width, height, |_| Texel::default())
    }

    pub(crate) fn at(&self, pixel: IVec2) -> Texel {
        let pixel = pixel.clamp(IVec2::ZERO, self.size - 1);
        self.texels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    /// Changes the pixels within `reach` of `center`. `change` gets each one's offset from there.
    pub(crate) fn stamp(&mut self, center: Vec2, reach: Vec2, mut change: impl FnMut(Vec2, &mut Texel)) {
        let from = (center - reach).floor().as_ivec2().max(IVec2::ZERO);
        for pixel in pixels(from, (center + reach).ceil().as_ivec2().min(self.size)) {
            change(pixel.as_vec2() + 0.5 - center, &mut self.texels[(pixel.y * self.size.x + pixel.x) as usize]);
        }
    }

    /// Copies `other` with its top left corner to (x, y).
    pub(crate) fn paste(&mut self, x: i32, y: i32, other: &Self) {
        let half = other.size.as_vec2() / 2.0;
        self.stamp(ivec2(x, y).as_vec2() + half, half, |p, texel| *texel = other.at((p + half).as_ivec2()));
    }

    /// Darkens hollows and brightens ridges, so that relief shows under ambient light too.
    pub(crate) fn weathered(&self) -> Self {
        Self::painted(self.size.x, self.size.y, |p| {
            let (pixel, texel) = (p.as_ivec2(), self.at(p.as_ivec2()));
            let ring = [(2, 0), (-2, 0), (0, 2), (0, -2), (3, 3), (-3, 3), (3, -3), (-3, -3)];
            let around = ring.map(|step| self.at(pixel + IVec2::from(step)).height).iter().sum::<f32>() / 8.0;
            let skyward = self.slope(pixel).dot(vec2(0.1, 0.22));
            texel.shaded((1.0 + (texel.height - around) * 0.2 + skyward).clamp(0.4, 1.4))
        })
    }

    /// Adds a soft dark line round all that is opaque, which parts a prop from the floor.
    pub(crate) fn outlined(&self) -> Self {
        Self::painted(self.size.x, self.size.y, |p| {
            let pixel = p.as_ivec2();
            let near = pixels(pixel - 1, pixel + 2).map(|other| self.at(other).alpha).sum::<f32>();
            let mut texel = Texel { alpha: (near / 3.0).min(0.85), ..Texel::new(rgb(0x140e14), 0.0, 0.0) };
            texel.lay(self.at(pixel), 1.0);
            texel
        })
    }

    fn slope(&self, pixel: IVec2) -> Vec2 {
        let rise = |step| self.at(pixel + step).height - self.at(pixel - step).height;
        (vec2(rise(IVec2::X), rise(IVec2::Y)) / 2.0).clamp_length_max(1.4)
    }

    fn encoded(&self, pixel: IVec2, map: Map) -> [u8; 4] {
        let mut texel = self.at(pixel);
        if texel.alpha == 0.0 {
            // Filtering reads the colour of transparent pixels beside an edge.
            let beside = pixels(pixel - 1, pixel + 2).map(|other| self.at(other));
            texel = Texel { alpha: 0.0, ..beside.fold(texel, |a, b| if b.alpha > a.alpha { b } else { a }) };
        }
        let srgb = |color: Vec3| color.to_array().map(|value| (srgb_from_linear(value) * 255.0).round() as u8);
        let ([r, g, b], alpha) = match map {
            Map::Albedo => (srgb(texel.albedo), texel.alpha),
            Map::Specular => (srgb(texel.specular).map(|value| value & !7), 1.0),
            Map::Emissive => (srgb(texel.glow), 1.0),
            Map::Normal => {
                let lean = texel.lean - self.slope(pixel);
                // Six bits are enough, and compress better.
                (vec3(lean.x, -lean.y, 1.0).normalize().to_array().map(|value| (value * 127.0 + 130.0) as u8 & !3), 1.0)
            }
        };
        [r, g, b, (alpha * 255.0).round() as u8]
    }

    /// Writes one map as a PNG, or as a JPEG if `path` ends in `.jpg`.
    pub(crate) fn save(&self, map: Map, path: &Path) -> ImageResult<()> {
        let pixel = |x, y| self.encoded(ivec2(x as i32, y as i32), map).into();
        let picture = DynamicImage::from(RgbaImage::from_fn(self.size.x as u32, self.size.y as u32, pixel));
        let mut bytes = Vec::new();
        if path.extension().is_some_and(|extension| extension == "jpg") {
            let quality = if matches!(map, Map::Specular) { 60 } else { 86 };
            picture.to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality))?;
        } else {
            let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Best, FilterType::Adaptive);
            picture.write_with_encoder(encoder)?;
        }
        Ok(std::fs::write(path, bytes)?)
    }
}

fn pixels(from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
    (from.y..to.y).flat_map(move |y| (from.x..to.x).map(move |x| ivec2(x, y)))
}
