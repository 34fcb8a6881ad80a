//! Loads stored pages as a bake asks for them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::manifest::{self, FORMAT, Header, Pages, Picture, VERSION};
use super::pictures::{Kind, Stack};
use super::{MANIFEST, bake_folder};
use crate::bake::{Bake, Lightmaps, Masks, PageStore};
use crate::files::{FileError, Source};
use crate::scene::limits::VARIANTS;
use crate::trace::Digest;

/// Problems past this many say nothing new.
const MOST_NOTES: usize = 16;

/// A bake that takes its pages from the [folder](bake_folder) beside `scene_file` as it needs them.
///
/// Pages that are missing, out of date or damaged are baked in memory, so the picture is the same
/// whatever the folder holds. [`Bake::take_notes`] names damaged files.
pub fn open_bake(scene_file: &Path) -> Bake {
    Bake::with_store(Arc::new(Folder::open(bake_folder(scene_file))))
}

pub(super) struct Folder {
    path: PathBuf,
    /// By the hash of their inputs.
    masks: FxHashMap<Digest, Picture>,
    lights: FxHashMap<Digest, Picture>,
    notes: Mutex<Vec<String>>,
}

impl Folder {
    pub(super) fn open(path: PathBuf) -> Self {
        let manifest = path.join(MANIFEST);
        let mut folder =
            Self { path, masks: FxHashMap::default(), lights: FxHashMap::default(), notes: Mutex::default() };
        match manifest.exists().then(|| read_manifest(&manifest)) {
            None => {}
            Some(Err(error)) => folder.note(&error),
            Some(Ok(Pages { pages, .. })) => {
                for page in pages {
                    folder.masks.insert(page.masks.inputs.0, page.masks);
                    folder.lights.insert(page.light.inputs.0, page.light);
                }
            }
        }
        folder
    }

    fn load(&self, kind: Kind, picture: &Picture) -> Option<Stack> {
        let Some(name) = &picture.file else { return Some(Stack::empty(kind)) };
        let path = self.path.join(name);
        let decode = |png: Vec<u8>| {
            Stack::decode(kind, &picture.planes, name, &png).map_err(|cause| FileError::new(&path, cause))
        };
        Source::Disk.bytes(&path).and_then(decode).inspect_err(|error| self.note(error)).ok()
    }

    fn note(&self, error: &FileError) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if notes.len() < MOST_NOTES {
            notes.push(format!("{error}; baking in memory instead"));
        }
    }
}

impl PageStore for Folder {
    fn masks(&self, key: Digest, layers: usize) -> Option<Masks> {
        let picture = self.masks.get(&key).filter(|picture| picture.planes.len() == layers)?;
        self.load(Kind::Masks, picture).map(Stack::into_masks)
    }

    fn lightmaps(&self, key: Digest) -> Option<Lightmaps> {
        self.load(Kind::Light, self.lights.get(&key)?).map(Stack::into_lightmaps)
    }

    fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn read_manifest(path: &Path) -> Result<Pages, FileError> {
    let text = Source::Disk.text(path)?;
    let located = |error| FileError::json(path, &error);
    let refuse = |cause: String| Err(FileError::new(path, cause));
    let header: Header = serde_json::from_str(&text).map_err(located)?;
    if (header.format.as_str(), header.version) != (FORMAT, VERSION) {
        return refuse(format!(
            "is version {} of {:?}, but version {VERSION} of {FORMAT:?} is needed",
            header.version, header.format
        ));
    }
    let pages: Pages = serde_json::from_str(&text).map_err(located)?;
    for page in &pages.pages {
        for (kind, picture) in [(Kind::Masks, &page.masks), (Kind::Light, &page.light)] {
            if let Some(name) = picture.file.as_ref().filter(|name| !kind.names(name)) {
                return refuse(format!("page {}: {name:?} is not the name of a page", page.at));
            }
            if picture.file.is_none() != picture.planes.is_empty()
                || (kind == Kind::Light && picture.planes.len() > 2 * VARIANTS)
            {
                return refuse(format!("page {}: `planes` does not fit its file", page.at));
            }
        }
    }
    if manifest::digest(&pages.pages) != pages.checksum.0 {
        return refuse("`pages` does not match `checksum`".into());
    }
    Ok(pages)
}
