//! Divides a line or polygon light into parts, and integrates attenuation over the segments of a part.
//!
//! A part casts shadows as one point emitter, but its falloff, cone and cookie are averaged over its
//! extent, so that neighbouring parts join without a visible boundary.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::{ConeRamp, Falloff, Light, LightShape};
use crate::geometry::{Bounds, direction};

/// The limit on the parts of one light.
pub(super) const MAX_PART_COUNT: usize = 64;
/// The parts of a light that is small beside its radius.
const LINE_PART_COUNT: usize = 8;
const POLYGON_PART_COUNT: usize = 12;
/// A larger light has more parts, so that they are at most this fraction of its radius apart.
const MAX_PART_SPACING: f32 = 0.5;
/// Two quadrature points are accurate over a segment of up to this fraction of the radius.
const MAX_SEGMENT_LENGTH: f32 = 0.25;
/// The limit on the divisions of a line, and on the rows and the columns of a polygon.
const MAX_DIVISION_COUNT: usize = 256;
/// The fewest rows of a polygon light whose attenuation is smooth, and of one whose attenuation has steps.
const SMOOTH_ROW_COUNT: usize = 12;
const SHARP_ROW_COUNT: usize = 32;
/// A smooth part is a point if its extent over the radius, times its share, is less. The error is under 1/255.
/// Only the nearest parts of a large light reach a point, so a smaller share counts as 1/32.
const POINT_TOLERANCE: f32 = 1.0 / 256.0;

type Segment = [Vec2; 2];

/// One part of an area light, in the light's own coordinates.
pub(super) struct AreaPart {
    pub center: Vec2,
    /// Half the distance to its neighbours.
    pub half_spacing: f32,
    /// Its fraction of the light's intensity.
    pub share: f32,
    /// `None` if a point at `center` gives the same light.
    pub shape: Option<EmitterShape>,
}

/// The segments that an emitter shines from, evenly along their length.
#[derive(Debug, PartialEq)]
pub(crate) struct EmitterShape {
    /// Offsets from the emitter's position, before the light has spun.
    pub segments: Box<[Segment]>,
    /// Their summed length.
    pub length: f32,
    /// The distance of their farthest point from the emitter's position.
    pub extent: f32,
}

/// Returns the parts of a line or polygon light, and none for any other.
pub(super) fn divide_area_light(light: &Light) -> Vec<AreaPart> {
    let is_smooth = light.cone.is_none() && light.cookie.is_none() && light.falloff != Falloff::Constant;
    let (groups, spacing) = match &light.shape {
        LightShape::Line(points) => divide_line(points, light.radius),
        LightShape::Polygon(corners) => {
            // A polygon with no area shines like its outline.
            divide_polygon(corners, light, is_smooth).unwrap_or_else(|| divide_line(corners, light.radius))
        }
        LightShape::Point | LightShape::Sun { .. } => return Vec::new(),
    };
    let sum_lengths = |segments: &[Segment]| segments.iter().map(|[a, b]| a.distance(*b)).sum::<f32>();
    let total_length: f32 = groups.iter().map(|group| sum_lengths(group)).sum();
    let make_part = |group: &Vec<Segment>| {
        let length = sum_lengths(group);
        let center = group.iter().map(|[a, b]| a.midpoint(*b) * (a.distance(*b) / length)).sum::<Vec2>();
        let segments: Box<[Segment]> = group.iter().map(|segment| segment.map(|end| end - center)).collect();
        let (extent, share) =
            (segments.iter().flatten().map(|end| end.length()).fold(0.0, f32::max), length / total_length);
        let is_point = is_smooth && share.max(1.0 / 32.0) * extent < POINT_TOLERANCE * light.radius;
        let shape = (!is_point).then_some(EmitterShape { segments, length, extent });
        AreaPart { center, half_spacing: spacing / 2.0, share, shape }
    };
    groups.iter().filter(|group| sum_lengths(group) > 0.0).map(make_part).collect()
}

fn count_divisions(length: f32, max_spacing: f32, range: std::ops::RangeInclusive<usize>) -> usize {
    ((length / max_spacing).ceil() as usize).clamp(*range.start(), *range.end())
}

/// Returns the segments of each part, and the spacing of the parts.
fn divide_line(points: &[Vec2], radius: f32) -> (Vec<Vec<Segment>>, f32) {
    let length: f32 = points.array_windows().map(|[a, b]| a.distance(*b)).sum();
    let part_count = count_divisions(length, MAX_PART_SPACING * radius, LINE_PART_COUNT..=MAX_PART_COUNT);
    let spacing = length / part_count as f32;
    // A line with more corners than divisions is resampled, which bounds the work of a fragment.
    let keeps_corners = points.len() <= MAX_DIVISION_COUNT;
    let max_length = if keeps_corners { MAX_SEGMENT_LENGTH * radius } else { 0.0 };
    let divisions_per_part = count_divisions(spacing, max_length, 1..=MAX_DIVISION_COUNT / part_count);
    let step = spacing / divisions_per_part as f32;

    let mut groups = vec![Vec::new(); part_count];
    let (mut start, mut division, mut traveled) = (points[0], 0, 0.0);
    for (index, &[a, b]) in points.array_windows().enumerate() {
        let leg_length = a.distance(b);
        let mut push_segment = |end: Vec2, division: usize| {
            groups[(division / divisions_per_part).min(part_count - 1)].extend((start != end).then_some([start, end]));
            start = end;
        };
        while step * ((division + 1) as f32) < traveled + leg_length {
            push_segment(a.lerp(b, (step * (division + 1) as f32 - traveled) / leg_length), division);
            division += 1;
        }
        if keeps_corners || index + 2 == points.len() {
            push_segment(b, division);
        }
        traveled += leg_length;
    }
    (groups, spacing)
}

/// Fills a polygon with evenly spaced chords, and groups them by the cells of a grid. Returns `None` if it has no area.
fn divide_polygon(corners: &[Vec2], light: &Light, is_smooth: bool) -> Option<(Vec<Vec<Segment>>, f32)> {
    // A chord that lay along the edge of the cone would show as a stripe.
    let chord_axis = light.cone.map_or(Vec2::X, |cone| {
        direction(cone.direction + if (90.0..270.0).contains(&cone.angle) { 0.0 } else { 90.0 })
    });
    let corners: Vec<_> = corners.iter().map(|&it| Vec2::new(chord_axis.dot(it), chord_axis.perp_dot(it))).collect();
    let bounds = Bounds::of(corners.iter().copied());
    let (size, max_length) = (bounds.size(), MAX_SEGMENT_LENGTH * light.radius);
    let min_row_count = if is_smooth { SMOOTH_ROW_COUNT } else { SHARP_ROW_COUNT };
    let row_count = count_divisions(size.y, max_length / 2.0, min_row_count..=MAX_DIVISION_COUNT);
    let rows = (0..row_count).map(|row| bounds.min.y + size.y * (row as f32 + 0.5) / row_count as f32);
    let chords: Vec<_> = rows.flat_map(|y| find_chords(&corners, y)).collect();

    let group_by_cell = |cells_across: usize| {
        let spacing = size.max_element() / cells_across as f32;
        let cell_size = size / (size / spacing).round().max(Vec2::ONE);
        let divisions_per_cell = count_divisions(cell_size.x, max_length, 1..=MAX_DIVISION_COUNT / cells_across);
        let step = cell_size.x / divisions_per_cell as f32;
        let mut cells = BTreeMap::<_, Vec<Segment>>::new();
        for &[start, end] in &chords {
            let row = ((start.y - bounds.min.y) / cell_size.y) as usize;
            let [first, last] = [start.x, end.x].map(|x| ((x - bounds.min.x) / step) as usize);
            for division in first..=last {
                let [a, b] = [division, division + 1].map(|it| (bounds.min.x + step * it as f32).clamp(start.x, end.x));
                if b - a > 1e-4 * step {
                    let segment = [a, b].map(|x| chord_axis.rotate(start.with_x(x)));
                    cells.entry((row, division / divisions_per_cell)).or_default().push(segment);
                }
            }
        }
        (cells.into_values().collect::<Vec<_>>(), spacing)
    };
    let mut grid = Some(group_by_cell(1)).filter(|(groups, _)| !groups.is_empty())?;
    for cells_across in 2..=MAX_PART_COUNT {
        let limit = if grid.1 > MAX_PART_SPACING * light.radius { MAX_PART_COUNT } else { POLYGON_PART_COUNT };
        let finer = group_by_cell(cells_across);
        if finer.0.len() > limit {
            break;
        }
        grid = finer;
    }
    Some(grid)
}

/// The intervals of the row at `y` that a polygon winds round, from left to right.
fn find_chords(corners: &[Vec2], y: f32) -> Vec<Segment> {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1)).filter(|(a, b)| (a.y <= y) != (b.y <= y));
    let mut crossings: Vec<_> =
        edges.map(|(a, b)| (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), if b.y > a.y { 1 } else { -1 })).collect();
    crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut winding = 0;
    let inside = crossings.array_windows().filter(|[(from, change), (to, _)]| {
        winding += change;
        winding != 0 && from < to
    });
    inside.map(|[(from, _), (to, _)]| [Vec2::new(*from, y), Vec2::new(*to, y)]).collect()
}

/// The mean of `attenuation` over the offsets from `start` to `end`. `integrate_segment` in `light.wgsl` is its twin.
///
/// The segment is cut where the attenuation ends or has a kink, so that a cone of any width is resolved.
pub(super) fn integrate_segment(
    [start, end]: Segment,
    radius: f32,
    cone: Option<ConeRamp>,
    attenuation: impl Fn(Vec2) -> Vec3,
) -> Vec3 {
    let along = end - start;
    let inverse_length_squared = along.length_squared().max(1e-20).recip();
    let nearest = -start.dot(along) * inverse_length_squared;
    let half_chord =
        ((radius * radius - (start + along * nearest).length_squared()).max(0.0) * inverse_length_squared).sqrt();
    let [from, to] = [nearest - half_chord, nearest + half_chord].map(|t| t.clamp(0.0, 1.0));
    // Two-point Gauss-Legendre quadrature.
    let integrate = |from: f32, to: f32| {
        let sample = |t: f32| attenuation(start + along * (from + (to - from) * t));
        if from < to { (sample(0.211_324_87) + sample(0.788_675_1)) * (0.5 * (to - from)) } else { Vec3::ZERO }
    };
    let Some(cone) = cone else {
        return integrate(from, nearest.clamp(from, to)) + integrate(nearest.clamp(from, to), to);
    };
    // Divides an interval into the parts where `normal · offset` is at least 0, and below 0.
    let split = |[from, to]: [f32; 2], normal: Vec2| {
        let (value, rate) = (normal.dot(start), normal.dot(along));
        let root = if rate == 0.0 { f32::from(value < 0.0) } else { -value / rate }.max(from).min(to);
        if rate >= 0.0 { [[root, to], [from, root]] } else { [[from, root], [root, to]] }
    };
    let integrate_side = |interval: [f32; 2], lateral: Vec2| {
        let inward_normal = |angle: f32| cone.axis * angle.sin() - lateral * angle.cos();
        let [lit, _] = split(interval, inward_normal(cone.outer));
        let [core, ramp] = split(lit, inward_normal((cone.outer - cone.width).max(0.0)));
        integrate(core[0], core[1]) + integrate(ramp[0], ramp[1])
    };
    let [left, right] = split([from, to], cone.axis.perp());
    integrate_side(left, cone.axis.perp()) + integrate_side(right, -cone.axis.perp())
}
