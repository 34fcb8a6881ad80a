//! Indirect light on the floor: gathered on a coarse lattice, and interpolated round the walls.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::gather::{Gathered, Surroundings};
use super::surface::{Face, skin};
use crate::bake::grid::{CORNERS, PageGrid};
use crate::bake::stage::Stage;
use crate::geometry::{Bounds, cells, nearest_on_segment};
use crate::scene::Layers;
use crate::trace::{corner_weights, fence_margin, filter_keeps};

/// The lattice's spacing, in texels of level 0.
const SPACING: i32 = 4;
/// A cell whose corners differ by more than this step plus this share is gathered texel by texel.
const STEEP_STEP: f32 = 0.02;
const STEEP_SHARE: f32 = 0.1;
/// So is one that is brighter than this, if a wall hides some of its corners.
const BRIGHT: f32 = 0.4;
/// How many texels the light of the floor is carried onto the walls beside it.
const RIM: i32 = 2;

/// Gives `add` each variant's light for the texels of a level from `first` to `last`.
pub(super) fn paint(
    surroundings: Surroundings,
    stage: &Stage,
    layers: Layers,
    level: u8,
    (first, last): (IVec2, IVec2),
    mut add: impl FnMut(IVec2, usize, Vec3),
) {
    // At coarser levels walls are thinner than their rims would be.
    let rim = if level == 0 { RIM } else { 0 };
    let mut floor = Floor::new(surroundings, stage, layers, level, first - rim, last + rim);
    let rims = floor.fill();
    let mut copy = |texel: IVec2, source: IVec2, share: f32| {
        for (variant, &light) in floor.light(source).iter().enumerate().filter(|(_, light)| **light != Vec3::ZERO) {
            add(texel, variant, light * share);
        }
    };
    cells(first, last).for_each(|texel| copy(texel, texel, 1.0));
    for (texel, source, share) in rims {
        if texel == texel.clamp(first, last) && (source - texel).abs().max_element() <= rim {
            copy(texel, source, share);
        }
    }
}

struct Floor<'a> {
    surroundings: Surroundings,
    stage: &'a Stage,
    layers: Layers,
    grid: PageGrid,
    spacing: i32,
    first: IVec2,
    last: IVec2,
    /// Gathered when first needed. It has room for the corners of all cells with a texel.
    lattice: Vec<Option<Gathered>>,
    /// For each texel and variant.
    texels: Vec<Vec3>,
}

impl<'a> Floor<'a> {
    fn new(surroundings: Surroundings, stage: &'a Stage, layers: Layers, level: u8, first: IVec2, last: IVec2) -> Self {
        let (grid, spacing) = (stage.recipe.layout.grid(level), (SPACING >> level).max(1));
        let texels = vec![Vec3::ZERO; (last - first + 1).element_product() as usize * stage.recipe.variants];
        let mut floor = Self { surroundings, stage, layers, grid, spacing, first, last, lattice: Vec::new(), texels };
        floor.lattice = vec![None; (floor.cell(last) - floor.cell(first) + 2).element_product() as usize];
        floor
    }

    /// Lights the floor's texels. Returns the walls' texels that borrow a share of a floor texel's light.
    fn fill(&mut self) -> Vec<(IVec2, IVec2, f32)> {
        let (spacing, side) = (self.spacing, self.grid.texel);
        let skin = skin(self.center(self.first), self.stage.recipe.layout.texel);
        let margin = fence_margin(spacing as f32 * side).max(2.5 * side);
        let touching = |area: Bounds| move |face: &Face| Bounds::of([face.a, face.b]).overlaps(area.grown(margin));
        let opaque: Vec<_> =
            self.surroundings.walls.iter().map(|wall| wall.face).filter(|face| !face.is_glass()).collect();
        let (low, high) = (self.cell(self.first), self.cell(self.last));
        let (mut in_row, mut near, mut fence, mut rims) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for cell in cells(low, high) {
            let bounds = Bounds { min: self.center(cell * spacing), max: self.center((cell + 1) * spacing) };
            if cell.x == low.x {
                let row = Bounds { max: bounds.max.with_x(self.center((high + 1) * spacing).x), ..bounds };
                in_row.clear();
                in_row.extend(opaque.iter().copied().filter(touching(row)));
            }
            near.clear();
            near.extend(in_row.iter().copied().filter(touching(bounds)));
            if near.is_empty() && self.stage.solid_at(bounds.min, self.layers).is_some() {
                continue;
            }
            fence.clear();
            fence.extend(near.iter().map(|face| [face.a, face.b]));
            for texel in cells((cell * spacing).max(self.first), ((cell + 1) * spacing - 1).min(self.last)) {
                let point = self.center(texel);
                let is_on_wall = near.iter().any(|face| face.distance(point) < skin);
                if is_on_wall || (!near.is_empty() && self.stage.solid_at(point, self.layers).is_some()) {
                    rims.extend(self.lender(point, &near).map(|(source, share)| (texel, source, share)));
                    continue;
                }
                let kept = near.iter().map(|face| kept_before(face, &near, point, side)).fold(1.0, f32::min);
                if kept > 0.0 {
                    let light = self.interpolate(cell, point, corner_weights(bounds, point, &fence, skin));
                    let slots = self.slots(texel);
                    self.texels[slots].iter_mut().zip(&light).for_each(|(slot, light)| *slot = light * kept);
                }
            }
        }
        rims
    }

    fn interpolate(&mut self, cell: IVec2, point: Vec2, weights: [f32; 4]) -> Gathered {
        let (total, mut light) = (weights.iter().sum::<f32>(), Gathered::default());
        if self.spacing == 1 || total < 1e-3 {
            return self.surroundings.gather(point, None);
        }
        let (low, high) = (self.cell(self.first), self.cell(self.last));
        let (mut least, mut most) = (Vec3::INFINITY, Vec3::ZERO);
        for corner in (0..4).filter(|&corner| weights[corner] > 0.0) {
            let at = cell + CORNERS[corner];
            let center = self.center(at * self.spacing);
            let known = &mut self.lattice[(at - low).dot(IVec2::new(1, high.x - low.x + 2)) as usize];
            let known =
                &known.get_or_insert_with(|| self.surroundings.gather(center, None))[..self.stage.recipe.variants];
            light.iter_mut().zip(known).for_each(|(light, known)| *light += known * (weights[corner] / total));
            let sum: Vec3 = known.iter().sum();
            (least, most) = (least.min(sum), most.max(sum));
        }
        // Beside a bright corner the light bends too sharply to be interpolated.
        let is_steep = (most * (1.0 - STEEP_SHARE) - least).max_element() > STEEP_STEP
            || (weights.contains(&0.0) && most.max_element() > BRIGHT);
        if is_steep { self.surroundings.gather(point, None) } else { light }
    }

    /// The floor texel whose light a point just inside a wall takes, and what share of it. Without
    /// this, filtering would draw a dark line round every wall.
    fn lender(&self, point: Vec2, near: &[Face]) -> Option<(IVec2, f32)> {
        let side = self.grid.texel;
        let before = |face: &Face| {
            let (normal, foot) = (face.normal(), nearest_on_segment(point, face.a, face.b));
            self.grid.texels_to(foot + normal * normal.abs().element_sum() * side * 0.55).floor().as_ivec2()
        };
        let is_within_filter = |face: &&Face| filter_keeps(face.distance(point), face.normal(), side) < 1.0;
        // The faces of a seam between two solids have no floor before them.
        let is_open = |face: &&Face| self.stage.solid_at(self.center(before(face)), self.layers).is_none();
        let lenders = near.iter().filter(is_within_filter).filter(is_open);
        let nearest = lenders.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))?;
        let source = before(nearest);
        let bend: SmallVec<[_; 16]> = bend_round(nearest, near).collect();
        let share = |face: &Face| {
            let keeps = filter_keeps(face.distance(point), face.normal(), side);
            // The faces of a blunt corner or a bend have the same floor before them, unless another is near.
            let is_corner = (face.a == nearest.b || face.b == nearest.a) && is_blunt(nearest, face);
            let is_joined = is_corner || bend.iter().any(|&member| std::ptr::eq(member, face));
            let faces_source = is_joined || face.normal().dot(self.center(source) - face.a) >= 0.0;
            // The filter is a square, whose corner reaches furthest.
            let clears_ends =
                [face.a, face.b].map(|end| filter_keeps((end - point).abs().max_element(), Vec2::X, side));
            let fenced = keeps.min(clears_ends[0]).min(clears_ends[1]);
            if std::ptr::eq(face, nearest) { 1.0 - keeps } else { f32::from(faces_source).max(fenced) }
        };
        let share = near.iter().map(share).fold(1.0, f32::min);
        (share > 0.0 && nearest.thickness > 0.0).then_some((source, share))
    }

    fn light(&self, texel: IVec2) -> &[Vec3] {
        &self.texels[self.slots(texel)]
    }

    #[inline]
    fn slots(&self, texel: IVec2) -> Range<usize> {
        let index = (texel - self.first).dot(IVec2::new(1, self.last.x - self.first.x + 1)) as usize;
        index * self.stage.recipe.variants..(index + 1) * self.stage.recipe.variants
    }

    #[inline]
    fn cell(&self, texel: IVec2) -> IVec2 {
        texel >> self.spacing.ilog2()
    }

    #[inline]
    fn center(&self, texel: IVec2) -> Vec2 {
        self.grid.point(texel.as_dvec2() + 0.5)
    }
}

/// Whether two faces are at most a right angle apart.
fn is_blunt(first: &Face, second: &Face) -> bool {
    first.normal().dot(second.normal()) > -0.1
}

fn turn(from: &Face, to: &Face) -> f32 {
    crate::geometry::turn([from.a, from.b], [to.a, to.b])
}

/// Those of `near` that lead on from `middle` round a convex bend, up to a right angle each way.
fn bend_round<'a>(middle: &'a Face, near: &'a [Face]) -> impl Iterator<Item = &'a Face> {
    [true, false].into_iter().flat_map(move |forwards| {
        let next = move |last: &&Face| {
            let follows = |face: &&Face| if forwards { turn(last, face) > 0.0 } else { turn(face, last) > 0.0 };
            near.iter().filter(follows).find(|face| is_blunt(middle, face))
        };
        std::iter::successors(Some(middle), next).take(near.len())
    })
}

/// The share of its light that a floor texel keeps, given that filtering must not carry it
/// through a thin wall and out of `face`.
fn kept_before(face: &Face, near: &[Face], point: Vec2, texel: f32) -> f32 {
    let (normal, offset) = (face.normal(), face.a - point);
    let kept = filter_keeps(normal.dot(offset), normal, texel);
    if normal.dot(offset) < 0.0 || kept == 1.0 {
        return 1.0;
    }
    let (before, past) = (normal.perp_dot(offset), normal.perp_dot(point - face.b));
    // Round the corner of a thick wall there is nothing to leak into, unless that is a notch.
    let is_notch = |other: &Face| if before > past { turn(other, face) < 0.0 } else { turn(face, other) < 0.0 };
    let overhangs = || before.max(past) <= 1.5 * texel && (face.thickness < 1.5 * texel || near.iter().any(is_notch));
    if before.max(past) <= 0.0 || overhangs() { kept } else { 1.0 }
}
