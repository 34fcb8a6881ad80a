use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

use super::{Error, limits, revision};

/// RGBA8 pixels with straight alpha, in rows from the top. Clones share the pixels.
#[derive(Clone)]
pub struct Image {
    size: UVec2,
    pixels: Arc<[u8]>,
    /// Shared by clones alone, so the GPU's copy can be found without reading the pixels.
    pub(crate) identity: u64,
}

impl Image {
    /// Wraps `size.x * size.y * 4` bytes.
    ///
    /// # Errors
    /// If a side is 0 or past [`limits::IMAGE_SIDE`], or the byte count is another.
    pub fn new(size: UVec2, pixels: impl Into<Arc<[u8]>>) -> Result<Self, Error> {
        let pixels = pixels.into();
        if size.min_element() == 0 || size.max_element() > limits::IMAGE_SIDE {
            let cause = format!("is {}x{}, but each side must be 1 to {}", size.x, size.y, limits::IMAGE_SIDE);
            return Err(Error::invalid("image", cause));
        }
        let expected = size.x as usize * size.y as usize * 4;
        if pixels.len() != expected {
            let cause = format!("has {} bytes, but {}x{} RGBA pixels take {expected}", pixels.len(), size.x, size.y);
            return Err(Error::invalid("image", cause));
        }
        Ok(Self { size, pixels, identity: revision::next() })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// All the bytes.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Its colour times its alpha at `uv`, filtered bilinearly in linear light. It repeats, or clamps to its edge.
    pub(crate) fn sample(&self, uv: Vec2, repeat: bool) -> Vec3 {
        let size = self.size.as_vec2();
        let at = uv * size - 0.5;
        let texel = |step: UVec2| {
            let at = at.floor() + step.as_vec2();
            let [r, g, b, a] = self.pixel(if repeat { at.rem_euclid(size) } else { at }.as_uvec2());
            Vec3::from([r, g, b].map(|byte| linear_from_srgb(f32::from(byte) / 255.0))) * f32::from(a) / 255.0
        };
        let t = at - at.floor();
        texel(UVec2::ZERO).lerp(texel(UVec2::X), t.x).lerp(texel(UVec2::Y).lerp(texel(UVec2::ONE), t.x), t.y)
    }

    /// Tells when the last clone has been dropped.
    pub(crate) fn watch(&self) -> std::sync::Weak<[u8]> {
        Arc::downgrade(&self.pixels)
    }

    /// The pixel at `at`, or the nearest one if that is outside.
    pub fn pixel(&self, at: UVec2) -> [u8; 4] {
        let at = at.min(self.size - 1);
        bytemuck::cast_slice(&self.pixels)[at.y as usize * self.size.x as usize + at.x as usize]
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity || (self.size == other.size && self.pixels == other.pixels)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({}x{})", self.size.x, self.size.y)
    }
}

/// The linear value of an sRGB-encoded one, both 0 to 1.
pub fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The sRGB encoding of a linear value, both 0 to 1.
pub fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
