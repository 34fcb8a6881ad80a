use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written: the file, the place in it and the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct FileError {
    /// The file at fault, which may be one that the opened file refers to.
    pub path: PathBuf,
    /// The line and column, from 1, where they are known.
    pub place: Option<(usize, usize)>,
    /// What is wrong.
    pub cause: String,
}

impl FileError {
    /// An error about a file as a whole.
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), place: None, cause: cause.to_string() }
    }

    /// An error at byte `offset` of the file's `text`.
    pub(crate) fn at(path: &Path, text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|&character| character != '\n').count();
        Self { place: Some((before.matches('\n').count() + 1, column + 1)), ..Self::new(path, cause) }
    }

    /// A JSON error with its place moved out of the message.
    pub(super) fn json(path: &Path, error: &serde_json::Error) -> Self {
        let syntax = if error.is_data() { "" } else { "is not valid JSON: " };
        let cause = format!("{syntax}{}", json_cause(error));
        Self { place: Some((error.line(), error.column().max(1))), ..Self::new(path, cause) }
    }
}

/// The message without its place.
pub(super) fn json_cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some((line, column)) = self.place {
            write!(formatter, ":{line}:{column}")?;
        }
        write!(formatter, ": {}", self.cause)
    }
}
