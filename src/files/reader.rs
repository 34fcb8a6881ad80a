//! Reads the texts and pictures of one scene.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::decode::{decode_within, read_decoded_size, too_many_pixels};
use super::{FileError, Source};
use crate::scene::{Image, limits};
use crate::threads;

/// Decodes each picture once, holds them all to one limit, and remembers which files were read.
pub(crate) struct Reader<'a> {
    source: Source<'a>,
    images: FxHashMap<PathBuf, Image>,
    /// The bytes that further pictures may take.
    room: u64,
    pub visited: Vec<PathBuf>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(source: Source<'a>) -> Self {
        Self { source, images: FxHashMap::default(), room: limits::IMAGE_BYTES, visited: Vec::new() }
    }

    pub(crate) fn text(&mut self, path: &Path) -> Result<String, FileError> {
        self.visited.push(path.to_owned());
        self.source.text(path)
    }

    pub(crate) fn image(&mut self, path: &Path) -> Result<Image, FileError> {
        if let Some(image) = self.images.get(path) {
            return Ok(image.clone());
        }
        let image = decode_within(path, self.source.open(path)?, self.room)?;
        self.keep(path.to_owned(), image.clone());
        Ok(image)
    }

    /// Decodes pictures on all cores, unless their headers say that together they are past the
    /// limit. Any other fault is left for [`image`](Self::image) to find.
    pub(crate) fn decode_ahead(&mut self, paths: impl Iterator<Item = PathBuf>) -> Result<(), FileError> {
        let (source, mut room, mut weighed) = (self.source, self.room, Vec::new());
        for path in paths.filter(|path| !self.images.contains_key(path)).collect::<BTreeSet<_>>() {
            let Ok(bytes) = source.open(&path).and_then(|file| read_decoded_size(&path, file)) else { continue };
            room = room.checked_sub(bytes).ok_or_else(|| too_many_pixels(&path))?;
            weighed.push((path, bytes));
        }
        let images = threads::map(&weighed, |(path, bytes)| decode_within(path, source.open(path)?, *bytes));
        for ((path, _), image) in weighed.into_iter().zip(images) {
            if let Ok(image) = image {
                self.keep(path, image);
            }
        }
        Ok(())
    }

    fn keep(&mut self, path: PathBuf, image: Image) {
        self.room -= image.pixels().len() as u64;
        self.visited.push(path.clone());
        self.images.insert(path, image);
    }
}
