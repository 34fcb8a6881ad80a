//! The hidden parts of an emitter, which runs from -1 to 1.

use glam::Vec3;
use smallvec::SmallVec;

use super::transmittance::TransmittanceSweep;

/// Open shares below this are rounding between walls that touch.
const SEAM: f32 = 1e-4;

pub(super) struct Spans {
    /// Everything outside this span is hidden.
    window: [f32; 2],
    /// Hidden spans that did not touch an end of `window`.
    opaque: SmallVec<[[f32; 2]; 8]>,
    /// With the body that each belongs to. Those of one body are neighbours.
    tinted: SmallVec<[([f32; 2], u32); 4]>,
}

impl Default for Spans {
    #[inline]
    fn default() -> Self {
        Self { window: [-1.0, 1.0], opaque: SmallVec::new(), tinted: SmallVec::new() }
    }
}

impl Spans {
    /// Hides a part behind something opaque. Returns true if the whole emitter is then known to be hidden.
    #[inline]
    pub(super) fn hide(&mut self, [from, to]: [f32; 2]) -> bool {
        let [start, end] = &mut self.window;
        if !(from < *end && to > *start) {
            return false;
        }
        if from <= *start {
            *start = to;
        } else if to >= *end {
            *end = from;
        } else if let Some(last) = self.opaque.last_mut()
            && let Some(union) = merge_spans(*last, [from, to])
        {
            // Consecutive edges of an outline hide adjacent parts, so this keeps the list short.
            *last = union;
        } else {
            self.opaque.push([from, to]);
        }
        *start >= *end
    }

    #[inline]
    pub(super) fn tint(&mut self, [from, to]: [f32; 2], body: u32) {
        if !(from < 1.0 && to > -1.0) {
            return;
        }
        let span = [from.max(-1.0), to.min(1.0)];
        if let Some((last, _)) = self.tinted.last_mut().filter(|last| last.1 == body)
            && let Some(union) = merge_spans(*last, span)
        {
            *last = union;
        } else {
            self.tinted.push((span, body));
        }
    }

    /// The mean of what passes, over the emitter.
    #[inline]
    pub(super) fn passing(&mut self, transmit: impl Fn(u32) -> Vec3) -> Vec3 {
        let [start, end] = self.window;
        self.opaque.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let mut glass = (!self.tinted.is_empty()).then(|| TransmittanceSweep::new(self.merge_tinted(transmit)));
        let (mut sum, mut at) = (Vec3::ZERO, start);
        for &[from, to] in self.opaque.iter().chain(&[[end, end]]) {
            let from = from.min(end);
            if from - at > SEAM {
                sum += glass.as_mut().map_or(Vec3::splat(from - at), |glass| glass.integrate(at, from));
            }
            at = to.max(at);
        }
        sum / 2.0
    }

    /// The tinted spans with their transmittance. Those of one body are made disjoint, so that it tints a ray once.
    fn merge_tinted(&mut self, transmit: impl Fn(u32) -> Vec3) -> impl Iterator<Item = ([f32; 2], Vec3)> {
        for spans in self.tinted.chunk_by_mut(|a, b| a.1 == b.1) {
            spans.sort_unstable_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        }
        self.tinted.dedup_by(|next, last| {
            merge_spans(last.0, next.0).filter(|_| last.1 == next.1).map(|union| last.0 = union).is_some()
        });
        self.tinted.iter().map(move |&(span, body)| (span, transmit(body)))
    }
}

/// The union of two spans, if they overlap or touch.
#[inline]
fn merge_spans(a: [f32; 2], b: [f32; 2]) -> Option<[f32; 2]> {
    (a[0] <= b[1] && b[0] <= a[1]).then(|| [a[0].min(b[0]), a[1].max(b[1])])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_count_once() {
        let mut spans = Spans::default();
        spans.hide([-2.0, -0.25]);
        spans.hide([-0.5, 0.0]);
        spans.tint([-1.0, 0.75], 0);
        spans.tint([0.5, 1.0], 0);
        spans.tint([0.5, 3.0], 1);
        assert_eq!(spans.passing(|_| Vec3::splat(0.5)), Vec3::splat((0.5 * 0.5 + 0.5 * 0.25) / 2.0));
    }
}
