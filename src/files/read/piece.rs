//! Parses one piece of a scene file, and finds the places of its faults.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fault::{Cause, Fault, advice};
use crate::files::FileError;
use crate::files::format::{SceneFile, VERSION};
use crate::scene::limits;

/// In bytes.
const LONGEST_CAUSE: usize = 600;

/// Some whole tables of a file.
pub(super) struct Piece<'a> {
    pub path: &'a Path,
    pub whole: &'a str,
    /// Where `text` stands in `whole`.
    pub start: usize,
    pub text: &'a str,
}

/// One step from a table or an array to something in it.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl Piece<'_> {
    pub(super) fn parse(&self) -> Result<SceneFile, FileError> {
        if self.text.len() > limits::TOML_TOKENS
            && let Some(token) = toml_parser::Source::new(self.text).lex().nth(limits::TOML_TOKENS)
        {
            let cause = format!("has more than {} numbers, keys and signs in one piece", limits::TOML_TOKENS);
            return Err(self.error(token.span().start(), &cause));
        }
        let table = DeTable::parse(self.text).map_err(|error| self.syntax_error(&error))?;
        self.check_version(table.get_ref())?;
        SceneFile::deserialize(toml::de::Deserializer::from(table)).map_err(|error| self.table_error(&error))
    }

    /// Places a fault of the table at `table`. If the field is not written, the place is the table's.
    pub(super) fn locate(&self, table: &[Step<'_>], fault: Fault) -> FileError {
        let root = self.tree();
        let mut value = &root;
        for step in table.iter().copied().chain(fault.field.split('.').map(Step::Key)) {
            let inner = match step {
                Step::Key(key) => value.get_ref().get(key),
                Step::Index(index) => value.get_ref().get(index),
            };
            let Some(inner) = inner else { break };
            value = inner;
        }
        let here = |cause: &str| self.error(value.span().start, cause);
        match fault.cause {
            Cause::Value(cause) => here(&format!("`{}` {cause}", fault.field)),
            Cause::File(error) => {
                let naming = here(&format!("`{}` names this file", fault.field));
                FileError { cause: format!("{} ({naming})", error.cause), ..error }
            }
        }
    }

    /// A newer file may have keys that are unknown here, so this comes before they are looked at.
    fn check_version(&self, table: &DeTable<'_>) -> Result<(), FileError> {
        let Some(value) = table.get("version") else { return Ok(()) };
        let cause = match f64::deserialize(toml::de::ValueDeserializer::from(value.clone())) {
            Ok(number) if number > VERSION => {
                format!("is {number}, so the file needs a newer umbra2d; this one reads version {VERSION}")
            }
            Ok(number) if number == VERSION => return Ok(()),
            _ => format!("must be the number {VERSION}"),
        };
        Err(self.error(value.span().start, &format!("`version` {cause}")))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> FileError {
        let span = error.span().unwrap_or_default();
        let before = self.text.get(..span.start).unwrap_or_default();
        let line = self.text[before.rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
        // What a word processor or a web page puts in looks right, and is not.
        let hint = match line.chars().find(|it| !it.is_ascii() && (it.is_whitespace() || "“”‘’−–".contains(*it)))
        {
            Some(odd) => format!(" (the line has U+{:04X}, not a plain space, quote or minus)", u32::from(odd)),
            None => String::new(),
        };
        let found = self.text.get(span.clone()).filter(|found| (1..40).contains(&found.trim().len()));
        let found = found.map(|found| format!(", at `{}`", found.trim()));
        self.error(span.start, &format!("is not valid TOML{}: {}{hint}", found.unwrap_or_default(), error.message()))
    }

    /// Rewords what serde says, and adds the key that it is about.
    fn table_error(&self, error: &toml::de::Error) -> FileError {
        let offset = error.span().unwrap_or_default().start;
        let root = self.tree();
        let keys = keys_at(root.get_ref(), offset).unwrap_or_default();
        let field = keys.join(".");
        let message = error.message();
        let unknown = |prefix: &str| {
            let (word, known) = message.strip_prefix(prefix)?.rsplit_once("`, expected ")?;
            Some((word, advice(word, known.split('`').skip(1).step_by(2))))
        };
        let cause = if let Some((word, advice)) = unknown("unknown field `") {
            let is_misplaced = ["version", "ambient", "floor"].contains(&word);
            let advice = if is_misplaced { "; it belongs above the file's first table" } else { &advice };
            format!("unknown key `{field}`{advice}")
        } else if keys.len() == 1 && message.ends_with("map, expected a sequence") {
            format!("`{field}` must be a list of tables: write `[[{field}]]`")
        } else if let Some((word, advice)) = unknown("unknown variant `") {
            format!("`{field}` cannot be `{word}`{advice}")
        } else if let Some(key) = message.strip_prefix("missing field ") {
            format!("`{field}` needs {key}")
        } else if let Some((found, expected)) = message.split_once(", expected ") {
            let found = found.split_once(": ").map_or(found, |(_, found)| found);
            format!("`{field}` must be {}, but is {}", plain(expected), plain(found))
        } else if message.starts_with("wanted ") {
            format!("`{field}` must be a string")
        } else {
            format!("`{field}` {message}")
        };
        self.error(offset, &cause)
    }

    /// Spans are needed only for an error, so the text is parsed again then.
    fn tree(&self) -> Spanned<DeValue<'_>> {
        Spanned::new(0..0, DeValue::Table(DeTable::parse_recoverable(self.text).0.into_inner()))
    }

    fn error(&self, offset: usize, cause: &str) -> FileError {
        // A cause may quote the file, whose text can be of any length and hold control characters.
        let shown = &cause[..cause.floor_char_boundary(LONGEST_CAUSE)];
        let ellipsis = if shown.len() < cause.len() { "..." } else { "" };
        FileError::at(self.path, self.whole, self.start + offset, shown.replace(char::is_control, " ") + ellipsis)
    }
}

/// The keys that lead to the innermost key or value that starts at `offset`.
fn keys_at<'a>(value: &'a DeValue<'_>, offset: usize) -> Option<Vec<&'a str>> {
    let within = |inner: &'a Spanned<DeValue<'_>>| {
        keys_at(inner.get_ref(), offset).or_else(|| (inner.span().start == offset).then(Vec::new))
    };
    match value {
        DeValue::Array(items) => items.iter().find_map(within),
        DeValue::Table(table) => table.iter().find_map(|(key, inner)| {
            let mut keys = within(inner).or_else(|| (key.span().start == offset).then(Vec::new))?;
            keys.insert(0, key.get_ref());
            Some(keys)
        }),
        _ => None,
    }
}

/// Serde's name for a type or a value, in the format's words.
fn plain(words: &str) -> &str {
    match words {
        "f32" | "f64" => "a number",
        "i32" | "i64" => "a whole number",
        "u32" => "a whole number from 0",
        "a boolean" => "true or false",
        "a sequence" | "sequence" => "a list",
        "a map" | "map" => "a table",
        _ => ["integer ", "floating point ", "boolean ", "string "]
            .into_iter()
            .find_map(|kind| words.strip_prefix(kind))
            .map_or(words, |value| value.trim_matches('`')),
    }
}
