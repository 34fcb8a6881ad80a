//! `umbra2d render`.

use std::path::PathBuf;

use umbra2d::{Content, files};

use crate::flags::one_of;
use crate::frame::{Frame, FrameFlags, open_headless};
use crate::terminal;

/// Draws one frame to a PNG, with no window and no display
#[derive(clap::Args)]
pub(crate) struct Render {
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    #[command(flatten)]
    frame: FrameFlags,
    /// The time that motion and flicker are shown at
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true)]
    time: f64,
    /// What the PNG holds
    #[arg(long, default_value = "final", value_parser = one_of(&Content::ALL, Content::name))]
    view: Content,
}

impl Render {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let Frame { mut scene, mut bake, camera } = self.frame.load(Some(&self.output))?;
        scene.set_time(self.time)?;
        let image = open_headless()?.render(&scene, &mut bake, &camera, self.view)?;
        terminal::tell_notes(&bake.take_notes());
        Ok(files::write_png(&self.output, &image)?)
    }
}
