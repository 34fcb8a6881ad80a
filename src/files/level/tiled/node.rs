//! One view of an XML element and of a JSON object, so that Tiled's two syntaxes share a reader.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use glam::{Vec2, Vec4};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::files::FileError;
use crate::files::error::json_cause;
use crate::files::level::{check_version, marks};
use crate::scene::limits;

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub path: &'a Path,
    text: &'a str,
    /// Where it starts in `text`.
    offset: usize,
    pub syntax: Syntax<'a>,
}

#[derive(Clone)]
pub(super) enum Syntax<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    /// The values are parsed when they are asked for, which keeps their places in the file.
    Json(BTreeMap<String, &'a RawValue>),
}

/// Parses a file and hands its root, which must be a `kind`, to `read`.
pub(super) fn with_root<T>(
    path: &Path,
    text: &str,
    kind: &str,
    read: impl FnOnce(&Node) -> Result<T, FileError>,
) -> Result<T, FileError> {
    let document;
    let root = if text.trim_start().starts_with('<') {
        // Early versions of Tiled wrote a DOCTYPE.
        let options = roxmltree::ParsingOptions {
            allow_dtd: !text.contains("<!ENTITY"),
            nodes_limit: limits::XML_NODES,
            ..Default::default()
        };
        document =
            roxmltree::Document::parse_with_options(text, options).map_err(|cause| xml_error(path, text, &cause))?;
        let root = document.root_element();
        Node { path, text, offset: root.range().start, syntax: Syntax::Xml(root) }
    } else {
        let fields = serde_json::from_str(text).map_err(|cause| FileError::json(path, &cause))?;
        Node { path, text, offset: 0, syntax: Syntax::Json(fields) }
    };
    if let Some(found) = root.kind().filter(|found| found != kind) {
        return Err(root.error(format!("holds a {found:?}, but a Tiled {kind} is needed here")));
    }
    let version = root.text("version").unwrap_or_default();
    check_version("Tiled", &version).map_err(|cause| root.error(cause))?;
    read(&root)
}

fn xml_error(path: &Path, text: &str, error: &roxmltree::Error) -> FileError {
    use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
    if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
        return FileError::at(path, text, text.len(), "ends before its XML does");
    }
    if matches!(error, NodesLimitReached) {
        return FileError::new(path, format!("has more than {} XML elements and texts", limits::XML_NODES));
    }
    let place = error.pos();
    let cause = error.to_string().replace(&format!(" at {place}"), "");
    FileError { place: Some((place.row as usize, place.col as usize)), ..FileError::new(path, cause) }
}

impl<'a> Node<'a> {
    pub(super) fn error(&self, cause: impl Display) -> FileError {
        FileError::at(self.path, self.text, self.offset, cause)
    }

    /// An error in the attribute or field `name`.
    pub(super) fn error_in(&self, name: &str, cause: impl Display) -> FileError {
        let offset = match &self.syntax {
            Syntax::Xml(element) => element.attribute_node(name).map(|attribute| attribute.range().start),
            Syntax::Json(fields) => fields.get(name).map(|raw| self.offset_of(raw)),
        };
        FileError::at(self.path, self.text, offset.unwrap_or(self.offset), format!("`{name}` {cause}"))
    }

    /// The element's tag or the object's `type`.
    pub(super) fn kind(&self) -> Option<Cow<'a, str>> {
        match &self.syntax {
            Syntax::Xml(element) => Some(element.tag_name().name().into()),
            Syntax::Json(_) => self.text("type"),
        }
    }

    /// An attribute or a field, as it is written.
    pub(super) fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        match &self.syntax {
            Syntax::Xml(element) => element.attribute(name).map(Cow::from),
            Syntax::Json(_) => {
                let raw = self.raw(name)?.get();
                Some(if raw.starts_with('"') { serde_json::from_str::<String>(raw).ok()?.into() } else { raw.into() })
            }
        }
    }

    /// The same, unless it is empty.
    pub(super) fn filled(&self, name: &str) -> Option<Cow<'a, str>> {
        self.text(name).filter(|text| !text.is_empty())
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<f32>, FileError> {
        self.parsed(name, "a finite number", finite)
    }

    /// Two numbers, each with its default.
    pub(super) fn pair(&self, [x, y]: [&str; 2], default: Vec2) -> Result<Vec2, FileError> {
        Ok(Vec2::new(self.number(x)?.unwrap_or(default.x), self.number(y)?.unwrap_or(default.y)))
    }

    /// A whole number of 0 or more.
    pub(super) fn count(&self, name: &str) -> Result<Option<u32>, FileError> {
        self.parsed(name, "a whole number of 0 or more", whole)
    }

    pub(super) fn integer(&self, name: &str) -> Result<Option<i32>, FileError> {
        self.parsed(name, "a whole number", whole)
    }

    /// A whole number above 0 that must be there.
    pub(super) fn positive(&self, name: &str) -> Result<u32, FileError> {
        let value = self.parsed(name, "a whole number above 0", |text| whole(text).filter(|&value| value > 0))?;
        value.ok_or_else(|| self.error_in(name, "is missing"))
    }

    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>, FileError> {
        self.one_of(name, &[("0", false), ("1", true), ("false", false), ("true", true)])
    }

    pub(super) fn one_of<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, FileError> {
        let Some(text) = self.filled(name) else { return Ok(None) };
        let found = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(text.trim()));
        found.map(|&(_, value)| Some(value)).ok_or_else(|| {
            let known: Vec<_> = choices.iter().map(|(known, _)| *known).collect();
            self.error_in(name, format!("must be one of {}, but is {text:?}", known.join(", ")))
        })
    }

    pub(super) fn color(&self, name: &str) -> Result<Option<Vec4>, FileError> {
        self.parsed(name, "a colour such as #ffcc88", |text| marks::color(text).ok())
    }

    pub(super) fn parsed<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, FileError> {
        let Some(text) = self.filled(name) else { return Ok(None) };
        let value = parse(text.trim());
        value.map(Some).ok_or_else(|| self.error_in(name, format!("must be {expected}, but is \"{text:.40}\"")))
    }

    /// The child element or the object with this name.
    pub(super) fn child(&self, name: &str) -> Result<Option<Self>, FileError> {
        match &self.syntax {
            Syntax::Xml(_) => Ok(self.elements(&[name]).into_iter().next()),
            Syntax::Json(_) => self.raw(name).map(|raw| self.object(raw)).transpose(),
        }
    }

    /// The child elements with any of the `tags`, or the objects in the array `field`.
    pub(super) fn children(
        &self,
        tags: &[&str],
        field: &str,
    ) -> Result<impl Iterator<Item = Result<Self, FileError>> + use<'a, '_>, FileError> {
        let objects = self.raw(field).map(|raw| self.json::<Vec<&RawValue>>(raw)).transpose()?;
        Ok(self.elements(tags).into_iter().map(Ok).chain(objects.into_iter().flatten().map(|raw| self.object(raw))))
    }

    /// Whether there is a child element with this name, or a field that is true.
    pub(super) fn is_marked(&self, name: &str) -> bool {
        !self.elements(&[name]).is_empty() || self.raw(name).is_some_and(|raw| raw.get() == "true")
    }

    /// A JSON field that is not null.
    pub(super) fn raw(&self, name: &str) -> Option<&'a RawValue> {
        let Syntax::Json(fields) = &self.syntax else { return None };
        fields.get(name).copied().filter(|raw| raw.get() != "null")
    }

    /// The names of a JSON object's fields.
    pub(super) fn fields(&self) -> impl Iterator<Item = &str> {
        let fields = if let Syntax::Json(fields) = &self.syntax { Some(fields.keys()) } else { None };
        fields.into_iter().flatten().map(String::as_str)
    }

    /// The JSON field `name`, if it is an object. Before Tiled 1.2 some arrays were objects.
    pub(super) fn keyed(&self, name: &str) -> Result<Option<Self>, FileError> {
        self.raw(name).filter(|raw| raw.get().starts_with('{')).map(|raw| self.object(raw)).transpose()
    }

    pub(super) fn json<T: Deserialize<'a>>(&self, raw: &'a RawValue) -> Result<T, FileError> {
        serde_json::from_str(raw.get()).map_err(|cause| {
            let lines = raw.get().split_inclusive('\n').take(cause.line().saturating_sub(1));
            let within = lines.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
            FileError::at(self.path, self.text, self.offset_of(raw) + within, json_cause(&cause))
        })
    }

    fn object(&self, raw: &'a RawValue) -> Result<Self, FileError> {
        Ok(Self { offset: self.offset_of(raw), syntax: Syntax::Json(self.json(raw)?), ..*self })
    }

    fn elements(&self, tags: &[&str]) -> Vec<Self> {
        let Syntax::Xml(element) = &self.syntax else { return Vec::new() };
        let wanted = element.children().filter(|child| child.is_element() && tags.contains(&child.tag_name().name()));
        wanted.map(|child| Self { offset: child.range().start, syntax: Syntax::Xml(child), ..*self }).collect()
    }

    fn offset_of(&self, raw: &RawValue) -> usize {
        raw.get().as_ptr().addr() - self.text.as_ptr().addr()
    }
}

pub(super) fn finite(text: &str) -> Option<f32> {
    text.parse().ok().filter(|value: &f32| value.is_finite())
}

/// Some exporters write whole numbers as `16.0`.
fn whole<T: TryFrom<i64>>(text: &str) -> Option<T> {
    let value = text.parse::<f64>().ok().filter(|value| value.fract() == 0.0)?;
    T::try_from(value as i64).ok()
}
