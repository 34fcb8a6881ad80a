//! Turns lights into jobs for the shadow and light passes.

use glam::Vec4;

use super::mixing::{Mixing, Shading, shadings};
use super::{Inputs, light_setup};
use crate::gpu::LightRow;
use crate::scene::{Among, Emitter, EmitterId, Falloff, Lamp, Layers, Light, LightId, Sight};
use crate::shadow::{BATCH_LAYERS, ChannelSlot, EmitterGeometry, Extruder, ShadowGeometry};

/// The parts of `light.wgsl` that a light needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::render) struct Features {
    pub mixing: Mixing,
    pub live: bool,
    pub glass: bool,
    pub shaped: bool,
    pub area: bool,
    pub cookie: bool,
}

/// One emitter to draw.
#[derive(Clone, Debug)]
pub(in crate::render) struct Job {
    pub features: Features,
    pub hits: Layers,
    pub into_backdrop: bool,
    /// The light, if it has a cookie.
    pub cookie: Option<LightId>,
    pub geometry: EmitterGeometry,
    pub slot: Option<ChannelSlot>,
    /// Its [group](super::SumGroups) in the sum.
    pub group: u32,
}

impl Job {
    /// The batch that it is drawn in, unless it is part of the backdrop.
    pub(in crate::render) fn batch(&self) -> Option<u32> {
        (!self.into_backdrop).then(|| self.slot.map_or(0, |slot| slot.layer / BATCH_LAYERS))
    }
}

/// The jobs of some lights, with their rows of the light table and their triangles.
#[derive(Debug, Default)]
pub(in crate::render) struct Jobs {
    pub list: Vec<Job>,
    /// One for each job.
    pub rows: Vec<LightRow>,
    pub geometry: ShadowGeometry,
    extruder: Extruder,
}

impl Jobs {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.rows.clear();
        self.geometry.clear();
    }

    /// Adds a copy of `other`'s jobs.
    pub(super) fn append(&mut self, other: &Self) {
        let offsets = self.geometry.append(&other.geometry, self.rows.len() as u32);
        self.list.extend(other.list.iter().map(|job| Job { geometry: job.geometry.offset_by(offsets), ..*job }));
        self.rows.extend(other.rows.iter().map(|&(mut row)| {
            row.segments[0] += offsets.record as f32;
            row
        }));
    }

    pub(super) fn add_light(&mut self, inputs: &Inputs, id: LightId) {
        let lamp = &inputs.scene.lamps[id];
        let radiance = inputs.scene.radiance(&lamp.light);
        for (part, emitter) in (0..).zip(&lamp.emitters).filter(|_| radiance.max_element() > 0.0) {
            for shading in shadings(inputs, lamp, emitter, EmitterId { light: id, part }).into_iter().flatten() {
                self.add(inputs, Some(id), &lamp.light, emitter, radiance.extend(0.0), shading);
            }
        }
    }

    /// The line of sight is a light that fills the view evenly, in the alpha channel.
    pub(super) fn add_sight(&mut self, inputs: &Inputs, sight: Sight) {
        let corners = inputs.frame.light_camera.bounds().corners();
        let radius = corners.map(|corner| corner.distance(sight.position)).into_iter().fold(0.0, f32::max) * 1.01;
        let Sight { position, layers, source_radius, .. } = sight;
        let eye = Lamp::new(
            Light { source_radius, layers, falloff: Falloff::Constant, ..Light::point(position, radius) },
            0.0,
        );
        self.add(inputs, None, &eye.light, &eye.emitters[0], Vec4::W, Shading::live(Mixing::None, Among::All));
    }

    /// Adds a job for an emitter, unless it would change nothing in view. The line of sight has no id.
    fn add(
        &mut self,
        inputs: &Inputs,
        id: Option<LightId>,
        light: &Light,
        emitter: &Emitter,
        radiance: Vec4,
        shading: Shading,
    ) {
        let light_index = self.rows.len() as u32;
        let Some(mut request) = light_setup::make_shadow_request(inputs, light, emitter, shading, light_index) else {
            return;
        };
        if id.is_none() {
            (request.opaque, request.glass, request.layers) = (Some(Among::All), None, light.layers);
        }
        let geometry = self.extruder.extrude(inputs.scene, &inputs.space, &request, &mut self.geometry);
        let features = Features {
            mixing: shading.mixing,
            live: !geometry.quads.is_empty(),
            glass: geometry.has_glass,
            shaped: emitter.cone(light).is_some() || (light.falloff != Falloff::Quadratic && !light.is_sun()),
            area: emitter.shape.is_some(),
            cookie: light.cookie.is_some(),
        };
        // These two need something in the target to show at all.
        let needs_target = shading.mixing.only_darkens() || geometry.is_inverted;
        if (geometry.light_indices.is_empty() && !geometry.is_tiled) || (needs_target && !features.live) {
            return;
        }

        let mut row = light_setup::make_light_row(inputs, light, emitter, &request);
        row.radiance = (radiance * emitter.share).to_array();
        let first_segment = self.geometry.texel_count();
        self.geometry.records.extend(light_setup::project_segments(inputs, emitter));
        row.segments = [first_segment as f32, (self.geometry.texel_count() - first_segment) as f32, 0.0, 0.0];
        let is_all_baked = shading.baked.is_some() && !geometry.has_opaque;
        row.mixing[0] = if is_all_baked { -light.shadow_strength } else { light.shadow_strength };
        row.mixing[1] = shading.baked.map_or(-1.0, |baked| baked.channel.into());
        self.rows.push(row);
        self.list.push(Job {
            features,
            hits: light.hits,
            into_backdrop: shading.casters.is_none(),
            cookie: id.filter(|_| features.cookie),
            geometry,
            slot: None,
            group: 0,
        });
    }
}
