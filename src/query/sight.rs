//! Lines of sight.

use glam::Vec2;

use crate::geometry::Bounds;
use crate::scene::{Among, Caster, Layers, Scene, Source, limits};
use crate::trace::{Casters, Tracer, outline_seen_from};

/// Sides of the polygon that stands in for the circle round an eye.
const RIM_SIDES: u32 = 64;

impl Scene {
    /// Whether no opaque occluder on one of `layers` hides `target` from `eye`.
    ///
    /// This agrees with [`Sight`](crate::Sight): glass and heights are ignored, and a point inside
    /// the first wall is seen, as that wall's top is.
    pub fn sees(&self, eye: Vec2, target: Vec2, layers: Layers) -> bool {
        let source = Source::Point { position: eye, source_radius: 0.0, height: None };
        let trace = || Tracer::new(source, Bounds::around(target, 0.0), 0.0, self.walls(layers)).visibility(target);
        eye.is_finite() && target.is_finite() && trace().x > 0.0
    }

    /// The corners, in order of angle, of the floor that `eye` sees within `radius`: up to the
    /// near faces of the opaque occluders on `layers`. It is empty if the radius is not above 0 or
    /// the eye is not finite.
    pub fn visibility_polygon(&self, eye: Vec2, radius: f32, layers: Layers) -> Vec<Vec2> {
        if !(eye.is_finite() && radius > 0.0) {
            return Vec::new();
        }
        let mut corners = outline_seen_from(eye, radius.min(4.0 * limits::COORDINATE), RIM_SIDES, self.walls(layers));
        corners.iter_mut().for_each(|corner| *corner += eye);
        corners
    }

    fn walls(&self, layers: Layers) -> impl Casters {
        self.casters_where(Among::All, layers, |caster| !caster.occluder.is_glass())
    }

    /// The occluders on `layers` for which `keep` holds.
    pub(super) fn casters_where(&self, among: Among, layers: Layers, keep: impl Fn(&Caster) -> bool) -> impl Casters {
        move |area: Bounds, visit: &mut dyn FnMut(&Caster)| {
            self.casters.query(area, among, |_, caster| {
                if layers.contains(caster.occluder.layer) && keep(caster) {
                    visit(caster);
                }
            });
        }
    }
}
