//! The scenes that are embedded in the binary, and the game that plays in them.

mod collision;
mod door;
mod fireflies;
mod game;
mod hero;
#[cfg(test)]
mod tests;

use std::path::Path;

use umbra2d::ShadowMode;
use umbra2d::files::{self, FileError, Loaded, Source};

pub(crate) use collision::nearest_on_segment;
pub(crate) use game::{Game, Input};

macro_rules! assets {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = assets![
    "demo.toml",
    "modes.toml",
    "fireflies.toml",
    "pixel.toml",
    "dapple.png",
    "fire.png",
    "fire-emissive.png",
    "ground.jpg",
    "ground-normal.jpg",
    "ground-specular.jpg",
    "paving.jpg",
    "paving-normal.jpg",
    "pixel.png",
    "pixel-emissive.png",
    "props.png",
    "props-emissive.png",
    "props-normal.png",
    "props-specular.png",
    "window.png",
];

/// An embedded scene.
pub(crate) struct Showcase {
    pub title: &'static str,
    pub file: &'static str,
    /// The shadow modes to show side by side, if any.
    panes: &'static [ShadowMode],
    /// How many lights to add to the file's.
    fireflies: u32,
}

impl Showcase {
    const fn new(title: &'static str, file: &'static str) -> Self {
        Self { title, file, panes: &[], fireflies: 0 }
    }
}

/// The first is the demo.
pub(crate) const SHOWCASES: &[Showcase] = &[
    Showcase::new("The abbey", "demo.toml"),
    Showcase { panes: &ShadowMode::ALL, ..Showcase::new("Shadow modes", "modes.toml") },
    Showcase { fireflies: 1000, ..Showcase::new("A thousand lights", "fireflies.toml") },
    Showcase::new("Pixel art", "pixel.toml"),
];

pub(crate) fn load(showcase: &Showcase) -> Result<Loaded, FileError> {
    let path = Path::new(showcase.file);
    let mut loaded = files::load_from(Source::Memory(FILES), path)?;
    fireflies::release(&mut loaded, showcase.fireflies).expect("a firefly's values are in range");
    Ok(loaded)
}
