//! Carries the difference between two tables over to a document, and touches nothing else.

use std::collections::BTreeMap;

use serde::Serialize;
use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

/// One of the format's tables, with its keys in their order.
pub(super) fn keys_of(table: &impl Serialize) -> Result<InlineTable, String> {
    // The detour through text gives each `f32` its shortest spelling.
    let mut text = String::new();
    table.serialize(toml::ser::ValueSerializer::new(&mut text)).map_err(|error| error.to_string())?;
    let value = text.parse::<Value>().map_err(|error| error.to_string())?;
    value.as_inline_table().cloned().ok_or_else(|| "a table was expected".to_owned())
}

/// Makes `target`, which stands for `old`, stand for `new`.
pub(super) fn patch(target: &mut dyn TableLike, old: &InlineTable, new: &InlineTable) {
    for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        target.remove(key);
    }
    for (key, value) in new.iter().filter(|&(key, _)| differs(old, new, key)) {
        match (target.get_mut(key), value) {
            (Some(item), Value::InlineTable(inner)) if item.is_table_like() => {
                let Some(table) = item.as_table_like_mut() else { continue };
                let mut before = old.get(key).and_then(Value::as_inline_table).cloned().unwrap_or_default();
                if differs(&before, inner, "rows") {
                    table.remove("solid");
                }
                // A cookie's default size follows its picture, and a world's far corner both its keys.
                if differs(&before, inner, "image") || key == "world" {
                    before.retain(|key, _| !inner.contains_key(key));
                }
                patch(table, &before, inner);
                if let Some(inline) = item.as_inline_table_mut().filter(|table| !table.to_string().contains('\n')) {
                    inline.fmt();
                }
            }
            (Some(Item::Value(written)), _) => overwrite(written, value),
            _ => drop(target.insert(key, Item::Value(fresh(value)))),
        }
    }
}

pub(super) fn differs(old: &InlineTable, new: &InlineTable, key: &str) -> bool {
    let spelling = |table: &InlineTable| table.get(key).map(|value| fresh(value).to_string());
    spelling(old) != spelling(new)
}

/// Keeps the comments round a value, and the spelling of those parts of a list that stay.
fn overwrite(written: &mut Value, new: &Value) {
    let number = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    match (&mut *written, new) {
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter_mut().zip(new).for_each(|(old, new)| overwrite(old, new));
        }
        (old, _) if number(old).is_some() && number(old) == number(new) => {}
        _ => {
            let decor = written.decor().clone();
            *written = fresh(new);
            *written.decor_mut() = decor;
        }
    }
}

/// A copy without the spaces that stood round it.
fn fresh(value: &Value) -> Value {
    let mut value = value.clone();
    value.decor_mut().clear();
    if let Value::InlineTable(table) = &mut value {
        table.fmt();
    }
    value
}

/// The table at `index` of the list `key`, however the list is written.
pub(super) fn item<'a>(document: &'a mut DocumentMut, key: &str, index: usize) -> Option<&'a mut dyn TableLike> {
    document.as_table_mut().get_mut(key)?.get_mut(index)?.as_table_like_mut()
}

/// Adds a table to the end of the list `key`.
pub(super) fn append(document: &mut DocumentMut, key: &str, table: InlineTable) {
    match document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(list) => list.push(table.into_table()),
        Item::Value(Value::Array(list)) => list.push(fresh(&table.into())),
        _ => {}
    }
}

/// Removes tables from the list `key`, each with the comment right above it. Comments that a blank
/// line sets apart from it stay.
pub(super) fn remove(document: &mut DocumentMut, key: &str, is_removed: impl Fn(usize) -> bool) {
    let mut index = 0..;
    let mut keeps = || !index.next().is_some_and(&is_removed);
    let mut orphans = BTreeMap::new();
    match document.get_mut(key) {
        Some(Item::ArrayOfTables(list)) => list.retain(|table| {
            let kept = keeps();
            if !kept
                && let Some((apart, _)) = prefix(table).rsplit_once("\n\n").filter(|(apart, _)| apart.contains('#'))
            {
                orphans.insert(table.position(), format!("{apart}\n"));
            }
            kept
        }),
        Some(Item::Value(Value::Array(list))) => list.retain(|_| keeps()),
        _ => {}
    }
    let mut positions = Vec::new();
    EachHeader(|table: &mut Table| positions.push(table.position())).visit_document_mut(document);
    positions.sort();
    let mut adopted = BTreeMap::<_, String>::new();
    for (position, comment) in orphans {
        let next = positions.get(positions.partition_point(|&other| other < position)).copied().flatten();
        adopted.entry(next).or_default().push_str(&comment);
    }
    if let Some(comment) = adopted.remove(&None) {
        document.set_trailing(comment + document.trailing().as_str().unwrap_or_default());
    }
    let adopt = |table: &mut Table| {
        if let Some(comment) = adopted.remove(&table.position()) {
            let joined = comment + prefix(table);
            table.decor_mut().set_prefix(joined);
        }
    };
    EachHeader(adopt).visit_document_mut(document);
}

fn prefix(table: &Table) -> &str {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}

/// Visits the tables that were read with a header of their own.
struct EachHeader<F>(F);

impl<F: FnMut(&mut Table)> VisitMut for EachHeader<F> {
    fn visit_table_mut(&mut self, table: &mut Table) {
        if table.position().is_some() && !table.is_implicit() && !table.is_dotted() {
            self.0(table);
        }
        visit_mut::visit_table_mut(self, table);
    }

    fn visit_value_mut(&mut self, _: &mut Value) {}
}
