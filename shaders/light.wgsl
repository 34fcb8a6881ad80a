// Adds each live light, with its shadows mixed in, to the light buffer. See docs/lighting.md.

// Each is off where no light of a draw needs it.
override GLASS = false;
override REDUCED = false;
override SHAPED = false;
override AREA = false;
override COOKIE = false;
override SLOPES = false;
override MIXING = 0u;

const FADE_OUT = 1u;
const DISTANCE_SHADOWMASK = 2u;
const SHADOWMASK = 3u;
const SUBTRACTIVE = 4u;
const UNTIL_BAKED = 5u;
const MULTIPLIED = 6u;
const OVER_BACKDROP = 7u;
const BAKED_TERM = 8u;
const LIVE_TERM = 9u;

// Outweighs the rounding of half floats, so that a full shadow leaves no specks of light.
const OVERSHOOT = 1.002;
// The limit on one light, before the scale of partial sums. It is `MAX_LIGHT` in `sum_groups.rs`.
const MAX_LIGHT = 60000.0;

@group(1) @binding(0) var shadow_target: texture_2d_array<f32>;
@group(1) @binding(1) var shadow_sampler: sampler;
@group(1) @binding(2) var shadowmask: texture_2d_array<f32>;
@group(1) @binding(3) var lightmap: texture_2d<f32>;
@group(1) @binding(4) var page_sampler: sampler;
@group(2) @binding(0) var cookie: texture_2d<f32>;
@group(2) @binding(1) var cookie_sampler: sampler;

struct Fan {
    @builtin(position) position: vec4f,
    // The position in pixels, one over the radius (0 for a sun), and the height over the radius.
    @location(0) @interpolate(flat, either) rays: vec4f,
    @location(1) @interpolate(flat, either) radiance: vec4f,
    // Live visibility is the dot product of this with the shadow texel, plus `shadow.z`.
    @location(2) @interpolate(flat, either) channel_weights: vec4f,
    // The shadow strength, the shadow target's layer, the shadowmask's layer, and the falloff.
    @location(3) @interpolate(flat, either) mixing: vec4f,
    @location(4) @interpolate(flat, either) mask_weights: vec4f,
    @location(5) @interpolate(flat, either) cone: vec4f,
    @location(6) @interpolate(flat, either) cookie_axes: vec4f,
    @location(7) @interpolate(flat, either) sun: vec4f,
    // A pixel's size in the shadow target's coordinates, and what a texel of 0 leaves of the light and of its tint.
    @location(8) @interpolate(flat, either) shadow: vec4f,
    // An area light's first segment in the shadow table, and their count.
    @location(9) @interpolate(flat, either) segments: vec2f,
}

@vertex
fn fan_vertex(@location(0) position: vec2f, @location(1) light: u32) -> Fan {
    let channels = vec4f(0.0, 1.0, 2.0, 3.0);
    let mixing = light_field(light, ROW_MIXING);
    var fan: Fan;
    fan.position = clip_from_uv(position / (frame.texels_per_pixel * frame.pixel_size), 0.0);
    fan.rays = light_field(light, ROW_LIGHT_RAYS);
    fan.radiance = light_field(light, ROW_RADIANCE);
    fan.mixing = vec4f(mixing.x, 0.0, floor(mixing.y / 4.0), mixing.z);
    fan.mask_weights = select(vec4f(0.0), vec4f(1.0), channels == vec4f(mixing.y - 4.0 * fan.mixing.z));
    if LIVE {
        let slot = light_field(light, ROW_SLOT);
        // With glass, alpha holds the opaque shadows that are apart from the tint.
        let is_inverted = slot.z > 0.0 && !GLASS;
        fan.channel_weights = select(vec4f(0.0), vec4f(select(-1.0, 1.0, is_inverted)), channels == vec4f(min(slot.x, 3.0)));
        fan.mixing.y = slot.y;
        fan.shadow = vec4f(frame.texels_per_pixel / frame.texel_size, f32(!is_inverted), 1.0 - slot.z);
    }
    if AREA {
        fan.segments = light_field(light, ROW_SEGMENTS).xy;
    }
    if SHAPED {
        fan.cone = light_field(light, ROW_CONE);
    }
    if COOKIE {
        fan.cookie_axes = light_field(light, ROW_COOKIE);
    }
    if COOKIE || SLOPES {
        fan.sun = light_field(light, ROW_SUN);
    }
    return fan;
}

// x is the distance as a share of the radius. The kinds are in the order of `Falloff`.
fn falloff(x: f32, kind: f32) -> f32 {
    let linear = max(1.0 - x, 0.0);
    if !SHAPED || kind == 0.0 {
        return linear * linear;
    }
    let window = linear * (1.0 + x);
    let curved = window * window / select(1.0, 1.0 + 25.0 * x * x, kind == 3.0);
    return select(select(curved, linear, kind == 1.0), f32(x < 1.0), kind == 4.0);
}

// `cone` is the axis, the angle at which the light ends, and the angle over which it fades.
fn cone_factor(offset: vec2f, cone: vec4f) -> f32 {
    let angle = atan2(abs(cross2(cone.xy, offset)), dot(cone.xy, offset) + 1e-20);
    return smoothstep(0.0, 1.0, (cone.z - angle) / cone.w);
}

// What is left of a light after opaque shadows: r is live, b baked, g the weight of live ones.
// A negative strength says that nothing was drawn live.
fn unshadowed(r: f32, b: f32, g: f32, strength: f32) -> f32 {
    switch MIXING {
        case DISTANCE_SHADOWMASK: { return select(b * (1.0 - g) + r * g, b, strength < 0.0); }
        case SHADOWMASK, OVER_BACKDROP: { return min(b, (1.0 - g) + r * g); }
        case SUBTRACTIVE, MULTIPLIED: { return b * ((1.0 - g) + r * g); }
        case BAKED_TERM: { return b; }
        default: { return r; }
    }
}

fn visibility(fan: Fan) -> vec3f {
    let pixel = fan.position.xy;
    let page_uv = transform(frame.page_uv_from_pixel, pixel);
    var r = 1.0;
    var b = 1.0;
    var g = 1.0;
    var tint = vec3f(1.0);
    if LIVE {
        let texel = textureSampleLevel(shadow_target, shadow_sampler, pixel * fan.shadow.xy, i32(fan.mixing.y), 0.0);
        r = fan.shadow.z + dot(texel, fan.channel_weights);
        tint = select(tint, abs(fan.shadow.w - texel.rgb), GLASS);
    }
    if LIVE || MIXING >= BAKED_TERM {
        g = saturate(frame.live_ramp.x - frame.live_ramp.y * distance(pixel, frame.focus));
    }
    if MIXING > FADE_OUT && MIXING != UNTIL_BAKED && MIXING != LIVE_TERM {
        b = dot(textureSampleLevel(shadowmask, page_sampler, page_uv, i32(fan.mixing.z), 0.0), fan.mask_weights);
        if REDUCED {
            for (var corner = 0u; corner < 4u; corner++) {
                let texel = textureSampleLevel(shadowmask, page_sampler, page_uv + filter_corner(corner), i32(fan.mixing.z), 0.0);
                b = min(b, dot(texel, fan.mask_weights) * CORNER_SLACK);
            }
        }
    }
    let s = abs(fan.mixing.x) * select(1.0, g, MIXING == FADE_OUT);
    let left = tint * unshadowed(r, b, g, fan.mixing.x);
    if MIXING == SUBTRACTIVE || MIXING == OVER_BACKDROP {
        // The buffer holds this light with its baked shadows already.
        return OVERSHOOT * s * (left - b);
    }
    if MIXING == UNTIL_BAKED {
        return ((1.0 - s) + s * left) * (1.0 - textureSampleLevel(lightmap, page_sampler, page_uv, 0.0).a);
    }
    return ((1.0 - s) + s * left) * select(select(1.0, g, MIXING == LIVE_TERM), 1.0 - g, MIXING == BAKED_TERM);
}

// The falloff, the cone and the cookie, at `offset` from a point of the emitter.
fn attenuate_offset(fan: Fan, offset: vec2f) -> vec3f {
    var factor = falloff(length(offset) * fan.rays.z, fan.mixing.w);
    if SHAPED && fan.cone.w > 0.0 {
        factor *= cone_factor(offset, fan.cone);
    }
    if COOKIE {
        let uv = fan.cookie_axes.xy * offset.x + fan.cookie_axes.zw * offset.y + fan.sun.zw;
        let texel = textureSampleLevel(cookie, cookie_sampler, uv, 0.0);
        return texel.rgb * (texel.a * factor);
    }
    return vec3f(factor);
}

// The offsets from `start` to `start + along`.
struct Segment {
    start: vec2f,
    along: vec2f,
}

// Two-point Gauss-Legendre quadrature over an interval of a segment.
fn integrate_interval(fan: Fan, segment: Segment, interval: vec2f) -> vec3f {
    let fractions = interval.x + (interval.y - interval.x) * vec2f(0.21132487, 0.7886751);
    let sum = attenuate_offset(fan, segment.start + segment.along * fractions.x) + attenuate_offset(fan, segment.start + segment.along * fractions.y);
    return sum * (0.5 * (interval.y - interval.x));
}

// Divides an interval into the parts where `dot(normal, offset)` is at least 0, and below 0.
fn split_interval(segment: Segment, interval: vec2f, normal: vec2f) -> vec4f {
    let value = dot(normal, segment.start);
    let rate = dot(normal, segment.along);
    let root = min(max(select(-value / select(rate, 1.0, rate == 0.0), f32(value < 0.0), rate == 0.0), interval.x), interval.y);
    return select(vec4f(interval.x, root, root, interval.y), vec4f(root, interval.y, interval.x, root), rate >= 0.0);
}

fn integrate_cone_side(fan: Fan, segment: Segment, interval: vec2f, lateral: vec2f) -> vec3f {
    let angles = vec2f(fan.cone.z, max(fan.cone.z - fan.cone.w, 0.0));
    let lit = split_interval(segment, interval, fan.cone.xy * sin(angles.x) - lateral * cos(angles.x)).xy;
    if lit.x >= lit.y {
        return vec3f(0.0);
    }
    let parts = split_interval(segment, lit, fan.cone.xy * sin(angles.y) - lateral * cos(angles.y));
    return integrate_interval(fan, segment, parts.xy) + integrate_interval(fan, segment, parts.zw);
}

// The mean attenuation over a segment. `integrate_segment` in `area_light.rs` is its twin.
fn integrate_segment(fan: Fan, segment: Segment) -> vec3f {
    let inverse_length_squared = 1.0 / max(dot(segment.along, segment.along), 1e-20);
    let nearest = -dot(segment.start, segment.along) * inverse_length_squared;
    let foot = segment.start + segment.along * nearest;
    let half_chord = sqrt(max(1.0 / (fan.rays.z * fan.rays.z) - dot(foot, foot), 0.0) * inverse_length_squared);
    let interval = saturate(nearest + vec2f(-half_chord, half_chord));
    if SHAPED && fan.cone.w > 0.0 {
        let lateral = vec2f(-fan.cone.y, fan.cone.x);
        let sides = split_interval(segment, interval, lateral);
        return integrate_cone_side(fan, segment, sides.xy, lateral) + integrate_cone_side(fan, segment, sides.zw, -lateral);
    }
    let middle = clamp(nearest, interval.x, interval.y);
    return integrate_interval(fan, segment, vec2f(interval.x, middle)) + integrate_interval(fan, segment, vec2f(middle, interval.y));
}

fn compute_attenuation(fan: Fan) -> vec3f {
    let offset = fan.position.xy - fan.rays.xy;
    if !AREA {
        return attenuate_offset(fan, offset);
    }
    var sum = vec4f(0.0);
    for (var index = 0u; index < u32(fan.segments.y); index++) {
        let ends = load_shadow_record(u32(fan.segments.x) + index);
        sum += vec4f(integrate_segment(fan, Segment(offset - ends.xy, ends.xy - ends.zw)), 1.0) * distance(ends.xy, ends.zw);
    }
    return sum.rgb / max(sum.a, 1e-20);
}

// Keeps one light's share of a partial sum finite. The light buffer's own lights are all below this.
fn limit_light(light: vec3f) -> vec3f {
    let limit = vec3f(MAX_LIGHT * min(frame.partial_sum_scale, 1.0));
    return clamp(light, -limit, limit);
}

// Alpha is the line-of-sight mask.
fn light_at(fan: Fan) -> vec4f {
    let light = fan.radiance * (visibility(fan) * compute_attenuation(fan)).rgbr;
    return vec4f(limit_light(light.rgb), light.a);
}

@fragment
fn flat_fragment(fan: Fan) -> @location(0) vec4f {
    return light_at(fan);
}

// The factors that make slopes of four ways to a light, given as shares of its radius. Grazing
// light would have no limit; these level off at 2.
fn slope_scale(x: vec4f, y: vec4f, height: vec4f) -> vec4f {
    return inverseSqrt(height * height + (x * x + y * y) * 0.25 + 1e-20);
}

@fragment
fn sloped_fragment(fan: Fan) -> SlopedLight {
    let towards = (fan.rays.xy - fan.position.xy) * fan.rays.z - fan.sun.xy;
    return sloped(light_at(fan), towards * slope_scale(towards.xxxx, towards.yyyy, fan.rays.wwww).x);
}
