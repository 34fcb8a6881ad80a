//! What `render` and `bench` share: the flags that choose a frame, and the device that draws it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use umbra2d::glam::UVec2;
use umbra2d::{Bake, Camera, Headless, Scene, ShadowMode, files};

use crate::flags::{one_of, parse_size};
use crate::softness::harden_all;
use crate::{demo, terminal};

#[derive(clap::Args)]
pub(crate) struct FrameFlags {
    /// A scene, or a Tiled or LDtk level [default: the demo]
    file: Option<PathBuf>,
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    /// Overrides the scene's shadows.mode
    #[arg(long, value_parser = one_of(&ShadowMode::ALL, ShadowMode::name))]
    mode: Option<ShadowMode>,
    /// Gives every point light and sun hard shadows
    #[arg(long)]
    hard: bool,
    /// Draws no live shadows
    #[arg(long)]
    no_shadows: bool,
    /// One of the scene's variants [default: its first]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
}

/// A scene as the flags ask for it, ready to draw.
pub(crate) struct Frame {
    pub scene: Scene,
    pub bake: Bake,
    pub camera: Camera,
}

impl FrameFlags {
    /// Refuses an `output` path that is one of the scene's inputs.
    pub(crate) fn load(&self, output: Option<&Path>) -> anyhow::Result<Frame> {
        let loaded = self.file.as_deref().map_or_else(|| demo::load(&demo::SHOWCASES[0]), files::load)?;
        terminal::tell_notes(&loaded.notes);
        if let Some(output) = output.filter(|_| self.file.is_some()) {
            loaded.check_output_path(output)?;
        }
        let camera = loaded.camera(self.size);
        let mut scene = loaded.scene;
        scene.edit_settings(|settings| {
            settings.shadows.mode = self.mode.unwrap_or(settings.shadows.mode);
            settings.shadows.enabled &= !self.no_shadows;
        })?;
        if self.hard {
            harden_all(&mut scene)?;
        }
        if let Some(name) = &self.variant {
            scene.set_variant(name)?;
        }
        Ok(Frame { scene, bake: self.file.as_deref().map(files::open_bake).unwrap_or_default(), camera })
    }
}

/// Opens a device whose faults, such as running out of memory, end the command with a message.
pub(crate) fn open_headless() -> anyhow::Result<Headless> {
    let headless = Headless::new()?;
    headless.device().0.on_uncaptured_error(Arc::new(|error| {
        terminal::tell(format_args!("error: the graphics device failed: {error}"));
        std::process::exit(1);
    }));
    Ok(headless)
}
