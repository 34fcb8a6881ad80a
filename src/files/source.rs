//! Where files come from, and the bounded reads that every format shares.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};

use super::FileError;
use crate::scene::limits;

/// Where a scene and the files that it refers to are read from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// The file system.
    Disk,
    /// Paths with their contents, such as files embedded in a program.
    Memory(&'a [(&'a str, &'a [u8])]),
}

/// An open file, on disk or in memory.
pub(super) trait Stream: BufRead + Seek {}

impl<T: BufRead + Seek> Stream for T {}

impl<'a> Source<'a> {
    pub(super) fn open(self, path: &Path) -> Result<Box<dyn Stream + 'a>, FileError> {
        let opened = match self {
            Self::Disk => open_on_disk(path),
            Self::Memory(files) => match files.iter().find(|(name, _)| tidy(Path::new(name)) == tidy(path)) {
                Some(&(_, bytes)) => Ok(Box::new(Cursor::new(bytes)) as _),
                None => Err(io::ErrorKind::NotFound.into()),
            },
        };
        opened.map_err(|cause| FileError::new(path, cause))
    }

    pub(super) fn bytes(self, path: &Path) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::new();
        self.open(path)?.read_to_end(&mut bytes).map_err(|cause| FileError::new(path, cause))?;
        Ok(bytes)
    }

    /// The file as UTF-8, without a byte-order mark.
    pub(super) fn text(self, path: &Path) -> Result<String, FileError> {
        let text = String::from_utf8(self.bytes(path)?).map_err(|_| FileError::new(path, "is not UTF-8 text"))?;
        Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
    }
}

fn open_on_disk(path: &Path) -> io::Result<Box<dyn Stream>> {
    // Opening a pipe or a device could wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("is not a plain file"));
    }
    if metadata.len() > limits::FILE_BYTES {
        return Err(io::Error::other(format!("is larger than {} MiB", limits::FILE_BYTES >> 20)));
    }
    Ok(Box::new(BufReader::new(File::open(path)?.take(limits::FILE_BYTES))))
}

/// The path that `reference`, written in `file`, stands for. Editors on Windows write backslashes.
pub(crate) fn beside(file: &Path, reference: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(reference.replace('\\', "/"))
}

fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components().filter(|&part| part != Component::CurDir) {
        if part != Component::ParentDir || !tidy.pop() {
            tidy.push(part);
        }
    }
    tidy
}
