//! Draws the plain lights of a batch together, up to eight in a fragment.
//!
//! That fragment reads two texels and blends once, where eight fans would each read and blend.

use std::ops::Range;

use glam::Vec2;

use super::Inputs;
use super::jobs::Jobs;
use super::rectangles::Rectangles;
use crate::gpu::OctetVertex;
use crate::render::Content;
use crate::render::frame::Frame;
use crate::scene::{Emitter, Falloff, Lamp, Layers, Light, LightMode, ShadowMode};
use crate::shadow::{BATCH_LAYERS, ChannelAllocator, ChannelSlot};

/// Octets pay once the squares round their lights cover the view this often.
const LEAST_OVERLAP: f32 = 1.5;

/// The octets of a frame.
#[derive(Debug, Default)]
pub(in crate::render) struct Octets {
    pub vertices: Vec<OctetVertex>,
    /// Those that the light pass draws.
    pub runs: Vec<Run>,
    /// Those that the composite draws. They are of batch 0, which is drawn last.
    pub deferred: Option<Run>,
    /// The jobs that are in octets, each after its slot.
    pub(super) members: Vec<(ChannelSlot, usize)>,
    rectangles: Rectangles,
}

/// The rectangles of one batch's octets.
#[derive(Clone, Debug)]
pub(in crate::render) struct Run {
    /// `None` if none of its lights has shadows.
    pub batch: Option<u32>,
    /// How many of the batch's layers are read.
    pub quartets: u32,
    pub vertices: Range<u32>,
    /// Its range of [`Octets::members`].
    pub(super) members: Range<usize>,
    /// Its [group](super::SumGroups) in the sum.
    pub group: u32,
}

impl Octets {
    /// Makes the rectangles of the members. The shadow pass draws `shadow_layers`.
    pub(super) fn form(&mut self, jobs: &Jobs, channels: &ChannelAllocator, frame: &Frame, shadow_layers: u32) {
        let size = frame.shadow_size.as_vec2();
        self.vertices.clear();
        self.runs.clear();
        self.deferred = None;
        self.members.sort_unstable_by_key(|(slot, _)| slot.layer);
        let mut member_count = 0;
        for members in self.members.chunk_by(|(a, _), (b, _)| a.layer / BATCH_LAYERS == b.layer / BATCH_LAYERS) {
            for &(slot, index) in members {
                self.rectangles.add(index as u32, slot, jobs.geometry.get_tiles(&jobs.list[index].geometry));
            }
            let (last_layer, start) = (members[members.len() - 1].0.layer, self.vertices.len() as u32);
            if members.iter().any(|&(_, index)| jobs.list[index].geometry.is_inverted) {
                self.rectangles.add_strangers(channels.get_batch_tiles(last_layer / BATCH_LAYERS));
            }
            let is_deferred = last_layer < BATCH_LAYERS && frame.may_defer_light && self.rectangles.fill(size);
            self.rectangles.cover(size, &mut self.vertices);
            let run = Run {
                batch: (last_layer < shadow_layers).then_some(last_layer / BATCH_LAYERS),
                // A frame of several batches is spared the pipeline for one.
                quartets: if last_layer == 0 { 1 } else { BATCH_LAYERS },
                vertices: start..self.vertices.len() as u32,
                members: member_count..member_count + members.len(),
                group: 0,
            };
            member_count += members.len();
            if is_deferred { self.deferred = Some(run) } else { self.runs.push(run) }
        }
    }
}

/// Whether an emitter needs no more than the shader of octets does.
pub(super) fn is_plain(light: &Light, emitter: &Emitter) -> bool {
    !light.is_sun()
        && light.falloff == Falloff::Quadratic
        && light.shadow_strength == 1.0
        && light.hits == Layers::ALL
        && light.cookie.is_none()
        && emitter.shape.is_none()
        && emitter.cone(light).is_none()
}

/// Whether the plain lights among `lamps` overlap enough to be drawn in octets. Fans follow a lone light better.
pub(super) fn is_worthwhile<'a>(inputs: &Inputs, lamps: impl Iterator<Item = &'a Lamp>) -> bool {
    let (frame, view) = (inputs.frame, inputs.frame.light_camera.bounds());
    let is_all_live = inputs.bake.is_none() || inputs.scene.settings().shadows.mode == ShadowMode::Realtime;
    let mut covered = 0.0;
    for Lamp { light, emitters, .. } in lamps.filter(|lamp| is_all_live || lamp.mode == LightMode::Realtime) {
        for emitter in emitters.iter().filter(|emitter| is_plain(light, emitter)) {
            covered += emitter.bounds(light).intersection(view).size().max(Vec2::ZERO).element_product();
        }
    }
    let is_possible = inputs.space.filter_reach == 0.0 && frame.content != Content::ShadowTarget;
    is_possible && covered >= LEAST_OVERLAP * view.size().element_product()
}
