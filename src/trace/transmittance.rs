//! Integrates the product of overlapping glass spans across an emitter, in O(n log n) for n spans.

use glam::Vec3;
use smallvec::{SmallVec, smallvec};

/// A sweep line over the emitter, from -1 to 1. A segment tree holds the product of the spans under
/// the line, because dividing a span out again would fail for a transmittance with a component of 0.
pub(super) struct TransmittanceSweep {
    /// The ends not yet passed, by descending position: the position, the span's index, and its factor from there on.
    events: SmallVec<[(f32, u32, Vec3); 8]>,
    /// Node `i` is the product of nodes `2i` and `2i + 1`. The second half holds the spans' factors.
    tree: SmallVec<[Vec3; 8]>,
    /// The product of the spans that cover the whole emitter.
    constant: Vec3,
}

impl TransmittanceSweep {
    pub(super) fn new(spans: impl Iterator<Item = ([f32; 2], Vec3)>) -> Self {
        let (mut events, mut constant) = (SmallVec::<[_; 8]>::new(), Vec3::ONE);
        for ([from, to], transmittance) in spans {
            if [from, to] == [-1.0, 1.0] {
                constant *= transmittance;
            } else if from < to {
                let index = events.len() as u32 / 2;
                events.extend([(from, index, transmittance), (to, index, Vec3::ONE)]);
            }
        }
        events.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Self { tree: smallvec![Vec3::ONE; events.len().max(2)], events, constant }
    }

    /// The integral from `start` to `end`. `start` must not lie before the `end` of the previous call.
    pub(super) fn integrate(&mut self, mut start: f32, end: f32) -> Vec3 {
        let mut sum = Vec3::ZERO;
        while let Some(&(position, index, factor)) = self.events.last().filter(|event| event.0 < end) {
            self.events.pop();
            if position > start {
                sum += self.tree[1] * (position - start);
                start = position;
            }
            let mut node = self.tree.len() / 2 + index as usize;
            self.tree[node] = factor;
            while node > 1 {
                node /= 2;
                self.tree[node] = self.tree[2 * node] * self.tree[2 * node + 1];
            }
        }
        (sum + self.tree[1] * (end - start)) * self.constant
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_integral_equals_a_sum_over_cells() {
        let mut random = fastrand::Rng::with_seed(1);
        for span_count in 0..40 {
            // Ends lie on a grid of sixteenths, so the product is constant in each cell.
            let mut create_span = || {
                let [a, b] = [(); 2].map(|()| random.i32(-16..=16) as f32 / 16.0);
                ([a.min(b), a.max(b)], Vec3::new(0.9, 0.5 + random.f32() / 2.0, f32::from(random.u8(..8) > 0)))
            };
            let spans: Vec<_> = (0..span_count).map(|_| create_span()).collect();
            let mut sweep = TransmittanceSweep::new(spans.iter().copied());
            for [first, last] in [[-16, -5], [-2, 3], [3, 16]] {
                let compute_product = |cell: i32| -> Vec3 {
                    let center = (cell as f32 + 0.5) / 16.0;
                    spans.iter().filter(|([from, to], _)| (*from..*to).contains(&center)).map(|span| span.1).product()
                };
                let expected = (first..last).map(compute_product).sum::<Vec3>() / 16.0;
                let actual = sweep.integrate(first as f32 / 16.0, last as f32 / 16.0);
                assert!(actual.abs_diff_eq(expected, 1e-6), "{span_count} spans: {actual}, expected {expected}");
            }
        }
    }
}
