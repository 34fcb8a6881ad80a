//! The walls of one tile, cut into surfels, and the direct light on them.

use glam::{DVec2, Vec2, Vec3, dvec2};

use super::TileKey;
use crate::bake::canvas::variants_in;
use crate::bake::fixture::Shining;
use crate::bake::grid::PAGE_SIDE;
use crate::bake::stage::Stage;
use crate::geometry::{Bounds, Sides, nearest_on_segment};
use crate::trace::{Digest, Tracer, edges_in};

/// A surfel's greatest length, in texels.
const SURFEL: f32 = 4.0;

/// A whole edge of an occluder, which reflects on the side that its normal points to.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub a: Vec2,
    pub b: Vec2,
    pub albedo: Vec3,
    pub emission: Vec3,
    pub transmit: Vec3,
    /// Its occluder's smaller side; 0 for a line.
    pub thickness: f32,
}

pub(super) struct Surfel {
    pub face: u32,
    /// Its ends, as distances from the face's `a`.
    pub span: [f64; 2],
    /// Just in front of its middle.
    pub point: Vec2,
}

pub(super) struct Surface {
    /// A hash of all that the faces and surfels depend on.
    pub shape: Digest,
    /// All that touch the tile.
    pub faces: Vec<Face>,
    /// Those whose middle is in the tile and in the open, face by face.
    pub surfels: Vec<Surfel>,
    /// The light that falls on each surfel in each variant.
    pub direct: Vec<Vec3>,
}

impl Face {
    pub(super) fn normal(&self) -> Vec2 {
        (self.a - self.b).perp().normalize_or_zero()
    }

    pub(super) fn distance(&self, point: Vec2) -> f32 {
        nearest_on_segment(point, self.a, self.b).distance(point)
    }

    pub(super) fn is_glass(&self) -> bool {
        self.transmit != Vec3::ZERO
    }

    /// Equal for the same face in two tiles.
    pub(super) fn name(&self) -> ([u32; 4], bool) {
        ([self.a.x, self.a.y, self.b.x, self.b.y].map(f32::to_bits), self.is_glass())
    }

    fn digest(&self) -> Digest {
        let shape = Digest::of(&[self.a, self.b, Vec2::splat(self.thickness)]);
        shape.with(&[self.albedo, self.emission, self.transmit])
    }
}

/// The distance within which a point counts as lying on a wall.
pub(super) fn skin(point: Vec2, texel: f32) -> f32 {
    (texel / 128.0).max(point.abs().max_element() * 4.0 * f32::EPSILON)
}

/// A hash of all that [`Surface::new`] depends on.
pub(super) fn key(tile: TileKey, stage: &Stage) -> Digest {
    let faces = faces(tile, stage);
    let lights = lights(tile, &faces, stage).map(|(shining, tracer)| shining.look().then(tracer.digest()));
    lights.collect::<Digest>().then(shape(tile, &faces, stage))
}

/// A hash of a tile's walls.
fn shape(tile: TileKey, faces: &[Face], stage: &Stage) -> Digest {
    // A solid may cover the tile and have no face in it.
    let (middle, mut covering) = (area(tile, stage).center(), 0u32);
    stage.casters_in(Bounds::around(middle, 0.0), tile.layers, |caster| {
        covering += u32::from(!caster.occluder.is_glass() && caster.body.contains(middle));
    });
    faces.iter().map(Face::digest).collect::<Digest>().with(&[covering])
}

impl Surface {
    pub(super) fn new(tile: TileKey, stage: &Stage) -> Self {
        let mut faces = faces(tile, stage);
        let shape = shape(tile, &faces, stage);
        faces.sort_by_cached_key(|face| (face.name(), face.digest()));
        faces.dedup_by_key(|face| face.name());
        let mut surfels = Vec::new();
        for (face, index) in faces.iter().zip(0..) {
            cut(face, tile, stage, |span, point| surfels.push(Surfel { face: index, span, point }));
        }
        let variants = stage.recipe.variants;
        let mut direct = vec![Vec3::ZERO; surfels.len() * variants];
        for (shining, tracer) in lights(tile, &faces, stage) {
            for (surfel, direct) in surfels.iter().zip(direct.chunks_exact_mut(variants)) {
                let normal = faces[surfel.face as usize].normal();
                let quarter = normal.perp() * (surfel.span[1] - surfel.span[0]) as f32 / 4.0;
                let falling = |point: Vec2| match shining.towards(point).dot(normal) {
                    facing if facing > 0.0 && shining.reaches(Bounds::around(point, 0.0)) => {
                        shining.light_at(point, tracer.visibility(point)) * facing
                    }
                    _ => Vec3::ZERO,
                };
                let light = (falling(surfel.point - quarter) + falling(surfel.point + quarter)) / 2.0;
                variants_in(shining.light.variants, variants).for_each(|variant| direct[variant] += light);
            }
        }
        Self { shape, faces, surfels, direct }
    }
}

/// The tile with all that its surfels reach.
fn area(tile: TileKey, stage: &Stage) -> Bounds {
    let grid = stage.recipe.layout.grid(0);
    grid.page_patch(tile.at).bounds().grown(SURFEL * grid.texel)
}

fn faces(tile: TileKey, stage: &Stage) -> Vec<Face> {
    let (area, mut faces) = (area(tile, stage), Vec::new());
    stage.casters_in(area, tile.layers, |caster| {
        let (occluder, sides) = (&caster.occluder, caster.body.sides);
        let thickness = if sides.is_solid() { caster.body.bounds.size().min_element() } else { 0.0 };
        let albedo = if occluder.is_glass() { Vec3::ZERO } else { occluder.albedo };
        let emission = if tile.layers == stage.recipe.layers { occluder.emission } else { Vec3::ZERO };
        edges_in(caster, area, |a, b| {
            // A one-sided line stops the light that comes from behind its edge.
            let (a, b) = if sides == Sides::One { (b, a) } else { (a, b) };
            faces.push(Face { a, b, albedo, emission, transmit: occluder.transmit, thickness });
        });
    });
    faces
}

fn lights<'a>(
    tile: TileKey,
    faces: &[Face],
    stage: &'a Stage,
) -> impl Iterator<Item = (Shining<'a>, Tracer)> + use<'a> {
    let area = area(tile, stage);
    let near = if faces.is_empty() || stage.recipe.bounces == 0 { Vec::new() } else { stage.emitters_in(area) };
    near.into_iter()
        .filter(move |shining| shining.light.hits.contains(0) && stage.blockers(shining.light) == tile.layers)
        .map(move |shining| (shining, stage.tracer(shining, area.intersection(shining.bounds()), 0.0, true)))
        .filter(|(shining, tracer)| !tracer.is_dark() || shining.light.shadow_strength < 1.0)
}

/// Gives `emit` the tile's surfels of a face. They end wherever another wall meets it, so that
/// none lies in two rooms.
fn cut(face: &Face, tile: TileKey, stage: &Stage, mut emit: impl FnMut([f64; 2], Vec2)) {
    let (grid, area) = (stage.recipe.layout.grid(0), area(tile, stage));
    let (start, length) = (face.a.as_dvec2(), face.a.as_dvec2().distance(face.b.as_dvec2()));
    let along = (face.b.as_dvec2() - start) / length;
    let reach = area.corners().map(|corner| (corner.as_dvec2() - start).dot(along));
    let from = reach.into_iter().fold(f64::INFINITY, f64::min).max(0.0);
    let to = reach.into_iter().fold(0.0, f64::max).min(length);
    let step = f64::from(SURFEL * grid.texel);
    let mut cuts: Vec<_> =
        ((from / step) as u64..=(to / step).ceil() as u64).map(|k| (k as f64 * step).min(length)).collect();
    let skin = skin(area.center(), grid.texel);
    let near = Bounds::of([face.a, face.b]).grown(2.0 * skin).intersection(area);
    let mut joints = Vec::new();
    stage.casters_in(near, tile.layers, |caster| {
        edges_in(caster, near, |a, b| {
            let ends = [a, b].map(|end| end.as_dvec2() - start).map(|end| dvec2(end.dot(along), end.perp_dot(along)));
            joints.extend(joint(ends, skin.into()));
        });
    });
    cuts.extend(joints.as_flattened().iter().filter(|&&at| from < at && at < to));
    cuts.sort_by(f64::total_cmp);
    for span in cuts.windows(2).filter(|span| span[1] - span[0] > f64::from(skin)) {
        let at = span[0].midpoint(span[1]);
        let middle = (start + along * at).as_vec2();
        let point = middle + face.normal() * skin;
        let is_ours = (grid.texels_to(middle) / f64::from(PAGE_SIDE)).floor().as_ivec2() == tile.at;
        let is_in_joint = joints.iter().any(|&[first, last]| first < at && at < last);
        if is_ours && !is_in_joint && stage.solid_at(point, tile.layers).is_none() {
            emit([span[0], span[1]], point);
        }
    }
}

/// The stretch of a face over which an edge passes between it and its surfels' points, which would
/// then lie in another room. The edge's x runs along the face, and its y out from it.
fn joint([a, b]: [DVec2; 2], skin: f64) -> Option<[f64; 2]> {
    // Lower edges are the face itself, or in line with it but for rounding.
    if a.y.max(b.y) < skin / 2.0 || a.y.min(b.y) >= skin {
        return None;
    }
    let clipped = |end: DVec2| match end.y.clamp(0.0, skin) {
        y if y == end.y => end.x,
        y => a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y),
    };
    let (first, last) = (clipped(a), clipped(b));
    Some([first.min(last), first.max(last)])
}
