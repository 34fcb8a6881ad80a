// Comes before every other shader.

// A 2D affine map.
struct Affine {
    axes: vec4f,
    offset: vec4f,
}

// What all passes of one view share. "Pixels" are the light buffer's, "texels" the shadow target's.
struct Frame {
    page_uv_from_pixel: Affine,
    pixel_from_view_uv: Affine,
    pixel_size: vec2f,
    texel_size: vec2f,
    focus: vec2f,
    // g = saturate(live_ramp.x - live_ramp.y * distance to the focus)
    live_ramp: vec2f,
    texels_per_pixel: f32,
    // Half the width of the ramp along a hard shadow's edge, in texels.
    edge_blur: f32,
    // The factor on the lights of partial sums, and the limit on what those add to the light buffer.
    partial_sum_scale: f32,
    partial_sum_limit: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// One `LightRow` for each emitter in view.
@group(0) @binding(1) var light_table: texture_2d<f32>;
// The records of the shadow quads, and the segments of area lights.
@group(0) @binding(2) var shadow_table: texture_2d<f32>;

// The fields of a `LightRow`, in order.
const ROW_SLOT = 0u;
const ROW_SEGMENTS = 1u;
const ROW_LIGHT_RAYS = 2u;
const ROW_RADIANCE = 3u;
const ROW_MIXING = 4u;
const ROW_CONE = 5u;
const ROW_COOKIE = 6u;
const ROW_SUN = 7u;

fn table_texel(index: u32) -> vec2u {
    return vec2u(index & 1023u, index >> 10u);
}

fn light_field(light: u32, field: u32) -> vec4f {
    return textureLoad(light_table, table_texel(light * 8u + field), 0);
}

fn load_shadow_record(index: u32) -> vec4f {
    return textureLoad(shadow_table, table_texel(index), 0);
}

fn transform(map: Affine, point: vec2f) -> vec2f {
    return map.axes.xy * point.x + map.axes.zw * point.y + map.offset.xy;
}

// A reduced light buffer is filtered over a pixel each way. If that square reaches past a wall, so
// does one of its corners, and baked light must be no brighter than it is there.
fn filter_corner(index: u32) -> vec2f {
    let axes = frame.page_uv_from_pixel.axes;
    let corner = viewport_corner(index) * 2.0 - 1.0;
    return axes.xy * corner.x + axes.zw * corner.y;
}

// The factor on a corner's light, which leaves smooth gradients as they are.
const CORNER_SLACK = 1.5;

fn cross2(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn clip_from_uv(uv: vec2f, depth: f32) -> vec4f {
    return vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depth, 1.0);
}

// The corners of a triangle strip that covers the viewport.
fn viewport_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}

// Light for normal maps: a surface with screen-space normal n takes
// light * n.z + slope_x * n.x + slope_y * n.y.
struct SlopedLight {
    @location(0) light: vec4f,
    @location(1) slope_x: vec4f,
    @location(2) slope_y: vec4f,
}

fn sloped(light: vec4f, slope: vec2f) -> SlopedLight {
    return SlopedLight(light, vec4f(light.rgb * slope.x, 0.0), vec4f(light.rgb * slope.y, 0.0));
}
