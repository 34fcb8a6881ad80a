// Writes the picture, or one of the buffers behind it, to the host's target. See docs/picture.md.

// How the target stores colour.
override ENCODING = LINEAR;
const LINEAR = 0u;
const SRGB_BY_HARDWARE = 1u;
const SRGB_BY_SHADER = 2u;

// In the order of `ToneMap`.
override TONE_MAP = 0u;
const REINHARD = 1u;
const FILMIC = 2u;

override BLOOM = false;
// The host has handed over its normals.
override NORMALS = false;
// Some light is in the light buffer. If not, there is only the ambient light and the quartets'.
override BUFFERED = true;

@group(2) @binding(0) var sprites: texture_2d<f32>;
@group(2) @binding(1) var glow: texture_2d<f32>;
@group(2) @binding(2) var normals: texture_2d<f32>;
@group(2) @binding(3) var layers: texture_2d_array<f32>;
@group(2) @binding(4) var layer_sampler: sampler;

struct Screen {
    @builtin(position) position: vec4f,
    // In the light buffer's pixels, and in the viewport.
    @location(0) place: vec4f,
    // The light that earlier instances have multiplied by, at most.
    @location(1) @interpolate(flat, either) reached: f32,
    // Two of `Quartet`.
    @location(2) @interpolate(flat, either) x_0: vec4f,
    @location(3) @interpolate(flat, either) y_0: vec4f,
    @location(4) @interpolate(flat, either) inverse_radius_0: vec4f,
    @location(5) @interpolate(flat, either) red_0: vec4f,
    @location(6) @interpolate(flat, either) green_0: vec4f,
    @location(7) @interpolate(flat, either) blue_0: vec4f,
    @location(8) @interpolate(flat, either) x_1: vec4f,
    @location(9) @interpolate(flat, either) y_1: vec4f,
    @location(10) @interpolate(flat, either) inverse_radius_1: vec4f,
    @location(11) @interpolate(flat, either) red_1: vec4f,
    @location(12) @interpolate(flat, either) green_1: vec4f,
    @location(13) @interpolate(flat, either) blue_1: vec4f,
}

fn screen_at(uv: vec2f, instance: u32, a: Quartet, b: Quartet) -> Screen {
    return Screen(
        clip_from_uv(uv, 0.0), vec4f(transform(frame.pixel_from_view_uv, uv), uv), f32(1u << instance),
        a.x, a.y, a.inverse_radius, a.red, a.green, a.blue,
        b.x, b.y, b.inverse_radius, b.red, b.green, b.blue,
    );
}

@vertex
fn screen_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Screen {
    return screen_at(viewport_corner(index), instance, Quartet(), Quartet());
}

// For rectangles that fill the view, and add the lights of the last batch themselves.
@vertex
fn octet_vertex(
    @builtin(instance_index) instance: u32,
    @location(0) position: vec2f,
    @location(1) first: vec4u,
    @location(2) second: vec4u,
) -> Screen {
    return screen_at(position / frame.pixel_size, instance, quartet_of(first), quartet_of(second));
}

fn quartet_light(screen: Screen, layer: u32, quartet: Quartet) -> vec4f {
    let factors = quartet_factors(quartet, screen.place.xy, screen.place.zw, layer, layers, layer_sampler);
    return vec4f(quartet_sum(quartet, factors), 0.0);
}

fn floor_light(screen: Screen) -> vec4f {
    let s = screen;
    var light = vec4f(look.ambient, 1.0);
    if BUFFERED {
        light = read(light_buffer, s.place.xy);
    }
    if QUARTETS > 0u {
        light += quartet_light(s, 0u, Quartet(s.x_0, s.y_0, s.inverse_radius_0, s.red_0, s.green_0, s.blue_0));
    }
    if QUARTETS > 1u {
        light += quartet_light(s, 1u, Quartet(s.x_1, s.y_1, s.inverse_radius_1, s.red_1, s.green_1, s.blue_1));
    }
    return light;
}

// The light on the floor, or on the host's surface.
fn surface_light(screen: Screen) -> vec4f {
    let light = floor_light(screen);
    if !NORMALS {
        return light;
    }
    let stored = textureSampleLevel(normals, bilinear, screen.place.zw, 0.0).xyz;
    // Black, as in a cleared buffer, is flat.
    let mapped = select(vec3f(0.0, 0.0, 1.0), normalize(stored - vec3f(128.0 / 255.0, 128.0 / 255.0, 0.4999)), stored.z > 0.25);
    let normal = vec3f(light_from_view() * vec2f(mapped.x, -mapped.y), mapped.z);
    let slope_x = read(slope_x_buffer, screen.place.xy).rgb;
    return vec4f(tilted(finite(light.rgb), slope_x, read(slope_y_buffer, screen.place.xy).rgb, normal), light.a);
}

// A toe, a slope a little above 1 through middle grey, and a long shoulder.
fn film_curve(x: vec4f) -> vec4f {
    return x * (x + 0.07) / (x * (x + 0.36) + 0.11);
}

fn tone_mapped(color: vec3f) -> vec3f {
    switch TONE_MAP {
        case REINHARD: { return color / (1.0 + peak(color)); }
        case FILMIC: {
            // The curve on the brightest channel keeps the hue. On each channel, it takes a flame
            // through yellow to white, so it gains weight with brightness.
            let top = peak(color);
            let curved = film_curve(vec4f(color + max(top - 2.0, 0.0) * 0.02, top));
            return mix(color * (curved.a / max(top, 1e-9)), curved.rgb, 0.3 + 0.7 * curved.a * curved.a * curved.a);
        }
        default: { return color; }
    }
}

// Two roots stand in for the power, which costs several times as much. It is within 0.11 of an
// 8-bit step, and exact at 0 and 1.
fn srgb_from_linear(linear: vec3f) -> vec3f {
    let root = sqrt(linear);
    return select(0.300202 * sqrt(root) + 0.830258 * root - 0.053198 * linear - 0.077262, linear * 12.92, linear <= vec3f(0.0031308));
}

fn linear_from_srgb(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
}

// Evenly spread over -0.5..0.5, with no low frequencies: the plastic number's lattice.
fn noise(position: vec2f) -> f32 {
    return fract(dot(position, vec2f(0.7548777, 0.5698403))) - 0.5;
}

fn encode(linear: vec3f, position: vec2f) -> vec4f {
    let grain = noise(position) * look.dither;
    switch ENCODING {
        // The root is close enough to the slope of the sRGB curve.
        case SRGB_BY_HARDWARE: { return vec4f(linear + grain * max(2.1 * sqrt(linear), vec3f(1.0 / 12.92)), 1.0); }
        case SRGB_BY_SHADER: { return vec4f(srgb_from_linear(min(linear, vec3f(1.0))) + grain, 1.0); }
        default: { return vec4f(finite(linear), 1.0); }
    }
}

// Makes the target store these very values, whatever its encoding.
fn verbatim(value: vec4f) -> vec4f {
    if ENCODING == SRGB_BY_HARDWARE {
        return vec4f(linear_from_srgb(saturate(value.rgb)), value.a);
    }
    return value;
}

@fragment
fn final_fragment(screen: Screen) -> @location(0) vec4f {
    var over = vec4f(0.0);
    if SPRITES {
        over = textureLoad(sprites, vec2i(screen.place.zw * look.view_size), 0);
    }
    var light = vec4f(0.0);
    if FLOOR || SIGHT {
        light = surface_light(screen);
    }
    var color = picture(over, light);
    if BLOOM {
        color += in_sight(textureSampleLevel(glow, bilinear, screen.place.zw * look.glow_extent, 0.0).rgb, light.a) * look.bloom_intensity;
    }
    return encode(tone_mapped(color), screen.position.xy);
}

fn factor(screen: Screen) -> vec3f {
    let light = surface_light(screen);
    return in_sight(banded(finite(light.rgb)), light.a);
}

// Blended as a factor on what the host has drawn. Only float targets take factors above 1.
@fragment
fn multiply_fragment(screen: Screen) -> @location(0) vec4f {
    return encode(factor(screen), screen.position.xy);
}

// For the other targets, each instance adds up to as much again.
@fragment
fn brighten_fragment(screen: Screen) -> @location(0) vec4f {
    var wanted = factor(screen);
    if ENCODING == SRGB_BY_SHADER {
        wanted = pow(max(wanted, vec3f(1.0)), vec3f(1.0 / 2.2));
    }
    if peak(wanted) <= screen.reached {
        discard;
    }
    return vec4f(saturate(wanted / screen.reached - 1.0), 0.0);
}

@fragment
fn light_fragment(screen: Screen) -> @location(0) vec4f {
    return verbatim(vec4f(finite(floor_light(screen).rgb), 1.0));
}

@fragment
fn shadow_target_fragment(screen: Screen) -> @location(0) vec4f {
    return verbatim(textureLoad(layers, vec2i(screen.place.xy * frame.texels_per_pixel), 0, 0));
}

@fragment
fn shadowmask_fragment(screen: Screen) -> @location(0) vec4f {
    return verbatim(textureSampleLevel(layers, layer_sampler, transform(frame.page_uv_from_pixel, screen.place.xy), 0, 0.0));
}
