//! Shares a frame's lights out between threads, where the `parallel` feature allows it.

use std::num::NonZeroUsize;

use super::jobs::Jobs;

/// Threads of the renderer's own: in the global pool a frame could queue behind a bake.
#[derive(Debug, Default)]
pub(in crate::render) struct Crew {
    /// As the host has set it. Every frame is then divided between that many threads.
    #[cfg_attr(not(feature = "parallel"), expect(dead_code, reason = "there are no threads to count"))]
    thread_count: Option<NonZeroUsize>,
    /// Started by the first frame that has work enough. `Some(None)` if there are no threads to be had.
    #[cfg(feature = "parallel")]
    pool: Option<Option<rayon::ThreadPool>>,
    /// What each thread but the calling one has made.
    shares: Vec<Jobs>,
}

impl Crew {
    pub(in crate::render) fn new(thread_count: Option<NonZeroUsize>) -> Self {
        Self { thread_count, ..Self::default() }
    }

    /// Replaces `jobs` with what `add` makes of each of `lights`, in their order.
    pub(super) fn share<T: Sync>(&mut self, lights: &[T], jobs: &mut Jobs, add: impl Fn(&mut Jobs, &T) + Sync) {
        let work = |jobs: &mut Jobs, lights: &[T]| {
            jobs.clear();
            lights.iter().for_each(|light| add(jobs, light));
        };
        match self.work_in_parallel(lights, jobs, &work) {
            Some(helpers) => self.shares[..helpers].iter().for_each(|share| jobs.append(share)),
            None => work(jobs, lights),
        }
    }

    /// Returns how many of the shares it filled, unless it left all the work undone.
    #[cfg(feature = "parallel")]
    fn work_in_parallel<T: Sync>(
        &mut self,
        lights: &[T],
        jobs: &mut Jobs,
        work: &(impl Fn(&mut Jobs, &[T]) + Sync),
    ) -> Option<usize> {
        use rayon::prelude::*;

        /// Waking a thread costs about as much as extruding this many quads and lights.
        const SIZE_PER_THREAD: usize = 250;
        const MOST_THREADS: usize = 8;

        // The last frame is the best guess at this one's work.
        let wanted = (jobs.geometry.quads.len() + jobs.list.len()) / SIZE_PER_THREAD;
        let wanted = self.thread_count.map_or(wanted, NonZeroUsize::get).min(lights.len());
        if wanted < 2 {
            return None;
        }
        let pool = self.pool.get_or_insert_with(|| {
            let helpers = match self.thread_count {
                Some(count) => count.get() - 1,
                None => std::thread::available_parallelism().ok()?.get().min(MOST_THREADS) - 1,
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(helpers).thread_name(|_| "umbra2d".into());
            (helpers > 0).then(|| pool.build().ok())?
        });
        let pool = pool.as_ref()?;
        let (own, rest) = lights.split_at(lights.len().div_ceil(wanted.min(pool.current_num_threads() + 1)));
        let helpers = rest.len().div_ceil(own.len());
        self.shares.resize_with(self.shares.len().max(helpers), Jobs::default);
        let shares = self.shares[..helpers].par_iter_mut().zip(rest.par_chunks(own.len()));
        // The calling thread is awake already, so it takes a share too.
        pool.in_place_scope(|scope| {
            scope.spawn(|_| shares.for_each(|(jobs, lights)| work(jobs, lights)));
            work(jobs, own);
        });
        Some(helpers)
    }

    #[cfg(not(feature = "parallel"))]
    fn work_in_parallel<T>(&mut self, _: &[T], _: &mut Jobs, _: &impl Fn(&mut Jobs, &[T])) -> Option<usize> {
        None
    }
}
