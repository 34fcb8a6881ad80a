//! Splits a large picture into views that join without seams.

use glam::{UVec2, Vec2};

use super::bloom;
use crate::geometry::Bounds;
use crate::scene::{Camera, Scene};

/// How far a tile reaches out for the feet of upright sprites, or for coarse shadows, in pixels.
const FURTHEST: f32 = 512.0;

/// One view of a larger picture.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// The view, and its top left pixel in the picture.
    pub camera: Camera,
    pub corner: UVec2,
    /// The first pixel of the picture that it gives, and the one past the last. The rest is margin.
    pub kept: [UVec2; 2],
}

/// The tiles of `whole`, which keep up to `side` pixels each way and stay within `limit` with their margins.
pub(super) fn tiles(scene: &Scene, whole: Camera, side: u32, limit: u32) -> impl Iterator<Item = Tile> + use<> {
    let size = whole.size;
    // Bloom's texels must lie where they would in one piece.
    let (step, glow) = scene.settings().picture.bloom.map_or((1, 0), |_| bloom::texel_and_reach(size));
    let upright = scene.sprites().filter(|(_, sprite)| sprite.upright && sprite.visible);
    let tallest = || upright.map(|(_, sprite)| sprite.size.length() * whole.zoom + 2.0).fold(0.0, f32::max);
    let margin = if size.max_element() > side { glow + tallest().min(FURTHEST) as u32 } else { 0 };
    let margin = margin.min((limit - side).saturating_sub(step) / 2);
    let starts = move |length: u32| (0..length).step_by(side as usize);
    starts(size.y).flat_map(move |y| starts(size.x).map(move |x| UVec2::new(x, y))).map(move |first| {
        let end = (first + side).min(size);
        let corner = first.saturating_sub(UVec2::splat(margin)) / step * step;
        Tile { camera: crop(&whole, corner, (end + margin).min(size)), corner, kept: [first, end] }
    })
}

/// The part of `whole`, the camera of the whole picture's light buffer, that lies under `view`.
/// Its pixels are the same, and so are its shadow texels, as nearly as can be.
pub(super) fn light_under(view: &Camera, whole: &Camera, texels_per_pixel: f32) -> Camera {
    let corners = Bounds::new(Vec2::ZERO, view.size.as_vec2()).corners();
    let area = Bounds::of(corners.map(|pixel| whole.pixel_from_world(view.world_from_pixel(pixel))));
    // Filters read past the edge.
    let area = area.grown(2.0 + (2.0 / texels_per_pixel).min(FURTHEST));
    let slip = |&pixel: &u32| {
        let texel = f64::from(pixel) * f64::from(texels_per_pixel);
        ((texel - texel.round()).abs() * 256.0) as u32
    };
    let aligned = |last: u32| (last.saturating_sub(256)..=last).rev().min_by_key(slip).unwrap_or(last);
    crop(whole, area.min.as_uvec2().min(whole.size - 1).map(aligned), area.max.ceil().as_uvec2().min(whole.size))
}

fn crop(whole: &Camera, corner: UVec2, end: UVec2) -> Camera {
    let size = end.saturating_sub(corner).max(UVec2::ONE);
    if size == whole.size {
        return *whole;
    }
    let center = whole.world_from_pixel(corner.as_vec2() + size.as_vec2() / 2.0);
    Camera { size, center, focus: whole.focus.or(Some(whole.center)), ..*whole }
}
