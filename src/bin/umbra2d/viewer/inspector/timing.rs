//! Where a frame's time goes.

use umbra2d::{Stats, View};
use web_time::Instant;

use super::form::Form;

/// The share of each new frame in the figures, which keeps them steady enough to read.
const SMOOTHING: f32 = 0.1;

/// Milliseconds by name, in the order that they first came.
type Times = Vec<(&'static str, f32)>;

#[derive(Default)]
pub(crate) struct Timing {
    last_lap: Option<Instant>,
    this_frame: Times,
    cpu: Times,
    gpu: Times,
    /// Of the last frame that drew its light anew.
    stats: Stats,
}

impl Timing {
    pub(crate) fn begin_frame(&mut self) {
        smooth(&mut self.cpu, std::mem::take(&mut self.this_frame));
        self.last_lap = Some(Instant::now());
    }

    /// Counts the time since the last lap as spent on `name`.
    pub(crate) fn lap(&mut self, name: &'static str) {
        let spent = self.last_lap.replace(Instant::now()).map(|last| last.elapsed());
        add(&mut self.this_frame, name, spent.unwrap_or_default().as_secs_f32() * 1e3);
    }

    pub(crate) fn read(&mut self, views: &[View]) {
        let mut passes = Times::new();
        views.iter().flat_map(View::pass_times).for_each(|pass| add(&mut passes, pass.name, pass.ms));
        smooth(&mut self.gpu, passes);
        self.stats = views.first().map(View::stats).filter(|stats| stats.draws > 0).unwrap_or(self.stats);
    }

    pub(super) fn show(&self, form: &mut Form<'_>, bake_bytes: usize) {
        for (title, times) in [("CPU", &self.cpu), ("GPU", &self.gpu)] {
            form.section(title, true, |form| {
                let total: f32 = times.iter().map(|(_, ms)| ms).sum();
                for &(name, ms) in times {
                    let bar = egui::ProgressBar::new(ms / total.max(1e-6)).text(format!("{ms:.2} ms"));
                    form.row(name, |ui| ui.add(bar.corner_radius(2).desired_height(16.0)));
                }
                if times.is_empty() {
                    form.ui.weak(
                        "No pass has been timed. That takes a change in the picture, and an adapter with timestamps.",
                    );
                }
            });
        }
        form.section("Work", true, |form| {
            let Stats { lights, wedges, triangles, draws, shadow_layers, shadow_bytes, .. } = self.stats;
            let counts = [
                ("live lights", lights),
                ("shadow wedges", wedges),
                ("triangles", triangles),
                ("draw calls", draws),
                ("shadow layers", shadow_layers),
            ];
            for (name, count) in counts {
                form.row(name, |ui| ui.label(count.to_string()));
            }
            for (name, bytes) in [("shadow target", shadow_bytes as f32), ("baked pages", bake_bytes as f32)] {
                form.row(name, |ui| ui.label(format!("{:.1} MB", bytes / 1e6)));
            }
        });
    }
}

fn add(times: &mut Times, name: &'static str, ms: f32) {
    match times.iter_mut().find(|(known, _)| *known == name) {
        Some((_, sum)) => *sum += ms,
        None => times.push((name, ms)),
    }
}

fn smooth(shown: &mut Times, mut new: Times) {
    for (name, ms) in &mut new {
        let old = shown.iter().find(|(known, _)| known == name).map_or(*ms, |&(_, old)| old);
        *ms = old + (*ms - old) * SMOOTHING;
    }
    *shown = new;
}
