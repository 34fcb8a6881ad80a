//! Notices when the files of a scene change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use web_time::Instant;

/// How often the files are looked at.
pub(crate) const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// A file's time and length, or `None` while it is missing.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub(crate) struct Watch {
    stamps: HashMap<PathBuf, Stamp>,
    last_look: Option<Instant>,
    is_changing: bool,
}

impl Watch {
    /// Watches `path` from now on. A change since it was first added still counts.
    pub(super) fn add(&mut self, path: &Path) {
        if !self.stamps.contains_key(path) {
            self.accept(path);
        }
    }

    /// Takes the file as it is now to be unchanged.
    pub(crate) fn accept(&mut self, path: &Path) {
        self.stamps.insert(path.to_owned(), stamp(path));
    }

    /// Whether a file has changed and then stayed as it is for an interval, so that its writer is probably done.
    pub(crate) fn has_changed(&mut self) -> bool {
        if self.last_look.is_some_and(|last| last.elapsed() < WATCH_INTERVAL / 2) {
            return false;
        }
        self.last_look = Some(Instant::now());
        let was_changing = std::mem::take(&mut self.is_changing);
        for (path, known) in &mut self.stamps {
            let now = stamp(path);
            self.is_changing |= std::mem::replace(known, now) != now;
        }
        was_changing && !self.is_changing
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
