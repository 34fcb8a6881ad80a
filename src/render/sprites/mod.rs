//! The sprite pass: lit sprites blended in linear light, for the composite to lay over the floor.

mod entry;
mod list;
mod metered;
mod table;

use std::collections::hash_map::Entry;
use std::ops::Range;

use glam::{Affine2, UVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wgpu::BufferUsages;

use super::shading::{PICTURE_FORMAT, ShadingLayout, Switches};
use super::{Context, View};
use crate::gpu::{
    Affine, Binding, Cached, Gpu, GrowingBuffer, Map, OVER, PipelineRecipe, Pipelines, Texture, Uniform, attachment,
};
use crate::scene::{Error, Filter, Layers, MaterialId};
use entry::Source;
use list::List;
use metered::Grids;

/// The parts of `sprite.wgsl` that a draw needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Features {
    /// Whether it has an albedo, and a normal, specular and emissive map.
    maps: [bool; 4],
    has_small_map: bool,
    nearest: bool,
    minified: bool,
    anchored: bool,
    grid: bool,
}

#[derive(Debug)]
pub(super) struct SpritePass {
    sprites_layout: wgpu::BindGroupLayout,
    material_layout: wgpu::BindGroupLayout,
    pipelines: Pipelines<(Features, Switches)>,
}

/// A material on the GPU.
#[derive(Debug)]
struct Skin {
    group: wgpu::BindGroup,
    maps: [bool; 4],
    /// Whether any map has fewer texels than the albedo.
    has_small_map: bool,
    nearest: bool,
}

/// Sprites that follow each other and are drawn at once.
#[derive(Debug)]
struct Batch {
    material: Option<MaterialId>,
    receivers: usize,
    anchored: bool,
    grid: bool,
    density: f32,
    sprites: Range<u32>,
    pipeline: Option<wgpu::RenderPipeline>,
}

/// One view's sprites.
#[derive(Debug, Default)]
pub(super) struct SpriteState {
    list: List,
    grids: Grids,
    /// The slots of the sprites that may be metered.
    anchored: Vec<u32>,
    /// The plan's, when the batches were formed.
    receivers: SmallVec<[Layers; 2]>,
    batches: Vec<Batch>,
    skins: FxHashMap<Option<MaterialId>, Skin>,
    indices: Vec<[u32; 6]>,
    index_buffer: GrowingBuffer,
    placement: Option<Uniform<Affine>>,
    group: Cached<[Texture; 2], wgpu::BindGroup>,
    picture: Cached<UVec2, Texture>,
}

impl SpritePass {
    pub(super) fn new(gpu: &Gpu, shading: &ShadingLayout) -> Self {
        let sprites_layout =
            Binding::layout(&gpu.device, "sprites", &[Binding::Uniform, Binding::Table, Binding::Texture]);
        let material_layout = Binding::layout(&gpu.device, "material", &[Binding::Texture; 4]);
        let source = include_str!("../../../shaders/sprite.wgsl");
        let shader = shading.shader(gpu, "sprite", source, &[&sprites_layout, &material_layout]);
        Self { sprites_layout, material_layout, pipelines: Pipelines::new(shader) }
    }

    /// Follows the scene and the frame, which `is_new` if it has changed. Returns whether to draw again.
    pub(super) fn prepare(
        &mut self,
        context: &mut Context,
        state: &mut SpriteState,
        receivers: &[Layers],
        is_new: bool,
    ) -> Result<bool, Error> {
        let (gpu, camera) = (context.gpu, &context.frame.camera);
        let changes = state.list.update(context.scene, camera, context.bake.is_some());
        if changes.materials {
            state.skins.clear();
        }
        let regroups = changes.styles || changes.order.is_some() || state.receivers[..] != *receivers;
        if !(is_new || regroups || changes.materials || !state.list.touched.is_empty()) {
            return Ok(false);
        }
        if regroups {
            state.form_batches(receivers);
        }
        if let Some(part) = changes.order {
            state.indices.resize(state.list.order.len(), [0; 6]);
            for (indices, &(_, slot)) in state.indices[part.clone()].iter_mut().zip(&state.list.order[part.clone()]) {
                *indices = [0, 1, 2, 2, 1, 3].map(|corner| slot * 4 + corner);
            }
            context.stats.uploaded_bytes +=
                state.index_buffer.write_part(gpu, context.queue, BufferUsages::INDEX, &state.indices, part)?;
        }
        if state.batches.is_empty() {
            return Ok(true);
        }

        state.grids.meter(context, &mut state.list, &state.anchored, is_new || changes.gathered)?;
        let view_from_world = Affine2::from_mat2_translation(
            camera.screen_from_world() * camera.zoom,
            camera.pixel_from_world(state.list.stage.origin),
        );
        let placement = state.placement.get_or_insert_with(|| Uniform::new(&gpu.device));
        context.stats.uploaded_bytes += placement.write(context.queue, view_from_world.into());
        let (table, grids) = (state.list.table.upload(context)?, state.grids.texture().unwrap_or(&gpu.blank));
        state.group.ensure([table.clone(), grids.clone()], || {
            Binding::group(&gpu.device, &self.sprites_layout, [placement.binding(), table.binding(), grids.binding()])
        });
        state
            .picture
            .ensure(camera.size, || Texture::target(&gpu.device, "sprites", camera.size, None, PICTURE_FORMAT));

        let switches = Switches { sight: false, floor: true, ..Switches::new(context, true) };
        for batch in &mut state.batches {
            let skin = match state.skins.entry(batch.material) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(self.skin(context, batch.material)?),
            };
            let (anchored, grid, minified) = (batch.anchored, batch.grid, batch.density > camera.zoom * 1.001);
            let features = Features {
                maps: skin.maps,
                has_small_map: skin.has_small_map,
                nearest: skin.nearest,
                minified,
                anchored,
                grid,
            };
            batch.pipeline = Some(self.pipeline(gpu, features, switches).clone());
        }
        Ok(true)
    }

    fn skin(&self, context: &mut Context, id: Option<MaterialId>) -> Result<Skin, Error> {
        let gpu = context.gpu;
        let material = id.map(|id| context.scene.material(id)).transpose()?;
        let mut textures = [const { None }; 4];
        if let Some(material) = material {
            let images = [
                (Map::Albedo, Some(&material.albedo)),
                (Map::Normal, material.normal.as_ref()),
                (Map::Color, material.specular.as_ref()),
                (Map::Color, material.emissive.as_ref()),
            ];
            for (texture, (map, image)) in textures.iter_mut().zip(images) {
                let Some(image) = image else { continue };
                *texture = Some(context.images.map(gpu, context.queue, map, image, &material.albedo)?.clone());
            }
        }
        let bindings = textures.each_ref().map(|texture| texture.as_ref().unwrap_or(&gpu.blank).binding());
        Ok(Skin {
            group: Binding::group(&gpu.device, &self.material_layout, bindings),
            maps: textures.each_ref().map(Option::is_some),
            has_small_map: textures
                .iter()
                .flatten()
                .any(|map| material.is_some_and(|it| map.size() != it.albedo.size())),
            nearest: material.is_some_and(|material| material.filter == Filter::Nearest),
        })
    }

    fn pipeline(&mut self, gpu: &Gpu, features: Features, switches: Switches) -> &wgpu::RenderPipeline {
        self.pipelines.get((features, switches), |shader| {
            let constants = switches.constants(&[
                ("ALBEDO", features.maps[0].into()),
                ("NORMAL", features.maps[1].into()),
                ("SPECULAR", features.maps[2].into()),
                ("EMISSIVE", features.maps[3].into()),
                ("SMALL_MAP", features.has_small_map.into()),
                ("NEAREST", features.nearest.into()),
                ("MINIFIED", features.minified.into()),
                ("ANCHORED", features.anchored.into()),
                ("GRID", features.grid.into()),
            ]);
            let recipe = PipelineRecipe {
                vertex: "sprite_vertex",
                fragment: "sprite_fragment",
                constants: &constants,
                is_indexed: true,
                formats: &[PICTURE_FORMAT],
                blend: Some(OVER),
                ..Default::default()
            };
            shader.pipeline(gpu, recipe)
        })
    }
}

impl SpriteState {
    /// The sprites, premultiplied, if any are near the view.
    pub(super) fn picture(&self) -> Option<&Texture> {
        self.picture.get().filter(|_| !self.batches.is_empty())
    }

    fn form_batches(&mut self, receivers: &[Layers]) {
        self.receivers = receivers.into();
        self.batches.clear();
        self.anchored.clear();
        let of_layer: [usize; 32] =
            std::array::from_fn(|layer| receivers.iter().position(|set| set.contains(layer as u8)).unwrap_or(0));
        for (index, &(_, slot)) in (0..).zip(&self.list.order) {
            let entry::Style { material, layer, source, density } = self.list.entries[slot as usize].style;
            let (receivers, anchored, grid) =
                (of_layer[usize::from(layer)], source != Source::Floor, source == Source::Grid);
            if anchored {
                self.anchored.push(slot);
            }
            match self.batches.last_mut() {
                Some(batch) if (batch.material, batch.receivers, batch.anchored) == (material, receivers, anchored) => {
                    batch.sprites.end = index + 1;
                    batch.grid |= grid;
                    batch.density = batch.density.max(density);
                }
                _ => {
                    let sprites = index..index + 1;
                    self.batches.push(Batch { material, receivers, anchored, grid, density, sprites, pipeline: None });
                }
            }
        }
    }
}

impl View {
    /// Returns the number of draw calls.
    pub(super) fn draw_sprites(&mut self, encoder: &mut wgpu::CommandEncoder) -> u32 {
        let state = &self.sprites;
        let Some((picture, indices)) = state.picture().zip(state.index_buffer.slice()) else { return 0 };
        let attachments = [attachment(&picture.view, Some(wgpu::Color::TRANSPARENT))];
        let mut pass = self.timer.begin_pass(encoder, "sprites", &attachments);
        pass.set_bind_group(0, self.frame_group.get(), &[]);
        pass.set_bind_group(2, state.group.get(), &[]);
        pass.set_index_buffer(indices, wgpu::IndexFormat::Uint32);
        for batch in &state.batches {
            let Some((pipeline, skin)) = batch.pipeline.as_ref().zip(state.skins.get(&batch.material)) else {
                continue;
            };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, self.shading.group(batch.receivers), &[]);
            pass.set_bind_group(3, &skin.group, &[]);
            pass.draw_indexed(batch.sprites.start * 6..batch.sprites.end * 6, 0, 0..1);
        }
        state.batches.len() as u32
    }
}
