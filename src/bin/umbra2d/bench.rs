//! `umbra2d bench`.

use std::collections::BTreeMap;

use serde_json::json;
use umbra2d::Headless;
use web_time::Instant;

use crate::frame::{Frame, FrameFlags, open_headless};
use crate::terminal;

/// Untimed frames that lead up to frame 0, so that pipelines and buffers exist.
const WARM_UP: i32 = 3;

/// Times frames with no window, and prints the result as one line of JSON
#[derive(clap::Args)]
pub(crate) struct Bench {
    /// How many frames to time. Frame k shows the scene at k/60 seconds
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(i32).range(1..=1_000_000))]
    frames: i32,
    #[command(flatten)]
    frame: FrameFlags,
    /// Adds the GPU's time for each offscreen pass, which itself takes time
    #[arg(long)]
    passes: bool,
}

impl Bench {
    /// `started` is when the process did.
    pub(crate) fn run(self, started: Instant) -> anyhow::Result<()> {
        let mut frame = self.frame.load(None)?;
        let load_ms = milliseconds_since(started);
        let mut headless = open_headless()?;
        if self.passes && !headless.view().time_passes(true) {
            anyhow::bail!("--passes needs timestamp queries, which {} does not have", headless.adapter().name);
        }
        draw(&mut headless, &mut frame, -WARM_UP)?;
        let first_frame_ms = milliseconds_since(started);
        for number in 1 - WARM_UP..0 {
            draw(&mut headless, &mut frame, number)?;
        }

        let (mut cpu, mut whole, mut passes) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for number in 0..self.frames {
            let (cpu_ms, whole_ms) = draw(&mut headless, &mut frame, number)?;
            cpu.push(cpu_ms);
            whole.push(whole_ms);
            for pass in headless.view().pass_times() {
                passes.entry(pass.name).or_default().push(pass.ms.into());
            }
        }

        terminal::tell_notes(&frame.bake.take_notes());
        let stats = headless.view().stats();
        let mut report = json!({
            "adapter": headless.adapter().name,
            "backend": headless.adapter().backend.to_str(),
            "size": frame.camera.size.to_array(),
            "mode": frame.scene.settings().shadows.mode.name(),
            "frames": self.frames,
            "median_ms": percentile(&mut whole, 50),
            "p99_ms": percentile(&mut whole, 99),
            "cpu_ms": percentile(&mut cpu, 50),
            "load_ms": load_ms,
            "first_frame_ms": first_frame_ms,
            "peak_memory_bytes": peak_memory(),
            "bake_bytes": frame.bake.memory(),
            "lights": stats.lights,
            "wedges": stats.wedges,
            "triangles": stats.triangles,
            "draws": stats.draws,
            "shadow_layers": stats.shadow_layers,
            "shadow_bytes": stats.shadow_bytes,
            "uploaded_bytes": stats.uploaded_bytes,
        });
        if self.passes {
            report["passes_ms"] = passes.iter_mut().map(|(&name, times)| (name, percentile(times, 50))).collect();
        }
        terminal::print(format_args!("{report}\n"))
    }
}

/// Draws a frame, and returns the milliseconds until its submit and until its end.
fn draw(headless: &mut Headless, frame: &mut Frame, number: i32) -> anyhow::Result<(f64, f64)> {
    let start = Instant::now();
    frame.scene.set_time(f64::from(number) / 60.0)?;
    let commands = headless.record(&frame.scene, &mut frame.bake, &frame.camera)?;
    let cpu_ms = milliseconds_since(start);
    headless.finish(commands)?;
    Ok((cpu_ms, milliseconds_since(start)))
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_nanos() as f64 / 1e6
}

/// The smallest sample that `percent` of them do not exceed.
fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    *samples.select_nth_unstable_by((samples.len() * percent).div_ceil(100) - 1, f64::total_cmp).1
}

/// The most memory that the process has held, on systems that have `/proc`.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? * 1024)
}

#[cfg(test)]
mod tests {
    use super::percentile;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut samples: Vec<f64> = (1..=200).rev().map(f64::from).collect();
        assert_eq!([50, 99].map(|percent| percentile(&mut samples, percent)), [100.0, 198.0]);
        assert_eq!(percentile(&mut [7.0], 99), 7.0);
    }
}
