//! Visibility for a grid of texels, skipping blocks that are wholly lit or dark.

use glam::{UVec2, Vec2, Vec3};

use super::tracer::{Footprint, Part, Tracer};
use crate::geometry::Bounds;
use crate::scene::Source;

/// Blocks up to this side are traced texel by texel.
const LEAF: u32 = 4;
/// The fewest parts that are worth a pass of their own.
const MIN_SUBSET: usize = 16;

/// A rectangle of texels, in rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Patch {
    /// The middle of the first texel.
    pub first: Vec2,
    pub texel: f32,
    pub size: UVec2,
}

impl Patch {
    #[inline]
    pub(crate) fn point(&self, texel: UVec2) -> Vec2 {
        self.first + texel.as_vec2() * self.texel
    }

    /// The area of the texels' middles.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: self.first, max: self.point(self.size - 1) }
    }

    pub(crate) fn len(&self) -> usize {
        self.size.element_product() as usize
    }

    /// Visits the index and the middle of the texels from `from` up to `to`.
    #[inline]
    pub(crate) fn each(&self, from: UVec2, to: UVec2, mut visit: impl FnMut(usize, Vec2)) {
        for y in from.y..to.y {
            (from.x..to.x).for_each(|x| visit((y * self.size.x + x) as usize, self.point(UVec2::new(x, y))));
        }
    }

    /// The first texel in `area`, and the one after the last.
    pub(crate) fn within(&self, area: Bounds) -> (UVec2, UVec2) {
        let (from, to) = ((area.min - self.first) / self.texel, (area.max - self.first) / self.texel);
        (from.ceil().as_uvec2().min(self.size), (to + 1.0).as_uvec2().min(self.size))
    }
}

/// The texels that one pass over a list of parts has to trace.
struct Pass<'a> {
    patch: &'a Patch,
    footprint: Footprint,
    /// For each texel of the patch, whether an earlier pass left it any light. `None` in the first pass.
    is_lit: Option<&'a [bool]>,
}

impl Tracer {
    /// Gives `lit` the index, middle and visibility of the texels in `area`. It may skip hidden ones.
    pub(crate) fn raster(&self, patch: &Patch, area: Bounds, mut lit: impl FnMut(usize, Vec2, Vec3)) {
        let (from, to) = patch.within(area);
        if self.is_dark() || !from.cmplt(to).all() {
            return;
        }
        let footprint = Footprint::new(self.source, patch.texel);
        let mut lists = vec![Vec::new(); (to - from).max_element().ilog2() as usize + 2];
        let all = self.sort_parts();
        // More edges never add light, so a texel that the near ones hide need not be traced against the others.
        let mut is_lit: Option<Vec<bool>> = None;
        for parts in self.select_near_parts(&all, patch.bounds()) {
            let (pass, mut is_still_lit) =
                (Pass { patch, footprint, is_lit: is_lit.as_deref() }, vec![false; patch.len()]);
            self.block(&pass, [from, to], &parts, &mut lists, &mut |index, _, visibility| {
                is_still_lit[index] = visibility != Vec3::ZERO;
            });
            if !is_still_lit.contains(&true) {
                return;
            }
            is_lit = Some(is_still_lit);
        }
        self.block(&Pass { patch, footprint, is_lit: is_lit.as_deref() }, [from, to], &all, &mut lists, &mut lit);
    }

    /// The indices of all parts. Under a sun, plain edges come first, from downstream to upstream, because
    /// the edge nearest to a texel is the likeliest to hide the whole sun and so to end its trace.
    fn sort_parts(&self) -> Vec<u32> {
        let indices: Vec<u32> = (0..self.part_count()).collect();
        let Source::Sun { travel, .. } = self.source else { return indices };
        let (mut plain_edges, mut others) = (Vec::new(), Vec::new());
        for body_parts in indices.chunk_by(|&a, &b| self.parts[a as usize].1 == self.parts[b as usize].1) {
            // A body's edges come last, so its first part shows whether it has any others.
            let is_plain = matches!(self.parts[body_parts[0] as usize], (Part::Edge(_), body) if self.is_opaque(body));
            for &index in body_parts {
                match &self.parts[index as usize].0 {
                    Part::Edge(edge) if is_plain => plain_edges.push((travel.dot(edge.a + edge.b), index)),
                    _ => others.push(index),
                }
            }
        }
        plain_edges.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        plain_edges.into_iter().map(|(_, index)| index).chain(others).collect()
    }

    /// Under a sun, whose edges may come from the whole world: subsets of `parts` that double in size, with
    /// the edges nearest to `area`. The last holds about half of `parts` at most.
    fn select_near_parts(&self, parts: &[u32], area: Bounds) -> impl Iterator<Item = Vec<u32>> {
        let area = Bounds { min: area.min - self.origin, max: area.max - self.origin };
        let get_squared_distance = move |index: u32| match &self.parts[index as usize].0 {
            Part::Edge(edge) => area.distance_squared(edge.a.midpoint(edge.b)),
            // These exempt points from their body's edges, so no subset may lack them.
            Part::Triangle(_) | Part::Face(_) => 0.0,
        };
        let parts = if matches!(self.source, Source::Sun { .. }) { parts } else { &[] };
        let mut distances: Vec<f32> = parts.iter().copied().map(get_squared_distance).collect();
        distances.sort_unstable_by(f32::total_cmp);
        let first_count = distances.partition_point(|&distance| distance <= area.size().length_squared() / 4.0);
        let counts = std::iter::successors(Some(first_count.max(MIN_SUBSET)), |count| Some(count * 2));
        counts.take_while(|count| count * 2 <= parts.len()).map(move |count| {
            parts.iter().copied().filter(|&index| get_squared_distance(index) <= distances[count - 1]).collect()
        })
    }

    fn block(
        &self,
        pass: &Pass,
        [from, to]: [UVec2; 2],
        parts: &[u32],
        lists: &mut [Vec<u32>],
        lit: &mut impl FnMut(usize, Vec2, Vec3),
    ) {
        let &Pass { patch, footprint, is_lit } = pass;
        let Some((kept, lists)) = lists.split_first_mut() else { return };
        let get_row = |y: u32| (y * patch.size.x + from.x) as usize..(y * patch.size.x + to.x) as usize;
        if is_lit.is_some_and(|is_lit| !(from.y..to.y).any(|y| is_lit[get_row(y)].contains(&true))) {
            return;
        }
        kept.clear();
        let area = Bounds { min: patch.point(from), max: patch.point(to - 1) };
        if !self.sift(parts.iter().copied(), area, footprint, |part| kept.push(part)) {
            return;
        }
        if kept.is_empty() {
            return patch.each(from, to, |index, point| lit(index, point, Vec3::ONE));
        }
        if (to - from).max_element() <= LEAF {
            return patch.each(from, to, |index, point| {
                if is_lit.is_none_or(|is_lit| is_lit[index]) {
                    lit(index, point, self.sample(kept.iter().copied(), point, footprint));
                }
            });
        }
        let middle = (from + ((to - from) / 2).map(|half| half.max(1).next_multiple_of(LEAF))).min(to);
        for [top, bottom] in [[from.y, middle.y], [middle.y, to.y]] {
            for [left, right] in [[from.x, middle.x], [middle.x, to.x]] {
                if left < right && top < bottom {
                    self.block(pass, [UVec2::new(left, top), UVec2::new(right, bottom)], kept, lists, lit);
                }
            }
        }
    }
}
