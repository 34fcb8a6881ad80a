// Draws lit sprites, premultiplied and in linear light. See docs/picture.md.

// The maps that the material has.
override ALBEDO = false;
override NORMAL = false;
override SPECULAR = false;
override EMISSIVE = false;
// Some map has fewer texels than the albedo.
override SMALL_MAP = false;
override NEAREST = false;
// Some sprite of the draw has more texels than pixels.
override MINIFIED = false;
// Each sprite has one light, rather than the floor's under each pixel.
override ANCHORED = false;
// Some sprite of the draw is lit by a grid of probes.
override GRID = false;

// In pixels. Solid sprites grow by more than rounding can part two neighbours. All move by a little
// more, so that an edge through pixel centres gives them to one side only.
const GROWTH = 0.008;
const SHIFT = 0.02;

// The fields of a `SpriteRow`, in order.
const ROW_CORNER = 0u;
const ROW_AXES = 1u;
const ROW_REGION = 2u;
const ROW_COLOR = 3u;
const ROW_EMISSION = 4u;
const ROW_STANCE = 5u;
const ROW_METERED = 6u;

// Values of the last number of `ROW_METERED`; below 0 it is a grid.
const FROM_BUFFER = 0.0;
const UNLIT = 2.0;

struct Placement {
    // From the sprites' own origin to the view's pixels.
    view_from_world: Affine,
}

@group(2) @binding(0) var<uniform> placement: Placement;
@group(2) @binding(1) var sprite_table: texture_2d<f32>;
@group(2) @binding(2) var grids: texture_2d<f32>;
@group(3) @binding(0) var albedo_map: texture_2d<f32>;
@group(3) @binding(1) var normal_map: texture_2d<f32>;
@group(3) @binding(2) var specular_map: texture_2d<f32>;
@group(3) @binding(3) var emissive_map: texture_2d<f32>;

struct Surface {
    @builtin(position) position: vec4f,
    // How many repeats from the top left, and the light buffer's pixel or the place in a grid.
    @location(0) place: vec4f,
    @location(1) @interpolate(flat, either) color: vec4f,
    // With the shininess.
    @location(2) @interpolate(flat, either) emission: vec4f,
    // In texels of the level: the corner and size, then the first and last centre that is wholly inside.
    @location(3) @interpolate(flat, either) region: vec4f,
    @location(4) @interpolate(flat, either) inside: vec4f,
    // The last repeat, and one over the level's size.
    @location(5) @interpolate(flat, either) tiling: vec4f,
    // The level, 1 if its texels stay square, 1 if it is upright, and the columns of its grid.
    @location(6) @interpolate(flat, either) kind: vec4f,
    // The picture's right and up, along the slopes' axes.
    @location(7) @interpolate(flat, either) basis: vec4f,
    // For anchored sprites. Alpha is 0 if it is unlit.
    @location(8) @interpolate(flat, either) light: vec4f,
    // Their alphas are the first texel of a grid.
    @location(9) @interpolate(flat, either) slope_x: vec4f,
    @location(10) @interpolate(flat, either) slope_y: vec4f,
}

fn sprite_field(sprite: u32, field: u32) -> vec4f {
    return textureLoad(sprite_table, vec2u((sprite & 255u) * 7u + field, sprite >> 8u), 0);
}

fn light_pixel(view_pixel: vec2f) -> vec2f {
    return transform(frame.pixel_from_view_uv, view_pixel / look.view_size);
}

// Chooses the mip level for a region that repeats every `period` pixels. Only texels that lie
// wholly in the region are read, so that no neighbour in an atlas shows.
fn cut_out(surface: ptr<function, Surface>, region: vec4f, period: vec2f) {
    var level = 0.0;
    var square = NEAREST;
    if MINIFIED {
        let density = max(region.z / period.x, region.w / period.y);
        level = clamp(floor(log2(density) + 0.4), 0.0, max(floor(log2(min(region.z, region.w)) + 0.001), 0.0));
        let scaled = region / f32(1u << u32(level));
        // A region that is not aligned may hold no whole texel of its last level.
        level = max(level - f32(any(floor(scaled.xy + scaled.zw) <= ceil(scaled.xy))), 0.0);
        level = min(level, floor(log2(f32(min(textureDimensions(albedo_map).x, textureDimensions(albedo_map).y))) + 0.001));
        square = NEAREST && density < 1.001;
    }
    let scaled = region / f32(1u << u32(level));
    let size = vec2f(textureDimensions(albedo_map) >> vec2u(u32(level)));
    let last = clamp(floor(scaled.xy + scaled.zw) - 0.5, vec2f(0.5), size - 0.5);
    (*surface).region = scaled;
    (*surface).inside = vec4f(clamp(ceil(scaled.xy) + 0.5, vec2f(0.5), last), last);
    (*surface).tiling = vec4f((*surface).tiling.xy, 1.0 / size);
    (*surface).kind = vec4f(level, f32(square), (*surface).kind.zw);
}

// Takes the light at `feet`, or what the CPU has metered, with slopes along the view's axes.
fn anchor_light(surface: ptr<function, Surface>, feet: vec2f, metered: vec4f) {
    let floor_light = finite(read_between(light_buffer, feet).rgb);
    let light = select(select(metered.rgb, floor_light, metered.a == FROM_BUFFER), vec3f(1.0), metered.a < 0.0);
    var slopes = mat2x3f();
    if NORMAL || SPECULAR {
        slopes = mat2x3f(read_between(slope_x_buffer, feet).rgb, read_between(slope_y_buffer, feet).rgb) * light_from_view();
        if metered.a != FROM_BUFFER {
            let slope = vec3f(1.0) * slopes / (dot(floor_light, vec3f(1.0)) + 1e-4);
            slopes = mat2x3f(light * slope.x, light * slope.y);
        }
    }
    (*surface).light = vec4f(light, f32(metered.a != UNLIT));
    (*surface).slope_x = vec4f(slopes[0], metered.x);
    (*surface).slope_y = vec4f(slopes[1], metered.y);
}

// The index is four times the sprite's row plus its corner.
@vertex
fn sprite_vertex(@builtin(vertex_index) index: u32) -> Surface {
    let sprite = index >> 2u;
    let corner = viewport_corner(index & 3u);
    let start = sprite_field(sprite, ROW_CORNER);
    let axes = sprite_field(sprite, ROW_AXES);
    let stance = sprite_field(sprite, ROW_STANCE);
    let turn = mat2x2f(placement.view_from_world.axes.xy, placement.view_from_world.axes.zw);
    let across = turn * axes.xy;
    let down = turn * axes.zw;
    let size = max(vec2f(length(across), length(down)), vec2f(1e-10));
    let basis = mat2x2f(across / size.x, down / size.y);
    let growth = (corner * 2.0 - 1.0) * GROWTH * stance.w;
    let pixel = transform(placement.view_from_world, start.xy + axes.xy * corner.x + axes.zw * corner.y) + basis * growth - SHIFT;

    var surface: Surface;
    surface.position = clip_from_uv(pixel / look.view_size, 0.0);
    surface.color = sprite_field(sprite, ROW_COLOR);
    surface.emission = sprite_field(sprite, ROW_EMISSION);
    surface.tiling = vec4f(max(ceil(start.zw - 1e-4) - 1.0, vec2f(0.0)), 0.0, 0.0);
    surface.kind.z = stance.z;
    if ALBEDO {
        cut_out(&surface, sprite_field(sprite, ROW_REGION), size / start.zw);
    }
    // Square texels move with the edge, which settles their ties too. Blended ones stay in place.
    let uv = corner + (growth - vec2f(SHIFT) * basis * (1.0 - surface.kind.y)) / size;
    surface.place = vec4f(uv * start.zw, light_pixel(pixel));
    surface.basis = vec4f(light_from_view() * basis[0], light_from_view() * -basis[1]);
    if ANCHORED {
        let metered = sprite_field(sprite, ROW_METERED);
        // Feet on the rim of the sprite's own occluder count as inside it.
        let feet = light_pixel(transform(placement.view_from_world, stance.xy)) - light_from_view()[1] * stance.z;
        anchor_light(&surface, feet, metered);
        surface.basis = vec4f(basis[0], -basis[1]);
        surface.place = vec4f(surface.place.xy, corner * (vec2f(metered.z, -metered.a) - 1.0));
        surface.kind.w = select(0.0, metered.z, metered.a < 0.0);
    }
    return surface;
}

fn texel_of(surface: Surface) -> vec2f {
    let within = surface.place.xy - clamp(floor(surface.place.xy), vec2f(0.0), surface.tiling.xy);
    let texel = clamp(surface.region.xy + within * surface.region.zw, surface.inside.xy, surface.inside.zw);
    return select(texel, floor(texel) + 0.5, NEAREST && MINIFIED && surface.kind.y > 0.0);
}

fn read_map(map: texture_2d<f32>, surface: Surface, texel: vec2f) -> vec4f {
    if NEAREST && !MINIFIED {
        return textureLoad(map, vec2i(texel), 0);
    }
    return textureSampleLevel(map, bilinear, texel * surface.tiling.zw, select(0.0, surface.kind.x, MINIFIED));
}

// Reads a normal, specular or emissive map at the albedo's `texel`, premultiplied by the albedo's `alpha`.
fn read_secondary_map(map: texture_2d<f32>, surface: Surface, texel: vec2f, alpha: f32) -> vec3f {
    if !SMALL_MAP || all(textureDimensions(map) == textureDimensions(albedo_map)) {
        return read_map(map, surface, texel).rgb;
    }
    let size = vec2f(textureDimensions(map));
    let ratio = size / vec2f(textureDimensions(albedo_map));
    let last_level = floor(log2(min(size.x, size.y)) + 0.001);
    let level = clamp(floor(surface.kind.x + log2(max(ratio.x, ratio.y)) + 0.4), 0.0, last_level);
    let scale = ratio * f32(1u << u32(surface.kind.x)) / f32(1u << u32(level));
    // Texels that straddle the region's border are left out, unless the region's center is in one.
    let region = surface.region * scale.xyxy;
    let center = floor(region.xy + region.zw / 2.0) + 0.5;
    let first = min(ceil(region.xy - 0.01) + 0.5, center);
    let last = max(floor(region.xy + region.zw + 0.01) - 0.5, center);
    var position = clamp(texel * scale, first, last);
    if NEAREST && surface.kind.y > 0.0 {
        position = floor((floor(texel) + 0.5) * scale) + 0.5;
    }
    let value = textureSampleLevel(map, bilinear, position / vec2f(textureDimensions(map) >> vec2u(u32(level))), level);
    return value.rgb * alpha / max(value.a, 1e-4);
}

// A grid's rows follow each other in one line of the texture.
fn grid_light(surface: Surface) -> vec3f {
    let at = max(surface.place.zw, vec2f(0.0));
    let texel = vec2f(surface.slope_x.a + at.x + floor(at.y) * surface.kind.w, surface.slope_y.a) + 0.5;
    let size = vec2f(textureDimensions(grids));
    let above = textureSampleLevel(grids, bilinear, texel / size, 0.0).rgb;
    let below = textureSampleLevel(grids, bilinear, (texel + vec2f(surface.kind.w, 0.0)) / size, 0.0).rgb;
    return select(vec3f(1.0), mix(above, below, fract(at.y)), surface.kind.w > 0.0);
}

// Blinn-Phong, from the direction that most light comes from. Ambient light has none.
fn highlight(light: vec3f, slope_x: vec3f, slope_y: vec3f, normal: vec3f, shininess: f32) -> vec3f {
    let direct = max(light - look.ambient, vec3f(0.0));
    let towards = normalize(vec3f(1.0) * mat3x3f(slope_x, slope_y, direct + 1e-5));
    return finite(direct * pow(max(dot(normal, normalize(towards + vec3f(0.0, 0.0, 1.0))), 1e-6), shininess));
}

@fragment
fn sprite_fragment(surface: Surface) -> @location(0) vec4f {
    let texel = texel_of(surface);
    var albedo = vec4f(1.0);
    if ALBEDO {
        albedo = read_map(albedo_map, surface, texel);
    }

    var light = surface.light.rgb;
    var slope_x = surface.slope_x.rgb;
    var slope_y = surface.slope_y.rgb;
    if !ANCHORED {
        light = finite(read(light_buffer, surface.place.zw).rgb);
        if NORMAL || SPECULAR {
            slope_x = read(slope_x_buffer, surface.place.zw).rgb;
            slope_y = read(slope_y_buffer, surface.place.zw).rgb;
        }
    } else {
        // What stands faces down the screen: lamps shine on its top from above and behind, and never from below.
        slope_y = select(slope_y, min(slope_y, vec3f(0.0)) * 0.5 - light * 0.35, surface.kind.z > 0.0);
        if GRID {
            let factor = grid_light(surface);
            light *= factor;
            slope_x *= factor;
            slope_y *= factor;
        }
    }

    var normal = vec3f(0.0, 0.0, 1.0);
    var diffuse = light;
    if NORMAL {
        let mapped = normalize(read_secondary_map(normal_map, surface, texel, albedo.a) + vec3f(0.0, 0.0, 1e-4));
        normal = vec3f(surface.basis.xy * mapped.x + surface.basis.zw * mapped.y, mapped.z);
        diffuse = tilted(light, slope_x, slope_y, normal);
    }
    let is_lit = !ANCHORED || surface.light.a > 0.0;
    var color = albedo.rgb * surface.color.rgb * select(vec3f(1.0), banded(diffuse), is_lit);
    if SPECULAR {
        let shine = banded(highlight(light, slope_x, slope_y, normal, surface.emission.a));
        color += read_secondary_map(specular_map, surface, texel, albedo.a) * shine * select(0.0, surface.color.a, is_lit);
    }
    var glowing = albedo.rgb;
    if EMISSIVE {
        glowing = read_secondary_map(emissive_map, surface, texel, albedo.a);
    }
    return vec4f(min(color + glowing * surface.emission.rgb, vec3f(60000.0)), albedo.a * surface.color.a);
}
