//! Occlusion probes: a lattice of a page's texels, with the walls that stand between them.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::Bake;
use super::grid::{CORNERS, PAGE_SIDE, PageGrid, locate};
use super::page::Page;
use super::reach::crossings;
use super::sample::baked;
use crate::geometry::{Bounds, cells};
use crate::scene::{Among, EmitterId, Scene, Source};
use crate::trace::{corner_weights, edges_in, fence_margin};

/// Texels from one probe to the next.
pub(crate) const PROBE_SPACING: i32 = 8;
/// The texel of a page's first probe, along each axis.
pub(crate) const PROBE_OFFSET: i32 = PROBE_SPACING / 2;
const ACROSS: i32 = PAGE_SIDE as i32 / PROBE_SPACING;
/// Texels nearer than this to a wall may have been darkened for filtering.
const BERTH: f32 = 1.5;

/// One page's probes, in rows.
#[derive(Debug)]
pub(super) struct Probes {
    /// For each probe, the page's lights that can reach it and how much of each it sees.
    sights: Vec<Range<u32>>,
    seen: Vec<(u32, f32)>,
    /// For each cell between probes that overlaps the page, the walls near it.
    fences: Vec<Range<u32>>,
    walls: Vec<[Vec2; 2]>,
}

fn position(grid: PageGrid, probe: IVec2) -> Vec2 {
    grid.point((probe * PROBE_SPACING + PROBE_OFFSET).as_dvec2() + 0.5)
}

/// The cell whose first corner is `probe`.
fn cell(grid: PageGrid, probe: IVec2) -> Bounds {
    Bounds { min: position(grid, probe), max: position(grid, probe + 1) }
}

impl Probes {
    fn new(page: &Page, grid: PageGrid, at: IVec2, scene: &Scene) -> Self {
        let (first, last) = (at * ACROSS, (at + 1) * ACROSS - 1);
        let mut probes = Self { sights: Vec::new(), seen: Vec::new(), fences: Vec::new(), walls: Vec::new() };
        for probe in cells(first, last) {
            let (point, start) = (position(grid, probe), probes.seen.len() as u32);
            for ((id, mixed), index) in page.lights.iter().zip(0..) {
                let lamp = &scene.lamps[id.light];
                let emitter = &lamp.emitters[usize::from(id.part)];
                let is_reached = match emitter.source {
                    Source::Sun { .. } => true,
                    Source::Point { position, .. } => {
                        let offset = point - position;
                        let crossed = || crossings(&mixed.fan, offset.y).iter().filter(|&&x| x < offset.x).count();
                        offset.length() < emitter.range(&lamp.light) && (mixed.fan.is_empty() || crossed() % 2 == 1)
                    }
                };
                if is_reached {
                    probes.seen.push((index, page.mask(mixed.channel, locate(probe * PROBE_SPACING + PROBE_OFFSET).1)));
                }
            }
            probes.sights.push(start..probes.seen.len() as u32);
        }
        for probe in cells(first - 1, last) {
            let (cell, start) = (cell(grid, probe), probes.walls.len() as u32);
            let area = cell.grown(fence_margin(cell.size().x));
            scene.casters.query(area, Among::Fixed, |_, caster| {
                if !caster.occluder.is_glass() && scene.settings().shadows.layers.contains(caster.occluder.layer) {
                    edges_in(caster, area, |a, b| probes.walls.push([a, b]));
                }
            });
            probes.fences.push(start..probes.walls.len() as u32);
        }
        probes
    }

    fn sights(&self, probe: IVec2) -> &[(u32, f32)] {
        let probe = probe & (ACROSS - 1);
        let range = &self.sights[(probe.y * ACROSS + probe.x) as usize];
        &self.seen[range.start as usize..range.end as usize]
    }
}

/// What the probes round a point hold.
pub(crate) struct ProbeSample {
    /// The summed weight of the probes that the point sees, up to 1.
    pub trust: f32,
    pub baked: Vec3,
    /// The mixed emitters that they see, each with its visibility.
    pub mixed: SmallVec<[(EmitterId, f32); 8]>,
}

impl Bake {
    /// Visits the probes on open floor in `area`, with their baked light and first four channels,
    /// which are 1 where no light uses them.
    pub(crate) fn probes_in(&self, scene: &Scene, area: Bounds, mut visit: impl FnMut(Vec2, Vec3, [f32; 4])) {
        let Some(grid) = self.grids(scene).next() else { return };
        for (at, page) in self.shelf.pages(grid.level).filter(|(at, _)| grid.page_patch(*at).bounds().overlaps(area)) {
            let probes = page.probes.get_or_init(|| Probes::new(page, grid, at, scene));
            for probe in cells(at * ACROSS, (at + 1) * ACROSS - 1) {
                let (point, mut is_buried) = (position(grid, probe), false);
                let spot = Bounds::around(point, 0.0);
                scene.casters.query(spot, Among::Fixed, |_, caster| is_buried |= caster.body.contains(point));
                let mut channels = [1.0; 4];
                for &(light, seen) in probes.sights(probe) {
                    if let Some(channel) = channels.get_mut(usize::from(page.lights[light as usize].1.channel)) {
                        *channel = seen;
                    }
                }
                if area.contains(point) && !is_buried {
                    visit(point, baked(page, locate(probe * PROBE_SPACING + PROBE_OFFSET).1, scene), channels);
                }
            }
        }
    }

    /// Interpolates the probes round `point`, unless their pages are not ready.
    pub(crate) fn sample_probes(&self, scene: &Scene, point: Vec2) -> Option<ProbeSample> {
        let (grid, first, around) = self.grids(scene).find_map(|grid| {
            let first = ((grid.texels_to(point) - 0.5 - f64::from(PROBE_OFFSET)) / f64::from(PROBE_SPACING)).floor();
            let first = (first.abs().max_element() < 1e8).then(|| first.as_ivec2())?;
            Some((grid, first, self.pages_round(grid, first * PROBE_SPACING + PROBE_OFFSET, PROBE_SPACING)?))
        })?;
        let probes = around.map(|(at, page, _)| page.probes.get_or_init(|| Probes::new(page, grid, at, scene)));
        // The page that holds the point is the one that is hidden when a wall beside it moves.
        let home = locate(grid.texels_to(point).floor().as_ivec2()).0;
        let corner = around.iter().position(|(at, ..)| *at == home)?;
        let local = first - home * ACROSS + 1;
        let fence = &probes[corner].fences[(local.y * (ACROSS + 1) + local.x) as usize];
        let walls = &probes[corner].walls[fence.start as usize..fence.end as usize];
        let weights = corner_weights(cell(grid, first), point, walls, BERTH * grid.texel);

        let trust = weights.iter().sum();
        let mut sample = ProbeSample { trust, baked: Vec3::ZERO, mixed: SmallVec::new() };
        for corner in (0..4).filter(|&corner| weights[corner] > 0.0) {
            let ((_, page, index), weight) = (around[corner], weights[corner] / trust);
            sample.baked += baked(page, index, scene) * weight;
            for &(light, seen) in probes[corner].sights(first + CORNERS[corner]).iter().filter(|(_, seen)| *seen > 0.0)
            {
                let id = page.lights[light as usize].0;
                match sample.mixed.iter_mut().find(|(known, _)| *known == id) {
                    Some((_, sum)) => *sum += seen * weight,
                    None => sample.mixed.push((id, seen * weight)),
                }
            }
        }
        Some(sample)
    }
}
