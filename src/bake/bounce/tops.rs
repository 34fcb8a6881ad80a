//! The tops of glowing solids, which are as bright as their sides.

use glam::{IVec2, Vec2, Vec3};

use crate::bake::canvas::Canvas;
use crate::bake::stage::{Stage, is_emissive};
use crate::geometry::{Bounds, cells, nearest_on_segment};
use crate::scene::{Caster, Layers};
use crate::trace::{Digest, Patch, edges_in, filter_keeps};

/// Texels along the side of a square that is filled at once if no edge is near it.
const BLOCK: u32 = 8;
/// Texels past which an edge darkens nothing.
const REACH: f32 = 2.5;
/// Texels over which a top fades to half its glow, which is the light of the floor at its foot.
const FADE: f32 = 1.5;

/// The edges round the glowing tops of one patch.
#[derive(Default)]
pub(in crate::bake) struct Tops {
    /// A hash of all that their light depends on.
    pub key: Digest,
    borders: Vec<Border>,
    glowing: Vec<Bounds>,
}

struct Border {
    ends: [Vec2; 2],
    /// Whether it is a glowing top's own. Any other is a wall, which the glow must not cross.
    glows: bool,
}

impl Tops {
    pub(in crate::bake) fn new(patch: Patch, stage: &Stage) -> Self {
        let (area, mut tops) = (patch.bounds().grown(REACH * patch.texel), Self::default());
        if stage.emissive > 0 {
            let bounds = |caster: &Caster| has_glowing_top(caster).then_some(caster.body.bounds);
            stage.casters_in(area, Layers::ALL, |caster| tops.glowing.extend(bounds(caster)));
        }
        if tops.is_dark() {
            return tops;
        }
        let mut keys = Vec::new();
        stage.casters_in(area, Layers::ALL, |caster| {
            let (glows, is_glass, first) = (has_glowing_top(caster), caster.occluder.is_glass(), tops.borders.len());
            if glows || !is_glass {
                edges_in(caster, area, |a, b| tops.borders.push(Border { ends: [a, b], glows }));
                let outline: Digest = tops.borders[first..].iter().map(|border| Digest::of(&border.ends)).collect();
                // A solid may cover the patch and have no edge in it.
                let flags = [glows, is_glass, caster.body.sides.is_solid(), caster.body.contains(area.center())];
                keys.push(outline.with(&flags).with(&[caster.occluder.emission]));
            }
        });
        Self { key: keys.into_iter().collect(), ..tops }
    }

    pub(in crate::bake) fn is_dark(&self) -> bool {
        self.glowing.is_empty()
    }

    /// Raises the indirect light on `canvas` to the glow. A rim holds part of that already.
    pub(in crate::bake) fn paint(&self, stage: &Stage, canvas: &mut Canvas) {
        let patch = canvas.patch;
        for block in cells(IVec2::ZERO, ((patch.size - 1) / BLOCK).as_ivec2()) {
            let from = block.as_uvec2() * BLOCK;
            let to = (from + BLOCK).min(patch.size);
            let area = Bounds { min: patch.point(from), max: patch.point(to - 1) };
            if !self.glowing.iter().any(|bounds| bounds.overlaps(area)) {
                continue;
            }
            let is_near = |border: &&Border| Bounds::of(border.ends).overlaps(area.grown(REACH * patch.texel));
            let near: Vec<_> = self.borders.iter().filter(is_near).collect();
            let everywhere = near.is_empty().then(|| glow_at(area.min, stage));
            patch.each(from, to, |index, point| {
                let glow = everywhere.unwrap_or_else(|| glow_at(point, stage));
                if glow != Vec3::ZERO {
                    let kept = near.iter().map(|border| border.keeps(point, patch.texel, stage));
                    let light = glow * kept.fold(1.0, f32::min);
                    for variant in 0..stage.recipe.variants {
                        let present = canvas.colors(variant).get(index).copied().unwrap_or_default();
                        canvas.add(variant, index, (light - present).max(Vec3::ZERO));
                    }
                }
            });
        }
    }
}

impl Border {
    /// The share of its glow that a texel keeps beside this edge.
    fn keeps(&self, point: Vec2, texel: f32, stage: &Stage) -> f32 {
        let [a, b] = self.ends;
        let foot = nearest_on_segment(point, a, b);
        let gap = foot.distance(point);
        if !self.glows {
            return filter_keeps(gap, (foot - point).normalize_or(Vec2::X), texel);
        }
        let is_seam = || glow_at(foot + (a - b).perp().normalize_or_zero() * texel / 16.0, stage) != Vec3::ZERO;
        if gap >= FADE * texel || is_seam() { 1.0 } else { (gap / (FADE * texel)).midpoint(1.0) }
    }
}

fn has_glowing_top(caster: &Caster) -> bool {
    is_emissive(caster) && caster.body.sides.is_solid() && !caster.occluder.self_shadow
}

/// The brightest top at `point`, unless a dark solid covers it.
fn glow_at(point: Vec2, stage: &Stage) -> Vec3 {
    let (mut glow, mut is_covered) = (Vec3::ZERO, false);
    stage.casters_in(Bounds::around(point, 0.0), Layers::ALL, |caster| {
        if !caster.body.contains(point) {
            return;
        }
        if has_glowing_top(caster) {
            glow = glow.max(caster.occluder.emission);
        } else {
            is_covered |= !caster.occluder.is_glass();
        }
    });
    if is_covered { Vec3::ZERO } else { glow }
}
