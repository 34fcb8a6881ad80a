use glam::Vec2;

use super::projection::LightProjection;
use super::silhouette::Silhouette;
use crate::geometry::Bounds;

/// The hard shadow of `rect` from a light at `light`, as four points that run clockwise on a
/// screen whose y points down.
///
/// The first and the last are the rectangle's silhouette corners. The other two lie on the rays
/// through them, so far out that the side between them is at least `length` behind the rectangle,
/// however close the light is. A light inside the rectangle gives the rectangle itself.
///
/// ```
/// use umbra2d::{Bounds, glam::vec2, shadow_quad};
///
/// let quad = shadow_quad(Bounds::new(vec2(0.0, 0.0), vec2(32.0, 32.0)), vec2(-100.0, 16.0), 200.0);
/// assert_eq!((quad[0], quad[3]), (vec2(0.0, 0.0), vec2(0.0, 32.0)));
/// assert!(quad[1].x >= 232.0);
/// ```
pub fn shadow_quad(rect: Bounds, light: Vec2, length: f32) -> [Vec2; 4] {
    let corners = Bounds::of([rect.min, rect.max]).corners();
    if rect.contains(light) {
        return corners;
    }
    let mut silhouette = Silhouette::default();
    let edges = silhouette.push_chain([0, 1, 2, 3, 0].into_iter().map(|index| corners[index] - light));
    silhouette.project(&LightProjection::default());
    let casting = silhouette.order_edges(edges).filter(|&edge| silhouette.is_casting(edge));
    let Some((first, last)) = casting.clone().next().zip(casting.last()) else { return corners };
    let ends = [silhouette.point(first), silhouette.point(last + 1)];

    // The far side is parallel to the line between the silhouette corners.
    let away = (ends[0] - ends[1]).perp().normalize_or_zero();
    let depth = corners.iter().map(|&corner| away.dot(corner - light)).fold(0.0, f32::max) + length.max(0.0);
    let far = ends.map(|end| light + end * (depth / away.dot(end)));
    [corners[first], far[0], far[1], corners[(last + 1) % 4]]
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;
    use crate::geometry::ring_contains;

    const BOX: Bounds = Bounds { min: Vec2::ZERO, max: Vec2::splat(32.0) };

    #[test]
    fn it_reaches_past_the_far_side_and_runs_clockwise() {
        for (light, axis) in [(vec2(-100.0, 16.0), 0), (vec2(16.0, -100.0), 1)] {
            let quad = shadow_quad(BOX, light, 200.0);
            assert!(quad[1][axis] >= 232.0 && quad[2][axis] >= 232.0, "{quad:?}");
            assert!(
                (0..4).all(|i| (quad[(i + 1) % 4] - quad[i]).perp_dot(quad[(i + 2) % 4] - quad[i]) > 0.0),
                "{quad:?}"
            );
        }
    }

    #[test]
    fn a_diagonal_light_grazes_opposite_corners() {
        let quad = shadow_quad(BOX, vec2(-50.0, -50.0), 200.0);
        assert_eq!((quad[0], quad[3]), (vec2(32.0, 0.0), vec2(0.0, 32.0)));
    }

    #[test]
    fn a_light_close_to_a_long_wall_keeps_the_full_length() {
        let wall = Bounds::new(vec2(-500.0, 0.0), vec2(1000.0, 10.0));
        assert!(ring_contains(&shadow_quad(wall, vec2(0.0, -0.5), 200.0), vec2(0.0, 209.0)));
    }
}
