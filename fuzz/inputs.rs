//! What the fuzz targets share.

use std::path::Path;

use umbra2d::files::{self, FileError, Loaded, Source};

/// Loads the files in `input`, of which the first is called `name`. Any others follow it, each as a
/// zero byte, its path, a zero byte and its contents. `art/a.png` is always there.
pub fn load(name: &str, input: &[u8]) -> Result<Loaded, FileError> {
    let mut parts = input.split(|&byte| byte == 0);
    let mut files = vec![(name, parts.next().unwrap_or_default()), ("art/a.png", include_bytes!("a.png"))];
    while let Some((path, contents)) = parts.next().zip(parts.next()) {
        files.push((str::from_utf8(path).unwrap_or_default(), contents));
    }
    files::load_from(Source::Memory(&files), Path::new(name))
}
