//! What a loaded scene holds, and what looks wrong in it.

mod summary;
mod warnings;

use std::fmt;

use super::Loaded;

/// The result of [`check`]. It displays as one line for each entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// What the scene holds, such as `lights: 3 (2 realtime, 1 mixed)`, and a level's notes.
    pub summary: Vec<String>,
    /// What is valid but probably not meant. Each names the first few items that it is about.
    pub warnings: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary.iter().try_for_each(|line| writeln!(formatter, "{line}"))?;
        self.warnings.iter().try_for_each(|line| writeln!(formatter, "warning: {line}"))
    }
}

/// Looks over a scene as it was loaded. It needs no GPU.
pub fn check(loaded: &Loaded) -> Report {
    Report { summary: summary::of(loaded), warnings: warnings::of(loaded) }
}
