//! Editors blend sRGB values and the renderer blends light, so an editor's alpha means another here.

use glam::{UVec2, Vec2, Vec3, Vec4};

use crate::geometry::Bounds;
use crate::scene::{Image, linear_from_srgb};

/// The encoded grey over which the two come out the same. Black art does over any ground.
const GROUND: f32 = 0.35;
const GAMMA: f32 = 2.2;

/// The alpha that blends light as `alpha` blends encoded values, for art of this encoded `grey`.
fn matched(alpha: f32, grey: f32) -> f32 {
    if (grey - GROUND).abs() < 0.01 {
        return alpha;
    }
    let [ground, art, blended] = [GROUND, grey, GROUND + (grey - GROUND) * alpha].map(|value| value.powf(GAMMA));
    (blended - ground) / (art - ground)
}

/// Luma, which weighs encoded values, where luminance weighs light.
fn grey_of([red, green, blue, _]: [u8; 4]) -> f32 {
    Vec3::from([red, green, blue].map(f32::from)).dot(Vec3::new(0.3, 0.6, 0.1)) / 255.0
}

pub(super) fn for_linear_blending(mut pixel: [u8; 4]) -> [u8; 4] {
    if (1..255).contains(&pixel[3]) {
        pixel[3] = (matched(f32::from(pixel[3]) / 255.0, grey_of(pixel)) * 255.0).round() as u8;
    }
    pixel
}

/// The same for a linear tint on a region of an image, or on plain white.
pub(super) fn of_tint(tint: Vec4, art: Option<(&Image, Bounds)>) -> Vec4 {
    if tint.w == 1.0 {
        return tint;
    }
    let grey = art.map_or(1.0, |(image, region)| {
        let places = (0..16).map(|at| region.min + region.size() * (UVec2::new(at % 4, at / 4).as_vec2() + 0.5) / 4.0);
        let pixels = places.map(|place| image.pixel(place.as_uvec2()));
        let weighted = pixels.map(|pixel| Vec2::new(grey_of(pixel), 1.0) * (f32::from(pixel[3]) + 0.01));
        let sum: Vec2 = weighted.sum();
        sum.x / sum.y
    });
    let shade = tint.truncate().element_sum() / 3.0;
    tint.with_w(matched(tint.w, (linear_from_srgb(grey) * shade).powf(1.0 / GAMMA)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_black_over_white_is_the_editors_grey() {
        let alphas = [f32::from(for_linear_blending([0, 0, 0, 128])[3]) / 255.0, of_tint(Vec4::W * 0.5, None).w];
        assert!(alphas.iter().all(|alpha| (1.0 - alpha - linear_from_srgb(0.5)).abs() < 0.006), "{alphas:?}");
        assert_eq!(for_linear_blending([9, 9, 9, 255]), [9, 9, 9, 255]);
    }
}
