//! What extrusion leaves for the GPU: the records of shadow quads, and the meshes and tiles of lights.

use std::ops::Range;

use glam::Vec2;

use super::blockers::Blocker;
use super::casters::{CasterParams, Interior};
use super::cells::CellQuad;
use super::light_mesh::LightMesh;
use super::tile_mask::{TileMask, TileMaskLocation};
use crate::gpu::{BlockerRecord, FanVertex, QuadHeader, ShadowVariant};

/// The shader that draws a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShadowPipelineKey {
    SolidFill,
    /// With an even number of blockers.
    Unrolled(ShadowVariant, u8),
    Looped(ShadowVariant),
}

impl ShadowPipelineKey {
    /// In the order of their [indices](Self::index).
    pub(crate) const ALL: [Self; 11] = {
        use ShadowPipelineKey::{Looped, SolidFill, Unrolled};
        use ShadowVariant::{Clipped, Plain, Tested, Tinted};
        [
            SolidFill,
            Unrolled(Plain, 2),
            Unrolled(Plain, 4),
            Unrolled(Plain, 6),
            Unrolled(Plain, 8),
            Unrolled(Clipped, 2),
            Unrolled(Clipped, 4),
            Unrolled(Clipped, 6),
            Looped(Plain),
            Looped(Tested),
            Looped(Tinted),
        ]
    };

    #[inline]
    pub(super) fn new(variant: ShadowVariant, blocker_count: usize) -> Self {
        match variant {
            _ if blocker_count == 0 => Self::SolidFill,
            _ if blocker_count <= variant.unrolled_capacity() => {
                Self::Unrolled(variant, blocker_count.next_multiple_of(2) as u8)
            }
            ShadowVariant::Clipped => Self::Looped(ShadowVariant::Tested),
            _ => Self::Looped(variant),
        }
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        let index = match self {
            Self::SolidFill => 0,
            Self::Unrolled(variant, count) => 4 * variant as usize + usize::from(count / 2),
            Self::Looped(variant) => 7 + (variant as usize).max(1),
        };
        debug_assert_eq!(Self::ALL[index], self);
        index
    }
}

/// One quad to draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShadowQuad {
    /// The first texel of its [`QuadHeader`].
    pub record: u32,
    pub key: ShadowPipelineKey,
    /// Its last corner is not used.
    pub is_triangle: bool,
}

/// The geometry of a frame's lights.
#[derive(Debug, Default)]
pub(crate) struct ShadowGeometry {
    /// The shadow table, two to a texel.
    pub records: Vec<Vec2>,
    pub quads: Vec<ShadowQuad>,
    pub light_mesh: LightMesh,
    pub(super) tile_words: Vec<u64>,
}

/// One emitter's part of a [`ShadowGeometry`].
#[derive(Clone, Debug, Default)]
pub(crate) struct EmitterGeometry {
    pub quads: Range<usize>,
    /// Of the light mesh's indices. It is empty if the light is tiled.
    pub light_indices: Range<u32>,
    /// The tiles in which its channel is written or read.
    pub tiles: TileMaskLocation,
    /// How many runs of edges cast.
    pub wedge_count: u32,
    pub has_opaque: bool,
    /// It takes a whole layer: red, green and blue for the tint, and alpha for separate opaque shadows.
    pub has_glass: bool,
    /// Its channel holds what is visible of it, and not what is hidden.
    pub is_inverted: bool,
    pub is_tiled: bool,
}

/// Where an [appended](ShadowGeometry::append) geometry starts.
#[derive(Clone, Copy)]
pub(crate) struct GeometryOffsets {
    pub record: u32,
    quad: usize,
    light_index: u32,
    tile_word: usize,
}

impl EmitterGeometry {
    /// Returns the same, once its geometry has been appended at `offsets`.
    pub(crate) fn offset_by(&self, offsets: GeometryOffsets) -> Self {
        let words = self.tiles.words.start + offsets.tile_word..self.tiles.words.end + offsets.tile_word;
        Self {
            quads: self.quads.start + offsets.quad..self.quads.end + offsets.quad,
            light_indices: self.light_indices.start + offsets.light_index..self.light_indices.end + offsets.light_index,
            tiles: TileMaskLocation { words, ..self.tiles },
            ..*self
        }
    }
}

impl ShadowGeometry {
    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.quads.clear();
        self.light_mesh.vertices.clear();
        self.light_mesh.indices.clear();
        self.tile_words.clear();
    }

    pub(crate) fn texel_count(&self) -> u32 {
        (self.records.len() / 2) as u32
    }

    pub(crate) fn get_tiles(&self, emitter: &EmitterGeometry) -> TileMask<'_> {
        TileMask { first_row: emitter.tiles.first_row, rows: &self.tile_words[emitter.tiles.words.clone()] }
    }

    /// Adds a copy of `other`, whose lights then start at row `first_light`.
    pub(crate) fn append(&mut self, other: &Self, first_light: u32) -> GeometryOffsets {
        let (record, light_index) = (self.texel_count(), self.light_mesh.index_count());
        let offsets = GeometryOffsets { record, quad: self.quads.len(), light_index, tile_word: self.tile_words.len() };
        self.records.extend_from_slice(&other.records);
        self.quads.extend(other.quads.iter().map(|quad| ShadowQuad { record: quad.record + record, ..*quad }));
        for quad in &self.quads[offsets.quad..] {
            let header = &mut self.records[2 * quad.record as usize..][..size_of::<QuadHeader>() / size_of::<Vec2>()];
            bytemuck::cast_slice_mut::<_, QuadHeader>(header)[0].cell.light_index += first_light as f32;
        }
        self.tile_words.extend_from_slice(&other.tile_words);
        let (mesh, other) = (&mut self.light_mesh, &other.light_mesh);
        let first_vertex = mesh.vertices.len() as u32;
        mesh.indices.extend(other.indices.iter().map(|index| index + first_vertex));
        mesh.vertices
            .extend(other.vertices.iter().map(|vertex| FanVertex { light: vertex.light + first_light, ..*vertex }));
        offsets
    }

    /// Adds a quad that is filled.
    #[inline]
    pub(super) fn push_solid(&mut self, header: QuadHeader) {
        self.quads.push(ShadowQuad {
            record: self.texel_count(),
            key: ShadowPipelineKey::SolidFill,
            is_triangle: false,
        });
        self.records.extend_from_slice(bytemuck::cast_slice(&[header]));
    }

    /// Adds a cell's quad, with its blockers in the layout of its variant.
    #[inline]
    pub(super) fn push_cell(
        &mut self,
        mut header: QuadHeader,
        quad: &CellQuad,
        blockers: &[Blocker],
        casters: &[CasterParams],
    ) {
        let (variant, key) = (quad.variant, ShadowPipelineKey::new(quad.variant, quad.extents.len()));
        let is_paired = variant == ShadowVariant::Plain || matches!(key, ShadowPipelineKey::Unrolled(..));
        // A repeated blocker leaves the union as it is.
        let padding = quad.extents.last().filter(|_| is_paired && quad.extents.len() % 2 == 1);
        let count = quad.extents.len() + usize::from(padding.is_some());
        header.cell.count_and_alpha += (count * [3, 4, 4, 6][variant as usize]) as i32 as f32;
        self.quads.push(ShadowQuad { record: self.texel_count(), key, is_triangle: quad.is_triangle });
        self.records.extend_from_slice(bytemuck::cast_slice(&[header]));
        if variant == ShadowVariant::Plain {
            let start = self.records.len();
            self.records.resize(start + 3 * count, Vec2::ZERO);
            for (index, record) in self.records[start..].as_chunks_mut().0.iter_mut().enumerate() {
                *record = blockers[quad.extents[index.min(quad.extents.len() - 1)].blocker as usize].corners;
            }
            return;
        }
        // Each blocker's occluder is numbered within the quad, which keeps tags exact as floats.
        let (mut previous_caster, mut number) = (u32::MAX, 0);
        for extent in quad.extents.iter().chain(padding) {
            let Blocker { corners, kind, caster } = blockers[extent.blocker as usize];
            number += u32::from(std::mem::replace(&mut previous_caster, caster) != caster);
            let CasterParams { reach, transmit, interior, .. } = casters[caster as usize];
            let starts_inside = matches!(interior, Interior::Tested { holds_light: true, .. })
                && extent.interior_depth > quad.listed_depth;
            let tag = (kind as u32 + 4 * u32::from(starts_inside) + 8 * number) as f32;
            self.records.extend_from_slice(bytemuck::cast_slice(&[BlockerRecord { corners, reach, tag }]));
            if variant == ShadowVariant::Tinted {
                self.records.extend([transmit.truncate(), Vec2::new(transmit.z, 0.0)]);
            }
        }
    }
}
