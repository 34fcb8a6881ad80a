//! Which of many segments is the nearest to the origin, in every direction.

use glam::DVec2;

/// The envelope of segments round the origin. They may cross. It keeps its buffers between uses.
#[derive(Default)]
pub(crate) struct Horizon {
    /// For each segment, the vector whose dot product with its points is 1.
    lines: Vec<DVec2>,
    tags: Vec<u32>,
    /// Runs of arcs, each run in order of angle and without overlap.
    arcs: Vec<Arc>,
    run_ends: Vec<usize>,
    merged: Vec<Arc>,
}

#[derive(Clone, Copy)]
struct Arc {
    from: f64,
    to: f64,
    line: u32,
}

impl Horizon {
    pub(crate) fn clear(&mut self) {
        self.lines.clear();
        self.tags.clear();
        self.arcs.clear();
        self.run_ends.clear();
    }

    /// Adds a segment, if the angle increases from `a` to `b`.
    #[inline]
    pub(crate) fn add(&mut self, a: DVec2, b: DVec2, tag: u32) {
        let cross = a.perp_dot(b);
        if cross <= 0.0 {
            return;
        }
        let (from, to, line) = (angle(a), angle(b), self.lines.len() as u32);
        // A small step back is rounding, not a pass through angle 0.
        if to < from - 1.0 {
            self.arcs.extend([Arc { from: 0.0, to, line }, Arc { from, to: 4.0, line }]);
        } else if from < to {
            self.arcs.push(Arc { from, to, line });
        } else {
            return;
        }
        self.lines.push((a - b).perp() / cross);
        self.tags.push(tag);
        self.run_ends.push(self.arcs.len());
    }

    /// The nearest pieces in order of angle, each with its segment's tag.
    pub(crate) fn nearest(&mut self) -> impl Iterator<Item = (DVec2, DVec2, u32)> {
        self.envelope(1.0)
    }

    /// The furthest pieces in order of angle, each with its segment's tag.
    pub(crate) fn furthest(&mut self) -> impl Iterator<Item = (DVec2, DVec2, u32)> {
        self.envelope(-1.0)
    }

    /// After [`nearest`](Self::nearest), visits the pieces of another segment that lie in front of the horizon.
    pub(crate) fn unhidden(&self, a: DVec2, b: DVec2, mut visit: impl FnMut([DVec2; 2])) {
        let mut both = Self { lines: self.lines.clone(), tags: vec![0; self.lines.len()], ..Self::default() };
        both.arcs.clone_from(&self.arcs);
        both.run_ends.push(both.arcs.len());
        both.add(a, b, 1);
        both.nearest().filter(|&(.., tag)| tag == 1).for_each(|(from, to, _)| visit([from, to]));
    }

    fn envelope(&mut self, sign: f64) -> impl Iterator<Item = (DVec2, DVec2, u32)> {
        while self.run_ends.len() > 1 {
            self.merged.clear();
            let (runs, mut start) = (self.run_ends.len(), 0);
            for pair in 0..runs.div_ceil(2) {
                let (middle, end) = (self.run_ends[2 * pair], self.run_ends[(2 * pair + 1).min(runs - 1)]);
                merge(&self.arcs[start..middle], &self.arcs[middle..end], &self.lines, sign, &mut self.merged);
                (self.run_ends[pair], start) = (self.merged.len(), end);
            }
            self.run_ends.truncate(runs.div_ceil(2));
            std::mem::swap(&mut self.arcs, &mut self.merged);
        }
        self.arcs.iter().filter(|arc| arc.from < arc.to).map(|arc| {
            let at = |angle| direction(angle) / self.lines[arc.line as usize].dot(direction(angle));
            (at(arc.from), at(arc.to), self.tags[arc.line as usize])
        })
    }
}

fn merge(mut first: &[Arc], mut second: &[Arc], lines: &[DVec2], sign: f64, merged: &mut Vec<Arc>) {
    let start = merged.len();
    let mut push = |from: f64, to: f64, line: u32| match merged[start..].last_mut() {
        Some(last) if last.line == line && last.to == from => last.to = to,
        _ if from < to => merged.push(Arc { from, to, line }),
        _ => {}
    };
    let mut at = 0.0f64;
    while let (Some(p), Some(q)) = (first.first(), second.first()) {
        let (p_from, q_from) = (p.from.max(at), q.from.max(at));
        if p_from < q_from {
            at = p.to.min(q_from);
            push(p_from, at, p.line);
        } else if q_from < p_from {
            at = q.to.min(p_from);
            push(q_from, at, q.line);
        } else {
            at = p.to.min(q.to);
            let lead = (lines[p.line as usize] - lines[q.line as usize]) * sign;
            let (start, end) = (direction(p_from), direction(at));
            let (before, after) = (lead.dot(start), lead.dot(end));
            let winner = |lead: f64| if lead >= 0.0 { p.line } else { q.line };
            if before * after < 0.0 {
                let crossing = angle(start * after.abs() + end * before.abs());
                let crossing = if crossing < p_from - 1.0 { at } else { crossing.max(p_from).min(at) };
                push(p_from, crossing, winner(before));
                push(crossing, at, winner(after));
            } else {
                push(p_from, at, winner(before + after));
            }
        }
        (first, second) = (&first[usize::from(p.to <= at)..], &second[usize::from(q.to <= at)..]);
    }
    first.iter().chain(second).for_each(|arc| push(arc.from.max(at), arc.to, arc.line));
}

/// Grows with the true angle from 0 to 4, and needs no trigonometry.
#[inline]
fn angle(towards: DVec2) -> f64 {
    let x = towards.x / (towards.x.abs() + towards.y.abs());
    if towards.y >= 0.0 { 1.0 - x } else { 3.0 + x }
}

#[inline]
fn direction(angle: f64) -> DVec2 {
    let (x, side) = if angle <= 2.0 { (1.0 - angle, 1.0) } else { (angle - 3.0, -1.0) };
    DVec2::new(x, side * (1.0 - x.abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_is_the_first_thing_that_a_ray_hits() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut point = || DVec2::new(random.f64(), random.f64()) * 20.0 - 10.0;
        let segments: Vec<_> =
            (0..200).map(|_| point()).map(|a| (a, a + a.perp() * 0.3 + a.x.sin() * 0.1 * a)).collect();
        let mut horizon = Horizon::default();
        segments.iter().zip(0..).for_each(|(&(a, b), tag)| horizon.add(a, b, tag));
        let mut turned = 0.0;
        for (from, to, tag) in horizon.nearest() {
            let ray = from.midpoint(to);
            let hit = |&(a, b): &(DVec2, DVec2)| {
                let crosses = a.perp_dot(ray) >= 0.0 && ray.perp_dot(b) >= 0.0;
                if crosses { a.perp_dot(b) / ray.perp_dot(b - a) } else { f64::INFINITY }
            };
            assert_eq!(hit(&segments[tag as usize]), segments.iter().map(hit).fold(f64::INFINITY, f64::min));
            turned += from.angle_to(to);
        }
        assert!((turned - std::f64::consts::TAU).abs() < 1e-9);
    }
}
