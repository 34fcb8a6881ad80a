// Writes the fraction of an emitter that is hidden from each texel of a cell. See docs/lighting.md.
//
// Each blocker of the cell hides one interval of the emitter, and the fragment measures their union.
// Quads overlap and are blended by maximum, so nothing depends on the rasteriser's precision.

// How many blockers are unrolled, and whether they are `BlockerRecord`s or only corners.
override BLOCKER_COUNT = 0u;
override CLIPPED = false;

// The texels of a `QuadHeader`. The blockers follow them.
const ROW_CORNERS = 0u;
const ROW_EMITTER = 2u;
const ROW_SIDES = 3u;
const ROW_CELL = 4u;
const ROW_BLOCKERS = 5u;

// The values of `BlockerKind`.
const KIND_EDGES = 0u;
const KIND_CIRCLE = 1u;
const KIND_OUTLINE = 2u;
const KIND_INTERIOR = 3u;

// A position on the emitter is the bit pattern of a float from 5 to 7, which counts in even steps.
// Integers make the union exact in any order, and their minimum needs no care for NaN.
const EMITTER_CENTER = 6.0;
const EMITTER_START = 0x40a00000;
const EMITTER_END = 0x40e00000;
const EMITTER_LENGTH = f32(EMITTER_END - EMITTER_START);
const EMPTY_INTERVAL = vec2i(EMITTER_END);
const UNUSED_POSITION = 0x7fffffff;

// Shadows are this many texels wider, so that rounding opens no seam. A penumbra hides seams anyway, so the
// second term falls to 0 as the beam's spread rises to 0.01.
const SEAM_OVERLAP = vec2f(0.0002, 0.004);
// Bounds the rounding of a length, as a fraction of the depth.
const RELATIVE_TOLERANCE = 6e-7;
// Neighbouring cells overlap by this many texels.
const CELL_TOLERANCE = 0.004;
// A texel is taken to be this much deeper, so that one right on an edge is behind it however it is rounded.
const DEPTH_BIAS = 0.001;
// The channel number that stands for red, green and blue together.
const RGB_CHANNELS = 4.0;

struct Quad {
    @builtin(position) position: vec4f,
    // A `QuadEmitter`.
    @location(0) @interpolate(flat, either) emitter: vec4f,
    @location(1) @interpolate(flat, either) sides: vec4f,
    // The least and the greatest depth, the channel, and 1 if that is inverted.
    @location(2) @interpolate(flat, either) cell: vec4f,
    // The unrolled blockers. A loop has the range of its texels in `data_0`.
    @location(3) @interpolate(flat, either) data_0: vec4f,
    @location(4) @interpolate(flat, either) data_1: vec4f,
    @location(5) @interpolate(flat, either) data_2: vec4f,
    @location(6) @interpolate(flat, either) data_3: vec4f,
    @location(7) @interpolate(flat, either) data_4: vec4f,
    @location(8) @interpolate(flat, either) data_5: vec4f,
    @location(9) @interpolate(flat, either) data_6: vec4f,
    @location(10) @interpolate(flat, either) data_7: vec4f,
    @location(11) @interpolate(flat, either) data_8: vec4f,
    @location(12) @interpolate(flat, either) data_9: vec4f,
    @location(13) @interpolate(flat, either) data_10: vec4f,
    @location(14) @interpolate(flat, either) data_11: vec4f,
}

fn load_unrolled(record: u32, index: u32) -> vec4f {
    if index < BLOCKER_COUNT * select(3u, 4u, CLIPPED) / 2u {
        return load_shadow_record(record + ROW_BLOCKERS + index);
    }
    return vec4f();
}

// An index is four times a record's first texel, plus the number of a corner.
@vertex
fn quad_vertex(@builtin(vertex_index) index: u32) -> Quad {
    let record = index >> 2u;
    let corners = load_shadow_record(record + ROW_CORNERS + ((index >> 1u) & 1u));
    let cell = load_shadow_record(record + ROW_CELL);
    let slot = light_field(u32(cell.z), ROW_SLOT);
    let is_in_alpha = (u32(cell.w) & 1u) == 1u && slot.x == RGB_CHANNELS;
    let tolerance = CELL_TOLERANCE + RELATIVE_TOLERANCE * abs(cell.y);
    let list = vec4f(f32(record + ROW_BLOCKERS) + vec2f(0.0, floor(cell.w * 0.5)), 0.0, 0.0);
    return Quad(
        clip_from_uv(select(corners.xy, corners.zw, (index & 1u) == 1u) / frame.texel_size, 0.0),
        load_shadow_record(record + ROW_EMITTER),
        load_shadow_record(record + ROW_SIDES),
        vec4f(cell.x - tolerance, cell.y + tolerance, select(slot.x, 3.0, is_in_alpha), slot.z),
        select(load_unrolled(record, 0u), list, BLOCKER_COUNT == 0u),
        load_unrolled(record, 1u), load_unrolled(record, 2u), load_unrolled(record, 3u), load_unrolled(record, 4u),
        load_unrolled(record, 5u), load_unrolled(record, 6u), load_unrolled(record, 7u), load_unrolled(record, 8u),
        load_unrolled(record, 9u), load_unrolled(record, 10u), load_unrolled(record, 11u),
    );
}

// The rays that reach one texel. In beam space, x runs across them and y from the texel towards the light.
struct Beam {
    // The unit direction of the central ray, and the light's origin in beam space.
    direction: vec2f,
    origin: vec2f,
    // One over the distance to the emitter, or 0 under a sun.
    inverse_depth: f32,
    // How the beam's half-width grows with y.
    spread: f32,
    // Its half-width at the texel, which gives a hard edge its ramp.
    ramp: f32,
    overlap: f32,
    // What a blocker's reach is a multiple of.
    reach_scale: f32,
    is_in_cell: bool,
}

fn make_beam(quad: Quad) -> Beam {
    let point = quad.position.xy - quad.emitter.xy;
    let is_sun = quad.emitter.w > 0.0;
    let inverse_length = inverseSqrt(dot(point, point) + 1e-20);
    let direction = select(point * inverse_length, quad.sides.xy, is_sun);
    let depth = dot(direction, point);
    let is_between_sides = (cross2(quad.sides.xy, direction) >= -RELATIVE_TOLERANCE)
        & (cross2(direction, quad.sides.zw) >= -RELATIVE_TOLERANCE);
    let offset = cross2(direction, point);
    let is_in_band = (offset >= quad.sides.z - CELL_TOLERANCE) & (offset <= quad.sides.w + CELL_TOLERANCE);
    let spread = max(quad.emitter.z * select(inverse_length, 1.0, is_sun), 1e-12);
    let rounding = RELATIVE_TOLERANCE * abs(depth);
    return Beam(
        direction,
        vec2f(select(0.0, -offset, is_sun), depth + DEPTH_BIAS + rounding),
        select(inverse_length, 0.0, is_sun),
        spread,
        frame.edge_blur,
        SEAM_OVERLAP.x + max(SEAM_OVERLAP.y - spread * (100.0 * SEAM_OVERLAP.y), 0.0) + rounding,
        select(depth, 1.0, is_sun),
        select(is_between_sides, is_in_band, is_sun) & (depth >= quad.cell.x) & (depth <= quad.cell.y),
    );
}

fn to_beam_space(beam: Beam, point: vec2f) -> vec2f {
    return beam.origin + vec2f(cross2(beam.direction, point), -dot(beam.direction, point));
}

// Whether the texel is on the outer side of the edge from `a` to `b`, in beam space.
fn is_behind(a: vec2f, b: vec2f) -> bool {
    return a.x * b.y < a.y * b.x;
}

// A point in beam space, with the beam's half-width there in z.
fn append_half_width(beam: Beam, point: vec2f) -> vec3f {
    let ramp = beam.ramp - point.y * (beam.ramp * beam.inverse_depth);
    return vec3f(point, bitcast<f32>(max(bitcast<i32>(point.y * beam.spread), bitcast<i32>(ramp))));
}

// Whether rays cross an edge towards its outer side. Within the ramp some do although the central ray does not.
fn is_exit_edge(a: vec3f, b: vec3f) -> bool {
    let is_ahead = (a.y > 0.0) & (b.y > 0.0);
    return is_behind(vec2f(a.x, select(a.y, a.z, is_ahead)), vec2f(b.x, select(b.y, b.z, is_ahead)));
}

// The interval of the emitter behind an outline that runs from `first` to `last`.
fn project_ends(beam: Beam, first: vec3f, last: vec3f, is_casting: bool) -> vec2i {
    let y = vec2f(first.y, last.y);
    let before_emitter = 1.0 - y * beam.inverse_depth;
    let x = vec2f(first.x, last.x) + vec2f(-beam.overlap, beam.overlap) * before_emitter;
    // An edge that is clear of the emitter passes beside it, so an end behind it is off to that side.
    let half_widths = select(vec2f(first.z, last.z), vec2f(1e-12), before_emitter < vec2f(-1e-3));
    let projected = bitcast<vec2i>(x / half_widths + EMITTER_CENTER);
    let clamped = min(max(projected, vec2i(EMITTER_START)), vec2i(EMITTER_END));
    let is_hiding = is_casting & ((y.x > 0.0) | (y.y > 0.0));
    // An end that is not ahead of the texel hides everything on its own side.
    let start = select(EMITTER_END, select(EMITTER_START, clamped.x, y.x > 0.0), is_hiding);
    return vec2i(start, max(start, select(EMITTER_END, clamped.y, y.y > 0.0)));
}

// The point of the edge from `a` to `b` at which a linear function is 0, given its values at the ends.
fn find_root(a: vec2f, b: vec2f, values: vec2f) -> vec2f {
    return a + (b - a) * (abs(values.x) / (abs(values.x) + abs(values.y) + 1e-20));
}

// The interval that one or two edges hide. Where `is_clipped`, only the part of them up to y = `reach` counts.
fn project_edges(beam: Beam, a: vec2f, b: vec2f, c: vec2f, reach: f32, is_clipped: bool) -> vec2i {
    let start = append_half_width(beam, to_beam_space(beam, a));
    let middle = append_half_width(beam, to_beam_space(beam, b));
    let end = append_half_width(beam, to_beam_space(beam, c));
    let is_casting = vec2(is_exit_edge(start, middle), is_exit_edge(middle, end));
    let first = select(middle, start, is_casting.x);
    let last = select(middle, end, is_casting.y);
    if !is_clipped {
        return project_ends(beam, first, last, is_casting.x | is_casting.y);
    }
    // Tilting the limit gives the end of a hard shadow the same ramp as its sides.
    let ramp = beam.ramp * max(1.0 - reach * beam.inverse_depth, 0.0);
    let tilt = select(-ramp, ramp, last.y > first.y) / append_half_width(beam, vec2f(reach)).z;
    let excess = vec3f(first.y, middle.y, last.y) + tilt * vec3f(first.x, middle.x, last.x) - reach;
    let on_first = find_root(middle.xy, first.xy, excess.yx);
    let on_second = find_root(middle.xy, last.xy, excess.yz);
    return project_ends(
        beam,
        append_half_width(beam, select(select(on_second, on_first, excess.y <= 0.0), first.xy, excess.x <= 0.0)),
        append_half_width(beam, select(select(on_first, on_second, excess.y <= 0.0), last.xy, excess.z <= 0.0)),
        any(is_casting) & any(excess <= vec3f(0.0)),
    );
}

// The interval that the part of a circle up to y = `reach` hides. Its ends are the tangents from the texel.
fn project_circle(beam: Beam, position: vec2f, radius: f32, reach: f32) -> vec2i {
    let center = to_beam_space(beam, position);
    let ratio = radius * radius / (dot(center, center) + 1e-20);
    let foot = center * (1.0 - ratio);
    let aside = vec2f(center.y, -center.x) * sqrt(max(ratio - ratio * ratio, 0.0));
    let depth = min(abs(center.y - reach), radius);
    let half_chord = sqrt((radius - depth) * (radius + depth));
    let first = select(foot - aside, vec2f(center.x - half_chord, reach), foot.y - aside.y > reach);
    let last = select(foot + aside, vec2f(center.x + half_chord, reach), foot.y + aside.y > reach);
    // In front of the circle, the ramp and the overlap would shade the texels that touch it.
    var narrowed = beam;
    narrowed.ramp = select(0.0, beam.ramp, center.y > 0.0);
    narrowed.overlap = select(0.0, beam.overlap, center.y > 0.0);
    let is_casting = (ratio < 1.0) & (center.y - radius < reach);
    return project_ends(narrowed, append_half_width(narrowed, first), append_half_width(narrowed, last), is_casting);
}

// The interval that a `BlockerRecord` hides.
fn project_record(beam: Beam, corners: vec4f, rest: vec4f) -> vec2i {
    let reach = rest.z * beam.reach_scale;
    if (u32(rest.w) & 3u) == KIND_CIRCLE {
        return project_circle(beam, corners.xy, corners.z, reach);
    }
    return project_edges(beam, corners.xy, corners.zw, rest.xy, reach, true);
}

// The eight least of the positions that have been inserted, in order.
struct SortedPositions {
    low: vec4i,
    high: vec4i,
}

const NO_POSITIONS = SortedPositions(vec4i(UNUSED_POSITION), vec4i(UNUSED_POSITION));

fn insert_position(sorted: SortedPositions, position: i32) -> SortedPositions {
    return SortedPositions(
        min(sorted.low, vec4i(position, max(sorted.low.xyz, vec3i(position)))),
        min(sorted.high, max(vec4i(sorted.low.w, sorted.high.xyz), vec4i(position))),
    );
}

// Sorting the starts and the ends of intervals separately leaves their union as it was.
struct IntervalUnion {
    starts: SortedPositions,
    ends: SortedPositions,
}

fn insert_interval(intervals: IntervalUnion, interval: vec2i) -> IntervalUnion {
    return IntervalUnion(insert_position(intervals.starts, interval.x), insert_position(intervals.ends, interval.y));
}

// The length of the union beyond `position`.
fn measure_union(intervals: IntervalUnion, position: i32) -> i32 {
    let low_ends = min(intervals.ends.low, vec4i(EMITTER_END));
    let high_ends = min(intervals.ends.high, vec4i(EMITTER_END));
    let low_starts = max(intervals.starts.low, max(vec4i(position, low_ends.xyz), vec4i(position)));
    let high_starts = max(intervals.starts.high, max(vec4i(low_ends.w, high_ends.xyz), vec4i(position)));
    let lengths = max(low_ends - low_starts, vec4i(0)) + max(high_ends - high_starts, vec4i(0));
    return lengths.x + lengths.y + lengths.z + lengths.w;
}

// Two blockers take three texels, or four if they are records.
fn insert_pair(intervals: IntervalUnion, beam: Beam, a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> IntervalUnion {
    if CLIPPED {
        return insert_interval(insert_interval(intervals, project_record(beam, a, b)), project_record(beam, c, d));
    }
    let first = project_edges(beam, a.xy, a.zw, b.xy, 0.0, false);
    return insert_interval(insert_interval(intervals, first), project_edges(beam, b.zw, c.xy, c.zw, 0.0, false));
}

// Puts the hidden fraction, or its complement, in the light's channels. Blending leaves whole levels exact.
fn write_channels(quad: Quad, beam: Beam, stored: vec3f) -> vec4f {
    let channel = select(-1.0, quad.cell.z, beam.is_in_cell);
    let is_own = (vec4f(channel) == vec4f(0.0, 1.0, 2.0, 3.0)) | vec4(vec3(channel == RGB_CHANNELS), false);
    return select(vec4f(0.0), stored.rgbr, is_own);
}

fn write_hidden_length(quad: Quad, beam: Beam, hidden: vec3f) -> vec4f {
    // Less than one level of the emitter counts as none, since a bright light would magnify it in the dark.
    let exact = hidden * (255.0 / EMITTER_LENGTH);
    let levels = select(round(exact), vec3f(255.0), exact > vec3f(254.01));
    return write_channels(quad, beam, abs(quad.cell.w - levels * (1.0 / 255.0)));
}

// Full umbra, or full light if the channel is inverted.
@fragment
fn solid_fragment(quad: Quad) -> @location(0) vec4f {
    return write_channels(quad, make_beam(quad), vec3f(1.0));
}

@fragment
fn unrolled_fragment(q: Quad) -> @location(0) vec4f {
    let beam = make_beam(q);
    var intervals = insert_pair(IntervalUnion(NO_POSITIONS, NO_POSITIONS), beam, q.data_0, q.data_1, q.data_2, q.data_3);
    if BLOCKER_COUNT > 2u && CLIPPED {
        intervals = insert_pair(intervals, beam, q.data_4, q.data_5, q.data_6, q.data_7);
    } else if BLOCKER_COUNT > 2u {
        intervals = insert_pair(intervals, beam, q.data_3, q.data_4, q.data_5, vec4f());
    }
    if BLOCKER_COUNT > 4u && CLIPPED {
        intervals = insert_pair(intervals, beam, q.data_8, q.data_9, q.data_10, q.data_11);
    } else if BLOCKER_COUNT > 4u {
        intervals = insert_pair(intervals, beam, q.data_6, q.data_7, q.data_8, vec4f());
    }
    if BLOCKER_COUNT > 6u {
        intervals = insert_pair(intervals, beam, q.data_9, q.data_10, q.data_11, vec4f());
    }
    return write_hidden_length(q, beam, vec3f(f32(measure_union(intervals, EMITTER_START))));
}

// What a loop knows of the occluder whose blockers it is reading.
struct OccluderState {
    number: u32,
    is_inside: bool,
}

// Whether an edge crosses the central ray between the texel and the light. Corners are relative to the light.
fn crosses_central_ray(beam: Beam, a: vec2f, b: vec2f) -> bool {
    let start = to_beam_space(beam, a);
    let end = to_beam_space(beam, b);
    // Comparing two products gives a corner the same side in both of its edges, with or without fused operations.
    let is_start_left = beam.direction.x * a.y > beam.direction.y * a.x - beam.origin.x;
    let is_end_left = beam.direction.x * b.y > beam.direction.y * b.x - beam.origin.x;
    let is_before_light = (beam.inverse_depth == 0.0) | ((a.x * b.y > a.y * b.x) == is_end_left);
    return (is_start_left != is_end_left) & (is_behind(start, end) == is_end_left) & is_before_light;
}

// Reads the next blocker of a loop, and returns the interval that it hides.
fn read_blocker(beam: Beam, index: u32, occluder: ptr<function, OccluderState>) -> vec2i {
    let corners = load_shadow_record(index);
    let rest = load_shadow_record(index + 1u);
    let tag = u32(rest.w);
    var is_inside = select((tag & 4u) != 0u, (*occluder).is_inside, (tag >> 3u) == (*occluder).number);
    if (tag & 3u) == KIND_OUTLINE {
        is_inside = is_inside != (crosses_central_ray(beam, corners.xy, corners.zw) != crosses_central_ray(beam, corners.zw, rest.xy));
    }
    *occluder = OccluderState(tag >> 3u, is_inside);
    if (tag & 3u) >= KIND_OUTLINE || is_inside {
        return vec2i(select(EMITTER_END, EMITTER_START, is_inside & ((tag & 3u) == KIND_INTERIOR)), EMITTER_END);
    }
    return project_record(beam, corners, rest);
}

// One round of a sweep along the emitter.
struct Sweep {
    intervals: IntervalUnion,
    // All is hidden from the round's start up to here.
    covered_until: i32,
    // The least start of the intervals that did not fit.
    next_position: i32,
}

fn add_to_sweep(sweep: ptr<function, Sweep>, interval: vec2i) {
    let is_joined = interval.x <= (*sweep).covered_until;
    let is_apart = !is_joined & (interval.x < interval.y);
    let kept = vec2i(select(UNUSED_POSITION, interval.x, is_apart), select(UNUSED_POSITION, interval.y, is_apart));
    *sweep = Sweep(
        insert_interval((*sweep).intervals, kept),
        max((*sweep).covered_until, select(0, interval.y, is_joined)),
        min((*sweep).next_position, max((*sweep).intervals.starts.high.w, kept.x)),
    );
}

// Each round measures up to the ninth interval that starts beyond `position`, so any number of them is exact.
@fragment
fn looped_fragment(quad: Quad) -> @location(0) vec4f {
    let beam = make_beam(quad);
    var hidden = 0;
    var position = select(EMITTER_END, EMITTER_START, beam.is_in_cell);
    while position < EMITTER_END {
        var sweep = Sweep(IntervalUnion(NO_POSITIONS, NO_POSITIONS), position, EMITTER_END);
        var occluder = OccluderState();
        for (var index = u32(quad.data_0.x); index < u32(quad.data_0.y) && sweep.covered_until < EMITTER_END; index += select(3u, 2u, CLIPPED)) {
            if CLIPPED {
                add_to_sweep(&sweep, read_blocker(beam, index, &occluder));
            } else {
                let a = load_shadow_record(index);
                let b = load_shadow_record(index + 1u);
                let c = load_shadow_record(index + 2u);
                add_to_sweep(&sweep, project_edges(beam, a.xy, a.zw, b.xy, 0.0, false));
                add_to_sweep(&sweep, project_edges(beam, b.zw, c.xy, c.zw, 0.0, false));
            }
        }
        hidden += sweep.covered_until - position + measure_union(sweep.intervals, sweep.covered_until);
        position = max(max(sweep.next_position, sweep.covered_until), sweep.intervals.ends.high.w);
    }
    return write_hidden_length(quad, beam, vec3f(f32(hidden)));
}

// For eight positions on the emitter, a column for each half.
alias Samples = mat2x4f;

fn multiply_samples(samples: Samples, coverage: Samples, transmit: f32) -> Samples {
    return Samples(samples[0] * (1.0 + coverage[0] * (transmit - 1.0)), samples[1] * (1.0 + coverage[1] * (transmit - 1.0)));
}

// 1 where a position is in the interval, or is covered already.
fn cover_positions(coverage: vec4f, positions: vec4i, interval: vec2i) -> vec4f {
    return select(coverage, vec4f(1.0), (positions >= vec4i(interval.x)) & (positions < vec4i(interval.y)));
}

// The transmittance is constant between the ends of intervals. Each round finds it at eight ends, and finds the next eight.
@fragment
fn tinted_fragment(quad: Quad) -> @location(0) vec4f {
    let beam = make_beam(quad);
    var visible = vec3f();
    let first_position = vec4i(select(EMITTER_END, EMITTER_START, beam.is_in_cell));
    var positions = SortedPositions(first_position, first_position);
    while positions.low.x < EMITTER_END {
        var next = SortedPositions(vec4i(EMITTER_END), vec4i(EMITTER_END));
        var occluder = OccluderState();
        var coverage = Samples();
        var red = Samples(vec4f(1.0), vec4f(1.0));
        var green = red;
        var blue = red;
        for (var index = u32(quad.data_0.x); index < u32(quad.data_0.y); index += 3u) {
            let previous_number = occluder.number;
            let interval = read_blocker(beam, index, &occluder);
            // An occluder tints a ray once, however many of its blockers the ray crosses.
            let before = coverage * f32(occluder.number == previous_number);
            coverage = Samples(cover_positions(before[0], positions.low, interval), cover_positions(before[1], positions.high, interval));
            let transmit = load_shadow_record(index + 2u);
            red = multiply_samples(red, coverage - before, transmit.r);
            green = multiply_samples(green, coverage - before, transmit.g);
            blue = multiply_samples(blue, coverage - before, transmit.b);
            let is_new = (interval > vec2i(positions.high.w)) & vec2(interval.x < interval.y);
            next = insert_position(insert_position(next, select(EMITTER_END, interval.x, is_new.x)), select(EMITTER_END, interval.y, is_new.y));
        }
        let low = vec4f(vec4i(positions.low.yzw, positions.high.x) - positions.low);
        let high = vec4f(vec4i(positions.high.yzw, next.low.x) - positions.high);
        visible += low * mat3x4f(red[0], green[0], blue[0]) + high * mat3x4f(red[1], green[1], blue[1]);
        positions = next;
    }
    return write_hidden_length(quad, beam, EMITTER_LENGTH - visible);
}
