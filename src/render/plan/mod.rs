//! Decides how each light in view is drawn, and has its shadows extruded.

mod crew;
mod jobs;
mod light_setup;
mod mixing;
mod octets;
mod rectangles;
mod sum_groups;

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::backdrop::Use;
use super::frame::Frame;
use super::pages::Pages;
use super::{Content, Context};
use crate::bake::Bake;
use crate::gpu::LightRow;
use crate::scene::{Among, Lamp, Layers, LightId, Scene};
use crate::shadow::{BATCH_LAYERS, ChannelAllocator, ShadowTargetSpace};
pub(super) use crew::Crew;
use jobs::Jobs;
pub(super) use jobs::{Features, Job};
use octets::Octets;
pub(super) use sum_groups::{MAX_AMBIENT, SumGroups};

/// What one frame draws, in memory that is kept from frame to frame.
#[derive(Debug, Default)]
pub(super) struct Plan {
    pub jobs: Jobs,
    /// Sets of sprite layers that the same lights hit. The first holds the floor's.
    pub receivers: SmallVec<[Layers; 2]>,
    pub octets: Octets,
    /// Over all batches.
    pub shadow_layers: u32,
    pub sums: SumGroups,
    channels: ChannelAllocator,
    /// The jobs that need slots, each after its rank.
    queue: Vec<(Option<Reverse<u32>>, usize)>,
    /// With the key that they are drawn in order of.
    in_view: Vec<([u32; 3], LightId)>,
}

/// What planning reads. Threads share it.
struct Inputs<'a> {
    scene: &'a Scene,
    bake: Option<&'a Bake>,
    frame: &'a Frame,
    pages: &'a Pages,
    space: ShadowTargetSpace,
    backdrop: Use,
    /// Whether plain lights are drawn in octets.
    uses_octets: bool,
}

impl Plan {
    pub(super) fn build(&mut self, context: &mut Context, pages: &Pages, backdrop: Use, crew: &mut Crew) {
        let (scene, frame) = (context.scene, context.frame);
        let mut inputs =
            Inputs { scene, bake: context.bake, frame, pages, space: frame.space(), backdrop, uses_octets: false };
        self.find_lights(&inputs);
        inputs.uses_octets = octets::is_worthwhile(&inputs, self.in_view.iter().map(|&(_, id)| &scene.lamps[id]));
        crew.share(&self.in_view, &mut self.jobs, |jobs, &(_, id)| jobs.add_light(&inputs, id));
        if let Some(sight) = scene.settings().sight.filter(|_| frame.has_sight) {
            self.jobs.add_sight(&inputs, sight);
        }
        self.assign_slots();
        self.octets.form(&self.jobs, &self.channels, frame, self.shadow_layers);
        let has_lightmaps = context.bake.is_some() || scene.painted_lightmaps().next().is_some();
        self.sums.assign_groups(&mut self.jobs, &mut self.octets, frame.ambient.max_element(), has_lightmaps);
        self.split_receivers(frame.receivers);
        context.stats.lights = self.jobs.list.len() as u32;
        context.stats.shadow_layers = self.shadow_layers;
        context.stats.wedges = self.jobs.list.iter().map(|job| job.geometry.wedge_count).sum();
    }

    fn find_lights(&mut self, inputs: &Inputs) {
        self.in_view.clear();
        if inputs.frame.content == Content::Shadowmask {
            return;
        }
        let area = inputs.frame.light_camera.bounds();
        let among = if inputs.pages.cover(inputs.bake, inputs.frame, area) { Among::Loose } else { Among::All };
        inputs.scene.lamps.query(area, among, |id, Lamp { light, .. }| {
            // The largest first, and the order of adding then changes no pixel.
            let size = if light.is_sun() { f32::INFINITY } else { light.radius };
            self.in_view.push(([!size.to_bits(), light.position.y.to_bits(), light.position.x.to_bits()], id));
        });
        self.in_view.sort_unstable();
    }

    fn assign_slots(&mut self) {
        self.channels.clear();
        self.octets.members.clear();
        let Jobs { list, rows, geometry, .. } = &mut self.jobs;
        // The largest first packs the target best. Lights with meshes keep their order, and so the same channels as things move.
        let rank = |job: &Job| job.geometry.is_tiled.then(|| Reverse(geometry.get_tiles(&job.geometry).tile_count()));
        // Lights with no shadows come last, so that they take only spare channels of the target.
        for live in [true, false] {
            let is_due = |job: &Job| job.features.live == live && (live || job.geometry.is_tiled);
            self.queue.clear();
            self.queue
                .extend(list.iter().zip(0..).filter(|(job, _)| is_due(job)).map(|(job, index)| (rank(job), index)));
            self.queue.sort_unstable();
            for &(_, index) in &self.queue {
                let emitter = &list[index].geometry;
                let slot = self.channels.allocate_channels(geometry.get_tiles(emitter), emitter.has_glass);
                let channel = if emitter.has_glass { LightRow::RGB_CHANNELS } else { slot.first_channel.into() };
                rows[index].slot = [channel, (slot.layer % BATCH_LAYERS) as f32, emitter.is_inverted.into(), 0.0];
                self.octets.members.extend(emitter.is_tiled.then_some((slot, index)));
                list[index].slot = live.then_some(slot);
            }
            let layers = self.channels.layer_count();
            self.shadow_layers =
                if live { layers } else { layers.min(self.shadow_layers.next_multiple_of(BATCH_LAYERS)) };
        }
    }

    fn split_receivers(&mut self, layers: Layers) {
        self.receivers.clear();
        self.receivers.push(Layers(layers.0 | 1));
        for hits in self.jobs.list.iter().map(|job| job.hits.0).filter(|&hits| hits != u32::MAX) {
            for index in 0..self.receivers.len() {
                let all = self.receivers[index].0;
                let with_lowest = all & if hits >> all.trailing_zeros() & 1 == 1 { hits } else { !hits };
                if with_lowest != all {
                    self.receivers[index] = Layers(with_lowest);
                    self.receivers.push(Layers(all & !with_lowest));
                }
            }
        }
    }
}
