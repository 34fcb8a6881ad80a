//! `umbra2d check`.

use std::path::PathBuf;

use umbra2d::files;

use crate::terminal;

/// Validates a scene, and prints what it holds and what looks wrong in it. Needs no GPU
#[derive(clap::Args)]
pub(crate) struct Check {
    /// A scene, or a Tiled or LDtk level
    file: PathBuf,
}

impl Check {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        terminal::print(files::check(&files::load(&self.file)?))
    }
}
