// Round sprites, with one fragment shader for each thing that is drawn of them.

@group(0) @binding(0) var light: texture_2d<f32>;

struct Sprite {
    @builtin(position) position: vec4f,
    // -1 to 1 across the sprite, with y up.
    @location(0) local: vec2f,
    @location(1) color: vec3f,
}

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) center: vec2f,
    @location(1) half_size: vec2f,
    @location(2) color: vec3f,
) -> Sprite {
    let local = vec2f(vec2u(index % 2u, index / 2u)) * 2.0 - 1.0;
    return Sprite(vec4f(center + local * half_size, 0.0, 1.0), local, color);
}

fn coverage(local: vec2f) -> f32 {
    let radius = length(local);
    return saturate((1.0 - radius) / fwidth(radius));
}

@fragment
fn albedo(sprite: Sprite) -> @location(0) vec4f {
    return vec4f(sprite.color, coverage(sprite.local));
}

@fragment
fn normal(sprite: Sprite) -> @location(0) vec4f {
    let up = sqrt(saturate(1.0 - dot(sprite.local, sprite.local)));
    // Normals must not blend with the black around them.
    return vec4f(vec3f(sprite.local, up) * 0.5 + 0.5, step(0.5, coverage(sprite.local)));
}

@fragment
fn ghost(sprite: Sprite) -> @location(0) vec4f {
    // At the default light scale, the light texture has one texel for each pixel of the view.
    let brightness = textureLoad(light, vec2u(sprite.position.xy), 0).g;
    return vec4f(sprite.color, coverage(sprite.local) * mix(0.8, 0.05, saturate(brightness * 5.0)));
}
