// How surfaces take the light buffer. Comes before the sprite, bloom and composite shaders.

// The light buffer is smaller than the view and is read with filtering.
override FILTERED = false;
override SIGHT = false;
override BANDS = false;
// There are sprites, and the floor shows between them.
override SPRITES = false;
override FLOOR = true;

const LARGEST_HALF = 65504.0;

struct Look {
    floor: vec3f,
    // The share of their brightness that places out of sight keep.
    hidden: f32,
    ambient: vec3f,
    exposure: f32,
    // The noise's span, in steps of the target's encoding.
    dither: f32,
    bands: f32,
    bloom_threshold: f32,
    bloom_intensity: f32,
    // In the view's pixels.
    view_size: vec2f,
    // The part of the glow's texture that lies under the view.
    glow_extent: vec2f,
}

@group(1) @binding(0) var<uniform> look: Look;
@group(1) @binding(1) var light_buffer: texture_2d<f32>;
@group(1) @binding(2) var slope_x_buffer: texture_2d<f32>;
@group(1) @binding(3) var slope_y_buffer: texture_2d<f32>;
@group(1) @binding(4) var bilinear: sampler;

fn peak(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// Many lights on one spot overflow half floats, and subtracted shadows may go below 0.
fn finite(color: vec3f) -> vec3f {
    return clamp(color, vec3f(0.0), vec3f(LARGEST_HALF));
}

fn read_between(buffer: texture_2d<f32>, pixel: vec2f) -> vec4f {
    return textureSampleLevel(buffer, bilinear, pixel / frame.pixel_size, 0.0);
}

fn read(buffer: texture_2d<f32>, pixel: vec2f) -> vec4f {
    if FILTERED {
        return read_between(buffer, pixel);
    }
    return textureLoad(buffer, vec2i(pixel), 0);
}

// Takes a direction in the view to one of the same length in the light buffer.
fn light_from_view() -> mat2x2f {
    return mat2x2f(normalize(frame.pixel_from_view_uv.axes.xy), normalize(frame.pixel_from_view_uv.axes.zw));
}

// The light on a surface with this unit normal. The slopes sum all lamps, so one behind the surface
// would cancel one in front, channel by channel. Below a knee the light therefore only nears 0.
// Turning away from a lamp takes no ambient light away.
fn tilted(light: vec3f, slope_x: vec3f, slope_y: vec3f, normal: vec3f) -> vec3f {
    let linear = light * normal.z + slope_x * normal.x + slope_y * normal.y;
    let knee = light * 0.3;
    let tail = knee * knee / (2.0 * knee - min(linear, knee) + 1e-10);
    return finite(max(select(linear, tail, linear < knee), min(light, look.ambient) * normal.z));
}

// Rounds the light above the ambient by its brightest channel, which keeps its hue.
fn banded(light: vec3f) -> vec3f {
    if !BANDS {
        return light;
    }
    let base = min(light, look.ambient);
    let steps = peak(light - base) * look.bands;
    return base + (light - base) * (round(steps) / max(steps, 0.25));
}

fn in_sight(color: vec3f, mask: f32) -> vec3f {
    if SIGHT {
        return color * mix(look.hidden, 1.0, saturate(mask));
    }
    return color;
}

// The exposed linear picture: premultiplied `sprites` over the floor, which takes `light`.
fn picture(sprites: vec4f, light: vec4f) -> vec3f {
    var color = vec3f(0.0);
    if FLOOR {
        color = look.floor * banded(finite(light.rgb));
    }
    if SPRITES {
        color = color * (1.0 - sprites.a) + sprites.rgb;
    }
    return in_sight(color, light.a) * look.exposure;
}
