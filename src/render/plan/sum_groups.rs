//! Divides a frame's lights into groups that half-float blending can add without visible error or overflow.
//!
//! Group 0 is drawn into the light buffer. The others are drawn into [partial sums](crate::render::partial_sums).

use glam::Vec4;

use super::jobs::Jobs;
use super::octets::Octets;
use crate::shadow::{BATCH_LAYERS, TILES, TileMask};

/// A tile takes at most `2^COUNTER_BITS - 1` blends in one group. A driver that truncates then loses under 0.6%.
const COUNTER_BITS: usize = 4;
/// No value in a light buffer exceeds this. Half floats end at 65,504.
const MAX_LIGHT: f32 = 60_000.0;
/// The limit on ambient light.
pub(in crate::render) const MAX_AMBIENT: f32 = 16_000.0;
/// The limit on the sum of a frame's lightmaps, or of their slopes. See `MAX_LIGHTMAP` in `lightmap.wgsl`.
const MAX_LIGHTMAP_SUM: f32 = 32_000.0;
/// The slope of a light is at most twice its value.
const MAX_SLOPE: f32 = 2.0;

/// How one frame's lights are summed.
#[derive(Debug, Default)]
pub(in crate::render) struct SumGroups {
    /// The power of two that the lights of partial sums are multiplied by. It keeps dim ones from becoming subnormal.
    pub scale: f32,
    /// The limit on what live lights add to the light buffer.
    pub limit: f32,
    /// No sum of the live lights exceeds this.
    pub peak: f32,
    /// The highest group of the backdrop's lights, and of the others.
    pub last_groups: [u32; 2],
    /// The lights that have a mesh, each after its position in the order of drawing.
    order: Vec<(u32, usize)>,
    /// For each row of tiles, the bits of each tile's blend count.
    counters: Vec<[u64; COUNTER_BITS]>,
}

impl SumGroups {
    /// Gives each job and run of octets its group, and scales the lights of partial sums.
    pub(super) fn assign_groups(&mut self, jobs: &mut Jobs, octets: &mut Octets, ambient: f32, has_lightmaps: bool) {
        let find_peak = |radiance: [f32; 4]| Vec4::from(radiance).truncate().max_element().min(MAX_LIGHT);
        self.peak = jobs.rows.iter().map(|row| find_peak(row.radiance)).sum();
        self.limit = MAX_LIGHT - ambient.min(MAX_AMBIENT) - if has_lightmaps { MAX_LIGHTMAP_SUM } else { 0.0 };
        self.scale = (MAX_LIGHT / (MAX_SLOPE * self.peak)).min(1e9).log2().floor().exp2();
        // Only a partial sum can be clamped before it is added.
        let first_group = u32::from(MAX_SLOPE * self.peak > self.limit);

        // The backdrop is drawn first, and then the batches from the last to the first.
        let rank_batch = |batch: Option<u32>| batch.map_or(0, |batch| u32::MAX - batch);
        let meshes = jobs.list.iter().enumerate().filter(|(_, job)| !job.geometry.is_tiled);
        self.order.clear();
        self.order.extend(meshes.map(|(index, job)| (rank_batch(job.batch()), index)));
        let runs = octets.runs.iter().zip(jobs.list.len()..);
        self.order.extend(runs.map(|(run, index)| (rank_batch(Some(run.batch.unwrap_or(0))), index)));
        self.order.sort_unstable();

        self.last_groups = [0; 2];
        let (backdrop, live) = self.order.split_at(self.order.partition_point(|&(rank, _)| rank == 0));
        for (sum, draws) in [backdrop, live].into_iter().enumerate() {
            let (mut group, is_counted) = (first_group * sum as u32, draws.len() >= 1 << COUNTER_BITS);
            self.counters.clear();
            self.counters.resize(if is_counted { TILES } else { 0 }, [0; COUNTER_BITS]);
            for &(_, index) in draws {
                let all_tiles = TileMask { first_row: 0, rows: &[u64::MAX; TILES] };
                let tiles = jobs.list.get(index).map_or(all_tiles, |job| jobs.geometry.get_tiles(&job.geometry));
                group += u32::from(is_counted && count_blend(&mut self.counters, tiles));
                self.last_groups[sum] = group;
                match index.checked_sub(jobs.list.len()) {
                    Some(run) => octets.runs[run].group = group,
                    None => jobs.list[index].group = group,
                }
            }
        }
        for run in octets.runs.iter().filter(|run| run.group > 0) {
            let members = &octets.members[run.members.clone()];
            debug_assert!(
                members.iter().all(|(slot, _)| slot.layer / BATCH_LAYERS == members[0].0.layer / BATCH_LAYERS)
            );
            members.iter().for_each(|&(_, index)| jobs.list[index].group = run.group);
        }
        for (_, row) in jobs.list.iter().zip(&mut jobs.rows).filter(|(job, _)| job.group > 0) {
            row.radiance[..3].iter_mut().for_each(|channel| *channel *= self.scale);
        }
    }
}

/// Counts one blend in each of `tiles`. If that would overflow a counter, all start again from it, and it returns true.
fn count_blend(counters: &mut [[u64; COUNTER_BITS]], tiles: TileMask) -> bool {
    let is_full = |(bits, row): (&[u64; COUNTER_BITS], &u64)| bits.iter().fold(*row, |full, bit| full & bit) != 0;
    let overflows = counters[tiles.first_row..].iter().zip(tiles.rows).any(is_full);
    if overflows {
        counters.fill([0; COUNTER_BITS]);
    }
    for (bits, &row) in counters[tiles.first_row..].iter_mut().zip(tiles.rows) {
        bits.iter_mut().fold(row, |carry, bit| carry & std::mem::replace(bit, *bit ^ carry));
    }
    overflows
}
