// Four plain lights, one for each channel of a shadow texel. Comes before the light and composite shaders.

// How many quartets a fragment adds, and whether the shadow target holds their shadows.
override QUARTETS = 0u;
override LIVE = false;

// Each field holds one number of each light. Positions are in pixels.
struct Quartet {
    x: vec4f,
    y: vec4f,
    // Negative if the light's channel holds what is left of it, and not what is hidden.
    inverse_radius: vec4f,
    red: vec4f,
    green: vec4f,
    blue: vec4f,
}

// `lights` are one more than their rows in the table. 0 gives zeros.
fn quartet_fields(lights: vec4u, field: u32) -> mat4x4f {
    let rows = max(lights, vec4u(1u)) - 1u;
    let weights = vec4f(lights > vec4u(0u));
    return transpose(mat4x4f(
        light_field(rows.x, field) * weights.x,
        light_field(rows.y, field) * weights.y,
        light_field(rows.z, field) * weights.z,
        light_field(rows.w, field) * weights.w,
    ));
}

fn quartet_of(lights: vec4u) -> Quartet {
    let rays = quartet_fields(lights, ROW_LIGHT_RAYS);
    let radiance = quartet_fields(lights, ROW_RADIANCE);
    let signs = 1.0 - 2.0 * quartet_fields(lights, ROW_SLOT)[2];
    return Quartet(rays[0], rays[1], rays[2] * signs, radiance[0], radiance[1], radiance[2]);
}

// The share of each light that reaches a pixel.
fn quartet_factors(quartet: Quartet, pixel: vec2f, uv: vec2f, layer: u32, shadows: texture_2d_array<f32>, nearest: sampler) -> vec4f {
    let x = pixel.x - quartet.x;
    let y = pixel.y - quartet.y;
    let linear = max(1.0 - sqrt(x * x + y * y) * abs(quartet.inverse_radius), vec4f(0.0));
    if LIVE {
        let stored = textureSampleLevel(shadows, nearest, uv, layer, 0.0);
        return linear * linear * select(1.0 - stored, stored, quartet.inverse_radius < vec4f(0.0));
    }
    return linear * linear;
}

fn quartet_sum(quartet: Quartet, factors: vec4f) -> vec3f {
    return factors * mat3x4f(quartet.red, quartet.green, quartet.blue);
}
