//! How much of an emitter one point sees.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::edge::{Block, Edge, Shadow};
use super::spans::Spans;
use super::tracer::{Footprint, Part, Tracer, touches};
use crate::geometry::{nearest_on_segment, turn};
use crate::scene::Source;

/// A hard light is a soft one with this share of its distance as its radius.
const POINT_SIZE: f32 = 1e-9;

/// The most points round one texel that limit its light. Each costs a pass over all parts.
const MAX_FILTER_OFFSETS: usize = 16;

/// An opaque edge with an end near a texel, and its part's index if the texel is in front of it but not beside it.
type NearEdge<'a> = (&'a Edge, Option<u32>);

/// The rays that reach one point, in a frame whose x axis runs along the middle one.
struct Beam {
    start: Vec2,
    axis: Vec2,
    /// The point's x.
    end: f32,
    /// Half the beam's width at the point, and its growth per unit towards the light.
    width: f32,
    growth: f32,
    least_width: f32,
}

impl Tracer {
    #[inline]
    pub(super) fn sample(&self, parts: impl Iterator<Item = u32> + Clone, point: Vec2, footprint: Footprint) -> Vec3 {
        let point = point - self.origin;
        let beam = Beam::new(self.source, point, footprint.blur);
        let (mut spans, mut inside, mut kept) = (Spans::default(), None, 1.0f32);
        // These are resolved after the loop, and only if light is left.
        let (mut near_edges, mut filter_offsets) = (SmallVec::<[NearEdge; 8]>::new(), SmallVec::<[Vec2; 8]>::new());
        let within_filter = |[a, b]: [Vec2; 2]| {
            let (towards, gap) = (nearest_on_segment(point, a, b) - point).normalize_and_length();
            (gap < footprint.side * towards.abs().element_sum()).then_some((towards, gap))
        };
        for index in parts.clone() {
            let (part, body) = &self.parts[index as usize];
            let is_opaque = self.is_opaque(*body);
            let mut block = |span| {
                if is_opaque {
                    return spans.hide(span);
                }
                spans.tint(span, *body);
                false
            };
            let is_dark = match part {
                Part::Triangle(corners) if touches(corners, Block { center: point, half: Vec2::ZERO }) => {
                    inside = Some(*body);
                    self.bodies[*body as usize].self_shadow && block([-1.0, 1.0])
                }
                Part::Triangle(corners) => {
                    self.bodies[*body as usize].self_shadow && ends_in(corners, &beam).is_some_and(&mut block)
                }
                Part::Face(ends) => {
                    if let Some((towards, gap)) = within_filter(*ends) {
                        filter_offsets
                            .push(towards * if inside == Some(*body) { gap + 0.05 * footprint.side } else { 0.0 });
                    }
                    false
                }
                Part::Edge(edge) => {
                    let (a, b) = (beam.local(edge.a), beam.local(edge.b));
                    let is_behind = (a.x - beam.end) * b.y < a.y * (b.x - beam.end);
                    let is_ahead = a.y <= 0.0 && b.y >= 0.0 && a.y < b.y;
                    let along = |end: Vec2| (point - end).dot(edge.b - edge.a);
                    let is_beside = || along(edge.a) * along(edge.b) <= 0.0;
                    if footprint.side > 0.0 && is_opaque && !is_behind {
                        let shadow = &self.shadows[index as usize];
                        if is_ahead || is_beside() {
                            kept = kept.min(self.kept_before(edge, shadow, None, point, footprint.side));
                            if kept == 0.0 {
                                return Vec3::ZERO;
                            }
                        }
                    }
                    if is_opaque
                        && point.distance_squared(edge.a).min(point.distance_squared(edge.b))
                            < footprint.margin().powi(2)
                    {
                        near_edges.push((edge, (!is_behind && !is_beside()).then_some(index)));
                    }
                    if is_opaque
                        && edge.is_thin
                        && let Some((towards, _)) = within_filter([edge.a, edge.b])
                    {
                        filter_offsets.push(towards.signum() * footprint.side);
                        filter_offsets.push(towards / towards.abs().max_element() * footprint.side);
                    }
                    inside != Some(*body)
                        && ((is_behind && self.hidden_by(edge, a, b, &beam).is_some_and(&mut block))
                            || (!is_behind && grazed_by(edge, a, b, &beam).is_some_and(&mut block)))
                }
            };
            if is_dark {
                return Vec3::ZERO;
            }
        }
        let mut passing = spans.passing(|body| self.bodies[body as usize].transmit);
        if passing == Vec3::ZERO {
            return passing;
        }
        if near_edges.iter().any(|(_, index)| index.is_some()) {
            kept = kept.min(self.kept_before_notches(&mut near_edges, point, footprint.side));
        }
        // A texel gets no more light than the points that filtering carries it to, across an edge.
        reduce_filter_offsets(&mut filter_offsets);
        for offset in filter_offsets {
            if passing * kept == Vec3::ZERO {
                break;
            }
            passing = passing.min(self.sample(parts.clone(), self.origin + point + offset, Footprint::default()));
        }
        passing * kept
    }

    /// The part of the emitter behind an edge that faces the point, with `a` and `b` in the beam's frame.
    #[inline]
    fn hidden_by(&self, edge: &Edge, a: Vec2, b: Vec2, beam: &Beam) -> Option<[f32; 2]> {
        let (start, cross) = match self.source {
            Source::Point { .. } => (beam.end * (1.0 - edge.low_for), edge.cross),
            Source::Sun { .. } => (-edge.low_for, a.perp_dot(b)),
        };
        if a.x.max(b.x) <= start || a.x.min(b.x) >= beam.end {
            return None;
        }
        let place = |corner: Vec2, beyond: f32| match corner.x {
            x if x >= beam.end => beyond,
            x if x < start => (start * (b.y - a.y) - cross) / (b.x - a.x) / beam.width_at(start),
            x => corner.y / beam.width_at(x),
        };
        let (from, to) = (place(a, f32::NEG_INFINITY), place(b, f32::INFINITY));
        Some([from.min(to), from.max(to)])
    }

    /// The fraction of its light that a texel keeps near corners where one opaque edge turns from another into the
    /// shadow. A texel can be beside neither of the two, and its filter still reach between them.
    fn kept_before_notches(&self, near_edges: &mut [NearEdge], point: Vec2, side: f32) -> f32 {
        near_edges.sort_unstable_by_key(|(edge, _)| get_sort_key(edge.a));
        let mut kept = 1.0f32;
        for &(first, first_index) in near_edges.iter() {
            let corner = first.b;
            let start = near_edges.partition_point(|(edge, _)| get_sort_key(edge.a) < get_sort_key(corner));
            for &(second, second_index) in near_edges[start..].iter().take_while(|(edge, _)| edge.a == corner) {
                if turn([first.a, first.b], [second.a, second.b]) >= 0.0 {
                    continue;
                }
                for (edge, index, other) in [(first, first_index, second), (second, second_index, first)] {
                    let is_first_nearer = point.distance_squared(edge.a) < point.distance_squared(edge.b);
                    let nearer_end = if is_first_nearer { edge.a } else { edge.b };
                    if let Some(index) = index.filter(|_| nearer_end == corner && other.low_for >= edge.low_for) {
                        kept =
                            kept.min(self.kept_before(edge, &self.shadows[index as usize], Some(corner), point, side));
                    }
                }
            }
        }
        kept
    }

    /// The share of its light that a texel in front of an edge keeps. It is none if bilinear filtering
    /// would carry that light past the edge or into its `notch`, unless the shadow there is shorter still.
    fn kept_before(&self, edge: &Edge, shadow: &Shadow, notch: Option<Vec2>, point: Vec2, side: f32) -> f32 {
        let gap = nearest_on_segment(point, edge.a, edge.b).distance(point);
        let length = match self.source {
            Source::Point { .. } => shadow.offset * edge.low_for / (1.0 - edge.low_for),
            Source::Sun { .. } => edge.low_for,
        };
        let before_notch = notch.map_or(1.0, |notch| filter_keeps((notch - point).abs().max_element(), Vec2::X, side));
        let kept = filter_keeps(gap, shadow.normal, side).min(before_notch);
        if length > 0.0 { kept.max(1.0 - length / side).clamp(0.0, 1.0) } else { 1.0 }
    }
}

/// Equal for equal points, whatever the sign of a zero.
fn get_sort_key(point: Vec2) -> [u32; 2] {
    (point + 0.0).to_array().map(f32::to_bits)
}

/// Removes duplicates. Where edges are much finer than a texel, keeps only offsets spread evenly by angular rank.
fn reduce_filter_offsets(offsets: &mut SmallVec<[Vec2; 8]>) {
    offsets.sort_unstable_by_key(|&offset| get_sort_key(offset));
    offsets.dedup();
    if offsets.len() > MAX_FILTER_OFFSETS {
        offsets.sort_by_cached_key(|offset| (offset.to_angle() + std::f32::consts::TAU).to_bits());
        let last = offsets.len() - 1;
        *offsets = (0..MAX_FILTER_OFFSETS).map(|rank| offsets[rank * last / (MAX_FILTER_OFFSETS - 1)]).collect();
    }
}

impl Beam {
    #[inline]
    fn new(source: Source, point: Vec2, blur: f32) -> Self {
        match source {
            Source::Point { source_radius, .. } => {
                let end = point.length().max(1e-15);
                let axis = if end > 1e-15 { point / end } else { Vec2::X };
                let growth = (source_radius - blur) / end;
                Self { start: Vec2::ZERO, axis, end, width: blur, growth, least_width: end * POINT_SIZE }
            }
            Source::Sun { travel, spread, .. } => {
                Self { start: point, axis: travel, end: 0.0, width: blur, growth: spread, least_width: 1e-20 }
            }
        }
    }

    #[inline]
    fn local(&self, point: Vec2) -> Vec2 {
        let point = point - self.start;
        Vec2::new(self.axis.dot(point), self.axis.perp_dot(point))
    }

    #[inline]
    fn width_at(&self, x: f32) -> f32 {
        (self.width + self.growth * (self.end - x)).max(self.least_width)
    }
}

/// The share of its light that a texel keeps at `gap` before a line that light must not cross: none
/// if its bilinear filter would reach over.
#[inline]
pub(crate) fn filter_keeps(gap: f32, normal: Vec2, texel: f32) -> f32 {
    (2.0 * (gap / (texel * normal.abs().element_sum()) - 1.0)).clamp(0.0, 1.0)
}

/// The part of a smoothed beam that crosses an edge although the beam's middle ends before it.
/// Without this, smoothing would carry light round the corner where two walls meet.
#[inline]
fn grazed_by(edge: &Edge, a: Vec2, b: Vec2, beam: &Beam) -> Option<[f32; 2]> {
    let (near, far) = if a.x < b.x { (a, b) } else { (b, a) };
    let start = if beam.end > 0.0 { beam.end * (1.0 - edge.low_for) } else { -edge.low_for };
    if beam.width == 0.0 || near.x >= beam.end || far.x <= start || near.x == far.x {
        return None;
    }
    let place = |corner: Vec2| {
        let x = corner.x.clamp(start, beam.end);
        (corner.y + (x - corner.x) * (b.y - a.y) / (b.x - a.x)) / beam.width_at(x)
    };
    (place(a) < place(b)).then(|| [place(a), place(b)])
}

/// The part of a smoothed beam that ends in a triangle. Those rays pass no edge that casts, so without
/// this, smoothing would light the rim of a hole in a solid that is dark inside.
fn ends_in(corners: &[Vec2; 3], beam: &Beam) -> Option<[f32; 2]> {
    if beam.width == 0.0 {
        return None;
    }
    let [a, b, c] = corners.map(|corner| beam.local(corner));
    let sides = [(a, b), (b, c), (c, a)].map(|(a, b)| if a.x < b.x { (a, b) } else { (b, a) });
    let crossed = sides.into_iter().filter(|(near, far)| near.x < beam.end && far.x >= beam.end);
    let mut places =
        crossed.map(|(near, far)| (near.y + (beam.end - near.x) * (far.y - near.y) / (far.x - near.x)) / beam.width);
    let (from, to) = places.next().zip(places.next())?;
    Some([from.min(to), from.max(to)])
}
