//! Gathers a level's walls, and joins them into few shapes.

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::build::{Build, Cost};
use super::figure::Figure;
use super::grids::{Grids, Lattice};
use crate::files::FileError;
use crate::geometry::Shape;
use crate::scene::limits;

#[derive(Default)]
pub(super) struct Walls {
    grids: Grids,
    /// The shapes of tiles that fit no grid.
    pieces: Vec<Figure>,
    objects: Vec<Figure>,
    /// How many were added that no layer has been credited with yet.
    pub uncredited: usize,
}

impl Walls {
    pub(super) fn into_shapes(self) -> impl Iterator<Item = Shape> {
        let figures = joined(self.pieces).into_iter().chain(self.objects);
        self.grids.into_shapes().into_iter().chain(figures.filter_map(Figure::into_shape))
    }
}

impl Build<'_, '_> {
    /// Adds a wall that keeps its own shape.
    pub(super) fn add_wall(&mut self, figure: Figure) -> Result<(), FileError> {
        self.admit(&figure)?;
        self.walls.objects.push(figure);
        Ok(())
    }

    /// Adds the wall of one tile, to be joined with its neighbours.
    pub(super) fn add_tile_wall(&mut self, figure: Figure, lattice: Lattice) -> Result<(), FileError> {
        self.admit(&figure)?;
        if !figure.as_rect().is_some_and(|area| self.walls.grids.take(area, lattice)) {
            self.walls.pieces.push(figure);
        }
        Ok(())
    }

    fn admit(&mut self, figure: &Figure) -> Result<(), FileError> {
        let bounds = figure.bounds();
        let corners = match figure {
            Figure::Polygon(points) | Figure::Line(points) => &points[..],
            Figure::Round { .. } => &[bounds.min, bounds.max],
        };
        if !corners.iter().all(|corner| corner.abs().cmple(Vec2::splat(limits::COORDINATE)).all()) {
            return Err(self.error(format!("a wall lies more than {} pixels from the origin", limits::COORDINATE)));
        }
        self.covered = self.covered.union(bounds);
        self.walls.uncredited += usize::from(bounds.size().max_element() > 0.0);
        self.spend(Cost::Corners, figure.corners().max(1) as u64)
    }
}

/// Joins polygons that share a whole side wherever the result is convex: a row of slabs becomes
/// one slab. A concave result would not shadow itself, so a light would reach all of its inside.
fn joined(figures: Vec<Figure>) -> Vec<Figure> {
    // Larger polygons are not worth the time that joining them would take.
    const MOST_CORNERS: usize = 12;
    let key = |from: Vec2, to: Vec2| [from.x, from.y, to.x, to.y].map(|value| (value + 0.0).to_bits());
    let (mut others, mut rings) = (Vec::new(), Vec::<Vec<Vec2>>::new());
    // For each side, the ring that has it and its place there. A ring that was swallowed is empty.
    let mut owners: FxHashMap<[u32; 4], (usize, usize)> = FxHashMap::default();
    for figure in figures {
        let ring = match &figure {
            Figure::Polygon(points) if points.len() <= MOST_CORNERS => {
                convex(points.clone()).or_else(|| convex(points.iter().rev().copied().collect()))
            }
            _ => None,
        };
        let Some(mut ring) = ring else {
            others.push(figure);
            continue;
        };
        while let Some((owner, union)) = sides(&ring).enumerate().find_map(|(at, (from, to))| {
            let &(owner, other_at) = owners.get(&key(to, from)).filter(|(owner, _)| !rings[*owner].is_empty())?;
            let union = convex(after(&ring, at).chain(after(&rings[owner], other_at)).collect())?;
            (union.len() <= MOST_CORNERS).then_some((owner, union))
        }) {
            for (from, to) in sides(&std::mem::take(&mut rings[owner])) {
                owners.remove(&key(from, to));
            }
            ring = union;
        }
        owners.extend(sides(&ring).enumerate().map(|(at, (from, to))| (key(from, to), (rings.len(), at))));
        rings.push(ring);
    }
    others.extend(rings.into_iter().filter(|ring| !ring.is_empty()).map(Figure::Polygon));
    others
}

fn sides(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> + use<> {
    let ring: smallvec::SmallVec<[Vec2; 12]> = ring.into();
    (0..ring.len()).map(move |at| (ring[at], ring[(at + 1) % ring.len()]))
}

/// All corners but the one at `at`, starting after it.
fn after(ring: &[Vec2], at: usize) -> impl Iterator<Item = Vec2> {
    ring[at + 1..].iter().chain(&ring[..at]).copied()
}

/// The true corners of a ring, if it is convex and runs clockwise on the screen.
fn convex(mut ring: Vec<Vec2>) -> Option<Vec<Vec2>> {
    ring.dedup();
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    let side_of = |(from, to): (Vec2, Vec2), point: Vec2| (to - from).as_dvec2().perp_dot((point - from).as_dvec2());
    if !sides(&ring).all(|side| ring.iter().all(|&point| side_of(side, point) >= 0.0)) {
        return None;
    }
    let turns = sides(&ring).enumerate().filter(|&(at, side)| side_of(side, ring[(at + 2) % ring.len()]) > 0.0);
    Some(turns.map(|(_, (_, corner))| corner).collect::<Vec<_>>()).filter(|corners| corners.len() >= 3)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Bounds;

    fn slab(x: u8, y: u8) -> Figure {
        Figure::rect(Bounds::new(Vec2::new(x.into(), y.into()) * 3.0, Vec2::splat(3.0)))
    }

    #[test]
    fn a_block_of_slabs_becomes_one() {
        let block = joined((0..20).map(|index| slab(index % 5, index / 5)).collect());
        assert_eq!(
            block.iter().map(Figure::as_rect).collect::<Vec<_>>(),
            [Some(Bounds::new(Vec2::ZERO, Vec2::new(15.0, 12.0)))]
        );
    }

    #[test]
    fn joining_keeps_the_area_and_makes_nothing_concave() {
        let mut random = fastrand::Rng::with_seed(5);
        let slabs: Vec<_> = (0..225).filter(|_| random.u8(..4) > 0).map(|index| slab(index % 15, index / 15)).collect();
        let areas: Vec<_> = joined(slabs.clone()).iter().map(|figure| figure.as_rect().unwrap()).collect();
        assert!(areas.len() < slabs.len() / 2);
        for slab in &slabs {
            assert_eq!(areas.iter().filter(|area| area.contains(slab.bounds().center())).count(), 1);
        }
        assert_eq!(areas.iter().map(|area| area.size().element_product()).sum::<f32>(), slabs.len() as f32 * 9.0);
    }
}
