//! Reads a bake's texels on the CPU.

use glam::{IVec2, Vec2, Vec3};
use half::f16;

use super::Bake;
use super::grid::{PageGrid, locate};
use super::page::Page;
use crate::scene::Scene;

impl Bake {
    /// The lightmap at `point`, filtered as in the picture, unless its pages are not ready.
    pub(crate) fn sample_lightmap(&self, scene: &Scene, point: Vec2) -> Option<Vec3> {
        self.grids(scene).find_map(|grid| {
            let texels = grid.texels_to(point) - 0.5;
            let first = (texels.abs().max_element() < 1e9).then(|| texels.floor())?;
            let [a, b, c, d] =
                self.pages_round(grid, first.as_ivec2(), 1)?.map(|(_, page, index)| baked(page, index, scene));
            let t = (texels - first).as_vec2();
            Some(a.lerp(b, t.x).lerp(c.lerp(d, t.x), t.y))
        })
    }

    /// The grids that the cameras last used, finest first; none if the scene has changed since.
    pub(super) fn grids(&self, scene: &Scene) -> impl Iterator<Item = PageGrid> {
        self.grids.iter().copied().take(if self.is_current(scene) { usize::MAX } else { 0 })
    }

    /// For the corners of the square of texels from `first`, in rows: each one's page and index in it.
    #[inline]
    pub(super) fn pages_round(&self, grid: PageGrid, first: IVec2, side: i32) -> Option<[(IVec2, &Page, usize); 4]> {
        let (home, index) = locate(first);
        let page = self.page(grid.level, home)?;
        let corner = |step: IVec2| {
            let (at, index) = locate(first + step * side);
            Some((at, if at == home { page } else { self.page(grid.level, at)? }, index))
        };
        Some([(home, page, index), corner(IVec2::X)?, corner(IVec2::Y)?, corner(IVec2::ONE)?])
    }
}

/// One lightmap texel, in the variants on show.
#[inline]
pub(super) fn baked(page: &Page, index: usize, scene: &Scene) -> Vec3 {
    if page.baked.content.colors.iter().all(Option::is_none) {
        return Vec3::ZERO;
    }
    let color = |[r, g, b, _]: [f16; 4]| Vec3::new(r.into(), g.into(), b.into());
    scene.variant_weights().filter_map(|(variant, weight)| Some(color(page.lightmap(variant)?[index]) * weight)).sum()
}
