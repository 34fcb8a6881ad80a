// Marks each probe with a disc of its baked light, in a ring of its first four mask channels.
// Comes after composite.wgsl.

struct Marker {
    @builtin(position) position: vec4f,
    // From the centre, in radii.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) light: vec3f,
    @location(2) @interpolate(flat, either) channels: vec4f,
}

// `disc` is the centre and the radius, in the view's pixels.
@vertex
fn marker_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) disc: vec3f,
    @location(1) light: vec3f,
    @location(2) channels: vec4f,
) -> Marker {
    let offset = viewport_corner(index) * 2.0 - 1.0;
    return Marker(clip_from_uv((disc.xy + offset * disc.z) / look.view_size, 0.0), offset, light, channels);
}

// Red is at the top left, green at the top right, blue at the bottom left, and alpha, as white, at the bottom right.
@fragment
fn marker_fragment(marker: Marker) -> @location(0) vec4f {
    let distance = length(marker.offset);
    if distance > 1.0 {
        discard;
    }
    let channel = u32(marker.offset.x > 0.0) + 2u * u32(marker.offset.y > 0.0);
    let hue = max(vec3f(vec3u(0u, 1u, 2u) == vec3u(channel)), vec3f(f32(channel == 3u)));
    let color = select(hue * marker.channels[channel], tone_mapped(finite(marker.light * look.exposure)), distance < 0.62);
    return encode(color, marker.position.xy);
}
