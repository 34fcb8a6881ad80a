//! Finds what can stand between one emitter and the points of an area.

use glam::{Vec2, Vec3};

use super::edge::{Block, Edge, Screen, Shadow};
use super::{Casters, Digest, edges_in, fit_emitter, visit_chain_edges};
use crate::geometry::{self, Bounds, Sides};
use crate::scene::{Caster, Source, limits};

/// Everything that can stand between one emitter and the points of one area.
#[derive(Clone, Debug)]
pub(crate) struct Tracer {
    /// The emitter, fitted between the walls.
    pub(super) source: Source,
    /// Whether fitting changed it.
    is_fitted: bool,
    /// What coordinates are relative to, so that they stay precise far from the world's origin.
    pub(super) origin: Vec2,
    /// Each with its body. Those of one body are neighbours, with its edges last.
    pub(super) parts: Vec<(Part, u32)>,
    /// For each part. They are kept apart because points seldom need them.
    pub(super) shadows: Vec<Shadow>,
    pub(super) bodies: Vec<Body>,
    has_glass: bool,
    /// The area is wholly hidden.
    dark: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Part {
    Edge(Edge),
    /// Part of a solid whose inside is special: dark, or spared by its own edges.
    Triangle([Vec2; 3]),
    /// An edge of a concave solid that faces the light. The floor before it may be in the solid's
    /// shadow, so texels whose filter reaches over it get no more light than that floor.
    Face([Vec2; 2]),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub transmit: Vec3,
    pub self_shadow: bool,
    /// Tells bodies apart where it matters which parts belong together.
    mark: Vec2,
}

/// How a texel differs from a point.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    /// Half the width over which shadow edges are smoothed.
    pub blur: f32,
    /// The texel's side. Texels whose filter reaches past a casting edge are darkened.
    pub side: f32,
}

impl Footprint {
    /// How far from a texel's middle an edge can matter.
    pub(super) fn margin(self) -> f32 {
        self.side * 1.5 * std::f32::consts::SQRT_2
    }
}

impl Tracer {
    /// Collects what of `casters` can shade `area`, or texels of side `texel` centred in it.
    pub(crate) fn new(source: Source, area: Bounds, texel: f32, casters: impl Casters) -> Self {
        let (parts, shadows, bodies) = Default::default();
        let mut tracer = Self {
            source,
            is_fitted: false,
            origin: Vec2::ZERO,
            parts,
            shadows,
            bodies,
            has_glass: false,
            dark: false,
        };
        tracer.renew(source, area, texel, casters);
        if tracer.dark {
            (tracer.parts, tracer.shadows) = Default::default();
        }
        tracer
    }

    /// Starts over as [`new`](Self::new) does, in the same memory.
    pub(crate) fn renew(&mut self, source: Source, area: Bounds, texel: f32, casters: impl Casters) {
        let fitted = fit_emitter(source, &casters);
        self.is_fitted = fitted != source;
        let (source, footprint) = (fitted, Footprint::new(fitted, texel));
        let wide = area.grown(footprint.margin());
        let (origin, search) = match source {
            Source::Point { position, source_radius, .. } => {
                (position, wide.union(Bounds::around(position, source_radius)))
            }
            Source::Sun { travel, spread, .. } => {
                let far = |side: f32| wide.center() - (travel + side * travel.perp()) * 8.0 * limits::COORDINATE;
                (area.min, wide.union(Bounds::of([far(-spread), far(spread)])))
            }
        };
        (self.source, self.origin, self.has_glass, self.dark) = (source, origin, false, false);
        self.parts.clear();
        self.shadows.clear();
        self.bodies.clear();
        let (outer, inner) = self.blocks(area, footprint);
        casters(search, &mut |caster| {
            let (occluder, body) = (&caster.occluder, &caster.body);
            if self.dark || !self.is_upstream(body.bounds, occluder.height, outer) {
                return;
            }
            let (index, first) = (self.bodies.len() as u32, self.parts.len());
            let self_shadow = occluder.self_shadow && body.sides.is_solid();
            if self_shadow || body.sides == Sides::Concave {
                self.add_inside(caster, wide, texel > 0.0);
            }
            let is_plain = self.parts.len() == first && !occluder.is_glass();
            let mut add_edge = |a: Vec2, b: Vec2| {
                let Some((mut edge, shadow)) = Edge::new(source, a - origin, b - origin, occluder.height) else {
                    return;
                };
                if edge.may_shade(&shadow, outer) {
                    edge.is_thin = texel > 0.0 && is_thin(body, [a, b], shadow.normal * footprint.margin());
                    self.dark |= is_plain && shadow.covers(inner) == Some([true; 2]);
                    self.shadows.push(shadow);
                    self.parts.push((Part::Edge(edge), index));
                }
            };
            let may_cast = |bounds: Bounds| is_near_sun_beam(source, bounds, occluder.height, wide);
            body.find_chains(search, may_cast, |chain| visit_chain_edges(caster, chain, search, &mut add_edge));
            if self.parts.len() > first {
                let mark = if is_plain { Vec2::ZERO } else { body.bounds.center() };
                self.has_glass |= occluder.is_glass();
                self.bodies.push(Body { transmit: occluder.transmit, self_shadow, mark });
            }
        });
        if self.dark {
            self.parts.clear();
        }
    }

    /// Adds the parts that tell what lies inside the next body, within `area`.
    fn add_inside(&mut self, caster: &Caster, area: Bounds, is_filtered: bool) {
        let (occluder, body) = (&caster.occluder, &caster.body);
        let (index, source, origin) = (self.bodies.len() as u32, self.source, self.origin);
        let part = |corners: [Vec2; 3]| (Part::Triangle(corners.map(|corner| corner - origin)), index);
        body.triangles_in(area, |corners| self.parts.push(part(corners)));
        if body.sides == Sides::Concave && is_filtered && !occluder.self_shadow && !occluder.is_glass() {
            edges_in(caster, area, |a, b| {
                let ends = [a - origin, b - origin];
                if faces(source, ends) {
                    self.parts.push((Part::Face(ends), index));
                }
            });
        }
        self.shadows.resize(self.parts.len(), Shadow::default());
    }

    /// Whether the whole area is known to be hidden.
    pub(crate) fn is_dark(&self) -> bool {
        self.dark
    }

    /// The share of the emitter that `point` sees, tinted by glass.
    pub(crate) fn visibility(&self, point: Vec2) -> Vec3 {
        if self.dark { Vec3::ZERO } else { self.sample(0..self.parts.len() as u32, point, Footprint::default()) }
    }

    /// The same, given what [`narrow`](Self::narrow) left for an area that holds the point.
    #[inline]
    pub(crate) fn visibility_among(&self, parts: &[u32], point: Vec2) -> Vec3 {
        if parts.is_empty() { Vec3::ONE } else { self.sample(parts.iter().copied(), point, Footprint::default()) }
    }

    /// Appends the parts that can shade `area` to `kept`. Returns false if it is wholly hidden.
    pub(crate) fn narrow(&self, area: Bounds, kept: &mut Vec<u32>) -> bool {
        !self.dark && self.sift(0..self.parts.len() as u32, area, Footprint::default(), |part| kept.push(part))
    }

    /// A hash of what shades the area, in whatever order it was found.
    pub(crate) fn digest(&self) -> Digest {
        let of = |(part, body): &(Part, u32)| {
            let Body { transmit, self_shadow, mark } = self.bodies[*body as usize];
            let (corners, tag) = match part {
                Part::Edge(edge) => ([edge.a, edge.b, Vec2::new(edge.low_for, 0.0)], -f32::from(edge.is_thin)),
                Part::Face([a, b]) => ([*a, *b, Vec2::ZERO], 3.0),
                Part::Triangle(corners) => (*corners, 1.0 + f32::from(self_shadow)),
            };
            let [a, b, c] = corners;
            Digest::of(&[a, b, c, mark, transmit.truncate(), Vec2::new(transmit.z, tag)])
        };
        let digest = self.parts.iter().map(of).collect::<Digest>().with(&[u8::from(self.dark)]);
        match self.source {
            Source::Point { position, source_radius, .. } if self.is_fitted => {
                digest.with(&[position.x, position.y, source_radius])
            }
            _ => digest,
        }
    }

    pub(super) fn part_count(&self) -> u32 {
        self.parts.len() as u32
    }

    /// Passes on those of `parts` that can shade `area`. Returns false if it is wholly hidden.
    #[inline]
    pub(super) fn sift(
        &self,
        parts: impl Iterator<Item = u32>,
        area: Bounds,
        footprint: Footprint,
        mut keep: impl FnMut(u32),
    ) -> bool {
        let (outer, inner) = self.blocks(area, footprint);
        let (mut touched, mut screen) = (None, Screen::default());
        for index in parts {
            let shadow = &self.shadows[index as usize];
            match &self.parts[index as usize] {
                (Part::Triangle(corners), body) if touches(corners, outer) => touched = Some(*body),
                (Part::Face([a, b]), _) if touches(&[*a, *b, *b], outer) => {}
                (Part::Edge(edge), body) if edge.may_shade(shadow, outer) => {
                    if touched != Some(*body) && self.is_opaque(*body) && screen.add(edge, shadow, inner) {
                        return false;
                    }
                }
                _ => continue,
            }
            keep(index);
        }
        !screen.is_closed()
    }

    #[inline]
    pub(super) fn is_opaque(&self, body: u32) -> bool {
        !self.has_glass || self.bodies[body as usize].transmit == Vec3::ZERO
    }

    /// `area` with all that can darken its texels, and with all that they are smoothed over.
    #[inline]
    fn blocks(&self, area: Bounds, footprint: Footprint) -> (Block, Block) {
        let (center, half) = ((area.min - self.origin).midpoint(area.max - self.origin), area.size() / 2.0);
        let rounding = (center.abs() + half).max_element() * 1e-5;
        let grown = |margin: f32| Block { center, half: half + margin + rounding };
        (grown(footprint.margin()), grown(footprint.blur))
    }

    /// Spares a sun the edges of the many occluders in its search area that are out of line.
    fn is_upstream(&self, bounds: Bounds, height: Option<f32>, block: Block) -> bool {
        let Source::Sun { travel, spread, slope } = self.source else { return true };
        let (body, _) = self.blocks(bounds, Footprint::default());
        let between = Block { center: block.center - body.center, half: block.half + body.half };
        let ([least, most], [left, right]) = (between.range(travel), between.range(travel.perp()));
        most >= 0.0 && left.max(-right) <= most * spread && height.is_none_or(|height| least * slope <= height)
    }
}

impl Footprint {
    pub(super) fn new(source: Source, side: f32) -> Self {
        // A penumbra that is a texel wide needs no smoothing.
        let blur = match source {
            Source::Point { source_radius, .. } => (side - source_radius).max(0.0),
            Source::Sun { .. } => side,
        };
        Self { blur: blur * 0.6, side }
    }
}

/// False if edges within `bounds`, of an occluder with this `height`, are far from every ray of a sun to `area`.
/// The margins leave the decision about nearer edges, and so a page's hash, to [`Edge::may_shade`].
fn is_near_sun_beam(source: Source, bounds: Bounds, height: Option<f32>, area: Bounds) -> bool {
    /// In diagonals of `area`.
    const LENGTH_MARGIN: f32 = 16.0;
    let Source::Sun { travel, spread, slope } = source else { return true };
    let margin = Vec2::splat(area.size().max_element() * (0.01 + 2.0 * spread));
    let between = Block { center: area.center() - bounds.center(), half: (area.size() + bounds.size()) / 2.0 + margin };
    let ([least, most], [left, right]) = (between.range(travel), between.range(travel.perp()));
    left.max(-right) <= most.abs() * spread
        && height.is_none_or(|height| (least - LENGTH_MARGIN * area.size().length()) * slope <= height)
}

/// Whether the middle of an emitter shines on the outer side of an edge.
fn faces(source: Source, [a, b]: [Vec2; 2]) -> bool {
    match source {
        Source::Point { .. } => a.perp_dot(b) <= 0.0,
        Source::Sun { travel, .. } => travel.perp_dot(b - a) <= 0.0,
    }
}

/// Whether, from beside either end of an edge, going `across` into its body leads out again.
fn is_thin(body: &geometry::Body, [a, b]: [Vec2; 2], across: Vec2) -> bool {
    let inset = (b - a).clamp_length_max(across.length()) / 2.0;
    [a + inset, b - inset].into_iter().any(|point| !body.contains(point - across))
}

#[inline]
pub(super) fn touches(&[a, b, c]: &[Vec2; 3], block: Block) -> bool {
    let turn = (b - a).perp_dot(c - a).signum();
    let within = |from: Vec2, to: Vec2| {
        // Two triangles that share a side get opposite values, so no point falls between them.
        let inwards = (from - block.center).perp_dot(to - block.center) * turn;
        inwards + (to - from).perp().abs().dot(block.half) >= 0.0
    };
    Bounds::of([a, b, c]).overlaps(Bounds { min: block.center - block.half, max: block.center + block.half })
        && within(a, b)
        && within(b, c)
        && within(c, a)
}
