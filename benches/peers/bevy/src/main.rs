//! Times a benchmark scene in one of Bevy's 2D lighting plugins and prints one line of JSON.

mod peer;
mod renderer;
mod scene;

use bevy::prelude::*;
use peer::Peer;
use renderer::Renderer;
use scene::Scene;
use serde_json::json;
use std::{error::Error, fs, process, time::Instant};

const USAGE: &str = "usage: bevy-peers <firefly|lit|lit-half> SCENE.toml FRAMES SECONDS [OUT.png]";
/// The frame that is saved as a picture.
const PICTURE_FRAME: u32 = 60;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [peer, scene, frames, seconds, png @ ..] = arguments.as_slice() else { return Err(USAGE.into()) };
    let (peer, frames, seconds): (_, u32, f64) = (Peer::parse(peer).ok_or(USAGE)?, frames.parse()?, seconds.parse()?);
    let scene: Scene = toml::from_str(&fs::read_to_string(scene)?)?;
    let mut renderer = Renderer::new(&scene, peer);

    let mut warm_frames = (0..100).filter(|_| {
        renderer.draw(0);
        !renderer.compiling() && is_lit(&renderer.picture())
    });
    warm_frames.nth(1).ok_or("the picture never became lit")?;

    let (start, cpu_start) = (Instant::now(), engine_cpu_ms());
    let frame_ms: Vec<f64> = (1..=frames)
        .take_while(|&frame| frame <= 3 || start.elapsed().as_secs_f64() < seconds)
        .map(|frame| renderer.draw(frame))
        .collect();
    let cpu_ms = cpu_start.zip(engine_cpu_ms()).map(|(before, after)| (after - before) / frame_ms.len() as f64);
    let (version, adapter) = (peer.version(), renderer.adapter());
    println!("{}", json!({ "version": version, "adapter": adapter, "frame_ms": frame_ms, "cpu_ms": cpu_ms }));

    if let [path] = png {
        // bevy_firefly culls with the bounds of the frame before.
        renderer.draw(PICTURE_FRAME - 1);
        renderer.draw(PICTURE_FRAME);
        renderer.picture().try_into_dynamic()?.to_rgb8().save(path)?;
    }
    Ok(())
}

/// A floor without lights is one flat colour.
fn is_lit(picture: &Image) -> bool {
    let data = picture.data.as_deref().unwrap_or_default();
    data.chunks(4).any(|pixel| pixel[..3] != data[..3])
}

/// Processor time of the main thread and Bevy's task pool so far, without the driver's threads.
/// A clock cannot separate the two, because lavapipe blocks in the frame's second submission.
fn engine_cpu_ms() -> Option<f64> {
    let mut nanoseconds = 0.0;
    for task in fs::read_dir("/proc/self/task").ok()?.flatten() {
        let read = |name: &str| fs::read_to_string(task.path().join(name)).ok();
        if task.file_name() == *process::id().to_string() || read("comm")?.starts_with("Compute") {
            nanoseconds += read("schedstat")?.split(' ').next()?.parse::<f64>().ok()?;
        }
    }
    Some(nanoseconds / 1e6)
}
