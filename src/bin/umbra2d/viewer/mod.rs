//! `umbra2d [FILE]`: a window on a scene, with an inspector.
//!
//! `window` holds all that lives on a graphics device, and `stage` the open scene. [`Viewer`] stands
//! between them: it turns keys, the mouse and the `inspector` into actions on the stage.

mod actions;
mod inspector;
mod keys;
mod mouse;
mod notices;
mod overlay;
mod questions;
mod stage;
mod state;
mod window;

use std::path::PathBuf;

use umbra2d::glam::UVec2;

use crate::flags::parse_size;
use stage::{Origin, Stage};
use state::Viewer;

#[derive(clap::Args)]
pub(crate) struct Open {
    /// A scene, or a Tiled or LDtk level, to open in the viewer [default: the demo]
    file: Option<PathBuf>,
    /// The window's width and height, before the display's scale factor
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
}

impl Open {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let stage = Stage::open(self.file.map_or(Origin::Showcase(0), Origin::File))?;
        window::run(Viewer::new(stage), self.size)
    }
}
