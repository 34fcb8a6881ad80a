//! Bounce light. Walls are cut into short surfels that glow with what they reflect and emit, and
//! each point adds up the surfels that it sees, by exact angles and so without noise.
//!
//! The work is done in tiles, which are the squares of level 0's pages. Light travels less than a
//! tile per bounce, so a tile depends only on a few rings of others. Lights that different layers block
//! have different walls to bounce between, and so tiles of their own.

mod floor;
mod gather;
mod surface;
mod tops;

use std::sync::OnceLock;

use glam::{IVec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::canvas::Canvas;
use super::grid::{PAGE_SIDE, PageKey};
use super::stage::Stage;
use crate::geometry::cells;
use crate::scene::Layers;
use crate::threads;
use crate::trace::Digest;
use gather::Surroundings;
use surface::Surface;
pub(super) use tops::Tops;

/// How far light travels in one bounce, in texels of level 0. With a surfel and a step of the
/// floor's lattice it stays under a tile's side.
const RANGE: f32 = 120.0;
/// From this level on, a texel is wider than bounce light travels.
const COARSE: u8 = 7;
/// Tiles kept between batches.
const KEPT_TILES: usize = 2048;

#[derive(Default)]
pub(super) struct Bounce {
    tiles: FxHashMap<TileKey, Tile>,
    /// Counts edits. A tile's key is checked again after each.
    epoch: u64,
    has_emission: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TileKey {
    at: IVec2,
    /// Those of its walls, which are just those that block its lights.
    layers: Layers,
}

impl TileKey {
    /// This tile and some rings round it.
    fn with_rings(self, rings: i32) -> impl Iterator<Item = Self> {
        cells(self.at - rings, self.at + rings).map(move |at| Self { at, ..self })
    }
}

struct Tile {
    key: Digest,
    epoch: u64,
    surface: OnceLock<Surface>,
    /// After each number of bounces, the light that leaves each surfel in each variant.
    glows: Vec<OnceLock<Vec<Vec3>>>,
}

/// How far from an edit, in texels of level 0, indirect light can change after this many steps.
pub(super) fn influence(steps: u32) -> f32 {
    (steps * PAGE_SIDE) as f32
}

impl Bounce {
    pub(super) fn note_edit(&mut self) {
        self.epoch += 1;
    }

    /// Brings the keys of all the tiles that `pages` depend on up to date.
    pub(super) fn survey(&mut self, pages: impl Iterator<Item = PageKey>, stage: &Stage) {
        if self.has_emission != (stage.emissive > 0) {
            *self = Self { has_emission: stage.emissive > 0, ..Self::default() };
        }
        let needed: FxHashSet<_> = pages.flat_map(|page| self.tiles_for(page, stage)).collect();
        if self.tiles.len() > KEPT_TILES {
            self.tiles.retain(|at, _| needed.contains(at));
        }
        let is_unchecked = |at: &TileKey| self.tiles.get(at).is_none_or(|tile| tile.epoch != self.epoch);
        let unchecked: Vec<_> = needed.into_iter().filter(is_unchecked).collect();
        let bounces = stage.recipe.bounces;
        for (at, key) in threads::map(&unchecked, |&at| (at, surface::key(at, stage))) {
            if let Some(tile) = self.tiles.get_mut(&at).filter(|tile| tile.key == key) {
                tile.epoch = self.epoch;
                continue;
            }
            for bounce in 1..=bounces {
                for near in at.with_rings(self.rings(bounce) - 1) {
                    self.tiles.get_mut(&near).map(|tile| tile.glows[bounce as usize].take());
                }
            }
            let glows = vec![OnceLock::new(); bounces as usize + 1];
            self.tiles.insert(at, Tile { key, epoch: self.epoch, surface: OnceLock::new(), glows });
        }
    }

    /// A hash of all that a surveyed page's indirect light depends on.
    pub(super) fn key(&self, page: PageKey, stage: &Stage) -> Digest {
        self.tiles_for(page, stage).map(|at| self.tiles[&at].key.with(&[stage.recipe.bounces])).collect()
    }

    /// A hash of the glowing walls round a surveyed page. It costs more than the [key](Self::key), but
    /// stays the same when walls keep an edit's light away.
    pub(super) fn outcome(&self, page: PageKey, stage: &Stage) -> Digest {
        let of = |tile| self.surface(tile, stage).shape.with(self.glow(tile, stage.recipe.bounces, stage));
        tiles_round(page, 1, self.rings(stage.recipe.bounces), stage).map(of).fold(Digest::default(), Digest::then)
    }

    /// Adds a surveyed page's indirect light to the canvas of its lit texels.
    pub(super) fn paint(&self, page: PageKey, stage: &Stage, canvas: &mut Canvas) {
        let (first, last) = stage.recipe.layout.lit_texels(page);
        for tile @ TileKey { at, layers } in tiles_round(page, 0, self.rings(stage.recipe.bounces), stage) {
            if let Some(surroundings) = self.surroundings(tile, stage.recipe.bounces, stage) {
                let side = (PAGE_SIDE >> page.0) as i32;
                let texels = ((at * side).max(first), ((at + 1) * side - 1).min(last));
                floor::paint(surroundings, stage, layers, page.0, texels, |texel, variant, light| {
                    let texel = (texel - first).as_uvec2();
                    canvas.add(variant, (texel.y * canvas.patch.size.x + texel.x) as usize, light);
                });
            }
        }
    }

    /// How many rings of tiles the light that is gathered after this many bounces comes from.
    fn rings(&self, bounces: u32) -> i32 {
        bounces as i32 + i32::from(self.has_emission)
    }

    fn tiles_for(&self, page: PageKey, stage: &Stage) -> impl Iterator<Item = TileKey> + use<> {
        let rings = self.rings(stage.recipe.bounces);
        tiles_round(page, rings, rings, stage)
    }

    /// The walls that points of a tile can see, glowing as after `bounces`. `None` if all are dark.
    fn surroundings(&self, at: TileKey, bounces: u32, stage: &Stage) -> Option<Surroundings> {
        let near = at.with_rings(1).filter(|_| self.rings(bounces) > 0);
        let near: Vec<_> = near.map(|at| (self.surface(at, stage), self.glow(at, bounces, stage))).collect();
        let glows = near.iter().flat_map(|(_, glow)| *glow).any(|&light| light != Vec3::ZERO);
        glows.then(|| Surroundings::new(&near, stage.recipe))
    }

    fn surface(&self, at: TileKey, stage: &Stage) -> &Surface {
        self.tiles[&at].surface.get_or_init(|| Surface::new(at, stage))
    }

    fn glow(&self, at: TileKey, bounces: u32, stage: &Stage) -> &[Vec3] {
        self.tiles[&at].glows[bounces as usize].get_or_init(|| {
            let (surface, variants) = (self.surface(at, stage), stage.recipe.variants);
            let reflects = bounces > 0 && !surface.surfels.is_empty();
            let mut surroundings = if reflects { self.surroundings(at, bounces - 1, stage) } else { None };
            let mut glow = Vec::with_capacity(surface.direct.len());
            for (surfel, direct) in surface.surfels.iter().zip(surface.direct.chunks_exact(variants)) {
                let face = &surface.faces[surfel.face as usize];
                let albedo = if reflects { face.albedo } else { Vec3::ZERO };
                let seen = surroundings.as_mut().filter(|_| albedo != Vec3::ZERO);
                let gathered = seen.map(|seen| seen.gather(surfel.point, Some(face.normal()))).unwrap_or_default();
                let lit = |(direct, gathered): (&Vec3, Vec3)| face.emission + albedo * (direct + gathered);
                glow.extend(direct.iter().zip(gathered).map(lit));
            }
            glow
        })
    }
}

/// The tiles under a page and `rings` round it, for all the light that can reach it in `steps`.
fn tiles_round(page: PageKey, rings: i32, steps: i32, stage: &Stage) -> impl Iterator<Item = TileKey> + use<> {
    let layout = stage.recipe.layout;
    let sets = (page.0 < COARSE && steps > 0).then(|| {
        let mut sets = stage.blockers_in(layout.area(page).grown(influence(steps as u32) * layout.texel));
        // Every wall blocks the glow of another.
        sets.extend((stage.emissive > 0).then_some(stage.recipe.layers));
        sets
    });
    let (first, last) = layout.lit_texels(page);
    sets.into_iter().flatten().flat_map(move |layers| {
        let [first, last] = [first, last].map(|texel| texel >> (PAGE_SIDE >> page.0).ilog2());
        cells(first - rings, last + rings).map(move |at| TileKey { at, layers })
    })
}
