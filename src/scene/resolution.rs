//! The default bake resolution, derived from the sizes of a scene's static content. See docs/baking.md.

use super::Scene;

/// The texel side for a world whose unit is about a pixel.
const PIXEL_WORLD_TEXEL: f32 = 2.0;

// A world's unit is larger than a pixel if any of these sizes, in world units, is not reached.
const MIN_PIXEL_LIGHT_RADIUS: f32 = 16.0;
const MIN_PIXEL_OCCLUDER_SIZE: f32 = 4.0;
const MIN_PIXEL_WORLD_SIDE: f32 = 64.0;

/// From this median light radius on, small occluders are details of a world in pixels.
const LARGE_LIGHT_RADIUS: f32 = 256.0;

// In a world with larger units, the number of texels across each of these.
const TEXELS_PER_OCCLUDER: f32 = 8.0;
const MIN_TEXELS_PER_RADIUS: f32 = 64.0;
const MAX_TEXELS_PER_RADIUS: f32 = 512.0;
const MIN_TEXELS_PER_WORLD: f32 = 256.0;
/// A square of this side has `limits::BAKE_PAGES` pages.
const MAX_TEXELS_PER_WORLD: f32 = 65_536.0;

impl Scene {
    /// The texels per world unit that bakes use: [`resolution`](super::BakeSettings::resolution) if that is set, or else a
    /// power of two of at least 0.5 that suits the sizes of the static occluders, the mixed and baked
    /// lights and the world.
    pub fn bake_resolution(&self) -> f32 {
        self.settings.bake.explicit_resolution().unwrap_or_else(|| self.derive_texel_side().recip())
    }

    fn derive_texel_side(&self) -> f32 {
        let (radius, occluder_size) = (self.lamps.baked_sizes.median(), self.casters.baked_sizes.median());
        let world_side = self.settings.world.map(|world| world.size().max_element());
        let is_below = |size: Option<f32>, limit: f32| size.is_some_and(|size| size < limit);
        let has_large_units = is_below(self.lamps.baked_sizes.max(), MIN_PIXEL_LIGHT_RADIUS)
            || is_below(world_side, MIN_PIXEL_WORLD_SIDE)
            || (is_below(occluder_size, MIN_PIXEL_OCCLUDER_SIZE)
                && radius.is_none_or(|radius| radius < LARGE_LIGHT_RADIUS));
        if !has_large_units {
            return PIXEL_WORLD_TEXEL;
        }
        let mut texel = occluder_size.map_or(PIXEL_WORLD_TEXEL, |size| size / TEXELS_PER_OCCLUDER);
        if let Some(radius) = radius {
            texel = texel.clamp(radius / MAX_TEXELS_PER_RADIUS, radius / MIN_TEXELS_PER_RADIUS);
        }
        if let Some(side) = world_side {
            let side = round_up_to_power_of_two(side);
            texel = texel.clamp(side / MAX_TEXELS_PER_WORLD, side / MIN_TEXELS_PER_WORLD);
        }
        texel.clamp(super::limits::COORDINATE.recip(), PIXEL_WORLD_TEXEL)
    }
}

fn round_up_to_power_of_two(value: f32) -> f32 {
    const MANTISSA_MASK: u32 = (1 << 23) - 1;
    f32::from_bits((value.to_bits() + MANTISSA_MASK) & !MANTISSA_MASK)
}
