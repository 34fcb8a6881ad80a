//! One casting edge as one emitter sees it.

use glam::Vec2;
use smallvec::SmallVec;

use crate::geometry::nearest_on_segment;
use crate::scene::Source;

/// A rectangle by its middle and half its size.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub center: Vec2,
    pub half: Vec2,
}

impl Block {
    /// The least and the most of `normal · p` over the block.
    #[inline]
    pub(super) fn range(self, normal: Vec2) -> [f32; 2] {
        let (middle, spread) = (normal.dot(self.center), normal.abs().dot(self.half));
        [middle - spread, middle + spread]
    }
}

/// The points with `normal · p >= offset`.
#[derive(Clone, Copy, Debug, Default)]
struct HalfPlane {
    normal: Vec2,
    offset: f32,
}

impl HalfPlane {
    const EVERYWHERE: Self = Self { normal: Vec2::ZERO, offset: -1.0 };

    fn through(point: Vec2, normal: Vec2) -> Self {
        Self { normal, offset: normal.dot(point) }
    }
}

/// Coordinates are relative to the tracer's origin, which for a point is the light.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub a: Vec2,
    pub b: Vec2,
    /// `perp_dot(a, b)`, with its sign exact.
    pub cross: f32,
    /// How far back from the lit point a ray is below the edge's top: a share of the ray under a
    /// point, a length under a sun.
    pub low_for: f32,
    /// Whether filtering can carry light through its body, from behind the edge.
    pub is_thin: bool,
}

/// Where an edge's shadow lies.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shadow {
    /// Points out of the solid.
    pub normal: Vec2,
    /// `normal · a`.
    pub offset: f32,
    /// The sides of all that it shades, and of what it hides wholly.
    shade: [HalfPlane; 2],
    umbra: [HalfPlane; 2],
    /// Whether the whole emitter lies behind it.
    has_umbra: bool,
    /// The `normal · p` at which the umbra and the shade end.
    ends: [f32; 2],
}

impl Edge {
    /// The edge from `a` to `b` of an occluder with this height, unless it casts nothing.
    pub(super) fn new(source: Source, a: Vec2, b: Vec2, height: Option<f32>) -> Option<(Self, Shadow)> {
        let cross = a.as_dvec2().perp_dot(b.as_dvec2());
        let length = a.as_dvec2().distance(b.as_dvec2());
        let (normal, offset) = (-(b - a).perp() / length as f32, (cross / length) as f32);
        // `rays` are the extreme directions through `a` and `b`, by increasing angle.
        let (low_for, ends, rays) = match source {
            Source::Point { source_radius: radius, height: lamp, .. } => {
                if offset <= -radius {
                    return None;
                }
                let low_for = height.zip(lamp).map_or(1.0, |(height, lamp)| (height / lamp).min(1.0));
                let end = |side: f32| offset + (offset + side * radius) * low_for / (1.0 - low_for);
                let is_near = nearest_on_segment(Vec2::ZERO, a, b).length() < radius;
                let rays = [a, b].map(|corner| {
                    let sine = radius / corner.length();
                    (sine < 1.0).then(|| [-sine, sine].map(|y| Vec2::new((1.0 - y * y).sqrt(), y).rotate(corner)))
                });
                let ends = if low_for < 1.0 { [end(-1.0), end(1.0)] } else { [f32::INFINITY; 2] };
                (low_for, ends, if is_near { [None; 2] } else { rays })
            }
            Source::Sun { travel, spread, slope } => {
                let rays = [-spread, spread].map(|side| travel + side * travel.perp());
                let [first, second] = rays.map(|ray| ray.dot(normal));
                if first.max(second) <= 0.0 {
                    return None;
                }
                let low_for = height.map_or(f32::MAX, |height| (height / slope).min(f32::MAX));
                (low_for, [first.min(second), first.max(second)].map(|rate| offset + rate * low_for), [Some(rays); 2])
            }
        };
        let (mut shade, mut umbra) = ([HalfPlane::EVERYWHERE; 2], [HalfPlane::EVERYWHERE; 2]);
        for (end, (corner, other, inwards)) in [(a, b, 1.0), (b, a, -1.0)].into_iter().enumerate() {
            let Some(rays) = rays[end] else { continue };
            let side = |ray: Vec2| HalfPlane::through(corner, ray.perp() * inwards);
            // Seen end on, an edge lies outside the side that starts at its far corner.
            if side(rays[end]).normal.dot(other - corner) >= 0.0 {
                shade[end] = side(rays[end]);
            }
            umbra[end] = side(rays[1 - end]);
        }
        let has_umbra = rays.iter().all(|rays| rays.is_some_and(|rays| rays.iter().all(|ray| ray.dot(normal) > 0.0)));
        let edge = Self { a, b, cross: cross as f32, low_for, is_thin: false };
        (length > 0.0 && low_for > 0.0).then_some((edge, Shadow { normal, offset, shade, umbra, has_umbra, ends }))
    }

    /// False if it hides nothing from any point of `block`.
    #[inline]
    pub(super) fn may_shade(&self, shadow: &Shadow, block: Block) -> bool {
        let [near, far] = block.range(shadow.normal);
        let within = |side: &HalfPlane| block.range(side.normal)[1] >= side.offset;
        far >= shadow.offset && near <= shadow.ends[1] && shadow.shade.iter().all(within)
    }
}

impl Shadow {
    /// If the edge's line stops every ray to `block`: whether all those rays pass inside its first
    /// end, and its second. With both, it hides the whole emitter.
    #[inline]
    pub(super) fn covers(&self, block: Block) -> Option<[bool; 2]> {
        let [near, far] = block.range(self.normal);
        let within = |end: usize| block.range(self.umbra[end].normal)[0] > self.umbra[end].offset;
        (self.has_umbra && near > self.offset && far < self.ends[0]).then(|| [within(0), within(1)])
    }
}

/// Finds out whether edges, alone or joined, hide the whole emitter from a block.
#[derive(Default)]
pub(super) struct Screen<'a> {
    /// Each with what it [covers](Shadow::covers).
    links: SmallVec<[(&'a Edge, [bool; 2]); 8]>,
}

impl<'a> Screen<'a> {
    /// Returns whether this edge alone hides all.
    #[inline]
    pub(super) fn add(&mut self, edge: &'a Edge, shadow: &Shadow, block: Block) -> bool {
        let ends = shadow.covers(block);
        if self.links.len() < self.links.inline_size() {
            self.links.extend(ends.map(|ends| (edge, ends)));
        }
        ends == Some([true; 2])
    }

    /// Whether joined edges lead from one whose first end covers to one whose second does.
    pub(super) fn is_closed(&mut self) -> bool {
        let links = &mut self.links;
        loop {
            let follows = |next: usize| {
                !links[next].1[0] && links.iter().any(|(edge, ends)| ends[0] && edge.b == links[next].0.a)
            };
            match (0..links.len()).find(|&next| follows(next)) {
                Some(next) if links[next].1[1] => return true,
                Some(next) => links[next].1[0] = true,
                None => return false,
            }
        }
    }
}
