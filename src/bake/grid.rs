//! Where pages and their texels lie in the world.

use glam::{DVec2, IVec2, UVec2, Vec2};

use crate::geometry::Bounds;
use crate::scene::{Camera, Scene};
use crate::trace::Patch;

/// Texels along a page's side.
pub(crate) const PAGE_SIDE: u32 = 128;
pub(crate) const PAGE_TEXELS: usize = (PAGE_SIDE * PAGE_SIDE) as usize;
/// Texels per screen pixel past which the next coarser level is used.
const DENSEST: f32 = 1.5;
/// Texels past its own within which walls matter to a page: those between its probes and the next.
const MARGIN: f32 = 8.0;
/// Keeps the index of every texel within an `i32`.
const LAST_PAGE: f64 = (1 << 23) as f64;

/// The corners of a unit square, in rows.
pub(super) const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// Names a page: its level, and its column and row.
pub(crate) type PageKey = (u8, IVec2);

/// The pages of one level. Texel (i, j) is centred at `origin + (i + 0.5, j + 0.5) * texel`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PageGrid {
    pub level: u8,
    pub origin: Vec2,
    pub texel: f32,
}

impl PageGrid {
    /// The first and the last page that filtering reads for points of `area`.
    pub(crate) fn pages_under(&self, area: Bounds) -> (IVec2, IVec2) {
        let page = |point: Vec2, margin: f64| {
            let page = (self.texels_to(point) + margin) / f64::from(PAGE_SIDE);
            page.floor().min(DVec2::splat(LAST_PAGE)).max(DVec2::splat(-LAST_PAGE)).as_ivec2()
        };
        (page(area.min, -1.0), page(area.max, 1.0))
    }

    /// How many texels `point` is from the origin.
    pub(crate) fn texels_to(&self, point: Vec2) -> DVec2 {
        (point.as_dvec2() - self.origin.as_dvec2()) / f64::from(self.texel)
    }

    /// The point that is `texels` from the origin.
    pub(crate) fn point(&self, texels: DVec2) -> Vec2 {
        (self.origin.as_dvec2() + texels * f64::from(self.texel)).as_vec2()
    }

    /// The texels from `first` to `last`.
    pub(crate) fn patch(&self, first: IVec2, last: IVec2) -> Patch {
        Patch { first: self.point(first.as_dvec2() + 0.5), texel: self.texel, size: (last - first + 1).as_uvec2() }
    }

    pub(crate) fn page_patch(&self, at: IVec2) -> Patch {
        self.patch(at * PAGE_SIDE as i32, (at + 1) * PAGE_SIDE as i32 - 1)
    }
}

/// The settings that say where texels lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub world: Option<Bounds>,
    /// The side of a texel of level 0.
    pub texel: f32,
}

impl Default for Layout {
    fn default() -> Self {
        Self::of(&Scene::default())
    }
}

impl Layout {
    pub(crate) fn of(scene: &Scene) -> Self {
        Self { world: scene.settings().world, texel: 1.0 / scene.bake_resolution() }
    }

    pub(crate) fn grid(&self, level: u8) -> PageGrid {
        let origin = self.world.map_or(Vec2::ZERO, |world| world.min);
        PageGrid { level, origin, texel: self.texel * 2f32.powi(level.into()) }
    }

    pub(crate) fn grid_for(&self, camera: &Camera) -> PageGrid {
        // Texels finer than the coordinates there can tell apart would be countless.
        let precision = camera.center.abs().max(self.grid(0).origin.abs()).max_element() * f32::EPSILON;
        let finest = precision.max(1.0 / (camera.zoom * DENSEST));
        self.grid((0..64).find(|&level| self.grid(level).texel >= finest).unwrap_or(64))
    }

    /// The first and the last page of level 0 that a stored bake of `scene` has.
    #[cfg(feature = "files")]
    pub(crate) fn pages_of(&self, scene: &Scene) -> (IVec2, IVec2) {
        use crate::scene::Item;
        let staged = || scene.lamps.iter().map(|(_, lamp)| lamp).filter(|lamp| super::stage::is_staged(lamp));
        let walls = || scene.casters.iter().map(|(_, caster)| caster).filter(|caster| caster.is_fixed());
        let content = || {
            let lights = staged().filter(|lamp| !lamp.light.is_sun()).map(Item::bounds);
            lights.chain(walls().map(Item::bounds)).fold(Bounds::EMPTY, Bounds::union)
        };
        let area = self.world.unwrap_or_else(content);
        if area.is_empty() || (staged().next().is_none() && !walls().any(super::stage::is_emissive)) {
            return (IVec2::ZERO, IVec2::NEG_ONE);
        }
        let (first, last) = self.grid(0).pages_under(area.grown(-1.5 * self.texel));
        (first.min(last), first.max(last))
    }

    /// The texel whose light a lightmap holds at `texel`: outside the world, the nearest inside.
    pub(crate) fn clamp(&self, level: u8, texel: IVec2) -> IVec2 {
        let Some(world) = self.world else { return texel };
        // The slack keeps rounding from adding a texel to a world that ends on a boundary.
        let count = (self.grid(level).texels_to(world.max) - 1e-3).ceil().as_ivec2();
        texel.min(count - 1).max(IVec2::ZERO)
    }

    /// The first and the last texel that a page's lightmap is taken from.
    pub(crate) fn lit_texels(&self, (level, at): PageKey) -> (IVec2, IVec2) {
        (self.clamp(level, at * PAGE_SIDE as i32), self.clamp(level, (at + 1) * PAGE_SIDE as i32 - 1))
    }

    /// The area whose light and shadows a page depends on.
    pub(crate) fn area(&self, key: PageKey) -> Bounds {
        let (grid, (first, last)) = (self.grid(key.0), self.lit_texels(key));
        grid.page_patch(key.1).bounds().union(grid.patch(first, last).bounds()).grown(MARGIN * grid.texel)
    }
}

/// The page that holds a texel, and the texel's index in it.
#[inline]
pub(crate) fn locate(texel: IVec2) -> (IVec2, usize) {
    (texel >> PAGE_SIDE.ilog2(), (texel.as_uvec2() % PAGE_SIDE).dot(UVec2::new(1, PAGE_SIDE)) as usize)
}
