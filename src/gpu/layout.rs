//! Every struct that a shader reads.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2};
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

/// `Affine` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Affine {
    axes: [f32; 4],
    offset: [f32; 4],
}

impl From<Affine2> for Affine {
    fn from(map: Affine2) -> Self {
        Self { axes: map.matrix2.to_cols_array(), offset: [map.translation.x, map.translation.y, 0.0, 0.0] }
    }
}

/// `Frame` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct FrameUniform {
    pub page_uv_from_pixel: Affine,
    pub pixel_from_view_uv: Affine,
    pub pixel_size: Vec2,
    pub texel_size: Vec2,
    pub focus: Vec2,
    pub live_ramp: Vec2,
    pub texels_per_pixel: f32,
    pub edge_blur: f32,
    /// The factor on the lights of partial sums, and the limit on what those add to the light buffer.
    pub partial_sum_scale: f32,
    pub partial_sum_limit: f32,
}

/// `Look` in `shading.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct LookUniform {
    pub floor: glam::Vec3,
    pub hidden: f32,
    pub ambient: glam::Vec3,
    pub exposure: f32,
    pub dither: f32,
    pub bands: f32,
    pub bloom_threshold: f32,
    pub bloom_intensity: f32,
    pub view_size: Vec2,
    pub glow_extent: Vec2,
}

/// One sprite in the sprite table. Positions are in world units, from an origin near the view.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct SpriteRow {
    /// The picture's top left corner, and how often it repeats.
    pub corner: [f32; 4],
    /// Its top edge and its left edge.
    pub axes: [f32; 4],
    /// In the albedo's pixels: the corner and the size.
    pub region: [f32; 4],
    /// Premultiplied.
    pub color: [f32; 4],
    /// Premultiplied, and the shininess.
    pub emission: [f32; 4],
    /// The anchor, 1 if it is upright, and 1 if it may overlap its neighbours by a hair.
    pub stance: [f32; 4],
    /// Its light, and where that is from; or a grid's first texel, its columns and minus its rows.
    pub metered: [f32; 4],
}

impl SpriteRow {
    /// How many lie side by side in the table's texture.
    pub(crate) const PER_LINE: usize = 256;
}

/// One emitter in the light table. Directions are the screen's.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct LightRow {
    /// The channel (4 for red, green and blue), the layer, and 1 if the channel is inverted.
    pub slot: [f32; 4],
    /// For an area light: the first texel of its segments in the shadow table, and their count.
    pub segments: [f32; 4],
    /// In pixels: the position, one over the radius, and the height over the radius or a sun's slope.
    pub light_rays: [f32; 4],
    /// Alpha goes to the line-of-sight mask.
    pub radiance: [f32; 4],
    /// The shadow strength, the shadowmask channel, and the falloff.
    pub mixing: [f32; 4],
    /// The axis, the outer angle and the fade's angle; all 0 for none.
    pub cone: [f32; 4],
    /// Takes pixel offsets to the cookie's.
    pub cookie: [f32; 4],
    /// A sun's direction, or zero; and the cookie coordinates of the position.
    pub sun: [f32; 4],
}

impl LightRow {
    /// The channel of a light that glass tints.
    pub(crate) const RGB_CHANNELS: f32 = 4.0;
}

/// What `shadow.wgsl` must do for the blockers of a quad. Each variant can draw all that the earlier ones can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum ShadowVariant {
    /// Opaque edges with endless shadows.
    #[default]
    Plain,
    /// Also circles, and edges that the light shines over.
    Clipped,
    /// Also solids whose interior is tested.
    Tested,
    /// Also glass.
    Tinted,
}

impl ShadowVariant {
    /// The most blockers that fit the 12 varyings which WebGL2 leaves. More are fetched in a loop.
    #[inline]
    pub(crate) fn unrolled_capacity(self) -> usize {
        [8, 6, 0, 0][self as usize]
    }
}

/// What a blocker is. The values are the constants `KIND_*` of `shadow.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockerKind {
    /// One or two edges that cast.
    Edges,
    Circle,
    /// Edges that only decide whether a texel is inside their solid. They come before its other blockers.
    Outline,
    /// Hides all of the emitter from the texels inside its solid.
    Interior,
}

/// The start of one quad's record in the shadow table. Its blockers follow. Lengths are in texels.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct QuadHeader {
    /// In the target. They enclose the cell with a margin.
    pub corners: [Vec2; 4],
    pub emitter: QuadEmitter,
    /// The directions of the cell's first and last side. Zeros accept every angle.
    /// Under a sun, its direction of travel and then the two sides' offsets across it.
    pub sides: [Vec2; 2],
    pub cell: QuadCell,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct QuadEmitter {
    /// What the blockers are relative to, in the target.
    pub origin: Vec2,
    /// A point's source radius, or a sun's spread.
    pub width: f32,
    /// 1 for a sun, whose direction of travel is then the first side.
    pub is_sun: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct QuadCell {
    pub near_depth: f32,
    pub far_depth: f32,
    /// The row in the light table.
    pub light_index: f32,
    /// Twice the texels of its blockers, plus 1 if a tinted light keeps this quad's shadow in alpha.
    pub count_and_alpha: f32,
}

/// A blocker of any variant but [`ShadowVariant::Plain`], which has only the corners. Glass appends a texel of transmittance.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct BlockerRecord {
    pub corners: [Vec2; 3],
    /// How far from a texel the rays are below its top: a fraction of the depth, or a length under a sun.
    pub reach: f32,
    /// Its [`BlockerKind`], 4 if its solid holds the light, and 8 times its occluder's number.
    pub tag: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct FanVertex {
    /// In texels.
    pub position: Vec2,
    pub light: u32,
}

impl FanVertex {
    pub(crate) const LAYOUT: VertexBufferLayout<'static> =
        layout::<Self>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x2, 1 => Uint32]);
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct OctetVertex {
    /// In pixels.
    pub position: Vec2,
    /// For each of a batch's layers and channels, one more than its light's row in the table, or 0.
    pub lights: [[u32; 4]; 2],
}

impl OctetVertex {
    pub(crate) const LAYOUT: VertexBufferLayout<'static> =
        layout::<Self>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x2, 1 => Uint32x4, 2 => Uint32x4]);
}

/// One lightmap, as `lightmap.wgsl` draws it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct SheetInstance {
    pub uv_from_pixel: Affine,
    pub slope_x: [f32; 4],
    pub slope_y: [f32; 4],
    pub weight: f32,
    /// 1 if the light is multiplied by the picture's alpha.
    pub uses_alpha: f32,
}

impl SheetInstance {
    pub(crate) const LAYOUT: VertexBufferLayout<'static> = layout::<Self>(
        VertexStepMode::Instance,
        &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x2],
    );
}

/// One probe, as `probes.wgsl` draws it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct ProbeInstance {
    /// In the view's pixels.
    pub center: Vec2,
    pub radius: f32,
    pub light: glam::Vec3,
    pub channels: [f32; 4],
}

impl ProbeInstance {
    pub(crate) const LAYOUT: VertexBufferLayout<'static> =
        layout::<Self>(VertexStepMode::Instance, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4]);
}

const fn layout<T>(
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> VertexBufferLayout<'static> {
    assert!(
        attributes[attributes.len() - 1].offset + attributes[attributes.len() - 1].format.size()
            == size_of::<T>() as u64
    );
    VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use wgpu::naga;

    use super::*;

    /// The member offsets and the size of a struct, as the shader compiler lays it out.
    fn shader_layout(source: &str, name: &str) -> (Vec<(String, usize)>, usize) {
        let module =
            naga::front::wgsl::parse_str(&[include_str!("../../shaders/common.wgsl"), source].concat()).unwrap();
        let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        (members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect(), *span as usize)
    }

    macro_rules! rust_layout {
        ($type:ty: $($field:ident),*) => {
            (vec![$((stringify!($field).to_owned(), offset_of!($type, $field))),*], size_of::<$type>())
        };
    }

    fn shader_constant(source: &str, name: &str) -> usize {
        let value = source.split_once(&format!("const {name} = ")).unwrap().1.split_once("u;").unwrap().0;
        value.parse().unwrap()
    }

    #[test]
    fn kinds_and_rows_are_numbered_as_the_shaders_expect() {
        use BlockerKind::{Circle, Edges, Interior, Outline};
        let shadow = include_str!("../../shaders/shadow.wgsl");
        for kind in [Edges, Circle, Outline, Interior] {
            assert_eq!(shader_constant(shadow, &format!("KIND_{kind:?}").to_uppercase()), kind as usize, "{kind:?}");
        }
        assert_eq!(shader_constant(shadow, "ROW_BLOCKERS") * 16, size_of::<QuadHeader>());
        let tables = [
            (shadow, rust_layout!(QuadHeader: corners, emitter, sides, cell)),
            (
                include_str!("../../shaders/common.wgsl"),
                rust_layout!(LightRow: slot, segments, light_rays, radiance, mixing, cone, cookie, sun),
            ),
            (
                include_str!("../../shaders/sprite.wgsl"),
                rust_layout!(SpriteRow: corner, axes, region, color, emission, stance, metered),
            ),
        ];
        for (source, (fields, _)) in tables {
            for (field, offset) in fields {
                assert_eq!(shader_constant(source, &format!("ROW_{}", field.to_uppercase())) * 16, offset, "{field}");
            }
        }
    }

    #[test]
    fn uniforms_lie_as_the_shaders_expect() {
        assert_eq!(
            shader_layout("", "Frame"),
            rust_layout!(FrameUniform: page_uv_from_pixel, pixel_from_view_uv, pixel_size, texel_size, focus, live_ramp, texels_per_pixel, edge_blur, partial_sum_scale, partial_sum_limit)
        );
        assert_eq!(
            shader_layout(include_str!("../../shaders/shading.wgsl"), "Look"),
            rust_layout!(LookUniform: floor, hidden, ambient, exposure, dither, bands, bloom_threshold, bloom_intensity, view_size, glow_extent)
        );
    }
}
