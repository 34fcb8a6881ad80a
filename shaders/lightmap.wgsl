// Adds a baked or painted lightmap to the light buffer.

override REDUCED = false;

// Lightmaps and their slopes leave half floats room for the live lights. See `sum_groups.rs`.
const MAX_LIGHTMAP = 10000.0;

@group(1) @binding(0) var lightmap: texture_2d<f32>;
@group(1) @binding(1) var slopes: texture_2d<f32>;
@group(1) @binding(2) var lightmap_sampler: sampler;

struct Sheet {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // The factor on the light, and 1 if the picture's alpha counts too.
    @location(1) @interpolate(flat, either) weight: vec2f,
    // Take a slope texel to screen x and y.
    @location(2) @interpolate(flat, either) slope_x: vec4f,
    @location(3) @interpolate(flat, either) slope_y: vec4f,
}

@vertex
fn sheet_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) uv_axes: vec4f,
    @location(1) uv_offset: vec4f,
    @location(2) slope_x: vec4f,
    @location(3) slope_y: vec4f,
    @location(4) weight: vec2f,
) -> Sheet {
    let corner = viewport_corner(index);
    return Sheet(clip_from_uv(corner, 0.0), transform(Affine(uv_axes, uv_offset), corner * frame.pixel_size), weight, slope_x, slope_y);
}

fn light_at(sheet: Sheet) -> vec4f {
    var texel = textureSampleLevel(lightmap, lightmap_sampler, sheet.uv, 0.0);
    if REDUCED && sheet.weight.y == 0.0 {
        for (var corner = 0u; corner < 4u; corner++) {
            texel = min(texel, textureSampleLevel(lightmap, lightmap_sampler, sheet.uv + filter_corner(corner), 0.0) * CORNER_SLACK);
        }
    }
    return vec4f(min(texel.rgb * sheet.weight.x, vec3f(MAX_LIGHTMAP * min(sheet.weight.x, 1.0))) * mix(1.0, texel.a, sheet.weight.y), 0.0);
}

@fragment
fn flat_fragment(sheet: Sheet) -> @location(0) vec4f {
    return light_at(sheet);
}

@fragment
fn sloped_fragment(sheet: Sheet) -> SlopedLight {
    let texel = textureSampleLevel(slopes, lightmap_sampler, sheet.uv, 0.0);
    return sloped(light_at(sheet), vec2f(dot(texel, sheet.slope_x), dot(texel, sheet.slope_y)));
}
