//! The text that was read, with a scene's edits in it.

use glam::Vec2;
use rustc_hash::FxHashSet;
use slotmap::Key;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::Document;
use super::entries::{Entries, Listed};
use super::patch::{self, differs, keys_of, patch};
use super::tables::{self, Tables};
use crate::scene::{Light, Occluder, Scene, Settings};

/// How one kind of item becomes a table.
trait Written: Listed {
    fn keys(&self, tables: &Tables<'_>) -> Result<InlineTable, String>;
    /// The keys that need not be written, with their defaults.
    fn defaults(&self, tables: &Tables<'_>) -> Result<InlineTable, String>;
}

impl Written for Light {
    fn keys(&self, tables: &Tables<'_>) -> Result<InlineTable, String> {
        if self.is_sun() { keys_of(&tables.sun(self)?) } else { keys_of(&tables.light(self)?) }
    }

    fn defaults(&self, tables: &Tables<'_>) -> Result<InlineTable, String> {
        let mut keys = if self.is_sun() { Self::sun(0.0, 0.0) } else { Self::point(Vec2::ZERO, 1.0) }.keys(tables)?;
        keys.retain(|key, _| !["position", "radius", "direction", "elevation"].contains(&key));
        Ok(keys)
    }
}

impl Written for Occluder {
    fn keys(&self, _: &Tables<'_>) -> Result<InlineTable, String> {
        keys_of(&tables::occluder(self))
    }

    fn defaults(&self, tables: &Tables<'_>) -> Result<InlineTable, String> {
        let mut keys = Self::rect(Vec2::ZERO, Vec2::ONE).keys(tables)?;
        keys.remove("rect");
        Ok(keys)
    }
}

/// Always starts from the text as it was read, so that an undone edit leaves no trace.
pub(super) fn rewrite(source: &Document, scene: &Scene) -> Result<String, String> {
    let text = source.text.replace("\r\n", "\n");
    let mut document = text.parse::<DocumentMut>().map_err(|error| error.message().to_owned())?;
    let before = Tables { images: &source.images, settings: &source.settings };
    let after = Tables { settings: scene.settings(), ..before };
    patch_settings(&mut document, &before, &after, scene)?;
    patch_items(&mut document, &source.lights, scene.lights(), &before, &after)?;
    patch_items(&mut document, &source.occluders, scene.occluders(), &before, &after)?;
    let (crlf_lines, lines) = (source.text.len() - text.len(), text.matches('\n').count());
    Ok(match document.to_string() {
        same if same.strip_suffix('\n').unwrap_or(&same) == text.strip_suffix('\n').unwrap_or(&text) => {
            source.text.clone()
        }
        edited if crlf_lines * 2 > lines => edited.replace('\n', "\r\n"),
        edited => edited,
    })
}

fn patch_settings(
    document: &mut DocumentMut,
    before: &Tables<'_>,
    after: &Tables<'_>,
    scene: &Scene,
) -> Result<(), String> {
    let (mut old, mut new) = (keys_of(&before.top_level()?)?, keys_of(&after.top_level()?)?);
    let [old_variants, new_variants] = [&mut old, &mut new].map(|keys| -> Vec<InlineTable> {
        let list = keys.remove("variant");
        list.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_inline_table).cloned().collect()
    });
    for (key, value) in &new {
        if value.is_inline_table() && differs(&old, &new, key) && !document.contains_key(key) {
            document.insert(key, Item::Table(Table::new()));
        }
    }
    patch(document.as_table_mut(), &old, &new);
    let Settings { lightmap, variants, .. } = after.settings;
    if lightmap.as_ref().is_some_and(|lightmap| lightmap.area != scene.bounds()) {
        pin_lightmap(document.as_table_mut(), &new);
    }
    for (index, (keys, variant)) in new_variants.iter().zip(variants).enumerate() {
        let Some((table, old)) = patch::item(document, "variant", index).zip(old_variants.get(index)) else {
            patch::append(document, "variant", keys.clone());
            continue;
        };
        patch(table, old, keys);
        if variant.lightmap.as_ref().is_some_and(|lightmap| lightmap.area != scene.bounds()) {
            pin_lightmap(table, keys);
        }
    }
    patch::remove(document, "variant", |index| index >= new_variants.len());
    Ok(())
}

/// Writes out the area of a lightmap that covered the world before the world changed.
fn pin_lightmap(owner: &mut dyn TableLike, keys: &InlineTable) {
    let area = keys.get("lightmap").and_then(Value::as_inline_table).and_then(|lightmap| lightmap.get("area"));
    if let Some((table, area)) = owner.get_mut("lightmap").and_then(Item::as_table_like_mut).zip(area)
        && !table.contains_key("area")
    {
        patch(table, &InlineTable::new(), &InlineTable::from_iter([("area", area.clone())]));
    }
}

fn patch_items<'a, Id: Key, T: Written + 'a>(
    document: &mut DocumentMut,
    entries: &Entries<Id, T>,
    now: impl Iterator<Item = (Id, &'a T)>,
    before: &Tables<'_>,
    after: &Tables<'_>,
) -> Result<(), String> {
    let (current, added) = entries.pair(now);
    let mut added: Vec<_> = added.into_iter().map(|value| (value, None)).collect();
    let mut removed = FxHashSet::default();
    let variants_changed = before.settings.variants != after.settings.variants;
    for (entry, value) in entries.read.iter().zip(current) {
        let (list, Some(index)) = (entry.value.list(), entry.index) else { continue };
        let table = patch::item(document, list, index).ok_or("a table that was read is not found again")?;
        match value {
            Some(value) if *value == entry.value && !variants_changed => {}
            Some(value) if value.list() == list => {
                let (mut old, new) = (entry.value.keys(before)?, value.keys(after)?);
                // A traced outline that was reshaped is written out as its corners.
                if (differs(&old, &new, "polygon") || differs(&old, &new, "holes")) && table.remove("outline").is_some()
                {
                    old.retain(|key, _| !["polygon", "holes"].contains(&key));
                }
                patch(table, &old, &new);
            }
            moved_or_gone => {
                removed.insert((list, index));
                added.extend(moved_or_gone.map(|value| (value, table.get("name").and_then(Item::as_value).cloned())));
            }
        }
    }
    for list in removed.iter().map(|&(list, _)| list).collect::<std::collections::BTreeSet<_>>() {
        patch::remove(document, list, |index| removed.contains(&(list, index)));
    }
    for (value, name) in added {
        let mut table = InlineTable::from_iter(name.map(|name| ("name", name)));
        patch(&mut table, &value.defaults(after)?, &value.keys(after)?);
        patch::append(document, value.list(), table);
    }
    Ok(())
}
