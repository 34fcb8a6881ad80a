// Adds a partial sum of lights to the next level, or to the light buffer.

// The target is the light buffer, so the sum's scale is undone.
override FINAL = false;

@group(1) @binding(0) var partial_light: texture_2d<f32>;
@group(1) @binding(1) var partial_slope_x: texture_2d<f32>;
@group(1) @binding(2) var partial_slope_y: texture_2d<f32>;

@vertex
fn viewport_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_uv(viewport_corner(index), 0.0);
}

// Alpha is the line of sight, which is not scaled.
fn load_sum(plane: texture_2d<f32>, position: vec4f) -> vec4f {
    let sum = textureLoad(plane, vec2i(position.xy), 0);
    if FINAL {
        let limit = vec3f(frame.partial_sum_limit);
        return vec4f(clamp(sum.rgb / frame.partial_sum_scale, -limit, limit), sum.a);
    }
    return sum;
}

@fragment
fn flat_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return load_sum(partial_light, position);
}

@fragment
fn sloped_fragment(@builtin(position) position: vec4f) -> SlopedLight {
    return SlopedLight(load_sum(partial_light, position), load_sum(partial_slope_x, position), load_sum(partial_slope_y, position));
}
