//! Visibility on the CPU, for bakes and queries.

mod beam;
mod digest;
mod edge;
mod emitter_fit;
mod fan;
mod fence;
mod horizon;
mod raster;
mod spans;
#[cfg(test)]
pub(crate) mod tests;
mod tracer;
mod transmittance;

pub(crate) use beam::filter_keeps;
pub(crate) use digest::Digest;
pub(crate) use emitter_fit::fit_emitter;
pub(crate) use fan::{fan, outline_seen_from};
pub(crate) use fence::{corner_weights, fence_margin};
pub(crate) use horizon::Horizon;
pub(crate) use raster::Patch;
pub(crate) use tracer::Tracer;

use glam::Vec2;

use crate::geometry::{Bounds, Sides};
use crate::scene::Caster;

/// A set of occluders, as a function that visits those that overlap an area.
pub(crate) trait Casters: Fn(Bounds, &mut dyn FnMut(&Caster)) {}

impl<F: Fn(Bounds, &mut dyn FnMut(&Caster))> Casters for F {}

/// Visits the edges of `caster` that may touch `area`, each with its solid on the side of its
/// `perp`. A two-sided line gives each segment both ways round.
pub(crate) fn edges_in(caster: &Caster, area: Bounds, mut visit: impl FnMut(Vec2, Vec2)) {
    caster.body.chains_in(area, |chain| visit_chain_edges(caster, chain, area, &mut visit));
}

fn visit_chain_edges(caster: &Caster, chain: &[Vec2], area: Bounds, visit: &mut impl FnMut(Vec2, Vec2)) {
    for (a, b) in chain.windows(2).map(|edge| (edge[0], edge[1])) {
        if a != b && (Bounds { min: a.min(b), max: a.max(b) }).overlaps(area) {
            visit(a, b);
            if caster.body.sides == Sides::Both {
                visit(b, a);
            }
        }
    }
}
