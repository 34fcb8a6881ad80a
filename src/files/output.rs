//! Writes that leave either the old file or the new one, never a part.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use super::FileError;
use crate::scene::Image;

/// Starts the name of a file that is still being written.
pub(super) const DRAFT: &str = ".umbra2d-draft-";

/// Replaces the file at `path`, or creates it. If this fails or the process is killed, the earlier
/// file stays whole. A symbolic link is followed, and the file keeps its permissions. A pipe or a
/// device is written to, not replaced.
///
/// # Errors
/// If the file is read-only, its folder cannot be written to, or the disk is full.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, bytes).map_err(|cause| unwritable(path, &cause))
}

/// Writes `image` as a PNG, [atomically](write_atomically).
///
/// # Errors
/// If `path`, or the file that it links to, has an extension other than `png`, or if the file
/// cannot be written.
pub fn write_png(path: &Path, image: &Image) -> Result<(), FileError> {
    check_png_extension(path)?;
    let mut bytes = Vec::new();
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive)
        .write_image(image.pixels(), image.size().x, image.size().y, ExtendedColorType::Rgba8)
        .map_err(|cause| FileError::new(path, cause))?;
    write_atomically(path, &bytes)
}

/// A path with no extension, such as `/dev/stdout`, claims no format and is accepted.
fn check_png_extension(path: &Path) -> Result<(), FileError> {
    for file in [path, &link_target(path)] {
        if let Some(extension) = file.extension().filter(|extension| !extension.eq_ignore_ascii_case("png")) {
            let cause = format!("is not written: the format is PNG, but the extension is `.{}`", extension.display());
            return Err(FileError::new(file, cause));
        }
    }
    Ok(())
}

/// Whether both paths resolve to one existing file or directory.
pub(super) fn is_same_file(first: &Path, second: &Path) -> bool {
    fs::canonicalize(first).is_ok_and(|first| fs::canonicalize(second).is_ok_and(|second| first == second))
}

/// Writes a file beside `neighbour`, with the same stem and a number if that name is taken.
pub(super) fn write_new(neighbour: &Path, extension: &str, bytes: &[u8]) -> Result<PathBuf, FileError> {
    let mut path = neighbour.with_extension(extension);
    let mut draft = draft(&path, bytes, None).map_err(|cause| unwritable(&path, &cause))?;
    for number in 2.. {
        match draft.persist_noclobber(&path) {
            Ok(_) => break,
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
            Err(failed) => return Err(unwritable(&path, &failed.error)),
        }
        let mut name = neighbour.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}.{extension}"));
        path.set_file_name(name);
    }
    Ok(path)
}

pub(super) fn unwritable(path: &Path, cause: &io::Error) -> FileError {
    // The error's own text would name the temporary file.
    FileError::new(path, format!("cannot be written: {}", cause.kind()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fs::write(path, bytes),
        Ok(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        Ok(old) => Some(old.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = link_target(path);
    draft(&target, bytes, permissions)?.persist(target)?;
    Ok(())
}

/// Follows links, also to a file that does not exist yet.
fn link_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(64).last().unwrap_or_default()
}

/// A temporary file beside `target` that holds `bytes` on disk.
pub(super) fn draft(
    target: &Path,
    bytes: &[u8],
    permissions: Option<fs::Permissions>,
) -> io::Result<tempfile::NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new(""));
    // Created as any new file is, where a temporary one would be private to its owner.
    let mut draft = tempfile::Builder::new().prefix(DRAFT).make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
