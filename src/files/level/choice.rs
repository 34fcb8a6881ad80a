//! Decides what is a wall: by the user's `solid` list, or else by the level's own marks.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::listed;
use super::marks::{Key, Marks, says_solid};

pub(super) struct Choice {
    wanted: Option<Vec<Wanted>>,
    offered: BTreeSet<String>,
}

struct Wanted {
    written: String,
    folded: String,
    matched: Cell<bool>,
}

impl Choice {
    pub(super) fn new(solid: Option<&[String]>) -> Self {
        let wanted = |name: &String| Wanted { written: name.clone(), folded: fold(name), matched: Cell::new(false) };
        Self { wanted: solid.map(|names| names.iter().map(wanted).collect()), offered: BTreeSet::new() }
    }

    pub(super) fn is_automatic(&self) -> bool {
        self.wanted.is_none()
    }

    /// Whether `solid` holds `name`.
    pub(super) fn picks(&self, name: &str) -> bool {
        let Some(wanted) = self.wanted.as_ref().filter(|_| !name.is_empty()) else { return false };
        let name = fold(name);
        wanted.iter().filter(|wanted| wanted.folded == name).map(|wanted| wanted.matched.set(true)).count() > 0
    }

    /// Whether something is a wall, given the verdict on the group, layer or tile that holds it.
    /// `None` is no opinion.
    pub(super) fn verdict(&self, marks: &Marks, outer: Option<bool>) -> Option<bool> {
        if !self.is_automatic() {
            return (self.picks(&marks.name) | self.picks(&marks.class)).then_some(true).or(outer);
        }
        let named = || says_solid(&marks.class).or_else(|| says_solid(&marks.name));
        marks.flag(Key::Solid).or(outer.filter(|&solid| !solid)).or_else(named).or(outer)
    }

    /// Lists `name` among those that `solid` could hold.
    pub(super) fn offer(&mut self, name: &str) {
        if !name.is_empty() {
            self.offered.insert(name.to_owned());
        }
    }

    pub(super) fn offered(&self) -> String {
        listed(self.offered.iter().map(|name| format!("{name:?}")))
    }

    /// Fails if a name in `solid` has matched nothing.
    pub(super) fn check(&self) -> Result<(), String> {
        match self.wanted.iter().flatten().find(|wanted| !wanted.matched.get()) {
            Some(Wanted { written, .. }) => Err(format!(
                "`solid` names {written:?}, which is not in this level. Its layers are: {}",
                self.offered()
            )),
            None => Ok(()),
        }
    }
}

fn fold(name: &str) -> String {
    name.split('=').map(str::trim).collect::<Vec<_>>().join("=").to_lowercase()
}
