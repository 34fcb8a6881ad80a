//! Writes a whole bake.
//!
//! Pages are named after their pixels, so new ones never disturb the old bake. Renaming the
//! manifest into place switches to the new bake in one step, and only then are old pages deleted.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::lock::{lock_directory, remove_files};
use super::manifest::{FORMAT, Hash, LightEntry, Manifest, PageEntry, Picture};
use super::pictures::Stack;
use super::read::Folder;
use super::{MANIFEST, bake_folder, is_page_name};
use crate::bake::{Bake, Layout, PAGE_SIDE, Page};
use crate::files::output::{draft, unwritable};
use crate::files::{FileError, Source};
use crate::geometry::cells;
use crate::scene::{self, Scene, limits};
use crate::threads;
use crate::trace::Digest;

/// Pages along the side of a square that is baked and written at a time.
const CHUNK: i32 = 8;

/// What [`write_bake`] stored.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeReport {
    /// Where it is.
    pub folder: PathBuf,
    /// How many pages cover the world.
    pub pages: usize,
    /// How many of them were baked. The earlier bake had the others.
    pub baked: usize,
    /// How many mask channels the mixed lights need.
    pub channels: usize,
    /// The size of its files.
    pub bytes: u64,
}

/// What [`write_bake_with_events`] reports while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BakeEvent {
    /// Another process or thread is writing the same directory, and this call blocks until it ends.
    WaitingForLock,
    /// Pages have been written.
    Progress {
        /// The number of pages written so far.
        done: usize,
        /// The number of pages in the bake.
        total: usize,
    },
}

/// Bakes all of `scene` into the [folder](bake_folder) beside `scene_file`, keeping those pages
/// of an earlier bake that are still right. `progress` gets the pages done and their total.
///
/// If this fails or the process is killed, the earlier bake stays whole. If another call is writing
/// the same directory, this one blocks until that has ended.
///
/// # Errors
/// If the world needs more than [`limits::BAKE_PAGES`] pages, the folder holds a manifest that is
/// another program's, or a file cannot be written.
pub fn write_bake(
    scene_file: &Path,
    scene: &Scene,
    mut progress: impl FnMut(usize, usize),
) -> Result<BakeReport, FileError> {
    write_bake_with_events(scene_file, scene, |event| {
        if let BakeEvent::Progress { done, total } = event {
            progress(done, total);
        }
    })
}

/// As [`write_bake`], but also reports when it has to wait for another writer.
///
/// # Errors
/// As for [`write_bake`].
pub fn write_bake_with_events(
    scene_file: &Path,
    scene: &Scene,
    mut on_event: impl FnMut(BakeEvent),
) -> Result<BakeReport, FileError> {
    let folder = bake_folder(scene_file);
    let (first, last) = Layout::of(scene).pages_of(scene);
    let pages = (last - first + 1).as_i64vec2().element_product() as u64;
    if pages > limits::BAKE_PAGES {
        let cause = format!(
            "needs {pages} pages of {PAGE_SIDE}x{PAGE_SIDE} texels, but a stored bake may have {}; lower `bake.resolution` or `world.size`",
            limits::BAKE_PAGES
        );
        return Err(FileError::new(scene_file, cause));
    }
    refuse_foreign(&folder.join(MANIFEST))?;
    let _lock = lock_directory(&folder, || on_event(BakeEvent::WaitingForLock))?;
    let writer = Writer { folder, files: Mutex::default() };
    let result = writer.write(scene, (first, last), |done, total| on_event(BakeEvent::Progress { done, total }));
    writer.tidy(result.is_ok());
    result
}

struct Writer {
    folder: PathBuf,
    /// The new bake's pages, each with whether this run added it to the folder.
    files: Mutex<FxHashMap<String, bool>>,
}

impl Writer {
    fn write(
        &self,
        scene: &Scene,
        range: (IVec2, IVec2),
        progress: impl FnMut(usize, usize),
    ) -> Result<BakeReport, FileError> {
        let mut bake = Bake::with_store(Arc::new(Folder::open(self.folder.clone())));
        let (pages, lights) = self.write_pages(&mut bake, scene, range, progress)?;
        let channels = lights.iter().map(|light| usize::from(light.channel) + 1).max().unwrap_or(0);
        let manifest = Manifest::new(scene, range, &pages, lights);
        let path = self.folder.join(MANIFEST);
        let text = serde_json::to_vec(&manifest).map_err(|cause| FileError::new(&path, cause))?;
        if text.len() as u64 > limits::FILE_BYTES {
            return Err(FileError::new(&path, format!("would be larger than {} MiB", limits::FILE_BYTES >> 20)));
        }
        self.put(&path, &text)?;
        let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let sizes = files.keys().filter_map(|name| Some(fs::metadata(self.folder.join(name)).ok()?.len()));
        let (bytes, baked) = (text.len() as u64 + sizes.sum::<u64>(), bake.pages_baked());
        Ok(BakeReport { folder: self.folder.clone(), pages: pages.len(), baked, channels, bytes })
    }

    /// Bakes and stores the pages. Returns their entries, in rows, and those of their mixed lights.
    fn write_pages(
        &self,
        bake: &mut Bake,
        scene: &Scene,
        (first, last): (IVec2, IVec2),
        mut progress: impl FnMut(usize, usize),
    ) -> Result<(Vec<PageEntry>, Vec<LightEntry>), FileError> {
        let total = (last - first + 1).element_product() as usize;
        let (mut pages, mut lights) = (Vec::new(), BTreeMap::new());
        let numbers: FxHashMap<_, _> = scene.lights().map(|(id, _)| id).zip(0..).collect();
        progress(0, total);
        for chunk in cells(IVec2::ZERO, (last - first).div_euclid(IVec2::splat(CHUNK))) {
            let corner = first + chunk * CHUNK;
            let baked = bake.make_pages(scene, cells(corner, (corner + CHUNK - 1).min(last)));
            for entry in threads::map(&baked, |((_, at), page)| self.store(*at, page)) {
                pages.push(entry?);
            }
            for (id, mixed) in baked.iter().flat_map(|(_, page)| page.lights.iter()) {
                lights.entry((numbers[&id.light], id.part)).or_insert_with(|| {
                    let position = match scene.lamps[id.light].emitters[usize::from(id.part)].source {
                        scene::Source::Point { position, .. } => Some(position),
                        scene::Source::Sun { .. } => None,
                    };
                    LightEntry {
                        light: numbers[&id.light],
                        part: id.part,
                        position,
                        channel: mixed.channel,
                        fan: mixed.fan.to_vec(),
                    }
                });
            }
            progress(pages.len(), total);
        }
        pages.sort_by_key(|page| (page.at.y, page.at.x));
        Ok((pages, lights.into_values().collect()))
    }

    fn store(&self, at: IVec2, page: &Page) -> Result<PageEntry, FileError> {
        let masks = self.picture(page.masks.key, Stack::of_masks(&page.masks.content))?;
        Ok(PageEntry { at, masks, light: self.picture(page.baked.key, Stack::of_lightmaps(&page.baked.content))? })
    }

    fn picture(&self, inputs: Digest, stack: Stack) -> Result<Picture, FileError> {
        let file = (!stack.planes.is_empty()).then(|| stack.file_name());
        if let Some(name) = &file {
            let path = self.folder.join(name);
            let is_new = fs::symlink_metadata(&path).is_err();
            let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
            // Pages with equal pixels share a file.
            if !files.contains_key(name) {
                files.insert(name.clone(), is_new);
                drop(files);
                self.put(&path, &stack.encode().map_err(|cause| FileError::new(&path, cause))?)?;
            }
        }
        Ok(Picture { inputs: Hash(inputs), file, planes: stack.planes })
    }

    /// Makes the file at `path` hold `bytes`. A link there is replaced, not followed.
    fn put(&self, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
        if Source::Disk.bytes(path).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        let replace = || Ok(draft(path, bytes, None)?.persist(path).map(drop)?);
        replace().map_err(|cause| unwritable(path, &cause))
    }

    /// Deletes our files that the manifest now in place does not name.
    fn tidy(&self, has_switched: bool) {
        let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        remove_files(&self.folder, |name| {
            if has_switched { is_page_name(name) && !files.contains_key(name) } else { files.get(name) == Some(&true) }
        });
    }
}

/// A damaged manifest of ours may be replaced, but not a whole one that is something else.
fn refuse_foreign(manifest: &Path) -> Result<(), FileError> {
    let text = Source::Disk.text(manifest).unwrap_or_default();
    if !text.contains(FORMAT) && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok() {
        return Err(FileError::new(manifest, "belongs to another program; move it away to bake here"));
    }
    Ok(())
}
