//! Counts how often rings cross. Outlining a polygon costs time and memory for each crossing, and
//! their number can be the square of its corners'.

use glam::Vec2;

use super::Bounds;

/// Whether the edges of `rings` cross more than `limit` times.
pub(crate) fn cross_more_than<'a>(limit: usize, rings: impl Iterator<Item = &'a [Vec2]> + Clone) -> bool {
    let count: usize = rings.clone().map(<[Vec2]>::len).sum();
    if count.saturating_mul(count) / 2 <= limit {
        return false;
    }
    let edges = rings.flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let mut edges: Vec<_> = edges.map(|(&a, &b)| (Bounds::of([a, b]), [a, b])).collect();
    // Sweep along the axis on which the edges overlap least.
    let whole = edges.iter().fold(Bounds::EMPTY, |all, edge| all.union(edge.0));
    let overlap = edges.iter().map(|edge| edge.0.size()).sum::<Vec2>() / whole.size();
    let axis = usize::from(overlap.y < overlap.x);
    edges.sort_unstable_by(|a, b| a.0.min[axis].total_cmp(&b.0.min[axis]));
    let mut crossings = edges.iter().enumerate().flat_map(|(index, &(bounds, edge))| {
        let near = edges[index + 1..].iter().take_while(move |other| other.0.min[axis] < bounds.max[axis]);
        near.filter(move |other| bounds.overlaps(other.0) && separates(edge, other.1) && separates(other.1, edge))
    });
    crossings.nth(limit).is_some()
}

/// Whether the two `ends` lie on opposite sides of the line through an edge.
fn separates([a, b]: [Vec2; 2], ends: [Vec2; 2]) -> bool {
    let [first, second] = ends.map(|end| (b - a).as_dvec2().perp_dot((end - a).as_dvec2()));
    first * second < 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_crosses_itself_five_times() {
        let star = [0.0, 144.0, 288.0, 72.0, 216.0].map(crate::geometry::direction);
        let crosses = |limit| cross_more_than(limit, [&star[..]].into_iter());
        assert!(crosses(4) && !crosses(5));
    }
}
