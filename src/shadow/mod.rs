//! Extrudes one emitter's shadows into quads, on the CPU. See "The shadow pass" in `docs/lighting.md`.
//!
//! The `extruder` runs the steps: `casters` finds outlines, `silhouette` projects them, `blockers` keeps
//! the edges that cast and records their umbra in `bins`, and `cells` divides the light into the quads
//! that are written to `geometry`. Lengths are in texels of the shadow target, from the emitter.

mod bins;
mod blockers;
mod casters;
mod cells;
mod channels;
mod extruder;
mod geometry;
mod light_mesh;
mod projection;
mod quad;
mod silhouette;
mod tile_mask;

pub(crate) use channels::{BATCH_LAYERS, ChannelAllocator, ChannelSlot};
pub(crate) use extruder::Extruder;
pub(crate) use geometry::{EmitterGeometry, ShadowGeometry, ShadowPipelineKey};
pub(crate) use projection::{BakedFan, ShadowRequest, ShadowTargetSpace};
pub use quad::shadow_quad;
pub(crate) use tile_mask::{TILES, TileMask, compute_tile_side, make_tile_span};
