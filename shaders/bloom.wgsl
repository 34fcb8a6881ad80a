// Spreads what is brighter than a threshold, by halving a picture of it and doubling it again.

// No pixel glows more than this, so that a moving spark does not flash.
const BRIGHTEST = 64.0;

// The sprites, or the level that is read.
@group(2) @binding(0) var source: texture_2d<f32>;

@vertex
fn cover_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_uv(viewport_corner(index), 0.0);
}

// The glow of the four view pixels round a corner.
fn glow_at(corner: vec2f) -> vec3f {
    let uv = min(corner, look.view_size - 0.5) / look.view_size;
    let light = read_between(light_buffer, transform(frame.pixel_from_view_uv, uv));
    let color = picture(textureSampleLevel(source, bilinear, uv, 0.0), light);
    return color * (clamp(peak(color) - look.bloom_threshold, 0.0, BRIGHTEST) / max(peak(color), 1e-6));
}

// A quarter of the view's size. Every pixel counts alike, so the glow holds still as things move.
@fragment
fn gather_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = position.xy * 4.0;
    let sum = glow_at(at - 1.0) + glow_at(at + 1.0) + glow_at(at + vec2f(1.0, -1.0)) + glow_at(at + vec2f(-1.0, 1.0));
    return vec4f(sum * 0.25, 1.0);
}

fn blurred(texel: vec2f, spread: f32) -> vec4f {
    let size = vec2f(textureDimensions(source));
    let corners = vec4f(texel - spread, texel + spread) / size.xyxy;
    let top = textureSampleLevel(source, bilinear, corners.xy, 0.0) + textureSampleLevel(source, bilinear, corners.zy, 0.0);
    let bottom = textureSampleLevel(source, bilinear, corners.xw, 0.0) + textureSampleLevel(source, bilinear, corners.zw, 0.0);
    return (top + bottom) * 0.25;
}

// Weights of 1, 3, 3, 1 along each axis.
@fragment
fn halve_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return blurred(position.xy * 2.0, 0.75);
}

// Alpha is the share of this wider glow in the blend with the level's own.
override WIDER = 1.0;

@fragment
fn double_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(blurred(position.xy * 0.5, 0.5).rgb, 1.0) * WIDER;
}
