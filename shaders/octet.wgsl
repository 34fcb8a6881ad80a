// Adds the plain lights of a batch to the light buffer, up to eight at once. Comes after `light.wgsl`.

struct Octet {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // Two of `Quartet`, each with its heights over the radius.
    @location(1) @interpolate(flat, either) x_0: vec4f,
    @location(2) @interpolate(flat, either) y_0: vec4f,
    @location(3) @interpolate(flat, either) inverse_radius_0: vec4f,
    @location(4) @interpolate(flat, either) red_0: vec4f,
    @location(5) @interpolate(flat, either) green_0: vec4f,
    @location(6) @interpolate(flat, either) blue_0: vec4f,
    @location(7) @interpolate(flat, either) heights_0: vec4f,
    @location(8) @interpolate(flat, either) x_1: vec4f,
    @location(9) @interpolate(flat, either) y_1: vec4f,
    @location(10) @interpolate(flat, either) inverse_radius_1: vec4f,
    @location(11) @interpolate(flat, either) red_1: vec4f,
    @location(12) @interpolate(flat, either) green_1: vec4f,
    @location(13) @interpolate(flat, either) blue_1: vec4f,
    @location(14) @interpolate(flat, either) heights_1: vec4f,
}

@vertex
fn octet_vertex(@location(0) position: vec2f, @location(1) first: vec4u, @location(2) second: vec4u) -> Octet {
    let uv = position / frame.pixel_size;
    let a = quartet_of(first);
    let b = quartet_of(second);
    return Octet(
        clip_from_uv(uv, 0.0), uv,
        a.x, a.y, a.inverse_radius, a.red, a.green, a.blue, quartet_fields(first, ROW_LIGHT_RAYS)[3],
        b.x, b.y, b.inverse_radius, b.red, b.green, b.blue, quartet_fields(second, ROW_LIGHT_RAYS)[3],
    );
}

fn add_quartet(sum: ptr<function, mat3x3f>, octet: Octet, layer: u32, quartet: Quartet, heights: vec4f) {
    let pixel = octet.position.xy;
    let factors = quartet_factors(quartet, pixel, octet.uv, layer, shadow_target, shadow_sampler);
    let x = (quartet.x - pixel.x) * abs(quartet.inverse_radius);
    let y = (quartet.y - pixel.y) * abs(quartet.inverse_radius);
    let tilted = factors * slope_scale(x, y, heights);
    *sum += mat3x3f(quartet_sum(quartet, factors), quartet_sum(quartet, tilted * x), quartet_sum(quartet, tilted * y));
}

fn octet_light(octet: Octet) -> SlopedLight {
    let o = octet;
    var sum = mat3x3f();
    add_quartet(&sum, o, 0u, Quartet(o.x_0, o.y_0, o.inverse_radius_0, o.red_0, o.green_0, o.blue_0), o.heights_0);
    if QUARTETS > 1u {
        add_quartet(&sum, o, 1u, Quartet(o.x_1, o.y_1, o.inverse_radius_1, o.red_1, o.green_1, o.blue_1), o.heights_1);
    }
    return SlopedLight(vec4f(limit_light(sum[0]), 0.0), vec4f(limit_light(sum[1]), 0.0), vec4f(limit_light(sum[2]), 0.0));
}

@fragment
fn flat_octet_fragment(octet: Octet) -> @location(0) vec4f {
    return octet_light(octet).light;
}

@fragment
fn sloped_octet_fragment(octet: Octet) -> SlopedLight {
    return octet_light(octet);
}
