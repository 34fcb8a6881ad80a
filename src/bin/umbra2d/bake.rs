//! `umbra2d bake`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use umbra2d::files::{self, BakeEvent, BakeReport};

use crate::terminal;

/// Bakes the whole world into FILE_STEM.bake/, beside the file. Needs no GPU
#[derive(clap::Args)]
pub(crate) struct Bake {
    /// A scene, or a Tiled or LDtk level
    file: PathBuf,
}

impl Bake {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let loaded = files::load(&self.file)?;
        terminal::tell_notes(&loaded.notes);
        loaded.check_bake_output()?;
        // A terminal's line is written over; a log gets one for each tenth.
        let (steps, end) = if std::io::stderr().is_terminal() { (100, '\r') } else { (10, '\n') };
        let mut shown = None;
        let report = files::write_bake_with_events(&self.file, &loaded.scene, |event| {
            let BakeEvent::Progress { done, total } = event else { return terminal::tell(describe_wait(&self.file)) };
            let step = Some(done * steps / total.max(1));
            if std::mem::replace(&mut shown, step) != step {
                let _ = write!(std::io::stderr(), "baking: {done} of {total} pages{end}");
            }
        });
        if end == '\r' && shown.is_some() {
            terminal::tell("");
        }
        terminal::print(format_args!("{}\n", describe(&report?)))
    }
}

pub(crate) fn describe_wait(scene_file: &Path) -> String {
    format!("Waiting for another bake of {} to finish", files::bake_folder(scene_file).display())
}

pub(crate) fn describe(report: &BakeReport) -> String {
    let BakeReport { folder, pages, baked, channels, bytes, .. } = report;
    let (folder, megabytes) = (folder.display(), *bytes as f64 / 1e6);
    format!("Baked {folder}: {pages} pages ({baked} new), {channels} mask channels, {megabytes:.2} MB")
}
