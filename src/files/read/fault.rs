//! What is wrong with a key, before it is known where the key stands.

use crate::files::FileError;
use crate::scene::Error;

pub(super) struct Fault {
    /// Dotted, from the table that was being read.
    pub field: &'static str,
    pub cause: Cause,
}

pub(super) enum Cause {
    /// The rest of a sentence that starts with the field.
    Value(String),
    /// The field names a file that cannot be used.
    File(FileError),
}

impl Fault {
    pub(super) fn new(field: &'static str, cause: impl Into<String>) -> Self {
        Self { field, cause: Cause::Value(cause.into()) }
    }

    pub(super) fn file(field: &'static str, error: FileError) -> Self {
        Self { field, cause: Cause::File(error) }
    }

    /// The field holds a `name` that is none of the `known` ones.
    pub(super) fn unknown<'a>(field: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        Self::new(field, format!("names `{name}`, which the file does not define{}", advice(name, known)))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid { field, cause } => Self::new(field, cause),
            other => Self::new("", other.to_string()),
        }
    }
}

/// The end of a message about `word`: the nearest of the `known` words, or else a list of them.
pub(super) fn advice<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let short = |word: &str| word.to_lowercase().chars().take(64).collect::<String>();
    let (word, known) = (short(word), known.collect::<Vec<_>>());
    let likeness = |other: &str| strsim::normalized_damerau_levenshtein(&word, &short(other));
    let scored = known.iter().rev().map(|other| (likeness(other), other));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= 0.5 => format!("; did you mean `{nearest}`?"),
        Some(_) => format!("; expected one of `{}`", known[..known.len().min(40)].join("`, `")),
        None => String::new(),
    }
}
