//! Turns a material's pictures into texels that can be filtered: weighted by coverage, with mip levels.

use std::sync::LazyLock;

use glam::{IVec2, UVec2};
use wgpu::TextureFormat;

use crate::geometry::cells;
use crate::scene::{Image, linear_from_srgb, srgb_from_linear};

/// Linear values are held in 16 bits, which tells all sRGB bytes apart.
static DECODED: LazyLock<[u16; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| (linear_from_srgb(byte as f32 / 255.0) * 65535.0).round() as u16));
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|linear| (srgb_from_linear(f32::from(linear) / 65535.0) * 255.0).round() as u8).collect()
});

type Texel = [u8; 4];

/// What a picture of a material holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Map {
    Albedo,
    Normal,
    /// Specular or emissive colour.
    Color,
}

impl Map {
    pub(super) fn format(self) -> TextureFormat {
        if self == Self::Normal { TextureFormat::Rgba8Snorm } else { TextureFormat::Rgba8UnormSrgb }
    }

    /// `image` at `size`, times the alpha of both images, so that what is cut away leaves no fringe.
    ///
    /// If `size` is smaller than the albedo's, the albedo's alpha is replaced by whether the texel covers any
    /// visible pixel. The shader divides by that coverage and multiplies by the albedo's own alpha.
    pub(super) fn first_level(self, image: &Image, albedo: &Image, size: UVec2) -> Vec<Texel> {
        let (decoded, encoded) = (&*DECODED, &ENCODED[..]);
        let coverage = (size != albedo.size()).then(|| compute_coverage(albedo, size));
        let stretched = |index: usize| {
            let at = UVec2::new(index as u32 % size.x, index as u32 / size.x);
            image.pixel((at * 2 + 1) * image.size() / (size * 2))
        };
        let texel = |(index, &under): (usize, &Texel)| {
            let [r, g, b, a] = if self == Self::Albedo { under } else { stretched(index) };
            let alpha = if self == Self::Color { u32::from(a) * u32::from(under[3]) / 255 } else { under[3].into() };
            let [r, g, b] = match (self, alpha) {
                (Self::Normal, _) => [r, g, b].map(|byte| ((i32::from(byte) - 128) * alpha as i32 / 255) as u8),
                (_, 255) => [r, g, b],
                _ => [r, g, b].map(|byte| encoded[(u32::from(decoded[usize::from(byte)]) * alpha / 255) as usize]),
            };
            [r, g, b, if coverage.is_some() { under[3] } else { alpha as u8 }]
        };
        coverage.as_deref().unwrap_or(albedo.pixels().as_chunks().0).iter().enumerate().map(texel).collect()
    }

    /// The means of squares of four. An odd last row or column is left out, so texels keep their place.
    pub(super) fn next_level(self, texels: &[Texel], size: UVec2) -> Vec<Texel> {
        let (width, decoded, encoded) = (size.x as usize, &*DECODED, &ENCODED[..]);
        let mean = |square: [Texel; 4]| {
            std::array::from_fn(|channel| {
                let bytes = square.map(|texel| texel[channel]);
                match (self, channel) {
                    (Self::Normal, _) => (bytes.map(|byte| i32::from(byte as i8)).iter().sum::<i32>() / 4) as u8,
                    (_, 3) => ((bytes.map(u32::from).iter().sum::<u32>() + 2) / 4) as u8,
                    _ => encoded[bytes.map(|byte| usize::from(decoded[usize::from(byte)])).iter().sum::<usize>() / 4],
                }
            })
        };
        let mut halved = Vec::with_capacity(texels.len() / 4);
        for (top, bottom) in texels.chunks_exact(width * 2).map(|rows| rows.split_at(width)) {
            let pairs = top.as_chunks().0.iter().zip(bottom.as_chunks().0);
            halved.extend(pairs.map(|(&[a, b], &[c, d])| mean([a, b, c, d])));
        }
        halved
    }
}

/// A grid of `size` over `albedo`, whose alpha is 255 in the cells that overlap a pixel with any alpha, and else 0.
fn compute_coverage(albedo: &Image, size: UVec2) -> Vec<Texel> {
    let is_covered = |cell: UVec2| {
        let (first, last) = (cell * albedo.size() / size, ((cell + 1) * albedo.size() - 1) / size);
        cells(first.as_ivec2(), last.as_ivec2()).any(|pixel| albedo.pixel(pixel.as_uvec2())[3] > 0)
    };
    cells(IVec2::ZERO, size.as_ivec2() - 1).map(|cell| [u8::from(is_covered(cell.as_uvec2())) * 255; 4]).collect()
}
