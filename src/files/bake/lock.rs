//! Mutual exclusion between the writers of one bake directory.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::files::FileError;
use crate::files::output::{DRAFT, unwritable};

/// Never deleted: a waiting process would then lock the old inode, and a later one a new inode.
const LOCK_FILE: &str = "lock";

/// Creates `directory` if needed and locks it until the returned file is closed or the process ends.
/// If another writer holds the lock, `on_wait` is called before this blocks.
pub(super) fn lock_directory(directory: &Path, on_wait: impl FnOnce()) -> Result<File, FileError> {
    if let Err(cause) = fs::create_dir(directory)
        && !directory.is_dir()
    {
        return Err(unwritable(directory, &cause));
    }
    let path = directory.join(LOCK_FILE);
    let file = File::options().write(true).create(true).truncate(false).open(&path);
    let file = file.map_err(|cause| unwritable(&path, &cause))?;
    let lock_result = match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock()
        }
        other => other.map_err(Into::into),
    };
    lock_result.map_err(|cause| FileError::new(&path, format!("cannot be locked: {cause}")))?;
    // No other writer is running, so every draft belongs to a process that was killed.
    remove_files(directory, |name| name.starts_with(DRAFT));
    Ok(file)
}

/// Deletes the files in `directory` whose names match `predicate`. The caller holds the lock.
pub(super) fn remove_files(directory: &Path, predicate: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(&predicate) {
            // A file that stays is harmless, and the next bake tries again.
            fs::remove_file(entry.path()).ok();
        }
    }
}
